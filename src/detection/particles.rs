//! The result: particles in the picture's own space and units.

use super::kernels::Spot;
use super::{Picture, Shade, WIDTHS_ACROSS};
use crate::Result;
use crate::device::lists::*;
use crate::output::{Array, names};

/// The particles of an image, in the order of the pixels at which they were found.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Particles {
    pub positions: Vec<[f64; 3]>,
    /// `Persistence`, `Intensity` and `Size`, with a double for each particle.
    pub columns: Vec<Array>,
    /// The one that was sought.
    pub shade: Shade,
}

impl Particles {
    /// `unit` is the size of a grey. A spot whose centre lies outside has helped to fit the others, but is left out.
    pub(super) fn new(picture: &Picture, mut spots: Vec<Spot>, unit: f64, shade: Shade) -> Result<Self> {
        let (dims, pitches) = (picture.grid.dims(), picture.pitches());
        spots.retain(|spot| (0..3).all(|axis| (-0.5..=dims[axis] as f64 - 0.5).contains(&spot.place()[axis])));
        sort_by(&mut spots, |a, b| a.seed.iter().rev().cmp(b.seed.iter().rev()));
        let size = |spot: &Spot| {
            let axes = (0..3).filter(|&axis| dims[axis] > 1);
            let root = 1.0 / axes.clone().count() as f64;
            WIDTHS_ACROSS * axes.map(|axis| (f64::from(spot.widths[axis]) * pitches[axis]).powf(root)).product::<f64>()
        };
        let column = |name, value: &dyn Fn(&Spot) -> f64| Array::of(name, &spots.iter().map(value).listed());
        let columns = vec![
            column(names::PERSISTENCE, &|spot| f64::from(spot.persistence) * unit)?,
            column(names::INTENSITY, &|spot| f64::from(spot.height) * unit)?,
            column(names::SIZE, &size)?,
        ];
        Ok(Self { positions: spots.iter().map(|spot| picture.locate(spot.place())).listed(), columns, shade })
    }
}
