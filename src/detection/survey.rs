//! A first look at an image: how wide its particles are, and whether they are bright or dark.
//!
//! A band of scales has a third moment to which noise adds nothing, and each particle its own share, however they
//! overlap (Campbell's theorem). The band with the largest gives the width, and its sign the shade.

use super::Shade;
use super::canvas::{Canvas, Noise};
use super::kernels::{Missing, PIXEL_RUN, SumCubes};
use crate::Result;
use crate::device::Buffer;
use crate::progress::Run;

/// Each blur is √2 times as wide as the last. They reach particles some 60 pixels across.
const FINEST: f32 = 0.5;
const BANDS: usize = 10;
/// For an image in which nothing stands out.
const COMMON_WIDTH: f32 = 1.5;

pub(super) struct Survey {
    /// The width of the particles that each band answers to most, and its moment.
    bands: Vec<(f32, f64)>,
}

impl Survey {
    pub fn new(run: &mut Run, canvas: Canvas, image: &Buffer<f32>, noise: &Noise) -> Result<Self> {
        let (device, longest) = (canvas.device, canvas.grid.dims().into_iter().max().unwrap_or(1));
        let (mut fine, mut width, mut bands) = (canvas.blur(image, [FINEST; 3], Missing::Line)?, FINEST, Vec::new());
        let mut sums = device.alloc(image.len().div_ceil(PIXEL_RUN as usize))?;
        while bands.len() < BANDS && 10.0 * width <= longest as f32 {
            run.poll()?;
            let (coarse, wider) = (canvas.blur(&fine, [width; 3], Missing::Line)?, width * 2f32.sqrt());
            let (noise, margin) = (noise.view(), 3.5 * canvas.noise_gain([width; 3], [wider; 3]));
            let runs = sums.len();
            device.launch(
                runs,
                SumCubes { fine: fine.read(), coarse: coarse.read(), noise, margin, sums: sums.write() },
            )?;
            // Without the division a few wide things, such as shadows, would outweigh many particles.
            let moment = sums.to_vec()?.into_iter().map(f64::from).sum::<f64>() / f64::from(width).powi(2);
            bands.push((1.4 * width, moment));
            (fine, width) = (coarse, wider);
        }
        Ok(Self { bands })
    }

    /// Bright, unless dark clearly prevails.
    pub fn shade(&self) -> Shade {
        let strength = |shade| self.strongest(shade).map_or(0.0, |band| band.1);
        if strength(Shade::Dark) > 2.0 * strength(Shade::Bright) { Shade::Dark } else { Shade::Bright }
    }

    pub fn width(&self, shade: Shade) -> f32 {
        self.strongest(shade).map_or(COMMON_WIDTH, |band| band.0)
    }

    fn strongest(&self, shade: Shade) -> Option<(f32, f64)> {
        let signed = self.bands.iter().map(|&(width, moment)| (width, moment * f64::from(shade.sign())));
        signed.filter(|band| band.1 > 0.0).max_by(|a, b| a.1.total_cmp(&b.1))
    }
}
