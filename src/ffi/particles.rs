//! The tracker's input and properties, as the filter hands them over.

use super::bridge::{ColumnPlaces, DetectSettings, Particles, TrackSettings};
use super::session::{Session, device_numbered, numbered};
use crate::detection::{Detection, Shade};
use crate::error::fits_index;
use crate::jobs::{DetectOptions, TrackOptions};
use crate::team::Message;
use crate::tracking::{Clock, Columns, Detections, Method, Pairing, Schedule, Skirt, Timeline, Tracking};
use crate::{Result, catch_panic};

/// An empty `frame_name` takes the usual one.
pub fn find_columns(names: &[String], frame_name: &str, needs_axes: bool) -> Result<ColumnPlaces> {
    let columns = Columns::find(names, Some(frame_name).filter(|name| !name.is_empty()))?;
    if needs_axes {
        columns.require_axes(names)?;
    }
    let place = |column: Option<usize>| column.map_or(-1, |place| place as i32);
    Ok(ColumnPlaces { axes: columns.axes.map(place), frame: place(columns.frame), time: place(columns.time) })
}

impl Session {
    /// The time that tracking will give each frame of rank 0's particles.
    pub fn frame_times(&mut self, particles: &Particles, time_step: f64) -> Result<Vec<f64>> {
        let times = || {
            let Detections { positions, clock } = particles.detections()?;
            let timeline = Timeline::new(clock, fits_index(positions.len() as u64, "detections")?, time_step)?;
            Ok(Vec::from_iter(timeline.frames.iter().map(|frame| frame.time)))
        };
        let times = if self.team.rank() == 0 { catch_panic(times)? } else { Vec::new() };
        Ok(self.team.broadcast(Message::of(&times))?.reader().take().to_vec())
    }
}

impl Particles<'_> {
    pub(super) fn detections(&self) -> Result<Detections<'_>> {
        let [frames, times] = [self.frames, self.times].map(|column| Some(column).filter(|column| !column.is_empty()));
        let clock = match Clock::of_columns(frames, times) {
            Some(clock) if self.columns_rule => clock,
            columns => Clock::of_steps(self.step_sizes, self.step_times, columns)?,
        };
        Ok(Detections { positions: self.coordinates.as_chunks().0, clock })
    }

    /// Equal numbers are one kind, and so are all NaNs.
    pub(super) fn kinds(&self) -> Vec<i64> {
        self.kinds.iter().map(|kind| if kind.is_nan() { -1 } else { (kind + 0.0).to_bits() as i64 }).collect()
    }
}

impl DetectSettings {
    pub(super) fn options(&self) -> Result<DetectOptions> {
        let shade = numbered("ParticleShade", self.shade, &[None, Some(Shade::Bright), Some(Shade::Dark)])?;
        let detection = Detection { shade, threshold: self.threshold, size: self.size };
        Ok(DetectOptions { device: device_numbered(self.device)?, detection })
    }
}

impl TrackSettings {
    pub(super) fn options(&self) -> Result<TrackOptions> {
        let Self { initial_radius, final_radius, alpha, beta, lambda, epsilon, .. } = *self;
        let [labonte, ohmi, sigmoid] = [Skirt::Labonte, Skirt::Ohmi, Skirt::Sigmoid].map(Method::Paper);
        let tracking = Tracking {
            method: numbered("Method", self.method, &[Method::Adaptive, labonte, ohmi, sigmoid])?,
            schedule: Schedule { initial_radius, final_radius, alpha, beta, lambda, epsilon },
            maximum_displacement: self.maximum_displacement,
            maximum_gap: self.maximum_gap as usize,
            minimum_length: self.minimum_length as usize,
            pairing: numbered("Pairing", self.pairing, &[Pairing::Sequence, Pairing::FramePairs])?,
            time_step: self.time_step,
            length_scale: self.length_scale,
        };
        Ok(TrackOptions { device: device_numbered(self.device)?, tracking })
    }
}
