//! The search for one chain, from both of its ends. Nodes are the 1-saddles and then the 2-saddles.

use crate::device::lists::*;
use crate::persistence::kernels::WITH_SADDLE;

/// One thread's view of the original arcs between saddles that survive or are cancelled with one another.
pub(super) trait Arcs {
    fn degree(&mut self, node: u32) -> usize;

    /// A node's neighbours, ascending. It may leave out those that this side of the search has been given already.
    fn around(&mut self, node: u32, side: usize) -> &[u32];

    /// Ends a search.
    fn forget(&mut self) {}
}

/// One thread's memory for searching.
pub(super) struct Search<A> {
    pub arcs: A,
    /// Two fronts are compared by their arcs while one has no more than this, and otherwise by their nodes.
    most_tallied: usize,
    /// For each node, the side that has reached it, or else `OPEN` or `CLOSED`.
    marks: Vec<u8>,
    /// For each side, the nodes that it has reached, each with the place here of the one that it came from.
    trails: [Vec<(u32, u32)>; 2],
}

const OPEN: u8 = 2;
const CLOSED: u8 = 3;

/// The part of a trail that has yet to be widened.
#[derive(Clone, Copy, Default)]
struct Front {
    start: usize,
    /// The arcs of its nodes, as far as `tallied`.
    arcs: usize,
    tallied: usize,
}

impl<A: Arcs> Search<A> {
    pub fn new(arcs: A, fates: &[u8], most_tallied: usize) -> Self {
        let marks = fates.iter().map(|&fate| if fate == WITH_SADDLE { OPEN } else { CLOSED }).listed();
        Self { arcs, most_tallied, marks, trails: Default::default() }
    }

    /// The nodes from the first of `ends` to the second.
    pub fn chain(&mut self, ends: [u32; 2]) -> Option<Vec<u32>> {
        for (side, end) in ends.into_iter().enumerate() {
            self.marks[end as usize] = side as u8;
            self.trails[side].add((end, 0));
        }
        let chain = self.meet().map(|[first, second]| {
            let mut chain = self.way_back(0, first).listed();
            chain.reverse();
            chain.add_all(self.way_back(1, second));
            chain
        });
        self.trails.iter_mut().flat_map(|trail| trail.drain(..)).for_each(|(node, _)| self.marks[node as usize] = OPEN);
        ends.into_iter().for_each(|end| self.marks[end as usize] = CLOSED);
        self.arcs.forget();
        chain
    }

    /// A degree can be costly, so the dearer front is tallied only as far as the other.
    fn cheaper_side(&mut self, fronts: &mut [Front; 2]) -> usize {
        loop {
            let side = usize::from(fronts[1].arcs < fronts[0].arcs);
            let Some(&(node, _)) = self.trails[side].get(fronts[side].tallied) else { return side };
            if fronts[side].arcs > self.most_tallied {
                return usize::from(self.trails[1].len() - fronts[1].start < self.trails[0].len() - fronts[0].start);
            }
            fronts[side].arcs += self.arcs.degree(node);
            fronts[side].tallied += 1;
        }
    }

    /// Widens the cheaper side a level at a time. Returns the places in the two trails of nodes that an arc joins.
    fn meet(&mut self) -> Option<[usize; 2]> {
        let mut fronts = [Front::default(); 2];
        while (0..2).all(|side| fronts[side].start < self.trails[side].len()) {
            let side = self.cheaper_side(&mut fronts);
            let end = self.trails[side].len();
            for place in fronts[side].start..end {
                let (trail, mut met) = (&mut self.trails[side], None);
                for &next in self.arcs.around(trail[place].0, side) {
                    let mark = &mut self.marks[next as usize];
                    if *mark == OPEN {
                        *mark = side as u8;
                        trail.add((next, place as u32));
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
            fronts[side] = Front { start: end, arcs: 0, tallied: end };
        }
        None
    }

    fn way_back(&self, side: usize, place: usize) -> impl Iterator<Item = u32> {
        let trail = &self.trails[side];
        std::iter::successors(Some(place), |&place| (place > 0).then_some(trail[place].1 as usize))
            .map(|place| trail[place].0)
    }
}
