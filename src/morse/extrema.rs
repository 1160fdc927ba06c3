//! Where the gradient leads: each vertex to a minimum, and each top cell to a maximum or out of the domain.

use super::critical::CriticalPoints;
use super::kernels::{
    FindExtremaOfSaddles, JUMPED_AT_ONCE, JumpPointers, LabelByHighestSimplex, LabelByHighestTopCell, MendTopLabels,
    PointAlongGradient, SeedExits, SeedExtrema,
};
use crate::Result;
use crate::device::{Buffer, Device, In};
use crate::domain::{Domain, Values};
use crate::progress::Run;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extremum {
    Minimum,
    Maximum,
}

impl Extremum {
    pub const BOTH: [Self; 2] = [Self::Minimum, Self::Maximum];
}

/// Ranks of extrema of one kind, or -1 for the outside.
pub(crate) struct Flow {
    /// For each vertex, or for each top cell by its rank.
    pub labels: Buffer<i32>,
    /// Two for each saddle next in index to the extrema.
    pub extrema_of_saddles: Buffer<i32>,
}

impl Flow {
    /// In a brick, paths also end at its `exits`, whose labels come after those of its extrema.
    pub fn follow(
        run: &mut Run,
        domain: &Domain,
        gradient: &Buffer<u8>,
        points: &CriticalPoints,
        to: Extremum,
        exits: In<u64>,
    ) -> Result<Self> {
        let (device, top, extrema, saddles) =
            (run.device, to == Extremum::Maximum, points.extrema(to), points.saddles_of(to));
        let mut labels = device.alloc(if top { domain.top_ranks() } else { domain.grid.vertices() })?;
        let (view, gradient, batches) = (domain.view(), gradient.read(), labels.len().div_ceil(device.batch()));
        device.launch(batches, PointAlongGradient { domain: view, gradient, top, labels: labels.write() })?;
        device.launch(
            extrema.len(),
            SeedExtrema { domain: view, top, extrema: points.cells_in(extrema.clone()), labels: labels.write() },
        )?;
        device.launch(exits.len(), SeedExits { exits, first: extrema.len() as u64, labels: labels.write() })?;
        jump_pointers(run, domain, &mut labels, to)?;

        let mut ends = device.alloc(2 * saddles.len())?;
        let saddles = points.cells_in(saddles);
        device.launch(
            ends.len(),
            FindExtremaOfSaddles { domain: view, gradient, top, saddles, labels: labels.read(), extrema: ends.write() },
        )?;
        Ok(Self { labels, extrema_of_saddles: ends })
    }

    /// Gives each vertex the label of its highest top cell.
    pub fn on_vertices(
        &self,
        device: &Device,
        domain: &Domain,
        values: &Values,
        gradient: &Buffer<u8>,
    ) -> Result<Buffer<i32>> {
        let (grid, view, field, top_labels) = (domain.grid, domain.view(), values.view(), self.labels.read());
        let mut labels = device.alloc(grid.vertices())?;
        if domain.mesh.is_some() {
            let label = LabelByHighestSimplex {
                mesh: view.mesh,
                field,
                gradient: gradient.read(),
                top_labels,
                labels: labels.write(),
            };
            device.launch(grid.vertices(), label)?;
            return Ok(labels);
        }
        device.launch(
            grid.batches(device),
            LabelByHighestTopCell { grid: view.grid, field, top_labels, labels: labels.write() },
        )?;
        if domain.is_irregular() {
            device
                .launch(grid.vertices(), MendTopLabels { domain: view, field, top_labels, labels: labels.write() })?;
        }
        Ok(labels)
    }
}

/// Replaces every pointer by the label at the end of its chain. Each round shortens a chain many times over.
pub(crate) fn jump_pointers(run: &mut Run, domain: &Domain, labels: &mut Buffer<i32>, to: Extremum) -> Result<()> {
    // Across a plateau, paths climb towards higher indices. Starting at their ends makes each one a single hop. Those
    // paths run along z first, so a CPU thread that takes whole columns of rows need not wait for another.
    let slices = if domain.mesh.is_some() { 1 } else { domain.grid.dims()[2] };
    jump_in_columns(run, labels, slices, to == Extremum::Maximum)
}

/// The same for labels that lie in so many slices.
pub(crate) fn jump_in_columns(
    run: &mut Run,
    labels: &mut Buffer<i32>,
    slices: usize,
    mut backwards: bool,
) -> Result<()> {
    let (device, count) = (run.device, labels.len());
    // On a GPU, a path is soon done if it leads to threads that have run. So it makes few hops, and sweeps both ways in turn.
    let (most_hops, threads) =
        device.tuned((8, count), (256, (count / slices).div_ceil(JUMPED_AT_ONCE as usize) * slices));
    run.until_finished(|unfinished| {
        let jump = JumpPointers { labels: labels.write(), slices: slices as u32, backwards, most_hops, unfinished };
        backwards ^= device.tuned(true, false);
        device.launch(threads, jump)
    })
}
