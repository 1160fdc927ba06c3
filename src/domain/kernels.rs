//! Arguments of the kernels in `kernels/domain/`, and how other kernels see a domain.

use crate::device::kernels::AdjacencyView;
use crate::device::{In, Out, kernels};

kernels![
    ScanValues,
    PlaceCells,
    PlaceSteps,
    WrapPlaces,
    PickPoints,
    MarkHoles,
    KeyFaces,
    DescribeSimplices,
    MarkBoundary,
    MarkFlagged,
    TranslateSlots
];

/// Marks the slot of a vertex that stands for a maximum without a cell.
pub const LONE: u64 = 0x8000_0000_0000_0000;

/// Fills up the corners of a cell that has fewer than the largest.
pub const NO_CORNER: u32 = 0xFFFF_FFFF;

#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Unsigned,
    Signed,
    Float,
}

/// A scalar type.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Format {
    pub width: u32,
    pub encoding: Encoding,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct FieldView<'a> {
    pub bytes: In<'a, u8>,
    pub format: Format,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct GridView {
    pub size: [u32; 3],
    /// The index distance between neighbouring vertices.
    pub strides: [u32; 3],
    /// A bit for each axis.
    pub top_axes: u32,
    pub periodic: u32,
}

/// [`Simplices`](super::simplices::Simplices). A grid has one of dimension 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MeshView<'a> {
    pub dimension: u32,
    pub starts: [u32; 5],
    pub first_top: u32,
    pub slots: u32,
    pub facets: In<'a, u32>,
    pub corners: In<'a, u32>,
    pub cofacets: AdjacencyView<'a>,
    pub on_boundary: In<'a, u8>,
}

/// [`Sparse`](super::sparse::Sparse). Any other domain has no `vertices` here.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SparseView<'a> {
    pub vertices: In<'a, u64>,
    pub runs: In<'a, u32>,
    pub shift: u32,
}

/// [`Domain`](super::Domain).
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DomainView<'a> {
    pub grid: GridView,
    pub holes: In<'a, u8>,
    pub mesh: MeshView<'a>,
    pub sparse: SparseView<'a>,
}

/// The shifts in space after which a periodic grid repeats.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Periods {
    /// Three numbers for each axis; zeros unless it is open.
    pub vectors: [f64; 9],
    /// A bit for each periodic axis whose two ends lie apart.
    pub open_axes: u32,
}

/// The sorted keys of the cells of a mesh.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct KeysView<'a> {
    pub starts: [u32; 5],
    pub vertex_bits: u32,
    pub edges: In<'a, u64>,
    pub triangles: In<'a, u64>,
    pub tetrahedra: In<'a, u64>,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct PlacementView {
    pub start: [f64; 3],
    pub origin: [f64; 3],
    /// Direction times spacing, row by row.
    pub matrix: [f64; 9],
}

/// For each `chunk` of vertices.
#[repr(C)]
pub struct ScanValues<'a> {
    pub field: FieldView<'a>,
    pub holes: In<'a, u8>,
    pub chunk: u64,
    /// Lowered to: the first NaN; the lowest finite key; the complements of the highest finite key and of the highest
    /// key; and 0 if there is any value.
    pub least: Out<'a, u64>,
}

/// [`Space`](super::Space).
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SpaceView<'a> {
    pub domain: DomainView<'a>,
    pub placement: PlacementView,
    pub periods: Periods,
    /// The bytes of each vertex's three doubles, if they take the place of `placement`.
    pub coordinates: In<'a, u8>,
}

/// For each listed slot: the centre of its cell.
#[repr(C)]
pub struct PlaceCells<'a> {
    pub space: SpaceView<'a>,
    pub cells: In<'a, u64>,
    pub points: Out<'a, f64>,
}

/// For each place in steps along a grid: its point in space.
#[repr(C)]
pub struct PlaceSteps<'a> {
    pub space: SpaceView<'a>,
    pub places: In<'a, f64>,
    pub points: Out<'a, f64>,
}

/// For each such place.
#[repr(C)]
pub struct WrapPlaces<'a> {
    pub grid: GridView,
    pub places: Out<'a, f64>,
}

/// For each index.
#[repr(C)]
pub struct PickPoints<'a> {
    pub points: In<'a, f64>,
    pub indices: In<'a, u64>,
    pub picked: Out<'a, f64>,
}

/// For each vertex: adds it to the holes if it is NaN or hidden.
#[repr(C)]
pub struct MarkHoles<'a> {
    pub field: FieldView<'a>,
    pub hidden: In<'a, u8>,
    pub holes: Out<'a, u8>,
}

/// For each simplex of `width` corners: the keys of its `faces` faces of `size` corners.
#[repr(C)]
pub struct KeyFaces<'a> {
    pub simplices: In<'a, u32>,
    pub width: u32,
    pub size: u32,
    pub faces: u64,
    pub known: KeysView<'a>,
    pub no_key: u64,
    pub keys: Out<'a, u64>,
    pub unused: Out<'a, u8>,
}

/// For each cell that is no vertex.
#[repr(C)]
pub struct DescribeSimplices<'a> {
    pub known: KeysView<'a>,
    pub facets: Out<'a, u32>,
    pub corners: Out<'a, u32>,
    pub incidences: Out<'a, u64>,
}

/// For each cell one dimension below the top. One with more than two cofacets is crowded.
#[repr(C)]
pub struct MarkBoundary<'a> {
    pub mesh: MeshView<'a>,
    pub first: u64,
    pub on_boundary: Out<'a, u8>,
    pub first_crowded: Out<'a, u64>,
}

/// For each word of a set of places in `flags`.
#[repr(C)]
pub struct MarkFlagged<'a> {
    pub flags: In<'a, u8>,
    pub words: Out<'a, u64>,
}

/// For each slot.
#[repr(C)]
pub struct TranslateSlots<'a> {
    pub sparse: SparseView<'a>,
    pub inward: bool,
    pub slots: Out<'a, u64>,
}
