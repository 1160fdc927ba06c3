//! What does not belong together is refused, and no kernel reaches past its buffers. The CPU's kernels check that here.

mod common;

use fastrand::Rng;
use thalweg::device::Device;
use thalweg::domain::{Field, Grid, Mesh, MeshCells, Scalar};
use thalweg::jobs::{DeviceChoice, Engine, SimplifyOptions};
use thalweg::morse::{Complex, GradientMethod, Outputs, WallOutputs};
use thalweg::persistence::{Diagram, Pairs, Simplification, simplify};
use thalweg::progress::{Run, Unwatched};

fn device() -> Device {
    if common::choice() == DeviceChoice::Gpu { Device::gpu() } else { Device::cpu(2) }.unwrap()
}

fn field<T: Scalar>(dims: [usize; 3], values: &[T]) -> Field<'_> {
    Field::new("f", Grid::new(dims).unwrap(), values).unwrap()
}

fn noise(count: usize, seed: u64) -> Vec<f64> {
    let mut rng = Rng::with_seed(seed);
    (0..count).map(|_| rng.f64()).collect()
}

fn analysed(device: &Device, field: &Field) -> (Complex, Pairs) {
    let monitor = &mut Unwatched;
    let run = &mut Run::new(device, monitor);
    let complex = Complex::compute(run, field, GradientMethod::LowerStar).unwrap();
    let pairs = Pairs::compute(run, &complex).unwrap();
    (complex, pairs)
}

/// What `ports`, `walls`, `simplify`, `Diagram::new` and `Pairs::compute` say.
fn refusals(device: &Device, field: &Field, complex: &Complex, pairs: &Pairs) -> [Option<String>; 5] {
    let monitor = &mut Unwatched;
    let run = &mut Run::new(device, monitor);
    [
        complex.ports(run, field, &Outputs::default()).err(),
        complex.walls(run, field, &WallOutputs::default()).err(),
        simplify(run, field, complex, pairs, &Simplification::default(), &Outputs::default()).err(),
        Diagram::new(device, complex, pairs).err(),
        Pairs::compute(run, complex).err(),
    ]
    .map(|error| error.map(|error| error.to_string()))
}

fn only(places: std::ops::Range<usize>, message: &str) -> [Option<String>; 5] {
    std::array::from_fn(|place| places.contains(&place).then(|| message.into()))
}

#[test]
fn a_field_of_another_type_or_domain_is_refused() {
    let (device, values, bytes) = (device(), noise(512, 1), [7u8; 512]);
    let own = field([8; 3], &values);
    let (complex, pairs) = analysed(&device, &own);
    assert_eq!(refusals(&device, &own, &complex, &pairs), only(0..0, ""));

    let mesh = Mesh::new(512, MeshCells { types: &[3], offsets: &[0, 2], connectivity: &[0, 1] }).unwrap();
    let others = [
        field([8; 3], &bytes),
        field([4; 3], &values[..64]),
        field([4, 16, 8], &values),
        own.periodic([true, false, false]).unwrap(),
        own.on_mesh(&mesh, &[0.0; 3 * 512]).unwrap(),
    ];
    let message = "the complex is not that of array \"f\", which has another type or domain";
    others.iter().for_each(|other| assert_eq!(refusals(&device, other, &complex, &pairs), only(0..3, message)));
}

#[test]
fn pairs_of_another_complex_are_refused() {
    let (device, values, others) = (device(), noise(512, 1), noise(64, 2));
    let ((complex, _), (_, pairs)) =
        (analysed(&device, &field([8; 3], &values)), analysed(&device, &field([4; 3], &others)));
    let found = refusals(&device, &field([8; 3], &values), &complex, &pairs);
    assert_eq!(found, only(2..4, "the pairs are those of another complex"));
}

#[test]
fn another_device_is_refused() {
    let (device, other, values) = (device(), Device::cpu(1).unwrap(), noise(512, 1));
    let (complex, pairs) = analysed(&device, &field([8; 3], &values));
    let found = refusals(&other, &field([8; 3], &values), &complex, &pairs);
    assert_eq!(found, only(0..5, "the complex is on another device than the one that is to use it"));

    let (mut keys, mut numbers) = (device.zeros::<u64>(9).unwrap(), other.zeros::<u32>(9).unwrap());
    assert!(other.scan(&mut keys).is_err() && other.sort(&mut keys, 8).is_err() && other.resized(&keys, 3).is_err());
    assert!(device.sort_pairs(&mut keys, &mut numbers, 8).is_err());
}

/// A caller has promised the same values, so the answer is theirs to doubt. But memory must stay safe.
#[test]
fn other_values_than_those_of_the_analysis_do_no_harm() {
    let dims = [40, 36, 30];
    let waves = |phase: f64| {
        let height = |n: usize| [n % 40, n / 40 % 36, n / 1440].map(|at| (0.3 * at as f64 + phase).sin()).iter().sum();
        Vec::<f64>::from_iter((0..43200).map(height))
    };
    let holes = Vec::from_iter(noise(43200, 3).into_iter().map(|value| if value < 0.3 { f64::NAN } else { value }));
    let (own, others) = (waves(0.0), [waves(1.7), noise(43200, 2), holes, vec![0.0; 43200]]);
    let mut options = SimplifyOptions::default();
    options.complex.device = common::choice();
    for (limit, has_border_maxima) in [(0.0, false), (0.0, true), (7e-4, false), (7e-4, true)] {
        let mut engine = Engine::default();
        engine.set_memory_limit(limit).unwrap();
        let own = field(dims, &own).border_maxima(has_border_maxima);
        let first = engine.simplify(&own, None, &options, &mut Unwatched).unwrap();
        assert_eq!(first.analysis.brick_count() > 1, limit > 0.0);
        for other in others.iter().map(|values| field(dims, values).border_maxima(has_border_maxima)) {
            let simplified = engine.simplify(&other, Some(&first.analysis), &options, &mut Unwatched);
            let walls =
                engine.walls(&other, &first.analysis, common::choice(), &WallOutputs::default(), &mut Unwatched);
            assert!(!matches!(simplified.err().or(walls.err()), Some(thalweg::Error::Internal(_))));
        }
        let again = engine.simplify(&own, Some(&first.analysis), &options, &mut Unwatched).unwrap();
        assert_eq!(again.ports, first.ports);
    }
}
