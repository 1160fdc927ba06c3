//! The Morse-Smale complex as a job.

use super::{DeviceChoice, Engine, Report};
use crate::Result;
use crate::domain::Field;
use crate::morse::{Complex, DagSize, GradientMethod, Outputs, Ports};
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
}

impl Engine {
    /// Computes the Morse-Smale complex of `field`.
    pub fn complex(
        &mut self,
        field: &Field,
        options: &ComplexOptions,
        monitor: &mut dyn Monitor,
    ) -> Result<ComplexResult> {
        let ((ports, summary), report) = self.run(options.device, monitor, |run| {
            let complex = Complex::compute(run, field, options.gradient)?;
            let ports = complex.ports(run, field, &options.outputs)?;
            let summary = Summary { critical: complex.critical(), arcs: ports.arc_counts, dag: complex.dag() };
            Ok((ports, summary))
        })?;
        ports.warnings.iter().for_each(|warning| log::warn!("{warning}"));
        Ok(ComplexResult { ports, summary, report })
    }
}
