//! Sharing pairs of frames among ranks.
//!
//! A pair's links depend on those of the pairs before it, but most of the work does not. The ranks do that part in any
//! order, and rank 0 the rest in order, so the tracks are those that one rank finds.

use rustc_hash::FxHashMap;

use super::adaptive::{FirstMotion, Flow};
use super::linker::Linker;
use super::matching::{Association, Links};
use super::recording::Recording;
use super::{Frame, Timeline, Tracking};
use crate::Result;
use crate::device::lists::*;
use crate::device::{Device, Pooled};
use crate::progress::Run;
use crate::team::{Message, Reader, Team};

#[allow(clippy::large_enum_variant, reason = "there are only a few at a time")]
pub(super) enum PairResult {
    /// With the passes that they took.
    Links((Links, usize)),
    FirstMotion(FirstMotion),
}

/// Where the two frames start among the timeline's rows.
type Pair = [usize; 2];

/// The results that the ranks have reported.
#[derive(Default)]
pub(super) struct Shares(FxHashMap<Pair, Message>);

impl Shares {
    /// For each rank, its pairs with their particles. Each of the `series` is the frames of one kind.
    pub fn tasks(linker: &Linker, series: &[&[Frame]], ranks: usize) -> Vec<Message> {
        let (recording, mut tasks) = (&linker.recording, vec![Message::default(); ranks]);
        let filled = series.iter().map(|frames| frames.iter().filter(|frame| !frame.span.is_empty()));
        let pairs = filled.flat_map(|frames| frames.clone().zip(frames.skip(1)));
        let pairs = pairs
            .filter(|(from, to)| linker.are_paired(from, to) && !linker.are_sparse(from.span.len(), to.span.len()));
        for (n, (from, to)) in pairs.enumerate() {
            let rows = [from, to].into_iter().flat_map(|frame| recording.timeline.rows_of(frame));
            tasks[n % ranks]
                .put(&[[from.span.start, to.span.start], [from.span.len(), to.span.len()]])
                .put(&[linker.longest(from, to).1])
                .put(&[recording.projection])
                .put(&rows.clone().map(|&row| recording.positions[row as usize]).listed());
            for feature in recording.features {
                tasks[n % ranks].put(&rows.clone().filter_map(|&row| feature.get(row as usize).copied()).listed());
            }
        }
        tasks
    }

    /// Hands out rank 0's `tasks`, runs this rank's, and gathers the reports on rank 0.
    pub fn work(run: &mut Run, team: &mut Team, settings: &Tracking, mut tasks: Vec<Message>) -> Result<Self> {
        tasks.resize(team.count(), Message::default());
        let (own, mut reports) = (team.exchange(tasks)?.swap_remove(0), Message::default());
        let mut reader = own.reader();
        while !reader.is_done() {
            run.poll()?;
            let [pair, sizes] = reader.take::<[Pair; 2]>()[0];
            if let Some(report) = run_task(run, settings, sizes, &mut reader)? {
                reports.put(&pair).nest(report);
            }
        }
        let mut done = FxHashMap::default();
        for reports in team.gather(reports)? {
            let mut reader = reports.reader();
            while !reader.is_done() {
                done.room_for(1).insert(reader.take::<Pair>()[0], reader.nested());
            }
        }
        Ok(Self(done))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn done_for(&mut self, device: &Device, from: &Frame, to: &Frame) -> Result<Option<PairResult>> {
        self.0
            .remove(&[from.span.start, to.span.start])
            .map(|report| PairResult::read(device, report.reader()))
            .transpose()
    }
}

fn run_task(run: &mut Run, settings: &Tracking, sizes: [usize; 2], task: &mut Reader) -> Result<Option<Message>> {
    let (limit, projection, positions) = (task.take()[0], task.take()[0], task.take());
    let (features, timeline) = ([task.take(), task.take()], &Timeline::of_pair(sizes)?);
    let (axis_scale, arrivals) = ([1.0; 3], Pooled::alloc(0)?);
    let linker =
        Linker::new(Recording { positions, axis_scale, features, timeline, projection, arrivals }, settings, false);
    let frames = run.stage("trees", 0.0, |run| linker.recording.pair_of_frames(run.device))?;
    let [from, to] = frames.each_ref().map(|frame| frame.rows.len());
    if from == 0 || to == 0 || linker.are_sparse(from, to) {
        return Ok(None);
    }
    linker
        .pair_result(run, &frames, (limit, true))?
        .report(features.iter().any(|feature| !feature.is_empty()))
        .map(Some)
}

impl PairResult {
    /// Only appearances need the candidates.
    fn report(&self, with_candidates: bool) -> Result<Message> {
        let mut report = Message::default();
        match self {
            Self::Links((links, passes)) => report.put(&[*passes, 0]).put(&links.sources).put(&links.confidences),
            Self::FirstMotion(FirstMotion { flow: None, .. }) => unreachable!("ranks seek the flow"),
            Self::FirstMotion(FirstMotion { flow: Some((None, passes)), .. }) => report.put(&[*passes, 1]),
            Self::FirstMotion(FirstMotion { flow: Some((Some(Flow { association, log_odds }), passes)), .. }) => {
                report.put(&[*passes, 2]).put(&[*log_odds]).put(&association.winners.to_vec()?);
                report.put(&[association.prior_odds]).put(&association.local_odds.to_vec()?);
                report.put(&if with_candidates { association.candidates.to_vec()? } else { Vec::new() })
            }
        };
        Ok(report)
    }

    fn read(device: &Device, mut report: Reader) -> Result<Self> {
        fn pooled<T: bytemuck::Pod + Send + Sync>(values: &[T]) -> Result<Pooled<T>> {
            Pooled::from_fn(values.len(), |n| values[n])
        }
        let [passes, kind] = report.take::<[usize; 2]>()[0];
        Ok(match kind {
            0 => Self::Links((Links { sources: pooled(report.take())?, confidences: pooled(report.take())? }, passes)),
            1 => Self::FirstMotion(FirstMotion::of_flow((None, passes))),
            _ => {
                let log_odds = report.take()[0];
                let association = Association {
                    winners: device.upload(report.take())?,
                    prior_odds: report.take()[0],
                    local_odds: device.upload(report.take())?,
                    candidates: device.upload(report.take())?,
                };
                Self::FirstMotion(FirstMotion::of_flow((Some(Flow { association, log_odds }), passes)))
            }
        })
    }
}
