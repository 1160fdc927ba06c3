//! Arguments of the kernels in `kernels/bricks/`. Each comment says what one thread stands for.

use crate::device::{In, Out, kernels};
use crate::domain::kernels::{DomainView, GridView};

kernels![MarkForeign, ClearForeign, Park, Unpark, GatherArrows, AdmitEdges, LinkBrick, KeepPaths, KeepCells];

/// Marks the slot of a critical edge at which a link of the minor ends.
pub const AT_SADDLE: u64 = 0x4000_0000_0000_0000;

/// The vertices of a window that its brick owns.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct OwnedView {
    pub grid: GridView,
    pub low: [u32; 3],
    pub size: [u32; 3],
}

/// What is drawn of the marked edges.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
pub enum Drawing {
    Connectors,
    DescendingWalls,
    AscendingWalls,
}

/// For each batch of vertices. It also takes the `stale` marks off every cell.
#[repr(C)]
pub struct MarkForeign<'a> {
    pub owned: OwnedView,
    pub stale: u8,
    pub gradient: Out<'a, u8>,
}

/// For each batch of vertices: gives those that are not owned the label -1.
#[repr(C)]
pub struct ClearForeign<'a> {
    pub owned: OwnedView,
    pub labels: Out<'a, i32>,
}

/// For each vertex.
#[repr(C)]
pub struct Park<'a> {
    pub gradient: In<'a, u8>,
    pub parked: Out<'a, u32>,
}

/// For each vertex.
#[repr(C)]
pub struct Unpark<'a> {
    pub parked: In<'a, u32>,
    pub gradient: Out<'a, u8>,
}

/// For each listed vertex: replaces it by the bytes of its eight cells.
#[repr(C)]
pub struct GatherArrows<'a> {
    pub gradient: In<'a, u8>,
    pub vertices: Out<'a, u64>,
}

/// For each edge that another brick has marked: marks it here, and replaces it by the seed of a flood.
#[repr(C)]
pub struct AdmitEdges<'a> {
    pub domain: DomainView<'a>,
    pub gradient: Out<'a, u8>,
    pub upward: bool,
    pub mark: u8,
    pub edges: Out<'a, u64>,
}

/// For each node, which is a 2-saddle or a live edge: the edges at which its four ways meet the next, or leave.
#[repr(C)]
pub struct LinkBrick<'a> {
    pub domain: DomainView<'a>,
    pub gradient: In<'a, u8>,
    pub nodes: In<'a, u64>,
    pub ends: Out<'a, u64>,
}

/// For each side of each saddle, and then each entry: keeps the vertices along the path from it.
#[repr(C)]
pub struct KeepPaths<'a> {
    pub domain: DomainView<'a>,
    pub gradient: In<'a, u8>,
    pub top: bool,
    pub saddles: In<'a, u64>,
    pub entries: In<'a, u64>,
    pub walked: Out<'a, u64>,
    pub kept: Out<'a, u64>,
}

/// For each saddle, and then each word of slots: keeps the vertices that drawing it, or its marked edges, looks at.
#[repr(C)]
pub struct KeepCells<'a> {
    pub domain: DomainView<'a>,
    pub gradient: In<'a, u8>,
    pub drawing: Drawing,
    pub mark: u8,
    pub saddles: In<'a, u64>,
    pub kept: Out<'a, u64>,
}
