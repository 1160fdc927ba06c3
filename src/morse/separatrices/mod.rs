//! The geometry of 1-separatrices: polylines through the centres of the cells on gradient paths.
//!
//! A cell is one point, however many lines pass through it. A line is one path, or after simplification a chain of
//! them, called its legs. Lines are measured before any is stored.

pub(super) mod kernels;
mod polylines;

use super::{Arrows, Complex};
use crate::Result;
use crate::device::{Buffer, Device, IndexSet};
use crate::domain::Space;
use kernels::{ChainsView, CountLegs, Lines, ListLegs, MeasureLegs, OffsetLines, Paths, TraceLegs};
use polylines::Polylines;

/// No limit on geometry can be higher, because offsets into it are 32-bit.
pub(super) const MOST_STEPS: u64 = i32::MAX as u64;

/// For each connector of a simplified complex, the original saddles that it passes.
pub(crate) struct Chains {
    /// Where each chain starts, and then where the last one ends.
    pub starts: Buffer<u64>,
    /// Ranks of a 1-saddle, a 2-saddle, a 1-saddle and so on, ending with a 2-saddle.
    pub saddles: Buffer<u32>,
}

impl Chains {
    pub fn none(device: &Device) -> Result<Self> {
        Ok(Self { starts: device.alloc(0)?, saddles: device.alloc(0)? })
    }
}

/// How the lines of a simplified complex differ from gradient paths.
pub(crate) struct Detours {
    /// The gradient, with the paths to cancelled extrema reversed.
    pub gradient: Buffer<u8>,
    pub chains: Chains,
    /// Rounds of smoothing.
    pub smoothing: u32,
}

pub(super) enum Traced {
    Drawn(Box<Polylines>),
    /// The number of steps, unless counting gave up past [`MOST_STEPS`].
    OverLimit(Option<u64>),
}

/// `detours` come with the id of the first connector.
pub(super) fn trace(
    device: &Device,
    complex: &Complex,
    arrows: Arrows,
    space: &Space,
    lines: Lines,
    detours: Option<(&Detours, usize)>,
    limit: u64,
) -> Result<Traced> {
    let (points, count) = (&complex.graph.points, lines.ids.len());
    let no_chains = Chains::none(device)?;
    let (rerouted, chains, first_connector) =
        detours.map_or((arrows.bytes, &no_chains, 0), |(detours, first)| (&detours.gradient, &detours.chains, first));
    let chains = ChainsView {
        starts: chains.starts.read(),
        saddles: chains.saddles.read(),
        first_connector: first_connector as u64,
        upper_cells: points.cells_in(points.range(2)),
    };
    let paths = Paths {
        domain: arrows.domain.view(),
        gradient: arrows.bytes.read(),
        rerouted: rerouted.read(),
        children: complex.children.read(),
        rows: complex.graph.rows.view(),
    };

    let mut first_legs = device.alloc(count + 1)?;
    device.launch(count, CountLegs { lines, chains, first_legs: first_legs.write() })?;
    let mut legs = device.alloc(device.scan(&mut first_legs)? as usize)?;
    device.launch(count, ListLegs { lines, chains, first_legs: first_legs.read(), legs: legs.write() })?;
    let legs = legs.read();

    let mut used_cells = device.zeros(if count == 0 { 0 } else { arrows.domain.slots().div_ceil(64) })?;
    let (mut leg_offsets, mut reported) = (device.alloc(legs.len() + 1)?, device.zeros(1)?);
    let measure = MeasureLegs {
        paths,
        legs,
        give_up_after: MOST_STEPS,
        reported: reported.write(),
        used_cells: used_cells.write(),
        offsets: leg_offsets.write(),
    };
    device.launch(legs.len(), measure)?;
    let (steps, is_whole) = (device.scan(&mut leg_offsets)?, reported.get(0)? <= MOST_STEPS);
    if !is_whole || steps > limit.min(MOST_STEPS) {
        return Ok(Traced::OverLimit(is_whole.then_some(steps)));
    }

    let (used, leg_offsets) = (IndexSet::from_words(device, used_cells)?, leg_offsets.read());
    let (mut offsets, mut connectivity) = (device.alloc(count + 1)?, device.alloc(steps as usize)?);
    device.launch(
        legs.len(),
        TraceLegs { paths, legs, used_cells: used.view(), offsets: leg_offsets, connectivity: connectivity.write() },
    )?;
    device.launch(count + 1, OffsetLines { first_legs: first_legs.read(), leg_offsets, offsets: offsets.write() })?;
    let cells = arrows.domain.slots_outward(device, used.members(device)?)?;
    Ok(Traced::Drawn(Box::new(Polylines {
        points: space.centres(device, cells.read())?,
        cells,
        offsets,
        connectivity,
    })))
}
