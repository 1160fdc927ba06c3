//! Which spots lie near one another.

use rustc_hash::FxHashMap;

use super::canvas::Widths;
use super::kernels::Spot;
use crate::device::lists::*;

/// Spots this many widths apart hardly affect each other's fit.
const REACH: f64 = 4.0;

/// Places in cells that are two reaches wide, so that a search sees two of them along each axis.
pub(super) struct Crowd {
    usual: Widths,
    cells: FxHashMap<[i64; 3], Vec<[f64; 3]>>,
}

impl Crowd {
    pub fn new(usual: Widths) -> Self {
        Self { usual, cells: FxHashMap::default() }
    }

    pub fn add(&mut self, spot: &Spot) {
        let place = self.place_of(spot);
        self.cells.room_for(1).entry(place.map(|along| along.floor() as i64)).or_default().add(place);
    }

    /// The distances to the members within reach, in usual widths.
    pub fn distances(&self, spot: &Spot) -> impl Iterator<Item = f32> {
        let place = self.place_of(spot);
        let cell = move |corner: usize| [0, 1, 2].map(|axis| place[axis].round() as i64 - (corner >> axis & 1) as i64);
        let squared = move |other: &[f64; 3]| (0..3).map(|axis| (other[axis] - place[axis]).powi(2)).sum::<f64>();
        let near = (0..8).filter_map(move |corner| self.cells.get(&cell(corner))).flatten().map(squared);
        near.filter(|&squared| squared < 0.25).map(|squared| (2.0 * REACH * squared.sqrt()) as f32)
    }

    fn place_of(&self, spot: &Spot) -> [f64; 3] {
        [0, 1, 2].map(|axis| spot.place()[axis] / (2.0 * REACH * f64::from(self.usual[axis])))
    }
}
