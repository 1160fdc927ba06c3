//! What a field lives on: a grid's cells, its place in space, and the order of its vertices.

mod field;
mod grid;
pub(crate) mod kernels;
mod scalar;

pub use field::Field;
pub(crate) use field::{DeviceField, Extremes};
pub use grid::{Grid, Placement};
pub(crate) use scalar::Gap;
pub use scalar::{Scalar, ScalarType};
