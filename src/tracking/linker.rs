//! Linking one frame to the next, with what the frames before have shown.

use super::gaps::Gaps;
use super::history::History;
use super::matching::kernels::{Habit, SPARSE};
use super::matching::{Links, NOBODY, hops, sparse};
use super::notes::Notes;
use super::recording::{Recording, Shot};
use super::shares::{Groundwork, Shares};
use super::space::spacing_within;
use super::{Frame, Method, Pairing, Tracking, adaptive, som};
use crate::Result;
use crate::device::lists::*;
use crate::progress::Run;

pub(super) struct Linker<'a> {
    pub recording: Recording<'a>,
    pub settings: &'a Tracking,
    has_kinds: bool,
    history: History,
    pub notes: Notes,
    pub shares: Shares,
}

impl<'a> Linker<'a> {
    pub fn new(recording: Recording<'a>, settings: &'a Tracking, has_kinds: bool) -> Self {
        let (history, notes, shares) = Default::default();
        Self { recording, settings, has_kinds, history, notes, shares }
    }

    /// Whether two frames that follow one another, but for empty ones, are linked as a pair.
    pub fn are_paired(&self, from: &Frame, to: &Frame) -> bool {
        let skipped = (to.slot - from.slot - 1) as usize;
        match self.settings.pairing {
            Pairing::FramePairs => skipped == 0 && from.slot % 2 == 0,
            Pairing::Sequence => skipped <= self.settings.maximum_gap,
        }
    }

    /// The longest step between two frames: in the user's lengths, and in the kernels'.
    pub fn longest(&self, from: &Frame, to: &Frame) -> (f64, f32) {
        let longest = self.settings.longest_step() * (to.slot - from.slot) as f64;
        (longest, (longest * self.recording.projection.scale) as f32)
    }

    /// Whether frames with so many particles are linked without a map.
    pub fn are_sparse(&self, from: usize, to: usize) -> bool {
        self.settings.method == Method::Adaptive && from.max(to) <= SPARSE
    }

    /// All that can be done for a pair of frames that are not sparse, before those that come earlier are linked.
    pub fn groundwork(&self, run: &mut Run, from: &Shot, to: &Shot, limit: f32) -> Result<Groundwork> {
        let recording = &self.recording;
        if (self.settings.method, self.settings.pairing) != (Method::Adaptive, Pairing::Sequence) {
            return self.pair(run, [from, to], None, limit).map(Groundwork::Links);
        }
        let scenes = [recording.scene(run.device, from)?, recording.scene(run.device, to)?];
        adaptive::first_flow(run, scenes, recording.projection.radius, limit).map(Groundwork::Flow)
    }

    /// Links the frames of one kind.
    pub fn link_all(&mut self, run: &mut Run, frames: &'a [Frame]) -> Result<()> {
        self.history = History::default();
        let (timeline, settings) = (self.recording.timeline, self.settings);
        let (mut gaps, mut last) = (Gaps::new(settings.maximum_gap, settings.longest_step()), None::<Shot>);
        for frame in frames {
            run.advance(0.95 * frame.span.start as f64 / timeline.rows.len().max(1) as f64)?;
            let to = run.stage("trees", 0.0, |run| self.recording.shot(run.device, frame))?;
            self.notes.usable += to.rows.len() + to.copies.len();
            if to.rows.is_empty() {
                continue;
            }
            self.notes.frames.room_for(1).insert(frame.slot);
            if let Some(from) = &last {
                if self.are_paired(from.frame, frame) {
                    self.link(run, from, &to)?;
                }
                if settings.pairing == Pairing::Sequence {
                    if settings.maximum_gap > 0 {
                        run.stage("gaps", 0.0, |run| {
                            gaps.close(run.device, &mut self.recording, &self.history, from, &to)
                        })?;
                    }
                    self.history.learn(&self.recording, &to);
                }
            }
            last = Some(to);
        }
        Ok(())
    }

