//! The CUDA back end, on the driver API. The driver is loaded at run time, so the library also loads without one.

mod cards;
mod code;
mod context;
pub(super) mod cub;
mod faults;
mod memory;

use std::ffi::c_void;

use cudarc::driver::{result, sys};

use super::{Device, Kernel};
use crate::Result;
pub(crate) use cards::prefer_gpu;
pub use cards::{GpuInfo, list_gpus};
use context::{Context, DriverResult};
pub(super) use memory::{Allocation, Pin};

/// Threads in a block. `THALWEG_ENTRY` promises the compiler the same number.
const BLOCK: u32 = 256;

impl Device {
    /// Whether [`gpu`](Self::gpu) has failed because there is no card to try, rather than one that does not work.
    pub(crate) fn gpu_is_absent() -> bool {
        cards::are_absent()
    }

    /// Whether [`gpu`](Self::gpu) will take long, because the driver must compile the kernels for this card.
    pub(crate) fn gpu_must_compile() -> bool {
        Context::must_compile()
    }

    /// Gives the error that has ended all work on the GPU for this process, if one has.
    pub(crate) fn check_gpu_is_alive() -> Result<()> {
        faults::check_alive()
    }
}

/// A queue of work on the process's GPU.
pub(super) struct Stream {
    context: &'static Context,
    handle: sys::CUstream,
}

// SAFETY: the driver API is thread-safe, and `inside` makes the context current on whichever thread calls.
unsafe impl Send for Stream {}
// SAFETY: as above.
unsafe impl Sync for Stream {}

impl Stream {
    pub fn new() -> Result<Self> {
        let context = Context::shared()?;
        let handle = context.inside(|| result::stream::create(result::stream::StreamKind::NonBlocking))?;
        context.add_user();
        Ok(Self { context, handle })
    }

    pub fn gpu_name(&self) -> &str {
        &self.context.name
    }

    /// Gives the raw stream to calls of the driver, in its context.
    fn inside<T>(&self, calls: impl FnOnce(sys::CUstream) -> DriverResult<T>) -> Result<T> {
        Ok(self.context.inside(|| calls(self.handle))?)
    }

    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream lives as long as `self`.
        self.inside(|stream| unsafe { result::stream::synchronize(stream) })
    }

    /// The card's free bytes, once the pool has returned those that it keeps idle.
    pub fn free_memory(&self) -> Result<usize> {
        self.synchronize()?;
        self.context.trim();
        Ok(self.context.inside(result::mem_get_info)?.0)
    }

    pub fn launch<K: Kernel>(&self, count: usize, arguments: &K) -> Result<()> {
        let function = self.context.function(K::NAME)?;
        let blocks = crate::error::fits_index(count.div_ceil(BLOCK as usize) as u64, "thread blocks")? as u32;
        let count = count as u64;
        let mut parameters =
            [(&raw const *arguments).cast::<c_void>(), (&raw const count).cast()].map(<*const _>::cast_mut);
        // SAFETY: the entry takes a `K` and a count, which the driver copies now. The buffers in `K` are freed on this
        // stream, and so outlive the kernel.
        self.inside(|stream| unsafe {
            result::launch_kernel(function, (blocks, 1, 1), (BLOCK, 1, 1), 0, stream, &mut parameters)
        })
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // At exit the driver may be gone already, and then there is nothing left to release.
        if self.synchronize().is_ok() {
            // SAFETY: every allocation holds its stream, so none is left that would use it.
            let _ = self.inside(|stream| unsafe { result::stream::destroy(stream) });
        }
        self.context.remove_user();
    }
}
