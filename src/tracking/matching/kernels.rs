//! Arguments of the kernels that turn guesses into links.

use bytemuck::{Pod, Zeroable};

use crate::device::{In, Out, kernels};
use crate::tracking::space::kernels::{CloudView, TreeView};

kernels![FindRivals, Bid, PickWinners, ClaimTargets, RecordLinks, SampleNearest, GuessNearest, LinkGreedily];

/// The targets that one particle competes for.
pub const RIVALS: usize = 4;
/// The most particles in a sparse frame.
pub const SPARSE: usize = 32;
/// 1 in the fixed-point sums.
pub const FIXED_ONE: u32 = 65536;

/// Where a particle may have gone. Each particle has two.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Guess {
    pub step: [f32; 3],
    pub sigma: f32,
    /// Its weight beside the other guess; 0 if there is none.
    pub share: f32,
    /// The variance of the prediction, over that of a link.
    pub leverage: f32,
}

/// The shape of Student's t.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Tails {
    pub freedom: f32,
    pub peak: f32,
}

/// A target that a particle competes for.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Rival {
    pub target: u32,
    pub likelihood: f32,
    pub residual: f32,
    pub guess: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Winner {
    pub target: u32,
    pub probability: f32,
    /// The probability of any link.
    pub matched: f32,
    pub residual: f32,
    pub guess: u32,
}

/// For each stale particle.
#[repr(C)]
pub struct FindRivals<'a> {
    pub is_stale: In<'a, u8>,
    pub places: In<'a, f64>,
    pub spacings: In<'a, f32>,
    pub guesses: In<'a, Guess>,
    pub targets: CloudView<'a>,
    pub tails: Tails,
    /// The longest squared step.
    pub limit: f32,
    pub rivals: Out<'a, Rival>,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct BidView<'a> {
    pub rivals: In<'a, Rival>,
    pub prior_odds: f32,
    /// The sum of the bids for each target, or empty before the first sweep.
    pub totals: In<'a, u64>,
}

/// For each particle: one sweep.
#[repr(C)]
pub struct Bid<'a> {
    pub last: BidView<'a>,
    pub bids: Out<'a, f32>,
    pub totals: Out<'a, u64>,
}

/// For each particle.
#[repr(C)]
pub struct PickWinners<'a> {
    pub last: BidView<'a>,
    pub bids: In<'a, f32>,
    pub winners: Out<'a, Winner>,
}

/// For each particle.
#[repr(C)]
pub struct ClaimTargets<'a> {
    pub winners: In<'a, Winner>,
    pub owners: Out<'a, u64>,
}

/// For each particle.
#[repr(C)]
pub struct RecordLinks<'a> {
    pub winners: In<'a, Winner>,
    pub owners: In<'a, u64>,
    pub source_ids: In<'a, u32>,
    pub target_ids: In<'a, u32>,
    pub is_settled: Out<'a, u32>,
    pub sources: Out<'a, u32>,
    pub confidences: Out<'a, f32>,
}

/// What a particle's track so far says of its next step.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Habit {
    pub step: [f32; 3],
    pub is_known: u32,
    /// The longest squared step.
    pub limit: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Nearest {
    pub spacings: [f32; RIVALS],
    /// Squared.
    pub distances: [f32; RIVALS],
}

/// For each sample.
#[repr(C)]
pub struct SampleNearest<'a> {
    pub sources: TreeView<'a>,
    pub source_ids: In<'a, u32>,
    pub habits: In<'a, Habit>,
    pub targets: CloudView<'a>,
    pub stride: u32,
    pub samples: Out<'a, Nearest>,
}

/// For each particle.
#[repr(C)]
pub struct GuessNearest<'a> {
    pub source_ids: In<'a, u32>,
    pub habits: In<'a, Habit>,
    pub sigma: f32,
    /// Where other particles have habits, and this one has none.
    pub unknown_sigma: f32,
    pub guesses: Out<'a, Guess>,
}

/// A prior for the displacements, in spacings, and perhaps a first link.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Trial {
    /// Of all particles together.
    pub drift: f32,
    /// Of a smooth flow with eddies of this `size`.
    pub swirl: f32,
    pub size: f32,
    pub noise: f32,
    /// Whether all that is added to each particle's habit.
    pub is_steady: u32,
    pub source: u32,
    pub target: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Outcome {
    pub log_odds: f32,
    pub count: u32,
    pub targets: [u8; SPARSE],
}

/// For each trial.
#[repr(C)]
pub struct LinkGreedily<'a> {
    pub sources: In<'a, f32>,
    pub targets: In<'a, f32>,
    pub habits: In<'a, Habit>,
    pub trials: In<'a, Trial>,
    /// The log odds of one set of links, by its size.
    pub priors: In<'a, f32>,
    /// The variance of a step that has no habit.
    pub unknown_habit: f32,
    pub dimension: u32,
    pub outcomes: Out<'a, Outcome>,
}
