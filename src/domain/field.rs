//! Values on the vertices of a grid.
//!
//! Vertices are ordered by value, compared in the values' own type with -0.0 equal to 0.0, and then by index.

use super::kernels::{FieldView, FindNan};
use super::{Grid, Placement, Scalar, ScalarType};
use crate::Result;
use crate::device::{Device, Lent};
use crate::error::refuse;

/// A scalar field in the caller's memory, x fastest.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    name: &'a str,
    grid: Grid,
    placement: Placement,
    scalar: ScalarType,
    bytes: &'a [u8],
}

impl<'a> Field<'a> {
    /// A field with unit spacing at the origin.
    pub fn new<T: Scalar>(name: &'a str, grid: Grid, values: &'a [T]) -> Result<Self> {
        Self::from_bytes(name, grid, T::TYPE, bytemuck::cast_slice(values))
    }

    /// Like [`new`](Self::new), for values in the machine's byte order whose type is known only at run time.
    pub fn from_bytes(name: &'a str, grid: Grid, scalar: ScalarType, bytes: &'a [u8]) -> Result<Self> {
        let name = if name.is_empty() { "Scalars" } else { name };
        if bytes.len() != grid.vertices() * scalar.width() {
            let (values, points) = (bytes.len() / scalar.width(), grid.vertices());
            refuse!("array {name:?} has {values} values, but the image has {points} points");
        }
        Ok(Self { name, grid, placement: Placement::default(), scalar, bytes })
    }

    /// The same values at another place in space.
    pub fn placed(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }

    /// The array's name.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The grid that carries the values.
    pub fn grid(&self) -> Grid {
        self.grid
    }

    /// Where the grid lies.
    pub fn placement(&self) -> Placement {
        self.placement
    }

    /// The values' type.
    pub fn scalar(&self) -> ScalarType {
        self.scalar
    }

    /// The values.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// Makes the values readable by kernels. NaN has no place in the order, so it is refused here.
    pub(crate) fn on(&self, device: &Device) -> Result<DeviceField<'a>> {
        let field = DeviceField { grid: self.grid, scalar: self.scalar, bytes: device.lend(self.bytes)? };
        if self.scalar.is_float() {
            let mut first = device.all_ones::<u64>(1)?;
            device.launch(self.grid.vertices(), FindNan { field: field.view(), first: first.write() })?;
            let point = first.get(0)?;
            if point != u64::MAX {
                refuse!("array {:?} is NaN at point {point}; replace NaN with a number first", self.name);
            }
        }
        Ok(field)
    }
}

/// A field without NaN that kernels can read.
pub(crate) struct DeviceField<'a> {
    pub grid: Grid,
    pub scalar: ScalarType,
    bytes: Lent<'a>,
}

impl DeviceField<'_> {
    pub fn view(&self) -> FieldView<'_> {
        FieldView { bytes: self.bytes.read(), format: self.scalar.format() }
    }
}
