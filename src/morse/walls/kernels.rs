//! Arguments of the kernels that draw walls. Each comment says what one thread stands for.

use crate::device::kernels::{AdjacencyView, SetView};
use crate::device::{In, Out, kernels};
use crate::domain::kernels::{DomainView, GridView};

kernels![
    MarkWallEdges,
    MeasureSheet,
    ListLinks,
    ListPolygons,
    NumberCorners,
    MeasureWalls,
    WriteWalls,
    KeySides,
    SmoothWalls
];

/// The nodes of a [`Sheet`](super::sheet::Sheet): `saddles`, and then `edges`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SheetView<'a> {
    pub domain: DomainView<'a>,
    pub gradient: In<'a, u8>,
    pub ascends: bool,
    pub saddles: In<'a, u64>,
    pub edges: In<'a, u64>,
    pub edge_set: SetView<'a>,
}

/// For each word of a set of slots.
#[repr(C)]
pub struct MarkWallEdges<'a> {
    pub bytes: In<'a, u8>,
    pub words: Out<'a, u64>,
}

/// For each node.
#[repr(C)]
pub struct MeasureSheet<'a> {
    pub sheet: SheetView<'a>,
    pub first_links: Out<'a, u64>,
    pub first_polygons: Out<'a, u64>,
    pub first_corners: Out<'a, u64>,
}

/// For each node.
#[repr(C)]
pub struct ListLinks<'a> {
    pub sheet: SheetView<'a>,
    pub first_links: In<'a, u64>,
    pub links: Out<'a, u32>,
}

/// For each node.
#[repr(C)]
pub struct ListPolygons<'a> {
    pub sheet: SheetView<'a>,
    pub first_polygons: In<'a, u64>,
    pub first_corners: In<'a, u64>,
    pub polygons: Out<'a, u32>,
    pub corners: Out<'a, u64>,
}

/// For each corner: its rank among the distinct ones.
#[repr(C)]
pub struct NumberCorners<'a> {
    pub corners: In<'a, u64>,
    pub distinct: In<'a, u64>,
    pub points: Out<'a, i32>,
}

/// The nodes of some walls, one wall after another, and where the polygons and corners of each node start in its sheet.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WallMembers<'a> {
    pub nodes: In<'a, u32>,
    pub first_polygons: In<'a, u64>,
    pub first_corners: In<'a, u64>,
}

/// For each member.
#[repr(C)]
pub struct MeasureWalls<'a> {
    pub members: WallMembers<'a>,
    pub polygons: Out<'a, u64>,
    pub corners: Out<'a, u64>,
}

/// For each member: copies its polygons from the sheet into the result, where those of other sheets may come first.
#[repr(C)]
pub struct WriteWalls<'a> {
    pub members: WallMembers<'a>,
    /// The sums of what `MeasureWalls` gives.
    pub polygons_before: In<'a, u64>,
    pub corners_before: In<'a, u64>,
    pub sheet_polygons: In<'a, u32>,
    pub sheet_corners: In<'a, i32>,
    /// For each wall: where its members end, and its saddle.
    pub wall_ends: In<'a, u64>,
    pub source_ids: In<'a, i64>,
    pub index: i8,
    pub first_id: u64,
    pub first_polygon: u64,
    pub first_corner: u64,
    pub first_point: i32,
    pub offsets: Out<'a, i32>,
    pub connectivity: Out<'a, i32>,
    pub types: Out<'a, i8>,
    pub ids: Out<'a, i64>,
    pub sources: Out<'a, i64>,
}

/// For each polygon: an arc each way along each of its sides.
#[repr(C)]
pub struct KeySides<'a> {
    pub polygons: In<'a, u32>,
    pub corners: In<'a, i32>,
    pub keys: Out<'a, u64>,
}

/// For each point. On a grid, all are in steps.
#[repr(C)]
pub struct SmoothWalls<'a> {
    pub grid: GridView,
    pub is_mesh: bool,
    pub sides: AdjacencyView<'a>,
    pub centres: In<'a, f64>,
    pub points: In<'a, f64>,
    pub smoothed: Out<'a, f64>,
}
