//! Slow, obvious versions of everything, on cell ids. They share no code with the library.

mod cubical;
mod gradient;
pub mod supplement;
pub mod two_pass;

pub use cubical::Cubical;
pub use gradient::Gradient;
