//! All the cells in the walls of some saddles, as a graph whose nodes have polygons.
//!
//! The nodes are those saddles, and then the paired edges that paths from them lead through, by slot. Walls that merge
//! share nodes, so a sheet is never larger than the domain, however large the walls are.

use std::ops::Range;

use super::kernels::{ListLinks, ListPolygons, MarkWallEdges, MeasureSheet, NumberCorners, SheetView, WallMembers};
use super::smoothing::smoothed;
use crate::Result;
use crate::device::lists::*;
use crate::device::{Buffer, Device, In, IndexSet, Pooled, bits_below, prefetch};
use crate::domain::{Domain, Space};
use crate::error::fits_index;
use crate::morse::Arrows;
use crate::morse::kernels::IN_WALL;
use crate::morse::minor::{Spread, flood};
use crate::progress::{CancellationToken, Run};

struct Nodes {
    ascends: bool,
    saddles: Buffer<u64>,
    edges: Buffer<u64>,
    edge_set: IndexSet,
}

impl Nodes {
    fn find(run: &mut Run, arrows: Arrows, saddles: &[u64], ascends: bool) -> Result<Self> {
        let (device, domain) = (run.device, arrows.domain);
        let saddles = domain.slots_inward(device, device.upload(saddles)?)?;
        let mut marked = device.resized(arrows.bytes, arrows.bytes.len())?;
        let spread = if ascends { Spread::Up { within: 0 } } else { Spread::Down };
        flood(run, domain, &mut marked, saddles.read(), spread, IN_WALL)?;
        let bytes = marked.read().slice(0..domain.slots());
        let edge_set =
            IndexSet::select(device, bytes.len(), |n, words| device.launch(n, MarkWallEdges { bytes, words }))?;
        Ok(Self { ascends, saddles, edges: edge_set.members(device)?, edge_set })
    }

    fn len(&self) -> usize {
        self.saddles.len() + self.edges.len()
    }

    fn view<'a>(&'a self, arrows: Arrows<'a>) -> SheetView<'a> {
        SheetView {
            domain: arrows.domain.view(),
            gradient: arrows.bytes.read(),
            ascends: self.ascends,
            saddles: self.saddles.read(),
            edges: self.edges.read(),
            edge_set: self.edge_set.view(),
        }
    }
}

/// The graph, and the sizes of its polygons. Each `first_` table ends with its total.
pub(super) struct Sheet {
    nodes: Nodes,
    first_links: Pooled<u64>,
    links: Pooled<u32>,
    /// The host needs it too, to count polygons while it searches.
    first_polygons: (Buffer<u64>, Pooled<u64>),
    first_corners: Buffer<u64>,
}

impl Sheet {
    /// `saddles` are slots: of 1-saddles if the walls ascend, and otherwise of 2-saddles.
    pub fn new(run: &mut Run, arrows: Arrows, saddles: &[u64], ascends: bool) -> Result<Self> {
        let (device, nodes) = (run.device, Nodes::find(run, arrows, saddles, ascends)?);
        let (sheet, count) = (nodes.view(arrows), nodes.len());
        let (mut first_links, mut first_polygons, mut first_corners) =
            (device.alloc(count + 1)?, device.alloc(count + 1)?, device.alloc(count + 1)?);
        let measure = MeasureSheet {
            sheet,
            first_links: first_links.write(),
            first_polygons: first_polygons.write(),
            first_corners: first_corners.write(),
        };
        device.launch(count, measure)?;
        device.scan(&mut first_polygons)?;
        device.scan(&mut first_corners)?;
        let mut links = device.alloc(device.scan(&mut first_links)? as usize)?;
        device.launch(count, ListLinks { sheet, first_links: first_links.read(), links: links.write() })?;
        Ok(Self {
            nodes,
            first_links: device.fetch(first_links)?,
            links: device.fetch(links)?,
            first_polygons: device.fetch_copy(&first_polygons).map(|copy| (first_polygons, copy))?,
            first_corners,
        })
    }

