//! An image as a smooth background and a sum of Gaussian spots, which are fitted together.

use super::kernels::{BinResidual, DrawSpots, FitSpots, Missing, RemoveSpots, Spot, StretchBins, SubtractBins};
use super::population::Population;
use super::raster::Raster;
use super::spots::Spots;
use crate::Result;
use crate::device::{Buffer, In};
use crate::domain::Grid;
use crate::progress::Run;

/// The blur that makes the background, in particle widths. A wider one follows uneven light less well.
const BACKGROUND: f32 = 4.0;
/// The least such blur, in pixels. A narrower one would take up the faint ones among dense, small particles.
const LEAST_BACKGROUND: f32 = 3.0;
/// So wide a blur needs few pixels. They are put into bins, of which it spans at least so many.
const BLUR_IN_BINS: f32 = 1.5;
/// An axis with no more pixels than this is not binned, since a few bins of unequal widths would bend a slope.
const UNBINNED: usize = 32;
/// The blur that binning and the lines between bins make, in square bins: 1/12 and 1/6.
const BIN_VARIANCE: f32 = 0.25;
/// The spots in a pixel from which an image counts as full. Images for PIV have 0.01 to 0.1.
const FULL_DENSITY: f32 = 0.005;
/// CPU threads that draw spots share so many.
const ROW_LOCKS: usize = 1024;

pub(super) struct Model<'a> {
    pub raster: Raster<'a>,
    image: &'a Buffer<f32>,
    /// The image less the background.
    flat: Buffer<f32>,
    pub population: Population,
    pub spots: Spots<'a>,
    /// The sum of the spots, as of the last fit.
    pub drawing: Buffer<u32>,
}

impl<'a> Model<'a> {
    /// A background without spots.
    pub fn new(raster: Raster<'a>, image: &'a Buffer<f32>, population: Population) -> Result<Self> {
        let (flat, drawing) = (raster.device.resized(image, image.len())?, raster.device.zeros(image.len())?);
        let mut model = Self { raster, image, flat, population, spots: Spots::of(raster, &[])?, drawing };
        model.remove_smooth_residual()?;
        Ok(model)
    }

    /// What neither the background nor the spots explain. Unless it `is_patched`, a missing pixel is NaN.
    pub fn residual(&self, is_patched: bool) -> Result<Buffer<f32>> {
        self.less_spots(&self.flat, is_patched)
    }

    pub fn background(&self) -> Result<Buffer<f32>> {
        let mut background = self.raster.device.resized(self.image, self.image.len())?;
        self.raster.mix(&mut background, [1.0, -1.0], &self.flat, f32::MIN)?;
        Ok(background)
    }

    /// The image, with its background, less the spots.
    pub fn image_without_spots(&self) -> Result<Buffer<f32>> {
        self.less_spots(self.image, false)
    }

    fn less_spots(&self, image: &Buffer<f32>, is_patched: bool) -> Result<Buffer<f32>> {
        let (Raster { device, grid }, image, drawing) = (self.raster, image.read(), self.drawing.read());
        let (mut residual, grid, is_patched) = (device.alloc(image.len())?, grid.view(), is_patched.into());
        device.launch(image.len(), RemoveSpots { grid, image, drawing, is_patched, residual: residual.write() })?;
        Ok(residual)
    }

    /// Takes the background from what the spots leave. A second blur adds the curvature that the first has flattened.
    pub fn fit_background(&mut self) -> Result<()> {
        self.raster.mix(&mut self.flat, [0.0, 1.0], self.image, f32::MIN)?;
        self.remove_smooth_residual()?;
        self.remove_smooth_residual()
    }

    fn remove_smooth_residual(&mut self) -> Result<()> {
        let widths = self.population.widths.map(|width| (BACKGROUND * width).max(LEAST_BACKGROUND));
        let (Raster { device, grid }, dims) = (self.raster, self.raster.grid.dims());
        let bin = |n: usize| if dims[n] > UNBINNED { (widths[n] / BLUR_IN_BINS).max(1.0) as usize } else { 1 };
        let sizes = [0, 1, 2].map(|n| dims[n].div_ceil(bin(n)).max(dims[n].min(2)));
        if sizes == dims {
            let smooth = self.raster.blur(&self.residual(false)?, widths, Missing::Line)?;
            return self.raster.mix(&mut self.flat, [1.0, -1.0], &smooth, f32::MIN);
        }
        let coarse = Raster { device, grid: Grid::new(sizes)? };
        let (grid, bins, mut means) = (grid.view(), coarse.grid.view(), device.alloc(coarse.grid.vertices())?);
        let (image, drawing) = (self.flat.read(), self.drawing.read());
        device.launch(means.len(), BinResidual { grid, bins, image, drawing, means: means.write() })?;
        let in_bins =
            |n: usize| ((widths[n] * sizes[n] as f32 / dims[n] as f32).powi(2) - BIN_VARIANCE).max(1.0).sqrt();
        let (means, run) = (coarse.blur(&means, [0, 1, 2].map(in_bins), Missing::Line)?, device.tuned(1, 256));
        let mut rows = device.alloc(dims[0] * sizes[1] * sizes[2])?;
        device
            .launch(rows.len(), StretchBins { bins, width: dims[0] as u32, means: means.read(), rows: rows.write() })?;
        let subtract = SubtractBins { grid, bins, run: run as u32, rows: rows.read(), image: self.flat.write() };
        device.launch(dims[0].div_ceil(run) * dims[1] * dims[2], subtract)
    }

    /// Each spot steps towards what the others left of the image before, so their order does not matter.
    pub fn fit_spots(&mut self, run: &mut Run, steps: usize) -> Result<()> {
        let (device, grid, count) = (self.raster.device, self.raster.grid.view(), self.spots.len());
        let (spots, mut stepped) = (&mut self.spots.list, device.alloc(count)?);
        device.fill_bytes(&mut self.drawing, 0)?;
        let mut locks = device.zeros(device.tuned(0, ROW_LOCKS))?;
        let mut draw = |drawn: In<Spot>, spots: In<Spot>, drawing: &mut Buffer<u32>| {
            device.launch(count, DrawSpots { grid, drawn, spots, drawing: drawing.write(), locks: locks.write() })
        };
        draw(In::EMPTY, spots.read(), &mut self.drawing)?;
        for step in 0..if count > 0 { steps } else { 0 } {
            run.poll()?;
            let (image, drawing, prior) = (self.flat.read(), self.drawing.read(), self.population.prior());
            let (drawn, is_first) = (spots.read(), step == 0);
            device.launch(
                count,
                FitSpots { grid, image, drawing, prior, is_first, spots: drawn, stepped: stepped.write() },
            )?;
            draw(drawn, stepped.read(), &mut self.drawing)?;
            std::mem::swap(spots, &mut stepped);
        }
        Ok(())
    }

    /// Whether the spots lie so close that fainter ones are likely to lie under most of them.
    pub fn is_full(&self) -> bool {
        self.spots.len() as f32 > FULL_DENSITY * self.raster.grid.vertices() as f32
    }
}
