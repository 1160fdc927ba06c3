//! Boxes of vertices, and copying between the arrays that cover them.

use std::hash::Hasher;

use rayon::prelude::*;

use crate::device::lists::*;

/// From `low` up to, but not with, `high`.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct Extent {
    pub low: [i64; 3],
    pub high: [i64; 3],
}

impl Extent {
    pub fn new(low: [i64; 3], dims: [usize; 3]) -> Self {
        Self { low, high: [0, 1, 2].map(|axis| low[axis] + dims[axis] as i64) }
    }

    pub fn dims(&self) -> [usize; 3] {
        [0, 1, 2].map(|axis| (self.high[axis] - self.low[axis]) as usize)
    }

    pub fn vertices(&self) -> usize {
        self.dims().iter().product()
    }

    pub fn shared_with(&self, other: &Self) -> Option<Self> {
        let low = [0, 1, 2].map(|axis| self.low[axis].max(other.low[axis]));
        let high = [0, 1, 2].map(|axis| self.high[axis].min(other.high[axis]));
        (0..3).all(|axis| low[axis] < high[axis]).then_some(Self { low, high })
    }

    /// Without so many layers at the start and the end of each axis.
    pub fn peeled(&self, layers: [[usize; 2]; 3]) -> Self {
        let low = [0, 1, 2].map(|axis| self.low[axis] + layers[axis][0] as i64);
        Self { low, high: [0, 1, 2].map(|axis| self.high[axis] - layers[axis][1] as i64) }
    }

    /// Up to six boxes that make up the rest.
    pub fn without(mut self, other: &Self) -> Vec<Self> {
        let Some(shared) = self.shared_with(other) else { return vec![self] };
        let mut rest = Vec::new();
        for axis in 0..3 {
            let (mut before, mut after) = (self, self);
            (before.high[axis], after.low[axis]) = (shared.low[axis], shared.high[axis]);
            (self.low[axis], self.high[axis]) = (shared.low[axis], shared.high[axis]);
            rest.extend([before, after].into_iter().filter(|part| part.vertices() > 0));
        }
        rest
    }

    /// So many boxes along each axis, as even as can be.
    pub fn cut(self, counts: [usize; 3]) -> impl Iterator<Item = Self> {
        let corner = move |at: [usize; 3]| {
            [0, 1, 2].map(|axis| self.low[axis] + (self.dims()[axis] * at[axis] / counts[axis]) as i64)
        };
        let places = (0..counts.iter().product())
            .map(move |n: usize| [n % counts[0], n / counts[0] % counts[1], n / counts[0] / counts[1]]);
        places.map(move |at| Self { low: corner(at), high: corner(at.map(|step| step + 1)) })
    }

    /// Where one of these rows starts in an array that covers a larger box, with values of `width` bytes.
    fn offset(&self, width: usize, frame: &Self, y: usize, z: usize) -> usize {
        let ([x0, y0, z0], [nx, ny, _]) =
            ([0, 1, 2].map(|axis| (self.low[axis] - frame.low[axis]) as usize), frame.dims());
        width * (x0 + nx * (y0 + y + ny * (z0 + z)))
    }

    /// Of the values of these vertices in such an array.
    pub fn hash(&self, width: usize, (source, from): (&[u8], &Self)) -> u64 {
        let ([nx, ny, nz], mut hasher) = (self.dims(), rustc_hash::FxHasher::default());
        (0..ny * nz)
            .for_each(|row| hasher.write(&source[self.offset(width, from, row % ny, row / ny)..][..width * nx]));
        hasher.finish()
    }

    /// Copies them from one such array to another.
    pub fn copy(&self, width: usize, (source, from): (&[u8], &Self), (target, to): (&mut [u8], &Self)) {
        let ([nx, ny, nz], [to_x, to_y, _]) = (self.dims(), to.dims());
        let offset = |frame: &Self, y: usize, z: usize| self.offset(width, frame, y, z);
        start_shared_threads();
        let slices = target[offset(to, 0, 0)..].par_chunks_mut(width * to_x * to_y).take(nz).enumerate();
        // However short a row is, it misses the cache, which takes as long as to copy a kilobyte.
        let grain = |rows: usize| (1 << 16) / (rows * (width * nx).max(1 << 10)) + 1;
        slices.with_min_len(grain(ny)).for_each(|(z, slice)| {
            let rows = slice.par_chunks_mut(width * to_x).take(ny).enumerate().with_min_len(grain(1));
            rows.for_each(|(y, row)| row[..width * nx].copy_from_slice(&source[offset(from, y, z)..][..width * nx]));
        });
    }
}
