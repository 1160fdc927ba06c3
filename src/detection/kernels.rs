//! Arguments of the kernels in `kernels/detection/`.

use bytemuck::{Pod, Zeroable};

use crate::device::{In, Out, kernels};
use crate::domain::kernels::{FieldView, GridView};

kernels![
    BoundGreys,
    MakeGrey,
    BlurAxis,
    MixImages,
    HalveImage,
    RemoveSpots,
    BinResidual,
    StretchBins,
    SubtractBins,
    MeasureRoughness,
    SampleGreys,
    ProbePixels,
    MarkSpikes,
    MeasureSpikes,
    SetPixels,
    HideGrey,
    MarkExtrema,
    MeasureBlobs,
    EnterBlobs,
    CompareBlobs,
    DrawSpots,
    FitSpots,
    StackFrame,
    MeasureGround,
    MeasureGradient,
    MarkStillness,
    MarkAbove,
    FillMissing,
    TakeDistances
];

/// The grey image runs from 0 to this, so that whole numbers can hold a drawing of its spots.
pub const WHITE: u32 = 16777216;
/// The pixels that one thread of a reduction takes.
pub const PIXEL_RUN: u32 = 256;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct PictureView<'a> {
    pub values: FieldView<'a>,
    pub channels: u32,
    /// Empty, or for each pixel whether it is hidden.
    pub hidden: In<'a, u8>,
}

/// A Gaussian, in pixels.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Spot {
    /// The pixel at which it was found. `offset` leads from there to its centre.
    pub seed: [u32; 3],
    pub offset: [f32; 3],
    /// An upper triangular matrix that takes the unit sphere to the spot's ellipsoid of one standard deviation.
    pub shape: [[f32; 3]; 3],
    pub height: f32,
    pub persistence: f32,
    /// That of its pixels, as last measured.
    pub noise: f32,
    /// The sum of its squares over the pixels that are there, were its height 1.
    pub energy: f32,
    /// The root mean square of what the last step of the fit left.
    pub misfit: f32,
    /// Whether further steps would change next to nothing.
    pub is_settled: u32,
}

/// What is known of a spot's widths before it is fitted.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ShapePrior {
    /// The widths that a spot keeps to where the pixels leave doubt.
    pub usual: [f32; 3],
    /// By what share they are expected to differ.
    pub spread: f32,
    pub narrowest: [f32; 3],
    pub widest: [f32; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct GreyBounds {
    pub low: f64,
    pub high: f64,
    /// The same for what two successive pixels both reach.
    pub pair_low: f64,
    pub pair_high: f64,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct GreySample {
    pub grey: f32,
    /// Of the pixels at some distance along each axis.
    pub lowest: f32,
    pub highest: f32,
}

/// A pixel that may be a fault of the sensor.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Spike {
    /// Its height above the ground, in standard deviations of the noise.
    pub score: f32,
    /// The mean share of that height that the next pixels have.
    pub spill: f32,
    /// The largest share that one of them has.
    pub shoulder: f32,
    /// Whether it lies on a faulty row or column. The others then mean nothing.
    pub is_on_line: u32,
}

/// An extremum of a band of scales.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct BlobProbe {
    /// In the image's pixels.
    pub place: [u32; 3],
    /// That of the Gaussian that would give its response.
    pub height: f32,
    pub noise: f32,
    /// By how much the share of the response that is left varies round the near ring, once opposite pixels have been
    /// averaged.
    pub anisotropy: f32,
    /// Whether it falls off on all sides.
    pub is_blob: u32,
    /// Whether an adjacent band has a higher blob there.
    pub is_beaten: u32,
}

/// A box of cells for each shade. Each has the last blob in it, or -1.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BlobCells {
    /// That of a cell, in pixels.
    pub side: f32,
    pub counts: [u32; 3],
}

/// What a blur makes of pixels that are NaN or lie outside.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Missing {
    /// They count as 0.
    Zero,
    /// It takes the mean of the others.
    Mean,
    /// It fits a line to the others, so that a slope stays as it is. NaN stays NaN.
    Line,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct PixelProbe {
    pub pixel: u32,
    /// 0 until that of a peak is known.
    pub persistence: f32,
    pub response: f32,
    pub noise: f32,
    pub drawn: f32,
}

/// The noise of each pixel.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NoiseView<'a> {
    pub blocks: GridView,
    /// A block has two to this power of pixels along each axis.
    pub block_bits: u32,
    /// Local means of what `MeasureRoughness` gives.
    pub roughness: In<'a, f32>,
    pub least: f32,
}

