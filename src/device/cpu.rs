//! The CPU back end: rayon hands out ranges of indices.

use std::ops::Range;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::watch::{CancellationToken, look_up, wait_for};
use super::{radix, threads};
use crate::Result;
use crate::error::refuse;

/// Copies and scans work in pieces of this many bytes.
const PIECE: usize = 1 << 20;
/// Work that one thread does in this time is not worth waking the others for. More elements than this always are.
const BRIEF: (Duration, usize) = (Duration::from_micros(80), 1 << 15);
/// So few keys are sorted on the caller's thread.
const FEW_KEYS: usize = 1 << 12;
const MOST_THREADS: usize = 1024;
/// Fewer keys are sorted by comparing them, which is soon over.
const RADIX_FROM: usize = 1 << 21;

/// A pool of its own, or else the shared threads.
pub(super) struct Threads(pub Option<rayon::ThreadPool>);

impl Threads {
    pub fn new(count: usize) -> Result<Self> {
        if count > MOST_THREADS {
            refuse!("{count} threads were asked for, and the limit is {MOST_THREADS}");
        }
        threads::pool_of(count).map(Some).map(Self)
    }

    pub fn count(&self) -> usize {
        self.0.as_ref().map_or_else(rayon::current_num_threads, rayon::ThreadPool::current_num_threads)
    }

    fn run(&self, work: impl FnOnce(&CancellationToken) -> Result<()> + Send) -> Result<()> {
        let token = &CancellationToken::default();
        wait_for(self.0.as_ref(), token, || work(token)).and(token.check())
    }

    /// Calls `work` on ranges that together cover `0..count`.
    pub fn for_ranges(&self, count: usize, work: impl Fn(Range<usize>) + Sync) -> Result<()> {
        // Many ranges for each thread, because the cost of an element varies widely; and many parts of each, to stop at.
        let step = count.div_ceil(self.count() * 32).max(16);
        let part = (step / 32).clamp(256.min(step), 4096);
        let in_parts = |range: Range<usize>, check: &dyn Fn() -> Result<()>| {
            range.clone().step_by(part).try_for_each(|start| check().map(|()| work(start..range.end.min(start + part))))
        };
        // Waking the pool costs more than a few elements do.
        if count <= 32 || self.count() == 1 {
            return in_parts(0..count, &look_up);
        }
        let (start, mut done) = (Instant::now(), 0);
        // The first few may meet a cold cache.
        let is_brief = |done: usize, spent: Duration| {
            spent < BRIEF.0 / 16 || spent.as_nanos() * (count - done) as u128 <= BRIEF.0.as_nanos() * done as u128
        };
        while count <= BRIEF.1 && done < count && is_brief(done, start.elapsed()) {
            let end = count.min(done + (3 * done).clamp(1, count / 8));
            work(std::mem::replace(&mut done, end)..end);
        }
        if done == count {
            return Ok(());
        }
        let ranges = (done..count).into_par_iter().step_by(step).with_max_len(1);
        self.run(|token| ranges.try_for_each(|first| in_parts(first..count.min(first + step), &|| token.check())))
    }

    pub fn fill(&self, bytes: &mut [u8], byte: u8) -> Result<()> {
        if bytes.len() <= PIECE {
            bytes.fill(byte);
            return Ok(());
        }
        self.run(|token| bytes.par_chunks_mut(PIECE).try_for_each(|piece| token.check().map(|()| piece.fill(byte))))
    }

    pub fn copy(&self, source: &[u8], target: &mut [u8]) -> Result<()> {
        if source.len() <= PIECE {
            target.copy_from_slice(source);
            return Ok(());
        }
        let pieces = target.par_chunks_mut(PIECE).zip(source.par_chunks(PIECE));
        self.run(|token| pieces.try_for_each(|(target, source)| token.check().map(|()| target.copy_from_slice(source))))
    }

    pub fn scan(&self, counts: &mut [u64]) -> Result<()> {
        // The sums wrap because the last count is arbitrary.
        fn scan_from(start: u64, counts: &mut [u64]) {
            counts.iter_mut().fold(start, |sum, count| sum.wrapping_add(std::mem::replace(count, sum)));
        }
        const STEP: usize = PIECE / 8;
        if counts.len() <= STEP {
            scan_from(0, counts);
            return Ok(());
        }
        self.run(|token| {
            let sum = |piece: &[u64]| token.check().map(|()| piece.iter().copied().fold(0, u64::wrapping_add));
            let mut starts: Vec<u64> = counts.par_chunks(STEP).map(sum).collect::<Result<_>>()?;
            scan_from(0, &mut starts);
            let pieces = counts.par_chunks_mut(STEP).zip(starts);
            pieces.try_for_each(|(piece, start)| token.check().map(|()| scan_from(start, piece)))
        })
    }

    pub fn sort(&self, keys: &mut [u64], bits: u32) -> Result<()> {
        if keys.len() >= RADIX_FROM {
            return self.run(|token| radix::sort(keys, &mut [], bits, token));
        } else if keys.len() < FEW_KEYS {
            keys.sort_unstable();
            return Ok(());
        }
        self.run(|_| {
            keys.par_sort_unstable();
            Ok(())
        })
    }

    pub fn sort_pairs(&self, keys: &mut [u64], values: &mut [u32], bits: u32) -> Result<()> {
        if keys.len() >= FEW_KEYS {
            return self.run(|token| radix::sort(keys, values, bits, token));
        }
        let mut pairs = Vec::from_iter(keys.iter().copied().zip(values.iter().copied()));
        pairs.sort_by_key(|pair| pair.0);
        keys.iter_mut().zip(values).zip(pairs).for_each(|((key, value), pair)| (*key, *value) = pair);
        Ok(())
    }
}
