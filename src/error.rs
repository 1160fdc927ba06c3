//! The one error type. Each message is a single line that names the cause.

use std::path::Path;

/// What a fallible Thalweg function returns.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a job gave no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The data or the options make no sense.
    #[error("{0}")]
    Input(String),
    /// The job passes a stated limit.
    #[error("too large: {size} {what}, and the limit is {limit}")]
    TooLarge { what: &'static str, size: u128, limit: u64 },
    /// An allocation failed.
    #[error("out of {place} memory{}", shortfall(*bytes))]
    OutOfMemory { place: &'static str, bytes: usize },
    /// The job does not fit the memory limit, even in bricks. Both sizes are in bytes.
    #[error("the job needs {} of device memory or more, and the memory limit is {}", size_in_words(*needed), size_in_words(*limit))]
    OverLimit { needed: usize, limit: usize },
    /// There is no GPU that this build can use.
    #[error("no usable GPU: {0}")]
    NoGpu(String),
    /// A CUDA call failed.
    #[error("CUDA failed: {0}")]
    Cuda(String),
    /// A file cannot be read or written.
    #[error("{path}: {cause}")]
    File { path: String, cause: String },
    /// The caller's [`Monitor`](crate::progress::Monitor) asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// A fault in Thalweg, such as a caught panic.
    #[error("internal error: {0}")]
    Internal(String),
}

/// A size of 0 is unknown.
fn shortfall(bytes: usize) -> String {
    if bytes == 0 { String::new() } else { format!(": {:.1} MiB more were needed", bytes as f64 / 1048576.0) }
}

/// In GiB, rounded up to three figures.
pub(crate) fn size_in_words(bytes: usize) -> String {
    let gibibytes = bytes.max(1) as f64 / f64::from(1 << 30);
    let decimals = (2.0 - gibibytes.log10().floor()).max(0.0);
    let steps = 10f64.powf(decimals);
    format!("{} GiB", (gibibytes * steps).ceil() / steps)
}

impl Error {
    pub(crate) fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File { path: path.display().to_string(), cause: cause.to_string() }
    }

    /// Leaves code that has no error to return, for the nearest [`catch_panic`].
    pub(crate) fn unwind(self) -> ! {
        std::panic::resume_unwind(Box::new(self))
    }

    /// Whether smaller bricks may succeed where this was the error.
    pub(crate) fn is_of_memory(&self) -> bool {
        matches!(self, Self::OverLimit { .. } | Self::OutOfMemory { .. })
    }

    /// Whether the CPU may succeed where the GPU gave this error.
    pub(crate) fn is_of_the_gpu(&self) -> bool {
        matches!(self, Self::NoGpu(_) | Self::Cuda(_) | Self::OutOfMemory { place: "GPU", .. })
    }
}

/// Returns [`Error::Input`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::Error::Input(format!($($message)*))) };
}
pub(crate) use refuse;

/// `size`, if it fits the signed 32-bit indices that kernels and VTK cell arrays use.
pub(crate) fn fits_index(size: impl Into<u128>, what: &'static str) -> Result<usize> {
    const LIMIT: u64 = i32::MAX as u64 - 1;
    match size.into() {
        size if size <= LIMIT.into() => Ok(size as usize),
        size => Err(Error::TooLarge { what, size, limit: LIMIT }),
    }
}

/// Runs `job`, and turns a panic in it into [`Error::Internal`]. A lack of memory keeps its own error.
pub fn catch_panic<T>(job: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(job)).unwrap_or_else(|payload| {
        let payload = match payload.downcast::<Error>() {
            Ok(error) => return Err(*error),
            Err(other) => other,
        };
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Err(Error::Internal(text.unwrap_or("a panic without a message").to_owned()))
    })
}
