//! Two particles that make one peak. Their spot is longer than the others are, and becomes two along its length.

use super::kernels::Spot;
use super::model::Model;
use super::population::Form;
use super::raster::scaled;
use super::shape::{NARROWEST, upright};
use super::spots::Spots;
use super::statistics::median;
use crate::Result;
use crate::device::lists::*;

/// The least stretch that is split: that of two equal particles some 1.3 widths apart.
const LEAST_STRETCH: f32 = 0.45;
/// How many times the median stretch it must also pass.
const MEDIAN_MARGIN: f32 = 3.0;
/// And this over the spot's significance, which is 4.5 standard deviations of what noise makes of a stretch.
const NOISE_MARGIN: f32 = 18.0;
/// Where the fit of the halves starts: at this share of the distance that would explain the stretch, and of the height.
const HALVES: (f64, f32) = (0.8, 0.7);

/// Returns the spots that were split. Both halves keep the peak's persistence.
pub(super) fn split_pairs<'a>(model: &mut Model<'a>) -> Result<Spots<'a>> {
    let (raster, usual, dimension) = (model.raster, model.population.widths, model.raster.dimension());
    if model.population.form == Form::Streaks {
        return Spots::of(raster, &[]);
    }
    let (mut spots, mut parents, mut second_halves) = (model.spots.fetch()?, Vec::new(), Vec::new());
    let stretches = raster.device.tabulate(spots.len(), |n| spots[n].ellipsoid(usual, dimension).stretch());
    let least = LEAST_STRETCH.max(MEDIAN_MARGIN * median(stretches.iter().copied()));
    for (n, stretch) in stretches.into_iter().enumerate().filter(|&(_, stretch)| stretch > least) {
        let spot = spots[n];
        if stretch > least.max(NOISE_MARGIN / spot.significance()) {
            let shape = spot.ellipsoid(usual, dimension);
            let step = shape.direction.map(|along| (HALVES.0 * (shape.longest - shape.shortest).sqrt() * along) as f32);
            let half = |side: f32| Spot {
                offset: [0, 1, 2].map(|axis| spot.offset[axis] + side * step[axis] * usual[axis]),
                shape: upright(scaled(usual, shape.shortest.sqrt() as f32).map(|width| width.max(NARROWEST))),
                height: HALVES.1 * spot.height,
                ..spot
            };
            spots[n] = half(-1.0);
            second_halves.add(half(1.0));
            parents.add(spot);
        }
    }
    model.spots = Spots::of(raster, &spots)?.and(&Spots::of(raster, &second_halves)?)?;
    Spots::of(raster, &parents)
}
