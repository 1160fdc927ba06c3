//! Persistence pairs, the diagram, and the exact method.

use std::collections::BTreeSet;

use thalweg::device::Device;
use thalweg::morse::{GradientMethod, Outputs};
use thalweg::output::find;
use thalweg::persistence::{PairKinds, Simplification, Threshold};

use crate::case::*;
use crate::oracle::{Cells, reduction};
use crate::simplified::*;

#[test]
fn pairs_equal_the_textbook_reduction_of_the_complex() {
    check_prepared(150, |case, cells| assert_eq!(case.pairs(), pairs_of(&case.ports, cells)));
}

#[test]
fn the_diagram_is_that_of_all_cells() {
    check_prepared(40, |case, cells| {
        let all = reduction::pairs(cells, &Vec::from_iter(cells.all()), |cell| cells.facets(cell));
        let describe = |&pair: &(usize, usize)| {
            [cells.dimension(pair.0) as i64, cells.height(pair.0).0.into(), gap(cells, pair).into(), 1]
        };
        let finite: Vec<[i64; 4]> = all.iter().map(describe).filter(|line| line[2] > 0).collect();
        let paired = BTreeSet::from_iter(all.iter().flat_map(|pair| [pair.0, pair.1]));
        let essential = cells.all().filter(|cell| !paired.contains(cell)).map(|cell| {
            let birth = cells.height(cell).0;
            [cells.dimension(cell) as i64, birth.into(), (cells.range()[1] - birth).into(), 0]
        });
        let mut expected = [finite.clone(), essential.collect()].concat();

        let diagram = case.diagram();
        let arrays = &diagram.lines.cell_data;
        let columns = [
            column(arrays, "PairType"),
            column(arrays, "Birth"),
            column(arrays, "Persistence"),
            column(arrays, "IsFinite"),
        ];
        let mut found: Vec<[i64; 4]> =
            (0..columns[0].len()).map(|n| [0, 1, 2, 3].map(|which| columns[which][n])).collect();
        let ends = found
            .iter()
            .flat_map(|&[_, birth, gap, _]| [birth, birth, 0, birth, birth + gap, 0].map(|value| value as f64));
        assert_eq!(diagram.lines.points.values::<f64>().unwrap(), Vec::from_iter(ends));
        found.sort_unstable();
        expected.sort_unstable();
        assert_eq!(found, expected);

        let of_type = |kind: i64| finite.iter().filter(move |line| line[0] == kind).map(|line| line[2]);
        assert_eq!(diagram.pairs, [0, 1, 2].map(|kind| of_type(kind).count()));
        assert_eq!(diagram.total_persistence, [0, 1, 2].map(|kind| of_type(kind).sum::<i64>() as f64));
        let thresholds = Vec::from_iter(BTreeSet::from_iter(finite.iter().map(|line| line[2]).chain([0])));
        assert_eq!(column(&diagram.curve, "bin_extents"), thresholds);
        for (name, kinds) in
            [("NumberOfPairs", 0..3), ("PairsOfType0", 0..1), ("PairsOfType1", 1..2), ("PairsOfType2", 2..3)]
        {
            let left = |&threshold: &i64| kinds.clone().flat_map(of_type).filter(|&gap| gap > threshold).count() as i64;
            assert_eq!(column(&diagram.curve, name), Vec::from_iter(thresholds.iter().map(left)));
        }
    });
}

