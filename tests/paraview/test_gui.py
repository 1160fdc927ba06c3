"""The real ParaView window on a virtual display, and the demo."""

import ast
import shutil
import subprocess
from xml.sax.saxutils import quoteattr

import numpy as np
import ptv_cases
import pytest
from helpers import ROOT, add_array, columns, counts, made, output
from paraview import simple
from test_reader import LAYOUTS, saved
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkIOImage import vtkPNGWriter

WINDOW = "pqClientMainWindow"
APPLY = (f"{WINDOW}/propertiesDock/propertiesPanel/Accept", "activate", "")


def menu(path, item):
    return (f"{WINDOW}/menubar/{path}", "activate", item)


def applied(filter):
    # A category's menu exists only once the Filters menu has been opened.
    return [(f"{WINDOW}/menubar", "activate", "menuFilters"), menu("menuFilters/Thalweg", filter), APPLY]


def python(line):
    return (f"{WINDOW}/pythonShellDock/pythonShell/consoleWidget", "executeCommand", line)


def save_xwd(dump, picture):
    header = np.frombuffer(dump, ">u4", 25)
    width, height = int(header[4]), int(header[5])
    pixels = np.frombuffer(dump, "u1", 4 * width * height, int(header[0] + 12 * header[19])).reshape(height, width, 4)
    image = made(vtkImageData, dimensions=(width, height, 1))
    add_array(image.GetPointData(), "rgb", pixels[::-1, :, 2::-1], components=3)
    image.GetPointData().SetActiveScalars("rgb")
    made(vtkPNGWriter, input_data=image, file_name=str(picture)).Write()


def play(events, report, folder, picture):
    """Plays the events in a fresh ParaView, saves a picture of its window, and returns the value of `report` there."""
    if not shutil.which("xvfb-run"):
        pytest.skip("needs xvfb-run")
    shell = menu("menu_View", "Python Shell")
    # The display's memory is a file, which goes when the display does.
    finish = "import shutil, pathlib; shutil.copy('Xvfb_screen0', 'screen'); "
    finish += f"pathlib.Path('report').write_text(repr({report}))"
    events = [(WINDOW, "pause", "10"), *events, shell, (WINDOW, "pause", "1000"), python(finish)]
    lines = [
        f"<pqevent object={quoteattr(at)} command={quoteattr(do)} arguments={quoteattr(to)}/>" for at, do, to in events
    ]
    (folder / "test.xml").write_text("<pqevents>" + "\n".join(lines) + "</pqevents>")
    display = ["xvfb-run", "--auto-servernum", f"--server-args=-screen 0 1400x1200x24 -fbdir {folder}"]
    paraview = ["paraview", "--dr", "--geometry", "1400x1200+0+0", "--test-script=test.xml", "--exit"]
    result = subprocess.run(display + paraview, cwd=folder, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stdout + result.stderr
    save_xwd((folder / "screen").read_bytes(), picture)
    return ast.literal_eval((folder / "report").read_text())


def colours_in(picture):
    return len(
        np.unique(next(iter(columns(output(simple.OpenDataFile(str(picture))).GetPointData()).values())), axis=0)
    )


def test_the_demo_prints_counts_and_draws(pictures):
    result = subprocess.run(
        ["pvpython", "--force-offscreen-rendering", ROOT / "examples/demo.py", pictures],
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0 and "ERR" not in result.stderr, result.stderr
    assert "critical points by index" in result.stdout and " s on the " in result.stdout
    assert min(colours_in(pictures / name) for name in ("morse-smale.png", "simplify.png", "tracking.png")) > 1000


def test_the_filter_is_applied_from_its_own_menu(tmp_path, pictures):
    events = [menu("menuSources/Alphabetical", "RTAnalyticSource"), APPLY, *applied("GPUMorseSmaleComplex")]
    report = "GetActiveSource().GetDataInformation().GetNumberOfPoints()"
    points = play(events, report, tmp_path, pictures / "gui-morse-smale.png")
    assert points == sum(counts(simple.GPUMorseSmaleComplex(Input=simple.Wavelet()))) > 1
    assert colours_in(pictures / "gui-morse-smale.png") > 1000


def test_simplify_follows_from_the_menu_and_opens_a_chart(tmp_path, pictures):
    events = [
        menu("menuSources/Alphabetical", "RTAnalyticSource"),
        APPLY,
        *applied("GPUMorseSmaleComplex"),
        *applied("PersistenceSimplify"),
    ]
    report = "(GetActiveSource().GetDataInformation().GetNumberOfPoints(), GetActiveView().GetXMLName(), "
    report += "[(shown.XArrayName, shown.UseIndexForXAxis) for shown in GetActiveView().Representations])"
    points, view, axes = play(events, report, tmp_path, pictures / "gui-simplify.png")
    assert points == sum(counts(simple.PersistenceSimplify(Input=simple.Wavelet()))) > 1
    assert (view, axes) == ("XYChartView", [("bin_extents", 0)])


def test_the_tracker_follows_a_table_from_the_menu_and_plays(tmp_path, pictures):
    ptv_cases.write(ptv_cases.generate(ptv_cases.Case("oseen", 2, 500, 1.0, frames=6)), tmp_path / "seen.csv")
    events = [
        menu("menu_View", "Python Shell"),
        python("SetActiveSource(OpenDataFile('seen.csv')); UpdatePipeline()"),
        menu("menu_View", "Python Shell"),
        *applied("SOMParticleTracker"),
        (f"{WINDOW}/VCRToolbar/actionVCRLastFrame", "activate", ""),
    ]
    report = "(GetTimeKeeper().TimestepValues[:], GetActiveSource()[1].PointData['Frame'].GetRange(), "
    report += "GetDisplayProperties().ColorArrayName[1])"
    assert play(events, report, tmp_path, pictures / "gui-tracker.png") == ([0, 1, 2, 3, 4, 5], (5, 5), "Velocity")


def test_a_series_of_particle_files_opens_from_the_file_menu(tmp_path, pictures):
    saved(tmp_path, LAYOUTS["rt_is"][0])
    events = [
        menu("menu_File", "actionFileOpen"),
        (f"{WINDOW}/FileOpenDialog", "filesSelected", "rt_is"),
        APPLY,
        (f"{WINDOW}/VCRToolbar/actionVCRLastFrame", "activate", ""),
    ]
    report = "(GetTimeKeeper().TimestepValues[:], GetActiveSource().PointData['frame'].GetRange(), "
    report += "GetActiveSource().GetPropertyValue('Status'))"
    times, frames, status = play(events, report, tmp_path, pictures / "gui-reader.png")
    assert (times, frames) == ([0, 1, 2, 3], (101, 101)) and 'x from "x"' in status
