//! Pivots of the saddle matrix, found without its rows.
//!
//! On a trend with slight noise, paths from a 2-saddle run through the whole volume, but its partner lies close by. So a
//! column is kept as a *frontier* in the junction minor, and only its highest node is expanded, until that is a 1-saddle.
//! All columns do so side by side. Where two end in one row, the later adds the earlier and goes on.
//!
//! A few columns have far to go, and would keep a GPU waiting. So after some rounds the pivots that are certain are put
//! into the minor: the row of each becomes a junction that leads to the rest of its frontier. Paths in that minor,
//! counted mod 2, are the matrix with those pairs cancelled, and that is small.

mod kernels;

use super::order::Order;
use crate::Result;
use crate::device::{Buffer, Device, In, Out, Worklist};
use crate::error::fits_index;
use crate::morse::Complex;
use crate::morse::minor::{Minor, Waves};
use crate::progress::Run;
use kernels::{
    AdvanceColumns, BoundUnfinished, ClaimRows, Claims, ColumnOrder, ContractLinks, CutUnreached, Descent, FIRST_ROOM,
    LazyColumn, MeasureTrees, PlantTrees, RaiseHeights, ReachNodes, RetirePivots, SeedHeights, SpreadBounds,
    StartColumns,
};

pub(super) struct Pivots<'a> {
    minor: &'a Minor,
    order: ColumnOrder<'a>,
    first_row: u32,
    heights: Buffer<u64>,
    /// By the rank of their 2-saddle. A frontier that outgrows its room moves to the end of `nodes`.
    columns: Buffer<LazyColumn>,
    nodes: Buffer<u32>,
    used: Buffer<u64>,
    owners: Buffer<u32>,
    bounds: Buffer<u32>,
    unfinished: Worklist<'a>,
}

impl<'a> Pivots<'a> {
    /// For the matrix of the `active` columns, in which each 1-saddle has the entry in `entry_of`.
    pub fn new(
        run: &mut Run,
        (complex, order): (&'a Complex, &'a Order),
        entry_of: In<u32>,
        active: In<'a, u64>,
    ) -> Result<Self> {
        let (device, minor, [rows, upper]) = (run.device, &complex.minor, complex.graph.points.connected_saddles());
        let heights = heights(run, minor, entry_of)?;
        let descent = Descent { children: minor.children.read(), heights: heights.read() };
        let used = FIRST_ROOM as usize * active.len();
        let (mut columns, mut nodes) = (device.alloc(upper.len())?, device.alloc(3 * used)?);
        device
            .launch(active.len(), StartColumns { descent, active, columns: columns.write(), nodes: nodes.write() })?;
        let (places, by_place) = (order.places.read(), order.by_place.read());
        Ok(Self {
            minor,
            order: ColumnOrder { first_column: upper.start as u32, places, by_place },
            first_row: rows.start as u32,
            heights,
            columns,
            nodes,
            used: device.upload(&[used as u64])?,
            owners: device.all_ones(rows.len())?,
            bounds: device.alloc(0)?,
            unfinished: Worklist::new(active),
        })
    }

    /// Whether every column is empty or a pivot.
    pub fn is_finished(&self) -> bool {
        self.unfinished.len() == 0
    }

