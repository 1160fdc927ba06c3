//! The gradient, critical points, arcs and labels.

use std::collections::BTreeSet;

use thalweg::device::Device;
use thalweg::morse::Outputs;

use crate::case::*;
use crate::oracle::{Gradient, supplement, two_pass};

#[test]
fn the_gradient_is_an_acyclic_matching_within_lower_stars() {
    check(60, |Case { gradient, .. }| {
        let cells = &gradient.cells;
        for cell in cells.all().filter(|&cell| !gradient.is_critical(cell)) {
            let partner = gradient.partners[cell];
            assert_eq!(gradient.partners[partner], cell);
            assert!(cells.facets(cell).contains(&partner) || cells.cofacets(cell).contains(&partner));
            assert_eq!(cells.height(cell), cells.height(partner));
        }
        assert!(gradient.is_acyclic());
    });
}

#[test]
fn lower_star_pairs_each_vertex_with_its_lowest_neighbour() {
    check(40, |Case { method, gradient, .. }| {
        let cells = &gradient.cells;
        for vertex in cells.of_dimension(0).filter(|_| *method == Pairing::LowerStar) {
            let far_end = |cell| cells.height(if cell == vertex { vertex } else { cells.opposite(cell, vertex) });
            let lowest = cells.cofacets(vertex).into_iter().chain([vertex]).map(far_end).min();
            assert_eq!(Some(far_end(gradient.partners[vertex])), lowest);
        }
    });
}

/// No gradient that keeps to lower stars can have fewer.
#[test]
fn no_two_critical_cells_of_one_lower_star_cancel() {
    check(100, |Case { method, gradient, ports }| {
        let cells = &gradient.cells;
        let cancels = |&(lower, upper): &(usize, usize)| cells.height(lower) == cells.height(upper);
        assert!(*method == Pairing::TwoPass || !crate::simplified::pairs_of(ports, cells).iter().any(cancels));
    });
}

#[test]
fn steering_keeps_the_critical_points_of_each_lower_star() {
    let (device, mut steered) = (device(), 0);
    for sample in (0..30).flat_map(|seed| [Sample::irregular(seed), Sample::landscape(seed)]) {
        let [plain, found] = [Pairing::LowerStar, Pairing::Steered].map(|it| Case::new(&device, &sample, it));
        let [before, after] = [&plain, &found].map(|case| {
            let [indices, vertices] =
                ["CellDimension", "VertexId"].map(|it| column(&case.ports.critical_points.point_data, it));
            let mut points = Vec::from_iter(indices.into_iter().zip(vertices));
            points.sort_unstable();
            points
        });
        assert!(before == after && found.gradient.is_acyclic());
        steered += plain.gradient.partners.iter().zip(&found.gradient.partners).filter(|(a, b)| a != b).count();
    }
    assert!(steered > 100_000, "the fields are too tame: {steered}");
}

#[test]
fn two_pass_equals_the_plain_passes() {
    check(24, |case| {
        // Both neighbours along a periodic axis of two points are the same, and the paper does not order them.
        if case.method == Pairing::TwoPass && !case.gradient.cells.size.contains(&4) {
            assert_eq!(case.gradient.partners, two_pass::partners(&case.gradient.cells));
        }
    });
}

#[test]
fn critical_points_describe_the_unpaired_cells_in_order() {
    check(60, |Case { gradient, ports, .. }| {
        let (cells, expected) =
            (&gradient.cells, (0..4).flat_map(|index| gradient.critical(index)).collect::<Vec<_>>());
        assert_eq!(critical_cells(ports), expected);
        assert_eq!(cells_under(&ports.critical_points, cells), expected);
        let expect = |name: &str, value: &dyn Fn(usize) -> i64| {
            let expected: Vec<i64> = expected.iter().map(|&cell| value(cell)).collect();
            assert_eq!(column(&ports.critical_points.point_data, name), expected, "{name}");
        };
        expect("CellDimension", &|cell| cells.dimension(cell) as i64);
        expect("VertexId", &|cell| cells.height(cell).1 as i64);
        expect("f", &|cell| cells.height(cell).0.into());
        expect("IsOnBoundary", &|cell| (cells.boundary_planes(cell) > 0).into());
        assert_eq!(alternating_sum(counts(ports)), cells.euler_characteristic());
    });
}