#[test]
fn what_is_left_is_a_complex_with_exactly_the_remaining_pairs() {
    check_prepared(70, |case, cells| {
        for threshold in some_thresholds(cells) {
            let simplified = case.simplify(&at(Threshold::Absolute(threshold.into())));
            let mut remaining = case.pairs();
            remaining.retain(|&pair| gap(cells, pair) > threshold);
            assert_eq!(pairs_of(&simplified.ports, cells), remaining);
            let essential = critical_cells(&case.ports).len() - 2 * case.pairs().len();
            assert_eq!(critical_cells(&simplified.ports).len(), 2 * remaining.len() + essential);
            assert_invariants(&case.ports, &simplified, cells);

            let moves = simplified_values(&simplified.ports)
                .iter()
                .zip(&cells.sample.values)
                .map(|(new, old)| (new - old).abs());
            assert!(moves.max().unwrap() <= threshold);
            let (ids, persistence) = (
                critical_cells(&simplified.ports),
                column(&simplified.ports.critical_points.point_data, "Persistence"),
            );
            for (cell, persistence) in ids.into_iter().zip(persistence) {
                let pair = remaining.iter().find(|pair| pair.0 == cell || pair.1 == cell);
                let is_maximum = cells.dimension(cell) == cells.top_dimension().max(1);
                let to_the_end = (cells.range()[usize::from(!is_maximum)] - cells.height(cell).0).abs();
                assert_eq!(persistence, pair.map_or(to_the_end, |&pair| gap(cells, pair)).into());
            }
        }
    });
}

#[test]
fn each_kind_of_pair_has_its_switch() {
    check_prepared(20, |case, cells| {
        let threshold = *some_thresholds(cells).iter().nth_back(1).unwrap_or(&0);
        for switches in 0..7 {
            let kinds = PairKinds { minimum: switches & 1 > 0, saddle: switches & 2 > 0, maximum: switches & 4 > 0 };
            let simplified = case.simplify(&Simplification { kinds, ..at(Threshold::Absolute(threshold.into())) });
            let mut remaining = case.pairs();
            remaining.retain(|&pair| {
                let (has_minimum, has_maximum) =
                    (cells.dimension(pair.0) == 0, cells.dimension(pair.1) == cells.top_dimension());
                let is_off = (has_minimum && !kinds.minimum) || (has_maximum && !kinds.maximum);
                is_off || (!has_minimum && !has_maximum && !kinds.saddle) || gap(cells, pair) > threshold
            });
            assert_eq!(pairs_of(&simplified.ports, cells), remaining);
            assert_invariants(&case.ports, &simplified, cells);
        }
    });
}

#[test]
fn a_number_of_extrema_is_kept_and_the_younger_goes_first() {
    check_prepared(40, |case, cells| {
        let top = cells.top_dimension();
        for (count, index) in [0, 1, 3, 1000].into_iter().flat_map(|count| [(count, 0), (count, top)]) {
            let threshold = if index == 0 { Threshold::KeepMinima(count) } else { Threshold::KeepMaxima(count) };
            let simplified = case.simplify(&at(threshold));
            let before = counts(&case.ports)[index];

            let is_counted =
                |pair: &(usize, usize)| [pair.0, pair.1].iter().any(|&cell| cells.dimension(cell) == index);
            let (mut counted, mut others): (Vec<_>, Vec<_>) = case.pairs().into_iter().partition(is_counted);
            assert_eq!(simplified.critical[index], count.max(before - counted.len()).min(before));
            counted.sort_by(|a, b| {
                let minimum_younger = cells.height(b.0).cmp(&cells.height(a.0));
                let maximum_younger = (cells.height(a.1), a.1).cmp(&(cells.height(b.1), b.1));
                gap(cells, *a).cmp(&gap(cells, *b)).then(if cells.dimension(a.0) == 0 {
                    minimum_younger
                } else {
                    maximum_younger
                })
            });
            let last = counted.drain(..before - simplified.critical[index]).next_back();
            others.retain(|&pair| last.is_none_or(|last| gap(cells, pair) > gap(cells, last)));
            assert_eq!(pairs_of(&simplified.ports, cells), counted.into_iter().chain(others).collect());
            assert_invariants(&case.ports, &simplified, cells);
        }
    });
}

