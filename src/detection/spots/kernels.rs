//! Arguments of the kernels that work on lists of spots.

use crate::detection::kernels::{NoiseView, PixelProbe, Spot};
use crate::device::{In, Out, kernels};
use crate::domain::kernels::GridView;

kernels![
    SeedSpots,
    NoteNoise,
    KeySpots,
    PickSpots,
    MarkVerdicts,
    KeyCells,
    FillCells,
    FindNear,
    JudgeSpots,
    LinkStreaks,
    FindStreaks
];

#[repr(u32)]
#[derive(Clone, Copy)]
pub enum SpotOrder {
    /// The highest first.
    Height,
    Pixel,
}

/// Space in cells that are two reaches wide, so that a search sees two of them along each axis.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SpotCells {
    pub usual: [f32; 3],
    pub dimension: u32,
    /// A power of two. Cells share them, but never with a cell that they touch.
    pub buckets: u32,
}

/// A [`CellList`](crate::detection::neighbours::CellList).
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CellListView<'a> {
    pub cells: SpotCells,
    pub spots: In<'a, Spot>,
    /// Where each bucket starts among the `members`, and then where the last one ends.
    pub starts: In<'a, u32>,
    pub members: In<'a, u32>,
    /// Theirs, in cells.
    pub places: In<'a, f64>,
}

/// What a spot must meet to stay.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PruningLimits {
    /// The least distance to a higher spot, in usual widths.
    pub closest: f32,
    /// How many times narrower or wider than usual a fit may make it.
    pub width_range: f32,
    pub may_shrink: bool,
    /// Whether the image must bear it out. It may then leave this share of its height, and this multiple of the noise.
    pub needs_support: bool,
    pub most_share: f32,
    pub most_noise: f32,
}

/// What becomes of a spot. A test that holds or fails gives one of the first two.
pub const SPOT_GOES: u8 = 0;
pub const SPOT_STAYS: u8 = 1;
/// It goes, and its pixels are no spot's.
pub const SPOT_MISFITS: u8 = 2;
pub const SPOT_WAITS: u8 = 255;

/// For each peak: a spot with the `usual` widths.
#[repr(C)]
pub struct SeedSpots<'a> {
    pub grid: GridView,
    pub usual: [f32; 3],
    pub peaks: In<'a, PixelProbe>,
    pub spots: Out<'a, Spot>,
}

/// For each spot: gives it a multiple of the noise at its seed.
#[repr(C)]
pub struct NoteNoise<'a> {
    pub grid: GridView,
    pub noise: NoiseView<'a>,
    pub factor: f32,
    pub spots: Out<'a, Spot>,
}

/// For each spot: a key of 32 bits, and its number.
#[repr(C)]
pub struct KeySpots<'a> {
    pub grid: GridView,
    pub order: SpotOrder,
    pub spots: In<'a, Spot>,
    pub keys: Out<'a, u64>,
    pub numbers: Out<'a, u32>,
}

/// For each of the `numbers`, or for each spot if there are none.
#[repr(C)]
pub struct PickSpots<'a> {
    pub spots: In<'a, Spot>,
    pub numbers: In<'a, u32>,
    pub picked: Out<'a, Spot>,
}

/// For each word of spots.
#[repr(C)]
pub struct MarkVerdicts<'a> {
    pub verdicts: In<'a, u8>,
    pub wanted: u8,
    pub words: Out<'a, u64>,
}

/// For each spot, from the last to the first: its bucket and its number.
#[repr(C)]
pub struct KeyCells<'a> {
    pub cells: SpotCells,
    pub spots: In<'a, Spot>,
    pub keys: Out<'a, u64>,
    pub members: Out<'a, u32>,
}

/// For each bucket and one more. They outnumber the members.
#[repr(C)]
pub struct FillCells<'a> {
    pub cells: SpotCells,
    pub spots: In<'a, Spot>,
    pub keys: In<'a, u64>,
    pub members: In<'a, u32>,
    pub starts: Out<'a, u32>,
    pub places: Out<'a, f64>,
}

/// For each spot: whether a member lies within so many usual widths. With a `lobe_share`, that share of the member's
/// height must also reach the spot's depth, and a spot that is no trough counts as near.
#[repr(C)]
pub struct FindNear<'a> {
    pub list: CellListView<'a>,
    pub spots: In<'a, Spot>,
    pub reach: f32,
    pub lobe_share: f32,
    pub are_near: Out<'a, u8>,
}

/// For each member, from the highest down: its verdict, unless that waits for a higher one's.
#[repr(C)]
pub struct JudgeSpots<'a> {
    pub list: CellListView<'a>,
    pub limits: PruningLimits,
    pub verdicts: Out<'a, u8>,
    /// May be empty.
    pub unfinished: Out<'a, u32>,
}

/// For each member: joins its chain to those of the spots that it is linked with.
#[repr(C)]
pub struct LinkStreaks<'a> {
    pub list: CellListView<'a>,
    pub parents: Out<'a, u32>,
}

/// For each spot: the first of its chain.
#[repr(C)]
pub struct FindStreaks<'a> {
    pub parents: Out<'a, u32>,
    pub firsts: Out<'a, u32>,
}
