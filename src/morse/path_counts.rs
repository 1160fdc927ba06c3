//! Path counting: the matrix G = D + A(I + B + B^2 + ...)B* of the gMSC supplement's Algorithm 3.
//!
//! The paper multiplies until a power of B vanishes. Here each node's row is computed once, as the sum of its
//! children's rows, in topological waves. Counts saturate at 2^32 - 1, and their parity stays exact.

use super::DagSize;
use super::kernels::{Entry, MarkFirstWave, MergeRows, RowsView, SeedRows};
use super::minor::Minor;
use crate::Result;
use crate::device::{Buffer, Device, IndexSet, Out, Worklist};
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

    pub fn is_odd(self) -> bool {
        self.saddle_and_parity & 1 == 1
    }
}

/// A row for each node of the minor.
pub(crate) fn count(run: &mut Run, minor: &Minor) -> Result<(Rows, DagSize)> {
    let (device, nodes, sinks) = (run.device, minor.waiting.len(), minor.sinks);
    let choose = |n, words: Out<u64>| device.launch(n, MarkFirstWave { waiting: minor.waiting.read(), words });
    let first_wave = IndexSet::select(device, nodes, choose)?.members(device)?;
    let (mut starts, mut lengths) = (device.alloc(nodes + sinks)?, device.alloc(nodes + sinks)?);
    // Real volumes need about five entries for each node. If the room runs out, the count starts again.
    let mut room = 8 * nodes;
    loop {
        let (mut entries, mut used) = (device.alloc(sinks + room)?, device.zeros(2)?);
        let seed = SeedRows {
            first_sink: nodes as u64,
            starts: starts.write(),
            lengths: lengths.write(),
            entries: entries.write(),
        };
        device.launch(sinks, seed)?;
        let (mut waves, mut waiting) = (Worklist::new(first_wave.read()), device.resized(&minor.waiting, nodes)?);
        while waves.len() > 0 {
            waves.advance(
                device,
                |_| nodes,
                |batches, wave| {
                    let merge = MergeRows {
                        wave,
                        children: minor.children.read(),
                        first_link: minor.first_link.read(),
                        next_link: minor.next_link.read(),
                        waiting: waiting.write(),
                        used: used.write(),
                        seeded: sinks as u64,
                        starts: starts.write(),
                        lengths: lengths.write(),
                        entries: entries.write(),
                    };
                    device.launch(batches, merge)
                },
            )?;
            run.poll()?;
        }
        let (asked, matrix_entries) = (used.get(0)? as usize, used.get(1)? as usize);
        if asked <= room {
            return Ok((
                Rows { starts, lengths, entries },
                DagSize { junctions: minor.junctions, waves: waves.rounds, matrix_entries },
            ));
        }
        room = 2 * asked;
    }
}
