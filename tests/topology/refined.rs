//! What `RefineGeometry` and the smoothing of walls keep, and what they change. `tests/python/test_flow.py` has their
//! accuracy.

use std::collections::{BTreeMap, BTreeSet};

use thalweg::domain::{Field, Placement};
use thalweg::jobs::{ComplexOptions, Engine, SimplifyOptions, SimplifyResult};
use thalweg::morse::{Ports, WallOutputs};
use thalweg::output::{PolyData, Surface};
use thalweg::persistence::{Simplification, Threshold};
use thalweg::progress::Unwatched;

use crate::case::*;
use crate::oracle::Cells;
use crate::simplified::{Prepared, at};

const LABELS: [&str; 2] = ["DescendingManifold", "AscendingManifold"];

fn engine(pairing: Pairing, is_refined: bool) -> Engine {
    let mut engine = engine_for(pairing, 3);
    engine.set_refined(is_refined);
    engine
}

fn options(pairing: Pairing, simplification: Simplification) -> SimplifyOptions {
    let complex = ComplexOptions { device: choice(), gradient: method_of(pairing), ..ComplexOptions::default() };
    SimplifyOptions { complex, simplification }
}

/// Of the complex and of its simplification.
fn both_ports(field: &Field, pairing: Pairing, is_refined: bool) -> [Ports; 2] {
    let (mut engine, options) = (engine(pairing, is_refined), options(pairing, Simplification::default()));
    let full = engine.complex(field, &options.complex, &mut Unwatched).unwrap();
    let simple = engine.simplify(field, Some(&full.analysis), &options, &mut Unwatched).unwrap();
    [full.ports, simple.ports]
}

/// The ports without refinement and with it, for each gradient in turn.
fn check_landscapes(mut test: impl FnMut(&Sample, &Ports, &Ports)) {
    for seed in 0..36 {
        println!("seed {seed}");
        let (sample, pairing) = (Sample::landscape(seed), GRADIENTS[seed as usize / 2 % 3]);
        let field = sample.field().border_maxima(seed % 7 < 3);
        let [plain, refined] = [false, true].map(|is_refined| both_ports(&field, pairing, is_refined));
        plain.iter().zip(&refined).for_each(|(plain, refined)| test(&sample, plain, refined));
    }
}

fn points_of(data: &PolyData) -> &[[f64; 3]] {
    data.points.values::<f64>().unwrap().as_chunks().0
}

/// The short way, across seams.
fn distance(sample: &Sample, from: [f64; 3], to: [f64; 3]) -> f64 {
    let along = |axis: usize| {
        let (step, size) = (to[axis] - from[axis], sample.dims[axis] as f64);
        if sample.is_periodic(axis) { step - size * (step / size).round() } else { step }
    };
    (0..3).map(|axis| along(axis).powi(2)).sum::<f64>().sqrt()
}

#[test]
fn the_graph_stays_and_points_keep_near_their_cells() {
    let mut moved = 0;
    check_landscapes(|sample, plain, refined| {
        assert_eq!((arc_map(plain), plain.arc_counts), (arc_map(refined), refined.arc_counts));
        let arrays = plain.critical_points.point_data.iter().zip(&refined.critical_points.point_data);
        arrays.filter(|(it, _)| it.name() != "ManifoldSize").for_each(|(before, after)| assert_eq!(before, after));
        assert_eq!(plain.segmentation.get(3), refined.segmentation.get(3), "the simplified field");
        for (&before, &after) in points_of(&plain.critical_points).iter().zip(points_of(&refined.critical_points)) {
            assert!(distance(sample, before, after) <= 1.5001);
            let slack = |axis| if sample.is_periodic(axis) { 0.5 } else { 0.0 };
            assert!((0..3).all(|n| (-slack(n)..=sample.dims[n] as f64 - 1.0 + slack(n)).contains(&after[n])));
            moved += usize::from(before != after);
        }
    });
    assert!(moved > 300, "the fields are too tame: {moved}");
}

