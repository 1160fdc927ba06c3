//! The persistence pairs of a complex, mod 2, for the filtration by sublevel sets.
//!
//! Extrema pair with saddles by the elder rule. The saddles that are left pair with each other by matrix reduction.

use std::sync::Arc;

use super::kernels::{ExtremumGraph, MeasurePersistence, PairExtrema, PairsView};
use super::matrix;
use super::order::Order;
use super::peaks::{PeakGraph, Spills};
use crate::Result;
use crate::device::lists::*;
use crate::device::{Buffer, Device};
use crate::domain::{Field, Gap};
use crate::error::refuse;
use crate::morse::Complex;
use crate::morse::extrema::Extremum;
use crate::progress::Run;

/// Each critical point's partner and persistence, on the device of its complex.
#[doc(hidden)]
pub struct Pairs {
    /// That of their complex.
    identity: Arc<()>,
    pub(super) order: Order,
    /// All ones for an essential class.
    pub(super) partners: Buffer<u32>,
    /// An essential class lasts to the highest value; but if it is a maximum, down to the lowest.
    pub(super) persistence: Buffer<Gap>,
    /// Empty unless the maxima are peaks.
    spills: Spills,
    /// Whether the saddles were paired by a search for pivots. They are then cancelled in that way too.
    pub(super) took_pivots: bool,
}

impl Pairs {
    /// Pairs the critical points of `complex`.
    pub fn compute(run: &mut Run, complex: &Complex) -> Result<Self> {
        complex.check(run.device, None)?;
        let (device, graph, points) = (run.device, &complex.graph, &complex.graph.points);
        complex.short_rows(run)?;
        let order = run.stage("filtration", 0.42, |_| Order::new(device, points, &points.values, &points.vertices))?;

        let mut partners = device.all_ones(points.len())?;
        run.stage("extremum pairs", 0.44, |_| {
            // On a line, the minima's pairs hold all the maxima.
            for kind in Extremum::BOTH.into_iter().take(points.dimension) {
                let extrema = ExtremumGraph::new(points, kind, graph.extrema_of(kind));
                let tree = extrema.merge_tree(device, &order, kind)?;
                let (order, first_extremum) = (order.sweep(kind), extrema.first_extremum);
                let pair = PairExtrema { order, first_extremum, tree: tree.read(), partners: partners.write() };
                device.launch(points.extrema(kind).len(), pair)?;
            }
            Ok(())
        })?;
        let took_pivots =
            run.stage("saddle pairs", 0.48, |run| matrix::pair_saddles(run, complex, &order, &mut partners))?;

        let mut persistence = device.alloc(points.len())?;
        let measure = MeasurePersistence {
            points: points.view(),
            partners: partners.read(),
            lowest: complex.extremes.finite[0],
            highest: complex.extremes.highest,
            persistence: persistence.write(),
        };
        device.launch(points.len(), measure)?;
        let lowest = complex.extremes.finite[0];
        let spills = match PeakGraph::of(device, complex)? {
            Some(peaks) => {
                run.stage("peak pairs", 0.49, |_| peaks.pair(device, lowest, &mut partners, &mut persistence))?
            }
            None => Spills::with_room(device, 0)?,
        };
        Ok(Self { identity: complex.identity.clone(), order, partners, persistence, spills, took_pivots })
    }

    /// Refuses a complex, a device or a field that these have not come from.
    pub(super) fn check(&self, complex: &Complex, device: &Device, field: Option<&Field>) -> Result<()> {
        if !Arc::ptr_eq(&self.identity, &complex.identity) {
            refuse!("the pairs are those of another complex");
        }
        complex.check(device, field)
    }

    /// For each critical point, the position of its partner among them; `None` for an essential class. A maximum
    /// without a cell is its own partner, unless it is essential.
    pub fn partners(&self) -> Result<Vec<Option<usize>>> {
        Ok(self.partners.to_vec()?.into_iter().map(|point| (point != u32::MAX).then_some(point as usize)).listed())
    }

    pub(super) fn view<'a>(&'a self, complex: &'a Complex) -> PairsView<'a> {
        PairsView {
            points: complex.graph.points.view(),
            places: self.order.places.read(),
            partners: self.partners.read(),
            persistence: self.persistence.read(),
            spills: self.spills.values.read(),
            spill_vertices: self.spills.vertices.read(),
        }
    }
}
