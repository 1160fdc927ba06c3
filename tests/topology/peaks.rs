//! Border maxima, against steepest ascent and floods on the graph of neighbours.

use std::collections::{BTreeMap, BTreeSet};

use thalweg::morse::Ports;
use thalweg::persistence::{Cancellation, Method, Simplification, Threshold};

use crate::case::*;
use crate::oracle::{Cells, reduction};
use crate::simplified::*;

/// The peak that each point climbs to.
fn climbs(cells: &Cells) -> Vec<Option<usize>> {
    let climb = |mut point: usize| loop {
        let around = cells.neighbours(point, true).into_iter().chain([point]);
        let highest = around.max_by_key(|&other| (cells.sample.values[other], other)).unwrap();
        if std::mem::replace(&mut point, highest) == highest {
            return point;
        }
    };
    cells.points().enumerate().map(|(point, vertex)| vertex.map(|_| climb(point))).collect()
}

/// For each peak, the highest level at which a path reaches a higher point; `None` for the highest of an island.
fn spills(cells: &Cells) -> BTreeMap<usize, Option<i32>> {
    let values = &cells.sample.values;
    let spill = |peak: usize| {
        let (mut seen, mut waiting) = (BTreeSet::from([peak]), BTreeSet::from([(values[peak], peak)]));
        while let Some((level, point)) = waiting.pop_last() {
            if (values[point], point) > (values[peak], peak) {
                return Some(level);
            }
            let fresh = cells.neighbours(point, true).into_iter().filter(|&next| seen.insert(next));
            waiting.extend(fresh.map(|next| (level.min(values[next]), next)));
        }
        None
    };
    BTreeSet::from_iter(climbs(cells).into_iter().flatten()).into_iter().map(|peak| (peak, spill(peak))).collect()
}

/// An array of the critical points of one index.
fn of_index(ports: &Ports, index: usize, name: &str) -> Vec<i64> {
    let [indices, all] = ["CellDimension", name].map(|name| column(&ports.critical_points.point_data, name));
    all.into_iter().zip(indices).filter(|point| point.1 == index as i64).map(|point| point.0).collect()
}

fn vertices(ports: &Ports, index: usize) -> Vec<usize> {
    of_index(ports, index, "VertexId").into_iter().map(|point| point as usize).collect()
}

/// The vertex of each point's maximum.
fn owners(ports: &Ports, top: usize) -> Vec<Option<usize>> {
    let maxima = vertices(ports, top);
    column(&ports.segmentation, "AscendingManifold")
        .iter()
        .map(|&label| (label >= 0).then(|| maxima[label as usize]))
        .collect()
}

/// A peak is its own, and any other point has that of some higher neighbour.
fn assert_each_point_climbs(cells: &Cells, owners: &[Option<usize>], climbs: &[Option<usize>]) {
    let height = |point: usize| (cells.sample.values[point], point);
    for (point, (&owner, &peak)) in owners.iter().zip(climbs).enumerate() {
        if peak.is_none_or(|peak| peak == point) {
            assert_eq!(owner, peak);
        } else {
            assert!(
                cells.neighbours(point, true).into_iter().any(|it| height(it) > height(point) && owners[it] == owner)
            );
        }
    }
}

fn check_peaks(seeds: u64, mut test: impl FnMut(&Prepared, &Cells, Pairing)) {
    let device = device();
    for (sample, method) in samples(seeds).filter(|(sample, _)| sample.values.len() > 1) {
        test(&Prepared::new(&device, sample.field().border_maxima(true), method), &Cells::new(&sample), method);
    }
}

#[test]
fn points_climb_to_peaks_and_lone_peaks_follow_the_complex() {
    let mut lone = 0;
    check_peaks(50, |case, cells, method| {
        let (ports, top) = (&case.ports, cells.top_dimension());
        let (found, climbs) = (owners(ports, top), climbs(cells));
        if method == Pairing::Steered {
            assert_each_point_climbs(cells, &found, &climbs);
        } else {
            assert_eq!(found, climbs);
        }
        let plain = Case::new(case.device, &cells.sample, method).ports;
        assert_eq!((&ports.separatrices, arc_map(ports)), (&plain.separatrices, arc_map(&plain)));
        let (ids, first) = (critical_cells(ports), critical_cells(&plain).len());
        assert_eq!(ids, [critical_cells(&plain), vec![usize::MAX; ids.len() - first]].concat());

        let maxima = vertices(ports, top);
        let (with_cells, alone) = maxima.split_at(counts(&plain)[top]);
        assert!(alone.iter().copied().eq(spills(cells).into_keys().filter(|peak| !with_cells.contains(peak))));
        let under = cells_under(&ports.critical_points, cells).split_off(first);
        assert!(
            under.iter().zip(alone).all(|(&cell, &peak)| cells.heights(cell) == [(cells.sample.values[peak], peak)])
        );
        assert!(under.iter().all(|&cell| cells.touches_outside(cell)));
        assert_eq!(of_index(ports, top, "ManifoldSize").iter().sum::<i64>(), cells.of_dimension(0).count() as i64);
        lone += alone.len();
    });
    assert!(lone > 500, "the fields are too tame: {lone}");
}

