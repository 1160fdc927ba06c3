//! The simplified field.
//!
//! First each vertex is raised to the lowest level at which a path along edges reaches a surviving minimum. Then, in
//! that result, each is lowered to the highest level at which a path through top cells (26-connected, on a grid) reaches
//! a surviving maximum or, unless maxima are peaks, the border or the rim of a hole.
//!
//! A vertex reaches its own extremum without passing its own value, so only the extremum's level is needed, and the
//! merge tree gives that. Raising changes which maxima there are, so the second step finds its own.

use super::extremum_graph::{Weights, jump_links};
use super::kernels::{ExtremumGraph, Flatten, ListSeeds, MergeAtSeeds};
use super::order::Order;
use super::peaks::PeakGraph;
use crate::Result;
use crate::device::{Buffer, Lent};
use crate::domain::{Field, Values};
use crate::morse::critical::{self, CriticalPoints};
use crate::morse::extrema::{Extremum, Flow};
use crate::morse::peaks::Peaks;
use crate::morse::{Complex, GradientMethod, gradient};
use crate::progress::Run;

/// The extrema of one kind in a field.
struct Basins<'a> {
    kind: Extremum,
    field: &'a Values<'a>,
    graph: ExtremumGraph<'a>,
    /// The heights of the graph's extrema and saddles.
    heights: (&'a Buffer<u64>, &'a Buffer<u32>),
    labels: &'a Buffer<i32>,
}

/// The bytes of the simplified values.
pub(super) fn simplified_field(
    run: &mut Run,
    field: &Field,
    complex: &Complex,
    survivors: &CriticalPoints,
) -> Result<Buffer<u8>> {
    let (device, domain, points, scalar) = (run.device, &complex.domain, &complex.graph.points, field.scalar());
    let minima = Basins {
        kind: Extremum::Minimum,
        field: &Values::of(device, field)?,
        graph: ExtremumGraph::new(points, Extremum::Minimum, &complex.graph.minima_of),
        heights: (&points.values, &points.vertices),
        labels: &complex.segmentation.descending,
    };
    let (kind, field) = (Extremum::Maximum, &Values { scalar, bytes: Lent::Copied(minima.fill(run, survivors)?) });

    if complex.passes.is_some() {
        let mut points = CriticalPoints::none(device, points.dimension, scalar)?;
        let Peaks { labels, passes } = Peaks::find(run, domain, field, &mut points)?;
        let peaks = PeakGraph::new(device, &points, &passes)?;
        let heights = (&peaks.values, &peaks.vertices);
        return Basins { kind, field, graph: peaks.graph, heights, labels: &labels }.fill(run, survivors);
    }
    let arrows = gradient::assign(device, domain, field, GradientMethod::LowerStar)?;
    run.poll()?;
    let (points, _) = critical::find(device, domain, field, &arrows)?;
    let flow = Flow::follow(run, domain, &arrows, &points, kind)?;
    let labels = &flow.on_vertices(device, domain, field, &arrows)?;
    drop(arrows);
    let graph = ExtremumGraph::new(&points, kind, &flow.extrema_of_saddles);
    Basins { kind, field, graph, heights: (&points.values, &points.vertices), labels }.fill(run, survivors)
}

impl Basins<'_> {
    /// Fills every basin to the level at which it spills to the outside, or to the vertex of a survivor.
    fn fill(&self, run: &mut Run, survivors: &CriticalPoints) -> Result<Buffer<u8>> {
        let (device, kind, field, labels) = (run.device, self.kind, self.field.view(), self.labels.read());
        let (seeds, first) = (survivors.vertices.read().slice(survivors.extrema(kind)), self.heights.0.len());
        let mut values = device.resized(self.heights.0, first + seeds.len())?;
        let mut vertices = device.resized(self.heights.1, first + seeds.len())?;
        device.launch(
            seeds.len(),
            ListSeeds { field, seeds, first: first as u64, values: values.write(), vertices: vertices.write() },
        )?;
        let order = Order::new(device, self.field.scalar, &values, &vertices)?;

        let mut tree = self.graph.merge_tree(device, &order, kind)?;
        let (order, first_extremum) = (order.sweep(kind), self.graph.first_extremum);
        device.launch(
            seeds.len(),
            MergeAtSeeds { order, first_extremum, first: first as u32, seeds, labels, tree: tree.write() },
        )?;
        jump_links(run, &mut tree, 1, Weights::Maximum)?;

        let (tree, values, mut bytes) = (tree.read(), values.read(), device.alloc(field.bytes.len())?);
        device.launch(
            labels.len(),
            Flatten { field, order, first_extremum, labels, tree, values, flattened: bytes.write() },
        )?;
        Ok(bytes)
    }
}
