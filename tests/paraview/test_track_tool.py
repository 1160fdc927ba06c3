"""`thalweg track` and its files."""

import csv

import numpy as np
import pytest
from helpers import columns, output, tool, tool_error, tool_json
from paraview import simple

pytestmark = pytest.mark.once

RESULTS = ["track_id", "time", "velocity_x", "velocity_y", "acceleration_x", "acceleration_y", "confidence"]
TEXTS = ['=HYPERLINK("x")', 'a "b", c', "<b>&amp;</b>", "two\nlines", "007", "größe"]


def written(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def read(path):
    with open(path, newline="", encoding="utf-8") as file:
        rows = list(csv.reader(file))
    return {name: list(cells) for name, *cells in zip(*rows, strict=True)}


@pytest.fixture
def two_movers(tmp_path):
    rows = [[TEXTS[2 * frame + n], f"{50 * n}.000", 1e7 + 2 * frame, frame] for frame in (2, 0, 1) for n in (0, 1)]
    return written(tmp_path / "in.csv", [["note", "Y", "X", "Frame"], *rows])


def test_rows_and_cells_stay_as_they_were(two_movers, tmp_path):
    report = tool_json("track", two_movers, "-o", tmp_path / "out.csv", "--time-step", 0.5, "--repeat", 2)
    assert (report["links"], report["tracks"]) == (4, 2) and report["seconds"] > 0 and report["iterations"] > 0
    before, after = read(two_movers), read(tmp_path / "out.csv")
    assert list(after) == [*before, *RESULTS]
    before["note"][2] = "'" + TEXTS[0]
    assert {name: after[name] for name in before} == before
    assert after["track_id"] == ["0", "1"] * 3 and after["velocity_x"] == ["4.0"] * 6


def test_paraview_reads_the_trajectories(two_movers, tmp_path):
    tool_json("track", two_movers, "-o", tmp_path / "out.vtp")
    data = output(simple.OpenDataFile(str(tmp_path / "out.vtp")))
    arrays = columns(data.GetPointData())
    assert arrays["note"].tolist() == read(two_movers)["note"] and arrays["Frame_Input"].tolist() == [2, 2, 0, 0, 1, 1]
    assert [data.GetPoint(data.GetCell(1).GetPointId(n)) for n in range(3)] == [(1e7 + 2 * n, 50, 0) for n in range(3)]
    assert data.GetNumberOfLines() == 2 and (arrays["Velocity"] == [2, 0, 0]).all()


def test_its_own_output_can_be_tracked_again(two_movers, tmp_path):
    tool_json("track", two_movers, "-o", tmp_path / "once.csv")
    tool_json("track", tmp_path / "once.csv", "-o", tmp_path / "twice.csv")
    once, twice = read(tmp_path / "once.csv"), read(tmp_path / "twice.csv")
    assert (twice["note"], twice["track_id_input"], twice["track_id"]) == (once["note"], *[once["track_id"]] * 2)


def test_each_file_may_be_a_frame(tmp_path):
    frames = [[["x", "y", "z"], [0, 0, 1]], [["x", "y", "z"]], [["z", "mass", "y", "x"], [3, 9, 0, 0]]]
    files = [written(tmp_path / f"{n}.csv", rows) for n, rows in enumerate(frames)]
    tool_json("track", *files, "--max-gap", 1, "-o", tmp_path / "out.csv")
    after = read(tmp_path / "out.csv")
    assert (after["frame"], after["mass"], after["velocity_z"]) == (["0", "2"], ["", "9"], ["1.0", "1.0"])


def test_a_european_table_is_written_with_points_and_its_text_as_it_was(tmp_path):
    rows = [[text, f"1.00{n // 2},5", f"{50 * (n % 2)}", n // 2] for n, text in enumerate(TEXTS)]
    with open(tmp_path / "in.txt", "w", newline="", encoding="utf-16") as file:
        csv.writer(file, delimiter=";").writerows([["Versuch 3"], ["=note", "Ost", "Nord", "Bild"], *rows])
    columns = ["--x-column", "ost", "--y-column", 3, "--frame-column", "Bild"]
    assert tool_json("track", tmp_path / "in.txt", *columns, "-o", tmp_path / "out.csv")["links"] == 4
    after = read(tmp_path / "out.csv")
    assert after["'=note"] == ["'" + TEXTS[0], *TEXTS[1:]] and after["Ost"][::2] == ["1000.5", "1001.5", "1002.5"]


def test_flags_settle_what_a_table_leaves_open(tmp_path):
    (tmp_path / "in.csv").write_text("frame;x;X;y;z;age\n0;1,000;7;0;1;0\n1;1,002;7;0;9;2\n")
    assert 'line 2: "1,000" in column "x" may be 1.000 or 1000' in tool_error("track", tmp_path / "in.csv")
    for mark, speed in {"comma": 0.001, "point": 1}.items():
        flags = ["--decimal-mark", mark, "--z-column", "none", "--time-column", "age"]
        result = tool("track", tmp_path / "in.csv", *flags, "-o", tmp_path / "out.csv")
        assert result.returncode == 0 and "could be x, and the former was taken" in result.stderr
        after = read(tmp_path / "out.csv")
        assert float(after["velocity_x"][0]) == pytest.approx(speed) and "velocity_z" not in after


def test_the_papers_schedule_can_be_set(two_movers):
    schedule = ["--initial-radius", 100, "--final-radius", 0.1, "--beta", 0.85]
    assert tool_json("track", two_movers, "--method", "sigmoid", *schedule)["iterations"] == 43


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", [], 'no column "x"'),
        ("frame,x\n0,1\n", [], 'no column "y"; the columns are "frame", "x"'),
        ("x,y\n0,1\n", [], "one frame cannot be tracked"),
        ("frame,x,y\n0,1,2\n", [], "one frame cannot be tracked"),
        ("frame,x,y\n0,1,2\n1,one,2\n", [], 'line 3: "one" in column "x" is not a number'),
        ("frame,x,y\n0,1,2\n1,2", [], "line 3 has 2 cells"),
        ("frame,x,y\n0,1,2\n1,1,2\n", ["--frame-column", "shot"], 'no column "shot"'),
        ("frame,x,y\n0,1,2\n1,1,2\n", ["--time-step", "0"], "the time step is 0"),
        pytest.param("frame,x,y" + ",c" * 5000, [], "more than 4096 columns", id="wide"),
    ],
)
def test_a_failure_names_its_cause_and_spares_the_old_file(tmp_path, text, options, cause):
    (tmp_path / "in.csv").write_text(text)
    (tmp_path / "out.csv").write_text("old")
    assert cause in tool_error("track", tmp_path / "in.csv", "-o", tmp_path / "out.csv", *options)
    assert (tmp_path / "out.csv").read_text() == "old" and len(list(tmp_path.iterdir())) == 2


def test_rows_in_any_order_get_the_same_tracks(tmp_path):
    rng = np.random.default_rng(1)
    places = rng.random((200, 2))
    rows = [[frame, x + 0.1 * frame, y, n] for frame in range(3) for n, (x, y) in enumerate(places)]
    written(tmp_path / "in.csv", [["frame", "x", "y", "n"], *(rows[n] for n in rng.permutation(600))])
    tool_json("track", tmp_path / "in.csv", "-o", tmp_path / "out.csv")
    after = read(tmp_path / "out.csv")
    assert len(set(zip(after["n"], after["track_id"], strict=True))) == len(set(after["track_id"])) == 200
