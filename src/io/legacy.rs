//! Legacy `.vtk` images (`STRUCTURED_POINTS`).
//!
//! vtkio reads the point arrays. The geometry is read here, because vtkio rounds it to single precision and does
//! not know `EXTENT`.

use std::path::Path;

use memchr::memmem;
use vtkio::model::{Attribute, DataSet, ElementType, IOBuffer, Piece, Vtk};

use super::limits::VTK_BYTES;
use super::{Candidate, GHOST_ARRAY, ReadOptions, Volume, bad_input, choose_array, hidden_points, numbers, text_of};
use crate::Result;
use crate::device::lists::*;
use crate::domain::{Grid, Placement, Scalar, ScalarType};
use crate::error::refuse;

/// Type names that VTK writes and vtkio lacks, and the names that it has for them.
const TYPE_NAMES: [(&str, &str); 3] =
    [(" signed_char", " char"), (" vtktypeint64", " long"), (" vtktypeuint64", " unsigned_long")];

const UNSIGNED_SHORT: &str = " unsigned_short";

pub(super) fn read(path: &Path, options: &ReadOptions) -> Result<Volume> {
    let file = VTK_BYTES.read(path)?;
    let (head, point_data) = file.split_at(memmem::find(&file, b"\nPOINT_DATA").unwrap_or(file.len()));
    let head = text_of(head);
    let (grid, placement) = geometry(&head)?;
    if point_data.is_empty() {
        refuse!("there is no POINT_DATA; the file is cut off, or has only cell data");
    }

    let format = head.lines().nth(2).unwrap_or_default().trim();
    let [nx, ny, nz] = grid.dims();
    let mut plain = format!(
        "# vtk DataFile Version 3.0\nimage\n{format}\nDATASET STRUCTURED_POINTS\n\
         DIMENSIONS {nx} {ny} {nz}\nORIGIN 0 0 0\nSPACING 1 1 1"
    )
    .into_bytes();
    plain.add_copy(point_data);
    let plain = TYPE_NAMES.iter().fold(plain, |bytes, (theirs, known)| replace(&bytes, theirs, known));
    // Nor has vtkio a 16-bit unsigned type. Such an array goes through one with the same bytes, or the same text.
    let unsigned_shorts = arrays_of_type(&plain, UNSIGNED_SHORT);
    let plain = replace(&plain, UNSIGNED_SHORT, if format.eq_ignore_ascii_case("binary") { " short" } else { " int" });

    let mut arrays = point_arrays(&plain);
    if arrays.is_empty() {
        refuse!("the point data is damaged or cut off");
    }
    let mut hidden = Vec::new();
    for ghosts in arrays.extract_if(.., |array| array.name == GHOST_ARRAY) {
        hidden = hidden_points(values(ghosts.data)?.1);
    }
    let Candidate { name, data, .. } = choose_array(arrays, options.array.as_deref())?;
    let (scalar, bytes) = values(match data {
        IOBuffer::I16(bits) if unsigned_shorts.contains(&name) => {
            IOBuffer::U16(bits.iter().map(|&n| n as u16).listed())
        }
        IOBuffer::I32(text) if unsigned_shorts.contains(&name) => {
            let values =
                text.iter().map(|&n| u16::try_from(n).map_err(|_| bad_input(format!("{n} is no unsigned short"))));
            IOBuffer::U16(values.try_listed()?)
        }
        other => other,
    })?;
    let volume = Volume { name, grid, placement, scalar, bytes, hidden };
    volume.field()?;
    Ok(volume)
}

fn geometry(head: &str) -> Result<(Grid, Placement)> {
    if !head.starts_with("# vtk DataFile") {
        refuse!("this is not a legacy VTK file");
    }
    let (mut grid, mut placement) = (None, Placement::default());
    for (keyword, rest) in head.lines().skip(3).filter_map(|line| line.trim().split_once(char::is_whitespace)) {
        match keyword.to_uppercase().as_str() {
            "DATASET" if !rest.trim().eq_ignore_ascii_case("STRUCTURED_POINTS") => {
                refuse!("this is not an image, but {}", rest.trim())
            }
            "DIMENSIONS" => grid = Some(Grid::new(numbers(rest, keyword)?)?),
            "EXTENT" => {
                let (size, start) = Placement::split_extent(numbers(rest, keyword)?)?;
                (grid, placement.start) = (Some(size), start);
            }
            "ORIGIN" => placement.origin = numbers(rest, keyword)?,
            "SPACING" | "ASPECT_RATIO" => placement.spacing = numbers(rest, keyword)?,
            "CELL_DATA" => break,
            _ => {}
        }
    }
    Ok((grid.ok_or_else(|| bad_input("the header has no DIMENSIONS"))?, placement))
}

