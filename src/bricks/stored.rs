//! Where a brick's gradient waits between visits: on the device if all fit there, packed if need be; or else on the host.

use super::kernels::{GatherArrows, MarkForeign, Park, Unpark};
use super::window::Window;
use crate::Result;
use crate::device::{Buffer, Device, Pooled};

pub(super) enum StoredGradient {
    Resident(Buffer<u8>),
    Packed(Buffer<u32>),
    Parked(Pooled<u32>),
}

/// Which of those it is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Storage {
    Resident,
    Packed,
    Parked,
}

/// What a visit does to the marks.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Marks {
    Read,
    /// It adds some, after these are taken off.
    Change {
        stale: u8,
    },
}

fn mark_foreign(device: &Device, window: &Window, stale: u8, gradient: &mut Buffer<u8>) -> Result<()> {
    device.launch(window.grid.batches(device), MarkForeign { owned: window.view(), stale, gradient: gradient.write() })
}

impl StoredGradient {
    pub fn new(device: &Device, window: &Window, mut gradient: Buffer<u8>, storage: Storage) -> Result<Self> {
        if storage == Storage::Resident {
            return mark_foreign(device, window, 0, &mut gradient).map(|()| Self::Resident(gradient));
        }
        let mut parked = device.alloc(window.grid.vertices())?;
        device.launch(parked.len(), Park { gradient: gradient.read(), parked: parked.write() })?;
        Ok(if storage == Storage::Packed { Self::Packed(parked) } else { Self::Parked(device.fetch(parked)?) })
    }

    /// Between jobs, a packed one leaves the device to others.
    pub fn put_away(&mut self, device: &Device) -> Result<()> {
        if let Self::Packed(packed) = self {
            *self = Self::Parked(device.fetch_copy(packed)?);
        }
        Ok(())
    }

    /// Hands `work` the gradient, in which the cells of other bricks are marked.
    pub fn visit<T>(
        &mut self,
        device: &Device,
        window: &Window,
        marks: Marks,
        work: impl FnOnce(&mut Buffer<u8>) -> Result<T>,
    ) -> Result<T> {
        let stale = if let Marks::Change { stale } = marks { stale } else { 0 };
        let unpacked = |parked: &Buffer<u32>| {
            let mut gradient = device.alloc(8 * parked.len())?;
            device.launch(parked.len(), Unpark { parked: parked.read(), gradient: gradient.write() }).map(|()| gradient)
        };
        let (mut gradient, storage) = match self {
            Self::Packed(parked) => (unpacked(parked)?, Storage::Packed),
            Self::Parked(parked) => (unpacked(&device.upload(parked)?)?, Storage::Parked),
            Self::Resident(gradient) if stale == 0 => return work(gradient),
            Self::Resident(gradient) => {
                return mark_foreign(device, window, stale, gradient).and_then(|()| work(gradient));
            }
        };
        mark_foreign(device, window, stale, &mut gradient)?;
        let result = work(&mut gradient)?;
        if marks != Marks::Read {
            *self = Self::new(device, window, gradient, storage)?;
        }
        Ok(result)
    }
}

/// The bytes of the eight cells of each of some vertices.
pub(super) fn arrows_at(device: &Device, gradient: &Buffer<u8>, mut vertices: Buffer<u64>) -> Result<Pooled<u64>> {
    device.launch(vertices.len(), GatherArrows { gradient: gradient.read(), vertices: vertices.write() })?;
    device.fetch(vertices)
}
