//! What the particles of one size have in common. Each is fitted and judged against that.

use super::kernels::{ShapePrior, Spot};
use super::raster::{Raster, Widths, scaled};
use super::shape::NARROWEST;
use super::statistics::quantile;
use crate::device::lists::*;

/// How many times narrower or wider than usual a spot may be.
pub(super) const WIDTH_RANGE: f32 = 3.0;
/// The share by which the widths of particles that are alike are expected to differ, and that of others. It matters
/// only where noise or neighbours leave a shape in doubt. A larger first lets one spot cover two particles.
const SPREADS: (f32, f32) = (0.06, 0.6);
/// Where a particle lies among the pixels changes its apparent width too, by this share over the width squared.
const SAMPLING_SPREAD: f32 = 0.03;
/// Particles are streaks if three in four pass this stretch, and so are 1.4 times as long as wide; and this width along
/// their length, in pixels. Noise and neighbours stretch smaller ones as much.
const ALL_STREAKS: (f32, f32) = (1.0, 1.0);
/// Or if one in four passes these. In dense images of round particles that one has a stretch of up to 3.
const SOME_STREAKS: (f32, f32) = (5.0, 2.0);
/// Streaks are sought at widths that this share of them stay within, since a finer search breaks the long ones up.
const STREAK_QUANTILE: f32 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Form {
    /// Not measured yet.
    Unknown,
    /// All are alike: round, or long along the same axis.
    Alike,
    /// They are long in directions of their own.
    Streaks,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Population {
    /// Those of most particles, along the axes.
    pub widths: Widths,
    pub form: Form,
    /// The share of its height by which the median one differs from a Gaussian, beyond noise. It is large for rings.
    pub misfit: f32,
}

impl Population {
    pub fn guessed(widths: Widths) -> Self {
        Self { widths, form: Form::Unknown, misfit: 0.0 }
    }

    /// From the medians of `spots`, of which there are some.
    pub fn measured(spots: &[Spot], raster: Raster) -> Self {
        let dimension = raster.dimension();
        let at = |share, value: &dyn Fn(usize) -> f32| quantile(&mut (0..spots.len()).map(value).listed(), share);
        let misfit_of = |spot: &Spot| (spot.misfit.powi(2) - spot.noise.powi(2)).max(0.0).sqrt() / spot.height;
        let sizes = raster.device.tabulate(spots.len(), |n| (spots[n].widths(), misfit_of(&spots[n])));
        let widths_at = |share| [0, 1, 2].map(|axis| at(share, &|n| sizes[n].0[axis]));
        let (widths, misfit) = (widths_at(0.5), at(0.5, &|n| sizes[n].1));
        let shapes = raster.device.tabulate(spots.len(), |n| {
            let length = spots[n].ellipsoid([1.0; 3], dimension).longest.sqrt() as f32;
            (spots[n].ellipsoid(widths, dimension).stretch(), length)
        });
        let passes =
            |share, (stretch, length)| at(share, &|n| shapes[n].0) > stretch && at(share, &|n| shapes[n].1) > length;
        match passes(0.25, ALL_STREAKS) || passes(0.75, SOME_STREAKS) {
            true => Self { widths: widths_at(STREAK_QUANTILE), form: Form::Streaks, misfit },
            false => Self { widths, form: Form::Alike, misfit },
        }
    }

    pub fn widest(&self, dimension: usize) -> f32 {
        self.widths[..dimension].iter().copied().fold(0.0, f32::max)
    }

    pub fn prior(&self) -> ShapePrior {
        let (usual, widest) = (self.widths, scaled(self.widths, WIDTH_RANGE));
        if self.form != Form::Alike {
            return ShapePrior { usual, spread: SPREADS.1, narrowest: [NARROWEST; 3], widest };
        }
        let spread = SPREADS.0.hypot(SAMPLING_SPREAD / usual[0].powi(2));
        ShapePrior { usual, spread, narrowest: usual.map(|width| (width / WIDTH_RANGE).max(NARROWEST)), widest }
    }
}
