//! Growing a map: votes or histograms seed it, and it predicts, associates and locks until it settles.

use super::kernels::*;
use super::map::{Map, from_fixed};
use super::pooling::{FEW_PARTNERS, Pooling};
use super::{histogram, search};
use crate::Result;
use crate::device::kernels::LARGE_GROUP;
use crate::device::{Buffer, Device};
use crate::progress::Run;
use crate::tracking::matching::kernels::CandidateSearch;
use crate::tracking::matching::{Association, Errors, FINAL_SWEEPS, MissSample};
use crate::tracking::space::Cloud;
use crate::tracking::space::kernels::NEIGHBOURS;

/// The search ends once this share of the particles is locked or leaves the view. The map reaches most of the others.
const COVERED: f64 = 0.97;
/// A round of seeds bears fruit if it locks this many more particles, and this share of all.
const FRUITFUL: (usize, f64) = (20, 0.005);
/// If there is little left to find, this many fruitless rounds in a row end the search.
const FEW_ROUNDS: usize = 2;
/// The share of partners until links show it.
const FIRST_SHARE: f64 = 0.8;
/// A map that has most of the frame, and a frontier of less than this share of it, ends where the view does.
const SHORT_FRONTIER: f64 = 0.02;
/// Fewer trusted links say nothing of the noise and of the share.
const FEWEST_MEASURED: u64 = 20;
/// The map grows by several spacings a pass, so this crosses any frame.
const MOST_PASSES: usize = 2000;
/// For so many passes after the first seeds, the residuals and with them all predictions change even where no link does.
const FIRST_PASSES: usize = 3;
/// A map has settled if no more than one link in this many changes.
const SETTLED: u64 = 500;
/// It has stalled after this many passes that each lock no more than this many particles, and one in this many.
const STALLED: (usize, u64, u64) = (3, 2, 1000);
/// Sweeps of belief propagation while it grows, when doubtful links matter little.
const GROWING_SWEEPS: usize = 4;
const FINAL_PASSES: usize = 3;
/// The errors that the final predictions may have. Their sigmas are about right, and a map fails here and there, so the
/// tails are never a Gaussian's.
const FINAL_SCALES: [f32; 7] = [0.64, 0.72, 0.8, 0.9, 1.0, 1.1, 1.2];
const FINAL_FREEDOMS: [u32; 2] = [6, 12];
/// An island is no chance if its log odds pass this many times the logarithm of the number of particles: the more there
/// are, the more tries chance has.
const ISLAND_EVIDENCE: f32 = 11.0;

/// How hard a flow is sought.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    NearVotes,
    AllVotes,
    Histograms,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    Growing,
    Finishing,
}
/// So many tallies are cleared at once. With small frames, the calls of the driver take longer than the kernels.
const TALLIES: usize = 16;

/// The links of one coherent motion.
pub(in crate::tracking) struct Flow {
    pub association: Association,
    pub log_odds: f64,
}

pub(super) struct Growth<'a> {
    map: Map<'a>,
    targets: &'a Cloud<'a>,
    patterns: Buffer<f32>,
    limit: f32,
    association: Association,
    evidence: Buffer<Evidence>,
    states: Buffer<u8>,
    is_stale: Buffer<u8>,
    /// Its share of partners is that among the locked particles that stay in view.
    errors: Errors,
    tally: Tally,
    /// Room for the next ones, and how many there have been.
    tallies: Buffer<Tally>,
    tallied: usize,
    /// As the tally had it before islands were last dropped.
    frontier: u64,
    passes: usize,
}

impl<'a> Growth<'a> {
    pub fn new(device: &Device, sources: &'a Cloud<'a>, targets: &'a Cloud<'a>, limit: f32) -> Result<Self> {
        let count = sources.len();
        Ok(Self {
            patterns: targets.patterns(device)?,
            map: Map::new(device, sources, device.zeros(count)?)?,
            targets,
            limit,
            association: Association::new(device, count)?,
            evidence: device.zeros(count)?,
            states: device.zeros(count)?,
            is_stale: device.all_ones(count)?,
            errors: Errors { partner_share: FIRST_SHARE, ..Errors::USUAL },
            tally: Tally::default(),
            tallies: device.alloc(0)?,
            tallied: 0,
            frontier: 0,
            passes: 0,
        })
    }

