//! What the user should hear of.

use rustc_hash::FxHashSet;

use super::recording::Shot;
use super::{Pairing, Timeline};
use crate::device::lists::*;

#[derive(Default)]
pub(super) struct Notes {
    pub usable: usize,
    /// The slots of those that are not empty. Each kind of particle goes through them again.
    pub frames: FxHashSet<i64>,
    /// The later slot of each.
    pairs: FxHashSet<i64>,
    pub iterations: usize,
    poor_pairs: FxHashSet<i64>,
    first_poor_pair: Option<String>,
}

impl Notes {
    pub fn add_pair(&mut self, [from, to]: [&Shot; 2], links: usize, iterations: usize) {
        self.pairs.room_for(1).insert(to.frame.slot);
        self.iterations = self.iterations.max(iterations);
        let possible = from.rows.len().min(to.rows.len());
        if possible >= 3 && 10 * links < possible {
            self.poor_pairs.room_for(1).insert(to.frame.slot);
            let (a, b) = (from.frame.number, to.frame.number);
            self.first_poor_pair.get_or_insert_with(|| {
                format!("frames {a} and {b} look unrelated: {links} of {possible} particles were linked")
            });
        }
    }

    pub fn warnings(&self, timeline: &Timeline, rows: usize, pairing: Pairing) -> Vec<String> {
        let (frames, pairs) = (self.frames.len(), self.pairs.len());
        let more = match self.poor_pairs.len() {
            0 | 1 => String::new(),
            count => format!("; {count} of the {pairs} pairs of frames are like that"),
        };
        let unusable = rows - self.usable;
        let warnings = [
            (unusable > 0).then(|| format!("{unusable} of {rows} detections have a coordinate or frame that is not a finite number, and were left unlinked")),
            timeline.has_false_times.then(|| "the time column holds no numbers, or does not give each frame one time in order, so frame numbers were used".into()),
            (self.usable == 0).then(|| "there are no particles to track".into()),
            (self.usable > 0 && pairs == 0).then(|| "no two frames with particles are adjacent, so nothing was linked; a maximum gap bridges empty frames".into()),
            (pairing == Pairing::FramePairs && pairs > 0 && frames > 2 * pairs)
                .then(|| format!("{} of {frames} frames have no partner; pairs count from the first frame", frames - 2 * pairs)),
            self.first_poor_pair.as_ref().map(|first| format!("{first}{more}")),
        ];
        warnings.into_iter().flatten().collect()
    }
}
