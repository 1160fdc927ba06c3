//! Closing gaps. A lost track is carried along, and competes for the detections that start no link.
//!
//! It has two predictions: where the flow of its neighbours has taken it, and where its own last velocity has. How many
//! lost tracks come back is estimated as the recording goes on, so a gap must beat chance like any other link.

use super::adaptive::Map;
use super::adaptive::kernels::Link;
use super::history::History;
use super::matching::kernels::{CandidateSearch, Prediction};
use super::matching::{Association, Errors, LinkTable, MissSample, NOBODY, PartnerShare};
use super::recording::{FrameRows, Recording};
use super::space::kernels::NEIGHBOURS;
use super::space::{Cloud, Tree, as_floats, length, minus, spacing_within, times};
use super::timeline::Frame;
use super::tracks::kernels::Arrival;
use crate::Result;
use crate::device::Device;
use crate::device::lists::*;

/// A map through fewer links than this says less than a particle's own velocity.
const FEWEST_CARRYING: usize = 12;
/// Gaps of one frame, of two, and of more each have a share of their own that comes back. So have lone detections, which
/// are often ghosts.
const GAP_CLASSES: usize = 3;
/// How much a velocity changes from link to link, as a share of itself: until that is measured, and at least.
const VELOCITY_CHANGE: (f64, f64) = (0.25, 0.05);
/// From the length of a change to its standard deviation along an axis.
const PER_AXIS: f64 = 0.7;
/// In spacings: how far a particle wanders if no link has shown that, and the least error of any prediction.
const UNKNOWN_WANDER: f64 = 0.3;
const LEAST_SIGMA: f64 = 0.002;
/// The weights of the predictions: by the flow, by a particle's own velocity, and by its staying where it was.
const WEIGHTS: (f32, f32, f32) = (10.0, 1.0, 0.2);

struct LostTrack<'a> {
    row: u32,
    last_seen: &'a Frame,
    /// Where the flow has taken it, and the variance of that, for as long as the flow is known.
    carried: Option<([f64; 3], f64)>,
}

pub(super) struct Gaps<'a> {
    lost: Vec<LostTrack<'a>>,
    /// In frames.
    longest: i64,
    /// The longest step for each frame, in the user's lengths.
    limit: f64,
    shares: [PartnerShare; 2 * GAP_CLASSES],
}

impl<'a> Gaps<'a> {
    pub fn new(longest: usize, limit: f64) -> Self {
        Self { lost: Vec::new(), longest: longest.min(1 << 60) as i64, limit, shares: Default::default() }
    }

    /// Follows the linking of `from` to `to`. The two need not have been close enough to link.
    pub fn close(
        &mut self,
        device: &Device,
        recording: &mut Recording,
        history: &History,
        from: &FrameRows<'a>,
        to: &FrameRows,
    ) -> Result<()> {
        let arrivals = to.rows.iter().map(|&row| (recording.arrivals[row as usize].from, row));
        let (mut linked, starts) = arrivals.parted(|&(from, _)| from != NOBODY);
        linked.sort_unstable();
        let ends = from.rows.iter().filter(|row| linked.binary_search_by_key(*row, |link| link.0).is_err());
        let lost = |&row: &u32| LostTrack { row, last_seen: from.frame, carried: Some((recording.place(row), 0.0)) };
        self.lost.add_all(ends.map(lost));
        self.lost.retain(|lost| to.frame.slot - lost.last_seen.slot <= self.longest + 1);
        if self.lost.is_empty() {
            return Ok(());
        }
        self.carry(device, recording, &linked)?;
        // Those that have just been lost have had their chance.
        let waiting = self.lost.partition_point(|lost| lost.last_seen.slot < from.frame.slot);
        if waiting > 0 && !starts.is_empty() {
            let starts = starts.into_iter().map(|(_, row)| row).listed();
            self.find(device, recording, history, waiting, &starts, to)?;
        }
        Ok(())
    }

    /// Moves the lost tracks as a map of the `linked` rows does.
    fn carry(&mut self, device: &Device, recording: &Recording, linked: &[(u32, u32)]) -> Result<()> {
        if linked.len() < FEWEST_CARRYING {
            self.lost.iter_mut().for_each(|lost| lost.carried = None);
            return Ok(());
        }
        let mut carried = self.lost.iter_mut().filter(|lost| lost.carried.is_some()).listed();
        let places = carried.iter().flat_map(|lost| lost.carried).map(|(place, _)| place);
        let tree = tree_of(device, recording, places.chain(linked.iter().map(|&(from, _)| recording.place(from))))?;
        let (cloud, ids) = (Cloud::new(device, &tree, Cloud::WIDEST, 0.0)?, tree.ids.to_vec()?);
        let link = |&id: &u32| match (id as usize).checked_sub(carried.len()).map(|n| linked[n]) {
            Some((from, to)) => {
                let step = as_floats(minus(recording.place(to), recording.place(from)));
                Link { step, trust: recording.arrivals[to as usize].confidence, ..Link::default() }
            }
            None => Link::default(),
        };
        let predictions = Map::of_links(device, &cloud, &ids.iter().map(link).listed())?.predictions.to_vec()?;
        for (&Prediction { step, sigma, weight, .. }, id) in predictions.iter().step_by(2).zip(ids) {
            if let Some(lost) = carried.get_mut(id as usize) {
                let (back, more) = (step.map(|length| f64::from(-length)), f64::from(sigma).powi(2));
                let moved = |(place, variance)| (minus(place, back), variance + more);
                lost.carried = lost.carried.filter(|_| weight > 0.0).map(moved);
            }
        }
        Ok(())
    }