    /// Searches ever wider until the map covers the frame.
    pub fn grow(&mut self, run: &mut Run, effort: Effort) -> Result<()> {
        let (device, count, mut fruitless) = (run.device, self.states.len(), 0);
        for votes in search::rounds(self.map.cloud, self.targets.len(), self.limit)? {
            let before = self.tally.locked as usize;
            if self.is_covered() || fruitless >= FEW_ROUNDS && (effort == Effort::NearVotes || 2 * before > count) {
                break;
            }
            run.poll()?;
            let (targets, open) = ((self.targets, self.patterns.read()), (self.states.read(), count - before));
            if votes.seed(device, &mut self.map, targets, open, self.limit)? {
                self.spread(run, self.map.growing_shape())?;
            }
            if self.map.pooling.is_none() && self.tally.locked > 0 && self.errors.partner_share < FEW_PARTNERS {
                self.map.pooling = Some(Pooling::new(device, count)?);
                self.spread(run, self.map.growing_shape())?;
            }
            fruitless = if self.has_grown_from(before) { 0 } else { fruitless + 1 };
        }
        let ends_with_view =
            2 * self.tally.locked > count as u64 && (self.frontier as f64) < SHORT_FRONTIER * count as f64;
        if effort == Effort::Histograms && !ends_with_view {
            self.grow_from_histograms(run)?;
        }
        // The stiff map has found all that it can. Where the flow has small eddies, a suppler one goes on from there.
        if self.map.pooling.is_some() && self.tally.trusted > 0 {
            let shape = self.map.best_shape(device, self.tally.trusted as usize)?;
            if shape.curvature > self.map.growing_shape().curvature {
                self.spread(run, shape)?;
            }
        }
        Ok(())
    }

    fn grow_from_histograms(&mut self, run: &mut Run) -> Result<()> {
        let (device, before, was_pooling) = (run.device, self.tally.locked as usize, self.map.pooling.is_some());
        for histograms in histogram::ROUNDS {
            run.poll()?;
            if !self.is_covered() && histograms.seed(device, &mut self.map, self.targets, &self.states)? {
                if self.map.pooling.is_none() {
                    self.map.pooling = Some(Pooling::new(device, self.states.len())?);
                }
                self.spread(run, self.map.growing_shape())?;
            }
        }
        if !was_pooling && !self.has_grown_from(before) {
            self.map.pooling = None;
        }
        Ok(())
    }

    fn is_covered(&self) -> bool {
        let (Tally { locked, leaving, .. }, count) = (self.tally, self.states.len() as u64);
        2 * locked > count && (locked + leaving) as f64 > COVERED * count as f64
    }

    fn has_grown_from(&self, before: usize) -> bool {
        self.tally.locked as usize > before + FRUITFUL.0 + (FRUITFUL.1 * self.states.len() as f64) as usize
    }

    /// From new seeds, until the map settles.
    fn spread(&mut self, run: &mut Run, shape: FitShape) -> Result<()> {
        let (device, mut most, mut stalled) = (run.device, 0, 0);
        let whole_passes = if self.tally.locked == 0 || self.map.pooling.is_some() { FIRST_PASSES } else { 1 };
        for pass in 1..=MOST_PASSES {
            run.poll()?;
            if pass <= whole_passes {
                device.fill_bytes(&mut self.is_stale, 1)?;
            }
            self.map.predict(device, self.is_stale.read(), shape)?;
            // Targets are not counted as scarce yet, which keeps doubtful links out of the map.
            self.association.prior_odds = (self.errors.partner_share / (1.0 - self.errors.partner_share)) as f32;
            self.associate_and_lock(device, Phase::Growing)?;
            let Tally { locked, trusted, .. } = self.tally;
            stalled = if locked > most + STALLED.1 + most / STALLED.2 { 0 } else { stalled + 1 };
            most = most.max(locked);
            if trusted == 0 || pass >= whole_passes && (self.is_settled() || stalled >= STALLED.0) {
                break;
            }
            self.mark_stale(device)?;
        }
        self.frontier = self.tally.frontier;
        self.drop_islands(device)
    }

    fn is_settled(&self) -> bool {
        self.tally.changed * SETTLED < self.tally.locked
    }

    fn mark_stale(&mut self, device: &Device) -> Result<()> {
        let (sources, states) = (self.map.cloud.view(), self.states.read());
        let locked_width = if self.map.pooling.is_some() { sources.width } else { NEIGHBOURS };
        device.launch(states.len(), MarkStale { sources, states, locked_width, is_stale: self.is_stale.write() })
    }

