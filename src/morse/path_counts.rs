//! Path counting: the matrix G = D + A(I + B + B^2 + ...)B* of the gMSC supplement's Algorithm 3.
//!
//! The paper multiplies until a power of B vanishes. Here each node's row is computed once, as the sum of its
//! children's rows, in topological waves. Counts saturate at 2^32 - 1, and their parity stays exact.

use super::DagSize;
use super::kernels::{Entry, MarkFirstWave, MeasureRows, MergeRows, RowsView, SeedRows};
use super::minor::Minor;
use crate::Result;
use crate::device::{Buffer, Device, IndexSet};
use crate::progress::Run;

/// Sparse rows over the 1-saddles, each sorted by rank. Where a row lies in `entries` is arbitrary.
pub(crate) struct Rows {
    pub starts: Buffer<u64>,
    pub lengths: Buffer<u32>,
    pub entries: Buffer<Entry>,
}

impl Rows {
    pub fn view(&self) -> RowsView<'_> {
        RowsView { starts: self.starts.read(), lengths: self.lengths.read(), entries: self.entries.read() }
    }
}

/// [`Rows`] in host memory.
#[derive(Default)]
pub(crate) struct HostRows {
    pub starts: Vec<u64>,
    pub lengths: Vec<u32>,
    pub entries: Vec<Entry>,
}

impl HostRows {
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    pub fn row(&self, number: usize) -> &[Entry] {
        &self.entries[self.starts[number] as usize..][..self.lengths[number] as usize]
    }

    pub fn push(&mut self, row: &[Entry]) {
        self.starts.push(self.entries.len() as u64);
        self.lengths.push(row.len() as u32);
        self.entries.extend(row);
    }

    pub fn upload(&self, device: &Device) -> Result<Rows> {
        let (starts, lengths) = (device.upload(&self.starts)?, device.upload(&self.lengths)?);
        Ok(Rows { starts, lengths, entries: device.upload(&self.entries)? })
    }
}

impl Entry {
    pub fn new(saddle: u32, paths: u32, is_odd: bool) -> Self {
        Self { saddle_and_parity: saddle << 1 | u32::from(is_odd), paths }
    }

    pub fn saddle(self) -> u32 {
        self.saddle_and_parity >> 1
    }
}

/// A row for each node of the minor.
pub(super) fn count(run: &mut Run, minor: &mut Minor) -> Result<(Rows, DagSize)> {
    let (device, nodes, sinks) = (run.device, minor.waiting.len(), minor.sinks);
    // Real volumes need about six entries for each node.
    let (mut starts, mut lengths) = (device.alloc(nodes + sinks)?, device.alloc(nodes + sinks)?);
    let mut entries = device.alloc(sinks + 6 * nodes)?;
    device.launch(
        sinks,
        SeedRows {
            first_sink: nodes as u64,
            starts: starts.write(),
            lengths: lengths.write(),
            entries: entries.write(),
        },
    )?;

    let first = IndexSet::select(device, nodes, |n, words| {
        device.launch(n, MarkFirstWave { waiting: minor.waiting.read(), words })
    })?;
    let mut wave = first.members(device)?;
    let mut next_wave = device.alloc(nodes)?;
    let (mut used, mut waves) = (sinks, 0);
    while !wave.is_empty() {
        let wave_len = wave.len();
        let (mut offsets, mut next_len) = (device.alloc(wave_len + 1)?, device.zeros(1)?);
        let measure = MeasureRows {
            wave: wave.read(),
            children: minor.children.read(),
            starts: starts.read(),
            lengths: lengths.read(),
            entries: entries.read(),
            offsets: offsets.write(),
            first_link: minor.first_link.read(),
            next_link: minor.next_link.read(),
            waiting: minor.waiting.write(),
            next_wave: next_wave.write(),
            next_len: next_len.write(),
        };
        device.launch(wave_len, measure)?;
        let needed = used + device.scan(&mut offsets)? as usize;
        let following = next_len.get(0)? as usize;
        if needed > entries.len() {
            entries = device.resized(&entries, needed + needed / 2)?;
        }
        let merge = MergeRows {
            wave: wave.read(),
            children: minor.children.read(),
            offsets: offsets.read(),
            used: used as u64,
            starts: starts.write(),
            lengths: lengths.write(),
            entries: entries.write(),
        };
        device.launch(wave_len, merge)?;

        (wave, used, waves) = (device.resized(&next_wave, following)?, needed, waves + 1);
        // Nodes are numbered in space, so in order they find their children in a CPU's cache.
        if device.tuned(false, true) {
            device.sort(&mut wave, u32::BITS)?;
        }
        run.poll()?;
    }
    Ok((Rows { starts, lengths, entries }, DagSize { junctions: minor.junctions, waves, matrix_entries: used - sinks }))
}
