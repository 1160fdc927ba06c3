//! The basin of each vertex: the pit or the marker to which it descends.
//!
//! A vertex with a lower neighbour steps where it is steered, or else down its steepest edge. One without is *flat*.
//! Fronts cross each plateau from its *ways out*, which are its vertices that do descend, at one speed in all directions.
//! A flat vertex takes the nearest of the ways out that its neighbours have. A round reads only what earlier ones have
//! settled, so the order within it does not matter.

use super::hierarchy::Region;
use super::kernels::{
    ChooseWaysOut, Descend, FindBottoms, FollowLeads, KeyMarkers, LevelVertices, MarkMarkers, MarkPits, MarkShores,
    NumberPits, ReliefView, TakeWaysOut,
};
use super::{Objects, Relief};
use crate::Result;
use crate::device::kernels::RoundView;
use crate::device::lists::*;
use crate::device::{Buffer, Device, IndexSet, Worklist};
use crate::domain::{Field, ScalarType};
use crate::error::{fits_index, refuse};
use crate::morse::Gradient;
use crate::morse::extrema::Extremum;
use crate::morse::steering::{Centring, Steering, UNSTEERED};
use crate::progress::Run;

/// Where edges differ in length by more than this factor, a front takes a round for each of the short ones, and so is
/// too slow along them. It bounds how long a vertex waits.
const MOST_ANISOTROPY: f64 = 16.0;

pub(super) struct Labels {
    /// For each vertex, the place of its region in a list, or -1.
    pub ids: Buffer<i32>,
    /// For each vertex, the round in which a front settled it, up to 255; or 0.
    pub depths: Buffer<u8>,
}

impl Relief<'_> {
    /// The basins of the markers come first, by their labels, and then those of the pits, by vertex.
    pub(super) fn basins(&self, run: &mut Run, field: &Field, background: f64) -> Result<(Labels, Vec<Region>)> {
        let (device, relief, count) = (run.device, self.view(), self.domain().grid.vertices());
        let markers = self.marker_keys(device)?;
        let mut labels = run.stage("descent", 0.3, |_| {
            let mut labels = Labels { depths: self.directions(device, field)?, ids: device.alloc(count)? };
            let (markers, depths) = (markers.read(), labels.depths.write());
            let descend = Descend { relief, background, markers, depths, labels: labels.ids.write() };
            device.launch(count.div_ceil(device.batch()), descend).map(|()| labels)
        })?;
        run.stage("plateaus", 0.35, |run| self.drain_plateaus(run, field, &mut labels))?;

        run.stage("basins", 0.45, |run| {
            let ids = &mut labels.ids;
            let pits = IndexSet::select(device, count, |n, words| {
                device.launch(n, MarkPits { relief, labels: ids.write(), words })
            })?;
            let basins = fits_index((markers.len() + pits.len()) as u64, "basins")?;
            let (pits, first) = (pits.members(device)?, markers.len() as u64);
            device.launch(pits.len(), NumberPits { pits: pits.read(), first, labels: ids.write() })?;
            follow_leads(run, ids)?;

            let [levels, vertices] = bottoms(device, relief, ids, pits, basins)?;
            let markers = markers.to_vec()?.into_iter().map(Some).chain(std::iter::repeat(None));
            let basins = levels.into_iter().zip(vertices).zip(markers);
            Ok((labels, basins.map(|((level, vertex), marker)| Region { level, vertex, marker }).listed()))
        })
    }

    fn directions(&self, device: &Device, field: &Field) -> Result<Buffer<u8>> {
        let domain = self.domain();
        let steering = Steering::of(device, Gradient::Steered, (domain, Centring::of_whole(domain.grid)), field)?;
        if steering.is_none() {
            let mut directions = device.alloc(domain.grid.vertices())?;
            return device.fill_bytes(&mut directions, UNSTEERED).map(|()| directions);
        }
        let to = if self.objects == Objects::Peaks { Extremum::Maximum } else { Extremum::Minimum };
        Steering::directions(steering.as_ref(), device, self.values, to)
    }

    /// Those of the distinct labels above 0, ascending.
    fn marker_keys(&self, device: &Device) -> Result<Buffer<u64>> {
        let Some((name, markers)) = &self.markers else { return device.alloc(0) };
        let (relief, scalar, count) = (self.view(), markers.scalar, self.domain().grid.vertices());
        let mut keys = IndexSet::select(device, count, |n, words| device.launch(n, MarkMarkers { relief, words }))?
            .members(device)?;
        device.launch(keys.len(), KeyMarkers { markers: markers.view(), vertices: keys.write() })?;
        let keys = device.distinct(keys, 8 * scalar.width() as u32)?;
        if keys.is_empty() {
            refuse!("the markers {name:?} have no label above 0");
        }
        if let Some(label) = first_fraction(scalar, &keys.to_vec()?) {
            refuse!("the markers {name:?} have the value {label}, but a label must be a whole number");
        }
        Ok(keys)
    }

    fn drain_plateaus(&self, run: &mut Run, field: &Field, Labels { ids, depths }: &mut Labels) -> Result<()> {
        let (device, relief, domain) = (run.device, self.view(), self.domain());
        let (mut flats, mut lengths) = (device.zeros(1)?, device.all_ones(2)?);
        let shores = IndexSet::select(device, ids.len(), |n, words| {
            let (labels, flats, lengths) = (ids.read(), flats.write(), lengths.write());
            device.launch(n, MarkShores { relief, labels, flats, lengths, words })
        })?
        .members(device)?;
        let [shortest, longest] = match field.is_image() {
            true => field.step_range(),
            false => [lengths.get(0)?, !lengths.get(1)?].map(f64::from_bits),
        };
        // A front along a diagonal has to take a step along each axis.
        let speed = shortest.max(longest / MOST_ANISOTROPY) / (domain.dimension() as f64).sqrt();

        let flats = flats.get(0)? as usize;
        let room = |items: usize| if domain.mesh.is_some() { flats } else { flats.min(6 * items) };
        let mut front = Worklist::new(shores.read());
        while front.len() > 0 {
            let (rounds_before, mut choices) = (front.rounds as u64, device.alloc(0)?);
            front.advance(device, room, |batches, mut round: RoundView| {
                if choices.is_empty() {
                    choices = device.alloc(batches * device.batch())?;
                }
                let choose = ChooseWaysOut {
                    round: round.again(),
                    relief,
                    rounds_before,
                    speed,
                    depths: depths.read(),
                    labels: ids.write(),
                    choices: choices.write(),
                };
                device.launch(batches, choose)?;
                let (domain, choices, depths, labels) = (domain.view(), choices.read(), depths.write(), ids.write());
                device.launch(batches, TakeWaysOut { round, domain, rounds_before, choices, depths, labels })
            })?;
        }
        Ok(())
    }
}

