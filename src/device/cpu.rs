//! The CPU back end: rayon hands out ranges of indices.

use std::ops::Range;

use rayon::prelude::*;

use crate::error::refuse;
use crate::{Error, Result};

/// Copies and scans work in pieces of this many bytes.
const PIECE: usize = 1 << 20;
const MOST_THREADS: usize = 1024;

pub(super) struct Threads(rayon::ThreadPool);

impl Threads {
    pub fn new(count: usize) -> Result<Self> {
        if count > MOST_THREADS {
            refuse!("{count} threads were asked for, and the limit is {MOST_THREADS}");
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).thread_name(|n| format!("thalweg-{n}")).build();
        pool.map(Self).map_err(|error| Error::Internal(format!("cannot start threads: {error}")))
    }

    pub fn count(&self) -> usize {
        self.0.current_num_threads()
    }

    /// Calls `work` on ranges that together cover `0..count`.
    pub fn for_ranges(&self, count: usize, work: impl Fn(Range<usize>) + Sync) {
        // Waking the pool costs more than a few elements do.
        if count <= 32 || self.count() == 1 {
            return work(0..count);
        }
        // Many ranges for each thread, because the cost of an element varies widely.
        let step = count.div_ceil(self.count() * 32).max(16);
        let ranges = (0..count.div_ceil(step)).into_par_iter().with_max_len(1);
        self.0.install(|| ranges.for_each(|n| work(n * step..count.min((n + 1) * step))));
    }

    pub fn fill(&self, bytes: &mut [u8], byte: u8) {
        if bytes.len() <= PIECE {
            return bytes.fill(byte);
        }
        self.0.install(|| bytes.par_chunks_mut(PIECE).for_each(|piece| piece.fill(byte)));
    }

    pub fn copy(&self, source: &[u8], target: &mut [u8]) {
        if source.len() <= PIECE {
            return target.copy_from_slice(source);
        }
        let pieces = target.par_chunks_mut(PIECE).zip(source.par_chunks(PIECE));
        self.0.install(|| pieces.for_each(|(target, source)| target.copy_from_slice(source)));
    }

    pub fn scan(&self, counts: &mut [u64]) {
        // The sums wrap because the last count is arbitrary.
        fn scan_from(start: u64, counts: &mut [u64]) {
            counts.iter_mut().fold(start, |sum, count| sum.wrapping_add(std::mem::replace(count, sum)));
        }
        const STEP: usize = PIECE / 8;
        if counts.len() <= STEP {
            return scan_from(0, counts);
        }
        self.0.install(|| {
            let sum = |piece: &[u64]| piece.iter().copied().fold(0, u64::wrapping_add);
            let mut starts: Vec<u64> = counts.par_chunks(STEP).map(sum).collect();
            scan_from(0, &mut starts);
            counts.par_chunks_mut(STEP).zip(starts).for_each(|(piece, start)| scan_from(start, piece));
        });
    }

    pub fn sort(&self, keys: &mut [u64]) {
        self.0.install(|| keys.par_sort_unstable());
    }

    pub fn sort_pairs(&self, keys: &mut [u64], values: &mut [u32]) {
        self.0.install(|| {
            let mut pairs: Vec<(u64, u32)> = keys.par_iter().copied().zip(values.par_iter().copied()).collect();
            pairs.par_sort_by_key(|pair| pair.0);
            (keys, values, pairs).into_par_iter().for_each(|(key, value, pair)| (*key, *value) = pair);
        });
    }

    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.0.install(work)
    }
}
