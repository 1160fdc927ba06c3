//! How far predictions miss, and how many sources have a partner.
//!
//! A sample of the distances from predictions to their nearest targets is a mixture: of partners, whose distances follow
//! Student's t, and of targets that lie there by chance. The likeliest mixture gives the scale, the tails, the share of
//! partners, and the odds against two unrelated frames.

use std::array::from_fn;

use super::kernels::{CANDIDATES, Misses, Prediction, SHARPEST, SampleMisses, StudentT};
use super::partners::{likeliest_share, log_odds, prior_odds};
use crate::Result;
use crate::device::{Device, In};
use crate::tracking::space::{Cloud, median, per_spacing, sample, within_a_spacing};

/// These give a scale to 2%. The first few hundred do for a rough search.
const SAMPLES: usize = 1024;
const ROUGH_SAMPLES: usize = 256;
/// The rough search halves the scale this often, with the usual tails.
const HALVINGS: i32 = 8;
/// Below these log odds it ends there.
const PROMISING: f64 = 1.0;
/// For errors that have not been measured.
const USUAL_FREEDOM: u32 = 6;
/// The fine search tries the heaviest tails that have a variance, middling ones, and nearly a Gaussian's.
const FREEDOMS: [u32; 3] = [3, 8, 40];
const FINE_SCALES: [f32; 10] = [0.66, 0.75, 0.84, 0.92, 1.0, 1.09, 1.19, 1.3, 1.45, 1.6];
/// Light tails lose the rare long steps that a small sample has missed, so each step towards them must gain these log odds.
const LIGHT_TAIL_COST: f64 = 1.0;
/// With the usual tails, one partner in 350 lies beyond this many sigmas. Heavier tails widen it.
const GATE: f32 = 6.0;
/// To beat chance, a motion needs these log odds and one more for each source, up to the second: the search has tried
/// many scales.
const SIGNIFICANT: (usize, usize) = (4, 10);
/// Even a corrected density may be too low by this factor.
pub(super) const DENSITY_MARGIN: f32 = 1.12;
/// In measuring the density, a shell counts as at most this many times the room of one target, since a prediction may lie
/// out of view; and the spacings count as right as if this many sources had shown it.
const WIDEST_SHELL: f32 = 3.0;
const TRUST_IN_SPACINGS: f32 = 8.0;

#[derive(Clone, Copy)]
pub(in crate::tracking) struct Errors {
    /// Multiplies the sigma of each prediction.
    pub scale: f32,
    /// Of Student's t. The more, the nearer it is to a Gaussian.
    pub freedom: u32,
    pub partner_share: f64,
    /// Against chance, over all sources.
    pub log_odds: f64,
}

impl Errors {
    /// For predictions whose sigma is right.
    pub const USUAL: Self = Self { scale: 1.0, freedom: USUAL_FREEDOM, partner_share: 0.5, log_odds: 0.0 };

    pub fn student_t(&self, dimension: usize) -> StudentT {
        let freedom = self.freedom as f32;
        // The ratio of gamma functions in 3D, to within 0.3%.
        let factor = if dimension == 2 { 1.0 } else { 1.0 + 0.72 / freedom };
        let peak = factor / std::f32::consts::TAU.powf(dimension as f32 / 2.0);
        StudentT { scale: self.scale, freedom, peak, gate: GATE * (USUAL_FREEDOM as f32 / freedom).max(1.0) }
    }

    pub fn prior_odds(&self, [sources, targets]: [&Cloud; 2]) -> f32 {
        prior_odds(self.partner_share, self.partner_share * sources.len() as f64 / targets.len() as f64)
    }

    /// The likelihood of each target, as `likelihood_of` in `kernels/tracking/candidates.h` has it.
    pub(super) fn likelihoods(&self, dimension: usize) -> impl Fn(&Misses) -> [f32; CANDIDATES] {
        let StudentT { scale, freedom, peak, gate } = self.student_t(dimension);
        let (peak, power) = (peak / per_spacing(dimension) as f32, self.freedom + dimension as u32);
        move |misses| {
            let squares = misses.distances.map(|distance| distance / (scale * scale));
            if !squares.iter().any(|&miss| miss < gate * gate) {
                return [0.0; CANDIDATES];
            }
            let rooms = powers(misses.spacings.map(|spacing| (spacing / scale).min(SHARPEST)), dimension as u32);
            let falls = powers(squares.map(|miss| (1.0 + miss / freedom).sqrt()), power);
            let all: [f32; CANDIDATES] = from_fn(|n| peak * rooms[n] / falls[n]);
            from_fn(|n| if squares[n] < gate * gate { all[n] } else { 0.0 })
        }
    }
}

