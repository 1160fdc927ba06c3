//! The cells of a data set, as a [`Mesh`](crate::domain::Mesh) can take them. Hidden ones become empty, and VTK cuts those
//! that a mesh cannot.

use rayon::prelude::*;

use super::grid::Lattice;
use crate::Result;
use crate::device::Pooled;
use crate::device::lists::*;
use crate::domain::MeshCells;
use crate::filters::source::{DUPLICATE, DataSet, HIDDEN_CELL};

/// As in `vtkCellType.h`.
const EMPTY: u8 = 0;
const POLYGON: u8 = 7;
const QUAD: u8 = 9;
/// By dimension: a vertex, a line, and then a triangle and a tetrahedron, or a pixel and a voxel.
const SIMPLICES: [u8; 4] = [1, 3, 5, 10];
const CUBES: [u8; 4] = [1, 3, 8, 11];
/// By dimension. VTK's pieces of other curved solids than the quadratic tetrahedron do not match their neighbours'.
const CURVED: [&[u8]; 4] = [&[], &[21, 35, 68, 75], &[22, 23, 28, 30, 34, 36, 69, 70, 76, 77], &[24]];

/// A quadrilateral is surely convex if the product of any two turns, each the sine of a corner along its normal, is
/// above this. VTK decides on the others, so the value only saves time.
const LEAST_TURN: f64 = 1e-3;

pub(super) struct Cells {
    types: Vec<u8>,
    offsets: Vec<i64>,
    connectivity: Vec<i64>,
}

fn has_flag(flags: &[u8], cell: usize, wanted: u8) -> bool {
    flags.get(cell).is_some_and(|flags| flags & wanted != 0)
}

/// `None` if the offsets are wrong, which the mesh will say.
fn corners_of<'a>(cells: &MeshCells<'a>, cell: usize) -> Option<&'a [i64]> {
    cells.connectivity.get(*cells.offsets.get(cell)? as usize..*cells.offsets.get(cell + 1)? as usize)
}

fn is_surely_convex(corners: [[f64; 3]; 4]) -> bool {
    let dot = |a: [f64; 3], b: [f64; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let sides = [0, 1, 2, 3].map(|n| {
        let side = [0, 1, 2].map(|axis| corners[(n + 1) % 4][axis] - corners[n][axis]);
        side.map(|part| part / dot(side, side).sqrt())
    });
    let turns = [0, 1, 2, 3].map(|n| {
        let (a, b) = (sides[n], sides[(n + 1) % 4]);
        [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i])
    });
    turns.iter().all(|&a| turns.iter().all(|&b| dot(a, b) > LEAST_TURN))
}

/// The dimension of a cell that VTK should cut. A fan would leave a concave polygon, and has flat triangles along a side
/// with several points.
fn doubt_of(cells: &MeshCells, points: &[[f64; 3]], cell: usize) -> Option<usize> {
    let (kind, corners) = (cells.types[cell], corners_of(cells, cell)?);
    let dimension = match kind {
        POLYGON | QUAD if corners.len() > 3 => 2,
        _ => CURVED.iter().position(|kinds| kinds.contains(&kind))?,
    };
    // The mesh says what is wrong with a cell that VTK could not even fetch.
    if corners.iter().any(|&corner| corner as usize >= points.len()) {
        return None;
    }
    match (kind, corners) {
        (POLYGON | QUAD, &[a, b, c, d]) if is_surely_convex([a, b, c, d].map(|corner| points[corner as usize])) => None,
        _ => Some(dimension),
    }
}

impl Cells {
    fn new() -> Self {
        Self { types: Vec::new(), offsets: vec![0], connectivity: Vec::new() }
    }

    fn push(&mut self, kind: u8, corners: impl IntoIterator<Item = i64>) {
        self.types.add(kind);
        self.connectivity.add_all(corners);
        self.offsets.add(self.connectivity.len() as i64);
    }

    pub fn view(&self) -> MeshCells<'_> {
        MeshCells { types: &self.types, offsets: &self.offsets, connectivity: &self.connectivity }
    }

    /// Every cell of a grid, hidden or not.
    pub fn of_grid(grid: &Lattice) -> Self {
        let (mut cells, kind) = (Self::new(), CUBES[grid.corners.len().ilog2() as usize]);
        for first in (0..grid.cell_count()).map(|cell| grid.first_corner(cell)) {
            cells.push(kind, grid.corners.iter().map(|corner| (first + corner) as i64));
        }
        cells
    }

    /// `listed` are those of `data`, with these ghost `flags`. `None` if they can be used as they are.
    pub fn usable(data: &DataSet, listed: MeshCells, flags: &[u8]) -> Result<Option<Self>> {
        let is_hidden = |cell: usize| has_flag(flags, cell, HIDDEN_CELL);
        let points = data.points.as_chunks().0;
        let doubt = |cell: usize| doubt_of(&listed, points, cell);
        let all = 0..listed.types.len();
        start_shared_threads();
        if !all.clone().into_par_iter().with_min_len(8192).any(|cell| is_hidden(cell) || doubt(cell).is_some()) {
            return Ok(None);
        }
        // The pieces come last, so that a message can name a cell by its number in the input.
        let (mut cells, mut pieces) = (Self::new(), Vec::new());
        for cell in all {
            let (kind, Some(corners)) = (listed.types[cell], corners_of(&listed, cell)) else { return Ok(None) };
            let mut is_gone = is_hidden(cell);
            if let Some(dimension) = doubt(cell).filter(|_| !is_gone) {
                let cut = data.fetch.cut(data.number, cell)?;
                is_gone =
                    if matches!(kind, POLYGON | QUAD) { cut.len() == 3 * (corners.len() - 2) } else { !cut.is_empty() };
                pieces.add_all(is_gone.then_some((dimension, cut)));
            }
            if is_gone { cells.push(EMPTY, []) } else { cells.push(kind, corners.iter().copied()) }
        }
        for (dimension, cut) in pieces {
            cut.chunks_exact(dimension + 1)
                .for_each(|simplex| cells.push(SIMPLICES[dimension], simplex.iter().copied()));
        }
        Ok(Some(cells))
    }
}

/// For each of so many points, whether only ghost cells have it. `None` unless each cell has its `flags`.
pub(super) fn ghost_points(cells: MeshCells, flags: &[u8], points: usize) -> Result<Option<Pooled<u8>>> {
    if flags.is_empty() || flags.len() != cells.types.len() {
        return Ok(None);
    }
    let mut ghosts = Pooled::from_fn(points, |_| 1)?;
    let own = (0..flags.len()).filter(|&cell| !has_flag(flags, cell, DUPLICATE));
    for &corner in own.filter_map(|cell| corners_of(&cells, cell)).flatten() {
        ghosts.get_mut(corner as usize).into_iter().for_each(|is_ghost| *is_ghost = 0);
    }
    Ok(Some(ghosts))
}
