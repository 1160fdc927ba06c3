//! Persistence Watershed against a flood of the vertices, and against its invariants.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use thalweg::domain::Scalar;
use thalweg::filters::{Results, Session};
use thalweg::progress::Unwatched;

use crate::case::*;
use crate::filters::*;
use crate::oracle::Cells;

const FILTER: &str = "PersistenceWatershed";
const VALLEYS: (&str, f64) = ("Objects", 1.0);
/// The arrays that do not hold values, and those that do.
const SHAPES: [&str; 4] = [
    "RegionId RegionColor",
    "Points Persistence PointCount Volume SurfaceArea Centroid Bounds TouchesBorder",
    "Points RegionA RegionB Area PassPoint Length",
    "Points ParentId Volume",
];
const VALUES: [&str; 4] = ["RegionId", "Value Integral Mean", "PassValue", "Birth Death"];

/// For each vertex below the `background`, its neighbours that are too.
fn graph_of(sample: &Sample, background: i32) -> BTreeMap<usize, Vec<usize>> {
    let (cells, is_in) = (Cells::new(sample), |vertex: &usize| sample.values[*vertex] < background);
    let vertices = cells.points().enumerate().filter_map(|(vertex, cell)| cell.map(|_| vertex)).filter(is_in);
    vertices.map(|vertex| (vertex, cells.neighbours(vertex, false).into_iter().filter(is_in).collect())).collect()
}

/// The birth and the death of each valley that lasts longer than the `threshold`.
fn flood(values: &[i32], graph: &BTreeMap<usize, Vec<usize>>, threshold: i64) -> Vec<(i64, Option<i64>)> {
    let (mut order, mut lakes, mut pairs) = (Vec::from_iter(graph.keys().copied()), BTreeMap::new(), Vec::new());
    order.sort_by_key(|&vertex| values[vertex]);
    let root = |lakes: &BTreeMap<usize, usize>, vertex| {
        std::iter::successors(Some(vertex), |at| Some(lakes[at]).filter(|above| above != at)).last().unwrap()
    };
    for vertex in order {
        let wet = graph[&vertex].iter().filter(|&other| lakes.contains_key(other));
        let roots = BTreeSet::from_iter(wet.map(|&other| root(&lakes, other)).map(|root| (values[root], root)));
        let eldest = roots.first().map_or(vertex, |root| root.1);
        lakes.insert(vertex, eldest);
        for &(birth, root) in roots.iter().skip(1) {
            lakes.insert(root, eldest);
            pairs.push((i64::from(birth), Some(i64::from(values[vertex]))));
        }
    }
    pairs.retain(|&(birth, death)| death.unwrap() - birth > threshold);
    pairs.extend(lakes.iter().filter(|(at, above)| at == above).map(|(&at, _)| (i64::from(values[at]), None)));
    pairs.sort_unstable();
    pairs
}

/// The number of connected parts of each region.
fn parts_of(labels: &[i64], graph: &BTreeMap<usize, Vec<usize>>) -> BTreeMap<i64, usize> {
    let (mut seen, mut parts) = (BTreeSet::new(), BTreeMap::new());
    for &start in graph.keys().filter(|&&start| labels[start] >= 0) {
        *parts.entry(labels[start]).or_default() += usize::from(!seen.contains(&start));
        let mut stack = vec![start];
        while let Some(vertex) = stack.pop() {
            stack.extend(graph[&vertex].iter().filter(|&&other| labels[other] == labels[start] && seen.insert(other)));
        }
        seen.insert(start);
    }
    parts
}

fn assert_tables_fit_the_labels(results: &Results, values: &[i32], graph: &BTreeMap<usize, Vec<usize>>) {
    let labels = whole(results, 0, "RegionId");
    let (mut members, mut passes) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
    for (&vertex, neighbours) in graph.iter().filter(|&(&vertex, _)| labels[vertex] >= 0) {
        members.entry(labels[vertex]).or_default().push(i64::from(values[vertex]));
        for &other in neighbours.iter().filter(|&&other| labels[other] > labels[vertex]) {
            let pass = passes.entry((labels[vertex], labels[other])).or_insert(i64::MAX);
            *pass = i64::from(values[vertex].max(values[other])).min(*pass);
        }
    }
    assert_eq!(Vec::from_iter(members.keys().copied()), whole(results, 1, "RegionId"));
    assert_eq!(Vec::from_iter(members.values().map(|it| it.len() as i64)), whole(results, 1, "PointCount"));
    assert_eq!(Vec::from_iter(members.values().map(|it| *it.iter().min().unwrap())), whole(results, 1, "Value"));
    let pairs = whole(results, 2, "RegionA").into_iter().zip(whole(results, 2, "RegionB"));
    assert_eq!(Vec::from_iter(pairs.zip(whole(results, 2, "PassValue"))), Vec::from_iter(passes));
}

