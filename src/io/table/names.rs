//! What a column's name says: the role that it may have, and its unit.

use super::cells::Cells;
use super::text::legible;

/// What a column is for. The axes come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    X,
    Y,
    Z,
    Frame,
    Time,
}

/// How well a name fits a role, best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Exact,
    OtherCase,
    /// `t` for `time`.
    Short,
    ShortInOtherCase,
    /// With a unit, or in other words.
    Loose,
    /// It usually stands beside a better name, and then means something else.
    LastResort,
}

/// The spellings of each unit. The first is the one that is compared.
const LENGTHS: &[&[&str]] = &[
    &["px", "pix", "pixel", "pixels", "voxel", "voxels"],
    &["nm", "nanometer", "nanometers", "nanometre", "nanometres"],
    &["µm", "μm", "um", "micron", "microns", "micrometer", "micrometers", "micrometre", "micrometres"],
    &["mm", "millimeter", "millimeters", "millimetre", "millimetres"],
    &["cm", "centimeter", "centimeters", "centimetre", "centimetres"],
    &["m", "meter", "meters", "metre", "metres"],
    &["km"],
    &["inch", "in", "inches"],
    &["ft", "feet"],
];
const TIMES: &[&[&str]] = &[
    &["ns"],
    &["µs", "μs", "us"],
    &["ms", "msec", "milliseconds"],
    &["s", "sec", "secs", "second", "seconds"],
    &["min", "minute", "minutes"],
    &["h", "hr", "hour", "hours"],
    &["frame", "frames"],
];

const OPENING: [char; 4] = ['(', '[', '{', '（'];
const CLOSING: [char; 4] = [')', ']', '}', '）'];

impl Role {
    pub const ALL: [Self; 5] = [Self::X, Self::Y, Self::Z, Self::Frame, Self::Time];

    pub fn name(self) -> &'static str {
        ["x", "y", "z", "frame", "time"][self as usize]
    }

    /// How to name its column, on the command line and in the panel.
    pub fn advice(self) -> String {
        let label = ["X", "Y", "Z", "Frame", "Time"][self as usize];
        format!("choose it with --{}-column or {label} Column", self.name())
    }

    /// The usual spelling of a unit that this role may have.
    pub fn known_unit(self, unit: &str) -> Option<&'static str> {
        let (units, unit) =
            (if matches!(self, Self::Frame | Self::Time) { TIMES } else { LENGTHS }, unit.to_lowercase());
        units.iter().find(|spellings| spellings.contains(&unit.as_str())).map(|spellings| spellings[0])
    }

    /// A name without its unit, and the unit: `x [mm]`, `x (mm)`, `x_mm`, `x / mm` or `x in mm`.
    pub fn split_unit(self, name: &str) -> (&str, &str) {
        let bracketed = name.strip_suffix(CLOSING).and_then(|name| name.rsplit_once(OPENING));
        // `x_in` is more often the partner of `x_out` than in inches. NumPy's `# frame` is no `#` counted in frames.
        let is_unit = |(stem, unit): &(&str, &str)| {
            *unit != "in" && self.known_unit(unit).is_some() && stem.contains(char::is_alphanumeric)
        };
        let (stem, unit) = bracketed.or(name.rsplit_once(['_', ' ', '/']).filter(is_unit)).unwrap_or((name, ""));
        (stem.trim_end_matches([' ', '_', '/', ',']).trim_end_matches(" in"), unit.trim())
    }

    pub fn fit(self, name: &str) -> Option<Fit> {
        let own = self.name();
        match name {
            _ if name == own => return Some(Fit::Exact),
            _ if name.eq_ignore_ascii_case(own) => return Some(Fit::OtherCase),
            "t" if self == Self::Time => return Some(Fit::Short),
            "T" if self == Self::Time => return Some(Fit::ShortInOtherCase),
            _ if name.len() > 64 => return None,
            _ => {}
        }
        let (stem, unit) = self.split_unit(name);
        let key = stem.to_lowercase().replace([' ', '_', '-', '.', '#', '%'], "");
        let beside = key.strip_prefix(own).or(key.strip_suffix(own));
        match (self, key.as_str(), beside) {
            (_, _, Some("")) | (Self::Time, "positiont" | "solutiontime", _) => Some(Fit::Loose),
            // `T [K]` is no time.
            (Self::Time, "t", _) => (unit.is_empty() || self.known_unit(unit).is_some()).then_some(Fit::Loose),
            (Self::Time, ..) => None,
            (Self::Frame, _, Some("no" | "nr" | "num" | "number" | "id" | "index")) => Some(Fit::Loose),
            (Self::Frame, ..) => (key == "slice").then_some(Fit::LastResort),
            (_, _, Some("position" | "pos" | "coordinate" | "coord")) => Some(Fit::Loose),
            (_, _, Some("centroid" | "center" | "centre")) | (Self::X, "xm", _) | (Self::Y, "ym", _) => {
                Some(Fit::LastResort)
            }
            _ => (key == format!("points:{}", self as usize)).then_some(Fit::LastResort),
        }
    }

    /// The places of the names that fit, or of those that are `wanted`, best first.
    pub fn candidates(self, names: &[impl AsRef<str>], wanted: Option<&str>) -> Vec<(Fit, usize)> {
        let fit = |name: &str| match wanted.map(str::trim) {
            None => self.fit(name),
            Some(wanted) if name == wanted => Some(Fit::Exact),
            Some(wanted) if name.eq_ignore_ascii_case(wanted) => Some(Fit::OtherCase),
            Some(wanted) => self.split_unit(name).0.eq_ignore_ascii_case(wanted).then_some(Fit::Loose),
        };
        let mut found = Vec::from_iter(names.iter().zip(0..).filter_map(|(name, n)| Some((fit(name.as_ref())?, n))));
        found.sort_unstable();
        found
    }
}

/// The unit in a cell of a row of units. A dash says that there is none.
pub(super) fn unit_in(cell: &str) -> Option<&str> {
    let bracketed = cell.strip_prefix(OPENING).and_then(|cell| cell.strip_suffix(CLOSING)).map(str::trim);
    let is_known = [Role::X, Role::Time].iter().any(|role| role.known_unit(cell).is_some());
    bracketed.or(is_known.then_some(cell)).or((cell == "-").then_some(""))
}

pub(super) fn names_in(cells: &Cells) -> Vec<String> {
    cells.iter().map(|cell| legible(cell).trim().to_owned()).collect()
}

/// Joins `x` and `[mm]` again, where spaces set the names apart.
pub(super) fn with_units_joined(words: Vec<String>) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for word in words {
        match names.last_mut().filter(|name| word.starts_with(OPENING) && !name.ends_with(CLOSING)) {
            Some(name) => *name += &format!(" {word}"),
            None => names.push(word),
        }
    }
    names
}
