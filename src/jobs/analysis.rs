//! What is worth keeping between jobs on one field.

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::Result;
use crate::device::Device;
use crate::domain::Field;
use crate::morse::{Complex, GradientMethod};
use crate::persistence::{Diagram, Pairs};
use crate::progress::Run;

/// A field's complex and, once a job has needed them, its persistence pairs. It holds memory on the device that
/// computed it until the last clone is dropped.
#[derive(Clone)]
pub struct Analysis(Arc<Kept>);

struct Kept {
    device: Device,
    gradient: GradientMethod,
    complex: Complex,
    pairs: OnceLock<Pairs>,
}

impl Analysis {
    pub(super) fn compute(run: &mut Run, field: &Field, gradient: GradientMethod) -> Result<Self> {
        let complex = Complex::compute(run, field, gradient)?;
        Ok(Self(Arc::new(Kept { device: run.device.clone(), gradient, complex, pairs: OnceLock::new() })))
    }

    /// The gradient that the complex has.
    pub fn gradient(&self) -> GradientMethod {
        self.0.gradient
    }

    pub(super) fn device(&self) -> &Device {
        &self.0.device
    }

    pub(super) fn complex(&self) -> &Complex {
        &self.0.complex
    }

    /// Whether `field` has the grid and type of the one that this came from.
    pub(super) fn fits(&self, field: &Field) -> bool {
        (self.complex().grid, self.complex().graph.points.scalar) == (field.grid(), field.scalar())
    }

    /// The pairs, computed if this is the first call to get that far; and their diagram, which is the caller's own.
    pub(super) fn persistence(&self, run: &mut Run) -> Result<(&Pairs, Diagram)> {
        let pairs = match self.0.pairs.get() {
            Some(pairs) => pairs,
            None => {
                let pairs = Pairs::compute(run, self.complex())?;
                self.0.pairs.get_or_init(|| pairs)
            }
        };
        Ok((pairs, run.stage("diagram", 0.5, |run| Diagram::new(run.device, self.complex(), pairs))?))
    }
}

impl fmt::Debug for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a complex of {:?} critical points on {}", self.complex().critical(), self.device().description())
    }
}
