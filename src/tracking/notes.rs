//! What the user should hear of.

use super::recording::Shot;
use super::{Pairing, Timeline};

#[derive(Default)]
pub(super) struct Notes {
    pub usable: usize,
    /// Those that are not empty.
    pub frames: usize,
    pairs: usize,
    pub iterations: usize,
    poor_pairs: usize,
    first_poor_pair: Option<String>,
}

impl Notes {
    pub fn add_pair(&mut self, [from, to]: [&Shot; 2], links: usize, iterations: usize) {
        (self.pairs, self.iterations) = (self.pairs + 1, self.iterations.max(iterations));
        let possible = from.rows.len().min(to.rows.len());
        if possible >= 3 && 10 * links < possible {
            self.poor_pairs += 1;
            let (a, b) = (from.frame.number, to.frame.number);
            self.first_poor_pair.get_or_insert_with(|| {
                format!("frames {a} and {b} look unrelated: {links} of {possible} particles were linked")
            });
        }
    }

    pub fn warnings(&self, timeline: &Timeline, rows: usize, pairing: Pairing) -> Vec<String> {
        let more = match self.poor_pairs {
            0 | 1 => String::new(),
            count => format!("; {count} of the {} pairs of frames are like that", self.pairs),
        };
        let unusable = rows - self.usable;
        let warnings = [
            (unusable > 0).then(|| format!("{unusable} of {rows} detections have a coordinate or frame that is not a finite number, and were left unlinked")),
            timeline.has_false_times.then(|| "the time column does not give each frame one time, in order, so frame numbers were used".into()),
            (self.usable == 0).then(|| "there are no particles to track".into()),
            (self.usable > 0 && self.pairs == 0).then(|| "no two frames with particles are adjacent, so nothing was linked; a maximum gap bridges empty frames".into()),
            (pairing == Pairing::FramePairs && self.pairs > 0 && self.frames > 2 * self.pairs)
                .then(|| format!("{} of {} frames have no partner; pairs count from the first frame", self.frames - 2 * self.pairs, self.frames)),
            self.first_poor_pair.as_ref().map(|first| format!("{first}{more}")),
        ];
        warnings.into_iter().flatten().collect()
    }
}
