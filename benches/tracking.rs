//! The paper's experiment against the serial version of the tests.

#![allow(dead_code)]

#[path = "../tests/tracking/film.rs"]
mod film;
#[path = "../tests/tracking/serial.rs"]
mod serial;

use std::time::Instant;

use film::Film;
use serial::{TABLE_1, serial_links, table_1};
use thalweg::jobs::{Engine, TrackOptions};
use thalweg::progress::Unwatched;
use thalweg::tracking::{Method, Skirt, Tracking};

fn main() {
    let (film, mut engine) = (Film::laminar(1024, 0), Engine::default());
    for skirt in [Skirt::Labonte, Skirt::Ohmi, Skirt::Sigmoid] {
        for (beta, _) in TABLE_1 {
            let tracking = Tracking { method: Method::Paper(skirt), schedule: table_1(beta), ..Tracking::default() };
            let options = TrackOptions { tracking, ..TrackOptions::default() };
            let run = |_| engine.track(&film.detections(), &options, &mut Unwatched).unwrap().report.seconds;
            let mut seconds = Vec::from_iter((0..9).map(run));
            seconds.sort_by(f64::total_cmp);
            let start = Instant::now();
            std::hint::black_box(serial_links(&film.positions[..1024], &film.positions[1024..], skirt, &table_1(beta)));
            let serial = start.elapsed().as_secs_f64();
            println!("{skirt:?} {beta}: {:.4} s, serial {serial:.3} s, {:.0} times", seconds[4], serial / seconds[4]);
        }
    }
}
