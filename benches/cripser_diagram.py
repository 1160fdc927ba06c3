"""Times `thalweg simplify` on two threads beside cripser's diagram: cripser_diagram.py THALWEG NAME_XxYxZ_TYPE.raw.gz

cripser comes from pip.
"""

import gzip
import json
import subprocess
import sys
import time
from pathlib import Path

import cripser
import numpy as np


def main() -> None:
    tool, volume = sys.argv[1], Path(sys.argv[2])
    _, dims, scalar = volume.name.split(".")[0].rsplit("_", 2)
    values = np.frombuffer(gzip.decompress(volume.read_bytes()), scalar).astype(float)
    start = time.perf_counter()
    diagram = cripser.computePH(values.reshape([int(size) for size in reversed(dims.split("x"))]), maxdim=2)
    theirs = time.perf_counter() - start

    command = [tool, "simplify", str(volume), "--device", "cpu", "--threads", "2", "--json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    if sum(report["pairs"]) + 1 != len(diagram):
        sys.exit(f"the diagrams differ: {report['pairs']} pairs and an essential class, against {len(diagram)} in all")
    print(f"cripser {theirs:.2f} s, Thalweg {report['seconds']:.2f} s: {theirs / report['seconds']:.1f} times as fast")


if __name__ == "__main__":
    main()
