//! Selection: a set of indices as a bit vector with ranks, and what is built on it.

use super::kernels::{CountMembers, Gather32, Gather64, Iota, ListMembers, ListShortMembers, MarkDistinct, SetView};
use super::{Buffer, Device, In, Out};
use crate::Result;

/// A subset of `0..universe`. It lists its members in order, and finds a member's rank in constant time.
pub(crate) struct IndexSet {
    words: Buffer<u64>,
    before: Buffer<u64>,
    len: usize,
}

impl IndexSet {
    /// The set whose members are the set bits of `words`, 64 to a word.
    pub fn from_words(device: &Device, words: Buffer<u64>) -> Result<Self> {
        let mut before = device.alloc(words.len() + 1)?;
        device.launch(words.len(), CountMembers { words: words.read(), counts: before.write() })?;
        let len = device.scan(&mut before)? as usize;
        Ok(Self { words, before, len })
    }

    /// The set that `fill` writes, given the number of words and their span.
    pub fn select(device: &Device, universe: usize, fill: impl FnOnce(usize, Out<u64>) -> Result<()>) -> Result<Self> {
        let mut words = device.alloc(universe.div_ceil(64))?;
        fill(words.len(), words.write())?;
        Self::from_words(device, words)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn view(&self) -> SetView<'_> {
        SetView { words: self.words.read(), before: self.before.read() }
    }

    /// The members, ascending.
    pub fn members(&self, device: &Device) -> Result<Buffer<u64>> {
        let mut members = device.alloc(self.len)?;
        device.launch(self.words.len(), ListMembers { set: self.view(), members: members.write() })?;
        Ok(members)
    }

    /// The same for a universe that 32 bits hold.
    pub fn short_members(&self, device: &Device) -> Result<Buffer<u32>> {
        let mut members = device.alloc(self.len)?;
        device.launch(self.words.len(), ListShortMembers { set: self.view(), members: members.write() })?;
        Ok(members)
    }

    /// The values at the members.
    pub fn pick(&self, device: &Device, values: &Buffer<u64>) -> Result<Buffer<u64>> {
        let mut picked = self.members(device)?;
        device.launch(self.len, Gather64 { values: values.read(), indices: picked.write() })?;
        Ok(picked)
    }
}

impl Device {
    /// 0, `step`, 2 `step` and so on.
    pub(crate) fn iota(&self, len: usize, step: i32) -> Result<Buffer<i32>> {
        let mut values = self.alloc(len)?;
        self.launch(len, Iota { step, values: values.write() })?;
        Ok(values)
    }

    /// The values at some indices.
    pub(crate) fn gather(&self, values: &Buffer<i32>, indices: In<u64>) -> Result<Buffer<i32>> {
        let mut gathered = self.alloc(indices.len())?;
        self.launch(indices.len(), Gather32 { values: values.read(), indices, gathered: gathered.write() })?;
        Ok(gathered)
    }

    /// The distinct keys, ascending. All are below `2^bits`.
    pub fn distinct(&self, mut keys: Buffer<u64>, bits: u32) -> Result<Buffer<u64>> {
        self.sort(&mut keys, bits)?;
        let firsts =
            IndexSet::select(self, keys.len(), |n, words| self.launch(n, MarkDistinct { sorted: keys.read(), words }))?;
        firsts.pick(self, &keys)
    }
}
