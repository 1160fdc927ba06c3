//! Dropping the spots that are no particles. `kernels/detection/prune.h` judges each.

use super::kernels::{GreySample, Spot};
use super::model::Model;
use super::neighbours::CellList;
use super::population::{Form, WIDTH_RANGE};
use super::spots::Spots;
use super::spots::kernels::{JudgeSpots, PruningLimits, SPOT_MISFITS, SPOT_STAYS, SPOT_WAITS, SpotOrder};
use crate::Result;
use crate::device::Buffer;
use crate::device::lists::*;
use crate::progress::Run;

/// Spots that are closer than this many widths, or pixels, are one. No fit can tell such a pair from a single spot.
const CLOSEST: (f32, f32) = (1.2, 0.75);
/// What a particle may leave of its pixels: a share of its height, and a multiple of the noise. An edge leaves 0.3.
const MOST_MISFIT: (f32, f32) = (0.2, 1.3);
/// The multiple of the noise in a full image, where particles too faint to be found lie under the others.
const FULL_MISFIT: f32 = 3.0;
/// The share is this many times that of the median particle, if that is more.
const MISFIT_MARGIN: f32 = 1.5;
/// The background may vary by so many times a particle's height, between points so many widths to its sides. Beside a
/// reflection it varies more, and its own misfit makes spots.
const STEEPEST: (f32, f32) = (3.0, 6.0);
/// A verdict may wait for others, and each round gives those that no longer do. A GPU is given so many at a time.
const ROUNDS_AT_ONCE: usize = 8;

/// Which spots go.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pruning {
    /// Those that have strayed, and the fainter of two that have come together.
    Strays,
    /// Also those that the image does not bear out.
    Unsupported,
}

/// The spots as they were, and what has become of each.
pub(super) struct Pruned<'a>(Spots<'a>, Buffer<u8>);

impl Pruned<'_> {
    /// How many went because their pixels are no spot's.
    pub fn misfits(&self) -> Result<usize> {
        Ok(self.0.with_verdict(&self.1, SPOT_MISFITS)?.len())
    }
}

pub(super) fn prune<'a>(run: &mut Run, model: &mut Model<'a>, pruning: Pruning) -> Result<Pruned<'a>> {
    let (device, population) = (run.device, model.population);
    let limits = PruningLimits {
        closest: CLOSEST.0.max(CLOSEST.1 / population.widest(model.raster.dimension())),
        width_range: WIDTH_RANGE,
        may_shrink: population.form != Form::Alike,
        needs_support: pruning == Pruning::Unsupported,
        most_share: MOST_MISFIT.0.max(MISFIT_MARGIN * population.misfit),
        most_noise: if model.is_full() { FULL_MISFIT } else { MOST_MISFIT.1 },
    };
    let spots = model.spots.sorted(SpotOrder::Height)?;
    let (cells, mut verdicts) = (CellList::of(&spots, population.widths)?, device.alloc(spots.len())?);
    device.fill_bytes(&mut verdicts, SPOT_WAITS)?;
    run.until_finished(|mut unfinished| {
        (0..device.tuned(ROUNDS_AT_ONCE, 1)).rev().try_for_each(|left| {
            let unfinished = unfinished.again().slice(0..usize::from(left == 0));
            device
                .launch(spots.len(), JudgeSpots { list: cells.view(), limits, verdicts: verdicts.write(), unfinished })
        })
    })?;
    model.spots = spots.kept(&verdicts, SPOT_STAYS)?;
    Ok(Pruned(spots, verdicts))
}

/// Drops the spots that are faint beside the slope of their background, and returns how many.
pub(super) fn prune_on_slopes(model: &mut Model) -> Result<usize> {
    let (raster, before) = (model.raster, model.spots.len());
    let widest = model.population.widest(raster.dimension());
    let spots = model.spots.fetch()?;
    let pixels = raster.device.upload(&spots.iter().map(|spot| raster.pixel_at(spot.seed)).listed())?;
    let sides = raster.greys_at(&pixels, &model.background()?, (STEEPEST.1 * widest).ceil() as i32)?;
    let stays = |(spot, sides): (&Spot, GreySample)| u8::from(sides.highest - sides.lowest <= STEEPEST.0 * spot.height);
    model.spots = model.spots.kept(&raster.device.upload(&spots.iter().zip(sides).map(stays).listed())?, SPOT_STAYS)?;
    Ok(before - model.spots.len())
}
