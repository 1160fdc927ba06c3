//! Pooled host memory: the CPU's buffers, and every result.
//!
//! Fresh pages cost more to touch than a kernel takes to fill them, and CUDA copies several times faster to pinned
//! pages. So large blocks are kept for reuse while any device lives. They are ordinary memory, pinned afterwards,
//! because VTK may free a result after CUDA has shut down.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytemuck::Pod;
use memmap2::MmapMut;
use rayon::prelude::*;

use super::threads::start_shared_threads;
use super::{cuda, system};
use crate::{Error, Result};

/// Smaller blocks come from the heap, and are neither pooled nor pinned.
const POOLED_FROM: usize = 256 << 10;
const HUGE_PAGE: usize = 2 << 20;
/// The pool never keeps more idle bytes than this.
const IDLE_LIMIT: usize = 4 << 30;
/// What is always left free, for the small allocations that have no way to fail.
const HEADROOM: usize = 16 << 20;
/// The system is asked what is free each time that so many bytes have been taken.
const ASKS_EVERY: usize = HEADROOM / 2;
/// No system has smaller ones.
const PAGE: usize = 4096;

/// Whole pages from the system.
struct Pages {
    /// It is dropped before the mapping.
    pin: Option<cuda::Pin>,
    bytes: MmapMut,
}

// SAFETY: `Pages` owns its mapping, as a `Box<[u8]>` would.
unsafe impl Send for Pages {}
// SAFETY: shared access only reads.
unsafe impl Sync for Pages {}

impl Pages {
    /// Idle ones that hold `len` bytes, or else new ones.
    fn of(len: usize) -> Option<Self> {
        let size = len.checked_next_multiple_of(if len < 4 * HUGE_PAGE { POOLED_FROM } else { HUGE_PAGE })?;
        let idle = pool().take(size);
        idle.or_else(|| Self::map(size))
    }

    fn map(size: usize) -> Option<Self> {
        admit(size).ok()?;
        #[cfg(debug_assertions)]
        ADMITTED.set(0);
        let bytes = MmapMut::map_anon(size).ok()?;
        system::ask_for_huge_pages(&bytes);
        mappings().insert(bytes.as_ptr() as usize, size);
        Some(Self { pin: None, bytes })
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        mappings().remove(&(self.bytes.as_ptr() as usize));
    }
}

/// The size of all [`Pages`], by their start.
fn mappings() -> MutexGuard<'static, BTreeMap<usize, usize>> {
    static MAPPINGS: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());
    MAPPINGS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The bytes of the pages that kernels have yet to touch, and which the system therefore counts as free.
fn untouched_bytes() -> usize {
    mappings().iter().map(|(&start, &size)| system::untouched_bytes(start, size)).sum()
}

/// The bytes that the process may take, if the pool returns its idle ones.
pub(crate) fn available_memory() -> usize {
    let idle = pool().idle_bytes();
    system::physical_memory().min(system::address_space()).saturating_add(idle).saturating_sub(HEADROOM)
}

#[cfg(debug_assertions)]
thread_local!(static ADMITTED: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });

/// For an allocator in the tests: whether this thread has last made sure of so many bytes, which are now spent.
#[cfg(debug_assertions)]
pub fn is_admitted(bytes: usize) -> bool {
    ADMITTED.replace(ADMITTED.get().saturating_sub(bytes)) >= bytes
}

/// Refuses `bytes` more, unless they leave the headroom free.
pub(super) fn admit(bytes: usize) -> Result<()> {
    static TAKEN: AtomicUsize = AtomicUsize::new(0);
    #[cfg(debug_assertions)]
    ADMITTED.set(bytes);
    // A thread for whose heap there was no room gets a page for every allocation.
    if bytes < ASKS_EVERY && TAKEN.fetch_add(bytes + PAGE, Relaxed) + bytes < ASKS_EVERY {
        return Ok(());
    }
    make_room(bytes, |needed| {
        let (free, mapped) = (system::physical_memory(), mappings().values().sum());
        let is_plenty = free.saturating_sub(mapped) >= needed;
        system::address_space() >= needed && (is_plenty || free.saturating_sub(untouched_bytes()) >= needed)
    })?;
    TAKEN.store(0, Relaxed);
    Ok(())
}

