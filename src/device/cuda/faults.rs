//! The driver's errors in words: the cause, and what to do.

use std::sync::OnceLock;

use cudarc::driver::result::DriverError;
use cudarc::driver::sys::CUresult::{self, *};

use super::GpuInfo;
use super::code::how_to_build_for;
use crate::{Error, Result};

/// After one of these, all work on the card fails for as long as the process lives.
const FATAL: [CUresult; 13] = [
    CUDA_ERROR_ECC_UNCORRECTABLE,
    CUDA_ERROR_NVLINK_UNCORRECTABLE,
    CUDA_ERROR_ILLEGAL_ADDRESS,
    CUDA_ERROR_LAUNCH_TIMEOUT,
    CUDA_ERROR_ASSERT,
    CUDA_ERROR_HARDWARE_STACK_ERROR,
    CUDA_ERROR_ILLEGAL_INSTRUCTION,
    CUDA_ERROR_MISALIGNED_ADDRESS,
    CUDA_ERROR_INVALID_ADDRESS_SPACE,
    CUDA_ERROR_INVALID_PC,
    CUDA_ERROR_LAUNCH_FAILED,
    CUDA_ERROR_MPS_CLIENT_TERMINATED,
    CUDA_ERROR_EXTERNAL_DEVICE,
];
const RESTART: &str = "the GPU cannot be used again until this process is restarted";

/// The words for the first fatal error.
static CAUSE_OF_DEATH: OnceLock<String> = OnceLock::new();

/// Gives the fatal error again, if there has been one.
pub(super) fn check_alive() -> Result<()> {
    CAUSE_OF_DEATH.get().map_or(Ok(()), |cause| Err(Error::Cuda(cause.clone())))
}

impl From<DriverError> for Error {
    fn from(error: DriverError) -> Self {
        match error.0 {
            // Streams and kernels need memory too, and the driver does not say how much.
            CUDA_ERROR_OUT_OF_MEMORY => Error::OutOfMemory { place: "GPU", bytes: 0 },
            code if FATAL.contains(&code) => Error::Cuda(CAUSE_OF_DEATH.get_or_init(|| explain_fatal(error)).clone()),
            _ => Error::Cuda(describe(error)),
        }
    }
}

fn describe(error: DriverError) -> String {
    error.error_string().map_or_else(|_| format!("{:?}", error.0), |text| text.to_string_lossy().into_owned())
}

fn explain_fatal(error: DriverError) -> String {
    let hint = match error.0 {
        CUDA_ERROR_LAUNCH_TIMEOUT => " (a card that drives a display has a watchdog; a memory limit shortens launches)",
        _ => "",
    };
    format!("{}{hint}; {RESTART}", describe(error))
}

/// Why the driver does not start.
pub(super) fn explain_driver(error: DriverError) -> String {
    format!("the NVIDIA driver does not start: {}; {}", describe(error), cure_for(error.0))
}

/// Why the kernels do not get onto a card.
pub(super) fn explain_card(card: &GpuInfo, error: DriverError) -> String {
    let GpuInfo { name, capability: capability @ (major, minor), .. } = card;
    let build = how_to_build_for(*capability);
    match error.0 {
        CUDA_ERROR_NO_BINARY_FOR_GPU => {
            format!("{name}: this build has no code for compute capability {major}.{minor}; {build}")
        }
        CUDA_ERROR_UNSUPPORTED_PTX_VERSION | CUDA_ERROR_INVALID_PTX | CUDA_ERROR_INVALID_IMAGE => {
            format!("{name}: {}; update the NVIDIA driver, or {build}", describe(error))
        }
        CUDA_ERROR_JIT_COMPILER_NOT_FOUND | CUDA_ERROR_JIT_COMPILATION_DISABLED => {
            format!("{name}: {}; {build}", describe(error))
        }
        code => format!("{name}: {}; {}", describe(error), cure_for(code)),
    }
}

fn cure_for(code: CUresult) -> &'static str {
    match code {
        CUDA_ERROR_DEVICE_UNAVAILABLE | CUDA_ERROR_INVALID_DEVICE | CUDA_ERROR_CONTEXT_ALREADY_IN_USE => {
            "nvidia-smi shows its compute mode and who has it; wait, or choose another with CUDA_VISIBLE_DEVICES"
        }
        CUDA_ERROR_OUT_OF_MEMORY => "free some of the card's memory, or choose another with CUDA_VISIBLE_DEVICES",
        CUDA_ERROR_SYSTEM_DRIVER_MISMATCH => "restart the machine if the driver was updated, or else install it again",
        CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE => "take CUDA's compat folder off the library path",
        CUDA_ERROR_SYSTEM_NOT_READY => "start the driver's daemons, such as nvidia-fabricmanager",
        CUDA_ERROR_DEVICE_NOT_LICENSED => "give this virtual GPU a licence",
        code if FATAL.contains(&code) => RESTART,
        _ => "see whether nvidia-smi works, and if not, restart the machine or install the driver again",
    }
}