#[test]
fn regions_are_the_valleys_that_last_and_each_is_one_piece() {
    let session = &mut Session::with_threads(3);
    for (seed, sample) in domains(60) {
        let (threshold, values) = (threshold_of(&sample, seed), &sample.values);
        let background = if seed % 3 == 1 { values[values.len() / 2] } else { i32::MAX };
        let numbers = [VALLEYS, ABSOLUTE, ("Threshold", threshold as f64), ("Background", background.into())];
        let (results, graph) = (run(session, FILTER, &sample.field(), &numbers), graph_of(&sample, background));
        let deaths = whole(&results, 3, "Death").into_iter().zip(whole(&results, 3, "ParentId"));
        let deaths = deaths.map(|(death, parent)| (parent >= 0).then_some(death));
        let mut pairs = Vec::from_iter(whole(&results, 3, "Birth").into_iter().zip(deaths));
        pairs.sort_unstable();
        assert_eq!(pairs, flood(values, &graph, threshold));

        let labels = whole(&results, 0, "RegionId");
        assert!(labels.iter().enumerate().all(|(vertex, &label)| (label >= 0) == graph.contains_key(&vertex)));
        assert!(parts_of(&labels, &graph).values().all(|&parts| parts == 1));
        assert_tables_fit_the_labels(&results, values, &graph);
    }
}

#[test]
fn a_count_keeps_the_most_persistent() {
    let session = &mut Session::default();
    for (seed, sample) in domains(20) {
        let (count, all) = (seed as usize % 7, flood(&sample.values, &graph_of(&sample, i32::MAX), 0));
        let mut lives = Vec::from_iter(all.iter().filter_map(|&(birth, death)| Some(birth - death?)));
        lives.sort_unstable();
        lives.truncate(count.saturating_sub(all.len() - lives.len()));
        let results =
            run(session, FILTER, &sample.field(), &[VALLEYS, ("ThresholdMode", 3.0), ("Count", count as f64)]);
        let rows = whole(&results, 1, "Persistence").into_iter().zip(whole(&results, 3, "ParentId"));
        let mut found = Vec::from_iter(rows.filter(|&(_, parent)| parent >= 0).map(|(life, _)| -life));
        found.sort_unstable();
        assert_eq!(found, lives);
    }
}

#[test]
fn each_marker_keeps_its_points_and_floods_all_that_it_reaches() {
    let session = &mut Session::default();
    for (seed, sample) in domains(30) {
        let (mut rng, graph) = (Rng::with_seed(seed), graph_of(&sample, i32::MAX));
        let (mut markers, vertices) = (vec![0i16; sample.values.len()], Vec::from_iter(graph.keys().copied()));
        [-4, 300, 7, 7, 2].into_iter().for_each(|label| markers[vertices[rng.usize(..vertices.len())]] = label);
        let mut settings = settings_of(FILTER, &[VALLEYS]);
        settings.set_text("Markers", "f").unwrap();
        let given = (&sample.field(), &[field_of(sample.dims, &markers)][..]);
        let results = session.run_with_arrays(&settings, given, None, &mut Unwatched).unwrap();
        let (labels, names) = (whole(&results, 0, "RegionId"), array(&results, 1, "Marker").values::<i16>().unwrap());
        assert_eq!(names, Vec::from_iter(BTreeSet::from_iter(markers.iter().copied().filter(|&label| label > 0))));
        assert!(markers.iter().zip(&labels).all(|(&marker, &label)| marker <= 0 || names[label as usize] == marker));
        assert!(
            graph.iter().all(|(&vertex, others)| others.iter().all(|&it| (labels[it] < 0) == (labels[vertex] < 0)))
        );
        let blobs = |label: i64| markers.iter().filter(|&&marker| marker == names[label as usize]).count();
        assert!(parts_of(&labels, &graph).into_iter().all(|(label, parts)| parts <= blobs(label)));
        assert_tables_fit_the_labels(&results, &sample.values, &graph);
    }
}

