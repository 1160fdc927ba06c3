"""Compares the ways of simplifying at 5%, as a Markdown table: simplification.py THALWEG VOLUME...

A volume is left out if any method needs more than a minute for it, or fails.
"""

import re
import subprocess
import sys
from pathlib import Path

CANCELLATION = ["--method", "cancellation", "--slicing"]
METHODS = {
    "Exact": [],
    "Serial": [*CANCELLATION, "serial"],
    "XYZ+XYZ": [*CANCELLATION, "xyz+xyz"],
    "XX+YY+ZZ": [*CANCELLATION, "xx+yy+zz"],
    "XYZ+XYZ, conservative": [*CANCELLATION, "xyz+xyz", "--conservative"],
    "XX+YY+ZZ, conservative": [*CANCELLATION, "xx+yy+zz", "--conservative"],
}


def row(volume: Path, method: str) -> str:
    command = [sys.argv[1], "simplify", str(volume), "--gradient", "two-pass", "--device", "cpu", *METHODS[method]]
    lines = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout.splitlines()
    _, (strangulations,), critical, arcs = ([int(n) for n in re.findall(r"\d+", line)] for line in lines[:4])
    name = volume.name.rsplit("_", 2)[0] if method == "Exact" else ""
    cells = [name, method, " / ".join(f"{n:,}" for n in critical), f"{sum(arcs):,}", f"{strangulations:,}"]
    return f"| {' | '.join(cells)} | {float(lines[4].split()[0]):.2f} |"


def report(volume: Path) -> None:
    try:
        print("\n".join([row(volume, method) for method in METHODS]), flush=True)
    except subprocess.SubprocessError as error:
        print(f"{volume.name} is left out: {error}", file=sys.stderr)


if __name__ == "__main__":
    print("| Volume | Method | Critical points by index | Arcs | Strangulations | Seconds |\n" + "|---" * 6 + "|")
    for path in sys.argv[2:]:
        report(Path(path))
