//! The lists of host code, where their length depends on the input.
//!
//! The standard library ends the process when it gets no memory. These functions unwind with [`Error::OutOfMemory`],
//! as C++ would, and [`catch_panic`](crate::catch_panic) returns that error. They also leave some memory free, so
//! whatever has a small, fixed size may be allocated as usual.

use std::cmp::Ordering;
use std::collections::{BinaryHeap, HashMap, HashSet, TryReserveError};
use std::hash::{BuildHasher, Hash};

use rayon::prelude::*;

pub(crate) use super::threads::start_shared_threads;
use super::{CancellationToken, Pooled, host, look_up, radix};
use crate::Error;

/// A list of so many bytes takes a while to fill, so the job first sees whether it has been cancelled.
const LONG: usize = 1 << 20;

/// Makes sure of memory that other code is about to take, such as a sort or a library.
pub(crate) fn expect_to_take(bytes: usize) {
    let outcome = if bytes >= LONG { look_up() } else { Ok(()) };
    outcome.and_then(|()| host::admit(bytes)).unwrap_or_else(|error| error.unwind());
}

fn take(bytes: usize, mut reserve: impl FnMut() -> Result<(), TryReserveError>) {
    expect_to_take(bytes);
    reserve().unwrap_or_else(|_| Error::OutOfMemory { place: "host", bytes }.unwind());
}

/// An empty list with room for `len` items.
pub(crate) fn with_room<T>(len: usize) -> Vec<T> {
    let mut list = Vec::new();
    take(len.saturating_mul(size_of::<T>()), || list.try_reserve_exact(len));
    list
}

pub(crate) fn filled<T: Clone>(value: T, len: usize) -> Vec<T> {
    let mut list = with_room(len);
    list.resize(len, value);
    list
}

/// `concat`.
pub(crate) fn joined_up<T: Clone>(parts: &[impl AsRef<[T]>]) -> Vec<T> {
    let mut list = with_room(parts.iter().map(|part| part.as_ref().len()).sum());
    parts.iter().for_each(|part| list.extend_from_slice(part.as_ref()));
    list
}

pub(crate) fn copied_text(text: &str) -> String {
    expect_to_take(text.len());
    text.to_owned()
}

/// `to_vec`.
pub(crate) trait Copied<T> {
    fn copy(&self) -> Vec<T>;
}

impl<T: Clone> Copied<T> for [T] {
    fn copy(&self) -> Vec<T> {
        joined_up(&[self])
    }
}

/// A stable sort, which takes room for the items.
pub(crate) fn sort_by<T>(items: &mut [T], compare: impl FnMut(&T, &T) -> Ordering) {
    expect_to_take(size_of_val(items));
    items.sort_by(compare);
}

/// A stable sort of fewer than 2^32 items on all threads, which ends early if `token` is cancelled.
pub(crate) fn sort_by_key<T: Copy + Send + Sync>(
    items: &mut Vec<T>,
    key_of: impl Fn(&T) -> u64 + Sync,
    token: &CancellationToken,
) -> crate::Result<()> {
    let mut keys = Pooled::from_fn(items.len(), |n| key_of(&items[n]))?;
    let mut places = Pooled::from_fn(keys.len(), |n| n as u32)?;
    let bits = u64::BITS - keys.iter().fold(0, |all, key| all | key).leading_zeros();
    radix::sort(&mut keys, &mut places, bits, token)?;
    *items = places.par_iter().map(|&place| items[place as usize]).listed();
    Ok(())
}

/// A collection that can make room.
pub(crate) trait Growing {
    /// Itself, with room for `more` items.
    fn room_for(&mut self, more: usize) -> &mut Self;
}

/// A collection at least doubles, and may hold its old items meanwhile.
macro_rules! growing {
    ($([$($parameters:tt)*] $collection:ty, $item:ty;)*) => {$(
        impl<$($parameters)*> Growing for $collection {
            #[inline]
            fn room_for(&mut self, more: usize) -> &mut Self {
                if self.capacity() - self.len() < more {
                    let items = self.len().saturating_add(more).max(2 * self.capacity()).max(4);
                    take(items.saturating_mul(size_of::<$item>()), || self.try_reserve(more));
                }
                self
            }
        }
    )*};
}

