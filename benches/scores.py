"""Yield and reliability on the standard cases, as a Markdown table: scores.py THALWEG [FIRST_SEED]

Needs examples/ on the PYTHONPATH.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from ptv_cases import CASES, generate, score, write

METHODS = ["adaptive", "labonte", "ohmi", "sigmoid"]


def scores(case: str, seed: int, folder: Path) -> list[tuple[float, float]]:
    truth, tracked = str(folder / "truth.csv"), str(folder / "tracked.csv")
    write(generate(CASES[case], seed), truth)
    found = []
    for method in METHODS:
        subprocess.run(
            [sys.argv[1], "track", truth, "-o", tracked, "--method", method], check=True, capture_output=True
        )
        found.append(score(truth, tracked))
    return found


if __name__ == "__main__":
    first = int(sys.argv[2]) if len(sys.argv) > 2 else 0
    print(f"| Case | {' | '.join(map(str.title, METHODS))} |\n" + "|---" * (1 + len(METHODS)) + "|")
    for case in CASES:
        with TemporaryDirectory() as folder:
            means = 100 * np.mean([scores(case, seed, Path(folder)) for seed in range(first, first + 5)], axis=0)
        print(f"| {case} | {' | '.join(f'{found:.1f} / {right:.1f}' for found, right in means)} |", flush=True)
