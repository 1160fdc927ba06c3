//! 2-separatrices, against floods along the gradient and plain elimination.

use std::collections::{BTreeMap, BTreeSet};

use thalweg::domain::Field;
use thalweg::jobs::{Analysis, ComplexOptions, Engine, SimplifyOptions};
use thalweg::morse::{WallOutputs, Walls};
use thalweg::persistence::{Cancellation, Method, Simplification, Threshold};
use thalweg::progress::Unwatched;

use crate::case::*;
use crate::oracle::{Cells, Gradient};
use crate::simplified::at;

fn options(pairing: Pairing) -> ComplexOptions {
    ComplexOptions { device: choice(), gradient: method_of(pairing), ..ComplexOptions::default() }
}

fn walls_of(engine: &mut Engine, field: &Field, analysis: &Analysis, outputs: WallOutputs) -> Walls {
    engine.walls(field, analysis, choice(), &outputs, &mut Unwatched).unwrap().0
}

/// The edges or faces that each wall's polygons stand for, by its saddle, once each polygon has been checked.
fn checked_walls(walls: &Walls, cells: &Cells, saddles: &[usize]) -> BTreeMap<usize, BTreeSet<usize>> {
    let surface = &walls.surface;
    let (points, corners) =
        (surface.points.values::<f64>().unwrap().as_chunks::<3>().0, integers(&surface.connectivity));
    assert_eq!(BTreeSet::from_iter(&corners).len(), points.len(), "every point is used");
    let [types, ids, sources] =
        ["SeparatrixType", "SeparatrixId", "SourceId"].map(|name| column(&surface.cell_data, name));
    let mut found = BTreeMap::<usize, BTreeMap<usize, Vec<usize>>>::new();
    for (n, ends) in integers(&surface.offsets).windows(2).enumerate() {
        let (source, places) = (
            sources[n] as usize,
            corners[ends[0] as usize..ends[1] as usize].iter().map(|&corner| points[corner as usize]),
        );
        assert_eq!((saddles[ids[n] as usize], types[n]), (source, cells.dimension(source) as i64));
        let (places, is_grid) = (Vec::from_iter(places), !cells.sample.is_mesh());
        assert!(!is_grid || places.iter().all(|place| (0..3).all(|axis| (place[axis] - places[0][axis]).abs() <= 1.0)));
        let rim = Vec::from_iter(places.iter().map(|place| cells.under(place)));
        let (cell, covered) = if types[n] == 1 { edge_inside(cells, &rim) } else { face_inside(cells, &rim) };
        found.entry(source).or_default().entry(cell).or_default().extend(covered);
    }
    for (&cell, covered) in found.values_mut().flatten() {
        covered.sort_unstable();
        let expected = if cells.dimension(cell) == 1 { cells.above(cell, 3) } else { BTreeSet::from([cell]) };
        assert_eq!(*covered, Vec::from_iter(expected), "each part of a wall is drawn once");
    }
    found.into_iter().map(|(source, parts)| (source, parts.into_keys().collect())).collect()
}

fn round(rim: &[usize]) -> impl Iterator<Item = [usize; 2]> {
    (0..rim.len()).map(|n| [rim[n], rim[(n + 1) % rim.len()]])
}

fn face_inside(cells: &Cells, rim: &[usize]) -> (usize, Vec<usize>) {
    let face = rim.iter().map(|&vertex| cells.above(vertex, 2)).reduce(|a, b| &a & &b).unwrap().pop_first().unwrap();
    assert_eq!(rim.len(), cells.facets(face).len());
    assert!(round(rim).all(|[a, b]| a != b && !cells.above(a, 1).is_disjoint(&cells.above(b, 1))));
    (face, vec![face])
}

