//! The result: tracks, and a row of arrays for each detection.

pub(super) mod kernels;

use super::settings::Tracking;
use super::timeline::Timeline;
use crate::Result;
use crate::device::lists::*;
use crate::device::{Buffer, Device};
use crate::domain::Scalar;
use crate::output::{Array, CellKind, Cells, names};
use kernels::{Arrival, DescribeMotion, FrameStamp, LinkForward, LinkedRows, ListTracks, MeasureTracks, StampRows};

/// So many frames need no more of a device's memory here than linking them has. The host takes longer recordings.
const MOST_FRAMES_ON_DEVICE: usize = 4;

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
        device: &Device,
        positions: &[[f64; 3]],
        timeline: Timeline,
        arrivals: &[Arrival],
        settings: &Tracking,
    ) -> Result<Self> {
        let (rows, widest) = (positions.len(), timeline.frames.iter().map(|frame| frame.span.len()).max().unwrap_or(0));
        let device = &if rows <= MOST_FRAMES_ON_DEVICE * widest { device.clone() } else { device.host() };
        let (arrivals, by_frame) = (device.lend_values(arrivals)?, device.lend_values(&timeline.rows)?);
        let (arrivals, by_frame, mut next) = (arrivals.read(), by_frame.read(), device.all_ones(rows)?);
        device.launch(rows, LinkForward { arrivals, next: next.write() })?;

        let stamp =
            |frame: &super::Frame| FrameStamp { end: frame.span.end as u64, number: frame.number, time: frame.time };
        let frames = device.upload(&timeline.frames.iter().map(stamp).listed())?;
        let positions = device.lend_values(positions.as_flattened())?;
        let chains = LinkedRows { positions: positions.read(), arrivals, next: next.read(), by_frame };

        let (mut starts, least_length) = (device.alloc(by_frame.len() + 1)?, settings.minimum_length as u64);
        device.launch(by_frame.len(), MeasureTracks { chains, least_length, starts: starts.write() })?;
        let totals = device.scan(&mut starts)?;
        let (mut offsets, mut connectivity) =
            (device.alloc((totals >> 32) as usize + 1)?, device.alloc(totals as u32 as usize)?);
        let mut ids = device.all_ones(rows)?;
        let list = ListTracks {
            chains,
            starts: starts.read(),
            offsets: offsets.write(),
            connectivity: connectivity.write(),
            ids: ids.write(),
        };
        device.launch(starts.len(), list)?;

        let (mut velocities, mut accelerations) = (device.alloc(3 * rows)?, device.alloc(3 * rows)?);
        let (mut confidences, mut numbers, mut times) = (device.alloc(rows)?, device.alloc(rows)?, device.alloc(rows)?);
        let describe = DescribeMotion {
            chains,
            ids: ids.read(),
            scale: settings.length_scale,
            velocities: velocities.write(),
            accelerations: accelerations.write(),
            confidences: confidences.write(),
            numbers: numbers.write(),
            times: times.write(),
        };
        device.launch(rows, describe)?;
        let stamp = StampRows { by_frame, frames: frames.read(), numbers: numbers.write(), times: times.write() };
        device.launch(by_frame.len(), stamp)?;

        let columns = vec![
            fetched(device, names::PARTICLE_ID, ids, 1)?,
            fetched(device, names::FRAME, numbers, 1)?,
            fetched(device, names::TIME, times, 1)?,
            fetched(device, names::VELOCITY, velocities, 3)?,
            fetched(device, names::ACCELERATION, accelerations, 3)?,
            fetched(device, names::CONFIDENCE, confidences, 1)?,
        ];
        let lines = Cells {
            kind: CellKind::Lines,
            offsets: fetched(device, "offsets", offsets, 1)?,
            connectivity: fetched(device, "connectivity", connectivity, 1)?,
        };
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

/// The host goes on to read and to smooth these, so they never stay on a card.
fn fetched<T: Scalar>(device: &Device, name: &str, values: Buffer<T>, components: usize) -> Result<Array> {
    Ok(Array::pooled(name, device.fetch(values)?, components))
}
