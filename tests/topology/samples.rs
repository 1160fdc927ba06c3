//! Seeded fields to test on: on boxes, on grids with seams and holes, and on meshes.

use fastrand::Rng;
use thalweg::domain::{Field, Mesh, MeshCells};

use crate::case::field_of;

/// How a domain differs from a box.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub periodic: [bool; 3],
    pub hidden: Vec<u8>,
    pub simplices: Vec<Vec<usize>>,
    pub coordinates: Vec<f64>,
    pub mesh: Option<Mesh>,
}

#[derive(Clone, Debug)]
pub struct Sample {
    pub dims: [usize; 3],
    pub values: Vec<i32>,
    pub shape: Shape,
}

impl Sample {
    pub fn from_fn(dims: [usize; 3], mut value: impl FnMut([usize; 3]) -> i32) -> Self {
        let [nx, ny, nz] = dims;
        Self {
            dims,
            values: (0..nx * ny * nz).map(|n| value([n % nx, n / nx % ny, n / (nx * ny)])).collect(),
            shape: Shape::default(),
        }
    }

    /// Noise with `levels` values, or without ties if that is 0.
    pub fn noise(dims: [usize; 3], levels: i32, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut values: Vec<i32> = (0..dims.iter().product::<usize>() as i32).collect();
        rng.shuffle(&mut values);
        values.iter_mut().filter(|_| levels > 0).for_each(|value| *value %= levels);
        Self { dims, values, shape: Shape::default() }
    }

    /// A small field of any dimension. Odd seeds have ties. Every third is a slope with noise, for long paths.
    pub fn random(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let dims = [(); 3].map(|()| if rng.u8(..7) == 0 { rng.usize(1..3) } else { rng.usize(3..10) });
        // Some rows are longer than the batches that a CPU takes.
        let dims = if seed % 10 >= 8 { [15 + seed as usize % 21, dims[1].min(4), dims[2].min(3)] } else { dims };
        let levels = if seed % 2 == 1 { rng.i32(2..12) } else { 0 };
        let noise = Self::noise(dims, levels, seed);
        if !seed.is_multiple_of(3) {
            return noise;
        }
        let (span, mut values) = (noise.values.iter().max().unwrap() + 1, noise.values.iter());
        // Multiples of the span keep distinct values distinct.
        Self::from_fn(dims, |[x, y, z]| values.next().unwrap() + span * ((x + y.abs_diff(4) + z) as i32 / 4))
    }

    /// In turn: a grid with seams, one with holes, one with both, and two meshes, the second with holes.
    pub fn irregular(seed: u64) -> Self {
        let (mut rng, kind) = (Rng::with_seed(!seed), seed % 5);
        let mut sample = Self::random(seed / 5 + 7 * kind);
        if kind >= 3 {
            sample.dims = sample.dims.map(|size| size.min(if sample.dims.contains(&1) { 12 } else { 6 }));
            sample.dims[0] = sample.dims[0].max(3);
            sample.values = Vec::from_iter(sample.values.iter().copied().cycle().take(sample.dims.iter().product()));
            sample = sample.triangulated(&mut rng);
        } else if kind != 1 {
            sample.shape.periodic = [(); 3].map(|()| rng.u8(..3) > 0);
        }
        if kind % 3 != 0 {
            let share = rng.u8(1..7);
            sample.shape.hidden = Vec::from_iter(sample.values.iter().map(|_| u8::from(rng.u8(..20) < share)));
            sample.shape.hidden[sample.shape.simplices.first().map_or(0, |corners| corners[0])] = 0;
        }
        sample
    }

    /// Large enough for windows that are not the whole image, with long paths, plateaus, and in turn seams and holes.
    pub fn landscape(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let dims =
            if seed % 5 == 4 { [rng.usize(20..60), rng.usize(20..60), 1] } else { [(); 3].map(|()| rng.usize(12..20)) };
        let waves = [(); 4].map(|()| [(); 4].map(|()| 1.2 * rng.f64() - 0.6));
        let (height, noise) = ([3.0, 40.0, 1000.0][rng.usize(..3)], rng.i32(1..4));
        let mut sample = Self::from_fn(dims, |[x, y, z]| {
            let wave = |[a, b, c, d]: &[f64; 4]| (a * x as f64 + b * y as f64 + c * z as f64 + 5.0 * d).sin();
            (height * waves.iter().map(wave).sum::<f64>()) as i32 + rng.i32(0..noise)
        });
        if seed % 2 == 1 {
            sample.shape.periodic = [(); 3].map(|()| rng.u8(..3) > 0);
        }
        if seed % 3 == 2 {
            sample.shape.hidden =
                sample.values.iter().map(|&value| u8::from(value.abs() < 1 && rng.bool() || rng.u8(..) < 2)).collect();
        }
        sample
    }

