//! Detection in the frames of a recording, which arrive one by one.
//!
//! They pass through a window of three blocks. The middle block is searched, with the background of the whole window.
//! The first window that shows particles settles their shade and size for the rest.

use std::collections::VecDeque;

use super::background::{Background, FEWEST_TO_JUDGE, MOST_FRAMES, Removal};
use super::blobs::Blob;
use super::frame::{CleanFrame, Kind};
use super::picture::{KeptPicture, Picture};
use super::scales::{Scale, Scales};
use super::warning::Warning;
use super::{Detection, Particles};
use crate::Result;
use crate::device::lists::*;
use crate::progress::Run;

const BLOCKS: usize = 3;
/// A window has no more pixels than this, unless three frames do.
const WINDOW_PIXELS: usize = 1 << 28;
/// Up to so many frames vote, until they have so many blobs.
const VOTE: (usize, usize) = (7, 100);
/// A vote counts if it has so many clear blobs, or so many faint ones for each frame. Noise makes a few of those.
const QUORUM: (usize, usize) = (3, 10);
/// A frame with this many times more or fewer particles than the one that settled their kind may have another.
const SURPRISE: usize = 3;
/// It has if their widths differ by more than this factor.
const OTHER_SIZE: f32 = 2.5;

/// The kind of the particles, and how many the frame had that showed it.
type Settled = (Kind, usize);

/// What has come of a window.
#[derive(Default)]
pub(crate) struct Batch {
    found: Vec<(usize, Particles)>,
    settled: Option<Settled>,
    is_background_out: bool,
    /// Whether the background was left in, because nothing else was there.
    is_all_still: bool,
}

pub(crate) struct Series {
    settings: Detection,
    removal: Removal,
    /// With their numbers.
    window: VecDeque<(usize, KeptPicture)>,
    /// The frames in a block, and how many at the window's end are still to be searched.
    block: usize,
    waiting: usize,
    settled: Option<Settled>,
    /// Whether particles have been found with the background out.
    has_moved: bool,
    found: Vec<(usize, Particles)>,
    /// Whether everything has stood still in each window so far. That was dirt if something moves later.
    is_provisional: bool,
}

impl Series {
    pub fn new(settings: Detection, removal: Removal) -> Self {
        let (window, block, waiting, settled, has_moved, found) = Default::default();
        Self { settings, removal, window, block, waiting, settled, has_moved, found, is_provisional: true }
    }

    /// All have one size. Returns whether a search is due.
    pub fn push(&mut self, number: usize, picture: KeptPicture) -> bool {
        self.block = (WINDOW_PIXELS / picture.view().grid.vertices()).clamp(BLOCKS, MOST_FRAMES) / BLOCKS;
        if self.removal == Removal::Auto && BLOCKS * self.block < FEWEST_TO_JUDGE {
            self.removal = Removal::Off;
        }
        if self.window.len() == BLOCKS * self.block {
            self.window.drain(..self.block);
        }
        self.window.push_back((number, picture));
        self.waiting += 1;
        self.window.len() == BLOCKS * self.block
    }

    /// The frames that wait, but for the last block unless the recording `has_ended`. `is_wanted` is asked before each.
    pub fn search(&self, run: &mut Run, has_ended: bool, is_wanted: &dyn Fn(usize) -> bool) -> Result<Batch> {
        let pictures = Vec::from_iter(self.window.iter().map(|(_, picture)| picture.view()));
        if pictures.is_empty() {
            return Ok(Batch::default());
        }
        let due = pictures.len() - self.waiting..pictures.len() - if has_ended { 0 } else { self.block };
        let shade = self.settings.shade.or(self.settled.filter(|_| self.has_moved).map(|it| it.0.shade));
        let mut background = run.stage("background", 0.0, |run| Background::of(run, &pictures, self.removal, shade))?;

        let (mut lead, mut is_all_still) = (None, false);
        if background.is_some() && !self.has_moved {
            if background.as_ref().is_some_and(|it| it.is_passed) {
                lead = self.settle(run, &pictures, background.as_ref())?;
            }
            is_all_still = lead.is_none() && self.removal == Removal::Auto;
            background.take_if(|_| is_all_still);
        }
        if background.is_none() && self.settled.is_none() {
            lead = self.settle(run, &pictures, None)?;
        }
        // What a part of the recording has settled holds, unless that was all dirt.
        let earlier = self.settled.filter(|_| !self.is_provisional || lead.is_none());
        let settled = earlier.or(lead.as_ref().map(|(_, found, kind)| (*kind, found.positions.len())));
        let is_background_out = background.is_some() && (self.has_moved || lead.is_some());

        let mut found = Vec::new();
        for place in due.filter(|&place| is_wanted(self.window[place].0)) {
            let particles = match lead.take_if(|lead| lead.0 == place && earlier.is_none()) {
                Some((_, particles, _)) => particles,
                None => self.search_frame(run, &pictures[place], background.as_ref(), settled)?,
            };
            found.push((self.window[place].0, particles));
        }
        Ok(Batch { found, settled, is_background_out, is_all_still })
    }

