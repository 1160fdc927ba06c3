"""A state file of release 0.1 gives what it gave then."""

import hashlib
import json
import os
from pathlib import Path

import pytest
from helpers import IS_PARAVIEW_5, columns, output
from paraview import simple

RELEASE = Path(os.environ.get("THALWEG_DATA", "."), "release")


@pytest.mark.skipif(not (RELEASE / "pipelines.pvsm").exists(), reason="THALWEG_DATA has no release/pipelines.pvsm")
@pytest.mark.skipif(IS_PARAVIEW_5, reason="the state is one of ParaView 6")
def test_every_pipeline_gives_the_same():
    simple.LoadState(str(RELEASE / "pipelines.pvsm"))
    expected, found = json.loads((RELEASE / "pipelines.json").read_text()), {}
    for key in expected:
        source, port, name = key.split()
        data = output(simple.FindSource(source), int(port))
        values = (columns(data.GetCellData()) | columns(data.GetPointData()))[name].astype("float64")
        found[key] = [len(values), hashlib.sha256(values.tobytes()).hexdigest()[:16]]
    assert found == expected and len(found) > 3
