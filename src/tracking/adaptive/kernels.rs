//! Arguments of the kernels of the adaptive map.

use bytemuck::{Pod, Zeroable};

use crate::device::{In, Out, kernels};
use crate::tracking::matching::kernels::{Guess, Rival, Winner};
use crate::tracking::space::kernels::{CloudView, TreeView};

kernels![
    ChooseVoters,
    Vote2,
    Vote3,
    DescribeVotes,
    TrustVotes,
    Cooperate2,
    Cooperate3,
    TryShapes,
    LearnFromGuesses,
    WeighEvidence,
    Lock,
    MarkStale,
    TallyLinks,
    JoinIslands,
    WeighIslands,
    MarkMainland,
    DropIslands
];

/// The most links in one fit.
pub const MOST_FITTED: u32 = 48;
pub const TALLIED: u32 = 32;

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
    pub seen: u64,
    pub trusted: u64,
    pub changed: u64,
    pub residual: u64,
    pub probability: u64,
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
    pub most_targets: u32,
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

/// For each stale particle.
#[repr(C)]
pub struct Cooperate<'a> {
    pub is_stale: In<'a, u8>,
    pub map: MapView<'a>,
    pub shape: FitShape,
    pub guesses: Out<'a, Guess>,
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
pub struct LearnFromGuesses<'a> {
    pub guesses: In<'a, Guess>,
    pub guess_slopes: In<'a, f32>,
    pub dimension: u32,
    pub links: Out<'a, Link>,
    pub slopes: Out<'a, f32>,
}

/// For each stale particle.
#[repr(C)]
pub struct WeighEvidence<'a> {
    pub is_stale: In<'a, u8>,
    pub sources: CloudView<'a>,
    pub guesses: In<'a, Guess>,
    pub rivals: In<'a, Rival>,
    pub targets: TreeView<'a>,
    pub patterns: In<'a, f32>,
    /// The share of particles that have a link.
    pub matched: f32,
    pub evidence: Out<'a, Evidence>,
}

/// For each particle.
#[repr(C)]
pub struct Lock<'a> {
    pub sources: CloudView<'a>,
    pub targets: TreeView<'a>,
    pub guesses: In<'a, Guess>,
    pub guess_slopes: In<'a, f32>,
    pub evidence: In<'a, Evidence>,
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
    pub is_stale: Out<'a, u8>,
}

/// For each `TALLIED` particles.
#[repr(C)]
pub struct TallyLinks<'a> {
    pub states: In<'a, u8>,
    pub links: In<'a, Link>,
    pub evidence: In<'a, Evidence>,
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
pub struct MarkMainland<'a> {
    pub masses: In<'a, u64>,
    pub enough: f32,
    pub parents: Out<'a, u32>,
    pub is_mainland: Out<'a, u8>,
}

/// For each particle.
#[repr(C)]
pub struct DropIslands<'a> {
    pub sources: CloudView<'a>,
    pub is_mainland: In<'a, u8>,
    pub links: Out<'a, Link>,
    pub winners: Out<'a, Winner>,
    pub states: Out<'a, u8>,
}
