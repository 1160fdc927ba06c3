//! The artefacts of compression. They are rare and high where all other noise has been flattened, so no standard
//! deviation foretells them. But they make as many troughs as peaks and particles do not, so the troughs say how many
//! peaks are false, as decoys do in a search for targets.

use super::blobs::Blob;
use super::kernels::Spot;
use super::neighbours::CellList;
use super::raster::{Raster, Widths, scaled};
use super::scales::Scale;
use super::spots::Spots;
use super::statistics::{Ranked, quantile};
use crate::Result;
use crate::device::lists::*;

/// An image has artefacts if it has a blob of the wrong shade in so many pixels. White noise has a fifth as many.
const PIXELS_PER_BLOB: usize = 10_000;
/// Fewer blobs say nothing, however small the image.
const LEAST_BLOBS: usize = 4;
/// And if, up to the height of this share of those, at most so many times as many have the right shade.
const BALANCE: (f32, usize) = (0.9, 2);
/// A surplus of so many blobs of one shade is no chance.
const SURE_SURPLUS: usize = 50;
/// A trough is a side lobe of the band if it is less deep than this share of a peak. That of a lone spot is 0.13.
const SIDE_LOBE: f32 = 0.25;
/// A side lobe lies up to this many times as far from its peak as a `CellList` reaches.
const LOBE_REACH: f32 = 1.25;
/// The image is cut into so many strips along x and along y, so that a wall or a reflection sways few of the tiles.
const STRIPS: usize = 4;
/// The deepest trough of this share of the tiles is taken for noise.
const TILE_SHARE: f32 = 0.6;
/// If troughs are about as many as peaks, they need reach only this share of the depth that Gaussian noise does not.
const BALANCED_DEPTH: f32 = 0.7;
/// For that, a strip counts with at most so many troughs, since a wall puts many into one.
const MOST_IN_STRIP: usize = 3;
/// The highest peak of compressed noise in a whole image, over that depth.
const TAIL_MARGIN: f32 = 2.0;
/// Peaks above some score are particles if there are at most this many troughs as deep for each.
const TROUGHS_PER_PEAK: f32 = 0.03;
/// No artefact is higher than so many times the noise of rounding, which is 23 steps, or so many times its pixels'
/// noise.
const CEILING: (f32, f32) = (80.0, 12.0);

/// The height above which a peak is no artefact, given the noise of its pixels and that of rounding.
pub(super) fn ceiling(noise: f32, rounding: f32) -> f32 {
    (CEILING.0 * rounding).max(CEILING.1 * noise)
}

#[derive(Clone, Copy)]
pub(super) enum Artefacts {
    /// Many blobs have one shade and few the other, so troughs are only the gaps between particles.
    Absent,
    /// There are too few blobs to tell.
    Possible,
    /// Faint blobs come in both shades alike.
    Present,
}

impl Artefacts {
    /// As the `blobs` up to the particles' `scale` show.
    pub fn among(blobs: &[Blob], scale: &Scale, raster: Raster) -> Self {
        let doubtful = blobs.iter().filter(|blob| blob.band <= scale.last_band() && !blob.is_clear);
        let heights = doubtful.map(|blob| scale.shade.sign() * blob.height);
        let mut depths = heights.clone().filter(|&height| height < 0.0).map(f32::abs).listed();
        let level = quantile(&mut depths, BALANCE.0);
        let peaks = heights.filter(|height| (0.0..=level).contains(height)).count();
        let are_many = depths.len() >= LEAST_BLOBS.max(raster.grid.vertices() / PIXELS_PER_BLOB);
        match (are_many && peaks <= BALANCE.1 * depths.len(), scale.surplus < SURE_SURPLUS) {
            (true, _) => Self::Present,
            (false, true) => Self::Possible,
            (false, false) => Self::Absent,
        }
    }
}

/// The minima of a response that no peak accounts for.
#[derive(Default)]
pub(super) struct Troughs {
    /// As scores.
    depths: Ranked,
    /// The depth that they reach all over the image.
    widespread: f32,
    /// The depths in each strip, along x and along y.
    strips: [[Vec<f32>; STRIPS]; 2],
}

impl Troughs {
    /// `extrema` are those of a response, whose noise is `gain` times theirs. Known `spots` have side lobes too.
    pub fn among(extrema: &Spots, gain: f32, spots: &Spots, usual: Widths) -> Result<Self> {
        let troughs =
            CellList::of(&extrema.and(spots)?, scaled(usual, LOBE_REACH))?.deep_troughs(extrema, SIDE_LOBE)?;
        let (troughs, depth_of) = (troughs.fetch()?, |trough: &Spot| -trough.height / (gain * trough.noise));
        let (dims, mut deepest) = (extrema.raster.grid.dims(), [0f32; STRIPS * STRIPS]);
        let mut strips: [[Vec<f32>; STRIPS]; 2] = Default::default();
        for trough in troughs.iter() {
            let [x, y] = [0, 1].map(|axis| trough.seed[axis] as usize * STRIPS / dims[axis]);
            deepest[x + STRIPS * y] = deepest[x + STRIPS * y].max(depth_of(trough));
            strips[0][x].add(depth_of(trough));
            strips[1][y].add(depth_of(trough));
        }
        Ok(Self {
            depths: Ranked::on(extrema.raster.device, troughs.iter().map(depth_of))?,
            widespread: quantile(&mut deepest, TILE_SHARE),
            strips,
        })
    }

    /// The score down to which few `peaks` are artefacts, beside `known` spots; or 0 if the troughs are no deeper than
    /// Gaussian noise makes them, which does not reach `gaussian`.
    pub fn least_score(&self, peaks: &Ranked, known: usize, gaussian: f32) -> f32 {
        let in_strip =
            |depths: &Vec<f32>| depths.iter().filter(|&&depth| depth >= gaussian).take(MOST_IN_STRIP).count();
        let [along_x, along_y] = self.strips.each_ref().map(|strips| strips.iter().map(in_strip).sum::<usize>());
        let as_many = BALANCE.1 * along_x.min(along_y) >= (known + peaks.reaching(gaussian)).max(LEAST_BLOBS);
        if self.widespread < gaussian * if as_many { BALANCED_DEPTH } else { 1.0 } {
            return 0.0;
        }
        let is_clear = |&score: &f32| {
            (self.depths.reaching(score) + 1) as f32 <= TROUGHS_PER_PEAK * (known + peaks.reaching(score)) as f32
        };
        peaks.0.iter().rev().copied().find(is_clear).unwrap_or(f32::MAX).min(TAIL_MARGIN * self.widespread)
    }
}
