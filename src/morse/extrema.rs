//! Where the gradient leads: each vertex to a minimum, and each top cell to a maximum or out of the domain.

use super::critical::CriticalPoints;
use super::kernels::{FindExtremaOfSaddles, JumpPointers, LabelByHighestTopCell, PointAlongGradient, SeedExtrema};
use crate::Result;
use crate::device::{Buffer, Device};
use crate::domain::{DeviceField, Grid};
use crate::progress::Run;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extremum {
    Minimum,
    Maximum,
}

impl Extremum {
    pub const BOTH: [Self; 2] = [Self::Minimum, Self::Maximum];

    /// The axes along which such a cell extends.
    pub fn axes(self, grid: Grid) -> u32 {
        if self == Self::Minimum { 0 } else { grid.top_axes() }
    }
}

/// Ranks of extrema of one kind, or -1 for the outside.
pub(crate) struct Flow {
    /// For each vertex, or for each top cell by its lowest vertex.
    pub labels: Buffer<i32>,
    /// Two for each saddle next in index to the extrema.
    pub extrema_of_saddles: Buffer<i32>,
}

impl Flow {
    pub fn follow(
        run: &mut Run,
        grid: Grid,
        gradient: &Buffer<u8>,
        points: &CriticalPoints,
        to: Extremum,
    ) -> Result<Self> {
        let (device, vertices, dims) = (run.device, grid.vertices(), grid.dims());
        let (axes, extrema, saddles) = (to.axes(grid), points.extrema(to), points.saddles_of(to));
        let (grid, gradient) = (grid.view(), gradient.read());

        let mut labels = device.alloc(vertices)?;
        device.launch(vertices, PointAlongGradient { grid, gradient, axes, labels: labels.write() })?;
        device.launch(extrema.len(), SeedExtrema { extrema: points.cells_in(extrema), labels: labels.write() })?;
        // Across a plateau, paths climb towards higher indices. Starting at their ends makes each one a single hop.
        jump_pointers(run, &mut labels, dims, to == Extremum::Maximum)?;

        let mut ends = device.alloc(2 * saddles.len())?;
        let saddles = points.cells_in(saddles);
        device.launch(
            ends.len(),
            FindExtremaOfSaddles { grid, gradient, axes, saddles, labels: labels.read(), extrema: ends.write() },
        )?;
        Ok(Self { labels, extrema_of_saddles: ends })
    }
}

/// Replaces every pointer by the label at the end of its chain. Each round shortens a chain many times over.
fn jump_pointers(run: &mut Run, labels: &mut Buffer<i32>, [nx, ny, nz]: [usize; 3], backwards: bool) -> Result<()> {
    let (device, count) = (run.device, labels.len());
    // Those paths run along z first, so a CPU thread that takes whole columns of rows need not wait for another.
    let (compress, most_hops, runs) = device.tuned((false, 64, [1, count, 1]), (true, 256, [nx, ny, nz]));
    let [run_length, runs_in_slice, slices] = runs.map(|size| size as u32);
    run.until_finished(|unfinished| {
        let jump = JumpPointers {
            labels: labels.write(),
            run_length,
            runs_in_slice,
            slices,
            backwards,
            compress,
            most_hops,
            unfinished,
        };
        device.launch(count / runs[0], jump)
    })
}

/// Gives each vertex the label of its highest top cell.
pub(crate) fn label_vertices(device: &Device, field: &DeviceField, top_labels: &Buffer<i32>) -> Result<Buffer<i32>> {
    let mut labels = device.alloc(top_labels.len())?;
    let (batches, grid, field, top_labels) =
        (field.grid.batches(device), field.grid.view(), field.view(), top_labels.read());
    device.launch(batches, LabelByHighestTopCell { grid, field, top_labels, labels: labels.write() })?;
    Ok(labels)
}
