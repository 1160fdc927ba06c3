//! Saddle reachability and the junction minor: Algorithms 1 and 2 of the gMSC supplement.
//!
//! The minor keeps only what lies on a path from a 2-saddle down to a 1-saddle. Its nodes are numbered 2-saddles
//! first, then junctions, then 1-saddles, which are its sinks.

use super::critical::{CriticalPoints, PointFinder};
use super::kernels::{FLOOD_ROOM, Flood, LinkMinor, ListParents, MarkJunctions};
use crate::Result;
use crate::device::{Buffer, Device, In, IndexSet, Worklist};
use crate::domain::Grid;
use crate::error::fits_index;
use crate::progress::Run;

/// Marks the edges that a 2-saddle reaches, and then those of them that reach a 1-saddle.
pub(super) fn mark_live_edges(
    run: &mut Run,
    grid: Grid,
    gradient: &mut Buffer<u8>,
    points: &CriticalPoints,
) -> Result<()> {
    let [lower, upper] = points.connected_saddles();
    if !upper.is_empty() {
        flood(run, grid, gradient, points.cells_in(upper), false)?;
        flood(run, grid, gradient, points.cells_in(lower), true)?;
    }
    Ok(())
}

fn flood(run: &mut Run, grid: Grid, gradient: &mut Buffer<u8>, seeds: In<u64>, upward: bool) -> Result<()> {
    let device = run.device;
    let mut frontier = Worklist::new(seeds);
    while frontier.len() > 0 {
        // Short turns share a wide sheet among threads. They lengthen so that one long path takes few rounds.
        let most_steps = device.tuned(3, 4096) << (frontier.rounds / device.tuned(512, 32)).min(16);
        let room = |items| items * FLOOD_ROOM.min(1 + 3 * most_steps) as usize;
        frontier.advance(device, room, |batches, frontier| {
            device
                .launch(batches, Flood { grid: grid.view(), gradient: gradient.write(), upward, most_steps, frontier })
        })?;
        run.poll()?;
    }
    Ok(())
}

pub(super) struct Minor {
    pub junctions: usize,
    pub sinks: usize,
    /// Four for each node that is no sink. A *link* is an index into this.
    pub children: Buffer<u32>,
    /// How many of each node's children are junctions whose paths have yet to be counted.
    pub waiting: Buffer<u32>,
    /// The links that lead to each node, as a linked list.
    pub first_link: Buffer<u32>,
    pub next_link: Buffer<u32>,
}

impl Minor {
    pub fn build(
        device: &Device,
        grid: Grid,
        gradient: &Buffer<u8>,
        points: &CriticalPoints,
        finder: PointFinder,
    ) -> Result<Self> {
        let [sinks, sources] = points.connected_saddles();
        let slots = if sources.is_empty() { 0 } else { grid.slots() };
        let (grid, gradient) = (grid.view(), gradient.read());
        let junction_set =
            IndexSet::select(device, slots, |n, words| device.launch(n, MarkJunctions { grid, gradient, words }))?;
        let junctions = junction_set.members(device)?;

        let nodes = sources.len() + junctions.len();
        let links = fits_index(4 * nodes as u64, "links between junctions")?;
        let mut minor = Self {
            junctions: junctions.len(),
            sinks: sinks.len(),
            children: device.alloc(links)?,
            waiting: device.alloc(nodes)?,
            first_link: device.all_ones(nodes)?,
            next_link: device.alloc(links)?,
        };
        let link = LinkMinor {
            grid,
            gradient,
            saddles: points.cells_in(sources),
            junctions: junctions.read(),
            junction_set: junction_set.view(),
            critical_set: finder.slots.view(),
            point_of: finder.point_of.read(),
            minima: points.starts[1],
            children: minor.children.write(),
        };
        device.launch(nodes, link)?;
        let list = ListParents {
            children: minor.children.read(),
            waiting: minor.waiting.write(),
            first_link: minor.first_link.write(),
            next_link: minor.next_link.write(),
        };
        device.launch(nodes, list)?;
        Ok(minor)
    }

    pub fn into_children(self) -> Buffer<u32> {
        self.children
    }
}
