//! Arguments of the kernels in `kernels/morse/steering.h`. Each comment says what one thread stands for.

use crate::device::{In, Out, kernels};
use crate::domain::kernels::{FieldView, SpaceView};

kernels![WeighAxes, Steer, MendSteering];

/// In place of a direction, where the flow gives none.
pub const UNSTEERED: u8 = 6;

/// How many slices one thread steers.
pub const STEERED_SLICES: u32 = 16;

/// For each axis, what turns twice a coordinate into half steps from the middle of the whole grid: `before` for those
/// below the split, and `after` for the rest. The sums wrap.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Centring {
    pub splits: [u32; 3],
    pub before: [u32; 3],
    pub after: [u32; 3],
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct SteeringView<'a> {
    pub space: SpaceView<'a>,
    pub field: FieldView<'a>,
    pub centring: Centring,
    /// 1 to go down, and -1 to go up.
    pub sign: f64,
}

/// Once for an image: the six numbers that turn slopes into steps.
#[repr(C)]
pub struct WeighAxes<'a> {
    pub space: SpaceView<'a>,
    pub steps: Out<'a, f64>,
}

/// For each batch of vertices in the first of so many slices of an image.
#[repr(C)]
pub struct Steer<'a> {
    pub first_slice: u32,
    pub steps: In<'a, f64>,
    pub steering: SteeringView<'a>,
    pub directions: Out<'a, u8>,
}

/// For each vertex: does those at seams and holes, or all.
#[repr(C)]
pub struct MendSteering<'a> {
    pub does_all: bool,
    pub steering: SteeringView<'a>,
    pub directions: Out<'a, u8>,
}
