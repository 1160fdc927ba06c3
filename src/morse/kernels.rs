//! Arguments of the kernels in `kernels/morse/`. Each comment says what one thread stands for.

use bytemuck::{Pod, Zeroable};

use crate::device::kernels::{RoundView, SetView};
use crate::device::{In, Out, kernels};
use crate::domain::kernels::{DomainView, FieldView, Format, GridView, MeshView};

kernels![
    LowerStarGradient,
    TwoPassGradient,
    MarkCritical,
    KeyCritical,
    FindIndexStarts,
    DescribeCritical,
    PointAlongGradient,
    SeedExtrema,
    SeedExits,
    JumpPointers,
    FindExtremaOfSaddles,
    LabelByHighestTopCell,
    CountLabels,
    MarkNewPairs,
    GatherPairs,
    RankPairs,
    Flood,
    MarkJunctions,
    LinkMinor,
    ListParents,
    SeedRows,
    MarkFirstWave,
    MergeRows,
    MeasureRows,
    CountArcs,
    ListArcs,
    PointArrays,
    MendLowerStars,
    SortCorners,
    MeshGradient,
    MendTopLabels,
    LabelByHighestSimplex
];

/// The marks on edges in a gradient; see `kernels/morse/arrows.h`.
pub const REACHED: u8 = 8;
pub const LIVE: u8 = 16;
pub const IN_WALL: u8 = 32;
/// On every cell of a brick that belongs to another.
#[allow(dead_code, reason = "only kernels use it")]
pub const FOREIGN: u8 = 64;

/// The room in the queue of a flood, for each cell of a batch.
pub const FLOOD_ROOM: u32 = 16;
/// The most cells that a group of threads starts a flood from, and the most in a level that it goes on from.
pub const FLOOD_SHARE: u32 = 64;
pub const FLOOD_WIDTH: u32 = 128;

/// The paths from a node of the minor to one 1-saddle.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Entry {
    /// Twice the saddle's rank, plus 1 if the true number of paths is odd.
    pub saddle_and_parity: u32,
    /// Saturates.
    pub paths: u32,
}

/// [`CriticalPoints`](super::critical::CriticalPoints).
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PointsView<'a> {
    pub dimension: u32,
    pub starts: [u32; 5],
    pub format: Format,
    pub cells: In<'a, u64>,
    pub vertices: In<'a, u64>,
    pub values: In<'a, u64>,
}

/// [`Rows`](super::path_counts::Rows).
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RowsView<'a> {
    pub starts: In<'a, u64>,
    pub lengths: In<'a, u32>,
    pub entries: In<'a, Entry>,
}

/// [`Graph`](super::graph::Graph), whose first `connected` rows belong to 2-saddles.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct GraphView<'a> {
    pub points: PointsView<'a>,
    pub minima_of: In<'a, i32>,
    pub maxima_of: In<'a, i32>,
    pub rows: RowsView<'a>,
    pub connected: u64,
}

/// [`Parents`](super::minor::Parents), during waves.
#[repr(C)]
pub struct ParentsView<'a> {
    pub first_link: In<'a, u32>,
    pub next_link: In<'a, u32>,
    pub waiting: Out<'a, u32>,
}

/// Both labels of every vertex.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LabelPairs<'a> {
    pub descending: In<'a, i32>,
    pub ascending: In<'a, i32>,
    pub minima: u32,
    pub maxima: u64,
}

/// For each batch of vertices, from the `first` on.
#[repr(C)]
pub struct LowerStarGradient<'a> {
    pub first: u64,
    /// From a [`Steering`](super::steering::Steering), or empty.
    pub directions: In<'a, u8>,
    pub grid: GridView,
    pub field: FieldView<'a>,
    pub gradient: Out<'a, u8>,
}

/// For each vertex.
#[repr(C)]
pub struct TwoPassGradient<'a> {
    pub domain: DomainView<'a>,
    pub field: FieldView<'a>,
    pub gradient: Out<'a, u8>,
}

/// For each vertex of a grid: redoes its lower star if that meets a seam or a hole.
#[repr(C)]
pub struct MendLowerStars<'a> {
    pub directions: In<'a, u8>,
    pub domain: DomainView<'a>,
    pub field: FieldView<'a>,
    pub gradient: Out<'a, u8>,
}

/// For each cell of a mesh, unless it is at a hole: its corners, highest first.
#[repr(C)]
pub struct SortCorners<'a> {
    pub domain: DomainView<'a>,
    pub field: FieldView<'a>,
    pub gradient: Out<'a, u8>,
    pub sorted: Out<'a, u32>,
    pub star_sizes: Out<'a, u64>,
}

