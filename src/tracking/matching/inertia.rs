//! Particles that each keep a velocity of their own, as grains, droplets and swimmers do.
//!
//! A link is weighed over five frames: the one before gives the source's velocity, and the two after the target must
//! continue the step. A particle that has no velocity yet, or whose velocity leads nowhere, tries all targets round it,
//! and the later frames choose. This is the four-frame method of Ouellette, Xu and Bodenschatz (2006), with
//! probabilities in place of a search radius.

use super::association::Association;
use super::diffusion::own_steps;
use super::errors::{DENSITY_MARGIN, Errors, MissSample};
use super::kernels::*;
use super::partners::PartnerShare;
use crate::Result;
use crate::device::lists::*;
use crate::device::{Buffer, Device};
use crate::tracking::space::kernels::TreeView;
use crate::tracking::space::{Cloud, Tree, dot, minus, sample, times};

/// Each tries many steps, and this many show a motion that a tenth of them have.
const FIRST_STEP_SAMPLES: usize = 256;
/// In spacings. Wider errors let the third frame continue several of a source's steps by chance.
const WIDEST_FIRST_STEPS: f32 = 0.15;
/// These give the mean and the spread of the steps.
const STEP_SAMPLES: usize = 1024;

/// What is known of a pair of frames from those round it.
pub(in crate::tracking) struct Context<'a> {
    /// Empty, or one for each particle of the first frame; on the host and on the device.
    pub last_steps: &'a [LastStep],
    pub device_steps: Buffer<LastStep>,
    /// Up to two frames that follow, each with the time since the one before, over that of the pair.
    pub later: Vec<(&'a Tree, f32)>,
    /// The longest step.
    pub limit: f32,
}

impl Context<'_> {
    fn later_frame<'a>(&'a self, place: usize, any: &'a Tree) -> LaterFrame<'a> {
        let none = LaterFrame { tree: TreeView { count: 0, ..any.view() }, interval: 1.0 };
        self.later.get(place).map_or(none, |&(tree, interval)| LaterFrame { tree: tree.view(), interval })
    }
}

pub(in crate::tracking) struct Inertia {
    /// Of keeping the velocity.
    pub errors: Errors,
    /// Steps with their weights, if the later frames have shown them.
    first_steps: Vec<([f32; 3], f32)>,
}

/// The shares of partners among the sources without a last step, and among those with one.
pub(in crate::tracking) type InertialShares = [PartnerShare; 2];

impl Inertia {
    /// If the sources' last steps beat chance, with errors of at most `widest` spacings. They are not fitted if they
    /// cannot beat the log odds of a `rival`.
    pub fn of_last_steps(
        device: &Device,
        clouds: [&Cloud; 2],
        context: &Context,
        (widest, rival): (f32, f64),
    ) -> Result<Option<Self>> {
        if context.last_steps.is_empty() {
            return Ok(None);
        }
        let predictions = own_steps(device, clouds[0], context.device_steps.read())?;
        let sample = MissSample::take(device, clouds, predictions.read(), (device.alloc(0)?.read(), 0))?;
        let may_win = sample.most_log_odds() > rival;
        Ok(may_win.then(|| sample.search(widest)).flatten().map(|errors| Self { errors, first_steps: Vec::new() }))
    }

