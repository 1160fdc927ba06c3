//! The Morse-Smale complex of a field on a grid or a mesh, after gMSC (Subhash, Pandey and Natarajan).
//!
//! Every stage runs on the device. The result depends only on the values and the cell ids, never on the device or on
//! how its threads were scheduled. `docs/morse-smale.md` has the definitions.

pub(crate) mod critical;
pub(crate) mod extrema;
pub(crate) mod gradient;
pub(crate) mod graph;
pub(crate) mod host_minor;
pub(crate) mod kernels;
pub(crate) mod minor;
pub(crate) mod path_counts;
pub(crate) mod peaks;
pub(crate) mod ports;
pub(crate) mod refine;
pub(crate) mod saddle_arcs;
pub(crate) mod segmentation;
pub(crate) mod separatrices;
pub(crate) mod steering;
pub(crate) mod walls;

use std::sync::{Arc, OnceLock};

use crate::Result;
use crate::device::{Buffer, Device, In};
use crate::domain::{Domain, Extremes, Field};
use crate::error::refuse;
use crate::progress::Run;
use extrema::{Extremum, Flow};
use gradient::Draft;
#[doc(hidden)]
pub use gradient::Gradient;
pub use gradient::GradientMethod;
use graph::Graph;
use minor::Minor;
use path_counts::Rows;
use peaks::{Passes, Peaks};
pub use ports::{Outputs, Ports};
use refine::Refinement;
#[doc(hidden)]
pub use saddle_arcs::Budget;
use saddle_arcs::Request;
use segmentation::{Segmentation, SentAhead};
use steering::{Centring, Steering};
pub use walls::{WallOutputs, Walls};

/// The size of the saddle DAG, as in the supplement's Table 1 and Figure 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct DagSize {
    /// Places where paths down from a 2-saddle to a 1-saddle branch.
    pub junctions: usize,
    /// Rounds of back-substitution. Like the entries, they are 0 if no output needed the paths to be counted.
    pub waves: usize,
    /// Entries in the rows of all junctions and 2-saddles.
    pub matrix_entries: usize,
}

/// A complex, on the device that computed it.
#[doc(hidden)]
pub struct Complex {
    /// Its pairs share this, and nothing else does.
    pub(crate) identity: Arc<()>,
    pub(crate) domain: Domain,
    pub(crate) extremes: Extremes,
    pub(crate) gradient: Buffer<u8>,
    pub(crate) graph: Graph,
    pub(crate) minor: Minor,
    pub(crate) segmentation: Segmentation,
    pub(crate) sent: SentAhead,
    /// Between the maxima, if those are peaks.
    pub(crate) passes: Option<Passes>,
    pub(crate) budget: Budget,
    /// The rows of the minor, once a job has tried to count them within the budget.
    short_rows: OnceLock<Option<Arc<Rows>>>,
    /// Once a job has counted all paths.
    dag: OnceLock<DagSize>,
    /// Once a job has refined it in one piece.
    refinement: OnceLock<Refinement>,
}

/// What a job will do with a complex, as far as that saves time.
#[derive(Clone, Copy, Default)]
pub(crate) struct Purpose {
    /// Whether to refine it while the values are still on the device.
    pub refines: bool,
    /// Whether the labels of the minima, and those of the maxima, are results as they are.
    pub sends_labels: [bool; 2],
    /// It then has no labels.
    pub is_for_pairs_alone: bool,
}

/// The gradient that lines and walls are drawn from. Its domain may be a sparse part of the complex's.
#[derive(Clone, Copy)]
pub(crate) struct Arrows<'a> {
    pub domain: &'a Domain,
    pub bytes: &'a Buffer<u8>,
    /// Those of a [`Refinement`], for the whole domain; or none.
    pub slopes: In<'a, u8>,
}

impl Complex {
    /// Computes the gradient, the critical points, the paths between them and both label volumes.
    pub fn compute(run: &mut Run, field: &Field, method: impl Into<Gradient>) -> Result<Self> {
        Self::compute_for(run, field, method.into(), Purpose::default())
    }

