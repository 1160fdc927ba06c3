//! Cells as they were written, and the numbers in them.

use crate::device::lists::*;

/// The cells of a row or a column.
#[derive(Default, Clone)]
pub(crate) struct Cells {
    text: Vec<u8>,
    ends: Vec<usize>,
}

/// A column's cells, with decimal points if they are numbers.
#[derive(Default)]
pub(in crate::io) struct TextColumn {
    pub name: String,
    pub cells: Cells,
}

impl Cells {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Empty beyond the last.
    pub fn get(&self, place: usize) -> &[u8] {
        let Some(&end) = self.ends.get(place) else { return &[] };
        &self.text[place.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> + Clone {
        (0..self.len()).map(|place| self.get(place))
    }

    /// All cells, with nothing between them.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// The number of cells up to the last that is not blank.
    pub fn filled(&self) -> usize {
        (0..self.len()).rfind(|&place| !is_blank(self.get(place))).map_or(0, |last| last + 1)
    }

    /// Adds to the cell that the next [`push`](Self::push) ends.
    pub fn begin_with(&mut self, part: &[u8]) {
        self.text.add_copy(part);
    }

    pub fn push(&mut self, cell: &[u8]) {
        self.text.add_copy(cell);
        self.ends.add(self.text.len());
    }

    /// Cuts off cells, or adds empty ones.
    pub fn resize(&mut self, count: usize) {
        self.ends.set_length(count, self.text.len());
        self.text.truncate(self.ends.last().copied().unwrap_or(0));
    }

    pub fn append(&mut self, other: Self) {
        if self.ends.is_empty() {
            *self = other;
        } else {
            other.iter().for_each(|cell| self.push(cell));
        }
    }
}

impl<T: AsRef<[u8]>> FromIterator<T> for Cells {
    fn from_iter<I: IntoIterator<Item = T>>(all: I) -> Self {
        let mut cells = Self::default();
        all.into_iter().for_each(|cell| cells.push(cell.as_ref()));
        cells
    }
}

pub(super) fn is_blank(cell: &[u8]) -> bool {
    cell.trim_ascii().is_empty()
}

/// A cell's number. An empty cell, and the usual ways to say that there is none, are NaN.
pub(crate) fn number_in(cell: &[u8]) -> Option<f64> {
    match cell.trim_ascii() {
        b"" | b"NA" | b"n/a" | b"N/A" | b"#N/A" => Some(f64::NAN),
        digits => str::from_utf8(digits).ok()?.parse().ok(),
    }
}

/// A whole column as numbers.
pub(crate) enum Numbers {
    Integers(Vec<i64>),
    Doubles(Vec<f64>),
}

impl Numbers {
    /// Nothing if there is text, or if something would be lost, as it would of `007` or a long serial number.
    pub fn of(cells: &Cells) -> Option<Self> {
        let cells = cells.iter().map(<[u8]>::trim_ascii);
        if cells.clone().any(|cell| matches!(cell, [b'0', b'0'..=b'9', ..])) {
            return None;
        }
        let integers = cells.clone().map(|cell| str::from_utf8(cell).ok()?.parse().ok()).all_listed();
        let is_long = |cell: &[u8]| cell.len() > 15 && cell.iter().all(u8::is_ascii_digit);
        let doubles = || cells.map(|cell| number_in(cell).filter(|_| !is_long(cell))).all_listed();
        integers.map(Self::Integers).or_else(|| doubles().map(Self::Doubles))
    }
}