growing! {
    [T] Vec<T>, T;
    [T: Ord] BinaryHeap<T>, T;
    [K: Eq + Hash, V, S: BuildHasher] HashMap<K, V, S>, [(K, V, u8); 2];
    [K: Eq + Hash, S: BuildHasher] HashSet<K, S>, [(K, u8); 2];
}

/// `push`, `extend`, `extend_from_slice` and `resize`.
pub(crate) trait List<T> {
    fn add(&mut self, item: T);

    fn add_all(&mut self, items: impl IntoIterator<Item = T>);

    fn add_copy(&mut self, items: &[T])
    where
        T: Clone;

    fn set_length(&mut self, len: usize, value: T)
    where
        T: Clone;
}

impl<T> List<T> for Vec<T> {
    #[inline]
    fn add(&mut self, item: T) {
        self.room_for(1).push(item);
    }

    fn add_all(&mut self, items: impl IntoIterator<Item = T>) {
        let items = items.into_iter();
        match items.size_hint() {
            (least, Some(most)) if least == most => self.room_for(least).extend(items),
            _ => items.for_each(|item| self.add(item)),
        }
    }

    #[inline]
    fn add_copy(&mut self, items: &[T])
    where
        T: Clone,
    {
        self.room_for(items.len()).extend_from_slice(items);
    }

    fn set_length(&mut self, len: usize, value: T)
    where
        T: Clone,
    {
        self.room_for(len.saturating_sub(self.len())).resize(len, value);
    }
}

/// `collect`, into a list.
pub(crate) trait Listed: Iterator + Sized {
    fn listed(self) -> Vec<Self::Item> {
        let mut list = Vec::new();
        list.add_all(self);
        list
    }

    /// The same for items that may be errors.
    fn try_listed<T, E>(mut self) -> Result<Vec<T>, E>
    where
        Self: Iterator<Item = Result<T, E>>,
    {
        let mut list = with_room(self.size_hint().0);
        self.try_for_each(|item| item.map(|item| list.add(item)))?;
        Ok(list)
    }

    /// The same for items that may be missing.
    fn all_listed<T>(self) -> Option<Vec<T>>
    where
        Self: Iterator<Item = Option<T>>,
    {
        self.map(|item| item.ok_or(())).try_listed().ok()
    }

    /// `unzip`.
    fn unzipped<A, B>(self) -> (Vec<A>, Vec<B>)
    where
        Self: Iterator<Item = (A, B)>,
    {
        let mut lists = (with_room(self.size_hint().0), with_room(self.size_hint().0));
        self.for_each(|(first, second)| _ = (lists.0.add(first), lists.1.add(second)));
        lists
    }

    /// `partition`.
    fn parted(self, is_first: impl Fn(&Self::Item) -> bool) -> (Vec<Self::Item>, Vec<Self::Item>) {
        let mut lists = (Vec::new(), Vec::new());
        self.for_each(|item| if is_first(&item) { lists.0.add(item) } else { lists.1.add(item) });
        lists
    }
}

impl<I: Iterator> Listed for I {}

/// `collect`, on all threads.
pub(crate) trait ParallelListed: ParallelIterator {
    fn listed(self) -> Vec<Self::Item> {
        if let Some(len) = self.opt_len() {
            let mut list = with_room(len);
            list.par_extend(self);
            return list;
        }
        let add = |mut part: Vec<_>, item| {
            part.add(item);
            part
        };
        let parts: Vec<Vec<_>> = self.fold(Vec::new, add).collect();
        let mut list = with_room(parts.iter().map(Vec::len).sum());
        parts.into_iter().for_each(|part| list.extend(part));
        list
    }
}

impl<I: ParallelIterator> ParallelListed for I {}
