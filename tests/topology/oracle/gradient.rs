//! Following a discrete gradient, one path at a time.

use std::collections::{BTreeMap, BTreeSet};

use super::Cells;
use crate::case::ArcMap;

pub struct Gradient {
    pub cells: Cells,
    /// A critical cell is its own partner.
    pub partners: Vec<usize>,
}

impl Gradient {
    pub fn is_critical(&self, cell: usize) -> bool {
        self.partners[cell] == cell
    }

    pub fn critical(&self, index: usize) -> Vec<usize> {
        self.cells.of_dimension(index).filter(|&cell| self.is_critical(cell)).collect()
    }

    pub fn partner_above(&self, cell: usize) -> Option<usize> {
        Some(self.partners[cell]).filter(|&partner| self.cells.dimension(partner) > self.cells.dimension(cell))
    }

    pub fn partner_below(&self, cell: usize) -> Option<usize> {
        Some(self.partners[cell]).filter(|&partner| self.cells.dimension(partner) < self.cells.dimension(cell))
    }

    /// Counts the paths between critical cells by walking each of them.
    pub fn enumerate_paths(&self) -> BTreeMap<(usize, usize), u128> {
        let mut paths = BTreeMap::new();
        for upper in self.cells.all().filter(|&cell| self.is_critical(cell)) {
            let mut unfinished = vec![upper];
            while let Some(cell) = unfinished.pop() {
                for facet in self.cells.facets(cell).into_iter().filter(|&facet| facet != self.partners[cell]) {
                    if self.is_critical(facet) {
                        *paths.entry((facet, upper)).or_default() += 1;
                    }
                    unfinished.extend(self.partner_above(facet));
                }
            }
        }
        paths
    }

    pub fn saturated(paths: BTreeMap<(usize, usize), u128>) -> ArcMap {
        paths.into_iter().map(|(ends, count)| (ends, (count.try_into().unwrap_or(u32::MAX), count % 2 == 1))).collect()
    }

    /// Whether the Hasse diagram, with paired cells' arrows turned upward, can be taken apart from its sources.
    pub fn is_acyclic(&self) -> bool {
        let successors = |cell: usize| {
            self.cells
                .facets(cell)
                .into_iter()
                .filter(move |&facet| facet != self.partners[cell])
                .chain(self.partner_above(cell))
        };
        let mut incoming = vec![0; self.partners.len()];
        self.cells.all().flat_map(successors).for_each(|cell| incoming[cell] += 1);
        let mut free: Vec<usize> = self.cells.all().filter(|&cell| incoming[cell] == 0).collect();
        while let Some(cell) = free.pop() {
            for next in successors(cell) {
                incoming[next] -= 1;
                free.extend((incoming[next] == 0).then_some(next));
            }
        }
        incoming.iter().all(|&count| count == 0)
    }

    pub fn minimum_of(&self, mut vertex: usize) -> usize {
        while let Some(edge) = self.partner_above(vertex) {
            vertex = self.cells.opposite(edge, vertex);
        }
        vertex
    }

    pub fn maximum_of(&self, mut top: usize) -> Option<usize> {
        while let Some(facet) = self.partner_below(top) {
            top = self.cells.cofacets(facet).into_iter().find(|&other| other != top)?;
        }
        Some(top)
    }

    pub fn highest_top_cell(&self, vertex: usize) -> Option<usize> {
        self.cells.above(vertex, self.cells.top_dimension()).into_iter().max_by_key(|&cell| self.cells.heights(cell))
    }

    /// A saddle of a volume, and the cells of its dimension on the paths between saddles that lead away from it.
    pub fn wall(&self, saddle: usize) -> BTreeSet<usize> {
        let (mut wall, mut waiting) = (BTreeSet::from([saddle]), vec![saddle]);
        while let Some(cell) = waiting.pop() {
            let onward: Vec<usize> = match self.cells.dimension(saddle) {
                1 => self.cells.cofacets(cell).into_iter().filter_map(|face| self.partner_below(face)).collect(),
                _ => self.cells.facets(cell).into_iter().filter_map(|edge| self.partner_above(edge)).collect(),
            };
            waiting.extend(onward.into_iter().filter(|&next| wall.insert(next)));
        }
        wall
    }
}