fn first_fraction(scalar: ScalarType, keys: &[u64]) -> Option<f64> {
    keys.iter().map(|&key| scalar.double_of(scalar.bits_of_key(key))).find(|label| label.fract() != 0.0)
}

fn follow_leads(run: &mut Run, labels: &mut Buffer<i32>) -> Result<()> {
    // On a GPU, a path is soon done if it leads to threads that have run. So it makes few hops, and sweeps both ways in turn.
    let (device, mut backwards, most_hops) = (run.device, true, run.device.tuned(12, 4096));
    run.until_finished(|unfinished| {
        backwards = !backwards;
        let batches = labels.len().div_ceil(device.batch());
        device.launch(batches, FollowLeads { backwards, most_hops, labels: labels.write(), unfinished })
    })
}

/// The level and the vertex of the bottom of each basin. Both are all ones for a marker that has no vertex.
fn bottoms(
    device: &Device,
    relief: ReliefView,
    labels: &Buffer<i32>,
    pits: Buffer<u64>,
    basins: usize,
) -> Result<[Vec<u64>; 2]> {
    let mut levels = device.all_ones(basins)?;
    if basins == pits.len() {
        device.launch(basins, LevelVertices { relief, vertices: pits.read(), levels: levels.write() })?;
        return Ok([levels.to_vec()?, pits.to_vec()?]);
    }
    let mut vertices = device.all_ones(basins)?;
    for is_second_pass in [false, true] {
        let (levels, vertices) = (levels.write(), vertices.write());
        device.launch(labels.len(), FindBottoms { relief, labels: labels.read(), is_second_pass, levels, vertices })?;
    }
    Ok([levels.to_vec()?, vertices.to_vec()?])
}
