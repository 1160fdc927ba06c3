//! Diagrams alone, against those of Persistence Simplify.

use fastrand::Rng;
use thalweg::domain::Field;
use thalweg::filters::{Results, Session};

use crate::case::*;
use crate::filters::*;

const COLUMNS: [&str; 6] = ["PairType", "Birth", "Death", "IsFinite", "BirthVertex", "DeathVertex"];

fn rows_of(results: &Results, port: usize) -> Vec<[i64; 6]> {
    let columns = COLUMNS.map(|name| whole(results, port, name));
    (0..columns[0].len()).map(|row| columns.each_ref().map(|column| column[row])).collect()
}

fn sorted(mut rows: Vec<[i64; 6]>) -> Vec<[i64; 6]> {
    rows.sort_unstable();
    rows
}

/// Superlevel sets are the sublevel sets of the negated field. The noise lies on wide waves of this `height`.
fn compare(session: &mut Session, dims: [usize; 3], items: usize, seed: u64, height: f64) {
    println!("seed {seed}, {items} of {dims:?}");
    let (mut rng, size) = (Rng::with_seed(seed), dims.iter().product::<usize>());
    let (sign, levels) = (if rng.bool() { 1 } else { -1 }, [2, 5, 1 << 20][rng.usize(..3)]);
    let periodic = if rng.u8(..4) == 0 { [(); 3].map(|()| rng.bool()) } else { [false; 3] };
    let wave = |n: usize| (height * ((n % dims[0]) as f64 / 45.0).sin() * ((n / dims[0]) as f64 / 37.0).cos()) as i32;
    let values = Vec::from_iter((0..size * items).map(|n| wave(n) + rng.i32(-levels..levels)));
    let has_holes = rng.u8(..4) == 0;
    let hidden = Vec::from_iter((0..size * items).map(|n| u8::from(has_holes && n % size > 0 && rng.u8(..8) == 0)));
    fn shaped<'a>(field: Field<'a>, hidden: &'a [u8], periodic: [bool; 3]) -> Field<'a> {
        if hidden.contains(&1) { field.masked(hidden).unwrap() } else { field }.periodic(periodic).unwrap()
    }

    let batch = shaped(field_of([dims[0], dims[1], dims[2] * items], &values), &hidden, periodic);
    let found =
        run(session, "Persistence", &batch, &[("BatchSize", items as f64), ("Superlevel", f64::from(sign < 0))]);
    let rows = Vec::from_iter(whole(&found, 0, "Item").into_iter().zip(rows_of(&found, 0)));
    assert!(rows.is_sorted_by_key(|(item, row)| (item, row[0])));
    for (item, (values, hidden)) in (0..).zip(values.chunks(size).zip(hidden.chunks(size))) {
        let signed = Vec::from_iter(values.iter().map(|value| sign * value));
        let field = shaped(field_of(dims, &signed), hidden, periodic);
        let mut expected = rows_of(&run(session, "PersistenceSimplify", &field, &[ON_THE_CPU]), 5);
        expected.iter_mut().for_each(|row| row[1..3].iter_mut().for_each(|value| *value *= i64::from(sign)));
        assert_eq!(sorted(rows.iter().filter(|row| row.0 == item).map(|row| row.1).collect()), sorted(expected));
    }
}

fn compare_random(seeds: u64, longest: usize) {
    let session = &mut Session::default();
    for seed in 0..seeds {
        let mut rng = Rng::with_seed(!seed);
        let flat = [0, 1, 2, 4, 4, 4, 3, 5, 6, 7][seed as usize % 10];
        let dims = [0, 1, 2]
            .map(|axis| if flat >> axis & 1 == 1 { 1 } else { rng.usize(2..if flat == 0 { 9 } else { longest }) });
        compare(session, dims, rng.usize(1..5), seed, 0.0);
    }
}

#[test]
fn small_cases_equal_the_diagram_of_the_complex() {
    compare_random(12, 20);
}

#[test]
fn every_item_has_the_diagram_of_its_complex() {
    compare_random(300, 60);
    (0..4).for_each(|seed| compare(&mut Session::default(), [300, 200, 1], 2, seed, 0.0));
}

#[test]
fn so_have_items_with_long_paths() {
    (0..6).for_each(|seed| compare(&mut Session::default(), [420, 330, 1], 2, seed, 1e9));
}
