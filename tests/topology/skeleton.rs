//! Ridge Skeleton against the simplified complex, and against its invariants.

use std::collections::BTreeSet;

use thalweg::filters::Session;

use crate::case::*;
use crate::filters::*;

const FILTER: &str = "RidgeSkeleton";
const VALLEYS: (&str, f64) = ("Lines", 1.0);
const SHAPES: [&str; 2] =
    ["Points offsets StartNode EndNode Length Persistence ComponentId", "Points Degree IsExtremum"];

#[test]
fn the_graph_has_the_extrema_and_the_loops_of_the_simplified_complex() {
    let session = &mut Session::default();
    for (seed, sample) in domains(40) {
        let (field, threshold) = (sample.field(), threshold_of(&sample, seed));
        let goal = [ABSOLUTE, ("Threshold", threshold as f64)];
        let complex = run(session, "PersistenceSimplify", &field, &goal);
        let points = whole(&complex, 0, "CellDimension").into_iter().zip(whole(&complex, 0, "Persistence"));
        let saddles = points.clone().filter(|&(index, life)| index == 1 && life > threshold).count();
        let minima = points.zip(whole(&complex, 0, "f")).filter(|((index, _), _)| *index == 0);
        let mut minima = Vec::from_iter(minima.map(|(_, value)| value));

        let results = run(session, FILTER, &field, &[goal[0], goal[1], VALLEYS]);
        let (degrees, are_extrema) = (whole(&results, 1, "Degree"), whole(&results, 1, "IsExtremum"));
        let extrema = whole(&results, 1, "Value").into_iter().zip(&are_extrema).filter(|it| *it.1 == 1);
        let mut extrema = Vec::from_iter(extrema.map(|(value, _)| value));
        minima.sort_unstable();
        extrema.sort_unstable();
        assert_eq!(extrema, minima);
        let ends = [whole(&results, 0, "StartNode"), whole(&results, 0, "EndNode")];
        assert_eq!(ends[0].len() + minima.len(), degrees.len() + saddles, "the Euler characteristic");
        for (node, (&degree, &is_extremum)) in degrees.iter().zip(&are_extrema).enumerate() {
            assert_eq!(ends.iter().flatten().filter(|&&end| end == node as i64).count() as i64, degree);
            assert!(is_extremum == 1 || degree > 2, "only an extremum ends a line");
        }
        assert!(whole(&results, 0, "Persistence").iter().all(|&life| life > threshold));
    }
}

#[test]
fn no_spur_is_left_below_the_least_length_and_no_loop_goes() {
    let (session, mut pruned) = (&mut Session::default(), 0);
    for sample in (0..20).map(Sample::landscape) {
        let [before, after] = [0.0, 9.0].map(|it| run(session, FILTER, &sample.field(), &[("MinimumSpurLength", it)]));
        let [before_loops, after_loops] = [&before, &after].map(|results| {
            let (parts, degrees) = (whole(results, 0, "ComponentId"), whole(results, 1, "Degree"));
            parts.len() + BTreeSet::from_iter(&parts).len() - degrees.iter().filter(|&&degree| degree > 0).count()
        });
        assert_eq!(before_loops, after_loops);
        let (degrees, lengths) = (whole(&after, 1, "Degree"), array(&after, 0, "Length").values::<f64>().unwrap());
        let ends = whole(&after, 0, "StartNode").into_iter().zip(whole(&after, 0, "EndNode"));
        for ((start, end), &length) in ends.zip(lengths) {
            let degrees = [start, end].map(|node| degrees[node as usize]);
            // Branches that have become one are smoothed anew.
            assert!(length > 8.0 || !degrees.contains(&1) || degrees.contains(&2), "a spur of {length}");
        }
        pruned += whole(&before, 1, "Degree").len() - degrees.len();
    }
    assert!(pruned > 20);
}

#[test]
fn small_cases_of_ridges_equal_the_reversed_valleys_on_the_cpu() {
    let session = &mut Session::default();
    for (_, sample) in domains(5) {
        let reversed = Sample { values: sample.values.iter().map(|value| !value).collect(), ..sample.clone() };
        let valleys = run(session, FILTER, &reversed.field(), &[VALLEYS, ON_THE_CPU]);
        assert_eq!(arrays(&run(session, FILTER, &sample.field(), &[]), &SHAPES), arrays(&valleys, &SHAPES));
    }
}

#[test]
fn bricks_give_the_same_bytes() {
    let (session, mut sample) = (&mut Session::default(), Sample::hills([70, 61, 52], 3));
    sample.values.iter_mut().for_each(|value| *value >>= 20);
    sample.shape.periodic = [true, false, true];
    let [whole, split] = [0.0, 0.005].map(|limit| run(session, FILTER, &sample.field(), &[("MemoryLimit", limit)]));
    assert!(split.status().contains("bricks") && array(&whole, 0, "Length").tuples() > 10, "{}", split.status());
    assert_eq!(arrays(&whole, &SHAPES), arrays(&split, &SHAPES));
}
