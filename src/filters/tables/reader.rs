//! Particle Table Reader.

use crate::filters::particles::files;
use crate::filters::table::{self, choice, port, ports, properties, text};
use crate::filters::{Filter, Holds, Settings, Takes};
use crate::io::{DecimalMark, TableOptions};

pub(crate) static FILTER: Filter = Filter {
    label: "Particle Table Reader",
    summary: "Read particles from trackpy, TrackMate, ImageJ, OpenPTV, MyPTV, DaVis or any table",
    help: "Reads each row of a table as a point, and each column as an array. It finds the separator, the header and \
           the columns by itself. Several files are a time series. The output goes straight into SOM Particle Tracker.",
    takes: Takes::Files,
    groups: &[&COLUMNS],
    port_lists: &[PORTS],
    job: files::job,
    times: files::times,
    ..Filter::PLAIN
};

properties! { COLUMNS, "Columns":
    FILE_NAME = table::files("FileName").help("One file, or a series.");
    X_COLUMN = text("XColumn").help(
        "The column of x: its name, with or without its unit, or its number from 1. Left empty, it is found from the \
         header, like the other columns.");
    Y_COLUMN = text("YColumn").help("The column of y: its name, or its number from 1.");
    Z_COLUMN = text("ZColumn").help("The column of z: its name, its number from 1, or none.");
    FRAME_COLUMN = text("FrameColumn").help("The column of frame numbers: its name, its number from 1, or none.");
    TIME_COLUMN = text("TimeColumn").help("The column of times: its name, its number from 1, or none.");
    DECIMAL_MARK = choice("DecimalMark", &["Auto", "Point", "Comma"]).help(
        "Whether 1,234 has a fraction (Comma) or 1.234 has (Point). Auto goes by the other numbers, and gives an error \
         if they leave it open.");
}

ports! { PORTS:
    ROWS = port(0, "Output", Holds::Geometry, "").help("A vertex for each row of the current time step.");
}

impl Settings {
    /// How a table is read, if these are the settings of Particle Table Reader.
    pub fn table_options(&self) -> Option<TableOptions> {
        self.filter().has(&X_COLUMN).then(|| {
            let [x, y, z, frame, time] = [&X_COLUMN, &Y_COLUMN, &Z_COLUMN, &FRAME_COLUMN, &TIME_COLUMN].map(|column| {
                let name = String::from_utf8_lossy(self.text(column)?);
                (!name.trim().is_empty()).then(|| name.into())
            });
            let decimal_mark = self.meaning(&DECIMAL_MARK, [None, Some(DecimalMark::Point), Some(DecimalMark::Comma)]);
            TableOptions { x, y, z, frame, time, decimal_mark }
        })
    }
}
