//! A cubical complex. A cell is a point of the doubled grid, odd along the axes that it spans.

use crate::case::Sample;

pub struct Cubical {
    pub sample: Sample,
    pub size: [usize; 3],
}

/// A vertex's value and index, which order it.
pub type Height = (i32, usize);

impl Cubical {
    pub fn new(sample: &Sample) -> Self {
        Self { sample: sample.clone(), size: sample.dims.map(|size| 2 * size - 1) }
    }

    pub fn all(&self) -> std::ops::Range<usize> {
        0..self.size.iter().product()
    }

    pub fn id(&self, [x, y, z]: [usize; 3]) -> usize {
        x + self.size[0] * (y + self.size[1] * z)
    }

    pub fn at(&self, cell: usize) -> [usize; 3] {
        [cell % self.size[0], cell / self.size[0] % self.size[1], cell / self.size[0] / self.size[1]]
    }

    pub fn dimension(&self, cell: usize) -> usize {
        self.at(cell).iter().map(|coordinate| coordinate % 2).sum()
    }

    pub fn top_dimension(&self) -> usize {
        self.size.iter().filter(|&&size| size > 1).count()
    }

    pub fn of_dimension(&self, dimension: usize) -> impl Iterator<Item = usize> {
        self.all().filter(move |&cell| self.dimension(cell) == dimension)
    }

    fn neighbours(&self, cell: usize, parity: usize) -> Vec<usize> {
        let at = self.at(cell);
        let mut found = Vec::new();
        for axis in (0..3).filter(|&axis| at[axis] % 2 == parity) {
            for moved in [at[axis].wrapping_sub(1), at[axis] + 1].into_iter().filter(|&moved| moved < self.size[axis]) {
                found.push(self.id(std::array::from_fn(|other| if other == axis { moved } else { at[other] })));
            }
        }
        found
    }

    pub fn facets(&self, cell: usize) -> Vec<usize> {
        self.neighbours(cell, 1)
    }

    pub fn cofacets(&self, cell: usize) -> Vec<usize> {
        self.neighbours(cell, 0)
    }

    /// The cell's vertices, highest first.
    pub fn heights(&self, cell: usize) -> Vec<Height> {
        let ([nx, ny, _], [xs, ys, zs]) =
            (self.sample.dims, self.at(cell).map(|doubled| doubled / 2..=doubled.div_ceil(2)));
        let mut heights = Vec::new();
        for z in zs {
            for y in ys.clone() {
                heights.extend(
                    xs.clone().map(|x| x + nx * (y + ny * z)).map(|vertex| (self.sample.values[vertex], vertex)),
                );
            }
        }
        heights.sort_unstable_by(|a, b| b.cmp(a));
        heights
    }

    pub fn height(&self, cell: usize) -> Height {
        self.heights(cell)[0]
    }

    pub fn boundary_planes(&self, cell: usize) -> usize {
        let at = self.at(cell);
        (0..3).filter(|&axis| self.size[axis] > 1 && (at[axis] == 0 || at[axis] == self.size[axis] - 1)).count()
    }
}
