//! Progress, cancelling and the time of each stage. All of it happens on the caller's thread.

use std::time::Instant;

use crate::device::Device;
use crate::{Error, Result};

/// Watches a job, and may stop it.
pub trait Monitor {
    /// Hears that `fraction` of the job is done and `stage` is running. Returns whether to go on.
    fn proceed(&mut self, fraction: f64, stage: &str) -> bool;
}

impl<F: FnMut(f64, &str) -> bool> Monitor for F {
    fn proceed(&mut self, fraction: f64, stage: &str) -> bool {
        self(fraction, stage)
    }
}

/// A monitor that never stops the job.
pub struct Unwatched;

impl Monitor for Unwatched {
    fn proceed(&mut self, _: f64, _: &str) -> bool {
        true
    }
}

/// One run of a job on one device: what every algorithm is handed.
pub struct Run<'a> {
    /// Where the kernels run.
    pub device: &'a Device,
    monitor: &'a mut dyn Monitor,
    stage: &'static str,
    fraction: f64,
    seconds: Vec<(&'static str, f64)>,
}

impl<'a> Run<'a> {
    /// Starts a run, with nothing done.
    pub fn new(device: &'a Device, monitor: &'a mut dyn Monitor) -> Self {
        Self { device, monitor, stage: "start", fraction: 0.0, seconds: Vec::new() }
    }

    /// Runs and times one stage, after which the job is `done` of the way through.
    pub(crate) fn stage<T>(
        &mut self,
        name: &'static str,
        done: f64,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.stage = name;
        self.poll()?;
        let start = Instant::now();
        let result = work(self)?;
        self.device.synchronize()?;
        self.seconds.push((name, start.elapsed().as_secs_f64()));
        self.fraction = self.fraction.max(done);
        Ok(result)
    }

    /// Gives the monitor a chance to cancel. Every loop of launches calls this.
    pub(crate) fn poll(&mut self) -> Result<()> {
        if self.monitor.proceed(self.fraction, self.stage) { Ok(()) } else { Err(Error::Cancelled) }
    }

    /// The seconds that each stage took, in order.
    pub fn into_stages(self) -> Vec<(&'static str, f64)> {
        self.seconds
    }
}
