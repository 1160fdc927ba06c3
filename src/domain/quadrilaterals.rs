//! Telling rows of four points that were meant as quadrilaterals from tetrahedra.
//!
//! Tetrahedra meet at faces, however thin they are. Quadrilaterals meet along their sides and never along their
//! diagonals, however bent they are. Only a cell that shares no face is judged by its shape.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::MeshCells;
use super::kernels::NO_CORNER;
use super::mesh::ascending;
use crate::Result;
use crate::device::Pooled;

/// As in `vtkCellType.h`.
const TETRAHEDRON: u8 = 10;
/// So many cells are judged, from all over the list. The share that they give is then good to about 0.03.
const SAMPLES: usize = 256;
/// A surface is suspected above this share of quadrilaterals. Nearly all cells of a true one look so, and under half of
/// any random choice from a tetrahedral mesh.
const LEAST_SHARE: f64 = 2.0 / 3.0;
/// A cell is flat up to this ratio of six times its volume to the cube of its longest edge. A regular tetrahedron has
/// 0.71, and a square that is folded by 11 degrees along a diagonal has this.
const MOST_FLATNESS: f64 = 0.05;

/// Sets of a cell's corners, with a bit for each.
const FACES: [u8; 4] = [0b0111, 0b1011, 0b1101, 0b1110];
const OPPOSITE_EDGES: [[u8; 2]; 3] = [[0b0011, 0b1100], [0b0101, 0b1010], [0b1001, 0b0110]];

/// Distinct points in ascending order, filled up with `NO_CORNER`.
type Corners = [u32; 4];

/// `None` for a row that the mesh will refuse.
fn corners_of(row: &[i64; 4], points: usize) -> Option<Corners> {
    let is_valid = row.iter().all(|&id| (id as u64) < points as u64);
    is_valid.then(|| ascending(row))
}

/// `None` if the cell has too few corners.
fn part_of(cell: &Corners, chosen: u8) -> Option<Corners> {
    let mut part = [NO_CORNER; 4];
    for (slot, corner) in part.iter_mut().zip((0..4).filter(|corner| chosen >> corner & 1 == 1)) {
        *slot = Some(cell[corner]).filter(|&point| point != NO_CORNER)?;
    }
    Some(part)
}

fn parts_of(cell: &Corners) -> impl Iterator<Item = Corners> {
    FACES.iter().chain(OPPOSITE_EDGES.as_flattened()).filter_map(|&chosen| part_of(cell, chosen))
}

fn is_flat([a, b, c, d]: [[f64; 3]; 4]) -> bool {
    let edges = [(a, b), (a, c), (a, d), (b, c), (b, d), (c, d)].map(|(from, to)| [0, 1, 2].map(|n| to[n] - from[n]));
    let longest = edges.iter().map(|[x, y, z]| x.hypot(*y).hypot(*z)).fold(0.0, f64::max);
    let [u, v, w, ..] = edges;
    let volume: f64 =
        [(0, 1, 2), (1, 2, 0), (2, 0, 1)].iter().map(|&(i, j, k)| u[i] * (v[j] * w[k] - v[k] * w[j])).sum();
    volume.abs() <= MOST_FLATNESS * longest.powi(3)
}

/// Whether the cells are all given as tetrahedra, and most of them look like the quadrilaterals of a surface.
pub(crate) fn are_quadrilaterals(cells: MeshCells, points: &[[f64; 3]]) -> Result<bool> {
    const SHARE: usize = 1 << 14;
    if cells.types.iter().any(|&kind| kind != TETRAHEDRON) {
        return Ok(false);
    }
    let first = cells.offsets.first().map_or(0, |&offset| offset as usize);
    let rows = cells.connectivity.get(first..).unwrap_or_default().as_chunks().0;
    let corners = |row| corners_of(row, points.len());
    let first_with_four = |rows| <[_]>::iter(rows).filter_map(corners).find(|cell| cell[3] != NO_CORNER);
    let sample = Vec::from_iter(rows.chunks(rows.len().div_ceil(SAMPLES).max(1)).filter_map(first_with_four));

    let mut is_sampled = Pooled::from_fn(points.len(), |_| 0u8)?;
    sample.as_flattened().iter().for_each(|&point| is_sampled[point as usize] = 1);
    let is_sampled = &is_sampled[..];
    let is_near = |row: &&[i64; 4]| row.iter().filter(|&&id| is_sampled.get(id as usize) == Some(&1)).count() > 1;

    // For each edge and face of the sample: a cell that has it, and whether one with other corners does too.
    let mut parts = FxHashMap::default();
    for cell in &sample {
        parts.extend(parts_of(cell).map(|part| (part, (*cell, AtomicBool::new(false)))));
    }
    rows.par_iter().with_min_len(SHARE).filter(is_near).filter_map(corners).for_each(|cell| {
        let found = parts_of(&cell).filter_map(|part| parts.get(&part));
        found.filter(|(owner, _)| *owner != cell).for_each(|(_, is_shared)| is_shared.store(true, Relaxed));
    });

    let is_quadrilateral = |cell: &&Corners| {
        let is_shared = |chosen| part_of(cell, chosen).is_some_and(|part| parts[&part].1.load(Relaxed));
        let pairs = OPPOSITE_EDGES.map(|pair| pair.into_iter().any(is_shared));
        let meets_at_sides = pairs.contains(&true) && pairs.contains(&false);
        !FACES.into_iter().any(is_shared) && (meets_at_sides || is_flat(cell.map(|point| points[point as usize])))
    };
    Ok(sample.iter().filter(is_quadrilateral).count() as f64 > LEAST_SHARE * sample.len() as f64)
}
