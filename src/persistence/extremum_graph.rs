//! The graph whose nodes are the extrema of one kind and whose edges are saddles. The outside of the domain is one
//! more maximum, older than all others.

use super::kernels::{ExtremumGraph, JumpLinks, MergeAtSaddles};
use super::order::Order;
use crate::Result;
use crate::device::{Buffer, Device};
use crate::morse::critical::CriticalPoints;
use crate::morse::extrema::Extremum;
use crate::progress::Run;

impl<'a> ExtremumGraph<'a> {
    pub(super) fn new(points: &CriticalPoints, kind: Extremum, extrema_of: &'a Buffer<i32>) -> Self {
        let (first_extremum, first_saddle) = (points.extrema(kind).start as u32, points.saddles_of(kind).start as u32);
        Self { first_extremum, first_saddle, extrema_of: extrema_of.read() }
    }

    /// The triplet merge tree: for each time in the sweep, the link of the extremum born then.
    pub(super) fn merge_tree(self, device: &Device, order: &Order, kind: Extremum) -> Result<Buffer<u64>> {
        self.merge_into(device, order, kind, device.all_ones(order.places.len() + 1)?)
    }

    /// The same, from a tree in which some extrema have merged already.
    pub(super) fn merge_into(
        self,
        device: &Device,
        order: &Order,
        kind: Extremum,
        mut tree: Buffer<u64>,
    ) -> Result<Buffer<u64>> {
        device.launch(
            self.extrema_of.len() / 2,
            MergeAtSaddles { order: order.sweep(kind), graph: self, tree: tree.write() },
        )?;
        Ok(tree)
    }
}

/// How the weights along a chain of links combine.
#[derive(PartialEq)]
pub(super) enum Weights {
    Sum,
    Maximum,
}

/// Makes every link lead straight to the end of its chain, which is an index below `ends`.
pub(super) fn jump_links(run: &mut Run, links: &mut Buffer<u64>, ends: usize, weights: Weights) -> Result<()> {
    let (device, ends, adds) = (run.device, ends as u32, weights == Weights::Sum);
    run.until_finished(|unfinished| {
        device.launch(links.len(), JumpLinks { ends, adds, links: links.write(), unfinished })
    })
}