#[test]
fn only_a_region_without_neighbours_stays_below_the_least_volume() {
    let session = &mut Session::default();
    for sample in (0..12).map(Sample::landscape) {
        let graph = graph_of(&sample, 1);
        let numbers = [VALLEYS, ("Threshold", 0.0), ("Background", 1.0), ("MinimumVolume", 40.0)];
        let results = run(session, FILTER, &sample.field(), &numbers);
        let sizes = whole(&results, 1, "PointCount");
        assert!(["RegionA", "RegionB"].iter().flat_map(|it| whole(&results, 2, it)).all(|id| sizes[id as usize] >= 40));
        assert_tables_fit_the_labels(&results, &sample.values, &graph);
    }
}

#[test]
fn peaks_are_the_valleys_of_the_reversed_order_in_every_type() {
    fn check<T: Scalar>(sample: &Sample, convert: impl Fn(i32) -> T, reverse: impl Fn(T) -> T) {
        let values = Vec::from_iter(sample.values.iter().map(|&value| convert(value)));
        let (reversed, session) = (Vec::from_iter(values.iter().map(|&value| reverse(value))), &mut Session::default());
        let peaks = run(session, FILTER, &field_of(sample.dims, &values), &[]);
        let valleys = run(session, FILTER, &field_of(sample.dims, &reversed), &[VALLEYS]);
        assert!(whole(&peaks, 1, "RegionId").len() > 1);
        assert_eq!(arrays(&peaks, &SHAPES), arrays(&valleys, &SHAPES));
    }
    macro_rules! integers {
        ($sample:expr, $($type:ty),*) => {$(
            check($sample, |value| <$type>::MIN.wrapping_add((value + 162).clamp(0, 255) as $type), |value| !value);
            check($sample, |value| <$type>::MAX.wrapping_sub((value + 100).clamp(0, 255) as $type), |value| !value);
        )*};
    }
    let sample = &Sample::from_fn([23, 17, 11], |[x, y, z]| {
        (60.0 * ((0.5 * x as f64).sin() + (0.6 * y as f64 + 0.3 * z as f64).cos())) as i32
    });
    integers!(sample, i8, u8, i16, u16, i32, u32, i64, u64);
    check(sample, |value| if value > 110 { f32::INFINITY } else { value as f32 / 7.0 }, |value| -value);
    check(sample, |value| f64::from(value) * 1e-200, |value| -value);
}

/// All options, against one thread of the CPU without a limit.
fn compare_with_the_cpu(seeds: u64) {
    let (session, serial) = (&mut Session::with_threads(3), &mut Session::with_threads(1));
    for (seed, sample) in domains(seeds) {
        let middle = sample.values[sample.values.len() / 2];
        let mask = Vec::from_iter(sample.values.iter().map(|&value| i32::from(value > middle)));
        let (mask, limit) = (Sample { values: mask, ..sample.clone() }, [0, 4096, 1 << 16][seed as usize % 3]);
        let mut jobs = vec![(&sample, vec![("MinimumVolume", (seed % 2 * 9) as f64)])];
        jobs.extend(
            (!sample.is_mesh() && mask.shape.hidden.is_empty()).then(|| (&mask, vec![("DistanceTransform", 1.0)])),
        );
        for (sample, numbers) in jobs {
            let within = [&numbers[..], &[("MemoryLimit", f64::from(limit) / f64::from(1 << 30))]].concat();
            let found = run(session, FILTER, &sample.field(), &within);
            let expected = run(serial, FILTER, &sample.field(), &[&numbers[..], &[ON_THE_CPU]].concat());
            [SHAPES, VALUES].iter().for_each(|names| assert_eq!(arrays(&found, names), arrays(&expected, names)));
            assert!(limit == 0 || found.report().peak_device_bytes <= limit as usize);
        }
    }
}

#[test]
fn any_device_and_any_limit_give_the_same_bytes() {
    compare_with_the_cpu(30);
}

#[test]
fn small_cases_equal_the_cpu() {
    compare_with_the_cpu(5);
}
