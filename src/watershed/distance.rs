//! The exact Euclidean distance transform, one axis after another (Saito and Toriwaki). Each line takes the lower
//! envelope of its parabolas, with Maurer, Qi and Raghavan's test for one that is hidden.
//!
//! The passes keep whole steps, so a distance is rounded only once, and all of them work in the four bytes of the result.

use super::kernels::{FindBackground, SweepDistances};
use crate::Result;
use crate::device::{Buffer, bits_below};
use crate::domain::{Domain, Field, Values};
use crate::error::refuse;
use crate::progress::Run;

/// Axes count as square if their cosine is below this. Files often round a direction to six figures.
const MOST_COSINE: f64 = 1e-4;
/// The steps at which every distance is a normal float.
const STEPS: std::ops::RangeInclusive<f64> = 1e-30..=1e25;

const WARP: usize = 32;

/// The length of the step along each axis, or 0 if it is flat.
pub(super) fn square_steps(field: &Field) -> Result<[f64; 3]> {
    if !field.is_image() {
        refuse!("the distance transform needs an image, and this is a mesh or a bent grid; apply Resample To Image");
    }
    let (matrix, dims) = (field.placement().steps(), field.grid().dims());
    let dot = |first: usize, second: usize| (0..3).map(|row| matrix[3 * row + first] * matrix[3 * row + second]).sum();
    let steps = [0, 1, 2].map(|axis| if dims[axis] > 1 { f64::sqrt(dot(axis, axis)) } else { 0.0 });
    if let Some(axis) = (0..3).find(|&axis| dims[axis] > 1 && !STEPS.contains(&steps[axis])) {
        refuse!("the distance transform needs a spacing from 1e-30 to 1e25, and it is {:e}", steps[axis]);
    }
    let is_skewed =
        |a: usize, b: usize| dims[a].min(dims[b]) > 1 && dot(a, b).abs() > MOST_COSINE * steps[a] * steps[b];
    if is_skewed(0, 1) || is_skewed(0, 2) || is_skewed(1, 2) {
        refuse!("the distance transform needs axes at right angles, and these are skewed; apply Resample To Image");
    }
    Ok(steps)
}

/// The bits of a float for each vertex: its distance from the nearest that is 0, or NaN at a hole.
pub(super) fn transform(run: &mut Run, field: &Field, domain: &Domain, values: Values) -> Result<Buffer<u32>> {
    let (device, grid, holes, steps) = (run.device, domain.grid, domain.view().holes, square_steps(field)?);
    let (mut words, mut lacks_background) = (device.alloc(grid.vertices())?, device.all_ones(1)?);
    device.launch(
        grid.vertices().div_ceil(device.batch()),
        FindBackground {
            field: values.view(),
            holes,
            words: words.write(),
            lacks_background: lacks_background.write(),
        },
    )?;
    if lacks_background.get(0)? != 0 {
        refuse!(
            "array {:?} is nowhere 0, so there is no background for the distance transform; give a mask that is 0 \
             outside the objects",
            field.name()
        );
    }
    drop(values);

    let dims = grid.dims();
    for axis in (0..3).filter(|&axis| dims[axis] > 1) {
        let margin = if grid.periodic()[axis] { dims[axis] / 2 } else { 0 };
        let (lines, depth) = (grid.vertices() / dims[axis], dims[axis] + 2 * margin);
        let entries = device.tuned(1 << 28, 1 << 23).min(device.room()? / 16);
        let at_once = (entries / depth).max(WARP).min(lines);
        let side_by_side = WARP.min(at_once);
        let mut stacks = device.alloc(at_once.next_multiple_of(side_by_side) * depth)?;
        for first in (0..lines).step_by(at_once) {
            let count = at_once.min(lines - first);
            let sweep = SweepDistances {
                grid: grid.view(),
                holes,
                steps,
                shift: bits_below(dims[0] as u64),
                axis: axis as u32,
                is_last: dims[axis + 1..].iter().all(|&size| size == 1),
                margin: margin as u32,
                first_line: first as u64,
                lines: count as u64,
                depth: depth as u64,
                side_by_side: side_by_side as u64,
                stacks: stacks.write(),
                words: words.write(),
            };
            device.launch(count.div_ceil(device.batch()), sweep)?;
        }
    }
    Ok(words)
}