fn replace(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let (mut replaced, mut copied) = (with_room(bytes.len()), 0);
    for found in memmem::find_iter(bytes, old) {
        replaced.add_copy(&bytes[copied..found]);
        replaced.add_copy(new.as_bytes());
        copied = found + old.len();
    }
    replaced.add_copy(&bytes[copied..]);
    replaced
}

/// The names in the lines `SCALARS name type ...` and `name components tuples type`.
fn arrays_of_type(file: &[u8], type_name: &str) -> Vec<String> {
    let name_in = |line: &[u8]| {
        String::from_utf8_lossy(line).trim_start_matches("SCALARS ").split_whitespace().next().map(unescape)
    };
    let finder = memmem::Finder::new(type_name);
    file.split(|&byte| byte == b'\n').filter_map(|line| name_in(&line[..finder.find(line)?])).collect()
}

fn point_arrays(file: &[u8]) -> Vec<Candidate<IOBuffer>> {
    // Two letters can stand for 8 bytes, in a list that doubles as it grows.
    let is_text = file.split(|&byte| byte == b'\n').nth(2).is_some_and(|format| format.eq_ignore_ascii_case(b"ascii"));
    expect_to_take(if is_text { 8 } else { 2 } * file.len());
    let Ok(Vtk { data: DataSet::ImageData { mut pieces, .. }, .. }) = Vtk::parse_legacy_be(file) else {
        return Vec::new();
    };
    let Some(Piece::Inline(piece)) = pieces.pop() else { return Vec::new() };
    let mut arrays = Vec::new();
    let mut add = |name: &str, components: u32, is_active, data| {
        arrays.push(Candidate { name: unescape(name), components: components as usize, is_active, data });
    };
    for attribute in piece.data.point {
        match attribute {
            Attribute::Field { data_array, .. } => {
                data_array.into_iter().for_each(|array| add(&array.name, array.elem, false, array.data));
            }
            Attribute::DataArray(array) => match (&array.elem, array.data) {
                (ElementType::LookupTable, _) => {}
                // VTK writes active bytes as colours, which in text run from 0 to 1.
                (&ElementType::ColorScalars(components), IOBuffer::F32(colours)) => {
                    let bytes = colours.iter().map(|colour| (colour * 255.0).round() as u8).listed();
                    add(&array.name, components, true, IOBuffer::U8(bytes));
                }
                (kind, data) => {
                    let is_active = matches!(kind, ElementType::Scalars { .. } | ElementType::ColorScalars(_));
                    add(&array.name, kind.num_comp(), is_active, data);
                }
            },
        }
    }
    arrays
}

/// Undoes the `%20` and the like in a name. For colours, VTK doubles the sign.
fn unescape(name: &str) -> String {
    let name = name.replace("%%", "%");
    let mut parts = name.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        match part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(part.bytes().skip(2))),
            None => bytes.extend(format!("%{part}").bytes()),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

fn values(data: IOBuffer) -> Result<(ScalarType, Vec<u8>)> {
    fn typed<T: Scalar>(values: Vec<T>) -> (ScalarType, Vec<u8>) {
        (T::TYPE, bytemuck::cast_slice(&values).copy())
    }
    Ok(match data {
        IOBuffer::Bit(_) => refuse!("bit arrays are not supported; save the array as unsigned char"),
        IOBuffer::U8(values) => typed(values),
        IOBuffer::I8(values) => typed(values),
        IOBuffer::U16(values) => typed(values),
        IOBuffer::I16(values) => typed(values),
        IOBuffer::U32(values) => typed(values),
        IOBuffer::I32(values) => typed(values),
        IOBuffer::U64(values) => typed(values),
        IOBuffer::I64(values) => typed(values),
        IOBuffer::F32(values) => typed(values),
        IOBuffer::F64(values) => typed(values),
    })
}
