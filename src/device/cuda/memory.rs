//! GPU allocations, copies, and pinned host pages.

use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cudarc::driver::{result, sys};
use rayon::prelude::*;

use super::{Context, Stream};
use crate::device::HostBytes;
use crate::{Error, Result};

/// Bytes on the GPU, allocated and freed in stream order.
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
        match unsafe { result::mem_pool::alloc_async(stream.context.pool, size.max(1), stream.enter()?) } {
            Ok(address) => Ok(Self { stream: stream.clone(), address, size, mapped: None }),
            Err(result::DriverError(sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => {
                Err(Error::OutOfMemory { place: "GPU", bytes: size })
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Host memory that kernels reach over the bus.
    pub fn in_host_memory(stream: &Arc<Stream>, size: usize) -> Result<Self> {
        stream.enter()?;
        // SAFETY: the context is current, and `drop` frees the block.
        let start = unsafe { result::malloc_host(size.max(1), sys::CU_MEMHOSTALLOC_DEVICEMAP) };
        let start = start.map_err(|_| Error::OutOfMemory { place: "host", bytes: size })?;
        let mut allocation = Self { stream: stream.clone(), address: 0, size, mapped: Some(start as usize) };
        // SAFETY: the block was just mapped, and the call writes one address.
        unsafe { sys::cuMemHostGetDevicePointer_v2(&mut allocation.address, start, 0) }.result()?;
        Ok(allocation)
    }

    pub fn address(&self) -> u64 {
        self.address
    }

    /// Sets the bytes from `offset` on.
    pub fn fill(&self, offset: usize, byte: u8) -> Result<()> {
        assert!(offset <= self.size);
        // SAFETY: the range lies in this allocation.
        Ok(unsafe {
            result::memset_d8_async(self.address + offset as u64, byte, self.size - offset, self.stream.enter()?)
        }?)
    }

    pub fn write(&self, source: &[u8]) -> Result<()> {
        assert!(source.len() <= self.size);
        // SAFETY: the bytes fit, and the copy is over before the borrow of `source` is.
        unsafe { result::memcpy_htod_async(self.address, source, self.stream.enter()?) }?;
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
            // SAFETY: the range lies in this allocation. The stream is synchronised before `half` is written or freed.
            Ok(unsafe { result::memcpy_htod_async(self.address + (n * step) as u64, half, self.stream.enter()?) }?)
        });
        self.stream.synchronize().and(queued)
    }

    pub fn read(&self, offset: usize, target: &mut [u8]) -> Result<()> {
        assert!(offset + target.len() <= self.size);
        // SAFETY: the range lies in this allocation, and the copy is over before the borrow of `target` is.
        unsafe { result::memcpy_dtoh_async(target, self.address + offset as u64, self.stream.enter()?) }?;
        self.stream.synchronize()
    }

    pub fn copy_from(&self, source: &Self, size: usize) -> Result<()> {
        assert!(size <= self.size.min(source.size));
        // SAFETY: both ranges lie in their allocations, which are freed in stream order.
        Ok(unsafe { result::memcpy_dtod_async(self.address, source.address, size, self.stream.enter()?) }?)
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Some(start) = self.mapped {
            // SAFETY: the block came from `in_host_memory`, and the stream has finished all work on it.
            let _ = self.stream.synchronize().map(|()| unsafe { result::free_host(start as *mut _) });
        } else if let Ok(stream) = self.stream.enter() {
            // SAFETY: the address came from `new`, and all work on it is already queued on this stream.
            let _ = unsafe { result::free_async(self.address, stream) };
        }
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
        stream.enter().ok()?;
        // SAFETY: the caller keeps the range mapped.
        unsafe { sys::cuMemHostRegister_v2(start.as_ptr().cast(), size, 0) }.result().ok()?;
        PINNED.fetch_add(size, Relaxed);
        Some(Self { context: stream.context, start: start.as_ptr() as usize, size })
    }
}

impl Drop for Pin {
    fn drop(&mut self) {
        PINNED.fetch_sub(self.size, Relaxed);
        if self.context.enter().is_ok() {
            // SAFETY: `new` registered this range, and it is still mapped.
            unsafe { sys::cuMemHostUnregister(self.start as *mut _) };
        }
    }
}
