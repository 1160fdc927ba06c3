//! Particles of several kinds, and points on a grid, as the critical points of a field are.

use thalweg::Result;
use thalweg::jobs::{Engine, TrackOptions};
use thalweg::progress::Unwatched;
use thalweg::tracking::{Pairing, Tracking, Tracks};

use crate::common::choice;
use crate::film::{Film, scatter};
use crate::outcome::*;

fn track_kinds(film: &Film, kinds: &[i64], tracking: Tracking) -> Result<Tracks> {
    let options = TrackOptions { device: choice(), tracking };
    Ok(Engine::default().track_kinds(&film.detections(), kinds, &options, &mut Unwatched)?.tracks)
}

#[test]
fn two_kinds_that_change_places_keep_apart() {
    let mut film = Film::default();
    for (x, frame, identity) in [(0.0, 0.0, 0), (5.0, 0.0, 1), (5.0, 1.0, 0), (0.0, 1.0, 1)] {
        film.push([x, 0.0, 0.0], frame, identity);
    }
    assert_eq!(links_of(&film), Links::from([(0, 3), (1, 2)]));
    assert_eq!(links(&track_kinds(&film, &[7, -1, 7, -1], Tracking::default()).unwrap()), truth(&film));
    assert_eq!(track_kinds(&film, &[0, 1, 2, 3], Tracking::default()).unwrap().links(), 0);
    assert!(
        track_kinds(&film, &[0], Tracking::default()).unwrap_err().to_string().contains("4 positions, but 1 kinds")
    );
}

#[test]
fn no_method_and_no_gap_joins_two_kinds() {
    // Every tenth particle changes its kind, and another tenth is missing once.
    let film = Film::of(scatter(450, 2, 300.0, 1), 4, |[x, y, z]| [x + 1.0, y, z]);
    let film = film.seen(|frame, identity| (frame, identity % 10) != (1.0, 1));
    let kind = |(&identity, &frame): (&usize, &f64)| (identity + usize::from(identity % 10 == 0 && frame > 1.0)) % 3;
    let kinds = Vec::from_iter(film.identities.iter().zip(&film.frames).map(|row| kind(row) as i64));
    let expected = Links::from_iter(truth(&film).into_iter().filter(|&(a, b)| kinds[a] == kinds[b]));
    assert_agree(&links(&track_kinds(&film, &kinds, with_gap(1)).unwrap()), &expected, 0.97);
    for tracking in every_method().map(|tracking| Tracking { maximum_gap: 1, ..tracking }) {
        let alone = |kind: i64| {
            let (rows, mut each) = (Vec::from_iter((0..kinds.len()).filter(|&row| kinds[row] == kind)), kinds.iter());
            let tracks = track(&film.seen(|_, _| each.next() == Some(&kind)), tracking);
            links(&tracks).into_iter().map(move |(a, b)| (rows[a], rows[b]))
        };
        let made = links(&track_kinds(&film, &kinds, tracking).unwrap());
        assert!(made.iter().all(|&(a, b)| kinds[a] == kinds[b]));
        assert_agree(&made, &(0..3).flat_map(alone).collect(), 0.99);
    }
}

#[test]
fn one_kind_is_the_same_as_none_and_frames_are_counted_once() {
    let (film, pairs) = (Film::swirl(200, 2, 3, 2), Tracking { pairing: Pairing::FramePairs, ..Tracking::default() });
    assert!(track_kinds(&film, &[5; 600], with_gap(1)).unwrap() == track(&film, with_gap(1)));
    let kinds = Vec::from_iter(film.identities.iter().map(|identity| (identity % 2) as i64));
    assert_eq!(track_kinds(&film, &kinds, pairs).unwrap().warnings, track(&film, pairs).warnings);
}

#[test]
fn kinds_keep_the_long_steps_of_a_partly_fast_flow() {
    let film = Film::of(scatter(1200, 2, 70.0, 4), 2, |[x, y, z]| [x + 0.2 + 3.0 * (y / 70.0).powi(4), y, z]);
    let kinds = Vec::from_iter(film.identities.iter().map(|identity| (identity % 2) as i64));
    assert_eq!(links(&track_kinds(&film, &kinds, Tracking::default()).unwrap()), truth(&film));
}

#[test]
fn critical_points_that_hop_on_a_grid_are_followed() {
    for side in [2, 3, 5] {
        let (mut film, speeds) = (Film::default(), scatter(side * side, 2, 0.4, 3));
        for (frame, n) in (0..20).flat_map(|frame| (0..side * side).map(move |n| (f64::from(frame), n))) {
            let along =
                |axis: usize| (14.3 * [n % side, n / side][axis] as f64 + frame * (speeds[n][axis] - 0.2)).round();
            film.push([along(0), along(1), 0.0], frame, n);
        }
        let tracks = track_kinds(&film, &vec![2; film.frames.len()], Tracking::default()).unwrap();
        assert_eq!(links(&tracks), truth(&film), "{side} x {side}");
    }
}
