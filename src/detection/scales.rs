//! Choosing the particles' shade and size by a vote of the blobs.
//!
//! Noise and the artefacts of compression make bright and dark blobs alike, so only the surplus of one shade counts. No
//! blob's vote passes a limit, so a few very bright ones cannot outvote many faint ones.

use std::cell::OnceCell;
use std::cmp::Reverse;

use super::Shade;
use super::blobs::{BANDS, Blob, width_of};
use super::statistics::median;
use crate::device::lists::*;

/// A blob has a vote for each standard deviation of its pixels' noise that it is high, up to this.
const MOST_VOTES: f32 = 20.0;
/// A blob of the other shade cancels one of ours if it has this share of its height. Below 1, so that chance leaves no
/// surplus in noise.
const CANCELLING_SHARE: f32 = 0.8;
/// Particles are bright unless dark ones have this many times the votes.
const DARK_MARGIN: f32 = 1.5;
/// Populations lie this many bands apart, a factor of 2.8. Closer sizes are fitted as one.
const BANDS_APART: usize = 3;
/// A finer population than the leading one has at least so many blobs, and this share of the leading one's.
const LEAST_FINER: (usize, f32) = (8, 0.5);
/// Among those, a blob of the other shade cancels this many. Compression puts fine blobs of both round wide particles.
const FINER_PENALTY: usize = 4;
/// Blobs are taken for streaks if the median one has this anisotropy. The pixels give round ones up to 0.3.
const STREAK_ANISOTROPY: f32 = 0.4;
/// The other shade is worth a warning if it has so many clear blobs, and this share of ours.
const LEAST_OTHERS: (usize, f32) = (5, 0.5);
/// The band and the width, in pixels, that are sought in an image in which nothing stands out.
const COMMON: (usize, f32) = (3, 1.5);

/// The blobs of one shade in three adjacent bands, above some height.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    pub shade: Shade,
    middle: usize,
    /// The least height, in standard deviations of the noise.
    level: f32,
    /// That of the median blob.
    band: usize,
    pub width: f32,
    /// How many they are, less those that the other shade cancels.
    pub surplus: usize,
    pub votes: f32,
}

impl Scale {
    /// The widest of its bands.
    pub fn last_band(&self) -> usize {
        self.band + 1
    }

    fn none(shade: Shade) -> Self {
        Self { shade, middle: 0, level: f32::INFINITY, band: COMMON.0, width: COMMON.1, surplus: 0, votes: 0.0 }
    }

    pub fn holds(&self, blob: &Blob) -> bool {
        blob.band.abs_diff(self.middle) <= 1 && score(blob, self.shade) >= self.level
    }
}

fn score(blob: &Blob, shade: Shade) -> f32 {
    shade.sign() * blob.height / blob.noise
}

pub(super) struct Scales<'a> {
    blobs: &'a [Blob],
    dimension: usize,
    /// For the bright ones and the dark ones: those in each band or next to it, from the highest down.
    voters: [[Vec<Voter>; BANDS]; 2],
    leading: [OnceCell<Scale>; 2],
}

#[derive(Clone, Copy)]
struct Voter {
    score: f32,
    band: u8,
    is_clear: bool,
}

impl<'a> Scales<'a> {
    pub fn new(blobs: &'a [Blob], dimension: usize) -> Self {
        let voters = [Shade::Bright, Shade::Dark].map(|shade| {
            let voter =
                |blob: &Blob| Voter { score: score(blob, shade), band: blob.band as u8, is_clear: blob.is_clear };
            let mut voters = blobs.iter().map(voter).filter(|voter| voter.score > 0.0).listed();
            voters.sort_unstable_by_key(|voter| Reverse(voter.score.to_bits()));
            let mut near: [Vec<Voter>; BANDS] = Default::default();
            for voter in voters {
                let band = usize::from(voter.band);
                near[band.saturating_sub(1)..BANDS.min(band + 2)].iter_mut().for_each(|list| list.add(voter));
            }
            near
        });
        Self { blobs, dimension, voters, leading: Default::default() }
    }

