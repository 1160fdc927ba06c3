"""Running commands as a user would."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
WHEEL = ROOT / "build/wheel"


def sh(*command, **variables):
    """What it prints. It must succeed."""
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True, timeout=1800)
    assert done.returncode == 0 and "ERR|" not in done.stderr, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def wavelet_points(*pvpython, **variables):
    script = "from paraview.simple import *\nsimple = PersistenceSimplify(Input=Wavelet())\nsimple.UpdatePipeline()\n"
    Path("count.py").write_text(script + "print(simple.GetDataInformation().GetNumberOfPoints())")
    return int(sh(*pvpython, "count.py", **variables))
