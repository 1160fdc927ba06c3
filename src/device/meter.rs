//! Counting the bytes in one device's buffers, and keeping them within a limit.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::{Backend, Device, host};
use crate::{Error, Result};

/// While any meter lives, freed host memory is kept for reuse.
#[derive(Default)]
pub(super) struct Meter {
    now: AtomicUsize,
    peak: AtomicUsize,
    /// 0 is none.
    limit: AtomicUsize,
    overflows: AtomicBool,
    keeps_results: AtomicBool,
    _pool: host::PoolUser,
}

/// A buffer's share of a meter.
pub(super) struct Charge(Arc<Meter>, usize);

impl Charge {
    pub fn is_to(&self, device: &Device) -> bool {
        Arc::ptr_eq(&self.0, &device.meter)
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.0.now.fetch_sub(self.1, Relaxed);
    }
}

impl Meter {
    pub fn charge(self: &Arc<Self>, bytes: usize) -> Charge {
        self.peak.fetch_max(self.now.fetch_add(bytes, Relaxed) + bytes, Relaxed);
        Charge(self.clone(), bytes)
    }

    /// Whether a new buffer fits. If not, it is an error unless it may overflow.
    pub fn admits(&self, bytes: usize) -> Result<bool> {
        let (needed, limit) = (self.now.load(Relaxed).saturating_add(bytes), self.limit.load(Relaxed));
        if limit == 0 || bytes == 0 {
            return Ok(true);
        }
        match self.overflows() {
            // Large buffers leave some room, because overflowing costs a small one just as much time.
            true => Ok(needed <= if bytes > limit / 64 { limit - limit / 8 } else { limit }),
            false if needed > limit => Err(Error::OverLimit { needed, limit }),
            false => Ok(true),
        }
    }

    pub fn overflows(&self) -> bool {
        self.overflows.load(Relaxed)
    }
}

impl Device {
    /// The most bytes that buffers have held at once since this was last called.
    pub fn take_peak_bytes(&self) -> usize {
        self.meter.peak.swap(self.meter.now.load(Relaxed), Relaxed)
    }

    /// From now on, buffers may hold this many bytes in all; or any number, if it is 0.
    pub(crate) fn set_limit(&self, bytes: usize) {
        self.meter.limit.store(bytes, Relaxed);
        self.meter.overflows.store(false, Relaxed);
    }

    pub(crate) fn limit(&self) -> Option<usize> {
        Some(self.meter.limit.load(Relaxed)).filter(|&limit| limit > 0)
    }

    /// Chooses whether a GPU leaves results on its card from now on.
    pub(crate) fn set_keeps_results(&self, keeps: bool) {
        self.meter.keeps_results.store(keeps, Relaxed);
    }

    pub(super) fn keeps_results(&self) -> bool {
        self.meter.keeps_results.load(Relaxed)
    }

    /// How many more bytes the machine has room for.
    pub(crate) fn free_memory(&self) -> Result<usize> {
        match &self.backend {
            Backend::Cpu(_) => Ok(host::available_memory()),
            Backend::Cuda(stream) => stream.free_memory(),
        }
    }

    /// The same, within the limit.
    pub(crate) fn room(&self) -> Result<usize> {
        let free = self.free_memory()?;
        Ok(self.limit().map_or(free, |limit| free.min(limit.saturating_sub(self.meter.now.load(Relaxed)))))
    }

    /// Runs work that makes results, which are bound for host memory anyway. Its buffers that do not fit the device go
    /// there at once, where kernels reach them more slowly, and do not count.
    pub(crate) fn overflowing<T>(&self, work: impl FnOnce() -> T) -> T {
        let before = self.meter.overflows.swap(true, Relaxed);
        let outcome = work();
        self.meter.overflows.store(before, Relaxed);
        outcome
    }
}
