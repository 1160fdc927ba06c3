//! Closing gaps. A particle that went missing is carried along, and competes for the detections that start no link.
//!
//! It has two guesses: where the flow of its neighbours has taken it, and where its own last velocity has.

use super::adaptive::Map;
use super::adaptive::kernels::Link;
use super::history::History;
use super::matching::kernels::Guess;
use super::matching::{Contest, Ledger, NOBODY, Rules};
use super::recording::{Arrival, Recording, Shot};
use super::space::kernels::CIRCLE;
use super::space::{Cloud, Tree, length, minus, spacing_within, times};
use super::timeline::Frame;
use crate::Result;
use crate::device::Device;
use crate::device::lists::*;

struct Missing<'a> {
    row: u32,
    last_seen: &'a Frame,
    /// Where the flow has taken it, and the variance of that, for as long as the flow is known.
    carried: Option<([f64; 3], f64)>,
}

pub(super) struct Gaps<'a> {
    missing: Vec<Missing<'a>>,
    /// In frames.
    longest: i64,
    /// The longest step for each frame, in the user's lengths.
    limit: f64,
}

impl<'a> Gaps<'a> {
    pub fn new(longest: usize, limit: f64) -> Self {
        Self { missing: Vec::new(), longest: longest.min(1 << 60) as i64, limit }
    }

    /// Follows the linking of `from` to `to`. The two need not have been close enough to link.
    pub fn close(
        &mut self,
        device: &Device,
        recording: &mut Recording,
        history: &History,
        from: &Shot<'a>,
        to: &Shot,
    ) -> Result<()> {
        let arrivals = to.rows.iter().map(|&row| (recording.arrivals[row as usize].from, row));
        let (mut linked, starts) = arrivals.parted(|&(from, _)| from != NOBODY);
        linked.sort_unstable();
        let lost = from.rows.iter().filter(|row| linked.binary_search_by_key(*row, |link| link.0).is_err());
        self.missing.add_all(lost.map(|&row| Missing {
            row,
            last_seen: from.frame,
            carried: Some((recording.place(row), 0.0)),
        }));
        self.missing.retain(|missing| to.frame.slot - missing.last_seen.slot <= self.longest + 1);
        if self.missing.is_empty() {
            return Ok(());
        }
        self.carry(device, recording, &linked)?;
        // Those that have just gone missing have had their chance.
        let waiting = self.missing.partition_point(|missing| missing.last_seen.slot < from.frame.slot);
        if waiting > 0 && !starts.is_empty() {
            let starts = starts.into_iter().map(|(_, row)| row).listed();
            self.find(device, recording, history, waiting, &starts, to)?;
        }
        Ok(())
    }

    /// Moves the missing particles as a map of the `linked` rows does.
    fn carry(&mut self, device: &Device, recording: &Recording, linked: &[(u32, u32)]) -> Result<()> {
        // A map through fewer links than this says less than a particle's own velocity.
        if linked.len() < 12 {
            self.missing.iter_mut().for_each(|missing| missing.carried = None);
            return Ok(());
        }
        let mut carried = self.missing.iter_mut().filter(|missing| missing.carried.is_some()).listed();
        let places = carried.iter().flat_map(|missing| missing.carried).map(|(place, _)| place);
        let tree = tree_of(device, recording, places.chain(linked.iter().map(|&(from, _)| recording.place(from))))?;
        let (cloud, ids) = (Cloud::new(device, &tree, Cloud::WIDEST, 0.0)?, tree.ids.to_vec()?);
        let link = |&id: &u32| match (id as usize).checked_sub(carried.len()).map(|n| linked[n]) {
            Some((from, to)) => {
                let step = minus(recording.place(to), recording.place(from)).map(|length| length as f32);
                Link { step, trust: recording.arrivals[to as usize].confidence.max(0.5), ..Link::default() }
            }
            None => Link::default(),
        };
        let guesses = Map::of_links(device, &cloud, &ids.iter().map(link).listed())?.guesses.to_vec()?;
        for (guess, id) in guesses.iter().step_by(2).zip(ids) {
            if let Some(missing) = carried.get_mut(id as usize) {
                let moved = |(place, variance): ([f64; 3], f64)| {
                    (
                        minus(place, guess.step.map(|length| f64::from(-length))),
                        variance + f64::from(guess.sigma).powi(2),
                    )
                };
                missing.carried = missing.carried.filter(|_| guess.share > 0.0).map(moved);
            }
        }
        Ok(())
    }

