//! Arguments of the kernels in `kernels/device/`.

use super::{In, Out, kernels};

kernels![
    CountMembers,
    ListMembers,
    ListShortMembers,
    Iota,
    MarkDistinct,
    ListNeighbours,
    Gather64,
    Gather32,
    CopyBytes,
    PackValues,
    HashBytes
];

/// The two sizes that a group of threads can have: a warp, and a whole block.
pub const SMALL_GROUP: u32 = 32;
pub const LARGE_GROUP: u32 = 256;
/// About so many large ones run at the same time on a large card.
pub const GROUPS_AT_ONCE: usize = 512;

/// An [`IndexSet`](super::IndexSet), as kernels see it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SetView<'a> {
    pub words: In<'a, u64>,
    /// How many members come before each word.
    pub before: In<'a, u64>,
}

/// An [`Adjacency`](super::Adjacency).
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AdjacencyView<'a> {
    pub starts: In<'a, u32>,
    pub neighbours: In<'a, u32>,
}

/// A [`BitTreePool`](super::BitTreePool).
#[repr(C)]
pub struct BitTrees<'a> {
    pub words: Out<'a, u64>,
    /// The words of a tree, with its lock.
    pub stride: u64,
    /// The node that stands for 0.
    pub first_leaf: u64,
}

/// One round of a [`Worklist`](super::Worklist).
#[repr(C)]
pub struct RoundView<'a> {
    pub items: In<'a, u64>,
    pub next: Out<'a, u64>,
    /// The items of each round.
    pub counts: Out<'a, u64>,
    pub round: u64,
    pub most_items: u64,
}

/// For each word.
#[repr(C)]
pub struct CountMembers<'a> {
    pub words: In<'a, u64>,
    pub counts: Out<'a, u64>,
}

/// For each word.
#[repr(C)]
pub struct ListMembers<'a> {
    pub set: SetView<'a>,
    pub members: Out<'a, u64>,
}

/// For each element: its index times `step`.
#[repr(C)]
pub struct Iota<'a> {
    pub step: i32,
    pub values: Out<'a, i32>,
}

/// For each word: which keys differ from the one before them.
#[repr(C)]
pub struct MarkDistinct<'a> {
    pub sorted: In<'a, u64>,
    pub words: Out<'a, u64>,
}

/// For each element: replaces an index by the value there.
#[repr(C)]
pub struct Gather64<'a> {
    pub values: In<'a, u64>,
    pub indices: Out<'a, u64>,
}

/// For each index.
#[repr(C)]
pub struct Gather32<'a> {
    pub values: In<'a, i32>,
    pub indices: In<'a, u64>,
    pub gathered: Out<'a, i32>,
}

/// For each sorted key, and for each node.
#[repr(C)]
pub struct ListNeighbours<'a> {
    pub keys: In<'a, u64>,
    pub starts: Out<'a, u32>,
    pub neighbours: Out<'a, u32>,
}

/// For each eight bytes. `target` is aligned for a word.
#[repr(C)]
pub struct CopyBytes<'a> {
    pub source: In<'a, u8>,
    pub target: Out<'a, u8>,
}

/// An array may have so many axes.
pub const MOST_AXES: usize = 8;

/// What the two bytes of a value are. Floats of either kind are copied as those of four.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
pub enum Halves {
    Other,
    Float16,
    BFloat16,
}

/// For each value, with the last axis fastest.
#[repr(C)]
pub struct PackValues<'a> {
    pub source: In<'a, u8>,
    /// Like the steps, it counts values.
    pub first: u64,
    /// Those of the last axis come first. The size of the slowest is 0.
    pub sizes: [u64; MOST_AXES],
    pub steps: [i64; MOST_AXES],
    pub width: u32,
    pub halves: Halves,
    pub target: Out<'a, u8>,
}

/// For each of so many `threads`: adds a hash of its bytes, and of their places, to the sum.
#[repr(C)]
pub struct HashBytes<'a> {
    pub bytes: In<'a, u8>,
    pub threads: u64,
    pub sum: Out<'a, u64>,
}

/// For each word.
#[repr(C)]
pub struct ListShortMembers<'a> {
    pub set: SetView<'a>,
    pub members: Out<'a, u32>,
}
