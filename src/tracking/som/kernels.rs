//! Arguments of the kernels of the paper's maps.

use crate::device::{In, Out, kernels};
use crate::tracking::matching::kernels::Winner;
use crate::tracking::space::kernels::TreeView;

kernels![FindWinners, PullWinners, SpreadPulls, MoveWeights, MatchMutual];

/// The kinds of [`Neighbourhood`].
pub const LABONTE: u32 = 0;
pub const OHMI: u32 = 1;
pub const SIGMOID: u32 = 2;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Neighbourhood {
    pub kind: u32,
    pub radius: f32,
    pub lambda: f32,
}

/// For each stimulus and each node of a level. The winners start as all ones.
#[repr(C)]
pub struct FindWinners<'a> {
    pub stimuli: In<'a, f64>,
    pub weights: TreeView<'a>,
    pub level: u32,
    pub reach: f32,
    pub winners: Out<'a, u64>,
}

/// For each stimulus. Pulls are in spacings and in fixed point, an axis at a time. It resets the winners.
#[repr(C)]
pub struct PullWinners<'a> {
    pub stimuli: In<'a, f64>,
    pub weights: In<'a, f64>,
    pub dimension: u32,
    pub spacing: f32,
    pub winners: Out<'a, u64>,
    pub pulls: Out<'a, u64>,
}

/// For each neuron and each node of a level.
#[repr(C)]
pub struct SpreadPulls<'a> {
    pub neurons: TreeView<'a>,
    /// Their running sums if `fine` is above 0.
    pub pulls: In<'a, u64>,
    pub shape: Neighbourhood,
    pub level: u32,
    pub reach: f32,
    pub fine: f32,
    pub sums: Out<'a, f32>,
}

/// For each neuron. It resets the pulls.
#[repr(C)]
pub struct MoveWeights<'a> {
    pub sums: In<'a, f32>,
    pub gain: f32,
    pub dimension: u32,
    pub weights: Out<'a, f64>,
    pub pulls: Out<'a, u64>,
}

/// For each source.
#[repr(C)]
pub struct MatchMutual<'a> {
    pub sources: TreeView<'a>,
    pub targets: TreeView<'a>,
    pub forward: In<'a, u64>,
    pub backward: In<'a, u64>,
    pub epsilon: f32,
    pub limit: f32,
    pub winners: Out<'a, Winner>,
}
