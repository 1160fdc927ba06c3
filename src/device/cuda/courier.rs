//! A second stream, which takes results to the host, and large fields to the card, while kernels go on.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use cudarc::driver::{result, sys};

use super::{Context, Event, Stream};
use crate::Result;

#[derive(Default)]
pub(super) struct Courier {
    handle: OnceLock<usize>,
    /// How many copies it has been given, and how many of those are known to be over.
    sent: Mutex<u64>,
    arrived: Arc<AtomicU64>,
}

/// A copy that may still be on its way.
pub(in crate::device) struct Delivery {
    end: Event,
    number: u64,
    arrived: Arc<AtomicU64>,
}

impl Delivery {
    /// Once the stream has been synchronised, this needs no driver.
    pub fn wait(&self) -> Result<()> {
        if self.arrived.load(SeqCst) < self.number {
            self.end.wait()?;
            self.arrived.fetch_max(self.number, SeqCst);
        }
        Ok(())
    }
}

impl Courier {
    /// Its stream, once it has one.
    pub fn handle(&self) -> Option<sys::CUstream> {
        self.handle.get().map(|&handle| handle as sys::CUstream)
    }

    fn sent(&self) -> u64 {
        *self.sent.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_busy(&self) -> bool {
        self.arrived.load(SeqCst) < self.sent()
    }

    pub fn wait(&self, context: &Context) -> Result<()> {
        let (sent, Some(handle)) = (self.sent(), self.handle()) else { return Ok(()) };
        // SAFETY: the stream lives as long as `self`.
        context.inside(|| unsafe { result::stream::synchronize(handle) })?;
        self.arrived.fetch_max(sent, SeqCst);
        Ok(())
    }
}

impl Stream {
    /// The courier's stream, on which later work waits for all that this thread's lane has been given.
    pub(super) fn courier_after_lane(&self) -> Result<sys::CUstream> {
        let handle = match self.courier.handle() {
            Some(handle) => handle,
            None => {
                let new = self.context.new_stream()? as usize;
                *self.courier.handle.get_or_init(|| new) as sys::CUstream
            }
        };
        Event::after(self.context, self.lane().handle)?.hold_back(handle)?;
        Ok(handle)
    }

    /// Makes later work on this thread's lane wait for the courier.
    pub(super) fn follow_courier(&self) -> Result<()> {
        self.courier.handle().map_or(Ok(()), |it| Event::after(self.context, it)?.hold_back(self.lane().handle))
    }

    /// Starts a copy to pinned memory.
    ///
    /// # Safety
    /// `from` must have as many bytes as `target`. Until the delivery is over, they must stay as they are, and `target`
    /// must be left alone.
    pub(super) unsafe fn send(&self, from: sys::CUdeviceptr, target: &mut [u8]) -> Result<Delivery> {
        let mut sent = self.courier.sent.lock().unwrap_or_else(PoisonError::into_inner);
        let handle = self.courier_after_lane()?;
        // SAFETY: by the contract.
        self.context.inside(|| unsafe { result::memcpy_dtoh_async(target, from, handle) })?;
        *sent += 1;
        let (number, arrived) = (*sent, self.courier.arrived.clone());
        drop(sent);
        let end = Event::after(self.context, handle).inspect_err(|_| _ = self.courier.wait(self.context))?;
        Ok(Delivery { end, number, arrived })
    }
}
