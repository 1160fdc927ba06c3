//! Links between two frames, and the ways of making them that need no map of the flow.

mod contest;
pub(super) mod hops;
pub(super) mod kernels;
mod nearest;
pub(super) mod sparse;

use super::space::Tree;
use crate::Result;
use crate::device::{Buffer, Device, Pooled};
pub(super) use contest::{Contest, Rules};
use kernels::{ClaimTargets, RecordLinks, Winner};
pub(super) use nearest::Diffusion;

/// No particle.
pub(super) const NOBODY: u32 = u32::MAX;

/// For each target: its source or [`NOBODY`], and the probability of that link.
pub(super) struct Links {
    pub sources: Pooled<u32>,
    pub confidences: Pooled<f32>,
}

/// [`Links`] in the making, on the device.
pub(super) struct Ledger {
    /// For each source: whether it is linked, or is so likely to be that no later motion may have it.
    pub is_settled: Buffer<u32>,
    pub sources: Buffer<u32>,
    confidences: Buffer<f32>,
}

impl Ledger {
    pub fn new(device: &Device, sources: usize, targets: usize) -> Result<Self> {
        Ok(Self {
            is_settled: device.zeros(sources)?,
            sources: device.all_ones(targets)?,
            confidences: device.zeros(targets)?,
        })
    }

    /// Adds the likely winners, where both ends are free. If two want one target, the likelier has it.
    pub fn record(&mut self, device: &Device, winners: &Buffer<Winner>, sources: &Tree, targets: &Tree) -> Result<()> {
        let (winners, mut owners) = (winners.read(), device.all_ones(targets.len())?);
        device.launch(sources.len(), ClaimTargets { winners, owners: owners.write() })?;
        let record = RecordLinks {
            winners,
            owners: owners.read(),
            source_ids: sources.ids.read(),
            target_ids: targets.ids.read(),
            is_settled: self.is_settled.write(),
            sources: self.sources.write(),
            confidences: self.confidences.write(),
        };
        device.launch(sources.len(), record)
    }

    pub fn finish(self, device: &Device) -> Result<Links> {
        Ok(Links { sources: device.fetch(self.sources)?, confidences: device.fetch(self.confidences)? })
    }
}
