//! Particle tracking: from detections in frames to tracks. `docs/tracking-method.md` has the methods.
//!
//! Four frames at a time are on the device, or 27 small ones. The host keeps one link for each detection, and joins them at the end.

mod adaptive;
mod columns;
mod coverage;
mod gaps;
mod history;
mod linker;
mod matching;
mod recording;
mod settings;
mod shares;
mod smoothing;
mod som;
pub(crate) mod space;
mod stamps;
mod timeline;
mod tracks;
mod units;
mod warnings;

use crate::Result;
use crate::device::Pooled;
use crate::error::{fits_index, refuse};
use crate::progress::Run;
use crate::team::Team;
pub use columns::Columns;
use linker::Linker;
use recording::Recording;
pub use settings::{Attributes, Method, Pairing, Tracking};
use shares::Shares;
pub(crate) use smoothing::Smoothing;
/// Another name for [`NeighbourhoodFunction`].
pub use som::NeighbourhoodFunction as Skirt;
pub use som::{NeighbourhoodFunction, Schedule};
pub use timeline::{Clock, Frame, Timeline};
pub use tracks::Tracks;

/// Particles, as they were seen.
#[derive(Debug, Clone, Copy)]
pub struct Detections<'a> {
    /// One for each row. In 2D one coordinate is the same throughout.
    pub positions: &'a [[f64; 3]],
    pub clock: Clock<'a>,
}

/// Links the detections into tracks.
#[doc(hidden)]
pub fn track(run: &mut Run, detections: &Detections, settings: &Tracking) -> Result<Tracks> {
    lead(run, &mut Team::default(), detections, &Attributes::default(), settings)
}

/// What the other ranks do while rank 0 is in [`lead`].
pub(crate) fn follow(run: &mut Run, team: &mut Team, settings: &Tracking) -> Result<()> {
    settings.validate()?;
    Shares::work(run, team, settings, Vec::new()).map(drop)
}

/// Tracks on rank 0, which shares out the pairs of frames.
pub(crate) fn lead(
    run: &mut Run,
    team: &mut Team,
    detections: &Detections,
    attributes: &Attributes,
    settings: &Tracking,
) -> Result<Tracks> {
    settings.validate()?;
    let (device, count) = (run.device, fits_index(detections.positions.len() as u64, "detections")?);
    attributes.validate(count)?;
    let Attributes { kinds, axis_scale, .. } = *attributes;
    let scale = |row: usize| [0, 1, 2].map(|axis| detections.positions[row][axis] * axis_scale[axis]);
    let scaled = (axis_scale != [1.0; 3]).then(|| device.on_host(|| Pooled::from_fn(count, scale))).transpose()?;
    let positions = scaled.as_deref().unwrap_or(detections.positions);
    let timeline = run.stage("frames", 0.0, |_| device.on_host(|| Timeline::of(detections, settings.time_step)))?;
    if timeline.frames.len() == 1 {
        refuse!("there is only one frame, and one frame cannot be tracked");
    }
    let by_kind = (!kinds.is_empty()).then(|| device.on_host(|| timeline.by_kind(kinds)));
    let mut recording =
        run.stage("frames", 0.0, |_| device.on_host(|| Recording::new(positions, &timeline, attributes)))?;
    recording.timeline = by_kind.as_ref().unwrap_or(&timeline);
    let sorted = recording.timeline;
    let kind_of = |frame: &Frame| sorted.rows_of(frame).first().and_then(|&row| kinds.get(row as usize));
    let series = Vec::from_iter(sorted.frames.chunk_by(|a, b| kind_of(a) == kind_of(b)));
    let mut linker = Linker::new(recording, settings, by_kind.is_some());
    if team.count() > 1 {
        let tasks = Shares::tasks(&linker, &series, team.count());
        linker.shares = Shares::work(run, team, settings, tasks)?;
    }
    series.into_iter().try_for_each(|frames| linker.link_all(run, frames))?;

    let Linker { recording: Recording { arrivals, .. }, warnings, .. } = linker;
    let messages = warnings.messages(&timeline, count, settings.pairing);
    let mut tracks = run.stage("tracks", 1.0, |_| Tracks::new(device, positions, timeline, &arrivals, settings))?;
    (tracks.iterations, tracks.warnings) = (warnings.iterations, messages);
    Ok(tracks)
}
