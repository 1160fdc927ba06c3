//! What stands still in a recording: dirt, reflections, and the sensor's own pattern.
//!
//! A pixel's *ground* is the half of its greys, over a window of frames, that passing particles have not touched. But a
//! slow particle never leaves, and would be taken for dirt. It gives itself away by shifting: the ground then spreads
//! by more than noise, in proportion to its slope.

use super::Shade;
use super::kernels::{
    FillMissing, MarkAbove, MarkStillness, MeasureGradient, MeasureGround, Missing, StackFrame, TakeDistances,
};
use super::picture::{Greys, Picture};
use super::raster::Raster;
use super::statistics::{median, quantile};
use crate::Result;
use crate::device::lists::*;
use crate::device::{Buffer, In};
use crate::progress::Run;

/// The most frames in a window, as in the kernel.
pub(super) const MOST_FRAMES: usize = 21;
/// With fewer frames, particles cover some pixels in most of them, and the ground has no spread to go by.
pub(super) const FEWEST_TO_JUDGE: usize = 6;
/// So many pixels give each frame's brightness, and the side to which particles push.
const SAMPLE_SIZE: u32 = 2048;
/// Spreads and slopes are averaged by a blur of so many pixels, after which noise varies them by about a tenth.
const JUDGING_BLUR: f32 = 1.5;
/// The spread of noise is that of this quantile of the pixels, and at least this share of a step of the image's type.
const QUIET: (f32, f32) = (0.35, 0.5);
/// What shifts by less than this many pixels stands still. A camera shakes, and a lamp flickers, by about as much.
const STILL_SHIFT: f32 = 0.2;
/// In spreads of noise: the slope that a pattern has at least, that of a plain one, and the spread of one that moves.
const FAINT_SLOPE: f32 = 1.2;
const PLAIN_SLOPE: f32 = 3.0;
const MOVING_SPREAD: f32 = 1.5;
/// Something has travelled over a pixel whose excursion neither this multiple of a quiet one's explains, nor a shift of
/// the ground by so many pixels.
const TRAVEL: (f32, f32) = (1.3, 4.0);
/// If fewer have been travelled over than this share of those that move, the particles only creep. They cannot be told
/// from dirt then.
const LEAST_TRAVELLED: f32 = 0.05;
/// All the ground is taken out if at least so many times as many pixels stand still as move.
const MOSTLY_STILL: usize = 3;
/// Pixels that move and those that plainly stand still vote on all round them, through a blur of so many pixels. This
/// share wins, which reaches about 4 pixels far.
const MARGIN: (f32, f32) = (2.5, 0.03);
/// Holes are filled by these blurs in turn.
const FILLING_BLURS: [f32; 2] = [2.0, 8.0];
/// Then so many blurs of this width even out the step that those leave on a slope.
const EVENING: (usize, f32) = (4, 3.0);
/// The relief of the background is its distance from the first of these blurs, averaged by the second.
const RELIEF_BLURS: (f32, f32) = (6.0, 1.0);
/// Flicker, shaking and the noise of its own light leave up to this share of it.
const LEFT_OF_RELIEF: f32 = 0.3;

/// Whether what stands still is taken out of a recording.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Removal {
    /// But for slow particles.
    Auto,
    On,
    Off,
}

pub(super) struct Background {
    image: Buffer<f32>,
    relief: Buffer<f32>,
    /// The pictures' own units in one of these greys.
    unit: f64,
    /// Whether anything passes in front of it.
    pub is_passed: bool,
}

struct PixelStatistics {
    levels: Buffer<f32>,
    spreads: Buffer<f32>,
    excursions: Buffer<f32>,
    unit: f64,
    /// That of the pictures' type, in greys.
    step: f32,
}

impl Background {
    /// `None` if nothing is to be taken out.
    pub fn of(run: &mut Run, frames: &[Picture], removal: Removal, shade: Option<Shade>) -> Result<Option<Self>> {
        if removal == Removal::Off || frames.len() < if removal == Removal::On { 2 } else { FEWEST_TO_JUDGE } {
            return Ok(None);
        }
        let raster = Raster { device: run.device, grid: frames[0].packed_grid()? };
        let Some(ground) = PixelStatistics::of(run, raster, frames, shade)? else { return Ok(None) };
        let unit = ground.unit;
        let image =
            if removal == Removal::On { Some((ground.levels, true)) } else { ground.what_stands_still(raster)? };
        let Some((mut image, is_passed)) = image else { return Ok(None) };
        fill(raster, &mut image, In::EMPTY)?;
        let mut relief = raster.blur(&image, [RELIEF_BLURS.0; 3], Missing::Line)?;
        raster.device.launch(image.len(), TakeDistances { others: image.read(), image: relief.write() })?;
        Ok(Some(Self { relief: raster.blur(&relief, [RELIEF_BLURS.1; 3], Missing::Mean)?, image, unit, is_passed }))
    }

