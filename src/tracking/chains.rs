//! Following links from row to row.

use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::matching::NOBODY;
use super::recording::{Arrival, GRAIN};
use crate::Result;
use crate::device::{Pooled, prefetch};
use crate::output::{Array, CellKind, Cells};

/// Linked rows lie anywhere in memory, so each is asked for this many rows early.
pub(super) const AHEAD: usize = 16;

/// The links, in both directions.
pub(super) struct Chains<'a> {
    pub arrivals: &'a [Arrival],
    pub next: Pooled<u32>,
}

impl<'a> Chains<'a> {
    pub fn new(arrivals: &'a [Arrival]) -> Result<Self> {
        let mut next = Pooled::from_fn(arrivals.len(), |_| NOBODY)?;
        let (slots, rows) = (next.atomics(), arrivals.par_iter().enumerate().with_min_len(GRAIN));
        rows.filter(|(_, arrival)| arrival.from != NOBODY)
            .for_each(|(row, arrival)| slots[arrival.from as usize].store(row as u32, Relaxed));
        Ok(Self { arrivals, next })
    }

    pub fn before(&self, row: u32) -> Option<u32> {
        Some(self.arrivals[row as usize].from).filter(|&row| row != NOBODY)
    }

    pub fn after(&self, row: u32) -> Option<u32> {
        Some(self.next[row as usize]).filter(|&row| row != NOBODY)
    }

    pub fn prefetch_next(&self, row: u32) {
        prefetch(&self.next, self.next[row as usize] as usize);
    }

    fn from(&self, row: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(row), |&row| self.after(row))
    }

    /// Of the link that leads to `row` or, at the start of a track, away from it.
    pub fn confidence(&self, row: u32) -> f32 {
        let end = if self.before(row).is_some() { Some(row) } else { self.after(row) };
        end.map_or(0.0, |end| self.arrivals[end as usize].confidence)
    }

    /// A line for each chain that starts at one of `rows` and `is_kept` by its first row and length; and each row's line.
    pub fn lines(&self, rows: &[u32], is_kept: impl Fn(u32, usize) -> bool + Sync) -> Result<(Cells, Pooled<u32>)> {
        let lengths = Pooled::from_fn(rows.len(), |place| {
            rows.get(place + AHEAD).into_iter().for_each(|&later| self.prefetch_next(later));
            let length = if self.before(rows[place]).is_none() { self.from(rows[place]).count() } else { 0 };
            if length > 0 && is_kept(rows[place], length) { length as u32 } else { 0 }
        })?;
        // Each stretch of the rows fills a piece of the result, whose size is counted first.
        let size = |lengths: &[u32]| {
            [lengths.iter().filter(|&&length| length > 0).count(), lengths.iter().sum::<u32>() as usize]
        };
        let sizes: Vec<[usize; 2]> = lengths.par_chunks(GRAIN).map(size).collect();
        let [count, members] = [0, 1].map(|n| sizes.iter().map(|size| size[n]).sum::<usize>());
        let (mut offsets, mut connectivity) = (Pooled::<i32>::alloc(count + 1)?, Pooled::<i32>::alloc(members)?);
        offsets[count] = members as i32;
        let mut rest = [&mut offsets[..count], &mut connectivity[..]];
        let pieces = Vec::from_iter(sizes.iter().map(|size| {
            let before = [count - rest[0].len(), members - rest[1].len()];
            (before, [0, 1].map(|n| rest[n].split_off_mut(..size[n]).unwrap_or_default()))
        }));

        let mut ids = Pooled::from_fn(self.next.len(), |_| NOBODY)?;
        let (slots, stretches) = (ids.atomics(), rows.par_chunks(GRAIN).zip(lengths.par_chunks(GRAIN)));
        stretches.zip(pieces).for_each(|((rows, lengths), ([first_id, first_member], [offsets, piece]))| {
            let (firsts, mut used) =
                (rows.iter().zip(lengths).filter(|(_, length)| **length > 0).map(|(&row, _)| row), 0);
            let mut ahead = firsts.clone().skip(AHEAD);
            for (n, first) in firsts.enumerate() {
                if let Some(later) = ahead.next() {
                    self.prefetch_next(later);
                    prefetch(slots, self.next[later as usize] as usize);
                }
                offsets[n] = (first_member + used) as i32;
                for row in self.from(first) {
                    (piece[used], used) = (row as i32, used + 1);
                    slots[row as usize].store((first_id + n) as u32, Relaxed);
                }
            }
        });
        let (offsets, connectivity) =
            (Array::pooled("offsets", offsets, 1), Array::pooled("connectivity", connectivity, 1));
        Ok((Cells { kind: CellKind::Lines, offsets, connectivity }, ids))
    }
}
