"""Compares the ways of simplifying at 5%, as a Markdown table: simplification.py THALWEG VOLUME...

A volume is left out if any method needs more than a minute for it, or fails.
"""

import json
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
MOST_SECONDS = 60


def row(tool: str, volume: Path, method: str) -> str:
    command = [tool, "simplify", str(volume), "--gradient", "two-pass", "--json", *METHODS[method]]
    # The tool runs a second threshold too.
    result = subprocess.run(command, capture_output=True, check=True, timeout=2 * MOST_SECONDS)
    report = json.loads(result.stdout)
    if report["seconds"] > MOST_SECONDS:
        raise subprocess.TimeoutExpired(command, MOST_SECONDS)
    name = volume.name.rsplit("_", 2)[0] if method == "Exact" else ""
    critical = " / ".join(f"{count:,}" for count in report["critical"])
    cells = [name, method, critical, f"{sum(report['arcs']):,}", f"{report['strangulations']:,}"]
    return f"| {' | '.join(cells)} | {report['seconds']:.2f} |"


def main() -> None:
    print("| Volume | Method | Critical points by index | Arcs | Strangulations | Seconds |\n" + "|---" * 6 + "|")
    for volume in map(Path, sys.argv[2:]):
        try:
            print("\n".join([row(sys.argv[1], volume, method) for method in METHODS]), flush=True)
        except subprocess.SubprocessError as error:
            print(f"{volume.name} is left out: {error}", file=sys.stderr)


if __name__ == "__main__":
    main()
