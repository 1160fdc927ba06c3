//! Where to draw a connector of a simplified complex.
//!
//! Its saddles need not share an original path, but a chain of original paths through cancelled saddles joins them.
//! A search from both ends finds a chain with the fewest legs. It runs on the host's threads, in a fixed order.

mod kernels;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::kernels::WITH_SADDLE;
use crate::device::{Adjacency, Buffer, Device, Pooled};
use crate::error::fits_index;
use crate::morse::graph::Graph;
use crate::morse::separatrices::Chains;
use crate::progress::Run;
use crate::{Error, Result};
use kernels::{CountUsableArcs, ListUsableArcs, SaddleArcs};

/// How many connectors a thread takes at a time.
const SHARE: usize = 4;

/// The original arcs that a chain can use. Nodes are the 1-saddles and then the 2-saddles.
struct Network {
    starts: Pooled<u32>,
    neighbours: Pooled<u32>,
    fates: Vec<u8>,
}

impl Network {
    fn new(device: &Device, graph: &Graph, fates: &Buffer<u8>) -> Result<Self> {
        let [lower, upper] = graph.points.connected_saddles();
        let nodes = lower.start..upper.end;
        let arcs = SaddleArcs {
            rows: graph.rows.view(),
            fates: fates.read().slice(nodes.clone()),
            first_upper: lower.len() as u64,
        };
        let mut offsets = device.alloc(upper.len() + 1)?;
        device.launch(upper.len(), CountUsableArcs { arcs, offsets: offsets.write() })?;
        let mut keys = device.alloc(fits_index(device.scan(&mut offsets)?, "ends of arcs")?)?;
        device.launch(upper.len(), ListUsableArcs { arcs, offsets: offsets.read(), keys: keys.write() })?;
        let Adjacency { starts, neighbours } = Adjacency::new(device, nodes.len(), keys)?;
        Ok(Self {
            starts: device.fetch(starts)?,
            neighbours: device.fetch(neighbours)?,
            fates: fates.get_range(nodes)?,
        })
    }

    fn around(&self, node: u32) -> &[u32] {
        &self.neighbours[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }
}

/// One thread's memory for searching.
struct Search<'a> {
    network: &'a Network,
    /// For each node, the side that has reached it, or else `OPEN` or `CLOSED`.
    marks: Vec<u8>,
    /// For each side, the nodes that it has reached, each with the place here of the one that it came from.
    trails: [Vec<(u32, u32)>; 2],
}

const OPEN: u8 = 2;
const CLOSED: u8 = 3;

impl<'a> Search<'a> {
    fn new(network: &'a Network) -> Self {
        let marks = network.fates.iter().map(|&fate| if fate == WITH_SADDLE { OPEN } else { CLOSED }).collect();
        Self { network, marks, trails: Default::default() }
    }

    /// The nodes from the first of `ends` to the second.
    fn chain(&mut self, ends: [u32; 2]) -> Option<Vec<u32>> {
        for (side, end) in ends.into_iter().enumerate() {
            self.marks[end as usize] = side as u8;
            self.trails[side].push((end, 0));
        }
        let chain = self.meet().map(|[first, second]| {
            let mut chain: Vec<u32> = self.way_back(0, first).collect();
            chain.reverse();
            chain.extend(self.way_back(1, second));
            chain
        });
        self.trails.iter_mut().flat_map(|trail| trail.drain(..)).for_each(|(node, _)| self.marks[node as usize] = OPEN);
        ends.into_iter().for_each(|end| self.marks[end as usize] = CLOSED);
        chain
    }

