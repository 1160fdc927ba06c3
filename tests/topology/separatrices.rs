//! The geometry of 1-separatrices, and the switches on outputs.

use std::collections::{BTreeMap, BTreeSet};

use thalweg::morse::{GradientMethod, Outputs, Ports};

use crate::case::*;
use crate::oracle::Cells;

/// Each line as cell ids, from its upper end down, once its arrays have been checked against its ends.
pub fn checked_lines(ports: &Ports, cells: &Cells) -> Vec<Vec<usize>> {
    let data = &ports.separatrices;
    let under = cells_under(data, cells);
    let places = BTreeSet::from_iter(data.points.bytes().chunks(24));
    if !(0..3).any(|axis| cells.sample.is_periodic(axis)) {
        assert_eq!(places.len(), under.len(), "lines share their points");
        assert_eq!(BTreeSet::from_iter(cells_of(data).concat()).len(), under.len(), "every point is on a line");
    }
    // The pieces of a line that is cut at seams have the same id, and each starts at the cell where the last ended.
    let (ids, mut lines, mut rows) = (column(&data.cell_data, "SeparatrixId"), Vec::<Vec<usize>>::new(), Vec::new());
    for (row, piece) in cells_of(data).iter().enumerate() {
        let mut piece = piece.iter().map(|&point| under[point]);
        match lines.last_mut().filter(|_| ids[row - row.min(1)] == ids[row]) {
            Some(line) => {
                assert_eq!(piece.next(), line.last().copied());
                line.extend(piece);
            }
            None => {
                lines.push(piece.collect());
                rows.push(row);
            }
        }
    }
    let of_lines = |name| {
        let all = column(&data.cell_data, name);
        Vec::from_iter(rows.iter().map(|&row| all[row]))
    };

    let expect = |lines: &[Vec<usize>], name: &'static str, value: &dyn Fn(usize, usize) -> i64| {
        let expected: Vec<i64> = lines.iter().map(|line| value(line[0], line[line.len() - 1])).collect();
        assert_eq!(of_lines(name), expected, "{name}");
    };
    expect(&lines, "SourceId", &|first, _| first as i64);
    expect(&lines, "DestinationId", &|_, last| last as i64);
    // A source is the upper end only of a line down to a minimum.
    lines.iter_mut().filter(|line| cells.dimension(line[line.len() - 1]) > 0).for_each(|line| line.reverse());
    expect(&lines, "SeparatrixType", &|_, lower| cells.dimension(lower) as i64);
    expect(&lines, "SeparatrixFunctionMinimum", &|upper, lower| cells.height(lower).min(cells.height(upper)).0.into());
    expect(&lines, "SeparatrixFunctionMaximum", &|upper, lower| cells.height(lower).max(cells.height(upper)).0.into());
    let on_boundary = |cell| i64::from(cells.boundary_planes(cell) > 0);
    expect(&lines, "NumberOfCriticalPointsOnBoundary", &|upper, lower| on_boundary(upper) + on_boundary(lower));
    let differences =
        lines.iter().map(|line| f64::from(cells.height(line[0]).0 - cells.height(line[line.len() - 1]).0).abs());
    assert!(rows.iter().map(|&row| doubles(&data.cell_data, "SeparatrixFunctionDifference")[row]).eq(differences));

    let mut paths = BTreeMap::<(usize, usize), u32>::new();
    for (line, count) in lines.iter().zip(of_lines("Multiplicity")) {
        *paths.entry((line[line.len() - 1], line[0])).or_default() += count as u32;
    }
    assert_eq!(
        paths,
        arc_map(ports).into_iter().map(|(ends, arc)| (ends, arc.0)).collect(),
        "lines stand for all paths"
    );
    lines
}

