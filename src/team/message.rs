//! What ranks tell one another: arrays of plain values, one after another. All ranks have one byte order.

use std::sync::Arc;

use bytemuck::Pod;
use rayon::prelude::*;

use crate::device::HostBytes;
use crate::device::lists::*;

/// Fresh pages for so many take long to touch, so all threads do that.
const MANY_BYTES: usize = 1 << 20;

/// In place of an array's size: it is the next attachment.
const ATTACHED: u64 = u64::MAX;

#[derive(Clone, Default)]
pub(crate) struct Message {
    /// The size of each array, and then its bytes.
    pub(super) words: Vec<u64>,
    attachments: Vec<Arc<HostBytes>>,
}

impl From<Vec<u64>> for Message {
    fn from(words: Vec<u64>) -> Self {
        Self { words, attachments: Vec::new() }
    }
}

/// Equal in all arrays.
impl PartialEq for Message {
    fn eq(&self, other: &Self) -> bool {
        self.arrays().eq(other.arrays())
    }
}

impl Message {
    pub fn of<T: Pod>(values: &[T]) -> Self {
        let mut message = Self::default();
        message.put(values);
        message
    }

    pub fn put<T: Pod>(&mut self, values: &[T]) -> &mut Self {
        self.room(size_of_val(values)).copy_from_slice(bytemuck::cast_slice(values));
        self
    }

    /// Adds an array of so many bytes, for the caller to fill.
    pub fn room(&mut self, bytes: usize) -> &mut [u8] {
        self.words.add(bytes as u64);
        let start = self.words.len();
        if bytes < MANY_BYTES {
            self.words.set_length(start + bytes.div_ceil(8), 0);
        } else {
            start_shared_threads();
            self.words.room_for(bytes.div_ceil(8)).par_extend(rayon::iter::repeat_n(0, bytes.div_ceil(8)));
        }
        &mut bytemuck::cast_slice_mut(&mut self.words[start..])[..bytes]
    }

    /// Adds an array that is copied only if the message leaves this rank.
    pub fn attach(&mut self, bytes: HostBytes) -> &mut Self {
        self.words.add(ATTACHED);
        self.attachments.add(Arc::new(bytes));
        self
    }

    /// Puts the attachments into the words.
    pub(super) fn seal(&mut self) {
        if !self.attachments.is_empty() {
            let attached = self.attachments.iter().map(|bytes| bytes.len().div_ceil(8)).sum::<usize>();
            let mut sealed = Self::from(with_room(self.words.len() + attached));
            self.arrays().for_each(|bytes| _ = sealed.put(bytes));
            *self = sealed;
        }
    }

    /// Adds a whole message, as one array.
    pub fn nest(&mut self, mut inner: Self) -> &mut Self {
        inner.seal();
        self.put(&inner.words)
    }

    fn arrays(&self) -> impl Iterator<Item = &[u8]> {
        let mut reader = self.reader();
        std::iter::from_fn(move || (!reader.is_done()).then(|| reader.take()))
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader { words: &self.words, attachments: &self.attachments }
    }
}

/// Gives a message's arrays in order, and empty ones after those.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    words: &'a [u64],
    attachments: &'a [Arc<HostBytes>],
}

impl<'a> Reader<'a> {
    pub fn take<T: Pod>(&mut self) -> &'a [T] {
        let Some(&bytes) = self.words.split_off_first() else { return &[] };
        if bytes == ATTACHED {
            return self.attachments.split_off_first().map_or(&[], |bytes| bytemuck::cast_slice(bytes));
        }
        let (array, rest) = self.words.split_at((bytes as usize).div_ceil(8));
        self.words = rest;
        bytemuck::cast_slice(&bytemuck::cast_slice::<u64, u8>(array)[..bytes as usize])
    }

    pub fn nested(&mut self) -> Message {
        self.take().copy().into()
    }

    pub fn is_done(&self) -> bool {
        self.words.is_empty()
    }
}
