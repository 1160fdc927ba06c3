//! Small blocks that a lane keeps for its next buffers. Threads that all ask the driver wait for one another.

use std::sync::{Mutex, MutexGuard, PoisonError};

use cudarc::driver::sys::CUdeviceptr;

/// Sizes are powers of two up to this.
const LARGEST: usize = 1 << 19;
/// A lane keeps so many of each size for itself, and up to the second until it can pass them on.
const MOST: (usize, usize) = (16, 64);

type Shelves = [Vec<CUdeviceptr>; LARGEST.ilog2() as usize + 1];

#[derive(Default)]
pub(super) struct Spares(Mutex<Shelves>);

impl Spares {
    /// That of the blocks for so many bytes, if such are kept.
    pub fn size_for(bytes: usize) -> Option<usize> {
        (1..=LARGEST).contains(&bytes).then(|| bytes.next_power_of_two())
    }

    fn shelves(&self) -> MutexGuard<'_, Shelves> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn take(&self, size: usize) -> Option<CUdeviceptr> {
        self.shelves()[size.ilog2() as usize].pop()
    }

    /// Returns whether there was room for it.
    pub fn keep(&self, size: usize, block: CUdeviceptr) -> bool {
        let shelf = &mut self.shelves()[size.ilog2() as usize];
        (shelf.len() < MOST.1).then(|| shelf.push(block)).is_some()
    }

    /// What one lane makes, another may use up. All work on these must be done.
    pub fn pass_on(&self, common: &Self) {
        let (mut own, mut common) = (self.shelves(), common.shelves());
        for (own, common) in own.iter_mut().zip(common.iter_mut()) {
            let room = MOST.1.saturating_sub(common.len());
            common.extend(own.drain(own.len() - own.len().saturating_sub(MOST.0).min(room)..));
        }
    }

    pub fn take_all(&self) -> impl Iterator<Item = CUdeviceptr> + use<> {
        std::mem::take(&mut *self.shelves()).into_iter().flatten()
    }
}
