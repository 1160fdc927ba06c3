//! Arguments of the kernels in `kernels/persistence/batch.h` and `plane.h`. Vertices count through all items.

use bytemuck::{Pod, Zeroable};

use crate::device::kernels::SetView;
use crate::device::{In, Out, kernels};
use crate::domain::kernels::FieldView;
use crate::persistence::kernels::PairsView;

kernels![
    SurveyItems,
    StackItems,
    KeyByItem,
    ListStackedPairs,
    BatchArrays,
    CompareInPlane,
    PointInPlane,
    MergeInPlane,
    MarkPlanePairs,
    ListPlanePairs
];

/// Fields of one size, one after another.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BatchView<'a> {
    pub field: FieldView<'a>,
    /// For each vertex, or empty.
    pub hidden: In<'a, u8>,
    /// Of one item.
    pub vertices: u32,
    pub is_superlevel: bool,
}

/// A row of a diagram.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct VertexPair {
    pub item: u32,
    pub pair_type: u32,
    /// In their item. An essential class dies at all ones.
    pub born_at: u32,
    pub dies_at: u32,
}

/// For each chunk of each item. All that it writes starts as all ones.
#[repr(C)]
pub struct SurveyItems<'a> {
    pub batch: BatchView<'a>,
    pub chunk: u32,
    /// For each item: the complement of the key that comes last; and 0 if it has any vertex, and if it has any hole.
    pub least: Out<'a, u64>,
}

/// For each vertex of the stack, in which an item starts at each `stride`.
#[repr(C)]
pub struct StackItems<'a> {
    pub batch: BatchView<'a>,
    pub stride: u32,
    /// They rise as the filtration goes on, and are as wide as the values.
    pub keys: Out<'a, u8>,
    /// It is empty if there are none.
    pub holes: Out<'a, u8>,
}

/// For each birth in a stack: replaces its point by a key, which sorts by item and then by type.
#[repr(C)]
pub struct KeyByItem<'a> {
    pub pairs: PairsView<'a>,
    pub stride: u32,
    pub keys: Out<'a, u64>,
    pub points: Out<'a, u32>,
}

/// For each of those points.
#[repr(C)]
pub struct ListStackedPairs<'a> {
    pub pairs: PairsView<'a>,
    pub stride: u32,
    pub points: In<'a, u32>,
    pub rows: Out<'a, VertexPair>,
}

/// For each row.
#[repr(C)]
pub struct BatchArrays<'a> {
    pub batch: BatchView<'a>,
    pub rows: In<'a, VertexPair>,
    /// That of [`SurveyItems`].
    pub survey: In<'a, u64>,
    pub first_item: u32,
    pub types: Out<'a, i8>,
    pub values: [Out<'a, u8>; 2],
    pub is_finite: Out<'a, u8>,
    pub vertices: [Out<'a, i64>; 2],
    pub items: Out<'a, i64>,
}

/// For each stretch of a batch of rows.
#[repr(C)]
pub struct CompareInPlane<'a> {
    pub batch: BatchView<'a>,
    pub size: [u32; 2],
    pub lower: Out<'a, u8>,
    /// It starts the trees of [`MergeInPlane`], at the extrema alone.
    pub tree: Out<'a, u64>,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct PlaneView<'a> {
    /// Of one item.
    pub size: [u32; 2],
    /// A bit for each of a vertex's eight neighbours that comes before it.
    pub lower: In<'a, u8>,
}

/// For each vertex: labels that point down and up, as in `kernels/morse/extrema.h`. That of an extremum is its vertex.
#[repr(C)]
pub struct PointInPlane<'a> {
    pub plane: PlaneView<'a>,
    pub labels: [Out<'a, i32>; 2],
}

/// For each stretch of vertices.
#[repr(C)]
pub struct MergeInPlane<'a> {
    pub batch: BatchView<'a>,
    pub plane: PlaneView<'a>,
    /// Any pointer stands for a label that is not known yet.
    pub labels: [Out<'a, i32>; 2],
    /// For each vertex, and then for the outside. Minima and maxima have their merge trees side by side in it.
    pub tree: Out<'a, u64>,
}

/// Those trees. The set of their pairs has whole words for each item's minima, and then as many for its maxima.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PlaneTrees<'a> {
    pub batch: BatchView<'a>,
    pub lower: In<'a, u8>,
    pub tree: In<'a, u64>,
}

/// For each word.
#[repr(C)]
pub struct MarkPlanePairs<'a> {
    pub trees: PlaneTrees<'a>,
    pub words: Out<'a, u64>,
}

/// For each word.
#[repr(C)]
pub struct ListPlanePairs<'a> {
    pub trees: PlaneTrees<'a>,
    pub set: SetView<'a>,
    pub rows: Out<'a, VertexPair>,
}
