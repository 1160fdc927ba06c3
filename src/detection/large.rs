//! A second population: particles that are several times as wide as those that have been found.

use super::Shade;
use super::blobs::{BANDS, find_blobs, width_of};
use super::finder::{EXAMPLE_REACH, Finder, fit};
use super::kernels::Spot;
use super::model::Model;
use super::neighbours::CellList;
use super::population::Population;
use super::prune::{Pruning, prune};
use super::scales::Scales;
use super::search::{SHARP, Search};
use super::spots::Spots;
use super::spots::kernels::SPOT_STAYS;
use crate::Result;
use crate::progress::Run;

/// A spot with this many times the usual widths may be part of a large particle, and so stays in the image.
const OVERSIZED: f32 = 1.8;
/// Large particles are sought from this many times the usual width on.
const LEAST_RATIO: f32 = 2.2;
/// A blob counts if it is this many standard deviations of its band high, and this share of the median small particle.
/// Lower ones are blotches of the background, or clumps of particles too faint to be found.
const LEAST_HEIGHT: (f32, f32) = (8.0, 0.25);
/// Fewer blobs are more likely dirt or reflections than a population.
const LEAST_COUNT: usize = 3;
/// So are fewer than this share of the small particles, some of which always clump.
const LEAST_SHARE: f32 = 0.01;
/// A small spot within so many widths of a large one's centre is part of it, unless it is also at least this share as
/// high.
const PART_OF: (f32, f32) = (2.0, 0.3);

/// The spots of `small`, with any large particles that they leave in the image; and whether there were blobs of such.
pub(super) fn with_large_particles<'a>(
    run: &mut Run,
    finder: &Finder,
    mut small: Model<'a>,
) -> Result<(Spots<'a>, bool)> {
    let (raster, usual, median_height) = (finder.raster, small.population.widths, small.spots.median_height()?);
    let widest = small.population.widest(raster.dimension());
    let first = (0..BANDS).find(|&band| width_of(band, raster.dimension()) >= LEAST_RATIO * widest);
    let Some(first) = first else { return Ok((small.spots, false)) };

    let is_oversized = |spot: &Spot| raster.axes().all(|axis| spot.widths()[axis] > OVERSIZED * usual[axis]);
    let others = small.spots.filtered(|_, spot| !is_oversized(spot))?;
    let all = std::mem::replace(&mut small.spots, others);
    if small.spots.len() < all.len() {
        small.fit_spots(run, 0)?;
    }
    let image = small.image_without_spots()?;
    drop(small);

    let mut blobs = find_blobs(run, raster, &image, finder.noise, first)?.list;
    blobs.retain(|blob| blob.height.abs() > (LEAST_HEIGHT.0 * blob.clutter).max(LEAST_HEIGHT.1 * median_height));
    let scale = Scales::new(&blobs, raster.dimension()).leading(Shade::Bright);
    if scale.surplus < LEAST_COUNT.max((LEAST_SHARE * all.len() as f32) as usize) {
        return Ok((all, scale.surplus > 0));
    }
    let widths = [scale.width; 3];
    blobs.retain(|blob| blob.height > 0.0);
    let places = Spots::at(raster, blobs.iter().map(|blob| blob.place))?;
    let mut large = Model::new(raster, &image, Population::guessed(widths))?;
    large.spots = Search::new(&large, finder.noise, SHARP, finder.threshold)?.run(run)?.spots;
    let are_blobs = CellList::of(&places, widths)?.are_within(EXAMPLE_REACH, &large.spots)?;
    large.spots = large.spots.kept(&are_blobs, SPOT_STAYS)?;
    fit(run, &mut large)?;
    if large.spots.is_empty() {
        return Ok((all, false));
    }
    large.population.misfit = Population::measured(&large.spots.fetch()?, raster).misfit;
    prune(run, &mut large, Pruning::Unsupported)?;
    let large = large.spots.filtered(|_, spot| is_oversized(spot))?;

    let (are_near, height) =
        (CellList::of(&large, widths)?.are_within(PART_OF.0, &all)?.to_vec()?, large.median_height()?);
    let is_part = |n: usize, spot: &Spot| (is_oversized(spot) || spot.height < PART_OF.1 * height) && are_near[n] != 0;
    Ok((all.filtered(|n, spot| !is_part(n, spot))?.and(&large)?, true))
}
