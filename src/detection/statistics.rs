//! Order statistics, which a few wild values cannot move.

use crate::Result;
use crate::device::Device;
use crate::device::lists::*;

/// The median size of a standard normal number.
pub(super) const NORMAL_QUARTILE: f32 = 0.6745;

/// The value below which a `share` of them lie, or 0 if there is none.
pub(super) fn quantile(values: &mut [f32], share: f32) -> f32 {
    quantiles(values, [share])[0]
}

/// The same for rising `shares`. Each is sought only among what lies above the last.
pub(super) fn quantiles<const N: usize>(values: &mut [f32], shares: [f32; N]) -> [f32; N] {
    let mut first = 0;
    shares.map(|share| {
        let place = (share * values.len() as f32) as usize;
        let (above, rank) = (&mut values[first..], place - std::mem::replace(&mut first, place));
        if above.is_empty() { 0.0 } else { *above.select_nth_unstable_by(rank, f32::total_cmp).1 }
    })
}

/// 0 if there are none.
pub(super) fn median(values: impl Iterator<Item = f32>) -> f32 {
    quantile(&mut values.listed(), 0.5)
}

/// It falls as the value rises.
fn descending(value: f32) -> u32 {
    if value.is_sign_negative() { value.to_bits() } else { value.to_bits() ^ u32::MAX >> 1 }
}

/// Values in descending order, to be counted.
#[derive(Default)]
pub(super) struct Ranked(pub Vec<f32>);

impl Ranked {
    pub fn new(values: impl Iterator<Item = f32>) -> Self {
        let mut values = values.listed();
        values.sort_unstable_by_key(|&value| descending(value));
        Self(values)
    }

    /// The same for very many.
    pub fn on(device: &Device, values: impl Iterator<Item = f32>) -> Result<Self> {
        let mut keys = device.upload(&values.map(|value| u64::from(descending(value))).listed())?;
        device.sort(&mut keys, u32::BITS)?;
        // A key, read as a value, has that value for its key.
        let value_of = |&key: &u64| f32::from_bits(descending(f32::from_bits(key as u32)));
        Ok(Self(device.fetch(keys)?.iter().map(value_of).listed()))
    }

    /// How many are `level` or more.
    pub fn reaching(&self, level: f32) -> usize {
        self.0.partition_point(|&value| value >= level)
    }
}
