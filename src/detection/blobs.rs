//! The blobs of an image at every scale: extrema of a pyramid of differences of Gaussians, as in SIFT.
//!
//! A blob must fall off on all sides. So an edge, a wall or a piece of a streak or ring is none, but the whole streak
//! or ring is one, at the scale that blurs it into a spot.

use std::f32::consts::{FRAC_1_SQRT_2, SQRT_2};

use super::artefacts::ceiling;
use super::kernels::{BlobCells, BlobProbe, CompareBlobs, EnterBlobs, MeasureBlobs, Missing};
use super::noise::Noise;
use super::raster::Raster;
use super::statistics::{NORMAL_QUARTILE, median};
use crate::Result;
use crate::device::Buffer;
use crate::device::lists::*;
use crate::progress::Run;

/// The first band lies between the image and a blur of 0.7 pixels, and each further blur is √2 times as wide. They
/// reach particles some 60 pixels across.
pub(super) const BANDS: usize = 11;
/// The width, in pixels, of the spots of the first band: those of particles 1.4 pixels across.
const FINEST_WIDTH: f32 = 0.45;
/// A blur so narrow that it leaves the image as it is.
const UNBLURRED: f32 = 0.1;
/// An image that is blurred by more pixels than this loses nothing with every second pixel.
const HALVING_BLUR: f32 = 1.9;
/// The image must be this many times as long as a blob is wide, or it has no room for the far ring.
const LEAST_ROOM: f32 = 8.0;
/// In standard deviations of the noise. Noise makes about one such blob in 50,000 pixels, of either shade.
const LEAST_SCORE: f32 = 4.5;
/// A ring's radius in widths, and the share of the response that may be left anywhere on it. That of a round spot is 0
/// there, and that of a ridge 1.
const NEAR_RING: (f32, f32) = (2.0, 0.5);
/// The same for the share of its height by which a blob must stand above the mean of a ring. The hole of a ring, or a
/// gap between particles, is no higher than the background.
const FAR_RING: (f32, f32) = (5.0, 0.4);
/// An extremum is prominent if it is this many standard deviations high, both of its pixels and of its band.
const PROMINENT: f32 = 6.0;
/// The least radius of a ring, in pixels. It clears the four pixels of a particle that lies on their corner.
const LEAST_RADIUS: f32 = 2.2;

#[derive(Clone, Copy)]
pub(super) struct Blob {
    pub band: usize,
    /// In the image's pixels.
    pub place: [u32; 3],
    /// That of the Gaussian that would give its response. Negative if it is dark.
    pub height: f32,
    /// That of its pixels.
    pub noise: f32,
    /// The standard deviation of its band all over the image, as a height.
    pub clutter: f32,
    /// How much its response differs between directions, as a share of its height.
    pub anisotropy: f32,
    /// Whether it is too high for an artefact, for a gap between particles or for a blotch of smooth noise.
    pub is_clear: bool,
}

#[derive(Default)]
pub(super) struct Blobs {
    pub list: Vec<Blob>,
    /// How many prominent extrema were no blobs.
    pub others: usize,
}

/// The narrower blur of a band, and the wider one.
fn blurs_of(band: usize) -> [f32; 2] {
    let wider = FRAC_1_SQRT_2 * SQRT_2.powi(band as i32);
    [if band == 0 { UNBLURRED } else { wider / SQRT_2 }, wider]
}

/// The width of the spots to which a band answers more than the other bands do.
pub(super) fn width_of(band: usize, dimension: usize) -> f32 {
    let [narrower, wider] = blurs_of(band);
    if band == 0 { FINEST_WIDTH } else { (narrower * wider * dimension as f32 / 2.0).sqrt() }
}

/// The blobs of the bands from `first` on. Each is listed in the band in which it is highest.
pub(super) fn find_blobs(
    run: &mut Run,
    raster: Raster,
    image: &Buffer<f32>,
    noise: &Noise,
    first: usize,
) -> Result<Blobs> {
    let longest = raster.grid.dims().into_iter().max().unwrap_or(1) as f32;
    let mut level = Level { whole: raster, raster, stride: 1, image: raster.device.resized(image, image.len())? };
    let (mut blobs, mut last) = (Blobs::default(), None::<Extrema>);
    for band in (0..BANDS).take_while(|&band| LEAST_ROOM * width_of(band, raster.dimension()) <= longest) {
        run.poll()?;
        let [narrower, wider] = blurs_of(band).map(|blur| blur / level.stride as f32);
        let coarse =
            level.raster.blur(&level.image, [(wider * wider - narrower * narrower).sqrt(); 3], Missing::Line)?;
        if band >= first {
            level.raster.mix(&mut level.image, [1.0, -1.0], &coarse, f32::MIN)?;
            let mut wider = level.extrema(band, &coarse, noise)?;
            if let Some(mut finer) = last.take() {
                finer.compare_with(&mut wider, raster)?;
                finer.add_to(&mut blobs, raster, noise)?;
            }
            last = Some(wider);
        }
        if wider > HALVING_BLUR {
            (level.raster, level.image) = level.raster.halve(&coarse)?;
            level.stride *= 2;
        } else {
            level.image = coarse;
        }
    }
    last.into_iter().try_for_each(|last| last.add_to(&mut blobs, raster, noise))?;
    Ok(blobs)
}