    /// `unit` is that of the image's greys.
    pub fn take_from(&self, raster: Raster, image: &mut Buffer<f32>, unit: f64) -> Result<()> {
        raster.mix(image, [1.0, -(self.unit / unit) as f32], &self.image, f32::MIN)
    }

    /// Drops the peaks that are but what is left of it. `peak` gives a pixel and a height.
    pub fn drop_remains<T>(
        &self,
        (raster, unit): (Raster, f64),
        items: &mut Vec<T>,
        peak: impl Fn(&T) -> ([u32; 3], f32),
    ) -> Result<()> {
        let pixels = raster.device.upload(&items.iter().map(|item| raster.pixel_at(peak(item).0)).listed())?;
        let mut reliefs = raster.greys_at(&pixels, &self.relief, 1)?.into_iter();
        let share = LEFT_OF_RELIEF * (self.unit / unit) as f32;
        items.retain(|item| reliefs.next().is_some_and(|relief| peak(item).1.abs() > share * relief.grey));
        Ok(())
    }
}

impl PixelStatistics {
    /// `None` if fewer than two frames show anything.
    fn of(run: &mut Run, raster: Raster, frames: &[Picture], shade: Option<Shade>) -> Result<Option<Self>> {
        let (device, pixels, sample) = (run.device, raster.grid.vertices(), raster.sample_of(SAMPLE_SIZE)?);
        let (mut stack, mut samples, mut first_greys) = (device.alloc(frames.len() * pixels)?, Vec::new(), None);
        for picture in frames {
            run.poll()?;
            let Some(Greys { image, unit, step }) = picture.greys(device)? else { continue };
            let gain = (unit / first_greys.get_or_insert((unit, step)).0) as f32;
            let greys = raster.greys_at(&sample, &image, 1)?.into_iter().map(|it| it.grey).listed();
            let (offset, first) = (middle_mean(&greys), (samples.len() * pixels) as u64);
            device.launch(pixels, StackFrame { image: image.read(), offset, gain, first, stack: stack.write() })?;
            samples.push(greys.into_iter().map(|grey| (grey - offset) * gain).listed());
        }
        let Some((unit, step)) = first_greys.filter(|_| samples.len() > 1) else { return Ok(None) };
        let (mut levels, mut spreads, mut excursions) =
            (device.alloc(pixels)?, device.alloc(pixels)?, device.alloc(pixels)?);
        let measure = MeasureGround {
            stack: stack.read().slice(0..samples.len() * pixels),
            sign: shade.unwrap_or_else(|| passing_shade(&samples)).sign(),
            levels: levels.write(),
            spreads: spreads.write(),
            excursions: excursions.write(),
        };
        device.launch(pixels.div_ceil(device.batch()), measure)?;
        Ok(Some(Self { levels, spreads, excursions, unit, step }))
    }

