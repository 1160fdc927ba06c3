//! Arguments of the kernels that turn predictions into links.

use bytemuck::{Pod, Zeroable};

use crate::device::{In, Out, kernels};
use crate::tracking::space::kernels::{CloudView, TreeView};

kernels![
    FindCandidates,
    SendMessages,
    PickWinners,
    ClaimTargets,
    AllowForSwaps,
    ClearLinks,
    RecordLinks,
    PredictOwnSteps,
    SampleMisses,
    FindInertialCandidates,
    SampleFirstSteps,
    CountAppearances,
    WeighAppearances,
    LinkGreedily
];

/// The targets that one source competes for. A fifth is as good as never the right one.
pub const CANDIDATES: usize = 4;
/// The most particles in a sparse frame: a bit for each fits a word.
pub const SPARSE: usize = 32;
/// 1 in the fixed-point sums.
pub const FIXED_ONE: u32 = 65536;
/// A prediction counts as no sharper than a spacing over this, which keeps likelihoods within the fixed-point sums.
pub const SHARPEST: f32 = 1000.0;
/// A particle without a velocity of its own tries at least this many targets: those within 8 spacings in 2D, and 4 in 3D.
pub const FIRST_STEPS: u32 = 48;
/// Brightness and size.
pub const FEATURES: usize = 2;
/// A feature's quantiles fall into this many classes, each with its own odds of a partner.
pub const QUANTILE_BINS: usize = 5;
/// The classes of a change in quantile. The last has those below 1/64.
pub const CHANGE_BINS: usize = 7;
/// How many other sources lend their partners to show what changes in quantile chance makes.
pub const STRANGERS: u32 = 8;

/// Where a particle may have gone. Each particle has two.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Prediction {
    pub step: [f32; 3],
    pub sigma: f32,
    /// Beside the other prediction; 0 if there is none.
    pub weight: f32,
    /// The variance of the prediction, over that of a link.
    pub leverage: f32,
}

/// The distribution of the errors of predictions.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct StudentT {
    /// Multiplies the sigma of each prediction.
    pub scale: f32,
    pub freedom: f32,
    /// The density at 0, for a sigma of 1.
    pub peak: f32,
    /// In sigmas: no target farther off is looked at.
    pub gate: f32,
}

/// A target that a source competes for.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Candidate {
    pub target: u32,
    pub likelihood: f32,
    pub residual: f32,
    /// Which of the two has led here.
    pub prediction: u32,
}

/// The likeliest candidate of a source.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Winner {
    pub target: u32,
    /// As belief propagation has it. It decides which links are made.
    pub probability: f32,
    /// That probability, as the user is told it.
    pub confidence: f32,
    /// The probability of any link.
    pub has_partner: f32,
    pub residual: f32,
    pub prediction: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct CandidateSearch<'a> {
    /// Of the sources, like the spacings.
    pub places: In<'a, f64>,
    pub spacings: In<'a, f32>,
    pub targets: CloudView<'a>,
    pub errors: StudentT,
    /// The longest squared step.
    pub limit: f32,
}

/// For each stale source.
#[repr(C)]
pub struct FindCandidates<'a> {
    pub is_stale: In<'a, u8>,
    pub predictions: In<'a, Prediction>,
    pub search: CandidateSearch<'a>,
    pub candidates: Out<'a, Candidate>,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Beliefs<'a> {
    pub candidates: In<'a, Candidate>,
    pub prior_odds: f32,
    /// Empty, or prior odds for each source.
    pub local_odds: In<'a, f32>,
    /// The sum of the messages to each target, or empty before the first sweep.
    pub totals: In<'a, u64>,
}

/// For each source: one sweep.
#[repr(C)]
pub struct SendMessages<'a> {
    pub last: Beliefs<'a>,
    pub messages: Out<'a, f32>,
    pub totals: Out<'a, u64>,
}

/// For each source.
#[repr(C)]
pub struct PickWinners<'a> {
    pub last: Beliefs<'a>,
    pub messages: In<'a, f32>,
    pub winners: Out<'a, Winner>,
}

/// For each source.
#[repr(C)]
pub struct ClaimTargets<'a> {
    pub winners: In<'a, Winner>,
    pub owners: Out<'a, u64>,
}

/// For each source: its confidence.
#[repr(C)]
pub struct AllowForSwaps<'a> {
    pub candidates: In<'a, Candidate>,
    pub owners: In<'a, u64>,
    pub winners: Out<'a, Winner>,
}

/// For each source, and for each target. With small frames, one launch takes less time than three fills.
#[repr(C)]
pub struct ClearLinks<'a> {
    pub is_settled: Out<'a, u32>,
    pub sources: Out<'a, u32>,
    pub confidences: Out<'a, f32>,
}

/// For each source.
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

/// The step that a particle takes next if it keeps its velocity.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct LastStep {
    pub step: [f32; 3],
    /// Of the link that has shown it; 0 if the particle is new.
    pub confidence: f32,
    /// The longest squared step.
    pub limit: f32,
}

