//! The Rust side of one VTK filter.

use super::bridge::{DetectSettings, Particles, Role, Scalars, TrackSettings};
use super::gathered::Gathered;
use super::observer::{Watcher, observed};
use super::results::Results;
use super::topology::Block;
use crate::device::Pooled;
use crate::error::refuse;
use crate::jobs::{DetectResult, DeviceChoice, Engine, TrackResult};
use crate::output::{Array, names};
use crate::team::Team;
use crate::{Result, catch_panic};

#[derive(Default)]
pub struct Session {
    pub(super) engine: Engine,
    /// For each block of the last field. The filter says when that field has changed.
    pub(super) blocks: Vec<Block>,
    pub(super) team: Team,
    /// A camera's image that the ranks have handed to this one.
    image: Gathered,
}

pub fn new_session() -> Box<Session> {
    Box::default()
}

impl Session {
    /// Makes the next simplification start from its field.
    pub fn forget(&mut self) {
        self.blocks.clear();
    }

    /// Makes the next simplification start from the complex of another filter.
    pub fn share(&mut self, other: &Session) {
        self.blocks.clone_from(&other.blocks);
    }

    /// Puts the pieces that all ranks have of an image together on one of them.
    pub fn hand_image(&mut self, pieces: &[Scalars], rank: usize) -> Result<()> {
        let gathered = catch_panic(|| Gathered::on(rank, &mut self.team, pieces))?;
        if rank == self.team.rank() {
            self.image = gathered;
        }
        Ok(())
    }

    /// Port 0 has a point for each particle. Without an `image`, it is the one that was handed to this rank.
    pub fn detect(
        &mut self,
        image: &[Scalars],
        settings: &DetectSettings,
        observer: impl Watcher,
    ) -> Result<Box<Results>> {
        observed(observer, |monitor| {
            let handed = std::mem::take(&mut self.image);
            let Some(image) = image.first().cloned().or(handed.whole()) else { refuse!("there is no image") };
            let DetectResult { particles, report } =
                self.engine.detect(&image.picture()?, &settings.options()?, monitor)?;
            let (mut results, coordinates) = (Results::unannounced(&report), particles.positions.as_flattened());
            results.add(
                0,
                Role::Points,
                [Array::pooled(names::POINTS, Pooled::from_fn(coordinates.len(), |n| coordinates[n])?, 3)],
            );
            results.add(0, Role::PointData, particles.columns);
            Ok(Box::new(results))
        })
    }

    /// Port 0 has a line of rows for each track, port 1 a cell of rows for each frame, and port 2 the new columns.
    /// Only rank 0 has particles and results.
    pub fn track(
        &mut self,
        particles: &Particles,
        settings: &TrackSettings,
        observer: impl Watcher,
    ) -> Result<Box<Results>> {
        observed(observer, |monitor| {
            let (team, options) = (&mut self.team, &settings.options()?);
            if team.rank() > 0 {
                return Ok(Box::new(Results::of_helper(self.engine.follow_tracking(team, options, monitor)?.device)));
            }
            let TrackResult { tracks, report } =
                self.engine.lead_tracking(&particles.detections()?, &particles.kinds(), team, options, monitor)?;
            let mut results =
                Results::new(&report, &format!("Made {} links in {} tracks", tracks.links(), tracks.count()));
            results.add_cells(0, tracks.lines);
            results.add_cells(1, tracks.timeline.cells()?);
            results.add(2, Role::RowData, tracks.columns);
            Ok(Box::new(results))
        })
    }
}

/// The value that a property's number stands for.
pub(super) fn numbered<T: Copy>(property: &str, number: i32, values: &[T]) -> Result<T> {
    let Some(&value) = usize::try_from(number).ok().and_then(|number| values.get(number)) else {
        refuse!("{property} is {number}, but must be from 0 to {}", values.len() - 1);
    };
    Ok(value)
}

pub(super) fn device_numbered(number: i32) -> Result<DeviceChoice> {
    numbered("Device", number, &[DeviceChoice::Auto, DeviceChoice::Gpu, DeviceChoice::Cpu])
}