/// Unlike `powi`, this works on all at once.
#[inline]
fn powers(mut bases: [f32; CANDIDATES], mut exponent: u32) -> [f32; CANDIDATES] {
    let mut products = [1.0; CANDIDATES];
    while exponent > 0 {
        if exponent % 2 == 1 {
            products = from_fn(|n| products[n] * bases[n]);
        }
        (bases, exponent) = (bases.map(|base| base * base), exponent / 2);
    }
    products
}

/// The misses of a few sources at a time, turned round: first the nearest target of each, then the second, and so on.
/// The later ones are then mostly all beyond the gate, and cost next to nothing.
struct ByRank {
    blocks: Vec<[Misses; CANDIDATES]>,
    sources: usize,
}

impl ByRank {
    fn of(misses: &[Misses]) -> Self {
        let turned = |some: &[Misses]| {
            let source = |n: usize| &some[n.min(some.len() - 1)];
            from_fn(|rank| Misses {
                distances: from_fn(|n| source(n).distances[rank]),
                spacings: from_fn(|n| source(n).spacings[rank]),
            })
        };
        Self { blocks: misses.chunks(CANDIDATES).map(turned).collect(), sources: misses.len() }
    }

    /// For each source, the `likelihoods` of all its targets together.
    fn summed(&self, likelihoods: impl Fn(&Misses) -> [f32; CANDIDATES], weight: f32) -> Vec<f32> {
        let mut sums = vec![[0.0; CANDIDATES]; self.blocks.len()];
        for (sums, block) in sums.iter_mut().zip(&self.blocks) {
            for misses in block {
                sums.iter_mut().zip(likelihoods(misses)).for_each(|(sum, likelihood)| *sum += likelihood);
            }
        }
        sums.as_flattened()[..self.sources].iter().map(|sum| weight * sum).collect()
    }
}

pub(in crate::tracking) struct MissSample {
    pub(super) misses: Vec<Misses>,
    /// The prior probability of each of a source's targets, if they have not come from one prediction.
    pub(super) weight: f32,
    /// How many times too high the likelihoods may be.
    pub crowding: f32,
    /// How many sources each stands for.
    pub(super) stride: usize,
    pub(super) dimension: usize,
}

impl MissSample {
    /// The arguments are those of [`SampleMisses`].
    pub fn take(
        device: &Device,
        [sources, targets]: [&Cloud; 2],
        predictions: In<Prediction>,
        (states, wanted): (In<u8>, u8),
    ) -> Result<Self> {
        let stride = sources.len().div_ceil(SAMPLES);
        let mut samples = device.alloc(sources.len().div_ceil(stride))?;
        let count = samples.len();
        let sample = SampleMisses {
            sources: sources.tree.view(),
            predictions,
            states,
            wanted: wanted.into(),
            targets: targets.view(),
            stride: stride as u32,
            samples: samples.write(),
        };
        device.launch(count, sample)?;
        let mut misses = samples.to_vec()?;
        misses.retain(|misses| misses.spacings[0] > 0.0);
        let dimension = targets.tree.dimension;
        Ok(Self { crowding: DENSITY_MARGIN * crowding(&misses, dimension), misses, weight: 1.0, stride, dimension })
    }

    /// Of the targets, in sigmas.
    fn spacing(&self) -> f32 {
        median(self.misses.iter().map(|misses| misses.spacings[0].into()).filter(|&spacing| spacing > 0.0)) as f32
    }

    /// Log odds that no errors reach: those if each target had the scale and the tails that suit it best. For any tails,
    /// that scale is its distance over the root of the dimension.
    pub fn most_log_odds(&self) -> f64 {
        /// It covers the rounding of floats.
        const MARGIN: f32 = 1.001;
        let (dimension, mut at_best, mut sharpest) = (self.dimension as f32, 0f32, 0f32);
        for freedom in FREEDOMS {
            let StudentT { peak, freedom, .. } = Errors { freedom, ..Errors::USUAL }.student_t(self.dimension);
            let peak = MARGIN * self.weight * peak / per_spacing(self.dimension) as f32;
            let fall = (1.0 + dimension / freedom).powf((freedom + dimension) / 2.0);
            at_best = at_best.max(peak * dimension.powf(dimension / 2.0) / fall);
            sharpest = sharpest.max(peak * SHARPEST.powf(dimension));
        }
        let most = |misses: &Misses| {
            let rooms = powers(from_fn(|n| misses.spacings[n] / misses.distances[n].sqrt()), self.dimension as u32);
            rooms.iter().map(|room| (at_best * room).min(sharpest)).sum::<f32>().max(1.0)
        };
        log_odds(&Vec::from_iter(self.misses.iter().map(most)), 1.0) * self.stride as f64
    }

