//! What all streams share: the card's context, the loaded kernels and a memory pool.

use std::collections::HashMap;
use std::ffi::CString;
use std::io::Write;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, Once, OnceLock, PoisonError};

use cudarc::driver::result::{self, DriverError};
use cudarc::driver::sys;

use super::GpuInfo;
use super::cards::Card;
use super::code::{CODE, how_to_build_for};
use super::faults::{check_alive, explain_card};
use crate::{Error, Result};

pub(super) type DriverResult<T> = std::result::Result<T, DriverError>;

/// The card's primary context, which the CUDA runtime takes too: that of CUB, and that of any other library.
///
/// Starting CUDA takes longer than most jobs, so one that has started stays until the process ends.
pub(super) struct Context {
    pub name: String,
    /// A virtual GPU may have none.
    pub pool: Option<sys::CUmemoryPool>,
    card: sys::CUdevice,
    handle: sys::CUcontext,
    /// In the order of those in `CODE`.
    modules: Vec<sys::CUmodule>,
    functions: Mutex<HashMap<&'static str, sys::CUfunction>>,
    users: AtomicUsize,
}

// SAFETY: the handles live as long as the context, and the driver API is thread-safe.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

/// The context, or why there will never be one.
static SHARED: OnceLock<std::result::Result<Context, String>> = OnceLock::new();

impl Context {
    /// A card that is full or taken may be free later, so it is tried again. One that refuses the kernels is not,
    /// because each try would make a context.
    pub fn shared() -> Result<&'static Self> {
        static STARTING: Mutex<()> = Mutex::new(());
        check_alive()?;
        let _alone = STARTING.lock().unwrap_or_else(PoisonError::into_inner);
        let outcome = match SHARED.get() {
            Some(outcome) => outcome,
            None => {
                let card = Card::chosen()?;
                let explain = |error| explain_card(&card.info, error);
                let context = Self::retain(&card).map_err(|error| Error::NoGpu(explain(error)))?;
                match context.furnished(&card) {
                    Err(error @ DriverError(sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => {
                        return Err(Error::NoGpu(explain(error)));
                    }
                    outcome => SHARED.get_or_init(|| outcome.map_err(explain)),
                }
            }
        };
        outcome.as_ref().map_err(|reason| Error::NoGpu(reason.clone()))
    }

    /// Whether the next call of `shared` has the driver compile the kernels.
    pub fn must_compile() -> bool {
        SHARED.get().is_none() && Card::chosen().is_ok_and(|card| card.must_compile())
    }

    fn retain(card: &Card) -> DriverResult<Self> {
        Ok(Self {
            name: card.info.name.clone(),
            pool: None,
            card: card.handle,
            // SAFETY: the card's handle comes from the driver, and `drop` releases the context.
            handle: unsafe { result::primary_ctx::retain(card.handle) }?,
            modules: Vec::new(),
            functions: Mutex::default(),
            users: AtomicUsize::new(0),
        })
    }

    /// Loads the kernels, and makes the pool.
    fn furnished(mut self, card: &Card) -> DriverResult<Self> {
        if card.must_compile() {
            announce_compiling(&card.info);
        }
        for (fatbin, _) in CODE.modules {
            // SAFETY: the fatbins are nvcc's.
            let module = self.inside(|| unsafe { result::module::load_data(fatbin.0.as_ptr().cast()) })?;
            self.modules.push(module);
        }
        let has_pools = sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED;
        // SAFETY: the handles come from the driver, and zero is a valid value for each of the pool's properties.
        unsafe {
            if result::device::get_attribute(card.handle, has_pools)? != 0 {
                let mut properties: sys::CUmemPoolProps = std::mem::zeroed();
                properties.allocType = sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED;
                properties.location.type_ = sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE;
                properties.location.id = card.ordinal;
                let pool = *self.pool.insert(self.inside(|| result::mem_pool::create(&properties))?);
                // By default a pool returns its memory at every synchronisation.
                let mut kept = card.info.memory as u64 / 2;
                let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
                self.inside(|| result::mem_pool::set_attribute(pool, threshold, (&raw mut kept).cast()))?;
            }
        }
        Ok(self)
    }

    /// Makes the context current on this thread for just these calls. The caller of the library may have its own, on
    /// another card, and must find that in every callback and after every call.
    pub fn inside<T>(&self, calls: impl FnOnce() -> DriverResult<T>) -> DriverResult<T> {
        struct Leave;
        impl Drop for Leave {
            fn drop(&mut self) {
                // SAFETY: this pops what was pushed below, and writes one handle.
                unsafe { sys::cuCtxPopCurrent_v2(&mut null_mut()) };
            }
        }
        // SAFETY: the context is retained for as long as `self` lives.
        unsafe { sys::cuCtxPushCurrent_v2(self.handle) }.result()?;
        let _leave = Leave;
        calls()
    }

    pub fn function(&self, name: &'static str) -> Result<sys::CUfunction> {
        let mut functions = self.functions.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&function) = functions.get(name) {
            return Ok(function);
        }
        let symbol = CString::new(format!("thalweg_cuda_{name}")).expect("an identifier has no NUL");
        let module = CODE.modules.iter().position(|(_, kernels)| kernels.contains(&name));
        let module = self.modules[module.expect("each kernel is in one")];
        // SAFETY: the module is loaded for as long as `self` lives.
        let function = self.inside(|| unsafe { result::module::get_function(module, symbol) })?;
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
        if let Some(pool) = self.pool {
            // SAFETY: the pool lives as long as `self`, and trimming leaves live allocations alone.
            let _ = self.inside(|| unsafe { result::mem_pool::trim_to(pool, 0) });
        }
    }
}

/// Only after a failed start. Others may hold the same context, so releasing it does not free what is in it.
impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: nothing has used these handles, and none is used again.
        unsafe {
            let _ = self.pool.map(|pool| self.inside(|| result::mem_pool::destroy(pool)));
            self.modules.iter().for_each(|&module| _ = self.inside(|| result::module::unload(module)));
            let _ = result::primary_ctx::release(self.card);
        }
    }
}

/// This is no `log` record, because a library's caller gets those only when the job is over.
fn announce_compiling(card: &GpuInfo) {
    static ANNOUNCED: Once = Once::new();
    ANNOUNCED.call_once(|| {
        let (name, build) = (&card.name, how_to_build_for(card.capability));
        let note = format!("the driver compiles the kernels for {name}, which may take a minute the first time");
        let _ = writeln!(std::io::stderr(), "thalweg: {note}; to avoid that, {build}");
    });
}
