//! Work that makes more work, in rounds. A GPU runs many rounds before the host looks at any count.

use super::kernels::RoundView;
use super::{Buffer, Device, In};
use crate::Result;

/// What is left to do.
pub(crate) struct Worklist<'a> {
    seeds: In<'a, u64>,
    /// What has taken their place.
    items: Option<Buffer<u64>>,
    len: usize,
    /// How many have had any item.
    pub rounds: usize,
}

impl<'a> Worklist<'a> {
    pub fn new(seeds: In<'a, u64>) -> Self {
        Self { seeds, items: None, len: seeds.len(), rounds: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    fn items(&self) -> In<'_, u64> {
        self.items.as_ref().map_or(self.seeds, Buffer::read).slice(0..self.len)
    }

    /// Runs one round or more. `launch` is given a number of threads, and each item hands on at most `fan_out` others.
    pub fn advance(
        &mut self,
        device: &Device,
        fan_out: usize,
        mut launch: impl FnMut(usize, RoundView) -> Result<()>,
    ) -> Result<()> {
        // A round with too many items does nothing, and so ends the batch.
        let (batch, most_items) =
            if self.len > 1 << 20 { (1, self.len) } else { device.tuned((32, 2 * self.len + 4096), (1, self.len)) };
        let mut counts = device.zeros(batch + 1)?;
        let mut lists =
            [device.alloc(if batch > 1 { most_items * fan_out } else { 0 })?, device.alloc(most_items * fan_out)?];
        for round in 0..batch {
            let [even, odd] = &mut lists;
            let (items, next) = if round % 2 == 0 { (even, odd) } else { (odd, even) };
            let items = if round == 0 { self.items() } else { items.read() };
            let view = RoundView {
                items,
                next: next.write(),
                counts: counts.write(),
                round: round as u64,
                most_items: most_items as u64,
            };
            launch(most_items, view)?;
        }
        let mut counts = counts.to_vec()?;
        counts[0] = self.len as u64;
        let done = counts[..batch].iter().take_while(|&&count| (1..=most_items as u64).contains(&count)).count();
        let [even, odd] = lists;
        self.items = Some(if done % 2 == 0 { even } else { odd });
        (self.len, self.rounds) = (counts[done] as usize, self.rounds + done);
        Ok(())
    }
}
