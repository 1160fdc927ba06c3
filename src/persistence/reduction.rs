//! Adding pivot columns to all others, in rounds.

use super::kernels::{
    CountOddEntries, ListOddEntries, MarkRemaining, Matrix, ReduceColumns, SizeScratch, StoreColumns,
};
use crate::Result;
use crate::device::{BitTreePool, Buffer, Device, In, IndexSet, Out};
use crate::morse::critical::CriticalPoints;
use crate::morse::path_counts::Rows;
use crate::progress::Run;

enum Pass {
    /// No column had an entry in a pivot's row.
    Idle,
    Added,
    TooLong,
}

/// A changed column is written anew at the end of `entries`, so the others can be read meanwhile.
pub(super) struct Reduction {
    /// The columns that are not pivots yet, ascending.
    pub active: Buffer<u64>,
    starts: Buffer<u64>,
    lengths: Buffer<u32>,
    entries: Buffer<u32>,
    used: usize,
    /// By the place of a row.
    pivot_of: Buffer<u32>,
    trees: BitTreePool,
    /// The entries that may be added to a column in one pass.
    most_steps: u32,
}

impl Reduction {
    pub fn new(
        device: &Device,
        points: &CriticalPoints,
        (rows, entry_of): (&Rows, In<u32>),
        active: Buffer<u64>,
        most_steps: u32,
    ) -> Result<Self> {
        let (rows, count) = (rows.view(), points.connected_saddles()[1].len());
        let mut offsets = device.alloc(active.len() + 1)?;
        device.launch(
            active.len(),
            CountOddEntries { active: active.read(), rows, entry_of, offsets: offsets.write() },
        )?;
        let used = device.scan(&mut offsets)? as usize;
        let (mut starts, mut lengths, mut entries) =
            (device.alloc(count)?, device.alloc(count)?, device.alloc(3 * used)?);
        let list = ListOddEntries {
            active: active.read(),
            rows,
            entry_of,
            offsets: offsets.read(),
            starts: starts.write(),
            lengths: lengths.write(),
            entries: entries.write(),
        };
        device.launch(active.len(), list)?;
        let (pivot_of, trees) = (device.all_ones(points.len())?, BitTreePool::new(device, 2 * points.len())?);
        Ok(Self { active, starts, lengths, entries, used, pivot_of, trees, most_steps })
    }

    pub fn matrix(&self) -> Matrix<'_> {
        Matrix { starts: self.starts.read(), lengths: self.lengths.read(), entries: self.entries.read() }
    }

    /// Runs rounds until `choose` finds no more pivots. It is given the active columns, the matrix, `pivot_of` and a
    /// flag to set for each active column. Returns false if a column takes too many steps.
    pub fn run(
        &mut self,
        run: &mut Run,
        pivot_flag: u32,
        mut choose: impl FnMut(In<u64>, Matrix, Out<u32>, Out<u8>) -> Result<()>,
    ) -> Result<bool> {
        let device = run.device;
        loop {
            let (active, mut is_pivot) = (self.active.read(), device.alloc(self.active.len())?);
            let matrix =
                Matrix { starts: self.starts.read(), lengths: self.lengths.read(), entries: self.entries.read() };
            choose(active, matrix, self.pivot_of.write(), is_pivot.write())?;
            let remaining = IndexSet::select(device, active.len(), |n, words| {
                device.launch(n, MarkRemaining { active, is_pivot: is_pivot.read(), words })
            })?;
            if remaining.len() == active.len() {
                return Ok(true);
            }
            self.active = remaining.pick(device, &self.active)?;
            loop {
                run.poll()?;
                match self.add_pivots(device, pivot_flag)? {
                    Pass::Added => {}
                    Pass::Idle => break,
                    Pass::TooLong => return Ok(false),
                }
            }
        }
    }

    /// One pass over the active columns.
    fn add_pivots(&mut self, device: &Device, pivot_flag: u32) -> Result<Pass> {
        let (active, pivot_of, count) = (self.active.read(), self.pivot_of.read(), self.active.len());
        let matrix = Matrix { starts: self.starts.read(), lengths: self.lengths.read(), entries: self.entries.read() };
        let mut offsets = device.alloc(count + 1)?;
        device.launch(count, SizeScratch { active, matrix, pivot_of, pivot_flag, offsets: offsets.write() })?;
        let mut scratch = device.alloc(device.scan(&mut offsets)? as usize)?;
        if scratch.is_empty() {
            return Ok(Pass::Idle);
        }
        let (offsets, mut new_offsets) = (offsets.read(), device.alloc(count + 1)?);
        device.launch(
            count.div_ceil(device.batch()),
            ReduceColumns {
                trees: self.trees.lend(),
                most_steps: self.most_steps,
                active,
                matrix,
                pivot_of,
                pivot_flag,
                offsets,
                scratch: scratch.write(),
                new_offsets: new_offsets.write(),
            },
        )?;
        let needed = self.used + device.scan(&mut new_offsets)? as usize;
        if needed > self.used + scratch.len() {
            return Ok(Pass::TooLong);
        }
        if needed > self.entries.len() {
            self.entries = device.resized(&self.entries, 2 * needed)?;
        }
        let store = StoreColumns {
            active: self.active.read(),
            offsets,
            scratch: scratch.read(),
            new_offsets: new_offsets.read(),
            used: self.used as u64,
            starts: self.starts.write(),
            lengths: self.lengths.write(),
            entries: self.entries.write(),
        };
        device.launch(count, store)?;
        self.used = needed;
        Ok(Pass::Added)
    }
}
