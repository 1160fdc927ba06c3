//! The Morse-Smale complex of a field on a grid, after gMSC (Subhash, Pandey and Natarajan).
//!
//! Every stage runs on the device. The result depends only on the values and the cell ids, never on the device or on
//! how its threads were scheduled. `docs/morse-smale.md` has the definitions.

pub(crate) mod critical;
pub(crate) mod extrema;
pub(crate) mod gradient;
pub(crate) mod graph;
pub(crate) mod kernels;
mod minor;
pub(crate) mod path_counts;
pub(crate) mod ports;
pub(crate) mod segmentation;
pub(crate) mod separatrices;

use crate::Result;
use crate::device::Buffer;
use crate::domain::{Extremes, Field, Grid};
use crate::progress::Run;
use extrema::{Extremum, Flow};
pub use gradient::GradientMethod;
use graph::Graph;
use minor::Minor;
pub use ports::{Outputs, Ports};
use segmentation::Segmentation;

/// The size of the saddle DAG, as in the supplement's Table 1 and Figure 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct DagSize {
    /// Places where paths down from a 2-saddle to a 1-saddle branch.
    pub junctions: usize,
    /// Rounds of back-substitution.
    pub waves: usize,
    /// Entries in the rows of all junctions and 2-saddles.
    pub matrix_entries: usize,
}

/// A complex, on the device that computed it.
pub struct Complex {
    pub(crate) grid: Grid,
    pub(crate) extremes: Extremes,
    pub(crate) gradient: Buffer<u8>,
    pub(crate) graph: Graph,
    /// The four children of each node of the junction minor.
    pub(crate) children: Buffer<u32>,
    pub(crate) segmentation: Segmentation,
    dag: DagSize,
}

impl Complex {
    /// Computes the gradient, the critical points, the arcs between them and both label volumes.
    pub fn compute(run: &mut Run, field: &Field, method: GradientMethod) -> Result<Self> {
        let (device, grid) = (run.device, field.grid());
        let field = run.stage("upload", 0.02, |_| field.on(device))?;
        let mut gradient = run.stage("gradient", 0.15, |_| gradient::assign(device, &field, method))?;
        let (points, finder) = run.stage("critical cells", 0.17, |_| critical::find(device, &field, &gradient))?;

        run.stage("reachability", 0.22, |run| minor::mark_live_edges(run, grid, &mut gradient, &points))?;
        let minor = run.stage("junction minor", 0.26, |_| Minor::build(device, grid, &gradient, &points, finder))?;
        let (rows, dag) = run.stage("path counts", 0.3, |run| path_counts::count(run, &minor))?;
        let children = minor.into_children();

        let (maxima_of, ascending) = run.stage("maxima", 0.37, |run| {
            let flow = Flow::follow(run, grid, &gradient, &points, Extremum::Maximum)?;
            Ok((flow.extrema_of_saddles, extrema::label_vertices(device, &field, &flow.labels)?))
        })?;
        let extremes = field.extremes;
        drop(field);
        let down = run.stage("minima", 0.4, |run| Flow::follow(run, grid, &gradient, &points, Extremum::Minimum))?;

        let graph = Graph { points, minima_of: down.extrema_of_saddles, maxima_of, rows };
        Ok(Self {
            grid,
            extremes,
            gradient,
            graph,
            children,
            segmentation: Segmentation { descending: down.labels, ascending },
            dag,
        })
    }

    /// The number of critical points of each index.
    pub fn critical(&self) -> [usize; 4] {
        self.graph.points.counts()
    }

    /// The size of the saddle DAG.
    pub fn dag(&self) -> DagSize {
        self.dag
    }

    /// For each cell id, the id of the cell that the gradient pairs it with; for a critical cell, its own.
    pub fn partners(&self) -> Result<Vec<u64>> {
        Ok(gradient::partners(self.grid, &self.gradient.to_vec()?))
    }
}
