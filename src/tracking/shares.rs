//! Sharing pairs of frames among ranks.
//!
//! A pair's links depend on those of the pairs before it, but most of the work does not. The ranks do that part in any
//! order, and rank 0 the rest in order, so the tracks are those that one rank finds.

use rustc_hash::FxHashMap;

use super::adaptive::{Flow, Found};
use super::linker::Linker;
use super::matching::Links;
use super::recording::Recording;
use super::{Clock, Frame, Timeline, Tracking};
use crate::Result;
use crate::device::lists::*;
use crate::device::{Device, Pooled};
use crate::progress::Run;
use crate::team::{Message, Reader, Team};

pub(super) enum Groundwork {
    /// With the passes that they took.
    Links((Links, usize)),
    Flow(Found),
}

/// Where the two frames start among the timeline's rows.
type Pair = [usize; 2];

/// The groundwork that the ranks have reported.
#[derive(Default)]
pub(super) struct Shares(FxHashMap<Pair, Message>);

impl Shares {
    /// For each rank, its pairs with their particles. Each of the `series` is the frames of one kind.
    pub fn errands(linker: &Linker, series: &[&[Frame]], ranks: usize) -> Vec<Message> {
        let (recording, mut errands) = (&linker.recording, vec![Message::default(); ranks]);
        let filled = series.iter().map(|frames| frames.iter().filter(|frame| !frame.span.is_empty()));
        let pairs = filled.flat_map(|frames| frames.clone().zip(frames.skip(1)));
        let pairs = pairs
            .filter(|(from, to)| linker.are_paired(from, to) && !linker.are_sparse(from.span.len(), to.span.len()));
        for (n, (from, to)) in pairs.enumerate() {
            let rows = [from, to].into_iter().flat_map(|frame| recording.timeline.rows_of(frame));
            errands[n % ranks]
                .put(&[[from.span.start, to.span.start], [from.span.len(), to.span.len()]])
                .put(&[linker.longest(from, to).1])
                .put(&[recording.projection])
                .put(&rows.map(|&row| recording.positions[row as usize]).listed());
        }
        errands
    }

    /// Hands out rank 0's `errands`, runs this rank's, and gathers the reports on rank 0.
    pub fn work(run: &mut Run, team: &mut Team, settings: &Tracking, mut errands: Vec<Message>) -> Result<Self> {
        errands.resize(team.count(), Message::default());
        let (own, mut reports) = (team.exchange(errands)?.swap_remove(0), Message::default());
        let mut reader = own.reader();
        while !reader.is_done() {
            run.poll()?;
            let [pair, sizes] = reader.take::<[Pair; 2]>()[0];
            if let Some(groundwork) = run_errand(run, settings, sizes, &mut reader)? {
                reports.put(&pair).nest(&groundwork.report()?);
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

    pub fn done_for(&mut self, device: &Device, from: &Frame, to: &Frame) -> Result<Option<Groundwork>> {
        self.0
            .remove(&[from.span.start, to.span.start])
            .map(|report| Groundwork::read(device, report.reader()))
            .transpose()
    }
}

fn run_errand(
    run: &mut Run,
    settings: &Tracking,
    sizes: [usize; 2],
    errand: &mut Reader,
) -> Result<Option<Groundwork>> {
    let (limit, projection, positions) = (errand.take()[0], errand.take()[0], errand.take());
    let timeline = &Timeline::new(Clock::Steps { sizes: &sizes, times: &[0.0, 1.0] }, positions.len(), 1.0)?;
    let linker =
        Linker::new(Recording { positions, timeline, projection, arrivals: Pooled::alloc(0)? }, settings, false);
    let [from, to] =
        [0, 1].map(|n| run.stage("trees", 0.0, |run| linker.recording.shot(run.device, &timeline.frames[n])));
    let (from, to) = (from?, to?);
    let is_worth_it =
        !from.rows.is_empty() && !to.rows.is_empty() && !linker.are_sparse(from.rows.len(), to.rows.len());
    is_worth_it.then(|| linker.groundwork(run, &from, &to, limit)).transpose()
}

impl Groundwork {
    fn report(&self) -> Result<Message> {
        let mut report = Message::default();
        match self {
            Self::Links((links, passes)) => report.put(&[*passes, 0]).put(&links.sources).put(&links.confidences),
            Self::Flow((None, passes)) => report.put(&[*passes, 1]),
            Self::Flow((Some(flow), passes)) => {
                report.put(&[*passes, 2]).put(&[flow.log_odds]).put(&flow.winners.to_vec()?)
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
            1 => Self::Flow((None, passes)),
            _ => {
                Self::Flow((Some(Flow { log_odds: report.take()[0], winners: device.upload(report.take())? }), passes))
            }
        })
    }
}
