//! Which pairs go: from what the user asks for to the fate of each critical point.

use super::kernels::DecideFates;
use super::pairs::Pairs;
use crate::Result;
use crate::device::lists::*;
use crate::device::{Buffer, Device};
use crate::domain::{Gap, ScalarType};
use crate::error::refuse;
use crate::morse::Complex;
use crate::morse::extrema::Extremum;

/// How far to simplify.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Threshold {
    /// Pairs go if their persistence is at most this fraction of the range of the finite values.
    FractionOfRange(f64),
    /// Pairs go if their persistence is at most this.
    Absolute(f64),
    /// Pairs go, least persistent first, until this many maxima are left.
    KeepMaxima(usize),
    /// Pairs go, least persistent first, until this many minima are left.
    KeepMinima(usize),
}

/// Which kinds of pair may go. On a line, a pair is of both the first and the last kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PairKinds {
    /// A minimum and a saddle.
    pub minimum: bool,
    /// Two saddles.
    pub saddle: bool,
    /// A saddle and a maximum.
    pub maximum: bool,
}

impl PairKinds {
    /// A bit for each lower index.
    pub(super) fn types(self, dimension: usize) -> u32 {
        let on = |lower: usize| match (lower == 0, lower + 1 == dimension) {
            (false, false) => self.saddle,
            (has_minimum, has_maximum) => (self.minimum || !has_minimum) && (self.maximum || !has_maximum),
        };
        (0..dimension).map(|lower| u32::from(on(lower)) << lower).sum()
    }
}

/// A [`Threshold`] in the terms of one complex.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    UpTo(Gap),
    /// This many pairs with this lower index.
    Remove {
        lower_index: usize,
        count: usize,
        /// Whether ties go by the age of their lower ends.
        counts_minima: bool,
    },
}

impl Threshold {
    pub(super) fn validate(self, kinds: PairKinds) -> Result<()> {
        match self {
            Self::FractionOfRange(size) | Self::Absolute(size) if size.is_nan() || size < 0.0 => {
                refuse!("the threshold is {size}, but must be 0 or more")
            }
            Self::KeepMaxima(_) if !kinds.maximum => refuse!("keeping a number of maxima needs maximum pairs on"),
            Self::KeepMinima(_) if !kinds.minimum => refuse!("keeping a number of minima needs minimum pairs on"),
            _ => Ok(()),
        }
    }

    /// The widest gap that goes, in a field whose finite values have these ends; `None` for a count.
    pub(crate) fn gap(self, scalar: ScalarType, [low, high]: [u64; 2]) -> Option<Gap> {
        let range = scalar.gap_between(high, low);
        match self {
            Self::Absolute(size) => Some(scalar.gap_within(size)),
            // Either factor may be infinite.
            Self::FractionOfRange(fraction) if fraction == 0.0 || range == 0 => Some(0),
            // The whole of a wide integer range may round down as a double.
            Self::FractionOfRange(1.0) => Some(range),
            Self::FractionOfRange(fraction) => Some(scalar.gap_within(fraction * scalar.gap_as_double(range))),
            Self::KeepMaxima(_) | Self::KeepMinima(_) => None,
        }
    }

    pub(super) fn goal(self, complex: &Complex) -> Goal {
        let points = &complex.graph.points;
        let remove = |kind, lower_index, kept| Goal::Remove {
            lower_index,
            count: points.extrema(kind).len().saturating_sub(kept),
            // On a line, every maximum pairs with a minimum, unless maxima are peaks.
            counts_minima: lower_index == 0 && (kind == Extremum::Minimum || complex.passes.is_none()),
        };
        match self {
            Self::KeepMaxima(kept) => remove(Extremum::Maximum, points.dimension.saturating_sub(1), kept),
            Self::KeepMinima(kept) => remove(Extremum::Minimum, 0, kept),
            _ => Goal::UpTo(self.gap(points.scalar, complex.extremes.finite).unwrap_or_default()),
        }
    }
}

/// The outcome of a simplification, before any arc is rerouted.
pub(super) struct Fates {
    /// For each point: `SURVIVES`, or 1 plus the lower index of the pair with which it goes.
    pub of_points: Buffer<u8>,
    /// The widest gap that was allowed.
    pub threshold: Gap,
}

/// The fates of the exact method. Pairs nested in one that goes also go, so what is left is a complex again.
pub(super) fn exact_fates(device: &Device, complex: &Complex, pairs: &Pairs, goal: Goal, types: u32) -> Result<Fates> {
    let (threshold, types, counted_type, counts_minima, places) = match goal {
        Goal::UpTo(threshold) => (threshold, types, u32::MAX, false, [0; 2]),
        Goal::Remove { lower_index, count, counts_minima } => match last_to_go(complex, pairs, counts_minima, count)? {
            Some((threshold, places)) => (threshold, types, lower_index as u32, counts_minima, places),
            None => (0, 0, u32::MAX, false, [0; 2]),
        },
    };
    let (pairs, mut fates) = (pairs.view(complex), device.alloc(complex.graph.points.len())?);
    device.launch(
        fates.len(),
        DecideFates { pairs, threshold, types, counted_type, counts_minima, places, fates: fates.write() },
    )?;
    Ok(Fates { of_points: fates, threshold })
}

/// The persistence of the last of `count` extrema to go, and the places of the extrema that are at most as old as it.
fn last_to_go(complex: &Complex, pairs: &Pairs, are_minima: bool, count: usize) -> Result<Option<(Gap, [u32; 2])>> {
    let extrema = complex.graph.points.extrema(if are_minima { Extremum::Minimum } else { Extremum::Maximum });
    let (partners, places) =
        (pairs.partners.get_range(extrema.clone())?, pairs.order.places.get_range(extrema.clone())?);
    let persistence = pairs.persistence.get_range(extrema)?;
    // A younger minimum is higher, and a younger maximum lower.
    let age = |place: u32| if are_minima { !place } else { place };
    let mut finite: Vec<(Gap, u32)> =
        (0..places.len()).filter(|&n| partners[n] != u32::MAX).map(|n| (persistence[n], age(places[n]))).listed();
    let Some(last) = count.min(finite.len()).checked_sub(1) else { return Ok(None) };
    let (threshold, oldest) = *finite.select_nth_unstable(last).1;
    Ok(Some((threshold, if are_minima { [!oldest, u32::MAX] } else { [0, oldest] })))
}
