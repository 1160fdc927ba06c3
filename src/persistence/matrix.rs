//! The boundary matrix between 2-saddles (columns) and 1-saddles (rows), mod 2.
//!
//! It is reduced in rounds. Each round takes many pivots at once, whose block is triangular, and adds them to every
//! other column until none has an entry in their rows. Rows and columns that pair with extrema are just dropped, which
//! creates no fill.

use super::kernels::{
    ChooseKnownPivots, CountOddEntries, FindFirstColumns, ListOddEntries, ListSurvivingRows, MarkColumns,
    MarkRemaining, Matrix, MeasureSurvivingRows, NumberRowsByFate, NumberUnpairedRows, PairApparent, PairsView,
    ReduceColumns, SizeScratch, StoreColumns, Survivors,
};
use super::order::Order;
use crate::Result;
use crate::device::{Buffer, Device, In, IndexSet, Out};
use crate::morse::graph::Graph;
use crate::morse::path_counts::Rows;
use crate::progress::Run;

/// Finds the pairs among the saddles that have no partner yet. A round's pivots are its apparent pairs.
pub(super) fn pair_saddles(run: &mut Run, graph: &Graph, order: &Order, partners: &mut Buffer<u32>) -> Result<()> {
    let (device, [rows, columns]) = (run.device, graph.points.connected_saddles());
    let (first_row, first_column, places) = (rows.start as u32, columns.start as u32, order.places.read());
    let mut entry_of = device.alloc(rows.len())?;
    device.launch(
        rows.len(),
        NumberUnpairedRows { first_row, places, partners: partners.read(), entry_of: entry_of.write() },
    )?;
    let mut reduction = Reduction::new(device, graph, &entry_of, partners.read(), device.alloc(0)?.read())?;

    let mut first_in_row = device.alloc(places.len())?;
    reduction.run(run, 0, |active, matrix, pivot_of, is_pivot| {
        device.fill_bytes(&mut first_in_row, 0xFF)?;
        device.launch(
            active.len(),
            FindFirstColumns { active, matrix, first_column, places, first_in_row: first_in_row.write() },
        )?;
        let (by_place, first_in_row, partners) = (order.by_place.read(), first_in_row.read(), partners.write());
        device.launch(
            active.len(),
            PairApparent { active, matrix, first_column, places, by_place, first_in_row, pivot_of, partners, is_pivot },
        )
    })
}

/// The rows of the surviving 2-saddles, once the pairs that `fates` names are cancelled. A pair becomes a pivot when
/// its row is the highest cancelled one in its column.
pub(super) fn cancel_saddles(
    run: &mut Run,
    graph: &Graph,
    pairs: PairsView,
    fates: In<u8>,
    survivors: Survivors,
) -> Result<Rows> {
    /// As in `kernels/persistence/matrix.h`.
    const CANCELLED: u32 = 1 << 31;
    let (device, [rows, columns]) = (run.device, graph.points.connected_saddles());
    let (first_row, first_column, places) = (rows.start as u32, columns.start as u32, pairs.places);
    let mut entry_of = device.alloc(rows.len())?;
    device.launch(rows.len(), NumberRowsByFate { first_row, places, fates, survivors, entry_of: entry_of.write() })?;
    let mut reduction = Reduction::new(device, graph, &entry_of, pairs.partners, fates)?;
    reduction.run(run, CANCELLED, |active, matrix, pivot_of, is_pivot| {
        device
            .launch(active.len(), ChooseKnownPivots { active, matrix, first_column, pairs, fates, pivot_of, is_pivot })
    })?;

    let (active, matrix) = (reduction.active.read(), reduction.matrix());
    let (mut starts, mut lengths) = (device.alloc(active.len() + 1)?, device.alloc(active.len())?);
    device.launch(
        active.len(),
        MeasureSurvivingRows { active, matrix, starts: starts.write(), lengths: lengths.write() },
    )?;
    let mut entries = device.alloc(device.scan(&mut starts)? as usize)?;
    device
        .launch(active.len(), ListSurvivingRows { active, matrix, starts: starts.read(), entries: entries.write() })?;
    Ok(Rows { starts, lengths, entries })
}

/// A changed column is written anew at the end of `entries`, so the others can be read meanwhile.
struct Reduction {
    /// The columns that are not pivots yet, ascending.
    active: Buffer<u64>,
    starts: Buffer<u64>,
    lengths: Buffer<u32>,
    entries: Buffer<u32>,
    used: usize,
    /// By the place of a row.
    pivot_of: Buffer<u32>,
}

impl Reduction {
    fn new(device: &Device, graph: &Graph, entry_of: &Buffer<u32>, partners: In<u32>, fates: In<u8>) -> Result<Self> {
        let [_, columns] = graph.points.connected_saddles();
        let (first_column, count) = (columns.start as u32, columns.len());
        let active = IndexSet::select(device, count, |n, words| {
            device.launch(n, MarkColumns { first_column, count: count as u64, partners, fates, words })
        })?
        .members(device)?;

        let (rows, entry_of) = (graph.rows.view(), entry_of.read());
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
        Ok(Self { active, starts, lengths, entries, used, pivot_of: device.all_ones(graph.points.len())? })
    }

    fn matrix(&self) -> Matrix<'_> {
        Matrix { starts: self.starts.read(), lengths: self.lengths.read(), entries: self.entries.read() }
    }

    /// Runs rounds until `choose` finds no more pivots. It is given the active columns, the matrix, `pivot_of` and a
    /// flag to set for each active column.
    fn run(
        &mut self,
        run: &mut Run,
        pivot_flag: u32,
        mut choose: impl FnMut(In<u64>, Matrix, Out<u32>, Out<u8>) -> Result<()>,
    ) -> Result<()> {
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
                return Ok(());
            }
            self.active = remaining.pick(device, &self.active)?;
            run.poll()?;
            while self.add_pivots(device, pivot_flag)? {
                run.poll()?;
            }
        }
    }

    /// One pass over the active columns. Returns whether any had an entry in a pivot's row.
    fn add_pivots(&mut self, device: &Device, pivot_flag: u32) -> Result<bool> {
        let (active, matrix, pivot_of, count) =
            (self.active.read(), self.matrix(), self.pivot_of.read(), self.active.len());
        let mut offsets = device.alloc(count + 1)?;
        device.launch(count, SizeScratch { active, matrix, pivot_of, pivot_flag, offsets: offsets.write() })?;
        let mut scratch = device.alloc(device.scan(&mut offsets)? as usize)?;
        if scratch.is_empty() {
            return Ok(false);
        }
        let (offsets, mut new_offsets) = (offsets.read(), device.alloc(count + 1)?);
        device.launch(
            count,
            ReduceColumns {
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
        Ok(true)
    }
}
