//! Loop erasure. The legs of a simplified connector meet at cancelled saddles, and may share cells on the way there and
//! back. From each cell, the line then goes on as it does after its last visit.

use super::kernels::{ListWithoutLoops, Loops, MeasureWithoutLoops, NoteVisits, SizeVisitTables, Visits};
use super::{Strands, Walks};
use crate::Result;
use crate::device::{Device, In};

impl Walks {
    /// `first_legs` says where each line's legs start, and `leg_offsets` where each leg's steps do.
    pub(super) fn without_loops(self, device: &Device, first_legs: In<u64>, leg_offsets: In<u64>) -> Result<Self> {
        let (offsets, connectivity) = (self.strands.offsets.read(), self.strands.connectivity.read());
        let (lines, mut tables) = (offsets.len() - 1, device.alloc(offsets.len())?);
        device.launch(lines, SizeVisitTables { first_legs, offsets, tables: tables.write() })?;
        let mut last_visits = device.all_ones(device.scan(&mut tables)? as usize)?;
        let (visits, mut comes_back) =
            (Visits { tables: tables.read(), connectivity }, device.zeros(connectivity.len().div_ceil(64))?);
        device.launch(
            leg_offsets.len() - 1,
            NoteVisits {
                visits,
                first_legs,
                leg_offsets,
                last_visits: last_visits.write(),
                comes_back: comes_back.write(),
            },
        )?;

        let loops = Loops { visits, offsets, last_visits: last_visits.read(), comes_back: comes_back.read() };
        let mut first_steps = device.alloc(lines + 1)?;
        device.launch(lines, MeasureWithoutLoops { loops, first_steps: first_steps.write() })?;
        let mut strands = Strands::with_room(device, &mut first_steps)?;
        let (offsets, connectivity) = (strands.offsets.write(), strands.connectivity.write());
        device.launch(lines + 1, ListWithoutLoops { loops, first_steps: first_steps.read(), offsets, connectivity })?;
        Ok(Self { cells: strands.renumber(device, self.cells.len())?.pick(device, &self.cells)?, strands })
    }
}
