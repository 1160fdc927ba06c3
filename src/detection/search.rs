//! Finding spots: the persistent maxima of a band of scales that noise cannot account for.

use super::artefacts::{Artefacts, Troughs, ceiling};
use super::kernels::{Missing, PixelProbe, ProbePixels};
use super::model::Model;
use super::noise::Noise;
use super::peaks::persistent_maxima;
use super::raster::{Widths, scaled};
use super::significance::{LOWEST_SCORE, Spread, least_score};
use super::spots::Spots;
use super::spots::kernels::NoteNoise;
use super::statistics::{Ranked, quantile};
use crate::Result;
use crate::device::lists::*;
use crate::device::{Buffer, In, Pooled};
use crate::progress::Run;

/// Two blurs, in particle widths, whose difference is searched.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Band(f32, f32);

impl Band {
    fn sought_in(self, model: &Model) -> Widths {
        let least = if self == MATCHED && !model.is_full() { LEAST_SOUGHT } else { 0.0 };
        model.population.widths.map(|width| width.max(least))
    }
}

/// Parts close neighbours.
pub(super) const SHARP: Band = Band(0.7, 1.2);
/// Shows faint particles best.
pub(super) const MATCHED: Band = Band(1.0, 3.0);

/// The least persistence, in standard deviations of the noise. Noise puts lower bumps on the flanks of particles.
const LEAST_PERSISTENCE: f32 = 2.5;
/// Passes below so many count as 0, so that few pixels need be searched. A peak of 4 persists over such a pass anyway.
const LOWEST_PASS: f32 = 1.5;
/// A peak that rises by less of its height above a saddle is a bump on a ridge or on a flat top.
const LEAST_RELIEF: f32 = 0.1;
/// A peak below this share of the spots drawn at its place, or of the median spot, comes of their not being Gaussians.
const LEAST_SHARES: (f32, f32) = (0.5, 0.04);
/// In a dense image the noise cannot be measured until most particles have been taken away. So the first search takes
/// the peaks above this share of a prominent one.
const DENSE_SHARE: f32 = 0.15;
/// The second of those where there are artefacts, since compression puts ripples round each particle.
const RIPPLE_SHARE: f32 = 0.15;
/// The share of the pixels whose noise is lower than that of a quiet one.
const QUIET_SHARE: f32 = 0.01;
/// Faint particles are sought at this width at least, in pixels, unless the image is full. That costs the smallest a
/// tenth of their score, and finds their blurred fellows.
const LEAST_SOUGHT: f32 = 0.75;

/// Which peaks are taken.
#[derive(Clone, Copy)]
pub(super) enum Threshold {
    /// Those whose persistence is above this, in greys.
    Given(f32),
    /// Those that neither noise nor artefacts explain.
    Measured(Artefacts),
}

/// A band of what the model leaves, scaled so that a usual particle keeps its height.
pub(super) struct Search<'m, 'a> {
    model: &'m Model<'a>,
    noise: &'m Noise<'m>,
    band: Band,
    response: Buffer<f32>,
    /// From a pixel's noise to that of the response, were it independent from pixel to pixel.
    gain: f32,
    spread: Spread,
    /// The noise of a quiet pixel.
    quiet: f32,
    threshold: Threshold,
    troughs: Troughs,
}

pub(super) struct Found<'a> {
    pub spots: Spots<'a>,
    /// How many more peaks stood out from the noise, but not from the artefacts.
    pub artefacts: usize,
}

impl<'m, 'a> Search<'m, 'a> {
    pub fn new(model: &'m Model<'a>, noise: &'m Noise<'m>, band: Band, threshold: Threshold) -> Result<Self> {
        let (raster, residual, usual) = (model.raster, model.residual(true)?, model.population.widths);
        let [fine, coarse] = [band.0, band.1].map(|factor| scaled(band.sought_in(model), factor));
        let scale = 1.0 / (raster.spot_gain(usual, fine) - raster.spot_gain(usual, coarse));
        let mut response = raster.blur(&residual, fine, Missing::Zero)?;
        raster.mix(&mut response, [scale, -scale], &raster.blur(&residual, coarse, Missing::Zero)?, f32::MIN)?;
        let gain = scale * raster.noise_gain(fine, coarse);
        let (spread, quiet, troughs) = Default::default();
        let mut search = Self { model, noise, band, response, gain, spread, quiet, threshold, troughs };

        let probes = search.probe(raster.sample()?.read())?;
        search.spread = Spread::of(probes.iter().map(|probe| search.score(probe)).listed(), model.is_full());
        search.quiet = quantile(&mut probes.iter().map(|probe| probe.noise).listed(), QUIET_SHARE);
        if matches!(threshold, Threshold::Measured(Artefacts::Possible | Artefacts::Present)) {
            search.troughs = search.find_troughs()?;
        }
        Ok(search)
    }

    fn score(&self, probe: &PixelProbe) -> f32 {
        probe.response / (self.gain * probe.noise)
    }

    fn find_troughs(&self) -> Result<Troughs> {
        let (raster, margin) = (self.model.raster, LOWEST_SCORE * self.spread.sure * self.gain);
        let pixels = self.noise.extrema_beyond(margin, raster, 1, &self.response)?;
        let usual = self.model.population.widths;
        let extrema = Spots::seeded(raster, self.probe_on_device(pixels.read())?.read(), usual)?;
        Troughs::among(&extrema, self.gain, &self.model.spots, usual)
    }

