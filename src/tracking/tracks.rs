//! From links to tracks, and the motion along them.

use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::matching::NOBODY;
use super::recording::{Arrival, GRAIN};
use super::settings::Tracking;
use super::space::{minus, times};
use super::timeline::Timeline;
use crate::Result;
use crate::device::Pooled;
use crate::output::{Array, CellKind, Cells, names};

/// What [`track`](super::track) returns.
#[derive(Debug, Clone, PartialEq)]
pub struct Tracks {
    /// `ParticleId`, `Frame`, `Time`, `Velocity`, `Acceleration` and `Confidence`, with a tuple for each row.
    pub columns: Vec<Array>,
    /// The rows of each track, in order. A track's id is its place here, and goes by its first frame and row.
    pub lines: Cells,
    pub timeline: Timeline,
    /// The most that one pair of frames took.
    pub iterations: usize,
    pub warnings: Vec<String>,
}

impl Tracks {
    pub(super) fn new(
        positions: &[[f64; 3]],
        timeline: Timeline,
        arrivals: &[Arrival],
        settings: &Tracking,
    ) -> Result<Self> {
        let (rows, chains) = (positions.len(), Chains::new(arrivals)?);
        // For each place in the timeline, the length of the track that is kept and starts there.
        let lengths = Pooled::from_fn(timeline.rows.len(), |place| {
            let row = timeline.rows[place];
            let length = if chains.before(row).is_none() { chains.from(row).count() } else { 0 };
            let is_kept =
                length >= settings.minimum_length.max(1) && positions[row as usize].iter().all(|x| x.is_finite());
            if is_kept { length as u32 } else { 0 }
        })?;
        let sizes = |lengths: &[u32]| {
            (lengths.iter().filter(|&&length| length > 0).count(), lengths.iter().sum::<u32>() as usize)
        };
        let sizes: Vec<(usize, usize)> = lengths.par_chunks(GRAIN).map(sizes).collect();
        let (count, members) = sizes.iter().fold((0, 0), |sum, size| (sum.0 + size.0, sum.1 + size.1));

        let (mut ids, mut frames, mut connectivity) = (unset(rows)?, unset(rows)?, Ok(Array::of("", &[0u8])?));
        let offsets = Array::filled("offsets", count + 1, 1, |mut offsets: &mut [i32]| {
            offsets[count] = members as i32;
            connectivity = Array::filled("connectivity", members, 1, |mut rest: &mut [i32]| {
                let (ids, mut before) = (ids.atomics(), (0, 0));
                let pieces = Vec::from_iter(sizes.iter().map(|&(tracks, members)| {
                    let (offsets, piece) = (offsets.split_off_mut(..tracks), rest.split_off_mut(..members));
                    before = (before.0 + tracks, before.1 + members);
                    (before.0 - tracks, before.1 - members, offsets.unwrap_or_default(), piece.unwrap_or_default())
                }));
                let stretches =
                    pieces.into_par_iter().zip(timeline.rows.par_chunks(GRAIN).zip(lengths.par_chunks(GRAIN)));
                stretches.for_each(|((first_id, first_member, offsets, piece), (rows, lengths))| {
                    let (firsts, mut used) = (rows.iter().zip(lengths).filter(|(_, length)| **length > 0), 0);
                    for (n, (&first, &length)) in firsts.enumerate() {
                        offsets[n] = (first_member + used) as i32;
                        for row in chains.from(first).take(length as usize) {
                            (piece[used], used) = (row as i32, used + 1);
                            ids[row as usize].store((first_id + n) as u32, Relaxed);
                        }
                    }
                });
            });
        })?;
        let numbers = frames.atomics();
        timeline.frames.par_iter().enumerate().for_each(|(n, frame)| {
            timeline
                .rows_of(frame)
                .par_iter()
                .with_min_len(GRAIN)
                .for_each(|&row| numbers[row as usize].store(n as u32, Relaxed));
        });

        let id_of = |row: usize| Some(ids[row]).filter(|&id| id != NOBODY);
        let frame_of = |row: usize| timeline.frames.get(frames[row] as usize);
        let motion = Motion { positions, chains: &chains, scale: settings.length_scale };
        let mut accelerations = Ok(Array::of("", &[0u8])?);
        let velocities = Array::filled(names::VELOCITY, rows, 3, |velocities: &mut [f64]| {
            accelerations = Array::filled(names::ACCELERATION, rows, 3, |accelerations: &mut [f64]| {
                let both = velocities.par_chunks_mut(3).zip(accelerations.par_chunks_mut(3));
                both.enumerate().with_min_len(GRAIN).for_each(|(row, (velocity, acceleration))| {
                    let found = id_of(row).map_or([UNKNOWN; 2], |_| motion.at(row as u32));
                    velocity.copy_from_slice(&found[0]);
                    acceleration.copy_from_slice(&found[1]);
                });
            });
        })?;
        let columns = vec![
            column(names::PARTICLE_ID, rows, |row| id_of(row).map_or(-1, i64::from))?,
            column(names::FRAME, rows, |row| frame_of(row).map_or(-1, |frame| frame.number))?,
            column(names::TIME, rows, |row| frame_of(row).map_or(f64::NAN, |frame| frame.time))?,
            velocities,
            accelerations?,
            column(names::CONFIDENCE, rows, |row| id_of(row).map_or(0.0, |_| chains.confidence(row as u32)))?,
        ];
        let lines = Cells { kind: CellKind::Lines, offsets, connectivity: connectivity? };
        Ok(Self { columns, lines, timeline, iterations: 0, warnings: Vec::new() })
    }

