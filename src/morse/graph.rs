//! The combinatorial complex: critical points, and which of them gradient paths join.

use super::critical::CriticalPoints;
use super::extrema::Extremum;
use super::kernels::{CountArcs, GraphView, ListArcs, MeasureRows, PackRows};
use super::path_counts::{HostRows, Rows};
use crate::Result;
use crate::device::{Buffer, Device};
use crate::error::fits_index;

pub(crate) struct Graph {
    pub points: CriticalPoints,
    /// For each side of each point of index 1, the rank of the minimum that it reaches.
    pub minima_of: Buffer<i32>,
    /// For each side of each saddle one index below the maxima, the rank of the maximum, or -1 for the outside.
    pub maxima_of: Buffer<i32>,
    /// In a volume, the first rows are those of the 2-saddles.
    pub rows: Rows,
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

    /// The rows of the 2-saddles, on the host.
    pub fn connectors(&self, device: &Device) -> Result<HostRows> {
        let (rows, count) = (self.rows.view(), self.points.connected_saddles()[1].len());
        let mut starts = device.alloc(count + 1)?;
        device.launch(count, MeasureRows { rows, starts: starts.write() })?;
        let mut entries = device.alloc(device.scan(&mut starts)? as usize)?;
        device.launch(count, PackRows { rows, starts: starts.read(), entries: entries.write() })?;
        Ok(HostRows {
            starts: starts.get_range(0..count)?,
            lengths: self.rows.lengths.get_range(0..count)?,
            entries: entries.to_vec()?,
        })
    }

    pub fn view(&self) -> GraphView<'_> {
        GraphView {
            points: self.points.view(),
            minima_of: self.minima_of.read(),
            // On a line, the arcs from maxima down to minima are all the arcs there are.
            maxima_of: self.maxima_of.read().slice(0..if self.points.dimension < 2 { 0 } else { self.maxima_of.len() }),
            rows: self.rows.view(),
            connected: self.points.connected_saddles()[1].len() as u64,
        }
    }

    pub fn arcs(&self, device: &Device, twins: Twins) -> Result<Arcs> {
        let (graph, joined) = (self.view(), twins == Twins::Joined);
        let descending = self.minima_of.len() / 2;
        let ascending_from = descending + graph.connected as usize;
        let sources = ascending_from + graph.maxima_of.len() / 2;

        let mut offsets = device.alloc(sources + 1)?;
        device.launch(sources, CountArcs { graph, joined, offsets: offsets.write() })?;
        let total = fits_index(2 * device.scan(&mut offsets)?, "ends of arcs")? / 2;
        let type_0 = offsets.get(descending)? as usize;
        let type_2 = if self.points.dimension == 3 { total - offsets.get(ascending_from)? as usize } else { 0 };

        let mut arcs = Arcs::with_room(device, [type_0, total - type_0 - type_2, type_2])?;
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
        device.launch(sources, list)?;
        Ok(arcs)
    }
}
