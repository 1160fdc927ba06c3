//! All the cells of a mesh, and which are facets of which, on a device.
//!
//! Ids run through the vertices, the edges, the triangles and the tetrahedra, each in the order of their ascending
//! corners; a slot is an id. A cell's *key* is the id of its facet without the last corner, above that corner, so keys
//! sort as cells do. Facet `n` of a cell is the one that lacks corner `n`.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Mesh;
use super::kernels::{DescribeSimplices, KeyFaces, KeysView, MarkBoundary, MarkFlagged, MeshView};
use crate::Result;
use crate::device::kernels::AdjacencyView;
use crate::device::lists::*;
use crate::device::{Adjacency, Buffer, Device, In, IndexSet, bits_below};
use crate::error::{fits_index, refuse};

pub(crate) struct Simplices {
    pub dimension: usize,
    /// The first cell of each dimension, and then the number of cells.
    starts: [u32; 5],
    facets: Buffer<u32>,
    corners: Buffer<u32>,
    cofacets: Adjacency,
    on_boundary: Buffer<u8>,
}

/// The sorted keys of the cells of each dimension from 1 up, as far as they are known.
struct Keys {
    starts: [u32; 5],
    vertex_bits: u32,
    levels: Vec<Buffer<u64>>,
}

impl Keys {
    /// Also clears `unused` at each point that a cell has.
    fn find(device: &Device, mesh: &Mesh, unused: &mut Buffer<u8>) -> Result<Self> {
        let (points, width, simplices) = (mesh.points() as u32, mesh.dimension() + 1, device.upload(mesh.corners())?);
        let count = simplices.len() / width;
        let starts = [0, points, points, points, points];
        let mut known = Self { starts, vertex_bits: bits_below(points.into()), levels: Vec::new() };
        for size in 2..=width {
            let faces = (0..1u32 << width).filter(|chosen| chosen.count_ones() as usize == size).count();
            // It stands for the faces that a degenerate cell lacks, and is added once so that it is always the last.
            let no_key = u64::from(known.starts[size - 1]) << known.vertex_bits;
            let mut keys = device.alloc(fits_index((count * faces + 1) as u64, "faces of cells")?)?;
            let list = KeyFaces {
                simplices: simplices.read(),
                width: width as u32,
                size: size as u32,
                faces: faces as u64,
                known: known.view(),
                no_key,
                keys: keys.write(),
                unused: unused.write(),
            };
            device.launch(count, list)?;
            let level = device.distinct(keys, bits_below(no_key + 1))?;
            let end = fits_index(u64::from(known.starts[size - 1]) + level.len() as u64 - 1, "cells in the mesh")?;
            known.starts[size..].fill(end as u32);
            known.levels.push(level);
        }
        Ok(known)
    }

    fn view(&self) -> KeysView<'_> {
        let [edges, triangles, tetrahedra] = [0, 1, 2].map(|n| self.levels.get(n).map_or(In::EMPTY, Buffer::read));
        KeysView { starts: self.starts, vertex_bits: self.vertex_bits, edges, triangles, tetrahedra }
    }

    /// The corners of a cell.
    fn corners_of(&self, cell: u64) -> Result<Vec<u64>> {
        let dimension = self.starts[1..4].iter().filter(|&&start| cell >= start.into()).count();
        let Some(level) = dimension.checked_sub(1) else { return Ok(vec![cell]) };
        let key = self.levels[level].get((cell - u64::from(self.starts[dimension])) as usize)?;
        Ok([self.corners_of(key >> self.vertex_bits)?, vec![key % (1 << self.vertex_bits)]].concat())
    }

    /// Refuses a boundary that lies twice in one place: the two sides of a seam whose points were never merged.
    fn refuse_seams(&self, device: &Device, on_boundary: &Buffer<u8>, coordinates: &[[f64; 3]]) -> Result<()> {
        let is_line = self.levels.len() == 1;
        let [begin, end] = [0, 1].map(|n| self.starts[n + usize::from(!is_line)] as usize);
        let flags = on_boundary.read().slice(begin..end);
        let rim = IndexSet::select(device, flags.len(), |n, words| device.launch(n, MarkFlagged { flags, words }))?;
        let keys = if is_line { rim.members(device)? } else { rim.pick(device, &self.levels[0])? };
        let mut seen = FxHashMap::default();
        for key in keys.to_vec()? {
            let last = key % (1 << self.vertex_bits);
            let ends = [if is_line { last } else { key >> self.vertex_bits }, last];
            let mut ends = ends.map(|point| (coordinates[point as usize].map(|part| (part + 0.0).to_bits()), point));
            ends.sort_unstable();
            let [(from, first), (to, second)] = ends;
            if (is_line || from != to)
                && let Some(other) = seen.room_for(1).insert([from, to], [first, second])
            {
                let [one, twin] = if other[0] == first { [other[1], second] } else { [other[0], first] };
                refuse!(
                    "the mesh has duplicate points, such as {one} and {twin}, along a seam that would be a false \
                     boundary; merge them with Clean, or Clean to Grid, first"
                );
            }
        }
        Ok(())
    }
}