    /// Widens the cheaper side a level at a time. Returns the places in the two trails of nodes that an arc joins.
    fn meet(&mut self) -> Option<[usize; 2]> {
        let (network, mut fronts) = (self.network, [0; 2]);
        let cost = |front: &[(u32, u32)]| front.iter().map(|&(node, _)| network.around(node).len()).sum::<usize>();
        let mut costs = [0, 1].map(|side| cost(&self.trails[side]));
        while costs.iter().all(|&cost| cost > 0) {
            let side = usize::from(costs[1] < costs[0]);
            let end = self.trails[side].len();
            for place in fronts[side]..end {
                let (trail, mut met) = (&mut self.trails[side], None);
                for &next in network.around(trail[place].0) {
                    let mark = &mut self.marks[next as usize];
                    if *mark == OPEN {
                        *mark = side as u8;
                        trail.push((next, place as u32));
                    } else if usize::from(*mark) == 1 - side {
                        met = Some(next);
                        break;
                    }
                }
                if let Some(met) = met {
                    let theirs = self.trails[1 - side].iter().rposition(|&(node, _)| node == met)?;
                    return Some(if side == 0 { [place, theirs] } else { [theirs, place] });
                }
            }
            (fronts[side], costs[side]) = (end, cost(&self.trails[side][end..]));
        }
        None
    }

    fn way_back(&self, side: usize, place: usize) -> impl Iterator<Item = u32> {
        let trail = &self.trails[side];
        std::iter::successors(Some(place), |&place| (place > 0).then_some(trail[place].1 as usize))
            .map(|place| trail[place].0)
    }
}

/// A chain for each connector of `simplified`, in the order of its arcs. `originals` are its points in `original`.
pub(super) fn find(
    run: &mut Run,
    original: &Graph,
    fates: &Buffer<u8>,
    simplified: &Graph,
    originals: &Buffer<u64>,
) -> Result<Chains> {
    let [lower, _] = original.points.connected_saddles();
    let nodes_of = |range| -> Result<Vec<u32>> {
        Ok(originals.get_range(range)?.iter().map(|&point| (point as usize - lower.start) as u32).collect())
    };
    let [lower_nodes, upper_nodes] = simplified.points.connected_saddles().map(nodes_of);
    let simplified = &simplified.connectors(run.device)?;
    let (lower_nodes, upper_nodes) = (&lower_nodes?, upper_nodes?);
    let ends_in = |(row, &node): (usize, &u32)| {
        simplified.row(row).iter().map(move |entry| [lower_nodes[entry.saddle() as usize], node])
    };
    let connectors: Vec<[u32; 2]> = upper_nodes.iter().enumerate().flat_map(ends_in).collect();

    let (network, taken) = (Network::new(run.device, original, fates)?, AtomicUsize::new(0));
    // A few searches take most of the time, so each thread helps itself to the next.
    let shares = run.on_host(connectors.len(), |leash| {
        let search_all = |_: rayon::BroadcastContext| {
            let (mut search, mut found) = (Search::new(&network), Vec::new());
            loop {
                let first = taken.fetch_add(SHARE, Relaxed);
                let Some(share) = connectors.get(first..) else { return Ok(found) };
                leash.check()?;
                leash.advance(SHARE as u64);
                for (number, &ends) in (first..).zip(share.iter().take(SHARE)) {
                    let broken = || Error::Internal("no chain of paths joins two connected saddles".into());
                    found.push((number, search.chain(ends).ok_or_else(broken)?));
                }
            }
        };
        rayon::broadcast(search_all).into_iter().collect::<Result<Vec<_>>>()
    })?;
    let mut chains = vec![Vec::new(); connectors.len()];
    shares.into_iter().flatten().for_each(|(number, chain)| chains[number] = chain);

    let ends = chains.iter().scan(0, |end, chain| {
        *end += chain.len() as u64;
        Some(*end)
    });
    let starts: Vec<u64> = [0].into_iter().chain(ends).collect();
    let rank = |&node: &u32| node.checked_sub(lower.len() as u32).unwrap_or(node);
    let saddles: Vec<u32> = chains.iter().flatten().map(rank).collect();
    Ok(Chains { starts: run.device.upload(&starts)?, saddles: run.device.upload(&saddles)? })
}
