//! The CUDA back end, on the driver API. The driver is loaded at run time, so the library also loads without one.

mod context;
pub(super) mod cub;
mod memory;

use std::ffi::c_void;

use cudarc::driver::{result, sys};

use super::Kernel;
use crate::{Error, Result};
use context::Context;
pub(crate) use context::prefer_gpu;
pub use context::{GpuInfo, list_gpus};
pub(super) use memory::{Allocation, Pin};

/// Threads in a block. `THALWEG_ENTRY` promises the compiler the same number.
const BLOCK: u32 = 256;

impl From<result::DriverError> for Error {
    fn from(error: result::DriverError) -> Self {
        match error.0 {
            // Streams and kernels need memory too, and the driver does not say how much.
            sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY => Error::OutOfMemory { place: "GPU", bytes: 0 },
            _ => Error::Cuda(describe(error)),
        }
    }
}

fn describe(error: result::DriverError) -> String {
    error.error_string().map_or_else(|_| format!("{:?}", error.0), |text| text.to_string_lossy().into_owned())
}

/// A queue of work on the process's GPU.
pub(super) struct Stream {
    context: &'static Context,
    handle: sys::CUstream,
}

// SAFETY: the driver API is thread-safe, and `enter` makes the context current on whichever thread calls.
unsafe impl Send for Stream {}
// SAFETY: as above.
unsafe impl Sync for Stream {}

impl Stream {
    pub fn new() -> Result<Self> {
        let context = Context::shared()?;
        context.enter()?;
        let handle = result::stream::create(result::stream::StreamKind::NonBlocking)?;
        context.add_user();
        Ok(Self { context, handle })
    }

    pub fn gpu_name(&self) -> &str {
        &self.context.name
    }

    /// The raw stream, ready for use on this thread.
    fn enter(&self) -> Result<sys::CUstream> {
        self.context.enter()?;
        Ok(self.handle)
    }

    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream lives as long as `self`.
        Ok(unsafe { result::stream::synchronize(self.enter()?) }?)
    }

    /// The card's free bytes, once the pool has returned those that it keeps idle.
    pub fn free_memory(&self) -> Result<usize> {
        self.synchronize()?;
        self.context.trim();
        Ok(result::mem_get_info()?.0)
    }

    pub fn launch<K: Kernel>(&self, count: usize, arguments: &K) -> Result<()> {
        let stream = self.enter()?;
        let function = self.context.function(K::NAME)?;
        let blocks = crate::error::fits_index(count.div_ceil(BLOCK as usize) as u64, "thread blocks")? as u32;
        let count = count as u64;
        let mut parameters =
            [(&raw const *arguments).cast::<c_void>(), (&raw const count).cast()].map(<*const _>::cast_mut);
        // SAFETY: the entry takes a `K` and a count, which the driver copies now. The buffers in `K` are freed on this
        // stream, and so outlive the kernel.
        Ok(unsafe { result::launch_kernel(function, (blocks, 1, 1), (BLOCK, 1, 1), 0, stream, &mut parameters) }?)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // At exit the driver may be gone already, and then there is nothing left to release.
        if self.synchronize().is_ok() {
            // SAFETY: every allocation holds its stream, so none is left that would use it.
            let _ = unsafe { result::stream::destroy(self.handle) };
        }
        self.context.remove_user();
    }
}