    /// The number of tracks.
    pub fn count(&self) -> usize {
        self.lines.count()
    }

    /// The number of links in the tracks.
    pub fn links(&self) -> usize {
        self.lines.connectivity.tuples() - self.count()
    }
}

const UNKNOWN: [f64; 3] = [f64::NAN; 3];

fn unset(rows: usize) -> Result<Pooled<u32>> {
    Pooled::from_fn(rows, |_| NOBODY)
}

fn column<T: crate::domain::Scalar + Send>(
    name: &str,
    rows: usize,
    value: impl Fn(usize) -> T + Sync,
) -> Result<Array> {
    Array::filled(name, rows, 1, |values: &mut [T]| {
        values.par_iter_mut().enumerate().with_min_len(GRAIN).for_each(|(row, slot)| *slot = value(row));
    })
}

/// The links, in both directions.
struct Chains<'a> {
    arrivals: &'a [Arrival],
    next: Pooled<u32>,
}

impl<'a> Chains<'a> {
    fn new(arrivals: &'a [Arrival]) -> Result<Self> {
        let mut next = unset(arrivals.len())?;
        let (slots, rows) = (next.atomics(), arrivals.par_iter().enumerate().with_min_len(GRAIN));
        rows.filter(|(_, arrival)| arrival.from != NOBODY)
            .for_each(|(row, arrival)| slots[arrival.from as usize].store(row as u32, Relaxed));
        Ok(Self { arrivals, next })
    }

    fn before(&self, row: u32) -> Option<u32> {
        Some(self.arrivals[row as usize].from).filter(|&row| row != NOBODY)
    }

    fn after(&self, row: u32) -> Option<u32> {
        Some(self.next[row as usize]).filter(|&row| row != NOBODY)
    }

    fn from(&self, row: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(row), |&row| self.after(row))
    }

    /// Of the link that leads to `row` or, at the start of a track, away from it.
    fn confidence(&self, row: u32) -> f32 {
        let end = if self.before(row).is_some() { Some(row) } else { self.after(row) };
        end.map_or(0.0, |end| self.arrivals[end as usize].confidence)
    }
}

struct Motion<'a> {
    positions: &'a [[f64; 3]],
    chains: &'a Chains<'a>,
    scale: f64,
}

impl Motion<'_> {
    /// The velocity and acceleration of the parabola through `row` and the two nearest detections of its track.
    fn at(&self, row: u32) -> [[f64; 3]; 2] {
        // A link's mean velocity and its interval, by the row where it ends.
        let chord = |end: u32| {
            let Arrival { from, interval, .. } = self.chains.arrivals[end as usize];
            (times(minus(self.positions[end as usize], self.positions[from as usize]), self.scale / interval), interval)
        };
        // The two links, and how many of the first one's halves lie between its middle and the row.
        let (first, second, halves) = match (self.chains.before(row), self.chains.after(row)) {
            (None, None) => return [UNKNOWN; 2],
            (Some(_), Some(next)) => (row, Some(next), 1.0),
            (None, Some(next)) => (next, self.chains.after(next), -1.0),
            (Some(last), None) => (row, self.chains.before(last).map(|_| last), 1.0),
        };
        let (velocity, interval) = chord(first);
        let Some((other, other_interval)) = second.map(chord) else { return [velocity, UNKNOWN] };
        let direction = if self.chains.after(row).is_some() { 1.0 } else { -1.0 };
        let acceleration = times(minus(other, velocity), 2.0 * direction / (interval + other_interval));
        [minus(velocity, times(acceleration, -halves * interval / 2.0)), acceleration]
    }
}
