//! Operations on whole images of one size.

use super::kernels::{BlurAxis, GreySample, HalveImage, Missing, MixImages, SampleGreys, SetPixels};
use crate::Result;
use crate::device::lists::*;
use crate::device::{Buffer, Device, IndexSet, Out};
use crate::domain::Grid;

/// A sample has one pixel in so many, since neighbours say much the same; but at least and at most so many. A quantile at
/// 2% of them is then good to 0.035 and 0.02 standard deviations.
const SAMPLE: (u32, u32, u32) = (16, 6144, 16384);
/// Where a blur is cut off, in widths. It has fallen to 1% there.
const BLUR_REACH: f32 = 3.0;

/// The standard deviations of a Gaussian along the axes, in pixels. That of a flat axis means nothing.
pub(super) type Widths = [f32; 3];

#[derive(Clone, Copy)]
pub(super) struct Raster<'a> {
    pub device: &'a Device,
    pub grid: Grid,
}

pub(super) fn scaled(widths: Widths, factor: f32) -> Widths {
    widths.map(|width| width * factor)
}

impl Raster<'_> {
    /// Those that are not flat.
    pub fn axes(self) -> impl Iterator<Item = usize> + Clone {
        let dims = self.grid.dims();
        (0..3).filter(move |&axis| dims[axis] > 1)
    }

    pub fn dimension(self) -> usize {
        self.grid.dimension()
    }

    pub fn pixel_at(self, [x, y, z]: [u32; 3]) -> u32 {
        let [nx, ny, _] = self.grid.dims().map(|size| size as u32);
        x + nx * (y + ny * z)
    }

    /// With one pixel for `factor` along each axis.
    pub fn coarser(self, factor: usize) -> Result<Self> {
        Ok(Self { grid: Grid::new(self.grid.dims().map(|size| size.div_ceil(factor)))?, ..self })
    }

    /// Every second pixel along each axis.
    pub fn halve(self, image: &Buffer<f32>) -> Result<(Self, Buffer<f32>)> {
        let coarser = self.coarser(2)?;
        let (grid, half_grid, count) = (self.grid.view(), coarser.grid.view(), coarser.grid.vertices());
        let mut half = self.device.alloc(count)?;
        self.device.launch(count, HalveImage { grid, half_grid, image: image.read(), half: half.write() })?;
        Ok((coarser, half))
    }

    /// The pixels that a kernel marks, given the number of words and their span.
    pub fn select(self, mark: impl FnOnce(usize, Out<u64>) -> Result<()>) -> Result<Buffer<u32>> {
        IndexSet::select(self.device, self.grid.vertices(), mark)?.short_members(self.device)
    }

    pub fn blur(self, image: &Buffer<f32>, widths: Widths, missing: Missing) -> Result<Buffer<f32>> {
        let (device, grid, [nx, ny, nz]) = (self.device, self.grid.view(), self.grid.dims());
        let mut so_far: Option<Buffer<f32>> = None;
        for axis in self.axes() {
            let (weights, mut blurred) = (device.upload(&weights(widths[axis]))?, device.alloc(image.len())?);
            let (weights, image) = (weights.read(), so_far.as_ref().unwrap_or(image).read());
            let blur = BlurAxis { grid, axis: axis as u32, missing, weights, image, blurred: blurred.write() };
            device.launch(nx.div_ceil(device.batch()) * ny * nz, blur)?;
            so_far = Some(blurred);
        }
        so_far.map_or_else(|| device.resized(image, image.len()), Ok)
    }

    /// Makes `image` into `own * image + share * other`, or `least` where that is more.
    pub fn mix(self, image: &mut Buffer<f32>, [own, share]: [f32; 2], other: &Buffer<f32>, least: f32) -> Result<()> {
        self.device.launch(other.len(), MixImages { image: image.write(), own, other: other.read(), share, least })
    }

    pub fn set(self, image: &mut Buffer<f32>, pixels: &[u32], grey: f32) -> Result<()> {
        let pixels = self.device.upload(pixels)?;
        self.device.launch(pixels.len(), SetPixels { pixels: pixels.read(), grey, image: image.write() })
    }

    /// Pixels all over the image. Steps of the golden ratio fall into no row's or column's rhythm.
    pub fn sample(self) -> Result<Buffer<u32>> {
        self.sample_of((self.grid.vertices() as u32 / SAMPLE.0).clamp(SAMPLE.1, SAMPLE.2))
    }

    pub fn sample_of(self, size: u32) -> Result<Buffer<u32>> {
        let spread = |n: u32| ((u64::from(n.wrapping_mul(0x9E37_79B9)) * self.grid.vertices() as u64) >> 32) as u32;
        self.device.upload(&(0..size.min(self.grid.vertices() as u32)).map(spread).listed())
    }

    /// The greys of a sample that are not missing, each with those at `distance` pixels from it.
    pub fn sample_greys(self, image: &Buffer<f32>, distance: i32) -> Result<Vec<GreySample>> {
        let mut samples = self.greys_at(&self.sample()?, image, distance)?;
        samples.retain(|it| !it.grey.is_nan());
        Ok(samples)
    }

    /// The same for these pixels, missing or not.
    pub fn greys_at(self, pixels: &Buffer<u32>, image: &Buffer<f32>, distance: i32) -> Result<Vec<GreySample>> {
        let (grid, pixels, mut samples) = (self.grid.view(), pixels.read(), self.device.alloc(pixels.len())?);
        let sample = SampleGreys { grid, distance, pixels, image: image.read(), samples: samples.write() };
        self.device.launch(pixels.len(), sample)?;
        samples.to_vec()
    }

    /// How much of the pixels' noise is left in the difference of two blurs.
    pub fn noise_gain(self, fine: Widths, coarse: Widths) -> f32 {
        let overlap = |a: Widths, b: Widths| -> f32 {
            let along = |axis: usize| {
                let (short, long) = (weights(a[axis]), weights(b[axis]));
                short.iter().zip(&long[(long.len() - short.len()) / 2..]).map(|(a, b)| a * b).sum::<f32>()
            };
            self.axes().map(along).product()
        };
        (overlap(fine, fine) - 2.0 * overlap(fine, coarse) + overlap(coarse, coarse)).max(0.0).sqrt()
    }

    /// How much of a spot's height is left by a blur.
    pub fn spot_gain(self, spot: Widths, blur: Widths) -> f32 {
        let along = |axis: usize| {
            let weights = weights(blur[axis]);
            let bell = |tap: usize| (-0.5 * ((tap as f32 - (weights.len() / 2) as f32) / spot[axis]).powi(2)).exp();
            weights.iter().enumerate().map(|(tap, weight)| weight * bell(tap)).sum::<f32>()
        };
        self.axes().map(along).product()
    }
}

/// A Gaussian with a sum of 1.
fn weights(width: f32) -> Vec<f32> {
    let reach = (BLUR_REACH * width).ceil() as i32;
    let bell = Vec::from_iter((-reach..=reach).map(|tap| (-0.5 * (f64::from(tap) / f64::from(width)).powi(2)).exp()));
    let sum: f64 = bell.iter().sum();
    bell.iter().map(|value| (value / sum) as f32).collect()
}
