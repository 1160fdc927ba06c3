//! The discrete gradient. Both methods pair cells only within the lower star of one vertex, and both are acyclic.

use super::kernels::{LowerStarGradient, TwoPassGradient};
use crate::Result;
use crate::device::{Buffer, Device};
use crate::domain::{DeviceField, Grid};

/// How cells are paired.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum GradientMethod {
    /// Robins, Wood and Sheppard's homotopy expansion, which leaves the fewest critical cells possible.
    #[default]
    LowerStar,
    /// Shivashankar and Natarajan's pairing, as in the gMSC paper.
    TwoPass,
}

/// One byte for each slot; `kernels/morse/arrows.h` has its layout.
pub(crate) fn assign(device: &Device, field: &DeviceField, method: GradientMethod) -> Result<Buffer<u8>> {
    let mut bytes = device.alloc(field.grid.slots())?;
    let (vertices, batches) = (field.grid.vertices(), field.grid.batches(device));
    let (grid, field, gradient) = (field.grid.view(), field.view(), bytes.write());
    match method {
        GradientMethod::LowerStar => device.launch(batches, LowerStarGradient { grid, field, gradient })?,
        GradientMethod::TwoPass => device.launch(vertices, TwoPassGradient { grid, field, gradient })?,
    }
    Ok(bytes)
}

pub(super) fn partners(grid: Grid, bytes: &[u8]) -> Vec<u64> {
    let [nx, ny, _] = grid.dims();
    let strides = [1, 2 * nx - 1, (2 * nx - 1) * (2 * ny - 1)];
    let partner = |id: usize| {
        let [x, y, z] = [id % strides[1], id % strides[2] / strides[1], id / strides[2]];
        let slot = 8 * (x / 2 + nx * (y / 2 + ny * (z / 2))) + x % 2 + 2 * (y % 2) + 4 * (z % 2);
        match usize::from(bytes[slot] & 7).checked_sub(2) {
            None => id,
            Some(direction) if direction % 2 == 0 => id - strides[direction / 2],
            Some(direction) => id + strides[direction / 2],
        }
    };
    (0..grid.cells() as usize).map(|id| partner(id) as u64).collect()
}
