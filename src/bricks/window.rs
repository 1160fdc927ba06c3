//! A brick with its ghosts, as a grid of its own.
//!
//! A cell belongs to the brick that owns its lowest vertex. The vertices next to those that a brick owns are its
//! *exits*, and those of its own that are another's exits are its *entries*. Every cell among owned vertices and exits
//! has the gradient that it has in the whole image.
//!
//! Ghosts from across a seam keep their order in the image, so that ties are broken as there. The window is then
//! periodic itself, and its two runs of vertices meet falsely, far from any exit:
//!
//! ```text
//!   image    0 1 2 3 4 5 6 7 8 9 10 11 12 13        o owned, x exit, . other ghost
//!   window   o o o x . . | . . x                    0 1 2 3 4 5 | 11 12 13
//! ```

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use super::extent::Extent;
use super::kernels::{OwnedView, WindowView};
use crate::Result;
use crate::device::lists::*;
use crate::domain::Grid;
use crate::morse::steering::Centring;

/// Exits, their lower stars, and one more so that the two-pass gradient takes no ghost for the boundary.
pub(super) const GHOSTS: usize = 3;

/// In the image's coordinates.
#[derive(Clone)]
struct Axis {
    owned: Range<usize>,
    /// The coordinates of the exits before and after those.
    exits: [Option<usize>; 2],
    runs: [Range<usize>; 2],
    wraps: bool,
}

impl Axis {
    fn new(size: usize, is_periodic: bool, owned: Range<usize>) -> Self {
        let (start, end) = (owned.start, owned.end);
        let wraps = is_periodic && (start < GHOSTS || end + GHOSTS > size);
        let runs = match wraps {
            false => [start.saturating_sub(GHOSTS)..size.min(end + GHOSTS), 0..0],
            true if owned.len() + 2 * GHOSTS >= size => [0..size, 0..0],
            true => [0..(end + GHOSTS) % size, (start + size - GHOSTS) % size..size],
        };
        let closes = is_periodic && owned.len() < size;
        let exits =
            [(start > 0 || closes).then(|| (start + size - 1) % size), (end < size || closes).then(|| end % size)];
        Self { owned, exits, runs, wraps }
    }

    fn len(&self) -> usize {
        self.runs[0].len() + self.runs[1].len()
    }

    fn outward(&self, local: usize) -> usize {
        local.checked_sub(self.runs[0].len()).map_or(self.runs[0].start + local, |rest| self.runs[1].start + rest)
    }

    fn inward(&self, global: usize) -> usize {
        match self.runs[0].contains(&global) {
            true => global - self.runs[0].start,
            false => global - self.runs[1].start + self.runs[0].len(),
        }
    }

    fn reaches(&self, global: usize) -> bool {
        self.owned.contains(&global) || self.exits.contains(&Some(global))
    }
}

pub(super) struct Window {
    pub owned: Extent,
    pub grid: Grid,
    whole: Grid,
    axes: [Axis; 3],
    faces: OnceLock<[Vec<u64>; 2]>,
}

fn coordinates(grid: Grid, vertex: u64) -> [usize; 3] {
    let ([nx, ny, _], vertex) = (grid.dims(), vertex as usize);
    [vertex % nx, vertex / nx % ny, vertex / nx / ny]
}

fn index(grid: Grid, [x, y, z]: [usize; 3]) -> u64 {
    (x + grid.dims()[0] * (y + grid.dims()[1] * z)) as u64
}

impl Window {
    pub fn new(whole: Grid, owned: Extent) -> Result<Self> {
        let range = |axis: usize| owned.low[axis] as usize..owned.high[axis] as usize;
        let axes = [0, 1, 2].map(|axis| Axis::new(whole.dims()[axis], whole.periodic()[axis], range(axis)));
        let grid = Grid::new(axes.each_ref().map(Axis::len))?.wrapped(axes.each_ref().map(|axis| axis.wraps));
        Ok(Self { owned, grid, whole, axes, faces: OnceLock::new() })
    }

    /// The image's index of one of the window's vertices.
    pub fn outward(&self, vertex: u64) -> u64 {
        let at = coordinates(self.grid, vertex);
        index(self.whole, [0, 1, 2].map(|axis| self.axes[axis].outward(at[axis])))
    }

    /// The window's index of a vertex of the image that lies in it.
    pub fn inward(&self, vertex: u64) -> u64 {
        let at = coordinates(self.whole, vertex);
        index(self.grid, [0, 1, 2].map(|axis| self.axes[axis].inward(at[axis])))
    }

    /// For a vertex of the image.
    pub fn owns(&self, vertex: u64) -> bool {
        self.axes.iter().zip(coordinates(self.whole, vertex)).all(|(axis, at)| axis.owned.contains(&at))
    }

