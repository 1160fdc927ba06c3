//! Real volumes against their known answers, and the GPU against the CPU.
//!
//! `THALWEG_DATA` names a folder with `volumes/reference.json`. A test that lacks it, or a GPU, is reported as ignored.

mod common;

use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Trial};
use serde_json::{Value, json};
use thalweg::Error;
use thalweg::device::Device;
use thalweg::domain::{Field, Grid};
use thalweg::io::{ReadOptions, Volume};
use thalweg::jobs::{ComplexOptions, ComplexResult, DeviceChoice, Engine, SimplifyOptions, SimplifyResult, Summary};
use thalweg::morse::{GradientMethod, Outputs};
use thalweg::persistence::{Cancellation, Method, Simplification, Slicing, Threshold};
use thalweg::progress::Unwatched;

const METHODS: [GradientMethod; 2] = [GradientMethod::LowerStar, GradientMethod::TwoPass];

fn complex(
    field: &Field,
    device: DeviceChoice,
    gradient: GradientMethod,
    outputs: Outputs,
) -> thalweg::Result<ComplexResult> {
    Engine::default().complex(field, &ComplexOptions { device, gradient, outputs }, &mut Unwatched)
}

/// With the fewest outputs.
fn options(device: DeviceChoice, gradient: GradientMethod, fraction: f64, method: Method) -> SimplifyOptions {
    let threshold = Threshold::FractionOfRange(fraction);
    SimplifyOptions {
        complex: ComplexOptions { device, gradient, outputs: Outputs::without_geometry() },
        simplification: Simplification { threshold, method, field: false, ..Simplification::default() },
    }
}

/// Steered, at 5%. A refined one has all outputs.
fn along_the_flow(field: &Field, device: DeviceChoice, is_refined: bool) -> SimplifyResult {
    let (mut engine, mut options) =
        (Engine::default(), options(device, GradientMethod::LowerStar, 0.05, Method::Exact));
    engine.set_steered(true);
    engine.set_refined(is_refined);
    if is_refined {
        options.complex.outputs = Outputs::default();
    }
    engine.simplify(field, None, &options, &mut Unwatched).unwrap()
}

fn matches_the_reference(field: &Field, reference: &Value, device: DeviceChoice) {
    let SimplifyResult { summary, diagram, .. } = along_the_flow(field, device, false);
    assert_eq!(json!([summary.critical]), json!([reference["critical_after_5pct"]]));
    assert_eq!(json!(diagram.pairs), reference["pairs"]);
    for (gradient, key) in METHODS.into_iter().zip(["critical", "critical_two_pass"]) {
        let ComplexResult { summary: Summary { critical, .. }, analysis, .. } =
            complex(field, device, gradient, Outputs::without_geometry()).unwrap();
        if gradient == GradientMethod::LowerStar || reference.get(key).is_some() {
            assert_eq!(json!(critical), reference[key]);
        }
        // The paper breaks ties by x first, which matters on this volume alone.
        let table = reference.get("paper_table_1").filter(|_| !reference["file"].to_string().contains("hydrogen"));
        if let (Some(table), GradientMethod::TwoPass) = (table, gradient) {
            assert_eq!(&json!([critical.iter().sum::<usize>(), critical[1], critical[2]]), table);
        }

        for percent in [1, 5, 10] {
            let options = options(device, gradient, f64::from(percent) / 100.0, Method::Exact);
            let result = Engine::default().simplify(field, Some(&analysis), &options, &mut Unwatched).unwrap();
            let [minima, saddles, ..] = result.summary.critical;
            let pairs = [minima - 1, saddles - (minima - 1), result.summary.critical[3]];
            assert_eq!(json!(pairs), reference[format!("pairs_over_{percent}pct")]);
            assert!(percent != 5 || json!(result.summary.critical) == reference["critical_after_5pct"]);
            assert_eq!(json!(result.diagram.pairs), reference["pairs"]);
            for (kind, total) in result.diagram.total_persistence.into_iter().enumerate() {
                let expected = reference["total_persistence"][kind].as_f64().unwrap();
                // A sum of floats depends on its order.
                assert!((total - expected).abs() <= 1e-12 * expected, "{total} is not {expected}");
            }
        }
    }
}

fn gpu_equals_cpu(field: &Field, _: &Value, _: DeviceChoice) {
    for gradient in METHODS {
        let outputs = Outputs { maximum_geometry_size: u64::MAX, ..Outputs::default() };
        let [gpu, cpu] = [DeviceChoice::Gpu, DeviceChoice::Cpu].map(|device| {
            let whole = complex(field, device, gradient, outputs).unwrap();
            let simplification = Simplification { smoothing: 2, ..Simplification::default() };
            let options = SimplifyOptions { complex: ComplexOptions { device, gradient, outputs }, simplification };
            let simple = Engine::default().simplify(field, Some(&whole.analysis), &options, &mut Unwatched).unwrap();
            assert!(whole.ports.warnings.is_empty() && simple.ports.warnings.is_empty());
            (whole.ports, whole.summary, simple.ports, simple.diagram, simple.strangulations)
        });
        assert_eq!(gpu, cpu);
    }
    let [gpu, cpu] = [DeviceChoice::Gpu, DeviceChoice::Cpu].map(|device| along_the_flow(field, device, true));
    assert_eq!((gpu.ports, gpu.diagram), (cpu.ports, cpu.diagram));
}

