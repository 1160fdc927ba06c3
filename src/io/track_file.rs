//! Writing tracks: the rows and columns of the input, and the results beside them.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

use super::OutputFolder;
use super::table::{Table, TextColumn, number_in};
use crate::device::Pooled;
use crate::output::{Array, PolyData, names};
use crate::tracking::Tracks;
use crate::{Error, Result};

/// A `.csv` or `.vtp` file that is still to be written.
pub struct TrackFile<'a> {
    path: &'a Path,
    is_csv: bool,
}

impl<'a> TrackFile<'a> {
    /// Refuses a name with another ending.
    pub fn new(path: &'a Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some(ending @ ("csv" | "vtp")) => Ok(Self { path, is_csv: ending == "csv" }),
            _ => Err(Error::file(path, "tracks are written to a .csv or .vtp file")),
        }
    }

    /// Writes the `tracks` of `table`, which were found on `device`.
    pub fn write(&self, table: &Table, tracks: &Tracks, device: &'static str) -> Result<()> {
        let mut folder = OutputFolder::create(self.path.parent().unwrap_or(Path::new("")), device)?;
        let name = self.path.file_name().unwrap_or_default();
        if self.is_csv {
            folder.add(name, |file| write_csv(file, table, tracks))?;
        } else {
            let (data, text) = as_poly_data(table, tracks)?;
            folder.add_poly_data_with_text(name, &data, &text)?;
        }
        folder.finish()
    }
}

/// The input's names. One that is among `ours`, or has come before, gets the `suffix` and if need be a number.
fn names_beside(table: &Table, ours: &[&str], suffix: &str) -> Vec<String> {
    let mut seen: HashSet<&str> = ours.iter().copied().collect();
    let theirs = table.columns.iter().map(|column| column.name.as_str());
    let mut taken: HashSet<String> = theirs.clone().chain(ours.iter().copied()).map(String::from).collect();
    let mut rename = |name: &str| {
        let numbers = [String::new()].into_iter().chain((2..).map(|number| number.to_string()));
        numbers
            .map(|number| format!("{name}{suffix}{number}"))
            .find(|new| taken.insert(new.clone()))
            .unwrap_or_default()
    };
    theirs.map(|name| if seen.insert(name) { name.into() } else { rename(name) }).collect()
}

/// A spreadsheet would run a cell that starts like a formula, unless an apostrophe comes first.
fn as_text(cell: &[u8]) -> Cow<'_, [u8]> {
    let is_formula = matches!(cell.trim_ascii_start(), [b'=' | b'+' | b'-' | b'@', _, ..]) && number_in(cell).is_none();
    if is_formula { [b"'", cell].concat().into() } else { cell.into() }
}

fn write_csv(file: &mut dyn Write, table: &Table, tracks: &Tracks) -> io::Result<()> {
    let [has_z, has_frames, has_times] = table.has;
    let mut results: Vec<(String, &Array, usize)> = Vec::new();
    for array in &tracks.columns {
        let name = array.name().to_lowercase();
        match array.name() {
            names::PARTICLE_ID => results.push(("track_id".into(), array, 0)),
            names::FRAME if has_frames => {}
            names::TIME if has_times => results.push(("track_time".into(), array, 0)),
            _ if array.components() == 1 => results.push((name, array, 0)),
            _ => results.extend(
                (0..2 + usize::from(has_z)).map(|axis| (format!("{name}_{}", ["x", "y", "z"][axis]), array, axis)),
            ),
        }
    }
    let ours = Vec::from_iter(results.iter().map(|(name, ..)| name.as_str()));
    let theirs = names_beside(table, &ours, "_input");
    let mut writer = csv::Writer::from_writer(file);
    writer.write_record(theirs.iter().map(String::as_str).chain(ours).map(|name| as_text(name.as_bytes())))?;

    let mut digits = Vec::new();
    for row in 0..table.positions.len() {
        table.columns.iter().try_for_each(|column| writer.write_field(as_text(column.cell(row))))?;
        for (_, array, component) in &results {
            let index = row * array.components() + component;
            digits.clear();
            array.values::<i64>().map_or(Ok(()), |values| write!(digits, "{}", values[index]))?;
            array.values::<f32>().map_or(Ok(()), |values| write!(digits, "{:?}", values[index]))?;
            array.values::<f64>().map_or(Ok(()), |values| write!(digits, "{:?}", values[index]))?;
            writer.write_field(&digits)?;
        }
        writer.write_record(None::<&[u8]>)?;
    }
    writer.flush()
}

/// A name, and the cells with a zero after each.
type Text = (String, Vec<u8>);

/// Every row as a point, and the columns of text apart.
fn as_poly_data(table: &Table, tracks: &Tracks) -> Result<(PolyData, Vec<Text>)> {
    let (mut point_data, mut text) = (tracks.columns.clone(), Vec::new());
    let ours = Vec::from_iter(tracks.columns.iter().map(Array::name).chain([""]));
    for (column, name) in table.columns.iter().zip(names_beside(table, &ours, "_Input")) {
        match as_numbers(column, &name) {
            Some(array) => point_data.push(array?),
            None => text.push((name, column.cells().flat_map(|cell| cell.iter().copied().chain([0])).collect())),
        }
    }
    // Bounds pass over NaN, but not over an infinity.
    let coordinates = table.positions.as_flattened();
    let shown =
        Pooled::from_fn(coordinates.len(), |n| if coordinates[n].is_finite() { coordinates[n] } else { f64::NAN })?;
    let points = Array::pooled(names::POINTS, shown, 3);
    Ok((PolyData { points, cells: tracks.lines.clone(), point_data, cell_data: Vec::new() }, text))
}

/// The column as integers or as doubles, unless that would lose something, as it would of `007` or a long serial number.
fn as_numbers(column: &TextColumn, name: &str) -> Option<Result<Array>> {
    let cells = || column.cells().map(<[u8]>::trim_ascii);
    if cells().any(|cell| matches!(cell, [b'0', b'0'..=b'9', ..])) {
        return None;
    }
    let integers: Option<Vec<i64>> = cells().map(|cell| str::from_utf8(cell).ok()?.parse().ok()).collect();
    let is_long = |cell: &[u8]| cell.len() > 15 && cell.iter().all(u8::is_ascii_digit);
    let doubles = || cells().map(|cell| number_in(cell).filter(|_| !is_long(cell))).collect::<Option<Vec<f64>>>();
    integers.map(|values| Array::of(name, &values)).or_else(|| doubles().map(|values| Array::of(name, &values)))
}
