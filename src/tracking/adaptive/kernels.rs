//! Arguments of the kernels of the adaptive map.

use bytemuck::{Pod, Zeroable};

use crate::device::{In, Out, kernels};
use crate::tracking::matching::kernels::{Candidate, Prediction, Winner};
use crate::tracking::space::kernels::{CloudView, TreeView};

kernels![
    ChooseVoters,
    Vote2,
    Vote3,
    DescribeVotes,
    TrustVotes,
    CountSteps,
    FindPeak,
    SeedFromPeaks,
    ListTrusted,
    PoolEvidence,
    LocalOdds,
    Cooperate2,
    Cooperate3,
    TryShapes,
    LearnFromPredictions,
    WeighEvidence,
    Lock,
    MarkStale,
    TallyLinks,
    JoinIslands,
    WeighIslands,
    MarkSignificant,
    DropIslands
];

/// The most links in one fit.
pub const MOST_FITTED: u32 = 48;
/// So many bins round a histogram only show what chance gives.
pub const HISTOGRAM_RIM: u32 = 7;

/// The bits of a particle's state. It has one of the last two if it has a prediction.
pub const IS_LOCKED: u8 = 1;
#[expect(dead_code, reason = "only kernels read it")]
pub const HAS_CHANGED: u8 = 2;
pub const STAYS_IN_VIEW: u8 = 4;
pub const LEAVES_VIEW: u8 = 8;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Link {
    pub step: [f32; 3],
    pub trust: f32,
    pub residual: f32,
    pub target: u32,
}

/// What the adaptive map has learnt.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MapView<'a> {
    pub cloud: CloudView<'a>,
    pub links: In<'a, Link>,
    /// Of the displacement at each link.
    pub slopes: In<'a, f32>,
    /// The mean residual, in spacings.
    pub noise: f32,
    /// A local variance is drawn towards its square as if by links of this weight.
    pub noise_weight: f32,
}

/// How a neuron fits its map.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct FitShape {
    pub size: u32,
    /// How much of a neighbour's slope the prior takes over.
    pub inherited: f32,
    /// The prior's standard deviations.
    pub slope: f32,
    pub curvature: f32,
}

/// The log odds of the map against chance. It has no weight where the map says nothing, or leads out of view.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Evidence {
    pub log_odds: f32,
    pub weight: f32,
}

/// Counts, and sums in fixed point, over the locked particles.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Tally {
    pub locked: u64,
    pub in_view: u64,
    /// Of those that are not locked.
    pub leaving: u64,
    /// Not locked either, but within reach of the map, and staying in view.
    pub frontier: u64,
    pub trusted: u64,
    pub changed: u64,
    pub residual: u64,
    pub partners: u64,
    pub log_odds: u64,
}

/// For each word.
#[repr(C)]
pub struct ChooseVoters<'a> {
    pub states: In<'a, u8>,
    pub level: u32,
    pub round: u32,
    /// Of the patches, out of 2^32.
    pub share: u32,
    pub words: Out<'a, u64>,
}

/// For each part of each voter.
#[repr(C)]
pub struct Vote<'a> {
    pub sources: CloudView<'a>,
    pub voters: In<'a, u64>,
    pub targets: TreeView<'a>,
    pub patterns: In<'a, f32>,
    /// In spacings.
    pub radius: f32,
    pub limit: f32,
    /// How many targets lie within it.
    pub expected: u32,
    pub parts: u32,
    pub turning: bool,
    pub votes: Out<'a, u64>,
}

#[repr(C)]
pub struct Vote2<'a> {
    pub vote: Vote<'a>,
}

#[repr(C)]
pub struct Vote3<'a> {
    pub vote: Vote<'a>,
}

/// For each voter.
#[repr(C)]
pub struct DescribeVotes<'a> {
    pub sources: CloudView<'a>,
    pub voters: In<'a, u64>,
    pub votes: In<'a, u64>,
    pub targets: TreeView<'a>,
    pub patterns: In<'a, f32>,
    pub turning: bool,
    pub links: Out<'a, Link>,
    pub slopes: Out<'a, f32>,
}

/// For each voter.
#[repr(C)]
pub struct TrustVotes<'a> {
    pub sources: CloudView<'a>,
    pub voters: In<'a, u64>,
    pub votes: In<'a, u64>,
    pub slopes: In<'a, f32>,
    pub links: Out<'a, Link>,
}

/// The windows whose steps are counted.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Windows<'a> {
    pub sources: CloudView<'a>,
    /// Of the sources' tree.
    pub nodes: In<'a, u32>,
    /// The most members of one.
    pub size: u32,
    /// The bins of a histogram along an axis, and in all.
    pub side: u32,
    pub bins: u32,
    /// In spacings.
    pub bin_width: f32,
}

/// For each member of each window.
#[repr(C)]
pub struct CountSteps<'a> {
    pub windows: Windows<'a>,
    pub states: In<'a, u8>,
    pub targets: TreeView<'a>,
    /// How many targets a histogram reaches.
    pub expected: u32,
    pub counts: Out<'a, u32>,
}

/// For each bin of each window.
#[repr(C)]
pub struct FindPeak<'a> {
    pub counts: In<'a, u32>,
    pub side: u32,
    pub bins: u32,
    pub dimension: u32,
    pub least_score: f32,
    /// For each window, a key with the first bin of its best box. They start as all ones.
    pub peaks: Out<'a, u64>,
}

