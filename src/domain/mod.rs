//! What a field lives on: the cells of a grid or a mesh, their place in space, and the order of their vertices.

mod cells;
mod field;
mod fingerprint;
mod grid;
pub(crate) mod kernels;
mod mesh;
mod placement;
mod quadrilaterals;
mod scalar;
mod simplices;
mod sparse;
mod values;
pub(crate) mod weld;

pub(crate) use cells::Domain;
pub use field::Field;
pub(crate) use fingerprint::fingerprint;
pub use grid::Grid;
pub use mesh::{Mesh, MeshCells};
pub use placement::Placement;
pub(crate) use placement::{Space, length, pick_points};
pub(crate) use quadrilaterals::are_quadrilaterals;
pub(crate) use scalar::Gap;
pub use scalar::{Scalar, ScalarType};
pub(crate) use values::{Companion, Extremes, Survey, Values};
