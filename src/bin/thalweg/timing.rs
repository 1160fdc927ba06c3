//! Repeating a job, and reporting its times.

use serde_json::{Map, Value, json};
use thalweg::Result;
use thalweg::jobs::Report;

pub struct Timing {
    /// The run that took the median time.
    pub median: Report,
    first_seconds: f64,
}

/// Runs `job` once, and then `repeat` more times. Returns the last result.
pub fn measure<T>(
    repeat: Option<u32>,
    mut job: impl FnMut() -> Result<T>,
    report_of: impl Fn(&T) -> &Report,
) -> Result<(T, Timing)> {
    let mut result = job()?;
    let first = report_of(&result).clone();
    // The other runs would give the same warnings.
    let level = log::max_level();
    log::set_max_level(log::LevelFilter::Off);
    let mut reports = Vec::new();
    for _ in 0..repeat.unwrap_or(0) {
        // Its memory goes back to the pool first, as a filter's old output does.
        drop(result);
        result = job()?;
        reports.push(report_of(&result).clone());
    }
    log::set_max_level(level);
    reports.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    let median = reports.get(reports.len() / 2).unwrap_or(&first).clone();
    Ok((result, Timing { median, first_seconds: first.seconds }))
}

impl Timing {
    pub fn to_json(&self) -> Value {
        let stages: Map<_, _> =
            self.median.stages.iter().map(|&(name, seconds)| (name.into(), seconds.into())).collect();
        json!({
            "device": self.median.device,
            "seconds": self.median.seconds,
            "first_seconds": self.first_seconds,
            "stages": stages,
            "peak_device_bytes": self.median.peak_device_bytes,
        })
    }

    pub fn to_text(&self) -> String {
        format!("{:.3} s on {}", self.median.seconds, self.median.description)
    }
}
