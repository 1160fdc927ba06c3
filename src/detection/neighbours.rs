//! Which spots lie near one another; see `kernels/detection/neighbours.h`.

use super::raster::Widths;
use super::spots::Spots;
use super::spots::kernels::{CellListView, FillCells, FindNear, KeyCells, SPOT_GOES, SpotCells};
use crate::Result;
use crate::device::Buffer;

/// Spots, by the cells that they lie in.
pub(super) struct CellList<'a> {
    cells: SpotCells,
    spots: &'a Spots<'a>,
    starts: Buffer<u32>,
    members: Buffer<u32>,
    places: Buffer<f64>,
}

impl<'a> CellList<'a> {
    pub fn of(spots: &'a Spots, usual: Widths) -> Result<Self> {
        let (device, list, buckets) =
            (spots.raster.device, spots.list.read(), (2 * spots.len()).max(16).next_power_of_two());
        let cells = SpotCells { usual, dimension: spots.raster.dimension() as u32, buckets: buckets as u32 };
        let (mut keys, mut members) = (device.alloc(list.len())?, device.alloc(list.len())?);
        device.launch(list.len(), KeyCells { cells, spots: list, keys: keys.write(), members: members.write() })?;
        device.sort_pairs(&mut keys, &mut members, buckets.ilog2())?;
        let (mut starts, mut places) = (device.alloc(buckets + 1)?, device.alloc(3 * list.len())?);
        let fill = FillCells {
            cells,
            spots: list,
            keys: keys.read(),
            members: members.read(),
            starts: starts.write(),
            places: places.write(),
        };
        device.launch(buckets + 1, fill)?;
        Ok(Self { cells, spots, starts, members, places })
    }

    pub fn view(&self) -> CellListView<'_> {
        let (starts, members, places) = (self.starts.read(), self.members.read(), self.places.read());
        CellListView { cells: self.cells, spots: self.spots.list.read(), starts, members, places }
    }

    /// For each of `spots`, 1 if a member lies within so many usual widths, and within the list's own reach.
    pub fn are_within(&self, reach: f32, spots: &Spots) -> Result<Buffer<u8>> {
        self.find_near(spots, reach, 0.0)
    }

    /// The troughs among `extrema` that are deeper than this share of every member within reach.
    pub fn deep_troughs<'s>(&self, extrema: &Spots<'s>, lobe_share: f32) -> Result<Spots<'s>> {
        extrema.kept(&self.find_near(extrema, f32::MAX, lobe_share)?, SPOT_GOES)
    }

    fn find_near(&self, spots: &Spots, reach: f32, lobe_share: f32) -> Result<Buffer<u8>> {
        let (device, spots) = (spots.raster.device, spots.list.read());
        let mut are_near = device.alloc(spots.len())?;
        device.launch(
            spots.len(),
            FindNear { list: self.view(), spots, reach, lobe_share, are_near: are_near.write() },
        )?;
        Ok(are_near)
    }
}
