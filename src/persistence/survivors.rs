//! What is left once fates are known: the surviving points, and where each extremum's basin now drains.

use super::extremum_graph::{Weights, jump_links};
use super::kernels::{
    self, ExtremumGraph, FindRoots, GatherSurvivors, LinkTour, ListHalfEdges, MarkSurvivors, PairsView, RankStarts,
    Relabel, RelabelSaddles, ReversePaths,
};
use crate::Result;
use crate::device::{Buffer, Device, In, IndexSet};
use crate::domain::Gap;
use crate::morse::critical::CriticalPoints;
use crate::morse::extrema::Extremum;
use crate::morse::{Arrows, Complex};
use crate::progress::Run;

pub(super) struct Survivors {
    set: IndexSet,
    /// Each survivor's point in the original complex.
    pub originals: Buffer<u64>,
    pub points: CriticalPoints,
    pub persistence: Buffer<Gap>,
}

impl Survivors {
    pub fn new(device: &Device, all: &CriticalPoints, pairs: PairsView, fates: In<u8>) -> Result<Self> {
        let set = IndexSet::select(device, fates.len(), |n, words| device.launch(n, MarkSurvivors { fates, words }))?;
        let (originals, count, mut starts) = (set.members(device)?, set.len(), device.alloc(5)?);
        device.launch(
            5,
            RankStarts { set: set.view(), points: all.view(), count: count as u32, starts: starts.write() },
        )?;
        let mut points = CriticalPoints {
            dimension: all.dimension,
            starts: starts.to_vec()?.try_into().expect("five were allocated"),
            scalar: all.scalar,
            vertex_bits: all.vertex_bits,
            cells: device.alloc(count)?,
            vertices: device.alloc(count)?,
            values: device.alloc(count)?,
        };
        let mut persistence = device.alloc(count)?;
        let gather = GatherSurvivors {
            survivors: originals.read(),
            pairs,
            cells: points.cells.write(),
            vertices: points.vertices.write(),
            values: points.values.write(),
            persistence: persistence.write(),
        };
        device.launch(count, gather)?;
        Ok(Self { set, originals, points, persistence })
    }

    pub fn view(&self) -> kernels::Survivors<'_> {
        kernels::Survivors { set: self.set.view(), starts: self.points.starts }
    }
}

/// The forest of cancelled saddles over the extrema of one kind, rooted at the survivors.
pub(super) struct Forest<'a> {
    graph: ExtremumGraph<'a>,
    /// For each extremum, the new label of its tree's survivor.
    labels: Buffer<i32>,
    /// For each cancelled extremum, the side of a saddle by which its tree reaches it.
    way_in: Buffer<u32>,
}

impl<'a> Forest<'a> {
    pub fn new(
        run: &mut Run,
        complex: &'a Complex,
        kind: Extremum,
        fates: In<u8>,
        survivors: &Survivors,
    ) -> Result<Self> {
        let points = &complex.graph.points;
        let graph = ExtremumGraph::new(points, kind, complex.graph.extrema_of(kind));
        let fate = if kind == Extremum::Minimum { 1 } else { points.dimension as u8 };
        Self::grow(run, graph, points.extrema(kind).len(), fates, fate, &survivors.set)
    }

    /// The forest of the saddles of `graph` that have this `fate`.
    pub fn grow(
        run: &mut Run,
        graph: ExtremumGraph<'a>,
        extrema: usize,
        fates: In<u8>,
        fate: u8,
        survivors: &IndexSet,
    ) -> Result<Self> {
        let (device, halves) = (run.device, graph.extrema_of.len());
        let (mut first_out, mut next_out) = (device.all_ones(extrema)?, device.alloc(halves)?);
        device.launch(
            halves,
            ListHalfEdges { graph, fates, fate, first_out: first_out.write(), next_out: next_out.write() },
        )?;
        let (first_out, next_out) = (first_out.read(), next_out.read());
        let mut links = device.all_ones(extrema + 1 + halves)?;
        device.launch(halves, LinkTour { graph, fates, fate, first_out, next_out, links: links.write() })?;
        jump_links(run, &mut links, extrema + 1, Weights::Sum)?;

        let (mut labels, mut way_in) = (device.alloc(extrema)?, device.alloc(extrema)?);
        let (survivors, links) = (survivors.view(), links.read());
        device.launch(
            extrema,
            FindRoots {
                graph,
                fates,
                survivors,
                first_out,
                next_out,
                links,
                labels: labels.write(),
                way_in: way_in.write(),
            },
        )?;
        Ok(Self { graph, labels, way_in })
    }

    /// The new label of each vertex.
    pub fn vertex_labels(&self, device: &Device, labels: &Buffer<i32>) -> Result<Buffer<i32>> {
        let labels = labels.read();
        let mut new_labels = device.alloc(labels.len())?;
        device.launch(
            labels.len(),
            Relabel { labels, new_label_of: self.labels.read(), new_labels: new_labels.write() },
        )?;
        Ok(new_labels)
    }

    /// The new label on each side of each surviving saddle.
    pub fn extrema_of_saddles(&self, device: &Device, kind: Extremum, survivors: &Survivors) -> Result<Buffer<i32>> {
        let saddles = survivors.originals.read().slice(survivors.points.saddles_of(kind));
        let (graph, new_label_of, mut extrema_of) = (self.graph, self.labels.read(), device.alloc(2 * saddles.len())?);
        device.launch(
            extrema_of.len(),
            RelabelSaddles { saddles, graph, new_label_of, extrema_of: extrema_of.write() },
        )?;
        Ok(extrema_of)
    }

    /// Turns the paths into cancelled extrema round, in a copy of the gradient.
    pub fn reverse_paths(
        &self,
        device: &Device,
        points: &CriticalPoints,
        arrows: Arrows,
        kind: Extremum,
        rerouted: &mut Buffer<u8>,
    ) -> Result<()> {
        let reverse = ReversePaths {
            domain: arrows.domain.view(),
            top: kind == Extremum::Maximum,
            saddles: points.cells_in(points.saddles_of(kind)),
            way_in: self.way_in.read(),
            gradient: arrows.bytes.read(),
            rerouted: rerouted.write(),
        };
        device.launch(self.way_in.len(), reverse)
    }
}