fn simplifies_within_a_fifth_of_a_gibibyte(field: &Field, reference: &Value, device: DeviceChoice) {
    let options =
        SimplifyOptions { complex: ComplexOptions { device, ..ComplexOptions::default() }, ..Default::default() };
    let [whole, limited] = [0.0, 0.2].map(|limit| {
        let mut engine = Engine::default();
        engine.set_memory_limit(limit).unwrap();
        engine.simplify(field, None, &options, &mut Unwatched).unwrap()
    });
    assert!(limited.analysis.brick_count() > 1 && limited.report.peak_device_bytes <= (1 << 30) / 5);
    assert_eq!(json!(limited.summary.critical), reference["critical_after_5pct"]);
    assert_eq!((limited.ports, limited.diagram), (whole.ports, whole.diagram));
}

fn cancelled_serially(field: &Field, device: DeviceChoice, gradient: GradientMethod) -> SimplifyResult {
    let method = Method::Cancellation(Cancellation { slicing: Slicing::Serial, ..Cancellation::default() });
    Engine::default().simplify(field, None, &options(device, gradient, 0.05, method), &mut Unwatched).unwrap()
}

fn cancellation_leaves_what_pyms3d_does(field: &Field, _: &Value, device: DeviceChoice) {
    assert_eq!(cancelled_serially(field, device, GradientMethod::TwoPass).summary.critical, [37, 127, 205, 114]);
}

fn cancellation_leaves_strangulations(field: &Field, reference: &Value, device: DeviceChoice) {
    let result = cancelled_serially(field, device, GradientMethod::LowerStar);
    assert!(result.strangulations > 0);
    assert!(result.summary.critical[1] as u64 > reference["critical_after_5pct"][1].as_u64().unwrap());
}

fn a_full_gpu_fails_or_falls_back() {
    let values: Vec<u32> = (0..1u32 << 21).map(|n| n.wrapping_mul(n).rotate_left(9)).collect();
    let field = Field::new("f", Grid::new([128; 3]).unwrap(), &values).unwrap();
    let run = |device| complex(&field, device, GradientMethod::LowerStar, Outputs::without_geometry());
    let expected = run(DeviceChoice::Gpu).unwrap().ports;

    let (hog, mut held) = (Device::gpu().unwrap(), Vec::new());
    for size in [1 << 30, 1 << 24] {
        held.extend(std::iter::from_fn(|| hog.alloc::<u8>(size).ok()));
    }
    let error = run(DeviceChoice::Gpu).err();
    assert!(matches!(error, Some(Error::OutOfMemory { place: "GPU", .. })), "{error:?}");
    let fallen = run(DeviceChoice::Auto).unwrap();
    assert!(fallen.report.device == "cpu" && fallen.report.description.contains("out of GPU memory"));
    assert_eq!(fallen.ports, expected);

    drop((held, hog));
    assert_eq!(run(DeviceChoice::Auto).unwrap().report.device, "gpu");
}

fn trial(name: String, can_run: bool, test: impl FnOnce() + Send + 'static) -> Trial {
    let test = || {
        test();
        Ok(())
    };
    Trial::test(name, test).with_ignored_flag(!can_run)
}

fn volume_trials(folder: &Path, device: DeviceChoice) -> Vec<Trial> {
    let path = folder.join("reference.json");
    let text =
        std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("THALWEG_DATA: {}: {error}", path.display()));
    let references: serde_json::Map<String, Value> = serde_json::from_str(&text).unwrap();
    assert!(!references.is_empty());
    type Check = fn(&Field, &Value, DeviceChoice);
    let mut trials = Vec::new();
    for (volume, reference) in references {
        let mut checks: Vec<(&str, Check, bool)> = vec![
            ("matches_the_reference", matches_the_reference, true),
            ("gpu_equals_cpu", gpu_equals_cpu, device == DeviceChoice::Gpu),
        ];
        match volume.as_str() {
            "silicium" => {
                checks.push(("cancellation_leaves_what_pyms3d_does", cancellation_leaves_what_pyms3d_does, true))
            }
            "bonsai" => {
                checks.push(("simplifies_within_a_fifth_of_a_gibibyte", simplifies_within_a_fifth_of_a_gibibyte, true))
            }
            "tooth" => checks.push(("cancellation_leaves_strangulations", cancellation_leaves_strangulations, true)),
            _ => {}
        }
        for (name, check, can_run) in checks {
            let (path, reference) = (folder.join(reference["file"].as_str().unwrap()), reference.clone());
            trials.push(trial(format!("{volume}::{name}"), can_run, move || {
                check(&Volume::read(&path, &ReadOptions::default()).unwrap().field().unwrap(), &reference, device);
            }));
        }
    }
    trials
}

fn main() {
    let on_gpu = common::choice() == DeviceChoice::Gpu;
    let mut trials = match std::env::var_os("THALWEG_DATA").filter(|folder| !folder.is_empty()).map(PathBuf::from) {
        Some(folder) => {
            volume_trials(&folder.join("volumes"), if on_gpu { DeviceChoice::Gpu } else { DeviceChoice::Cpu })
        }
        None => vec![trial("real_volumes_need_THALWEG_DATA".into(), false, || panic!("set THALWEG_DATA"))],
    };
    trials.push(trial("a_full_gpu_fails_or_falls_back".into(), on_gpu, a_full_gpu_fails_or_falls_back));
    // One at a time: each test uses every core, and one fills the GPU.
    libtest_mimic::run(&Arguments { test_threads: Some(1), ..Arguments::from_args() }, trials).exit();
}