    /// Lets the first `waiting` lost tracks compete for the `starts` of tracks in `to`.
    fn find(
        &mut self,
        device: &Device,
        recording: &mut Recording,
        history: &History,
        waiting: usize,
        starts: &[u32],
        to: &FrameRows,
    ) -> Result<()> {
        let sources = tree_of(device, recording, self.lost[..waiting].iter().map(|lost| recording.place(lost.row)))?;
        let targets = tree_of(device, recording, starts.iter().map(|&row| recording.place(row)))?;
        let radius = recording.projection.radius;
        let cloud = |tree| Cloud::new(device, tree, NEIGHBOURS, Cloud::least_spacing(tree, radius));
        let (clouds, ids) = ([&cloud(&sources)?, &cloud(&targets)?], sources.ids.to_vec()?);

        let spacing = spacing_within(radius, to.rows.len(), sources.dimension);
        let lost = ids.iter().map(|&id| &self.lost[id as usize]);
        let predictions = lost.clone().flat_map(|lost| lost.predictions(recording, history, to.frame, spacing));
        let (predictions, search) =
            (device.upload(&predictions.listed())?, CandidateSearch::new(clouds, &Errors::USUAL, f32::INFINITY));
        let mut association = Association::of_predictions(device, predictions.read(), search)?;
        let classes = lost.map(|lost| lost.class(recording, to.frame)).listed();
        let crowding = MissSample::take(device, clouds, predictions.read(), (device.alloc(0)?.read(), 0))?.crowding;
        association.estimate_odds(device, &classes, &mut self.shares, starts.len(), crowding)?;
        association.decide(device, starts.len())?;
        let mut table = LinkTable::new(device, waiting, starts.len())?;
        table.record(device, &association.winners, &sources, &targets)?;
        let links = table.finish(device)?;

        for ((&row, &source), &confidence) in starts.iter().zip(&*links.sources).zip(&*links.confidences) {
            let Some(lost) = self.lost.get_mut(source as usize) else { continue };
            let (frames, interval) = (to.frame.slot - lost.last_seen.slot, to.frame.time - lost.last_seen.time);
            if recording.distance(lost.row, row) <= self.limit * frames as f64 {
                let from = std::mem::replace(&mut lost.row, NOBODY);
                recording.arrivals[row as usize] = Arrival { from, confidence, interval };
            }
        }
        self.lost.retain(|lost| lost.row != NOBODY);
        Ok(())
    }
}

impl LostTrack<'_> {
    fn class(&self, recording: &Recording, frame: &Frame) -> usize {
        let missed = (frame.slot - self.last_seen.slot - 1) as usize;
        2 * (missed.min(GAP_CLASSES) - 1) + usize::from(recording.arrivals[self.row as usize].from == NOBODY)
    }

    fn predictions(&self, recording: &Recording, history: &History, frame: &Frame, spacing: f64) -> [Prediction; 2] {
        let (frames, interval) = ((frame.slot - self.last_seen.slot) as f64, frame.time - self.last_seen.time);
        let prediction = |step: [f64; 3], sigma: f64, weight| {
            let [sigma, ..] = as_floats([sigma.max(LEAST_SIGMA * spacing); 3]);
            Prediction { step: as_floats(step), sigma, weight, leverage: 1.0 }
        };
        let own = match recording.velocity(self.row).filter(|_| history.is_steady()) {
            Some(velocity) => {
                let change = history.velocity_change().unwrap_or(VELOCITY_CHANGE.0 * length(velocity));
                let change = change.max(VELOCITY_CHANGE.1 * length(velocity));
                prediction(times(velocity, interval), PER_AXIS * change * interval * frames.sqrt(), WEIGHTS.1)
            }
            None => {
                let steps = if history.is_steady() { 1.0 } else { frames.sqrt() };
                let wander = history.speed().map_or(UNKNOWN_WANDER * spacing, |speed| speed * interval / steps);
                prediction([0.0; 3], wander, WEIGHTS.2)
            }
        };
        let by_flow = |(place, variance): ([f64; 3], f64)| {
            prediction(minus(place, recording.place(self.row)), variance.sqrt(), WEIGHTS.0)
        };
        [own, self.carried.map(by_flow).unwrap_or_default()]
    }
}

fn tree_of(device: &Device, recording: &Recording, places: impl Iterator<Item = [f64; 3]>) -> Result<Tree> {
    let dimension = recording.projection.dimension;
    let coordinates = places.flat_map(|place| place.into_iter().take(dimension)).listed();
    Tree::new(device, &device.upload(&coordinates)?, dimension)
}
