//! Errors, and facts about the library.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::sync::OnceLock;

use super::c_text;
use crate::device::Device;
use crate::error::refuse;
use crate::{Error, Result, catch_panic};

/// How a call has ended. After any but the first, `thalweg_last_error` has the cause.
#[repr(C)]
pub enum ThalwegStatus {
    Ok,
    /// The data, a file or the settings make no sense, or pass a limit.
    BadInput,
    /// The progress callback has asked to stop.
    Cancelled,
    /// The host, the GPU or MemoryLimit has too little.
    OutOfMemory,
    /// The GPU was asked for, and there is none or it has failed.
    GpuFailed,
    /// A fault in Thalweg.
    InternalError,
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of a call. No panic gets past it.
pub(super) fn guarded(body: impl FnOnce() -> Result<()>) -> ThalwegStatus {
    let Err(error) = catch_panic(body) else { return ThalwegStatus::Ok };
    _ = LAST_ERROR.try_with(|last| last.replace(c_text(error.to_string())));
    match error {
        Error::Input(_) | Error::TooLarge { .. } | Error::File { .. } => ThalwegStatus::BadInput,
        Error::Cancelled => ThalwegStatus::Cancelled,
        Error::OutOfMemory { .. } | Error::OverLimit { .. } => ThalwegStatus::OutOfMemory,
        Error::NoGpu(_) | Error::Cuda(_) => ThalwegStatus::GpuFailed,
        Error::Internal(_) => ThalwegStatus::InternalError,
    }
}

/// A forked process has neither the threads nor the GPU context of its parent, and would wait for them for ever.
pub(super) fn refuse_fork() -> Result<()> {
    static FIRST_USER: OnceLock<u32> = OnceLock::new();
    if *FIRST_USER.get_or_init(std::process::id) != std::process::id() {
        refuse!("this process was forked from one that had used Thalweg; spawn it instead, or fork earlier");
    }
    Ok(())
}

/// The cause of this thread's last failure, in one line. It is valid until the next one.
#[unsafe(no_mangle)]
pub extern "C" fn thalweg_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The library's version, as in "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn thalweg_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Whether the library was built with nvcc. If not, it runs on the CPU alone.
#[unsafe(no_mangle)]
pub extern "C" fn thalweg_has_gpu_code() -> bool {
    cfg!(cuda)
}

/// Succeeds if jobs can run on a GPU.
#[unsafe(no_mangle)]
pub extern "C" fn thalweg_check_gpu() -> ThalwegStatus {
    guarded(|| refuse_fork().and_then(|()| Device::gpu()).map(drop))
}
