//! Fields that break tools of this kind.

use thalweg::domain::{Field, Grid, Scalar};
use thalweg::jobs::{ComplexOptions, Engine};
use thalweg::morse::{GradientMethod, Outputs, Ports};

use crate::case::*;
use crate::oracle::{Gradient, supplement};

/// Everything but the values.
fn shape(ports: &Ports) -> impl PartialEq + std::fmt::Debug + use<> {
    (critical_cells(ports), arc_map(ports), ports.segmentation.clone(), ports.separatrices.cells.clone())
}

#[test]
fn a_constant_has_one_minimum() {
    for dims in [[7, 6, 5], [9, 9, 1], [9, 1, 9], [1, 9, 9], [9, 1, 1], [2, 2, 2], [1, 1, 1]] {
        let ports = ports_of(&Sample::from_fn(dims, |_| 3).field());
        assert_eq!(critical_cells(&ports), [0]);
        assert_eq!(column(&ports.critical_points.point_data, "ManifoldSize"), [dims.iter().product::<usize>() as i64]);
    }
}

#[test]
fn a_peak_is_found_in_every_dimension() {
    // Four corners, four sides and the peak; or two ends and the peak.
    let (square, line) = ([4, 4, 1, 0], [2, 1, 0, 0]);
    for (dims, expected) in
        [([9, 9, 1], square), ([9, 1, 9], square), ([1, 9, 9], square), ([9, 1, 1], line), ([1, 1, 9], line)]
    {
        let peak = Sample::from_fn(dims, |at| -at.iter().map(|&n| (n as i32 - 4).pow(2)).sum::<i32>());
        assert_eq!(counts(&ports_of(&peak.field())), expected, "{dims:?}");
    }
}

#[test]
fn negative_zero_ties_with_zero() {
    let (dims, signs) = ([6, 5, 4], Sample::noise([6, 5, 4], 2, 1).values);
    let singles: Vec<f32> = signs.iter().map(|&sign| if sign == 0 { 0.0 } else { -0.0 }).collect();
    let doubles: Vec<f64> = singles.iter().map(|&zero| zero.into()).collect();
    assert_eq!(critical_cells(&ports_of(&field_of(dims, &singles))), [0]);
    assert_eq!(critical_cells(&ports_of(&field_of(dims, &doubles))), [0]);
}

/// Six increasing values must give the complex of 0 to 5, and come out as they went in.
fn assert_ordered<T: Scalar + PartialEq + std::fmt::Debug>(ladder: [T; 6]) {
    let (sample, device) = (Sample::noise([7, 6, 5], 6, 2), device());
    let values: Vec<T> = sample.values.iter().map(|&rung| ladder[rung as usize]).collect();
    for method in METHODS {
        let ports = |field: &Field| compute(&device, field, method, &Outputs::default()).1;
        let typed = ports(&field_of(sample.dims, &values));
        assert_eq!(shape(&typed), shape(&ports(&sample.field())), "{ladder:?}");
        let arrays = &typed.critical_points.point_data;
        let expected: Vec<T> = column(arrays, "VertexId").iter().map(|&vertex| values[vertex as usize]).collect();
        assert_eq!(thalweg::output::find(arrays, "f").unwrap().values::<T>().unwrap(), expected);
        assert!(doubles(&typed.separatrices.cell_data, "SeparatrixFunctionDifference").iter().all(|&step| step >= 0.0));
    }
}

#[test]
fn values_are_compared_in_their_own_type() {
    macro_rules! integers {
        ($($type:ty),*) => {$(
            let middle = <$type>::MAX / 2 + <$type>::MIN / 2;
            assert_ordered([<$type>::MIN, <$type>::MIN + 1, middle, middle + 1, <$type>::MAX - 1, <$type>::MAX]);
        )*};
    }
    integers!(i8, u8, i16, u16, i32, u32, i64, u64);
    assert_ordered([0, 1, 2, 3, 4, 5].map(|n| (1i64 << 53) + n));
    assert_ordered([0.0, 1.0, 2.0, 3.0, 4.0, 5.0].map(|n| 1.0 + n * f64::EPSILON));
    assert_ordered([f32::NEG_INFINITY, f32::MIN, -1e-45, 0.0, 1e-45, f32::INFINITY]);
    assert_ordered([f64::NEG_INFINITY, -1.0, -5e-324, 5e-324, f64::MAX, f64::INFINITY]);
}

#[test]
fn impossible_sizes_are_refused() {
    let message = |dims| Grid::new(dims).unwrap_err().to_string();
    assert!(message([4, 0, 4]).contains("no points"));
    assert!(message([1_000_000; 3]).contains("1000000000000000000 points"));
    assert!(message([usize::MAX; 3]).starts_with("too large"));
    assert!(Field::new("f", Grid::new([2, 2, 2]).unwrap(), &[0u8; 7]).is_err());
}

