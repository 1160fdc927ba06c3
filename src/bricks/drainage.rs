//! Joining the bricks' paths to extrema. A path that leaves one brick by an exit goes on in another from an entry.

use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::kernels::ImagePoint;
use super::layout::Layout;
use super::site::Report;
use crate::device::lists::*;
use crate::domain::Grid;
use crate::error::fits_index;
use crate::progress::CancellationToken;
use crate::{Error, Result};

/// For each exit of each brick: the brick that owns it, and which of that one's entries it is.
pub(super) struct Crossings(Vec<Vec<[u32; 2]>>);

impl Crossings {
    pub fn new(layout: &Layout) -> Result<Self> {
        let bricks = layout.joined();
        let entries: Vec<_> = bricks.par_iter().map(|brick| brick.window.entries()).collect();
        let of_bricks = bricks.par_iter().map(|brick| {
            let crossing = |exit: u64| {
                let vertex = brick.window.outward(exit);
                let &owner = brick.neighbours.iter().find(|&&other| bricks[other].window.owns(vertex))?;
                Some([owner as u32, entries[owner].binary_search(&bricks[owner].window.inward(vertex)).ok()? as u32])
            };
            brick.window.exits().par_iter().copied().map(crossing).listed().into_iter().all_listed()
        });
        of_bricks.collect::<Option<_>>().map(Self).ok_or_else(|| Error::Internal("an exit leads into no brick".into()))
    }
}

/// As in `kernels/morse/extrema.h`: a label below -1 points at another. This also turns a pointer back.
fn pointer(place: i32) -> i32 {
    -2 - place
}

/// The label at the end of a chain of pointers, which those on the way get too.
fn settled(labels: &[AtomicI32], mut start: i32) -> i32 {
    let mut label = start;
    while label < -1 {
        label = labels[pointer(label) as usize].load(Relaxed);
    }
    while start < -1 {
        let visited = &labels[pointer(start) as usize];
        start = visited.load(Relaxed);
        if start < -1 {
            visited.store(label, Relaxed);
        }
    }
    label
}

/// The fewest items that are worth a thread.
const GRAIN: usize = 8192;

/// The extrema of one kind in the whole image, and the saddles between them, both by cell id. Labels are ranks of
/// extrema, or -1.
#[derive(Default)]
pub(super) struct Drainage {
    pub extrema: Vec<ImagePoint>,
    pub saddles: Vec<ImagePoint>,
    pub sides: Vec<[i32; 2]>,
    pub basins: Basins,
    /// For each brick, its entries that lie on a path from a saddle.
    pub used_entries: Vec<Vec<u32>>,
}

#[derive(Default)]
pub(super) struct Basins {
    /// For each brick, the label of each terminal.
    pub labels: Vec<Vec<i32>>,
    /// How many vertices have each label.
    pub sizes: Vec<u64>,
}

