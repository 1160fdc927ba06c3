//! The discrete gradient. Every method pairs cells only within the lower star of one vertex, and is acyclic.

use super::extrema::Extremum;
use super::kernels::{LowerStarGradient, MendLowerStars, MeshGradient, SortCorners, TwoPassGradient};
use super::steering::{Centring, STEERED_SLICES, Steering};
use crate::Result;
use crate::device::lists::*;
use crate::device::{Buffer, Device};
use crate::domain::kernels::FieldView;
use crate::domain::{Domain, Field, Values};
use crate::error::refuse;

/// How cells are paired.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum GradientMethod {
    /// Robins, Wood and Sheppard's homotopy expansion, which leaves the fewest critical cells possible.
    #[default]
    LowerStar,
    /// Shivashankar and Natarajan's pairing, as in the gMSC paper. It needs a grid.
    TwoPass,
}

/// A [`GradientMethod`], or the homotopy expansion with steering.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum Gradient {
    LowerStar,
    TwoPass,
    Steered,
}

impl From<GradientMethod> for Gradient {
    fn from(method: GradientMethod) -> Self {
        if method == GradientMethod::TwoPass { Self::TwoPass } else { Self::LowerStar }
    }
}

/// One byte for each slot; `kernels/morse/arrows.h` has the layout.
pub(crate) fn assign(
    device: &Device,
    domain: &Domain,
    values: &Values,
    method: Gradient,
    steering: Option<&Steering>,
) -> Result<Buffer<u8>> {
    if domain.mesh.is_some() {
        if method == Gradient::TwoPass {
            refuse!(
                "the two-pass gradient is defined only on grids, and this is a mesh, or a grid with a hidden cell \
                 between visible points; choose Steered or Lower Star"
            );
        }
        return assign_on_mesh(device, domain, values);
    }
    if method == Gradient::TwoPass {
        let (mut bytes, field) = (device.alloc(domain.slots())?, values.view());
        let pair = TwoPassGradient { domain: domain.view(), field, gradient: bytes.write() };
        return device.launch(domain.grid.vertices(), pair).map(|()| bytes);
    }
    Draft::new(device, domain, steering)?.finish(device, domain, values, steering)
}

/// The lower-star gradient in the first slices of a grid. It is wrong at seams and holes.
pub(super) struct Draft {
    bytes: Buffer<u8>,
    directions: Buffer<u8>,
    slices: usize,
}

impl Draft {
    /// Takes the values to the device. If that is slow, their gradient is begun meanwhile.
    pub fn while_uploading<'a>(
        device: &Device,
        domain: &Domain,
        field: &Field<'a>,
        method: Gradient,
    ) -> Result<(Values<'a>, Option<Self>)> {
        if method == Gradient::TwoPass || !field.is_image() || field.is_resident() {
            return Ok((Values::of(device, field)?, None));
        }
        let steering = Steering::of(device, method, (domain, Centring::of_whole(domain.grid)), field)?;
        let (steering, scalar, mut draft) = (steering.as_ref(), field.scalar(), None::<Self>);
        let ([nx, ny, _], format) = (domain.grid.dims(), scalar.format());
        let bytes = device.lend_in_parts(field.bytes(), |bytes| {
            let (arrived, step) = (bytes.len() / scalar.width() / (nx * ny), STEERED_SLICES as usize);
            if arrived > step && steering.is_none_or(|it| it.takes_slices(format)) {
                let begun = draft.take().map_or_else(|| Self::new(device, domain, steering), Ok)?;
                let end = (arrived - 1) / step * step;
                draft.insert(begun).extend(device, domain, (FieldView { bytes, format }, steering), end)?;
            }
            Ok(())
        })?;
        Ok((Values { scalar, bytes }, draft))
    }

    fn new(device: &Device, domain: &Domain, steering: Option<&Steering>) -> Result<Self> {
        let directions = device.alloc(steering.map_or(0, |_| domain.grid.vertices()))?;
        Ok(Self { bytes: device.alloc(domain.slots())?, directions, slices: 0 })
    }

    /// Adds the slices before `end`.
    fn extend(
        &mut self,
        device: &Device,
        domain: &Domain,
        (field, steering): (FieldView, Option<&Steering>),
        end: usize,
    ) -> Result<()> {
        let (grid, slices) = (domain.grid, std::mem::replace(&mut self.slices, end)..end);
        steering
            .map(|it| it.steer(device, (field, Extremum::Minimum), slices.clone(), &mut self.directions))
            .transpose()?;
        let (in_slice, directions) = (grid.batches(device) / grid.dims()[2], self.directions.read());
        let (first, gradient) = ((slices.start * in_slice) as u64, self.bytes.write());
        device.launch(
            slices.len() * in_slice,
            LowerStarGradient { first, directions, grid: grid.view(), field, gradient },
        )
    }

    /// The gradient that [`assign`] gives.
    pub fn finish(
        mut self,
        device: &Device,
        domain: &Domain,
        values: &Values,
        steering: Option<&Steering>,
    ) -> Result<Buffer<u8>> {
        let field = values.view();
        self.extend(device, domain, (field, steering), domain.grid.dims()[2])?;
        if domain.is_irregular() {
            steering.map(|it| it.mend(device, (field, Extremum::Minimum), &mut self.directions)).transpose()?;
            let (directions, gradient) = (self.directions.read(), self.bytes.write());
            device.launch(
                domain.grid.vertices(),
                MendLowerStars { directions, domain: domain.view(), field, gradient },
            )?;
        }
        Ok(self.bytes)
    }
}

fn assign_on_mesh(device: &Device, domain: &Domain, values: &Values) -> Result<Buffer<u8>> {
    let (view, field, vertices) = (domain.view(), values.view(), domain.grid.vertices());
    let mut bytes = device.zeros(domain.slots() * (1 + size_of::<u32>()))?;
    let (mut sorted, mut offsets) = (device.alloc(view.mesh.corners.len())?, device.zeros(vertices + 1)?);
    let sort = SortCorners {
        domain: view,
        field,
        gradient: bytes.write(),
        sorted: sorted.write(),
        star_sizes: offsets.write(),
    };
    device.launch(domain.cells() as usize, sort)?;
    let mut scratch = device.alloc(device.scan(&mut offsets)? as usize)?;
    let (sorted, offsets) = (sorted.read(), offsets.read());
    device.launch(
        vertices,
        MeshGradient { mesh: view.mesh, field, sorted, offsets, scratch: scratch.write(), gradient: bytes.write() },
    )?;
    Ok(bytes)
}

pub(super) fn partners(domain: &Domain, gradient: &[u8]) -> Vec<u64> {
    let (bytes, listed) = gradient.split_at(domain.slots());
    let [cx, cy, _] = domain.grid.cells();
    let mut partners = filled(u64::MAX, domain.cells() as usize);
    for (slot, arrow) in bytes.iter().map(|byte| byte & 7).enumerate().filter(|&(_, arrow)| arrow > 0) {
        let id = domain.id_of(slot as u64);
        partners[id as usize] = match usize::from(arrow).checked_sub(2) {
            None => id,
            Some(_) if domain.mesh.is_some() => u32::from_ne_bytes(listed.as_chunks().0[slot]).into(),
            Some(direction) => {
                let (stride, size) = ([1, cx, cx * cy][direction / 2], domain.grid.cells()[direction / 2]);
                let along = id / stride % size;
                id - along * stride + (along + if direction % 2 == 0 { size - 1 } else { 1 }) % size * stride
            }
        };
    }
    partners
}
