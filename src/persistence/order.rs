//! The filtration. Critical points are ordered by their highest vertex, then by index, then by cell id; a *place* is
//! a position in that order.

use super::kernels::{Filtration, InvertOrder, KeyByHeight};
use crate::Result;
use crate::device::{Buffer, Device};
use crate::morse::critical::CriticalPoints;
use crate::morse::extrema::Extremum;

pub(super) struct Order {
    pub places: Buffer<u32>,
    pub by_place: Buffer<u32>,
}

impl Order {
    /// Orders items by value, then by vertex, then as they come. They lie in the field that has these `points`.
    pub fn new(device: &Device, points: &CriticalPoints, values: &Buffer<u64>, vertices: &Buffer<u64>) -> Result<Self> {
        let (scalar, vertex_bits) = (points.scalar, points.vertex_bits);
        let (count, bits) = (values.len(), vertex_bits + 8 * scalar.width() as u32);
        let (mut by_place, mut keys) = (device.alloc(count)?, device.alloc(count)?);
        for shift in (0..bits).step_by(64) {
            let key = KeyByHeight {
                format: scalar.format(),
                values: values.read(),
                vertices: vertices.read(),
                vertex_bits,
                shift,
                is_first_pass: shift == 0,
                items: by_place.write(),
                keys: keys.write(),
            };
            device.launch(count, key)?;
            device.sort_pairs(&mut keys, &mut by_place, (bits - shift).min(64))?;
        }
        let mut places = device.alloc(count)?;
        device.launch(count, InvertOrder { by_place: by_place.read(), places: places.write() })?;
        Ok(Self { places, by_place })
    }

    /// The sweep in which such extrema are born.
    pub fn sweep(&self, kind: Extremum) -> Filtration<'_> {
        Filtration { places: self.places.read(), by_place: self.by_place.read(), downward: kind == Extremum::Maximum }
    }
}
