//! Serial cancellation, on one list of arcs that is searched anew for every step.

use super::Cells;
use crate::case::ArcMap;

/// Returns the cells that went.
pub fn cancel(complex: &Cells, arcs: &mut ArcMap, threshold: i32) -> Vec<usize> {
    let values: Vec<i32> = (0..complex.count()).map(|cell| complex.height(cell).0).collect();
    let mut cancelled = Vec::new();
    loop {
        let single = arcs
            .iter()
            .filter(|(_, arc)| arc.0 == 1)
            .map(|(&(lower, upper), _)| ((values[upper] - values[lower]).abs(), lower, upper));
        let Some((_, lower, upper)) = single.min().filter(|arc| arc.0 <= threshold) else { return cancelled };
        let old = arcs.clone();
        for (&(_, source), first) in old.iter().filter(|(ends, _)| ends.0 == lower) {
            for (&(target, _), last) in old.iter().filter(|(ends, _)| ends.1 == upper) {
                let arc = arcs.entry((target, source)).or_default();
                *arc = (arc.0.saturating_add(first.0.saturating_mul(last.0)), arc.1 ^ (first.1 && last.1));
            }
        }
        arcs.retain(|ends, _| [ends.0, ends.1].iter().all(|end| ![lower, upper].contains(end)));
        cancelled.extend([lower, upper]);
    }
}
