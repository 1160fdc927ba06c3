//! Arguments of the kernels in `kernels/tracking/tracks.h`.

use bytemuck::{Pod, Zeroable};

use crate::device::{In, Out, kernels};

kernels![LinkForward, MeasureTracks, ListTracks, DescribeMotion, StampRows];

/// The link that leads to a detection.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Arrival {
    /// The earlier row, or `NOBODY`.
    pub from: u32,
    pub confidence: f32,
    /// The time between the two.
    pub interval: f64,
}

/// The detections, and their links in both directions.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LinkedRows<'a> {
    pub positions: In<'a, f64>,
    pub arrivals: In<'a, Arrival>,
    pub next: In<'a, u32>,
    /// The rows that have a frame, in the order of the frames.
    pub by_frame: In<'a, u32>,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct FrameStamp {
    /// Where its rows end among those of all frames.
    pub end: u64,
    pub number: i64,
    pub time: f64,
}

/// For each row.
#[repr(C)]
pub struct LinkForward<'a> {
    pub arrivals: In<'a, Arrival>,
    pub next: Out<'a, u32>,
}

/// For each row by frame: if a track starts there, 1 in the upper half of a word, and its length in the lower.
#[repr(C)]
pub struct MeasureTracks<'a> {
    pub chains: LinkedRows<'a>,
    pub least_length: u64,
    pub starts: Out<'a, u64>,
}

/// For each sum of those.
#[repr(C)]
pub struct ListTracks<'a> {
    pub chains: LinkedRows<'a>,
    pub starts: In<'a, u64>,
    pub offsets: Out<'a, i32>,
    pub connectivity: Out<'a, i32>,
    pub ids: Out<'a, i64>,
}

/// For each row. It has no frame yet.
#[repr(C)]
pub struct DescribeMotion<'a> {
    pub chains: LinkedRows<'a>,
    pub ids: In<'a, i64>,
    /// The length of one unit.
    pub scale: f64,
    pub velocities: Out<'a, f64>,
    pub accelerations: Out<'a, f64>,
    pub confidences: Out<'a, f32>,
    pub numbers: Out<'a, i64>,
    pub times: Out<'a, f64>,
}

/// For each row by frame.
#[repr(C)]
pub struct StampRows<'a> {
    pub by_frame: In<'a, u32>,
    pub frames: In<'a, FrameStamp>,
    pub numbers: Out<'a, i64>,
    pub times: Out<'a, f64>,
}
