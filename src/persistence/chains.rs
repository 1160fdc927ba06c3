//! Where to draw a connector of a simplified complex.
//!
//! Its saddles need not share an original path, but a chain of original paths through cancelled saddles joins them.
//! A search from both ends finds a chain with the fewest legs. It runs on the host's threads, in a fixed order.

use rayon::prelude::*;

use super::kernels::SURVIVES;
use crate::device::Buffer;
use crate::morse::graph::Graph;
use crate::morse::path_counts::HostRows;
use crate::morse::separatrices::Chains;
use crate::progress::Run;
use crate::{Error, Result};

/// The fate of a saddle that is cancelled with another.
const WITH_SADDLE: u8 = 2;

/// The original arcs between saddles. Nodes are the 1-saddles and then the 2-saddles.
struct Network {
    starts: Vec<usize>,
    neighbours: Vec<u32>,
    fates: Vec<u8>,
}

impl Network {
    fn new(rows: &HostRows, fates: Vec<u8>) -> Self {
        let first_upper = fates.len() - rows.len();
        let is_used = |node: usize| matches!(fates[node], SURVIVES | WITH_SADDLE);
        let arcs = || {
            let arcs_of =
                move |row| rows.row(row).iter().map(move |entry| (entry.saddle() as usize, first_upper + row));
            (0..rows.len()).filter(|row| is_used(first_upper + row)).flat_map(arcs_of).filter(|arc| is_used(arc.0))
        };
        // A counting sort. Each list is filled from its end, which leaves `starts` at its start.
        let mut starts = vec![0; fates.len() + 1];
        arcs().flat_map(<[usize; 2]>::from).for_each(|node| starts[node] += 1);
        (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let mut neighbours = vec![0; starts[fates.len()]];
        for (from, to) in arcs().flat_map(|(lower, upper)| [(lower, upper), (upper, lower)]) {
            starts[from] -= 1;
            neighbours[starts[from]] = to as u32;
        }
        Self { starts, neighbours, fates }
    }

    fn around(&self, node: u32) -> &[u32] {
        &self.neighbours[self.starts[node as usize]..self.starts[node as usize + 1]]
    }
}

/// One thread's memory for searching.
struct Search<'a> {
    network: &'a Network,
    /// For each node, the mark of the side that last reached it, and the node that it came from.
    reached: Vec<(u32, u32)>,
    searches: u32,
}

impl Search<'_> {
    /// The nodes from the first of `ends` to the second.
    fn chain(&mut self, ends: [u32; 2]) -> Option<Vec<u32>> {
        self.searches += 1;
        let marks = [2 * self.searches, 2 * self.searches + 1];
        (0..2).for_each(|side| self.reached[ends[side] as usize] = (marks[side], ends[side]));
        let mut fronts = ends.map(|end| vec![end]);
        let mut costs = ends.map(|end| self.network.around(end).len());
        while costs.iter().all(|&cost| cost > 0) {
            let side = usize::from(costs[1] < costs[0]);
            costs[side] = 0;
            for node in std::mem::take(&mut fronts[side]) {
                for &next in self.network.around(node) {
                    let mark = self.reached[next as usize].0;
                    if mark == marks[1 - side] {
                        let [first, second] = if side == 0 { [node, next] } else { [next, node] };
                        let mut chain: Vec<u32> = self.way_back(first).collect();
                        chain.reverse();
                        chain.extend(self.way_back(second));
                        return Some(chain);
                    }
                    if mark != marks[side] && self.network.fates[next as usize] == WITH_SADDLE {
                        self.reached[next as usize] = (marks[side], node);
                        fronts[side].push(next);
                        costs[side] += self.network.around(next).len();
                    }
                }
            }
        }
        None
    }

    fn way_back(&self, node: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(node), |&node| Some(self.reached[node as usize].1).filter(|&from| from != node))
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
    let [lower, upper] = original.points.connected_saddles();
    let nodes_of = |range| -> Result<Vec<u32>> {
        Ok(originals.get_range(range)?.iter().map(|&point| (point as usize - lower.start) as u32).collect())
    };
    let [lower_nodes, upper_nodes] = simplified.points.connected_saddles().map(nodes_of);
    let simplified = &simplified.connectors()?;
    let (lower_nodes, upper_nodes) = (&lower_nodes?, upper_nodes?);
    let ends_in = |(row, &node): (usize, &u32)| {
        simplified.row(row).iter().map(move |entry| [lower_nodes[entry.saddle() as usize], node])
    };
    let connectors: Vec<[u32; 2]> = upper_nodes.iter().enumerate().flat_map(ends_in).collect();

    let (rows, fates) = (original.connectors()?, fates.get_range(lower.start..upper.end)?);
    let chains: Vec<Vec<u32>> = run.on_host(connectors.len(), |leash| {
        let network = &Network::new(&rows, fates);
        let new_search = || Search { network, reached: vec![(0, 0); network.fates.len()], searches: 0 };
        let share = connectors.len().div_ceil(8 * rayon::current_num_threads()).max(1);
        let chain = |search: &mut Search, &ends: &[u32; 2]| {
            leash.check()?;
            leash.advance(1);
            search.chain(ends).ok_or_else(|| Error::Internal("no chain of paths joins two connected saddles".into()))
        };
        connectors.par_iter().with_min_len(share).map_init(new_search, chain).collect()
    })?;

    let ends = chains.iter().scan(0, |end, chain| {
        *end += chain.len() as u64;
        Some(*end)
    });
    let starts: Vec<u64> = [0].into_iter().chain(ends).collect();
    let rank = |&node: &u32| node.checked_sub(lower.len() as u32).unwrap_or(node);
    let saddles: Vec<u32> = chains.iter().flatten().map(rank).collect();
    Ok(Chains { starts: run.device.upload(&starts)?, saddles: run.device.upload(&saddles)? })
}
