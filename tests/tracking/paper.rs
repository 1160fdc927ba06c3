//! The paper's three maps.

use thalweg::tracking::{Method, Schedule, Skirt, Tracking};

use crate::film::{Film, scatter};
use crate::outcome::*;
use crate::serial::{TABLE_1, serial_links, table_1};

fn paper(skirt: Skirt, schedule: Schedule) -> Tracking {
    Tracking { method: Method::Paper(skirt), schedule, ..Tracking::default() }
}

fn serial(film: &Film, skirt: Skirt, schedule: &Schedule) -> (Links, usize) {
    let (first, second) = film.positions.split_at(film.frames.partition_point(|&frame| frame == 0.0));
    let (links, iterations) = serial_links(first, second, skirt, schedule);
    (links.into_iter().map(|(i, j)| (i, first.len() + j)).collect(), iterations)
}

#[test]
fn iterations_are_those_of_table_1() {
    let film = Film::laminar(60, 1);
    for (skirt, (beta, iterations)) in SKIRTS.into_iter().flat_map(|skirt| TABLE_1.map(|row| (skirt, row))) {
        assert_eq!(track(&film, paper(skirt, table_1(beta))).iterations, iterations);
        assert_eq!(serial(&film, skirt, &table_1(beta)).1, iterations);
    }
}

#[test]
fn links_are_those_of_the_serial_equations() {
    for (seed, skirt) in (0..).zip(SKIRTS) {
        let film = Film::laminar(1024, seed);
        let made = links(&track(&film, paper(skirt, table_1(0.75))));
        assert_agree(&made, &serial(&film, skirt, &table_1(0.75)).0, 0.999);
        assert_agree(&made, &truth(&film), 0.97);
    }
}

/// Where the maps fail, they must fail alike, which the right answer cannot show. The radius ends early: once
/// weights fall onto each other, the serial version itself changes a tenth of its links for a nudge of 1e-7.
#[test]
fn mistakes_are_those_of_the_serial_equations() {
    for (dimension, skirt, alpha) in SKIRTS.into_iter().flat_map(|skirt| [(2, skirt, 0.0), (3, skirt, 0.002)]) {
        let film = Film::swirl(300, dimension, 2, 5).seen(|frame, identity| identity % 9 != frame as usize);
        let schedule =
            Schedule { initial_radius: 12.0, final_radius: 2.0, alpha, beta: 0.8, lambda: 2.0, epsilon: 1.0 };
        let expected = serial(&film, skirt, &schedule).0;
        assert!(expected.len() > 100 && expected != truth(&film));
        assert_eq!(links(&track(&film, paper(skirt, schedule))), expected);
    }
}

#[test]
fn the_data_give_a_schedule_at_any_scale_and_size() {
    for (skirt, count, scale) in [(Skirt::Labonte, 6000, 1e-6), (Skirt::Ohmi, 6000, 1.0), (Skirt::Sigmoid, 500, 3e4)] {
        let film = Film::laminar(count, 3).mapped(|point| point.map(|x| x * scale));
        assert_agree(&links(&track(&film, paper(skirt, Schedule::default()))), &truth(&film), 0.97);
    }
}

#[test]
fn a_few_particles_that_move_little_are_linked() {
    for (skirt, count) in SKIRTS.into_iter().flat_map(|skirt| [1, 2, 5, 20, 50].map(|count| (skirt, count))) {
        let film = Film::of(scatter(count, 2, 100.0, 11), 2, |[x, y, z]| [x + 1.0, y, z]);
        assert_agree(&links(&track(&film, paper(skirt, Schedule::default()))), &truth(&film), 0.95);
    }
}

#[test]
fn a_schedule_that_cannot_run_is_refused() {
    let (film, good) = (Film::laminar(40, 1), table_1(0.9));
    for (schedule, cause) in [
        (Schedule { beta: 1.0, ..good }, "beta is 1"),
        (Schedule { beta: 0.999_999, ..good }, "the limit is 10000"),
        (Schedule { alpha: f64::NAN, ..good }, "alpha is NaN"),
        (Schedule { epsilon: -1.0, ..good }, "epsilon is -1"),
        (Schedule { final_radius: 200.0, ..good }, "must be below the initial one"),
    ] {
        let error = try_track(&film.detections(), paper(Skirt::Ohmi, schedule)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