/// Those of one band.
struct Extrema {
    band: usize,
    clutter: f32,
    probes: Buffer<BlobProbe>,
}

impl Extrema {
    /// Of two blobs of one shade within a width or so, in this band and the next, only the higher counts.
    fn compare_with(&mut self, wider: &mut Self, raster: Raster) -> Result<()> {
        if self.probes.is_empty() || wider.probes.is_empty() {
            return Ok(());
        }
        let (device, side) = (raster.device, 2.0 * width_of(wider.band, raster.dimension()).max(1.0));
        let cells = BlobCells { side, counts: raster.grid.dims().map(|size| ((size - 1) as f32 / side) as u32 + 1) };
        let mut last = device.all_ones(2 * cells.counts.iter().product::<u32>() as usize)?;
        device
            .launch(wider.probes.len(), EnterBlobs { cells, blobs: wider.probes.read(), last_in_cell: last.write() })?;
        let (count, finer, wider) = (self.probes.len(), self.probes.write(), wider.probes.write());
        device.launch(count, CompareBlobs { cells, last_in_cell: last.read(), finer, wider })
    }

    fn add_to(self, blobs: &mut Blobs, raster: Raster, noise: &Noise) -> Result<()> {
        let (Self { band, clutter, probes }, rounding) = (self, noise.floor.rounding);
        for &BlobProbe { place, height, noise, anisotropy, is_blob, is_beaten } in raster.device.fetch(probes)?.iter() {
            if is_blob == 0 {
                blobs.others += usize::from(height.abs() > PROMINENT * noise.max(clutter));
            } else if is_beaten == 0 {
                let is_clear = height.abs() > ceiling(noise, rounding).max(PROMINENT * clutter);
                blobs.list.add(Blob { band, place, height, noise, clutter, anisotropy, is_clear });
            }
        }
        Ok(())
    }
}

/// An image of the pyramid.
struct Level<'a> {
    whole: Raster<'a>,
    raster: Raster<'a>,
    /// The pixels of the whole in one of these.
    stride: i32,
    image: Buffer<f32>,
}

impl Level<'_> {
    /// `image` holds the band, from which `coarse` has been taken.
    fn extrema(&self, band: usize, coarse: &Buffer<f32>, noise: &Noise) -> Result<Extrema> {
        let (&Self { whole, raster, stride, .. }, device) = (self, self.raster.device);
        let (width, blurs) = (width_of(band, whole.dimension()), blurs_of(band).map(|blur| [blur; 3]));
        let found =
            noise.extrema_beyond(LEAST_SCORE * whole.noise_gain(blurs[0], blurs[1]), raster, stride, &self.image)?;
        let [near, far] = [NEAR_RING.0, FAR_RING.0].map(|radius| self.ring(radius * width / stride as f32));
        let (near, far) = (device.upload(&near)?, device.upload(&far)?);
        let (mut probes, gains) = (device.alloc(found.len())?, blurs.map(|blur| whole.spot_gain([width; 3], blur)));
        let measure = MeasureBlobs {
            grid: raster.grid.view(),
            stride,
            pixels: found.read(),
            band: self.image.read(),
            coarse: coarse.read(),
            noise: noise.view(),
            near: near.read(),
            far: far.read(),
            gains,
            most_shoulder: NEAR_RING.1,
            least_contrast: FAR_RING.1,
            blobs: probes.write(),
        };
        device.launch(found.len(), measure)?;

        let sample = if found.is_empty() { Vec::new() } else { raster.sample_greys(&self.image, 1)? };
        let clutter = median(sample.iter().map(|it| it.grey.abs())) / NORMAL_QUARTILE / (gains[0] - gains[1]);
        Ok(Extrema { band, clutter, probes })
    }

    /// Steps of about `radius` pixels: 16 in a plane, and 26 in space.
    fn ring(&self, radius: f32) -> Vec<i32> {
        let side: i32 = if self.raster.dimension() == 2 { 2 } else { 1 };
        let [xs, ys, zs] = self.raster.grid.dims().map(|size| if size > 1 { -side..=side } else { 0..=0 });
        let mut steps = Vec::new();
        for z in zs {
            for y in ys.clone() {
                for x in xs.clone().filter(|x| x.abs().max(y.abs()).max(z.abs()) == side) {
                    let scale = radius.max(LEAST_RADIUS) / ((x * x + y * y + z * z) as f32).sqrt();
                    steps.extend([x, y, z].map(|along| (along as f32 * scale).round() as i32));
                }
            }
        }
        steps
    }
}
