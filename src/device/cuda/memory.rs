//! GPU allocations, copies, and pinned host pages.

use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cudarc::driver::{result, sys};
use rayon::prelude::*;

use super::{Context, Stream};
use crate::device::HostBytes;
use crate::{Error, Result};

/// Bytes on the GPU, which are freed only after the stream's work on them.
pub(in crate::device) struct Allocation {
    pub(super) stream: Arc<Stream>,
    address: sys::CUdeviceptr,
    size: usize,
    /// Where the host sees the bytes, if they are its own.
    mapped: Option<usize>,
}

impl Allocation {
    pub fn new(stream: &Arc<Stream>, size: usize) -> Result<Self> {
        // SAFETY: the pool and the stream are alive. CUDA refuses a size of zero.
        let address = stream.inside(|handle| unsafe {
            match stream.context.pool {
                Some(pool) => result::mem_pool::alloc_async(pool, size.max(1), handle),
                None => result::malloc_sync(size.max(1)),
            }
        });
        match address {
            Err(Error::OutOfMemory { place, .. }) => Err(Error::OutOfMemory { place, bytes: size }),
            address => Ok(Self { stream: stream.clone(), address: address?, size, mapped: None }),
        }
    }

    /// Host memory that kernels reach over the bus.
    pub fn in_host_memory(stream: &Arc<Stream>, size: usize) -> Result<Self> {
        // SAFETY: the context is current, and `drop` frees the block.
        let start = stream.inside(|_| unsafe { result::malloc_host(size.max(1), sys::CU_MEMHOSTALLOC_DEVICEMAP) });
        // Unless the card has died, which the stream then reports, the host has too little to pin.
        let start =
            start.or_else(|_| stream.synchronize().and(Err(Error::OutOfMemory { place: "host", bytes: size })))?;
        let mut allocation = Self { stream: stream.clone(), address: 0, size, mapped: Some(start as usize) };
        // SAFETY: the block was just mapped, and the call writes one address.
        stream.inside(|_| unsafe { sys::cuMemHostGetDevicePointer_v2(&mut allocation.address, start, 0) }.result())?;
        Ok(allocation)
    }

    pub fn address(&self) -> u64 {
        self.address
    }

    /// Sets the bytes from `offset` on.
    pub fn fill(&self, offset: usize, byte: u8) -> Result<()> {
        assert!(offset <= self.size);
        // SAFETY: the range lies in this allocation.
        self.stream.inside(|stream| unsafe {
            result::memset_d8_async(self.address + offset as u64, byte, self.size - offset, stream)
        })
    }

    pub fn write(&self, source: &[u8]) -> Result<()> {
        assert!(source.len() <= self.size);
        // SAFETY: the bytes fit, and the copy is over before the borrow of `source` is.
        self.stream.inside(|stream| unsafe { result::memcpy_htod_async(self.address, source, stream) })?;
        self.stream.synchronize()
    }

    /// Like `write`, for pageable memory. The driver would stage that on one thread. Here all threads fill one half of
    /// a pinned block while the other half travels.
    pub fn write_staged(&self, source: &[u8]) -> Result<()> {
        const SHARE: usize = 256 << 10;
        if source.len() < 8 * SHARE {
            return self.write(source);
        }
        assert!(source.len() <= self.size);
        let step = (source.len() / 4).min(64 * SHARE);
        let mut staging = HostBytes::new(2 * step)?;
        staging.pin(&self.stream);
        let queued = source.chunks(step).enumerate().try_for_each(|(n, piece)| {
            let half = &mut staging[n % 2 * step..][..piece.len()];
            half.par_chunks_mut(SHARE).zip(piece.par_chunks(SHARE)).for_each(|(to, from)| to.copy_from_slice(from));
            self.stream.synchronize()?;
            let address = self.address + (n * step) as u64;
            // SAFETY: the range lies in this allocation. The stream is synchronised before `half` is written or freed.
            self.stream.inside(|stream| unsafe { result::memcpy_htod_async(address, half, stream) })
        });
        self.stream.synchronize().and(queued)
    }

    pub fn read(&self, offset: usize, target: &mut [u8]) -> Result<()> {
        assert!(offset + target.len() <= self.size);
        let from = self.address + offset as u64;
        // SAFETY: the range lies in this allocation, and the copy is over before the borrow of `target` is.
        self.stream.inside(|stream| unsafe { result::memcpy_dtoh_async(target, from, stream) })?;
        self.stream.synchronize()
    }

    pub fn copy_from(&self, source: &Self, size: usize) -> Result<()> {
        assert!(size <= self.size.min(source.size));
        // SAFETY: both ranges lie in their allocations, which outlive the stream's work on them.
        self.stream.inside(|stream| unsafe { result::memcpy_dtod_async(self.address, source.address, size, stream) })
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: each block goes back to where it came from. All work on it is already queued on this stream, and
        // only a pool waits for that by itself.
        let _ = self.stream.inside(|stream| unsafe {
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
static PINNED: AtomicUsize = AtomicUsize::new(0);

/// Keeps a range of host memory pinned.
pub(in crate::device) struct Pin {
    context: &'static Context,
    start: usize,
    size: usize,
}

impl Pin {
    /// `None` past the limit, or if the driver refuses. Copies then still work, more slowly.
    ///
    /// # Safety
    /// The range must stay mapped until the pin is dropped.
    pub unsafe fn new(stream: &Stream, start: NonNull<u8>, size: usize) -> Option<Self> {
        if PINNED.load(Relaxed) + size > PINNED_LIMIT {
            return None;
        }
        // SAFETY: the caller keeps the range mapped.
        stream.inside(|_| unsafe { sys::cuMemHostRegister_v2(start.as_ptr().cast(), size, 0) }.result()).ok()?;
        PINNED.fetch_add(size, Relaxed);
        Some(Self { context: stream.context, start: start.as_ptr() as usize, size })
    }
}

impl Drop for Pin {
    fn drop(&mut self) {
        PINNED.fetch_sub(self.size, Relaxed);
        // SAFETY: `new` registered this range, and it is still mapped.
        let _ = self.context.inside(|| unsafe { sys::cuMemHostUnregister(self.start as *mut _) }.result());
    }
}
