//! Particle tracking: from detections in frames to tracks. `docs/tracking.md` has the methods.
//!
//! Two frames at a time are on the device. The host keeps one link for each detection, and joins them at the end.

mod adaptive;
mod columns;
mod gaps;
mod history;
mod matching;
mod recording;
mod settings;
mod som;
mod space;
mod timeline;
mod tracks;

use rayon::prelude::*;

use crate::Result;
use crate::device::Pooled;
use crate::error::{fits_index, refuse};
use crate::progress::Run;
pub use columns::Columns;
use gaps::Gaps;
use history::History;
use matching::kernels::SPARSE;
use matching::{Links, NOBODY, sparse};
use recording::{Arrival, GRAIN, Recording, Shot};
pub use settings::{Method, Pairing, Tracking};
pub use som::{Schedule, Skirt};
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
    settings.validate()?;
    let (device, count) = (run.device, fits_index(detections.positions.len() as u64, "detections")?);
    let timeline =
        run.stage("frames", 0.0, |_| device.on_host(|| Timeline::new(detections.clock, count, settings.time_step)))?;
    if timeline.frames.len() == 1 {
        refuse!("there is only one frame, and one frame cannot be tracked");
    }
    let recording = run.stage("frames", 0.0, |_| device.on_host(|| Recording::new(detections.positions, &timeline)))?;
    let mut linker = Linker { recording, settings, history: History::default(), notes: Notes::default() };
    linker.link_all(run)?;

    let Linker { recording: Recording { arrivals, .. }, notes, .. } = linker;
    let warnings = notes.warnings(&timeline, count);
    let mut tracks = run.stage("tracks", 1.0, |_| {
        device.on_host(|| Tracks::new(detections.positions, timeline, &arrivals, settings))
    })?;
    (tracks.iterations, tracks.warnings) = (notes.iterations, warnings);
    Ok(tracks)
}

struct Linker<'a> {
    recording: Recording<'a>,
    settings: &'a Tracking,
    history: History,
    notes: Notes,
}

impl Linker<'_> {
    fn link_all(&mut self, run: &mut Run) -> Result<()> {
        let (timeline, settings) = (self.recording.timeline, self.settings);
        let (mut gaps, mut last) = (Gaps::new(settings.maximum_gap, settings.longest_step()), None::<Shot>);
        for frame in &timeline.frames {
            run.advance(0.95 * frame.span.start as f64 / timeline.rows.len().max(1) as f64)?;
            let to = run.stage("trees", 0.0, |run| self.recording.shot(run.device, frame))?;
            self.notes.usable += to.rows.len() + to.copies.len();
            if to.rows.is_empty() {
                continue;
            }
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
        let (links, iterations) =
            self.pair(run, from, to, interval, (longest * self.recording.projection.scale) as f32)?;

        let (positions, (sources, targets)) = (self.recording.positions, (&*from.rows, &*to.rows));
        let arrival = |target: usize| {
            let from = sources.get(links.sources[target] as usize).copied().filter(|&from| {
                // The kernels have kept to the limit already, but only within a plane, and as floats.
                let step = || space::minus(positions[from as usize], positions[targets[target] as usize]);
                longest.is_infinite() || space::length(step()) <= longest
            });
            Arrival { from: from.unwrap_or(NOBODY), confidence: links.confidences[target], interval }
        };
        let arrivals = &mut self.recording.arrivals;
        let made = run.stage("links", 0.0, |run| {
            run.device.on_host(|| {
                let new = Pooled::from_fn(targets.len(), arrival)?;
                // A frame's rows ascend, so each thread can have a stretch of them.
                let stretches =
                    arrivals[targets[0] as usize..=targets[targets.len() - 1] as usize].par_chunks_mut(GRAIN);
                stretches.enumerate().for_each(|(n, stretch)| {
                    let start = targets[0] as usize + n * GRAIN;
                    let [first, end] =
                        [start, start + GRAIN].map(|bound| targets.partition_point(|&row| (row as usize) < bound));
                    (first..end).for_each(|target| stretch[targets[target] as usize - start] = new[target]);
                });
                Ok(new.par_iter().with_min_len(GRAIN).filter(|arrival| arrival.from != NOBODY).count())
            })
        })?;
        self.recording.link_copies(from, to);
        self.notes.add_pair([from, to], made, iterations);
        Ok(())
    }

    fn pair(&self, run: &mut Run, from: &Shot, to: &Shot, interval: f64, limit: f32) -> Result<(Links, usize)> {
        let (device, recording) = (run.device, &self.recording);
        let habits = || self.history.habits(recording, from, interval, limit);
        if self.settings.method == Method::Adaptive && from.rows.len().max(to.rows.len()) <= SPARSE {
            let [sources, targets] =
                [from, to].map(|shot| Vec::from_iter(shot.rows.iter().map(|&row| recording.place(row))));
            let memory = sparse::Memory { habits: &habits(), is_steady: self.history.is_steady() };
            let dimension = recording.projection.dimension;
            return Ok((
                run.stage("sparse", 0.0, |_| sparse::link(device, &sources, &targets, &memory, dimension))?,
                1,
            ));
        }
        let (sources, targets) =
            run.stage("trees", 0.0, |_| Ok((recording.scene(device, from)?, recording.scene(device, to)?)))?;
        match self.settings.method {
            Method::Adaptive => {
                let habits = if self.history.speed().is_some() { habits() } else { Vec::new() };
                adaptive::link(run, sources, targets, &habits, limit)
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
}

/// What the user should hear of.
#[derive(Default)]
struct Notes {
    usable: usize,
    pairs: usize,
    iterations: usize,
    poor_pairs: usize,
    first_poor_pair: Option<String>,
}

impl Notes {
    fn add_pair(&mut self, [from, to]: [&Shot; 2], links: usize, iterations: usize) {
        (self.pairs, self.iterations) = (self.pairs + 1, self.iterations.max(iterations));
        let possible = from.rows.len().min(to.rows.len());
        if possible >= 3 && 10 * links < possible {
            self.poor_pairs += 1;
            let (a, b) = (from.frame.number, to.frame.number);
            self.first_poor_pair.get_or_insert_with(|| {
                format!("frames {a} and {b} look unrelated: {links} of {possible} particles were linked")
            });
        }
    }

    fn warnings(&self, timeline: &Timeline, rows: usize) -> Vec<String> {
        let more = match self.poor_pairs {
            0 | 1 => String::new(),
            count => format!("; {count} of the {} pairs of frames are like that", self.pairs),
        };
        let unusable = rows - self.usable;
        let warnings = [
            (unusable > 0).then(|| format!("{unusable} of {rows} detections have a coordinate or frame that is not a finite number, and were left unlinked")),
            timeline.has_false_times.then(|| "the time column does not give each frame one time, in order, so frame numbers were used".into()),
            (self.usable == 0).then(|| "there are no particles to track".into()),
            (self.usable > 0 && self.pairs == 0).then(|| "no two frames with particles are adjacent, so nothing was linked; a maximum gap bridges empty frames".into()),
            self.first_poor_pair.as_ref().map(|first| format!("{first}{more}")),
        ];
        warnings.into_iter().flatten().collect()
    }
}