#[test]
fn labels_lead_to_extrema_beyond_their_points() {
    let mut changed = 0;
    check_landscapes(|sample, plain, refined| {
        let [indices, vertices, sizes] =
            ["CellDimension", "VertexId", "ManifoldSize"].map(|it| column(&refined.critical_points.point_data, it));
        let top = sample.dims.iter().filter(|&&size| size > 1).count() as i64;
        for (name, index, sign) in [(LABELS[0], 0, -1), (LABELS[1], top, 1)] {
            let [before, after] = [plain, refined].map(|ports| column(&ports.segmentation, name));
            let extrema = Vec::from_iter((0..indices.len()).filter(|&point| indices[point] == index));
            for (label, &point) in (0..).zip(&extrema) {
                assert_eq!(before[vertices[point] as usize], after[vertices[point] as usize]);
                assert_eq!(sizes[point], after.iter().filter(|&&other| other == label).count() as i64);
            }
            for vertex in (0..after.len()).filter(|&vertex| before[vertex] != after[vertex]) {
                assert!(sample.shape.hidden.get(vertex) != Some(&1) && (after[vertex] >= 0 || index == top));
                let end = extrema.get(after[vertex] as usize).map(|&point| sample.values[vertices[point] as usize]);
                assert!(end.is_none_or(|end| sign * (end - sample.values[vertex]) >= 0));
                changed += 1;
            }
        }
    });
    assert!(changed > 5000, "the fields are too tame: {changed}");
}

#[test]
fn lines_run_from_point_to_point_in_short_steps() {
    check_landscapes(|sample, plain, refined| {
        let (lines, cells) = (&refined.separatrices, cells_of(&refined.separatrices));
        let is_cut = (0..3).any(|axis| sample.is_periodic(axis));
        assert!(is_cut || BTreeSet::from_iter(cells.iter().flatten()).len() == lines.points.tuples());
        let place_of =
            BTreeMap::from_iter(critical_cells(refined).into_iter().zip(points_of(&refined.critical_points)));
        let describe = |lines: &PolyData| {
            let [ids, sources, ends] =
                ["SeparatrixId", "SourceId", "DestinationId"].map(|it| column(&lines.cell_data, it));
            Vec::from_iter((0..ids.len()).map(|n| [ids[n], sources[n], ends[n]]))
        };
        let (pieces, mut whole) = (describe(lines), BTreeMap::<_, Vec<_>>::new());
        for (&line, piece) in pieces.iter().zip(&cells) {
            let piece = Vec::from_iter(piece.iter().map(|&point| points_of(lines)[point]));
            assert!(piece.windows(2).all(|step| (0..3).all(|axis| (step[1][axis] - step[0][axis]).abs() <= 4.0)));
            let earlier = whole.entry(line).or_default();
            assert!(earlier.last().is_none_or(|&last| distance(sample, last, piece[0]) < 1e-9));
            earlier.extend(piece);
        }
        assert!(whole.keys().eq(&BTreeSet::from_iter(describe(&plain.separatrices))));
        for ([_, source, end], line) in whole {
            let ends = [(source, line[0]), (end, line[line.len() - 1])];
            assert!(ends.into_iter().all(|(id, place)| distance(sample, *place_of[&(id as usize)], place) < 1e-9));
        }
    });
}

#[test]
fn noise_plateaus_and_meshes_keep_their_labels_and_points() {
    let steps = Sample::from_fn([30, 20, 10], |[x, y, _]| ((x / 6) as i32 - 2).abs() * ((y / 7) as i32 - 1));
    let mesh =
        Sample::from_fn([9, 8, 1], |[x, y, _]| (x * y) as i32 % 17).triangulated(&mut fastrand::Rng::with_seed(1));
    for sample in
        [Sample::noise([30; 3], 0, 1), Sample::noise([30; 3], 3, 2), Sample::from_fn([9; 3], |_| 4), steps, mesh]
    {
        let [plain, refined] =
            [false, true].map(|is_refined| both_ports(&sample.field(), Pairing::Steered, is_refined));
        for (plain, refined) in plain.iter().zip(&refined) {
            assert_eq!(
                (&plain.segmentation, &plain.critical_points),
                (&refined.segmentation, &refined.critical_points)
            );
        }
    }
}

