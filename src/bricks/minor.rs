//! The junction minor of the whole image, from those of its bricks.
//!
//! A live edge at an entry is one more junction of its brick: a *relay*. Joining passes through the relays, which
//! leaves the very minor that one piece has.

use super::kernels::{
    JoinNodes, KeyNodes, LinkBrick, MarkRelays, MinorKeys, NODE_WORDS, NodeKind, PassRelays, WindowPoints,
};
use super::layout::Layout;
use super::site::owned_among;
use super::spread::spread;
use super::stored::{Marks, StoredGradient};
use crate::device::{Buffer, Device, In, IndexSet, bits_below};
use crate::domain::{Domain, Grid};
use crate::error::fits_index;
use crate::morse::extrema::jump_in_columns;
use crate::morse::kernels::{LIVE, REACHED};
use crate::morse::minor::{Minor, Spread, junctions};
use crate::progress::Run;
use crate::team::{Message, Team};
use crate::{Error, Result};

/// Marks the live edges. Rank 0 gets each brick's 2-saddles, junctions and relays, as nodes.
pub(super) fn survey(
    run: &mut Run,
    team: &mut Team,
    (layout, stored_gradients): (&Layout, &mut [StoredGradient]),
    saddles: &[[Vec<u64>; 2]],
) -> Result<Vec<Message>> {
    let [lower, upper] = [0, 1].map(|kind| Vec::from_iter(saddles.iter().map(|saddles| &saddles[kind][..])));
    let relays = run.stage("reachability", 0.3, |run| {
        spread(run, team, (layout, stored_gradients), &upper, (Spread::Down, REACHED))?;
        spread(run, team, (layout, stored_gradients), &lower, (Spread::Up { within: REACHED }, LIVE))
    })?;
    let (device, mut message) = (run.device, Message::default());
    for (((brick, stored), upper), relays) in layout.own().iter().zip(stored_gradients).zip(upper).zip(relays) {
        let (window, domain) = (&brick.window, Domain::whole(device, brick.window.grid)?);
        let work = |gradient: &mut Buffer<u8>| {
            let (upper, edges) = (device.upload(upper)?, device.upload(&relays)?);
            let saddles = WindowPoints { cells: upper.read(), vertices: In::EMPTY, values: In::EMPTY };
            let junctions = junctions(device, &domain, gradient, true)?;
            let relays = IndexSet::select(device, edges.len(), |n, words| {
                device.launch(n, MarkRelays { edges: edges.read(), junctions: junctions.view(), words })
            })?;
            let sources = owned_among(device, window, saddles)?.pick(device, &upper)?;
            for cells in [sources, junctions.members(device)?, relays.pick(device, &edges)?] {
                let mut nodes = device.alloc(NODE_WORDS * cells.len())?;
                let link = LinkBrick {
                    domain: domain.view(),
                    window: window.in_image(),
                    gradient: gradient.read(),
                    cells: cells.read(),
                    nodes: nodes.write(),
                };
                device.launch(cells.len(), link)?;
                message.attach(device.hand_over(nodes)?);
            }
            Ok(())
        };
        run.stage("junction minor", 0.0, |_| stored.visit(device, window, Marks::Read, work))?;
    }
    team.gather(message)
}

/// The nodes of each brick, by their kind.
pub(super) struct Nodes<'a>(Vec<[&'a [u64]; 3]>);

impl<'a> Nodes<'a> {
    pub fn read(layout: &Layout, gathered: &'a [Message]) -> Self {
        Self(layout.read(gathered, |reader| [(); 3].map(|()| reader.take())))
    }

    pub fn count(&self, kind: NodeKind) -> usize {
        self.0.iter().map(|nodes| nodes[kind as usize].len() / NODE_WORDS).sum()
    }

    /// Hands `work` those of one brick at a time, so that they never take much room.
    fn visit(&self, device: &Device, kind: NodeKind, mut work: impl FnMut(usize, In<u64>) -> Result<()>) -> Result<()> {
        let mut lists = self.0.iter().map(|nodes| nodes[kind as usize]);
        lists.try_for_each(|nodes| work(nodes.len() / NODE_WORDS, device.lend_values(nodes)?.read()))
    }

    fn sorted_keys(&self, device: &Device, grid: Grid, kind: NodeKind) -> Result<Buffer<u64>> {
        let (mut keys, stride, are_saddles) =
            (device.alloc(self.count(kind))?, NODE_WORDS as u64, kind == NodeKind::Source);
        let mut rest = keys.write();
        self.visit(device, kind, |count, slots| {
            device
                .launch(count, KeyNodes { grid: grid.view(), slots, stride, are_saddles, keys: rest.split_off(count) })
        })?;
        device.sort(&mut keys, bits_below(8 * grid.vertices() as u64))?;
        Ok(keys)
    }

    /// `sinks` are the slots of the 1-saddles.
    pub fn join(&self, run: &mut Run, grid: Grid, sinks: In<u64>) -> Result<Minor> {
        let (device, kinds) = (run.device, [NodeKind::Source, NodeKind::Junction, NodeKind::Relay]);
        let [sources, junctions, relays] = kinds.map(|kind| self.count(kind));
        let links = fits_index(4 * (sources + junctions) as u64, "links between junctions")?;
        fits_index((sources + junctions + sinks.len() + relays) as u64, "nodes of the junction minor")?;

        let sorted = kinds.iter().map(|&kind| self.sorted_keys(device, grid, kind)).collect::<Result<Vec<_>>>()?;
        let (mut ids, grid) = (device.alloc(sinks.len())?, grid.view());
        device.launch(sinks.len(), KeyNodes { grid, slots: sinks, stride: 1, are_saddles: true, keys: ids.write() })?;
        let keys = MinorKeys {
            grid,
            sources: sorted[0].read(),
            junctions: sorted[1].read(),
            relays: sorted[2].read(),
            sinks: ids.read(),
        };

        let (mut children, mut onward, mut is_broken) = (device.alloc(links)?, device.alloc(relays)?, device.zeros(1)?);
        for kind in kinds {
            let found = if kind == NodeKind::Relay { &mut onward } else { &mut children };
            self.visit(device, kind, |count, nodes| {
                device.launch(
                    count,
                    JoinNodes { keys, kind, nodes, children: found.write(), is_broken: is_broken.write() },
                )
            })?;
        }
        if is_broken.get(0)? != 0 {
            return Err(Error::Internal("a path between saddles ends at the face of a brick".into()));
        }
        jump_in_columns(run, &mut onward, 1, false)?;
        device.launch(links, PassRelays { onward: onward.read(), children: children.write() })?;
        Ok(Minor { junctions, sinks: sinks.len(), children: children.retyped() })
    }
}
