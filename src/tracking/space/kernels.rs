//! Arguments of the kernels that build trees and find neighbours.

use bytemuck::{Pod, Zeroable};

use crate::device::{In, Out, kernels};

kernels![ChooseCuts, KeyByCut, GatherPlaces, Enclose, FindOriginals, ChooseFree, FindNeighbours, ListPatterns];

/// The bits of a sort key that order points along a cut.
pub const CUT_BITS: u32 = 24;
/// The neighbours that give a particle its spacing and its lock.
pub const NEIGHBOURS: u32 = 20;
/// The neighbours that make a target's pattern.
pub const PATTERN: u32 = 16;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct TreeView<'a> {
    pub places: In<'a, f64>,
    /// The low and the high corner of each node.
    pub bounds: In<'a, f64>,
    pub count: u32,
    pub depth: u32,
    pub dimension: u32,
}

/// A tree with each point's nearest neighbours.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CloudView<'a> {
    pub tree: TreeView<'a>,
    pub neighbours: In<'a, u32>,
    pub width: u32,
    pub spacings: In<'a, f32>,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Cut {
    pub member: u32,
    pub axis: u32,
}

/// For each node of a level.
#[repr(C)]
pub struct ChooseCuts<'a> {
    pub places: In<'a, f64>,
    pub order: In<'a, u32>,
    pub level: u32,
    pub dimension: u32,
    pub cuts: Out<'a, Cut>,
}

/// For each point.
#[repr(C)]
pub struct KeyByCut<'a> {
    pub places: In<'a, f64>,
    pub order: In<'a, u32>,
    pub cuts: In<'a, Cut>,
    pub level: u32,
    pub dimension: u32,
    pub keys: Out<'a, u64>,
}

/// For each point.
#[repr(C)]
pub struct GatherPlaces<'a> {
    pub places: In<'a, f64>,
    pub order: In<'a, u32>,
    pub dimension: u32,
    pub gathered: Out<'a, f64>,
}

/// For each node from the first: its bounds, from those on the known level or, if that is 0, from its points.
#[repr(C)]
pub struct Enclose<'a> {
    pub places: In<'a, f64>,
    pub count: u32,
    pub dimension: u32,
    pub first_node: u32,
    pub known_level: u32,
    pub bounds: Out<'a, f64>,
}

/// For each point: the id of the one that stands for all at its place, and whether any stands for another.
#[repr(C)]
pub struct FindOriginals<'a> {
    pub tree: TreeView<'a>,
    pub ids: In<'a, u32>,
    pub originals: Out<'a, u32>,
    pub has_copies: Out<'a, u32>,
}

/// For each word.
#[repr(C)]
pub struct ChooseFree<'a> {
    pub marks: In<'a, u32>,
    pub free: u32,
    pub words: Out<'a, u64>,
}

/// For each particle.
#[repr(C)]
pub struct FindNeighbours<'a> {
    pub tree: TreeView<'a>,
    pub width: u32,
    pub least_spacing: f32,
    pub neighbours: Out<'a, u32>,
    pub spacings: Out<'a, f32>,
}

/// For each particle.
#[repr(C)]
pub struct ListPatterns<'a> {
    pub cloud: CloudView<'a>,
    pub patterns: Out<'a, f32>,
}
