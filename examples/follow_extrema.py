"""Extrema followed through time: ./run pvpython examples/follow_extrema.py [PICTURE]."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from drawing import BEHIND, BLUE, GOLD, RED, look_down, new_view, save_row, show_classes
from paraview import simple
from paraview.servermanager import Proxy
from recordings import Floats, gaussians, open_series

SIDE, STEPS = 320, 30
# Highs and lows.
HEIGHTS = np.array([1.0, -1.0, 0.8, -0.9, 0.9, -0.8])


def centres(step: int) -> Floats:
    """Two pairs of a high and a low circle each other, while a third pair crosses the map."""
    angle, share = 0.13 * step, step / (STEPS - 1)
    arm = 38 * np.array([np.cos(angle), np.sin(angle)])
    left, right = np.array([70 + 25 * share, 230]), np.array([245, 245 - 40 * share])
    sway = 14 * np.sin(2 * np.pi * share)
    crossing = [[40 + 230 * share, 112 + sway], [280 - 230 * share, 48 + sway]]
    return np.array([left + arm, left - arm, right + arm[::-1], right - arm[::-1], *crossing])


def weather(folder: Path) -> Proxy:
    """A series of files of a pressure field, whose noise has thousands of extrema of its own."""
    rng = np.random.default_rng(1)
    fields = (gaussians((SIDE, SIDE), centres(step), HEIGHTS, 17) for step in range(STEPS))
    return open_series((rng.normal(field, 0.002) for field in fields), "pressure", folder, "vti")


def only_extrema(source: Proxy) -> Proxy:
    return simple.Threshold(
        Input=source, Scalars=["POINTS", "CellDimension"], LowerThreshold=1, UpperThreshold=1, Invert=True
    )


def draw(field: Proxy, tracker: Proxy, title: str, with_paths: bool) -> Proxy:
    view, colours = new_view(title), simple.GetColorTransferFunction("pressure")
    colours.RGBPoints = [-1, 0.45, 0.62, 0.8, 0, 0.97, 0.96, 0.92, 1, 0.85, 0.55, 0.42]
    colours.AutomaticRescaleRangeMode = "Never"
    simple.Show(field, view, ColorArrayName=("POINTS", "pressure"), LookupTable=colours, **BEHIND)
    kind, now = ("POINTS", "CellDimension"), only_extrema(simple.OutputPort(tracker, 1))
    show_classes(now, view, kind, [BLUE, GOLD, RED], PointSize=14, RenderPointsAsSpheres=True)
    if with_paths:
        show_classes(only_extrema(tracker), view, kind, [BLUE, GOLD, RED], LineWidth=2.5)
    look_down(view, field)
    return view


def main(picture: Path, folder: Path) -> Proxy:
    field = weather(folder)
    simplified = simple.PersistenceSimplify(Input=simple.GPUMorseSmaleComplex(Input=field))
    tracker = simple.SOMParticleTracker(Input=simplified)

    views = [
        draw(field, tracker, "Highs and lows at the first step", with_paths=False),
        draw(field, tracker, f"The same after {STEPS} steps, and their paths", with_paths=True),
    ]
    views[0].ViewTime, views[1].ViewTime = 0, STEPS - 1
    save_row(views, picture)
    return tracker


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else "follow-extrema.png"), Path(scratch))
