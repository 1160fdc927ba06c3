//! Operations on whole images of one size.

use super::kernels::{BlurAxis, MeasureRoughness, MeasureSpecks, Missing, MixImages, NoiseView};
use super::quantile;
use crate::Result;
use crate::device::lists::*;
use crate::device::{Buffer, Device};
use crate::domain::Grid;

/// The standard deviations of a Gaussian along the axes, in pixels. That of a flat axis means nothing.
pub(super) type Widths = [f32; 3];

#[derive(Clone, Copy)]
pub(super) struct Canvas<'a> {
    pub device: &'a Device,
    pub grid: Grid,
}

/// The standard deviation of each pixel, if the noise of its neighbours is independent of its own.
pub(super) struct Noise {
    roughness: Buffer<f32>,
    least: f32,
}

impl Noise {
    pub fn view(&self) -> NoiseView<'_> {
        NoiseView { roughness: self.roughness.read(), least: self.least }
    }
}

pub(super) fn scaled(widths: Widths, factor: f32) -> Widths {
    widths.map(|width| width * factor)
}

impl Canvas<'_> {
    /// Those that are not flat.
    pub fn axes(self) -> impl Iterator<Item = usize> + Clone {
        let dims = self.grid.dims();
        (0..3).filter(move |&axis| dims[axis] > 1)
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

    /// Pixels all over the image. Steps of the golden ratio fall into no row's or column's rhythm.
    pub fn sample(self) -> Result<Buffer<u32>> {
        let spread = |n: u32| ((u64::from(n.wrapping_mul(0x9E37_79B9)) * self.grid.vertices() as u64) >> 32) as u32;
        self.device.upload(&(0..16384).map(spread).listed())
    }

    /// The height of lone specks on an even ground, if there are many. They are the tips of noise that a camera's black
    /// level has cut off, or single photons, and are higher than their roughness suggests.
    pub fn speck_height(self, image: &Buffer<f32>) -> Result<f32> {
        let (pixels, grid) = (self.sample()?, self.grid.view());
        let mut heights = self.device.alloc(pixels.len())?;
        let measure = MeasureSpecks { grid, pixels: pixels.read(), image: image.read(), heights: heights.write() };
        self.device.launch(pixels.len(), measure)?;
        let mut specks = heights.to_vec()?.into_iter().filter(|&height| height > 0.0).listed();
        Ok(if 1000 * specks.len() > pixels.len() { quantile(&mut specks, 0.5) } else { 0.0 })
    }

    /// The noise in what `drawing` leaves of `image`. It may vary, as the noise of light does with the background.
    pub fn noise(self, image: &Buffer<f32>, drawing: &Buffer<u32>, least: f32) -> Result<Noise> {
        let (mut roughness, grid) = (self.device.alloc(image.len())?, self.grid.view());
        let measure =
            MeasureRoughness { grid, image: image.read(), drawing: drawing.read(), roughness: roughness.write() };
        self.device.launch(image.len(), measure)?;
        // Each mean is over some 2,000 pixels.
        let width = [1.0, 200.0, 12.0, 4.0][self.axes().count()];
        Ok(Noise { roughness: self.blur(&roughness, [width; 3], Missing::Mean)?, least })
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
        self.axes().map(|axis| spot[axis] / spot[axis].hypot(blur[axis])).product()
    }
}

/// A Gaussian out to three widths, with a sum of 1.
fn weights(width: f32) -> Vec<f32> {
    let reach = (3.0 * width).ceil() as i32;
    let bell = Vec::from_iter((-reach..=reach).map(|tap| (-0.5 * (f64::from(tap) / f64::from(width)).powi(2)).exp()));
    let sum: f64 = bell.iter().sum();
    bell.iter().map(|value| (value / sum) as f32).collect()
}
