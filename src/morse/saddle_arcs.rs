//! Which arcs between saddles a job gets.
//!
//! Most fields have a few for each saddle. On a trend with slight noise they grow faster than the field does, and can
//! outgrow any memory. So paths are first counted within a budget. Past that, they are counted only for an output that
//! needs them, and only if a sample says that it will fit.

use std::sync::Arc;

use super::path_counts::{Counter, Rows, Sample};
use super::separatrices::{self, MOST_STEPS};
use super::{Arrows, Complex, Outputs};
use crate::Result;
use crate::device::{Device, available_memory};
use crate::error::size_in_words;
use crate::progress::Run;

/// So many arcs cost next to nothing, and are given under any limit on geometry.
const FEW_ARCS: u64 = 10_000;
/// No limit on arcs can be higher, because their ends have 32-bit places.
const MOST_ARCS: u64 = i32::MAX as u64 / 2 - 1;
/// What an arc takes while its port is made; and a connector, with each of its steps.
pub(super) const BYTES_PER_ARC: u64 = 19;
const BYTES_PER_CONNECTOR: u64 = 110;
pub(super) const BYTES_PER_STEP: u64 = 4;
/// Asking how much memory is free would take longer than making results of this size.
const FEW_BYTES: u64 = 1 << 20;

/// How much work is spent on one way of finding arcs before the next is tried. No result depends on it.
#[derive(Debug, Clone, Copy)]
#[doc(hidden)]
pub struct Budget {
    /// Entries of rows, for each node of the junction minor. Scans and pure noise need five to seven.
    pub entries_of_all: usize,
    /// The same for what is left to count once pivots have been found.
    pub entries_of_rest: usize,
    /// Rounds of the search for pivots.
    pub rounds: usize,
    /// Entries that pairing adds to a column in one pass; or what suits the device.
    pub steps_of_column: Option<u32>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { entries_of_all: 8, entries_of_rest: 4, rounds: 128, steps_of_column: None }
    }
}

/// [`Outputs`], with further switches.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub outputs: Outputs,
    pub arcs: bool,
    pub refines: bool,
    /// Without this, simplified connectors keep the bytes of release 0.1.
    pub erases_loops: bool,
    /// Whether lines are left uncut, with the slot of each point as an array.
    pub names_cells: bool,
    /// Whether lines that do not fit the host fail the job, because it has no result without them.
    pub needs_lines: bool,
}

impl From<Outputs> for Request {
    fn from(outputs: Outputs) -> Self {
        Self { outputs, arcs: true, refines: false, erases_loops: false, names_cells: false, needs_lines: false }
    }
}

impl Request {
    pub fn needs_saddle_arcs(&self) -> bool {
        self.arcs || self.outputs.saddle_connectors
    }

    /// The ids of ascending lines come after those of the connectors, if the number of those is easy to get.
    pub fn can_use_saddle_arcs(&self) -> bool {
        self.needs_saddle_arcs() || self.outputs.ascending_separatrices
    }

    pub fn most_arcs(&self) -> u64 {
        self.outputs.maximum_geometry_size.clamp(FEW_ARCS, MOST_ARCS)
    }

    pub fn most_steps(&self) -> u64 {
        self.outputs.maximum_geometry_size.min(MOST_STEPS)
    }

    /// The warning for what has passed the limit on geometry, or the memory.
    pub fn left_out(&self, what: &str, excess: Excess) -> String {
        let limit = self.outputs.maximum_geometry_size;
        let (cause, cure) = match excess {
            Excess::Size(size) => (format!("{size}, and the maximum geometry size is {limit}"), ", or raise the limit"),
            Excess::Memory { needed, room } => (
                format!("they need about {}, and there is room for {}", size_in_words(needed), size_in_words(room)),
                "",
            ),
        };
        format!("the {what} are left out: {cause}. Simplify the field first, or further{cure}")
    }
}

/// Why something is left out.
pub(crate) enum Excess {
    /// In words.
    Size(String),
    Memory {
        needed: usize,
        room: usize,
    },
}

impl Excess {
    /// If rows for all that `sample` stands for do not fit, with results of so many bytes.
    pub fn of_memory(device: &Device, sample: &Sample, results: u64) -> Result<Option<Self>> {
        let (needed, results) = ((sample.bytes() + results) as usize, results as usize);
        let (room, room_on_host) = (device.free_memory()?, available_memory());
        let shortfalls =
            [(sample.bytes() as usize, device.limit().unwrap_or(usize::MAX)), (needed, room), (results, room_on_host)];
        Ok(shortfalls
            .into_iter()
            .find(|(needed, room)| needed > room)
            .map(|(needed, room)| Self::Memory { needed, room }))
    }

