//! The two label volumes, and what follows from them: the sizes of manifolds, and the Morse-Smale cells.

use super::critical::CriticalPoints;
use super::extrema::Extremum;
use super::kernels::{CountLabels, GatherPairs, LabelPairs, MarkNewPairs, RankPairs};
use crate::Result;
use crate::device::{Buffer, Device, IndexSet, bits_below};
use crate::domain::Grid;

pub(crate) struct Segmentation {
    /// For each vertex, the rank of its minimum, or -1 at a hole.
    pub descending: Buffer<i32>,
    /// For each vertex, the rank of its maximum, or -1.
    pub ascending: Buffer<i32>,
}

impl Segmentation {
    /// For each critical point, how many vertices carry its label. A saddle has none.
    pub fn manifold_sizes(&self, device: &Device, points: &CriticalPoints) -> Result<Buffer<i32>> {
        let mut sizes = device.zeros(points.len())?;
        // A lone vertex is its own minimum and maximum, and is counted once.
        let kinds = [(&self.descending, 0), (&self.ascending, points.dimension)];
        for (labels, index) in kinds.into_iter().take(1 + points.dimension) {
            count_labels(device, labels, points.starts[index].into(), &mut sizes)?;
        }
        Ok(sizes)
    }

    /// For each vertex, the rank of its pair of labels among the pairs that occur, by minimum and then by maximum.
    pub fn morse_smale_ids(&self, device: &Device, grid: Grid, points: &CriticalPoints) -> Result<Buffer<i32>> {
        let extrema = Extremum::BOTH.map(|kind| points.extrema(kind).len() as u64);
        self.rank_pairs(device, extrema, &self.distinct_pairs(device, grid, extrema)?)
    }

    /// The pairs of labels that occur, given the numbers of minima and maxima.
    pub fn distinct_pairs(&self, device: &Device, grid: Grid, extrema: [u64; 2]) -> Result<Buffer<u64>> {
        let (pairs, [nx, ny, _]) = (self.pairs(extrema), grid.dims().map(|size| size as u64));
        let samples = IndexSet::select(device, grid.vertices(), |n, words| {
            device.launch(n, MarkNewPairs { pairs, row: nx, slice: nx * ny, words })
        })?;
        let mut samples = samples.members(device)?;
        device.launch(samples.len(), GatherPairs { pairs, vertices: samples.write() })?;
        device.distinct(samples, bits_below(extrema[0] * (extrema[1] + 1) + 1))
    }

    pub fn rank_pairs(&self, device: &Device, extrema: [u64; 2], distinct: &Buffer<u64>) -> Result<Buffer<i32>> {
        let (pairs, count) = (self.pairs(extrema), self.descending.len());
        let (mut ids, chunk) = (device.alloc(count)?, device.tuned(4, 4096));
        let rank = RankPairs { pairs, distinct: distinct.read(), chunk: chunk as u64, ids: ids.write() };
        device.launch(count.div_ceil(chunk), rank)?;
        Ok(ids)
    }

    fn pairs(&self, [minima, maxima]: [u64; 2]) -> LabelPairs<'_> {
        let (descending, ascending) = (self.descending.read(), self.ascending.read());
        LabelPairs { descending, ascending, minima: minima as u32, maxima }
    }
}

/// Adds to `sizes` how often each label occurs. Label 0 is counted at `first`.
pub(crate) fn count_labels(device: &Device, labels: &Buffer<i32>, first: u64, sizes: &mut Buffer<i32>) -> Result<()> {
    let chunk = device.tuned(64, 1 << 14);
    let count = CountLabels { labels: labels.read(), chunk: chunk as u64, first, sizes: sizes.write() };
    device.launch(labels.len().div_ceil(chunk), count)
}
