//! The noise of each pixel, from the image's finest detail. It may vary, as the noise of light does with the
//! background.

use rustc_hash::FxHashSet;

use super::kernels::{GreySample, MarkExtrema, MeasureRoughness, Missing, NoiseView, WHITE};
use super::raster::Raster;
use super::statistics::{Ranked, median};
use crate::Result;
use crate::device::Buffer;

/// By dimension: a block is two to this power of pixels wide, and the blur over blocks so many blocks. Each mean is
/// then over some 2,000 pixels, or 500 on a line, and good to about 3%.
const BLOCKS: [(u32, f32); 4] = [(0, 1.0), (6, 3.0), (3, 1.5), (2, 1.0)];
/// Specks are noise if more than this share of the pixels are such. A sensor has fewer hot pixels.
const LEAST_SPECK_SHARE: f32 = 1e-3;
/// The standard deviation of rounding, in steps: the root of 1/12.
const ROUNDING: f32 = 0.29;
/// Limits on the noise of rounding, in greys. The kernels' own floats round too. A picture of 0 and 1 is a mask, whose
/// step is no noise.
const ROUNDING_LIMITS: (f32, f32) = (16.0, WHITE as f32 / 20.0);
/// Greys have been rounded, whatever their type, if each occurs so many times in a sample on average.
const REPEATS: usize = 8;

/// The standard deviation of each pixel, if the noise of its neighbours is independent of its own.
pub(super) struct Noise<'a> {
    blocks: Raster<'a>,
    block_bits: u32,
    roughness: Buffer<f32>,
    pub floor: Floor,
}

impl<'a> Noise<'a> {
    /// In what `drawing` leaves of `image`.
    pub fn measure(raster: Raster<'a>, image: &Buffer<f32>, drawing: &Buffer<u32>, floor: Floor) -> Result<Self> {
        let (block_bits, width) = BLOCKS[raster.dimension()];
        let (blocks, device) = (raster.coarser(1 << block_bits)?, raster.device);
        let mut roughness = device.alloc(blocks.grid.vertices())?;
        let measure = MeasureRoughness {
            grid: raster.grid.view(),
            blocks: blocks.grid.view(),
            block_bits,
            image: image.read(),
            drawing: drawing.read(),
            roughness: roughness.write(),
        };
        device.launch(blocks.grid.vertices(), measure)?;
        Ok(Self { blocks, block_bits, roughness: blocks.blur(&roughness, [width; 3], Missing::Mean)?, floor })
    }

    pub fn view(&self) -> NoiseView<'_> {
        let (block_bits, least) = (self.block_bits, self.floor.rounding.max(self.floor.specks));
        NoiseView { blocks: self.blocks.grid.view(), block_bits, roughness: self.roughness.read(), least }
    }

    /// The maxima and minima of `band` that pass `margin` times the noise. A pixel of `raster` is `stride` of ours.
    pub fn extrema_beyond(&self, margin: f32, raster: Raster, stride: i32, band: &Buffer<f32>) -> Result<Buffer<u32>> {
        let (grid, band, noise) = (raster.grid.view(), band.read(), self.view());
        raster.select(|count, words| {
            raster.device.launch(count, MarkExtrema { grid, stride, band, noise, margin, words })
        })
    }
}

/// What the noise is at least, where the finest detail shows less.
#[derive(Clone, Copy)]
pub(super) struct Floor {
    pub rounding: f32,
    specks: f32,
}

impl Floor {
    /// `step` is that of the image's type.
    pub fn of(raster: Raster, image: &Buffer<f32>, step: f32) -> Result<Self> {
        let samples = raster.sample_greys(image, 1)?;
        let rounding = (ROUNDING * step.max(step_among(&samples))).clamp(ROUNDING_LIMITS.0, ROUNDING_LIMITS.1);
        Ok(Self { rounding, specks: speck_height(&samples) })
    }
}

/// The step to which the greys were rounded before they were scaled or converted, or 0.
fn step_among(samples: &[GreySample]) -> f32 {
    let mut seen = FxHashSet::default();
    for sample in samples {
        if seen.insert(sample.grey.to_bits()) && REPEATS * seen.len() > samples.len() {
            return 0.0;
        }
    }
    let levels = Ranked::new(seen.into_iter().map(f32::from_bits)).0;
    levels.windows(2).map(|pair| pair[0] - pair[1]).reduce(f32::min).unwrap_or(0.0)
}

/// The height of lone specks on an even ground, if there are many, or else 0. They are the tips of noise that a
/// camera's black level has cut off, or single photons, and are higher than their roughness suggests.
fn speck_height(samples: &[GreySample]) -> f32 {
    let specks = samples.iter().filter(|it| it.lowest == it.highest && it.grey != it.lowest);
    let are_many = specks.clone().count() as f32 > LEAST_SPECK_SHARE * samples.len() as f32;
    if are_many { median(specks.map(|it| (it.grey - it.lowest).abs())) } else { 0.0 }
}
