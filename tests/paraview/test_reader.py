"""Particle Table Reader, alone and in front of the tracker."""

import csv
import os
from pathlib import Path

import numpy as np
import ptv_cases
import pytest
from drawing import change
from helpers import IS_PARAVIEW_5, columns, content, output, tool_json
from paraview import simple
from particles import stacked
from test_track_tool import TEXTS, written
from vtkmodules.util.numpy_support import vtk_to_numpy

RESULTS = ["ParticleId", "Frame", "Time", "Velocity", "Acceleration", "Confidence"]
POINTS, FRAMES, IDS = stacked(ptv_cases.generate(ptv_cases.Case("abc", 3, 150, 0.3, frames=4)))
POINTS = POINTS.round(3)


def lines(form, frame=None):
    rows = zip(POINTS, FRAMES, IDS, strict=True)
    return "".join(form.format(*at, f=f, t=f / 8, id=id) + "\n" for at, f, id in rows if frame in (None, f))


def openptv(stem, form):
    return {f"{stem}.{98 + f}": f"{sum(f == FRAMES)}\n" + lines(form, f) for f in range(4)}


def zone(f):
    head = f'ZONE T="Snapshot {f:04}"\nSTRANDID=1, SOLUTIONTIME={f / 8}\n'
    return f"{head}I={sum(f == FRAMES)}, J=1, K=1, ZONETYPE = Ordered\nDATAPACKING = POINT\n" + lines(
        "{} {} {} {id}", f
    )


DAVIS = 'TITLE = "B00001"\nVARIABLES = "x[mm]" "y[mm]" "z[mm]" "trackID"\n'
TRACKMATE = "LABEL,POSITION_X,POSITION_Y,POSITION_Z,POSITION_T,FRAME\n" + "Label,X,Y,Z,T,Frame\n" * 2
TRACKMATE += ",(micron),(micron),(micron),(sec),\n"
# The files, the first frame's number, and the time from one frame to the next.
LAYOUTS = {
    "trackpy": ({"a.csv": ",z,y,x,frame\n" + lines("{id},{2},{1},{0},{f}")}, 0, 1),
    "TrackMate": ({"a.csv": TRACKMATE + lines("ID{id},{},{},{},{t},{f}")}, 0, 1 / 8),
    "ImageJ": ({"Results.xls": " \tX\tY\tZ\tSlice\n" + lines("{id}\t{}\t{}\t{}\t{f}")}, 0, 1),
    "rt_is": (openptv("rt_is", "{id:4} {:9.3f} {:9.3f} {:9.3f}    1    2   -1    4"), 98, 1),
    "ptv_is": (openptv("ptv_is", "  -1   -2 {:10.3f} {:10.3f} {:10.3f}"), 98, 1),
    "MyPTV": ({"particles": lines("{:.3f}\t{:.3f}\t{:.3f}\t1\t2\t3\t0.020\t{f}.000")}, 0, 1),
    "DaVis": ({"a.dat": DAVIS + "".join(map(zone, range(4)))}, 0, 1 / 8),
    "DaVis series": ({f"B{f}.dat": DAVIS + zone(f) for f in range(4)}, 0, 1 / 8),
    "plain series": ({f"{f}.txt": "x;y;z\n" + lines("{};{};{}", f).replace(".", ",") for f in range(4)}, 0, 1),
}


