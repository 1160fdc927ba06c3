//! The persistent maxima of an image.

use crate::Result;
use crate::device::Buffer;
use crate::domain::{Field, Grid, Scalar};
use crate::morse::{Complex, GradientMethod, Outputs};
use crate::output::{Array, find, names};
use crate::persistence::{Pairs, Simplification, Threshold, simplify};
use crate::progress::Run;

/// Maxima, by ascending vertex.
pub(super) struct Peaks {
    pub vertices: Buffer<u32>,
    pub persistence: Buffer<f32>,
}

/// The maxima over the 26-neighbourhood, on the border too, whose persistence by the elder rule is above `threshold`.
/// That of the global maximum is the range of `image`, which is finite throughout.
pub(super) fn persistent_maxima(run: &mut Run, image: &Buffer<f32>, grid: Grid, threshold: f32) -> Result<Peaks> {
    // A rim at the lowest value makes critical cells of the peaks on the border.
    let (device, values, [nx, ny, nz]) = (run.device, image.to_vec()?, grid.dims());
    let [rim_x, rim_y, rim_z] = [1, 1, usize::from(nz > 1)];
    let [width, height, depth] = [nx + 2 * rim_x, ny + 2 * rim_y, nz + 2 * rim_z];
    let mut padded = vec![values.iter().copied().fold(f32::INFINITY, f32::min); width * height * depth];
    for (n, row) in values.chunks(nx).enumerate() {
        padded[rim_x + width * (n % ny + rim_y + height * (n / ny + rim_z))..][..nx].copy_from_slice(row);
    }
    let field = Field::new("response", Grid::new([width, height, depth])?, &padded)?;

    let mut monitor = |_, _: &str| run.poll().is_ok();
    let inner = &mut Run::new(device, &mut monitor);
    let complex = Complex::compute(inner, &field, GradientMethod::LowerStar)?;
    let pairs = Pairs::compute(inner, &complex)?;
    let settings =
        Simplification { threshold: Threshold::Absolute(threshold.into()), field: false, ..Default::default() };
    let points = simplify(inner, &field, &complex, &pairs, &settings, &Outputs::without_geometry())?;

    let (arrays, top) = (&points.ports.critical_points.point_data, field.grid().dimension());
    let (vertices, persistence) = (column::<i64>(arrays, names::VERTEX_ID), column::<f64>(arrays, names::PERSISTENCE));
    let mut maxima = Vec::from_iter((vertices.len() - points.critical[top]..vertices.len()).map(|n| {
        let (x, row) = (vertices[n] as usize % width, vertices[n] as usize / width);
        ((x - rim_x + nx * (row % height - rim_y + ny * (row / height - rim_z))) as u32, persistence[n] as f32)
    }));
    maxima.sort_by_key(|maximum| maximum.0);
    let (vertices, persistence): (Vec<u32>, Vec<f32>) = maxima.into_iter().unzip();
    Ok(Peaks { vertices: device.upload(&vertices)?, persistence: device.upload(&persistence)? })
}

fn column<'a, T: Scalar>(arrays: &'a [Array], name: &str) -> &'a [T] {
    find(arrays, name).and_then(Array::values).expect("critical points have this array")
}
