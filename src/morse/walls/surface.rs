//! The result: the polygons of each wall's nodes, one wall after another.

use rayon::prelude::*;

use super::kernels::{MeasureWalls, WriteWalls};
use super::sheet::Polygons;
use super::{Drawable, STRETCH};
use crate::Result;
use crate::device::lists::*;
use crate::device::{Buffer, Device, Pooled};
use crate::error::fits_index;
use crate::output::{Array, Surface, names};

/// The nodes of all walls of one family, and where each goes among that family's polygons and corners.
struct Placed {
    nodes: Buffer<u32>,
    wall_ends: Buffer<u64>,
    polygons_before: Buffer<u64>,
    corners_before: Buffer<u64>,
    polygons: u64,
    corners: u64,
}

impl Placed {
    fn new(device: &Device, Drawable { sheet, walls, .. }: &Drawable) -> Result<Self> {
        let ends = walls.iter().scan(0, |end, nodes| {
            *end += nodes.len() as u64;
            Some(*end)
        });
        let (wall_ends, count) = (device.upload(&ends.listed())?, walls.iter().map(Vec::len).sum());
        let nodes = device.produce(count, |mut rest: &mut [u32]| {
            let rooms = walls.iter().map(|nodes| rest.split_off_mut(..nodes.len()).unwrap_or_default()).listed();
            rooms.into_par_iter().zip(walls).for_each(|(room, nodes)| copy(nodes, room));
        })?;
        let (mut polygons_before, mut corners_before) = (device.alloc(count + 1)?, device.alloc(count + 1)?);
        let (members, polygons, corners) =
            (sheet.members(nodes.read()), polygons_before.write(), corners_before.write());
        device.launch(count, MeasureWalls { members, polygons, corners })?;
        let (polygons, corners) = (device.scan(&mut polygons_before)?, device.scan(&mut corners_before)?);
        Ok(Self { nodes, wall_ends, polygons_before, corners_before, polygons, corners })
    }
}

fn copy<T: Copy + Send + Sync>(source: &[T], target: &mut [T]) {
    target.par_chunks_mut(STRETCH).zip(source.par_chunks(STRETCH)).for_each(|(to, from)| to.copy_from_slice(from));
}

pub(super) fn write(device: &Device, drawables: &[Drawable], shapes: &[Polygons]) -> Result<Surface> {
    let placed = drawables.iter().map(|drawable| Placed::new(device, drawable)).try_listed()?;
    let count = placed.iter().map(|it| it.polygons as usize).sum::<usize>();
    let corners = fits_index(placed.iter().map(|it| it.corners).sum::<u64>(), "corners of 2-separatrices")?;
    let (mut offsets, mut connectivity) = (device.zeros(count + 1)?, device.alloc(corners)?);
    let (mut types, mut ids, mut sources) = (device.alloc(count)?, device.alloc(count)?, device.alloc(count)?);
    let mut points = Pooled::alloc(shapes.iter().map(|shape| shape.points.len()).sum())?;

    let (mut first_polygon, mut first_corner, mut first_point) = (0, 0, 0);
    for ((Drawable { family, sheet, source_ids, .. }, shape), placed) in drawables.iter().zip(shapes).zip(placed) {
        let source_ids = device.upload(source_ids)?;
        let write = WriteWalls {
            members: sheet.members(placed.nodes.read()),
            polygons_before: placed.polygons_before.read(),
            corners_before: placed.corners_before.read(),
            sheet_polygons: shape.starts.read(),
            sheet_corners: shape.corners.read(),
            wall_ends: placed.wall_ends.read(),
            source_ids: source_ids.read(),
            index: family.index as i8,
            first_id: family.first_id as u64,
            first_polygon,
            first_corner,
            first_point: first_point as i32,
            offsets: offsets.write(),
            connectivity: connectivity.write(),
            types: types.write(),
            ids: ids.write(),
            sources: sources.write(),
        };
        device.launch(placed.nodes.len(), write)?;
        let own_points = &mut points[3 * first_point..][..shape.points.len()];
        device.on_host_for(shape.points.len(), || copy(&shape.points, own_points));
        (first_polygon, first_corner) = (first_polygon + placed.polygons, first_corner + placed.corners);
        first_point += shape.points.len() / 3;
    }
    Ok(Surface {
        points: Array::pooled(names::POINTS, points, 3),
        offsets: Array::take(device, "offsets", offsets)?,
        connectivity: Array::take(device, "connectivity", connectivity)?,
        cell_data: vec![
            Array::take(device, names::SEPARATRIX_TYPE, types)?,
            Array::take(device, names::SEPARATRIX_ID, ids)?,
            Array::take(device, names::SOURCE_ID, sources)?,
        ],
    })
}
