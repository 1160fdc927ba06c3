//! Simplification as a job.

use super::{Analysis, ComplexOptions, Engine, Report, Summary};
use crate::Result;
use crate::domain::Field;
use crate::morse::Ports;
use crate::persistence::{Diagram, Simplification, Simplified, simplify_and_tell_fates};
use crate::progress::Monitor;

/// The settings of [`Engine::simplify`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct SimplifyOptions {
    pub complex: ComplexOptions,
    pub simplification: Simplification,
}

/// What [`Engine::simplify`] returns.
#[derive(Debug, Clone)]
pub struct SimplifyResult {
    /// The simplified complex.
    pub ports: Ports,
    pub summary: Summary,
    /// Arcs of multiplicity 2 or more whose ends differ by at most the threshold.
    pub strangulations: usize,
    /// The persistence of the input.
    pub diagram: Diagram,
    pub report: Report,
    /// The unsimplified complex and its pairs, for the next threshold, and what went at this one, for
    /// [`Engine::walls`].
    pub analysis: Analysis,
}

impl Engine {
    /// Simplifies the complex of `field`.
    ///
    /// `earlier` must come from a job on the same values. If its gradient and device suit the options, neither the
    /// complex nor its pairs are computed again; `Auto` then runs on its device.
    pub fn simplify(
        &mut self,
        field: &Field,
        earlier: Option<&Analysis>,
        options: &SimplifyOptions,
        monitor: &mut dyn Monitor,
    ) -> Result<SimplifyResult> {
        let SimplifyOptions { complex: ComplexOptions { device, gradient, outputs }, simplification } = options;
        simplification.validate()?;
        let earlier = earlier.filter(|earlier| earlier.gradient() == *gradient && earlier.fits(field));
        let ((simplified, diagram, analysis), report) =
            self.run(*device, earlier.map(Analysis::device), monitor, |run| {
                let mut analysis = Analysis::reuse(run, field, *gradient, earlier)?;
                let (complex, pairs) = (analysis.complex(), analysis.pairs(run)?);
                let diagram = run.stage("diagram", 0.5, |run| Diagram::new(run.device, complex, pairs))?;
                let (simplified, fates) = simplify_and_tell_fates(run, field, complex, pairs, simplification, outputs)?;
                analysis.fates = Some(fates.into());
                Ok((simplified, diagram, analysis))
            })?;
        let Simplified { ports, critical, strangulations } = simplified;
        let summary = Summary::announce(&ports, critical, &analysis);
        Ok(SimplifyResult { ports, summary, strangulations, diagram, report, analysis })
    }
}