    /// The likeliest errors with a scale of at most `widest` spacings, if they beat chance.
    pub fn search(&self, widest: f32) -> Option<Errors> {
        let few = ByRank::of(&Vec::from_iter(sample(&self.misses, ROUGH_SAMPLES).copied()));
        let (widest, all) = (widest * self.spacing(), ByRank::of(&self.misses));
        let rough =
            (0..HALVINGS).filter(|_| widest > 0.0).map(|n| self.fit(&few, widest / 2f32.powi(n), USUAL_FREEDOM));
        let rough =
            rough.max_by(|a, b| a.log_odds.total_cmp(&b.log_odds)).filter(|rough| rough.log_odds > PROMISING)?;
        let errors = self.likeliest_for(&all, &FINE_SCALES.map(|factor| (factor * rough.scale).min(widest)), &FREEDOMS);
        debug_assert!(errors.log_odds <= self.most_log_odds());
        let cautious = self.fit_weighted(&all, errors.scale, errors.freedom, self.weight / self.crowding);
        (cautious.log_odds > (SIGNIFICANT.0 + self.misses.len()).min(SIGNIFICANT.1) as f64).then_some(errors)
    }

    /// Both lists ascend.
    pub fn likeliest(&self, scales: &[f32], freedoms: &[u32]) -> Errors {
        self.likeliest_for(&ByRank::of(&self.misses), scales, freedoms)
    }

    /// Lighter tails need a wider scale, and the odds have one peak, so few pairs are tried.
    fn likeliest_for(&self, misses: &ByRank, scales: &[f32], freedoms: &[u32]) -> Errors {
        let (mut best, mut place) = (Errors { log_odds: f64::NEG_INFINITY, ..Errors::USUAL }, 0);
        for &freedom in freedoms {
            let mut errors = self.fit(misses, scales[place], freedom);
            let wider = scales[place + 1..].iter().map(|&scale| self.fit(misses, scale, freedom));
            for next in wider {
                if next.log_odds <= errors.log_odds {
                    break;
                }
                (errors, place) = (next, place + 1);
            }
            if errors.log_odds <= best.log_odds + LIGHT_TAIL_COST {
                break;
            }
            best = errors;
        }
        Errors { log_odds: best.log_odds * self.stride as f64, ..best }
    }

    fn fit(&self, misses: &ByRank, scale: f32, freedom: u32) -> Errors {
        self.fit_weighted(misses, scale, freedom, self.weight)
    }

    fn fit_weighted(&self, misses: &ByRank, scale: f32, freedom: u32, weight: f32) -> Errors {
        let errors = Errors { scale, freedom, ..Errors::USUAL };
        let likelihoods = misses.summed(errors.likelihoods(self.dimension), weight);
        let partner_share = likeliest_share(&likelihoods);
        Errors { partner_share, log_odds: log_odds(&likelihoods, partner_share), ..errors }
    }
}

/// Spacings come from wide neighbourhoods, which miss that targets cluster, and which reach out of a small frame. The shell
/// between the two nearest targets shows the true density, and this is its ratio to theirs.
fn crowding(misses: &[Misses], dimension: usize) -> f32 {
    let shells = misses.iter().filter(|misses| misses.spacings[1] > 0.0).map(|misses| {
        let [inner, outer] = [0, 1].map(|n| (misses.distances[n].sqrt() / misses.spacings[0]).powi(dimension as i32));
        (within_a_spacing(dimension) as f32 * (outer - inner)).min(WIDEST_SHELL) / (1.0 - (-WIDEST_SHELL).exp())
    });
    let (sum, count) = shells.fold((TRUST_IN_SPACINGS, TRUST_IN_SPACINGS), |(sum, n), shell| (sum + shell, n + 1.0));
    (count / sum).max(1.0)
}
