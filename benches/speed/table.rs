//! Timing a job, and printing it beside the others who do it.

use std::collections::HashSet;
use std::process::{Command, Stdio};

use thalweg::jobs::Report;
use thalweg::morse::Ports;
use thalweg::output::{Array, PolyData};

/// One job's figures.
pub struct Row {
    pub median: Report,
    first_seconds: f64,
    /// Of the input and the results.
    bytes: [usize; 2],
    notes: Vec<String>,
}

impl Row {
    /// Runs `job` once and then `repeat` times. It gives its report and the size of its results.
    pub fn time(repeat: usize, input_bytes: usize, mut job: impl FnMut() -> (Report, usize)) -> Self {
        let (first, output_bytes) = job();
        let mut reports = Vec::from_iter((0..repeat.max(1)).map(|_| job().0));
        reports.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let median = reports.swap_remove(reports.len() / 2);
        Self { median, first_seconds: first.seconds, bytes: [input_bytes, output_bytes], notes: Vec::new() }
    }

    pub fn note(&mut self, note: String) {
        self.notes.push(note);
    }

    /// Notes the time of another who did the same job.
    pub fn beside(&mut self, name: &str, seconds: Option<f64>) {
        let ratio =
            |seconds| format!("{name} {:.1} ms, {:.2} times ours", 1e3 * seconds, seconds / self.median.seconds);
        self.notes.push(seconds.map_or(format!("{name} skipped"), ratio));
    }

    /// `rates` are in bytes a second, to the device and from it.
    pub fn print(&self, name: &str, rates: [f64; 2]) {
        let floor = 1e3 * (self.bytes[0] as f64 / rates[0] + self.bytes[1] as f64 / rates[1]);
        let (median, first, peak) =
            (1e3 * self.median.seconds, 1e3 * self.first_seconds, self.median.peak_device_bytes >> 20);
        println!(
            "{name}, {}: {median:.1} ms; first {first:.0} ms, floor {floor:.1} ms, peak {peak} MiB",
            self.median.description
        );
        let stages = self.median.stages.iter().map(|(stage, seconds)| format!("{stage} {:.1}", 1e3 * seconds));
        println!("    {}", Vec::from_iter(stages).join(", "));
        self.notes.iter().for_each(|note| println!("    {note}"));
    }
}

/// The number that a program prints last, or nothing if it cannot run or prints none.
pub fn seconds_of(command: &mut Command) -> Option<f64> {
    let output = command.stderr(Stdio::inherit()).output().ok().filter(|output| output.status.success())?;
    String::from_utf8_lossy(&output.stdout).split_whitespace().last()?.parse().ok()
}

/// Arrays that share their values count once.
pub fn bytes_in<'a>(arrays: impl IntoIterator<Item = &'a Array>) -> usize {
    let mut seen = HashSet::new();
    arrays.into_iter().map(Array::bytes).filter(|bytes| seen.insert(bytes.as_ptr())).map(<[u8]>::len).sum()
}

pub fn arrays_of(data: &PolyData) -> impl Iterator<Item = &Array> {
    [&data.points, &data.cells.offsets, &data.cells.connectivity]
        .into_iter()
        .chain(&data.point_data)
        .chain(&data.cell_data)
}

pub fn bytes_of(ports: &Ports) -> usize {
    bytes_in(
        [&ports.critical_points, &ports.separatrices, &ports.arcs]
            .into_iter()
            .flat_map(arrays_of)
            .chain(&ports.segmentation),
    )
}
