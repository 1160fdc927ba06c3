//! Linking one frame to the next, with what the frames before and after them show.

use rayon::iter::Either::{self, Left, Right};

use super::adaptive::{self, DECISIVE, FirstMotion, Memory, Pair};
use super::gaps::Gaps;
use super::history::History;
use super::matching::kernels::{LastStep, SPARSE};
use super::matching::{Context, Links, NOBODY, hops, sparse};
use super::recording::{FrameRows, Recording};
use super::shares::{PairResult, Shares};
use super::space::spacing_within;
use super::warnings::Warnings;
use super::{Frame, Method, Pairing, Tracking, som, units};
use crate::Result;
use crate::device::Device;
use crate::device::lists::*;
use crate::progress::Run;

/// How many frames after a pair have a say in its links.
const LATER_FRAMES: usize = 2;
/// Frames of up to so many particles leave a device mostly idle, so this many pairs are worked on at once.
const SMALL_FRAMES: (usize, usize) = (16_384, 8);
/// The share of the progress that linking has. Making the tracks has the rest.
const LINKING: f64 = 0.95;
/// It takes this many long links to suspect an alias, and short ones must serve this share of their targets.
const ALIAS: (usize, f64) = (4, 0.66);
/// A sparse fit that keeps the velocities guesses at new particles, where the later frames know. So those have their way
/// unless it beats them by these log odds, and by the second for each link.
const LATER_FRAMES_FAVOUR: (f64, f64) = (5.0, 1.0);

pub(super) struct Linker<'a> {
    pub recording: Recording<'a>,
    pub settings: &'a Tracking,
    has_kinds: bool,
    history: History,
    pub warnings: Warnings,
    pub shares: Shares,
}

