//! One image, from its greys to its particles.

use super::artefacts::Artefacts;
use super::background::Background;
use super::blobs::{Blobs, find_blobs};
use super::defects::{Cleaned, hide_defects};
use super::finder::Finder;
use super::large::with_large_particles;
use super::model::Model;
use super::noise::Noise;
use super::picture::{Greys, Picture};
use super::population::Population;
use super::raster::{Raster, Widths};
use super::scales::Scales;
use super::search::Threshold;
use super::spots::Spots;
use super::streaks::join_streaks;
use super::warning::LeftOut;
use super::{Detection, Particles, Shade};
use crate::Result;
use crate::device::Buffer;
use crate::progress::Run;

/// If particles are said to be narrower than this, in pixels, no single pixel is taken for a fault. That is a size of
/// 1.6.
const PIXEL_SIZED: f32 = 0.5;
/// The bumps that noise puts on a ridge are narrower than this, in pixels.
const SLIGHT_WIDTH: f32 = 1.3;
/// A threshold in greys above which no peak can be, and which still fits a float.
const HIGHEST_THRESHOLD: f64 = 1e30;

/// What one image has shown of the particles, so that the others of its recording need not.
#[derive(Clone, Copy)]
pub(super) struct Kind {
    pub shade: Shade,
    /// That of their blobs.
    pub width: f32,
    population: Population,
    artefacts: Artefacts,
    has_large_particles: bool,
}

/// An image without its defects and its background.
pub(super) struct CleanFrame<'a> {
    picture: &'a Picture<'a>,
    settings: &'a Detection,
    background: Option<&'a Background>,
    pub raster: Raster<'a>,
    image: Buffer<f32>,
    /// The picture's own units in one grey.
    unit: f64,
    cleaned: Cleaned<'a>,
    /// The widths that the user has given.
    given: Option<Widths>,
}

impl<'a> CleanFrame<'a> {
    /// `None` if no two pixels differ.
    pub fn new<'r: 'a>(
        run: &mut Run<'r>,
        picture: &'a Picture<'a>,
        settings: &'a Detection,
        background: Option<&'a Background>,
    ) -> Result<Option<Self>> {
        let (raster, given) = (Raster { device: run.device, grid: picture.packed_grid()? }, settings.widths(picture)?);
        let Some(Greys { mut image, unit, step }) = run.stage("greys", 0.05, |run| picture.greys(run.device))? else {
            return Ok(None);
        };
        let cleaned = run.stage("noise", 0.1, |run| {
            let as_small = given.is_some_and(|widths| widths[0] < PIXEL_SIZED);
            let mut cleaned = hide_defects(raster, &mut image, step, as_small)?;
            if let Some(background) = background {
                background.take_from(raster, &mut image, unit)?;
                cleaned.noise = Noise::measure(raster, &image, &run.device.zeros(image.len())?, cleaned.noise.floor)?;
            }
            Ok(cleaned)
        })?;
        Ok(Some(Self { picture, settings, background, raster, image, unit, cleaned, given }))
    }

    pub fn blobs(&self, run: &mut Run) -> Result<Blobs> {
        let mut blobs =
            run.stage("scales", 0.25, |run| find_blobs(run, self.raster, &self.image, &self.cleaned.noise, 0))?;
        if let Some(background) = self.background {
            background.drop_remains((self.raster, self.unit), &mut blobs.list, |blob| (blob.place, blob.height))?;
        }
        Ok(blobs)
    }

