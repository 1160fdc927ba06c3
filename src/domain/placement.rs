//! Where cells lie in space.

use super::kernels::{Periods, PickPoints, PlaceCells, PlaceSteps, PlacementView, SpaceView, WrapPlaces};
use super::{Domain, Field, Grid};
use crate::Result;
use crate::device::lists::*;
use crate::device::{Buffer, Device, In, Lent};

/// Where a grid lies, as in `vtkImageData`: vertex `v` is at `origin + direction * (spacing * (start + v))`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Placement {
    /// The lower corner of the extent.
    pub start: [i32; 3],
    pub origin: [f64; 3],
    pub spacing: [f64; 3],
    /// A 3 x 3 matrix, row by row.
    pub direction: [f64; 9],
}

impl Default for Placement {
    fn default() -> Self {
        let direction = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];
        Self { start: [0; 3], origin: [0.0; 3], spacing: [1.0; 3], direction }
    }
}

impl Placement {
    /// The grid and the lower corner of a VTK extent: first and last x, then y, then z.
    pub fn split_extent(extent: [i32; 6]) -> Result<(Grid, [i32; 3])> {
        let size = |axis: usize| (i64::from(extent[2 * axis + 1]) - i64::from(extent[2 * axis]) + 1).max(0) as usize;
        Ok((Grid::new([0, 1, 2].map(size))?, [extent[0], extent[2], extent[4]]))
    }

    /// The step along each axis, as the columns of a matrix.
    pub(crate) fn steps(&self) -> [f64; 9] {
        std::array::from_fn(|n| self.direction[n] * self.spacing[n % 3])
    }

    /// How many steps this origin lies from that of `first`; `None` if the two are on different lattices.
    pub(crate) fn steps_from(&self, first: &Self) -> Option<[i64; 3]> {
        let step = |placement: &Self, axis: usize| [0, 1, 2].map(|row| placement.steps()[3 * row + axis]);
        let dot = |a: [f64; 3], b: [f64; 3]| (0..3).map(|row| a[row] * b[row]).sum::<f64>();
        let minus = |a: [f64; 3], b: [f64; 3], times: f64| [0, 1, 2].map(|row| a[row] - times * b[row]);
        let (mut rest, mut shift, mut shortest) = (minus(self.origin, first.origin, 1.0), [0; 3], f64::MAX);
        for (axis, shift) in shift.iter_mut().enumerate() {
            let (unit, bend) = (step(first, axis), minus(step(self, axis), step(first, axis), 1.0));
            if dot(bend, bend) > 1e-10 * dot(unit, unit) {
                return None;
            } else if dot(unit, unit) > 0.0 {
                let steps = (dot(rest, unit) / dot(unit, unit)).round().clamp(-1e12, 1e12);
                (rest, shortest, *shift) = (minus(rest, unit, steps), shortest.min(dot(unit, unit)), steps as i64);
            }
        }
        (self.origin == first.origin || dot(rest, rest) <= 1e-4 * shortest).then_some(shift)
    }

    fn view(&self) -> PlacementView {
        PlacementView { start: self.start.map(f64::from), origin: self.origin, matrix: self.steps() }
    }
}

impl Field<'_> {
    pub(crate) fn periods(&self) -> Periods {
        let (grid, placement, points) = (self.grid(), self.placement().view(), self.coordinates().as_chunks().0);
        let mut periods = Periods { vectors: [0.0; 9], open_axes: 0 };
        for axis in (0..3).filter(|&axis| grid.periodic()[axis]) {
            let straight = [0, 1, 2].map(|row| placement.matrix[3 * row + axis] * grid.dims()[axis] as f64);
            if let Some(period) = if points.is_empty() { Some(straight) } else { bent_period(grid, points, axis) } {
                periods.vectors[3 * axis..][..3].copy_from_slice(&period);
                periods.open_axes |= 1 << axis;
            }
        }
        periods
    }

    /// Those of an image, along the axes that are not flat.
    fn steps(&self) -> Vec<[f64; 3]> {
        let (matrix, dims) = (self.placement().steps(), self.grid().dims());
        (0..3).filter(|&axis| dims[axis] > 1).map(|axis| [0, 1, 2].map(|row| matrix[3 * row + axis])).collect()
    }

    /// The lengths of the shortest and of the longest of them.
    pub(crate) fn step_range(&self) -> [f64; 2] {
        self.steps().iter().map(length).fold([f64::INFINITY, 0.0], |[low, high], it| [it.min(low), it.max(high)])
    }

    /// The volume, the area or the length that they span.
    pub(crate) fn voxel_volume(&self) -> f64 {
        let cross = |a: [f64; 3], b: [f64; 3]| [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]);
        match self.steps()[..] {
            [a] => length(&a),
            [a, b] => length(&cross(a, b)),
            [a, b, c] => cross(a, b).iter().zip(c).map(|(x, y)| x * y).sum::<f64>().abs(),
            _ => 1.0,
        }
    }
}

/// The geometry of a field, where kernels can read it.
pub(crate) struct Space<'a> {
    pub domain: &'a Domain,
    placement: PlacementView,
    coordinates: Lent<'a>,
    pub periods: Periods,
}

