//! A job's settings, by the names of its filter's properties.

use std::ffi::c_char;

use super::status::{ThalwegStatus, guarded};
use super::{free, given, text_at};
use crate::Result;
use crate::error::refuse;
use crate::ffi::bridge::{ComplexSettings, DetectSettings, SimplifySettings, TrackSettings};
use Kind::{Choice, Count, Number, Switch};

/// The values of a filter's properties. The manual lists them.
pub struct ThalwegSettings(Vec<Property>);

#[derive(Clone, Copy)]
enum Kind {
    Switch,
    Count,
    Number,
    Choice(&'static [&'static str]),
}

/// With its value.
type Property = (&'static str, Kind, f64);

const DEVICE: Property = ("Device", Choice(&["Auto", "GPU", "CPU"]), 0.0);

const OF_COMPLEX: &[Property] = &[
    DEVICE,
    ("Gradient", Choice(&["Lower Star", "Two Pass"]), 0.0),
    ("PeriodicX", Switch, 0.0),
    ("PeriodicY", Switch, 0.0),
    ("PeriodicZ", Switch, 0.0),
    ("BorderMaxima", Switch, 0.0),
    ("MemoryLimit", Number, 0.0),
    ("Ascending1Separatrices", Switch, 1.0),
    ("Descending1Separatrices", Switch, 1.0),
    ("SaddleConnectors", Switch, 1.0),
    ("Ascending2Separatrices", Switch, 0.0),
    ("Descending2Separatrices", Switch, 0.0),
    ("MaximumGeometrySize", Count, 250e6),
    ("AscendingSegmentation", Switch, 1.0),
    ("DescendingSegmentation", Switch, 1.0),
    ("MorseSmaleComplexSegmentation", Switch, 1.0),
];

const OF_SIMPLIFY: &[Property] = &[
    ("ThresholdMode", Choice(&["Fraction of Range", "Absolute", "Keep Maxima", "Keep Minima"]), 0.0),
    ("Threshold", Number, 0.05),
    ("Count", Count, 10.0),
    ("Method", Choice(&["Exact", "Cancellation"]), 0.0),
    ("Slicing", Choice(&["XX+YY+ZZ", "XYZ+XYZ", "Serial"]), 0.0),
    ("Conservative", Switch, 0.0),
    ("MaximumArcs", Count, 100e6),
    ("MinimumPairs", Switch, 1.0),
    ("SaddlePairs", Switch, 1.0),
    ("MaximumPairs", Switch, 1.0),
    ("SeparatrixSmoothing", Count, 0.0),
    ("SimplifiedField", Switch, 1.0),
];

const OF_TRACKER: &[Property] = &[
    DEVICE,
    ("ParticleShade", Choice(&["Auto", "Bright", "Dark"]), 0.0),
    ("PersistenceThreshold", Number, 0.0),
    ("ParticleSize", Number, 0.0),
    ("Pairing", Choice(&["Sequence", "Frame Pairs"]), 0.0),
    ("Method", Choice(&["Adaptive", "Labonte", "Ohmi", "Sigmoid"]), 0.0),
    ("InitialRadius", Number, 0.0),
    ("FinalRadius", Number, 0.0),
    ("Alpha", Number, 0.0),
    ("Beta", Number, 0.9),
    ("Lambda", Number, 0.0),
    ("Epsilon", Number, 0.0),
    ("MaximumDisplacement", Number, 0.0),
    ("MaximumGap", Count, 0.0),
    ("MinimumLength", Count, 2.0),
    ("TimeStep", Number, 1.0),
    ("LengthScale", Number, 1.0),
];

/// Letters and digits alone count, in either case.
fn are_alike(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|name| name.bytes().filter(u8::is_ascii_alphanumeric).map(|it| it.to_ascii_lowercase()));
    a.eq(b)
}

impl ThalwegSettings {
    fn place_of(&self, name: &str) -> Result<usize> {
        let Some(place) = self.0.iter().position(|property| are_alike(property.0, name)) else {
            refuse!("there is no setting {name:?} among {}", Vec::from_iter(self.0.iter().map(|it| it.0)).join(", "));
        };
        Ok(place)
    }

    fn get(&self, name: &str) -> Result<f64> {
        Ok(self.0[self.place_of(name)?].2)
    }

    fn is_on(&self, name: &str) -> Result<bool> {
        Ok(self.get(name)? != 0.0)
    }

    fn set(&mut self, name: &str, number: f64) -> Result<()> {
        let place = self.place_of(name)?;
        let (name, kind, value) = &mut self.0[place];
        let most = match kind {
            Number => None,
            Switch => Some(1),
            Count => Some(i32::MAX as usize),
            Choice(choices) => Some(choices.len() - 1),
        };
        if let Some(most) = most.filter(|&most| number.fract() != 0.0 || !(0.0..=most as f64).contains(&number)) {
            refuse!(
                "{name} is {number}, but must be from 0 to {most}{}",
                if number.fract() == 0.0 { "" } else { ", and whole" }
            );
        }
        *value = number;
        Ok(())
    }

    fn choose(&mut self, name: &str, choice: &str) -> Result<()> {
        let (name, kind, _) = self.0[self.place_of(name)?];
        let Choice(choices) = kind else { refuse!("{name} is {choice:?}, but must be a number") };
        let Some(number) = choices.iter().position(|known| are_alike(known, choice)) else {
            refuse!("{name} is {choice:?}, but must be one of {}", choices.join(", "));
        };
        self.set(name, number as f64)
    }

