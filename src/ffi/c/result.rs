//! What a job gives: a list of arrays.

use std::ffi::{CString, c_char, c_void};
use std::ptr::{null, null_mut};

use super::status::{ThalwegStatus, guarded, refuse_fork};
use super::{bytes_at, c_text, free, given};
use crate::Result;
use crate::ffi::bridge::Role;
use crate::ffi::results::{Results, take_back};
use crate::ffi::topology::Block;

/// Owns a job's arrays. That of a field also holds the complex on its device, for `thalweg_simplify`.
pub struct ThalwegResult {
    arrays: Vec<ThalwegArray>,
    /// The status and the device, and then what the arrays point to.
    texts: Vec<CString>,
    results: Results,
    pub(super) block: Option<Block>,
}

/// Where an array belongs in the data set of its port.
#[repr(C)]
pub enum ThalwegRole {
    /// Three coordinates for each point.
    Points,
    /// Where each cell starts in the next array, and then where the last one ends.
    Offsets,
    /// The indices of the points of vertex cells.
    Vertices,
    /// The same of polylines.
    Lines,
    /// The same of polygons.
    Polygons,
    /// A tuple for each point.
    PointData,
    /// A tuple for each cell.
    CellData,
    /// A column of a table.
    RowData,
    /// Bytes: a text for each point, each with its closing 0.
    PointTexts,
}

/// One array of a result, valid for as long as that is.
#[repr(C)]
pub struct ThalwegArray {
    /// As in the filter.
    pub port: usize,
    /// Of the field, if the array is on its points.
    pub piece: usize,
    pub role: ThalwegRole,
    pub name: *const c_char,
    /// As in `ThalwegField`.
    pub r#type: *const c_char,
    pub components: usize,
    pub tuples: usize,
    pub values: *const c_void,
}

impl ThalwegResult {
    pub(super) fn new(results: Results, block: Option<Block>) -> Self {
        let mut texts = vec![c_text(results.status()), c_text(results.device())];
        let mut keep = |text: &str| {
            texts.push(c_text(text));
            texts[texts.len() - 1].as_ptr()
        };
        let arrays = results.arrays.iter().map(|&([port, piece], role, ref array)| ThalwegArray {
            port,
            piece,
            role: match role {
                Role::Points => ThalwegRole::Points,
                Role::Offsets => ThalwegRole::Offsets,
                Role::Vertices => ThalwegRole::Vertices,
                Role::Lines => ThalwegRole::Lines,
                Role::Polygons => ThalwegRole::Polygons,
                Role::PointData => ThalwegRole::PointData,
                Role::CellData => ThalwegRole::CellData,
                Role::RowData => ThalwegRole::RowData,
                _ => ThalwegRole::PointTexts,
            },
            name: keep(array.name()),
            r#type: keep(array.scalar().name()),
            components: array.components(),
            tuples: array.tuples(),
            values: array.bytes().as_ptr().cast(),
        });
        Self { arrays: arrays.collect(), texts, results, block }
    }
}

/// Runs a job, and stores its result, or null.
///
/// # Safety
/// `result` is null or valid.
pub(super) unsafe fn deliver(
    result: *mut *mut ThalwegResult,
    job: impl FnOnce() -> Result<ThalwegResult>,
) -> ThalwegStatus {
    // SAFETY: by the contract, and `given` has seen that it is not null.
    guarded(|| unsafe {
        given(result, "the place for the result")?;
        result.write(null_mut());
        refuse_fork()?;
        result.write(Box::into_raw(Box::new(job()?)));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn thalweg_result_free(result: *mut ThalwegResult) {
    // SAFETY: by the header's contract.
    unsafe { free(result) }
}

/// Moves the complex to a new result that has no arrays, so that either can be freed before the other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn thalweg_result_take_complex(result: *mut ThalwegResult) -> *mut ThalwegResult {
    // SAFETY: by the header's contract.
    let block = unsafe { result.as_mut() }.and_then(|result| result.block.take());
    Box::into_raw(Box::new(ThalwegResult::new(Results::of_host(String::new()), block)))
}

/// Keeps the values of an array valid beyond its result, until `thalweg_release` is given their address. Returns that,
/// or null if there are none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn thalweg_result_lend(result: *const ThalwegResult, number: usize) -> *const c_void {
    // SAFETY: by the header's contract.
    unsafe { result.as_ref() }.map_or(0, |result| result.results.lend(number)) as *const c_void
}

/// Ends one such loan, on any thread. It suits a container that takes a function to free its values with.
#[unsafe(no_mangle)]
pub extern "C" fn thalweg_release(values: *mut c_void) {
    _ = guarded(|| {
        take_back(values as usize);
        Ok(())
    });
}

/// A sentence on what was made, where, and how quickly.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn thalweg_result_status(result: *const ThalwegResult) -> *const c_char {
    // SAFETY: by the header's contract.
    unsafe { result.as_ref() }.map_or(c"", |result| &result.texts[0]).as_ptr()
}

/// "gpu" or "cpu".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn thalweg_result_device(result: *const ThalwegResult) -> *const c_char {
    // SAFETY: by the header's contract.
    unsafe { result.as_ref() }.map_or(c"", |result| &result.texts[1]).as_ptr()
}

/// The number of critical points of an index from 0 to 3.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn thalweg_result_critical(result: *const ThalwegResult, index: usize) -> usize {
    // SAFETY: by the header's contract.
    unsafe { result.as_ref() }.and_then(|result| result.results.critical.get(index).copied()).unwrap_or(0)
}

/// The arrays one by one, from 0; null after the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn thalweg_result_array(result: *const ThalwegResult, number: usize) -> *const ThalwegArray {
    // SAFETY: by the header's contract.
    unsafe { result.as_ref() }.and_then(|result| result.arrays.get(number)).map_or(null(), |array| array)
}

/// The first array of a port that has this name, or null. Geometry is named "Points", "offsets" and "connectivity".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn thalweg_result_find(
    result: *const ThalwegResult,
    port: usize,
    name: *const c_char,
) -> *const ThalwegArray {
    // SAFETY: by the header's contract, and the arrays' names are this result's.
    unsafe {
        let mut arrays = result.as_ref().into_iter().flat_map(|result| &result.arrays);
        arrays.find(|array| array.port == port && bytes_at(array.name) == bytes_at(name)).map_or(null(), |array| array)
    }
}