#[test]
fn an_input_named_like_an_output_is_kept_beside_it() {
    let sample = Sample::random(4);
    let ports = ports_of(&Field::new("CellId", Grid::new(sample.dims).unwrap(), &sample.values).unwrap());
    let plain = ports_of(&sample.field());
    assert_eq!(critical_cells(&ports), critical_cells(&plain));
    assert_eq!(
        column(&ports.critical_points.point_data, "CellId_Input"),
        column(&plain.critical_points.point_data, "f")
    );
}

/// A valley that winds along every other row, falling all the way, with a pit at its upper end.
fn serpentine(size: usize, depth: usize) -> Sample {
    let top = (size * size) as i32;
    Sample::from_fn([size, size, depth], |[x, y, _]| {
        let along = if y / 2 % 2 == 0 { x } else { size - 1 - x };
        match (x, y) {
            (0, 0) => 0,
            _ if y % 2 == 0 || along == size - 1 => top - (y / 2 * (size + 1) + along + y % 2) as i32,
            _ => 2 * top - along as i32,
        }
    })
}

fn polls_and_ports(sample: &Sample) -> (usize, Ports) {
    let mut polls = 0;
    let mut monitor = |_, _: &str| {
        polls += 1;
        true
    };
    let options = ComplexOptions { device: choice(), ..ComplexOptions::default() };
    let ports = Engine::default().complex(&sample.field(), &options, &mut monitor).unwrap().ports;
    (polls, ports)
}

/// Every loop of launches polls the monitor, so few polls mean few launches.
#[test]
fn a_path_of_a_million_steps_takes_few_launches() {
    let valley = serpentine(1415, 1);
    let (polls, ports) = polls_and_ports(&valley);
    assert_eq!(counts(&ports), [2, 1, 0, 0]);
    assert!(ports.separatrices.cells.connectivity.tuples() > 2_000_000 && polls < 100, "{polls} polls");
    assert_eq!(column(&ports.segmentation, "DescendingManifold")[2], 1);
}

#[test]
fn a_saddle_connector_of_a_million_steps_takes_few_launches() {
    // A ridge in a bowl, at mid height in a slab: the paths from its pass to its summit stay in that plane.
    let (size, valley) = (1415, serpentine(1415, 1));
    let ridge = Sample::from_fn([size + 2, size + 2, 2], |[x, y, z]| {
        let is_inside = (1..=size).contains(&x) && (1..=size).contains(&y);
        let height = if is_inside { -valley.values[x - 1 + size * (y - 1)] } else { -3 * (size * size) as i32 };
        if z == 0 { height } else { 1 }
    });
    let (polls, ports) = polls_and_ports(&ridge);
    let (lines, types) = (cells_of(&ports.separatrices), column(&ports.separatrices.cell_data, "SeparatrixType"));
    let longest = lines.iter().zip(types).filter(|(_, kind)| *kind == 1).map(|(line, _)| line.len()).max();
    assert!(longest.unwrap() > 2_000_000 && polls < 2000, "{longest:?} cells, {polls} polls");
    assert_boundary_of_boundary_is_zero(&arc_map(&ports));
}

/// A tile that repeats up a slope. With some seeds, paths split and rejoin in every period.
fn braid(seed: u64, periods: usize) -> Sample {
    let tile = Sample::noise([4, 4, 4], 0, seed).values;
    Sample::from_fn([4, 4, 4 * periods], |[x, y, z]| tile[x + 4 * y + 16 * (z % 4)] + 8 * z as i32)
}

#[test]
fn path_counts_past_64_bits_saturate_and_keep_their_parity() {
    let (mut odd, mut even) = (0, 0);
    for (seed, periods) in [(19013, 32), (15306, 46), (17412, 46)] {
        let Case { gradient, ports, .. } = Case::new(&device(), &braid(seed, periods), GradientMethod::LowerStar);
        let exact = supplement::path_counts(&gradient);
        let huge = exact.values().filter(|&&paths| paths > 1 << 64);
        huge.for_each(|paths| *(if paths % 2 == 1 { &mut odd } else { &mut even }) += 1);
        let mut arcs = arc_map(&ports);
        assert_boundary_of_boundary_is_zero(&arcs);
        arcs.retain(|&(lower, _), _| gradient.cells.dimension(lower) == 1);
        assert_eq!(arcs, Gradient::saturated(exact));
    }
    assert!(odd > 0 && even > 0, "{odd} odd and {even} even counts are large enough");
}
