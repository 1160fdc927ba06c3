//! The boundary matrix between 2-saddles (columns) and 1-saddles (rows), mod 2.
//!
//! It is reduced in rounds. Each round takes many pivots at once, whose block is triangular, and adds them to every
//! other column until none has an entry in their rows. Rows and columns that pair with extrema are just dropped, which
//! creates no fill.
//!
//! Its columns are the rows of the path counts, if those keep to their budget. Otherwise most pairs are taken out first,
//! by [`Pivots`], and only what is left is counted.

use super::kernels::{
    ChooseKnownPivots, CountOddEntries, FindFirstColumns, ListOddEntries, ListSurvivingRows, MarkCancelled,
    MarkColumns, MarkRemaining, Matrix, MeasureSurvivingRows, NumberRowsByFate, NumberUnpairedRows, PairApparent,
    PairsView, ReduceColumns, SizeScratch, StoreColumns, Survivors,
};
use super::order::Order;
use super::pairs::Pairs;
use super::pivots::Pivots;
use crate::Result;
use crate::device::{BitTreePool, Buffer, Device, In, IndexSet, Out};
use crate::morse::Complex;
use crate::morse::critical::CriticalPoints;
use crate::morse::minor::Minor;
use crate::morse::path_counts::{Counter, Rows, Sample};
use crate::morse::saddle_arcs::{Excess, Request, SaddleArcs};
use crate::progress::Run;

/// Each time that what is left passes the budget, the search for pivots gets so many times its rounds.
const MORE_ROUNDS: usize = 4;

/// The 2-saddles that have no partner; or, given `fates`, all but those cancelled with maxima.
fn columns(device: &Device, points: &CriticalPoints, partners: In<u32>, fates: In<u8>) -> Result<Buffer<u64>> {
    let [_, columns] = points.connected_saddles();
    let (first_column, count) = (columns.start as u32, columns.len());
    IndexSet::select(device, count, |n, words| {
        device.launch(n, MarkColumns { first_column, count: count as u64, partners, fates, words })
    })?
    .members(device)
}

/// Finds pivots until the rows of the rest keep to the budget, and returns those; or until every column of the search is
/// a pivot or empty. `retire` notes the pivots, and gives the columns that are left, which are returned too.
fn take_out_pivots(
    run: &mut Run,
    complex: &Complex,
    pivots: &mut Pivots,
    entry_of: In<u32>,
    mut retire: impl FnMut(&Pivots) -> Result<Buffer<u64>>,
) -> Result<(Option<Rows>, Buffer<u64>)> {
    let (device, mut rounds) = (run.device, complex.budget.rounds);
    loop {
        pivots.advance(run, rounds)?;
        let left = retire(pivots)?;
        if pivots.is_finished() {
            return Ok((None, left));
        }
        let minor = pivots.contracted(run, left.read())?;
        if let Some(counted) = Counter::odd(device, &minor, entry_of)?.within(run, complex.budget.entries_of_rest)? {
            return Ok((Some(counted.rows), left));
        }
        rounds *= MORE_ROUNDS;
    }
}

/// Finds the pairs among the saddles that have no partner yet.
pub(super) fn pair_saddles(run: &mut Run, complex: &Complex, order: &Order, partners: &mut Buffer<u32>) -> Result<()> {
    let (device, points) = (run.device, &complex.graph.points);
    let [rows, _] = points.connected_saddles();
    let (first_row, places, mut entry_of) = (rows.start as u32, order.places.read(), device.alloc(rows.len())?);
    device.launch(
        rows.len(),
        NumberUnpairedRows { first_row, places, partners: partners.read(), entry_of: entry_of.write() },
    )?;
    let (entry_of, active) = (entry_of.read(), columns(device, points, partners.read(), In::EMPTY)?);
    let reduction = match complex.short_rows(run)? {
        Some(rows) => Reduction::new(device, points, rows, entry_of, active)?,
        None => {
            let mut pivots = Pivots::new(run, (complex, order), entry_of, active.read())?;
            let rest = take_out_pivots(run, complex, &mut pivots, entry_of, |pivots| {
                pivots.retire(device, partners.write(), device.alloc(0)?.write())?;
                columns(device, points, partners.read(), In::EMPTY)
            })?;
            drop(pivots);
            let (Some(rows), left) = rest else { return Ok(()) };
            Reduction::new(device, points, &rows, entry_of, left)?
        }
    };
    pair_apparent(run, reduction, (points, order), partners)
}