#[test]
fn a_new_threshold_only_merges_the_traced_basins() {
    let sample = Sample::hills([40, 36, 30], 1);
    let traces = |result: &SimplifyResult| result.report.stages.iter().any(|stage| stage.0 == "borders");
    for gibibytes in [0.0, 0.0006] {
        let (field, mut engine) = (sample.field(), engine(Pairing::Steered, true));
        engine.set_memory_limit(gibibytes).unwrap();
        let [low, high] = [0.0, 0.3].map(|it| options(Pairing::Steered, at(Threshold::FractionOfRange(it))));
        let first = engine.simplify(&field, None, &low, &mut Unwatched).unwrap();
        let second = engine.simplify(&field, Some(&first.analysis), &high, &mut Unwatched).unwrap();
        assert!(traces(&first) && !traces(&second) && (second.analysis.brick_count() > 1) == (gibibytes > 0.0));
        assert_eq!(second.ports, engine.simplify(&field, None, &high, &mut Unwatched).unwrap().ports);
        for name in LABELS {
            let [fine, coarse] = [&first, &second].map(|result| column(&result.ports.segmentation, name));
            let pairs = BTreeSet::from_iter(fine.iter().zip(&coarse));
            assert!(
                pairs.len() == BTreeSet::from_iter(&fine).len() && pairs.len() > BTreeSet::from_iter(&coarse).len()
            );
        }
        engine.set_refined(false);
        let plain = engine.simplify(&field, Some(&second.analysis), &high, &mut Unwatched).unwrap();
        assert_eq!(plain.ports, engine.simplify(&field, None, &high, &mut Unwatched).unwrap().ports);
        assert_ne!(plain.ports.segmentation, second.ports.segmentation);
    }
}

#[test]
fn a_complex_is_not_reused_for_another_spacing() {
    let sample = Sample::hills([40, 30, 1], 2);
    let stretched = sample.field().placed(Placement { spacing: [1.0, 4.0, 1.0], ..Placement::default() });
    for (pairing, is_refined) in [(Pairing::Steered, false), (Pairing::LowerStar, true)] {
        let (mut engine, options) = (engine(pairing, is_refined), options(pairing, Simplification::default()));
        let first = engine.simplify(&sample.field(), None, &options, &mut Unwatched).unwrap();
        let [reused, fresh] = [Some(&first.analysis), None]
            .map(|it| engine.simplify(&stretched, it, &options, &mut Unwatched).unwrap().ports);
        assert!(reused == fresh && fresh.segmentation != first.ports.segmentation);
    }
}

#[test]
fn steered_connectors_are_the_chains_without_their_loops() {
    let (device, mut erased) = (device(), 0);
    for (seed, sample) in (0..8).map(|seed| (seed, Sample::noise([14, 13, 12], 0, seed))) {
        let mesh = (seed == 7).then(|| sample.clone().triangulated(&mut fastrand::Rng::with_seed(1)));
        let (sample, settings) = (mesh.unwrap_or(sample), at(Threshold::FractionOfRange(0.3)));
        let chains = Prepared::new(&device, sample.field(), Pairing::Steered).simplify(&settings).ports.separatrices;
        let options = options(Pairing::Steered, settings);
        let found = engine(Pairing::Steered, false).simplify(&sample.field(), None, &options, &mut Unwatched);
        let (found, cells) = (found.unwrap().ports.separatrices, Cells::new(&sample));
        let [chains, lines] = [&chains, &found].map(|data| {
            let under = cells_under(data, &cells);
            Vec::from_iter(cells_of(data).into_iter().map(|line| Vec::from_iter(line.into_iter().map(|it| under[it]))))
        });
        assert_eq!(
            (chains.len(), BTreeSet::from_iter(lines.iter().flatten()).len()),
            (lines.len(), found.points.tuples())
        );
        for (chain, line) in chains.into_iter().zip(lines) {
            let mut expected = Vec::new();
            for &cell in &chain {
                expected.truncate(expected.iter().position(|&earlier| earlier == cell).unwrap_or(usize::MAX));
                expected.push(cell);
            }
            assert_eq!(line, expected);
            erased += usize::from(line.len() < chain.len());
        }
    }
    assert!(erased > 100, "the fields are too tame: {erased}");
}

fn area_of(surface: &Surface, saddle: i64) -> f64 {
    let (points, corners) =
        (surface.points.values::<f64>().unwrap().as_chunks::<3>().0, integers(&surface.connectivity));
    let of_polygon = |ends: &[i64]| {
        let rim = Vec::from_iter(corners[ends[0] as usize..ends[1] as usize].iter().map(|&it| points[it as usize]));
        let sides = || rim.iter().zip(rim.iter().cycle().skip(1));
        let normal =
            [[1, 2], [2, 0], [0, 1]].map(|[p, q]| sides().map(|(a, b)| a[p] * b[q] - a[q] * b[p]).sum::<f64>());
        normal.iter().map(|part| part * part).sum::<f64>().sqrt() / 2.0
    };
    let (offsets, sources) = (integers(&surface.offsets), column(&surface.cell_data, "SourceId"));
    offsets.windows(2).zip(sources).filter(|polygon| polygon.1 == saddle).map(|it| of_polygon(it.0)).sum()
}