/// For each run of pixels: its lowest and highest finite grey.
#[repr(C)]
pub struct BoundGreys<'a> {
    pub picture: PictureView<'a>,
    pub pixels: u64,
    pub bounds: Out<'a, GreyBounds>,
}

/// For each batch of pixels. One that is hidden or not finite becomes NaN.
#[repr(C)]
pub struct MakeGrey<'a> {
    pub picture: PictureView<'a>,
    pub low: f64,
    pub half_range: f64,
    pub greys: Out<'a, f32>,
}

/// For each batch of a row.
#[repr(C)]
pub struct BlurAxis<'a> {
    pub grid: GridView,
    pub axis: u32,
    pub missing: Missing,
    /// An odd number of them.
    pub weights: In<'a, f32>,
    pub image: In<'a, f32>,
    pub blurred: Out<'a, f32>,
}

/// For each pixel: `image` becomes `own * image + share * other`, or `least` if that is more.
#[repr(C)]
pub struct MixImages<'a> {
    pub image: Out<'a, f32>,
    pub own: f32,
    pub other: In<'a, f32>,
    pub share: f32,
    pub least: f32,
}

/// For each pixel of `half`, which takes every second one of `image` along each axis.
#[repr(C)]
pub struct HalveImage<'a> {
    pub grid: GridView,
    pub half_grid: GridView,
    pub image: In<'a, f32>,
    pub half: Out<'a, f32>,
}

/// For each pixel: the image less the drawing.
#[repr(C)]
pub struct RemoveSpots<'a> {
    pub grid: GridView,
    pub image: In<'a, f32>,
    pub drawing: In<'a, u32>,
    /// Whether a NaN takes the mean of its neighbours.
    pub is_patched: u32,
    pub residual: Out<'a, f32>,
}

/// For each bin: the mean of the image less the drawing. The bins share out the pixels as evenly as they can.
#[repr(C)]
pub struct BinResidual<'a> {
    pub grid: GridView,
    pub bins: GridView,
    pub image: In<'a, f32>,
    pub drawing: In<'a, u32>,
    pub means: Out<'a, f32>,
}

/// For each row of bins, and each of the image's columns: what the bins give there.
#[repr(C)]
pub struct StretchBins<'a> {
    pub bins: GridView,
    pub width: u32,
    pub means: In<'a, f32>,
    pub rows: Out<'a, f32>,
}

/// For each `run` of a row: takes from the image what those stretched rows give there.
#[repr(C)]
pub struct SubtractBins<'a> {
    pub grid: GridView,
    pub bins: GridView,
    pub run: u32,
    pub rows: In<'a, f32>,
    pub image: Out<'a, f32>,
}

/// For each block: the mean root of the finest detail that the spots leave there. NaN where that says nothing of noise.
#[repr(C)]
pub struct MeasureRoughness<'a> {
    pub grid: GridView,
    pub blocks: GridView,
    pub block_bits: u32,
    pub image: In<'a, f32>,
    pub drawing: In<'a, u32>,
    pub roughness: Out<'a, f32>,
}

/// For each listed pixel.
#[repr(C)]
pub struct SampleGreys<'a> {
    pub grid: GridView,
    pub distance: i32,
    pub pixels: In<'a, u32>,
    pub image: In<'a, f32>,
    pub samples: Out<'a, GreySample>,
}

/// For each listed pixel.
#[repr(C)]
pub struct ProbePixels<'a> {
    pub grid: GridView,
    pub pixels: In<'a, u32>,
    pub response: In<'a, f32>,
    pub noise: NoiseView<'a>,
    pub drawing: In<'a, u32>,
    pub probes: Out<'a, PixelProbe>,
}

/// For each word of the set of spikes that spill less than `most_spill`.
#[repr(C)]
pub struct MarkSpikes<'a> {
    pub grid: GridView,
    pub image: In<'a, f32>,
    pub noise: NoiseView<'a>,
    pub most_spill: f32,
    pub words: Out<'a, u64>,
}

/// For each listed pixel.
#[repr(C)]
pub struct MeasureSpikes<'a> {
    pub grid: GridView,
    pub image: In<'a, f32>,
    pub noise: NoiseView<'a>,
    pub pixels: In<'a, u32>,
    pub spikes: Out<'a, Spike>,
}

/// For each listed pixel.
#[repr(C)]
pub struct SetPixels<'a> {
    pub pixels: In<'a, u32>,
    pub grey: f32,
    pub image: Out<'a, f32>,
}

/// For each pixel: makes it NaN if it has this grey.
#[repr(C)]
pub struct HideGrey<'a> {
    pub grey: f32,
    pub image: Out<'a, f32>,
}

