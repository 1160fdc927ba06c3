//! The watershed as a job.

use super::{DeviceChoice, Engine, Report};
use crate::Result;
use crate::domain::Field;
use crate::progress::Monitor;
use crate::watershed::{self, Options, Watershed};

impl Engine {
    /// Nearly all that it takes on the device becomes a result. So what does not fit there lies in host memory.
    pub(crate) fn watershed(
        &mut self,
        field: &Field,
        device: DeviceChoice,
        options: &Options,
        monitor: &mut dyn Monitor,
    ) -> Result<(Watershed, Report)> {
        let (result, report) =
            self.run(device, None, monitor, |run| run.device.overflowing(|| watershed::compute(run, field, options)))?;
        result.warnings.iter().for_each(|warning| log::warn!("{warning}"));
        Ok((result, report))
    }
}