    /// Smooth, and without ties.
    pub fn hills(dims: [usize; 3], seed: u64) -> Self {
        let (mut rng, count) = (Rng::with_seed(seed), dims.iter().product::<usize>() as i32);
        let waves = [(); 5].map(|()| [(); 4].map(|()| 0.8 * rng.f64() - 0.4));
        Self::from_fn(dims, |[x, y, z]| {
            let wave = |[a, b, c, d]: &[f64; 4]| (a * x as f64 + b * y as f64 + c * z as f64 + 8.0 * d).sin();
            count * (2e8 / f64::from(count) * waves.iter().map(wave).sum::<f64>()) as i32
                + (x + dims[0] * (y + dims[1] * z)) as i32
        })
    }

    /// Kuhn's triangulation of this grid, glued along some axes, with shuffled points. Some simplices may be left out,
    /// or leave just a facet behind.
    pub fn triangulated(self, rng: &mut Rng) -> Self {
        let (dims, glued) = (self.dims, self.dims.map(|size| size > 2 && rng.bool()));
        let mut ids = Vec::from_iter(0..self.values.len());
        rng.shuffle(&mut ids);
        let mut paths: Vec<Vec<usize>> = vec![vec![]];
        for axis in (0..3).filter(|&axis| dims[axis] > 1) {
            let with_axis = |path: &Vec<usize>| {
                Vec::from_iter((0..=path.len()).map(|n| [&path[..n], &[axis], &path[n..]].concat()))
            };
            paths = paths.iter().flat_map(with_axis).collect();
        }
        let (mut simplices, gaps) = (Vec::new(), rng.u8(..2) * rng.u8(..6));
        for (vertex, path) in (0..ids.len()).flat_map(|vertex| paths.iter().map(move |path| (vertex, path))) {
            let mut at = [vertex % dims[0], vertex / dims[0] % dims[1], vertex / dims[0] / dims[1]];
            if path.iter().any(|&axis| at[axis] + 1 == dims[axis] && !glued[axis]) {
                continue;
            }
            let mut corners = vec![ids[vertex]];
            for &axis in path {
                at[axis] = (at[axis] + 1) % dims[axis];
                corners.push(ids[at[0] + dims[0] * (at[1] + dims[1] * at[2])]);
            }
            rng.shuffle(&mut corners);
            if !simplices.is_empty() && rng.u8(..20) < gaps {
                corners.truncate(rng.usize(..corners.len()));
            }
            simplices.extend((!corners.is_empty()).then_some(corners));
        }
        let mut values = self.values.clone();
        ids.iter().zip(self.values).for_each(|(&id, value)| values[id] = value);
        Self::on_simplices(values, simplices)
    }

    /// The points lie far apart, at random, so that no two cells have the same centre.
    pub fn on_simplices(values: Vec<i32>, simplices: Vec<Vec<usize>>) -> Self {
        let mut rng = Rng::with_seed(0);
        let coordinates = Vec::from_iter((0..3 * values.len()).map(|_| f64::from(rng.u32(..1 << 24))));
        let cells = simplices.iter().map(|corners| ([1, 3, 5, 10][corners.len() - 1], corners.clone()));
        let mesh = Some(mesh_of(values.len(), &Vec::from_iter(cells)).unwrap());
        Self { dims: [values.len(), 1, 1], values, shape: Shape { simplices, coordinates, mesh, ..Shape::default() } }
    }

    pub fn is_mesh(&self) -> bool {
        self.shape.mesh.is_some()
    }

    pub fn is_periodic(&self, axis: usize) -> bool {
        self.shape.periodic[axis] && self.dims[axis] > 1
    }

    pub fn field(&self) -> Field<'_> {
        let Shape { periodic, hidden, coordinates, mesh, .. } = &self.shape;
        let field = field_of(self.dims, &self.values).periodic(*periodic).unwrap();
        let field = if hidden.is_empty() { field } else { field.masked(hidden).unwrap() };
        mesh.as_ref().map_or(field, |mesh| field.on_mesh(mesh, coordinates).unwrap())
    }
}

/// From the VTK type and the points of each cell.
pub fn mesh_of(points: usize, cells: &[(u8, Vec<usize>)]) -> thalweg::Result<Mesh> {
    let (mut offsets, mut connectivity) = (vec![0], Vec::new());
    for (_, corners) in cells {
        connectivity.extend(corners.iter().map(|&corner| corner as i64));
        offsets.push(connectivity.len() as i64);
    }
    let types = &Vec::from_iter(cells.iter().map(|cell| cell.0));
    Mesh::new(points, MeshCells { types, offsets: &offsets, connectivity: &connectivity })
}
