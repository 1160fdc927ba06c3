//! The cells, places and ghosts of VTK's grids.

use crate::Result;
use crate::device::Pooled;
use crate::domain::Placement;
use crate::error::refuse;
use crate::filters::column::Place;
use crate::filters::source::{DUPLICATE, DataSet, Shape};

pub(crate) struct Lattice<'a> {
    shape: Shape,
    extent: [i32; 6],
    placement: Placement,
    given: &'a [f64],
    points: [usize; 3],
    /// A flat axis has one.
    cells: [usize; 3],
    /// How far each corner of a cell lies from its first, with x fastest.
    pub(super) corners: Vec<usize>,
}

fn indices(number: usize, [nx, ny, _]: [usize; 3]) -> [usize; 3] {
    [number % nx, number / nx % ny, number / nx / ny]
}

/// For each of `count` points or cells, 1 if it has any of the `wanted` flags; `None` if none has.
pub(crate) fn flagged(flags: &[u8], wanted: u8, count: usize) -> Result<Option<Pooled<u8>>> {
    let is_set = |n: usize| flags.get(n).is_some_and(|flags| flags & wanted != 0);
    (0..count.min(flags.len())).any(is_set).then(|| Pooled::from_fn(count, |n| is_set(n).into())).transpose()
}

impl<'a> Lattice<'a> {
    pub fn of(data: &DataSet<'a>) -> Result<Self> {
        let points = Placement::split_extent(data.extent)?.0.dims();
        let (count, along_axes) = (points.iter().product::<usize>(), points.iter().sum::<usize>());
        let (given, needed) = match data.shape {
            Shape::Rectilinear => (data.points.len(), along_axes),
            Shape::Curvilinear => (data.points.len() / 3, count),
            _ => (data.size, count),
        };
        if given != needed {
            let what = if data.shape == Shape::Rectilinear { "coordinates" } else { "points" };
            refuse!("the grid has {given} {what}, but its size calls for {needed}");
        }
        let mut corners = vec![0];
        for (size, stride) in points.into_iter().zip([1, points[0], points[0] * points[1]]) {
            corners.extend(corners.clone().iter().filter(|_| size > 1).map(|corner| corner + stride));
        }
        let DataSet { shape, extent, placement, points: given, .. } = *data;
        Ok(Self { shape, extent, placement, given, points, cells: points.map(|size| (size - 1).max(1)), corners })
    }

    pub(super) fn cell_count(&self) -> usize {
        self.cells.iter().product()
    }

    pub(super) fn first_corner(&self, cell: usize) -> usize {
        let [x, y, z] = indices(cell, self.cells);
        x + self.points[0] * (y + self.points[1] * z)
    }

    pub(super) fn has_corner_in(&self, cell: usize, marks: &[u8]) -> bool {
        !marks.is_empty() && self.corners.iter().any(|corner| marks[self.first_corner(cell) + corner] != 0)
    }

    /// Where an image has these indices, summed in VTK's order.
    fn place_of(&self, indices: [f64; 3]) -> [f64; 3] {
        let Placement { origin, spacing, direction, .. } = self.placement;
        let along = |row: usize, axis: usize| direction[3 * row + axis] * spacing[axis] * indices[axis];
        [0, 1, 2].map(|row| along(row, 0) + along(row, 1) + along(row, 2) + origin[row])
    }

    fn point(&self, number: usize) -> [f64; 3] {
        let (at, [nx, ny, _], given) = (indices(number, self.points), self.points, self.given);
        match self.shape {
            Shape::Curvilinear => given.as_chunks().0[number],
            Shape::Rectilinear => [given[at[0]], given[nx + at[1]], given[nx + ny + at[2]]],
            _ => self.place_of([0, 1, 2].map(|axis| f64::from(self.extent[2 * axis]) + at[axis] as f64)),
        }
    }

    pub(super) fn coordinates(&self) -> Result<Pooled<[f64; 3]>> {
        Pooled::from_fn(self.points.iter().product(), |number| self.point(number))
    }

    pub(super) fn centres(&self) -> Result<Pooled<[f64; 3]>> {
        // Rounding depends on the order, and a curvilinear grid lists its corners round each face.
        let (count, goes_round) = (self.corners.len(), self.shape == Shape::Curvilinear);
        let corner = |n: usize| self.corners[if goes_round { n ^ (n >> 1 & 1) } else { n }];
        Pooled::from_fn(self.cell_count(), |cell| {
            let points = (0..count).map(|n| self.point(self.first_corner(cell) + corner(n)));
            points.fold([0.0; 3], |sum, point| [0, 1, 2].map(|axis| sum[axis] + point[axis] / count as f64))
        })
    }

    /// The extent and the origin of the grid whose vertices are the centres of the cells.
    pub(super) fn of_centres(&self) -> ([i32; 6], [f64; 3]) {
        let is_thick = self.points.map(|size| size > 1);
        let extent = std::array::from_fn(|end| self.extent[end] - i32::from(end % 2 == 1 && is_thick[end / 2]));
        (extent, self.place_of(is_thick.map(|is_thick| if is_thick { 0.5 } else { 0.0 })))
    }

    /// How many layers of points or of cells belong to other pieces, at each end of the extent. Filters may have left
    /// wrong values there.
    pub fn ghost_layers(&self, data: &DataSet, of_cells: bool) -> Result<[usize; 6]> {
        let of_place = |place, dims| data.ghosts(place).map(|flags| (flags, dims));
        let (flags, dims) = match of_place(Place::CellData, self.cells)? {
            ([], _) if !of_cells => of_place(Place::PointData, self.points)?,
            found => found,
        };
        if flags.len() != dims.iter().product::<usize>() {
            return Ok([0; 6]);
        }
        let mut layers = [usize::MAX; 6];
        for (number, row) in flags.chunks(dims[0]).enumerate() {
            let is_own = |flags: &u8| flags & DUPLICATE == 0;
            let (y, z) = (number % dims[1], number / dims[1]);
            for x in [row.iter().position(is_own), row.iter().rposition(is_own)].into_iter().flatten() {
                let distances = [x, dims[0] - 1 - x, y, dims[1] - 1 - y, z, dims[2] - 1 - z];
                layers = std::array::from_fn(|end| layers[end].min(distances[end]));
            }
        }
        let width = if of_cells { self.cells[0] } else { self.points[0] };
        Ok(if layers[0] == usize::MAX { [width, 0, 0, 0, 0, 0] } else { layers })
    }
}
