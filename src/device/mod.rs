//! Memory and kernel launches on either of two back ends: CUDA, or CPU threads.
//!
//! Code above this layer never asks which one it has. Calls take effect in order, and a kernel sees everything that
//! earlier calls wrote. On a GPU, only a call that gives values to the host waits for them.
#![allow(unsafe_code)]

mod adjacency;
mod bit_trees;
mod buffer;
mod clock;
mod cpu;
mod cuda;
mod disjoint_sets;
mod foreign;
mod host;
mod index_set;
pub(crate) mod kernels;
mod lanes;
mod launch;
pub(crate) mod lists;
mod meter;
mod parcel;
mod radix;
#[doc(hidden)]
pub mod system;
mod threads;
mod transfer;
mod watch;
mod worklist;

use std::sync::Arc;

use bytemuck::Pod;

use crate::Result;
pub(crate) use adjacency::Adjacency;
pub(crate) use bit_trees::BitTreePool;
pub use buffer::Buffer;
use buffer::Memory;
pub(crate) use buffer::{In, Lent, LentValues, Out};
pub(crate) use clock::Moment;
pub(crate) use cuda::prefer_gpu;
pub use cuda::{GpuInfo, list_gpus};
pub(crate) use disjoint_sets::DisjointSets;
pub(crate) use foreign::{Foreign, Layout};
pub use host::HostBytes;
#[cfg(debug_assertions)]
#[doc(hidden)]
pub use host::is_admitted;
pub(crate) use host::{Pooled, available_memory, check_headroom, prefetch};
pub(crate) use index_set::IndexSet;
pub(crate) use launch::{Kernel, kernels};
use meter::Meter;
pub(crate) use parcel::Parcel;
pub(crate) use watch::{CancellationToken, look_up, on_shared_threads, watched};
pub(crate) use worklist::Worklist;

/// A place to keep buffers and run kernels. Each has its own CUDA stream, so two can work on two threads.
#[derive(Clone)]
pub struct Device {
    backend: Backend,
    meter: Arc<Meter>,
}

#[derive(Clone)]
enum Backend {
    Cpu(Arc<cpu::Threads>),
    Cuda(Arc<cuda::Stream>),
}

impl Device {
    /// The CPU back end, with `threads` threads, or one for each core if that is 0.
    pub fn cpu(threads: usize) -> Result<Self> {
        Ok(Self { backend: Backend::Cpu(Arc::new(cpu::Threads::new(threads)?)), meter: Arc::default() })
    }

    /// The first visible CUDA device, or the reason that there is none.
    pub fn gpu() -> Result<Self> {
        Self::on_card(None)
    }

    /// The same on the visible card with this number, if one is given.
    pub(crate) fn on_card(card: Option<usize>) -> Result<Self> {
        let stream = cuda::Stream::new(card)?;
        threads::try_shared_threads()?;
        Ok(Self { backend: Backend::Cuda(Arc::new(stream)), meter: Arc::default() })
    }

    /// The threads that do this device's host work, as another device. Its buffers do not count as this one's.
    pub(crate) fn host(&self) -> Self {
        let threads =
            if let Backend::Cpu(threads) = &self.backend { threads.clone() } else { cpu::Threads(None).into() };
        Self { backend: Backend::Cpu(threads), meter: Arc::default() }
    }

