//! Builds `kernels/` for the CPU and, where there is an nvcc, for CUDA; then the C++ half of the cxx bridge.
//! It also writes the header of the C interface.
//!
//! Every `kernels.rs` under `src/` declares argument structs and names them in one `kernels![...]` list. From that list
//! come the C++ header (cbindgen), each CPU entry and each CUDA entry. The macro itself writes the launchers.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A cubin runs on every later card of its major version. Newer cards compile the PTX of the last one.
const DEFAULT_ARCHITECTURES: &str = "60,70,80,90";

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    println!("cargo::rerun-if-changed=kernels");
    println!("cargo::rustc-check-cfg=cfg(cuda)");

    // Without a name of its own, programs would look for the shared library where it was when they were linked.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libthalweg.so,-z,nodelete");

    write_c_header(&out);
    write_entries(&out);
    std::thread::scope(|scope| {
        scope.spawn(|| compile_for_cpu(&out));
        match find_nvcc() {
            Ok(nvcc) => compile_for_cuda(&nvcc, &out),
            Err(reason) => println!("cargo::warning={reason}: this build of Thalweg is CPU-only"),
        }
    });

    let bridges = ["src/ffi/bridge.rs", "src/ffi/reader.rs"];
    bridges
        .iter()
        .chain(&["src/ffi/controller.h", "src/ffi/observer.h"])
        .for_each(|file| println!("cargo::rerun-if-changed={file}"));
    cxx_build::bridges(bridges).std("c++17").include("src").compile("thalweg_bridge");
}

fn variable(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The files below `folder`, in a fixed order.
fn files_in(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<PathBuf> =
        entries.flat_map(|path| if path.is_dir() { files_in(path) } else { vec![path] }).collect();
    files.sort();
    files
}

fn write_c_header(out: &Path) {
    ["cbindgen.toml", "src/ffi/c"].iter().for_each(|path| println!("cargo::rerun-if-changed={path}"));
    let config = cbindgen::Config::from_file("cbindgen.toml").expect("cbindgen.toml is valid");
    let header = cbindgen::Builder::new().with_config(config).with_src("src/ffi/c/mod.rs");
    header.generate().expect("the interface is plain C").write_to_file(out.join("thalweg.h"));
}

fn listed_kernels(source: &str) -> Vec<String> {
    let list = source.split_once("kernels![").and_then(|(_, rest)| rest.split_once(']')).map_or("", |(list, _)| list);
    list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect()
}

fn write_entries(out: &Path) {
    let mut header = cbindgen::Builder::new().with_pragma_once(true).with_namespace("thalweg");
    let mut kernels = Vec::new();
    for file in files_in("src").into_iter().filter(|file| file.ends_with("kernels.rs")) {
        println!("cargo::rerun-if-changed={}", file.display());
        kernels.extend(listed_kernels(&fs::read_to_string(&file).expect("source is readable")));
        header = header.with_src(file);
    }
    header = kernels.iter().fold(header, |header, kernel| header.include_item(kernel));
    let header = header.with_no_includes().with_include("device/portable.h");
    header.generate().expect("argument structs are plain C").write_to_file(out.join("arguments.h"));

    let mut entries = String::new();
    for file in files_in("kernels").iter().filter(|file| file.extension().is_some_and(|end| end == "h")) {
        entries += &format!("#include \"{}\"\n", file.strip_prefix("kernels").expect("listed there").display());
    }
    entries.extend(kernels.iter().map(|kernel| format!("THALWEG_ENTRY({kernel})\n")));
    for name in ["entries.cpp", "entries.cu"] {
        fs::write(out.join(name), &entries).expect("OUT_DIR is writable");
    }
}

/// On x86-64 there is a second build with AVX2, in a namespace of its own, which is chosen at run time.
fn compile_for_cpu(out: &Path) {
    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").file(out.join("entries.cpp")).include("kernels").include(out);
    // No fused multiply-add on either device, so that both round alike.
    build.opt_level(3).flags(["-ffp-contract=off", "-fno-exceptions", "-fno-math-errno", "-fno-trapping-math"]);
    build.warnings_into_errors(variable("THALWEG_WERROR").is_some());
    if env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some() {
        build.define("THALWEG_CHECKED", None);
    }
    let mut wide = build.clone();
    wide.define("thalweg", "thalweg_avx2").flags(["-mavx2", "-mbmi", "-mbmi2", "-mpopcnt"]).out_dir(out.join("avx2"));
    std::thread::scope(|scope| {
        if env::var("CARGO_CFG_TARGET_ARCH").as_deref() == Ok("x86_64") {
            scope.spawn(|| wide.compile("thalweg_avx2"));
        }
        build.compile("thalweg_cpu");
    });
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

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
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

fn compile_for_cuda(nvcc: &Path, out: &Path) {
    let mut flags = architecture_flags(nvcc);
    flags.extend(["-std=c++17", "-O3", "--fmad=false", "--threads=0", "-Xfatbin=-compress-all"].map(String::from));
    if variable("THALWEG_WERROR").is_some() {
        flags.push("--Werror=all-warnings".into());
    }
    let compile = |mode: &[&str], source: &Path, product: &str| {
        let mut command = Command::new(nvcc);
        command.args(&flags).args(mode).args(["-Ikernels", "-I"]).arg(out).arg(source);
        output_of(command.arg("-o").arg(out.join(product)));
    };
    compile(&["--fatbin"], &out.join("entries.cu"), "kernels.fatbin");
    compile(&["-c", "-Xcompiler=-fPIC"], Path::new("kernels/device/cub.cu"), "cub.o");
    cc::Build::new().cpp(true).object(out.join("cub.o")).compile("thalweg_cub");

    let toolkit = nvcc.canonicalize().expect("nvcc has just run").ancestors().nth(2).map(Path::to_owned);
    let toolkit = toolkit.unwrap_or_default();
    let arch = env::var("CARGO_CFG_TARGET_ARCH").expect("cargo sets the target");
    let runtime = [format!("targets/{arch}-linux/lib"), "lib64".into(), "lib".into(), format!("lib/{arch}-linux-gnu")]
        .map(|folder| toolkit.join(folder).join("libcudart_static.a"))
        .into_iter()
        .find(|library| library.is_file())
        .unwrap_or_else(|| panic!("no libcudart_static.a under {}", toolkit.display()));
    // A copy keeps the toolkit's other libraries off the link path.
    fs::copy(runtime, out.join("libcudart_static.a")).expect("OUT_DIR is writable");
    println!("cargo::rustc-link-lib=static=cudart_static");
    println!("cargo::rustc-cfg=cuda");
}
