//! The nearest assignment, for particles that diffuse, are stuck, or each keep to a velocity of their own.
//!
//! A sample of the distances to the nearest targets gives the step's spread, the share of particles that have a link,
//! and the odds against two unrelated frames.

use super::kernels::{GuessNearest, Habit, Nearest, SampleNearest, Winner};
use super::{Contest, Rules};
use crate::Result;
use crate::device::{Buffer, Device, In};
use crate::tracking::space::{Cloud, median, per_spacing};

const SAMPLES: usize = 1024;
const MATCHED: [f64; 6] = [0.03, 0.1, 0.3, 0.6, 0.85, 0.95];

/// Gaussian steps around each particle's place, or around where its habit leads.
pub(in crate::tracking) struct Diffusion<'a> {
    habits: In<'a, Habit>,
    sigma: f64,
    matched: f64,
    /// Against chance, over all particles.
    pub log_odds: f64,
}

impl<'a> Diffusion<'a> {
    /// The likeliest spread of at most `widest` spacings, if it beats chance. `habits` may be empty.
    pub fn estimate(
        device: &Device,
        sources: &Cloud,
        habits: In<'a, Habit>,
        targets: &Cloud,
        widest: f64,
    ) -> Result<Option<Self>> {
        let stride = sources.len().div_ceil(SAMPLES);
        let mut samples = device.alloc(sources.len().div_ceil(stride))?;
        let count = samples.len();
        let sample = SampleNearest {
            sources: sources.tree.view(),
            source_ids: sources.tree.ids.read(),
            habits,
            targets: targets.view(),
            stride: stride as u32,
            samples: samples.write(),
        };
        device.launch(count, sample)?;
        let samples = samples.to_vec()?;

        let spacing = median(samples.iter().map(|sample| sample.spacings[0].into()));
        let best_of = |sigmas: &mut dyn Iterator<Item = f64>| {
            let fits = sigmas.map(|sigma| (sigma, best_share(&samples, sigma, targets.tree.dimension)));
            fits.max_by(|a, b| a.1.1.total_cmp(&b.1.1)).unwrap_or_default()
        };
        let (rough, _) = best_of(&mut (0..8).map(|halvings| widest * spacing / f64::from(1 << halvings)));
        let near = [0.7, 0.8, 0.9, 1.0, 1.12, 1.25, 1.4].map(|factor| (rough * factor).min(widest * spacing));
        let (sigma, (matched, log_odds)) = best_of(&mut near.into_iter());
        // The second term allows for errors in the density, which a wide spread feels.
        let is_real = log_odds > (4 + count).min(10) as f64 + 0.12 * matched * count as f64;
        Ok(is_real.then_some(Self { habits, sigma, matched, log_odds: log_odds * stride as f64 }))
    }

    pub fn has_habits(&self) -> bool {
        self.habits.len() > 0
    }

    /// Among particles with habits, one without may `wander` about this far.
    pub fn winners(
        &self,
        device: &Device,
        sources: &Cloud,
        targets: &Cloud,
        wander: f64,
        limit: f32,
    ) -> Result<Buffer<Winner>> {
        let (source_ids, mut guesses) = (sources.tree.ids.read(), device.alloc(2 * sources.len())?);
        let (sigma, unknown_sigma) = (self.sigma as f32, self.sigma.max(0.7 * wander) as f32);
        let guess = GuessNearest { source_ids, habits: self.habits, sigma, unknown_sigma, guesses: guesses.write() };
        device.launch(sources.len(), guess)?;
        Contest::once(device, sources, guesses.read(), targets, Rules::decisive(40, self.matched as f32, limit))
    }
}

/// The likeliest share of particles that have a link, and its log odds.
fn best_share(samples: &[Nearest], sigma: f64, dimension: usize) -> (f64, f64) {
    let peak = 1.0 / (per_spacing(dimension) * std::f64::consts::TAU.powf(dimension as f64 / 2.0));
    let likelihood = |sample: &Nearest| {
        let exponents = sample.distances.iter().map(|&squared| f64::from(squared) / (2.0 * sigma * sigma));
        let near = exponents.zip(sample.spacings).take_while(|&(exponent, _)| exponent < 25.0);
        let room = |spacing: f32| (f64::from(spacing) / sigma).min(1e3).powi(dimension as i32);
        peak * near.map(|(exponent, spacing)| room(spacing) * (-exponent).exp()).sum::<f64>()
    };
    let likelihoods = Vec::from_iter(samples.iter().map(likelihood));
    let log_odds = |matched: f64| {
        // One logarithm for many factors is quicker.
        let product =
            |some: &[f64]| some.iter().map(|likelihood| 1.0 - matched + matched * likelihood).product::<f64>();
        likelihoods.chunks(16).map(|some| product(some).ln()).sum::<f64>()
    };
    MATCHED
        .map(|matched| (matched, log_odds(matched)))
        .into_iter()
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .unwrap_or_default()
}
