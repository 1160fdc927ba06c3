//! What happens to lines once they are traced: smoothing, and cutting at seams.

use super::kernels::{CountPieces, CutLines, KeyPulls, LinkPoints, MarkPulls, PULLS, SmoothPoints, Uncut};
use crate::Result;
use crate::device::{Adjacency, Buffer, Device, IndexSet};
use crate::domain::kernels::Periods;
use crate::domain::{Domain, Grid};
use crate::error::fits_index;
use crate::progress::Run;

pub(crate) struct Polylines {
    /// The slot of each point, but for the copies that cutting adds.
    pub cells: Buffer<u64>,
    pub points: Buffer<f64>,
    pub offsets: Buffer<i32>,
    pub connectivity: Buffer<i32>,
}

impl Polylines {
    /// The ends of lines stay where they are.
    pub fn smooth(&mut self, run: &mut Run, domain: &Domain, periods: Periods, rounds: u32) -> Result<()> {
        if rounds == 0 {
            return Ok(());
        }
        let (device, pulls) = (run.device, self.pulls(run.device, domain)?);
        let (grid, cells, pulls) = (domain.grid.view(), self.cells.read(), pulls.view());
        let mut other = device.alloc(self.points.len())?;
        for _ in 0..rounds {
            let points = self.points.read();
            device
                .launch(cells.len(), SmoothPoints { grid, periods, cells, pulls, points, smoothed: other.write() })?;
            std::mem::swap(&mut self.points, &mut other);
            run.poll()?;
        }
        Ok(())
    }

    /// For each point, its neighbours on the lines that pass through it.
    fn pulls(&self, device: &Device, domain: &Domain) -> Result<Adjacency> {
        let mut table = device.all_ones(PULLS * self.cells.len())?;
        let link = LinkPoints {
            domain: domain.view(),
            cells: self.cells.read(),
            offsets: self.offsets.read(),
            connectivity: self.connectivity.read(),
            pulls: table.write(),
        };
        device.launch(self.offsets.len() - 1, link)?;
        let pulls = table.read();
        let mut keys = IndexSet::select(device, pulls.len(), |n, words| device.launch(n, MarkPulls { pulls, words }))?
            .members(device)?;
        device.launch(keys.len(), KeyPulls { pulls, places: keys.write() })?;
        Adjacency::new(device, self.cells.len(), keys)
    }

    /// Cuts the lines, which have these `ids`, where they would jump across the grid. Returns the id of each piece.
    pub fn cut(&mut self, device: &Device, grid: Grid, periods: Periods, ids: Buffer<u64>) -> Result<Buffer<u64>> {
        if periods.open_axes == 0 || ids.is_empty() {
            return Ok(ids);
        }
        let (cells, offsets, connectivity) = (self.cells.read(), self.offsets.read(), self.connectivity.read());
        let lines = Uncut { grid: grid.view(), periods, cells, offsets, connectivity };
        let (mut first_pieces, mut first_copies) = (device.alloc(ids.len() + 1)?, device.alloc(ids.len() + 1)?);
        device.launch(
            ids.len(),
            CountPieces { lines, first_pieces: first_pieces.write(), first_copies: first_copies.write() },
        )?;
        let (pieces, copies) = (device.scan(&mut first_pieces)? as usize, device.scan(&mut first_copies)? as usize);
        let steps = fits_index((connectivity.len() + pieces - ids.len()) as u64, "steps of separatrices")?;

        let (mut piece_ids, mut offsets, mut connectivity) =
            (device.alloc(pieces)?, device.alloc(pieces + 1)?, device.alloc(steps)?);
        self.points =
            device.resized(&self.points, 3 * fits_index((cells.len() + copies) as u64, "points of separatrices")?)?;
        let cut = CutLines {
            lines,
            ids: ids.read(),
            first_pieces: first_pieces.read(),
            first_copies: first_copies.read(),
            piece_ids: piece_ids.write(),
            offsets: offsets.write(),
            connectivity: connectivity.write(),
            points: self.points.write(),
        };
        device.launch(ids.len(), cut)?;
        (self.offsets, self.connectivity) = (offsets, connectivity);
        Ok(piece_ids)
    }
}