    fn associate_and_lock(&mut self, device: &Device, phase: Phase) -> Result<()> {
        let sweeps = if phase == Phase::Growing { GROWING_SWEEPS } else { FINAL_SWEEPS };
        let (cloud, is_stale, predictions) = (self.map.cloud, self.is_stale.read(), self.map.predictions.read());
        let search = CandidateSearch::new([cloud, self.targets], &self.errors, self.limit);
        self.association.find(device, is_stale, predictions, search)?;
        self.association.local_odds =
            self.map.pooling.as_ref().map_or_else(|| device.alloc(0), |it| it.odds(device))?;
        self.association.propagate(device, self.targets.len(), sweeps)?;

        let (sources, targets, winners) = (cloud.view(), self.targets.tree.view(), self.association.winners.read());
        let (no_shares, no_evidence) = (device.alloc(0)?, device.alloc(0)?);
        let weigh = WeighEvidence {
            is_stale,
            sources,
            predictions,
            candidates: self.association.candidates.read(),
            targets,
            patterns: self.patterns.read(),
            partner_share: self.errors.partner_share as f32,
            local_shares: self.map.pooling.as_ref().map_or(&no_shares, |pooling| &pooling.shares).read(),
            evidence: self.evidence.write(),
        };
        device.launch(cloud.len(), weigh)?;
        if let Some(pooling) = &mut self.map.pooling {
            let frame_share = (self.tally.trusted > FEWEST_MEASURED).then_some(self.errors.partner_share);
            pooling.pool(
                device,
                (cloud, is_stale),
                (predictions, self.evidence.read(), winners),
                frame_share,
                phase,
            )?;
        }
        let lock = Lock {
            sources,
            targets,
            predictions,
            predicted_slopes: self.map.predicted_slopes.read(),
            evidence: self.evidence.read(),
            pooled: self.map.pooling.as_ref().map_or(&no_evidence, |pooling| &pooling.evidence).read(),
            winners,
            links: self.map.links.write(),
            slopes: self.map.slopes.write(),
            states: self.states.write(),
        };
        device.launch(cloud.len(), lock)?;
        self.passes += 1;
        self.count(device)
    }

    fn drop_islands(&mut self, device: &Device) -> Result<()> {
        let count = self.states.len();
        let enough = ISLAND_EVIDENCE * (count as f32).ln();
        let (mut parents, mut masses) = (device.iota(count, 1)?.retyped(), device.zeros(count)?);
        device.launch(count, JoinIslands { map: self.map.view(), parents: parents.write() })?;
        let (links, evidence, mut is_significant) = (self.map.links.read(), self.evidence.read(), device.alloc(count)?);
        let weigh = WeighIslands { links, evidence, enough, parents: parents.write(), masses: masses.write() };
        device.launch(count, weigh)?;
        let (masses, parents) = (masses.read(), parents.write());
        device.launch(count, MarkSignificant { masses, enough, parents, is_significant: is_significant.write() })?;
        let drop = DropIslands {
            sources: self.map.pooling.as_ref().map_or(self.map.cloud.view(), |pooling| pooling.view(self.map.cloud)),
            is_significant: is_significant.read(),
            links: self.map.links.write(),
            candidates: self.association.candidates.write(),
            winners: self.association.winners.write(),
            states: self.states.write(),
        };
        device.launch(count, drop)?;
        self.count(device)
    }

    fn count(&mut self, device: &Device) -> Result<()> {
        let place = self.tallied % TALLIES;
        if place == 0 {
            self.tallies = device.zeros(TALLIES)?;
        }
        let count = TallyLinks {
            states: self.states.read(),
            links: self.map.links.read(),
            winners: self.association.winners.read(),
            evidence: self.evidence.read(),
            spacings: self.map.cloud.spacings.read(),
            tally: self.tallies.write().slice(place..place + 1),
        };
        device.launch_groups(self.states.len().div_ceil(LARGE_GROUP as usize), LARGE_GROUP, count)?;
        (self.tally, self.tallied) = (self.tallies.get(place)?, self.tallied + 1);
        let Tally { trusted, residual, partners, in_view, .. } = self.tally;
        if trusted > FEWEST_MEASURED {
            self.map.noise = (from_fixed(residual) / trusted as f64) as f32;
            // Laplace's rule.
            self.errors.partner_share = (from_fixed(partners) + 1.0) / (in_view + 2) as f64;
        }
        Ok(())
    }

    /// Refits with the shape and the errors that suit the data, and gives the links, if the map has locked anywhere.
    pub fn finish(mut self, run: &mut Run) -> Result<(Option<Flow>, usize)> {
        let (device, clouds) = (run.device, [self.map.cloud, self.targets]);
        if self.tally.trusted == 0 {
            return Ok((None, self.passes));
        }
        let shape = self.map.best_shape(device, self.tally.trusted as usize)?;
        device.fill_bytes(&mut self.is_stale, 1)?;
        for pass in 0..FINAL_PASSES {
            run.poll()?;
            self.map.predict(device, self.is_stale.read(), shape)?;
            if pass == 0 {
                let counted = (self.states.read(), IS_LOCKED | STAYS_IN_VIEW);
                let sample = MissSample::take(device, clouds, self.map.predictions.read(), counted)?;
                let partner_share = self.errors.partner_share;
                self.errors = Errors { partner_share, ..sample.likeliest(&FINAL_SCALES, &FINAL_FREEDOMS) };
            }
            self.association.prior_odds = self.errors.prior_odds(clouds);
            self.associate_and_lock(device, Phase::Finishing)?;
            if self.is_settled() {
                self.mark_stale(device)?;
            }
        }
        self.drop_islands(device)?;
        self.association.allow_for_swaps(device, self.targets.len())?;
        let flow = Flow { association: self.association, log_odds: from_fixed(self.tally.log_odds) };
        Ok(((self.tally.trusted > 0).then_some(flow), self.passes))
    }
}
