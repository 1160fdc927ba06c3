//! Exact Morse-Smale complexes, their simplification, and particle detection and tracking, on a GPU or on CPU
//! threads.
//!
//! Start at [`jobs`]. `docs/architecture.md` is the map: each module below imports only from those after it.
//!
//! ```
//! use thalweg::domain::{Field, Grid};
//! use thalweg::jobs::{ComplexOptions, Engine};
//! use thalweg::progress::Unwatched;
//!
//! let values = [1.0, 5.0, 0.0, 4.0, 2.0];
//! let field = Field::new("height", Grid::new([5, 1, 1])?, &values)?;
//! let result = Engine::default().complex(&field, &ComplexOptions::default(), &mut Unwatched)?;
//! assert_eq!(result.summary.critical, [3, 2, 0, 0]);
//! # Ok::<(), thalweg::Error>(())
//! ```

mod ffi;

pub mod io;

pub mod jobs;

pub mod tracking;

pub mod detection;

pub mod bricks;

pub mod persistence;

pub mod morse;

pub mod output;

pub mod domain;

pub mod progress;

pub mod team;

pub mod device;

mod error;

pub use error::{Error, Result, catch_panic};