    pub(super) fn complex(&self) -> Result<ComplexSettings> {
        Ok(ComplexSettings {
            device: self.get("Device")? as i32,
            gradient: self.get("Gradient")? as i32,
            periodic: [self.is_on("PeriodicX")?, self.is_on("PeriodicY")?, self.is_on("PeriodicZ")?],
            border_maxima: self.is_on("BorderMaxima")?,
            ascending_separatrices: self.is_on("Ascending1Separatrices")?,
            descending_separatrices: self.is_on("Descending1Separatrices")?,
            saddle_connectors: self.is_on("SaddleConnectors")?,
            ascending_walls: self.is_on("Ascending2Separatrices")?,
            descending_walls: self.is_on("Descending2Separatrices")?,
            ascending_segmentation: self.is_on("AscendingSegmentation")?,
            descending_segmentation: self.is_on("DescendingSegmentation")?,
            morse_smale_segmentation: self.is_on("MorseSmaleComplexSegmentation")?,
            maximum_geometry_size: self.get("MaximumGeometrySize")? as u64,
            memory_limit: self.get("MemoryLimit")?,
        })
    }

    pub(super) fn simplify(&self) -> Result<SimplifySettings> {
        Ok(SimplifySettings {
            threshold_mode: self.get("ThresholdMode")? as i32,
            threshold: self.get("Threshold")?,
            count: self.get("Count")? as i32,
            method: self.get("Method")? as i32,
            slicing: self.get("Slicing")? as i32,
            conservative: self.is_on("Conservative")?,
            maximum_arcs: self.get("MaximumArcs")? as u64,
            smoothing: self.get("SeparatrixSmoothing")? as u32,
            minimum_pairs: self.is_on("MinimumPairs")?,
            saddle_pairs: self.is_on("SaddlePairs")?,
            maximum_pairs: self.is_on("MaximumPairs")?,
            field: self.is_on("SimplifiedField")?,
        })
    }

    pub(super) fn detect(&self) -> Result<DetectSettings> {
        Ok(DetectSettings {
            device: self.get("Device")? as i32,
            shade: self.get("ParticleShade")? as i32,
            threshold: self.get("PersistenceThreshold")?,
            size: self.get("ParticleSize")?,
        })
    }

    pub(super) fn track(&self) -> Result<TrackSettings> {
        Ok(TrackSettings {
            device: self.get("Device")? as i32,
            pairing: self.get("Pairing")? as i32,
            method: self.get("Method")? as i32,
            initial_radius: self.get("InitialRadius")?,
            final_radius: self.get("FinalRadius")?,
            alpha: self.get("Alpha")?,
            beta: self.get("Beta")?,
            lambda: self.get("Lambda")?,
            epsilon: self.get("Epsilon")?,
            maximum_displacement: self.get("MaximumDisplacement")?,
            maximum_gap: self.get("MaximumGap")? as u32,
            minimum_length: self.get("MinimumLength")? as u32,
            time_step: self.get("TimeStep")?,
            length_scale: self.get("LengthScale")?,
        })
    }
}

/// What the jobs take when they are given no settings.
pub(super) fn of_topology() -> ThalwegSettings {
    ThalwegSettings([OF_COMPLEX, OF_SIMPLIFY].concat())
}

pub(super) fn of_tracker() -> ThalwegSettings {
    ThalwegSettings(OF_TRACKER.to_vec())
}

/// The defaults of GPU Morse-Smale Complex, for `thalweg_morse_smale`. Periodic is PeriodicX, PeriodicY and PeriodicZ.
#[unsafe(no_mangle)]
pub extern "C" fn thalweg_morse_smale_settings() -> *mut ThalwegSettings {
    Box::into_raw(Box::new(ThalwegSettings(OF_COMPLEX.to_vec())))
}

/// The defaults of Persistence Simplify, for `thalweg_simplify`, and for `thalweg_morse_smale` too.
#[unsafe(no_mangle)]
pub extern "C" fn thalweg_simplify_settings() -> *mut ThalwegSettings {
    Box::into_raw(Box::new(of_topology()))
}

/// The defaults of SOM Particle Tracker, for `thalweg_detect` and `thalweg_track`.
#[unsafe(no_mangle)]
pub extern "C" fn thalweg_track_settings() -> *mut ThalwegSettings {
    Box::into_raw(Box::new(of_tracker()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn thalweg_settings_free(settings: *mut ThalwegSettings) {
    // SAFETY: by the header's contract.
    unsafe { free(settings) }
}

/// Sets a number, a switch to 0 or 1, or a choice by its place. In a name only letters and digits count, in any case.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn thalweg_settings_set(
    settings: *mut ThalwegSettings,
    name: *const c_char,
    value: f64,
) -> ThalwegStatus {
    // SAFETY: by the header's contract, and `given` has seen that it is not null.
    guarded(|| unsafe {
        given(settings, "the settings").map(drop).and_then(|()| (*settings).set(&text_at(name), value))
    })
}

/// Sets a choice by its name, as in "Gradient" to "Two Pass".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn thalweg_settings_choose(
    settings: *mut ThalwegSettings,
    name: *const c_char,
    choice: *const c_char,
) -> ThalwegStatus {
    // SAFETY: as above.
    guarded(|| unsafe {
        given(settings, "the settings").map(drop).and_then(|()| (*settings).choose(&text_at(name), &text_at(choice)))
    })
}