/// A round's pivots are its apparent pairs.
fn pair_apparent(
    run: &mut Run,
    mut reduction: Reduction,
    (points, order): (&CriticalPoints, &Order),
    partners: &mut Buffer<u32>,
) -> Result<()> {
    let (device, first_column, places) = (run.device, points.connected_saddles()[1].start as u32, order.places.read());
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

/// The arcs between the surviving saddles, once the pairs that `fates` names are cancelled.
pub(super) fn cancel_saddles(
    run: &mut Run,
    (complex, pairs): (&Complex, &Pairs),
    fates: &Buffer<u8>,
    survivors: Survivors,
    request: &Request,
) -> Result<SaddleArcs> {
    let (device, points, partners) = (run.device, &complex.graph.points, pairs.partners.read());
    let is_asked = request.needs_saddle_arcs() || request.can_use_saddle_arcs() && complex.short_rows(run)?.is_some();
    let [_, first_lower, first_upper, first_maximum, _] = survivors.starts;
    if !is_asked || points.dimension < 3 || first_lower == first_upper || first_upper == first_maximum {
        return Ok(SaddleArcs::UNCOUNTED);
    }
    let [rows, _] = points.connected_saddles();
    let (first_row, places, mut entry_of) = (rows.start as u32, pairs.order.places.read(), device.alloc(rows.len())?);
    let number = NumberRowsByFate { first_row, places, fates: fates.read(), survivors, entry_of: entry_of.write() };
    device.launch(rows.len(), number)?;
    let (entry_of, active) = (entry_of.read(), columns(device, points, partners, fates.read())?);
    let reduction = match complex.short_rows(run)? {
        Some(rows) => Reduction::new(device, points, rows, entry_of, active)?,
        None => {
            let cancelled = IndexSet::select(device, complex.minor.sources(), |n, words| {
                let fates = fates.read().slice(points.range(2));
                device.launch(n, MarkCancelled { fates, words })
            })?
            .members(device)?;
            let mut pivots = Pivots::new(run, (complex, &pairs.order), entry_of, cancelled.read())?;
            let mut fates = device.resized(fates, fates.len())?;
            let rest = take_out_pivots(run, complex, &mut pivots, entry_of, |pivots| {
                pivots.retire(device, device.alloc(0)?.write(), fates.write())?;
                columns(device, points, partners, fates.read())
            })?;
            let (rows, left) = match rest {
                (Some(rows), left) => (rows, left),
                (None, left) => {
                    let minor = pivots.contracted(run, left.read())?;
                    drop(pivots);
                    match surviving_rows(run, &minor, (entry_of, complex.budget.entries_of_rest), request)? {
                        Ok(rows) => (rows, left),
                        Err(excess) => return Ok(SaddleArcs::left_out(request, excess)),
                    }
                }
            };
            Reduction::new(device, points, &rows, entry_of, left)?
        }
    };
    cancel_known(run, reduction, pairs.view(complex), fates.read()).map(SaddleArcs::of)
}

/// The rows of a minor that has all pivots in it, unless they are too many.
fn surviving_rows(
    run: &mut Run,
    minor: &Minor,
    (entry_of, entries_per_node): (In<u32>, usize),
    request: &Request,
) -> Result<std::result::Result<Rows, Excess>> {
    let counter = Counter::odd(run.device, minor, entry_of)?;
    let check = |run: &mut Run, sample: &Sample| Excess::of_arcs(run.device, sample, request.most_arcs());
    Ok(match counter.within(run, entries_per_node)? {
        Some(counted) => Ok(counted.rows),
        None => counter.unless(run, check)?.map(|counted| counted.rows),
    })
}

/// The rows of the surviving 2-saddles. A pair becomes a pivot when its row is the highest cancelled one in its column.
fn cancel_known(run: &mut Run, mut reduction: Reduction, pairs: PairsView, fates: In<u8>) -> Result<Rows> {
    /// As in `kernels/persistence/matrix.h`.
    const CANCELLED: u32 = 1 << 31;
    let (device, first_column) = (run.device, pairs.points.starts[2]);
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
    trees: BitTreePool,
}

impl Reduction {
    fn new(
        device: &Device,
        points: &CriticalPoints,
        rows: &Rows,
        entry_of: In<u32>,
        active: Buffer<u64>,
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
        Ok(Self { active, starts, lengths, entries, used, pivot_of, trees })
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
        let (active, pivot_of, count) = (self.active.read(), self.pivot_of.read(), self.active.len());
        let matrix = Matrix { starts: self.starts.read(), lengths: self.lengths.read(), entries: self.entries.read() };
        let mut offsets = device.alloc(count + 1)?;
        device.launch(count, SizeScratch { active, matrix, pivot_of, pivot_flag, offsets: offsets.write() })?;
        let mut scratch = device.alloc(device.scan(&mut offsets)? as usize)?;
        if scratch.is_empty() {
            return Ok(false);
        }
        let (offsets, mut new_offsets) = (offsets.read(), device.alloc(count + 1)?);
        device.launch(
            count.div_ceil(device.batch()),
            ReduceColumns {
                trees: self.trees.lend(),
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