    /// If the third frame continues more steps from the sources than chance would.
    pub fn of_later_frames(
        device: &Device,
        [sources, targets]: [&Cloud; 2],
        context: &Context,
    ) -> Result<Option<Self>> {
        let stride = sources.len().div_ceil(FIRST_STEP_SAMPLES);
        let count = sources.len().div_ceil(stride);
        let mut samples = device.alloc(count * CANDIDATES)?;
        let sample = SampleFirstSteps {
            sources: sources.view(),
            targets: targets.view(),
            third: context.later_frame(0, targets.tree),
            limit: context.limit.powi(2),
            stride: stride as u32,
            samples: samples.write(),
        };
        device.launch(count, sample)?;
        let steps = samples.to_vec()?;
        let misses = |steps: &[FirstStep; CANDIDATES]| Misses {
            spacings: steps.map(|step| step.spacing),
            distances: steps.map(|step| step.miss),
        };
        let misses = steps.as_chunks().0.iter().map(misses).collect();
        let (weight, dimension) = (1.0 / targets.len().min(FIRST_STEPS as usize) as f32, targets.tree.dimension);
        let sample = MissSample { misses, weight, crowding: DENSITY_MARGIN, stride, dimension };
        Ok(sample.search(WIDEST_FIRST_STEPS).map(|errors| {
            let (share, likelihoods) = (errors.partner_share as f32, errors.likelihoods(dimension));
            let probabilities = sample.misses.iter().flat_map(|misses| {
                let odds = likelihoods(misses).map(|likelihood| share * weight * likelihood);
                odds.map(|own| own / (1.0 - share + odds.iter().sum::<f32>()))
            });
            Self { errors, first_steps: steps.iter().map(|first| first.step).zip(probabilities).collect() }
        }))
    }

    /// Without `shares`, the last steps alone are followed, and new particles are left to another motion.
    pub fn associate(
        &self,
        device: &Device,
        clouds @ [sources, targets]: [&Cloud; 2],
        context: &Context,
        shares: Option<&mut InertialShares>,
    ) -> Result<Association> {
        let ids = if shares.is_some() { sources.tree.ids.to_vec()? } else { Vec::new() };
        let last_step = |&id: &u32| context.last_steps.get(id as usize).filter(|last| last.confidence > 0.0);
        let known = sample(&ids, STEP_SAMPLES).filter_map(last_step).map(|last| (last.step, last.confidence));
        let steps = if self.first_steps.is_empty() { &known.collect() } else { &self.first_steps };
        let later = |place| context.later_frame(if shares.is_some() { place } else { usize::MAX }, targets.tree);

        let mut association = Association::new(device, sources.len())?;
        let find = FindInertialCandidates {
            search: CandidateSearch::new(clouds, &self.errors, context.limit),
            source_ids: sources.tree.ids.read(),
            last_steps: context.device_steps.read(),
            new_steps: self.new_steps(steps, targets.tree.dimension),
            starts_tracks: shares.is_some(),
            third: later(0),
            fourth: later(1),
            partner_share: self.errors.partner_share as f32,
            candidates: association.candidates.write(),
        };
        device.launch(sources.len(), find)?;
        association.prior_odds = self.errors.prior_odds(clouds);
        if let Some(shares) = shares {
            let classes = ids.iter().map(|id| usize::from(last_step(id).is_some())).listed();
            association.estimate_odds(device, &classes, shares, targets.len(), DENSITY_MARGIN)?;
        }
        association.decide(device, targets.len())?;
        Ok(association)
    }

    /// A new particle moves like these steps. Few of them say little, so no step at all counts as one more in the spread.
    fn new_steps(&self, steps: &[([f32; 3], f32)], dimension: usize) -> NewSteps {
        let steps = steps.iter().map(|&(step, weight)| (step.map(f64::from), f64::from(weight)));
        let total = steps.clone().map(|(_, weight)| weight).sum::<f64>().max(f64::MIN_POSITIVE);
        let mean = steps.clone().fold([0.0; 3], |sum, (step, weight)| minus(sum, times(step, -weight / total)));
        let square = |(step, weight)| weight * dot(minus(step, mean), minus(step, mean));
        let variance = steps.chain([([0.0; 3], 1.0)]).map(square).sum::<f64>() / (total + 1.0) / dimension as f64;
        let spread = Errors { scale: (variance.sqrt() as f32).max(self.errors.scale), ..Errors::USUAL };
        NewSteps { mean: mean.map(|length| length as f32), spread: spread.student_t(dimension) }
    }
}