/// For each source: its last step or, if there are none, no step. Its sigma is 1.
#[repr(C)]
pub struct PredictOwnSteps<'a> {
    pub source_ids: In<'a, u32>,
    pub last_steps: In<'a, LastStep>,
    pub predictions: Out<'a, Prediction>,
}

/// The targets nearest to a prediction, in its sigmas. A spacing of 0 stands for none.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Misses {
    pub spacings: [f32; CANDIDATES],
    /// Squared.
    pub distances: [f32; CANDIDATES],
}

/// For each sample.
#[repr(C)]
pub struct SampleMisses<'a> {
    pub sources: TreeView<'a>,
    /// If there are none, each source stays in place, with a sigma of 1.
    pub predictions: In<'a, Prediction>,
    /// Unless this is empty, a source counts only if its state has the bits that are `wanted`.
    pub states: In<'a, u8>,
    pub wanted: u32,
    pub targets: CloudView<'a>,
    pub stride: u32,
    pub samples: Out<'a, Misses>,
}

/// A frame after the two that are being linked. If there is none, its tree has no points.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LaterFrame<'a> {
    pub tree: TreeView<'a>,
    /// The time since the frame before, over that between the two.
    pub interval: f32,
}

/// The distribution of the steps of particles that have no velocity yet.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NewSteps {
    pub mean: [f32; 3],
    pub spread: StudentT,
}

/// For each source.
#[repr(C)]
pub struct FindInertialCandidates<'a> {
    pub search: CandidateSearch<'a>,
    pub source_ids: In<'a, u32>,
    /// Empty if no particle has one.
    pub last_steps: In<'a, LastStep>,
    pub new_steps: NewSteps,
    /// Whether a source whose last step leads nowhere tries the targets round it.
    pub starts_tracks: bool,
    pub third: LaterFrame<'a>,
    pub fourth: LaterFrame<'a>,
    pub partner_share: f32,
    pub candidates: Out<'a, Candidate>,
}

/// A step from a source to a target, and how well the third frame continues it.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct FirstStep {
    pub step: [f32; 3],
    /// Squared.
    pub miss: f32,
    /// Of the third frame; 0 if there is no such step.
    pub spacing: f32,
}

/// For each sample: its `CANDIDATES` best first steps.
#[repr(C)]
pub struct SampleFirstSteps<'a> {
    pub sources: CloudView<'a>,
    pub targets: CloudView<'a>,
    pub third: LaterFrame<'a>,
    pub limit: f32,
    pub stride: u32,
    pub samples: Out<'a, FirstStep>,
}

/// For each feature, the share of its frame that a particle surpasses.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Quantiles {
    pub of: [f32; FEATURES],
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct QuantilesView<'a> {
    /// Of a tree's points.
    pub ids: In<'a, u32>,
    pub quantiles: In<'a, Quantiles>,
}

/// For one feature. Each class has the count without a link, and then that with one.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct AppearanceCounts {
    pub sources: [[u32; 2]; QUANTILE_BINS],
    pub targets: [[u32; 2]; QUANTILE_BINS],
    pub changes: [[u32; 2]; CHANGE_BINS],
}

/// The factors that one feature gives to the odds of a link.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct AppearanceOdds {
    pub sources: [f32; QUANTILE_BINS],
    pub targets: [f32; QUANTILE_BINS],
    pub changes: [f32; CHANGE_BINS],
}

/// For each sample, which is a source and the target with the same index.
#[repr(C)]
pub struct CountAppearances<'a> {
    pub sources: QuantilesView<'a>,
    pub targets: QuantilesView<'a>,
    pub winners: In<'a, Winner>,
    pub owners: In<'a, u64>,
    pub stride: u32,
    pub counts: Out<'a, AppearanceCounts>,
}

/// For each candidate.
#[repr(C)]
pub struct WeighAppearances<'a> {
    pub sources: QuantilesView<'a>,
    pub targets: QuantilesView<'a>,
    pub odds: In<'a, AppearanceOdds>,
    pub candidates: Out<'a, Candidate>,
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
    /// Whether all that is added to each particle's last step.
    pub is_steady: u32,
    pub source: u32,
    pub target: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Outcome {
    pub log_odds: f32,
    pub count: u32,
    /// As in its trial.
    pub is_steady: u32,
    pub targets: [u8; SPARSE],
}

/// For each trial.
#[repr(C)]
pub struct LinkGreedily<'a> {
    pub sources: In<'a, f32>,
    pub targets: In<'a, f32>,
    pub last_steps: In<'a, LastStep>,
    pub trials: In<'a, Trial>,
    /// The log odds of one set of links, by its size.
    pub priors: In<'a, f32>,
    /// Of the step of a particle that has no last one.
    pub newcomer_variance: f32,
    pub dimension: u32,
    pub outcomes: Out<'a, Outcome>,
}
