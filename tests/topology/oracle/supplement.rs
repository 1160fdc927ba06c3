//! Algorithms 1 to 3 of the gMSC supplement, step for step. They go up from the 1-saddles, where the library goes down.
//!
//! An edge stands for its pair with a face. Matrices are keyed by cell ids.

use std::collections::{BTreeMap, BTreeSet};

use super::Gradient;

type Matrix = BTreeMap<(usize, usize), u128>;

fn cofacets(gradient: &Gradient, edge: usize) -> impl Iterator<Item = usize> {
    gradient.cells.cofacets(edge).into_iter().filter(move |&face| face != gradient.partners[edge])
}

/// Algorithm 1: saddle reachability.
fn parallel_bfs(gradient: &Gradient) -> BTreeSet<usize> {
    let mut visited = BTreeSet::new();
    let mut current = gradient.critical(1);
    while !current.is_empty() {
        let pairs =
            current.iter().flat_map(|&edge| cofacets(gradient, edge)).filter_map(|face| gradient.partner_below(face));
        current = pairs.filter(|&pair| visited.insert(pair)).collect();
    }
    visited
}

/// Algorithm 2: the paths from each input to the next junctions, and to 2-saddles.
fn traverse(
    gradient: &Gradient,
    input: &[usize],
    visited: &BTreeSet<usize>,
    junctions: &BTreeSet<usize>,
) -> (Matrix, Matrix) {
    let (mut dest_j, mut dest_2s) = (Matrix::new(), Matrix::new());
    let mut srcs: Vec<(usize, usize)> = input.iter().map(|&edge| (edge, edge)).collect();
    while !srcs.is_empty() {
        let mut paths = Vec::new();
        for (origin, edge) in srcs {
            for cfct in cofacets(gradient, edge) {
                match gradient.partner_below(cfct).filter(|pair| visited.contains(pair)) {
                    _ if gradient.is_critical(cfct) => *dest_2s.entry((origin, cfct)).or_default() += 1,
                    Some(pair) if junctions.contains(&pair) => *dest_j.entry((origin, pair)).or_default() += 1,
                    Some(pair) => paths.push((origin, pair)),
                    None => {}
                }
            }
        }
        srcs = paths;
    }
    (dest_j, dest_2s)
}

fn product(left: &Matrix, right: &Matrix) -> Matrix {
    let mut product = Matrix::new();
    for (&(row, middle), first) in left {
        for (&(_, column), second) in right.range((middle, 0)..(middle + 1, 0)) {
            *product.entry((row, column)).or_default() += first * second;
        }
    }
    product
}

fn add(sum: &mut Matrix, other: &Matrix) {
    other.iter().for_each(|(&place, count)| *sum.entry(place).or_default() += count);
}

/// Algorithm 3: the number of paths from each 1-saddle to each 2-saddle.
pub fn path_counts(gradient: &Gradient) -> Matrix {
    let visited = parallel_bfs(gradient);
    let leads_on = |&face: &usize| gradient.is_critical(face) || gradient.partner_below(face).is_some();
    let junctions: BTreeSet<usize> =
        visited.iter().copied().filter(|&edge| cofacets(gradient, edge).filter(leads_on).count() > 1).collect();
    let (mut a, d) = traverse(gradient, &gradient.critical(1), &visited, &junctions);
    let (b, b_star) = traverse(gradient, &Vec::from_iter(junctions.iter().copied()), &visited, &junctions);

    let mut storage = a.clone();
    for iteration in 1.. {
        let c = product(&a, &b);
        if iteration != 1 {
            add(&mut storage, &a);
        }
        if c.is_empty() {
            break;
        }
        a = c;
    }
    let mut g = product(&storage, &b_star);
    add(&mut g, &d);
    g
}
