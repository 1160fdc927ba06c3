//! Velocities and accelerations along tracks.

use super::chains::Chains;
use super::recording::Arrival;
use super::space::{minus, times};
use crate::device::prefetch;

pub(super) const UNKNOWN: [f64; 3] = [f64::NAN; 3];

pub(super) struct Motion<'a> {
    pub positions: &'a [[f64; 3]],
    pub chains: &'a Chains<'a>,
    /// The length of one unit.
    pub scale: f64,
}

impl Motion<'_> {
    pub fn prefetch_around(&self, row: usize) {
        let Some(arrival) = self.chains.arrivals.get(row) else { return };
        self.chains.prefetch_next(row as u32);
        for other in [arrival.from, self.chains.next[row]] {
            prefetch(self.positions, other as usize);
            prefetch(self.chains.arrivals, other as usize);
        }
    }

    /// The velocity and acceleration of the parabola through `row` and the two nearest detections of its track.
    pub fn at(&self, row: u32) -> [[f64; 3]; 2] {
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
