//! Progress, cancelling and the time of each stage. All of it happens on the caller's thread.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};

pub(crate) use crate::device::CancellationToken;
use crate::device::{Device, Moment, Out, check_headroom, system, watched};
use crate::{Error, Result};

/// While a job runs, its monitor is not left without a word for much longer than this.
const PATIENCE: Duration = Duration::from_millis(100);

/// A run waits for its device to time so many stages.
const MOST_UNTIMED: usize = 256;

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

/// A monitor, and what it is told.
struct Watch<'a> {
    monitor: RefCell<&'a mut dyn Monitor>,
    stage: Cell<&'static str>,
    /// How much of the job is done.
    fraction: Cell<f64>,
    last_poll: Cell<Instant>,
    /// A monitor that has said so is not asked again.
    is_cancelled: Cell<bool>,
}

impl<'a> Watch<'a> {
    fn new(monitor: &'a mut dyn Monitor, stage: &'static str) -> Self {
        let (monitor, stage, last_poll) = (RefCell::new(monitor), Cell::new(stage), Cell::new(Instant::now()));
        Self { monitor, stage, fraction: Cell::new(0.0), last_poll, is_cancelled: Cell::new(false) }
    }

    fn tell(&self, stage: &str) -> Result<()> {
        // A monitor that runs a job of its own is not called from within itself.
        if let (false, Ok(mut monitor)) = (self.is_cancelled.get(), self.monitor.try_borrow_mut()) {
            self.is_cancelled.set(!monitor.proceed(self.fraction.get(), stage));
            self.last_poll.set(Instant::now());
        }
        self.check()
    }

    fn poll(&self) -> Result<()> {
        self.tell(self.stage.get())
    }

    fn poll_if_due(&self) -> Result<()> {
        if self.last_poll.get().elapsed() < PATIENCE { self.check() } else { self.poll() }
    }

    fn check(&self) -> Result<()> {
        if self.is_cancelled.get() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// Runs the work round some runs, such as cutting cells or joining blocks, so that it can be cancelled too.
pub(crate) fn watching<T>(monitor: &mut dyn Monitor, work: impl FnOnce(&mut dyn Monitor) -> Result<T>) -> Result<T> {
    let watch = Watch::new(monitor, "converting");
    let pass_on = &mut |fraction, stage: &str| {
        watch.fraction.set(fraction);
        watch.tell(stage).is_ok()
    };
    let outcome = watched(&|| watch.poll_if_due(), || work(pass_on));
    watch.check().and(outcome)
}

/// One run of a job on one device: what every algorithm is handed.
#[doc(hidden)]
pub struct Run<'a> {
    /// Where the kernels run.
    pub device: &'a Device,
    watch: Rc<Watch<'a>>,
    /// How much of the job will be done after this stage.
    goal: f64,
    seconds: Vec<(&'static str, f64)>,
    /// The stages that are not in `seconds` yet, each with its start and its end.
    untimed: Vec<(&'static str, [Moment; 2])>,
    is_timed: bool,
    /// Asking the system at every stage would be a good part of a small job.
    has_address_limit: bool,
}

impl<'a> Run<'a> {
    /// Starts a run, with nothing done.
    pub fn new(device: &'a Device, monitor: &'a mut dyn Monitor) -> Self {
        let (watch, seconds, untimed) = (Rc::new(Watch::new(monitor, "start")), Vec::new(), Vec::new());
        Self {
            device,
            watch,
            goal: 0.0,
            seconds,
            untimed,
            is_timed: true,
            has_address_limit: system::address_space() < usize::MAX,
        }
    }

    /// Runs one of the tasks of [`Device::side_by_side`], whose stages are neither watched nor timed.
    pub(crate) fn aside<T>(device: &Device, task: impl FnOnce(&mut Run) -> Result<T>) -> Result<T> {
        task(&mut Run { is_timed: false, ..Run::new(device, &mut Unwatched) })
    }

    /// Runs work in which devices poll the monitor by themselves.
    pub(crate) fn watching<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.has_address_limit {
            check_headroom(0)?;
        }
        let watch = self.watch.clone();
        let result = watched(&|| watch.poll_if_due(), || work(self))?;
        watch.check().map(|()| result)
    }

    /// Runs and times one stage, after which the job is at least `done` of the way through. It does not wait for the
    /// device.
    pub(crate) fn stage<T>(
        &mut self,
        name: &'static str,
        done: f64,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.watch.stage.set(name);
        self.goal = done.max(self.watch.fraction.get());
        self.poll()?;
        let start = self.is_timed.then(|| self.device.moment()).transpose()?;
        let result = self.watching(work)?;
        if let Some(start) = start {
            self.untimed.push((name, [start, self.device.moment()?]));
        }
        if self.untimed.len() >= MOST_UNTIMED {
            self.time_stages()?;
        }
        self.watch.fraction.set(self.goal);
        Ok(result)
    }

    fn time_stages(&mut self) -> Result<()> {
        let present = self.device.present()?;
        for (name, [start, end]) in self.untimed.drain(..) {
            let time = present.time_of(&end)?.saturating_duration_since(present.time_of(&start)?);
            add_seconds(&mut self.seconds, name, time.as_secs_f64());
        }
        Ok(())
    }

    /// Tells the monitor that the job is `done` of the way through.
    pub(crate) fn advance(&mut self, done: f64) -> Result<()> {
        self.watch.fraction.set(done.max(self.watch.fraction.get()));
        self.poll()
    }

    /// Gives the monitor a chance to cancel. Every loop of launches calls this.
    pub(crate) fn poll(&mut self) -> Result<()> {
        self.watch.poll()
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
        work: impl FnOnce(&CancellationToken) -> Result<T> + Send,
    ) -> Result<T> {
        let token = &CancellationToken::default();
        self.on_host_with(token, steps, || work(token))
    }

    /// The same for work that has its token already.
    pub(crate) fn on_host_with<T: Send>(
        &mut self,
        token: &CancellationToken,
        steps: usize,
        work: impl FnOnce() -> Result<T> + Send,
    ) -> Result<T> {
        self.poll()?;
        let (watch, start) = (&self.watch, self.watch.fraction.get());
        let poll = || {
            let share = (token.done() as f64 / steps.max(1) as f64).min(1.0);
            watch.fraction.set(start + share * (self.goal - start).max(0.0));
            watch.poll_if_due()
        };
        let outcome = watched(&poll, || self.device.on_host_with(token, work));
        watch.check().and(outcome)
    }

    /// The seconds that each stage took, in order. Those of a device that has failed may be missing.
    pub fn into_stages(mut self) -> Vec<(&'static str, f64)> {
        _ = self.time_stages();
        self.seconds
    }
}

/// The times of a stage that recurs add up.
pub(crate) fn add_seconds(stages: &mut Vec<(&'static str, f64)>, name: &'static str, seconds: f64) {
    match stages.iter_mut().find(|(earlier, _)| *earlier == name) {
        Some((_, sum)) => *sum += seconds,
        None => stages.push((name, seconds)),
    }
}
