//! A queue of work on a card.
//!
//! It has a main lane, and side lanes on which other threads may work at the same time. Each lane is a CUDA stream.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use cudarc::driver::{result, sys};

use super::copies::Mailbox;
use super::courier::Courier;
use super::spares::Spares;
use super::{Context, DriverResult, Event};
use crate::Result;
use crate::device::Kernel;

/// Threads in a block. `THALWEG_ENTRY` promises the compiler the same number.
pub(super) const BLOCK: usize = 256;
/// The driver takes a lock for each call, so more threads would only wait for one another.
pub(in crate::device) const SIDE_LANES: usize = 8;

pub(super) struct Lane {
    pub handle: sys::CUstream,
    /// Whether work was queued since the last wait.
    is_busy: AtomicBool,
    mailbox: Mutex<Mailbox>,
    pub spares: Spares,
}

impl Lane {
    fn new(context: &'static Context) -> Result<Self> {
        Ok(Self {
            handle: context.new_stream()?,
            is_busy: false.into(),
            mailbox: Mailbox::default().into(),
            spares: Spares::default(),
        })
    }

    pub fn mailbox(&self) -> MutexGuard<'_, Mailbox> {
        self.mailbox.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

thread_local! {
    /// The stream on one of whose side lanes this thread works, and that lane.
    static SIDE_LANE: Cell<(*const Stream, usize)> = const { Cell::new((std::ptr::null(), 0)) };
}

pub(in crate::device) struct Stream {
    pub(super) context: &'static Context,
    main: Lane,
    sides: [OnceLock<Lane>; SIDE_LANES],
    /// How many of those have a thread.
    sides_in_use: AtomicUsize,
    /// For any lane.
    pub(super) spares: Spares,
    pub(super) courier: Courier,
}

// SAFETY: the driver API is thread-safe, and `inside` makes the context current on whichever thread calls.
unsafe impl Send for Stream {}
// SAFETY: as above.
unsafe impl Sync for Stream {}

impl Stream {
    /// On the visible card with this number, or else on the process's own.
    pub fn new(card: Option<usize>) -> Result<Self> {
        let context = Context::shared(card)?;
        let main = Lane::new(context)?;
        context.add_user();
        Ok(Self {
            context,
            main,
            sides: Default::default(),
            sides_in_use: 0.into(),
            spares: Spares::default(),
            courier: Courier::default(),
        })
    }

    pub fn gpu_name(&self) -> &str {
        &self.context.name
    }

    pub fn card(&self) -> usize {
        self.context.ordinal
    }

    /// The `CUstream` of the main lane, for other libraries to queue work on.
    pub fn lend_handle(&self) -> usize {
        self.main.is_busy.store(true, Relaxed);
        self.main.handle as usize
    }

    /// Whether small blocks are worth keeping, because several threads may be at work.
    pub(super) fn keeps_spares(&self) -> bool {
        self.context.pool.is_some() && self.sides.iter().any(|side| side.get().is_some())
    }

    fn lanes(&self) -> impl Iterator<Item = &Lane> {
        self.sides.iter().flat_map(OnceLock::get).chain([&self.main])
    }

    /// That of this thread.
    pub(super) fn lane(&self) -> &Lane {
        let (stream, number) = SIDE_LANE.get();
        self.sides[number].get().filter(|_| std::ptr::eq(stream, self)).unwrap_or(&self.main)
    }

