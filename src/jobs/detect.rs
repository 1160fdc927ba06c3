//! Particle detection as a job.

use super::{DeviceChoice, Engine, Report};
use crate::Result;
use crate::detection::{Detection, Particles, Picture, detect};
use crate::progress::Monitor;

/// The settings of [`Engine::detect`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct DetectOptions {
    pub device: DeviceChoice,
    pub detection: Detection,
}

/// What [`Engine::detect`] returns.
#[derive(Debug, Clone)]
pub struct DetectResult {
    pub particles: Particles,
    pub report: Report,
}

impl Engine {
    /// Finds the particles in one image.
    pub fn detect(
        &mut self,
        picture: &Picture,
        options: &DetectOptions,
        monitor: &mut dyn Monitor,
    ) -> Result<DetectResult> {
        let (particles, report) =
            self.run(options.device, None, monitor, |run| detect(run, picture, &options.detection))?;
        Ok(DetectResult { particles, report })
    }
}
