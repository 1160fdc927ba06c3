//! Telling whether arrays in the caller's memory are still as they were.

use std::hash::BuildHasher;

use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::device::lists::*;

/// A hash of every byte and of its place, so that values which trade places or signs change it too.
pub(crate) fn fingerprint<'a>(arrays: impl IntoIterator<Item = &'a [u8]>) -> u64 {
    /// So many bytes are worth a thread.
    const SHARE: usize = 1 << 20;
    let hash = |bytes: &[u8]| FxBuildHasher.hash_one(bytes);
    let of_array = |bytes: &[u8]| match bytes.len() {
        ..=SHARE => hash(bytes),
        _ => {
            start_shared_threads();
            FxBuildHasher.hash_one(bytes.par_chunks(SHARE).map(hash).listed())
        }
    };
    FxBuildHasher.hash_one(Vec::from_iter(arrays.into_iter().map(of_array)))
}