#[test]
fn thresholds_at_each_persistence_and_its_neighbours_match_the_diagram() {
    let (device, dims) = (device(), [6, 5, 5]);
    let values: Vec<f64> =
        Sample::noise(dims, 40, 5).values.iter().map(|&value| f64::from(value).sqrt() - 3.0).collect();
    let case = Prepared::new(&device, field_of(dims, &values), GradientMethod::LowerStar);
    let diagram = case.diagram();
    let all = doubles(&diagram.lines.cell_data, "Persistence").iter().zip(column(&diagram.lines.cell_data, "IsFinite"));
    let finite: Vec<f64> = all.filter_map(|(&gap, is_finite)| (is_finite == 1).then_some(gap)).collect();
    assert!(finite.len() > 15);
    for threshold in
        finite.iter().flat_map(|gap| [gap.next_down(), *gap, gap.next_up()]).chain([0.0, -0.0, 1e300, f64::INFINITY])
    {
        let left: usize = case.simplify(&at(Threshold::Absolute(threshold))).critical.iter().sum();
        assert_eq!(left, 1 + 2 * finite.iter().filter(|&&gap| gap > threshold).count());
    }
    for bad in [-1.0, f64::NAN] {
        let error = case.try_simplify(&at(Threshold::FractionOfRange(bad)), &Outputs::default()).unwrap_err();
        assert!(error.to_string().contains("must be 0 or more"));
    }
}

#[test]
fn persistence_is_exact_for_wide_integers() {
    let (device, big) = (device(), 1i64 << 53);
    let values = [i64::MIN, big + 1, 0, i64::MAX, i64::MIN + 1];
    let case = Prepared::new(&device, field_of([5, 1, 1], &values), GradientMethod::LowerStar);
    let persistence = find(&case.diagram().lines.cell_data, "Persistence").unwrap().clone();
    assert_eq!(persistence.values::<u64>().unwrap(), [u64::MAX, big as u64 + 1, u64::MAX - 1]);
    let minima = |threshold| case.simplify(&at(threshold)).critical[0];
    assert_eq!([big, big + 2].map(|size| minima(Threshold::Absolute(size as f64))), [3, 2]);
    assert_eq!(minima(Threshold::FractionOfRange(1.0)), 1);
}

#[test]
fn infinities_are_values_but_no_part_of_the_range() {
    let (device, top) = (device(), f32::INFINITY);
    let values = [-top, 10.0, 9.0, 10.0, 0.0, top, 2.0, top, top];
    let case = Prepared::new(&device, field_of([9, 1, 1], &values), GradientMethod::LowerStar);
    let lines = case.diagram().lines;
    assert_eq!(doubles(&lines.cell_data, "Persistence"), [f64::INFINITY, 1.0, 10.0, f64::INFINITY]);
    assert!(lines.points.values::<f64>().unwrap().iter().all(|coordinate| (0.0..=10.0).contains(coordinate)));
    let minima = |fraction| case.simplify(&at(Threshold::FractionOfRange(fraction))).critical[0];
    assert_eq!([0.0, 0.09, 0.1, 1.0, 1e30, f64::INFINITY].map(minima), [4, 4, 3, 2, 2, 1]);

    let values = [top; 8];
    let flat = Prepared::new(&device, field_of([2, 2, 2], &values), GradientMethod::TwoPass);
    assert_eq!(doubles(&flat.diagram().lines.cell_data, "Persistence"), [0.0]);
    assert_eq!(flat.simplify(&Simplification::default()).critical, [1, 0, 0, 0]);
}

#[test]
fn doubles_that_differ_only_in_their_low_or_high_bits_pair_alike() {
    let (device, sample) = (device(), Sample::noise([8, 7, 6], 30, 2));
    let expected = Prepared::new(&device, sample.field(), GradientMethod::LowerStar).pairs();
    for scale in [|n: i32| 1.0 + f64::from(n) * f64::EPSILON, |n: i32| -(2f64.powi(-n))] {
        let values: Vec<f64> = sample.values.iter().copied().map(scale).collect();
        assert_eq!(Prepared::new(&device, field_of(sample.dims, &values), GradientMethod::LowerStar).pairs(), expected);
    }
}

