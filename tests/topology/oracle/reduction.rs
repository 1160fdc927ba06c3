//! Persistence by the textbook reduction of a boundary matrix, and fields filled by plain relaxation.

use std::collections::{BTreeMap, BTreeSet};

use super::Cubical;
use crate::case::Sample;

/// The pairs of `cells` under `boundary`, lower cell first, in the order of highest vertex, dimension and id.
pub fn pairs(cubical: &Cubical, cells: &[usize], boundary: impl Fn(usize) -> Vec<usize>) -> BTreeSet<(usize, usize)> {
    let mut order = cells.to_vec();
    order.sort_by_cached_key(|&cell| (cubical.height(cell), cubical.dimension(cell), cell));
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

/// The vertices within one step: along an axis, or with `diagonals` in any direction.
pub fn neighbours(dims: [usize; 3], vertex: usize, diagonals: bool) -> Vec<usize> {
    let at = [vertex % dims[0], vertex / dims[0] % dims[1], vertex / dims[0] / dims[1]];
    let moved = |n: usize| {
        let steps = [n % 3, n / 3 % 3, n / 9];
        let to = [0, 1, 2].map(|axis| (at[axis] + steps[axis]).wrapping_sub(1));
        let is_near = diagonals || steps.iter().filter(|&&step| step != 1).count() == 1;
        (is_near && (0..3).all(|axis| to[axis] < dims[axis])).then(|| to[0] + dims[0] * (to[1] + dims[1] * to[2]))
    };
    (0..27).filter_map(moved).collect()
}

/// For each vertex, the lowest level at which a path reaches a seed.
fn raised(dims: [usize; 3], values: &[i32], seeds: &[usize], diagonals: bool) -> Vec<i32> {
    let mut levels = vec![i32::MAX; values.len()];
    let mut waiting: Vec<(usize, i32)> = seeds.iter().map(|&seed| (seed, values[seed])).collect();
    while let Some((vertex, level)) = waiting.pop() {
        if level < levels[vertex] {
            levels[vertex] = level;
            waiting.extend(neighbours(dims, vertex, diagonals).into_iter().map(|next| (next, level.max(values[next]))));
        }
    }
    levels
}

pub fn simplified_field(cubical: &Cubical, minima: &[usize], maxima: &[usize]) -> Vec<i32> {
    let Sample { dims, values } = &cubical.sample;
    let negated = |values: Vec<i32>| Vec::from_iter(values.into_iter().map(|value| -value));
    let border = cubical.of_dimension(0).filter(|&cell| cubical.boundary_planes(cell) > 0);
    let seeds: Vec<usize> = border.map(|cell| cubical.height(cell).1).chain(maxima.iter().copied()).collect();
    negated(raised(*dims, &negated(raised(*dims, values, minima, false)), &seeds, true))
}