    fn link(&mut self, run: &mut Run, from: &Shot, to: &Shot) -> Result<()> {
        let (longest, limit) = self.longest(from.frame, to.frame);
        let (mut links, iterations) = match self.shares.done_for(run.device, from.frame, to.frame)? {
            Some(Groundwork::Links(found)) => found,
            Some(Groundwork::Flow(found)) => self.pair(run, [from, to], Some(found), limit)?,
            None => self.pair(run, [from, to], None, limit)?,
        };
        if self.has_kinds && self.settings.method == Method::Adaptive && from.rows.len() > SPARSE {
            links = self.without_alias(run, [from, to], links)?;
        }

        let made =
            run.stage("links", 0.0, |run| run.device.on_host(|| self.recording.record(from, to, &links, longest)))?;
        self.recording.link_copies(from, to);
        self.notes.add_pair([from, to], made, iterations);
        Ok(())
    }

    /// The critical points of a wave form a lattice, which fits as well after a further step of a period. So `links`
    /// give way to ones within a spacing, if those serve most of the targets that had longer ones.
    fn without_alias(&self, run: &mut Run, [from, to]: [&Shot; 2], links: Links) -> Result<Links> {
        let (recording, projection) = (&self.recording, &self.recording.projection);
        let spacing = spacing_within(projection.radius, from.rows.len(), projection.dimension);
        let is_long = |&target: &usize| {
            let source = from.rows.get(links.sources[target] as usize);
            source.is_some_and(|&row| recording.distance(row, to.rows[target]) * projection.scale > spacing)
        };
        let long = (0..to.rows.len()).filter(is_long).listed();
        if long.len() < 4 {
            return Ok(links);
        }
        let (short, _) = self.pair(run, [from, to], None, spacing as f32)?;
        let served = long.iter().filter(|&&target| short.sources[target] != NOBODY).count();
        Ok(if 3 * served >= 2 * long.len() { short } else { links })
    }

    fn pair(
        &self,
        run: &mut Run,
        [from, to]: [&Shot; 2],
        first: Option<adaptive::Found>,
        limit: f32,
    ) -> Result<(Links, usize)> {
        let (device, recording, interval) = (run.device, &self.recording, to.frame.time - from.frame.time);
        if self.are_sparse(from.rows.len(), to.rows.len()) {
            return self.pair_sparse(run, from, to, interval, limit);
        }
        let (sources, targets) =
            run.stage("trees", 0.0, |_| Ok((recording.scene(device, from)?, recording.scene(device, to)?)))?;
        match self.settings.method {
            Method::Adaptive => {
                let habits = if self.history.speed().is_some() {
                    self.history.habits(recording, from, interval, limit)
                } else {
                    Vec::new()
                };
                adaptive::link(run, [sources, targets], &habits, first, recording.projection.radius, limit)
            }
            Method::Paper(skirt) => run.stage("map", 0.0, |run| {
                som::link(
                    run,
                    [&sources.tree, &targets.tree],
                    (skirt, &self.settings.schedule),
                    recording.projection.scale,
                    limit,
                )
            }),
        }
    }

    fn pair_sparse(&self, run: &mut Run, from: &Shot, to: &Shot, interval: f64, limit: f32) -> Result<(Links, usize)> {
        let (recording, dimension) = (&self.recording, self.recording.projection.dimension);
        let [sources, targets] = [from, to].map(|shot| shot.rows.iter().map(|&row| recording.place(row)).listed());
        let mut link = |habits: &[Habit]| {
            let memory = sparse::Memory { habits, is_steady: self.history.is_steady() };
            run.stage("sparse", 0.0, |run| sparse::link(run.device, &sources, &targets, &memory, dimension))
        };
        let mut habits = self.history.habits(recording, from, interval, limit);
        let (mut links, mut passes) = (link(&habits)?, 1);
        // If all are lost at once, they have leapt after all. A lone particle may rather be in a gap.
        let may_leap = sources.len() > 1 || self.settings.maximum_gap == 0;
        let known = || habits.iter().enumerate().filter(|(_, habit)| habit.limit < limit.powi(2));
        if may_leap && known().count() > 0 && known().all(|(source, _)| !links.sources.contains(&(source as u32))) {
            habits.iter_mut().for_each(|habit| habit.limit = limit.powi(2));
            (links, passes) = (link(&habits)?, 2);
        }
        if self.has_kinds {
            hops::link(&sources, &targets, &mut links);
        }
        Ok((links, passes))
    }
}
