//! Periodic axes and holes, beyond what the oracles check on every domain.

use std::f64::consts::TAU;

use thalweg::domain::{Field, Placement};
use thalweg::jobs::{ComplexOptions, DeviceChoice, Engine, SimplifyOptions};
use thalweg::morse::{GradientMethod, WallOutputs};
use thalweg::output::PolyData;
use thalweg::persistence::{Simplification, Threshold};
use thalweg::progress::Unwatched;

use crate::case::*;
use crate::samples::Shape;
use crate::simplified::{Prepared, at};

fn points(data: &PolyData) -> &[[f64; 3]] {
    data.points.values::<f64>().unwrap().as_chunks().0
}

fn steps(data: &PolyData) -> Vec<f64> {
    let length = |step: &[usize]| {
        (0..3).map(|n| (points(data)[step[0]][n] - points(data)[step[1]][n]).powi(2)).sum::<f64>().sqrt()
    };
    cells_of(data).iter().flat_map(|line| line.windows(2).map(length)).collect()
}

#[test]
fn three_cosines_have_the_fewest_critical_points_of_a_torus() {
    let wave = |n: usize| (TAU * (n % 8) as f64 / 8.0).cos();
    let values = Vec::from_iter((0..512).map(|n| wave(n) + wave(n / 8) + wave(n / 64)));
    let ports = ports_of(&field_of([8, 8, 8], &values).periodic([true; 3]).unwrap());
    assert_eq!(counts(&ports), [1, 3, 3, 1]);
    assert!(column(&ports.segmentation, "AscendingManifold").iter().all(|&label| label == 0));
    assert!(column(&ports.critical_points.point_data, "IsOnBoundary").iter().all(|&flag| flag == 0));
}

#[test]
fn rolling_a_field_without_ties_rolls_its_complex() {
    let (device, dims, shift) = (device(), [19, 6, 5], [7, 2, 4]);
    let mut sample = Sample::noise(dims, 0, 1);
    let mut rolled = Sample::from_fn(dims, |at| {
        let [x, y, z] = [0, 1, 2].map(|axis| (at[axis] + shift[axis]) % dims[axis]);
        sample.values[x + dims[0] * (y + dims[1] * z)]
    });
    (sample.shape.periodic, rolled.shape.periodic) = ([true; 3], [true; 3]);
    for method in METHODS {
        let [before, after] = [&sample, &rolled].map(|sample| Case::new(&device, sample, method));
        let cells = &before.gradient.cells;
        let back = |cell| cells.id([0, 1, 2].map(|axis| (cells.at(cell)[axis] + 2 * shift[axis]) % cells.size[axis]));
        assert!(cells.all().all(|cell| back(after.gradient.partners[cell]) == before.gradient.partners[back(cell)]));
        assert_eq!(counts(&before.ports), counts(&after.ports));
    }
}

#[test]
fn lines_are_cut_at_seams_however_the_grid_lies() {
    let (device, dims) = (device(), [9, 8, 7]);
    let sample = Sample::noise(dims, 0, 2);
    let field = sample.field().periodic([true; 3]).unwrap();
    let lines = |field: Field, smoothing| {
        let case = Prepared::new(&device, field, GradientMethod::LowerStar);
        case.simplify(&Simplification { smoothing, ..at(Threshold::FractionOfRange(0.2)) }).ports.separatrices
    };
    let indices = |n: usize| [n % 9, n / 9 % 8, n / 72].map(|index| index as f64);
    let straight = lines(field, 0);
    assert!(points(&straight).iter().all(|point| (0..3).all(|n| (-0.5..=dims[n] as f64 - 0.5).contains(&point[n]))));
    assert!(cells_of(&straight).iter().all(|piece| piece.len() > 1));

    let direction = [0.6, -0.8, 0.0, 0.8, 0.6, 0.0, 0.0, 0.0, -1.0];
    let turned = field.placed(Placement { start: [3, -2, 0], origin: [5.0; 3], spacing: [1.0; 3], direction });
    let coordinates = Vec::from_iter((0..504).flat_map(indices));
    assert_eq!(lines(field.bent(&coordinates).unwrap(), 0), straight);
    for field in [field, turned] {
        let [rough, smooth] = [0, 5].map(|smoothing| steps(&lines(field, smoothing)));
        assert!(rough.iter().all(|step| (step - 0.5).abs() < 1e-9));
        assert!(smooth.iter().all(|&step| step < 1.5) && smooth.iter().sum::<f64>() < 0.9 * rough.iter().sum::<f64>());
    }

    // A ring meets itself, so its lines go on.
    let on_ring = |[x, y, z]: [f64; 3]| [(9.0 + y) * (TAU * x / 9.0).cos(), (9.0 + y) * (TAU * x / 9.0).sin(), z];
    let coordinates = Vec::from_iter((0..504).map(indices).flat_map(on_ring));
    let ring = lines(sample.field().periodic([true, false, false]).unwrap().bent(&coordinates).unwrap(), 0);
    assert!(
        column(&ring.cell_data, "SeparatrixId").is_sorted_by(|a, b| a < b)
            && steps(&ring).iter().all(|&step| step < 6.0)
    );
}