/// The edge whose dual a polygon is, and the top cells that it covers.
fn edge_inside(cells: &Cells, rim: &[usize]) -> (usize, Vec<usize>) {
    let down = |cell| BTreeSet::from_iter(cells.facets(cell).into_iter().chain([cell]));
    assert!(round(rim).all(|[a, b]| a != b && down(a).intersection(&down(b)).count() > 0));
    let edges =
        |cell| BTreeSet::from_iter(down(cell).into_iter().flat_map(down).filter(|&cell| cells.dimension(cell) == 1));
    let shared = rim.iter().map(|&cell| edges(cell)).reduce(|a, b| &a & &b).unwrap();
    assert_eq!(shared.len(), 1);
    (*shared.first().unwrap(), rim.iter().copied().filter(|&cell| cells.dimension(cell) == 3).collect())
}

/// An edge with no top cell has no dual to draw.
fn drawable(gradient: &Gradient, saddles: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
    let is_drawn = |&cell: &usize| gradient.cells.dimension(cell) == 2 || !gradient.cells.above(cell, 3).is_empty();
    saddles.into_iter().flat_map(|saddle| gradient.wall(saddle)).filter(is_drawn).collect()
}

/// Across a periodic axis of two points, corners do not tell one cell from another.
fn volumes(seeds: u64) -> impl Iterator<Item = (Sample, Case)> {
    let device = device();
    let cases = samples(seeds).map(move |(sample, method)| (sample.clone(), Case::new(&device, &sample, method)));
    cases.filter(|(_, case)| case.gradient.cells.top_dimension() == 3 && !case.gradient.cells.size.contains(&4))
}

#[test]
fn a_wall_is_what_its_saddle_reaches() {
    let mut engine = Engine::default();
    for (sample, Case { method, gradient, .. }) in volumes(40) {
        engine.set_steered(method == Pairing::Steered);
        let analysis = engine.complex(&sample.field(), &options(method), &mut Unwatched).unwrap().analysis;
        let saddles = [gradient.critical(1), gradient.critical(2)].concat();
        let mut expected = BTreeMap::from_iter(saddles.iter().map(|&saddle| (saddle, drawable(&gradient, [saddle]))));
        expected.retain(|_, wall| !wall.is_empty());
        for (ascending, descending) in [(true, true), (false, true), (true, false), (false, false)] {
            let walls = walls_of(
                &mut engine,
                &sample.field(),
                &analysis,
                WallOutputs { ascending, descending, ..WallOutputs::default() },
            );
            let mut wanted = expected.clone();
            wanted.retain(|&saddle, _| if gradient.cells.dimension(saddle) == 1 { ascending } else { descending });
            assert_eq!(checked_walls(&walls, &gradient.cells, &saddles), wanted);
        }
    }
}

/// For each saddle of one index that is left, the sum of saddles that it has become, by eliminating one pair of saddles
/// after another.
fn membranes(arcs: &ArcMap, cells: &Cells, pairs: &[(usize, usize)], index: usize) -> BTreeMap<usize, BTreeSet<usize>> {
    let turned = |(lower, upper)| if index == 2 { (lower, upper) } else { (upper, lower) };
    let mut columns = BTreeMap::<usize, [BTreeSet<usize>; 2]>::new();
    for (&ends, _) in arcs.iter().filter(|(ends, arc)| arc.1 && cells.dimension(ends.0) == 1) {
        let (row, column) = turned(ends);
        columns.entry(column).or_insert([BTreeSet::new(), BTreeSet::from([column])])[0].insert(row);
    }
    let (rows, mut pivots): (Vec<usize>, BTreeSet<usize>) = pairs.iter().copied().map(turned).unzip();
    for row in rows {
        let pivot = pivots.iter().copied().find(|pivot| columns[pivot][0].contains(&row)).unwrap();
        pivots.remove(&pivot);
        let added = columns.remove(&pivot).unwrap();
        columns
            .values_mut()
            .filter(|column| column[0].contains(&row))
            .for_each(|column| *column = [0, 1].map(|n| &column[n] ^ &added[n]));
    }
    columns.into_iter().map(|(saddle, [_, members])| (saddle, members)).collect()
}

