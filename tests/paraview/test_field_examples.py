"""The examples on fields, against what made their data, or against GUDHI."""

import molecule_bonds
import numpy as np
import periodic_filaments
import pytest
import terrain_basins
import touching_cells
import true_lines
from helpers import assert_drawn, columns, output
from scipy.spatial import cKDTree
from shapes import lines_of, points_of, simplicial_diagram, triangles_of

pytestmark = pytest.mark.once


def test_each_touching_cell_is_one_basin(pictures, messages):
    basins, centres = touching_cells.main(pictures / "touching-cells.png"), touching_cells.centres()
    assert output(basins, 1).GetNumberOfPoints() == len(centres) > 60
    labels = columns(output(basins).GetPointData())["RegionId"]
    pixels = np.indices((touching_cells.SIZE,) * 2)[::-1].reshape(2, -1).T
    distances = np.linalg.norm(pixels[:, None] - centres, axis=2)
    inside = distances.min(axis=1) < 0.9 * touching_cells.RADIUS
    label_of_cell = labels[distances.argmin(axis=0)]
    assert labels[distances.min(axis=1) > touching_cells.RADIUS].max() == -1 and len(set(label_of_cell)) == len(centres)
    assert (labels == label_of_cell[distances.argmin(axis=1)])[inside].mean() > 0.98
    assert_drawn(pictures / "touching-cells.png", messages)


def test_the_molecule_has_just_its_bonds(pictures, messages):
    molecule, atoms = molecule_bonds.main(pictures / "molecule-bonds.png"), molecule_bonds.atoms()
    distances, bonds = cKDTree(atoms).query([line[[0, -1]] for line in lines_of(output(molecule))])
    lengths = np.linalg.norm(atoms[bonds[:, 0]] - atoms[bonds[:, 1]], axis=1)
    assert distances.max() < 1.5 and columns(output(molecule).GetCellData())["Length"] == pytest.approx(
        lengths, abs=1.5
    )
    expected = [sorted(pair) for n in range(6) for pair in ((n, (n + 1) % 6), (n, n + 6))]
    assert sorted(map(sorted, bonds.tolist())) == sorted(expected)
    assert_drawn(pictures / "molecule-bonds.png", messages)


def test_the_terrain_has_a_basin_for_each_lasting_pit(pictures, messages):
    basins, ridges = terrain_basins.main(pictures / "terrain-basins.png")
    mesh = output(basins)
    arrays = columns(mesh.GetPointData())
    diagram = simplicial_diagram(triangles_of(mesh), arrays["height"])
    pits = [birth for index, birth, life in diagram if index == 0 and life > 0.06 * np.ptp(arrays["height"])]
    bottoms = [arrays["height"][arrays["RegionId"] == label].min() for label in set(arrays["RegionId"])]
    assert sorted(bottoms) == sorted(pits) and len(pits) > 8
    diagram = simplicial_diagram(triangles_of(mesh), -arrays["height"])
    peaks = [-birth for index, birth, life in diagram if index == 0 and life > 0.06 * np.ptp(arrays["height"])]
    nodes = columns(output(ridges, 1).GetPointData())
    assert sorted(nodes["Value"][nodes["IsExtremum"] == 1]) == sorted(peaks)
    assert_drawn(pictures / "terrain-basins.png", messages)


def test_filaments_go_round_the_box_and_never_across_it(pictures, messages):
    web = periodic_filaments.main(pictures / "periodic-filaments.png")
    lines, branches, size = lines_of(output(web)), columns(output(web).GetCellData()), periodic_filaments.SIZE
    assert max(np.linalg.norm(np.diff(line, axis=0), axis=1).max() for line in lines) < 4 and len(lines) > 10
    shifts = np.array([line[-1] for line in lines]) - points_of(output(web, 1))[branches["EndNode"]]
    assert set(np.round(abs(shifts), 9).flat) == {0, size} and branches["Minimum"].min() > 0
    assert_drawn(pictures / "periodic-filaments.png", messages)


def test_each_choice_brings_the_lines_nearer_to_the_true_ones(pictures, messages):
    filters = true_lines.main(pictures / "true-lines.png")
    truth = cKDTree(true_lines.true_points(filters[1]) % true_lines.SIZE % true_lines.SIZE, boxsize=true_lines.SIZE)
    misses = [truth.query(points_of(output(it, 1))[:, :2] % true_lines.SIZE)[0].mean() for it in filters]
    assert misses[0] > 1.3 * misses[1] and misses[1] < 1 and misses[2] < 0.15, misses
    assert_drawn(pictures / "true-lines.png", messages)
