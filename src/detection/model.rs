//! An image as a smooth background and a sum of Gaussian spots, which are fitted together.

use bytemuck::Zeroable;

use super::canvas::{Canvas, Widths, scaled};
use super::crowd::Crowd;
use super::kernels::{DrawSpots, FitSpots, Missing, RemoveSpots, Spot};
use super::quantile;
use crate::Result;
use crate::device::Buffer;
use crate::device::lists::*;
use crate::progress::Run;

/// The blur that makes the background, in particle widths.
const BACKGROUND: f32 = 4.0;
/// No spot is narrower, in pixels.
pub(super) const NARROWEST: f32 = 0.45;
/// How many times narrower or wider than usual a spot may be.
const WIDTH_RANGE: f32 = 3.0;
/// Spots that are closer than this many widths are one.
const CLOSEST: f32 = 1.2;

pub(super) struct Model<'a> {
    pub canvas: Canvas<'a>,
    image: &'a Buffer<f32>,
    /// The image less the background.
    flat: Buffer<f32>,
    /// The widths of most particles.
    pub usual: Widths,
    pub spots: Vec<Spot>,
    /// The sum of the spots, as of the last fit.
    pub drawing: Buffer<u32>,
}

impl Spot {
    /// Its centre, in pixels.
    pub(super) fn place(&self) -> [f64; 3] {
        [0, 1, 2].map(|axis| f64::from(self.seed[axis]) + f64::from(self.offset[axis]))
    }

    /// Its height over the standard deviation that noise gives that.
    pub(super) fn significance(&self) -> f32 {
        self.height * self.energy.sqrt() / self.noise
    }
}

impl<'a> Model<'a> {
    /// A background without spots.
    pub fn new(canvas: Canvas<'a>, image: &'a Buffer<f32>, usual: Widths) -> Result<Self> {
        let (flat, drawing) = (canvas.device.resized(image, image.len())?, canvas.device.zeros(image.len())?);
        let mut model = Self { canvas, image, flat, usual, spots: Vec::new(), drawing };
        model.remove_smooth_rest()?;
        Ok(model)
    }

    /// A usual spot on a pixel.
    pub fn seed(&self, pixel: u32, height: f32, persistence: f32) -> Spot {
        let [nx, ny, _] = self.canvas.grid.dims().map(|size| size as u32);
        let seed = [pixel % nx, pixel / nx % ny, pixel / nx / ny];
        Spot { seed, widths: self.usual, height: height.max(1.0), persistence, ..Spot::zeroed() }
    }

    pub fn pixel_of(&self, spot: &Spot) -> u32 {
        let ([nx, ny, _], [x, y, z]) = (self.canvas.grid.dims().map(|size| size as u32), spot.seed);
        x + nx * (y + ny * z)
    }

    /// What neither the background nor the spots explain. Unless it `is_patched`, a missing pixel is NaN.
    pub fn rest(&self, is_patched: bool) -> Result<Buffer<f32>> {
        let (Canvas { device, grid }, image, drawing) = (self.canvas, self.flat.read(), self.drawing.read());
        let (mut rest, is_patched) = (device.alloc(image.len())?, is_patched.into());
        device
            .launch(image.len(), RemoveSpots { grid: grid.view(), image, drawing, is_patched, rest: rest.write() })?;
        Ok(rest)
    }

    /// Takes the background from what the spots leave. A second blur adds the curvature that the first has flattened.
    fn level(&mut self) -> Result<()> {
        self.canvas.mix(&mut self.flat, [0.0, 1.0], self.image, f32::MIN)?;
        self.remove_smooth_rest()?;
        self.remove_smooth_rest()
    }

    fn remove_smooth_rest(&mut self) -> Result<()> {
        let smooth = self.canvas.blur(&self.rest(false)?, scaled(self.usual, BACKGROUND), Missing::Line)?;
        self.canvas.mix(&mut self.flat, [1.0, -1.0], &smooth, f32::MIN)
    }

    /// Fits the spots, then the background, and then the spots that have held.
    pub fn fit(&mut self, run: &mut Run) -> Result<()> {
        self.step(run, 8)?;
        self.level()?;
        self.weed(false);
        self.step(run, 8)
    }

    /// Each spot steps towards what the others left of the image before, so their order does not matter.
    pub fn step(&mut self, run: &mut Run, steps: usize) -> Result<()> {
        let (device, grid, count) = (self.canvas.device, self.canvas.grid.view(), self.spots.len());
        let (usual, widest) = (self.usual, scaled(self.usual, WIDTH_RANGE));
        let narrowest = usual.map(|width| (width / WIDTH_RANGE).max(NARROWEST));
        let mut spots = device.upload(&self.spots)?;
        for left in (0..=if count > 0 { steps } else { 0 }).rev() {
            run.poll()?;
            device.fill_bytes(&mut self.drawing, 0)?;
            device.launch(count, DrawSpots { grid, spots: spots.read(), drawing: self.drawing.write() })?;
            if left > 0 {
                let (image, drawing) = (self.flat.read(), self.drawing.read());
                device
                    .launch(count, FitSpots { grid, image, drawing, usual, narrowest, widest, spots: spots.write() })?;
            }
        }
        self.spots = spots.to_vec()?;
        Ok(())
    }

    /// Drops the spots that have strayed, and the fainter of two that have come together. If it `doubts`, also those
    /// that the image does not bear out.
    pub fn weed(&mut self, doubts: bool) {
        let (mut spots, mut kept) = (std::mem::take(&mut self.spots), Crowd::new(self.usual));
        sort_by(&mut spots, |a, b| b.height.total_cmp(&a.height));
        for spot in spots {
            let is_twin = kept.distances(&spot).any(|distance| distance < CLOSEST);
            if !(is_twin || self.has_strayed(&spot) || doubts && self.is_doubtful(&spot, &kept)) {
                kept.add(&spot);
                self.spots.add(spot);
            }
        }
    }

    /// Whether it has faded, left its peak, or spread into the background.
    fn has_strayed(&self, spot: &Spot) -> bool {
        let has_left = self.canvas.axes().any(|axis| spot.offset[axis].abs() > 1.0 + 2.0 * self.usual[axis]);
        let has_spread = self.canvas.axes().all(|axis| spot.widths[axis] >= WIDTH_RANGE * self.usual[axis]);
        spot.height < 0.2 * spot.persistence || has_left || has_spread
    }

    /// Whether noise may account for it, beside the `higher` spots; or it fits its pixels badly, as on an edge.
    fn is_doubtful(&self, spot: &Spot, higher: &Crowd) -> bool {
        // The share of its energy that another could not take over by rising, shifting and widening.
        let own: f32 =
            higher.distances(spot).map(|d| d * d / 2.0).map(|x| 1.0 - (1.0 + x + x * x / 2.0) * (-x).exp()).product();
        spot.significance() * own.sqrt() < 4.0 || spot.misfit > (0.2 * spot.height).hypot(1.3 * spot.noise)
    }

    /// 0 if there are no spots.
    pub fn median_height(&self) -> f32 {
        quantile(&mut self.spots.iter().map(|spot| spot.height).listed(), 0.5)
    }

    /// The median widths of the higher half of the spots.
    pub fn measured_widths(&self) -> Widths {
        let median = self.median_height();
        let high = self.spots.iter().filter(|spot| spot.height >= median);
        let along = |axis: usize| quantile(&mut high.clone().map(|spot| spot.widths[axis]).listed(), 0.5);
        if self.spots.is_empty() { self.usual } else { [0, 1, 2].map(along) }
    }
}
