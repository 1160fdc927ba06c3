//! Taking dead ends out of the network.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::network::{Branch, Network};
use crate::device::lists::*;

/// In noise, the highest point of a ridge lies a little beside the line along it. A dead end of up to so many edges that
/// only leads there is no branch.
const LONGEST_STUB: usize = 6;

/// Prunes each such stub, and makes its fork the extremum. Returns them, each from the fork to its extremum, by fork.
pub(super) fn absorb_stubs(network: &mut Network) -> Vec<Vec<u32>> {
    let mut stubs = Vec::new();
    for peak in 0..network.is_extremum.len() as u32 {
        let is_end = network.is_extremum[peak as usize] && network.degree(peak) == 1;
        let Some(edge) = network.edges_at(peak).next().filter(|_| is_end) else { continue };
        let mut stub = network.follow(peak, edge, |point| network.is_extremum[point as usize]);
        let passes_saddle = stub.edges.iter().any(|&edge| network.edges[edge as usize].is_saddle);
        if stub.edges.len() <= LONGEST_STUB && !passes_saddle {
            network.prune(&stub);
            network.is_extremum.swap(peak as usize, stub.ends()[1] as usize);
            stub.points.reverse();
            stubs.add(stub.points);
        }
    }
    stubs.sort_unstable_by_key(|stub| stub[0]);
    stubs
}

/// A spur runs from an end to the first fork, or to another end. The shortest goes first, since that may lengthen another.
/// `lengths` are those of the edges.
pub(super) fn prune_spurs(network: &mut Network, lengths: &[f64], least: f64) {
    let spur_from = |network: &Network, end: u32| {
        let spur = network.follow(end, network.edges_at(end).next()?, |_| false);
        let length: f64 = spur.edges.iter().map(|&edge| lengths[edge as usize]).sum();
        (length < least).then_some((length.to_bits(), spur))
    };
    let (points, mut queue) = (0..network.is_extremum.len() as u32, BinaryHeap::new());
    for point in points {
        match network.degree(point) {
            0 => network.is_extremum[point as usize] = false,
            1 => queue.room_for(1).push(Reverse((0, point))),
            _ => {}
        }
    }
    while let Some(Reverse((known, end))) = queue.pop() {
        match spur_from(network, end) {
            Some((length, _)) if length > known => queue.room_for(1).push(Reverse((length, end))),
            Some((_, spur)) => remove(network, &spur),
            None => {}
        }
    }
}

fn remove(network: &mut Network, spur: &Branch) {
    network.prune(spur);
    for &point in &spur.points {
        network.is_extremum[point as usize] &= network.degree(point) > 0;
    }
}
