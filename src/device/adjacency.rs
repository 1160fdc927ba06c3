//! A directed graph as sorted lists of neighbours.

use super::kernels::{AdjacencyView, ListNeighbours};
use super::{Buffer, Device, bits_below};
use crate::Result;
use crate::error::fits_index;

pub(crate) struct Adjacency {
    /// Where each node's neighbours start, and then where the last node's end.
    pub starts: Buffer<u32>,
    pub neighbours: Buffer<u32>,
}

impl Adjacency {
    /// Each key is an arc, with the node that it leaves in its upper half.
    pub fn new(device: &Device, nodes: usize, mut keys: Buffer<u64>) -> Result<Self> {
        let arcs = fits_index(keys.len() as u64, "links in a graph")?;
        device.sort(&mut keys, 32 + bits_below(nodes as u64))?;
        let (mut starts, mut neighbours) = (device.alloc(nodes + 1)?, device.alloc(arcs)?);
        let list = ListNeighbours { keys: keys.read(), starts: starts.write(), neighbours: neighbours.write() };
        device.launch(arcs.max(nodes + 1), list)?;
        Ok(Self { starts, neighbours })
    }

    pub fn view(&self) -> AdjacencyView<'_> {
        AdjacencyView { starts: self.starts.read(), neighbours: self.neighbours.read() }
    }
}
