//! Passing progress and `log` records to the caller.

use std::cell::RefCell;
use std::collections::HashSet;

use crate::progress::Monitor;
use crate::{Result, catch_panic};

/// Who hears of a job.
pub trait Watcher {
    fn go_on(&mut self, fraction: f64, stage: &str) -> bool;
    fn tell(&mut self, is_warning: bool, message: &str);
}

thread_local! {
    /// Jobs log on their caller's thread, so each caller gets its own records.
    static RECORDS: RefCell<Vec<(log::Level, String)>> = const { RefCell::new(Vec::new()) };
}

struct Collector;

impl log::Log for Collector {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("thalweg")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            RECORDS.with_borrow_mut(|records| records.push((record.level(), record.args().to_string())));
        }
    }

    fn flush(&self) {}
}

/// Runs `job` under the eyes of `observer`. A panic becomes an error.
pub(super) fn observed<T>(mut observer: impl Watcher, job: impl FnOnce(&mut dyn Monitor) -> Result<T>) -> Result<T> {
    if log::set_logger(&Collector).is_ok() {
        log::set_max_level(log::LevelFilter::Info);
    }
    // This job may run inside another, which is reading its input.
    let outer = RECORDS.take();
    let outcome = catch_panic(|| job(&mut |fraction, stage: &str| observer.go_on(fraction, stage)));
    // Each block of an input may give the same warning.
    let mut told = HashSet::new();
    for (level, message) in RECORDS.replace(outer).iter().filter(|&record| told.insert(record)) {
        observer.tell(*level <= log::Level::Warn, message);
    }
    outcome
}
