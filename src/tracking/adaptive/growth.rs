//! Growing a map: votes seed it, and it cooperates, competes and locks until it settles.

use super::kernels::*;
use super::map::{GROWING, Map, from_fixed};
use super::search::{self, Round};
use crate::Result;
use crate::device::{Buffer, Device, IndexSet, Out, bits_below};
use crate::progress::Run;
use crate::tracking::matching::kernels::Winner;
use crate::tracking::matching::{Contest, Rules};
use crate::tracking::space::Cloud;

/// Of the Student's t by which a target is weighed.
const FREEDOM: u32 = 6;
/// The map grows by several spacings a pass, so this crosses any frame.
const MOST_PASSES: usize = 2000;

/// The links of one coherent motion.
pub(in crate::tracking) struct Flow {
    pub winners: Buffer<Winner>,
    pub log_odds: f64,
}

pub(super) struct Growth<'a> {
    map: Map<'a>,
    targets: &'a Cloud<'a>,
    patterns: Buffer<f32>,
    limit: f32,
    contest: Contest,
    evidence: Buffer<Evidence>,
    states: Buffer<u8>,
    is_stale: Buffer<u8>,
    /// The share of locked particles in view that have a link.
    matched: f32,
    tally: Tally,
    pub passes: usize,
}

impl<'a> Growth<'a> {
    pub fn new(device: &Device, sources: &'a Cloud<'a>, targets: &'a Cloud<'a>, limit: f32) -> Result<Self> {
        let count = sources.len();
        Ok(Self {
            patterns: targets.patterns(device)?,
            map: Map::new(device, sources, device.zeros(count)?)?,
            targets,
            limit,
            contest: Contest::new(device, count)?,
            evidence: device.zeros(count)?,
            states: device.zeros(count)?,
            is_stale: device.all_ones(count)?,
            matched: 0.8,
            tally: Tally::default(),
            passes: 0,
        })
    }

    /// Searches ever wider until the map covers the frame. `effort` is how many fruitless rounds end the search.
    pub fn grow(&mut self, run: &mut Run, effort: usize) -> Result<()> {
        let (count, mut fruitless) = (self.map.cloud.len(), 0);
        for round in search::rounds(self.map.cloud, self.targets.len(), self.limit)? {
            let before = self.tally.locked as usize;
            if before * 100 > count * 97 || fruitless >= if 2 * before > count { effort.min(2) } else { effort } {
                break;
            }
            run.poll()?;
            if self.vote(run.device, &round, count - before)? {
                self.settle(run)?;
                self.drop_islands(run.device)?;
            }
            fruitless = if self.tally.locked as usize > before + 20 + count / 200 { 0 } else { fruitless + 1 };
        }
        Ok(())
    }

    /// Seeds the map where it is not locked. Returns whether anyone voted.
    fn vote(&mut self, device: &Device, round: &Round, open: usize) -> Result<bool> {
        let (sources, targets, patterns) = (self.map.cloud.view(), self.targets.tree.view(), self.patterns.read());
        let count = self.map.cloud.len();
        let share = (round.share(open) * f64::from(u32::MAX)) as u32;
        let (level, states) = (bits_below(count.div_ceil(search::PATCH) as u64), self.states.read());
        let choose =
            |n, words: Out<u64>| device.launch(n, ChooseVoters { states, level, round: round.number, share, words });
        let chosen = IndexSet::select(device, count, choose)?.members(device)?;
        let (voters, turning, mut votes) = (chosen.read(), round.turning, device.all_ones(count)?);

        // A GPU needs many threads, however few voters there are.
        let parts = device.tuned((100_000 / chosen.len().max(1)).clamp(1, round.targets / 12), 1);
        let vote = Vote {
            sources,
            voters,
            targets,
            patterns,
            radius: round.radius,
            limit: self.limit.powi(2),
            most_targets: 8 * round.targets as u32 + 200,
            parts: parts as u32,
            turning,
            votes: votes.write(),
        };
        match self.targets.tree.dimension {
            2 => device.launch(chosen.len() * parts, Vote2 { vote })?,
            _ => device.launch(chosen.len() * parts, Vote3 { vote })?,
        }
        let (votes, links, slopes) = (votes.read(), self.map.links.write(), self.map.slopes.write());
        device.launch(
            chosen.len(),
            DescribeVotes { sources, voters, votes, targets, patterns, turning, links, slopes },
        )?;
        let (slopes, links) = (self.map.slopes.read(), self.map.links.write());
        device.launch(chosen.len(), TrustVotes { sources, voters, votes, slopes, links })?;
        Ok(!chosen.is_empty())
    }

