//! The kernels for CUDA. nvcc is slow to start, so each folder is a unit, and a module at run time.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::steps::{Step, output_of};
use crate::units::Sources;
use crate::variable;

/// A cubin runs on every later card of its major version. Newer cards compile the PTX of the last one.
const DEFAULT_ARCHITECTURES: &str = "60,70,80,90";
const CUB_SOURCE: &str = "kernels/device/cub.cu";

pub struct CudaBuild {
    nvcc: PathBuf,
    /// That of CUB, and then one for each unit.
    pub steps: Vec<Step>,
}

fn find_nvcc() -> Result<PathBuf, &'static str> {
    if variable("THALWEG_CUDA_ARCHS").as_deref() == Some("none") {
        return Err("THALWEG_CUDA_ARCHS is none");
    }
    if let Some(nvcc) = variable("NVCC") {
        return Ok(nvcc.into());
    }
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path).chain([PathBuf::from("/usr/local/cuda/bin")]);
    folders.map(|folder| folder.join("nvcc")).find(|nvcc| nvcc.is_file()).ok_or("no nvcc found")
}

fn architecture_flags(nvcc: &Path) -> Vec<String> {
    let list = variable("THALWEG_CUDA_ARCHS").unwrap_or_else(|| {
        // Each toolkit drops the oldest cards.
        let known = output_of(Command::new(nvcc).arg("--list-gpu-code"));
        let is_known = |architecture: &&str| known.lines().any(|line| line == format!("sm_{architecture}"));
        DEFAULT_ARCHITECTURES.split(',').filter(is_known).collect::<Vec<_>>().join(",")
    });
    let mut flags: Vec<String> = list.split(',').map(|sm| format!("-gencode=arch=compute_{sm},code=sm_{sm}")).collect();
    flags.extend(list.split(',').next_back().map(|sm| format!("-gencode=arch=compute_{sm},code=compute_{sm}")));
    flags
}

impl CudaBuild {
    /// Also writes `modules.rs`, the list that `src/device/cuda/context.rs` includes.
    pub fn plan(sources: &Sources, out: &Path) -> Result<Self, &'static str> {
        let nvcc = find_nvcc()?;
        let mut flags = architecture_flags(&nvcc);
        flags.extend(["-std=c++17", "-O3", "--fmad=false", "--threads=0", "-Xfatbin=-compress-all"].map(String::from));
        flags.extend(variable("THALWEG_WERROR").map(|_| "--Werror=all-warnings".into()));
        let command = |arguments: &[&str]| {
            let mut command = Command::new(&nvcc);
            command.args(&flags).args(arguments);
            command
        };

        let cub = fs::read_to_string(CUB_SOURCE).expect("source is readable");
        let mut steps = vec![Step::new(command(&["-c", "-Xcompiler=-fPIC", CUB_SOURCE]), &cub, out.join("cub.o"))];
        let mut modules = String::new();
        for unit in sources.units(&out.join("cuda"), |header| header.split('/').next().unwrap_or(header)) {
            let (mut command, fatbin) = (command(&["--fatbin", "-x", "cu", "-Ikernels"]), unit.folder.join("fatbin"));
            command.arg("-I").arg(&unit.folder).arg(unit.folder.join("entries.cpp"));
            modules += &format!("(&Aligned(*include_bytes!({fatbin:?})), &{:?}),\n", unit.kernels);
            steps.push(Step::new(command, &unit.input, fatbin));
        }
        fs::write(out.join("modules.rs"), format!("&[\n{modules}]")).expect("OUT_DIR is writable");
        Ok(Self { nvcc, steps })
    }

    pub fn link(&self, out: &Path) {
        cc::Build::new().cpp(true).object(&self.steps[0].product).compile("thalweg_cub");
        let toolkit = self.nvcc.canonicalize().expect("nvcc has just run").ancestors().nth(2).map(Path::to_owned);
        let toolkit = toolkit.unwrap_or_default();
        let arch = env::var("CARGO_CFG_TARGET_ARCH").expect("cargo sets the target");
        let folders =
            [format!("targets/{arch}-linux/lib"), "lib64".into(), "lib".into(), format!("lib/{arch}-linux-gnu")];
        let runtime = (folders.iter().map(|folder| toolkit.join(folder).join("libcudart_static.a")))
            .find(|library| library.is_file())
            .unwrap_or_else(|| panic!("no libcudart_static.a under {}", toolkit.display()));
        // A copy keeps the toolkit's other libraries off the link path.
        fs::copy(runtime, out.join("libcudart_static.a")).expect("OUT_DIR is writable");
        println!("cargo::rustc-link-lib=static=cudart_static");
        println!("cargo::rustc-cfg=cuda");
    }
}
