//! GPU allocations, and pinned host pages.

use std::collections::BTreeMap;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cudarc::driver::{result, sys};

use super::spares::Spares;
use super::{Context, Delivery, Stream};
use crate::{Error, Result};

/// Bytes on the GPU, which are freed only after the stream's work on them.
pub(in crate::device) struct Allocation {
    pub stream: Arc<Stream>,
    address: sys::CUdeviceptr,
    size: usize,
    /// The size of the block, if it may be kept as a spare.
    spare_size: Option<usize>,
    /// Where the host sees the bytes, if they are its own.
    mapped: Option<usize>,
    /// Whether the courier may still be reading them.
    is_sent: AtomicBool,
}

impl Allocation {
    pub fn new(stream: &Arc<Stream>, size: usize) -> Result<Self> {
        let spare_size = Spares::size_for(size).filter(|_| stream.keeps_spares());
        let spare = |size| stream.lane().spares.take(size).or_else(|| stream.spares.take(size));
        let at_hand = if size == 0 { Some(0) } else { spare_size.and_then(spare) };
        // SAFETY: the pool and the stream are alive.
        let allocate = |handle| unsafe {
            match stream.context.pool {
                Some(pool) => result::mem_pool::alloc_async(pool, spare_size.unwrap_or(size), handle),
                None => result::malloc_sync(size),
            }
        };
        let address = match at_hand.map_or_else(|| stream.inside(allocate), Ok) {
            // Results that are on their way to the host hold memory.
            Err(error) if error.is_of_memory() && stream.courier.is_busy() => {
                stream.synchronize().and_then(|()| stream.inside(allocate))
            }
            address => address,
        };
        match address {
            Err(Error::OutOfMemory { place, .. }) => Err(Error::OutOfMemory { place, bytes: size }),
            address => Ok(Self {
                stream: stream.clone(),
                address: address?,
                size,
                spare_size,
                mapped: None,
                is_sent: false.into(),
            }),
        }
    }

    /// Host memory that kernels reach over the bus.
    pub fn in_host_memory(stream: &Arc<Stream>, size: usize) -> Result<Self> {
        // SAFETY: the context is current, and `drop` frees the block.
        let start = stream.inside(|_| unsafe { result::malloc_host(size.max(1), sys::CU_MEMHOSTALLOC_DEVICEMAP) });
        // Unless the card has died, which the stream then reports, the host has too little to pin.
        let start =
            start.or_else(|_| stream.synchronize().and(Err(Error::OutOfMemory { place: "host", bytes: size })))?;
        let mut allocation = Self {
            stream: stream.clone(),
            address: 0,
            size,
            spare_size: None,
            mapped: Some(start as usize),
            is_sent: false.into(),
        };
        // SAFETY: the block was just mapped, and the call writes one address.
        stream.inside(|_| unsafe { sys::cuMemHostGetDevicePointer_v2(&mut allocation.address, start, 0) }.result())?;
        Ok(allocation)
    }

    pub fn address(&self) -> u64 {
        self.address
    }

    pub fn is_on_card(&self) -> bool {
        self.mapped.is_none()
    }

    /// The address, for work that changes the bytes.
    pub fn address_to_write(&self) -> u64 {
        if self.is_sent.swap(false, Relaxed) {
            // If this fails, so does that work.
            _ = self.stream.follow_courier();
        }
        self.address
    }

    /// Sets the bytes from `offset` on.
    pub fn fill(&self, offset: usize, byte: u8) -> Result<()> {
        let (to, size) = (self.address_to_write() + offset as u64, self.size.saturating_sub(offset));
        if size == 0 {
            return Ok(());
        }
        // SAFETY: the range lies in this allocation.
        self.stream.inside(|stream| unsafe { result::memset_d8_async(to, byte, size, stream) })
    }

    pub fn write(&self, source: &[u8]) -> Result<()> {
        assert!(source.len() <= self.size);
        let to = self.address_to_write();
        // SAFETY: the bytes fit.
        unsafe { self.stream.write(to, source) }
    }

    /// The same, while `arrived` gives the lane work on the first bytes.
    pub fn write_in_parts(&self, source: &[u8], arrived: impl FnMut(usize) -> Result<()>) -> Result<()> {
        assert!(source.len() <= self.size);
        // SAFETY: the bytes fit.
        unsafe { self.stream.write_in_parts(self.address_to_write(), source, arrived) }
    }

