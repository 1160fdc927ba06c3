//! Finding the particles of one size: search, fit, and search again in what is left.

use super::blobs::Blob;
use super::model::Model;
use super::neighbours::CellList;
use super::noise::Noise;
use super::population::{Form, Population};
use super::prune::{Pruning, prune, prune_on_slopes};
use super::raster::{Raster, Widths};
use super::search::{MATCHED, SHARP, Search, Threshold};
use super::split::split_pairs;
use super::spots::Spots;
use super::spots::kernels::{SPOT_GOES, SPOT_STAYS};
use crate::Result;
use crate::device::Buffer;
use crate::progress::Run;

/// The search starts again, at most so many times, if the particles' widths differ by more than this factor from those
/// that it sought. Within that, the band loses under 5% of their score.
const RESTARTS: (usize, f32) = (2, 1.33);
/// What is left is searched at most so many times, and until less than this share of the spots changes.
const ROUNDS: (usize, f32) = (4, 0.02);
/// Unless the image is full, few spots lie under others. A round that changes less than this share is then the last,
/// and if it is not the first, it leaves the background as it is.
const FEW_CHANGES: f32 = 0.12;
/// The most steps of one fit. A lone spot settles in four.
const STEPS: usize = 8;
/// Those before and after the first background, for a known population. The spots are all fitted again later.
const FIRST_STEPS: [usize; 2] = [1, 3];
/// A spot is a blob's if it lies within so many widths of the blob's pixel.
pub(super) const EXAMPLE_REACH: f32 = 1.6;

pub(super) struct Finder<'a> {
    pub raster: Raster<'a>,
    /// With bright particles.
    pub image: &'a Buffer<f32>,
    /// As measured before any spot was known.
    pub noise: &'a Noise<'a>,
    pub threshold: Threshold,
    /// Whether the usual widths stay as they are.
    pub is_size_given: bool,
}

impl<'a> Finder<'a> {
    /// Those that stand out before any has been taken away. Their population is measured on those at `examples`, the
    /// blobs that chose their scale, among which are few merged pairs and no pieces of walls.
    pub fn clear_particles(&self, run: &mut Run, widths: Widths, examples: &[Blob]) -> Result<Model<'a>> {
        let (mut restarts, mut sought) = (0..RESTARTS.0, widths);
        let examples = Spots::at(self.raster, examples.iter().map(|blob| blob.place))?;
        let examples = CellList::of(&examples, widths)?;
        loop {
            let mut model = Model::new(self.raster, self.image, Population::guessed(sought))?;
            model.spots = Search::new(&model, self.noise, SHARP, self.threshold)?.run(run)?.spots;
            if model.spots.is_empty() {
                model.population.form = Form::Alike;
                model.fit_background()?;
                return Ok(model);
            }
            fit(run, &mut model)?;
            model.population = self.population_of(&model, &examples)?;
            let found = model.population.widths;
            let is_near = |axis: usize| (1.0 / RESTARTS.1..RESTARTS.1).contains(&(found[axis] / sought[axis]));
            if self.raster.axes().all(is_near) || restarts.next().is_none() {
                model.fit_spots(run, STEPS)?;
                return Ok(model);
            }
            sought = found;
        }
    }

    /// The same for a population that is known.
    pub fn particles_of(&self, run: &mut Run, population: Population) -> Result<Model<'a>> {
        let mut model = Model::new(self.raster, self.image, population)?;
        model.spots = Search::new(&model, self.noise, SHARP, self.threshold)?.run(run)?.spots;
        fit_within(run, &mut model, FIRST_STEPS)?;
        Ok(model)
    }

    fn population_of(&self, model: &Model, examples: &CellList) -> Result<Population> {
        let sought = model.population.widths;
        let typical = model.spots.kept(&examples.are_within(EXAMPLE_REACH, &model.spots)?, SPOT_STAYS)?;
        let population = match (typical.is_empty(), model.spots.is_empty()) {
            (false, _) => Population::measured(&typical.fetch()?, self.raster),
            // Spots that are no blobs may be pieces of an edge, whose misfit excuses nothing.
            (true, false) => Population { misfit: 0.0, ..Population::measured(&model.spots.fetch()?, self.raster) },
            (true, true) => Population { form: Form::Alike, ..model.population },
        };
        Ok(if self.is_size_given { Population { widths: sought, ..population } } else { population })
    }

    /// Searches what the model leaves, where the noise shows plainly, until little changes. Returns how many peaks the
    /// last round left out although they stood above the noise.
    pub fn add_faint_particles(&self, run: &mut Run, model: &mut Model) -> Result<usize> {
        let pruning =
            if matches!(self.threshold, Threshold::Given(_)) { Pruning::Strays } else { Pruning::Unsupported };
        let noise = Noise::measure(self.raster, self.image, &model.drawing, self.noise.floor)?;
        let mut artefacts = 0;
        for round in 0..ROUNDS.0 {
            let (search, before) = (Search::new(model, &noise, MATCHED, self.threshold)?, model.spots.len());
            let found = search.run(run)?;
            model.spots = search.spots_with_noise()?;
            prune(run, model, pruning)?;
            let (kept, split) = (model.spots.len(), split_pairs(model)?);
            // A peak beside a spot that has been split is most likely one of the halves.
            let are_halves = CellList::of(&split, model.population.widths)?.are_within(f32::MAX, &found.spots)?;
            model.spots = model.spots.and(&found.spots.kept(&are_halves, SPOT_GOES)?)?;
            let changes = before + model.spots.len() - 2 * kept;
            artefacts = found.artefacts;
            let share = changes as f32 / before.max(1) as f32;
            if model.spots.is_empty() {
                break;
            } else if model.is_full() || round == 0 || share > FEW_CHANGES {
                fit(run, model)?;
            } else {
                model.fit_spots(run, STEPS)?;
            }
            if share <= if model.is_full() { ROUNDS.1 } else { FEW_CHANGES } {
                break;
            }
        }
        let mut misfits = prune(run, model, pruning)?.misfits()?;
        if pruning == Pruning::Unsupported {
            misfits += prune_on_slopes(model)?;
        }
        model.fit_spots(run, STEPS)?;
        Ok(artefacts + misfits)
    }
}

/// Fits the spots, then the background, and then the spots that have held.
pub(super) fn fit(run: &mut Run, model: &mut Model) -> Result<()> {
    fit_within(run, model, [STEPS; 2])
}

fn fit_within(run: &mut Run, model: &mut Model, steps: [usize; 2]) -> Result<()> {
    model.fit_spots(run, steps[0])?;
    model.fit_background()?;
    prune(run, model, Pruning::Strays)?;
    model.fit_spots(run, steps[1])
}