    pub fn run(&self, run: &mut Run) -> Result<Found<'a>> {
        let [floor, least] = match self.threshold {
            Threshold::Given(persistence) => [0.0, persistence],
            _ => [LOWEST_PASS * self.deviation(), LEAST_PERSISTENCE * self.spread.sure]
                .map(|it| it * self.gain * self.quiet),
        };
        if self.is_exhausted()? {
            return Ok(Found { spots: Spots::of(self.model.raster, &[])?, artefacts: 0 });
        }
        let found = persistent_maxima(run, (&self.response, self.model.raster.grid), floor, least)?;
        let probes = self.probe(run.device.upload(&found.vertices)?.read())?;
        let mut peaks = with_room(probes.len());
        for (probe, persistence) in probes.iter().zip(found.persistence) {
            if persistence > LEAST_RELIEF * probe.response && probe.response > LEAST_SHARES.0 * probe.drawn {
                peaks.push(PixelProbe { response: probe.response.max(1.0), persistence, ..*probe });
            }
        }
        let artefacts =
            if matches!(self.threshold, Threshold::Given(_)) { 0 } else { self.keep_significant(&mut peaks)? };
        peaks.iter_mut().for_each(|peak| peak.noise *= self.deviation());
        let (raster, usual) = (self.model.raster, self.model.population.widths);
        Ok(Found { spots: Spots::seeded(raster, run.device.lend_values(&peaks)?.read(), usual)?, artefacts })
    }

    /// Whether no peak is left that could be taken. That is known sooner than the peaks' persistence.
    fn is_exhausted(&self) -> Result<bool> {
        if self.band == SHARP || self.model.is_full() || matches!(self.threshold, Threshold::Given(_)) {
            return Ok(false);
        }
        let (raster, deviation) = (self.model.raster, self.spread.deviation);
        let pixels = self.noise.extrema_beyond(LOWEST_SCORE * deviation * self.gain, raster, 1, &self.response)?;
        let probes = self.probe(pixels.read())?;
        let peaks = probes.iter().filter(|probe| probe.response > LEAST_SHARES.0 * probe.drawn);
        let scores = Ranked::new(peaks.map(|probe| self.score(probe)));
        Ok(scores.reaching(deviation * least_score(self.model, self.blur(), &scores, deviation)) == 0)
    }

    /// The finer of the band's two.
    fn blur(&self) -> Widths {
        scaled(self.band.sought_in(self.model), self.band.0)
    }

    /// The factor on a pixel's noise. In the first search, whatever may be particles is left out of it.
    fn deviation(&self) -> f32 {
        if self.band == SHARP { self.spread.sure } else { self.spread.deviation }
    }

    /// Returns how many went as artefacts.
    fn keep_significant(&self, peaks: &mut Vec<PixelProbe>) -> Result<usize> {
        let (Spread { deviation, is_dense, .. }, model, device) = (self.spread, self.model, self.model.raster.device);
        let (scores, blur) = (Ranked::on(device, peaks.iter().map(|peak| self.score(peak)))?, self.blur());
        let white = least_score(model, blur, &scores, deviation.min(1.0));
        let high = deviation * least_score(model, blur, &scores, deviation);
        let low = high.min(deviation.min(1.0) * white);
        let bulk = match is_dense && self.band == SHARP {
            true => DENSE_SHARE * prominent(&Ranked::on(device, peaks.iter().map(|peak| peak.response))?),
            false => f32::INFINITY,
        };
        let has_ripples = matches!(self.threshold, Threshold::Measured(Artefacts::Present));
        let faintest = model.spots.median_height()? * if has_ripples { RIPPLE_SHARE } else { LEAST_SHARES.1 };
        peaks.retain(|peak| {
            let noise = self.gain * peak.noise;
            let least = bulk.clamp(low * noise, high * noise);
            peak.response >= least.max(faintest) && peak.persistence * white >= LEAST_PERSISTENCE * least
        });
        let (significant, tail) = (peaks.len(), self.troughs.least_score(&scores, model.spots.len(), high));
        peaks.retain(|peak| self.score(peak) >= tail || peak.response > ceiling(peak.noise, self.noise.floor.rounding));
        Ok(significant - peaks.len())
    }

    /// The model's spots, with the noise that this search has measured at their seeds.
    pub fn spots_with_noise(&self) -> Result<Spots<'a>> {
        let (raster, count) = (self.model.raster, self.model.spots.len());
        let (mut list, grid) = (raster.device.resized(&self.model.spots.list, count)?, raster.grid.view());
        let note = NoteNoise { grid, noise: self.noise.view(), factor: self.deviation(), spots: list.write() };
        raster.device.launch(count, note).map(|()| Spots { raster, list })
    }

    fn probe(&self, pixels: In<u32>) -> Result<Pooled<PixelProbe>> {
        self.model.raster.device.fetch(self.probe_on_device(pixels)?)
    }

    fn probe_on_device(&self, pixels: In<u32>) -> Result<Buffer<PixelProbe>> {
        let (device, grid, noise) = (self.model.raster.device, self.model.raster.grid.view(), self.noise.view());
        let (response, drawing) = (self.response.read(), self.model.drawing.read());
        let mut probes = device.alloc(pixels.len())?;
        device.launch(pixels.len(), ProbePixels { grid, pixels, response, noise, drawing, probes: probes.write() })?;
        Ok(probes)
    }
}

/// The median of heights that count by their squares, so that the many peaks of the noise count for little.
fn prominent(heights: &Ranked) -> f32 {
    let mut rising = heights.0.iter().rev().copied().map(f64::from);
    let mut left = rising.clone().map(|height| height * height).sum::<f64>() / 2.0;
    let is_past_half = |height: &f64| {
        left -= height * height;
        left <= 0.0
    };
    rising.find(is_past_half).unwrap_or(0.0) as f32
}
