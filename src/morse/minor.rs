//! Saddle reachability and the junction minor: Algorithms 1 and 2 of the gMSC supplement.
//!
//! The minor keeps only what lies on a path from a 2-saddle down to a 1-saddle. Its nodes are numbered 2-saddles
//! first, then junctions, then 1-saddles, which are its sinks.

use super::critical::{CriticalPoints, PointFinder};
use super::kernels::{
    FLOOD_ROOM, FLOOD_SHARE, FLOOD_WIDTH, Flood, LINKED_AT_ONCE, LIVE, LinkMinor, ListParents, MarkFirstWave,
    MarkJunctions, ParentsView, REACHED,
};
use crate::Result;
use crate::device::kernels::{GROUPS_AT_ONCE, LARGE_GROUP, RoundView};
use crate::device::{Buffer, Device, In, IndexSet, Worklist};
use crate::domain::Domain;
use crate::error::fits_index;
use crate::progress::Run;

/// Each group of a flood needs room for what it hands on, so a small domain gets few.
const SLOTS_PER_GROUP: usize = 1 << 15;

/// Marks the edges that a 2-saddle reaches, and then those of them that reach a 1-saddle.
pub(super) fn mark_live_edges(
    run: &mut Run,
    domain: &Domain,
    gradient: &mut Buffer<u8>,
    points: &CriticalPoints,
) -> Result<()> {
    let [lower, upper] = points.connected_saddles();
    if !upper.is_empty() {
        flood(run, domain, gradient, points.cells_in(upper), Spread::Down, REACHED)?;
        flood(run, domain, gradient, points.cells_in(lower), Spread::Up { within: REACHED }, LIVE)?;
    }
    Ok(())
}

/// Which way a flood follows the paths between saddles.
#[derive(Clone, Copy)]
pub(crate) enum Spread {
    /// From faces.
    Down,
    /// From edges, through those that have these marks.
    Up { within: u8 },
}

/// Puts `mark` on every paired edge that a path leads through from a seed.
pub(crate) fn flood(
    run: &mut Run,
    domain: &Domain,
    gradient: &mut Buffer<u8>,
    seeds: In<u64>,
    spread: Spread,
    mark: u8,
) -> Result<()> {
    let (device, most_spread, domain) =
        (run.device, (domain.slots() / SLOTS_PER_GROUP).clamp(1, GROUPS_AT_ONCE), domain.view());
    let (upward, within) = if let Spread::Up { within } = spread { (true, within) } else { (false, 0) };
    let (mut frontier, spread) = (Worklist::new(seeds), most_spread as u32);
    frontier.rounds_at_once = 8;
    let groups = |items: usize| items.div_ceil(FLOOD_SHARE as usize).max(most_spread);
    let room = |items| device.tuned(groups(items) * 4 * FLOOD_WIDTH as usize, items * FLOOD_ROOM as usize);
    while frontier.len() > 0 {
        // Short turns share a wide sheet among threads. They lengthen so that one long path takes few rounds.
        let most_steps = device.tuned(24, 4096) << (frontier.rounds / 32).min(16);
        frontier.advance(device, room, |batches, frontier| {
            let flood =
                Flood { domain, gradient: gradient.write(), upward, mark, within, most_steps, spread, frontier };
            device.launch_groups(device.tuned(groups(batches), batches), LARGE_GROUP, flood)
        })?;
        run.poll()?;
    }
    Ok(())
}

pub(crate) struct Minor {
    pub junctions: usize,
    pub sinks: usize,
    /// Four for each node that is no sink. A *link* is an index into this.
    pub children: Buffer<u32>,
}

impl Minor {
    pub fn build(
        device: &Device,
        domain: &Domain,
        gradient: &Buffer<u8>,
        points: &CriticalPoints,
        finder: PointFinder,
    ) -> Result<Self> {
        let [sinks, sources] = points.connected_saddles();
        let junction_set = junctions(device, domain, gradient, !sources.is_empty())?;
        let junctions = junction_set.members(device)?;

        let nodes = sources.len() + junctions.len();
        let mut children = device.alloc(fits_index(4 * nodes as u64, "links between junctions")?)?;
        let link = LinkMinor {
            domain: domain.view(),
            gradient: gradient.read(),
            saddles: points.cells_in(sources),
            junctions: junctions.read(),
            junction_set: junction_set.view(),
            critical_set: finder.slots.view(),
            point_of: finder.point_of.read(),
            minima: points.starts[1],
            children: children.write(),
        };
        device.launch(nodes.div_ceil(device.tuned(1, LINKED_AT_ONCE as usize)), link)?;
        Ok(Self { junctions: junctions.len(), sinks: sinks.len(), children })
    }

    pub fn first_sink(&self) -> usize {
        self.children.len() / 4
    }

    pub fn sources(&self) -> usize {
        self.first_sink() - self.junctions
    }

    /// The links that lead to each of the first `nodes`.
    pub fn parents(&self, device: &Device, nodes: usize) -> Result<Parents> {
        let (mut waiting, mut first_link, mut next_link) =
            (device.alloc(self.first_sink())?, device.all_ones(nodes)?, device.alloc(self.children.len())?);
        let list = ListParents {
            children: self.children.read(),
            waiting: waiting.write(),
            first_link: first_link.write(),
            next_link: next_link.write(),
        };
        device.launch(self.first_sink(), list)?;
        Ok(Parents { waiting, first_link, next_link })
    }
}

pub(crate) struct Parents {
    /// How many of each node's children are junctions.
    waiting: Buffer<u32>,
    /// The links that lead to each node, as a linked list.
    pub first_link: Buffer<u32>,
    pub next_link: Buffer<u32>,
}

/// The nodes of a minor that are no sinks, each after its children.
pub(crate) struct Waves {
    parents: Parents,
    first: Buffer<u64>,
}

impl Waves {
    pub fn new(device: &Device, minor: &Minor) -> Result<Self> {
        let parents = minor.parents(device, minor.first_sink())?;
        let waiting = parents.waiting.read();
        let first =
            IndexSet::select(device, waiting.len(), |n, words| device.launch(n, MarkFirstWave { waiting, words }))?;
        Ok(Self { first: first.members(device)?, parents })
    }

    /// Launches a kernel on the batches of each wave, until it wakes no more parents. Returns the number of waves.
    pub fn run(
        &self,
        run: &mut Run,
        mut launch: impl FnMut(usize, RoundView, ParentsView) -> Result<()>,
    ) -> Result<usize> {
        let (device, Parents { waiting, first_link, next_link }) = (run.device, &self.parents);
        let (nodes, first_link, next_link) = (waiting.len(), first_link.read(), next_link.read());
        let (mut waves, mut waiting) = (Worklist::new(self.first.read()), device.resized(waiting, nodes)?);
        while waves.len() > 0 {
            waves.advance(
                device,
                |_| nodes,
                |batches, wave| launch(batches, wave, ParentsView { first_link, next_link, waiting: waiting.write() }),
            )?;
            run.poll()?;
        }
        Ok(waves.rounds)
    }
}

/// The slots of the live edges at which paths branch.
pub(crate) fn junctions(device: &Device, domain: &Domain, gradient: &Buffer<u8>, has_any: bool) -> Result<IndexSet> {
    let slots = if has_any { domain.slots() } else { 0 };
    let (domain, gradient, bytes) = (domain.view(), gradient.read(), gradient.read().slice(0..slots));
    IndexSet::select(device, slots, |n, words| device.launch(n, MarkJunctions { domain, gradient, bytes, words }))
}
