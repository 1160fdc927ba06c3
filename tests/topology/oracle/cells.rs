//! A cubical or simplicial complex, as plain tables by cell id. A cell of a grid is a point of the doubled grid, odd along
//! the axes that it spans.

use std::collections::{BTreeMap, BTreeSet};

use crate::samples::Sample;

pub struct Cells {
    pub sample: Sample,
    /// Of the doubled grid.
    pub size: [usize; 3],
    vertices: Vec<Vec<usize>>,
    facets: Vec<Vec<usize>>,
    /// Without those at holes.
    cofacets: Vec<Vec<usize>>,
    dimensions: Vec<usize>,
    planes: Vec<usize>,
    exists: Vec<bool>,
    by_centre: BTreeMap<[i64; 3], usize>,
    vertex_cells: Vec<usize>,
}

/// A vertex's value and index, which order it.
pub type Height = (i32, usize);

impl Cells {
    pub fn new(sample: &Sample) -> Self {
        let mut cells = Self {
            sample: sample.clone(),
            size: [0, 1, 2].map(|axis| 2 * sample.dims[axis] - usize::from(!sample.is_periodic(axis))),
            vertices: Vec::new(),
            facets: Vec::new(),
            cofacets: Vec::new(),
            dimensions: Vec::new(),
            planes: Vec::new(),
            exists: Vec::new(),
            by_centre: BTreeMap::new(),
            vertex_cells: Vec::new(),
        };
        if sample.is_mesh() {
            cells.list_simplices()
        } else {
            cells.list_cubes()
        }
        let is_hidden = |vertex: &usize| sample.shape.hidden.get(*vertex).is_some_and(|&byte| byte > 0);
        cells.exists.iter_mut().zip(&cells.vertices).for_each(|(exists, all)| *exists &= !all.iter().any(is_hidden));
        cells.cofacets = vec![Vec::new(); cells.count()];
        for cell in Vec::from_iter(cells.all()) {
            cells.facets[cell].iter().for_each(|&facet| cells.cofacets[facet].push(cell));
        }
        cells.vertex_cells = Vec::from_iter((0..cells.count()).filter(|&cell| cells.dimensions[cell] == 0));
        cells
    }

    fn list_cubes(&mut self) {
        let ([nx, ny, nz], size) = (self.sample.dims, self.size);
        for cell in 0..size.iter().product() {
            let at = self.at(cell);
            let [xs, ys, zs] = at.map(|doubled| doubled / 2..=doubled.div_ceil(2));
            let rows = zs.flat_map(|z| ys.clone().map(move |y| y % ny + ny * (z % nz)));
            self.vertices.push(rows.flat_map(|row| xs.clone().map(move |x| x % nx + nx * row)).collect());
            let moved =
                |axis, to: usize| self.id(std::array::from_fn(|n| if n == axis { to % size[n] } else { at[n] }));
            let spanned = (0..3).filter(|&axis| at[axis] % 2 == 1);
            let facets =
                spanned.clone().flat_map(|axis| [moved(axis, at[axis] - 1), moved(axis, at[axis] + 1)]).collect();
            self.facets.push(facets);
            self.dimensions.push(spanned.count());
            let is_end = |&axis: &usize| {
                size[axis] > 1 && !self.sample.is_periodic(axis) && at[axis].is_multiple_of(size[axis] - 1)
            };
            self.planes.push((0..3).filter(is_end).count());
            self.exists.push(true);
            self.by_centre.insert(at.map(|doubled| 6 * doubled as i64), cell);
        }
    }

    fn list_simplices(&mut self) {
        let without = |all: &[usize], n: usize| [&all[..n], &all[n + 1..]].concat();
        let (mut used, mut waiting) = (BTreeSet::new(), self.sample.shape.simplices.clone());
        while let Some(mut corners) = waiting.pop() {
            corners.sort_unstable();
            if !corners.is_empty() && used.insert((corners.len(), corners.clone())) {
                waiting.extend((0..corners.len()).map(|n| without(&corners, n)));
            }
        }
        let all = &used | &(0..self.sample.values.len()).map(|point| (1, vec![point])).collect();
        let ids: BTreeMap<Vec<usize>, usize> = all.iter().map(|cell| cell.1.clone()).zip(0..).collect();
        for (id, cell @ (count, corners)) in all.iter().enumerate() {
            self.vertices.push(corners.clone());
            self.facets.push((0..*count).filter_map(|n| ids.get(&without(corners, n)).copied()).collect());
            self.dimensions.push(count - 1);
            self.exists.push(used.contains(cell));
            let sum =
                |axis| corners.iter().map(|&point| self.sample.shape.coordinates[3 * point + axis] as i64).sum::<i64>();
            self.by_centre.insert([0, 1, 2].map(|axis| 12 * sum(axis) / *count as i64), id);
        }
        self.planes = vec![0; all.len()];
        let tops = (0..all.len()).filter(|&cell| self.dimensions[cell] == self.top_dimension());
        Vec::from_iter(tops.flat_map(|top| self.facets[top].clone()))
            .into_iter()
            .for_each(|facet| self.planes[facet] ^= 1);
        for cell in (0..all.len()).rev() {
            self.facets[cell].iter().for_each(|&facet| self.planes[facet] |= self.planes[cell]);
        }
    }

