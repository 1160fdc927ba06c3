//! Which regions join: by persistence, by markers or by size. Each is Kruskal's algorithm over the rising passes.

use super::contacts::Pass;
use crate::Result;
use crate::device::lists::*;
use crate::device::{DisjointSets, look_up};
use crate::domain::Gap;

/// So many passes are taken before the monitor is asked again.
const PASSES_AT_ONCE: usize = 1 << 16;

/// A basin, or several that have joined.
#[derive(Clone, Copy)]
pub(super) struct Region {
    /// Those of its bottom. An empty region's vertex is all ones.
    pub level: u64,
    pub vertex: u64,
    /// The key of its marker.
    pub marker: Option<u64>,
}

impl Region {
    /// The lesser is the elder.
    fn age(&self) -> (u64, u64) {
        (self.level, self.vertex)
    }
}

/// Disjoint sets of regions.
pub(super) struct Groups(DisjointSets);

impl Groups {
    /// Shows `decide` each pass between two groups, by its number, and their roots. It returns the root that stays, if
    /// they are to join.
    fn flood(
        count: usize,
        passes: &[Pass],
        mut decide: impl FnMut(usize, [usize; 2]) -> Option<usize>,
    ) -> Result<Self> {
        let mut groups = DisjointSets::new(count);
        for (number, pass) in passes.iter().enumerate() {
            let roots = pass.sides.map(|side| groups.root(side as usize));
            if let Some(root) = (roots[0] != roots[1]).then(|| decide(number, roots)).flatten() {
                groups.hang(roots[0] + roots[1] - root, root);
            }
            if number % PASSES_AT_ONCE == 0 {
                look_up()?;
            }
        }
        Ok(Self(groups))
    }

    /// That of each member.
    pub fn roots(mut self) -> Vec<i32> {
        (0..self.0.len()).map(|member| self.0.root(member) as i32).listed()
    }

    /// A region for each group whose root `stays`, in the order of the roots; and the new label of each old one.
    pub fn joined(mut self, regions: &[Region], stays: impl Fn(&Region) -> bool) -> (Vec<Region>, Vec<i32>) {
        let (mut joined, mut labels) = (Vec::new(), filled(-1, regions.len()));
        for (old, region) in regions.iter().enumerate().filter(|&(old, it)| self.0.is_root(old) && stays(it)) {
            labels[old] = joined.len() as i32;
            joined.add(*region);
        }
        for (old, region) in regions.iter().enumerate() {
            labels[old] = labels[self.0.root(old)];
            if let Some(whole) = joined.get_mut(labels[old] as usize).filter(|whole| region.age() < whole.age()) {
                (whole.level, whole.vertex) = region.age();
            }
        }
        (joined, labels)
    }
}

fn elder_of(regions: &[Region], [first, second]: [usize; 2]) -> usize {
    if regions[first].age() < regions[second].age() { first } else { second }
}

/// Where a region, with all that has joined it, joins an older one.
#[derive(Clone, Copy)]
pub(super) struct Death {
    pub region: usize,
    pub elder: usize,
    pub pass: usize,
}

/// By the elder rule, in the order of the passes.
pub(super) fn deaths(regions: &[Region], passes: &[Pass]) -> Result<Vec<Death>> {
    let mut deaths = with_room(regions.len());
    Groups::flood(regions.len(), passes, |pass, roots| {
        let elder = elder_of(regions, roots);
        deaths.push(Death { region: roots[0] + roots[1] - elder, elder, pass });
        Some(elder)
    })?;
    Ok(deaths)
}

/// How far to simplify.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    UpTo(Gap),
    Keep(usize),
}

/// A basin that goes joins its neighbour across its pass, which need not be its elder. `gap` is that between two levels.
pub(super) fn by_persistence(
    basins: &[Region],
    passes: &[Pass],
    goal: Goal,
    gap: impl Fn(u64, u64) -> Gap,
) -> Result<Groups> {
    // Of two with one persistence, the younger goes first.
    let rank = |death: &Death| {
        let basin = &basins[death.region];
        (gap(basin.level, passes[death.pass].level), std::cmp::Reverse(basin.age()))
    };
    let mut deaths = deaths(basins, passes)?;
    match goal {
        Goal::UpTo(threshold) => deaths.retain(|death| rank(death).0 <= threshold),
        Goal::Keep(count) => {
            let parts_of_plateaus = deaths.iter().filter(|death| rank(death).0 == 0).count();
            let going = basins.len().saturating_sub(count).max(parts_of_plateaus);
            if going < deaths.len() {
                deaths.select_nth_unstable_by_key(going, rank);
                deaths.truncate(going);
            }
        }
    }
    let cancelled = deaths.iter().map(|death| passes[death.pass]).listed();
    Groups::flood(basins.len(), &cancelled, |_, roots| Some(elder_of(basins, roots)))
}

/// All join but those that both are anchored, which the first so many are. This is the minimum spanning forest.
pub(super) fn by_anchors(count: usize, anchored: usize, passes: &[Pass]) -> Result<Groups> {
    Groups::flood(count, passes, |_, [first, second]| (first.max(second) >= anchored).then_some(first.min(second)))
}

/// A group whose volume is below the `least` joins across the first pass that it has.
pub(super) fn by_volume(regions: &[Region], passes: &[Pass], mut volumes: Vec<f64>, least: f64) -> Result<Groups> {
    Groups::flood(regions.len(), passes, |_, roots| {
        let [first, second] = roots.map(|root| volumes[root]);
        let larger = roots[usize::from(first < second)];
        let root = if regions[larger].marker.is_some() { larger } else { elder_of(regions, roots) };
        (first.min(second) < least).then_some(root).inspect(|&root| volumes[root] = first + second)
    })
}
