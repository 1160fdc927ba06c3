//! The pool behind `kernels/device/bit_tree.h`.

use super::kernels::BitTrees;
use super::{Backend, Buffer, Device};
use crate::Result;

/// With so many trees, the pool takes four bytes for each number.
const MOST_TREES: usize = 32;

pub(crate) struct BitTreePool {
    words: Buffer<u64>,
    stride: u64,
    first_leaf: u64,
}

impl BitTreePool {
    /// For numbers below `limit`. A GPU gets no trees.
    pub fn new(device: &Device, limit: usize) -> Result<Self> {
        let threads = if let Backend::Cpu(threads) = &device.backend { threads.count() } else { 0 };
        let mut first_leaf = 1;
        while 63 * first_leaf + 1 < limit {
            first_leaf = 64 * first_leaf + 1;
        }
        let stride = 1 + (first_leaf + limit).div_ceil(64);
        let words = device.zeros(device.tuned(0, threads.min(MOST_TREES)) * stride)?;
        Ok(Self { words, stride: stride as u64, first_leaf: first_leaf as u64 })
    }

    pub fn lend(&mut self) -> BitTrees<'_> {
        BitTrees { words: self.words.write(), stride: self.stride, first_leaf: self.first_leaf }
    }
}