    /// One more than the largest id.
    pub fn count(&self) -> usize {
        self.vertices.len()
    }

    /// Without those at holes.
    pub fn all(&self) -> impl Iterator<Item = usize> {
        (0..self.count()).filter(|&cell| self.exists[cell])
    }

    pub fn id(&self, [x, y, z]: [usize; 3]) -> usize {
        x + self.size[0] * (y + self.size[1] * z)
    }

    pub fn at(&self, cell: usize) -> [usize; 3] {
        [cell % self.size[0], cell / self.size[0] % self.size[1], cell / self.size[0] / self.size[1]]
    }

    /// The cell whose centre is at a point, or a whole number of periods from it.
    pub fn under(&self, point: &[f64]) -> usize {
        let twelfths = |axis: usize| (12.0 * point[axis]).round() as i64;
        let period = |axis: usize| if self.sample.is_periodic(axis) { 6 * self.size[axis] as i64 } else { i64::MAX };
        self.by_centre[&[0, 1, 2].map(|axis| twelfths(axis).rem_euclid(period(axis)))]
    }

    pub fn dimension(&self, cell: usize) -> usize {
        self.dimensions[cell]
    }

    pub fn top_dimension(&self) -> usize {
        match self.sample.is_mesh() {
            true => self.dimensions[self.count() - 1],
            false => self.size.iter().filter(|&&size| size > 1).count(),
        }
    }

    pub fn of_dimension(&self, dimension: usize) -> impl Iterator<Item = usize> {
        self.all().filter(move |&cell| self.dimension(cell) == dimension)
    }

    pub fn euler_characteristic(&self) -> i64 {
        self.all().map(|cell| 1 - 2 * (self.dimension(cell) as i64 % 2)).sum()
    }

    /// The cell of each point, or `None` at a hole.
    pub fn points(&self) -> impl Iterator<Item = Option<usize>> {
        self.vertex_cells.iter().map(|&cell| self.exists[cell].then_some(cell))
    }

    pub fn facets(&self, cell: usize) -> Vec<usize> {
        self.facets[cell].clone()
    }

    pub fn cofacets(&self, cell: usize) -> Vec<usize> {
        self.cofacets[cell].clone()
    }

    /// The facet of an edge, a square or a cube that lies across it from `facet`.
    pub fn opposite(&self, cell: usize, facet: usize) -> usize {
        let is_apart =
            |other: &usize| self.vertices[*other].iter().all(|vertex| !self.vertices[facet].contains(vertex));
        self.facets[cell].iter().copied().find(is_apart).unwrap()
    }

    /// The cells of one dimension that have this one as a face.
    pub fn above(&self, cell: usize, dimension: usize) -> BTreeSet<usize> {
        let up = |cells: BTreeSet<usize>, _| cells.into_iter().flat_map(|cell| self.cofacets(cell)).collect();
        (self.dimension(cell)..dimension).fold(BTreeSet::from([cell]), up)
    }

    /// The points joined to one by an edge; or with `diagonals`, on a grid, those within a step in any direction.
    pub fn neighbours(&self, point: usize, diagonals: bool) -> Vec<usize> {
        let cell = self.vertex_cells[point];
        if !diagonals || self.sample.is_mesh() {
            return self.cofacets[cell].iter().map(|&edge| self.vertices[self.opposite(edge, cell)][0]).collect();
        }
        let moved = |n: usize| {
            let to =
                [0, 1, 2].map(|axis| self.at(cell)[axis] as i64 + 2 * ([n % 3, n / 3 % 3, n / 9][axis] as i64 - 1));
            let to = [0, 1, 2].map(
                |n| if self.sample.is_periodic(n) { to[n].rem_euclid(self.size[n] as i64) } else { to[n] } as usize,
            );
            (n != 13 && (0..3).all(|axis| to[axis] < self.size[axis])).then(|| self.id(to))
        };
        (0..27).filter_map(moved).filter(|&other| self.exists[other]).map(|other| self.vertices[other][0]).collect()
    }

    /// Whether a vertex cell is on the border, or on the rim of a hole.
    pub fn touches_outside(&self, vertex: usize) -> bool {
        let top = self.top_dimension();
        self.above(vertex, top).is_empty()
            || (top > 0 && self.above(vertex, top - 1).iter().any(|&facet| self.cofacets[facet].len() < 2))
    }

    /// The cell's vertices, highest first.
    pub fn heights(&self, cell: usize) -> Vec<Height> {
        let mut heights = Vec::from_iter(self.vertices[cell].iter().map(|&point| (self.sample.values[point], point)));
        heights.sort_unstable_by(|a, b| b.cmp(a));
        heights
    }

    pub fn height(&self, cell: usize) -> Height {
        self.vertices[cell].iter().map(|&point| (self.sample.values[point], point)).max().unwrap()
    }

    /// The lowest and the highest value.
    pub fn range(&self) -> [i32; 2] {
        let values = || self.of_dimension(0).map(|cell| self.height(cell).0);
        [values().min().unwrap(), values().max().unwrap()]
    }

    /// On a mesh, 1 for a cell in the boundary.
    pub fn boundary_planes(&self, cell: usize) -> usize {
        self.planes[cell]
    }
}
