//! An image as a cubical complex with values on its vertices.
//!
//! A cell's public id is its index in the grid of `2n - 1` cells along each axis, x fastest. Kernels use its *slot*
//! instead, which needs no division: `8 * lowest vertex + axes`, where bit `a` of `axes` says that the cell extends
//! along axis `a`. A periodic axis has `2n` cells, the last of which joins its last vertex to its first.

use super::kernels::GridView;
use crate::device::{Device, bits_below};
use crate::error::{fits_index, refuse};
use crate::{Error, Result};

const MOST_VERTICES: u64 = 1 << 40;

/// The size of an image, in vertices. An axis of size 1 is flat.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Grid {
    dims: [usize; 3],
    periodic: [bool; 3],
}

impl Grid {
    /// Refuses a grid with no vertices, with more than 2^40, or with 2^31 - 1 or more in a slice of x and y or along z.
    pub fn new(dims: [usize; 3]) -> Result<Self> {
        if dims.contains(&0) {
            refuse!("the image has no points");
        }
        let size = dims.iter().fold(1u128, |count, &size| count.saturating_mul(size as u128));
        if size > MOST_VERTICES.into() {
            return Err(Error::TooLarge { what: "points in the image", size, limit: MOST_VERTICES });
        }
        fits_index((dims[0] * dims[1]).max(dims[2]) as u64, "points in a slice of the image, or across its slices")?;
        Ok(Self { dims, periodic: [false; 3] })
    }

    /// The same grid, closed on itself along these axes. A flat axis is never periodic.
    pub(crate) fn wrapped(self, axes: [bool; 3]) -> Self {
        Self { periodic: [0, 1, 2].map(|axis| axes[axis] && self.dims[axis] > 1), ..self }
    }

    /// Which axes close on themselves.
    pub fn periodic(self) -> [bool; 3] {
        self.periodic
    }

    pub(crate) fn has_seams(self) -> bool {
        self.periodic != [false; 3]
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

    /// How many bits hold the index of a vertex.
    pub(crate) fn vertex_bits(self) -> u32 {
        bits_below(self.vertices() as u64).max(1)
    }

    /// The number of cells along each axis.
    pub(crate) fn cells(self) -> [u64; 3] {
        [0, 1, 2].map(|axis| 2 * self.dims[axis] as u64 - u64::from(!self.periodic[axis]))
    }

    /// The id of the cell in a slot.
    pub(crate) fn id_of(self, slot: u64) -> u64 {
        let ([nx, ny, _], [cx, cy, _], vertex) = (self.dims.map(|size| size as u64), self.cells(), slot / 8);
        let doubled = |axis: u64, coordinate: u64| 2 * coordinate + (slot >> axis & 1);
        doubled(0, vertex % nx) + cx * (doubled(1, vertex / nx % ny) + cy * doubled(2, vertex / (nx * ny)))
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
        let periodic = (0..3).map(|axis| u32::from(self.periodic[axis]) << axis).sum();
        GridView { size, strides: [1, size[0], size[0] * size[1]], top_axes: self.top_axes(), periodic }
    }
}