    /// Measures the particles as it finds them. Their shade and width come from its own blobs, unless `voted` has them.
    pub fn search(mut self, run: &mut Run, voted: Option<(Shade, f32)>) -> Result<(Particles, Kind)> {
        let Blobs { list: mut blobs, others } = self.blobs(run)?;
        let scales = Scales::new(&blobs, self.raster.dimension());
        let shade = self.settings.shade.or(voted.map(|it| it.0)).unwrap_or_else(|| scales.shade());
        let known = self.given.map(|widths| widths[0]).or(voted.map(|it| it.1));
        let scale = known.map_or_else(|| scales.finest(shade), |width| scales.around(width, shade));
        let other_shade = self.settings.shade.is_none() && scales.has_both_shades(&scale);
        let (artefacts, width) = (Artefacts::among(&blobs, &scale, self.raster), known.unwrap_or(scale.width));
        blobs.retain(|blob| scale.holds(blob));
        let widths = self.given.unwrap_or([width; 3]);
        self.make_bright(shade, widths)?;

        let finder = self.finder(artefacts);
        let model = run.stage("clear particles", 0.5, |run| finder.clear_particles(run, widths, &blobs))?;
        let population = model.population;
        let are_slight =
            widths[0] < SLIGHT_WIDTH && 2 * blobs.iter().filter(|blob| blob.is_clear).count() < blobs.len();
        let left_out = LeftOut { ridges: others, other_shade, are_slight, ..LeftOut::default() };
        let (particles, has_large_particles) =
            self.finish(run, &finder, model, (shade, self.given.is_none()), left_out)?;
        Ok((particles, Kind { shade, width, population, artefacts, has_large_particles }))
    }

    pub fn search_for(mut self, run: &mut Run, kind: &Kind) -> Result<Particles> {
        self.make_bright(kind.shade, kind.population.widths)?;
        let finder = self.finder(kind.artefacts);
        let model = run.stage("clear particles", 0.5, |run| finder.particles_of(run, kind.population))?;
        Ok(self.finish(run, &finder, model, (kind.shade, kind.has_large_particles), LeftOut::default())?.0)
    }

    fn make_bright(&mut self, shade: Shade, widths: Widths) -> Result<()> {
        self.cleaned.hide_suspects(self.raster, &mut self.image, widths[0].min(widths[1]))?;
        if shade == Shade::Bright {
            return Ok(());
        }
        let zeros = self.raster.device.zeros(self.image.len())?;
        self.raster.mix(&mut self.image, [-1.0, 0.0], &zeros, f32::MIN)
    }

    fn finder(&self, artefacts: Artefacts) -> Finder<'_> {
        let threshold = match self.settings.threshold > 0.0 {
            true => Threshold::Given((self.settings.threshold / self.unit).min(HIGHEST_THRESHOLD) as f32),
            false => Threshold::Measured(artefacts),
        };
        let (raster, image, noise) = (self.raster, &self.image, &self.cleaned.noise);
        Finder { raster, image, noise, threshold, is_size_given: self.given.is_some() }
    }

    /// Also says whether large particles were found, if they are sought.
    fn finish(
        &self,
        run: &mut Run,
        finder: &Finder,
        mut model: Model,
        (shade, seeks_large_particles): (Shade, bool),
        mut left_out: LeftOut,
    ) -> Result<(Particles, bool)> {
        left_out.peaks = run.stage("faint particles", 0.9, |run| finder.add_faint_particles(run, &mut model))?;
        let (usual, is_full) = (model.population.widths, model.is_full());
        let (mut spots, has_large_particles) =
            run.stage("large particles", 1.0, |run| match seeks_large_particles {
                false => Ok((model.spots, false)),
                true => with_large_particles(run, finder, model),
            })?;
        if let Some(background) = self.background {
            let mut listed = spots.list.to_vec()?;
            background.drop_remains((self.raster, self.unit), &mut listed, |spot| (spot.seed, spot.height))?;
            spots = Spots::of(spots.raster, &listed)?;
        }
        if !is_full {
            spots = join_streaks(spots, usual)?;
        }
        (left_out.faults, left_out.are_slight) = (self.cleaned.faults, left_out.are_slight && !is_full);
        let warnings = left_out.warnings(spots.len());
        let particles = Particles::of(self.picture, &spots, self.unit, shade)?;
        Ok((Particles { warnings, ..particles }, has_large_particles))
    }
}