#[test]
fn the_diagram_has_the_pairs_of_the_peaks() {
    check_peaks(40, |case, cells, _| {
        let (diagram, top, values) = (case.diagram(), cells.top_dimension() as i64, &cells.sample.values);
        let [types, births, gaps, finite] =
            ["PairType", "Birth", "Persistence", "IsFinite"].map(|name| column(&diagram.lines.cell_data, name));
        let lines = (0..types.len()).filter(|&n| types[n] + finite[n] == top);
        let mut found = Vec::from_iter(
            lines.map(|n| if finite[n] == 1 { (births[n] + gaps[n], Some(births[n])) } else { (births[n], None) }),
        );
        let pairs = spills(cells).into_iter().map(|(peak, spill)| (i64::from(values[peak]), spill.map(i64::from)));
        let mut expected = Vec::from_iter(pairs.filter(|&(peak, spill)| spill != Some(peak)));
        found.sort_unstable();
        expected.sort_unstable();
        assert_eq!(found, expected);
        assert_eq!(diagram.pairs[top as usize - 1], expected.iter().filter(|pair| pair.1.is_some()).count());
    });
}

fn assert_basins_and_field(case: &Prepared, ports: &Ports, cells: &Cells) {
    let top = cells.top_dimension();
    let (labels, maxima) = (column(&ports.segmentation, "AscendingManifold"), vertices(ports, top));
    assert_basins_are_connected(cells, &labels, &maxima, true);
    let mut merged = BTreeMap::new();
    assert!(
        owners(&case.ports, top).into_iter().zip(labels).all(|(old, new)| *merged.entry(old).or_insert(new) == new)
    );
    assert_eq!(simplified_values(ports), reduction::simplified_field(cells, &vertices(ports, 0), &maxima, true));
    crate::separatrices::checked_lines(ports, cells);
    assert_boundary_of_boundary_is_zero(&arc_map(ports));
}

#[test]
fn just_the_peaks_above_the_threshold_survive() {
    check_peaks(40, |case, cells, _| {
        let (top, values, spills) = (cells.top_dimension(), &cells.sample.values, spills(cells));
        for threshold in some_thresholds(cells) {
            let ports = case.simplify(&at(Threshold::Absolute(threshold.into()))).ports;
            let lasting =
                spills.iter().filter(|&(&peak, spill)| spill.is_none_or(|spill| values[peak] - spill > threshold));
            let expected =
                lasting.map(|(&peak, spill)| (peak, i64::from(values[peak] - spill.unwrap_or(cells.range()[0]))));
            let found = vertices(&ports, top).into_iter().zip(of_index(&ports, top, "Persistence"));
            assert_eq!(BTreeMap::from_iter(found), BTreeMap::from_iter(expected));
            assert_basins_and_field(case, &ports, cells);
            assert!(simplified_values(&ports).iter().zip(values).all(|(new, old)| (new - old).abs() <= threshold));
        }
    });
}

#[test]
fn a_number_of_peaks_is_kept() {
    check_peaks(20, |case, cells, _| {
        let (values, spills) = (&cells.sample.values, spills(cells));
        let mut ranked = Vec::from_iter(
            spills
                .iter()
                .map(|(&peak, spill)| (spill.map_or(i32::MAX, |spill| values[peak] - spill), values[peak], peak)),
        );
        ranked.sort_unstable_by(|a, b| b.cmp(a));
        for count in [0, 2, 5].into_iter().filter(|&count| ranked.get(count).is_some_and(|next| next.0 > 0)) {
            let ports = case.simplify(&at(Threshold::KeepMaxima(count))).ports;
            let kept = ranked.iter().take(count.max(spills.values().filter(|spill| spill.is_none()).count()));
            assert_eq!(BTreeSet::from_iter(vertices(&ports, cells.top_dimension())), kept.map(|peak| peak.2).collect());
            assert_basins_and_field(case, &ports, cells);
        }
    });
}

#[test]
fn cancellation_spares_every_peak_that_lasts() {
    check_peaks(20, |case, cells, _| {
        for threshold in some_thresholds(cells).into_iter().filter(|&threshold| threshold > 0) {
            let exact = at(Threshold::Absolute(threshold.into()));
            let paper = Simplification { method: Method::Cancellation(Cancellation::default()), ..exact };
            let [exact, paper] = [exact, paper].map(|settings| case.simplify(&settings).ports);
            let top = cells.top_dimension();
            assert!(vertices(&exact, top).iter().all(|peak| vertices(&paper, top).contains(peak)));
            assert!(
                owners(&paper, top)
                    .iter()
                    .zip(cells.points())
                    .all(|(owner, vertex)| owner.is_some() == vertex.is_some())
            );
            crate::separatrices::checked_lines(&paper, cells);
        }
    });
}

#[test]
fn both_methods_keep_as_many_extrema_as_are_asked_for() {
    check_peaks(20, |case, cells, _| {
        let (top, all) = (cells.top_dimension(), counts(&case.ports));
        let least = counts(&case.simplify(&at(Threshold::FractionOfRange(1.0))).ports);
        for method in [Method::Exact, Method::Cancellation(Cancellation::default())] {
            for count in [0, 3, 8].into_iter().filter(|_| top > 1) {
                for (index, threshold) in [(top, Threshold::KeepMaxima(count)), (0, Threshold::KeepMinima(count))] {
                    let ports = case.simplify(&Simplification { method, ..at(threshold) }).ports;
                    assert_eq!(
                        counts(&ports)[index],
                        count.clamp(least[index], all[index]),
                        "{method:?}, {threshold:?}"
                    );
                    let is_owned = owners(&ports, top).into_iter().map(|owner| owner.is_some());
                    assert!(is_owned.eq(cells.points().map(|vertex| vertex.is_some())), "{method:?}, {threshold:?}");
                }
            }
        }
    });
}
