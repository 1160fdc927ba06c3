//! The pairs of whole lines and planes; see `kernels/persistence/plane.h`.

use super::kernels::*;
use crate::Result;
use crate::device::{Buffer, IndexSet};
use crate::domain::{Domain, Grid};
use crate::morse::extrema::{Extremum, jump_pointers};
use crate::progress::Run;

const BYTE_OF_A_POINTER: u8 = 0x80;

/// Of so many `items` on this `grid`.
pub(super) fn pairs(run: &mut Run, batch: BatchView, (grid, items): (Grid, usize)) -> Result<Buffer<VertexPair>> {
    let (device, count) = (run.device, items * grid.vertices());
    let width = grid.dims().into_iter().find(|&size| size > 1).unwrap_or(1);
    let size = [width, grid.vertices() / width].map(|size| size as u32);
    let (mut lower, mut tree, stretch) = (device.alloc(count)?, device.alloc(count + 1)?, device.batch().pow(2));
    device.launch(
        (count / width).div_ceil(device.batch()) * width.div_ceil(stretch),
        CompareInPlane { batch, size, lower: lower.write(), tree: tree.write() },
    )?;

    let (lower, mut labels) = (lower.read(), [device.alloc(count)?, device.alloc(count)?]);
    let plane = PlaneView { size, lower };
    // A CPU follows just the paths that start at saddles. On a GPU, one long path would keep all threads waiting.
    if device.tuned(true, false) {
        let row = Domain::whole(device, Grid::new([count, 1, 1])?)?;
        device.launch(count, PointInPlane { plane, labels: labels.each_mut().map(Buffer::write) })?;
        labels.iter_mut().zip(Extremum::BOTH).try_for_each(|(labels, kind)| jump_pointers(run, &row, labels, kind))?;
    } else {
        labels.iter_mut().try_for_each(|labels| device.fill_bytes(labels, BYTE_OF_A_POINTER))?;
    }
    let merge = MergeInPlane { batch, plane, labels: labels.each_mut().map(Buffer::write), tree: tree.write() };
    device.launch(count.div_ceil(stretch), merge)?;

    let (trees, words) = (PlaneTrees { batch, lower, tree: tree.read() }, 2 * items * grid.vertices().div_ceil(64));
    let set = IndexSet::select(device, 64 * words, |n, words| device.launch(n, MarkPlanePairs { trees, words }))?;
    let mut rows = device.alloc(set.len())?;
    device.launch(words, ListPlanePairs { trees, set: set.view(), rows: rows.write() })?;
    Ok(rows)
}
