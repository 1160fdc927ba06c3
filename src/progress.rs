//! Progress, cancelling and the time of each stage. All of it happens on the caller's thread.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::device::{Device, Out};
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

/// How work on other threads hears that it should stop, and tells how far it is.
#[derive(Default)]
pub(crate) struct Leash {
    stop: AtomicBool,
    done: AtomicU64,
}

impl Leash {
    pub fn check(&self) -> Result<()> {
        if self.stop.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub fn advance(&self, steps: u64) {
        self.done.fetch_add(steps, Relaxed);
    }
}

/// One run of a job on one device: what every algorithm is handed.
#[doc(hidden)]
pub struct Run<'a> {
    /// Where the kernels run.
    pub device: &'a Device,
    monitor: &'a mut dyn Monitor,
    stage: &'static str,
    /// How much of the job is done, and how much will be after this stage.
    fraction: f64,
    goal: f64,
    seconds: Vec<(&'static str, f64)>,
}

impl<'a> Run<'a> {
    /// Starts a run, with nothing done.
    pub fn new(device: &'a Device, monitor: &'a mut dyn Monitor) -> Self {
        Self { device, monitor, stage: "start", fraction: 0.0, goal: 0.0, seconds: Vec::new() }
    }

    /// Runs and times one stage, after which the job is at least `done` of the way through. The times of
    /// a stage that recurs add up.
    pub(crate) fn stage<T>(
        &mut self,
        name: &'static str,
        done: f64,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        (self.stage, self.goal) = (name, done.max(self.fraction));
        self.poll()?;
        let start = Instant::now();
        let result = work(self)?;
        self.device.synchronize()?;
        let seconds = start.elapsed().as_secs_f64();
        match self.seconds.iter_mut().find(|(earlier, _)| *earlier == name) {
            Some((_, sum)) => *sum += seconds,
            None => self.seconds.push((name, seconds)),
        }
        self.fraction = self.goal;
        Ok(result)
    }

    /// Tells the monitor that the job is `done` of the way through.
    pub(crate) fn advance(&mut self, done: f64) -> Result<()> {
        self.fraction = done.max(self.fraction);
        self.poll()
    }

    /// Gives the monitor a chance to cancel. Every loop of launches calls this.
    pub(crate) fn poll(&mut self) -> Result<()> {
        if self.monitor.proceed(self.fraction, self.stage) { Ok(()) } else { Err(Error::Cancelled) }
    }

    /// Repeats a launch until no thread of it raises the flag that it is given.
    pub(crate) fn until_finished(&mut self, mut launch: impl FnMut(Out<u32>) -> Result<()>) -> Result<()> {
        loop {
            let mut unfinished = self.device.zeros(1)?;
            launch(unfinished.write())?;
            if unfinished.get(0)? == 0 {
                return Ok(());
            }
            self.poll()?;
        }
    }

    /// Runs long host work on other threads, while this one polls the monitor. The work takes up to `steps` steps.
    pub(crate) fn on_host<T: Send>(
        &mut self,
        steps: usize,
        work: impl FnOnce(&Leash) -> Result<T> + Send,
    ) -> Result<T> {
        let (leash, device, start) = (&Leash::default(), self.device, self.fraction);
        let (finished, wait) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            let worker = scope.spawn(move || {
                let _dropped_at_the_end = finished;
                device.on_host(|| work(leash))
            });
            while leash.check().is_ok() {
                let share = (leash.done.load(Relaxed) as f64 / steps.max(1) as f64).min(1.0);
                self.fraction = start + share * (self.goal - start);
                leash.stop.store(self.poll().is_err(), Relaxed);
                if wait.recv_timeout(Duration::from_millis(50)) != Err(RecvTimeoutError::Timeout) {
                    break;
                }
            }
            let outcome = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            leash.check().and(outcome)
        })
    }

    /// The seconds that each stage took, in order.
    pub fn into_stages(self) -> Vec<(&'static str, f64)> {
        self.seconds
    }
}
