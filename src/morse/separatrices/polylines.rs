//! What happens to lines once they are traced: smoothing, and cutting at seams.

use super::kernels::{
    CountPieces, CutLines, KeyPulls, LinkPoints, MarkPulls, MarkUsedPoints, PULLS, RenumberPoints, SmoothPoints, Uncut,
};
use crate::Result;
use crate::device::{Adjacency, Buffer, Device, IndexSet};
use crate::domain::kernels::Periods;
use crate::domain::{Domain, Space};
use crate::error::fits_index;
use crate::progress::Run;

/// Lines as the numbers of their points.
pub(crate) struct Strands {
    pub offsets: Buffer<i32>,
    pub connectivity: Buffer<i32>,
}

impl Strands {
    /// For lines with these `lengths`, which become their first steps.
    pub fn with_room(device: &Device, lengths: &mut Buffer<u64>) -> Result<Self> {
        let steps = fits_index(device.scan(lengths)?, "steps of separatrices")?;
        Ok(Self { offsets: device.zeros(lengths.len())?, connectivity: device.alloc(steps)? })
    }

    /// Returns those of so many `points` that are in use, and numbers them by their rank there.
    pub fn renumber(&mut self, device: &Device, points: usize) -> Result<IndexSet> {
        let (steps, mut words) = (self.connectivity.len(), device.zeros(points.div_ceil(64))?);
        device.launch(steps, MarkUsedPoints { connectivity: self.connectivity.read(), words: words.write() })?;
        let used = IndexSet::from_words(device, words)?;
        device.launch(steps, RenumberPoints { used: used.view(), connectivity: self.connectivity.write() })?;
        Ok(used)
    }
}

/// Lines from cell to cell.
pub(crate) struct Walks {
    /// The slot of each point.
    pub cells: Buffer<u64>,
    pub strands: Strands,
}

/// Lines in space.
pub(crate) struct Polylines {
    /// One of these two says where on the grid each point is, but for the copies that cutting adds.
    pub cells: Buffer<u64>,
    pub places: Buffer<f64>,
    pub points: Buffer<f64>,
    pub strands: Strands,
}

impl Walks {
    pub fn through_centres(self, run: &mut Run, space: &Space, smoothing: u32) -> Result<Polylines> {
        let centres = space.centres(run.device, self.cells.read())?;
        let points = self.smooth(run, (space.domain, space.periods), centres, smoothing)?;
        Ok(Polylines { cells: self.cells, places: run.device.alloc(0)?, points, strands: self.strands })
    }

    /// Of the `points`, those that end lines stay where they are.
    pub fn smooth(
        &self,
        run: &mut Run,
        (domain, periods): (&Domain, Periods),
        mut points: Buffer<f64>,
        rounds: u32,
    ) -> Result<Buffer<f64>> {
        if rounds == 0 {
            return Ok(points);
        }
        let (device, pulls) = (run.device, self.pulls(run.device, domain)?);
        let (grid, cells, pulls) = (domain.grid.view(), self.cells.read(), pulls.view());
        let mut other = device.alloc(points.len())?;
        for _ in 0..rounds {
            let smoothed = other.write();
            device
                .launch(cells.len(), SmoothPoints { grid, periods, cells, pulls, points: points.read(), smoothed })?;
            std::mem::swap(&mut points, &mut other);
            run.poll()?;
        }
        Ok(points)
    }

    /// For each point, its neighbours on the lines that pass through it.
    fn pulls(&self, device: &Device, domain: &Domain) -> Result<Adjacency> {
        let mut table = device.all_ones(PULLS * self.cells.len())?;
        let link = LinkPoints {
            domain: domain.view(),
            cells: self.cells.read(),
            offsets: self.strands.offsets.read(),
            connectivity: self.strands.connectivity.read(),
            pulls: table.write(),
        };
        device.launch(self.strands.offsets.len() - 1, link)?;
        let pulls = table.read();
        let mut keys = IndexSet::select(device, pulls.len(), |n, words| device.launch(n, MarkPulls { pulls, words }))?
            .members(device)?;
        device.launch(keys.len(), KeyPulls { pulls, places: keys.write() })?;
        Adjacency::new(device, self.cells.len(), keys)
    }
}

impl Polylines {
    /// Cuts the lines, which have these `ids`, where they would jump across the grid. Returns the id of each piece.
    pub fn cut(&mut self, device: &Device, space: &Space, ids: Buffer<u64>) -> Result<Buffer<u64>> {
        let (grid, periods, first_copy) = (space.domain.grid.view(), space.periods, self.points.len() as u64 / 3);
        if periods.open_axes == 0 || ids.is_empty() {
            return Ok(ids);
        }
        let (offsets, connectivity) = (self.strands.offsets.read(), self.strands.connectivity.read());
        let lines =
            Uncut { grid, periods, cells: self.cells.read(), places: self.places.read(), offsets, connectivity };
        let (mut first_pieces, mut first_copies) = (device.alloc(ids.len() + 1)?, device.alloc(ids.len() + 1)?);
        device.launch(
            ids.len(),
            CountPieces { lines, first_pieces: first_pieces.write(), first_copies: first_copies.write() },
        )?;
        let (pieces, copies) = (device.scan(&mut first_pieces)? as usize, device.scan(&mut first_copies)?);
        let steps = fits_index((connectivity.len() + pieces - ids.len()) as u64, "steps of separatrices")?;

        let (mut piece_ids, mut offsets, mut connectivity) =
            (device.alloc(pieces)?, device.alloc(pieces + 1)?, device.alloc(steps)?);
        self.points = device.resized(&self.points, 3 * fits_index(first_copy + copies, "points of separatrices")?)?;
        let cut = CutLines {
            lines,
            first_copy,
            ids: ids.read(),
            first_pieces: first_pieces.read(),
            first_copies: first_copies.read(),
            piece_ids: piece_ids.write(),
            offsets: offsets.write(),
            connectivity: connectivity.write(),
            points: self.points.write(),
        };
        device.launch(ids.len(), cut)?;
        self.strands = Strands { offsets, connectivity };
        Ok(piece_ids)
    }
}
