//! Pooled host memory: the CPU's buffers, and every result.
//!
//! Fresh pages cost more to touch than a kernel takes to fill them, and CUDA copies several times faster to pinned
//! pages. So large blocks are kept for reuse while any device lives. They are ordinary memory, pinned afterwards,
//! because VTK may free a result after CUDA has shut down.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::atomic::AtomicU32;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytemuck::Pod;
use rayon::prelude::*;

use super::cuda;
use crate::{Error, Result};

/// Smaller blocks come from the heap, and are neither pooled nor pinned.
const POOLED_FROM: usize = 256 << 10;
const HUGE_PAGE: usize = 2 << 20;
/// The pool never keeps more idle bytes than this.
const IDLE_LIMIT: usize = 4 << 30;

/// Whole pages from the system.
struct Pages {
    start: NonNull<u8>,
    size: usize,
    pin: Option<cuda::Pin>,
}

// SAFETY: `Pages` owns its mapping, as a `Box<[u8]>` would.
unsafe impl Send for Pages {}
// SAFETY: shared access only reads.
unsafe impl Sync for Pages {}

impl Pages {
    fn map(size: usize) -> Option<Self> {
        // Linux grants more than it has, and kills the process when the pages are touched.
        if size >= 64 * HUGE_PAGE && available_memory().is_some_and(|available| size > available) {
            return None;
        }
        let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: a new anonymous mapping overlaps nothing.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), size, access, kind, -1, 0) };
        if start == libc::MAP_FAILED {
            return None;
        }
        // SAFETY: this is advice on the mapping just made, and harmless if it is refused.
        unsafe { libc::madvise(start, size, libc::MADV_HUGEPAGE) };
        Some(Self { start: NonNull::new(start.cast())?, size, pin: None })
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        self.pin = None;
        // SAFETY: this is the mapping from `map`, and nothing borrows it any more.
        unsafe { libc::munmap(self.start.as_ptr().cast(), self.size) };
    }
}

pub(super) fn available_memory() -> Option<usize> {
    let report = std::fs::read_to_string("/proc/meminfo").ok()?;
    let kibibytes = report.split_once("MemAvailable:")?.1.split_whitespace().next()?;
    Some(kibibytes.parse::<usize>().ok()? * 1024)
}

struct Pool {
    /// Oldest first.
    idle: Vec<Pages>,
    users: usize,
}

fn pool() -> MutexGuard<'static, Pool> {
    static POOL: Mutex<Pool> = Mutex::new(Pool { idle: Vec::new(), users: 0 });
    POOL.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pool {
    fn take(&mut self, len: usize) -> Option<Pages> {
        let size = len.checked_next_multiple_of(if len < 4 * HUGE_PAGE { POOLED_FROM } else { HUGE_PAGE })?;
        let fitting = self.idle.iter().enumerate().filter(|(_, pages)| (size..=size + size / 4).contains(&pages.size));
        if let Some((position, _)) = fitting.min_by_key(|(_, pages)| pages.size) {
            return Some(self.idle.remove(position));
        }
        Pages::map(size).or_else(|| {
            self.idle.clear();
            Pages::map(size)
        })
    }

    fn give_back(&mut self, pages: Pages) {
        if self.users == 0 || pages.size > IDLE_LIMIT {
            return;
        }
        self.idle.push(pages);
        self.trim(IDLE_LIMIT);
    }

    fn trim(&mut self, bytes: usize) {
        while self.idle.iter().map(|pages| pages.size).sum::<usize>() > bytes {
            self.idle.remove(0);
        }
    }
}

/// Returns the oldest idle pages to the system, until there are at most so many bytes of them.
pub(super) fn keep_idle_within(bytes: usize) {
    pool().trim(bytes);
}

/// Keeps the pool open. When the last one goes, the pool returns its memory to the system.
pub(super) struct PoolUser(());

impl Default for PoolUser {
    fn default() -> Self {
        pool().users += 1;
        Self(())
    }
}

impl Drop for PoolUser {
    fn drop(&mut self) {
        let mut pool = pool();
        pool.users -= 1;
        if pool.users == 0 {
            pool.idle.clear();
        }
    }
}

enum Block {
    Heap(Vec<u64>),
    Pooled(Pages),
}

/// Bytes in host memory, aligned for any scalar.
pub struct HostBytes {
    block: Block,
    len: usize,
}