/// For each member of each window.
#[repr(C)]
pub struct SeedFromPeaks<'a> {
    pub windows: Windows<'a>,
    pub states: In<'a, u8>,
    pub targets: TreeView<'a>,
    pub peaks: In<'a, u64>,
    pub links: Out<'a, Link>,
    pub slopes: Out<'a, f32>,
}

/// For each stale particle: its nearest that have a trusted link. A short list is filled up with `NOBODY`.
#[repr(C)]
pub struct ListTrusted<'a> {
    pub is_stale: In<'a, u8>,
    pub sources: CloudView<'a>,
    pub links: In<'a, Link>,
    pub shares: In<'a, f32>,
    pub trusted: Out<'a, u32>,
}

/// For each stale particle: the evidence round it, and the share of partners there.
#[repr(C)]
pub struct PoolEvidence<'a> {
    pub is_stale: In<'a, u8>,
    pub sources: CloudView<'a>,
    pub predictions: In<'a, Prediction>,
    pub evidence: In<'a, Evidence>,
    pub winners: In<'a, Winner>,
    pub frame_share: f32,
    /// The pooled evidence counts only if that of its nearest part passes this.
    pub least_near_odds: f32,
    pub pooled: Out<'a, Evidence>,
    pub shares: Out<'a, f32>,
}

/// For each particle.
#[repr(C)]
pub struct LocalOdds<'a> {
    pub shares: In<'a, f32>,
    pub odds: Out<'a, f32>,
}

/// For each stale particle.
#[repr(C)]
pub struct Cooperate<'a> {
    pub is_stale: In<'a, u8>,
    pub map: MapView<'a>,
    pub shape: FitShape,
    pub predictions: Out<'a, Prediction>,
    pub slopes: Out<'a, f32>,
}

#[repr(C)]
pub struct Cooperate2<'a> {
    pub cooperate: Cooperate<'a>,
}

#[repr(C)]
pub struct Cooperate3<'a> {
    pub cooperate: Cooperate<'a>,
}

/// For each shape of each sample: the leave-one-out error.
#[repr(C)]
pub struct TryShapes<'a> {
    pub map: MapView<'a>,
    pub shapes: In<'a, FitShape>,
    pub stride: u32,
    pub errors: Out<'a, u64>,
}

/// For each particle: the residual and the slope of a link that is given.
#[repr(C)]
pub struct LearnFromPredictions<'a> {
    pub predictions: In<'a, Prediction>,
    pub predicted_slopes: In<'a, f32>,
    pub dimension: u32,
    pub links: Out<'a, Link>,
    pub slopes: Out<'a, f32>,
}

/// For each stale particle.
#[repr(C)]
pub struct WeighEvidence<'a> {
    pub is_stale: In<'a, u8>,
    pub sources: CloudView<'a>,
    pub predictions: In<'a, Prediction>,
    pub candidates: In<'a, Candidate>,
    pub targets: TreeView<'a>,
    pub patterns: In<'a, f32>,
    pub partner_share: f32,
    /// Empty, or one for each particle.
    pub local_shares: In<'a, f32>,
    pub evidence: Out<'a, Evidence>,
}

/// For each particle.
#[repr(C)]
pub struct Lock<'a> {
    pub sources: CloudView<'a>,
    pub targets: TreeView<'a>,
    pub predictions: In<'a, Prediction>,
    pub predicted_slopes: In<'a, f32>,
    pub evidence: In<'a, Evidence>,
    /// Empty, or the evidence round each particle.
    pub pooled: In<'a, Evidence>,
    pub winners: In<'a, Winner>,
    pub links: Out<'a, Link>,
    pub slopes: Out<'a, f32>,
    pub states: Out<'a, u8>,
}

/// For each particle.
#[repr(C)]
pub struct MarkStale<'a> {
    pub sources: CloudView<'a>,
    pub states: In<'a, u8>,
    /// How many neighbours matter to a particle that is locked.
    pub locked_width: u32,
    pub is_stale: Out<'a, u8>,
}

/// A large group for as many particles.
#[repr(C)]
pub struct TallyLinks<'a> {
    pub states: In<'a, u8>,
    pub links: In<'a, Link>,
    pub evidence: In<'a, Evidence>,
    pub winners: In<'a, Winner>,
    pub spacings: In<'a, f32>,
    pub tally: Out<'a, Tally>,
}

/// For each particle.
#[repr(C)]
pub struct JoinIslands<'a> {
    pub map: MapView<'a>,
    pub parents: Out<'a, u32>,
}

/// For each particle.
#[repr(C)]
pub struct WeighIslands<'a> {
    pub links: In<'a, Link>,
    pub evidence: In<'a, Evidence>,
    pub enough: f32,
    pub parents: Out<'a, u32>,
    pub masses: Out<'a, u64>,
}

/// For each particle.
#[repr(C)]
pub struct MarkSignificant<'a> {
    pub masses: In<'a, u64>,
    pub enough: f32,
    pub parents: Out<'a, u32>,
    pub is_significant: Out<'a, u8>,
}

/// For each particle.
#[repr(C)]
pub struct DropIslands<'a> {
    pub sources: CloudView<'a>,
    pub is_significant: In<'a, u8>,
    pub links: Out<'a, Link>,
    pub candidates: Out<'a, Candidate>,
    pub winners: Out<'a, Winner>,
    pub states: Out<'a, u8>,
}
