//! Inputs that break trackers.

use thalweg::tracking::Tracking;

use crate::film::{Film, Point, scatter};
use crate::outcome::*;

#[test]
fn ties_are_settled_one_to_one_and_always_alike() {
    let mut midway = Film::default();
    [(0.0, 0.0), (2.0, 0.0), (1.0, 1.0)].into_iter().for_each(|(x, frame)| midway.push([x, 0.0, 0.0], frame, 0));
    let doubled = Film::swirl(100, 2, 2, 1).positions[..100].repeat(2);
    let lattice = Vec::from_iter((0..400).map(|n| [f64::from(n % 20), f64::from(n / 20), 0.0]));
    let shifted = |points, step: f64| Film::of(points, 2, |[x, y, z]| [x + step, y, z]);
    let films = [midway, shifted(doubled, 0.1), shifted(vec![[1.0; 3]; 100], 0.0), shifted(lattice.clone(), 0.5)];
    for (film, tracking) in films.iter().flat_map(|film| every_method().map(move |tracking| (film, tracking))) {
        let first = track(film, tracking);
        let runs = if tracking == Tracking::default() { 20 } else { 2 };
        (1..runs).for_each(|_| assert!(track(film, tracking) == first));
    }
    assert_eq!(links_of(&films[0]).len(), 1);
    let duplicates = links_of(&films[1]);
    assert_eq!(duplicates.len(), 200);
    assert!(duplicates.iter().all(|&(a, b)| films[1].identities[a] % 100 == films[1].identities[b] % 100));
    let lattice = shifted(lattice, 0.2);
    assert_eq!(links_of(&lattice), truth(&lattice));
}

#[test]
fn coordinates_that_are_not_finite_are_counted_and_left_out() {
    let clean = Film::laminar(300, 2);
    let mut film = clean.clone();
    for (n, bad) in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY].into_iter().enumerate() {
        film.push([0, 1, 2].map(|axis| if axis == n { bad } else { 0.0 }), (n % 2) as f64, 1000 + n);
    }
    film.push([1.0, 1.0, 0.0], f64::NAN, 2000);
    for tracking in every_method().map(|tracking| Tracking { minimum_length: 1, ..tracking }) {
        let tracks = track(&film, tracking);
        assert_eq!(lines(&tracks), lines(&track(&clean, tracking)));
        assert!(matches!(&tracks.warnings[..], [warning] if warning.starts_with("4 of 604 detections")));
    }
}

#[test]
fn units_origin_and_plane_do_not_matter() {
    let maps: [fn(Point) -> Point; 7] = [
        |point| point.map(|x| x + 1e7),
        |point| point.map(|x| x * 1e-6),
        |point| point.map(|x| x * 1e100),
        |point| point.map(|x| x * 1e-100),
        |[x, y, _]| [y, 4.0, x],
        |[x, y, _]| [0.6 * x, y, 0.8 * x - 3.0],
        |[x, y, _]| [x, y, 1e-9 * (x * y).sin()],
    ];
    let film = Film::swirl(800, 2, 2, 3);
    assert_eq!(links_of(&film), truth(&film));
    maps.into_iter().for_each(|map| assert_eq!(links_of(&film.mapped(map)), truth(&film)));
}

#[test]
fn an_outlier_changes_no_link() {
    for (count, far) in [(10, 1e9), (800, 1e9), (800, f64::MAX)] {
        let clean = Film::laminar(count, 4);
        let mut film = clean.clone();
        film.push([far, -far, 0.0], 0.0, count);
        for tracking in every_method() {
            assert_eq!(
                links(&track(&film, tracking)),
                links(&track(&clean, tracking)),
                "{count} {:?}",
                tracking.method
            );
        }
    }
}

#[test]
fn tight_clusters_far_apart_are_linked() {
    let (mut film, cluster) = (Film::default(), Film::swirl(200, 2, 2, 5));
    for (row, centre) in (0..400).flat_map(|row| (0..5).map(move |centre| (row, centre))) {
        let [x, y, z] = cluster.positions[row];
        let position = [x + 1e7 * centre as f64, y + 3e6 * (centre % 2) as f64, z];
        film.push(position, cluster.frames[row], cluster.identities[row] * 5 + centre);
    }
    assert_eq!(links_of(&film), truth(&film));
}

#[test]
fn small_clusters_are_linked_however_far_apart() {
    for (size, side) in [(10, 1e2), (10, 1e4), (10, 1e6), (5, 1e4), (3, 1e5), (2, 1e5)] {
        let (centres, offsets) = (scatter(240 / size, 2, side, 7), scatter(240, 2, 3.0, 8));
        let tracers =
            Vec::from_iter((0..240).map(|n| [0, 1, 2].map(|axis| centres[n / size][axis] + offsets[n][axis])));
        let film = Film::of(tracers, 3, |[x, y, z]| [x + 0.2, y, z]);
        assert_agree(&links_of(&film), &truth(&film), 0.99);
    }
}

#[test]
fn a_few_particles_are_linked() {
    for (count, dimension, seed) in
        [1, 2, 5, 20, 33, 60].into_iter().flat_map(|count| (0..6).map(move |seed| (count, 2 + seed % 2, seed)))
    {
        let film =
            Film::of(scatter(count, dimension, 100.0, seed as u64), 3, |[x, y, z]| [x + 2.0 + 0.02 * y, y - 1.0, z]);
        assert_eq!(links_of(&film), truth(&film), "{count} particles, seed {seed}");
    }
}

#[test]
fn a_sparse_frame_is_linked_to_a_fuller_one() {
    for (seen_first, seed) in [(28, 1), (32, 2), (33, 3)] {
        let whole = Film::of(scatter(36, 2, 12.0, seed), 2, |[x, y, z]| [x + 1.6, y + 1.2, z]);
        let film = whole.seen(|frame, identity| frame > 0.0 || identity < seen_first);
        assert_eq!(links_of(&film), truth(&film));
    }
}

#[test]
fn unrelated_frames_get_a_warning() {
    for (count, dimension) in [(200, 2), (3000, 2), (3000, 3)] {
        let mut film = Film::default();
        scatter(2 * count, dimension, 1.0, 6)
            .into_iter()
            .enumerate()
            .for_each(|(n, point)| film.push(point, (n / count) as f64, n));
        let tracks = track(&film, Tracking::default());
        assert!(tracks.links() * 200 < count);
        assert!(matches!(&tracks.warnings[..], [warning] if warning.starts_with("frames 0 and 1 look unrelated")));
    }
}
