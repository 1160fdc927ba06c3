//! The detections, frame by frame, and the links that have been made between them.

use rayon::prelude::*;

use super::Attributes;
use super::adaptive::DeviceFrame;
use super::matching::kernels::{FEATURES, SPARSE};
use super::matching::{Appearances, Links, NOBODY};
use super::space::{Projection, Tree, length, minus, sample, times};
use super::timeline::{Frame, Timeline};
use super::tracks::kernels::Arrival;
use crate::Result;
use crate::device::lists::*;
use crate::device::{Device, Pooled, prefetch};

/// The projection is fitted to at least this many frames and this many points, and to at most the third of each frame.
const FITTED: (usize, usize, usize) = (4, 4096, 2048);

/// The rows of one frame that can be tracked.
pub(super) struct FrameRows<'a> {
    pub frame: &'a Frame,
    pub rows: std::borrow::Cow<'a, [u32]>,
    /// Rows that were left out because one of those lies at the same place, each after that one. Sorted.
    pub copies: Vec<(u32, u32)>,
    uploaded: std::sync::OnceLock<DeviceFrame>,
}

impl FrameRows<'_> {
    pub fn copies_of(&self, row: u32) -> impl Iterator<Item = u32> {
        let from_first = &self.copies[self.copies.partition_point(|copy| copy.0 < row)..];
        from_first.iter().take_while(move |copy| copy.0 == row).map(|copy| copy.1)
    }
}

pub(super) struct Recording<'a> {
    /// The user's, times the `axis_scale`.
    pub positions: &'a [[f64; 3]],
    pub axis_scale: [f64; 3],
    /// Brightness and size. Each may be empty.
    pub features: [&'a [f64]; FEATURES],
    pub timeline: &'a Timeline,
    pub projection: Projection,
    /// One for each row.
    pub arrivals: Pooled<Arrival>,
}

pub(super) fn is_finite(position: &[f64; 3]) -> bool {
    position.iter().all(|value| value.is_finite())
}

impl<'a> Recording<'a> {
    pub fn new(positions: &'a [[f64; 3]], timeline: &'a Timeline, attributes: &Attributes<'a>) -> Result<Self> {
        let filled = timeline.frames.iter().filter(|frame| !frame.span.is_empty()).listed();
        let frames =
            sample(&filled, (FITTED.1 * filled.len() / timeline.rows.len().max(1)).max(FITTED.0)).map(|frame| {
                let rows = timeline.rows_of(frame);
                let points = sample(rows, FITTED.2).map(|&row| positions[row as usize]).filter(is_finite).listed();
                let share = points.len() as f64 / rows.len() as f64;
                (points, share)
            });
        let none = Arrival { from: NOBODY, confidence: 0.0, interval: 0.0 };
        let arrivals = Pooled::from_fn(positions.len(), |_| none)?;
        let (axis_scale, features) = (attributes.axis_scale, [attributes.brightness, attributes.sizes]);
        Ok(Self { positions, axis_scale, features, timeline, projection: Projection::fit(&frames.listed()), arrivals })
    }