    /// Whether this is `other` or a clone of it, so that each can use the other's buffers.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.meter, &other.meter)
    }

    /// The number of a GPU's card, and the CUDA stream that its work begins on.
    pub(crate) fn card_and_stream(&self) -> Option<(usize, usize)> {
        if let Backend::Cuda(stream) = &self.backend { Some((stream.card(), stream.lend_handle())) } else { None }
    }

    /// `gpu` or `cpu`.
    pub fn kind(&self) -> &'static str {
        if matches!(self.backend, Backend::Cuda(_)) { "gpu" } else { "cpu" }
    }

    /// The device in words, such as `the CPU (16 threads)`.
    pub fn description(&self) -> String {
        match &self.backend {
            Backend::Cpu(threads) if threads.count() == 1 => "the CPU (1 thread)".into(),
            Backend::Cpu(threads) => format!("the CPU ({} threads)", threads.count()),
            Backend::Cuda(stream) => format!("the GPU ({})", stream.gpu_name()),
        }
    }

    /// Picks the setting that suits this back end. No result may depend on it.
    pub(crate) fn tuned<T>(&self, gpu: T, cpu: T) -> T {
        if matches!(self.backend, Backend::Cuda(_)) || launch::cpu_has_gpu_tunings() { gpu } else { cpu }
    }

    /// How many elements some kernels take at once: `BATCH` in `kernels/device/portable.h`.
    pub(crate) fn batch(&self) -> usize {
        self.tuned(1, 16)
    }

    /// A buffer whose contents are arbitrary.
    #[doc(hidden)]
    pub fn alloc<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        let bytes = len.saturating_mul(size_of::<T>());
        let mut fits = self.meter.admits(bytes)?;
        let memory = match &self.backend {
            Backend::Cpu(_) => {
                self.limit().into_iter().for_each(host::keep_idle_within);
                Memory::Host(HostBytes::new(bytes)?)
            }
            Backend::Cuda(stream) => Memory::Cuda(match fits.then(|| cuda::Allocation::new(stream, bytes)) {
                Some(outcome) if outcome.is_ok() || !self.meter.overflows() => outcome?,
                _ => {
                    fits = false;
                    cuda::Allocation::in_host_memory(stream, bytes)?
                }
            }),
        };
        let mut buffer = Buffer::new(memory, len, self.meter.charge(if fits { bytes } else { 0 }));
        if cfg!(debug_assertions) {
            // Fresh pages are zero and reused ones are not: make tests fail on code that counts on zeros.
            self.fill_bytes(&mut buffer, 0xA5)?;
        }
        Ok(buffer)
    }

    /// A buffer of zeros.
    #[doc(hidden)]
    pub fn zeros<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        self.repeated_byte(len, 0)
    }

    /// A buffer with every bit set: -1, or the largest unsigned value.
    #[doc(hidden)]
    pub fn all_ones<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        self.repeated_byte(len, 0xFF)
    }

    fn repeated_byte<T: Pod>(&self, len: usize, byte: u8) -> Result<Buffer<T>> {
        let mut buffer = self.alloc(len)?;
        self.fill_bytes(&mut buffer, byte)?;
        Ok(buffer)
    }

    /// Sets every byte of `buffer`.
    pub(crate) fn fill_bytes<T: Pod>(&self, buffer: &mut Buffer<T>, byte: u8) -> Result<()> {
        match &self.backend {
            Backend::Cpu(threads) => threads.fill(buffer.host_mut(), byte)?,
            Backend::Cuda(_) => buffer.cuda().fill(0, byte)?,
        }
        Ok(())
    }

    /// A buffer of `len` elements that starts with as much of `source` as fits.
    #[doc(hidden)]
    pub fn resized<T: Pod>(&self, source: &Buffer<T>, len: usize) -> Result<Buffer<T>> {
        source.check_device(self, "a buffer")?;
        let mut target = self.alloc(len)?;
        let bytes = len.min(source.len()) * size_of::<T>();
        match &self.backend {
            Backend::Cpu(threads) => threads.copy(&source.host()[..bytes], &mut target.host_mut()[..bytes])?,
            Backend::Cuda(_) => target.cuda().copy_from(source.cuda(), bytes)?,
        }
        Ok(target)
    }

    /// Replaces each count by the sum of those before it, and returns the last of these sums.
    ///
    /// The last count is ignored: give `n + 1` elements to get `n` ranges and their total.
    #[doc(hidden)]
    pub fn scan(&self, counts: &mut Buffer<u64>) -> Result<u64> {
        counts.check_device(self, "a buffer")?;
        let Some(last) = counts.len().checked_sub(1) else { return Ok(0) };
        match &self.backend {
            Backend::Cpu(threads) => threads.scan(bytemuck::cast_slice_mut(counts.host_mut()))?,
            Backend::Cuda(_) => cuda::scan(self, counts)?,
        }
        counts.get(last)
    }

    /// Sorts keys that are all below `2^bits`.
    #[doc(hidden)]
    pub fn sort(&self, keys: &mut Buffer<u64>, bits: u32) -> Result<()> {
        keys.check_device(self, "a buffer")?;
        match &self.backend {
            Backend::Cpu(threads) => threads.sort(bytemuck::cast_slice_mut(keys.host_mut()), bits.min(u64::BITS))?,
            Backend::Cuda(_) => cuda::sort(self, keys, &mut self.alloc(0)?, bits.min(u64::BITS))?,
        }
        Ok(())
    }

    /// Sorts `values` by `keys`, which are all below `2^bits`. Values with equal keys keep their order.
    #[doc(hidden)]
    pub fn sort_pairs(&self, keys: &mut Buffer<u64>, values: &mut Buffer<u32>, bits: u32) -> Result<()> {
        assert_eq!(keys.len(), values.len());
        keys.check_device(self, "a buffer").and(values.check_device(self, "a buffer"))?;
        match &self.backend {
            Backend::Cpu(threads) => {
                let (keys, values) = (keys.host_mut(), values.host_mut());
                threads.sort_pairs(
                    bytemuck::cast_slice_mut(keys),
                    bytemuck::cast_slice_mut(values),
                    bits.min(u64::BITS),
                )?;
            }
            Backend::Cuda(_) => cuda::sort(self, keys, values, bits.min(u64::BITS))?,
        }
        Ok(())
    }

    /// Runs host code whose parallel iterators should keep to this device's number of threads.
    pub(crate) fn on_host<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.on_host_with(&CancellationToken::default(), work)
    }

    /// The same for work on so many items, whose iterators leave a few thousand to one thread.
    pub(crate) fn on_host_for<T: Send>(&self, items: usize, work: impl FnOnce() -> T + Send) -> T {
        /// Waking a thread takes as long as plain work on so many.
        const FEW: usize = 8192;
        if items > FEW {
            return self.on_host(work);
        }
        threads::start_shared_threads();
        work()
    }

    /// A value for each number below `count`, found on the host's threads if they are many. Each takes some 100 ns.
    pub(crate) fn tabulate<T: Send>(&self, count: usize, value: impl Fn(usize) -> T + Sync) -> Vec<T> {
        use lists::{Listed, ParallelListed};
        use rayon::prelude::*;
        const FEWEST_FOR_A_THREAD: usize = 2048;
        match count < 2 * FEWEST_FOR_A_THREAD {
            true => (0..count).map(value).listed(),
            false => self.on_host(|| (0..count).into_par_iter().with_min_len(FEWEST_FOR_A_THREAD).map(&value).listed()),
        }
    }

    /// Like [`on_host`](Self::on_host), for work that should end early when `token` is cancelled.
    pub(crate) fn on_host_with<T: Send>(&self, token: &CancellationToken, work: impl FnOnce() -> T + Send) -> T {
        let pool = if let Backend::Cpu(threads) = &self.backend { threads.0.as_ref() } else { None };
        watch::wait_for(pool, token, work)
    }

    /// Waits for all work so far, and reports any that failed.
    pub fn synchronize(&self) -> Result<()> {
        match &self.backend {
            Backend::Cpu(_) => Ok(()),
            Backend::Cuda(stream) => stream.synchronize(),
        }
    }
}

/// How many bits hold every number below `limit`.
pub(crate) fn bits_below(limit: u64) -> u32 {
    u64::BITS - limit.saturating_sub(1).leading_zeros()
}