impl MeshView<'_> {
    /// What a grid has.
    pub(super) const NONE: Self = Self {
        dimension: 0,
        starts: [0; 5],
        first_top: 0,
        slots: 0,
        facets: In::EMPTY,
        corners: In::EMPTY,
        cofacets: AdjacencyView { starts: In::EMPTY, neighbours: In::EMPTY },
        on_boundary: In::EMPTY,
    };
}

impl Simplices {
    /// Also says which points are in no cell.
    pub fn build(device: &Device, mesh: &Mesh, coordinates: &[f64]) -> Result<(Self, Buffer<u8>)> {
        let mut unused = device.alloc(mesh.points())?;
        device.fill_bytes(&mut unused, 1)?;
        let keys = Keys::find(device, mesh, &mut unused)?;
        let (starts, dimension, cells) = (keys.starts, mesh.dimension(), keys.starts[4] as usize);

        let entries = (1..4).map(|n| (n as u64 + 1) * u64::from(starts[n + 1] - starts[n])).sum::<u64>();
        let entries = fits_index(entries, "facets of cells")?;
        let (mut facets, mut corners, mut incidences) =
            (device.alloc(entries)?, device.alloc(entries)?, device.alloc(entries)?);
        let describe = DescribeSimplices {
            known: keys.view(),
            facets: facets.write(),
            corners: corners.write(),
            incidences: incidences.write(),
        };
        device.launch(cells - mesh.points(), describe)?;
        let cofacets = Adjacency::new(device, cells, incidences)?;
        let mut built = Self { dimension, starts, facets, corners, cofacets, on_boundary: device.alloc(0)? };

        let (mut on_boundary, mut first_crowded) = (device.zeros(cells)?, device.all_ones(1)?);
        let below_top = built.of_dimension(dimension - 1);
        let mark = MarkBoundary {
            mesh: built.view(),
            first: below_top.start as u64,
            on_boundary: on_boundary.write(),
            first_crowded: first_crowded.write(),
        };
        device.launch(below_top.len(), mark)?;
        let cell = first_crowded.get(0)?;
        if cell != u64::MAX {
            let [facet, tops] = [["point", "lines"], ["edge", "faces"], ["face", "solids"]][dimension - 1];
            refuse!(
                "the mesh is not a manifold: more than two {tops} meet at the {facet} with the point ids {:?}, so a \
                 path up through it has no one way on; take one part with Extract Selection or Threshold first, or \
                 if Contour made it, choose a value that no point has",
                keys.corners_of(cell)?
            );
        }
        keys.refuse_seams(device, &on_boundary, coordinates.as_chunks().0)?;
        built.on_boundary = on_boundary;
        Ok((built, unused))
    }

    pub fn cells(&self) -> usize {
        self.starts[4] as usize
    }

    pub fn slots(&self) -> usize {
        self.cells().next_multiple_of(8)
    }

    pub fn of_dimension(&self, dimension: usize) -> Range<usize> {
        self.starts[dimension] as usize..self.starts[dimension + 1] as usize
    }

    pub fn view(&self) -> MeshView<'_> {
        MeshView {
            dimension: self.dimension as u32,
            starts: self.starts,
            first_top: self.starts[self.dimension],
            slots: self.slots() as u32,
            facets: self.facets.read(),
            corners: self.corners.read(),
            cofacets: self.cofacets.view(),
            on_boundary: self.on_boundary.read(),
        }
    }
}
