//! One file's columns, before they have roles. Each layout makes one.

use super::cells::{Cells, TextColumn};
use super::decimals::is_number;
use super::rows::{Cursor, Row};
use super::text::legible;
use crate::Result;
use crate::device::lists::*;
use crate::error::refuse;

/// A stretch of rows in a Tecplot file. Its time is NaN if it has none.
#[derive(Clone, Copy)]
pub(super) struct Zone {
    pub rows: usize,
    pub time: f64,
}

#[derive(Default)]
pub(super) struct Sheet {
    pub columns: Vec<TextColumn>,
    /// From a row of units, if there is one.
    pub units: Vec<String>,
    /// The line of the names, or else of the first row; and that of each row.
    pub header_line: usize,
    pub lines: Vec<usize>,
    pub separator: u8,
    pub zones: Vec<Zone>,
    /// The frame number in the file's name.
    pub number: Option<u64>,
    pub warnings: Vec<String>,
}

impl Sheet {
    pub fn new(names: Vec<String>, header_line: usize, separator: u8) -> Self {
        let columns = names.into_iter().map(|name| TextColumn { name, cells: Cells::default() }).collect();
        Self { columns, header_line, separator, ..Self::default() }
    }

    pub fn names(&self) -> Vec<&str> {
        self.columns.iter().map(|column| column.name.as_str()).collect()
    }

    /// Whether the row has a cell for each column. A separator at the end of either counts for nothing.
    pub fn fits(&self, row: &Row) -> bool {
        let ends_unnamed = self.columns.last().is_some_and(|column| column.name.is_empty());
        row.cells.len() + usize::from(ends_unnamed) >= self.columns.len() && row.cells.filled() <= self.columns.len()
    }

    /// Whether the row is a comment or the end of a code fence. A particle's label may start with `#` too.
    pub fn is_remark(&self, row: &Row) -> bool {
        row.is_comment() && !(self.fits(row) && row.cells.iter().any(is_number)) || row.cells.text() == b"```"
    }

    /// Takes every row from `cursor` on. `model` is what gave the number of columns.
    pub fn fill(&mut self, mut cursor: Cursor, model: &str) -> Result<()> {
        let mut row = Row::default();
        while cursor.read_row(self.separator, &mut row)? {
            let (line, found, width) = (row.line, row.cells.len(), self.columns.len());
            if self.is_remark(&row) {
                continue;
            } else if self.fits(&row) {
                self.columns.iter_mut().enumerate().for_each(|(n, column)| column.cells.push(row.cells.get(n)));
                self.lines.add(line);
            } else {
                let may_be_split = found > width && self.separator == b',';
                let hint = if may_be_split { "; a cell with a comma in it needs quotes" } else { "" };
                refuse!("line {line} has {found} cells, but {model} has {width}{hint}");
            }
        }
        self.drop_summary();
        Ok(())
    }

    pub fn add_constant(&mut self, name: &str, cell: &str) {
        self.columns.push(TextColumn { name: name.into(), cells: self.lines.iter().map(|_| cell).collect() });
    }

    /// Leaves out a spreadsheet's totals, and the four rows that ImageJ's Summarize adds.
    fn drop_summary(&mut self) {
        const LABELS: [&str; 7] = ["total", "sum", "mean", "average", "sd", "min", "max"];
        let label_of = |row: usize| {
            self.columns.iter().take(2).find_map(|column| {
                let cell = legible(column.cells.get(row));
                LABELS.iter().position(|label| cell.trim().eq_ignore_ascii_case(label))
            })
        };
        let rows = self.lines.len();
        let kept = (0..rows).rfind(|&row| label_of(row).is_none()).map_or(rows, |last| last + 1);
        // A particle may well be called Max.
        if label_of(kept).is_some_and(|label| label < 4) && (0..kept).all(|row| label_of(row).is_none()) {
            self.warnings
                .push(format!("the rows from line {} on sum up the others, and were left out", self.lines[kept]));
            self.lines.truncate(kept);
            self.columns.iter_mut().for_each(|column| column.cells.resize(kept));
        }
    }
}
