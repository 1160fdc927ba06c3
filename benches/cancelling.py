"""How long a cancel takes at worst: python cancelling.py [DEVICE [SIZE]]. It stops each job at 8 moments."""

import contextlib
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import thalweg
from numpy.typing import NDArray

device, size = [*sys.argv[1:], "cpu"][0], int([*sys.argv[2:], "128"][0])
rng = np.random.default_rng(0)
noise = rng.random((size,) * 3, "f4")
ramp = np.arange(size, dtype="f4")[:, None, None] + rng.normal(0, 0.5, noise.shape).astype("f4")
waves = np.sum([np.sin((axis + 3) / (9 + n)) for n, axis in enumerate(np.indices(noise.shape))], axis=0)
places = rng.random((size**3 // 8, 2))
spots = np.sin(np.arange(size * 12) * 0.6) ** 8
picture = np.outer(spots, spots) + rng.normal(0, 0.05, (len(spots),) * 2)


def simplify(field: NDArray[Any], threshold: float, settings: dict[str, Any]) -> Callable[..., object]:
    full = thalweg.morse_smale(field, device=device, arcs=False, separatrices=False)
    return lambda **more: full.simplify(threshold, arcs=True, separatrices=True, **settings, **more)


JOBS: dict[str, Callable[[], Callable[..., object]]] = {
    "complex of noise, with walls": lambda: lambda **more: thalweg.morse_smale(noise, walls=True, **more),
    "complex of a ramp": lambda: lambda **more: thalweg.morse_smale(ramp, **more),
    "complex in bricks": lambda: lambda **more: thalweg.morse_smale(ramp, memory_limit=75 * size**3 / 2**30, **more),
    "refining waves": lambda: lambda **more: thalweg.morse_smale(waves, refine_geometry=True, walls=True, **more),
    "simplifying noise, with walls": lambda: simplify(noise, 0.3, {"walls": True}),
    "simplifying a ramp a little, with walls": lambda: simplify(ramp, 1.2 / size, {"walls": True}),
    "cancellation": lambda: simplify(noise, 0.1, {"method": "cancellation"}),
    "watershed of noise": lambda: lambda **more: thalweg.watershed(noise, **more),
    "skeleton of noise": lambda: lambda **more: thalweg.skeleton(noise, 0.3, **more),
    "tracking": lambda: lambda **more: thalweg.track([places, places + 0.2 / size**1.5], **more),
    "detection": lambda: lambda **more: thalweg.detect(picture, **more),
}


def stopped_after(job: Callable[..., object], seconds: float) -> tuple[float, str]:
    """The time that it takes, and the stage that it last tells."""
    start, stages = time.perf_counter(), [""]

    def progress(_: float, stage: str) -> bool:
        stages[0] = stage
        return time.perf_counter() < start + seconds

    with contextlib.suppress(thalweg.Cancelled):
        result = job(device=device, progress=progress)  # noqa: F841 (it is freed after the clock is read)
    return time.perf_counter() - start, stages[0]


warnings.simplefilter("ignore", thalweg.ThalwegWarning)
for name, prepare in JOBS.items():
    whole, _ = stopped_after(prepare(), np.inf)
    waits = [(stopped_after(prepare(), moment), moment) for moment in whole * (np.arange(8) + 0.5) / 8]
    wait, stage = max((taken - moment, stage) for (taken, stage), moment in waits)
    print(f"{name}: {whole:.2f} s in all, and {wait:.2f} s to stop, in the stage {stage!r}", flush=True)