/// For each vertex of a mesh.
#[repr(C)]
pub struct MeshGradient<'a> {
    pub mesh: MeshView<'a>,
    pub field: FieldView<'a>,
    pub sorted: In<'a, u32>,
    pub offsets: In<'a, u64>,
    pub scratch: Out<'a, u32>,
    pub gradient: Out<'a, u8>,
}

/// For each word of a set of slots.
#[repr(C)]
pub struct MarkCritical<'a> {
    pub gradient: In<'a, u8>,
    pub words: Out<'a, u64>,
}

/// For each critical cell: turns its slot into a sort key.
#[repr(C)]
pub struct KeyCritical<'a> {
    pub domain: DomainView<'a>,
    pub id_bits: u32,
    pub cells: Out<'a, u64>,
}

/// For each index from 0 to 4.
#[repr(C)]
pub struct FindIndexStarts<'a> {
    pub keys: In<'a, u64>,
    pub id_bits: u32,
    pub starts: Out<'a, u32>,
}

/// For each critical point: turns its sort key back into a slot.
#[repr(C)]
pub struct DescribeCritical<'a> {
    pub domain: DomainView<'a>,
    pub field: FieldView<'a>,
    pub set: SetView<'a>,
    pub id_bits: u32,
    pub cells: Out<'a, u64>,
    pub vertices: Out<'a, u64>,
    pub values: Out<'a, u64>,
    pub point_of: Out<'a, u32>,
}

/// For each batch of vertices, or of `top` cells.
#[repr(C)]
pub struct PointAlongGradient<'a> {
    pub domain: DomainView<'a>,
    pub gradient: In<'a, u8>,
    pub top: bool,
    pub labels: Out<'a, i32>,
}

/// For each extremum.
#[repr(C)]
pub struct SeedExtrema<'a> {
    pub domain: DomainView<'a>,
    pub top: bool,
    pub extrema: In<'a, u64>,
    pub labels: Out<'a, i32>,
}

/// For each exit from a brick: a label of its own, from `first` on.
#[repr(C)]
pub struct SeedExits<'a> {
    pub exits: In<'a, u64>,
    pub first: u64,
    pub labels: Out<'a, i32>,
}

/// How many labels a CPU thread takes together: a page of them.
pub const JUMPED_AT_ONCE: u32 = 1024;

/// For each label; on the CPU, for each run of so many in a slice, which are taken across the slices first.
#[repr(C)]
pub struct JumpPointers<'a> {
    pub labels: Out<'a, i32>,
    pub slices: u32,
    pub backwards: bool,
    pub most_hops: u32,
    pub unfinished: Out<'a, u32>,
}

/// For each side of each saddle.
#[repr(C)]
pub struct FindExtremaOfSaddles<'a> {
    pub domain: DomainView<'a>,
    pub gradient: In<'a, u8>,
    pub top: bool,
    pub saddles: In<'a, u64>,
    pub labels: In<'a, i32>,
    pub extrema: Out<'a, i32>,
}

/// For each batch of vertices.
#[repr(C)]
pub struct LabelByHighestTopCell<'a> {
    pub grid: GridView,
    pub field: FieldView<'a>,
    pub top_labels: In<'a, i32>,
    pub labels: Out<'a, i32>,
}

/// For each vertex of a grid: redoes its label if it is at a seam or a hole.
#[repr(C)]
pub struct MendTopLabels<'a> {
    pub domain: DomainView<'a>,
    pub field: FieldView<'a>,
    pub top_labels: In<'a, i32>,
    pub labels: Out<'a, i32>,
}

/// For each vertex of a mesh.
#[repr(C)]
pub struct LabelByHighestSimplex<'a> {
    pub mesh: MeshView<'a>,
    pub field: FieldView<'a>,
    pub gradient: In<'a, u8>,
    pub top_labels: In<'a, i32>,
    pub labels: Out<'a, i32>,
}

/// For each `chunk` of vertices, which on a GPU has a large group. Label 0 is counted at `first`.
#[repr(C)]
pub struct CountLabels<'a> {
    pub labels: In<'a, i32>,
    pub chunk: u64,
    pub first: u64,
    pub sizes: Out<'a, i32>,
}

/// For each word of a set of vertices.
#[repr(C)]
pub struct MarkNewPairs<'a> {
    pub pairs: LabelPairs<'a>,
    pub row: u64,
    pub slice: u64,
    pub words: Out<'a, u64>,
}

