//! Arguments of the kernels in `kernels/morse/walls.h`. Each comment says what one thread stands for.

use crate::device::kernels::SetView;
use crate::device::{In, Out, kernels};
use crate::domain::kernels::DomainView;

kernels![MarkWallEdges, MeasureSheet, ListLinks, ListPolygons, NumberCorners];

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
