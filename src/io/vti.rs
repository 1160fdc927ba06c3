//! VTK XML images, in every encoding that ParaView writes.
//!
//! vtkio cannot read these: appended raw data, which is ParaView's default, is not XML.

use std::borrow::Cow;
use std::path::Path;

use memchr::memmem;
use roxmltree::{Document, Node};

use super::limits::{VTK_BYTES, XML_ATTRIBUTES, XML_TAGS};
use super::xml_data::Encoding;
use super::{Candidate, GHOST_ARRAY, ReadOptions, Volume, bad_input, choose_array, hidden_points, numbers, text_of};
use crate::Result;
use crate::device::lists::*;
use crate::domain::{Grid, Placement, ScalarType};
use crate::error::refuse;

pub(super) fn read(path: &Path, options: &ReadOptions) -> Result<Volume> {
    let file = VTK_BYTES.read(path)?;
    let (text, appended) = split_off_appended(&file)?;
    check_markup(text.as_bytes())?;
    // The parser copies a text that has these twice, the first time into a list that doubles as it grows.
    expect_to_take(if text.contains(['\r', '&']) { 5 * text.len() } else { 0 });
    let document =
        Document::parse(&text).map_err(|error| bad_input(format!("the XML is damaged or cut off: {error}")))?;
    let root = document.root_element();
    let Some(image) = children(root, "ImageData").next() else {
        refuse!("this is not an image, but {}", root.attribute("type").unwrap_or(root.tag_name().name()));
    };

    let extent: [i32; 6] = numbers(image.attribute("WholeExtent").unwrap_or_default(), "WholeExtent")?;
    let (grid, start) = Placement::split_extent(extent)?;
    let Some(piece) = children(image, "Piece").find(|piece| attribute(*piece, "Extent", [0; 6]).ok() == Some(extent))
    else {
        refuse!("the image is split into pieces; save it as one");
    };
    let unplaced = Placement::default();
    let placement = Placement {
        start,
        origin: attribute(image, "Origin", unplaced.origin)?,
        spacing: attribute(image, "Spacing", unplaced.spacing)?,
        direction: attribute(image, "Direction", unplaced.direction)?,
    };

    let encoding = Encoding::of(root, appended)?;
    let (mut arrays, mut ghosts) = (Vec::new(), None);
    for data in children(piece, "PointData").flat_map(|section| children(section, "DataArray")) {
        let name = data.attribute("Name").unwrap_or_default();
        if name == GHOST_ARRAY {
            ghosts = Some(data);
            continue;
        }
        let [components] = attribute(data, "NumberOfComponents", [1])?;
        let is_active = data.parent().and_then(|section| section.attribute("Scalars")) == Some(name);
        arrays.push(Candidate { name: name.to_owned(), components, is_active, data });
    }
    let flags = ghosts.map(|ghosts| encoding.decode(ghosts, ScalarType::UInt8, grid.vertices())).transpose()?;
    let hidden = hidden_points(flags.unwrap_or_default());
    let mut cell_arrays = children(piece, "CellData").flat_map(|section| children(section, "DataArray"));
    if let Some(ghosts) = cell_arrays.find(|data| data.attribute("Name") == Some(GHOST_ARRAY)) {
        let cells = grid.dims().map(|size| size.max(2) - 1);
        refuse_cut_out_cells(
            grid,
            cells,
            &encoding.decode(ghosts, ScalarType::UInt8, cells.iter().product())?,
            &hidden,
        )?;
    }
    let Candidate { name, data, .. } = choose_array(arrays, options.array.as_deref())?;
    let type_name = data.attribute("type").unwrap_or_default();
    let Some(scalar) = ScalarType::from_name(type_name) else {
        refuse!("array {name:?} has the type {type_name:?}, which is not a number");
    };
    Ok(Volume { name, grid, placement, scalar, bytes: encoding.decode(data, scalar, grid.vertices())?, hidden })
}

/// Holes in a grid are at its points.
fn refuse_cut_out_cells(grid: Grid, [cx, cy, _]: [usize; 3], flags: &[u8], hidden: &[u8]) -> Result<()> {
    const HIDDEN_OR_REFINED: u8 = 32 | 8;
    let dims = grid.dims();
    for cell in (0..flags.len()).filter(|&cell| flags[cell] & HIDDEN_OR_REFINED != 0) {
        let is_hidden = |corner: usize| {
            let at = [cell % cx, cell / cx % cy, cell / cx / cy];
            let [x, y, z] = [0, 1, 2].map(|axis| (at[axis] + (corner >> axis & 1)).min(dims[axis] - 1));
            hidden.get(x + dims[0] * (y + dims[1] * z)).is_some_and(|&flag| flag != 0)
        };
        if !(0..8).any(is_hidden) {
            refuse!("cell {cell} is hidden but its corners are not; only the ParaView filters take such an image");
        }
    }
    Ok(())
}

/// No tag holds a `<`, and each of its attributes has two quotes.
fn check_markup(text: &[u8]) -> Result<()> {
    XML_TAGS.check(memchr::memchr_iter(b'<', text).count())?;
    let mut quotes = 0;
    for place in memchr::memchr3_iter(b'<', b'"', b'\'', text) {
        quotes = if text[place] == b'<' { 0 } else { quotes + 1 };
        XML_ATTRIBUTES.check(quotes / 2)?;
    }
    Ok(())
}

fn children<'a>(node: Node<'a, 'a>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.children().filter(move |child| child.has_tag_name(tag))
}

fn attribute<T: std::str::FromStr, const N: usize>(node: Node, name: &str, default: [T; N]) -> Result<[T; N]> {
    node.attribute(name).map_or(Ok(default), |text| numbers(text, name))
}

/// A well-formed document, and the bytes that follow the underscore in its `AppendedData` element.
fn split_off_appended(file: &[u8]) -> Result<(Cow<'_, str>, &[u8])> {
    let Some(tag) = memmem::find(file, b"<AppendedData") else {
        return Ok((text_of(file), &[]));
    };
    let Some(underscore) = memchr::memchr(b'_', &file[tag..]).map(|distance| tag + distance) else {
        refuse!("the file is cut off before its data");
    };
    let head = joined_up(&[text_of(&file[..underscore]).as_bytes(), b"</AppendedData></VTKFile>"]);
    Ok((String::from_utf8(head).map_err(bad_input)?.into(), &file[underscore + 1..]))
}