impl HostBytes {
    /// `len` arbitrary bytes, or an error if the machine does not have them.
    pub fn new(len: usize) -> Result<Self> {
        let block = if len < POOLED_FROM {
            Block::Heap(vec![0; len.div_ceil(8)])
        } else {
            Block::Pooled(pool().take(len).ok_or(Error::OutOfMemory { place: "host", bytes: len })?)
        };
        Ok(Self { block, len })
    }

    /// A copy of `bytes`.
    pub fn copied(bytes: &[u8]) -> Result<Self> {
        let mut copy = Self::new(bytes.len())?;
        copy.copy_from_slice(bytes);
        Ok(copy)
    }

    pub(super) fn is_pinned(&self) -> bool {
        matches!(&self.block, Block::Pooled(pages) if pages.pin.is_some())
    }

    /// Pins the pages if that is worth it and allowed. The contents become arbitrary.
    pub(super) fn pin(&mut self, stream: &cuda::Stream) {
        if !matches!(&self.block, Block::Pooled(pages) if pages.pin.is_none()) {
            return;
        }
        // The driver would fault the pages in on one thread.
        self.par_chunks_mut(HUGE_PAGE).for_each(|chunk| chunk.iter_mut().step_by(4096).for_each(|byte| *byte = 0));
        if let Block::Pooled(pages) = &mut self.block {
            // SAFETY: `Pages` drops the pin before it unmaps the range.
            pages.pin = unsafe { cuda::Pin::new(stream, pages.start, pages.size) };
        }
    }
}

impl Deref for HostBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &self.block {
            Block::Heap(words) => &bytemuck::cast_slice(words)[..self.len],
            // SAFETY: the mapping holds at least `len` bytes, and the system initialised them.
            Block::Pooled(pages) => unsafe { std::slice::from_raw_parts(pages.start.as_ptr(), self.len) },
        }
    }
}

impl DerefMut for HostBytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        match &mut self.block {
            Block::Heap(words) => &mut bytemuck::cast_slice_mut(words)[..self.len],
            // SAFETY: as in `deref`, and `self` is the only owner.
            Block::Pooled(pages) => unsafe { std::slice::from_raw_parts_mut(pages.start.as_ptr(), self.len) },
        }
    }
}

impl Drop for HostBytes {
    fn drop(&mut self) {
        if let Block::Pooled(pages) = std::mem::replace(&mut self.block, Block::Heap(Vec::new())) {
            pool().give_back(pages);
        }
    }
}

/// A large array of host code. Unlike a `Vec`'s, its pages have been touched before.
pub(crate) struct Pooled<T>(HostBytes, PhantomData<T>);

impl<T> Pooled<T> {
    pub(super) fn new(bytes: HostBytes) -> Self {
        Self(bytes, PhantomData)
    }

    /// Values that start arbitrary.
    pub fn alloc(len: usize) -> Result<Self> {
        HostBytes::new(len * size_of::<T>()).map(Self::new)
    }

    pub(super) fn bytes(&self) -> &HostBytes {
        &self.0
    }

    pub fn into_bytes(self) -> HostBytes {
        self.0
    }
}

impl<T: Pod + Send + Sync> Pooled<T> {
    /// The values of a function, found on all threads.
    pub fn from_fn(len: usize, value: impl Fn(usize) -> T + Sync) -> Result<Self> {
        let mut values = Self::alloc(len)?;
        values.par_iter_mut().enumerate().with_min_len(8192).for_each(|(n, slot)| *slot = value(n));
        Ok(values)
    }
}

impl<T, const N: usize> Pooled<[T; N]> {
    pub fn flattened(self) -> Pooled<T> {
        Pooled::new(self.0)
    }
}

impl Pooled<u32> {
    /// The values, for threads that write at scattered places.
    pub fn atomics(&mut self) -> &[AtomicU32] {
        // SAFETY: the two types have one layout, and the borrow is exclusive.
        unsafe { std::slice::from_raw_parts(self.as_mut_ptr().cast(), self.len()) }
    }
}

impl<T: Pod> Deref for Pooled<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.0)
    }
}

impl<T: Pod> DerefMut for Pooled<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

/// Asks the processor for an element that host code will soon read, if there is one.
pub(crate) fn prefetch<T>(values: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    if let Some(value) = values.get(index) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 has the instruction, which has no effect but on the cache.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast()) }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (values, index);
}
