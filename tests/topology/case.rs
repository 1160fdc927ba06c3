//! Fields to test on, and results in a form that is easy to compare.

use std::collections::BTreeMap;

use fastrand::Rng;
use thalweg::device::Device;
use thalweg::domain::{Field, Grid, Scalar};
use thalweg::jobs::DeviceChoice;
use thalweg::morse::{Complex, GradientMethod, Outputs, Ports};
use thalweg::output::{Array, PolyData, find};
use thalweg::progress::{Run, Unwatched};

pub use crate::common::choice;
use crate::oracle::{Cubical, Gradient};

pub const METHODS: [GradientMethod; 2] = [GradientMethod::LowerStar, GradientMethod::TwoPass];

pub fn device() -> Device {
    if choice() == DeviceChoice::Gpu { Device::gpu() } else { Device::cpu(3) }.unwrap()
}

#[derive(Clone, Debug)]
pub struct Sample {
    pub dims: [usize; 3],
    pub values: Vec<i32>,
}

impl Sample {
    pub fn from_fn(dims: [usize; 3], mut value: impl FnMut([usize; 3]) -> i32) -> Self {
        let [nx, ny, nz] = dims;
        Self { dims, values: (0..nx * ny * nz).map(|n| value([n % nx, n / nx % ny, n / (nx * ny)])).collect() }
    }

    /// Noise with `levels` values, or without ties if that is 0.
    pub fn noise(dims: [usize; 3], levels: i32, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut values: Vec<i32> = (0..dims.iter().product::<usize>() as i32).collect();
        rng.shuffle(&mut values);
        values.iter_mut().filter(|_| levels > 0).for_each(|value| *value %= levels);
        Self { dims, values }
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

    pub fn field(&self) -> Field<'_> {
        field_of(self.dims, &self.values)
    }
}

pub fn field_of<T: Scalar>(dims: [usize; 3], values: &[T]) -> Field<'_> {
    Field::new("f", Grid::new(dims).unwrap(), values).unwrap()
}

pub fn compute(device: &Device, field: &Field, method: GradientMethod, outputs: &Outputs) -> (Complex, Ports) {
    let monitor = &mut Unwatched;
    let mut run = Run::new(device, monitor);
    let complex = Complex::compute(&mut run, field, method).unwrap();
    let ports = complex.ports(&mut run, field, outputs).unwrap();
    (complex, ports)
}

pub fn ports_of(field: &Field) -> Ports {
    compute(&device(), field, GradientMethod::LowerStar, &Outputs::default()).1
}

/// A computed complex beside the oracle's view of its gradient.
pub struct Case {
    pub method: GradientMethod,
    pub gradient: Gradient,
    pub ports: Ports,
}

impl Case {
    pub fn new(device: &Device, sample: &Sample, method: GradientMethod) -> Self {
        let (complex, ports) = compute(device, &sample.field(), method, &Outputs::default());
        let partners = complex.partners().unwrap().into_iter().map(|id| id as usize).collect();
        Self { method, gradient: Gradient { cells: Cubical::new(sample), partners }, ports }
    }
}

/// Calls `test` on the fields of the first `seeds` seeds, with both gradients.
pub fn check(seeds: u64, mut test: impl FnMut(&Case)) {
    let device = device();
    for (seed, method) in (0..seeds).flat_map(|seed| METHODS.map(|method| (seed, method))) {
        println!("seed {seed}, {method:?}");
        test(&Case::new(&device, &Sample::random(seed), method));
    }
}

pub fn integers(array: &Array) -> Vec<i64> {
    fn widened<T: Scalar + TryInto<i64>>(array: &Array) -> Option<Vec<i64>> {
        array.values::<T>()?.iter().map(|&value| value.try_into().ok()).collect()
    }
    [widened::<i8>, widened::<i32>, widened::<u32>, widened::<i64>, widened::<u64>]
        .iter()
        .find_map(|read| read(array))
        .unwrap()
}

pub fn column(arrays: &[Array], name: &str) -> Vec<i64> {
    integers(find(arrays, name).unwrap_or_else(|| panic!("no array {name}")))
}

pub fn doubles<'a>(arrays: &'a [Array], name: &str) -> &'a [f64] {
    find(arrays, name).unwrap().values().unwrap()
}

pub fn critical_cells(ports: &Ports) -> Vec<usize> {
    column(&ports.critical_points.point_data, "CellId").into_iter().map(|id| id as usize).collect()
}

pub fn counts(ports: &Ports) -> [usize; 4] {
    let indices = column(&ports.critical_points.point_data, "CellDimension");
    [0, 1, 2, 3].map(|index| indices.iter().filter(|&&other| other == index).count())
}

/// The point indices of each cell.
pub fn cells_of(data: &PolyData) -> Vec<Vec<usize>> {
    let points: Vec<usize> = integers(&data.cells.connectivity).into_iter().map(|point| point as usize).collect();
    integers(&data.cells.offsets).windows(2).map(|ends| points[ends[0] as usize..ends[1] as usize].to_vec()).collect()
}

/// The id of the cell at whose centre each point lies.
pub fn cells_under(data: &PolyData, cells: &Cubical) -> Vec<usize> {
    let points = data.points.values::<f64>().unwrap().chunks(3);
    points.map(|point| cells.id([0, 1, 2].map(|axis| (2.0 * point[axis]) as usize))).collect()
}

/// Multiplicity and parity, by the cell ids of the lower and the upper end.
pub type ArcMap = BTreeMap<(usize, usize), (u32, bool)>;

pub fn arc_map(ports: &Ports) -> ArcMap {
    let ids = critical_cells(ports);
    let (paths, odd) = (column(&ports.arcs.cell_data, "Multiplicity"), column(&ports.arcs.cell_data, "IsOdd"));
    let lines = cells_of(&ports.arcs);
    let arcs: ArcMap = lines
        .iter()
        .enumerate()
        .map(|(n, ends)| ((ids[ends[0]], ids[ends[1]]), (paths[n] as u32, odd[n] == 1)))
        .collect();
    assert_eq!(arcs.len(), lines.len(), "an arc is listed twice");
    arcs
}

pub fn assert_boundary_of_boundary_is_zero(arcs: &ArcMap) {
    let mut boundaries = BTreeMap::<usize, Vec<usize>>::new();
    arcs.iter()
        .filter(|(_, (_, odd))| *odd)
        .for_each(|(&(lower, upper), _)| boundaries.entry(upper).or_default().push(lower));
    for (cell, boundary) in &boundaries {
        let mut twice: Vec<usize> =
            boundary.iter().filter_map(|facet| boundaries.get(facet)).flatten().copied().collect();
        twice.sort_unstable();
        assert!(twice.chunk_by(|a, b| a == b).all(|run| run.len() % 2 == 0), "the boundary of {cell} has a boundary");
    }
}
