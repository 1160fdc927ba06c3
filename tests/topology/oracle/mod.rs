//! Slow, obvious versions of everything, on cell ids. They share no code with the library.

pub mod cancellation;
mod cells;
mod gradient;
pub mod reduction;
pub mod supplement;
pub mod two_pass;

pub use cells::Cells;
pub use gradient::Gradient;
