//! Particle detection: from one image to the places of its particles. `docs/tracking.md` has the method.
//!
//! Images stay on the device. The host sees only lists of spots and samples, and makes every decision from those.

mod canvas;
mod crowd;
mod kernels;
mod model;
mod particles;
mod peaks;
mod picture;
mod search;
mod split;
mod survey;

use crate::Result;
use crate::device::lists::*;
use crate::error::refuse;
use crate::progress::Run;
use canvas::{Canvas, Noise, Widths};
use model::{Model, NARROWEST};
pub use particles::Particles;
use picture::Greys;
pub use picture::Picture;
use search::{MATCHED, SHARP, Search};
use split::split_pairs;
use survey::Survey;

/// A particle's size is this many standard deviations of its Gaussian: the diameter at which it has faded to e^-2.
const WIDTHS_ACROSS: f64 = 4.0;

/// How particles differ from their background.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shade {
    Bright,
    Dark,
}

impl Shade {
    fn sign(self) -> f32 {
        if self == Self::Bright { 1.0 } else { -1.0 }
    }
}

/// How particles are detected. By default all come from the image.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Detection {
    pub shade: Option<Shade>,
    /// Peaks with this persistence or less are no particles, in the image's values. 0 keeps what noise cannot explain.
    pub threshold: f64,
    /// The usual diameter, in the lengths of the image's spacing. 0 measures it.
    pub size: f64,
}

impl Detection {
    /// Refuses settings that make no sense for any image.
    pub fn validate(&self) -> Result<()> {
        for (name, value) in [("persistence threshold", self.threshold), ("particle size", self.size)] {
            if !(value >= 0.0 && value.is_finite()) {
                refuse!("the {name} is {value}, but must be finite, and 0 or more");
            }
        }
        Ok(())
    }

    /// The widths that `size` gives particles in `picture`.
    fn widths(&self, picture: &Picture) -> Result<Option<Widths>> {
        let (dims, pitches) = (picture.grid.dims(), picture.pitches());
        let across = [0, 1, 2].map(|axis| if dims[axis] > 1 { self.size / pitches[axis] } else { 0.0 });
        let longest = dims.into_iter().max().unwrap_or(1);
        if let Some(pixels) = across.into_iter().find(|&pixels| pixels > longest as f64) {
            refuse!(
                "the particle size is {}, or {pixels:.0} pixels, but the image is only {longest} across",
                self.size
            );
        }
        Ok((self.size > 0.0).then(|| across.map(|pixels| ((pixels / WIDTHS_ACROSS) as f32).max(NARROWEST))))
    }
}

/// Finds the particles in `picture`.
pub(crate) fn detect(run: &mut Run, picture: &Picture, settings: &Detection) -> Result<Particles> {
    settings.validate()?;
    let (canvas, given) = (Canvas { device: run.device, grid: picture.grid }, settings.widths(picture)?);
    let Some(mut greys) = run.stage("greys", 0.05, |run| picture.greys(run.device))? else {
        return Particles::new(picture, Vec::new(), 0.0, settings.shade.unwrap_or(Shade::Bright));
    };
    greys.least_noise = greys.least_noise.max(canvas.speck_height(&greys.image)?);
    let noise = run.stage("noise", 0.1, |run| {
        canvas.noise(&greys.image, &run.device.zeros(greys.image.len())?, greys.least_noise)
    })?;
    let (shade, widths) = match settings.shade.zip(given) {
        Some(known) => known,
        None => {
            let survey = run.stage("survey", 0.25, |run| Survey::new(run, canvas, &greys.image, &noise))?;
            let shade = settings.shade.unwrap_or_else(|| survey.shade());
            (shade, given.unwrap_or([survey.width(shade); 3]))
        }
    };
    if shade == Shade::Dark {
        canvas.mix(&mut greys.image, [-1.0, 0.0], &run.device.zeros(picture.grid.vertices())?, f32::MIN)?;
    }
    let threshold = (settings.threshold > 0.0).then(|| (settings.threshold / greys.unit).min(1e30) as f32);
    let finder = Finder { canvas, greys: &greys, threshold, measures: given.is_none() };
    let mut model = run.stage("clear particles", 0.6, |run| finder.clear_particles(run, noise, widths))?;
    run.stage("faint particles", 1.0, |run| finder.add_faint_particles(run, &mut model))?;
    Particles::new(picture, model.spots, greys.unit, shade)
}

struct Finder<'a> {
    canvas: Canvas<'a>,
    /// With bright particles.
    greys: &'a Greys,
    threshold: Option<f32>,
    /// Whether the usual widths are to be taken from the particles.
    measures: bool,
}

impl<'a> Finder<'a> {
    /// Starts again, at most twice, if they turn out to have quite other widths.
    fn clear_particles(&self, run: &mut Run, noise: Noise, mut widths: Widths) -> Result<Model<'a>> {
        let mut retries = 0..2;
        loop {
            let mut model = Model::new(self.canvas, &self.greys.image, widths)?;
            model.spots = Search::new(&model, &noise, SHARP)?.spots(run, self.threshold)?;
            model.fit(run)?;
            if self.measures {
                model.usual = model.measured_widths();
            }
            let is_near = |axis: usize| (0.75..1.33).contains(&(model.usual[axis] / widths[axis]));
            if self.canvas.axes().all(is_near) || retries.next().is_none() {
                return Ok(model);
            }
            widths = model.usual;
        }
    }

    /// Searches what the model leaves, where the noise shows plainly, until little changes.
    fn add_faint_particles(&self, run: &mut Run, model: &mut Model) -> Result<()> {
        let noise = self.canvas.noise(&self.greys.image, &model.drawing, self.greys.least_noise)?;
        let doubts = self.threshold.is_none();
        for _ in 0..4 {
            let (search, before) = (Search::new(model, &noise, MATCHED)?, model.spots.len());
            let new = search.with_noise(search.spots(run, self.threshold)?)?;
            model.spots = search.with_noise(model.spots.copy())?;
            model.weed(doubts);
            let (kept, split) = (model.spots.len(), split_pairs(model));
            // A peak beside a spot that has been split is most likely one of the halves.
            model.spots.add_all(new.into_iter().filter(|spot| split.distances(spot).next().is_none()));
            let changes = before + model.spots.len() - 2 * kept;
            model.fit(run)?;
            if 50 * changes <= before {
                break;
            }
        }
        model.weed(doubts);
        model.step(run, 6)
    }
}

/// The value below which a `share` of them lie, or 0 if there is none.
fn quantile(values: &mut [f32], share: f32) -> f32 {
    let place = (share * values.len() as f32) as usize;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(place, f32::total_cmp).1 }
}
