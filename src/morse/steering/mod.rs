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

use super::Gradient;
use super::extrema::Extremum;
use crate::Result;
use crate::device::{Buffer, Device};
use crate::domain::{Domain, Field, Grid, Space, Values};
pub(crate) use kernels::{Centring, UNSTEERED};
use kernels::{MendSteering, STEERED_SLICES, Steer, SteeringView, WeighAxes};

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
        let Some(&Self { ref space, centring }) = steering else { return device.alloc(0) };
        let (domain, sign) = (space.domain, if to == Extremum::Minimum { 1.0 } else { -1.0 });
        let steering = SteeringView { space: space.view(), field: values.view(), centring, sign };
        let mut directions = device.alloc(domain.grid.vertices())?;
        // The fast kernel knows one metric, and takes values as doubles.
        let does_all = space.is_bent() || values.scalar.width() == 8 && !values.scalar.is_float();
        if !does_all {
            let (slices, batches) = (domain.grid.dims()[2], domain.grid.batches(device));
            let mut steps = device.alloc(6)?;
            device.launch(1, WeighAxes { space: space.view(), steps: steps.write() })?;
            device.launch(
                batches / slices * slices.div_ceil(STEERED_SLICES as usize),
                Steer { steps: steps.read(), steering, directions: directions.write() },
            )?;
        }
        if does_all || domain.is_irregular() {
            device.launch(directions.len(), MendSteering { does_all, steering, directions: directions.write() })?;
        }
        Ok(directions)
    }
}