#[test]
fn nan_is_a_hole_as_a_hidden_point_is_and_each_island_has_an_essential_minimum() {
    let (device, dims) = (device(), [9, 6, 5]);
    let mut values = Vec::from_iter(Sample::noise(dims, 30, 3).values.iter().map(|&value| value as f32));
    let hidden = Vec::from_iter((0..values.len()).map(|n| u8::from(n % 9 == 4)));
    let settings = Simplification { field: false, ..at(Threshold::FractionOfRange(0.3)) };
    let results = |field| {
        let case = Prepared::new(&device, field, GradientMethod::LowerStar);
        (case.diagram(), case.simplify(&settings), case.ports)
    };
    let holes = |fill: [f32; 2]| {
        Vec::from_iter((0..values.len()).map(|n| if hidden[n] == 1 { fill[n % 2] } else { values[n] }))
    };
    let (with_nan, wild) = (holes([f32::NAN, -f32::NAN]), holes([1e30, f32::NEG_INFINITY]));
    let expected = results(field_of(dims, &wild).masked(&hidden).unwrap());
    assert_eq!(results(field_of(dims, &with_nan)), expected);
    let [types, finite] = ["PairType", "IsFinite"].map(|name| column(&expected.0.lines.cell_data, name));
    assert_eq!(Vec::from_iter(types.iter().zip(finite).filter(|line| line.1 == 0).map(|line| *line.0)), [0, 0]);

    values.fill(f32::NAN);
    let options = ComplexOptions { device: choice(), ..ComplexOptions::default() };
    let error = Engine::default().complex(&field_of(dims, &values), &options, &mut Unwatched).unwrap_err();
    assert_eq!(error.to_string(), "every point is NaN or hidden");
}

/// Every output of every job.
fn assert_same_on_all_devices(field: &Field, pairing: Pairing, is_refined: bool) {
    let results = |device, threads| {
        let (mut engine, gradient) = (engine_for(pairing, threads), method_of(pairing));
        engine.set_refined(is_refined);
        let complex = ComplexOptions { device, gradient, ..ComplexOptions::default() };
        let simplification = Simplification { smoothing: 2, ..at(Threshold::FractionOfRange(0.2)) };
        let first = engine.complex(field, &complex, &mut Unwatched).unwrap();
        let second = engine
            .simplify(field, Some(&first.analysis), &SimplifyOptions { complex, simplification }, &mut Unwatched)
            .unwrap();
        let walls = [&first.analysis, &second.analysis]
            .map(|analysis| engine.walls(field, analysis, device, &WallOutputs::default(), &mut Unwatched).unwrap().0);
        (first.ports, second.ports, second.diagram, walls)
    };
    assert!(results(choice(), 7) == results(DeviceChoice::Cpu, 1));
}

/// On a skewed image, or a grid that is bent and stretched, with values of several types.
fn assert_flow_is_same_on_all_devices(seed: u64) {
    let sample = Sample::landscape(seed);
    let ([nx, ny, _], Shape { periodic, hidden, .. }) = (sample.dims, &sample.shape);
    let place = |n: usize| {
        let [x, y, z] = [n % nx, n / nx % ny, n / nx / ny].map(|steps| steps as f64);
        [x + 0.02 * x * x + (0.3 * y).sin(), 2.0 * y + 0.1 * x, 0.7 * z + 0.01 * x * y]
    };
    let coordinates = Vec::from_iter((0..sample.values.len()).flat_map(place));
    let shorts = Vec::from_iter(sample.values.iter().map(|&value| value as i16));
    let tiny = Vec::from_iter(sample.values.iter().map(|&value| 1e-90 * f64::from(value)));
    let field = [field_of(sample.dims, &shorts), field_of(sample.dims, &tiny)][seed as usize / 4 % 2];
    let field = if hidden.is_empty() { field } else { field.masked(hidden).unwrap() };
    let skewed = Placement { direction: [1.0, 0.3, 0.0, 0.0, 1.0, -0.4, 0.2, 0.0, 2.0], ..Placement::default() };
    let field = if seed % 4 < 2 { field.bent(&coordinates).unwrap() } else { field.placed(skewed) };
    let field = field.periodic(*periodic).unwrap().border_maxima(seed.is_multiple_of(3));
    assert_same_on_all_devices(&field, Pairing::Steered, true);
}

#[test]
fn small_cases_equal_the_cpu() {
    for (seed, sample) in (0..15).map(|seed| (seed, Sample::irregular(seed))) {
        assert_same_on_all_devices(
            &sample.field().border_maxima(seed % 2 == 0),
            GRADIENTS[if sample.is_mesh() { 0 } else { seed as usize % 3 }],
            seed % 4 == 3,
        );
    }
    (3..6).for_each(assert_flow_is_same_on_all_devices);
}

#[test]
fn any_device_and_thread_count_gives_the_same_bytes() {
    let mut rng = fastrand::Rng::with_seed(1);
    for (dims, levels) in [([31, 27, 23], 0), ([25, 24, 23], 4), ([200, 150, 1], 50)] {
        let mut sample = Sample::noise(dims, levels, 7);
        let mesh = sample.clone().triangulated(&mut rng);
        sample.shape.periodic = [true, false, true];
        sample.shape.hidden = Vec::from_iter(sample.values.iter().map(|_| u8::from(rng.u8(..20) == 0)));
        for (sample, border_maxima) in [(&sample, false), (&sample, true), (&mesh, levels == 0)] {
            assert_same_on_all_devices(&sample.field().border_maxima(border_maxima), Pairing::LowerStar, false);
        }
    }
    (6..30).for_each(assert_flow_is_same_on_all_devices);
}

#[test]
fn a_grid_that_repeats_its_first_points_is_refused() {
    let values = [0; 27];
    let ring = |steps: f32| {
        let angles = (0..27).map(|n| (1.0 + (n / 9) as f32, std::f32::consts::TAU * (n % 9) as f32 / steps));
        Vec::from_iter(angles.flat_map(|(r, angle)| [r * angle.cos(), r * angle.sin(), 0.0]).map(f64::from))
    };
    assert!(field_of([9, 3, 1], &values).bent(&ring(9.0)).is_ok());
    let message = field_of([9, 3, 1], &values).bent(&ring(8.0)).err().unwrap().to_string();
    assert!(message.contains("along its first axis repeat its first"), "{message}");
}
