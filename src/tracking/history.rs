//! What the links so far say of how particles move.

use super::matching::NOBODY;
use super::matching::kernels::Habit;
use super::recording::{Recording, Shot};
use super::space::{length, median, minus, sample};
use crate::device::lists::*;

/// Running means of squares, per time and in the kernels' lengths.
#[derive(Default)]
pub(super) struct History {
    /// Of the speed.
    speed: Option<f64>,
    /// Of the change in a particle's velocity from one link to the next.
    swerve: Option<f64>,
    /// How many links stand behind each.
    counts: [usize; 2],
}

impl History {
    /// Takes in the links that arrive in `shot`.
    pub fn learn(&mut self, recording: &Recording, shot: &Shot) {
        let moves = sample(&shot.rows, 256).filter_map(|&row| {
            let now = recording.velocity(row)?;
            Some((
                length(now),
                recording.velocity(recording.arrivals[row as usize].from).map(|before| length(minus(now, before))),
            ))
        });
        let (speeds, swerves): (Vec<f64>, Vec<Option<f64>>) = moves.unzip();
        let sizes = [speeds, swerves.into_iter().flatten().collect()];
        for ((mean, count), sizes) in [&mut self.speed, &mut self.swerve].into_iter().zip(&mut self.counts).zip(sizes) {
            if !sizes.is_empty() {
                let share = sizes.len() as f64 / (sizes.len() + (*count).min(16)) as f64;
                *count += sizes.len();
                *mean = Some(share * median(sizes).powi(2) + (1.0 - share) * mean.unwrap_or(0.0));
            }
        }
    }

    pub fn speed(&self) -> Option<f64> {
        self.speed.map(f64::sqrt)
    }

    pub fn swerve(&self) -> Option<f64> {
        self.swerve.map(f64::sqrt)
    }

    /// Whether particles keep their velocities better than their places. They do until they show otherwise.
    pub fn is_steady(&self) -> bool {
        self.swerve.is_none() || self.swerve < self.speed
    }

    /// What each particle of `shot` is expected to do in `interval`. No step may pass `limit`.
    pub fn habits(&self, recording: &Recording, shot: &Shot, interval: f64, limit: f32) -> Vec<Habit> {
        let habit = |&row: &u32| {
            let velocity = recording.velocity(row);
            // A known particle does not leap: when it is missing, some other detection must not stand in for it.
            let usual = velocity.map_or(0.0, |own| length(own).max(self.speed().unwrap_or(0.0))) * interval;
            let leap = if self.is_steady() { 4.0 } else { 8.0 } * usual as f32;
            let is_bound = leap > 0.0 && self.swerve.is_some() && limit.is_infinite();
            Habit {
                step: velocity.unwrap_or_default().map(|speed| (speed * interval).clamp(-1e15, 1e15) as f32),
                is_known: u32::from(recording.arrivals[row as usize].from != NOBODY),
                limit: if is_bound { leap } else { limit }.powi(2),
            }
        };
        shot.rows.iter().map(habit).listed()
    }
}
