//! Finding spots: the persistent maxima of a band of scales that noise cannot account for.

use super::canvas::{Noise, scaled};
use super::kernels::{Missing, PixelProbe, ProbePixels, Spot};
use super::model::Model;
use super::peaks::persistent_maxima;
use super::quantile;
use crate::Result;
use crate::device::lists::*;
use crate::device::{Buffer, In};
use crate::progress::Run;

/// Two blurs, in particle widths, whose difference is searched.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Band(f32, f32);

/// Parts close neighbours.
pub(super) const SHARP: Band = Band(0.7, 1.2);
/// Shows faint particles best.
pub(super) const MATCHED: Band = Band(1.0, 3.0);

/// How many false spots a search may expect: in any image, and for each true one.
const FALSE_SPOTS: (f32, f32) = (0.02, 0.002);
/// The least persistence, in standard deviations of the noise.
const LEAST_PERSISTENCE: f32 = 2.5;
/// A peak that rises by less of its height above a saddle is a bump on a ridge or on a flat top.
const LEAST_RELIEF: f32 = 0.1;
/// A peak below this share of the spots drawn at its place, or of the median spot, comes of their not being Gaussians.
const LEAST_SHARES: (f32, f32) = (0.5, 0.04);

/// A band of what the model leaves, scaled so that a usual particle keeps its height.
pub(super) struct Search<'a> {
    model: &'a Model<'a>,
    noise: &'a Noise,
    band: Band,
    /// Cut off below at 0.
    response: Buffer<f32>,
    /// From a pixel's noise to that of the response, were it independent from pixel to pixel.
    gain: f32,
    /// How many times as much the response really varies. Demosaicing and compression do that, but so does a crowd.
    excess: f32,
    /// Whether it reaches further up than down, which noise does not.
    is_crowded: bool,
    /// The noise of a quiet pixel.
    quiet: f32,
}

impl<'a> Search<'a> {
    pub fn new(model: &'a Model<'a>, noise: &'a Noise, band: Band) -> Result<Self> {
        let (canvas, rest) = (model.canvas, model.rest(true)?);
        let [fine, coarse] = [band.0, band.1].map(|factor| scaled(model.usual, factor));
        let scale = 1.0 / (canvas.spot_gain(model.usual, fine) - canvas.spot_gain(model.usual, coarse));
        let (mut response, surround) =
            (canvas.blur(&rest, fine, Missing::Zero)?, canvas.blur(&rest, coarse, Missing::Zero)?);
        canvas.mix(&mut response, [scale, -scale], &surround, f32::MIN)?;
        let gain = scale * canvas.noise_gain(fine, coarse);
        let mut search = Self { model, noise, band, response, gain, excess: 1.0, is_crowded: false, quiet: 0.0 };

        let probes = search.probe(canvas.sample()?.read())?;
        let mut scores = probes.iter().map(|probe| probe.response / (gain * probe.noise)).listed();
        let [lowest, low, middle, high, highest] = [0.02, 0.25, 0.5, 0.75, 0.98].map(|at| quantile(&mut scores, at));
        search.excess = ((high - low) / 1.349).max(1.0);
        search.is_crowded = highest - middle > 1.15 * (middle - lowest);
        search.quiet = quantile(&mut probes.iter().map(|probe| probe.noise).listed(), 0.01);
        canvas.mix(&mut search.response, [1.0, 0.0], &surround, 0.0)?;
        Ok(search)
    }

    /// The peaks whose persistence is above `threshold` or, without one, that stand out from the noise.
    pub fn spots(&self, run: &mut Run, threshold: Option<f32>) -> Result<Vec<Spot>> {
        let (grid, sure_excess) = (self.model.canvas.grid, if self.is_crowded { 1.0 } else { self.excess });
        let least = threshold.unwrap_or(LEAST_PERSISTENCE * sure_excess * self.gain * self.quiet);
        let found = persistent_maxima(run, &self.response, grid, least)?;
        let probes = self.probe(run.device.upload(&found.vertices)?.read())?;
        let listed = found.vertices.into_iter().zip(found.persistence);
        let spot =
            |(pixel, persistence), probe: PixelProbe| (self.model.seed(pixel, probe.response, persistence), probe);
        let mut peaks = listed.zip(probes).map(|(at, probe)| spot(at, probe)).listed();
        peaks.retain(|(spot, probe)| {
            spot.persistence > least.max(LEAST_RELIEF * spot.height) && spot.height > LEAST_SHARES.0 * probe.drawn
        });
        if threshold.is_none() {
            self.keep_significant(&mut peaks);
        }
        Ok(peaks.into_iter().map(|(spot, _)| spot).listed())
    }