    /// Also says whether anything passes it.
    fn what_stands_still(mut self, raster: Raster) -> Result<Option<(Buffer<f32>, bool)>> {
        let device = raster.device;
        let mut slopes = device.alloc(self.levels.len())?;
        let measure = MeasureGradient { grid: raster.grid.view(), image: self.levels.read(), slopes: slopes.write() };
        device.launch(self.levels.len(), measure)?;
        let blurred = |image| raster.blur(image, [JUDGING_BLUR; 3], Missing::Mean);
        let (slopes, spreads, excursions) = (blurred(&slopes)?, blurred(&self.spreads)?, blurred(&self.excursions)?);
        let quiet = |image| -> Result<f32> {
            let sample = raster.greys_at(&raster.sample_of(SAMPLE_SIZE)?, image, 1)?;
            let mut greys = sample.into_iter().map(|it| it.grey).filter(|grey| !grey.is_nan()).listed();
            Ok(quantile(&mut greys, QUIET.0).max(QUIET.1 * self.step))
        };
        // What is measured, how much of it is noise, and the shift that is allowed for.
        let pixels = |(spreads, noise, shift): (In<f32>, f32, f32), is_still: bool, least: [f32; 2]| {
            let ([least_spread, least_slope], slopes, is_still) =
                (least.map(|it| it * noise), slopes.read(), is_still.into());
            raster
                .select(|count, words| {
                    let mark =
                        MarkStillness { spreads, slopes, noise, shift, least_spread, least_slope, is_still, words };
                    device.launch(count, mark)
                })?
                .to_vec()
        };
        let by_spread = (spreads.read(), quiet(&spreads)?, STILL_SHIFT);
        let moving = pixels(by_spread, false, [MOVING_SPREAD, 0.0])?;
        let travelled = pixels((excursions.read(), TRAVEL.0 * quiet(&excursions)?, TRAVEL.1), false, [0.0; 2])?;
        let is_passed = travelled.len() as f32 > LEAST_TRAVELLED * moving.len() as f32;
        let [still, doubtful] = [true, false].map(|is_still| pixels(by_spread, is_still, [0.0, FAINT_SLOPE]));
        let (still, plain) = (still?.len(), pixels(by_spread, true, [0.0, PLAIN_SLOPE])?);
        if still > doubtful?.len() && still > MOSTLY_STILL * moving.len() {
            // Quick particles that follow each other spread a pixel's greys too.
            let slow = moving.into_iter().filter(|pixel| travelled.binary_search(pixel).is_err()).listed();
            smooth_over(raster, &mut self.levels, &won_by(raster, &slow, &plain)?)?;
            return Ok(Some((self.levels, is_passed)));
        }
        // Among slow particles, only what plainly stands still goes.
        let dirt = if is_passed { won_by(raster, &plain, &moving)? } else { Vec::new() };
        if dirt.is_empty() {
            return Ok(None);
        }
        let mut bare = device.resized(&self.levels, self.levels.len())?;
        smooth_over(raster, &mut bare, &dirt)?;
        raster.mix(&mut self.levels, [1.0, -1.0], &bare, f32::MIN)?;
        Ok(Some((self.levels, true)))
    }
}

/// The mean between the quartiles, which whole greys do not make jump as they do the median.
fn middle_mean(greys: &[f32]) -> f32 {
    let mut greys = greys.iter().copied().filter(|grey| !grey.is_nan()).listed();
    greys.sort_unstable_by(f32::total_cmp);
    let middle = &greys[greys.len() / 4..greys.len() - greys.len() / 4];
    (middle.iter().map(|&grey| f64::from(grey)).sum::<f64>() / middle.len().max(1) as f64) as f32
}

/// The side to which the same pixels of several frames are skewed. If particles are too few to show it, it does not
/// matter.
fn passing_shade(frames: &[Vec<f32>]) -> Shade {
    let skew = |pixel: usize| {
        let usual = median(frames.iter().map(|frame| frame[pixel]));
        frames.iter().map(|frame| f64::from(frame[pixel] - usual).powi(3)).sum::<f64>()
    };
    // Two frames have no skew in time, so that of their pixels counts.
    let of_pixels = || frames.iter().flatten().map(|&grey| f64::from(grey).powi(3)).filter(|it| !it.is_nan()).sum();
    let sum: f64 =
        if frames.len() > 2 { (0..frames[0].len()).map(skew).filter(|it| !it.is_nan()).sum() } else { of_pixels() };
    if sum < 0.0 { Shade::Dark } else { Shade::Bright }
}

/// Where some `pixels` outvote the `others`.
fn won_by(raster: Raster, pixels: &[u32], others: &[u32]) -> Result<Vec<u32>> {
    if pixels.is_empty() {
        return Ok(Vec::new());
    }
    let mut marks = raster.device.zeros(raster.grid.vertices())?;
    raster.set(&mut marks, pixels, 1.0)?;
    raster.set(&mut marks, others, -1.0)?;
    let image = raster.blur(&marks, [MARGIN.0; 3], Missing::Zero)?;
    raster
        .select(|count, words| raster.device.launch(count, MarkAbove { image: image.read(), level: MARGIN.1, words }))?
        .to_vec()
}

/// Gives these pixels the greys round them.
fn smooth_over(raster: Raster, image: &mut Buffer<f32>, pixels: &[u32]) -> Result<()> {
    if pixels.is_empty() {
        return Ok(());
    }
    raster.set(image, pixels, f32::NAN)?;
    for width in FILLING_BLURS {
        let blurred = raster.blur(image, [width; 3], Missing::Mean)?;
        fill(raster, image, blurred.read())?;
    }
    for _ in 0..EVENING.0 {
        let blurred = raster.blur(image, [EVENING.1; 3], Missing::Mean)?;
        raster.set(image, pixels, f32::NAN)?;
        fill(raster, image, blurred.read())?;
    }
    fill(raster, image, In::EMPTY)
}

fn fill(raster: Raster, image: &mut Buffer<f32>, others: In<f32>) -> Result<()> {
    raster.device.launch(image.len(), FillMissing { others, image: image.write() })
}
