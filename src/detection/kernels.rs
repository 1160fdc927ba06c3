//! Arguments of the kernels in `kernels/detection/`.

use bytemuck::{Pod, Zeroable};

use crate::device::{In, Out, kernels};
use crate::domain::kernels::{FieldView, GridView};

kernels![
    BoundGreys,
    MakeGrey,
    MeasureSpecks,
    BlurAxis,
    MixImages,
    MeasureRoughness,
    RemoveSpots,
    SumCubes,
    ProbePixels,
    DrawSpots,
    FitSpots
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
    /// Standard deviations.
    pub widths: [f32; 3],
    pub height: f32,
    pub persistence: f32,
    /// That of its pixels, as last measured.
    pub noise: f32,
    /// The sum of its squares over the pixels that are there, were its height 1.
    pub energy: f32,
    /// What the last step of the fit left: the root mean square, and the correlation of the two other axes for each.
    pub misfit: f32,
    pub slants: [f32; 3],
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
    pub response: f32,
    pub noise: f32,
    pub drawn: f32,
}

/// The noise of each pixel.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NoiseView<'a> {
    /// Local means of what `MeasureRoughness` gives.
    pub roughness: In<'a, f32>,
    pub least: f32,
}

/// For each run of pixels: its lowest and highest finite grey.
#[repr(C)]
pub struct BoundGreys<'a> {
    pub picture: PictureView<'a>,
    pub pixels: u64,
    pub bounds: Out<'a, f64>,
}

/// For each pixel. One that is hidden or not finite becomes NaN.
#[repr(C)]
pub struct MakeGrey<'a> {
    pub picture: PictureView<'a>,
    pub low: f64,
    pub half_range: f64,
    pub greys: Out<'a, f32>,
}

/// For each listed pixel: how far it differs from its neighbours if those are all equal, or else 0.
#[repr(C)]
pub struct MeasureSpecks<'a> {
    pub grid: GridView,
    pub pixels: In<'a, u32>,
    pub image: In<'a, f32>,
    pub heights: Out<'a, f32>,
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

/// For each pixel: the root of the finest detail that the spots leave there. NaN where that says nothing of noise.
#[repr(C)]
pub struct MeasureRoughness<'a> {
    pub grid: GridView,
    pub image: In<'a, f32>,
    pub drawing: In<'a, u32>,
    pub roughness: Out<'a, f32>,
}

/// For each pixel: the image less the drawing.
#[repr(C)]
pub struct RemoveSpots<'a> {
    pub grid: GridView,
    pub image: In<'a, f32>,
    pub drawing: In<'a, u32>,
    /// Whether a NaN takes the mean of its neighbours.
    pub is_patched: u32,
    pub rest: Out<'a, f32>,
}

/// For each run of pixels: the sum of the cubes of `fine - coarse`, each first shrunk by `margin` times its noise.
#[repr(C)]
pub struct SumCubes<'a> {
    pub fine: In<'a, f32>,
    pub coarse: In<'a, f32>,
    pub noise: NoiseView<'a>,
    pub margin: f32,
    pub sums: Out<'a, f32>,
}

/// For each listed pixel.
#[repr(C)]
pub struct ProbePixels<'a> {
    pub pixels: In<'a, u32>,
    pub response: In<'a, f32>,
    pub noise: NoiseView<'a>,
    pub drawing: In<'a, u32>,
    pub probes: Out<'a, PixelProbe>,
}

/// For each spot: adds it to the drawing.
#[repr(C)]
pub struct DrawSpots<'a> {
    pub grid: GridView,
    pub spots: In<'a, Spot>,
    pub drawing: Out<'a, u32>,
}

/// For each spot: one Gauss-Newton step towards the image less the other spots.
#[repr(C)]
pub struct FitSpots<'a> {
    pub grid: GridView,
    pub image: In<'a, f32>,
    pub drawing: In<'a, u32>,
    /// The widths that a spot keeps to where the pixels leave doubt, and those that it may not pass.
    pub usual: [f32; 3],
    pub narrowest: [f32; 3],
    pub widest: [f32; 3],
    pub spots: Out<'a, Spot>,
}
