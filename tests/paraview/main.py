"""Runs the tests in this folder inside pvpython: ./run pvpython tests/paraview/main.py [PYTEST OPTIONS]."""

import sys
from pathlib import Path

import pytest

# pvpython sends these through the output window, where the tests look for errors.
sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
sys.exit(pytest.main([str(Path(__file__).parent), "-q", *sys.argv[1:]]))