#[test]
fn a_simplified_wall_takes_in_those_of_cancelled_saddles() {
    let (mut engine, mut merged) = (Engine::default(), 0);
    for (sample, Case { method, gradient, ports }) in volumes(40) {
        engine.set_steered(method == Pairing::Steered);
        let cells = &gradient.cells;
        let simplification = at(Threshold::FractionOfRange(0.2));
        let result = engine
            .simplify(
                &sample.field(),
                None,
                &SimplifyOptions { complex: options(method), simplification },
                &mut Unwatched,
            )
            .unwrap();
        let mut saddles = critical_cells(&result.ports);
        saddles.retain(|&cell| cells.dimension(cell) % 3 > 0);
        let mut pairs = Vec::from_iter(crate::simplified::pairs_of(&ports, cells));
        pairs.retain(|pair| cells.dimension(pair.0) == 1 && !saddles.contains(&pair.0));
        let sums = [1, 2].map(|index| membranes(&arc_map(&ports), cells, &pairs, index));
        let members =
            |saddle: usize| sums[cells.dimension(saddle) - 1].get(&saddle).cloned().unwrap_or([saddle].into());
        let mut expected =
            BTreeMap::from_iter(saddles.iter().map(|&saddle| (saddle, drawable(&gradient, members(saddle)))));
        expected.retain(|_, wall| !wall.is_empty());
        let walls = walls_of(&mut engine, &sample.field(), &result.analysis, WallOutputs::default());
        assert_eq!(checked_walls(&walls, cells, &saddles), expected);
        merged += saddles.iter().filter(|&&saddle| members(saddle).len() > 2).count();

        let simplification = Simplification { method: Method::Cancellation(Cancellation::default()), ..simplification };
        let result = engine
            .simplify(
                &sample.field(),
                None,
                &SimplifyOptions { complex: options(method), simplification },
                &mut Unwatched,
            )
            .unwrap();
        let saddles = critical_cells(&result.ports).split_off(result.summary.critical[0]);
        let walls = walls_of(&mut engine, &sample.field(), &result.analysis, WallOutputs::default());
        assert!(
            checked_walls(&walls, cells, &saddles)
                .iter()
                .all(|(&saddle, wall)| wall.is_superset(&drawable(&gradient, [saddle])))
        );
    }
    assert!(merged > 200, "the fields are too tame: {merged}");
}

#[test]
fn walls_over_the_limit_are_left_out_with_their_size() {
    let (mut engine, sample) = (Engine::default(), Sample::noise([12, 12, 12], 0, 4));
    let analysis = engine.complex(&sample.field(), &options(Pairing::LowerStar), &mut Unwatched).unwrap().analysis;
    let mut walls = |maximum_geometry_size| {
        walls_of(
            &mut engine,
            &sample.field(),
            &analysis,
            WallOutputs { maximum_geometry_size, ..WallOutputs::default() },
        )
    };
    let all = walls(u64::MAX);
    let polygons = all.surface.offsets.tuples() as u64 - 1;
    assert_eq!(walls(polygons), all);
    for limited in [walls(polygons - 1), walls(0)] {
        assert_eq!(
            (limited.surface.points.tuples(), limited.surface.offsets.tuples(), limited.surface.cell_data.len()),
            (0, 1, 3)
        );
        assert!(all.warnings.is_empty() && limited.warnings.len() == 1);
        assert!(
            limited.warnings[0].contains(&format!("have {polygons} polygons"))
                && limited.warnings[0].contains("Simplify")
        );
    }
}

#[test]
fn a_surface_has_no_walls_and_another_field_is_refused() {
    let (mut engine, flat, other) = (Engine::default(), Sample::noise([9, 9, 1], 0, 1), Sample::noise([9, 9, 2], 0, 1));
    let analysis = engine.complex(&flat.field(), &options(Pairing::LowerStar), &mut Unwatched).unwrap().analysis;
    assert_eq!(walls_of(&mut engine, &flat.field(), &analysis, WallOutputs::default()).surface.points.tuples(), 0);
    let error = engine.walls(&other.field(), &analysis, choice(), &WallOutputs::default(), &mut Unwatched).unwrap_err();
    assert!(error.to_string().contains("is not that of array"), "{error}");
}
