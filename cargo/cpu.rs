//! The kernels for CPU threads. Each header is a unit.

use std::env;
use std::path::Path;

use crate::steps::Step;
use crate::units::Sources;
use crate::variable;

pub struct CpuBuild {
    pub steps: Vec<Step>,
}

impl CpuBuild {
    /// On x86-64 there is a second build with AVX2, in a namespace of its own. `src/device/launch.rs` chooses.
    pub fn plan(sources: &Sources, out: &Path) -> Self {
        let mut plain = cc::Build::new();
        plain.cpp(true).std("c++17").include("kernels");
        // No fused multiply-add on either device, so that both round alike.
        plain.flags(["-ffp-contract=off", "-fno-exceptions", "-fno-math-errno", "-fno-trapping-math"]);
        plain.warnings_into_errors(variable("THALWEG_WERROR").is_some());
        let mut wide = plain.clone();
        wide.define("thalweg", "thalweg_avx2").flags(["-mavx2", "-mbmi", "-mbmi2", "-mpopcnt"]);
        // MinGW's GCC keeps vectors on a stack that it has not aligned for them.
        if env::var_os("CARGO_CFG_WINDOWS").is_some() && wide.get_compiler().is_like_gnu() {
            wide.flag("-Wa,-muse-unaligned-vector-move");
        }
        if env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some() {
            wide.define("THALWEG_CHECKED", None);
            plain.define("THALWEG_CHECKED", None).define("THALWEG_GPU_TUNINGS", None);
        }
        let mut compilers = vec![("plain.o", plain.get_compiler())];
        if env::var("CARGO_CFG_TARGET_ARCH").as_deref() == Ok("x86_64") {
            compilers.push(("avx2.o", wide.get_compiler()));
        }

        let mut steps = Vec::new();
        for unit in sources.units(&out.join("cpu"), |header| header) {
            for (object, compiler) in &compilers {
                let mut command = compiler.to_command();
                // It comes after `CXXFLAGS`, in which conda and Debian ask for less. The last one counts.
                command.arg("-O3");
                command.arg("-I").arg(&unit.folder).arg("-c").arg(unit.folder.join("entries.cpp"));
                steps.push(Step::new(command, &unit.input, unit.folder.join(object)));
            }
        }
        Self { steps }
    }

    /// Kernels use no C++ library.
    pub fn link(&self) {
        cc::Build::new()
            .cpp(true)
            .cpp_link_stdlib(None)
            .objects(self.steps.iter().map(|step| &step.product))
            .compile("thalweg_cpu");
    }
}