    /// If results of so many bytes do not fit the host.
    pub fn of_results(bytes: u64) -> Option<Self> {
        let (needed, room) = (bytes as usize, (bytes > FEW_BYTES).then(available_memory)?);
        (needed > room).then_some(Self::Memory { needed, room })
    }

    /// If the arcs that `sample` stands for are too many, or do not fit.
    pub fn of_arcs(device: &Device, sample: &Sample, most: u64) -> Result<Option<Self>> {
        match sample.whole.is_surely_over(sample.arcs, most) {
            true => Ok(Some(Self::Size(format!("they number about {}", sample.whole.rounded(sample.arcs))))),
            false => Self::of_memory(device, sample, BYTES_PER_ARC * sample.whole.of(sample.arcs)),
        }
    }
}

/// The arcs between the saddles of a graph, as far as a job has them.
pub(crate) struct SaddleArcs {
    /// The first are those of the 2-saddles.
    pub rows: Option<Arc<Rows>>,
    pub has_connectors: bool,
    pub warning: Option<String>,
}

impl SaddleArcs {
    pub const UNCOUNTED: Self = Self { rows: None, has_connectors: false, warning: None };

    pub fn of(rows: impl Into<Arc<Rows>>) -> Self {
        Self { rows: Some(rows.into()), has_connectors: true, warning: None }
    }

    pub fn left_out(request: &Request, excess: Excess) -> Self {
        let what = match (request.arcs, request.outputs.saddle_connectors) {
            (true, true) => "arcs and the saddle connectors",
            (true, false) => "arcs",
            (false, _) => "arcs between saddles, and so their connectors,",
        };
        Self { warning: Some(request.left_out(what, excess)), ..Self::UNCOUNTED }
    }

    pub fn leave_out_connectors(&mut self, request: &Request, excess: Excess) {
        (self.has_connectors, self.warning) = (false, Some(request.left_out("saddle connectors", excess)));
    }
}

impl Complex {
    /// For tests, which want the ways of large fields on small ones.
    #[doc(hidden)]
    pub fn with_budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// The row of each node of the minor, if they keep to the budget. They are counted once.
    pub(crate) fn short_rows(&self, run: &mut Run) -> Result<Option<&Arc<Rows>>> {
        if let Some(rows) = self.short_rows.get() {
            return Ok(rows.as_ref());
        }
        let counted = run.stage("path counts", 0.41, |run| {
            Counter::all(run.device, &self.minor)?.within(run, self.budget.entries_of_all)
        })?;
        counted.iter().for_each(|counted| _ = self.dag.set(counted.dag));
        Ok(self.short_rows.get_or_init(|| counted.map(|counted| counted.rows.into())).as_ref())
    }

    /// The rows past the budget, unless `check` has a reason against them. They are not kept.
    pub(crate) fn long_rows<E>(
        &self,
        run: &mut Run,
        check: impl FnOnce(&mut Run, &Sample) -> Result<Option<E>>,
    ) -> Result<std::result::Result<Rows, E>> {
        let counted = Counter::all(run.device, &self.minor)?.unless(run, check)?;
        counted.iter().for_each(|counted| _ = self.dag.set(counted.dag));
        Ok(counted.map(|counted| counted.rows))
    }

    pub(super) fn saddle_arcs(&self, run: &mut Run, arrows: Arrows, request: &Request) -> Result<SaddleArcs> {
        let short_rows = if request.can_use_saddle_arcs() { self.short_rows(run)? } else { None };
        if short_rows.is_some() || !request.needs_saddle_arcs() {
            return Ok(short_rows.cloned().map_or(SaddleArcs::UNCOUNTED, SaddleArcs::of));
        }
        let mut of_connectors = None;
        let check = |run: &mut Run, sample: &Sample| {
            if let Some(excess) = Excess::of_arcs(run.device, sample, request.most_arcs())? {
                return Ok(Some(SaddleArcs::left_out(request, excess)));
            }
            if request.outputs.saddle_connectors {
                let steps = separatrices::steps_of_connectors(run.device, self, arrows, &sample.rows)?;
                let bytes = sample.whole.of(BYTES_PER_CONNECTOR * sample.arcs + BYTES_PER_STEP * steps);
                of_connectors = match sample.whole.is_surely_over(steps, request.most_steps()) {
                    true => Some(Excess::Size(format!("they have about {} steps", sample.whole.rounded(steps)))),
                    false => Excess::of_memory(run.device, sample, bytes)?,
                };
            }
            Ok((of_connectors.is_some() && !request.arcs).then_some(SaddleArcs::UNCOUNTED))
        };
        let rows = run.stage("path counts", 0.6, |run| self.long_rows(run, check))?;
        let mut arcs = rows.map_or_else(|without| without, SaddleArcs::of);
        of_connectors.into_iter().for_each(|excess| arcs.leave_out_connectors(request, excess));
        Ok(arcs)
    }
}
