//! Reading tables of particles. Every cell is kept as it was written.

use std::collections::HashMap;
use std::path::Path;

use crate::error::{fits_index, refuse};
use crate::tracking::{Clock, Columns, Detections};
use crate::{Error, Result};

const MOST_COLUMNS: usize = 4096;

/// The cells of one column.
pub(super) struct TextColumn {
    pub name: String,
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl TextColumn {
    pub fn cell(&self, row: usize) -> &[u8] {
        &self.text[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    pub fn cells(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.ends.len()).map(|row| self.cell(row))
    }

    fn pad_to(&mut self, rows: usize) {
        self.ends.resize(rows, self.text.len());
    }
}

/// A cell's number. An empty cell, and R's `NA`, are NaN.
pub(super) fn number_in(cell: &[u8]) -> Option<f64> {
    match cell.trim_ascii() {
        b"" | b"NA" => Some(f64::NAN),
        digits => str::from_utf8(digits).ok()?.parse().ok(),
    }
}

/// The rows of one or more CSV files.
#[derive(Default)]
pub struct Table {
    pub(super) columns: Vec<TextColumn>,
    pub(super) positions: Vec<[f64; 3]>,
    /// Whether there are columns for z, for frames and for times.
    pub(super) has: [bool; 3],
    frames: Vec<f64>,
    times: Vec<f64>,
    /// Each file's number of rows, and its place among the files.
    sizes: Vec<usize>,
    places: Vec<f64>,
}

impl Table {
    /// Reads CSV files with a header. If they have no column for frames or times, each file is a frame.
    pub fn read(paths: &[impl AsRef<Path>], frame_column: Option<&str>) -> Result<Self> {
        let mut table = Self::default();
        for path in paths.iter().map(AsRef::as_ref) {
            table.append(path, frame_column).map_err(|error| Error::file(path, error))?;
        }
        if paths.len() == 1 && table.has[1..] == [false; 2] {
            let cause = "there is no column \"frame\", and one frame cannot be tracked; give a file for each frame";
            return Err(Error::file(paths[0].as_ref(), cause));
        }
        Ok(table)
    }

    /// The particles.
    pub fn detections(&self) -> Detections<'_> {
        let clock = Clock::of_columns(self.has[1].then_some(&self.frames), self.has[2].then_some(&self.times));
        let clock = clock.unwrap_or(Clock::Steps { sizes: &self.sizes, times: &self.places });
        Detections { positions: &self.positions, clock }
    }

    fn append(&mut self, path: &Path, frame_column: Option<&str>) -> Result<()> {
        let unreadable = |error: csv::Error| Error::Input(error.to_string());
        let mut reader = csv::ReaderBuilder::new().flexible(true).from_path(path).map_err(unreadable)?;
        let header = reader.byte_headers().map_err(unreadable)?;
        if header.as_slice().contains(&0) {
            refuse!("this is not text in UTF-8 or a like encoding");
        }
        let names =
            Vec::from_iter(header.iter().take(MOST_COLUMNS + 1).map(|name| String::from_utf8_lossy(name).into_owned()));
        let roles = Columns::find(&names, frame_column)?;
        roles.require_axes(&names)?;
        let has = [roles.axes[2], roles.frame, roles.time].map(|column| column.is_some());
        if let Some(n) = (0..3).find(|&n| !self.sizes.is_empty() && has[n] != self.has[n]) {
            refuse!("only some of the files have a column for {}", ["z", "frames", "times"][n]);
        }
        let (slots, first_row) = (self.slots_of(&names)?, self.positions.len());

        let mut record = csv::ByteRecord::new();
        while reader.read_byte_record(&mut record).map_err(unreadable)? {
            let line = record.position().map_or(0, csv::Position::line);
            if record.iter().all(|cell| cell.trim_ascii().is_empty()) {
                continue;
            }
            if record.len() != names.len() {
                refuse!("line {line} has {} cells, but the header has {}", record.len(), names.len());
            }
            if record.as_slice().contains(&0) {
                refuse!("line {line} holds a zero byte, which is not text");
            }
            let number = |column: Option<usize>| {
                let Some(column) = column else { return Ok(0.0) };
                number_in(&record[column]).ok_or_else(|| {
                    let cell = String::from_utf8_lossy(&record[column][..record[column].len().min(40)]);
                    Error::Input(format!("line {line}: {cell:?} in column {:?} is not a number", names[column]))
                })
            };
            self.positions.push([number(roles.axes[0])?, number(roles.axes[1])?, number(roles.axes[2])?]);
            self.frames.push(number(roles.frame)?);
            // Beside frame numbers, a time may be text, such as a date.
            self.times.push(number(roles.time).or_else(|error| roles.frame.map(|_| f64::NAN).ok_or(error))?);
            for (cell, &slot) in record.iter().zip(&slots) {
                let column = &mut self.columns[slot];
                column.text.extend_from_slice(cell);
                column.ends.push(column.text.len());
            }
            fits_index(self.positions.len() as u64, "rows")?;
        }
        self.columns.iter_mut().for_each(|column| column.pad_to(self.positions.len()));
        self.places.push(self.sizes.len() as f64);
        self.sizes.push(self.positions.len() - first_row);
        self.has = has;
        Ok(())
    }

    /// Where each of a file's columns goes. One that is new is empty in the rows of earlier files.
    fn slots_of(&mut self, names: &[String]) -> Result<Vec<usize>> {
        let (mut slots, mut free) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        self.columns
            .iter()
            .enumerate()
            .rev()
            .for_each(|(slot, column)| free.entry(column.name.clone()).or_default().push(slot));
        for name in names {
            let known = free.get_mut(name).and_then(Vec::pop);
            slots.push(known.unwrap_or(self.columns.len()));
            if known.is_none() {
                self.columns.push(TextColumn {
                    name: name.clone(),
                    text: Vec::new(),
                    ends: vec![0; self.positions.len()],
                });
            }
            if self.columns.len() > MOST_COLUMNS {
                refuse!("there are more than {MOST_COLUMNS} columns, which is the limit");
            }
        }
        Ok(slots)
    }
}
