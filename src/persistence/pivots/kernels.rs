//! Arguments of the kernels in `kernels/persistence/pivots.h`. Each comment says what one thread stands for.

use bytemuck::{Pod, Zeroable};

use crate::device::kernels::RoundView;
use crate::device::{In, Out, kernels};
use crate::morse::kernels::ParentsView;

kernels![
    SeedHeights,
    RaiseHeights,
    StartColumns,
    AdvanceColumns,
    ClaimRows,
    BoundUnfinished,
    SpreadBounds,
    RetirePivots,
    MeasureTrees,
    ContractLinks,
    PlantTrees,
    ReachNodes,
    CutUnreached
];

/// How many nodes a frontier has room for at first.
pub const FIRST_ROOM: u32 = 12;

/// Where the frontier of a column lies.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct LazyColumn {
    pub start: u64,
    pub length: u32,
    pub room: u32,
}

/// The junction minor, and the height of each of its nodes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Descent<'a> {
    pub children: In<'a, u32>,
    pub heights: In<'a, u64>,
}

/// The filtration, and the point of the first 2-saddle.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ColumnOrder<'a> {
    pub first_column: u32,
    pub places: In<'a, u32>,
    pub by_place: In<'a, u32>,
}

/// Which column owns each row so far.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Claims<'a> {
    pub descent: Descent<'a>,
    pub order: ColumnOrder<'a>,
    /// The place of the column, by the rank of the row.
    pub owners: In<'a, u32>,
    /// For each place, the highest top of the unfinished columns up to there. Empty if there are none.
    pub bounds: In<'a, u32>,
}

/// For each 1-saddle.
#[repr(C)]
pub struct SeedHeights<'a> {
    pub first_sink: u64,
    pub entry_of: In<'a, u32>,
    pub heights: Out<'a, u64>,
}

/// For each batch of a wave.
#[repr(C)]
pub struct RaiseHeights<'a> {
    pub wave: RoundView<'a>,
    pub parents: ParentsView<'a>,
    pub children: In<'a, u32>,
    pub heights: Out<'a, u64>,
}

/// For each active column.
#[repr(C)]
pub struct StartColumns<'a> {
    pub descent: Descent<'a>,
    pub active: In<'a, u64>,
    pub columns: Out<'a, LazyColumn>,
    pub nodes: Out<'a, u32>,
}

/// For each batch of the unfinished columns.
#[repr(C)]
pub struct AdvanceColumns<'a> {
    pub round: RoundView<'a>,
    pub descent: Descent<'a>,
    pub order: ColumnOrder<'a>,
    pub owners: In<'a, u32>,
    pub columns: Out<'a, LazyColumn>,
    pub nodes: Out<'a, u32>,
    /// How many of `nodes` have been asked for.
    pub used: Out<'a, u64>,
}

/// For each batch of the unfinished columns. It hands on those that own no row, or no longer do.
#[repr(C)]
pub struct ClaimRows<'a> {
    pub round: RoundView<'a>,
    pub descent: Descent<'a>,
    pub order: ColumnOrder<'a>,
    pub columns: In<'a, LazyColumn>,
    pub nodes: In<'a, u32>,
    pub owners: Out<'a, u32>,
}

/// For each unfinished column.
#[repr(C)]
pub struct BoundUnfinished<'a> {
    pub unfinished: In<'a, u64>,
    pub descent: Descent<'a>,
    pub order: ColumnOrder<'a>,
    pub columns: In<'a, LazyColumn>,
    pub nodes: In<'a, u32>,
    pub bounds: Out<'a, u32>,
}

/// For each place but the last `distance`: one pass of a running maximum.
#[repr(C)]
pub struct SpreadBounds<'a> {
    pub distance: u64,
    pub bounds: Out<'a, u32>,
}

/// For each row: pairs it with its pivot, or, given `fates`, takes that column out of the matrix.
#[repr(C)]
pub struct RetirePivots<'a> {
    pub claims: Claims<'a>,
    pub first_row: u32,
    pub partners: Out<'a, u32>,
    pub fates: Out<'a, u8>,
}

/// For each row: how many nodes its pivot takes.
#[repr(C)]
pub struct MeasureTrees<'a> {
    pub claims: Claims<'a>,
    pub columns: In<'a, LazyColumn>,
    pub trees: Out<'a, u64>,
}

/// For each link of the old minor.
#[repr(C)]
pub struct ContractLinks<'a> {
    pub descent: Descent<'a>,
    pub trees: In<'a, u64>,
    pub children: Out<'a, u32>,
}

/// For each row.
#[repr(C)]
pub struct PlantTrees<'a> {
    pub claims: Claims<'a>,
    pub columns: In<'a, LazyColumn>,
    pub nodes: In<'a, u32>,
    pub trees: In<'a, u64>,
    pub children: Out<'a, u32>,
}

/// For each batch of the nodes that have just been reached.
#[repr(C)]
pub struct ReachNodes<'a> {
    pub round: RoundView<'a>,
    pub children: In<'a, u32>,
    pub is_reached: Out<'a, u64>,
}

/// For each node that is no sink.
#[repr(C)]
pub struct CutUnreached<'a> {
    pub is_reached: In<'a, u64>,
    pub children: Out<'a, u32>,
}
