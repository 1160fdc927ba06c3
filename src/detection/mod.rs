//! Particle detection: from an image, or a series of them, to the places of its particles. `docs/detection.md` has the method.
//!
//! Images and spots stay on the device. The host sees samples and lists, from which it sets the thresholds.

mod artefacts;
mod background;
mod blobs;
mod defects;
mod finder;
mod frame;
mod kernels;
mod large;
mod model;
mod neighbours;
mod noise;
mod particles;
mod peaks;
mod picture;
mod population;
mod prune;
mod raster;
mod scales;
mod search;
mod series;
mod shape;
mod significance;
mod split;
mod spots;
mod statistics;
mod streaks;
mod warning;

use crate::Result;
use crate::error::refuse;
use crate::progress::Run;
pub(crate) use background::Removal;
use frame::CleanFrame;
pub use particles::Particles;
pub(crate) use picture::KeptPicture;
pub use picture::Picture;
use raster::Widths;
pub(crate) use series::Series;
use shape::{NARROWEST, PIXEL_VARIANCE, WIDTHS_ACROSS};
use warning::Warning;
pub(crate) use warning::tell_warnings;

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
        let (dims, pitches) = (picture.packed_grid()?.dims(), picture.pitches());
        let across = [0, 1, 2].map(|axis| if dims[axis] > 1 { self.size / pitches[axis] } else { 0.0 });
        let longest = dims.into_iter().max().unwrap_or(1);
        if let Some(pixels) = across.into_iter().find(|&pixels| pixels > longest as f64) {
            refuse!(
                "the particle size is {}, or {pixels:.0} pixels, but the image is only {longest} across",
                self.size
            );
        }
        let width = |pixels: f64| (((pixels / WIDTHS_ACROSS).powi(2) + PIXEL_VARIANCE).sqrt() as f32).max(NARROWEST);
        Ok((self.size > 0.0).then(|| across.map(width)))
    }
}

/// Finds the particles in `picture`.
pub(crate) fn detect(run: &mut Run, picture: &Picture, settings: &Detection) -> Result<Particles> {
    settings.validate()?;
    match CleanFrame::new(run, picture, settings, None)? {
        Some(frame) => Ok(frame.search(run, None)?.0),
        None => Particles::none(settings),
    }
}
