//! The kernels for CUDA. nvcc is slow to start, so each folder is a unit, and a module at run time.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::nvcc::{CURE, Nvcc, leading_number};
use crate::steps::Step;
use crate::units::Sources;
use crate::variable;

const CUB_SOURCE: &str = "kernels/device/cub.cu";

pub struct CudaBuild {
    runtime: PathBuf,
    /// That of CUB, and then one for each unit.
    pub steps: Vec<Step>,
}

/// Cards that are newer than all of these compile the PTX of the last.
fn architecture_flags(architectures: &[String]) -> Vec<String> {
    let cubins = architectures.iter().map(|sm| format!("-gencode=arch=compute_{sm},code=sm_{sm}"));
    let ptx = architectures.last().map(|sm| format!("-gencode=arch=compute_{sm},code=compute_{sm}"));
    cubins.chain(ptx).chain(["-Wno-deprecated-gpu-targets".into()]).collect()
}

impl CudaBuild {
    /// Also writes `code.rs`, the description that `src/device/cuda/code.rs` includes.
    pub fn plan(nvcc: Nvcc, sources: &Sources, out: &Path) -> Self {
        let mut flags = architecture_flags(&nvcc.architectures);
        flags.extend(["-std=c++17", "-O3", "--fmad=false", "--threads=0", "-Xfatbin=-compress-all"].map(String::from));
        flags.extend(variable("THALWEG_WERROR").map(|_| "--Werror=all-warnings".into()));
        let command = |arguments: &[&str]| {
            let mut command = Command::new(&nvcc.program);
            command.args(&flags).args(arguments);
            command
        };
        // Another toolkit may come to lie at the same path.
        let step = |command, input: &str, product| {
            Step::new(command, &format!("{}{input}", nvcc.version), product).with_cure(CURE)
        };

        let cub = fs::read_to_string(CUB_SOURCE).expect("source is readable");
        let mut steps = vec![step(command(&["-c", "-Xcompiler=-fPIC", CUB_SOURCE]), &cub, out.join("cub.o"))];
        let mut modules = String::new();
        for unit in sources.units(&out.join("cuda"), |header| header.split('/').next().unwrap_or(header)) {
            let (mut command, fatbin) = (command(&["--fatbin", "-x", "cu", "-Ikernels"]), unit.folder.join("fatbin"));
            command.arg("-I").arg(&unit.folder).arg(unit.folder.join("entries.cpp"));
            modules += &format!("(&Aligned(*include_bytes!({fatbin:?})), &{:?}),\n", unit.kernels);
            steps.push(step(command, &unit.input, fatbin));
        }

        let cubins = Vec::from_iter(nvcc.architectures.iter().filter_map(|sm| leading_number(sm)));
        let (toolkit, ptx) = (nvcc.major_version, cubins.last().unwrap_or(&0));
        let code = format!("Code {{ toolkit: {toolkit}, cubins: &{cubins:?}, ptx: {ptx}, modules: &[\n{modules}] }}");
        fs::write(out.join("code.rs"), code).expect("OUT_DIR is writable");
        Self { runtime: nvcc.runtime, steps }
    }

    pub fn link(&self, out: &Path) {
        cc::Build::new().cpp(true).object(&self.steps[0].product).compile("thalweg_cub");
        // A copy keeps the toolkit's other libraries off the link path.
        fs::copy(&self.runtime, out.join("libcudart_static.a")).expect("OUT_DIR is writable");
        println!("cargo::rustc-link-lib=static=cudart_static");
        println!("cargo::rustc-cfg=cuda");
    }
}
