//! Links between two frames, and the ways of making them that need no map of the flow.

mod appearance;
mod association;
pub(super) mod diffusion;
mod errors;
pub(super) mod hops;
mod inertia;
pub(super) mod kernels;
mod partners;
pub(super) mod sparse;

use super::space::Tree;
use crate::Result;
use crate::device::{Buffer, Device, Pooled};
pub(super) use appearance::{AppearanceModel, Appearances};
pub(super) use association::{Association, FINAL_SWEEPS};
pub(super) use errors::{Errors, MissSample};
pub(super) use inertia::{Context, Inertia, InertialShares};
use kernels::{ClaimTargets, ClearLinks, RecordLinks, Winner};
pub(super) use partners::PartnerShare;

/// No particle.
pub(super) const NOBODY: u32 = u32::MAX;

/// For each target: its source or [`NOBODY`], and the probability of that link.
pub(super) struct Links {
    pub sources: Pooled<u32>,
    pub confidences: Pooled<f32>,
}

/// For each target, a key whose lower half is the source that has it, or [`NOBODY`]. If two want it, that is the likelier.
fn owners(device: &Device, winners: &Buffer<Winner>, targets: usize) -> Result<Buffer<u64>> {
    let mut owners = device.all_ones(targets)?;
    device.launch(winners.len(), ClaimTargets { winners: winners.read(), owners: owners.write() })?;
    Ok(owners)
}

/// [`Links`] in the making, on the device.
pub(super) struct LinkTable {
    /// For each source: whether it is linked, or is so likely to be that no later motion may have it.
    pub is_settled: Buffer<u32>,
    pub sources: Buffer<u32>,
    confidences: Buffer<f32>,
}

impl LinkTable {
    pub fn new(device: &Device, sources: usize, targets: usize) -> Result<Self> {
        let (is_settled, confidences) = (device.alloc(sources)?, device.alloc(targets)?);
        let mut table = Self { is_settled, sources: device.alloc(targets)?, confidences };
        let clear = ClearLinks {
            is_settled: table.is_settled.write(),
            sources: table.sources.write(),
            confidences: table.confidences.write(),
        };
        device.launch(sources.max(targets), clear).map(|()| table)
    }

    /// Adds the likely winners, where both ends are free.
    pub fn record(&mut self, device: &Device, winners: &Buffer<Winner>, sources: &Tree, targets: &Tree) -> Result<()> {
        let (winners, owners) = (winners.read(), owners(device, winners, targets.len())?);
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
