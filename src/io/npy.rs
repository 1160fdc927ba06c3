//! NumPy arrays of up to three dimensions. The last axis is x, in either memory order.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::{ReadOptions, Volume, bad_input, read_all, room_for, to_native_order};
use crate::Result;
use crate::domain::{Grid, Placement, ScalarType};
use crate::error::refuse;

pub(super) fn read(path: &Path, _: &ReadOptions) -> Result<Volume> {
    let mut file = BufReader::new(File::open(path).map_err(bad_input)?);
    let header = NpyHeader::from_reader(&mut file).map_err(|error| bad_input(format!("bad NumPy header: {error}")))?;
    let Some((scalar, is_big_endian)) = scalar_type(&header.dtype()) else {
        refuse!("the NumPy type {} is not an integer, float32 or float64", header.dtype().descr());
    };
    let shape = header.shape();
    if shape.len() > 3 {
        refuse!("the array has {} dimensions, and the limit is 3", shape.len());
    }
    let grid = Grid::new(std::array::from_fn(|axis| shape.iter().rev().nth(axis).map_or(1, |&size| size as usize)))?;
    let mut bytes = read_all(file, grid.vertices() * scalar.width())?;
    to_native_order(&mut bytes, scalar, is_big_endian);
    if header.order() == Order::Fortran {
        bytes = with_x_fastest(&bytes, grid, scalar.width())?;
    }
    Ok(Volume { name: String::new(), grid, placement: Placement::default(), scalar, bytes })
}

fn scalar_type(dtype: &DType) -> Option<(ScalarType, bool)> {
    let DType::Plain(plain) = dtype else { return None };
    let family = match plain.type_char() {
        TypeChar::Int => "int",
        TypeChar::Uint | TypeChar::Bool => "uint",
        TypeChar::Float => "float",
        _ => return None,
    };
    Some((
        ScalarType::from_name(&format!("{family}{}", 8 * plain.size_field()))?,
        plain.endianness() == Endianness::Big,
    ))
}

fn with_x_fastest(z_fastest: &[u8], grid: Grid, width: usize) -> Result<Vec<u8>> {
    let [nx, ny, nz] = grid.dims();
    let mut bytes = room_for(z_fastest.len())?;
    for vertex in 0..grid.vertices() {
        let (x, y, z) = (vertex % nx, vertex / nx % ny, vertex / (nx * ny));
        bytes.extend_from_slice(&z_fastest[width * (z + nz * (y + ny * x))..][..width]);
    }
    Ok(bytes)
}
