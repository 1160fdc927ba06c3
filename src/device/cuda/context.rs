//! Finding a GPU, and what all streams share: its context, the loaded kernels and a memory pool.

use std::collections::HashMap;
use std::ffi::CString;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};

use cudarc::driver::sys::CUdevice_attribute as Attribute;
use cudarc::driver::{result, sys};

use super::describe;
use crate::{Error, Result};

#[repr(C, align(16))]
struct Aligned<T: ?Sized>(T);

/// A fatbin, and the kernels in it.
type Module = (&'static Aligned<[u8]>, &'static [&'static str]);

#[cfg(cuda)]
static MODULES: &[Module] = include!(concat!(env!("OUT_DIR"), "/modules.rs"));
#[cfg(not(cuda))]
static MODULES: &[Module] = &[];

/// A visible CUDA device.
#[derive(Debug, Clone)]
pub struct GpuInfo {
    /// The model.
    pub name: String,
    /// All of its memory, in bytes.
    pub memory: usize,
    /// Major and minor compute capability.
    pub capability: (i32, i32),
}

static PREFERRED: AtomicUsize = AtomicUsize::new(0);

/// Unless the process has a GPU already, it will take this one of those that it sees, counting round and round.
pub(crate) fn prefer_gpu(number: usize) {
    PREFERRED.store(number, SeqCst);
}

/// The visible CUDA devices, of which a process on its own uses the first; or the reason that there are none.
pub fn list_gpus() -> Result<Vec<GpuInfo>> {
    (0..start_driver()?).map(gpu_info).collect()
}

/// Returns the number of devices, which is at least one.
fn start_driver() -> Result<i32> {
    let missing = |reason: &str| Err(Error::NoGpu(reason.into()));
    if MODULES.is_empty() {
        return missing("this build has no CUDA code; build again with nvcc on the PATH");
    }
    // SAFETY: this only tries to load the driver library. Every other cudarc call panics without it.
    if !unsafe { sys::is_culib_present() } {
        return missing("no NVIDIA driver is installed");
    }
    let mut version = 0;
    // SAFETY: the call writes one integer.
    unsafe { sys::cuDriverGetVersion(&mut version) };
    if (1..12000).contains(&version) {
        return missing("the NVIDIA driver is older than CUDA 12");
    }
    match result::init().and_then(|()| result::device::get_count()) {
        Ok(0) => missing("no CUDA device is visible"),
        Ok(count) => Ok(count),
        Err(error) => missing(&describe(error)),
    }
}

fn gpu_info(ordinal: i32) -> Result<GpuInfo> {
    let device = result::device::get(ordinal)?;
    // SAFETY: `device` comes from the driver.
    unsafe {
        let major = result::device::get_attribute(device, Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
        let minor = result::device::get_attribute(device, Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        let (name, memory) = (result::device::get_name(device)?, result::device::total_mem(device)?);
        Ok(GpuInfo { name, memory, capability: (major, minor) })
    }
}

/// Starting CUDA takes longer than most jobs, so the context stays until the process ends.
pub(super) struct Context {
    pub name: String,
    pub pool: sys::CUmemoryPool,
    handle: sys::CUcontext,
    /// In the order of `MODULES`.
    modules: Vec<sys::CUmodule>,
    functions: Mutex<HashMap<&'static str, sys::CUfunction>>,
    users: AtomicUsize,
}

// SAFETY: the handles are never destroyed, and the driver API is thread-safe.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Context {
    /// A failure is not remembered: a card that is full now may be free later.
    pub fn shared() -> Result<&'static Self> {
        static SHARED: Mutex<Option<&'static Context>> = Mutex::new(None);
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        match *shared {
            Some(context) => Ok(context),
            None => Ok(shared.insert(Box::leak(Box::new(Self::start()?)))),
        }
    }

    fn start() -> Result<Self> {
        let ordinal = (PREFERRED.load(SeqCst) % start_driver()? as usize) as i32;
        let GpuInfo { name, memory, .. } = gpu_info(ordinal)?;
        let device = result::device::get(ordinal)?;
        let unusable = |error| Error::NoGpu(format!("{name}: {}", describe(error)));
        // SAFETY: each handle comes from the call before it, the fatbins are nvcc's, and zero is a valid value for
        // every field of the pool's properties.
        let (handle, modules, pool) = unsafe {
            let handle = result::primary_ctx::retain(device).map_err(unusable)?;
            result::ctx::set_current(handle)?;
            let load = |(fatbin, _): &Module| result::module::load_data(fatbin.0.as_ptr().cast()).map_err(unusable);
            let modules = MODULES.iter().map(load).collect::<Result<_>>()?;
            let mut properties: sys::CUmemPoolProps = std::mem::zeroed();
            properties.allocType = sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED;
            properties.location.type_ = sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE;
            let pool = result::mem_pool::create(&properties).map_err(unusable)?;
            // By default a pool returns its memory at every synchronisation.
            let mut kept = memory as u64 / 2;
            let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
            result::mem_pool::set_attribute(pool, threshold, (&raw mut kept).cast())?;
            (handle, modules, pool)
        };
        Ok(Self { name, pool, handle, modules, functions: Mutex::default(), users: AtomicUsize::new(0) })
    }

    /// Makes the context current on this thread.
    pub fn enter(&self) -> Result<()> {
        // SAFETY: the context is never released.
        Ok(unsafe { result::ctx::set_current(self.handle) }?)
    }

    pub fn function(&self, name: &'static str) -> Result<sys::CUfunction> {
        let mut functions = self.functions.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&function) = functions.get(name) {
            return Ok(function);
        }
        let symbol = CString::new(format!("thalweg_cuda_{name}")).expect("an identifier has no NUL");
        let module = MODULES.iter().position(|(_, kernels)| kernels.contains(&name)).expect("each kernel is in one");
        // SAFETY: the module is never unloaded.
        let function = unsafe { result::module::get_function(self.modules[module], symbol) }?;
        functions.insert(name, function);
        Ok(function)
    }

    pub fn add_user(&self) {
        self.users.fetch_add(1, SeqCst);
    }

    /// The last user to leave returns the pool's memory to the card.
    pub fn remove_user(&self) {
        if self.users.fetch_sub(1, SeqCst) == 1 {
            self.trim();
        }
    }

    pub fn trim(&self) {
        // SAFETY: the pool is never destroyed, and trimming leaves live allocations alone.
        let _ = unsafe { result::mem_pool::trim_to(self.pool, 0) };
    }
}
