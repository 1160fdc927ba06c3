//! Particle tracking as a job.

use super::{DeviceChoice, Engine, Report};
use crate::Result;
use crate::progress::Monitor;
use crate::tracking::{Detections, Tracking, Tracks, track_kinds};

/// The settings of [`Engine::track`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct TrackOptions {
    pub device: DeviceChoice,
    pub tracking: Tracking,
}

/// What [`Engine::track`] returns.
#[derive(Debug, Clone)]
pub struct TrackResult {
    pub tracks: Tracks,
    pub report: Report,
}

impl Engine {
    /// Links detections into tracks.
    pub fn track(
        &mut self,
        detections: &Detections,
        options: &TrackOptions,
        monitor: &mut dyn Monitor,
    ) -> Result<TrackResult> {
        self.track_kinds(detections, &[], options, monitor)
    }

    /// Like [`track`](Self::track), but links only rows of one kind. `kinds` has one for each row, or is empty.
    pub fn track_kinds(
        &mut self,
        detections: &Detections,
        kinds: &[i64],
        options: &TrackOptions,
        monitor: &mut dyn Monitor,
    ) -> Result<TrackResult> {
        let (tracks, report) =
            self.run(options.device, None, monitor, |run| track_kinds(run, detections, kinds, &options.tracking))?;
        tracks.warnings.iter().for_each(|warning| log::warn!("{warning}"));
        Ok(TrackResult { tracks, report })
    }
}
