//! All the cells in the walls of some saddles, as a graph whose nodes have polygons.
//!
//! The nodes are those saddles, and then the paired edges that paths from them lead through, by slot. Walls that merge
//! share nodes, so a sheet is never larger than the domain, however large the walls are.

use std::ops::Range;

use super::kernels::{ListSheet, MarkWallEdges, MeasureSheet, NumberCorners, SheetView};
use crate::Result;
use crate::device::{IndexSet, Pooled, bits_below};
use crate::domain::Space;
use crate::error::fits_index;
use crate::morse::Complex;
use crate::morse::kernels::IN_WALL;
use crate::morse::minor::{Spread, flood};
use crate::progress::Run;

pub(super) struct Sheet {
    first_links: Pooled<u64>,
    links: Pooled<u32>,
    first_polygons: Pooled<u64>,
    /// Where each polygon starts in `corners`, and then where the last one ends.
    polygons: Pooled<u32>,
    corners: Pooled<i32>,
    pub points: Pooled<f64>,
}

impl Sheet {
    /// `saddles` are slots: of 1-saddles if the walls ascend, and otherwise of 2-saddles.
    pub fn new(run: &mut Run, complex: &Complex, space: &Space, saddles: &[u64], ascends: bool) -> Result<Self> {
        let (device, domain, saddles) = (run.device, &complex.domain, run.device.upload(saddles)?);
        let mut gradient = device.resized(&complex.gradient, complex.gradient.len())?;
        let spread = if ascends { Spread::Up { within: 0 } } else { Spread::Down };
        flood(run, domain, &mut gradient, saddles.read(), spread, IN_WALL)?;
        let bytes = gradient.read().slice(0..domain.slots());
        let edge_set =
            IndexSet::select(device, bytes.len(), |n, words| device.launch(n, MarkWallEdges { bytes, words }))?;
        let (edges, nodes) = (edge_set.members(device)?, saddles.len() + edge_set.len());
        let sheet = SheetView {
            domain: domain.view(),
            gradient: gradient.read(),
            ascends,
            saddles: saddles.read(),
            edges: edges.read(),
            edge_set: edge_set.view(),
        };

        let (mut first_links, mut first_polygons, mut first_corners) =
            (device.alloc(nodes + 1)?, device.alloc(nodes + 1)?, device.alloc(nodes + 1)?);
        let measure = MeasureSheet {
            sheet,
            first_links: first_links.write(),
            first_polygons: first_polygons.write(),
            first_corners: first_corners.write(),
        };
        device.launch(nodes, measure)?;
        let mut corners = device.alloc(fits_index(device.scan(&mut first_corners)?, "corners in walls")?)?;
        let mut links = device.alloc(device.scan(&mut first_links)? as usize)?;
        let mut polygons = device.alloc(device.scan(&mut first_polygons)? as usize + 1)?;
        let list = ListSheet {
            sheet,
            first_links: first_links.read(),
            first_polygons: first_polygons.read(),
            first_corners: first_corners.read(),
            links: links.write(),
            polygons: polygons.write(),
            corners: corners.write(),
        };
        device.launch(nodes, list)?;
        run.poll()?;

        let bits = if domain.grid.has_seams() { u64::BITS } else { bits_below(domain.slots() as u64) };
        let distinct = device.distinct(device.resized(&corners, corners.len())?, bits)?;
        let mut numbers = device.alloc(corners.len())?;
        device.launch(
            corners.len(),
            NumberCorners { corners: corners.read(), distinct: distinct.read(), points: numbers.write() },
        )?;
        Ok(Self {
            first_links: device.fetch(first_links)?,
            links: device.fetch(links)?,
            first_polygons: device.fetch(first_polygons)?,
            polygons: device.fetch(polygons)?,
            corners: device.fetch(numbers)?,
            points: device.fetch(space.centres(device, distinct.read())?)?,
        })
    }

    /// The points of each polygon of a node.
    pub fn polygons_of(&self, node: u32) -> impl Iterator<Item = &[i32]> {
        let corners =
            |polygon: usize| &self.corners[self.polygons[polygon] as usize..self.polygons[polygon + 1] as usize];
        stretch(&self.first_polygons, node).map(corners)
    }
}

fn stretch(starts: &[u64], node: u32) -> Range<usize> {
    starts[node as usize] as usize..starts[node as usize + 1] as usize
}

/// One thread's memory for finding the nodes of one wall after another.
#[derive(Default)]
pub(super) struct Search {
    seen: Vec<u64>,
    found: Vec<u32>,
}

impl Search {
    /// The nodes that `seeds` lead to, breadth first.
    pub fn nodes(&mut self, sheet: &Sheet, seeds: impl Iterator<Item = u32>) -> &[u32] {
        self.found.drain(..).for_each(|node| self.seen[node as usize / 64] = 0);
        self.seen.resize(sheet.first_links.len().div_ceil(64), 0);
        seeds.for_each(|seed| self.visit(seed));
        let mut next = 0;
        while let Some(&node) = self.found.get(next) {
            sheet.links[stretch(&sheet.first_links, node)].iter().for_each(|&link| self.visit(link));
            next += 1;
        }
        &self.found
    }

    fn visit(&mut self, node: u32) {
        let (word, bit) = (&mut self.seen[node as usize / 64], 1 << (node % 64));
        if *word & bit == 0 {
            *word |= bit;
            self.found.push(node);
        }
    }
}
