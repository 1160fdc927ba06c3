"""ParaView outlives a lack of memory, and a trend with slight noise."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, complex_of, contents, counts, image_of, output, simplify, tool_json
from paraview import simple

RAMP = (np.arange(40)[:, None, None] + np.random.default_rng(0).normal(0, 0.5, (40, 40, 40))).astype("f4")


@pytest.mark.parametrize(
    "pipeline",
    ["ramp", "points", *(pytest.param(it, marks=pytest.mark.once) for it in ("cancellation", "mesh", "pictures"))],
)
def test_any_limit_on_the_address_space_gives_the_result_or_an_error(pipeline):
    command = ["pvpython", Path(__file__).with_name("scarce.py"), pipeline, "6"]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(ROOT / "examples"), os.environ.get("PYTHONPATH", "")])
    }
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, env=environment)
    assert done.returncode == 0, done.stderr[-3000:]
    assert int(re.search(r"refused (\d+)", done.stdout)[1]) > 0


def test_arcs_that_are_off_or_too_many_leave_the_other_ports_and_the_next_filter_whole(messages):
    whole = complex_of(image_of(RAMP), SaddleConnectors=0)
    arcs, expected = output(whole, 4).GetNumberOfCells(), contents(simplify(image_of(RAMP), Threshold=0.01))
    no_lines = {"Ascending1Separatrices": 0, "Descending1Separatrices": 0, "SaddleConnectors": 0}
    for properties, warnings in ({"Arcs": 0}, 0), ({"MaximumGeometrySize": arcs // 4}, 1):
        proxy = complex_of(image_of(RAMP), **no_lines, **properties)
        assert output(proxy, 4).GetNumberOfPoints() == 0 and counts(proxy) == counts(whole)
        assert contents(proxy)[3] == contents(whole)[3]
        assert ["Simplify the field first" in message for message in messages.take()] == [True] * warnings
        assert contents(simple.PersistenceSimplify(Input=proxy, Threshold=0.01)) == expected


@pytest.mark.once
def test_the_command_gives_no_number_for_arcs_that_it_has_not_counted(tmp_path):
    np.save(tmp_path / "ramp.npy", RAMP)
    counted, uncounted = (tool_json("complex", tmp_path / "ramp.npy", *flags) for flags in ([], ["--no-arcs"]))
    assert uncounted["arcs"] == [counted["arcs"][0], None, counted["arcs"][2]] and counted["arcs"][1] > 0
    assert uncounted["matrix_entries"] == 0 and uncounted["critical"] == counted["critical"]
