//! The discrete gradient. Every method pairs cells only within the lower star of one vertex, and is acyclic.

use super::extrema::Extremum;
use super::kernels::{LowerStarGradient, MendLowerStars, MeshGradient, SortCorners, TwoPassGradient};
use super::steering::Steering;
use crate::Result;
use crate::device::lists::*;
use crate::device::{Buffer, Device};
use crate::domain::{Domain, Values};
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
    let (mut bytes, grid, field) = (device.alloc(domain.slots())?, domain.grid, values.view());
    if method == Gradient::TwoPass {
        device.launch(grid.vertices(), TwoPassGradient { domain: domain.view(), field, gradient: bytes.write() })?;
        return Ok(bytes);
    }
    let directions = Steering::directions(steering, device, values, Extremum::Minimum)?;
    let directions = directions.read();
    device.launch(
        grid.batches(device),
        LowerStarGradient { directions, grid: grid.view(), field, gradient: bytes.write() },
    )?;
    if domain.is_irregular() {
        device.launch(
            grid.vertices(),
            MendLowerStars { directions, domain: domain.view(), field, gradient: bytes.write() },
        )?;
    }
    Ok(bytes)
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