    /// How many polygons a node has.
    pub fn size_of(&self, node: u32) -> usize {
        stretch(&self.first_polygons.1, node).len()
    }

    pub fn members<'a>(&'a self, nodes: In<'a, u32>) -> WallMembers<'a> {
        WallMembers { nodes, first_polygons: self.first_polygons.0.read(), first_corners: self.first_corners.read() }
    }

    pub fn polygons(&self, run: &mut Run, arrows: Arrows, space: &Space, smoothing: u32) -> Result<Polygons> {
        let (device, count) = (run.device, self.nodes.len());
        let mut cells = device.alloc(fits_index(self.first_corners.get(count)?, "corners in walls")?)?;
        let mut starts = device.alloc(self.first_polygons.1[count] as usize + 1)?;
        let list = ListPolygons {
            sheet: self.nodes.view(arrows),
            first_polygons: self.first_polygons.0.read(),
            first_corners: self.first_corners.read(),
            polygons: starts.write(),
            corners: cells.write(),
        };
        device.launch(count, list)?;
        let (distinct, corners) = number_corners(device, arrows.domain, cells)?;
        let points = smoothed(run, space, distinct.read(), (starts.read(), corners.read()), smoothing)?;
        Ok(Polygons { starts, corners, points: device.fetch(points)? })
    }
}

/// The distinct cells, and the rank of each of `cells` among them.
fn number_corners(device: &Device, domain: &Domain, cells: Buffer<u64>) -> Result<(Buffer<u64>, Buffer<i32>)> {
    let bits = if domain.grid.has_seams() {
        u64::BITS
    } else {
        bits_below(domain.slots().max(8 * domain.grid.vertices()) as u64)
    };
    let (distinct, mut ranks) =
        (device.distinct(device.resized(&cells, cells.len())?, bits)?, device.alloc(cells.len())?);
    device.launch(
        cells.len(),
        NumberCorners { corners: cells.read(), distinct: distinct.read(), points: ranks.write() },
    )?;
    Ok((distinct, ranks))
}

/// Those of the nodes of a sheet.
pub(super) struct Polygons {
    /// Where each starts in `corners`, and then where the last one ends.
    pub starts: Buffer<u32>,
    pub corners: Buffer<i32>,
    pub points: Pooled<f64>,
}

fn stretch(starts: &[u64], node: u32) -> Range<usize> {
    starts[node as usize] as usize..starts[node as usize + 1] as usize
}

/// How far ahead in its queue a search fetches.
const AHEAD: usize = 8;

/// One thread's memory for finding the nodes of one wall after another.
#[derive(Default)]
pub(super) struct Search {
    seen: Vec<u64>,
    found: Vec<u32>,
}

impl Search {
    /// The nodes that `seeds` lead to, breadth first; or some of them, once `token` is pulled.
    pub fn nodes(&mut self, sheet: &Sheet, seeds: impl Iterator<Item = u32>, token: &CancellationToken) -> &[u32] {
        self.found.drain(..).for_each(|node| self.seen[node as usize / 64] = 0);
        self.seen.set_length(sheet.first_links.len().div_ceil(64), 0);
        let (first_links, links) = (&*sheet.first_links, &*sheet.links);
        seeds.for_each(|seed| self.visit(seed, first_links));
        let mut next = 0;
        while let Some(&node) = self.found.get(next).filter(|_| token.check().is_ok()) {
            self.found
                .get(next + AHEAD)
                .into_iter()
                .for_each(|&soon| prefetch(links, first_links[soon as usize] as usize));
            links[stretch(first_links, node)].iter().for_each(|&link| self.visit(link, first_links));
            next += 1;
        }
        &self.found
    }

    fn visit(&mut self, node: u32, first_links: &[u64]) {
        let (word, bit) = (&mut self.seen[node as usize / 64], 1 << (node % 64));
        if *word & bit == 0 {
            *word |= bit;
            prefetch(first_links, node as usize);
            self.found.add(node);
        }
    }
}
