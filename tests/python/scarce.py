"""Runs a job under ever wider limits on the address space: scarce.py JOB STEP_MIB LIMIT START.

It prints how many runs were refused. The first comes before any thread has started, unless START is "warm".
"""

import hashlib
import resource
import sys
import tempfile
import warnings

import numpy as np
import thalweg

rng = np.random.default_rng(0)
noise, places = rng.random((44, 44, 44), "f4"), rng.random((30_000, 2))
ramp = np.arange(44, dtype="f4")[:, None, None] + 2 * noise
waves = np.add.outer(np.add.outer(*[np.sin(np.arange(90) / 5)] * 2), np.cos(np.arange(90) / 7))
spots = np.sin(np.arange(700) * 0.4) ** 8
picture = np.outer(spots, spots) + rng.normal(0, 0.05, (700, 700))
strip = np.arange(59_998)[:, None] + np.arange(3)
ladder = np.c_[np.arange(60_000) // 2, np.arange(60_000) % 2].astype(float)
table = tempfile.NamedTemporaryFile(suffix=".csv")  # noqa: SIM115
np.savetxt(
    table.name, np.c_[np.arange(60_000) // 30_000, np.r_[places, places + 0.001]], "%.6f", ",", header="frame,x,y"
)


def of_complex(full, threshold, **settings):
    simple = full.simplify(threshold, **settings)
    lines = [it.separatrices.connectivity for it in (full, simple)]
    return [*lines, simple.arcs.connectivity, simple.field, simple.diagram.points, *simple.labels.values()]


def of_objects(table):
    return [table.points, *table.values()]


def of_tracks(tracks):
    return [tracks.ids]


JOBS = {
    "noise": lambda: of_complex(thalweg.morse_smale(noise, walls=True), 0.3),
    "ramp": lambda: of_complex(thalweg.morse_smale(ramp), 0.02, walls=True),
    "cancellation": lambda: of_complex(thalweg.morse_smale(noise, border_maxima=True), 0.05, method="cancellation"),
    "refined": lambda: of_complex(thalweg.morse_smale(waves[:50], refine_geometry=True, walls=True), 0.05),
    "bricks": lambda: of_complex(thalweg.morse_smale(waves, memory_limit=0.006, walls=True), 0.05),
    "mesh": lambda: of_complex(thalweg.morse_smale(noise.ravel()[:60_000], points=ladder, cells=strip), 0.3),
    "watershed": lambda: of_objects(thalweg.watershed(noise, minimum_volume=3).contacts),
    "pores": lambda: of_objects(thalweg.watershed(waves > 0, distance_transform=True).regions),
    "skeleton": lambda: of_objects(thalweg.skeleton(noise, 0.3, minimum_spur_length=2).branches),
    "tracking": lambda: of_tracks(thalweg.track([places, places[::2] + 0.001, places + 0.002], maximum_gap=1)),
    "table": lambda: of_tracks(thalweg.track(table.name)),
    "detection": lambda: [thalweg.detect(picture)["Intensity"]],
}


def digest(job):
    """None if it has left something out, and said so."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        arrays = job()
    if any("there is room for" in str(warning.message) for warning in caught):
        return None
    return [hashlib.md5(np.ascontiguousarray(array)).digest() for array in arrays]


def sweep(job, step, limit):
    column, answers, room = {resource.RLIMIT_AS: 0, resource.RLIMIT_DATA: 5}[limit], [], 0
    while sum(answer is not None for answer in answers) < 3:
        room += step
        used = int(open("/proc/self/statm").read().split()[column]) * resource.getpagesize()  # noqa: SIM115
        resource.setrlimit(limit, (used + int(room * 2**20), resource.RLIM_INFINITY))
        try:
            answers.append(digest(job))
        except (thalweg.ThalwegError, MemoryError) as error:
            assert isinstance(error, MemoryError) or "out of host memory" in str(error), error
            answers.append(None)
        finally:
            resource.setrlimit(limit, (resource.RLIM_INFINITY,) * 2)
        assert room < 2000, "the job never fits"
    right = digest(job)
    assert right and all(answer in (None, right) for answer in answers)
    return answers.count(None)


if __name__ == "__main__":
    name, step, limit, start = sys.argv[1:]
    if start == "warm":
        thalweg.track([places[:9000], places[:9000] + 0.001])
    print(sweep(JOBS[name], float(step), getattr(resource, limit)))
