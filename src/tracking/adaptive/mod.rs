//! The adaptive method. `docs/tracking.md` describes it.
//!
//! It explains a pair of frames one motion at a time. The likeliest motion takes its links, and the particles that are
//! left go round again: so a second stream, or stuck particles, are found as if they were alone.

mod growth;
pub(super) mod kernels;
mod map;
mod search;

use super::matching::kernels::{Habit, SPARSE};
use super::matching::{Diffusion, Ledger, Links, NOBODY};
use super::space::kernels::{CIRCLE, PATTERN};
use super::space::{Cloud, Tree, length, median, sample};
use crate::Result;
use crate::device::Buffer;
use crate::progress::Run;
pub(super) use growth::Flow;
use growth::Growth;
pub(super) use map::Map;

const MOST_MOTIONS: usize = 4;

/// A frame on the device.
pub(super) struct Scene {
    /// In the frame's order.
    pub places: Buffer<f64>,
    pub tree: Tree,
}

/// The flow that a map finds, if any, and how many passes that took.
pub(super) type Found = (Option<Flow>, usize);

/// Neighbours of the sources and the targets that are left for a motion. `radius` is the recording's.
fn clouds<'a>(run: &mut Run, [sources, targets]: [&'a Tree; 2], motion: usize, radius: f64) -> Result<[Cloud<'a>; 2]> {
    let least = |tree: &Tree| if motion > 0 { Cloud::least_spacing(tree, radius) } else { 0.0 };
    run.stage("neighbours", 0.0, |run| {
        let cloud = Cloud::new(run.device, sources, Cloud::WIDEST, least(sources))?;
        Ok([cloud, Cloud::new(run.device, targets, PATTERN, least(targets))?])
    })
}

/// The frame has `all` sources.
fn find_flow(run: &mut Run, [cloud, goals]: [&Cloud; 2], motion: usize, all: usize, limit: f32) -> Result<Found> {
    // A map needs whole circles of neighbours, and among leftovers a few more than that.
    if cloud.len().min(goals.len()) <= if motion == 0 { CIRCLE as usize } else { SPARSE } {
        return Ok((None, 0));
    }
    // A few leftovers are most likely ghosts, and not worth a wide search.
    let effort = if 3 * cloud.len() > all { usize::MAX } else { 2 };
    let mut growth = run.stage("neighbours", 0.0, |run| Growth::new(run.device, cloud, goals, limit))?;
    run.stage("growth", 0.0, |run| growth.grow(run, effort))?;
    run.stage("finish", 0.0, |run| growth.finish(run))
}

/// The first motion's flow, which is most of the work, and depends on no other frame.
pub(super) fn first_flow(run: &mut Run, [from, to]: [&Scene; 2], radius: f64, limit: f32) -> Result<Found> {
    let clouds = clouds(run, [&from.tree, &to.tree], 0, radius)?;
    find_flow(run, clouds.each_ref(), 0, from.tree.len(), limit)
}

/// The links, and how many passes they took. `habits` is empty, or has one for each source. `first` is the
/// [`first_flow`], if that is known.
pub(super) fn link(
    run: &mut Run,
    [from, to]: [&Scene; 2],
    habits: &[Habit],
    mut first: Option<Found>,
    radius: f64,
    limit: f32,
) -> Result<(Links, usize)> {
    let device = run.device;
    let known = sample(habits, 1024).filter(|habit| habit.is_known != 0);
    let usual_step = median(known.map(|habit| length(habit.step.map(f64::from))));
    let (habits, mut ledger) = (device.upload(habits)?, Ledger::new(device, from.tree.len(), to.tree.len())?);
    let (mut left, mut passes): (Option<(Tree, Tree)>, _) = (None, 0);
    for motion in 0..MOST_MOTIONS {
        let (sources, targets) = left.as_ref().map_or((&from.tree, &to.tree), |(sources, targets)| (sources, targets));
        let [cloud, goals] = clouds(run, [sources, targets], motion, radius)?;
        let (flow, taken) =
            first.take().map_or_else(|| find_flow(run, [&cloud, &goals], motion, from.tree.len(), limit), Ok)?;
        passes += taken;
        let verdicts = run.stage("nearest", 0.0, |_| {
            // Leftovers gather wherever a map failed, which a wide spread would take for a motion.
            let widest = if motion == 0 { 0.7 } else { 0.15 };
            let mut diffusion: Option<Diffusion> = None;
            for known in [0, habits.len()].into_iter().take(if habits.is_empty() { 1 } else { 2 }) {
                let found = Diffusion::estimate(device, &cloud, habits.read().slice(0..known), &goals, widest)?;
                diffusion = diffusion.into_iter().chain(found).max_by(|a, b| a.log_odds.total_cmp(&b.log_odds));
            }
            let diffusion = diffusion.filter(|found| flow.as_ref().is_none_or(|flow| found.log_odds > flow.log_odds));
            // A newcomer has no habit. It goes with the flow or, if there is none, about as far as the others do.
            let flow = flow.filter(|_| diffusion.as_ref().is_none_or(Diffusion::has_habits)).map(|flow| flow.winners);
            let wander = if flow.is_none() { usual_step } else { 0.0 };
            let nearest = diffusion.map(|found| found.winners(device, &cloud, &goals, wander, limit)).transpose()?;
            Ok(Vec::from_iter(nearest.into_iter().chain(flow)))
        })?;
        if verdicts.is_empty() {
            break;
        }
        verdicts.into_iter().try_for_each(|winners| ledger.record(device, &winners, sources, targets))?;
        drop((cloud, goals));

        left = run.stage("trees", 0.0, |_| {
            let sources = Tree::of_free(device, &from.places, &ledger.is_settled, 0)?;
            Ok(sources.zip(Tree::of_free(device, &to.places, &ledger.sources, NOBODY)?))
        })?;
        if left.is_none() {
            break;
        }
    }
    Ok((ledger.finish(device)?, passes))
}
