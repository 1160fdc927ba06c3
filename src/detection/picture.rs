//! The caller's image, and its greys on the device.

use super::kernels::{BoundGreys, MakeGrey, PIXEL_RUN, PictureView, WHITE};
use crate::Result;
use crate::device::{Buffer, Device};
use crate::domain::kernels::FieldView;
use crate::domain::{Grid, Placement, Scalar, ScalarType};
use crate::error::{fits_index, refuse};

/// A 2D or 3D image in the caller's memory, x fastest. A pixel has one to four values: grey or red, green and blue,
/// and then perhaps an alpha, which is ignored.
#[derive(Clone, Copy)]
pub struct Picture<'a> {
    pub(super) grid: Grid,
    placement: Placement,
    scalar: ScalarType,
    channels: usize,
    bytes: &'a [u8],
    hidden: &'a [u8],
}

/// A picture's values from 0 to `WHITE`, and NaN where it has none.
pub(super) struct Greys {
    pub image: Buffer<f32>,
    /// The picture's own units in one grey.
    pub unit: f64,
    /// At first that of rounding.
    pub least_noise: f32,
}

impl<'a> Picture<'a> {
    /// A picture with unit spacing at the origin.
    pub fn new<T: Scalar>(grid: Grid, values: &'a [T]) -> Result<Self> {
        Self::from_bytes(grid, T::TYPE, bytemuck::cast_slice(values))
    }

    /// Like [`new`](Self::new), for values in the machine's byte order whose type is known only at run time.
    pub fn from_bytes(grid: Grid, scalar: ScalarType, bytes: &'a [u8]) -> Result<Self> {
        fits_index(grid.vertices() as u64, "pixels")?;
        let Some(channels) = (1..=4).find(|channels| channels * grid.vertices() * scalar.width() == bytes.len()) else {
            let (values, pixels) = (bytes.len() / scalar.width(), grid.vertices());
            refuse!(
                "the image has {values} values for {pixels} pixels, but a pixel has 1 to 4: grey or RGB, and alpha"
            );
        };
        Ok(Self { grid, placement: Placement::default(), scalar, channels, bytes, hidden: &[] })
    }

    /// The same pixels at another place in space.
    pub fn placed(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }

    /// Leaves out the pixels whose flag is not 0, as if they were NaN.
    pub fn hiding(self, hidden: &'a [u8]) -> Result<Self> {
        if hidden.len() != self.grid.vertices() {
            refuse!("the image has {} flags for {} pixels", hidden.len(), self.grid.vertices());
        }
        Ok(Self { hidden, ..self })
    }

    /// `None` if no two pixels differ.
    pub(super) fn greys(&self, device: &Device) -> Result<Option<Greys>> {
        let (bytes, hidden, pixels) = (device.lend(self.bytes)?, device.lend(self.hidden)?, self.grid.vertices());
        let values = FieldView { bytes: bytes.read(), format: self.scalar.format() };
        let picture = PictureView { values, channels: self.channels as u32, hidden: hidden.read() };
        let runs = pixels.div_ceil(PIXEL_RUN as usize);
        let mut bounds = device.alloc(2 * runs)?;
        device.launch(runs, BoundGreys { picture, pixels: pixels as u64, bounds: bounds.write() })?;
        let widen = |(low, high): (f64, f64), run: &[f64]| (low.min(run[0]), high.max(run[1]));
        let (low, high) = bounds.to_vec()?.chunks(2).fold((f64::MAX, f64::MIN), widen);
        let half_range = high / 2.0 - low / 2.0;
        if half_range <= 0.0 {
            return Ok(None);
        }
        let mut image = device.alloc(pixels)?;
        device.launch(pixels, MakeGrey { picture, low, half_range, greys: image.write() })?;

        let step = match self.scalar {
            ScalarType::Float32 => f64::from(f32::EPSILON) * low.abs().max(high.abs()),
            ScalarType::Float64 => f64::EPSILON * low.abs().max(high.abs()),
            _ => 1.0,
        };
        // A picture of 0 and 1 is a mask, whose step is no noise. The kernels' own floats round too.
        let unit = half_range / f64::from(WHITE / 2);
        let least_noise = (0.29 * step / unit).clamp(16.0, f64::from(WHITE / 20)) as f32;
        Ok(Some(Greys { image, unit, least_noise }))
    }

    /// The length of a pixel along each axis.
    pub(super) fn pitches(&self) -> [f64; 3] {
        self.placement.spacing.map(f64::abs)
    }

    /// Where a place in pixels lies in space.
    pub(super) fn locate(&self, place: [f64; 3]) -> [f64; 3] {
        let Placement { start, origin, spacing, direction } = self.placement;
        let along = [0, 1, 2].map(|axis| spacing[axis] * (f64::from(start[axis]) + place[axis]));
        [0, 1, 2].map(|row| origin[row] + (0..3).map(|axis| direction[3 * row + axis] * along[axis]).sum::<f64>())
    }
}
