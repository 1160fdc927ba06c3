//! Values on the vertices of a grid.
//!
//! Vertices are ordered by value, compared in the values' own type with -0.0 equal to 0.0, and then by index.

use super::kernels::{FieldView, ScanValues};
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
    coordinates: &'a [f64],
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
        Ok(Self { name, grid, placement: Placement::default(), coordinates: &[], scalar, bytes })
    }

    /// The same values at another place in space.
    pub fn placed(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }

    /// The same values on a bent grid, with three coordinates for each vertex.
    pub fn bent(self, coordinates: &'a [f64]) -> Result<Self> {
        if coordinates.len() != 3 * self.grid.vertices() {
            refuse!("the grid has {} points, but its size calls for {}", coordinates.len() / 3, self.grid.vertices());
        }
        Ok(Self { coordinates, ..self })
    }

    /// Empty unless the grid is bent.
    pub(crate) fn coordinates(&self) -> &'a [f64] {
        self.coordinates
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
        DeviceField::new(device, self.grid, self.scalar, device.lend(self.bytes)?, self.name)
    }
}

/// The extremes of a field, as the bits of its values.
#[derive(Clone, Copy)]
pub(crate) struct Extremes {
    /// The lowest and highest finite values; zeros if there are none.
    pub finite: [u64; 2],
    pub highest: u64,
}

/// A field without NaN that kernels can read.
pub(crate) struct DeviceField<'a> {
    pub grid: Grid,
    pub scalar: ScalarType,
    pub extremes: Extremes,
    bytes: Lent<'a>,
}

impl<'a> DeviceField<'a> {
    pub fn new(device: &Device, grid: Grid, scalar: ScalarType, bytes: Lent<'a>, name: &str) -> Result<Self> {
        // The first NaN, the lowest finite key, and the complements of the highest finite key and the highest key.
        let mut least = device.all_ones::<u64>(4)?;
        let (field, chunk) = (FieldView { bytes: bytes.read(), format: scalar.format() }, device.tuned(64, 4096));
        device
            .launch(grid.vertices().div_ceil(chunk), ScanValues { field, chunk: chunk as u64, least: least.write() })?;
        let least = least.to_vec()?;
        if least[0] != u64::MAX {
            refuse!("array {name:?} is NaN at point {}; replace NaN with a number first", least[0]);
        }
        let finite =
            if least[1] <= !least[2] { [least[1], !least[2]].map(|key| scalar.bits_of_key(key)) } else { [0; 2] };
        Ok(Self { grid, scalar, extremes: Extremes { finite, highest: scalar.bits_of_key(!least[3]) }, bytes })
    }

    pub fn view(&self) -> FieldView<'_> {
        FieldView { bytes: self.bytes.read(), format: self.scalar.format() }
    }
}