    pub(crate) fn compute_for(run: &mut Run, field: &Field, method: Gradient, purpose: Purpose) -> Result<Self> {
        let device = run.device;
        let mut domain = match field.mesh {
            Some(_) => run.stage("connectivity", 0.01, |_| Domain::of(device, field))?,
            None => Domain::of(device, field)?,
        };
        let (values, draft, extremes) = run.stage("upload", 0.02, |_| {
            let (values, draft) = Draft::while_uploading(device, &domain, field, method)?;
            let survey = values.survey(device, &mut domain, field.lend_hidden(device)?.read())?;
            Ok((values, draft, survey.extremes(field.scalar())?))
        })?;
        let (steering, mut gradient) = run.stage("gradient", 0.15, |_| {
            let steering = Steering::of(device, method, (&domain, Centring::of_whole(domain.grid)), field)?;
            let gradient = match draft {
                Some(draft) => draft.finish(device, &domain, &values, steering.as_ref()),
                None => gradient::assign(device, &domain, &values, method, steering.as_ref()),
            };
            gradient.map(|gradient| (steering, gradient))
        })?;
        let (mut points, finder) =
            run.stage("critical cells", 0.17, |_| critical::find(device, &domain, &values, &gradient))?;

        let sent = SentAhead::default();
        let kept = |kind: Extremum, labels: Buffer<i32>| {
            purpose.sends_labels[kind as usize].then(|| sent.send(device, kind, &labels)).transpose()?;
            if purpose.is_for_pairs_alone { device.alloc(0) } else { Ok(labels) }
        };
        let (maxima_of, ascending, passes) = run.stage("maxima", 0.25, |run| {
            let flow = Flow::follow(run, &domain, &gradient, &points, Extremum::Maximum, In::EMPTY)?;
            let (labels, passes) = if field.has_border_maxima && points.dimension > 0 {
                let Peaks { labels, passes } =
                    Peaks::find(run, &domain, (&values, steering.as_ref()), &mut points, In::EMPTY)?;
                (labels, Some(passes))
            } else if purpose.is_for_pairs_alone {
                (flow.labels, None)
            } else {
                (flow.on_vertices(device, &domain, &values, &gradient)?, None)
            };
            Ok((flow.extrema_of_saddles, kept(Extremum::Maximum, labels)?, passes))
        })?;
        drop(steering);
        let values = purpose.refines.then_some(values);
        let (minima_of, descending) = run.stage("minima", 0.31, |run| {
            let flow = Flow::follow(run, &domain, &gradient, &points, Extremum::Minimum, In::EMPTY)?;
            Ok((flow.extrema_of_saddles, kept(Extremum::Minimum, flow.labels)?))
        })?;

        run.stage("reachability", 0.36, |run| minor::mark_live_edges(run, &domain, &mut gradient, &points))?;
        let minor = run.stage("junction minor", 0.4, |_| Minor::build(device, &domain, &gradient, &points, finder))?;

        let (graph, segmentation) = (Graph { points, minima_of, maxima_of }, Segmentation { descending, ascending });
        let complex = Self { sent, ..Self::new((domain, extremes, gradient), (graph, minor), segmentation, passes) };
        values.map(|values| complex.refine(run, field, Some(values))).transpose()?;
        Ok(complex)
    }

    pub(crate) fn new(
        (domain, extremes, gradient): (Domain, Extremes, Buffer<u8>),
        (graph, minor): (Graph, Minor),
        segmentation: Segmentation,
        passes: Option<Passes>,
    ) -> Self {
        let (identity, sent, budget, short_rows, dag, refinement) = Default::default();
        Self {
            identity,
            domain,
            extremes,
            gradient,
            graph,
            minor,
            segmentation,
            sent,
            passes,
            budget,
            short_rows,
            dag,
            refinement,
        }
    }

    /// Whether `field` has the domain and the type of the one that this came from. Kernels count on that.
    pub(crate) fn fits(&self, field: &Field) -> bool {
        (self.domain.grid, self.domain.mesh.is_some(), self.graph.points.scalar)
            == (field.grid(), field.mesh.is_some(), field.scalar())
    }

    /// Refuses a device or a field that this has not come from.
    pub(crate) fn check(&self, device: &Device, field: Option<&Field>) -> Result<()> {
        if let Some(field) = field.filter(|field| !self.fits(field)) {
            refuse!("the complex is not that of array {:?}, which has another type or domain", field.name());
        }
        self.gradient.check_device(device, "the complex")
    }

    pub(crate) fn arrows(&self) -> Arrows<'_> {
        let slopes = self.refinement.get().map_or(In::EMPTY, |refinement| refinement.slopes.read());
        Arrows { domain: &self.domain, bytes: &self.gradient, slopes }
    }

    /// The labels that a job wants, before any simplification.
    pub(crate) fn labels(&self, request: &Request) -> &Segmentation {
        self.refinement.get().filter(|_| request.refines).map_or(&self.segmentation, |it| &it.segmentation)
    }

    /// The number of critical points of each index.
    pub fn critical(&self) -> [usize; 4] {
        self.graph.points.counts()
    }

    /// The size of the saddle DAG.
    pub fn dag(&self) -> DagSize {
        self.dag.get().copied().unwrap_or(DagSize { junctions: self.minor.junctions, ..DagSize::default() })
    }

    /// For each cell id, the id of the cell that the gradient pairs it with; for a critical cell, its own; for a cell
    /// at a hole, `u64::MAX`.
    pub fn partners(&self) -> Result<Vec<u64>> {
        Ok(gradient::partners(&self.domain, &self.gradient.to_vec()?))
    }
}
