//! Arguments of the kernels in `kernels/bricks/`. Each comment says what one thread stands for.

use bytemuck::{Pod, Zeroable};

use crate::device::kernels::SetView;
use crate::device::{In, Out, kernels};
use crate::domain::kernels::{DomainView, GridView};

kernels![
    MarkForeign,
    ClearForeign,
    Park,
    Unpark,
    GatherArrows,
    MarkOwned,
    DescribePoints,
    AdmitEdges,
    MarkFreshEdges,
    ListFreshEdges,
    MarkRelays,
    LinkBrick,
    KeyNodes,
    JoinNodes,
    PassRelays,
    KeepPaths,
    KeepCells
];

/// A node of a brick's minor is so many slots of the image: its own, and those of the edges at which its four ways end.
pub const NODE_WORDS: usize = 5;

/// The vertices of a window that its brick owns.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct OwnedView {
    pub grid: GridView,
    pub low: [u32; 3],
    pub size: [u32; 3],
}

/// A window's place in the image. Along each axis it is one run of the image's vertices, or two.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WindowView {
    pub owned: OwnedView,
    pub image_size: [u32; 3],
    pub first_start: [u32; 3],
    pub first_length: [u32; 3],
    pub second_start: [u32; 3],
}

/// A critical cell, a peak or a pass, in the image's indices. The last two have the slot of their vertex.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ImagePoint {
    pub cell: u64,
    pub vertex: u64,
    pub value: u64,
}

/// Such points in a window's indices. Peaks and passes have no `cells`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WindowPoints<'a> {
    pub cells: In<'a, u64>,
    pub vertices: In<'a, u64>,
    pub values: In<'a, u64>,
}

/// An edge that a flood has just marked.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct FreshEdge {
    /// In the window.
    pub slot: u64,
    /// The coordinates of its lower vertex in the image.
    pub at: [u64; 3],
}

/// The ascending keys of all nodes of the joined minor: ids for saddles, and slots for the others.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MinorKeys<'a> {
    pub grid: GridView,
    pub sources: In<'a, u64>,
    pub junctions: In<'a, u64>,
    pub relays: In<'a, u64>,
    pub sinks: In<'a, u64>,
}

#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
pub enum NodeKind {
    Source,
    Junction,
    Relay,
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

/// For each word of points.
#[repr(C)]
pub struct MarkOwned<'a> {
    pub owned: OwnedView,
    pub points: WindowPoints<'a>,
    pub words: Out<'a, u64>,
}

/// For each point that is chosen. With no `chosen`, all are, and they have no `sides`.
#[repr(C)]
pub struct DescribePoints<'a> {
    pub window: WindowView,
    pub points: WindowPoints<'a>,
    pub chosen: In<'a, u64>,
    pub sides: In<'a, i32>,
    pub described: Out<'a, ImagePoint>,
    pub chosen_sides: Out<'a, i32>,
}

/// For each word of edges, three at each of the `entries`: those with a `mark` that their arrows lacked `before`.
#[repr(C)]
pub struct MarkFreshEdges<'a> {
    pub gradient: In<'a, u8>,
    pub entries: In<'a, u64>,
    pub before: In<'a, u64>,
    pub mark: u8,
    pub words: Out<'a, u64>,
}

/// For each of those.
#[repr(C)]
pub struct ListFreshEdges<'a> {
    pub window: WindowView,
    pub entries: In<'a, u64>,
    pub numbers: In<'a, u64>,
    pub edges: Out<'a, FreshEdge>,
}

/// For each word of live edges at entries: those that are no junctions.
#[repr(C)]
pub struct MarkRelays<'a> {
    pub edges: In<'a, u64>,
    pub junctions: SetView<'a>,
    pub words: Out<'a, u64>,
}

/// For each slot at a `stride`.
#[repr(C)]
pub struct KeyNodes<'a> {
    pub grid: GridView,
    pub slots: In<'a, u64>,
    pub stride: u64,
    pub are_saddles: bool,
    pub keys: Out<'a, u64>,
}

/// For each node of one brick: its four children, or the only one of a relay. A child that is a relay is a pointer.
#[repr(C)]
pub struct JoinNodes<'a> {
    pub keys: MinorKeys<'a>,
    pub kind: NodeKind,
    pub nodes: In<'a, u64>,
    pub children: Out<'a, i32>,
    pub is_broken: Out<'a, u32>,
}

/// For each link.
#[repr(C)]
pub struct PassRelays<'a> {
    pub onward: In<'a, i32>,
    pub children: Out<'a, i32>,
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

/// For each cell, which is a 2-saddle or a live edge: its node, whose ways end where they meet the next, or leave.
#[repr(C)]
pub struct LinkBrick<'a> {
    pub domain: DomainView<'a>,
    pub window: WindowView,
    pub gradient: In<'a, u8>,
    pub cells: In<'a, u64>,
    pub nodes: Out<'a, u64>,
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
