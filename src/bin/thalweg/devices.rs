//! `thalweg devices`.

use serde_json::json;
use thalweg::Result;
use thalweg::device::{Device, GpuInfo, list_gpus};

pub fn list(as_json: bool) -> Result<String> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let gpus = list_gpus().unwrap_or_default();
    // Being visible is not enough: the kernels must load.
    let problem = Device::gpu().err().map(|error| error.to_string());
    let auto = if problem.is_none() { "gpu" } else { "cpu" };
    if as_json {
        let describe =
            |gpu: &GpuInfo| json!({"name": gpu.name, "memory_bytes": gpu.memory, "capability": gpu.capability});
        let gpus: Vec<_> = gpus.iter().map(describe).collect();
        return Ok(json!({"device": auto, "cpu_threads": threads, "gpus": gpus, "gpu_problem": problem}).to_string());
    }
    let mut lines = vec![format!("cpu: {threads} threads")];
    lines.extend(gpus.iter().map(|GpuInfo { name, memory, capability: (major, minor) }| {
        format!("gpu: {name}, {:.0} GiB, compute capability {major}.{minor}", *memory as f64 / f64::from(1 << 30))
    }));
    lines.extend(problem);
    lines.push(format!("auto runs on: {auto}"));
    Ok(lines.join("\n"))
}
