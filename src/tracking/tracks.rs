//! The result: tracks, and a row of arrays for each detection.

use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::chains::{AHEAD, Chains};
use super::matching::NOBODY;
use super::motion::{Motion, UNKNOWN};
use super::recording::{Arrival, GRAIN, is_finite};
use super::settings::Tracking;
use super::timeline::Timeline;
use crate::Result;
use crate::device::Pooled;
use crate::output::{Array, Cells, names};

/// What [`track`](super::track) returns.
#[derive(Debug, Clone, PartialEq)]
pub struct Tracks {
    /// `ParticleId`, `Frame`, `Time`, `Velocity`, `Acceleration` and `Confidence`, with a tuple for each row.
    pub columns: Vec<Array>,
    /// The rows of each track, in order. A track's id is its place here, and goes by its first frame and row.
    pub lines: Cells,
    pub timeline: Timeline,
    /// The most that one pair of frames took.
    pub iterations: usize,
    pub warnings: Vec<String>,
}

impl Tracks {
    pub(super) fn new(
        positions: &[[f64; 3]],
        timeline: Timeline,
        arrivals: &[Arrival],
        settings: &Tracking,
    ) -> Result<Self> {
        let (rows, chains) = (positions.len(), Chains::new(arrivals)?);
        let is_kept = |first: u32, length| length >= settings.minimum_length && is_finite(&positions[first as usize]);
        let (lines, ids) = chains.lines(&timeline.rows, is_kept)?;

        let mut frames = Pooled::from_fn(rows, |_| NOBODY)?;
        let slots = frames.atomics();
        timeline.frames.par_iter().enumerate().for_each(|(n, frame)| {
            let rows = timeline.rows_of(frame).par_iter().with_min_len(GRAIN);
            rows.for_each(|&row| slots[row as usize].store(n as u32, Relaxed));
        });

        let motion = Motion { positions, chains: &chains, scale: settings.length_scale };
        let (mut velocities, mut accelerations) = (Pooled::<f64>::alloc(3 * rows)?, Pooled::<f64>::alloc(3 * rows)?);
        let mut confidences = Pooled::<f32>::alloc(rows)?;
        let results = (velocities.as_chunks_mut().0, accelerations.as_chunks_mut().0, &mut *confidences);
        results.into_par_iter().enumerate().with_min_len(GRAIN).for_each(
            |(row, (velocity, acceleration, confidence))| {
                motion.prefetch_around(row + AHEAD);
                ([*velocity, *acceleration], *confidence) = match ids[row] {
                    NOBODY => ([UNKNOWN; 2], 0.0),
                    _ => (motion.at(row as u32), chains.confidence(row as u32)),
                };
            },
        );

        let frame_of = |row: usize| timeline.frames.get(frames[row] as usize);
        let ids = Pooled::from_fn(rows, |row| i64::from(ids[row] as i32))?;
        let numbers = Pooled::from_fn(rows, |row| frame_of(row).map_or(-1, |frame| frame.number))?;
        let times = Pooled::from_fn(rows, |row| frame_of(row).map_or(f64::NAN, |frame| frame.time))?;
        let columns = vec![
            Array::pooled(names::PARTICLE_ID, ids, 1),
            Array::pooled(names::FRAME, numbers, 1),
            Array::pooled(names::TIME, times, 1),
            Array::pooled(names::VELOCITY, velocities, 3),
            Array::pooled(names::ACCELERATION, accelerations, 3),
            Array::pooled(names::CONFIDENCE, confidences, 1),
        ];
        Ok(Self { columns, lines, timeline, iterations: 0, warnings: Vec::new() })
    }

    /// The number of tracks.
    pub fn count(&self) -> usize {
        self.lines.count()
    }

    /// The number of links in the tracks.
    pub fn links(&self) -> usize {
        self.lines.connectivity.tuples() - self.count()
    }
}