    /// The window's slot for one of the image, if all vertices of that cell are owned or exits.
    pub fn reached_slot(&self, slot: u64) -> Option<u64> {
        self.reached_cell(coordinates(self.whole, slot / 8), slot % 8)
    }

    /// The same for the cell that extends along some `axes` from a vertex.
    #[inline]
    pub fn reached_cell(&self, at: [usize; 3], axes: u64) -> Option<u64> {
        let reaches = |axis: usize| {
            let far = at[axis] + (axes >> axis & 1) as usize;
            self.axes[axis].reaches(at[axis])
                && self.axes[axis].reaches(if far == self.whole.dims()[axis] { 0 } else { far })
        };
        (0..3).all(reaches).then(|| 8 * index(self.grid, [0, 1, 2].map(|axis| self.axes[axis].inward(at[axis]))) + axes)
    }

    /// Whether `other` owns any of the exits.
    pub fn touches(&self, other: &Self) -> bool {
        self.axes.iter().zip(&other.axes).all(|(own, other)| {
            own.owned.start < other.owned.end && other.owned.start < own.owned.end
                || own.exits.iter().flatten().any(|exit| other.owned.contains(exit))
        })
    }

    /// In the window's indices, ascending, like the entries.
    pub fn exits(&self) -> Cow<'_, [u64]> {
        self.faces.get().map_or_else(|| self.shell(Axis::reaches, |axis| axis.exits).into(), |[exits, _]| exits.into())
    }

    pub fn entries(&self) -> Cow<'_, [u64]> {
        let ends = |axis: &Axis| [axis.exits[0].map(|_| axis.owned.start), axis.exits[1].map(|_| axis.owned.end - 1)];
        let list = || self.shell(|axis, at| axis.owned.contains(&at), ends).into();
        self.faces.get().map_or_else(list, |[_, entries]| entries.into())
    }

    /// Keeps both lists, for a brick that is visited many times.
    pub fn keep_faces(&self) {
        _ = self.faces.set([self.exits().into_owned(), self.entries().into_owned()]);
    }

    /// The vertices whose coordinates are all `within`, and of which any is among the `ends`.
    fn shell(&self, within: impl Fn(&Axis, usize) -> bool, ends: impl Fn(&Axis) -> [Option<usize>; 2]) -> Vec<u64> {
        let (within, ends) = (&within, &ends);
        let along = |axis: usize| {
            let (axis, ends) = (&self.axes[axis], ends(&self.axes[axis]));
            let kept = (0..axis.len()).filter(move |&local| within(axis, axis.outward(local)));
            kept.map(move |local| (local, ends.contains(&Some(axis.outward(local)))))
        };
        let (row, mut shell) = (along(0).listed(), Vec::new());
        let ends_of_row = Vec::from_iter(row.iter().copied().filter(|at| at.1));
        for ((z, is_top), (y, is_side)) in along(2).flat_map(|z| along(1).map(move |y| (z, y))) {
            let (first, kept) = (index(self.grid, [0, y, z]), if is_top || is_side { &row } else { &ends_of_row });
            shell.add_all(kept.iter().map(|&(x, _)| first + x as u64));
        }
        shell
    }

    /// The boxes of the image that the window is made of. With each comes where the whole window would lie if it
    /// went on from there.
    pub fn parts(&self) -> impl Iterator<Item = (Extent, Extent)> {
        let part = |choice: usize| {
            let runs = [0, 1, 2].map(|axis| self.axes[axis].runs[choice >> axis & 1].clone());
            let part = Extent::new(runs.each_ref().map(|run| run.start as i64), runs.each_ref().map(Range::len));
            (part.vertices() > 0).then(|| (part, self.frame_at(part.low)))
        };
        (0..8).filter_map(part)
    }

    pub fn frame_at(&self, vertex: [i64; 3]) -> Extent {
        Extent::new(
            [0, 1, 2].map(|axis| vertex[axis] - self.axes[axis].inward(vertex[axis] as usize) as i64),
            self.grid.dims(),
        )
    }

    pub fn centring(&self) -> Centring {
        let runs = |axis: &Axis| (axis.runs[0].len(), axis.runs.each_ref().map(|run| run.start));
        Centring::of_part(self.whole, self.axes.each_ref().map(runs))
    }

    pub fn in_image(&self) -> WindowView {
        let of_runs = |number: fn(&[Range<usize>; 2]) -> usize| self.axes.each_ref().map(|it| number(&it.runs) as u32);
        WindowView {
            owned: self.view(),
            image_size: self.whole.view().size,
            first_start: of_runs(|runs| runs[0].start),
            first_length: of_runs(|runs| runs[0].len()),
            second_start: of_runs(|runs| runs[1].start),
        }
    }

    pub fn view(&self) -> OwnedView {
        let low = self.axes.each_ref().map(|axis| axis.inward(axis.owned.start) as u32);
        OwnedView { grid: self.grid.view(), low, size: self.owned.dims().map(|size| size as u32) }
    }
}
