//! The pairs of labels that an edge joins, each with its *pass*: the lowest of the upper ends of those edges.
//!
//! Where a pair lies in the hash table depends on the order of the threads. Nothing that comes out does.

use super::Relief;
use super::basins::Labels;
use super::kernels::{DEPTH_SHIFT, FindContacts, MarkPairs, NarrowSlots, PickSlots};
use crate::Result;
use crate::device::lists::*;
use crate::device::{Buffer, Device, IndexSet, bits_below};
use crate::error::fits_index;

/// The table's first size, for each label. In the noise of a volume, a basin has about eight pairs of its own.
const SLOTS_PER_LABEL: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Pass {
    /// The lesser label comes first.
    pub sides: [u32; 2],
    pub level: u64,
}

pub(super) struct Contacts {
    /// By slot.
    pub pairs: Buffer<u64>,
    pub levels: Buffer<u64>,
    spots: Buffer<u64>,
    labels: usize,
    level_bits: u32,
}

impl Contacts {
    /// Between so many labels.
    pub fn find(device: &Device, relief: &Relief, labels: &Labels, count: usize) -> Result<Self> {
        let mut table = Self::without_spots(device, relief, labels, count)?;
        table.spots = device.all_ones(table.pairs.len())?;
        table.fill(device, relief, labels, true).map(|_| table)
    }

    /// The same with the levels of the passes, but not their places.
    pub fn without_spots(device: &Device, relief: &Relief, labels: &Labels, count: usize) -> Result<Self> {
        let (level_bits, mut size) = (8 * relief.values.scalar.width() as u32, SLOTS_PER_LABEL * count + 256);
        loop {
            size = fits_index(size.next_power_of_two() as u64, "places for the pairs of basins that touch")?;
            let (pairs, levels, spots) = (device.all_ones(size)?, device.all_ones(size)?, device.alloc(0)?);
            let mut table = Self { pairs, levels, spots, labels: count, level_bits };
            if table.fill(device, relief, labels, false)? {
                return Ok(table);
            }
            size *= 2;
        }
    }

    /// Returns whether there was room.
    fn fill(&mut self, device: &Device, relief: &Relief, labels: &Labels, is_second_pass: bool) -> Result<bool> {
        let mut is_full = device.zeros(1)?;
        let find = FindContacts {
            relief: relief.view(),
            labels: labels.ids.read(),
            depths: labels.depths.read(),
            is_second_pass,
            pairs: self.pairs.write(),
            levels: self.levels.write(),
            spots: self.spots.write(),
            is_full: is_full.write(),
        };
        device.launch(labels.ids.len().div_ceil(device.batch()), find)?;
        Ok(is_full.get(0)? == 0)
    }

    /// The slots in use, by pair.
    pub fn by_pair(&self, device: &Device) -> Result<Buffer<u32>> {
        let pairs = self.pairs.read();
        let used = IndexSet::select(device, pairs.len(), |n, words| device.launch(n, MarkPairs { pairs, words }))?
            .members(device)?;
        let mut slots = device.alloc(used.len())?;
        device.launch(used.len(), NarrowSlots { slots: used.read(), narrow: slots.write() })?;
        drop(used);
        let mut keys = pick(device, &slots, &self.pairs, 0)?;
        device.sort_pairs(&mut keys, &mut slots, 32 + bits_below(self.labels as u64)).map(|()| slots)
    }

    /// The passes in the order in which a flood reaches them. On a plateau, that across the narrowest gap comes first.
    pub fn rising(&self, device: &Device) -> Result<(Vec<Pass>, Buffer<u32>)> {
        let mut slots = self.by_pair(device)?;
        device.sort_pairs(&mut pick(device, &slots, &self.spots, DEPTH_SHIFT)?, &mut slots, u8::BITS)?;
        device.sort_pairs(&mut pick(device, &slots, &self.levels, 0)?, &mut slots, self.level_bits)?;
        Ok((self.passes(device, &slots)?, slots))
    }

    pub fn passes(&self, device: &Device, slots: &Buffer<u32>) -> Result<Vec<Pass>> {
        let (pairs, levels) = (pick(device, slots, &self.pairs, 0)?, pick(device, slots, &self.levels, 0)?);
        let (pairs, levels) = (device.fetch(pairs)?, device.fetch(levels)?);
        let pass = |(&pair, &level): (&u64, &u64)| Pass { sides: [(pair >> 32) as u32, pair as u32], level };
        Ok(pairs.iter().zip(levels.iter()).map(pass).listed())
    }

    /// Those of the passes.
    pub fn vertices(&self, device: &Device, slots: &Buffer<u32>) -> Result<Vec<u64>> {
        let spots = device.fetch(pick(device, slots, &self.spots, 0)?)?;
        Ok(spots.iter().map(|spot| spot % (1 << DEPTH_SHIFT)).listed())
    }
}

fn pick(device: &Device, slots: &Buffer<u32>, values: &Buffer<u64>, shift: u32) -> Result<Buffer<u64>> {
    let mut picked = device.alloc(slots.len())?;
    let pick = PickSlots { slots: slots.read(), values: values.read(), shift, picked: picked.write() };
    device.launch(slots.len(), pick).map(|()| picked)
}
