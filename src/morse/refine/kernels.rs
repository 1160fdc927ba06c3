//! Arguments of the kernels in `kernels/refine/`. Each comment says what one thread stands for.

use crate::device::kernels::RoundView;
use crate::device::{In, Out, kernels};
use crate::domain::kernels::{FieldView, SpaceView};
use crate::morse::kernels::PointsView;
use crate::morse::separatrices::kernels::Lines;

kernels![
    MeasureSlopes,
    DrainExtrema,
    FollowDrains,
    PinExtrema,
    RestoreExtrema,
    MarkBorders,
    FindCores,
    TraceBorders,
    SettlePoints,
    MoveEnds,
    MeasureFlowLines,
    ListFlowLines
];

/// For each batch of vertices.
#[repr(C)]
pub struct MeasureSlopes<'a> {
    pub space: SpaceView<'a>,
    pub field: FieldView<'a>,
    pub slopes: Out<'a, u8>,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct SlopesView<'a> {
    pub space: SpaceView<'a>,
    pub slopes: In<'a, u8>,
}

/// With the labels that traces read.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BasinsView<'a> {
    pub slopes: SlopesView<'a>,
    pub labels: In<'a, i32>,
    pub field: FieldView<'a>,
    pub climbs: bool,
    /// Whether a flow line goes on along the boundary.
    pub stays_inside: bool,
}

/// For each extremum: the label that its own vertex is traced to.
#[repr(C)]
pub struct DrainExtrema<'a> {
    pub basins: BasinsView<'a>,
    pub vertices: In<'a, u64>,
    pub drains: Out<'a, i32>,
}

/// For each vertex: the label in which the drains from its own end.
#[repr(C)]
pub struct FollowDrains<'a> {
    pub labels: In<'a, i32>,
    pub drains: In<'a, i32>,
    pub slopes: In<'a, u8>,
    pub drained: Out<'a, i32>,
    /// The same, but a rough vertex keeps its own.
    pub traced: Out<'a, i32>,
}

/// For each extremum: gives its vertex the label that it had.
#[repr(C)]
pub struct RestoreExtrema<'a> {
    pub vertices: In<'a, u64>,
    pub labels: In<'a, i32>,
    pub traced: Out<'a, i32>,
}

/// For each extremum: keeps its vertex from being traced.
#[repr(C)]
pub struct PinExtrema<'a> {
    pub vertices: In<'a, u64>,
    pub is_taken: Out<'a, u64>,
}

/// For each word of the set of vertices to trace first.
#[repr(C)]
pub struct MarkBorders<'a> {
    pub basins: BasinsView<'a>,
    pub is_taken: Out<'a, u64>,
    /// For each basin, the key of the lowest level on its border.
    pub rims: Out<'a, u64>,
    pub words: Out<'a, u64>,
}

/// For each extremum: the level at which the core of its basin starts.
#[repr(C)]
pub struct FindCores<'a> {
    pub basins: BasinsView<'a>,
    pub vertices: In<'a, u64>,
    pub rims: In<'a, u64>,
    pub cores: Out<'a, f64>,
}

/// For each batch of a round's vertices.
#[repr(C)]
pub struct TraceBorders<'a> {
    pub round: RoundView<'a>,
    pub basins: BasinsView<'a>,
    pub cores: In<'a, f64>,
    pub is_taken: Out<'a, u64>,
    pub traced: Out<'a, i32>,
}

/// For each critical point, whose place starts at the centre of its cell.
#[repr(C)]
pub struct SettlePoints<'a> {
    pub slopes: SlopesView<'a>,
    pub points: PointsView<'a>,
    pub places: Out<'a, f64>,
    pub is_settled: Out<'a, u8>,
}

/// For each line: puts its first and last points at the `places` of its critical points.
#[repr(C)]
pub struct MoveEnds<'a> {
    pub lines: Lines<'a>,
    pub places: In<'a, f64>,
    pub offsets: In<'a, i32>,
    pub connectivity: In<'a, i32>,
    pub points: Out<'a, f64>,
}

/// Smoothed lines, to be traced.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FlowLines<'a> {
    pub slopes: SlopesView<'a>,
    pub lines: Lines<'a>,
    pub is_settled: In<'a, u8>,
    pub offsets: In<'a, i32>,
    pub connectivity: In<'a, i32>,
    pub points: In<'a, f64>,
}

/// For each line: the points of its trace, and its steps in all.
#[repr(C)]
pub struct MeasureFlowLines<'a> {
    pub lines: FlowLines<'a>,
    pub first_points: Out<'a, u64>,
    pub first_steps: Out<'a, u64>,
}

/// For each line.
#[repr(C)]
pub struct ListFlowLines<'a> {
    pub lines: FlowLines<'a>,
    pub first_points: In<'a, u64>,
    pub first_steps: In<'a, u64>,
    pub offsets: Out<'a, i32>,
    pub connectivity: Out<'a, i32>,
    pub points: Out<'a, f64>,
}