#[test]
fn each_is_an_unbroken_gradient_path_between_its_critical_points() {
    check(100, |Case { gradient, ports, .. }| {
        let lines = checked_lines(ports, &gradient.cells);
        assert_eq!(BTreeSet::from_iter(&lines).len(), lines.len(), "a path is drawn twice");
        for line in &lines {
            assert!(line.len() % 2 == 0 && gradient.is_critical(line[0]) && gradient.is_critical(line[line.len() - 1]));
            assert!(line.chunks(2).all(|step| gradient.cells.facets(step[0]).contains(&step[1])));
            assert!(line[1..].chunks_exact(2).all(|pair| gradient.partner_above(pair[0]) == Some(pair[1])));
        }
        if gradient.cells.top_dimension() == 3 {
            assert_eq!(lines.iter().filter(|line| gradient.cells.dimension(line[0]) == 2).count(), ports.arc_counts[1]);
        }
    });
}

/// Each line by its id: its type, its cells and the bytes of its row in each array.
fn lines_by_id(ports: &Ports, cells: &Cells) -> BTreeMap<i64, (i64, Vec<usize>, Vec<u8>)> {
    let data = &ports.separatrices;
    let (under, ids, types) =
        (cells_under(data, cells), column(&data.cell_data, "SeparatrixId"), column(&data.cell_data, "SeparatrixType"));
    let row = |n: usize| {
        data.cell_data
            .iter()
            .flat_map(move |array| array.bytes().chunks(array.scalar().width()).nth(n).unwrap().to_vec())
    };
    let describe = |(n, line): (usize, Vec<usize>)| {
        (ids[n], (types[n], line.iter().map(|&point| under[point]).collect(), row(n).collect()))
    };
    cells_of(data).into_iter().enumerate().map(describe).collect()
}

pub fn assert_switches_are_independent(cells: &Cells, ports: impl Fn(&Outputs) -> Ports) {
    let all = ports(&Outputs::default());
    for switches in 0..64 {
        let on = [0, 1, 2, 3, 4, 5].map(|bit| switches >> bit & 1 == 1);
        let some = ports(&Outputs {
            descending_separatrices: on[0],
            saddle_connectors: on[1],
            ascending_separatrices: on[2],
            descending_segmentation: on[3],
            ascending_segmentation: on[4],
            morse_smale_segmentation: on[5],
            ..Outputs::default()
        });
        assert_eq!((&some.critical_points, &some.arcs), (&all.critical_points, &all.arcs));
        let labels = all.segmentation.iter().zip(&on[3..]).filter_map(|(array, on)| on.then_some(array.clone()));
        assert_eq!(some.segmentation, Vec::from_iter(labels));
        let wanted = if cells.top_dimension() == 3 { [on[0], on[1], on[2]] } else { [on[0], on[2], false] };
        let mut lines = lines_by_id(&all, cells);
        lines.retain(|_, line| wanted[line.0 as usize]);
        assert_eq!(lines_by_id(&some, cells), lines);
    }
}

#[test]
fn no_switch_changes_another_output() {
    let device = device();
    for sample in [[8, 8, 8], [8, 1, 8]].map(|dims| Sample::noise(dims, 0, 3)) {
        let ports = |outputs: &Outputs| compute(&device, &sample.field(), GradientMethod::LowerStar, outputs).1;
        assert_switches_are_independent(&Cells::new(&sample), ports);
    }
}

#[test]
fn geometry_over_the_limit_is_left_out_with_its_size() {
    let sample = Sample::noise([12, 12, 12], 0, 4);
    let ports = |maximum_geometry_size| {
        let outputs = Outputs { maximum_geometry_size, ..Outputs::default() };
        compute(&device(), &sample.field(), GradientMethod::LowerStar, &outputs).1
    };
    let all = ports(u64::MAX);
    let steps = all.separatrices.cells.connectivity.tuples() as u64;
    assert_eq!(ports(steps), all);
    let limited = ports(steps - 1);
    assert_eq!((limited.separatrices.points.tuples(), limited.separatrices.cells.count()), (0, 0));
    assert_eq!((&limited.arcs, &limited.segmentation), (&all.arcs, &all.segmentation));
    assert!(all.warnings.is_empty() && limited.warnings.len() == 1);
    assert!(limited.warnings[0].contains(&format!("{steps} steps")) && limited.warnings[0].contains("Simplify"));
}
