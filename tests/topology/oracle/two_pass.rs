//! Shivashankar and Natarajan's pairing, as two passes over all cells.

use std::cmp::Ordering;

use super::Cells;

fn highest_facet(cells: &Cells, cell: usize) -> usize {
    cells.facets(cell).into_iter().max_by(|&a, &b| compare(cells, a, b)).unwrap()
}

fn compare(cells: &Cells, a: usize, b: usize) -> Ordering {
    if cells.dimension(a) == 0 {
        return cells.height(a).cmp(&cells.height(b));
    }
    let (top_a, top_b) = (highest_facet(cells, a), highest_facet(cells, b));
    if top_a != top_b {
        return compare(cells, top_a, top_b);
    }
    let (far_a, far_b) = (cells.opposite(a, top_a), cells.opposite(b, top_b));
    cells.boundary_planes(far_b).cmp(&cells.boundary_planes(far_a)).then_with(|| compare(cells, far_a, far_b))
}

pub fn partners(cells: &Cells) -> Vec<usize> {
    let top: Vec<usize> = (0..cells.count())
        .map(|cell| if cells.dimension(cell) == 0 { cell } else { highest_facet(cells, cell) })
        .collect();
    let lowest_cofacet = |cell: usize, fits: &dyn Fn(usize) -> bool| {
        let is_alike = |&other: &usize| (cells.boundary_planes(other) > 0) == (cells.boundary_planes(cell) > 0);
        cells
            .cofacets(cell)
            .into_iter()
            .filter(is_alike)
            .filter(|&other| fits(other))
            .min_by(|&a, &b| compare(cells, a, b))
    };
    let mut partners = vec![usize::MAX; cells.count()];
    cells.all().for_each(|cell| partners[cell] = cell);
    for cell in cells.all() {
        if let Some(cofacet) = lowest_cofacet(cell, &|other| top[other] == cell) {
            (partners[cell], partners[cofacet]) = (cofacet, cell);
        }
    }
    for cell in cells.of_dimension(1).chain(cells.of_dimension(2)) {
        let cofacet = lowest_cofacet(cell, &|other| top[other] != cell && top[top[other]] == top[cell]);
        if let Some(cofacet) = cofacet.filter(|&cofacet| partners[cell] == cell && partners[cofacet] == cofacet) {
            (partners[cell], partners[cofacet]) = (cofacet, cell);
        }
    }
    partners
}