    /// Runs `work` on a side lane that no other thread has, and waits for it. It must not need work that the main lane
    /// has yet to do.
    pub fn on_side_lane<T>(&self, number: usize, work: impl FnOnce() -> Result<T>) -> Result<T> {
        struct Leave<'a>(&'a Stream, (*const Stream, usize));
        impl Drop for Leave<'_> {
            fn drop(&mut self) {
                _ = self.0.wait();
                SIDE_LANE.set(self.1);
                self.0.sides_in_use.fetch_sub(1, Relaxed);
            }
        }
        if self.sides[number].get().is_none() {
            _ = self.sides[number].set(Lane::new(self.context)?);
        }
        self.sides_in_use.fetch_add(1, Relaxed);
        let _leave = Leave(self, SIDE_LANE.replace((self, number)));
        work().and_then(|result| self.wait().map(|()| result))
    }

    /// Gives this thread's lane to calls of the driver that may queue work on it.
    pub(super) fn inside<T>(&self, calls: impl FnOnce(sys::CUstream) -> DriverResult<T>) -> Result<T> {
        let lane = self.lane();
        lane.is_busy.store(true, Relaxed);
        Ok(self.context.inside(|| calls(lane.handle))?)
    }

    /// Waits for this thread's lane.
    pub fn wait(&self) -> Result<()> {
        let lane = self.lane();
        lane.is_busy.store(false, Relaxed);
        // SAFETY: the lane lives as long as `self`.
        self.context.inside(|| unsafe { result::stream::synchronize(lane.handle) })?;
        if self.keeps_spares() {
            lane.spares.pass_on(&self.spares);
        }
        Ok(())
    }

    /// The same, and for the results that are on their way to the host.
    pub fn synchronize(&self) -> Result<()> {
        self.wait().and(self.courier.wait(self.context))
    }

    /// Waits for all work on the card, that of other libraries too.
    pub fn wait_for_card(&self) -> Result<()> {
        Ok(self.context.inside(result::ctx::synchronize)?)
    }

    /// An event after the work so far on this thread's lane, unless that is known to be done. Beside other lanes, the
    /// stages are so short that an event would take longer than it could tell.
    pub fn mark(&self) -> Result<Option<Event>> {
        let lane = self.lane();
        let is_wanted = lane.is_busy.load(Relaxed) && self.sides_in_use.load(Relaxed) == 0;
        is_wanted.then(|| Event::timed(self.context, lane.handle)).transpose()
    }

    /// An event that has just been reached, after all work on this thread's lane.
    pub fn mark_the_present(&self) -> Result<Event> {
        let event = Event::timed(self.context, self.lane().handle)?;
        self.wait().map(|()| event)
    }

    /// The card's free bytes, once the pool has returned those that it keeps idle.
    pub fn free_memory(&self) -> Result<usize> {
        self.synchronize()?;
        self.context.trim();
        Ok(self.context.inside(result::mem_get_info)?.0)
    }

    pub fn launch<K: Kernel>(&self, count: usize, arguments: &K) -> Result<()> {
        // SAFETY: a `Kernel` promises that.
        unsafe { self.launch_named(K::NAME, count, arguments) }
    }

    /// # Safety
    /// The entry with this name must take exactly a `K`, and stay within the spans in it.
    pub(super) unsafe fn launch_named<K>(&self, name: &'static str, count: usize, arguments: &K) -> Result<()> {
        let function = self.context.function(name)?;
        let blocks = crate::error::fits_index(count.div_ceil(BLOCK) as u64, "thread blocks")? as u32;
        let count = count as u64;
        let mut parameters =
            [(&raw const *arguments).cast::<c_void>(), (&raw const count).cast()].map(<*const _>::cast_mut);
        // SAFETY: the entry takes a `K` and a count, which the driver copies now. The buffers in `K` are freed after
        // this lane's work, and so outlive the kernel.
        self.inside(|stream| unsafe {
            result::launch_kernel(function, (blocks, 1, 1), (BLOCK as u32, 1, 1), 0, stream, &mut parameters)
        })
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // At exit the driver may be gone already, and then there is nothing left to release.
        if self.synchronize().is_ok() {
            for block in self.lanes().flat_map(|lane| lane.spares.take_all()).chain(self.spares.take_all()) {
                // SAFETY: it came from the pool, and all work on it is done.
                _ = self.inside(|stream| unsafe { result::free_async(block, stream) });
            }
            _ = self.wait();
            for handle in self.lanes().map(|lane| lane.handle).chain(self.courier.handle()) {
                // SAFETY: every allocation holds its stream, so none is left that would use it.
                _ = self.context.inside(|| unsafe { result::stream::destroy(handle) });
            }
        }
        self.context.remove_user();
    }
}
