//! The critical cells, ordered by index and then by cell id. A *point* is a position in that order, and a *rank* is
//! a position among the points of one index.

use std::ops::Range;

use super::extrema::Extremum;
use super::kernels::{DescribeCritical, FindIndexStarts, KeyCritical, MarkCritical, PointsView};
use crate::Result;
use crate::device::{Buffer, Device, In, IndexSet, bits_below};
use crate::domain::{Domain, ScalarType, Values};
use crate::error::fits_index;

pub(crate) struct CriticalPoints {
    /// The dimension of the domain, and so the index of its maxima.
    pub dimension: usize,
    /// The first point of each index, and then the number of points.
    pub starts: [u32; 5],
    pub scalar: ScalarType,
    pub cells: Buffer<u64>,
    /// Each cell's highest vertex.
    pub vertices: Buffer<u64>,
    /// How many bits hold any vertex of the domain.
    pub vertex_bits: u32,
    /// The bits of that vertex's value.
    pub values: Buffer<u64>,
}

impl CriticalPoints {
    /// None yet, for peaks that have no complex.
    pub fn none(device: &Device, domain: &Domain, scalar: ScalarType) -> Result<Self> {
        Ok(Self {
            dimension: domain.dimension(),
            vertex_bits: domain.grid.vertex_bits(),
            starts: [0; 5],
            scalar,
            cells: device.alloc(0)?,
            vertices: device.alloc(0)?,
            values: device.alloc(0)?,
        })
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn range(&self, index: usize) -> Range<usize> {
        self.starts[index] as usize..self.starts[index + 1] as usize
    }

    pub fn extrema(&self, kind: Extremum) -> Range<usize> {
        self.range(if kind == Extremum::Minimum { 0 } else { self.dimension })
    }

    /// The points next in index to such extrema. On a line, those are the extrema of the other kind.
    pub fn saddles_of(&self, kind: Extremum) -> Range<usize> {
        match kind {
            Extremum::Minimum => self.range(1),
            Extremum::Maximum => self.dimension.checked_sub(1).map_or(0..0, |index| self.range(index)),
        }
    }

    pub fn counts(&self) -> [usize; 4] {
        std::array::from_fn(|index| self.range(index).len())
    }

    pub fn cells_in(&self, range: Range<usize>) -> In<'_, u64> {
        self.cells.read().slice(range)
    }

    /// The 1-saddles and the 2-saddles that connectors join. Only a volume has any.
    pub fn connected_saddles(&self) -> [Range<usize>; 2] {
        if self.dimension == 3 { [self.range(1), self.range(2)] } else { [0..0, 0..0] }
    }

    pub fn view(&self) -> PointsView<'_> {
        PointsView {
            dimension: self.dimension as u32,
            starts: self.starts,
            format: self.scalar.format(),
            cells: self.cells.read(),
            vertices: self.vertices.read(),
            values: self.values.read(),
        }
    }
}

/// Finds a critical cell's point from its slot.
pub(crate) struct PointFinder {
    pub slots: IndexSet,
    /// By rank in `slots`.
    pub point_of: Buffer<u32>,
}

pub(crate) fn find(
    device: &Device,
    domain: &Domain,
    values: &Values,
    gradient: &Buffer<u8>,
) -> Result<(CriticalPoints, PointFinder)> {
    let (dimension, scalar, field) = (domain.dimension(), values.scalar, values.view());
    let vertex_bits = domain.grid.vertex_bits();
    let (gradient, id_bits, domain) =
        (gradient.read().slice(0..domain.slots()), bits_below(domain.cells()), domain.view());
    let slots =
        IndexSet::select(device, gradient.len(), |n, words| device.launch(n, MarkCritical { gradient, words }))?;
    let count = fits_index(slots.len() as u64, "critical points")?;

    let mut cells = slots.members(device)?;
    device.launch(count, KeyCritical { domain, id_bits, cells: cells.write() })?;
    device.sort(&mut cells, id_bits + 2)?;
    let mut starts = device.alloc(5)?;
    device.launch(5, FindIndexStarts { keys: cells.read(), id_bits, starts: starts.write() })?;

    let (mut vertices, mut values, mut point_of) = (device.alloc(count)?, device.alloc(count)?, device.alloc(count)?);
    let describe = DescribeCritical {
        domain,
        field,
        set: slots.view(),
        id_bits,
        cells: cells.write(),
        vertices: vertices.write(),
        values: values.write(),
        point_of: point_of.write(),
    };
    device.launch(count, describe)?;

    let starts = starts.to_vec()?.try_into().expect("five were allocated");
    let points = CriticalPoints { dimension, starts, scalar, cells, vertices, vertex_bits, values };
    Ok((points, PointFinder { slots, point_of }))
}
