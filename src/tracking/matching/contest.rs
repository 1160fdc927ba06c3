//! Competition for targets.
//!
//! Each particle takes the few targets nearest to its guesses. Belief propagation, as Williams and Lau (2014) use it
//! for data association, then gives probabilities under which a target has at most one source.

use super::kernels::{Bid, BidView, FindRivals, Guess, PickWinners, RIVALS, Rival, Tails, Winner};
use crate::Result;
use crate::device::{Buffer, Device, In};
use crate::tracking::space::Cloud;

#[derive(Clone, Copy)]
pub(in crate::tracking) struct Rules {
    /// Of Student's t. The more, the nearer it is to a Gaussian.
    pub freedom: u32,
    /// The odds of a link whose target fits no better than a random one.
    pub prior_odds: f32,
    pub sweeps: usize,
    /// The longest step.
    pub limit: f32,
}

impl Rules {
    /// For final links, when the share `matched` of the particles have one.
    pub fn decisive(freedom: u32, matched: f32, limit: f32) -> Self {
        Self { freedom, prior_odds: matched / (1.0 - matched).powi(2), sweeps: 6, limit }
    }

    fn tails(&self, dimension: usize) -> Tails {
        let freedom = self.freedom as f32;
        // The ratio of gamma functions in 3D, to within 0.1%.
        let factor = if dimension == 2 { 1.0 } else { 1.0 + 0.72 / freedom };
        Tails { freedom, peak: factor / std::f32::consts::TAU.powf(dimension as f32 / 2.0) }
    }
}

pub(in crate::tracking) struct Contest {
    pub rivals: Buffer<Rival>,
    bids: Buffer<f32>,
    pub winners: Buffer<Winner>,
}

impl Contest {
    pub fn new(device: &Device, sources: usize) -> Result<Self> {
        let (rivals, bids) = (device.alloc(sources * RIVALS)?, device.alloc(sources * RIVALS)?);
        Ok(Self { rivals, bids, winners: device.alloc(sources)? })
    }

    /// The winners of a contest that is held once.
    pub fn once(
        device: &Device,
        sources: &Cloud,
        guesses: In<Guess>,
        targets: &Cloud,
        rules: Rules,
    ) -> Result<Buffer<Winner>> {
        let mut contest = Self::new(device, sources.len())?;
        contest.hold(device, device.all_ones(sources.len())?.read(), sources, guesses, targets, rules)?;
        Ok(contest.winners)
    }

    /// Finds new rivals for the particles whose guesses were stale, and new winners for all.
    pub fn hold(
        &mut self,
        device: &Device,
        is_stale: In<u8>,
        sources: &Cloud,
        guesses: In<Guess>,
        targets: &Cloud,
        rules: Rules,
    ) -> Result<()> {
        let find = FindRivals {
            is_stale,
            places: sources.tree.places.read(),
            spacings: sources.spacings.read(),
            guesses,
            targets: targets.view(),
            tails: rules.tails(targets.tree.dimension),
            limit: rules.limit.powi(2),
            rivals: self.rivals.write(),
        };
        device.launch(sources.len(), find)?;

        let (rivals, prior_odds, mut totals) = (self.rivals.read(), rules.prior_odds, device.alloc(0)?);
        for _ in 0..rules.sweeps {
            let (last, mut next) =
                (BidView { rivals, prior_odds, totals: totals.read() }, device.zeros(targets.len())?);
            device.launch(sources.len(), Bid { last, bids: self.bids.write(), totals: next.write() })?;
            totals = next;
        }
        let last = BidView { rivals, prior_odds, totals: totals.read() };
        device.launch(sources.len(), PickWinners { last, bids: self.bids.read(), winners: self.winners.write() })
    }
}