    pub fn rows_of(&self, device: &Device, frame: &'a Frame) -> Result<FrameRows<'a>> {
        let (rows, is_usable) = (self.timeline.rows_of(frame), |row: &u32| is_finite(&self.positions[*row as usize]));
        let rows = match device.on_host_for(rows.len(), || rows.par_iter().with_min_len(GRAIN).all(is_usable)) {
            true => rows.into(),
            false => rows.iter().copied().filter(is_usable).listed().into(),
        };
        let usable = FrameRows { frame, rows, copies: Vec::new(), uploaded: Default::default() };
        // Two at one place would share their odds, and neither would be linked. A sparse frame is linked greedily.
        let originals =
            if usable.rows.len() > SPARSE { self.on_device(device, &usable)?.tree.originals(device)? } else { None };
        let Some(originals) = originals else { return Ok(usable) };
        let all = originals.iter().zip(&*usable.rows).map(|(&original, &row)| (usable.rows[original as usize], row));
        let (kept, mut copies) = all.parted(|(original, row)| original == row);
        copies.sort_unstable();
        Ok(FrameRows {
            frame,
            rows: kept.into_iter().map(|(_, row)| row).listed().into(),
            copies,
            uploaded: Default::default(),
        })
    }

    /// The same without its links, for work beside that which makes them.
    pub fn unlinked(&self) -> Result<Self> {
        Ok(Self { arrivals: Pooled::alloc(0)?, ..*self })
    }

    /// Of a recording that has just two.
    pub fn pair_of_frames(&self, device: &Device) -> Result<[FrameRows<'a>; 2]> {
        Ok([self.rows_of(device, &self.timeline.frames[0])?, self.rows_of(device, &self.timeline.frames[1])?])
    }

    /// Keeps the `links` that are no longer than `longest`, in the user's lengths, and counts them.
    pub fn record(&mut self, from: &FrameRows, to: &FrameRows, links: &Links, longest: f64) -> usize {
        let (targets, interval) = (&*to.rows, to.frame.time - from.frame.time);
        let positions = self.positions;
        let arrival = |target: usize| {
            // The kernels have kept to the limit already, but only within a plane, and as floats.
            let is_short = |&row: &u32| longest.is_infinite() || distance(positions, row, targets[target]) <= longest;
            let source = from.rows.get(links.sources[target] as usize).copied().filter(is_short);
            Arrival { from: source.unwrap_or(NOBODY), confidence: links.confidences[target], interval }
        };
        // A frame's rows ascend, so each thread can have a stretch of them.
        let rows = targets[0] as usize..=targets[targets.len() - 1] as usize;
        let in_stretch = |(n, stretch): (usize, &mut [Arrival])| {
            let (start, mut count) = (targets[0] as usize + n * GRAIN, 0);
            let [first, end] =
                [start, start + GRAIN].map(|bound| targets.partition_point(|&row| (row as usize) < bound));
            for (&row, new) in targets[first..end].iter().zip((first..end).map(arrival)) {
                stretch[row as usize - start] = new;
                count += usize::from(new.from != NOBODY);
            }
            count
        };
        self.arrivals[rows].par_chunks_mut(GRAIN).enumerate().map(in_stretch).sum()
    }

    /// Links the copies of two rows in order, where the rows themselves are linked.
    pub fn link_copies(&mut self, from: &FrameRows, to: &FrameRows) {
        for group in to.copies.chunk_by(|a, b| a.0 == b.0) {
            let arrival = self.arrivals[group[0].0 as usize];
            for (&(_, row), from) in group.iter().zip(from.copies_of(arrival.from)) {
                self.arrivals[row as usize] = Arrival { from, ..arrival };
            }
        }
    }

    /// The rows on the device, where they stay for as long as these do.
    pub fn on_device<'s>(&self, device: &Device, usable: &'s FrameRows) -> Result<&'s DeviceFrame> {
        if let Some(uploaded) = usable.uploaded.get() {
            return Ok(uploaded);
        }
        let (rows, dimension) = (&*usable.rows, self.projection.dimension);
        let places = device.produce(rows.len() * dimension, |places| {
            let pieces = places.par_chunks_mut(dimension).zip(rows).with_min_len(GRAIN);
            pieces.for_each(|(place, &row)| place.iter_mut().zip(self.place(row)).for_each(|(to, from)| *to = from));
        })?;
        let tree = Tree::new(device, &places, dimension)?;
        let has_features = self.features.iter().any(|feature| !feature.is_empty());
        let appearances = has_features.then(|| Appearances::new(device, self.features, rows)).transpose()?;
        Ok(usable.uploaded.get_or_init(|| DeviceFrame { places, tree, appearances }))
    }

    /// Other threads have read these rows, and this one is about to, in no order.
    pub fn prefetch(&self, rows: &[u32]) {
        for &row in rows {
            prefetch(self.positions, row as usize);
            prefetch(&self.arrivals, row as usize);
        }
    }

    /// A row's position, as kernels see it.
    #[inline]
    pub fn place(&self, row: u32) -> [f64; 3] {
        self.projection.place(self.positions[row as usize])
    }

    /// The velocity with which a particle arrived at `row`, in the kernels' lengths.
    #[inline]
    pub fn velocity(&self, row: u32) -> Option<[f64; 3]> {
        let Arrival { from, interval, .. } = self.arrivals[row as usize];
        (from != NOBODY).then(|| times(minus(self.place(row), self.place(from)), 1.0 / interval))
    }

    /// The distance between two rows, in the user's lengths.
    pub fn distance(&self, a: u32, b: u32) -> f64 {
        distance(self.positions, a, b)
    }
}

fn distance(positions: &[[f64; 3]], a: u32, b: u32) -> f64 {
    length(minus(positions[a as usize], positions[b as usize]))
}

/// The fewest rows that are worth a thread.
pub(super) const GRAIN: usize = 8192;