/// For each listed vertex: replaces it by its pair.
#[repr(C)]
pub struct GatherPairs<'a> {
    pub pairs: LabelPairs<'a>,
    pub vertices: Out<'a, u64>,
}

/// For each `chunk` of vertices.
#[repr(C)]
pub struct RankPairs<'a> {
    pub pairs: LabelPairs<'a>,
    pub distinct: In<'a, u64>,
    pub chunk: u64,
    pub ids: Out<'a, i32>,
}

/// For each batch of the frontier or, on a GPU, each large group: edges going up, faces going down.
#[repr(C)]
pub struct Flood<'a> {
    pub domain: DomainView<'a>,
    pub gradient: Out<'a, u8>,
    pub upward: bool,
    pub mark: u8,
    /// Going up, the marks that an edge must have.
    pub within: u8,
    /// The cells that a batch takes in turn, or the levels of a group.
    pub most_steps: u32,
    /// A small frontier is shared among so many groups.
    pub spread: u32,
    pub frontier: RoundView<'a>,
}

/// For each word of a set of slots.
#[repr(C)]
pub struct MarkJunctions<'a> {
    pub domain: DomainView<'a>,
    pub gradient: In<'a, u8>,
    /// Its bytes alone.
    pub bytes: In<'a, u8>,
    pub words: Out<'a, u64>,
}

/// How many nodes a CPU thread links together.
pub const LINKED_AT_ONCE: u32 = 32;

/// For each 2-saddle and junction; on the CPU, for so many of them.
#[repr(C)]
pub struct LinkMinor<'a> {
    pub domain: DomainView<'a>,
    pub gradient: In<'a, u8>,
    pub saddles: In<'a, u64>,
    pub junctions: In<'a, u64>,
    pub junction_set: SetView<'a>,
    pub critical_set: SetView<'a>,
    pub point_of: In<'a, u32>,
    pub minima: u32,
    pub children: Out<'a, u32>,
}

/// For each node that is no sink.
#[repr(C)]
pub struct ListParents<'a> {
    pub children: In<'a, u32>,
    pub waiting: Out<'a, u32>,
    pub first_link: Out<'a, u32>,
    pub next_link: Out<'a, u32>,
}

/// For each 1-saddle.
#[repr(C)]
pub struct SeedRows<'a> {
    pub first_sink: u64,
    pub one_in: u32,
    pub entry_of: In<'a, u32>,
    pub starts: Out<'a, u64>,
    pub lengths: Out<'a, u32>,
    pub entries: Out<'a, Entry>,
}

/// For each word of a set of nodes.
#[repr(C)]
pub struct MarkFirstWave<'a> {
    pub waiting: In<'a, u32>,
    pub words: Out<'a, u64>,
}

/// For each batch of a wave. It hands on the nodes whose children are all done, unless `entries` is full.
#[repr(C)]
pub struct MergeRows<'a> {
    pub wave: RoundView<'a>,
    pub parents: ParentsView<'a>,
    pub children: In<'a, u32>,
    pub drops_even: bool,
    /// The entries asked for so far, beyond the first `seeded`; and those that the rows have.
    pub used: Out<'a, u64>,
    pub seeded: u64,
    pub starts: Out<'a, u64>,
    pub lengths: Out<'a, u32>,
    pub entries: Out<'a, Entry>,
}

/// For each of the first rows.
#[repr(C)]
pub struct MeasureRows<'a> {
    pub rows: RowsView<'a>,
    pub starts: Out<'a, u64>,
}

/// For each source of arcs.
#[repr(C)]
pub struct CountArcs<'a> {
    pub graph: GraphView<'a>,
    pub joined: bool,
    pub offsets: Out<'a, u64>,
}

/// For each source of arcs.
#[repr(C)]
pub struct ListArcs<'a> {
    pub graph: GraphView<'a>,
    pub joined: bool,
    pub offsets: In<'a, u64>,
    pub ends: Out<'a, i32>,
    pub types: Out<'a, i8>,
    pub multiplicities: Out<'a, u32>,
    pub is_odd: Out<'a, i8>,
    pub sides: Out<'a, u8>,
}

/// For each critical point.
#[repr(C)]
pub struct PointArrays<'a> {
    pub domain: DomainView<'a>,
    pub points: PointsView<'a>,
    pub dimensions: Out<'a, i8>,
    pub cell_ids: Out<'a, i64>,
    pub vertex_ids: Out<'a, i64>,
    pub on_boundary: Out<'a, i8>,
    pub manifold_ids: Out<'a, i32>,
    pub values: Out<'a, u8>,
}
