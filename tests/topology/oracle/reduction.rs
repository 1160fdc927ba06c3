//! Persistence by the textbook reduction of a boundary matrix, and fields filled by plain relaxation.

use std::collections::{BTreeMap, BTreeSet};

use super::Cells;

/// The pairs of `cells` under `boundary`, lower cell first, in the order of highest vertex, dimension and id.
pub fn pairs(complex: &Cells, cells: &[usize], boundary: impl Fn(usize) -> Vec<usize>) -> BTreeSet<(usize, usize)> {
    let mut order = cells.to_vec();
    order.sort_by_cached_key(|&cell| (complex.height(cell), complex.dimension(cell), cell));
    let place: BTreeMap<usize, usize> = order.iter().copied().zip(0..).collect();
    let (mut by_low, mut pairs) = (BTreeMap::<usize, BTreeSet<usize>>::new(), BTreeSet::new());
    for &cell in &order {
        let mut column: BTreeSet<usize> = boundary(cell).iter().map(|facet| place[facet]).collect();
        while let Some(earlier) = column.last().and_then(|low| by_low.get(low)) {
            column = &column ^ earlier;
        }
        if let Some(&low) = column.last() {
            pairs.insert((order[low], cell));
            by_low.insert(low, column);
        }
    }
    pairs
}

/// For each point, the lowest level at which a path reaches a seed. A hole keeps its value.
pub fn raised(complex: &Cells, values: &[i32], seeds: &[usize], diagonals: bool) -> Vec<i32> {
    let mut levels = vec![None; values.len()];
    let mut waiting = BTreeSet::from_iter(seeds.iter().map(|&seed| (values[seed], seed)));
    while let Some((level, point)) = waiting.pop_first() {
        if levels[point].is_none() {
            levels[point] = Some(level);
            waiting
                .extend(complex.neighbours(point, diagonals).into_iter().map(|next| (level.max(values[next]), next)));
        }
    }
    levels.iter().zip(values).map(|(level, &value)| level.unwrap_or(value)).collect()
}

/// `maxima` are joined by the outside, unless there are border maxima.
pub fn simplified_field(complex: &Cells, minima: &[usize], maxima: &[usize], border_maxima: bool) -> Vec<i32> {
    let negated = |values: Vec<i32>| Vec::from_iter(values.into_iter().map(|value| -value));
    let border = complex.of_dimension(0).filter(|&cell| !border_maxima && complex.touches_outside(cell));
    let seeds: Vec<usize> = border.map(|cell| complex.height(cell).1).chain(maxima.iter().copied()).collect();
    negated(raised(complex, &negated(raised(complex, &complex.sample.values, minima, false)), &seeds, true))
}
