"""The wheel, its plugin and the tool, as pip and Cargo install them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from shell import ROOT, WHEEL, sh, wavelet_points

from_git = pytest.mark.skipif(not os.environ.get("THALWEG_FROM_GIT"), reason="builds anew; set THALWEG_FROM_GIT=1")

JOB = "import thalweg; print(thalweg.morse_smale([1, 5, 0, 4, 2]).simplify(0.5).critical, thalweg.has_gpu_code())"


def environment_with(package):
    sh(sys.executable, "-m", "venv", "fresh")
    sh("fresh/bin/pip", "install", package)
    return "fresh/bin/python"


def thalweg(*arguments):
    return sh(sys.executable, "-m", "thalweg", *arguments, PYTHONPATH=WHEEL / "site")


def test_the_wheel_runs_in_a_fresh_environment():
    (wheel,) = WHEEL.glob("*-py3-none-linux_*.whl")
    has_nvcc = bool(shutil.which("nvcc")) and os.environ.get("THALWEG_CUDA_ARCHS") != "none"
    assert sh(environment_with(wheel), "-c", JOB) == f"[2, 1, 0, 0] {has_nvcc}\n"


@from_git
def test_pip_installs_from_git_and_says_if_there_is_no_gpu_code(monkeypatch):
    monkeypatch.delenv("CARGO_TARGET_DIR")
    monkeypatch.setenv("THALWEG_CUDA_ARCHS", "none")
    python = environment_with(f"git+file://{ROOT}")
    assert sh(python, "-c", JOB) == "[2, 1, 0, 0] False\n" and "without nvcc" in sh(python, "-m", "thalweg")


@from_git
def test_cargo_installs_the_tool_from_git(monkeypatch):
    monkeypatch.delenv("CARGO_TARGET_DIR")
    sh("cargo", "install", "--git", f"file://{ROOT}", "--root", "tools")
    np.save("line.npy", [1, 5, 0, 4, 2])
    assert json.loads(sh("tools/bin/thalweg", "complex", "line.npy", "--json"))["critical"] == [3, 2, 0, 0]


@pytest.fixture
def download():
    """A ParaView in a folder of the user's own: a copy of the program, with links to the rest."""
    real, folder = Path(shutil.which("pvpython")).resolve().parents[1], Path("ParaView 6").absolute()
    (folder / "bin").mkdir(parents=True)
    for program in (real / "bin").glob("pvpython*"):
        shutil.copy(program, folder / "bin")
    for name in ("lib", "share"):
        (folder / name).symlink_to(real / name)
    return folder


def test_one_command_puts_the_plugin_where_paraview_finds_it(download):
    for _ in range(2):
        assert "PV_PLUGIN_PATH" not in thalweg("install-plugin", download)
    assert wavelet_points(download / "bin/pvpython") > 10
    assert "Removed" in thalweg("remove-plugin", download / "bin/pvpython")
    assert list((download / "bin/plugins").iterdir()) == []


def test_installing_loses_no_file_of_the_users():
    Path("mine/thalweg").mkdir(parents=True)
    Path("mine/thalweg/notes.txt").write_text("mine")
    with pytest.raises(AssertionError, match="has not put there"):
        thalweg("install-plugin", "--into", "mine")
    assert Path("mine/thalweg/notes.txt").read_text() == "mine"
    with pytest.raises(AssertionError, match="there is no pvpython in"):
        thalweg("install-plugin", "mine")


def test_the_plugin_loads_from_inside_the_package():
    assert wavelet_points("pvpython", PV_PLUGIN_PATH="", PV_PLUGIN_CONFIG_FILE=configuration()) > 10


def configuration():
    stub = WHEEL / "site/thalweg/plugin/Thalweg.py"
    Path("plugins.xml").write_text(f'<Plugins><Plugin name="Thalweg" filename="{stub}" auto_load="1"/></Plugins>')
    return Path("plugins.xml").absolute()


@pytest.mark.skipif(not Path("/usr/bin/pvbatch").exists(), reason="the system has no ParaView with MPI")
def test_under_mpi_the_python_plugin_refuses(monkeypatch):
    monkeypatch.delenv("PYTHONNOUSERSITE")
    monkeypatch.setenv("PYTHONUSERBASE", str(Path("user").absolute()))
    thalweg("install-plugin", "/usr/bin/pvpython", "--into", "plugins")
    script = (
        "from paraview.simple import *\nfor kind in (GPUMorseSmaleComplex, PersistenceSimplify, SOMParticleTracker):\n"
    )
    script += "    it = kind(Input=Wavelet()); it.UpdatePipeline(); print(it.GetDataInformation().GetNumberOfPoints())"
    Path("job.py").write_text(script)
    mpi = ["mpiexec", "--oversubscribe", "--allow-run-as-root", "-n", "2", "pvbatch", "job.py"]
    command = ["timeout", "100", ROOT / "run", "system", "env", f"PV_PLUGIN_PATH={Path('plugins').absolute()}", *mpi]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert (done.returncode, done.stdout.split()) == (0, ["0"] * 3) and done.stderr.count("2 MPI ranks") >= 3
