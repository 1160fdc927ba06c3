//! The two jobs on fields.

use super::engine::{ThalwegEngine, run_job};
use super::field::ThalwegField;
use super::required;
use super::result::ThalwegResult;
use super::settings::{ThalwegSettings, of_topology};
use super::status::ThalwegStatus;
use crate::Result;
use crate::ffi::bridge::Scalars;

/// # Safety
/// As for the callers.
unsafe fn pieces_at<'a>(pieces: *const ThalwegField, count: usize) -> Result<Vec<Scalars<'a>>> {
    // SAFETY: by the contract.
    unsafe { required(pieces, count, "the field")?.iter().map(|piece| piece.scalars()).collect() }
}

/// Computes the Morse-Smale complex of a field, which is usually in one piece. The result has the ports of GPU
/// Morse-Smale Complex; port 3 has just the new arrays. Null `settings` are the defaults, here as for every job.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn thalweg_morse_smale(
    engine: *mut ThalwegEngine,
    pieces: *const ThalwegField,
    piece_count: usize,
    settings: *const ThalwegSettings,
    result: *mut *mut ThalwegResult,
) -> ThalwegStatus {
    // SAFETY: by the header's contract.
    unsafe {
        run_job(engine, result, |session, callbacks| {
            let settings = settings.as_ref().unwrap_or(&of_topology()).complex()?;
            session.complex(0, &pieces_at(pieces, piece_count)?, &settings, callbacks)
        })
    }
}

/// Simplifies the complex of a field. The result has the ports of Persistence Simplify.
///
/// `earlier` is null, or the result of either job on the very same field. Its complex and pairs are then reused, as
/// long as the gradient, the boundary options and the device are the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn thalweg_simplify(
    engine: *mut ThalwegEngine,
    pieces: *const ThalwegField,
    piece_count: usize,
    earlier: *const ThalwegResult,
    settings: *const ThalwegSettings,
    result: *mut *mut ThalwegResult,
) -> ThalwegStatus {
    // SAFETY: by the header's contract.
    unsafe {
        run_job(engine, result, |session, callbacks| {
            let defaults = of_topology();
            let settings = settings.as_ref().unwrap_or(&defaults);
            session.blocks.extend(earlier.as_ref().and_then(|earlier| earlier.block.clone()));
            session.simplify(
                0,
                &pieces_at(pieces, piece_count)?,
                &settings.complex()?,
                &settings.simplify()?,
                callbacks,
            )
        })
    }
}
