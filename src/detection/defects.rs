//! Pixels that say nothing of the scene: zeroed masks and borders, and hot or dead pixels, clusters and lines. They
//! become missing pixels.

use super::kernels::{HideGrey, MarkSpikes, MeasureSpikes, Spike, WHITE};
use super::noise::{Floor, Noise};
use super::raster::Raster;
use super::statistics::median;
use crate::Result;
use crate::device::Buffer;
use crate::device::lists::*;

/// A mask covers at least this share of the image. Less is left to the rule for dead pixels.
const LEAST_MASK_SHARE: f32 = 0.002;
/// A mask's rim is a jump. The greys in this first part of the way from it to the background are rarer than this share
/// of its own, whereas clipped noise and saturated particles have a fifth or more.
const MASK_GAP: (f32, f32) = (0.5, 0.05);
/// Most of a masked image lies this many pixels from the mask. The particles of a thresholded image do not.
const MASK_DISTANCE: i32 = 12;

/// The smallest particles, 1.2 pixels across, give each next pixel this share of their height or more.
const LEAST_SPILL: f32 = 0.05;
/// Spikes are faults if their median spills less than this.
const FAULT_SPILL: f32 = LEAST_SPILL / 2.0;
/// A spike that spills more has no say in that.
const MOST_SPILL: f32 = 0.15;
/// On a sensor with faults, a spike is one too if no next pixel has this share of its height, and the particles are
/// wider than so many pixels. Theirs have 0.45 or more.
const SUSPECT: (f32, f32) = (0.3, 0.8);
/// What noise adds to a spill, in its standard deviations over the spike's height: three times the 0.65 of the mean of
/// four pixels less that of six.
const SPILL_MARGIN: f32 = 2.0;
/// A fault of this many standard deviations of the noise is no chance, and has raised the noise that was measured.
const CONSPICUOUS: f32 = 15.0;

/// What is known of an image once its defects are hidden.
pub(super) struct Cleaned<'a> {
    pub noise: Noise<'a>,
    /// How many conspicuous single pixels were hidden.
    pub faults: usize,
    /// Pixels that are either faults on top of a particle, or very small particles.
    suspects: Vec<u32>,
}

impl Cleaned<'_> {
    /// Once the particles are known to have this `width`, in pixels.
    pub fn hide_suspects(&self, raster: Raster, image: &mut Buffer<f32>, width: f32) -> Result<()> {
        raster.set(image, if width > SUSPECT.1 { &self.suspects } else { &[] }, f32::NAN)
    }
}

/// `step` is that of the image's type. No single pixel is a fault if particles may be `as_small`.
pub(super) fn hide_defects<'a>(
    raster: Raster<'a>,
    image: &mut Buffer<f32>,
    step: f32,
    as_small: bool,
) -> Result<Cleaned<'a>> {
    hide_masks(raster, image)?;
    let (floor, no_spots) = (Floor::of(raster, image, step)?, raster.device.zeros(image.len())?);
    let noise = Noise::measure(raster, image, &no_spots, floor)?;
    let spikes = find_spikes(raster, image, &noise)?;
    let (faults, others) = sort_out(spikes, as_small);
    raster.set(image, &faults.iter().map(|it| it.0).listed(), f32::NAN)?;

    let is_conspicuous = |spike: &Spike| spike.score.abs() > CONSPICUOUS;
    let faults = faults.iter().filter(|it| is_conspicuous(&it.1)).count();
    if faults == 0 {
        return Ok(Cleaned { noise, faults, suspects: Vec::new() });
    }
    let suspects =
        others.iter().filter(|it| is_conspicuous(&it.1) && it.1.shoulder < SUSPECT.0).map(|it| it.0).listed();
    Ok(Cleaned { noise: Noise::measure(raster, image, &no_spots, floor)?, faults, suspects })
}

/// Hides the image's lowest or highest grey, if a part of the image was painted with it.
fn hide_masks(raster: Raster, image: &mut Buffer<f32>) -> Result<()> {
    let samples = raster.sample_greys(image, MASK_DISTANCE)?;
    for (grey, opposite) in [(0.0, WHITE as f32), (WHITE as f32, 0.0)] {
        let others = samples.iter().filter(|it| it.grey != grey);
        let (unmasked, background) = (others.clone().count(), median(others.clone().map(|it| it.grey)));
        let masked = (samples.len() - unmasked) as f32;
        let in_gap = others.clone().filter(|it| (it.grey - grey) / (background - grey) < MASK_GAP.0).count();
        let far = others.filter(|it| it.lowest != grey && it.highest != grey).count();
        let is_jump = (in_gap as f32) < MASK_GAP.1 * masked && background != opposite;
        if masked > LEAST_MASK_SHARE * samples.len() as f32 && is_jump && 2 * far > unmasked {
            raster.device.launch(image.len(), HideGrey { grey, image: image.write() })?;
        }
    }
    Ok(())
}

/// Each with its pixel.
type Spikes = Vec<(u32, Spike)>;

fn find_spikes(raster: Raster, image: &Buffer<f32>, noise: &Noise) -> Result<Spikes> {
    if raster.dimension() < 2 {
        return Ok(Vec::new());
    }
    let (device, grid, image, noise) = (raster.device, raster.grid.view(), image.read(), noise.view());
    let found = raster
        .select(|count, words| device.launch(count, MarkSpikes { grid, image, noise, most_spill: SUSPECT.0, words }))?;
    let mut spikes = device.alloc(found.len())?;
    device.launch(found.len(), MeasureSpikes { grid, image, noise, pixels: found.read(), spikes: spikes.write() })?;
    Ok(found.to_vec()?.into_iter().zip(spikes.to_vec()?).listed())
}

/// The faults, and the others. One faint spike may be a small particle or a fault. But a lens spreads the light of all
/// particles, so the bright spikes are judged together, and the dark ones too.
fn sort_out(spikes: Spikes, as_small: bool) -> (Spikes, Spikes) {
    let is_sharp = |spike: &Spike| spike.is_on_line == 0 && spike.spill.abs() < MOST_SPILL;
    let are_faults = [false, true].map(|is_hot| {
        let alike = spikes.iter().map(|it| it.1).filter(|spike| is_sharp(spike) && (spike.score > 0.0) == is_hot);
        !as_small && median(alike.map(|spike| spike.spill)) < FAULT_SPILL
    });
    spikes.into_iter().parted(|(_, spike)| {
        let spills_nothing = is_sharp(spike) && spike.spill < LEAST_SPILL + SPILL_MARGIN / spike.score.abs();
        spike.is_on_line != 0 || are_faults[usize::from(spike.score > 0.0)] && spills_nothing
    })
}
