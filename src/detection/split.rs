//! Two particles that make one peak. Their spot is longer than the others are, and becomes two along its length.

use super::crowd::Crowd;
use super::kernels::Spot;
use super::model::Model;
use super::quantile;
use crate::device::lists::*;

/// The least stretch that is split: that of two equal particles some 1.3 widths apart.
const LEAST_STRETCH: f32 = 0.45;
/// How many times the median stretch, and the standard deviation that noise gives it, it must also pass.
const MARGINS: (f32, f32) = (3.0, 4.5);

/// A spot's shape, in usual widths.
struct Shape {
    /// A unit vector along its length.
    direction: [f32; 3],
    /// Its variances along that and across it.
    along: f32,
    across: f32,
}

impl Shape {
    fn of(spot: &Spot, model: &Model) -> Self {
        let (axes, widths) = (model.canvas.axes(), [0, 1, 2].map(|axis| spot.widths[axis] / model.usual[axis]));
        let covariance = |a: usize, b: usize| widths[a] * widths[b] * if a == b { 1.0 } else { spot.slants[3 - a - b] };
        // Power iteration from each axis, since any one of them may lie across the length.
        let from = |axis: usize| {
            let (mut direction, mut along) = ([0.0; 3], 0.0);
            direction[axis] = 1.0;
            for _ in 0..12 {
                let image = [0, 1, 2].map(|a| axes.clone().map(|b| covariance(a, b) * direction[b]).sum::<f32>());
                along = image.iter().map(|x| x * x).sum::<f32>().sqrt();
                direction = image.map(|x| x / along);
            }
            (direction, along)
        };
        let (direction, along) = axes.clone().map(from).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        let (trace, others) = (axes.clone().map(|axis| covariance(axis, axis)).sum::<f32>(), axes.count() - 1);
        Self { direction, along, across: if others == 0 { along } else { ((trace - along) / others as f32).max(0.1) } }
    }

    fn stretch(&self) -> f32 {
        self.along / self.across - 1.0
    }
}

/// Returns the spots that were split. Both halves keep the peak's persistence.
pub(super) fn split_pairs(model: &mut Model) -> Crowd {
    let mut parents = Crowd::new(model.usual);
    let (shapes, usual) = (model.spots.iter().map(|spot| Shape::of(spot, model)).listed(), model.usual);
    let common = quantile(&mut shapes.iter().map(Shape::stretch).listed(), 0.5);
    for (n, shape) in shapes.iter().enumerate() {
        let spot = model.spots[n];
        let deviation = 4.0 / spot.significance();
        if shape.stretch() > LEAST_STRETCH.max(MARGINS.0 * common).max(MARGINS.1 * deviation) {
            let (reach, narrowing) = (0.8 * (shape.along - shape.across).sqrt(), shape.across.sqrt());
            let half = |side: f32| Spot {
                offset: [0, 1, 2].map(|axis| spot.offset[axis] + side * reach * shape.direction[axis] * usual[axis]),
                widths: usual.map(|width| width * narrowing),
                height: 0.7 * spot.height,
                ..spot
            };
            model.spots[n] = half(-1.0);
            model.spots.add(half(1.0));
            parents.add(&spot);
        }
    }
    parents
}
