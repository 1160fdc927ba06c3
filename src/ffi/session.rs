//! The Rust side of one VTK filter.

use std::pin::Pin;

use super::bridge::{DetectSettings, Exposure, Observer, Particles, Role, TrackSettings};
use super::observer::observed;
use super::results::Results;
use super::topology::Block;
use crate::Result;
use crate::device::Pooled;
use crate::error::refuse;
use crate::jobs::{DetectResult, DeviceChoice, Engine, TrackResult};
use crate::output::{Array, names};

#[derive(Default)]
pub struct Session {
    pub(super) engine: Engine,
    /// For each block of the last field. The filter says when that field has changed.
    pub(super) blocks: Vec<Block>,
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

    /// Port 0 has a point for each particle.
    pub fn detect(
        &mut self,
        exposure: &Exposure,
        settings: &DetectSettings,
        observer: Pin<&mut Observer>,
    ) -> Result<Box<Results>> {
        observed(observer, |monitor| {
            let DetectResult { particles, report } =
                self.engine.detect(&exposure.picture()?, &settings.options()?, monitor)?;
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
    pub fn track(
        &mut self,
        particles: &Particles,
        settings: &TrackSettings,
        observer: Pin<&mut Observer>,
    ) -> Result<Box<Results>> {
        observed(observer, |monitor| {
            let TrackResult { tracks, report } =
                self.engine.track_kinds(&particles.detections()?, &particles.kinds(), &settings.options()?, monitor)?;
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
