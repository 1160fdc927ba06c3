"""How far basins and lines lie from the true ones, as Markdown tables: geometry.py [FIRST_SEED]

Needs the wheel, and examples/ on the PYTHONPATH.
"""

import sys
from itertools import product

import numpy as np
import thalweg
from flow_cases import THRESHOLD, Basins, Case, Gaussians, Landscape, Waves, mean_score

SHAPES = [(64, 64), (1024, 1024), (256, 64), (64, 64, 64), (128, 128, 128), (32, 128, 128)]
SEEDS = 5


def row(cases: list[Case], border_maxima: bool = False) -> str:
    choices = [("Lower Star", False), ("Steered", False), ("Steered", True)]
    scores = [mean_score(cases, gradient=it, refine_geometry=on, border_maxima=border_maxima) for it, on in choices]
    shares = [f"{score.down:.1f} / {score.up:.1f}" for score in scores]
    return " | ".join([*shares, " / ".join(f"{it.lines:.2f}" for it in scores), f"{scores[2].length:.3f}"])


def on_triangles(land: Landscape, size: int, disorder: float) -> list[float]:
    """The wrong shares, down and up, on a square. With a `disorder` of 1, its diagonals and inner points are random."""
    rng, steps = np.random.default_rng(size), np.moveaxis(np.indices((size, size)), 0, -1)
    shifts = disorder * rng.uniform(-0.25, 0.25, steps.shape)
    places = (steps + shifts * (steps % (size - 1) > 0)).reshape(-1, 2) / (size - 1)
    ids = np.arange(size * size).reshape(size, size)
    squares = np.stack([ids[:-1, :-1], ids[1:, :-1], ids[1:, 1:], ids[:-1, 1:]], -1).reshape(-1, 4)
    squares = np.where(rng.random((len(squares), 1)) < disorder / 2, squares, np.roll(squares, 1, axis=1))
    cells = squares[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    labels = thalweg.morse_smale(land.values(places), points=places, cells=cells).simplify(THRESHOLD).labels
    down, up = (Basins(land, places, sign) for sign in (-1, 1))
    return [down.wrong_share(labels["DescendingManifold"]), up.wrong_share(labels["AscendingManifold"], True)]


if __name__ == "__main__":
    first = int(sys.argv[1]) if len(sys.argv) > 1 else 0
    seeds = range(first, first + SEEDS)
    print("| Field | Grid | `Lower Star` | `Steered` | Refined | Lines | Refined length |\n" + "|---" * 7 + "|")
    for kind in (Waves, Gaussians):
        for shape in SHAPES:
            cases = [Case(kind(len(shape), seed), shape) for seed in seeds]
            print(f"| {kind.__name__} | {' x '.join(map(str, shape))} | {row(cases)} |", flush=True)
            if kind is Gaussians and shape == SHAPES[-1]:
                print(f"| With `BorderMaxima` | The same | {row(cases, border_maxima=True)} |\n")
    for size, (name, disorder) in product((64, 512), [("Regular", 0), ("Irregular", 1)]):
        down, up = np.mean([on_triangles(Gaussians(2, seed), size, disorder) for seed in seeds], axis=0)
        print(f"{name} triangles with {size} x {size} points: {down:.1f} / {up:.1f}", flush=True)
