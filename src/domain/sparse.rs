//! A grid of which only some vertices are kept, each with the eight cells whose lowest vertex it is.
//!
//! Its slots count the kept vertices, so they are in the order of the whole grid's. A step to any other cell lands on
//! one more vertex after them, which has none.

use super::kernels::{SparseView, TranslateSlots};
use super::{Domain, Grid};
use crate::Result;
use crate::device::lists::*;
use crate::device::{Buffer, Device, In, bits_below};
use crate::error::fits_index;

/// Further from every grid than any walk goes.
const NOWHERE: u64 = 1 << 56;

pub(super) struct Sparse {
    vertices: Buffer<u64>,
    /// The first kept vertex of each run of `2^shift` in the whole grid, and of one run more.
    runs: Buffer<u32>,
    shift: u32,
}

impl Sparse {
    pub fn len(&self) -> usize {
        self.vertices.len()
    }

    pub fn view(&self) -> SparseView<'_> {
        SparseView { vertices: self.vertices.read(), runs: self.runs.read(), shift: self.shift }
    }
}

impl SparseView<'_> {
    pub(super) const NONE: Self = Self { vertices: In::EMPTY, runs: In::EMPTY, shift: 0 };
}

impl Domain {
    /// The `kept` vertices ascend.
    pub fn sparse(device: &Device, grid: Grid, kept: &[u64]) -> Result<Self> {
        let count = fits_index(kept.len() as u64, "points along the separatrices")?;
        let shift = bits_below((grid.vertices() / (count + 1)) as u64);
        let mut runs = filled(0u32, (grid.vertices() >> shift) + 2);
        kept.iter().for_each(|&vertex| runs[(vertex >> shift) as usize + 1] += 1);
        (1..runs.len()).for_each(|n| runs[n] += runs[n - 1]);
        let (vertices, runs) = (device.upload(&joined_up(&[kept, &[NOWHERE]]))?, device.upload(&runs)?);
        Ok(Self { sparse: Some(Sparse { vertices, runs, shift }), ..Self::whole(device, grid)? })
    }

    /// Turns slots of the whole grid into this domain's own.
    pub fn slots_inward(&self, device: &Device, slots: Buffer<u64>) -> Result<Buffer<u64>> {
        self.translate(device, slots, true)
    }

    /// Turns this domain's slots into those of the whole grid.
    pub fn slots_outward(&self, device: &Device, slots: Buffer<u64>) -> Result<Buffer<u64>> {
        self.translate(device, slots, false)
    }

    fn translate(&self, device: &Device, mut slots: Buffer<u64>, inward: bool) -> Result<Buffer<u64>> {
        if let Some(sparse) = &self.sparse {
            device.launch(slots.len(), TranslateSlots { sparse: sparse.view(), inward, slots: slots.write() })?;
        }
        Ok(slots)
    }
}
