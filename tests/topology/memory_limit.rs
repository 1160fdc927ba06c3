//! Jobs within a memory limit, against the same jobs without one.

use thalweg::jobs::Engine;
use thalweg::jobs::Team;
use thalweg::progress::Unwatched;
use thalweg::{Error, Result};

use crate::case::*;
use crate::pieces::{Everything, Piece, Work};

fn within(bytes: usize, work: &Work) -> Result<Everything> {
    let mut engine = Engine::default();
    engine.set_memory_limit(bytes as f64 / f64::from(1 << 30))?;
    work.run(&mut engine, &mut Team::default(), &mut Unwatched)
}

fn terraces(dims: [usize; 3]) -> Sample {
    let wave = |(axis, at): (usize, usize)| (0.13 * (at + 7 * axis) as f64).sin();
    Sample::from_fn(dims, |at| (30.0 * at.into_iter().enumerate().map(wave).sum::<f64>()) as i32)
}

#[test]
fn every_output_is_the_same_within_a_limit() {
    for (n, dims) in [[70, 61, 52], [48, 50, 90], [500, 430, 1], [64, 64, 64]].into_iter().enumerate() {
        let mut sample = terraces(dims);
        sample.shape.hidden = sample.values.iter().map(|&value| u8::from(n == 3 && value > 70)).collect();
        let whole = Piece::whole(&sample);
        let work = Work {
            periodic: [n == 1, false, n == 1],
            border_maxima: n == 3,
            is_steered: n > 0,
            is_refined: n > 1,
            ..Work::on(&whole)
        };
        let expected = within(0, &work).unwrap();
        assert_eq!(expected.bricks, 1);
        for limit in [8, 16].map(|bytes| bytes * sample.values.len()) {
            let found = within(limit, &work).unwrap();
            assert!(found.bricks > 1 && found.peak_device_bytes <= limit && limit < expected.peak_device_bytes);
            work.compare(0, &found, &expected);
        }
    }
}

#[test]
fn a_job_that_cannot_fit_says_what_is_enough() {
    let samples = [Sample::noise([40; 3], 0, 1), Sample::noise([40; 3], 3, 2), Sample::noise([300, 300, 1], 0, 3)];
    for sample in samples.into_iter().chain([terraces([40; 3])]) {
        let whole = Piece::whole(&sample);
        let (work, mut limit, mut refusals) = (Work::on(&whole), 1000, 0);
        let expected = within(0, &work).unwrap();
        let found = loop {
            match within(limit, &work) {
                Ok(found) => break found,
                Err(Error::OverLimit { needed, .. }) => (limit, refusals) = (needed, refusals + 1),
                Err(error) => panic!("{error}"),
            }
            println!("{limit} of {}", expected.peak_device_bytes);
        };
        // The size of the graph is only known once the bricks fit.
        assert!(
            (1..=2).contains(&refusals) && limit < expected.peak_device_bytes,
            "{refusals} refusals, up to {limit}"
        );
        work.compare(0, &found, &expected);
    }
}

#[test]
fn a_limit_below_0_is_refused() {
    for limit in [-1.0, f64::NAN] {
        assert!(Engine::default().set_memory_limit(limit).unwrap_err().to_string().contains("must be 0 or more"));
    }
}
