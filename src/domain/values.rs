//! A field's values on a device, and what one pass over them tells.

use super::kernels::{FieldView, MarkHoles, ScanValues};
use super::{Domain, Field, ScalarType};
use crate::Result;
use crate::device::{Device, Lent};
use crate::error::refuse;

/// The extremes of a field outside its holes, as the bits of its values.
#[derive(Clone, Copy)]
pub(crate) struct Extremes {
    /// The lowest and highest finite values; zeros if there are none.
    pub finite: [u64; 2],
    pub highest: u64,
}

/// Values that kernels can read.
pub(crate) struct Values<'a> {
    pub scalar: ScalarType,
    pub bytes: Lent<'a>,
}

impl<'a> Values<'a> {
    pub fn of(device: &Device, field: &Field<'a>) -> Result<Self> {
        Ok(Self { scalar: field.scalar(), bytes: device.lend(field.bytes())? })
    }

    pub fn view(&self) -> FieldView<'_> {
        FieldView { bytes: self.bytes.read(), format: self.scalar.format() }
    }

    /// Makes holes in `domain` where `field`, whose values these are, is NaN or hidden, and measures the rest.
    pub fn survey(&self, device: &Device, domain: &mut Domain, field: &Field) -> Result<Extremes> {
        if field.hidden.is_empty()
            && let Some(extremes) = self.scan(device, domain)?
        {
            return Ok(extremes);
        }
        if domain.holes.is_empty() {
            domain.holes = device.zeros(domain.grid.vertices())?;
        }
        let (field, hidden) = (self.view(), device.lend(field.hidden)?);
        device.launch(domain.holes.len(), MarkHoles { field, hidden: hidden.read(), holes: domain.holes.write() })?;
        let Some(extremes) = self.scan(device, domain)? else { refuse!("every point is NaN or hidden") };
        Ok(extremes)
    }

    /// `None` if there is NaN outside the holes, or nothing.
    fn scan(&self, device: &Device, domain: &Domain) -> Result<Option<Extremes>> {
        let (mut least, chunk) = (device.all_ones::<u64>(5)?, device.tuned(64, 4096));
        let scan =
            ScanValues { field: self.view(), holes: domain.holes.read(), chunk: chunk as u64, least: least.write() };
        device.launch(domain.grid.vertices().div_ceil(chunk), scan)?;
        let [nan, low, not_high, not_highest, none] = least.to_vec()?.try_into().expect("five were allocated");
        let finite = if low <= !not_high { [low, !not_high].map(|key| self.scalar.bits_of_key(key)) } else { [0; 2] };
        Ok((nan == u64::MAX && none == 0).then(|| Extremes { finite, highest: self.scalar.bits_of_key(!not_highest) }))
    }
}
