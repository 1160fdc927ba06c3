//! Frames that follow from a table's files and zones, and not from its cells.

use std::path::Path;

use super::Table;
use super::cells::TextColumn;
use super::names::Role;
use super::sheet::Zone;
use crate::device::lists::*;

impl Table {
    /// Makes each zone a frame, or each of their times if they have different ones.
    pub(super) fn number_zones(&mut self, zones: &[Zone], keeps_times: bool) {
        let mut times = zones.iter().map(|zone| zone.time).listed();
        times.sort_unstable_by(f64::total_cmp);
        times.dedup();
        let go_by_time = keeps_times && times.len() > 1 && times.iter().all(|time| time.is_finite());
        let frame_of = |n: usize| if go_by_time { times.partition_point(|&time| time < zones[n].time) } else { n };
        let mut add = |name: &str, value_of: &dyn Fn(usize) -> f64| {
            let (mut column, mut values) = (TextColumn { name: name.into(), ..TextColumn::default() }, Vec::new());
            for (n, zone) in zones.iter().enumerate() {
                let cell = value_of(n).to_string();
                (0..zone.rows).for_each(|_| column.cells.push(cell.as_bytes()));
                values.set_length(column.cells.len(), value_of(n));
            }
            self.columns.push(column);
            values
        };
        (self.frames, self.has[1]) = (add("frame", &|n| frame_of(n) as f64), true);
        if keeps_times && times.iter().any(|time| time.is_finite()) {
            (self.times, self.has[2]) = (add("time", &|n| zones[n].time), true);
        }
    }

    /// Makes each file a frame, if they share values of a column that was only guessed to hold frames or times.
    pub(super) fn doubt_the_clock(&mut self) {
        let mut values = if self.has[1] { &self.frames[..] } else { &self.times[..] };
        let parts = self.sizes.iter().filter_map(|&size| values.split_off(..size));
        let range =
            |part: &[f64]| Some([part.iter().copied().reduce(f64::min)?, part.iter().copied().reduce(f64::max)?]);
        let mut ranges = Vec::from_iter(parts.filter_map(range));
        ranges.sort_by(|a, b| a[0].total_cmp(&b[0]));
        if ranges.is_sorted_by(|a, b| a[1] < b[0]) {
            return;
        }
        if ranges.iter().any(|[low, high]| low < high) {
            let doubt = "the files overlap in the column that seems to hold frames or times, so each file is a frame";
            self.warnings.push(format!("{doubt}; to use it, {}", Role::Frame.advice()));
        }
        self.has[1..].fill(false);
    }

    /// A shell puts `10.csv` before `2.csv`.
    pub(super) fn doubt_the_order(&mut self, paths: &[&Path]) {
        let names = Vec::from_iter(paths.iter().map(|path| path.to_string_lossy()));
        let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
        let is_misplaced = |a: &str, b: &str| a.len() > b.len() && letters(a) == letters(b);
        if let Some([a, b]) = names.windows(2).find(|two| is_misplaced(&two[0], &two[1])) {
            self.warnings.push(format!("each file is a frame in the order given, and {a} comes before {b}"));
        }
    }
}
