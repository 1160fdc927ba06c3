//! Particle tracking: from detections in frames to tracks. `docs/tracking.md` has the methods.
//!
//! Two frames at a time are on the device. The host keeps one link for each detection, and joins them at the end.

mod adaptive;
mod chains;
mod columns;
mod gaps;
mod history;
mod matching;
mod motion;
mod notes;
mod recording;
mod settings;
mod som;
mod space;
mod timeline;
mod tracks;

use crate::Result;
use crate::error::{fits_index, refuse};
use crate::progress::Run;
pub use columns::Columns;
use gaps::Gaps;
use history::History;
use matching::kernels::{Habit, SPARSE};
use matching::{Links, NOBODY, hops, sparse};
use notes::Notes;
use recording::{Recording, Shot};
pub use settings::{Method, Pairing, Tracking};
pub use som::{Schedule, Skirt};
use space::spacing_within;
pub use timeline::{Clock, Frame, Timeline};
pub use tracks::Tracks;

/// Particles, as they were seen.
#[derive(Debug, Clone, Copy)]
pub struct Detections<'a> {
    /// One for each row. In 2D one coordinate is the same throughout.
    pub positions: &'a [[f64; 3]],
    pub clock: Clock<'a>,
}

/// Links the detections into tracks.
pub fn track(run: &mut Run, detections: &Detections, settings: &Tracking) -> Result<Tracks> {
    track_kinds(run, detections, &[], settings)
}

/// Like [`track`], but links only rows of one kind. `kinds` has one for each row, or is empty.
pub fn track_kinds(run: &mut Run, detections: &Detections, kinds: &[i64], settings: &Tracking) -> Result<Tracks> {
    settings.validate()?;
    let (device, count) = (run.device, fits_index(detections.positions.len() as u64, "detections")?);
    if !kinds.is_empty() && kinds.len() != count {
        refuse!("there are {count} positions, but {} kinds", kinds.len());
    }
    let timeline =
        run.stage("frames", 0.0, |_| device.on_host(|| Timeline::new(detections.clock, count, settings.time_step)))?;
    if timeline.frames.len() == 1 {
        refuse!("there is only one frame, and one frame cannot be tracked");
    }
    let by_kind = (!kinds.is_empty()).then(|| device.on_host(|| timeline.by_kind(kinds)));
    let mut recording =
        run.stage("frames", 0.0, |_| device.on_host(|| Recording::new(detections.positions, &timeline)))?;
    recording.timeline = by_kind.as_ref().unwrap_or(&timeline);
    let sorted = recording.timeline;
    let kind_of = |frame: &Frame| sorted.rows_of(frame).first().and_then(|&row| kinds.get(row as usize));
    let mut linker = Linker {
        recording,
        settings,
        has_kinds: by_kind.is_some(),
        history: History::default(),
        notes: Notes::default(),
    };
    for frames in sorted.frames.chunk_by(|a, b| kind_of(a) == kind_of(b)) {
        linker.link_all(run, frames)?;
    }

    let Linker { recording: Recording { arrivals, .. }, notes, .. } = linker;
    let warnings = notes.warnings(&timeline, count, settings.pairing);
    let mut tracks = run.stage("tracks", 1.0, |_| {
        device.on_host(|| Tracks::new(detections.positions, timeline, &arrivals, settings))
    })?;
    (tracks.iterations, tracks.warnings) = (notes.iterations, warnings);
    Ok(tracks)
}

struct Linker<'a> {
    recording: Recording<'a>,
    settings: &'a Tracking,
    has_kinds: bool,
    history: History,
    notes: Notes,
}

impl<'a> Linker<'a> {
    /// Links the frames of one kind.
    fn link_all(&mut self, run: &mut Run, frames: &'a [Frame]) -> Result<()> {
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
            self.notes.frames.insert(frame.slot);
            if let Some(from) = &last {
                let skipped = (frame.slot - from.frame.slot - 1) as usize;
                match settings.pairing {
                    Pairing::FramePairs if skipped == 0 && from.frame.slot % 2 == 0 => self.link(run, from, &to)?,
                    Pairing::FramePairs => {}
                    Pairing::Sequence => {
                        if skipped <= settings.maximum_gap {
                            self.link(run, from, &to)?;
                        }
                        if settings.maximum_gap > 0 {
                            run.stage("gaps", 0.0, |run| {
                                gaps.close(run.device, &mut self.recording, &self.history, from, &to)
                            })?;
                        }
                        self.history.learn(&self.recording, &to);
                    }
                }
            }
            last = Some(to);
        }
        Ok(())
    }

    fn link(&mut self, run: &mut Run, from: &Shot, to: &Shot) -> Result<()> {
        let longest = self.settings.longest_step() * (to.frame.slot - from.frame.slot) as f64;
        let interval = to.frame.time - from.frame.time;
        let (mut links, iterations) =
            self.pair(run, from, to, interval, (longest * self.recording.projection.scale) as f32)?;
        if self.has_kinds && self.settings.method == Method::Adaptive && from.rows.len() > SPARSE {
            links = self.without_alias(run, [from, to], interval, links)?;
        }

        let made =
            run.stage("links", 0.0, |run| run.device.on_host(|| self.recording.record(from, to, &links, longest)))?;
        self.recording.link_copies(from, to);
        self.notes.add_pair([from, to], made, iterations);
        Ok(())
    }

    /// The critical points of a wave form a lattice, which fits as well after a further step of a period. So `links`
    /// give way to ones within a spacing, if those serve most of the targets that had longer ones.
    fn without_alias(&self, run: &mut Run, [from, to]: [&Shot; 2], interval: f64, links: Links) -> Result<Links> {
        let (recording, projection) = (&self.recording, &self.recording.projection);
        let spacing = spacing_within(projection.radius, from.rows.len(), projection.dimension);
        let is_long = |&target: &usize| {
            let source = from.rows.get(links.sources[target] as usize);
            source.is_some_and(|&row| recording.distance(row, to.rows[target]) * projection.scale > spacing)
        };
        let long = Vec::from_iter((0..to.rows.len()).filter(is_long));
        if long.len() < 4 {
            return Ok(links);
        }
        let (short, _) = self.pair(run, from, to, interval, spacing as f32)?;
        let served = long.iter().filter(|&&target| short.sources[target] != NOBODY).count();
        Ok(if 3 * served >= 2 * long.len() { short } else { links })
    }

    fn pair(&self, run: &mut Run, from: &Shot, to: &Shot, interval: f64, limit: f32) -> Result<(Links, usize)> {
        let (device, recording) = (run.device, &self.recording);
        if self.settings.method == Method::Adaptive && from.rows.len().max(to.rows.len()) <= SPARSE {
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
                adaptive::link(run, [sources, targets], &habits, recording.projection.radius, limit)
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
        let [sources, targets] =
            [from, to].map(|shot| Vec::from_iter(shot.rows.iter().map(|&row| recording.place(row))));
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
