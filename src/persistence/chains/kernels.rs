//! Arguments of the kernels in `kernels/persistence/network.h`.

use crate::device::{In, Out, kernels};
use crate::morse::kernels::RowsView;

kernels![CountUsableArcs, ListUsableArcs];

/// The original arcs between saddles. Nodes are the 1-saddles and then the 2-saddles.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SaddleArcs<'a> {
    pub rows: RowsView<'a>,
    pub fates: In<'a, u8>,
    pub first_upper: u64,
}

/// For each 2-saddle. An arc counts once from each end.
#[repr(C)]
pub struct CountUsableArcs<'a> {
    pub arcs: SaddleArcs<'a>,
    pub offsets: Out<'a, u64>,
}

/// For each 2-saddle. A key has the near end in its upper half.
#[repr(C)]
pub struct ListUsableArcs<'a> {
    pub arcs: SaddleArcs<'a>,
    pub offsets: In<'a, u64>,
    pub keys: Out<'a, u64>,
}
