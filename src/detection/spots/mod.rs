//! A list of spots on the device.

pub(super) mod kernels;

use super::kernels::{PixelProbe, Spot};
use super::raster::{Raster, Widths};
use crate::Result;
use crate::device::lists::*;
use crate::device::{Buffer, In, IndexSet, Pooled};
use kernels::{KeySpots, MarkVerdicts, PickSpots, SPOT_STAYS, SeedSpots, SpotOrder};

pub(super) struct Spots<'a> {
    pub raster: Raster<'a>,
    pub list: Buffer<Spot>,
}

impl<'a> Spots<'a> {
    pub fn of(raster: Raster<'a>, spots: &[Spot]) -> Result<Self> {
        Ok(Self { raster, list: raster.device.upload(spots)? })
    }

    /// One with the `usual` widths on each peak, and as high as its response.
    pub fn seeded(raster: Raster<'a>, peaks: In<PixelProbe>, usual: Widths) -> Result<Self> {
        let (device, grid, mut list) = (raster.device, raster.grid.view(), raster.device.alloc(peaks.len())?);
        device.launch(peaks.len(), SeedSpots { grid, usual, peaks, spots: list.write() })?;
        Ok(Self { raster, list })
    }

    /// Spots that only mark places.
    pub fn at(raster: Raster<'a>, places: impl Iterator<Item = [u32; 3]>) -> Result<Self> {
        let peaks = places.map(|place| PixelProbe { pixel: raster.pixel_at(place), ..bytemuck::Zeroable::zeroed() });
        Self::seeded(raster, raster.device.lend_values(&peaks.listed())?.read(), [1.0; 3])
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// A copy on the host.
    pub fn fetch(&self) -> Result<Pooled<Spot>> {
        self.raster.device.fetch_copy(&self.list)
    }

    /// These, and then those.
    pub fn and(&self, more: &Spots) -> Result<Self> {
        let device = self.raster.device;
        let mut list = device.resized(&self.list, self.len() + more.len())?;
        let picked = list.write().slice(self.len()..self.len() + more.len());
        device.launch(more.len(), PickSpots { spots: more.list.read(), numbers: In::EMPTY, picked })?;
        Ok(Self { list, ..*self })
    }

    /// Equal ones keep their order.
    pub fn sorted(&self, order: SpotOrder) -> Result<Self> {
        self.picked(&self.numbers_by(order)?)
    }

    /// 0 if there are none.
    pub fn median_height(&self) -> Result<f32> {
        let Some(last) = self.len().checked_sub(1) else { return Ok(0.0) };
        let number = self.numbers_by(SpotOrder::Height)?.get(last - self.len() / 2)?;
        Ok(self.list.get(number as usize)?.height)
    }

    /// The numbers of those whose verdict is the `wanted` one.
    pub fn with_verdict(&self, verdicts: &Buffer<u8>, wanted: u8) -> Result<IndexSet> {
        let (device, verdicts) = (self.raster.device, verdicts.read());
        IndexSet::select(device, self.len(), |n, words| device.launch(n, MarkVerdicts { verdicts, wanted, words }))
    }

    /// Those spots themselves.
    pub fn kept(&self, verdicts: &Buffer<u8>, wanted: u8) -> Result<Self> {
        self.picked(&self.with_verdict(verdicts, wanted)?.short_members(self.raster.device)?)
    }

    /// Those that pass a test on the host, which is given the number of each too.
    pub fn filtered(&self, stays: impl Fn(usize, &Spot) -> bool + Sync) -> Result<Self> {
        let (device, spots) = (self.raster.device, self.fetch()?);
        self.kept(&device.upload(&device.tabulate(spots.len(), |n| u8::from(stays(n, &spots[n]))))?, SPOT_STAYS)
    }

    fn numbers_by(&self, order: SpotOrder) -> Result<Buffer<u32>> {
        let (Raster { device, grid }, spots) = (self.raster, self.list.read());
        let (mut keys, mut numbers, grid) = (device.alloc(spots.len())?, device.alloc(spots.len())?, grid.view());
        device.launch(spots.len(), KeySpots { grid, order, spots, keys: keys.write(), numbers: numbers.write() })?;
        device.sort_pairs(&mut keys, &mut numbers, u32::BITS).map(|()| numbers)
    }

    fn picked(&self, numbers: &Buffer<u32>) -> Result<Self> {
        let (device, spots, numbers) = (self.raster.device, self.list.read(), numbers.read());
        let mut list = device.alloc(numbers.len())?;
        device.launch(numbers.len(), PickSpots { spots, numbers, picked: list.write() })?;
        Ok(Self { list, ..*self })
    }
}
