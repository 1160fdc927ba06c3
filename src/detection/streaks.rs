//! Streaks among round particles. The fit draws each as a straight chain of round spots, which are joined here.

use super::kernels::Spot;
use super::neighbours::CellList;
use super::population::WIDTH_RANGE;
use super::raster::{Widths, scaled};
use super::shape::{Ellipsoid, Matrix, shape_of};
use super::spots::Spots;
use super::spots::kernels::{FindStreaks, LinkStreaks};
use crate::Result;
use crate::device::lists::*;

/// Two linked round spots together have a stretch of up to 3.2.
const PAIR_STRETCH: f32 = 5.0;
/// The centres of a straight chain lie within so many widths of a line, as a standard deviation.
const MOST_BEND: f64 = 0.25;
/// There are streaks if so many long chains are straight, and this share of all such. By chance a
/// third are.
const LEAST_STRAIGHT: (usize, f32) = (4, 0.75);

/// `spots`, with one for each straight chain if those are more common than chance makes them.
pub(super) fn join_streaks(spots: Spots, usual: Widths) -> Result<Spots> {
    let (device, dimension, count) = (spots.raster.device, spots.raster.dimension(), spots.len());
    let (mut parents, mut firsts) = (device.iota(count, 1)?.retyped(), device.alloc(count)?);
    let cells = CellList::of(&spots, scaled(usual, WIDTH_RANGE))?;
    device.launch(count, LinkStreaks { list: cells.view(), parents: parents.write() })?;
    device.launch(count, FindStreaks { parents: parents.write(), firsts: firsts.write() })?;
    let mut members = firsts.to_vec()?.into_iter().zip(spots.fetch()?.iter().copied()).listed();
    sort_by(&mut members, |a, b| a.0.cmp(&b.0));
    let chains = members.chunk_by(|a, b| a.0 == b.0).map(|chain| Chain { links: chain, dimension });
    let long = chains.clone().filter(|chain| chain.is_long(usual));
    let (all, straight) = (long.clone().count(), long.filter(|chain| chain.is_straight(usual)).count());
    if dimension < 2 || straight < LEAST_STRAIGHT.0 || (straight as f32) < LEAST_STRAIGHT.1 * all as f32 {
        return Ok(spots);
    }
    let mut joined = Vec::new();
    for chain in chains {
        match chain.links.len() > 1 && chain.is_straight(usual) {
            true => joined.add(chain.joined()),
            false => joined.add_all(chain.spots().copied()),
        }
    }
    Spots::of(spots.raster, &joined)
}

struct Chain<'a> {
    links: &'a [(u32, Spot)],
    dimension: usize,
}

impl Chain<'_> {
    fn spots(&self) -> impl Iterator<Item = &Spot> + Clone {
        self.links.iter().map(|link| &link.1)
    }

    /// Each spot counts by its light.
    fn mean(&self, value: impl Fn(&Spot) -> f64) -> f64 {
        let light = |spot: &Spot| {
            (0..self.dimension).fold(f64::from(spot.height), |so_far, axis| so_far * f64::from(spot.shape[axis][axis]))
        };
        self.spots().map(|spot| light(spot) * value(spot)).sum::<f64>() / self.spots().map(light).sum::<f64>()
    }

    fn centre(&self) -> [f64; 3] {
        [0, 1, 2].map(|axis| self.mean(|spot| spot.place()[axis]))
    }

    /// The covariance of the spots' centres.
    fn scatter(&self) -> Matrix {
        let centre = self.centre();
        let off = |spot: &Spot, axis: usize| spot.place()[axis] - centre[axis];
        [0, 1, 2].map(|i| [0, 1, 2].map(|j| self.mean(|spot| off(spot, i) * off(spot, j))))
    }

    /// Whether it is more than a pair of round spots.
    fn is_long(&self, usual: Widths) -> bool {
        match self.links.len() {
            2 => self.joined().ellipsoid(usual, self.dimension).stretch() > PAIR_STRETCH,
            count => count > 2,
        }
    }

    fn is_straight(&self, usual: Widths) -> bool {
        let (scatter, scales) = (self.scatter(), usual.map(|width| 1.0 / f64::from(width)));
        let total: f64 = (0..self.dimension).map(|axis| scatter[axis][axis] * scales[axis].powi(2)).sum();
        total - Ellipsoid::new(scatter, scales, self.dimension).longest < MOST_BEND.powi(2)
    }

    /// A spot with the chain's centre and covariance, and the height of its highest link.
    fn joined(&self) -> Spot {
        let (centre, scatter) = (self.centre(), self.scatter());
        let covariance =
            [0, 1, 2].map(|i| [0, 1, 2].map(|j| scatter[i][j] + self.mean(|spot| spot.covariance()[i][j])));
        let highest =
            self.spots().fold(self.links[0].1, |best, spot| if spot.height > best.height { *spot } else { best });
        let offset = [0, 1, 2].map(|axis| (centre[axis] - f64::from(highest.seed[axis])) as f32);
        Spot { offset, shape: shape_of(covariance), ..highest }
    }
}
