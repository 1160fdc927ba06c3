//! The Morse-Smale complex as a job.

use super::{Analysis, DeviceChoice, Engine, Report};
use crate::Result;
use crate::domain::Field;
use crate::morse::{DagSize, GradientMethod, Outputs, Ports};
use crate::progress::Monitor;

/// The settings of [`Engine::complex`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ComplexOptions {
    pub device: DeviceChoice,
    pub gradient: GradientMethod,
    pub outputs: Outputs,
}

/// The size of a complex.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Summary {
    /// Critical points, by index.
    pub critical: [usize; 4],
    /// Connected pairs of critical points, by the lower index.
    pub arcs: [usize; 3],
    pub dag: DagSize,
}

/// What [`Engine::complex`] returns.
#[derive(Debug, Clone)]
pub struct ComplexResult {
    pub ports: Ports,
    pub summary: Summary,
    pub report: Report,
    /// The complex itself, for [`Engine::simplify`].
    pub analysis: Analysis,
}

impl Engine {
    /// Computes the Morse-Smale complex of `field`.
    pub fn complex(
        &mut self,
        field: &Field,
        options: &ComplexOptions,
        monitor: &mut dyn Monitor,
    ) -> Result<ComplexResult> {
        let ((ports, analysis), report) = self.run(options.device, None, monitor, |run| {
            let analysis = Analysis::reuse(run, field, options.gradient, None)?;
            Ok((analysis.complex().ports(run, field, &options.outputs)?, analysis))
        })?;
        Ok(ComplexResult {
            summary: Summary::announce(&ports, analysis.complex().critical(), &analysis),
            ports,
            report,
            analysis,
        })
    }
}

impl Summary {
    /// Sums up a job's ports, and logs their warnings.
    pub(super) fn announce(ports: &Ports, critical: [usize; 4], analysis: &Analysis) -> Self {
        ports.warnings.iter().for_each(|warning| log::warn!("{warning}"));
        Self { critical, arcs: ports.arc_counts, dag: analysis.complex().dag() }
    }
}