    pub fn accept(&mut self, batch: Batch) {
        if batch.is_background_out && self.is_provisional {
            self.found.clear();
        }
        (self.settled, self.waiting) = (batch.settled, self.block);
        self.has_moved |= batch.is_background_out;
        self.found.add_all(batch.found);
        self.is_provisional &= batch.is_all_still;
    }

    /// The particles of the frames that were wanted, with their numbers; and whether a background was taken out.
    pub fn finish(self) -> (Vec<(usize, Particles)>, bool) {
        (self.found, self.has_moved)
    }

    /// Lets some frames vote, and measures the particles in the one that has most. Returns its place too.
    fn settle(
        &self,
        run: &mut Run,
        pictures: &[Picture],
        background: Option<&Background>,
    ) -> Result<Option<(usize, Particles, Kind)>> {
        let (mut blobs, mut voters, mut scale) = (Vec::new(), Vec::new(), None);
        for place in (0..pictures.len()).step_by(pictures.len().div_ceil(VOTE.0)) {
            let Some(frame) = CleanFrame::new(run, &pictures[place], &self.settings, background)? else { continue };
            let first = blobs.len();
            blobs.add_all(frame.blobs(run)?.list);
            voters.push((place, first..blobs.len()));
            scale = self.vote(&pictures[place], &blobs, voters.len())?;
            if scale.is_some_and(|scale| scale.surplus >= VOTE.1) {
                break;
            }
        }
        let Some(scale) = scale else { return Ok(None) };
        let held = |own: &[Blob]| own.iter().filter(|blob| scale.holds(blob)).count();
        let place = voters.into_iter().rev().max_by_key(|(_, own)| held(&blobs[own.clone()])).map_or(0, |it| it.0);
        let Some(frame) = CleanFrame::new(run, &pictures[place], &self.settings, background)? else { return Ok(None) };
        let (particles, kind) = frame.search(run, Some((scale.shade, scale.width)))?;
        Ok((!particles.positions.is_empty()).then_some((place, particles, kind)))
    }

    /// The scale that the blobs of so many frames like `picture` choose, if they are enough.
    fn vote(&self, picture: &Picture, blobs: &[Blob], frames: usize) -> Result<Option<Scale>> {
        let scales = Scales::new(blobs, picture.grid.dimension());
        let shade = self.settings.shade.unwrap_or_else(|| scales.shade());
        let given = self.settings.widths(picture)?;
        let scale = given.map_or_else(|| scales.finest(shade), |widths| scales.around(widths[0], shade));
        let clear = blobs.iter().filter(|blob| blob.is_clear && scale.holds(blob)).count();
        Ok((clear >= QUORUM.0 || scale.surplus >= QUORUM.1 * frames).then_some(scale))
    }

    fn search_frame(
        &self,
        run: &mut Run,
        picture: &Picture,
        background: Option<&Background>,
        settled: Option<Settled>,
    ) -> Result<Particles> {
        let Some(frame) = CleanFrame::new(run, picture, &self.settings, background)? else {
            return Particles::none(&self.settings);
        };
        let Some((kind, usual)) = settled else { return Ok(frame.search(run, None)?.0) };
        let mut particles = frame.search_for(run, &kind)?;
        let count = particles.positions.len();
        if SURPRISE * count.min(usual) < count.max(usual)
            && let Some(frame) = CleanFrame::new(run, picture, &self.settings, background)?
            && let Some(own) = self.vote(picture, &frame.blobs(run)?.list, 1)?
            && (own.shade != kind.shade || own.width.max(kind.width) > OTHER_SIZE * own.width.min(kind.width))
        {
            particles.warnings = vec![Warning::OtherParticles];
        }
        Ok(particles)
    }
}
