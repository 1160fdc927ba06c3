//! A balanced k-d tree. Points are sorted so that each node is a stretch of them, and only the nodes' bounds are kept.
//!
//! Its size depends on the number of points alone, so an outlier or a tight cluster costs nothing.

use super::kernels::{CUT_BITS, ChooseCuts, ChooseFree, Enclose, FindOriginals, GatherPlaces, KeyByCut, TreeView};
use crate::Result;
use crate::device::{Buffer, Device, IndexSet, bits_below};

/// The most points in a leaf.
const LEAF: usize = 12;

pub(crate) struct Tree {
    /// The coordinates, in the tree's order.
    pub places: Buffer<f64>,
    /// Where each point stood among those that the tree was built from.
    pub ids: Buffer<u32>,
    bounds: Buffer<f64>,
    pub depth: u32,
    pub dimension: usize,
}

impl Tree {
    /// A tree over `places`, of which there is at least one.
    pub fn new(device: &Device, places: &Buffer<f64>, dimension: usize) -> Result<Self> {
        Self::over(device, places, device.iota(places.len() / dimension, 1)?.retyped(), dimension)
    }

    /// A tree over the places whose mark is `free`, if there are any.
    pub fn of_free(device: &Device, places: &Buffer<f64>, marks: &Buffer<u32>, free: u32) -> Result<Option<Self>> {
        let choose = |count, words: crate::device::Out<u64>| {
            device.launch(count, ChooseFree { marks: marks.read(), free, words })
        };
        let ids = IndexSet::select(device, marks.len(), choose)?;
        if ids.len() == 0 {
            return Ok(None);
        }
        Self::over(device, places, ids.short_members(device)?, places.len() / marks.len()).map(Some)
    }

    fn over(device: &Device, source: &Buffer<f64>, mut ids: Buffer<u32>, dimension: usize) -> Result<Self> {
        let (count, places, axes) = (ids.len(), source.read(), dimension as u32);
        let depth = bits_below(count.div_ceil(LEAF) as u64);
        let mut keys = device.alloc(count)?;
        // One sort makes two levels, except at the bottom, where the shape of nodes matters most.
        for level in (0..depth).filter(|level| level % 2 == 0 || level + 2 >= depth) {
            let mut cuts = device.alloc(1 << level)?;
            let order = ids.read();
            device.launch(cuts.len(), ChooseCuts { places, order, level, dimension: axes, cuts: cuts.write() })?;
            let cuts = cuts.read();
            device.launch(count, KeyByCut { places, order, cuts, level, dimension: axes, keys: keys.write() })?;
            device.sort_pairs(&mut keys, &mut ids, CUT_BITS + level)?;
        }
        let mut gathered = device.alloc(count * dimension)?;
        device
            .launch(count, GatherPlaces { places, order: ids.read(), dimension: axes, gathered: gathered.write() })?;
        let mut tree =
            Self { places: gathered, ids, bounds: device.zeros((4 * dimension) << depth)?, depth, dimension };
        tree.refit(device)?;
        Ok(tree)
    }

    /// If some points coincide: for each, the one that stands for all at its place. The tree must hold every place.
    pub fn originals(&self, device: &Device) -> Result<Option<Vec<u32>>> {
        let (mut originals, mut has_copies) = (device.alloc(self.len())?, device.zeros(1)?);
        let find = FindOriginals {
            tree: self.view(),
            ids: self.ids.read(),
            originals: originals.write(),
            has_copies: has_copies.write(),
        };
        device.launch(self.len(), find)?;
        (has_copies.get(0)? > 0).then(|| originals.to_vec()).transpose()
    }

    /// A copy, whose places may move.
    pub fn duplicate(&self, device: &Device) -> Result<Self> {
        let (places, ids) = (device.resized(&self.places, self.places.len())?, device.resized(&self.ids, self.len())?);
        Ok(Self { places, ids, bounds: device.resized(&self.bounds, self.bounds.len())?, ..*self })
    }

    /// Brings the bounds up to date with the places.
    pub fn refit(&mut self, device: &Device) -> Result<()> {
        let (places, count, dimension) = (self.places.read(), self.len() as u32, self.dimension as u32);
        let mut enclose = |levels: std::ops::Range<u32>, known_level| {
            let (first_node, bounds) = (1 << levels.start, self.bounds.write());
            let nodes = (1 << levels.end) - first_node as usize;
            device.launch(nodes, Enclose { places, count, dimension, first_node, known_level, bounds })
        };
        enclose(self.depth..self.depth + 1, 0)?;
        (1..=self.depth).rev().step_by(4).try_for_each(|known| enclose(known.saturating_sub(4)..known, known))
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    pub fn view(&self) -> TreeView<'_> {
        let (count, dimension) = (self.len() as u32, self.dimension as u32);
        TreeView { places: self.places.read(), bounds: self.bounds.read(), count, depth: self.depth, dimension }
    }
}