    /// Goes on until it is finished, or has had so many `rounds` in all.
    pub fn advance(&mut self, run: &mut Run, rounds: usize) -> Result<()> {
        let (device, order) = (run.device, self.order);
        let descent = Descent { children: self.minor.children.read(), heights: self.heights.read() };
        while !self.is_finished() && self.unfinished.rounds < rounds {
            let Self { columns, nodes, used, owners, unfinished, .. } = self;
            unfinished.advance(
                device,
                |items| items,
                |batches, mut round| {
                    let advance = AdvanceColumns {
                        round: round.again(),
                        descent,
                        order,
                        owners: owners.read(),
                        columns: columns.write(),
                        nodes: nodes.write(),
                        used: used.write(),
                    };
                    device.launch(batches, advance)?;
                    let (columns, nodes) = (columns.read(), nodes.read());
                    device.launch(batches, ClaimRows { round, descent, order, columns, nodes, owners: owners.write() })
                },
            )?;
            if used.get(0)? as usize > nodes.len() {
                *used = device.upload(&[nodes.len() as u64])?;
                *nodes = device.resized(nodes, 2 * nodes.len())?;
            }
            run.poll()?;
        }

        let (unfinished, places) = (self.unfinished.items(), if self.is_finished() { 0 } else { order.places.len() });
        let (columns, nodes, mut bounds) = (self.columns.read(), self.nodes.read(), device.zeros(places)?);
        device.launch(
            unfinished.len(),
            BoundUnfinished { unfinished, descent, order, columns, nodes, bounds: bounds.write() },
        )?;
        for distance in (0..).map(|pass| 1 << pass).take_while(|&distance| distance < places) {
            device.launch(places - distance, SpreadBounds { distance: distance as u64, bounds: bounds.write() })?;
        }
        self.bounds = bounds;
        Ok(())
    }

    fn claims(&self) -> Claims<'_> {
        let descent = Descent { children: self.minor.children.read(), heights: self.heights.read() };
        Claims { descent, order: self.order, owners: self.owners.read(), bounds: self.bounds.read() }
    }

    /// Notes the certain pivots, in whichever of the two is not empty.
    pub fn retire(&self, device: &Device, partners: Out<u32>, fates: Out<u8>) -> Result<()> {
        let (claims, first_row) = (self.claims(), self.first_row);
        device.launch(self.owners.len(), RetirePivots { claims, first_row, partners, fates })
    }

    /// The minor with the certain pivots in it, as far as it lies below the `wanted` columns.
    pub fn contracted(&self, run: &mut Run, wanted: In<u64>) -> Result<Minor> {
        let device = run.device;
        let (claims, columns, rows) = (self.claims(), self.columns.read(), self.owners.len());
        let mut trees = device.alloc(rows + 1)?;
        device.launch(rows, MeasureTrees { claims, columns, trees: trees.write() })?;
        let (planted, old_links) = (device.scan(&mut trees)?, self.minor.children.len());
        let mut children = device.alloc(fits_index(old_links as u64 + 4 * planted, "links between junctions")?)?;
        let (trees, nodes) = (trees.read(), self.nodes.read());
        device.launch(old_links, ContractLinks { descent: claims.descent, trees, children: children.write() })?;
        device.launch(rows, PlantTrees { claims, columns, nodes, trees, children: children.write() })?;
        cut_unreached(run, &mut children, wanted)?;
        Ok(Minor { junctions: self.minor.junctions + planted as usize, sinks: rows, children })
    }
}

/// Takes their children from all nodes that no path from the `sources` passes.
fn cut_unreached(run: &mut Run, children: &mut Buffer<u32>, sources: In<u64>) -> Result<()> {
    let (device, nodes) = (run.device, children.len() / 4);
    let (mut front, mut is_reached) = (Worklist::new(sources), device.zeros(nodes.div_ceil(64))?);
    while front.len() > 0 {
        front.advance(
            device,
            |items| nodes.min(4 * items),
            |batches, round| {
                device.launch(batches, ReachNodes { round, children: children.read(), is_reached: is_reached.write() })
            },
        )?;
        run.poll()?;
    }
    device.launch(nodes, CutUnreached { is_reached: is_reached.read(), children: children.write() })
}

fn heights(run: &mut Run, minor: &Minor, entry_of: In<u32>) -> Result<Buffer<u64>> {
    let (device, first_sink) = (run.device, minor.first_sink());
    let mut heights = device.alloc(first_sink + minor.sinks)?;
    device.launch(minor.sinks, SeedHeights { first_sink: first_sink as u64, entry_of, heights: heights.write() })?;
    Waves::new(device, minor)?.run(run, |batches, wave, parents| {
        let children = minor.children.read();
        device.launch(batches, RaiseHeights { wave, parents, children, heights: heights.write() })
    })?;
    Ok(heights)
}
