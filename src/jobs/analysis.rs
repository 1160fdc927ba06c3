//! What is worth keeping between jobs on one field.

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::Result;
use crate::device::{Buffer, Device};
use crate::domain::Field;
use crate::morse::{Complex, GradientMethod};
use crate::persistence::Pairs;
use crate::progress::Run;

/// A field's complex and, once a job has needed them, its persistence pairs. It holds memory on the device that
/// computed it until the last clone is dropped.
#[derive(Clone)]
pub struct Analysis {
    kept: Arc<Kept>,
    /// Of the critical points, if the job that returned this was a simplification.
    pub(super) fates: Option<Arc<Buffer<u8>>>,
}

struct Kept {
    device: Device,
    gradient: GradientMethod,
    has_border_maxima: bool,
    complex: Complex,
    pairs: OnceLock<Pairs>,
}

impl Analysis {
    /// The unsimplified complex of `earlier`, if that is on `run`'s device, or else a new one.
    pub(super) fn reuse(
        run: &mut Run,
        field: &Field,
        gradient: GradientMethod,
        earlier: Option<&Self>,
    ) -> Result<Self> {
        if let Some(earlier) = earlier.filter(|earlier| earlier.device().is(run.device)) {
            return Ok(Self { kept: earlier.kept.clone(), fates: None });
        }
        let (device, complex) = (run.device.clone(), Complex::compute(run, field, gradient)?);
        let kept =
            Kept { device, gradient, has_border_maxima: field.has_border_maxima, complex, pairs: OnceLock::new() };
        Ok(Self { kept: Arc::new(kept), fates: None })
    }

    /// The gradient that the complex has.
    pub fn gradient(&self) -> GradientMethod {
        self.kept.gradient
    }

    pub(super) fn device(&self) -> &Device {
        &self.kept.device
    }

    pub(super) fn complex(&self) -> &Complex {
        &self.kept.complex
    }

    /// Whether `field` has the domain, boundary options and type of the one that this came from.
    pub(super) fn fits(&self, field: &Field) -> bool {
        let Complex { domain, graph, .. } = self.complex();
        (domain.grid, domain.mesh.is_some(), self.kept.has_border_maxima, graph.points.scalar)
            == (field.grid(), field.mesh.is_some(), field.has_border_maxima, field.scalar())
    }

    /// The pairs, computed if this is the first call to get that far.
    pub(super) fn pairs(&self, run: &mut Run) -> Result<&Pairs> {
        if let Some(pairs) = self.kept.pairs.get() {
            return Ok(pairs);
        }
        let pairs = Pairs::compute(run, self.complex())?;
        Ok(self.kept.pairs.get_or_init(|| pairs))
    }
}

impl fmt::Debug for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a complex of {:?} critical points on {}", self.complex().critical(), self.device().description())
    }
}