    /// Lets the first `waiting` missing particles compete for the `starts` of tracks in `shot`.
    fn find(
        &mut self,
        device: &Device,
        recording: &mut Recording,
        history: &History,
        waiting: usize,
        starts: &[u32],
        shot: &Shot,
    ) -> Result<()> {
        let sources =
            tree_of(device, recording, self.missing[..waiting].iter().map(|missing| recording.place(missing.row)))?;
        let targets = tree_of(device, recording, starts.iter().map(|&row| recording.place(row)))?;
        let radius = recording.projection.radius;
        let (spacing, least) =
            (spacing_within(radius, shot.rows.len(), sources.dimension), |tree| Cloud::least_spacing(tree, radius));
        let (cloud, goals) = (
            Cloud::new(device, &sources, CIRCLE, least(&sources))?,
            Cloud::new(device, &targets, CIRCLE, least(&targets))?,
        );

        let guesses = sources
            .ids
            .to_vec()?
            .into_iter()
            .flat_map(|id| self.missing[id as usize].guesses(recording, history, shot.frame, spacing));
        let rules = Rules::decisive(6, 0.5, f32::INFINITY);
        let winners = Contest::once(device, &cloud, device.upload(&guesses.listed())?.read(), &goals, rules)?;
        let mut ledger = Ledger::new(device, waiting, starts.len())?;
        ledger.record(device, &winners, &sources, &targets)?;
        let links = ledger.finish(device)?;

        for ((&row, &source), &confidence) in starts.iter().zip(&*links.sources).zip(&*links.confidences) {
            let Some(missing) = self.missing.get_mut(source as usize) else { continue };
            let (frames, interval) =
                (shot.frame.slot - missing.last_seen.slot, shot.frame.time - missing.last_seen.time);
            if recording.distance(missing.row, row) <= self.limit * frames as f64 {
                recording.arrivals[row as usize] =
                    Arrival { from: std::mem::replace(&mut missing.row, NOBODY), confidence, interval };
            }
        }
        self.missing.retain(|missing| missing.row != NOBODY);
        Ok(())
    }
}

impl Missing<'_> {
    fn guesses(&self, recording: &Recording, history: &History, frame: &Frame, spacing: f64) -> [Guess; 2] {
        let (frames, interval) = ((frame.slot - self.last_seen.slot) as f64, frame.time - self.last_seen.time);
        let guess = |step: [f64; 3], sigma: f64, share| {
            let sigma = sigma.max(0.002 * spacing).min(1e15) as f32;
            Guess { step: step.map(|length| length.clamp(-1e15, 1e15) as f32), sigma, share, leverage: 1.0 }
        };
        let own = match recording.velocity(self.row).filter(|_| history.is_steady()) {
            Some(velocity) => {
                let swerve = history.swerve().unwrap_or(0.25 * length(velocity)).max(0.05 * length(velocity));
                guess(times(velocity, interval), 0.7 * swerve * interval * frames.sqrt(), 1.0)
            }
            None => {
                let wander = history
                    .speed()
                    .map(|speed| speed * interval / if history.is_steady() { 1.0 } else { frames.sqrt() });
                guess([0.0; 3], wander.unwrap_or(0.3 * spacing), 0.2)
            }
        };
        let by_flow =
            |(place, variance): ([f64; 3], f64)| guess(minus(place, recording.place(self.row)), variance.sqrt(), 10.0);
        [own, self.carried.map(by_flow).unwrap_or_default()]
    }
}

fn tree_of(device: &Device, recording: &Recording, places: impl Iterator<Item = [f64; 3]>) -> Result<Tree> {
    let dimension = recording.projection.dimension;
    let coordinates = places.flat_map(|place| place.into_iter().take(dimension)).listed();
    Tree::new(device, &device.upload(&coordinates)?, dimension)
}
