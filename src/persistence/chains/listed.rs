//! The arcs that a chain can use, listed from the rows of the path counts.

use super::kernels::{CountUsableArcs, ListUsableArcs, SaddleArcs};
use super::search::Arcs;
use crate::Result;
use crate::device::{Adjacency, Device, In, Pooled};
use crate::error::fits_index;
use crate::morse::path_counts::Rows;

pub(super) struct ListedArcs {
    starts: Pooled<u32>,
    neighbours: Pooled<u32>,
}

impl ListedArcs {
    /// `fates` are those of so many `lower` saddles, and then of the upper ones.
    pub fn new(device: &Device, rows: &Rows, fates: In<u8>, lower: usize) -> Result<Self> {
        let (arcs, upper) = (SaddleArcs { rows: rows.view(), fates, first_upper: lower as u64 }, fates.len() - lower);
        let mut offsets = device.alloc(upper + 1)?;
        device.launch(upper, CountUsableArcs { arcs, offsets: offsets.write() })?;
        let mut keys = device.alloc(fits_index(device.scan(&mut offsets)?, "ends of arcs")?)?;
        device.launch(upper, ListUsableArcs { arcs, offsets: offsets.read(), keys: keys.write() })?;
        let Adjacency { starts, neighbours } = Adjacency::new(device, fates.len(), keys)?;
        Ok(Self { starts: device.fetch(starts)?, neighbours: device.fetch(neighbours)? })
    }
}

impl Arcs for &ListedArcs {
    fn degree(&mut self, node: u32) -> usize {
        self.around(node, 0).len()
    }

    fn around(&mut self, node: u32, _: usize) -> &[u32] {
        &self.neighbours[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }
}
