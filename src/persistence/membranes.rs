//! Which walls merge when saddles are cancelled with one another.
//!
//! A surviving 2-saddle takes in the cancelled 2-saddles that, added to it mod 2, leave no cancelled 1-saddle in its
//! boundary; and a 1-saddle likewise, with the matrix transposed. The cancelled block of the matrix is invertible, so
//! there is just one such *membrane*. The block is reduced once, as R = DV. Then each survivor is written in the
//! columns of R, and those in the columns of D.

use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::kernels::{SURVIVES, WITH_SADDLE};
use super::pairs::Pairs;
use crate::morse::Complex;
use crate::morse::walls::Family;
use crate::progress::{Leash, Run};
use crate::{Error, Result};

/// A sum mod 2 that gives up its terms, highest first.
#[derive(Default)]
struct Sum(BinaryHeap<u32>);

impl Sum {
    fn add(&mut self, terms: &[u32]) {
        self.0.extend(terms);
    }

    fn pop(&mut self) -> Option<u32> {
        loop {
            let top = self.0.pop()?;
            if self.0.peek() != Some(&top) {
                return Some(top);
            }
            self.0.pop();
        }
    }
}

/// A reduced column.
struct Pivot {
    /// The rank of its saddle.
    saddle: u32,
    /// Its rows but the highest.
    rest: Vec<u32>,
    /// The earlier pivots that were added to it.
    added: Vec<u32>,
}

struct Block {
    pivots: Vec<Pivot>,
    /// By row.
    pivot_of: Vec<Option<u32>>,
}

impl Block {
    /// Adds pivots to `column` while it has one for its highest row. Returns them, and the row that has none.
    fn reduce(&self, column: &mut Sum) -> (Vec<u32>, Option<u32>) {
        let mut added = Vec::new();
        while let Some(row) = column.pop() {
            let Some(pivot) = self.pivot_of[row as usize] else { return (added, Some(row)) };
            column.add(&self.pivots[pivot as usize].rest);
            added.push(pivot);
        }
        (added, None)
    }

    fn push(&mut self, saddle: u32, rows: &[u32]) -> Result<()> {
        let mut column = Sum(rows.iter().copied().collect());
        let (added, Some(low)) = self.reduce(&mut column) else {
            return Err(Error::Internal("the cancelled saddles do not pair up".into()));
        };
        self.pivot_of[low as usize] = Some(self.pivots.len() as u32);
        self.pivots.push(Pivot { saddle, rest: std::iter::from_fn(|| column.pop()).collect(), added });
        Ok(())
    }

    fn membrane(&self, saddle: u32, rows: &[u32]) -> Vec<u32> {
        let (mut members, mut pivots) = (vec![saddle], Sum::default());
        pivots.add(&self.reduce(&mut Sum(rows.iter().copied().collect())).0);
        while let Some(pivot) = pivots.pop().map(|number| &self.pivots[number as usize]) {
            members.push(pivot.saddle);
            pivots.add(&pivot.added);
        }
        members
    }
}

/// The walls of the surviving saddles of one index; `None` once they have more than `most` members in all.
pub(super) fn find(
    run: &mut Run,
    complex: &Complex,
    pairs: &Pairs,
    fates: &[u8],
    index: usize,
    most: u64,
) -> Result<Option<Family>> {
    let (points, arcs, places) =
        (&complex.graph.points, complex.graph.connectors(run.device)?, pairs.order.places.to_vec()?);
    let (own, [lower, upper]) = (points.range(index), points.connected_saddles());
    // Going up, the order of the filtration is reversed too.
    let age = |point: usize| if index == 2 { places[point] } else { (places.len() - 1) as u32 - places[point] };
    let ranks_with = |fate: u8| Vec::from_iter((0..own.len()).filter(|rank| fates[own.start + rank] == fate));

    let search = |leash: &Leash| {
        let mut columns = vec![Vec::new(); own.len()];
        for above in upper.clone() {
            let odd = arcs.row(above - upper.start).iter().filter(|entry| entry.is_odd());
            for below in odd.map(|entry| lower.start + entry.saddle() as usize) {
                let (column, row) = if index == 2 { (above, below) } else { (below, above) };
                columns[column - own.start].extend((fates[row] == WITH_SADDLE).then(|| age(row)));
            }
        }
        let mut cancelled = ranks_with(WITH_SADDLE);
        cancelled.par_sort_unstable_by_key(|rank| age(own.start + rank));
        let mut block = Block { pivots: Vec::new(), pivot_of: vec![None; places.len()] };
        for rank in cancelled {
            leash.check()?;
            block.push(rank as u32, &columns[rank])?;
        }

        let total = AtomicU64::new(0);
        let membrane = |rank: usize| {
            let members = (total.load(Relaxed) <= most && leash.check().is_ok())
                .then(|| block.membrane(rank as u32, &columns[rank]))?;
            (total.fetch_add(members.len() as u64, Relaxed) + members.len() as u64 <= most).then_some(members)
        };
        Ok(ranks_with(SURVIVES).into_par_iter().map(membrane).collect::<Option<Vec<_>>>())
    };
    let first_id = fates[lower.start..own.start].iter().filter(|&&fate| fate == SURVIVES).count();
    Ok(run.on_host(0, search)?.map(|members| Family { index, first_id, members }))
}