    fn keep_significant(&self, peaks: &mut Vec<(Spot, PixelProbe)>) {
        let noise = |probe: &PixelProbe| self.gain * probe.noise;
        let mut scores = peaks.iter().map(|(spot, probe)| spot.height / noise(probe)).listed();
        scores.sort_unstable_by(|a, b| b.total_cmp(a));
        let [plain, wary] = [1.0, self.excess].map(|excess| excess * self.least_score(&scores, excess));
        // In a crowd the noise cannot be measured until the bulk of the particles has been taken away.
        let bulk = match self.is_crowded && self.band == SHARP {
            true => 0.15 * prominent(peaks.iter().map(|(spot, _)| spot.height)),
            false => f32::INFINITY,
        };
        let faintest = LEAST_SHARES.1 * self.model.median_height();
        peaks.retain(|(spot, probe)| {
            let least = bulk.clamp(plain.min(wary) * noise(probe), wary * noise(probe));
            spot.height >= least.max(faintest) && spot.persistence * plain >= LEAST_PERSISTENCE * least
        });
    }

    /// The score, in standard deviations, down to which few peaks are false: Benjamini and Hochberg's rule. `scores`
    /// descend.
    fn least_score(&self, scores: &[f32], excess: f32) -> f32 {
        let (canvas, known) = (self.model.canvas, self.model.spots.len());
        let (pixels, dimension) = (canvas.grid.vertices() as f32, canvas.axes().count() as i32);
        let cells = pixels / canvas.axes().map(|axis| 2.5 * self.band.0 * self.model.usual[axis]).product::<f32>();
        // The peaks of a smooth Gaussian field above a score, unless it has fewer pixels there.
        let expected =
            |score: f32| 0.4 * (cells * score.powi(dimension - 1)).min(pixels / score) * (-0.5 * score * score).exp();
        let is_allowed = |score: f32| {
            let found = known + scores.partition_point(|&other| other >= score * excess);
            expected(score) <= FALSE_SPOTS.0 + FALSE_SPOTS.1 * found as f32
        };
        (70..160).map(|step| 0.05 * step as f32).find(|&score| is_allowed(score)).unwrap_or(8.0)
    }

    /// Gives `spots` the noise that this search has measured at their seeds.
    pub fn with_noise(&self, mut spots: Vec<Spot>) -> Result<Vec<Spot>> {
        let pixels = spots.iter().map(|spot| self.model.pixel_of(spot)).listed();
        let probes = self.probe(self.model.canvas.device.upload(&pixels)?.read())?;
        spots.iter_mut().zip(probes).for_each(|(spot, probe)| spot.noise = self.excess * probe.noise);
        Ok(spots)
    }

    fn probe(&self, pixels: In<u32>) -> Result<Vec<PixelProbe>> {
        let device = self.model.canvas.device;
        let (response, drawing, mut probes) =
            (self.response.read(), self.model.drawing.read(), device.alloc(pixels.len())?);
        device.launch(
            pixels.len(),
            ProbePixels { pixels, response, noise: self.noise.view(), drawing, probes: probes.write() },
        )?;
        probes.to_vec()
    }
}

/// The median of heights that count by their squares, so that the many peaks of the noise count for little.
fn prominent(heights: impl Iterator<Item = f32>) -> f32 {
    let mut heights = heights.map(f64::from).listed();
    heights.sort_unstable_by(f64::total_cmp);
    let mut left = heights.iter().map(|height| height * height).sum::<f64>() / 2.0;
    let is_past_half = |height: &f64| {
        left -= height * height;
        left <= 0.0
    };
    heights.into_iter().find(is_past_half).unwrap_or(0.0) as f32
}