impl Drainage {
    pub fn join(
        grid: Grid,
        layout: &Layout,
        crossings: &Crossings,
        reports: &[Report],
        token: &CancellationToken,
    ) -> Result<Self> {
        let id = |point: &ImagePoint| grid.id_of(point.cell);
        let owns = |brick: usize, point: &ImagePoint| layout.bricks[brick].window.owns(point.cell / 8);
        let owned = reports.par_iter().enumerate();
        let owned = owned.flat_map_iter(|(n, report)| report.extrema.iter().filter(move |it| owns(n, it)));
        let mut extrema = owned.copied().listed();
        sort_by_key(&mut extrema, id, token)?;
        let ids: Vec<u64> = extrema.par_iter().map(id).listed();

        let mut starts = vec![0];
        reports.iter().for_each(|report| starts.push(starts[starts.len() - 1] + report.sizes.len()));
        fits_index(starts[reports.len()] as u64, "points on the faces of bricks")?;
        let terminal = |brick: usize, label: i32| if label < 0 { -1 } else { pointer(starts[brick] as i32 + label) };
        let mut labels = with_room(starts[reports.len()]);
        for (brick, report) in reports.iter().enumerate() {
            let rank = |point: &ImagePoint| ids.binary_search(&id(point)).map_or(-1, |rank| rank as i32);
            let onward =
                |&[owner, entry]: &[u32; 2]| terminal(owner as usize, reports[owner as usize].entries[entry as usize]);
            token.check()?;
            let own = report.extrema.par_iter().map(rank).chain(crossings.0[brick].par_iter().map(onward));
            labels.par_extend(own.map(AtomicI32::new));
        }
        let mut saddles = with_room(reports.iter().map(|report| report.saddles.len()).sum());
        for (brick, report) in reports.iter().enumerate() {
            let sides = report.sides.as_chunks().0.par_iter();
            let sides = sides.map(|sides: &[i32; 2]| sides.map(|side| terminal(brick, side)));
            saddles.par_extend(report.saddles.par_iter().copied().zip(sides));
        }
        // Several passes may be at one vertex, and keep their order.
        sort_by_key(&mut saddles, |(saddle, _)| id(saddle), token)?;

        let is_used = (0..labels.len()).map(|_| AtomicBool::new(false)).listed();
        saddles.par_iter().with_min_len(GRAIN).flat_map_iter(|(_, sides)| *sides).try_for_each(|mut label| {
            while label < -1 && !is_used[pointer(label) as usize].load(Relaxed) {
                is_used[pointer(label) as usize].store(true, Relaxed);
                label = labels[pointer(label) as usize].load(Relaxed);
            }
            token.check()
        })?;
        let mut used_entries = filled(Vec::new(), reports.len());
        for (brick, report) in reports.iter().enumerate() {
            let exits = crossings.0[brick].iter().zip(&is_used[starts[brick] + report.extrema.len()..]);
            let used = exits.filter(|(_, is_used)| is_used.load(Relaxed));
            used.for_each(|(&[owner, entry], _)| used_entries[owner as usize].add(entry));
        }

        let sides = saddles.par_iter().map(|(_, sides)| sides.map(|side| settled(&labels, side))).listed();
        let saddles = saddles.par_iter().map(|&(saddle, _)| saddle).listed();
        let sizes = (0..extrema.len()).map(|_| AtomicU64::new(0)).listed();
        let of_brick = |(brick, report): (usize, &Report)| {
            let settle = |(own, &size): (usize, &i32)| {
                let label = settled(&labels, terminal(brick, own as i32));
                if label >= 0 && size > 0 {
                    sizes[label as usize].fetch_add(size as u64, Relaxed);
                }
                label
            };
            report.sizes.par_iter().enumerate().with_min_len(GRAIN).map(settle).listed()
        };
        let labels = reports.par_iter().enumerate().map(of_brick).listed();
        let sizes = sizes.into_iter().map(AtomicU64::into_inner).listed();
        Ok(Self { extrema, saddles, sides, basins: Basins { labels, sizes }, used_entries })
    }
}

/// The new label for an old one.
pub(super) fn relabelled(new_label_of: &[i32], label: i32) -> i32 {
    if label < 0 { label } else { new_label_of[label as usize] }
}

impl Basins {
    pub fn copied(&self) -> Self {
        Self { labels: self.labels.iter().map(|labels| labels.copy()).collect(), sizes: self.sizes.copy() }
    }

    /// The same basins, merged into `count`.
    pub fn relabelled(&self, new_label_of: &[i32], count: usize) -> Self {
        let mut sizes = filled(0, count);
        let kept = new_label_of.iter().zip(&self.sizes).filter(|(label, _)| **label >= 0);
        kept.for_each(|(&label, size)| sizes[label as usize] += size);
        let of_brick = |labels: &Vec<i32>| labels.iter().map(|&label| relabelled(new_label_of, label)).listed();
        Self { labels: self.labels.par_iter().map(of_brick).collect(), sizes }
    }
}
