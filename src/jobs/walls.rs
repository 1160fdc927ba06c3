//! The 2-separatrices as a job.

use super::{Analysis, DeviceChoice, Engine, Report};
use crate::Result;
use crate::domain::Field;
use crate::error::refuse;
use crate::morse::{WallOutputs, Walls};
use crate::persistence::simplified_walls;
use crate::progress::Monitor;

impl Engine {
    /// Draws the walls of the complex that a job on `field` gave, as that job left it: simplified or not.
    pub fn walls(
        &mut self,
        field: &Field,
        analysis: &Analysis,
        device: DeviceChoice,
        outputs: &WallOutputs,
        monitor: &mut dyn Monitor,
    ) -> Result<(Walls, Report)> {
        if !analysis.fits(field) {
            refuse!("the complex whose walls were asked for is not that of array {:?}", field.name());
        }
        let (walls, report) = self.run(device, Some(analysis.device()), monitor, |run| {
            let here = Analysis::reuse(run, field, analysis.gradient(), Some(analysis))?;
            let Some(fates) = &analysis.fates else { return here.complex().walls(run, field, outputs) };
            let pairs = here.pairs(run)?;
            simplified_walls(run, field, here.complex(), pairs, &fates.to_vec()?, outputs)
        })?;
        walls.warnings.iter().for_each(|warning| log::warn!("{warning}"));
        Ok((walls, report))
    }
}
