//! What a field lives on: a grid's cells, its place in space, and the order of its vertices.

mod field;
mod grid;
pub(crate) mod kernels;
mod scalar;

pub(crate) use field::DeviceField;
pub use field::Field;
pub use grid::{Grid, Placement};
pub use scalar::{Scalar, ScalarType};
