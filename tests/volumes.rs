//! Real volumes against their known answers, and the GPU against the CPU.
//!
//! `THALWEG_DATA` names a folder with `volumes/reference.json`. A test that lacks it, or a GPU, is reported as ignored.

use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Trial};
use serde_json::{Value, json};
use thalweg::Error;
use thalweg::device::Device;
use thalweg::domain::{Field, Grid};
use thalweg::io::{ReadOptions, Volume};
use thalweg::jobs::{ComplexOptions, ComplexResult, DeviceChoice, Engine};
use thalweg::morse::{GradientMethod, Outputs};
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

fn critical_counts_match(field: &Field, reference: &Value, device: DeviceChoice) {
    let critical = |gradient| complex(field, device, gradient, Outputs::without_geometry()).unwrap().summary.critical;
    assert_eq!(json!(critical(GradientMethod::LowerStar)), reference["critical"]);
    if let Some(expected) = reference.get("critical_two_pass") {
        let counts = critical(GradientMethod::TwoPass);
        assert_eq!(&json!(counts), expected);
        // The paper breaks ties by x first, which matters on this volume alone.
        if let Some(table) =
            reference.get("paper_table_1").filter(|_| !reference["file"].to_string().contains("hydrogen"))
        {
            assert_eq!(&json!([counts.iter().sum::<usize>(), counts[1], counts[2]]), table);
        }
    }
}

fn gpu_equals_cpu(field: &Field, _: &Value, _: DeviceChoice) {
    for gradient in METHODS {
        let outputs = Outputs { maximum_geometry_size: u64::MAX, ..Outputs::default() };
        let [gpu, cpu] =
            [DeviceChoice::Gpu, DeviceChoice::Cpu].map(|device| complex(field, device, gradient, outputs).unwrap());
        assert!(gpu.ports.warnings.is_empty());
        assert_eq!((gpu.ports, gpu.summary), (cpu.ports, cpu.summary));
    }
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
    assert!(matches!(run(DeviceChoice::Gpu), Err(Error::OutOfMemory { place: "GPU", .. })));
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
    let checks: &[(&str, Check, bool)] = &[
        ("critical_counts_match", critical_counts_match, true),
        ("gpu_equals_cpu", gpu_equals_cpu, device == DeviceChoice::Gpu),
    ];
    let mut trials = Vec::new();
    for (volume, reference) in references {
        for &(name, check, can_run) in checks {
            let (path, reference) = (folder.join(reference["file"].as_str().unwrap()), reference.clone());
            trials.push(trial(format!("{volume}::{name}"), can_run, move || {
                check(&Volume::read(&path, &ReadOptions::default()).unwrap().field().unwrap(), &reference, device);
            }));
        }
    }
    trials
}

fn main() {
    let on_gpu = std::env::var("THALWEG_TEST_DEVICE").as_deref() == Ok("gpu");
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
