//! An image as a cubical complex with values on its vertices.
//!
//! A cell's public id is its index in the grid of `2n - 1` cells along each axis, x fastest. Kernels use its *slot*
//! instead, which needs no division: `8 * lowest vertex + axes`, where bit `a` of `axes` says that the cell extends
//! along axis `a`.

use super::kernels::{GridView, PlacementView};
use crate::Result;
use crate::device::Device;
use crate::error::{fits_index, refuse};

/// The size of an image, in vertices. An axis of size 1 is flat.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Grid {
    dims: [usize; 3],
}

impl Grid {
    /// Refuses a grid with no vertices, or with 2^31 - 1 or more.
    pub fn new(dims: [usize; 3]) -> Result<Self> {
        if dims.contains(&0) {
            refuse!("the image has no points");
        }
        fits_index(dims.iter().fold(1u128, |count, &size| count.saturating_mul(size as u128)), "points in the image")?;
        Ok(Self { dims })
    }

    /// Vertices along x, y and z.
    pub fn dims(self) -> [usize; 3] {
        self.dims
    }

    /// The number of vertices.
    pub fn vertices(self) -> usize {
        self.dims.iter().product()
    }

    /// The number of axes that are not flat.
    pub fn dimension(self) -> usize {
        self.top_axes().count_ones() as usize
    }

    /// One more than the largest cell id.
    pub(crate) fn cells(self) -> u64 {
        self.dims.iter().map(|&size| 2 * size as u64 - 1).product()
    }

    /// One more than the largest slot.
    pub(crate) fn slots(self) -> usize {
        8 * self.vertices()
    }

    /// The id of the cell in a slot.
    pub(crate) fn id_of(self, slot: u64) -> u64 {
        let ([nx, ny, _], vertex) = (self.dims.map(|size| size as u64), slot / 8);
        let doubled = |axis: u64, coordinate: u64| 2 * coordinate + (slot >> axis & 1);
        doubled(0, vertex % nx)
            + (2 * nx - 1) * (doubled(1, vertex / nx % ny) + (2 * ny - 1) * doubled(2, vertex / (nx * ny)))
    }

    /// The axes along which the top cells extend.
    pub(crate) fn top_axes(self) -> u32 {
        (0..3).map(|axis| u32::from(self.dims[axis] > 1) << axis).sum()
    }

    /// How many batches of vertices there are. None spans two rows.
    pub(crate) fn batches(self, device: &Device) -> usize {
        let [nx, ny, nz] = self.dims();
        nx.div_ceil(device.batch()) * ny * nz
    }

    pub(crate) fn view(self) -> GridView {
        let size = self.dims.map(|size| size as u32);
        GridView { size, strides: [1, size[0], size[0] * size[1]], top_axes: self.top_axes() }
    }
}

/// Where a grid lies, as in `vtkImageData`: vertex `v` is at `origin + direction * (spacing * (start + v))`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Placement {
    /// The lower corner of the extent.
    pub start: [i32; 3],
    pub origin: [f64; 3],
    pub spacing: [f64; 3],
    /// A 3 x 3 matrix, row by row.
    pub direction: [f64; 9],
}

impl Default for Placement {
    fn default() -> Self {
        let direction = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];
        Self { start: [0; 3], origin: [0.0; 3], spacing: [1.0; 3], direction }
    }
}

impl Placement {
    /// The grid and the lower corner of a VTK extent: first and last x, then y, then z.
    pub fn split_extent(extent: [i32; 6]) -> Result<(Grid, [i32; 3])> {
        let size = |axis: usize| (i64::from(extent[2 * axis + 1]) - i64::from(extent[2 * axis]) + 1).max(0) as usize;
        Ok((Grid::new([0, 1, 2].map(size))?, [extent[0], extent[2], extent[4]]))
    }

    pub(crate) fn view(&self) -> PlacementView {
        let matrix = std::array::from_fn(|n| self.direction[n] * self.spacing[n % 3]);
        PlacementView { start: self.start.map(f64::from), origin: self.origin, matrix }
    }
}
