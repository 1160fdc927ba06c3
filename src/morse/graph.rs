//! The combinatorial complex: critical points, and the extrema that the saddles reach.

use super::critical::CriticalPoints;
use super::extrema::Extremum;
use super::kernels::{CountArcs, GraphView, ListArcs, RowsView};
use super::path_counts::Rows;
use crate::Result;
use crate::device::{Buffer, Device};
use crate::error::fits_index;

pub(crate) struct Graph {
    pub points: CriticalPoints,
    /// For each side of each point of index 1, the rank of the minimum that it reaches.
    pub minima_of: Buffer<i32>,
    /// For each side of each saddle one index below the maxima, the rank of the maximum, or -1 for the outside.
    pub maxima_of: Buffer<i32>,
}

/// Whether a saddle's two paths to the same extremum count as one arc, or as two.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Twins {
    Joined,
    Apart,
}

/// A list of arcs, by type and then by saddle; connectors, by 2-saddle and then by 1-saddle.
pub(crate) struct Arcs {
    /// By the index of the lower end.
    pub counts: [usize; 3],
    /// The lower and then the upper point of each arc.
    pub ends: Buffer<i32>,
    pub types: Buffer<i8>,
    pub multiplicities: Buffer<u32>,
    pub is_odd: Buffer<i8>,
    /// The side of its saddle by which an arc to an extremum leaves.
    pub sides: Buffer<u8>,
}

impl Arcs {
    pub fn with_room(device: &Device, counts: [usize; 3]) -> Result<Self> {
        let total = counts.iter().sum();
        Ok(Self {
            counts,
            ends: device.alloc(2 * total)?,
            types: device.alloc(total)?,
            multiplicities: device.alloc(total)?,
            is_odd: device.alloc(total)?,
            sides: device.alloc(total)?,
        })
    }
}

impl Graph {
    pub fn extrema_of(&self, kind: Extremum) -> &Buffer<i32> {
        if kind == Extremum::Minimum { &self.minima_of } else { &self.maxima_of }
    }

    /// The first `rows` are those of the 2-saddles. Without any, no arcs join saddles.
    fn view<'a>(&'a self, rows: Option<&'a Rows>) -> GraphView<'a> {
        GraphView {
            points: self.points.view(),
            minima_of: self.minima_of.read(),
            // On a line, the arcs from maxima down to minima are all the arcs there are.
            maxima_of: self.maxima_of.read().slice(0..if self.points.dimension < 2 { 0 } else { self.maxima_of.len() }),
            rows: rows.map_or(RowsView::NONE, Rows::view),
            connected: rows.map_or(0, |_| self.points.connected_saddles()[1].len() as u64),
        }
    }

    pub fn count_arcs<'a>(&'a self, device: &Device, rows: Option<&'a Rows>, twins: Twins) -> Result<ArcCounts<'a>> {
        let (graph, joined) = (self.view(rows), twins == Twins::Joined);
        let descending = self.minima_of.len() / 2;
        let ascending_from = descending + graph.connected as usize;
        let sources = ascending_from + graph.maxima_of.len() / 2;

        let mut offsets = device.alloc(sources + 1)?;
        device.launch(sources, CountArcs { graph, joined, offsets: offsets.write() })?;
        let total = device.scan(&mut offsets)? as usize;
        let type_0 = offsets.get(descending)? as usize;
        let type_2 = if self.points.dimension == 3 { total - offsets.get(ascending_from)? as usize } else { 0 };
        Ok(ArcCounts { graph, joined, offsets, by_type: [type_0, total - type_0 - type_2, type_2] })
    }

    pub fn arcs(&self, device: &Device, rows: Option<&Rows>, twins: Twins) -> Result<Arcs> {
        self.count_arcs(device, rows, twins)?.list(device)
    }
}

/// The arcs of a graph, before they are listed.
pub(crate) struct ArcCounts<'a> {
    graph: GraphView<'a>,
    joined: bool,
    offsets: Buffer<u64>,
    pub by_type: [usize; 3],
}

impl ArcCounts<'_> {
    pub fn total(&self) -> u64 {
        self.by_type.iter().sum::<usize>() as u64
    }

    pub fn list(&self, device: &Device) -> Result<Arcs> {
        let Self { graph, joined, ref offsets, by_type } = *self;
        fits_index(2 * self.total(), "ends of arcs")?;
        let mut arcs = Arcs::with_room(device, by_type)?;
        let list = ListArcs {
            graph,
            joined,
            offsets: offsets.read(),
            ends: arcs.ends.write(),
            types: arcs.types.write(),
            multiplicities: arcs.multiplicities.write(),
            is_odd: arcs.is_odd.write(),
            sides: arcs.sides.write(),
        };
        device.launch(offsets.len() - 1, list)?;
        Ok(arcs)
    }
}
