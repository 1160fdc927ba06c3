//! Where particles are: their coordinates as kernels see them, trees over them, and their neighbours.

use crate::device::lists::*;

mod cloud;
pub(crate) mod kernels;
mod projection;
mod tree;

pub(super) use cloud::{Cloud, Neighbours};
pub(super) use projection::Projection;
pub(crate) use tree::Tree;

/// Squared distances between coordinates up to this fit a float.
const FARTHEST: f64 = 1e15;

/// A step as kernels take it.
pub(super) fn as_floats(step: [f64; 3]) -> [f32; 3] {
    step.map(|length| length.clamp(-FARTHEST, FARTHEST) as f32)
}

/// The middle value, or 0 if there is none.
pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = values.into_iter().listed();
    let middle = values.len() / 2;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f64::total_cmp).1 }
}

/// At most `count` of `items`, evenly spread.
pub(crate) fn sample<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> + Clone {
    items.iter().step_by(items.len().div_ceil(count).max(1))
}

#[inline]
pub(crate) fn minus(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

pub(super) fn times(a: [f64; 3], factor: f64) -> [f64; 3] {
    a.map(|value| value * factor)
}

pub(super) fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub(super) fn length(a: [f64; 3]) -> f64 {
    dot(a, a).sqrt()
}

/// The median along each axis.
pub(crate) fn centre(points: impl Iterator<Item = [f64; 3]> + Clone) -> [f64; 3] {
    [0, 1, 2].map(|axis| median(points.clone().map(|point| point[axis])))
}

/// How many particles lie in a cube whose side is the mean distance to the nearest one.
pub(super) fn per_spacing(dimension: usize) -> f64 {
    if dimension == 2 { 0.25 } else { 0.17 }
}

/// How many particles lie within a spacing of a place.
pub(super) fn within_a_spacing(dimension: usize) -> f64 {
    per_spacing(dimension) * std::f64::consts::PI * if dimension == 2 { 1.0 } else { 4.0 / 3.0 }
}

/// The spacing of `count` particles that fill a cube, half of which lies within `radius` of its centre.
pub(super) fn spacing_within(radius: f64, count: usize, dimension: usize) -> f64 {
    const SIDES_IN_RADII: [f64; 2] = [2.5, 2.0];
    let side = radius * SIDES_IN_RADII[dimension - 2];
    side * (per_spacing(dimension) / count.max(1) as f64).powf(1.0 / dimension as f64)
}
