//! Arguments of the kernels in `kernels/domain/`, and how other kernels see a domain.

use crate::device::{In, Out, kernels};

kernels![ScanValues, PlaceCells];

#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Unsigned,
    Signed,
    Float,
}

/// A scalar type.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Format {
    pub width: u32,
    pub encoding: Encoding,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct FieldView<'a> {
    pub bytes: In<'a, u8>,
    pub format: Format,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct GridView {
    pub size: [u32; 3],
    /// The index distance between neighbouring vertices.
    pub strides: [u32; 3],
    pub top_axes: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct PlacementView {
    pub start: [f64; 3],
    pub origin: [f64; 3],
    /// Direction times spacing, row by row.
    pub matrix: [f64; 9],
}

/// For each `chunk` of vertices. Lowers the four words that `DeviceField::new` describes.
#[repr(C)]
pub struct ScanValues<'a> {
    pub field: FieldView<'a>,
    pub chunk: u64,
    pub least: Out<'a, u64>,
}

/// For each listed slot: the centre of its cell.
#[repr(C)]
pub struct PlaceCells<'a> {
    pub grid: GridView,
    pub placement: PlacementView,
    /// The bytes of each vertex's three doubles, if they take the place of `placement`.
    pub coordinates: In<'a, u8>,
    pub cells: In<'a, u64>,
    pub points: Out<'a, f64>,
}
