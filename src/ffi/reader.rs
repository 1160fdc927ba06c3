//! The bridge to the reader of particle tables.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use cxx::{CxxString, CxxVector};

use crate::error::refuse;
use crate::io::{Cloud, DecimalMark, Table, TableOptions, Values};
use crate::{Result, catch_panic};
use shared::{ColumnKind, ColumnView, ReaderSettings};

#[cxx::bridge(namespace = "thalweg")]
mod shared {
    /// The reader's properties.
    struct ReaderSettings {
        /// For x, y, z, frames and times. One that is empty is found from the header.
        columns: [String; 5],
        decimal_mark: i32,
    }

    enum ColumnKind {
        Integers,
        Doubles,
        Texts,
    }

    /// Only the values of its kind are there.
    struct ColumnView<'a> {
        name: &'a str,
        kind: ColumnKind,
        integers: &'a [i64],
        doubles: &'a [f64],
        texts: &'a [String],
    }

    extern "Rust" {
        type ParticleTable;
        fn is_particle_table(path: &CxxString) -> bool;
        fn read_particle_table(paths: &CxxVector<CxxString>, settings: &ReaderSettings) -> Result<Box<ParticleTable>>;
        fn status(self: &ParticleTable) -> &str;
        fn warnings(self: &ParticleTable) -> &[String];
        /// The number of rows in each time step.
        fn steps(self: &ParticleTable) -> &[usize];
        fn coordinates(self: &ParticleTable) -> &[f64];
        fn column_count(self: &ParticleTable) -> usize;
        /// The view is valid for as long as the table is.
        unsafe fn column<'a>(self: &'a ParticleTable, place: usize) -> ColumnView<'a>;
    }
}

pub struct ParticleTable {
    pub(super) cloud: Cloud,
    pub(super) status: String,
    pub(super) warnings: Vec<String>,
}

fn as_path(bytes: &CxxString) -> &Path {
    OsStr::from_bytes(bytes.as_bytes()).as_ref()
}

fn is_particle_table(path: &CxxString) -> bool {
    catch_panic(|| Ok(Table::recognises(as_path(path)))).unwrap_or(false)
}

fn read_particle_table(paths: &CxxVector<CxxString>, settings: &ReaderSettings) -> Result<Box<ParticleTable>> {
    let paths = Vec::from_iter(paths.iter().map(as_path));
    catch_panic(|| ParticleTable::read(&paths, settings.columns.clone(), settings.decimal_mark).map(Box::new))
}

impl ParticleTable {
    /// The settings are those of the reader.
    pub(super) fn read(paths: &[&Path], columns: [String; 5], decimal_mark: i32) -> Result<Self> {
        if paths.is_empty() {
            refuse!("there is no file name");
        }
        let [x, y, z, frame, time] = columns.map(|name| Some(name).filter(|name| !name.trim().is_empty()));
        let marks = [None, Some(DecimalMark::Point), Some(DecimalMark::Comma)];
        let decimal_mark = super::session::numbered("DecimalMark", decimal_mark, &marks)?;
        let table = Table::open(paths, &TableOptions { x, y, z, frame, time, decimal_mark })?;
        let cloud = table.cloud();
        let status = format!("Read {} rows, with {}", cloud.points.len(), table.choices());
        Ok(Self { cloud, status, warnings: table.warnings().to_vec() })
    }

    fn status(&self) -> &str {
        &self.status
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn steps(&self) -> &[usize] {
        &self.cloud.steps
    }

    fn coordinates(&self) -> &[f64] {
        self.cloud.points.as_flattened()
    }

    fn column_count(&self) -> usize {
        self.cloud.arrays.len()
    }

    fn column(&self, place: usize) -> ColumnView<'_> {
        let empty = ColumnView { name: "", kind: ColumnKind::Texts, integers: &[], doubles: &[], texts: &[] };
        match self.cloud.arrays.get(place) {
            Some((name, Values::Integers(integers))) => {
                ColumnView { name, kind: ColumnKind::Integers, integers, ..empty }
            }
            Some((name, Values::Doubles(doubles))) => ColumnView { name, kind: ColumnKind::Doubles, doubles, ..empty },
            Some((name, Values::Texts(texts))) => ColumnView { name, texts, ..empty },
            None => empty,
        }
    }
}