    pub fn read(&self, offset: usize, target: &mut [u8]) -> Result<()> {
        assert!(offset + target.len() <= self.size);
        // SAFETY: the range lies in this allocation.
        unsafe { self.stream.read(self.address + offset as u64, target) }
    }

    /// Starts to copy all bytes into pinned memory.
    ///
    /// # Safety
    /// `target` must be left alone until the delivery is over.
    pub unsafe fn send(&self, target: &mut [u8]) -> Result<Delivery> {
        assert!(target.len() == self.size);
        self.is_sent.store(true, Relaxed);
        // SAFETY: by the contract. Writing to these bytes, and freeing them, now wait for the courier.
        unsafe { self.stream.send(self.address, target) }
    }

    pub fn copy_from(&self, source: &Self, size: usize) -> Result<()> {
        assert!(size <= self.size.min(source.size));
        let to = self.address_to_write();
        if size == 0 {
            return Ok(());
        }
        // SAFETY: both ranges lie in their allocations, which outlive the stream's work on them.
        self.stream.inside(|stream| unsafe { result::memcpy_dtod_async(to, source.address, size, stream) })
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if self.address == 0 && self.mapped.is_none() {
            return;
        }
        let spare_size = self.spare_size.filter(|_| !self.is_sent.load(Relaxed));
        if spare_size.is_some_and(|size| self.stream.lane().spares.keep(size, self.address)) {
            return;
        }
        let courier = self.is_sent.load(Relaxed).then(|| self.stream.courier_after_lane().ok()).flatten();
        let stream = courier.unwrap_or(self.stream.lane().handle);
        // SAFETY: each block goes back to where it came from. All work on it comes before what is now queued on that
        // stream, and only a pool waits for that by itself.
        _ = self.stream.context.inside(|| unsafe {
            match (self.mapped, self.stream.context.pool) {
                (None, Some(_)) => result::free_async(self.address, stream),
                (None, None) => result::stream::synchronize(stream).and_then(|()| result::free_sync(self.address)),
                (Some(start), _) => result::stream::synchronize(stream).and_then(|()| result::free_host(start as _)),
            }
        });
    }
}

/// Pinned pages cannot be swapped out, so the process pins no more than this.
const PINNED_LIMIT: usize = 8 << 30;

/// The size of each pinned range, by its start.
fn pins() -> MutexGuard<'static, BTreeMap<usize, usize>> {
    static PINS: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());
    PINS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether a card can read these bytes where they are.
pub(super) fn is_pinned(bytes: &[u8]) -> bool {
    let start = bytes.as_ptr() as usize;
    pins().range(..=start).next_back().is_some_and(|(first, size)| start + bytes.len() <= first + size)
}

/// Keeps a range of host memory pinned.
pub(in crate::device) struct Pin {
    context: &'static Context,
    start: usize,
}

impl Pin {
    /// `None` past the limit, or if the driver refuses. Copies then still work, more slowly.
    ///
    /// # Safety
    /// The range must stay mapped until the pin is dropped.
    pub unsafe fn new(stream: &Stream, start: NonNull<u8>, size: usize) -> Option<Self> {
        if pins().values().sum::<usize>() + size > PINNED_LIMIT {
            return None;
        }
        let flags = sys::CU_MEMHOSTREGISTER_PORTABLE | sys::CU_MEMHOSTREGISTER_DEVICEMAP;
        // SAFETY: the caller keeps the range mapped.
        let register = || unsafe { sys::cuMemHostRegister_v2(start.as_ptr().cast(), size, flags) }.result();
        stream.context.inside(register).ok()?;
        pins().insert(start.as_ptr() as usize, size);
        Some(Self { context: stream.context, start: start.as_ptr() as usize })
    }

    /// Where kernels on the card of `stream` find the range, if they can reach it.
    pub fn address_on_card(&self, stream: &Stream) -> Option<u64> {
        let mut address = 0;
        // SAFETY: the range is registered, and the call writes one address.
        let ask = || unsafe { sys::cuMemHostGetDevicePointer_v2(&mut address, self.start as *mut _, 0) }.result();
        stream.context.inside(ask).ok().map(|()| address)
    }
}

impl Drop for Pin {
    fn drop(&mut self) {
        pins().remove(&self.start);
        // SAFETY: `new` registered this range, and it is still mapped.
        let _ = self.context.inside(|| unsafe { sys::cuMemHostUnregister(self.start as *mut _) }.result());
    }
}
