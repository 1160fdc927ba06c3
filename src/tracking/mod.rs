//! Particle tracking: from detections in frames to tracks. `docs/tracking.md` has the methods.
//!
//! Two frames at a time are on the device. The host keeps one link for each detection, and joins them at the end.

mod adaptive;
mod chains;
mod columns;
mod gaps;
mod history;
mod linker;
mod matching;
mod motion;
mod notes;
mod recording;
mod settings;
mod shares;
mod som;
mod space;
mod timeline;
mod tracks;

use crate::Result;
use crate::error::{fits_index, refuse};
use crate::progress::Run;
use crate::team::Team;
pub use columns::Columns;
use linker::Linker;
use recording::Recording;
pub use settings::{Method, Pairing, Tracking};
use shares::Shares;
pub use som::{Schedule, Skirt};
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
    lead(run, &mut Team::default(), detections, &[], settings)
}

/// What the other ranks do while rank 0 is in [`lead`].
pub(crate) fn follow(run: &mut Run, team: &mut Team, settings: &Tracking) -> Result<()> {
    settings.validate()?;
    Shares::work(run, team, settings, Vec::new()).map(drop)
}

/// Tracks on rank 0, which shares out the pairs of frames. Only rows of one kind are linked; `kinds` may be empty.
pub(crate) fn lead(
    run: &mut Run,
    team: &mut Team,
    detections: &Detections,
    kinds: &[i64],
    settings: &Tracking,
) -> Result<Tracks> {
    settings.validate()?;
    let (device, count) = (run.device, fits_index(detections.positions.len() as u64, "detections")?);
    if !kinds.is_empty() && kinds.len() != count {
        refuse!("there are {count} positions, but {} kinds", kinds.len());
    }
    let timeline =
        run.stage("frames", 0.0, |_| device.on_host(|| Timeline::new(detections.clock, count, settings.time_step)))?;
    if timeline.frames.len() == 1 {
        refuse!("there is only one frame, and one frame cannot be tracked");
    }
    let by_kind = (!kinds.is_empty()).then(|| device.on_host(|| timeline.by_kind(kinds)));
    let mut recording =
        run.stage("frames", 0.0, |_| device.on_host(|| Recording::new(detections.positions, &timeline)))?;
    recording.timeline = by_kind.as_ref().unwrap_or(&timeline);
    let sorted = recording.timeline;
    let kind_of = |frame: &Frame| sorted.rows_of(frame).first().and_then(|&row| kinds.get(row as usize));
    let series = Vec::from_iter(sorted.frames.chunk_by(|a, b| kind_of(a) == kind_of(b)));
    let mut linker = Linker::new(recording, settings, by_kind.is_some());
    if team.count() > 1 {
        let errands = Shares::errands(&linker, &series, team.count());
        linker.shares = Shares::work(run, team, settings, errands)?;
    }
    series.into_iter().try_for_each(|frames| linker.link_all(run, frames))?;

    let Linker { recording: Recording { arrivals, .. }, notes, .. } = linker;
    let warnings = notes.warnings(&timeline, count, settings.pairing);
    let mut tracks = run.stage("tracks", 1.0, |_| {
        device.on_host(|| Tracks::new(detections.positions, timeline, &arrivals, settings))
    })?;
    (tracks.iterations, tracks.warnings) = (notes.iterations, warnings);
    Ok(tracks)
}