#[test]
fn arcs_equal_path_enumeration() {
    let mut multiple_connectors = 0;
    check(150, |Case { gradient, ports, .. }| {
        let arcs = arc_map(ports);
        assert_eq!(arcs, Gradient::saturated(gradient.enumerate_paths()));
        assert_boundary_of_boundary_is_zero(&arcs);
        let (ids, cells) = (critical_cells(ports), &gradient.cells);
        let types: Vec<i64> = cells_of(&ports.arcs).iter().map(|ends| cells.dimension(ids[ends[0]]) as i64).collect();
        assert_eq!(column(&ports.arcs.cell_data, "SeparatrixType"), types);
        assert_eq!(ports.arc_counts, [0, 1, 2].map(|index| types.iter().filter(|&&other| other == index).count()));
        multiple_connectors += arcs.iter().filter(|(ends, arc)| cells.dimension(ends.0) == 1 && arc.0 > 2).count();
    });
    assert!(multiple_connectors > 20, "the fields are too tame: {multiple_connectors}");
}

#[test]
fn saddle_arcs_equal_the_supplements_algorithms() {
    check(150, |Case { gradient, ports, .. }| {
        let mut arcs = arc_map(ports);
        arcs.retain(|&(lower, _), _| gradient.cells.dimension(lower) == 1);
        assert_eq!(arcs, Gradient::saturated(supplement::path_counts(gradient)));
    });
}

#[test]
fn labels_follow_the_gradient() {
    check(60, |Case { gradient, ports, .. }| {
        let (cells, top) = (&gradient.cells, gradient.cells.top_dimension());
        let (minima, maxima) = (gradient.critical(0), gradient.critical(top));
        let rank = |list: &[usize], cell: usize| list.binary_search(&cell).map_or(-1, |rank| rank as i64);
        let labels = |vertex| {
            let maximum = gradient.highest_top_cell(vertex).and_then(|top| gradient.maximum_of(top));
            (rank(&minima, gradient.minimum_of(vertex)), maximum.map_or(-1, |cell| rank(&maxima, cell)))
        };
        let pairs: Vec<(i64, i64)> = cells.points().map(|vertex| vertex.map_or((-1, -1), labels)).collect();
        let (descending, ascending): (Vec<i64>, Vec<i64>) = pairs.iter().copied().unzip();
        assert_eq!(column(&ports.segmentation, "DescendingManifold"), descending);
        assert_eq!(column(&ports.segmentation, "AscendingManifold"), ascending);
        let distinct = Vec::from_iter(BTreeSet::from_iter(pairs.iter().filter(|pair| pair.0 >= 0)));
        let dense: Vec<i64> =
            pairs.iter().map(|pair| distinct.binary_search(&pair).map_or(-1, |id| id as i64)).collect();
        assert_eq!(column(&ports.segmentation, "MorseSmaleManifold"), dense);

        let manifold = |cell| {
            let (list, labels) =
                if cells.dimension(cell) == 0 { (&minima, &descending) } else { (&maxima, &ascending) };
            let id = rank(list, cell);
            (id, labels.iter().filter(|&&label| id >= 0 && label == id).count() as i64)
        };
        let (ids, sizes): (Vec<i64>, Vec<i64>) = critical_cells(ports).into_iter().map(manifold).unzip();
        assert_eq!(column(&ports.critical_points.point_data, "ManifoldId"), ids);
        assert_eq!(column(&ports.critical_points.point_data, "ManifoldSize"), sizes);
    });
}

