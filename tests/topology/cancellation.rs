//! The paper's method of simplifying.

use std::collections::BTreeSet;

use thalweg::Error;
use thalweg::device::Device;
use thalweg::morse::{GradientMethod, Outputs};
use thalweg::persistence::{Cancellation, Method, PairKinds, Simplification, Slicing, Threshold, simplify};
use thalweg::progress::Run;

use crate::case::*;
use crate::oracle::{Cells, cancellation};
use crate::simplified::*;

const SERIAL: (Slicing, bool) = (Slicing::Serial, false);
const SLICED: [(Slicing, bool); 4] = [
    (Slicing::AxisByAxis, false),
    (Slicing::AxisByAxis, true),
    (Slicing::TwoSweeps, false),
    (Slicing::TwoSweeps, true),
];

fn cancelling((slicing, conservative): (Slicing, bool), threshold: Threshold) -> Simplification {
    Simplification {
        method: Method::Cancellation(Cancellation { slicing, conservative, ..Cancellation::default() }),
        ..at(threshold)
    }
}

#[test]
fn serial_cancellation_equals_the_plain_one() {
    let mut strangulations = 0;
    check_prepared(60, |case, cells| {
        for threshold in some_thresholds(cells) {
            let simplified = case.simplify(&cancelling(SERIAL, Threshold::Absolute(threshold.into())));
            let (mut arcs, mut points) = (arc_map(&case.ports), critical_cells(&case.ports));
            let cancelled = cancellation::cancel(cells, &mut arcs, threshold);
            points.retain(|cell| !cancelled.contains(cell));
            assert_eq!((critical_cells(&simplified.ports), &arc_map(&simplified.ports)), (points, &arcs));
            let stuck = arcs.iter().filter(|(ends, arc)| arc.0 > 1 && gap(cells, **ends) <= threshold).count();
            assert_eq!(simplified.strangulations, stuck);
            strangulations += stuck;
        }
    });
    assert!(strangulations > 50, "the fields are too tame: {strangulations}");
}

#[test]
fn every_configuration_keeps_the_invariants_and_finishes() {
    check_prepared(20, |case, cells| {
        for (configuration, threshold) in
            SLICED.into_iter().chain([SERIAL]).zip(some_thresholds(cells).iter().copied().rev().cycle())
        {
            let simplified = case.simplify(&cancelling(configuration, Threshold::Absolute(threshold.into())));
            assert_invariants(&case.ports, &simplified, cells);
            assert!(
                arc_map(&simplified.ports).into_iter().all(|(ends, arc)| arc.0 > 1 || gap(cells, ends) > threshold)
            );
        }
    });
}

#[test]
fn each_configuration_has_its_own_result_for_any_thread_count() {
    let sample = Sample::noise([18, 16, 14], 0, 1);
    let results = |device: Device| {
        let case = Prepared::new(&device, sample.field(), GradientMethod::TwoPass);
        SLICED.map(|configuration| case.simplify(&cancelling(configuration, Threshold::FractionOfRange(0.4))))
    };
    let expected = results(Device::cpu(1).unwrap());
    assert_eq!(results(Device::cpu(5).unwrap()), expected);
    assert_eq!(results(device()), expected);
    assert_eq!(BTreeSet::from_iter(expected.iter().map(|result| arc_map(&result.ports))).len(), 4);
}

#[test]
fn counts_and_switches_are_obeyed() {
    let (device, sample) = (device(), Sample::noise([10, 9, 8], 20, 2));
    let case = Prepared::new(&device, sample.field(), GradientMethod::LowerStar);
    let run = |settings: Simplification| {
        let simplified = case.simplify(&settings);
        assert_invariants(&case.ports, &simplified, &Cells::new(&sample));
        simplified.critical
    };
    assert_eq!(run(cancelling(SLICED[0], Threshold::KeepMinima(4)))[0], 4);
    assert_eq!(run(cancelling(SLICED[0], Threshold::KeepMaxima(3)))[3], 3);
    let (kinds, before) = (PairKinds { minimum: false, saddle: true, maximum: false }, counts(&case.ports));
    let after = run(Simplification { kinds, ..cancelling(SLICED[0], Threshold::FractionOfRange(0.5)) });
    assert!((after[0], after[3]) == (before[0], before[3]) && after[1] < before[1]);
}

#[test]
fn counts_saturate_and_too_many_arcs_are_an_error() {
    let (device, sample) = (device(), Sample::noise([30, 30, 30], 0, 3));
    let case = Prepared::new(&device, sample.field(), GradientMethod::LowerStar);
    let settings = cancelling(SERIAL, Threshold::FractionOfRange(1.0));
    let arcs = arc_map(&case.try_simplify(&settings, &Outputs::without_geometry()).unwrap().ports);
    assert!(arcs.values().any(|arc| arc.0 == u32::MAX));
    assert_boundary_of_boundary_is_zero(&arcs);

    let method = Method::Cancellation(Cancellation { maximum_arcs: 1000, ..Cancellation::default() });
    let error = case.try_simplify(&Simplification { method, ..settings }, &Outputs::default()).unwrap_err();
    assert!(error.to_string().contains("limit of 1000 arcs"), "{error}");
}

#[test]
fn it_can_be_aborted() {
    let (device, sample) = (device(), Sample::noise([20, 20, 20], 0, 4));
    let case = Prepared::new(&device, sample.field(), GradientMethod::LowerStar);
    let settings = cancelling(SLICED[0], Threshold::FractionOfRange(0.5));
    // Before the stage, while its graph is built, and while the threads work.
    for allowed in 0..3 {
        let mut stages = Vec::new();
        let mut monitor = |_, stage: &str| {
            stages.push(stage.to_owned());
            stages.len() <= allowed
        };
        let run = &mut Run::new(&device, &mut monitor);
        let outcome = simplify(run, &case.field, &case.complex, &case.pairs, &settings, &Outputs::default());
        assert!(matches!(outcome, Err(Error::Cancelled)));
        assert_eq!(stages, vec!["cancellation"; allowed + 1]);
    }
}
