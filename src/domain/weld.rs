//! Joining the pieces of a mesh at the points that they share.

use rustc_hash::FxHashMap;

use super::MeshCells;
use crate::device::lists::*;

/// One piece of a mesh.
pub(crate) struct Patch<'a> {
    pub points: &'a [[f64; 3]],
    /// What all pieces call each point, or empty.
    pub ids: &'a [i64],
    /// For each point, or empty: not 0 if it is there for ghost cells alone.
    pub ghosts: &'a [u8],
    pub cells: MeshCells<'a>,
}

impl Patch<'_> {
    pub fn is_ghost(&self, point: usize) -> bool {
        self.ghosts.get(point).is_some_and(|&flag| flag != 0)
    }
}

/// For each patch, the place of each of its points in the whole mesh; and how many that has.
///
/// Points with one id are one, in the order of the ids. If a patch has no ids, a point is joined to one of an earlier
/// patch in the same place, give or take the rounding of floats. Two of one patch are then not joined to each other,
/// unless one is a ghost.
pub(crate) fn weld(patches: &[Patch]) -> (Vec<Vec<u32>>, usize) {
    if patches.len() > 1 && patches.iter().all(|patch| patch.ids.len() == patch.points.len()) {
        let mut all = patches.iter().flat_map(|patch| patch.ids).copied().listed();
        all.sort_unstable();
        all.dedup();
        let place = |id: &i64| all.partition_point(|other| other < id) as u32;
        return (patches.iter().map(|patch| patch.ids.iter().map(place).listed()).listed(), all.len());
    }

    let (reach, mut count) = (tolerance(patches), 0);
    let bin = |point: [f64; 3]| point.map(|x| (x / (2.0 * reach)).floor() as i64);
    let mut earlier = FxHashMap::<[i64; 3], ([f64; 3], u32)>::default();
    let mut places = patches.iter().map(|patch| filled(0, patch.points.len())).listed();
    for takes_ghosts in [false, true] {
        for (patch, places) in patches.iter().zip(&mut places) {
            let taken =
                || (0..patch.points.len()).filter(|&n| takes_ghosts == (patches.len() > 1 && patch.is_ghost(n)));
            for (n, point) in taken().map(|n| (n, patch.points[n])) {
                let corner = |side: usize| [0, 1, 2].map(|axis| point[axis] + [-reach, reach][side >> axis & 1]);
                let mut near = (0..8).take(8 * earlier.len()).filter_map(|side| earlier.get(&bin(corner(side))));
                let twin = near.find(|(other, _)| distance(point, *other) <= reach);
                places[n] = twin.map_or(count, |&(_, place)| place);
                count += u32::from(twin.is_none());
            }
            for n in taken().take_while(|_| patches.len() > 1) {
                earlier.room_for(1).entry(bin(patch.points[n])).or_insert((patch.points[n], places[n]));
            }
        }
    }
    (places, count as usize)
}

/// Along the axis where it is greatest.
fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]).abs()).fold(0.0, f64::max)
}

/// A few roundings of a float, but far less than any edge.
fn tolerance(patches: &[Patch]) -> f64 {
    let all = patches.iter().flat_map(|patch| patch.points.as_flattened());
    let size = all.filter(|x| x.is_finite()).fold(1e-280, |size: f64, x| size.max(x.abs()));
    let edges = patches.iter().flat_map(|Patch { points, cells, .. }| {
        let length = |ends: &[i64]| Some(distance(*points.get(ends[0] as usize)?, *points.get(ends[1] as usize)?));
        cells.connectivity.windows(2).filter_map(length)
    });
    (edges.filter(|&length| length > 0.0).fold(f64::MAX, f64::min) / 16.0).clamp(1e-14 * size, 1e-6 * size)
}
