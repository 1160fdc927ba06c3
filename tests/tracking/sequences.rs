//! Tracks over many frames: gaps, pairs, lengths, times and the motion along them.

use fastrand::Rng;
use thalweg::tracking::{Clock, Detections, Pairing, Tracking};

use crate::film::{Film, scatter};
use crate::outcome::*;

fn mover(frames: &[f64]) -> Film {
    let mut film = Film::default();
    frames.iter().for_each(|&frame| film.push([2.0 * frame, frame, 0.0], frame, 0));
    film
}

#[test]
fn an_empty_frame_counts_towards_the_gap() {
    let film = mover(&[0.0, 1.0, 2.0, 3.0, 6.0]);
    let lengths = |gap| {
        Vec::from_iter(lines(&track(&film, Tracking { minimum_length: 1, ..with_gap(gap) })).iter().map(Vec::len))
    };
    assert_eq!((lengths(1), lengths(2), lengths(usize::MAX)), (vec![4, 1], vec![5], vec![5]));
}

#[test]
fn every_tenth_frame_is_a_sequence() {
    let tracks = track(&mover(&[30.0, 10.0, 20.0, 40.0]), Tracking::default());
    assert_eq!(lines(&tracks), [[1, 2, 0, 3]]);
    assert_eq!(column::<f64>(&tracks, "Velocity")[..3], [2.0, 1.0, 0.0]);
}

#[test]
fn empty_frames_do_no_harm() {
    let (film, times) = (mover(&[0.0, 1.0]), [0.0, 1.0, 2.0, 3.0]);
    let steps = |sizes: &[usize]| {
        let positions = &film.positions[..sizes.iter().sum()];
        try_track(&Detections { positions, clock: Clock::Steps { sizes, times: &times[..sizes.len()] } }, with_gap(1))
    };
    for sizes in [[0, 1, 1, 0], [1, 0, 1, 0], [0, 0, 1, 1]] {
        assert_eq!(lines(&steps(&sizes).unwrap()), [[0, 1]]);
    }
    assert_eq!(steps(&[0; 4]).unwrap().warnings, ["there are no particles to track"]);
    assert!(steps(&[2]).unwrap_err().to_string().contains("one frame cannot be tracked"));
}

#[test]
fn a_steady_mover_is_bridged_where_it_is_due() {
    for count in [1, 6, 400] {
        let whole = Film::of(scatter(count, 2, 20.0 * (count as f64).sqrt(), 2), 8, |[x, y, z]| [x + 3.0, y + 1.0, z]);
        let mut film = whole.seen(|frame, identity| identity > 0 || !(4.0..6.0).contains(&frame));
        let expected = truth(&film);
        // A newcomer stands where the mover was last seen.
        film.push(whole.seen(|frame, identity| (frame, identity) == (3.0, 0)).positions[0], 6.0, count);
        let tracks = track(&film, with_gap(2));
        assert_eq!(links(&tracks), expected, "{count} particles");
        let velocities = &column::<f64>(&tracks, "Velocity").as_chunks::<3>().0[..film.frames.len() - 1];
        assert!(velocities.iter().all(|[x, y, _]| (x - 3.0).hypot(y - 1.0) < 1e-9));
        assert_eq!(track(&film, with_gap(1)).links(), expected.len() - 1);
    }
}

#[test]
fn newcomers_join_particles_that_keep_their_velocities() {
    let (starts, own) = (scatter(500, 2, 500.0, 9), scatter(500, 2, 6.0, 10));
    for (drift, independence) in [(30.0, 0.0), (0.0, 1.0)] {
        let mut film = Film::default();
        for (frame, n) in (0..6).flat_map(|frame| (0..500).map(move |n| (f64::from(frame), n))) {
            let place = [0, 1].map(|axis| starts[n][axis] + frame * (drift + independence * (own[n][axis] - 3.0)));
            film.push([place[0], place[1], 0.0], frame, n);
        }
        let film = film.seen(|frame, identity| identity >= 10 || frame >= 3.0);
        let late = |links: Links| Links::from_iter(links.into_iter().filter(|link| film.identities[link.0] < 10));
        assert_eq!(late(links_of(&film)), late(truth(&film)), "drift {drift}");
    }
}