#[test]
fn mirroring_and_transposing_a_field_without_ties_does_so_to_the_complex() {
    const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let device = device();
    for symmetry in 1..48 * 2 {
        let (order, flips) = (ORDERS[symmetry / 8 % 6], symmetry % 8);
        // Where a point of the moved grid, of this size, came from.
        let source = |at: [usize; 3], size: [usize; 3]| {
            let mut from = [0; 3];
            (0..3).for_each(|axis| {
                from[order[axis]] = if flips >> axis & 1 == 1 { size[axis] - 1 - at[axis] } else { at[axis] }
            });
            from
        };
        let hills = || Sample::hills([19, 8, 7], symmetry as u64);
        let sample = if symmetry >= 48 { hills() } else { Sample::random(2 * symmetry as u64) };
        let ([nx, ny, _], dims) = (sample.dims, order.map(|axis| sample.dims[axis]));
        let source_vertex = Sample::from_fn(dims, |at| {
            let [x, y, z] = source(at, dims);
            (x + nx * (y + ny * z)) as i32
        });
        let values = source_vertex.values.iter().map(|&vertex| sample.values[vertex as usize]).collect();
        let moved = Sample { values, ..source_vertex.clone() };

        for method in GRADIENTS {
            let (before, after) = (Case::new(&device, &sample, method), Case::new(&device, &moved, method));
            let (old, new) = (&before.gradient.cells, &after.gradient.cells);
            let back = |cell: usize| old.id(source(new.at(cell), new.size));
            assert!(new.all().all(|cell| back(after.gradient.partners[cell]) == before.gradient.partners[back(cell)]));
            let arcs: ArcMap =
                arc_map(&after.ports).into_iter().map(|((a, b), arc)| ((back(a), back(b)), arc)).collect();
            assert_eq!(arcs, arc_map(&before.ports));
            for (name, index) in [("DescendingManifold", 0), ("AscendingManifold", old.top_dimension())] {
                let extrema = |case: &Case| -> Vec<Option<usize>> {
                    let cells = case.gradient.critical(index);
                    column(&case.ports.segmentation, name)
                        .iter()
                        .map(|&label| cells.get(label as usize).copied())
                        .collect()
                };
                let (old_extrema, vertices) = (extrema(&before), source_vertex.values.iter());
                assert!(
                    extrema(&after)
                        .iter()
                        .zip(vertices)
                        .all(|(cell, &from)| cell.map(back) == old_extrema[from as usize])
                );
            }
        }
    }
}

#[test]
fn any_device_and_thread_count_gives_the_same_bytes() {
    for (levels, method) in [0, 3].into_iter().flat_map(|levels| GRADIENTS.map(|method| (levels, method))) {
        let sample = Sample::noise([41, 37, 29], levels, 7);
        let ports = |device: Device| compute(&device, &sample.field(), method, &Outputs::default()).1;
        let expected = ports(Device::cpu(1).unwrap());
        assert_eq!(ports(Device::cpu(8).unwrap()), expected);
        assert_eq!(ports(device()), expected);
    }
}

/// Few and small enough for compute-sanitizer, yet through every kernel.
#[test]
fn small_cases_equal_the_cpu() {
    let (device, cpu) = (device(), Device::cpu(1).unwrap());
    for (dims, method) in
        [[13, 9, 7], [9, 1, 8], [1, 1, 1]].into_iter().flat_map(|dims| GRADIENTS.map(|method| (dims, method)))
    {
        let values: Vec<f32> = Sample::noise(dims, 50, 1).values.iter().map(|&value| value as f32).collect();
        let coordinates = Vec::from_iter((0..3 * values.len()).map(|n| (n as f64).sqrt()));
        let field = field_of(dims, &values).bent(&coordinates).unwrap();
        let ports = |device| compute(device, &field, method, &Outputs::default()).1;
        assert_eq!(ports(&device), ports(&cpu));
    }
}