/// A minimum inside a spherical ridge, which is lowest on one side. The saddle there has the whole sphere for its wall.
#[test]
fn a_smoothed_wall_has_the_area_of_the_true_one() {
    const RADIUS: f64 = 14.0;
    let spacing = [1.0, 0.8, 1.5];
    let sample = Sample::from_fn([40, 50, 27], |at| {
        let [x, y, z] = [0, 1, 2].map(|axis| at[axis] as f64 * spacing[axis] - 19.6);
        let distance = (x * x + y * y + z * z).sqrt();
        (1e6 * (-((distance - RADIUS) / 9.0).powi(2)).exp() * (3.0 + (x + 0.3 * y + 0.2 * z) / distance.max(6.0)))
            as i32
    });
    let field = sample.field().placed(Placement { spacing, ..Placement::default() });
    let wall = |is_refined, smoothing| {
        let mut engine = engine(Pairing::Steered, is_refined);
        let options = options(Pairing::Steered, Simplification { smoothing, ..at(Threshold::FractionOfRange(0.15)) });
        let result = engine.simplify(&field, None, &options, &mut Unwatched).unwrap();
        let [indices, values, ids] =
            ["CellDimension", "f", "CellId"].map(|it| column(&result.ports.critical_points.point_data, it));
        let saddle = ids[(0..ids.len()).filter(|&n| indices[n] == 1).max_by_key(|&n| values[n]).unwrap()];
        let outputs = WallOutputs { descending: false, ..WallOutputs::default() };
        let surface = engine.walls(&field, &result.analysis, choice(), &outputs, &mut Unwatched).unwrap().0.surface;
        (area_of(&surface, saddle) / (4.0 * std::f64::consts::PI * RADIUS * RADIUS), surface)
    };
    let (share, stairs) = wall(false, 0);
    assert!(share > 1.4, "{share}");
    for ((share, smooth), tolerance) in [(wall(true, 0), 0.03), (wall(false, 20), 0.03), (wall(false, 1000), 0.04)] {
        println!("{share}");
        assert_eq!((&smooth.connectivity, &smooth.cell_data), (&stairs.connectivity, &stairs.cell_data));
        let [before, after] = [&stairs, &smooth].map(|surface| surface.points.values::<f64>().unwrap());
        assert!((0..before.len()).all(|n| (after[n] - before[n]).abs() <= 0.5001 * spacing[n % 3]));
        assert!((share - 1.0).abs() < tolerance);
    }
}

#[test]
fn pairs_say_where_they_are_born_and_die() {
    for (n, (sample, pairing)) in samples(30).enumerate() {
        let (field, cells) = (sample.field().border_maxima(n % 2 == 0), Cells::new(&sample));
        let options = options(pairing, Simplification::default());
        let arrays =
            engine(pairing, false).simplify(&field, None, &options, &mut Unwatched).unwrap().diagram.lines.cell_data;
        let [births, deaths, gaps, born_at, die_at, is_finite] =
            ["Birth", "Death", "Persistence", "BirthVertex", "DeathVertex", "IsFinite"].map(|it| column(&arrays, it));
        let [birth_points, death_points] =
            ["BirthPoint", "DeathPoint"].map(|it| doubles(&arrays, it).as_chunks::<3>().0);
        let height = |vertex: i64| (sample.values[vertex as usize], vertex as usize);
        for n in 0..births.len() {
            assert_eq!((births[n], deaths[n] - births[n]), (height(born_at[n]).0.into(), gaps[n]));
            assert_eq!(cells.heights(cells.under(&birth_points[n])), [height(born_at[n])]);
            if is_finite[n] == 1 {
                assert_eq!(deaths[n], height(die_at[n]).0.into());
                assert_eq!(cells.heights(cells.under(&death_points[n])), [height(die_at[n])]);
            } else {
                assert_eq!((die_at[n], death_points[n]), (-1, birth_points[n]));
            }
        }
    }
}
