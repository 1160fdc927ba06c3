//! Tables of particles.

use std::ffi::{OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::engine::{ThalwegEngine, run_job};
use super::result::ThalwegResult;
use super::status::{ThalwegStatus, guarded};
use super::{bytes_at, c_text, given, optional, required, text_at};
use crate::catch_panic;
use crate::device::Pooled;
use crate::ffi::bridge::Role;
use crate::ffi::observer::Watcher;
use crate::ffi::particles::find_columns;
use crate::ffi::reader::ParticleTable;
use crate::ffi::results::Results;
use crate::io::{Table, Values};
use crate::output::{Array, names};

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
        run_job(engine, result, |_, mut callbacks| {
            let paths =
                required(paths, path_count, "paths")?.iter().map(|&it| Path::new(OsStr::from_bytes(bytes_at(it))));
            let columns = optional(columns, 5, "columns")?;
            let columns = [0, 1, 2, 3, 4].map(|n| columns.get(n).map_or(String::new(), |&name| text_at(name)));
            let ParticleTable { cloud, status, warnings } =
                ParticleTable::read(&Vec::from_iter(paths), columns, decimal_mark)?;
            warnings.iter().for_each(|warning| callbacks.tell(true, warning));

            let (mut results, coordinates) = (Results::of_host(status), cloud.points.as_flattened());
            results.add(
                0,
                Role::Points,
                [Array::pooled(names::POINTS, Pooled::from_fn(coordinates.len(), |n| coordinates[n])?, 3)],
            );
            for (name, values) in cloud.arrays {
                let (role, array) = match values {
                    Values::Integers(integers) => (Role::PointData, Array::of(&name, &integers)?),
                    Values::Doubles(doubles) => (Role::PointData, Array::of(&name, &doubles)?),
                    Values::Texts(texts) => {
                        let bytes = Vec::from_iter(texts.iter().flat_map(|text| c_text(text).into_bytes_with_nul()));
                        (Role::PointTexts, Array::of(&name, &bytes)?)
                    }
                };
                results.add(0, role, [array]);
            }
            results.add(
                1,
                Role::RowData,
                [Array::of("Rows", &Vec::from_iter(cloud.steps.iter().map(|&rows| rows as i64)))?],
            );
            Ok(Box::new(results))
        })
    }
}

/// Whether a file starts like a table of particles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn thalweg_is_particle_table(path: *const c_char) -> bool {
    // SAFETY: by the header's contract.
    catch_panic(|| Ok(Table::recognises(OsStr::from_bytes(unsafe { bytes_at(path) }).as_ref()))).unwrap_or(false)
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
        let found = find_columns(&names, &text_at(frame_name), needs_axes)?;
        places.cast::<[i32; 5]>().write([found.axes[0], found.axes[1], found.axes[2], found.frame, found.time]);
        Ok(())
    })
}
