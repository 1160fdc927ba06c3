//! Tables of particles.

use std::ffi::c_char;

use super::engine::{ThalwegEngine, run_job};
use super::result::ThalwegResult;
use super::status::{ThalwegStatus, guarded};
use super::{bytes_at, given, optional, required, text_at};
use crate::device::lists::*;
use crate::filters::column::Place;
use crate::filters::particles::files::{Files, is_particle_table};
use crate::filters::tables::reader;
use crate::filters::{Results, Settings};
use crate::output::Array;
use crate::tracking::Columns;

/// Reads one table of particles, or a series, as Particle Table Reader does. Port 0 has the points, with the columns
/// on them. Port 1 has the column "Rows", with the number in each file's time step.
///
/// `columns` is null, or has five names for x, y, z, frames and times, of which a null one is found by itself.
/// `decimal_mark` is 0 to find that too, 1 for a point and 2 for a comma.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn thalweg_read_particles(
    engine: *mut ThalwegEngine,
    paths: *const *const c_char,
    path_count: usize,
    columns: *const *const c_char,
    decimal_mark: i32,
    result: *mut *mut ThalwegResult,
) -> ThalwegStatus {
    // SAFETY: by the header's contract.
    unsafe {
        run_job(engine, result, |_, _| {
            let mut settings = Settings::of(&reader::FILTER);
            settings.set("DecimalMark", decimal_mark.into())?;
            let names = ["XColumn", "YColumn", "ZColumn", "FrameColumn", "TimeColumn"];
            let paths = required(paths, path_count, "paths")?.iter().map(|path| ("FileName", path));
            let mut texts = paths.chain(names.into_iter().zip(optional(columns, 5, "columns")?));
            texts.try_for_each(|(name, &text)| settings.set_text(name, bytes_at(text)))?;

            let mut files = Files::read(&settings)?;
            files.warn();
            let mut results = Results::plain(&files.status);
            results.put(0, Place::Points, [files.points]);
            results.put(0, Place::PointData, files.columns);
            results.put(1, Place::RowData, [Array::of("Rows", &files.sizes.iter().map(|&rows| rows as i64).listed())?]);
            Ok(results)
        })
    }
}

/// Whether a file starts like a table of particles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn thalweg_is_particle_table(path: *const c_char) -> bool {
    // SAFETY: by the header's contract.
    is_particle_table(unsafe { bytes_at(path) })
}

/// Finds x, y, z, frames and times among the names of a table's columns, and writes their five places, or -1.
/// `frame_name` is null, or names the column of frames. With `needs_axes` it is an error if x or y is missing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn thalweg_find_columns(
    names: *const *const c_char,
    name_count: usize,
    frame_name: *const c_char,
    needs_axes: bool,
    places: *mut i32,
) -> ThalwegStatus {
    // SAFETY: by the header's contract.
    guarded(|| unsafe {
        given(places, "places")?;
        let names = Vec::from_iter(required(names, name_count, "names")?.iter().map(|&name| text_at(name)));
        let found @ Columns { axes: [x, y, z], frame, time } =
            Columns::find(&names, Some(&*text_at(frame_name)).filter(|it| !it.is_empty()))?;
        needs_axes.then(|| found.require_axes(&names)).transpose()?;
        places.cast::<[i32; 5]>().write([x, y, z, frame, time].map(|place| place.map_or(-1, |place| place as i32)));
        Ok(())
    })
}