#[test]
fn a_forest_as_deep_as_the_field_is_long_takes_few_launches() {
    // An oscillation that dies away, or grows: each pair is nested in the next.
    for is_growing in [false, true] {
        let count = 200_001;
        let sample = Sample::from_fn([count, 1, 1], |[x, ..]| {
            (if is_growing { x + 1 } else { count - x }) as i32 * [-1, 1][x % 2]
        });
        let options = thalweg::jobs::SimplifyOptions {
            complex: thalweg::jobs::ComplexOptions { device: choice(), ..Default::default() },
            simplification: at(Threshold::KeepMinima(2)),
        };
        let mut polls = 0;
        let mut monitor = |_, _: &str| {
            polls += 1;
            true
        };
        let result = thalweg::jobs::Engine::default().simplify(&sample.field(), None, &options, &mut monitor).unwrap();
        assert!(result.summary.critical == [2, 1, 0, 0] && polls < 100, "{polls} polls");
    }
}

#[test]
fn smoothing_shortens_lines_and_keeps_their_ends() {
    let (device, sample) = (device(), Sample::noise([12, 11, 10], 0, 6));
    let case = Prepared::new(&device, sample.field(), GradientMethod::LowerStar);
    let lines = |smoothing| {
        case.simplify(&Simplification { smoothing, ..at(Threshold::FractionOfRange(0.4)) }).ports.separatrices
    };
    let (rough, mut longest) = (lines(0), f64::INFINITY);
    let ends: BTreeSet<usize> = cells_of(&rough).iter().flat_map(|line| [line[0], line[line.len() - 1]]).collect();
    for smooth in [0, 1, 5, 50].map(lines) {
        assert_eq!((&smooth.cells, &smooth.cell_data), (&rough.cells, &rough.cell_data));
        let [old, new] = [&rough, &smooth].map(|data| data.points.values::<f64>().unwrap().as_chunks::<3>().0);
        assert!(ends.iter().all(|&point| old[point] == new[point]));
        let distance =
            |step: &[usize]| (0..3).map(|axis| (new[step[0]][axis] - new[step[1]][axis]).powi(2)).sum::<f64>().sqrt();
        let length: f64 = cells_of(&smooth).iter().flat_map(|line| line.windows(2).map(distance)).sum();
        assert!(length < longest);
        longest = length;
    }
}

#[test]
fn no_switch_changes_another_simplified_output() {
    let (device, sample) = (device(), Sample::noise([8, 8, 8], 0, 3));
    let case = Prepared::new(&device, sample.field(), GradientMethod::LowerStar);
    let settings = Simplification { field: false, ..at(Threshold::FractionOfRange(0.2)) };
    crate::separatrices::assert_switches_are_independent(&Cells::new(&sample), |outputs| {
        case.try_simplify(&settings, outputs).unwrap().ports
    });
}

fn assert_same_on_all_devices(dims: [usize; 3]) {
    let values: Vec<f64> = Sample::noise(dims, 50, 1).values.iter().map(|&value| f64::from(value) / 7.0).collect();
    let results = |device: Device| {
        let case = Prepared::new(&device, field_of(dims, &values), GradientMethod::TwoPass);
        (case.diagram(), case.simplify(&Simplification { smoothing: 3, ..at(Threshold::FractionOfRange(0.3)) }))
    };
    let expected = results(Device::cpu(1).unwrap());
    assert_eq!(results(Device::cpu(8).unwrap()), expected);
    assert_eq!(results(device()), expected);
}

#[test]
fn any_device_and_thread_count_gives_the_same_bytes() {
    assert_same_on_all_devices([41, 37, 29]);
    assert_same_on_all_devices([300, 1, 200]);
}

#[test]
fn small_cases_equal_the_cpu() {
    [[13, 9, 7], [9, 1, 8], [1, 1, 1]].into_iter().for_each(assert_same_on_all_devices);
}
