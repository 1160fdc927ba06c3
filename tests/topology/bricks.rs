//! An image in pieces, on one rank or several, against the same image in one piece.

use fastrand::Rng;
use thalweg::Error;
use thalweg::domain::{Field, Placement};
use thalweg::jobs::Pieces;
use thalweg::jobs::Team;
use thalweg::jobs::{DeviceChoice, Engine};
use thalweg::persistence::{Cancellation, Method, Threshold};
use thalweg::progress::Unwatched;

use crate::case::*;
use crate::pieces::{Piece, Work};
use crate::ranks::on_ranks;

/// Returns the number of bricks.
fn compare(sample: &Sample, seed: u64, count: usize, ranks: usize) -> usize {
    println!("seed {seed}, {:?}, periodic {:?}, {count} pieces, {ranks} ranks", sample.dims, sample.shape.periodic);
    let mut rng = Rng::with_seed(seed);
    let (whole, pieces) = (Piece::whole(sample), Piece::cut(sample, count, ranks, &mut rng));
    let mut work = Work { periodic: sample.shape.periodic, border_maxima: rng.u8(..3) == 0, ..Work::on(&whole) };
    work.options.complex.gradient = METHODS[usize::from(rng.u8(..3) == 0)];
    let simplification = &mut work.options.simplification;
    simplification.threshold = match rng.u8(..5) {
        0 => Threshold::KeepMaxima(2),
        _ => Threshold::FractionOfRange(0.6 * rng.f64()),
    };
    simplification.smoothing = rng.u32(..2);
    if rng.u8(..6) == 0 {
        simplification.method = Method::Cancellation(Cancellation::default());
    }
    (work.is_steered, work.is_refined) = (rng.u8(..3) > 0, rng.bool());
    println!("border maxima {}, steered {}, refined {}", work.border_maxima, work.is_steered, work.is_refined);
    println!("{:?}", work.options);
    let expected = work.run(&mut Engine::with_threads(2), &mut Team::default(), &mut Unwatched).unwrap();
    let work = Work { pieces: &pieces, ..work };
    let found = on_ranks(ranks, |team| work.run(&mut Engine::with_threads(2), team, &mut Unwatched).unwrap());
    found.iter().enumerate().for_each(|(rank, found)| work.compare(rank, found, &expected));
    found[0].bricks
}

/// Boxes, and grids with seams, holes or both.
fn images(seeds: u64) -> impl Iterator<Item = (Sample, u64)> {
    let both = |seed| [(Sample::random(seed), 2 * seed), (Sample::irregular(seed / 3 * 5 + seed % 3), 2 * seed + 1)];
    (0..seeds).flat_map(both)
}

#[test]
fn small_cases_in_pieces_equal_one_piece() {
    images(3).chain([(Sample::landscape(5), 5)]).for_each(|(sample, seed)| _ = compare(&sample, seed, 3, 1));
}

#[test]
fn noise_in_pieces_equals_one_piece() {
    images(60).for_each(|(sample, seed)| _ = compare(&sample, seed, 2 + seed as usize % 7, 1));
}

#[test]
fn landscapes_in_2_to_27_bricks_equal_one_piece() {
    for count in 2..=27 {
        assert!(compare(&Sample::landscape(count as u64), count as u64, count, 1) > count / 2);
    }
}

/// The gradient of one piece is begun while its last slices are on their way. That of a brick is not.
#[test]
fn tall_fields_in_pieces_equal_one_piece() {
    let long_upload = (choice() == DeviceChoice::Gpu).then_some([200, 210, 420]);
    for (seed, dims) in (0..).zip((46..58).map(|depth| [5, 4, depth]).chain(long_upload)) {
        let (mut sample, mut rng) = (Sample::noise(dims, 7 * (seed as i32 % 2), seed), Rng::with_seed(seed));
        if Some(dims) == long_upload {
            sample = Sample::from_fn(dims, |at| at.iter().map(|&n| (1e4 * (n as f64 / 23.0).sin()) as i32).sum());
        }
        sample.shape.periodic = [seed % 3 == 0; 3];
        if seed % 4 == 0 {
            sample.shape.hidden =
                Vec::from_iter((0..sample.values.len()).map(|n| u8::from(n < 900 && rng.u8(..20) == 0)));
        }
        compare(&sample, seed, 3, 1);
    }
}

#[test]
fn up_to_4_ranks_equal_one_piece() {
    // With fewer pieces than ranks, some ranks are empty.
    for (n, (sample, seed)) in images(12).chain((30..42).map(|seed| (Sample::landscape(seed), seed))).enumerate() {
        compare(&sample, seed, 1 + n / 3 % 6, 2 + n % 3);
    }
}

#[test]
fn a_rank_that_stops_at_any_poll_stops_all() {
    let sample = Sample::noise([7, 6, 5], 0, 1);
    let mut pieces = Piece::cut(&sample, 3, 1, &mut Rng::with_seed(1));
    pieces.iter_mut().enumerate().for_each(|(rank, piece)| piece.rank = rank);
    for (quitter, panics) in [(0, false), (2, false), (1, true)] {
        let finishes = |allowed: &usize| {
            let outcomes = on_ranks(3, |team| {
                let (mut polls, is_quitter) = (0, team.rank() == quitter);
                let mut monitor = |_, _: &str| {
                    polls += 1;
                    !is_quitter || polls <= *allowed || panics && panic!("half way")
                };
                let work = Work { is_refined: quitter == 2, ..Work::on(&pieces) };
                let outcome = work.run(&mut Engine::with_threads(1), team, &mut monitor);
                outcome.err().map(|error| error.to_string())
            });
            let expected = if panics { "internal error: half way".into() } else { Error::Cancelled.to_string() };
            assert_eq!(outcomes, vec![outcomes[0].as_ref().map(|_| expected); 3]);
            outcomes[0].is_none()
        };
        assert!((quitter..).step_by(5).find(finishes).unwrap() > 20);
    }
}

#[test]
fn pieces_that_make_no_image_are_refused_on_all_ranks() {
    let (values, bytes) = ([1; 8], [1u8; 8]);
    let cube = field_of([2; 3], &values);
    let at = |start, origin| Placement { start, origin, ..Placement::default() };
    let cases: [(Field, &str); 4] = [
        (cube.placed(at([3, 0, 0], [0.0; 3])), "only 16 of the 20 points"),
        (cube.placed(at([2, 0, 0], [0.5, 0.0, 0.0])), "different lattices"),
        (field_of([2; 3], &bytes).placed(at([2, 0, 0], [0.0; 3])), "Int32 in piece 0, but UInt8 in piece 1"),
        (cube.placed(at([0; 3], [1e30, 0.0, 0.0])), "different lattices"),
    ];
    for (other, cause) in cases {
        for error in on_ranks(2, |team| {
            let pieces = Pieces { fields: &[[cube, other][team.rank()]], periodic: [false; 3], border_maxima: false };
            Engine::default()
                .complex_of_pieces(&pieces, team, &Work::on(&[]).options.complex, &mut Unwatched)
                .unwrap_err()
        }) {
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
}
