"""The programs in tests/released/, which were written for release 0.1 and never change. Cargo runs the one in Rust."""

import os
import sys
from pathlib import Path

import pytest
from shell import ROOT, WHEEL, sh

PROGRAMS = ROOT / "tests/released"


@pytest.fixture(autouse=True)
def spots(outside):
    Path("spots.csv").write_text("x,y,frame\n0,0,0\n9,0,0\n9,1,1\n0,1,1\n")


def test_python():
    python = Path(sys.prefix, "vtk-wheel/bin/python")
    assert sh(python, "-W", "error", PROGRAMS / "program.py", PYTHONPATH=WHEEL / "site") == "passed\n"


def test_c_and_cpp(prefix):
    sh("cmake", "-S", PROGRAMS, "-B", "built", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    sh("cmake", "--build", "built")
    assert sh("built/in_c") == sh("built/in_cpp") == "passed\n"


def test_the_command(prefix):
    assert sh("bash", PROGRAMS / "program.sh", PATH=f"{prefix}/bin:{os.environ['PATH']}") == "passed\n"