/// Particles in a box of 1,000, with a little noise, each as far along x as `travelled` says for its frame and identity.
fn jittering(count: usize, travelled: impl Fn(f64, usize) -> f64) -> Film {
    let (mut film, mut rng) = (Film::of(scatter(count, 2, 1000.0, 12), 8, |point| point), Rng::with_seed(13));
    for (row, [x, y, _]) in film.positions.iter_mut().enumerate() {
        (*x, *y) = (*x + 0.1 * rng.f64() + travelled(film.frames[row], film.identities[row]), *y + 0.1 * rng.f64());
    }
    film
}

#[test]
fn a_lone_mover_is_followed_among_still_particles() {
    let film = jittering(200, |frame, identity| if identity == 0 { 3.0 * frame } else { 0.0 });
    assert_eq!(links_of(&film), truth(&film));
}

#[test]
fn particles_may_start_from_rest() {
    for count in [1, 2, 5, 32, 100] {
        let film = jittering(count, |frame, _| 5.0 * (frame - 3.0).max(0.0));
        assert_eq!(links_of(&film), truth(&film), "{count} particles");
    }
}

#[test]
fn gaps_close_in_a_crowded_flow() {
    for dimension in [2, 3] {
        let mut rng = Rng::with_seed(4);
        let film = Film::swirl(1500, dimension, 6, 4).seen(|_, _| rng.f64() > 0.1);
        let bridges =
            |links: Links| Links::from_iter(links.into_iter().filter(|&(a, b)| film.frames[b] > film.frames[a] + 1.0));
        assert_agree(&bridges(links(&track(&film, with_gap(3)))), &bridges(truth(&film)), 0.95);
        assert!(bridges(links_of(&film)).is_empty());
    }
}

#[test]
fn a_parabola_has_its_own_velocity_and_acceleration() {
    let (mut film, times) = (Film::default(), [0.0, 1.0, 1.5, 3.0, 3.25, 4.0]);
    times.iter().zip(0..).for_each(|(t, frame)| film.push([5.0 * t + 0.25 * t * t, -t, 2.0 * t], f64::from(frame), 0));
    for clock in [Clock::Times(&times), Clock::Numbers { frames: &film.frames, times: Some(&times) }] {
        let tracking = Tracking { time_step: 0.5, length_scale: 3.0, ..Tracking::default() };
        let tracks = try_track(&Detections { positions: &film.positions, clock }, tracking).unwrap();
        assert_eq!(column::<f64>(&tracks, "Time"), times.map(|t| t / 2.0));
        let expected = [times.map(|t| [30.0 + 3.0 * t, -6.0, 12.0]), [[6.0, 0.0, 0.0]; 6]];
        for (name, expected) in ["Velocity", "Acceleration"].into_iter().zip(expected) {
            let errors = column::<f64>(&tracks, name).iter().zip(expected.as_flattened()).map(|(a, b)| (a - b).abs());
            assert!(errors.sum::<f64>() < 1e-9, "{name}");
        }
    }
}

#[test]
fn frame_pairs_are_linked_apart() {
    let film = Film::swirl(300, 2, 5, 6);
    let tracks = track(&film, Tracking { pairing: Pairing::FramePairs, ..with_gap(2) });
    assert_eq!(links(&tracks), truth(&film).into_iter().filter(|link| film.frames[link.0] % 2.0 == 0.0).collect());
    assert!(column::<f64>(&tracks, "Acceleration").iter().all(|value| value.is_nan()));
    assert_eq!(tracks.warnings, ["1 of 5 frames have no partner; pairs count from the first frame"]);
}

#[test]
fn short_tracks_are_dropped() {
    let film = Film::swirl(300, 2, 4, 7).seen(|frame, identity| identity >= 30 || frame < 1.0 + (identity / 10) as f64);
    let counts =
        [1, 2, 3, 4, 5].map(|minimum_length| track(&film, Tracking { minimum_length, ..Tracking::default() }).count());
    assert_eq!(counts, [300, 290, 280, 270, 0]);
}

#[test]
fn no_link_passes_the_maximum_displacement() {
    let film = Film::laminar(900, 8);
    let length = |&(a, b): &(usize, usize)| {
        (0..3).map(|n| (film.positions[a][n] - film.positions[b][n]).powi(2)).sum::<f64>().sqrt()
    };
    let allowed = Links::from_iter(truth(&film).into_iter().filter(|link| length(link) <= 5.0));
    for tracking in every_method() {
        let made = links(&track(&film, Tracking { maximum_displacement: 5.0, ..tracking }));
        assert!(made.iter().all(|link| length(link) <= 5.0));
        assert_agree(&made, &allowed, 0.95);
    }
}