/// Refuses to start on work whose small allocations might fail. Others may have taken memory since the last job.
pub(crate) fn check_headroom(beyond: usize) -> Result<()> {
    make_room(beyond, |needed| system::address_space() >= needed)
}

fn make_room(bytes: usize, fits: impl Fn(usize) -> bool) -> Result<()> {
    let needed = bytes.saturating_add(HEADROOM);
    if !fits(needed) {
        keep_idle_within(0);
        if !fits(needed) {
            return Err(Error::OutOfMemory { place: "host", bytes: needed });
        }
    }
    Ok(())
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
    fn take(&mut self, size: usize) -> Option<Pages> {
        let fitting =
            self.idle.iter().enumerate().filter(|(_, pages)| (size..=size + size / 4).contains(&pages.bytes.len()));
        let (position, _) = fitting.min_by_key(|(_, pages)| pages.bytes.len())?;
        Some(self.idle.remove(position))
    }

    fn give_back(&mut self, pages: Pages) {
        if self.users == 0 || pages.bytes.len() > IDLE_LIMIT {
            return;
        }
        self.idle.push(pages);
        self.trim(IDLE_LIMIT);
    }

    fn idle_bytes(&self) -> usize {
        self.idle.iter().map(|pages| pages.bytes.len()).sum()
    }

    fn trim(&mut self, bytes: usize) {
        while self.idle_bytes() > bytes {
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
            admit(len.next_multiple_of(8))?;
            Block::Heap(vec![0; len.div_ceil(8)])
        } else {
            Block::Pooled(Pages::of(len).ok_or(Error::OutOfMemory { place: "host", bytes: len })?)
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

    /// Like [`new`](Self::new), but pinned if that is worth it and allowed.
    pub(super) fn pinned(len: usize, stream: &cuda::Stream) -> Result<Self> {
        let mut bytes = Self::new(len)?;
        if matches!(&bytes.block, Block::Pooled(pages) if pages.pin.is_none()) {
            // The driver would fault the pages in on one thread.
            bytes.par_chunks_mut(HUGE_PAGE).for_each(|part| part.iter_mut().step_by(PAGE).for_each(|byte| *byte = 0));
            if let Block::Pooled(pages) = &mut bytes.block {
                // SAFETY: `Pages` drops the pin before it unmaps the range.
                pages.pin =
                    unsafe { cuda::Pin::new(stream, NonNull::from(&mut pages.bytes[..]).cast(), pages.bytes.len()) };
            }
        }
        Ok(bytes)
    }

    /// Where kernels on the card of `stream` find these bytes, if they can reach them.
    pub(super) fn address_on_card(&self, stream: &cuda::Stream) -> Option<u64> {
        let Block::Pooled(pages) = &self.block else { return None };
        pages.pin.as_ref()?.address_on_card(stream)
    }
}

impl Deref for HostBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &self.block {
            Block::Heap(words) => &bytemuck::cast_slice(words)[..self.len],
            Block::Pooled(pages) => &pages.bytes[..self.len],
        }
    }
}

impl DerefMut for HostBytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        match &mut self.block {
            Block::Heap(words) => &mut bytemuck::cast_slice_mut(words)[..self.len],
            Block::Pooled(pages) => &mut pages.bytes[..self.len],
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
        HostBytes::new(len.saturating_mul(size_of::<T>())).map(Self::new)
    }

    pub fn into_bytes(self) -> HostBytes {
        self.0
    }
}

impl<T: Pod + Send + Sync> Pooled<T> {
    /// The values of a function, found on all threads.
    pub fn from_fn(len: usize, value: impl Fn(usize) -> T + Sync) -> Result<Self> {
        let mut values = Self::alloc(len)?;
        start_shared_threads();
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
