//! The two label volumes, and what follows from them: the sizes of manifolds, and the Morse-Smale cells.

use super::critical::CriticalPoints;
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
        let chunk = device.tuned(64, 1 << 14);
        // A lone vertex is its own minimum and maximum, and is counted once.
        let kinds = [(&self.descending, 0), (&self.ascending, points.dimension)];
        for (labels, index) in kinds.into_iter().take(1 + points.dimension) {
            let first = points.starts[index].into();
            let count = CountLabels { labels: labels.read(), chunk: chunk as u64, first, sizes: sizes.write() };
            device.launch(labels.len().div_ceil(chunk), count)?;
        }
        Ok(sizes)
    }

    /// For each vertex, the rank of its pair of labels among the pairs that occur, by minimum and then by maximum.
    pub fn morse_smale_ids(&self, device: &Device, grid: Grid, points: &CriticalPoints) -> Result<Buffer<i32>> {
        let (minima, maxima) = (points.range(0).len() as u64, points.range(points.dimension).len() as u64);
        let pairs = LabelPairs {
            descending: self.descending.read(),
            ascending: self.ascending.read(),
            minima: minima as u32,
            maxima,
        };
        let [nx, ny, _] = grid.dims().map(|size| size as u64);

        let samples = IndexSet::select(device, grid.vertices(), |n, words| {
            device.launch(n, MarkNewPairs { pairs, row: nx, slice: nx * ny, words })
        })?;
        let mut samples = samples.members(device)?;
        device.launch(samples.len(), GatherPairs { pairs, vertices: samples.write() })?;
        let distinct = device.distinct(samples, bits_below(minima * (maxima + 1) + 1))?;

        let (mut ids, chunk) = (device.alloc(grid.vertices())?, device.tuned(4, 4096));
        let rank = RankPairs { pairs, distinct: distinct.read(), chunk: chunk as u64, ids: ids.write() };
        device.launch(grid.vertices().div_ceil(chunk), rank)?;
        Ok(ids)
    }
}