    pub fn shade(&self) -> Shade {
        let [bright, dark] = [Shade::Bright, Shade::Dark].map(|shade| self.leading(shade).votes);
        if dark > DARK_MARGIN * bright { Shade::Dark } else { Shade::Bright }
    }

    /// Whether the other shade has about as many clear blobs of this scale.
    pub fn has_both_shades(&self, scale: &Scale) -> bool {
        let near = self.blobs.iter().filter(|blob| blob.band.abs_diff(scale.band) <= 1);
        let clear = near.filter(|blob| blob.is_clear);
        let theirs = clear.clone().filter(|blob| score(blob, scale.shade) < 0.0).count();
        let ours = clear.count() - theirs;
        theirs >= LEAST_OTHERS.0 && theirs as f32 >= LEAST_OTHERS.1 * ours as f32
    }

    /// The scale with most votes.
    pub fn leading(&self, shade: Shade) -> Scale {
        *self.leading[usize::from(shade == Shade::Dark)].get_or_init(|| self.best_below(BANDS, shade, 1))
    }

    /// The scale to begin with: the leading one, or that of many finer particles beside it.
    pub fn finest(&self, shade: Shade) -> Scale {
        let leading = self.leading(shade);
        let finer = self.best_below((leading.band + 1).saturating_sub(BANDS_APART), shade, FINER_PENALTY);
        let are_many = finer.surplus >= LEAST_FINER.0 && finer.surplus as f32 >= LEAST_FINER.1 * leading.surplus as f32;
        // The search for long streaks finds short ones too, but a finer one would break the long ones up.
        let anisotropy = median(self.blobs.iter().filter(|blob| leading.holds(blob)).map(|blob| blob.anisotropy));
        let are_streaks = anisotropy > STREAK_ANISOTROPY && finer.surplus < leading.surplus;
        if are_many && !are_streaks { finer } else { leading }
    }

    /// The scale of particles that are known to have this width.
    pub fn around(&self, width: f32, shade: Shade) -> Scale {
        let remoteness = |&band: &usize| (width_of(band, self.dimension) / width).ln().abs();
        self.tally(shade, (0..BANDS).min_by(|a, b| remoteness(a).total_cmp(&remoteness(b))).unwrap_or(0), 1)
    }

    fn best_below(&self, end: usize, shade: Shade, penalty: usize) -> Scale {
        let scales = (0..end).map(|band| self.tally(shade, band, penalty)).filter(|scale| scale.band < end);
        scales.fold(Scale::none(shade), |best, scale| if scale.votes > best.votes { scale } else { best })
    }

    /// Takes the level at which the blobs have most votes. One of the other shade, unless it is a clear particle
    /// itself, cancels `penalty` of them.
    fn tally(&self, shade: Shade, middle: usize, penalty: usize) -> Scale {
        let near = |side: bool| self.voters[usize::from(side)][middle].iter();
        let (ours, theirs) = (near(shade == Shade::Dark), near(shade == Shade::Bright));
        let (mut theirs, mut cancelling) = (theirs.filter(|voter| !voter.is_clear).peekable(), 0);
        let (mut sum, mut best) = (0.0, Scale::none(shade));
        for (count, &Voter { score: level, .. }) in (1usize..).zip(ours.clone()) {
            sum += level.min(MOST_VOTES);
            while theirs.next_if(|voter| voter.score >= CANCELLING_SHARE * level).is_some() {
                cancelling += penalty;
            }
            let surplus = count.saturating_sub(cancelling);
            let votes = sum * surplus as f32 / count as f32;
            if votes > best.votes {
                best = Scale { middle, level, surplus, votes, ..best };
            }
        }
        let mut in_band = [0; BANDS];
        ours.take_while(|voter| voter.score >= best.level).for_each(|voter| in_band[usize::from(voter.band)] += 1);
        let half = in_band.iter().sum::<usize>() / 2;
        let band = (0..BANDS).find(|&band| in_band[..=band].iter().sum::<usize>() > half).unwrap_or(0);
        if best.surplus > 0 { Scale { band, width: width_of(band, self.dimension), ..best } } else { best }
    }
}
