//! The geometry of 1-separatrices: polylines through the centres of the cells on a gradient path.
//!
//! A cell is one point, however many lines pass through it. Lines are measured before any is stored.

use super::Complex;
use super::kernels::{Lines, MeasureLines, Paths, TraceLines};
use crate::Result;
use crate::device::{Buffer, Device, IndexSet};

/// No limit on geometry can be higher, because offsets into it are 32-bit.
pub(super) const MOST_STEPS: u64 = i32::MAX as u64;

pub(super) struct Polylines {
    /// The slot of each point.
    pub cells: Buffer<u64>,
    pub offsets: Buffer<i32>,
    pub connectivity: Buffer<i32>,
}

pub(super) enum Traced {
    Drawn(Box<Polylines>),
    /// The number of steps, unless counting gave up past [`MOST_STEPS`].
    OverLimit(Option<u64>),
}

pub(super) fn trace(device: &Device, complex: &Complex, lines: Lines, limit: u64) -> Result<Traced> {
    let paths = Paths {
        grid: complex.grid.view(),
        gradient: complex.gradient.read(),
        children: complex.children.read(),
        rows: complex.graph.rows.view(),
    };
    let count = lines.ids.len();
    let mut used_cells = device.zeros(if count == 0 { 0 } else { complex.grid.slots().div_ceil(64) })?;
    let (mut offsets, mut reported) = (device.alloc(count + 1)?, device.zeros(1)?);
    let measure = MeasureLines {
        paths,
        lines,
        give_up_after: MOST_STEPS,
        reported: reported.write(),
        used_cells: used_cells.write(),
        offsets: offsets.write(),
    };
    device.launch(count, measure)?;
    let steps = device.scan(&mut offsets)?;
    if steps > limit.min(MOST_STEPS) {
        return Ok(Traced::OverLimit((reported.get(0)? <= MOST_STEPS).then_some(steps)));
    }

    let used_cells = IndexSet::from_words(device, used_cells)?;
    let (mut narrow_offsets, mut connectivity) = (device.zeros(count + 1)?, device.alloc(steps as usize)?);
    let trace = TraceLines {
        paths,
        lines,
        used_cells: used_cells.view(),
        offsets: offsets.read(),
        narrow_offsets: narrow_offsets.write(),
        connectivity: connectivity.write(),
    };
    device.launch(count, trace)?;
    Ok(Traced::Drawn(Box::new(Polylines { cells: used_cells.members(device)?, offsets: narrow_offsets, connectivity })))
}
