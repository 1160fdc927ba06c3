//! The simplified field.
//!
//! First each vertex is raised to the lowest level at which a path along edges reaches a surviving minimum. Then, in
//! that result, each is lowered to the highest level at which a path through top cells (26-connected, on a grid) reaches
//! a surviving maximum or, unless maxima are peaks, the border or the rim of a hole.
//!
//! A vertex reaches its own extremum without passing its own value, so only the extremum's level is needed, and the
//! merge tree gives that. Raising changes which maxima there are, so the second step finds its own.

use super::extremum_graph::{Weights, jump_links};
use super::kernels::{ExtremumGraph, Flatten, ListLevels, ListSeeds, MergeAtSeeds};
use super::order::Order;
use super::peaks::PeakGraph;
use crate::Result;
use crate::device::{Buffer, Device, In, Lent};
use crate::domain::{Field, Values};
use crate::morse::critical::{self, CriticalPoints};
use crate::morse::extrema::{Extremum, Flow};
use crate::morse::peaks::Peaks;
use crate::morse::{Complex, Gradient, gradient};
use crate::progress::Run;

/// The extrema of one kind in a field, and the saddles between them.
pub(crate) struct Basins<'a> {
    pub kind: Extremum,
    /// Any of that field's.
    pub points: &'a CriticalPoints,
    pub extrema: usize,
    pub graph: ExtremumGraph<'a>,
    /// The values and the vertices of the graph's extrema and saddles.
    pub heights: (&'a Buffer<u64>, &'a Buffer<u64>),
}

/// The bytes of the simplified values.
pub(super) fn simplified_field(
    run: &mut Run,
    field: &Field,
    complex: &Complex,
    survivors: &CriticalPoints,
) -> Result<Buffer<u8>> {
    let (device, domain, scalar) = (run.device, &complex.domain, field.scalar());
    let minima = Basins::of(&complex.graph.points, Extremum::Minimum, &complex.graph.minima_of);
    let raised = minima.fill(run, &Values::of(device, field)?, &complex.segmentation.descending, survivors)?;
    let (kind, field) = (Extremum::Maximum, &Values { scalar, bytes: Lent::Copied(raised) });

    if complex.passes.is_some() {
        let mut points = CriticalPoints::none(device, domain, scalar)?;
        let Peaks { labels, passes } = Peaks::find(run, domain, (field, None), &mut points, In::EMPTY)?;
        let peaks = PeakGraph::new(device, &points, &passes)?;
        let heights = (&peaks.values, &peaks.vertices);
        let basins = Basins { kind, points: &points, extrema: points.len(), graph: peaks.graph, heights };
        return basins.fill(run, field, &labels, survivors);
    }
    let arrows = gradient::assign(device, domain, field, Gradient::LowerStar, None)?;
    run.poll()?;
    let (points, _) = critical::find(device, domain, field, &arrows)?;
    let flow = Flow::follow(run, domain, &arrows, &points, kind, In::EMPTY)?;
    let labels = &flow.on_vertices(device, domain, field, &arrows)?;
    drop(arrows);
    Basins::of(&points, kind, &flow.extrema_of_saddles).fill(run, field, labels, survivors)
}

impl<'a> Basins<'a> {
    fn of(points: &'a CriticalPoints, kind: Extremum, extrema_of: &'a Buffer<i32>) -> Self {
        let (graph, heights) = (ExtremumGraph::new(points, kind, extrema_of), (&points.values, &points.vertices));
        Self { kind, points, extrema: points.extrema(kind).len(), graph, heights }
    }

    fn fill(
        &self,
        run: &mut Run,
        field: &Values,
        labels: &Buffer<i32>,
        survivors: &CriticalPoints,
    ) -> Result<Buffer<u8>> {
        let (device, first) = (run.device, self.heights.0.len());
        let seeds = survivors.vertices.read().slice(survivors.extrema(self.kind));
        let mut values = device.resized(self.heights.0, first + seeds.len())?;
        let mut vertices = device.resized(self.heights.1, first + seeds.len())?;
        let list = ListSeeds {
            field: field.view(),
            seeds,
            first: first as u64,
            values: values.write(),
            vertices: vertices.write(),
        };
        device.launch(seeds.len(), list)?;
        let levels = Basins { heights: (&values, &vertices), ..*self }.levels(run, &device.gather(labels, seeds)?)?;
        flattened(device, field, self.kind, labels, &levels)
    }

    /// For each basin, the level at which it spills to the outside or to a seed. The seeds are the last of the heights,
    /// and lie in the basins with these `labels`.
    pub fn levels(&self, run: &mut Run, labels: &Buffer<i32>) -> Result<Buffer<u64>> {
        let (device, (values, vertices)) = (run.device, self.heights);
        let order = Order::new(device, self.points, values, vertices)?;
        let mut tree = self.graph.merge_tree(device, &order, self.kind)?;
        let (order, first_extremum) = (order.sweep(self.kind), self.graph.first_extremum);
        let (first, labels) = ((values.len() - labels.len()) as u32, labels.read());
        device.launch(labels.len(), MergeAtSeeds { order, first_extremum, first, labels, tree: tree.write() })?;
        jump_links(run, &mut tree, 1, Weights::Maximum)?;

        let (tree, values, mut levels) = (tree.read(), values.read(), device.alloc(self.extrema)?);
        device.launch(self.extrema, ListLevels { order, first_extremum, tree, values, levels: levels.write() })?;
        Ok(levels)
    }
}

/// The bytes of the values, with each basin filled to its level.
pub(crate) fn flattened(
    device: &Device,
    field: &Values,
    kind: Extremum,
    labels: &Buffer<i32>,
    levels: &Buffer<u64>,
) -> Result<Buffer<u8>> {
    let (field, labels, levels, lowers) = (field.view(), labels.read(), levels.read(), kind == Extremum::Maximum);
    let mut bytes = device.alloc(field.bytes.len())?;
    device.launch(labels.len(), Flatten { field, lowers, labels, levels, flattened: bytes.write() })?;
    Ok(bytes)
}
