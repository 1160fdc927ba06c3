//! Which walls merge when saddles are cancelled with one another.
//!
//! A surviving 2-saddle takes in the cancelled 2-saddles that, added to it mod 2, leave no cancelled 1-saddle in its
//! boundary; and a 1-saddle likewise, with the matrix transposed. The cancelled block of the matrix is invertible, so
//! there is just one such *membrane*. The block is reduced once, as R = DV. Then each survivor is written in the
//! columns of R, and those in the columns of D.
//!
//! The matrix is never written out. A column is a sum of nodes of the junction minor, and only its highest is expanded.

use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::kernels::{SURVIVES, WITH_SADDLE};
use super::pairs::Pairs;
use crate::device::lists::*;
use crate::morse::Complex;
use crate::morse::host_minor::HostMinor;
use crate::morse::walls::Family;
use crate::progress::{Leash, Run};
use crate::{Error, Result};

/// A sum mod 2 that gives up its terms, highest first.
#[derive(Default)]
struct Sum<T: Ord>(BinaryHeap<T>);

impl<T: Ord> Sum<T> {
    fn add(&mut self, term: T) {
        self.0.room_for(1).push(term);
    }

    fn pop(&mut self) -> Option<T> {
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
    /// Its nodes but the highest.
    rest: Vec<u32>,
    /// The earlier pivots that were added to it.
    added: Vec<u32>,
}

/// Nodes, each after its height.
type Column = Sum<(u64, u32)>;

struct Block<'a> {
    minor: &'a HostMinor,
    leash: &'a Leash,
    /// Whether the columns are the 2-saddles.
    is_down: bool,
    /// Of each node: 1 plus the age of the youngest cancelled row that it reaches, and below that the most links on a
    /// path there; or 0 if it reaches none.
    heights: Vec<u64>,
    pivots: Vec<Pivot>,
    /// By the rank of a row.
    pivot_of: Vec<Option<u32>>,
}

impl<'a> Block<'a> {
    /// `ages` has one for each row that is cancelled.
    fn new(minor: &'a HostMinor, leash: &'a Leash, is_down: bool, ages: &[Option<u32>]) -> Result<Self> {
        let (mut order, mut heights) = (minor.downward_order(leash)?, filled(0, minor.nodes()));
        let rows = &mut heights[if is_down { minor.first_sink } else { 0 }..];
        rows.iter_mut().zip(ages).for_each(|(height, age)| *height = age.map_or(0, |age| u64::from(age + 1) << 32));
        if is_down {
            order.reverse();
        }
        for node in order {
            let mut highest = 0;
            minor.for_next(node, is_down, |next| highest = heights[next as usize].max(highest));
            heights[node as usize] |= highest + u64::from(highest > 0);
            leash.check()?;
        }
        Ok(Self { minor, leash, is_down, heights, pivots: Vec::new(), pivot_of: filled(None, ages.len()) })
    }

    fn add_node(&self, column: &mut Column, node: u32) {
        if self.heights[node as usize] > 0 {
            column.add((self.heights[node as usize], node));
        }
    }

    /// Adds pivots to the column of a saddle while it has one for its highest row. Returns the rest of the column, the
    /// pivots, and the row that has none.
    fn reduce(&self, saddle: u32) -> Result<(Column, Vec<u32>, Option<usize>)> {
        let [first_column, first_row] =
            if self.is_down { [0, self.minor.first_sink] } else { [self.minor.first_sink, 0] };
        let (mut column, mut added) = (Column::default(), Vec::new());
        self.minor.for_next(first_column as u32 + saddle, self.is_down, |next| self.add_node(&mut column, next));
        while let Some((_, node)) = column.pop() {
            self.leash.check()?;
            let row = (node as usize).wrapping_sub(first_row);
            match self.pivot_of.get(row) {
                None => self.minor.for_next(node, self.is_down, |next| self.add_node(&mut column, next)),
                Some(None) => return Ok((column, added, Some(row))),
                Some(&Some(pivot)) => {
                    self.pivots[pivot as usize].rest.iter().for_each(|&other| self.add_node(&mut column, other));
                    added.add(pivot);
                }
            }
        }
        Ok((column, added, None))
    }

    fn push(&mut self, saddle: u32) -> Result<()> {
        let (mut column, added, Some(low)) = self.reduce(saddle)? else {
            return Err(Error::Internal("the cancelled saddles do not pair up".into()));
        };
        self.pivot_of[low] = Some(self.pivots.len() as u32);
        let rest = std::iter::from_fn(|| column.pop()).map(|(_, node)| node).listed();
        self.pivots.add(Pivot { saddle, rest, added });
        Ok(())
    }

    fn membrane(&self, saddle: u32) -> Result<Vec<u32>> {
        let (mut members, mut pivots) = (Vec::new(), Sum::default());
        members.add(saddle);
        self.reduce(saddle)?.1.into_iter().for_each(|pivot| pivots.add(pivot));
        while let Some(pivot) = pivots.pop().map(|number| &self.pivots[number as usize]) {
            members.add(pivot.saddle);
            pivot.added.iter().for_each(|&earlier| pivots.add(earlier));
        }
        Ok(members)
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
    let (points, places) = (&complex.graph.points, pairs.order.places.to_vec()?);
    let (own, rows) = (points.range(index), points.range(3 - index));
    // Going up, the order of the filtration is reversed too.
    let age = |point: usize| if index == 2 { places[point] } else { (places.len() - 1) as u32 - places[point] };
    let ranks_with = |fate: u8| (0..own.len() as u32).filter(|&rank| fates[own.start + rank as usize] == fate).listed();
    let first_id = fates[points.range(1).start..own.start].iter().filter(|&&fate| fate == SURVIVES).count();
    let survivors = ranks_with(SURVIVES);
    if survivors.is_empty() {
        return Ok(Some(Family { index, first_id, members: Vec::new() }));
    }

    let minor = HostMinor::of(run.device, &complex.minor)?;
    let search = |leash: &Leash| {
        let ages = rows.map(|row| (fates[row] == WITH_SADDLE).then(|| age(row))).listed();
        let (mut block, mut cancelled) = (Block::new(&minor, leash, index == 2, &ages)?, ranks_with(WITH_SADDLE));
        cancelled.par_sort_unstable_by_key(|&rank| age(own.start + rank as usize));
        cancelled.into_iter().try_for_each(|rank| block.push(rank))?;

        let total = AtomicU64::new(0);
        let membrane = |rank: u32| {
            let members = (total.load(Relaxed) <= most).then(|| block.membrane(rank).ok())??;
            (total.fetch_add(members.len() as u64, Relaxed) + members.len() as u64 <= most).then_some(members)
        };
        Ok(survivors.into_par_iter().map(membrane).listed().into_iter().all_listed())
    };
    Ok(run.on_host(0, search)?.map(|members| Family { index, first_id, members }))
}