def saved(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    return [str(folder / name) for name in files]


def points_of(data):
    return vtk_to_numpy(data.GetPoints().GetData())


def tracked_alike(reader, files, folder, *flags):
    """The filter's table, which must be the command's to the bit."""
    table = columns(output(simple.SOMParticleTracker(Input=reader), 2).GetRowData())
    summary = tool_json("track", *files, *flags, "-o", folder / "out.vtp")
    assert summary["tracks"] == table["ParticleId"].max() + 1
    if IS_PARAVIEW_5:
        # Debian's cannot read the appended data that the command writes.
        return table
    data = output(simple.OpenDataFile(str(folder / "out.vtp")))
    arrays = columns(data.GetPointData()) | {"Points": points_of(data)}
    for name in [*RESULTS, "Points"]:
        np.testing.assert_array_equal(table[name], arrays[name], name)
    return table


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_goes_straight_into_the_tracker(tmp_path, layout):
    texts, first, interval = LAYOUTS[layout]
    files = saved(tmp_path, texts)
    table = tracked_alike(simple.ParticleTableReader(FileName=files), files, tmp_path)
    assert (table["Points"] == POINTS).all() and (table["Frame"] == FRAMES + first).all()
    assert (table["Time"] == (FRAMES + first) * interval).all()
    linked = table["ParticleId"] >= 0
    pairs = set(zip(table["ParticleId"][linked], IDS[linked], strict=True))
    assert linked.mean() > 0.9 and len(pairs) < 1.05 * len(set(table["ParticleId"][linked]))


@pytest.mark.parametrize("order", [(3, 1, 0, 2), (0, 1, 3)])
def test_a_series_out_of_order_or_with_a_hole_keeps_its_frames(tmp_path, messages, order):
    files = [saved(tmp_path, LAYOUTS["rt_is"][0])[n] for n in order]
    table = tracked_alike(simple.OpenDataFile(files), files, tmp_path)
    assert list(dict.fromkeys(table["Frame"])) == [98 + n for n in order]


def test_a_series_plays_as_vertices(tmp_path):
    reader = simple.OpenDataFile(saved(tmp_path, LAYOUTS["ptv_is"][0]))
    assert reader.TimestepValues[:] == [0, 1, 2, 3]
    for time, frame in {2: 2, -5: 0, 1.5: 1, 99: 3}.items():
        reader.UpdatePipeline(time)
        data = reader.GetClientSideObject().GetOutput()
        assert (points_of(data) == POINTS[frame == FRAMES]).all()
        assert [data.GetCell(n).GetPointId(0) for n in range(data.GetNumberOfVerts())] == [*range(sum(frame == FRAMES))]


@pytest.mark.once
@pytest.mark.parametrize(
    "pattern", ["pipe.csv", "myptv/particles", "openptv_cavity/rt_is.*", "openptv_cavity/ptv_is.*"]
)
def test_real_files(tmp_path, pattern):
    files = sorted(map(str, Path(os.environ.get("THALWEG_DATA", tmp_path), "particles/samples").glob(pattern)))
    if not files:
        pytest.skip("needs THALWEG_DATA")
    skipped, used = {"pipe": (1, (1, 2)), "part": (0, (0, 1, 2)), "rt_i": (1, (1, 2, 3)), "ptv_": (1, (2, 3, 4))}[
        Path(pattern).name[:4]
    ]
    delimiter = "," if pattern.endswith("csv") else None
    expected = np.vstack([np.loadtxt(file, skiprows=skipped, usecols=used, delimiter=delimiter) for file in files])
    reader = simple.ParticleTableReader(FileName=files) if delimiter else simple.OpenDataFile(files)
    table = tracked_alike(reader, files, tmp_path)
    assert (table["Points"][:, : len(used)] == expected).all() and (table["ParticleId"] >= 0).any()


@pytest.mark.parametrize(
    ("name", "text", "label"),
    [
        ("a.csv", "frame,x,y\n0,1,2\n", "CSVReader"),
        ("particles.txt", "frame,x,y\n0,1,2\n", "CSVReader"),
        ("a.dat", DAVIS + zone(0), "TecplotReader"),
        ("rt_is.1", "0\n", "ParticleTableReader"),
    ],
)
def test_open_data_file_prefers_paraviews_own_readers(tmp_path, name, text, label):
    assert type(simple.OpenDataFile(*saved(tmp_path, {name: text}))).__name__ == label


def test_text_stays_text_and_an_empty_cell_is_nan(tmp_path):
    rows = [[text, n // 2, 50 * (n % 2), n // 2, n or ""] for n, text in enumerate(TEXTS)]
    reader = simple.ParticleTableReader(FileName=str(written(tmp_path / "a.csv", [["=a,<b>", *"xytm"], *rows])))
    tracker = simple.SOMParticleTracker(Input=reader)
    for arrays in map(columns, (output(reader).GetPointData(), output(tracker, 2).GetRowData())):
        assert arrays["=a,<b>"].tolist() == TEXTS
        np.testing.assert_array_equal(arrays["m"], [np.nan, 1, 2, 3, 4, 5])
    assert columns(output(tracker).GetPointData())["=a,<b>"].tolist() == TEXTS[::2] + TEXTS[1::2]
    assert columns(output(tracker, 1).GetPointData())["=a,<b>"].tolist() == TEXTS[:2]


def test_a_failure_is_one_error_and_the_panel_mends_it(tmp_path, messages):
    rows = [[f"{1 + f},250", n, 9 * f, 1 - f, 5 * f, f] for f in range(2) for n in (0, 50)]
    with open(tmp_path / "a.csv", "w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["u", "v", "z", "frame", "t", "shot"], *rows])
    reader = simple.ParticleTableReader(FileName=str(tmp_path / "a.csv"))
    for settings, cause in [({}, 'no column "x"'), ({"XColumn": "u", "YColumn": "2"}, 'line 2: "1,250"')]:
        change(reader, **settings)
        assert output(reader).GetNumberOfPoints() == 0
        reader.UpdatePropertyInformation()
        assert cause in reader.GetPropertyValue("Status")
        assert [cause in message for message in messages.take()] == [True]
    change(reader, DecimalMark="Comma", ZColumn="none", FrameColumn="shot", TimeColumn="none")
    flags = "--x-column u --y-column 2 --z-column none --frame-column shot --time-column none --decimal-mark comma"
    table = tracked_alike(reader, [tmp_path / "a.csv"], tmp_path, *flags.split())
    assert (table["Velocity"] == [1, 0, 0]).all() and table["frame_Input"].tolist() == [1, 1, 0, 0]

    simple.SaveState(str(tmp_path / "state.pvsm"))
    before = content(output(reader))
    simple.LoadState(str(tmp_path / "state.pvsm"))
    readers = [source for source in simple.GetSources().values() if type(source) is type(reader)]
    assert [content(output(source)) for source in readers] == [before] * 2


def test_a_changed_file_is_read_again_and_a_missing_one_named(tmp_path, messages):
    reader = simple.ParticleTableReader(FileName=saved(tmp_path, {"a.csv": "x,y\n1,2\n"}))
    assert output(reader).GetPoint(0) == (1, 2, 0)
    saved(tmp_path, {"a.csv": "x,X,y\n3,7,4\n"})
    simple.ReloadFiles(reader)
    assert output(reader).GetPoint(0) == (3, 4, 0) and ["could be x" in message for message in messages.take()] == [
        True
    ]
    reader.FileName = [str(tmp_path / "a.csv"), str(tmp_path / "b.csv")]
    assert output(reader).GetNumberOfPoints() == 0
    assert ["b.csv: No such file" in message for message in messages.take()] == [True]
