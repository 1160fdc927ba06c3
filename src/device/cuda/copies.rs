//! Copies between pageable host memory and a card. They all pass through pinned memory.

use cudarc::driver::{result, sys};
use rayon::prelude::*;

use super::memory::is_pinned;
use super::{Event, Stream};
use crate::device::kernels::CopyBytes;
use crate::device::{HostBytes, In, Out};
use crate::{Result, catch_panic};

/// The longest copy that takes a lane's mailbox.
const LETTER: usize = 256 << 10;
/// What one thread stages at a time: in a copy that fits one slab, and in a longer one.
const SHARES: (usize, usize) = (1 << 20, 2 << 20);
/// The threads fill one slab while the card reads the other.
const SLAB: usize = 32 << 20;

/// Pinned memory for small copies: one letter from the card, and then those to it.
#[derive(Default)]
pub(super) struct Mailbox {
    bytes: Option<HostBytes>,
    /// Of the letters to the card that may not have arrived.
    used: usize,
}

impl Mailbox {
    const SIZE: usize = 4 * LETTER;

    fn open(&mut self, stream: &Stream) -> Result<&mut HostBytes> {
        Ok(match &mut self.bytes {
            Some(bytes) => bytes,
            unopened => unopened.insert(HostBytes::pinned(Self::SIZE, stream)?),
        })
    }
}

impl Stream {
    /// A small copy does not wait for the card.
    ///
    /// # Safety
    /// The card must have room for `source` at `to`.
    pub(in crate::device) unsafe fn write(&self, to: sys::CUdeviceptr, source: &[u8]) -> Result<()> {
        if source.is_empty() {
            return Ok(());
        } else if source.len() > LETTER {
            // SAFETY: by the contract.
            return unsafe {
                match is_pinned(source) {
                    true => self.write_pinned(to, source),
                    false => self.write_staged(to, source, self.lane().handle, |_, _| Ok(())),
                }
            };
        }
        let mut mailbox = self.lane().mailbox();
        if LETTER + mailbox.used + source.len() > Mailbox::SIZE {
            self.wait()?;
            mailbox.used = 0;
        }
        let start = LETTER + mailbox.used;
        mailbox.used += source.len().next_multiple_of(64);
        let letter = &mut mailbox.open(self)?[start..][..source.len()];
        letter.copy_from_slice(source);
        // SAFETY: by the contract, and the letter's place is not used again before the lane has been waited for.
        self.inside(|stream| unsafe { result::memcpy_htod_async(to, letter, stream) })
    }

    /// The same for memory that is pinned already. It waits.
    ///
    /// # Safety
    /// As above.
    unsafe fn write_pinned(&self, to: sys::CUdeviceptr, source: &[u8]) -> Result<()> {
        // SAFETY: by the contract, and the copy is over before the borrow of `source` is.
        self.inside(|stream| unsafe { result::memcpy_htod_async(to, source, stream) })?;
        self.wait()
    }

    /// A long copy takes the courier. After each slab but the last, `arrived` may give the lane work on so many bytes.
    ///
    /// # Safety
    /// As above.
    pub(super) unsafe fn write_in_parts(
        &self,
        to: sys::CUdeviceptr,
        source: &[u8],
        mut arrived: impl FnMut(usize) -> Result<()>,
    ) -> Result<()> {
        // SAFETY: by the contract.
        unsafe {
            if source.len() <= SLAB || is_pinned(source) {
                return self.write(to, source);
            }
            self.write_staged(to, source, self.courier_after_lane()?, |copied, bytes| {
                copied.hold_back(self.lane().handle).and_then(|()| arrived(bytes))
            })
        }
    }

    /// The driver would stage it on one thread. Here each thread sends its share off on `stream` as soon as it has copied
    /// it. `queued` is given the end of each slab but the last, as an event and in bytes.
    unsafe fn write_staged(
        &self,
        to: sys::CUdeviceptr,
        source: &[u8],
        stream: sys::CUstream,
        mut queued: impl FnMut(&Event, usize) -> Result<()>,
    ) -> Result<()> {
        let (mut staging, handle) = (HostBytes::pinned(source.len().min(2 * SLAB), self)?, stream as usize);
        let (share, mut read) = (if source.len() > SLAB { SHARES.1 } else { SHARES.0 }, [None, None]);
        let mut stage = |(number, slab): (usize, &[u8])| {
            read[number % 2].iter().try_for_each(Event::wait)?;
            let shares = staging[number % 2 * SLAB..].par_chunks_mut(share).zip(slab.par_chunks(share)).enumerate();
            shares.try_for_each(|(n, (staged, bytes))| {
                let (staged, to) = (&mut staged[..bytes.len()], to + (number * SLAB + n * share) as u64);
                staged.copy_from_slice(bytes);
                // SAFETY: the card has room, and the copy is waited for before its slab is written again or freed.
                self.context.inside(|| unsafe { result::memcpy_htod_async(to, staged, handle as sys::CUstream) })
            })?;
            let end = (number + 1) * SLAB;
            if end < source.len() {
                queued(read[number % 2].insert(Event::after(self.context, stream)?), end)?;
            }
            Ok(())
        };
        let staged = catch_panic(|| source.chunks(SLAB).enumerate().try_for_each(&mut stage));
        // SAFETY: the stream lives as long as `self`.
        self.context.inside(|| unsafe { result::stream::synchronize(stream) })?;
        staged
    }

    /// Waits for the lane, and for the copy.
    ///
    /// # Safety
    /// The card must have as many bytes at `from` as `target` has.
    pub(in crate::device) unsafe fn read(&self, from: sys::CUdeviceptr, target: &mut [u8]) -> Result<()> {
        // SAFETY: by the contract, and each caller waits before its borrow ends.
        let copy = |to: &mut [u8]| self.inside(|stream| unsafe { result::memcpy_dtoh_async(to, from, stream) });
        if target.is_empty() {
            return Ok(());
        } else if target.len() > LETTER {
            return copy(target).and_then(|()| self.wait());
        }
        let mut mailbox = self.lane().mailbox();
        let bytes = mailbox.open(self)?;
        match self.courier.is_busy().then(|| bytes.address_on_card(self)).flatten() {
            // A copy would queue behind the courier's, which may take milliseconds.
            Some(to) => {
                // SAFETY: by the contract, and the mailbox has room.
                let (source, letter) = unsafe { (In::at(from, target.len()), Out::at(to, target.len())) };
                self.launch(target.len().div_ceil(8), &CopyBytes { source, target: letter })?;
            }
            None => copy(&mut bytes[..target.len()])?,
        }
        self.wait()?;
        target.copy_from_slice(&bytes[..target.len()]);
        mailbox.used = 0;
        Ok(())
    }
}