/// For each word of the set of maxima above `margin` times the noise, and of minima as far below 0.
#[repr(C)]
pub struct MarkExtrema<'a> {
    pub grid: GridView,
    /// The pixels of the noise's image in one of the band's.
    pub stride: i32,
    pub band: In<'a, f32>,
    pub noise: NoiseView<'a>,
    pub margin: f32,
    pub words: Out<'a, u64>,
}

/// For each listed extremum.
#[repr(C)]
pub struct MeasureBlobs<'a> {
    pub grid: GridView,
    pub stride: i32,
    pub pixels: In<'a, u32>,
    /// A finer blur less `coarse`.
    pub band: In<'a, f32>,
    pub coarse: In<'a, f32>,
    pub noise: NoiseView<'a>,
    /// The steps along x, y and z to equally many pixels on two rings. The last lies opposite the first, and so on.
    pub near: In<'a, i32>,
    pub far: In<'a, i32>,
    /// How much of a spot's height the finer and the coarser blur leave.
    pub gains: [f32; 2],
    /// The most that is left on the near ring, as a share of the response.
    pub most_shoulder: f32,
    /// The least by which the finer blur stands above its mean on the far ring, as a share of its height.
    pub least_contrast: f32,
    pub blobs: Out<'a, BlobProbe>,
}

/// For each extremum.
#[repr(C)]
pub struct EnterBlobs<'a> {
    pub cells: BlobCells,
    pub blobs: In<'a, BlobProbe>,
    pub last_in_cell: Out<'a, i32>,
}

/// For each extremum of the `finer` band: of it and a blob of the next within half a cell, the lower is beaten.
#[repr(C)]
pub struct CompareBlobs<'a> {
    pub cells: BlobCells,
    pub last_in_cell: In<'a, i32>,
    pub finer: Out<'a, BlobProbe>,
    pub wider: Out<'a, BlobProbe>,
}

/// For each spot: adds it to the drawing.
#[repr(C)]
pub struct DrawSpots<'a> {
    pub grid: GridView,
    /// Empty, or the same spots as they are in the drawing. Those that have not settled are then replaced.
    pub drawn: In<'a, Spot>,
    pub spots: In<'a, Spot>,
    pub drawing: Out<'a, u32>,
    /// Empty, or a power of two of them, for the rows. A lock costs a CPU less than an atomic for each pixel.
    pub locks: Out<'a, u64>,
}

/// For each spot: one Gauss-Newton step towards the image less the other spots.
#[repr(C)]
pub struct FitSpots<'a> {
    pub grid: GridView,
    pub image: In<'a, f32>,
    pub drawing: In<'a, u32>,
    pub prior: ShapePrior,
    /// Whether this step starts a fit, so that no spot has settled.
    pub is_first: bool,
    pub spots: In<'a, Spot>,
    pub stepped: Out<'a, Spot>,
}

/// For each pixel: copies it into a stack of frames, from `first` on.
#[repr(C)]
pub struct StackFrame<'a> {
    pub image: In<'a, f32>,
    pub offset: f32,
    pub gain: f32,
    pub first: u64,
    pub stack: Out<'a, f32>,
}

/// For each batch of pixels: the level and the spread of the lower half of their greys, once times `sign`.
#[repr(C)]
pub struct MeasureGround<'a> {
    pub stack: In<'a, f32>,
    pub sign: f32,
    pub levels: Out<'a, f32>,
    pub spreads: Out<'a, f32>,
    /// How far the highest lies above the level.
    pub excursions: Out<'a, f32>,
}

/// For each pixel: the length of the gradient.
#[repr(C)]
pub struct MeasureGradient<'a> {
    pub grid: GridView,
    pub image: In<'a, f32>,
    pub slopes: Out<'a, f32>,
}

/// For each word of the set of pixels whose spread noise and a `shift` explain, or do not.
#[repr(C)]
pub struct MarkStillness<'a> {
    pub spreads: In<'a, f32>,
    pub slopes: In<'a, f32>,
    pub noise: f32,
    pub shift: f32,
    pub least_spread: f32,
    pub least_slope: f32,
    pub is_still: u32,
    pub words: Out<'a, u64>,
}

/// For each word of the set of pixels above a level.
#[repr(C)]
pub struct MarkAbove<'a> {
    pub image: In<'a, f32>,
    pub level: f32,
    pub words: Out<'a, u64>,
}

/// For each pixel: if it is NaN, it takes that of the `others`, or 0 without any.
#[repr(C)]
pub struct FillMissing<'a> {
    pub others: In<'a, f32>,
    pub image: Out<'a, f32>,
}

/// For each pixel: it becomes its distance from that of the `others`.
#[repr(C)]
pub struct TakeDistances<'a> {
    pub others: In<'a, f32>,
    pub image: Out<'a, f32>,
}
