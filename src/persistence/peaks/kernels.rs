//! Arguments of the kernels in `kernels/persistence/peaks.h`. Each stands for one maximum.

use crate::device::{In, Out, kernels};
use crate::morse::kernels::PointsView;
use crate::persistence::kernels::Filtration;

kernels![ListMaxima, PairPeaks, RootSurvivors, CancelPasses];

/// Its height, after those of the passes.
#[repr(C)]
pub struct ListMaxima<'a> {
    pub points: PointsView<'a>,
    pub passes: u32,
    pub values: Out<'a, u64>,
    pub vertices: Out<'a, u64>,
}

/// Replaces the persistence that the complex gave it and its saddle.
#[repr(C)]
pub struct PairPeaks<'a> {
    pub points: PointsView<'a>,
    pub summits: In<'a, i32>,
    pub passes: u32,
    pub order: Filtration<'a>,
    pub values: In<'a, u64>,
    pub vertices: In<'a, u64>,
    pub tree: In<'a, u64>,
    pub lowest: u64,
    pub partners: Out<'a, u32>,
    pub persistence: Out<'a, u64>,
    pub spills: Out<'a, u64>,
    pub spill_vertices: Out<'a, u64>,
}

/// Copies its fate to the nodes of the graph of peaks.
#[repr(C)]
pub struct RootSurvivors<'a> {
    pub fates: In<'a, u8>,
    pub passes: u32,
    pub order: Filtration<'a>,
    pub own_fates: Out<'a, u8>,
    pub tree: Out<'a, u64>,
}

/// If it goes, so does the pass by which it joins an elder.
#[repr(C)]
pub struct CancelPasses<'a> {
    pub passes: u32,
    pub order: Filtration<'a>,
    pub tree: In<'a, u64>,
    pub own_fates: Out<'a, u8>,
}
