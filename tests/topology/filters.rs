//! Running a filter by its name, and its results in a form that is easy to compare.

use thalweg::domain::Field;
use thalweg::filters::{Results, Session, Settings};
use thalweg::jobs::DeviceChoice;
use thalweg::output::Array;
use thalweg::progress::Unwatched;

use crate::case::*;

pub type Numbers<'a> = &'a [(&'a str, f64)];

pub const ON_THE_CPU: (&str, f64) = ("Device", 2.0);
pub const ABSOLUTE: (&str, f64) = ("ThresholdMode", 1.0);

/// On the device under test, unless the `numbers` say otherwise.
pub fn settings_of(filter: &str, numbers: Numbers) -> Settings {
    let mut settings = Settings::new(filter).unwrap();
    settings.set_text("Device", if choice() == DeviceChoice::Gpu { "GPU" } else { "CPU" }).unwrap();
    numbers.iter().for_each(|&(name, number)| settings.set(name, number).unwrap());
    settings
}

pub fn run(session: &mut Session, filter: &str, field: &Field, numbers: Numbers) -> Results {
    session.run_on_field(&settings_of(filter, numbers), field, None, &mut Unwatched).unwrap()
}

pub fn array<'a>(results: &'a Results, port: usize, name: &str) -> &'a Array {
    results.find(port, name).unwrap_or_else(|| panic!("port {port} has no {name}"))
}

pub fn whole(results: &Results, port: usize, name: &str) -> Vec<i64> {
    integers(array(results, port, name))
}

/// For each port, the names of some arrays with spaces between them.
pub fn arrays(results: &Results, ports: &[&str]) -> Vec<Array> {
    let named = ports.iter().enumerate().flat_map(|(port, names)| names.split(' ').map(move |name| (port, name)));
    named.map(|(port, name)| array(results, port, name).clone()).collect()
}

/// Every kind of domain, small and larger.
pub fn domains(seeds: u64) -> impl Iterator<Item = (u64, Sample)> {
    let kinds = |seed| [Sample::random(seed), Sample::irregular(seed), Sample::landscape(seed)].map(|it| (seed, it));
    (0..seeds).flat_map(kinds).inspect(|(seed, sample)| println!("seed {seed}, {:?}", sample.dims))
}

/// One at which some pairs go and some stay.
pub fn threshold_of(sample: &Sample, seed: u64) -> i64 {
    let range = i64::from(*sample.values.iter().max().unwrap()) - i64::from(*sample.values.iter().min().unwrap());
    range * (seed % 4) as i64 / 12
}
