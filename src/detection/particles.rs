//! The result: particles in the picture's own space and units.

use std::f64::consts::{FRAC_PI_2, PI};

use super::kernels::Spot;
use super::shape::{Ellipsoid, NARROWEST, PIXEL_VARIANCE, WIDTHS_ACROSS};
use super::spots::Spots;
use super::spots::kernels::SpotOrder;
use super::{Detection, Picture, Shade, Warning};
use crate::Result;
use crate::device::lists::*;
use crate::output::{Array, names};

/// The pixels' own blur is taken off the width of a spot up to the first of these, in pixels, and not from the second
/// on. There it would change the size by under 3%, and an image that was sampled at points has none.
const PIXEL_BLURRED: (f64, f64) = (0.6, 1.2);

/// The particles of an image, in the order of the pixels at which they were found.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Particles {
    pub positions: Vec<[f64; 3]>,
    /// `Persistence`, `Intensity`, `Size`, `Eccentricity` and `Angle`, with a double for each particle.
    pub columns: Vec<Array>,
    /// The one that was sought.
    pub shade: Shade,
    pub(crate) warnings: Vec<Warning>,
}

impl Particles {
    pub(super) fn none(settings: &Detection) -> Result<Self> {
        Self::new(&[], &[], 0.0, settings.shade.unwrap_or(Shade::Bright))
    }

    /// `unit` is the size of a grey. A spot whose centre lies outside has helped to fit the others, but is left out.
    pub(super) fn of(picture: &Picture, spots: &Spots, unit: f64, shade: Shade) -> Result<Self> {
        let (device, dims) = (spots.raster.device, spots.raster.grid.dims());
        let is_inside = |place: [f64; 3]| (0..3).all(|axis| (-0.5..=dims[axis] as f64 - 0.5).contains(&place[axis]));
        let sorted = device.fetch(spots.sorted(SpotOrder::Pixel)?.list)?;
        let spots = sorted.iter().filter(|spot| is_inside(spot.place())).listed();
        Self::new(&spots, &device.tabulate(spots.len(), |n| Outline::of(spots[n], picture)), unit, shade)
    }

    fn new(spots: &[&Spot], outlines: &[Outline], unit: f64, shade: Shade) -> Result<Self> {
        let of_spots = |name, value: fn(&Spot) -> f32| {
            Array::of(name, &spots.iter().map(|spot| f64::from(value(spot)) * unit).listed())
        };
        let of_outlines = |name, value: fn(&Outline) -> f64| Array::of(name, &outlines.iter().map(value).listed());
        let columns = vec![
            of_spots(names::PERSISTENCE, |spot| spot.persistence)?,
            of_spots(names::INTENSITY, |spot| spot.height)?,
            of_outlines(names::SIZE, |outline| outline.size)?,
            of_outlines(names::ECCENTRICITY, |outline| outline.eccentricity)?,
            of_outlines(names::ANGLE, |outline| outline.angle)?,
        ];
        Ok(Self {
            positions: outlines.iter().map(|outline| outline.centre).listed(),
            columns,
            shade,
            warnings: Vec::new(),
        })
    }
}

/// A particle's ellipse or ellipsoid in space, without the blur of the pixels.
struct Outline {
    centre: [f64; 3],
    size: f64,
    eccentricity: f64,
    angle: f64,
}

impl Outline {
    fn of(spot: &Spot, picture: &Picture) -> Self {
        let (mut covariance, pitches, dimension) = (spot.covariance(), picture.pitches(), picture.grid.dimension());
        // A thin, slanted spot may be narrower than any along the axes, and has less to spare.
        let shortest = Ellipsoid::new(covariance, [1.0; 3], dimension).shortest;
        let blur = PIXEL_VARIANCE * (shortest / f64::from(NARROWEST).powi(2)).min(1.0) * blurred_share(shortest.sqrt());
        (0..3).for_each(|axis| covariance[axis][axis] -= blur);
        // Relative to the longest pitch, so that no square overflows.
        let unit = pitches[..dimension].iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let ellipsoid @ Ellipsoid { direction, longest, shortest, .. } =
            Ellipsoid::new(covariance, pitches.map(|pitch| pitch / unit), dimension);
        let (steps, axes) = (picture.steps(), (0..dimension).filter(|&axis| pitches[axis] > 0.0));
        let [x, y] =
            [0, 1].map(|row| axes.clone().map(|axis| direction[axis] * steps[axis][row] / pitches[axis]).sum::<f64>());
        Self {
            centre: picture.locate(spot.place()),
            size: WIDTHS_ACROSS * ellipsoid.mean(dimension).sqrt() * unit,
            eccentricity: if longest > 0.0 { (1.0 - shortest / longest).sqrt() } else { 0.0 },
            angle: FRAC_PI_2 - (FRAC_PI_2 - y.atan2(x)).rem_euclid(PI),
        }
    }
}

fn blurred_share(width: f64) -> f64 {
    ((PIXEL_BLURRED.1 - width) / (PIXEL_BLURRED.1 - PIXEL_BLURRED.0)).clamp(0.0, 1.0)
}
