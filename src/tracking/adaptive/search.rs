//! The rounds of voting. Each looks four times as many targets over as the last, and so takes fewer voters.

use crate::Result;
use crate::tracking::space::{Cloud, per_spacing};

/// Voters are chosen in patches of up to this many neighbours.
pub(super) const PATCH: usize = 64;
/// Without a limit from the user, the widest round looks over this many targets.
const MOST_TARGETS: usize = 3072;

pub(super) struct Round {
    pub number: u32,
    /// How many targets a voter can expect within the radius.
    pub targets: usize,
    /// In spacings.
    pub radius: f32,
    /// Whether patterns may rotate.
    pub turning: bool,
}

impl Round {
    /// The share of the patches that vote, when `open` particles are not locked.
    pub fn share(&self, open: usize) -> f64 {
        let voters = open as f64 * 48.0 / self.targets as f64 / if self.turning { 2.0 } else { 1.0 };
        (voters.max(4.0 * PATCH as f64) / open as f64).min(1.0)
    }
}

pub(super) fn rounds(sources: &Cloud, targets: usize, limit: f32) -> Result<Vec<Round>> {
    let dimension = sources.tree.dimension;
    let ball = per_spacing(dimension) * if dimension == 2 { std::f64::consts::PI } else { 4.19 };
    let allowed = match limit.is_finite() {
        true => (ball * (f64::from(limit) / sources.median_spacing()?).powi(dimension as i32)) as usize,
        false => MOST_TARGETS,
    };
    // A ball that holds a few times all the targets reaches across the frame.
    let most = allowed.min(3 * targets);
    let (mut rounds, mut targets) = (Vec::new(), if dimension == 2 { 12 } else { 48 });
    loop {
        let radius = (targets as f64 / ball).powf(1.0 / dimension as f64) as f32;
        let is_last = targets >= most;
        for turning in [false, true].into_iter().take(if rounds.is_empty() && !is_last { 1 } else { 2 }) {
            rounds.push(Round { number: rounds.len() as u32, targets, radius, turning });
        }
        if is_last {
            return Ok(rounds);
        }
        targets *= 4;
    }
}