    fn settle(&mut self, run: &mut Run) -> Result<()> {
        let (is_first, mut most, mut stalled) = (self.tally.locked == 0, 0, 0);
        for pass in 0..MOST_PASSES {
            run.poll()?;
            // At first the residuals, and with them every guess, change even where no link does.
            if pass == 0 || is_first && pass < 3 {
                run.device.fill_bytes(&mut self.is_stale, 1)?;
            }
            let prior_odds = self.matched / (1.0 - self.matched);
            let rules = Rules { prior_odds, sweeps: 4, ..Rules::decisive(FREEDOM, self.matched, self.limit) };
            self.pass(run.device, GROWING, rules)?;
            let Tally { locked, trusted, .. } = self.tally;
            stalled = if locked > most + most / 1000 + 2 { 0 } else { stalled + 1 };
            most = most.max(locked);
            if trusted == 0 || (pass >= 2 || !is_first) && (self.is_settled() || stalled > 2) {
                break;
            }
            self.mark_stale(run.device)?;
        }
        Ok(())
    }

    fn is_settled(&self) -> bool {
        self.tally.changed * 500 < self.tally.locked
    }

    fn mark_stale(&mut self, device: &Device) -> Result<()> {
        let (sources, states) = (self.map.cloud.view(), self.states.read());
        device.launch(states.len(), MarkStale { sources, states, is_stale: self.is_stale.write() })
    }

    fn pass(&mut self, device: &Device, shape: FitShape, rules: Rules) -> Result<()> {
        let (cloud, is_stale) = (self.map.cloud, self.is_stale.read());
        self.map.cooperate(device, is_stale, shape)?;
        let (sources, targets, guesses) = (cloud.view(), self.targets.tree.view(), self.map.guesses.read());
        self.contest.hold(device, is_stale, cloud, guesses, self.targets, rules)?;
        let weigh = WeighEvidence {
            is_stale,
            sources,
            guesses,
            rivals: self.contest.rivals.read(),
            targets,
            patterns: self.patterns.read(),
            matched: self.matched,
            evidence: self.evidence.write(),
        };
        device.launch(cloud.len(), weigh)?;
        let lock = Lock {
            sources,
            targets,
            guesses,
            guess_slopes: self.map.guess_slopes.read(),
            evidence: self.evidence.read(),
            winners: self.contest.winners.read(),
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
        // The more particles, the more tries chance has.
        let enough = 11.0 * (count as f32).ln();
        let (mut parents, mut masses) = (device.iota(count, 1)?.retyped(), device.zeros(count)?);
        device.launch(count, JoinIslands { map: self.map.view(), parents: parents.write() })?;
        let (links, evidence, mut is_mainland) = (self.map.links.read(), self.evidence.read(), device.alloc(count)?);
        device.launch(
            count,
            WeighIslands { links, evidence, enough, parents: parents.write(), masses: masses.write() },
        )?;
        let masses = masses.read();
        device.launch(
            count,
            MarkMainland { masses, enough, parents: parents.write(), is_mainland: is_mainland.write() },
        )?;
        let drop = DropIslands {
            sources: self.map.cloud.view(),
            is_mainland: is_mainland.read(),
            links: self.map.links.write(),
            winners: self.contest.winners.write(),
            states: self.states.write(),
        };
        device.launch(count, drop)?;
        self.count(device)
    }

    fn count(&mut self, device: &Device) -> Result<()> {
        let (states, links, mut tally) = (self.states.read(), self.map.links.read(), device.zeros(1)?);
        let (evidence, spacings) = (self.evidence.read(), self.map.cloud.spacings.read());
        let chunks = states.len().div_ceil(TALLIED as usize);
        device.launch(chunks, TallyLinks { states, links, evidence, spacings, tally: tally.write() })?;
        self.tally = tally.get(0)?;
        if self.tally.trusted > 20 {
            self.map.noise = (from_fixed(self.tally.residual) / self.tally.trusted as f64) as f32;
            self.matched = (from_fixed(self.tally.probability) / self.tally.seen.max(1) as f64).clamp(0.5, 0.95) as f32;
        }
        Ok(())
    }

    /// Refits with the shape that suits the data, and gives the links, if the map has locked anywhere.
    pub fn finish(mut self, run: &mut Run) -> Result<(Option<Flow>, usize)> {
        let device = run.device;
        if self.tally.trusted == 0 {
            return Ok((None, self.passes));
        }
        let shape = self.map.best_shape(device)?;
        device.fill_bytes(&mut self.is_stale, 1)?;
        for _ in 0..3 {
            run.poll()?;
            self.pass(device, shape, Rules::decisive(FREEDOM, self.matched, self.limit))?;
            if self.is_settled() {
                self.mark_stale(device)?;
            }
        }
        self.drop_islands(device)?;
        let flow = Flow { winners: self.contest.winners, log_odds: from_fixed(self.tally.log_odds) };
        Ok(((self.tally.trusted > 0).then_some(flow), self.passes))
    }
}
