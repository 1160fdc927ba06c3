"""What cmake --install gives, from outside the checkout."""

import contextlib
import os
import re
import shutil
from pathlib import Path

import pytest
from shell import ROOT, sh, wavelet_points


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    with contextlib.chdir(tmp_path_factory.mktemp("expected")):
        return wavelet_points(ROOT / "run", "pvpython")


def built_examples(prefix):
    shutil.copytree(ROOT / "examples/native", "project")
    sh("cmake", "-S", "project", "-B", "built", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    sh("cmake", "--build", "built")
    return Path("built").absolute()


def test_the_plugin_runs_after_it_is_moved(prefix, expected):
    assert wavelet_points("pvpython", PV_PLUGIN_PATH=prefix / "lib") == expected > 10
    for library in (prefix / "lib/Thalweg").glob("*.so"):
        assert str(ROOT) not in sh("ldd", library)
    assert '"device"' in sh(prefix / "bin/thalweg", "devices", "--json")


def test_a_project_of_its_own_finds_the_package(prefix, expected):
    built = built_examples(prefix)
    assert sh(built / "pipeline").startswith(f"{expected} of ")
    for program in ("three_jobs", "three_jobs_static"):
        text = sh(built / program)
        assert re.search(r"\n9 of \d\d+ minima stay, and the last point is in basin 8\nMade 200 links", text), text
    assert "libthalweg" in sh("ldd", built / "three_jobs") and "libthalweg" not in sh(
        "ldd", built / "three_jobs_static"
    )


def test_the_filters_build_against_vtk_alone(expected):
    core = ["-DTHALWEG_RUN_CARGO=OFF", f"-DTHALWEG_CARGO_DIR={ROOT}/build/cargo", "-DTHALWEG_TESTS=OFF"]
    sh("cmake", "-S", ROOT, "-B", "alone", "-G", "Ninja", "-DCMAKE_DISABLE_FIND_PACKAGE_ParaView=ON", *core)
    sh("cmake", "--build", "alone")
    sh("cmake", "--install", "alone", "--prefix", Path("prefix").absolute())
    program = built_examples(Path("prefix").absolute()) / "pipeline"
    assert sh(program).startswith(f"{expected} of ") and not Path("prefix/lib/Thalweg/Thalweg.so").exists()
    assert "Remoting" not in sh("ldd", program)


def test_the_c_interface_refuses_what_is_wrong(prefix):
    flags = ["-std=gnu99", "-Wall", "-Wextra", "-Werror", f"-I{prefix}/include", f"-L{prefix}/lib"]
    flags += os.environ.get("LDFLAGS", "").split()
    sh(os.environ.get("CC", "cc"), ROOT / "tests/install/interface.c", *flags, "-lthalweg", "-o", "interface")
    version = re.search(r'(?m)^version = "(.*)"', (ROOT / "Cargo.toml").read_text())[1]
    assert sh("./interface", LD_LIBRARY_PATH=prefix / "lib") == f"passed on Thalweg {version}\n"


def test_the_library_exports_what_the_header_declares(prefix):
    declared = set(re.findall(r"\b(thalweg_\w+)\(", (prefix / "include/thalweg.h").read_text()))
    symbols = sh(os.environ.get("NM", "nm"), "--dynamic", "--defined-only", prefix / "lib/libthalweg.so")
    assert declared == set(re.findall(r" (thalweg_\w+)", symbols)) and len(declared) > 20
