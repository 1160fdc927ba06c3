//! Steering: the edge by which each vertex of a grid follows the flow.
//!
//! A path that always takes the lowest neighbour keeps to one axis until the slope has turned by 45 degrees, however fine
//! the grid is. Here each axis has a weight, which is the flow's speed along it in steps, and one is drawn by lot. The lot
//! is the fraction of a multiple of the golden ratio, and the multiple rises by one at each step of a path. So a path
//! takes each axis in just its share, as a digital line does.
//!
//! The multiple counts from the middle of the whole grid, in the direction of the flow, and the axes take their turns by
//! value. So mirroring and transposing change nothing, and bricks agree.

mod kernels;

use std::ops::Range;

use super::Gradient;
use super::extrema::Extremum;
use crate::Result;
use crate::device::{Buffer, Device};
use crate::domain::kernels::{Encoding, FieldView, Format};
use crate::domain::{Domain, Field, Grid, Space, Values};
pub(crate) use kernels::{Centring, STEERED_SLICES, UNSTEERED};
use kernels::{MendSteering, Steer, SteeringView, WeighAxes};

impl Centring {
    /// For a part of the `whole` grid. Along each axis it has so many vertices from one coordinate on, and the rest from
    /// another.
    pub fn of_part(whole: Grid, axes: [(usize, [usize; 2]); 3]) -> Self {
        let shift = |axis: usize, by: usize| (2 * by as u32).wrapping_sub(whole.dims()[axis] as u32 - 1);
        Self {
            splits: axes.map(|(count, _)| count as u32),
            before: [0, 1, 2].map(|axis| shift(axis, axes[axis].1[0])),
            after: [0, 1, 2].map(|axis| shift(axis, axes[axis].1[1]).wrapping_sub(2 * axes[axis].0 as u32)),
        }
    }

    pub fn of_whole(grid: Grid) -> Self {
        Self::of_part(grid, grid.dims().map(|size| (size, [0; 2])))
    }
}

pub(crate) struct Steering<'a> {
    space: Space<'a>,
    centring: Centring,
}

impl<'a> Steering<'a> {
    /// `None` unless `gradient` steers on this domain, which `field` places.
    pub fn of(
        device: &Device,
        gradient: Gradient,
        (domain, centring): (&'a Domain, Centring),
        field: &Field<'a>,
    ) -> Result<Option<Self>> {
        let steers = gradient == Gradient::Steered && domain.mesh.is_none() && domain.dimension() > 1;
        steers.then(|| Ok(Self { space: Space::new(device, domain, field)?, centring })).transpose()
    }

    /// For each vertex, the direction of its next step towards such an extremum, or `UNSTEERED`. Without any
    /// `steering` the list is empty.
    pub fn directions(steering: Option<&Self>, device: &Device, values: &Values, to: Extremum) -> Result<Buffer<u8>> {
        let Some(steering) = steering else { return device.alloc(0) };
        let (grid, field) = (steering.space.domain.grid, values.view());
        let mut directions = device.alloc(grid.vertices())?;
        steering.steer(device, (field, to), 0..grid.dims()[2], &mut directions)?;
        steering.mend(device, (field, to), &mut directions).map(|()| directions)
    }

    /// Whether some slices can be steered before the rest. The kernel for that knows one metric, and takes values as
    /// doubles.
    pub(super) fn takes_slices(&self, format: Format) -> bool {
        !self.space.is_bent() && (format.width < 8 || format.encoding == Encoding::Float)
    }

    /// Finds the directions in these `slices`, but for those at seams and holes. They are all slices, or else end at a
    /// multiple of `STEERED_SLICES`, and `field` has one more.
    pub(super) fn steer(
        &self,
        device: &Device,
        (field, to): (FieldView, Extremum),
        slices: Range<usize>,
        directions: &mut Buffer<u8>,
    ) -> Result<()> {
        let (grid, steering, directions) = (self.space.domain.grid, self.view(field, to), directions.write());
        if !self.takes_slices(field.format) {
            return device.launch(grid.vertices(), MendSteering { does_all: true, steering, directions });
        }
        let mut steps = device.alloc(6)?;
        device.launch(1, WeighAxes { space: self.space.view(), steps: steps.write() })?;
        device.launch(
            grid.batches(device) / grid.dims()[2] * slices.len().div_ceil(STEERED_SLICES as usize),
            Steer { first_slice: slices.start as u32, steps: steps.read(), steering, directions },
        )
    }

    /// Finds those that [`steer`](Self::steer) has left.
    pub(super) fn mend(
        &self,
        device: &Device,
        (field, to): (FieldView, Extremum),
        directions: &mut Buffer<u8>,
    ) -> Result<()> {
        let is_needed = self.takes_slices(field.format) && self.space.domain.is_irregular();
        let (count, steering) = (if is_needed { directions.len() } else { 0 }, self.view(field, to));
        device.launch(count, MendSteering { does_all: false, steering, directions: directions.write() })
    }

    fn view<'s>(&'s self, field: FieldView<'s>, to: Extremum) -> SteeringView<'s> {
        let sign = if to == Extremum::Minimum { 1.0 } else { -1.0 };
        SteeringView { space: self.space.view(), field, centring: self.centring, sign }
    }
}