impl<'a> Space<'a> {
    pub fn new(device: &Device, domain: &'a Domain, field: &Field<'a>) -> Result<Self> {
        let coordinates = device.lend(bytemuck::cast_slice(field.coordinates()))?;
        Ok(Self { domain, placement: field.placement().view(), coordinates, periods: field.periods() })
    }

    pub fn view(&self) -> SpaceView<'_> {
        let (placement, periods) = (self.placement, self.periods);
        SpaceView { domain: self.domain.view(), placement, periods, coordinates: self.coordinates.read() }
    }

    pub fn is_bent(&self) -> bool {
        self.coordinates.read().len() > 0
    }

    /// Three coordinates for the centre of each cell.
    pub fn centres(&self, device: &Device, cells: In<u64>) -> Result<Buffer<f64>> {
        centres(device, self.view(), cells)
    }

    /// The same as *places*, which count steps along the axes of a grid. On a mesh, a place is a point.
    pub fn centres_in_steps(&self, device: &Device, cells: In<u64>) -> Result<Buffer<f64>> {
        let (placement, periods) = (Placement::default().view(), self.periods_in_steps());
        let in_steps = SpaceView { placement, periods, coordinates: In::EMPTY, ..self.view() };
        centres(device, if self.domain.mesh.is_some() { self.view() } else { in_steps }, cells)
    }

    pub fn periods_in_steps(&self) -> Periods {
        let grid = self.domain.grid;
        let period =
            |n: usize| if n.is_multiple_of(4) && grid.periodic()[n / 4] { grid.dims()[n / 4] as f64 } else { 0.0 };
        Periods { vectors: std::array::from_fn(period), open_axes: grid.view().periodic }
    }

    /// The copies of some places that lie at most half a step beyond the vertices.
    pub fn wrapped(&self, device: &Device, mut places: Buffer<f64>) -> Result<Buffer<f64>> {
        let count = if self.domain.grid.has_seams() { places.len() / 3 } else { 0 };
        device.launch(count, WrapPlaces { grid: self.domain.grid.view(), places: places.write() })?;
        Ok(places)
    }

    /// The points at some places.
    pub fn placed(&self, device: &Device, places: &Buffer<f64>) -> Result<Buffer<f64>> {
        if self.domain.mesh.is_some() {
            return device.resized(places, places.len());
        }
        let mut points = device.alloc(places.len())?;
        device.launch(
            places.len() / 3,
            PlaceSteps { space: self.view(), places: places.read(), points: points.write() },
        )?;
        Ok(points)
    }
}

fn centres(device: &Device, space: SpaceView, cells: In<u64>) -> Result<Buffer<f64>> {
    let mut points = device.alloc(3 * cells.len())?;
    device.launch(cells.len(), PlaceCells { space, cells, points: points.write() })?;
    Ok(points)
}

/// The points, or places, with these indices.
pub(crate) fn pick_points(device: &Device, points: &Buffer<f64>, indices: In<u64>) -> Result<Buffer<f64>> {
    let mut picked = device.alloc(3 * indices.len())?;
    device.launch(indices.len(), PickPoints { points: points.read(), indices, picked: picked.write() })?;
    Ok(picked)
}

/// The steps along the middle line of a bent grid, and the vector from its first point to its last.
fn middle_line(grid: Grid, points: &[[f64; 3]], axis: usize) -> (Vec<[f64; 3]>, [f64; 3]) {
    let dims = grid.dims();
    let point = |n: usize| {
        let [x, y, z] = [0, 1, 2].map(|other| if other == axis { n } else { dims[other] / 2 });
        points[x + dims[0] * (y + dims[1] * z)]
    };
    let between = |from: usize, to: usize| [0, 1, 2].map(|row| point(to)[row] - point(from)[row]);
    ((1..dims[axis]).map(|n| between(n - 1, n)).listed(), between(0, dims[axis] - 1))
}

pub(crate) fn length(vector: &[f64; 3]) -> f64 {
    vector.iter().map(|part| part * part).sum::<f64>().sqrt()
}

/// Whether the last points of a bent grid repeat its first, but for rounding.
pub(super) fn ends_where_it_starts(grid: Grid, points: &[[f64; 3]], axis: usize) -> bool {
    let (steps, span) = middle_line(grid, points, axis);
    matches!(&steps[..], [first, _, .., last] if 100.0 * length(&span) < length(first).min(length(last)))
}

/// The shift after which a bent grid repeats. The step across the seam is the mean of the two beside it. A line that
/// comes back to near its start, as in a ring, needs no shift.
fn bent_period(grid: Grid, points: &[[f64; 3]], axis: usize) -> Option<[f64; 3]> {
    let (steps, span) = middle_line(grid, points, axis);
    let ends = [steps.first()?, steps.last()?];
    let is_open = 2.0 * length(&span) > steps.iter().map(length).sum();
    is_open.then(|| [0, 1, 2].map(|row| span[row] + (ends[0][row] + ends[1][row]) / 2.0))
}