impl<'a> Linker<'a> {
    pub fn new(recording: Recording<'a>, settings: &'a Tracking, has_kinds: bool) -> Self {
        let (history, warnings, shares) = Default::default();
        Self { recording, settings, has_kinds, history, warnings, shares }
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

    fn asks_other_frames(&self) -> bool {
        (self.settings.method, self.settings.pairing) == (Method::Adaptive, Pairing::Sequence)
    }

    /// All that can be done for a pair of frames that are not sparse, without any other frame.
    pub fn pair_result(
        &self,
        run: &mut Run,
        frames: &[FrameRows],
        (limit, seeks_flow): (f32, bool),
    ) -> Result<PairResult> {
        if !self.asks_other_frames() {
            return self.pair_alone(run, frames, limit).map(PairResult::Links);
        }
        let [from, to] = [0, 1].map(|n| self.recording.on_device(run.device, &frames[n]));
        FirstMotion::new(run, [from?, to?], limit, seeks_flow).map(PairResult::FirstMotion)
    }

    /// The links of the first two `frames`, as if no pair had come before.
    pub fn pair_alone(&self, run: &mut Run, frames: &[FrameRows], limit: f32) -> Result<(Links, usize)> {
        self.pair(run, frames, &mut Memory::default(), FirstMotion::default(), limit)
    }

    /// Links the frames of one kind.
    pub fn link_all(&mut self, run: &mut Run, frames: &'a [Frame]) -> Result<()> {
        self.history = History::default();
        let (device, settings) = (run.device, self.settings);
        let (mut gaps, mut memory) = (Gaps::new(settings.maximum_gap, settings.longest_step()), Memory::default());
        let (helper, at_once) = (Linker::new(self.recording.unlinked()?, settings, false), self.pairs_at_once(frames));
        let (mut window, mut unread, width) =
            (Vec::new(), frames, 2 + if self.asks_other_frames() { LATER_FRAMES } else { 0 });
        // What is known of the pairs whose turn it is. The first shows whether a flow is worth seeking for the next.
        let (mut known, mut ahead) = (vec![None], 0);
        loop {
            while let wanted @ 1.. = (known.len() + ahead + width - 1).saturating_sub(window.len()).min(unread.len()) {
                let read = helper.read(run, unread.split_off(..wanted).unwrap_or_default(), at_once > 0)?;
                self.admit(read, &mut window);
            }
            let pairs = window.len().saturating_sub(1);
            let (now, seeks_flow) = (known.len().min(pairs), memory.expects_flow());
            if now == 0 {
                return Ok(());
            }
            let (coming, later) =
                (ahead.min(pairs - now), unread.split_off(..at_once.min(unread.len())).unwrap_or_default());
            let look_ahead = |n: usize| match n.checked_sub(coming) {
                None => Run::aside(device, |run| helper.prepare(run, &window[now + n..][..2], seeks_flow)).map(Left),
                Some(n) => helper.read_aside(device, &later[n]).map(Right),
            };
            let link = || {
                known.into_iter().take(now).enumerate().try_for_each(|(n, known)| {
                    self.take_turn(run, &window[n..window.len().min(n + width)], known, (&mut memory, &mut gaps))
                })
            };
            let (prepared, read) =
                device.with_tasks((coming + later.len(), look_ahead), link)?.1.into_iter().parted(Either::is_left);
            known = prepared.into_iter().filter_map(Either::left).listed();
            known.resize_with(known.len().max(1), || None);
            window.drain(..now);
            self.admit(read.into_iter().filter_map(Either::right), &mut window);
            ahead = at_once;
        }
    }

    fn admit(&mut self, read: impl IntoIterator<Item = FrameRows<'a>>, window: &mut Vec<FrameRows<'a>>) {
        let noted = read.into_iter().inspect(|rows| self.warnings.add_frame(rows));
        window.extend(noted.filter(|rows| !rows.rows.is_empty()));
    }

    /// How many pairs have their first motion sought side by side, while those before them are linked.
    fn pairs_at_once(&self, frames: &[Frame]) -> usize {
        let sizes = frames.iter().map(|frame| frame.span.len());
        let are_small =
            sizes.clone().all(|size| size <= SMALL_FRAMES.0) && sizes.sum::<usize>() > SPARSE * frames.len();
        if are_small && frames.len() > 3 && self.shares.is_empty() { SMALL_FRAMES.1 } else { 0 }
    }

    fn read(&self, run: &mut Run, frames: &'a [Frame], are_small: bool) -> Result<Vec<FrameRows<'a>>> {
        let (device, recording) = (run.device, &self.recording);
        // A GPU builds the tree of one large frame while the host places the particles of another.
        let take_turns = device.tuned(frames.len() > 1, false) && frames[0].span.len() > SMALL_FRAMES.0;
        run.stage("trees", 0.0, |_| match are_small || take_turns {
            true => device.side_by_side(frames.len(), |n| self.read_aside(device, &frames[n])),
            false => frames.iter().map(|frame| recording.rows_of(device, frame)).try_listed(),
        })
    }

    /// Tasks side by side will share it, so it goes to the device at once.
    fn read_aside(&self, device: &Device, frame: &'a Frame) -> Result<FrameRows<'a>> {
        let rows = self.recording.rows_of(device, frame)?;
        (!rows.rows.is_empty()).then(|| self.recording.on_device(device, &rows)).transpose()?;
        Ok(rows)
    }

    fn prepare(&self, run: &mut Run, frames: &[FrameRows], seeks_flow: bool) -> Result<Option<PairResult>> {
        let (from, to) = (&frames[0], &frames[1]);
        let is_worth_it = self.are_paired(from.frame, to.frame) && !self.are_sparse(from.rows.len(), to.rows.len());
        is_worth_it
            .then(|| self.pair_result(run, frames, (self.longest(from.frame, to.frame).1, seeks_flow)))
            .transpose()
    }

    /// Links the first two `frames`, if they are a pair, and closes the gaps that end in the second.
    fn take_turn(
        &mut self,
        run: &mut Run,
        frames: &[FrameRows<'a>],
        known: Option<PairResult>,
        (memory, gaps): (&mut Memory, &mut Gaps<'a>),
    ) -> Result<()> {
        let (from, to) = (&frames[0], &frames[1]);
        run.advance(LINKING * to.frame.span.start as f64 / self.recording.timeline.rows.len().max(1) as f64)?;
        if known.is_some() {
            self.recording.prefetch(&to.rows);
        }
        if self.are_paired(from.frame, to.frame) {
            let known = known.or(self.shares.done_for(run.device, from.frame, to.frame)?);
            self.link(run, frames, known, memory)?;
        }
        if self.settings.pairing == Pairing::FramePairs {
            *memory = Memory::default();
            return Ok(());
        }
        if self.settings.maximum_gap > 0 {
            run.stage("gaps", 0.0, |run| gaps.close(run.device, &mut self.recording, &self.history, from, to))?;
        }
        self.history.learn(&self.recording, to);
        Ok(())
    }

    fn link(
        &mut self,
        run: &mut Run,
        frames: &[FrameRows],
        known: Option<PairResult>,
        memory: &mut Memory,
    ) -> Result<()> {
        let (from, to) = (&frames[0], &frames[1]);
        let (longest, limit) = self.longest(from.frame, to.frame);
        let (mut links, iterations) = match known {
            Some(PairResult::Links(found)) => found,
            Some(PairResult::FirstMotion(done)) => self.pair(run, frames, memory, done, limit)?,
            None => self.pair(run, frames, memory, FirstMotion::default(), limit)?,
        };
        if self.has_kinds && self.settings.method == Method::Adaptive && from.rows.len() > SPARSE {
            links = self.without_alias(run, frames, links)?;
        }
        if self.warnings.is_first_pair() && self.settings.method == Method::Adaptive {
            self.warnings.units = units::doubt(run, &self.recording, [from, to], &links)?;
        }

        let made = run.stage("links", 0.0, |run| {
            Ok(run.device.on_host_for(to.rows.len(), || self.recording.record(from, to, &links, longest)))
        })?;
        self.recording.link_copies(from, to);
        self.warnings.add_pair(&self.recording, [from, to], made, iterations);
        Ok(())
    }

    /// The critical points of a wave form a lattice, which fits as well after a further step of a period. So `links`
    /// give way to ones within a spacing, if those serve most of the targets that had longer ones.
    fn without_alias(&self, run: &mut Run, frames: &[FrameRows], links: Links) -> Result<Links> {
        let (recording, projection, from, to) = (&self.recording, &self.recording.projection, &frames[0], &frames[1]);
        let spacing = spacing_within(projection.radius, from.rows.len(), projection.dimension);
        let is_long = |&target: &usize| {
            let source = from.rows.get(links.sources[target] as usize);
            source.is_some_and(|&row| recording.distance(row, to.rows[target]) * projection.scale > spacing)
        };
        let long = (0..to.rows.len()).filter(is_long).listed();
        if long.len() < ALIAS.0 {
            return Ok(links);
        }
        let (short, _) = self.pair_alone(run, frames, spacing as f32)?;
        let served = long.iter().filter(|&&target| short.sources[target] != NOBODY).count();
        Ok(if served as f64 >= ALIAS.1 * long.len() as f64 { short } else { links })
    }

    fn pair(
        &self,
        run: &mut Run,
        frames: &[FrameRows],
        memory: &mut Memory,
        first: FirstMotion,
        limit: f32,
    ) -> Result<(Links, usize)> {
        let (device, recording, from, to) = (run.device, &self.recording, &frames[0], &frames[1]);
        if self.are_sparse(from.rows.len(), to.rows.len()) {
            return self.pair_sparse(run, frames, memory, limit);
        }
        match self.settings.method {
            Method::Adaptive => {
                let last_steps = self.history.speed().map(|_| self.history.last_steps(recording, from, to, limit));
                let pair = self.on_device(device, frames, last_steps.as_deref().unwrap_or_default(), limit)?;
                adaptive::link(run, &pair, memory, first)
            }
            Method::Paper(function) => run.stage("map", 0.0, |run| {
                let trees = [&recording.on_device(device, from)?.tree, &recording.on_device(device, to)?.tree];
                som::link(run, trees, (function, &self.settings.schedule), recording.projection.scale, limit)
            }),
        }
    }

    fn on_device<'p>(
        &self,
        device: &Device,
        frames: &'p [FrameRows],
        last_steps: &'p [LastStep],
        limit: f32,
    ) -> Result<Pair<'p>> {
        let (recording, mut later) = (&self.recording, Vec::new());
        let interval = |two: &[FrameRows]| two[1].frame.time - two[0].frame.time;
        for two in frames[1..].windows(2).take_while(|two| self.are_paired(two[0].frame, two[1].frame)) {
            later.push((&recording.on_device(device, &two[1])?.tree, (interval(two) / interval(frames)) as f32));
        }
        Ok(Pair {
            frames: [recording.on_device(device, &frames[0])?, recording.on_device(device, &frames[1])?],
            context: Context { last_steps, device_steps: device.upload(last_steps)?, later, limit },
            radius: recording.projection.radius,
        })
    }

    fn pair_sparse(
        &self,
        run: &mut Run,
        frames: &[FrameRows],
        memory: &mut Memory,
        limit: f32,
    ) -> Result<(Links, usize)> {
        let (recording, is_steady) = (&self.recording, self.history.is_steady());
        let [sources, targets] = [0, 1].map(|n| frames[n].rows.iter().map(|&row| recording.place(row)).listed());
        let mut fit = |last_steps: &[LastStep]| {
            let (places, dimension) = ([&sources[..], &targets], recording.projection.dimension);
            run.stage("sparse", 0.0, |run| sparse::link(run.device, places, last_steps, is_steady, dimension))
        };
        let mut last_steps = self.history.last_steps(recording, &frames[0], &frames[1], limit);
        let ((mut links, mut best), mut passes) = (fit(&last_steps)?, 1);
        // If all are lost at once, they have leapt after all. A lone particle may rather be in a gap.
        let may_leap = sources.len() > 1 || self.settings.maximum_gap == 0;
        let bound = || last_steps.iter().enumerate().filter(|(_, last)| last.limit < limit.powi(2));
        if may_leap && bound().count() > 0 && bound().all(|(source, _)| !links.sources.contains(&(source as u32))) {
            last_steps.iter_mut().for_each(|last| last.limit = limit.powi(2));
            ((links, best), passes) = (fit(&last_steps)?, 2);
        }

        let (log_odds, count) = (f64::from(best.log_odds), best.count as usize);
        let is_whole = count == sources.len().min(targets.len()) && last_steps.iter().all(|last| last.confidence > 0.0);
        let (is_settled, least_odds) = match best.is_steady {
            0 => (log_odds > DECISIVE * sources.len() as f64, log_odds),
            _ => (is_whole, log_odds - LATER_FRAMES_FAVOUR.0 - LATER_FRAMES_FAVOUR.1 * count as f64),
        };
        if !is_settled && self.asks_other_frames() && memory.may_find_inertia(is_steady) {
            let pair = self.on_device(run.device, frames, if is_steady { &last_steps } else { &[] }, limit)?;
            links = adaptive::link_by_inertia(run, &pair, memory, least_odds)?.unwrap_or(links);
        }
        if self.has_kinds {
            hops::link(&sources, &targets, &mut links);
        }
        Ok((links, passes))
    }
}
