//! Choosing a device, and falling back to the CPU.

use std::time::Instant;

use crate::device::Device;
use crate::progress::{Monitor, Run};
use crate::{Error, Result, catch_panic};

/// Where a job should run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum DeviceChoice {
    /// On the GPU if that works, and otherwise on the CPU.
    #[default]
    Auto,
    /// On the GPU, or not at all.
    Gpu,
    /// On CPU threads.
    Cpu,
}

/// How a job ran.
#[derive(Debug, Clone)]
pub struct Report {
    /// `gpu` or `cpu`.
    pub device: &'static str,
    /// The device in words and, if `Auto` chose the CPU, the reason.
    pub description: String,
    /// From input in host memory to results in host memory.
    pub seconds: f64,
    /// Seconds by stage.
    pub stages: Vec<(&'static str, f64)>,
    /// The most that the device's buffers held at once.
    pub peak_device_bytes: usize,
}

/// Runs jobs. It starts devices when they are first needed, and keeps them, with their pools, until it is dropped.
#[derive(Default)]
pub struct Engine {
    threads: usize,
    cpu: Option<Device>,
    gpu: Option<Device>,
}

impl Engine {
    /// An engine whose CPU back end has `threads` threads, or one for each core if that is 0.
    pub fn with_threads(threads: usize) -> Self {
        Self { threads, ..Self::default() }
    }

    /// Runs `job` on the chosen device: on `preferred`, if the choice allows that. A panic in it becomes an error.
    pub(super) fn run<T>(
        &mut self,
        choice: DeviceChoice,
        preferred: Option<&Device>,
        monitor: &mut dyn Monitor,
        mut job: impl FnMut(&mut Run) -> Result<T>,
    ) -> Result<(T, Report)> {
        let start = Instant::now();
        let mut attempt = |kind: &str, kept: &mut Option<Device>, open: &dyn Fn() -> Result<Device>| {
            catch_panic(|| {
                let device = match (preferred.filter(|device| device.kind() == kind), kept) {
                    (Some(device), _) => device,
                    (None, Some(device)) => device,
                    (None, kept) => kept.insert(open()?),
                };
                device.take_peak_bytes();
                let mut run = Run::new(device, monitor);
                let result = job(&mut run)?;
                let report = Report {
                    device: device.kind(),
                    description: device.description(),
                    seconds: start.elapsed().as_secs_f64(),
                    stages: run.into_stages(),
                    peak_device_bytes: device.take_peak_bytes(),
                };
                Ok((result, report))
            })
        };

        let gpu_error = match (choice, preferred.map(Device::kind)) {
            (DeviceChoice::Cpu, _) | (DeviceChoice::Auto, Some("cpu")) => None,
            _ => match attempt("gpu", &mut self.gpu, &Device::gpu) {
                Err(error) if choice == DeviceChoice::Auto && error.is_of_the_gpu() => Some(error),
                outcome => return outcome,
            },
        };
        let (result, mut report) = attempt("cpu", &mut self.cpu, &|| Device::cpu(self.threads))?;
        if let Some(error) = gpu_error {
            // Having no GPU is normal. Having one that fails is worth a look.
            if !matches!(error, Error::NoGpu(_)) {
                self.gpu = None;
                log::warn!("{error}; the job ran on the CPU instead");
            }
            report.description += &format!("; {error}");
        }
        Ok((result, report))
    }
}
