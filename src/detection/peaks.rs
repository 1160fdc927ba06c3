//! The persistent maxima of an image.

use crate::Result;
use crate::device::lists::*;
use crate::device::{Buffer, Lent};
use crate::domain::{Domain, Grid, ScalarType, Values};
use crate::persistence::peaks::all_peaks;
use crate::progress::Run;

/// Maxima, by ascending vertex.
pub(super) struct Peaks {
    pub vertices: Vec<u32>,
    pub persistence: Vec<f32>,
}

/// The peaks, on the border too, whose persistence is above `threshold`. `image` is finite. A pass at or below `floor`
/// counts as lying at 0.
pub(super) fn persistent_maxima(
    run: &mut Run,
    (image, grid): (&Buffer<f32>, Grid),
    floor: f32,
    threshold: f32,
) -> Result<Peaks> {
    let values = Values { scalar: ScalarType::Float32, bytes: Lent::Resident(image.read().bytes()) };
    let (vertices, gaps) = all_peaks(run, &Domain::whole(run.device, grid)?, &values, floor)?;
    let (vertices, gaps) = (run.device.fetch(vertices)?, run.device.fetch(gaps)?);
    let persistence = gaps.iter().map(|&gap| values.scalar.gap_as_double(gap) as f32);
    let (vertices, persistence) =
        vertices.iter().map(|&vertex| vertex as u32).zip(persistence).filter(|peak| peak.1 > threshold).unzipped();
    Ok(Peaks { vertices, persistence })
}
