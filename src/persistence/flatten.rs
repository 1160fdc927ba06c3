//! The simplified field.
//!
//! First each vertex is raised to the lowest level at which a 6-connected path reaches a surviving minimum. Then, in
//! that result, each is lowered to the highest level at which a 26-connected path reaches a surviving maximum or the
//! border.
//!
//! A vertex reaches its own extremum without passing its own value, so only the extremum's level is needed, and the
//! merge tree gives that. Raising changes which maxima there are, so the second step has a gradient of its own.

use super::extremum_graph::{Weights, jump_links};
use super::kernels::{ExtremumGraph, Flatten, ListSeeds, MergeAtSeeds};
use super::order::Order;
use crate::Result;
use crate::device::{Buffer, Lent};
use crate::domain::{DeviceField, Field};
use crate::morse::critical::{self, CriticalPoints};
use crate::morse::extrema::{Extremum, Flow, label_vertices};
use crate::morse::{Complex, GradientMethod, gradient};
use crate::progress::Run;

/// The extrema of one kind in a field.
struct Basins<'a> {
    kind: Extremum,
    field: &'a DeviceField<'a>,
    points: &'a CriticalPoints,
    extrema_of_saddles: &'a Buffer<i32>,
    vertex_labels: &'a Buffer<i32>,
}

/// The bytes of the simplified values.
pub(super) fn simplified_field(
    run: &mut Run,
    field: &Field,
    complex: &Complex,
    survivors: &CriticalPoints,
) -> Result<Buffer<u8>> {
    let (device, graph) = (run.device, &complex.graph);
    let minima = Basins {
        kind: Extremum::Minimum,
        field: &field.on(device)?,
        points: &graph.points,
        extrema_of_saddles: &graph.minima_of,
        vertex_labels: &complex.segmentation.descending,
    };
    let raised = Lent::Copied(minima.fill(run, survivors)?);
    let raised = DeviceField::new(device, field.grid(), field.scalar(), raised, field.name())?;

    let arrows = gradient::assign(device, &raised, GradientMethod::LowerStar)?;
    run.poll()?;
    let (points, _) = critical::find(device, &raised, &arrows)?;
    let flow = Flow::follow(run, field.grid(), &arrows, &points, Extremum::Maximum)?;
    drop(arrows);
    let maxima = Basins {
        kind: Extremum::Maximum,
        field: &raised,
        points: &points,
        extrema_of_saddles: &flow.extrema_of_saddles,
        vertex_labels: &label_vertices(device, &raised, &flow.labels)?,
    };
    maxima.fill(run, survivors)
}

impl Basins<'_> {
    /// Fills every basin to the level at which it spills to the outside, or to the vertex of a survivor.
    fn fill(&self, run: &mut Run, survivors: &CriticalPoints) -> Result<Buffer<u8>> {
        let (device, kind, field, labels) = (run.device, self.kind, self.field.view(), self.vertex_labels.read());
        let (seeds, first) = (survivors.vertices.read().slice(survivors.extrema(kind)), self.points.len());
        let mut values = device.resized(&self.points.values, first + seeds.len())?;
        let mut vertices = device.resized(&self.points.vertices, first + seeds.len())?;
        device.launch(
            seeds.len(),
            ListSeeds { field, seeds, first: first as u64, values: values.write(), vertices: vertices.write() },
        )?;
        let order = Order::new(device, self.field.scalar, &values, &vertices)?;

        let graph = ExtremumGraph::new(self.points, kind, self.extrema_of_saddles);
        let mut tree = graph.merge_tree(device, &order, kind)?;
        let (order, first_extremum) = (order.sweep(kind), graph.first_extremum);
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
