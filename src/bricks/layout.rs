//! The decomposition: which brick owns each vertex, and on which rank. Every rank works out the same.

use rayon::prelude::*;

use super::extent::Extent;
use super::image::{Image, Piece};
use super::window::{GHOSTS, Window};
use crate::Result;
use crate::device::lists::*;
use crate::error::refuse;
use crate::team::{Message, Reader, Team};

pub(super) struct Brick {
    pub rank: usize,
    /// The piece that has its values.
    pub piece: usize,
    pub window: Window,
    /// The bricks that own its exits.
    pub neighbours: Vec<usize>,
}

pub(super) struct Layout {
    pub pieces: Vec<Piece>,
    /// By rank.
    pub bricks: Vec<Brick>,
    /// This process's.
    pub rank: usize,
}

/// How many bricks along each axis leave none with more than `most` vertices, ghosts and all, if any number does.
fn cuts(extent: &Extent, whole: [usize; 3], most: usize) -> [usize; 3] {
    let mut counts = [1; 3];
    loop {
        let sides = [0, 1, 2].map(|axis| extent.dims()[axis].div_ceil(counts[axis]));
        // Rows are what kernels and copies like long.
        let longest = (0..3).max_by_key(|&axis| sides[axis]).unwrap_or(0);
        if sides[longest] == 1
            || (0..3).map(|axis| whole[axis].min(sides[axis] + 2 * GHOSTS)).product::<usize>() <= most
        {
            return counts;
        }
        counts[longest] += 1;
    }
}

impl Layout {
    pub fn new(image: &Image, rank: usize, most_vertices: usize) -> Result<Self> {
        let mut bricks = Vec::new();
        for (number, piece) in image.pieces.iter().enumerate().filter(|(_, piece)| piece.core.vertices() > 0) {
            let without = |parts: Vec<Extent>, earlier: &Piece| {
                parts.into_iter().flat_map(|part| part.without(&earlier.core)).collect()
            };
            let parts = image.pieces[..number].iter().fold(vec![piece.core], without);
            for owned in parts.into_iter().flat_map(|part| part.cut(cuts(&part, image.grid.dims(), most_vertices))) {
                let window = Window::new(image.grid, owned)?;
                bricks.push(Brick { rank: piece.rank, piece: number, window, neighbours: Vec::new() });
            }
        }
        let covered: usize = bricks.iter().map(|brick| brick.window.owned.vertices()).sum();
        if covered < image.grid.vertices() {
            refuse!(
                "the {} pieces have only {covered} of the {} points of the box round them; apply Merge Blocks, or \
                 Resample To Image",
                image.pieces.len(),
                image.grid.vertices()
            );
        }
        let around = |own: usize| {
            Vec::from_iter((0..bricks.len()).filter(|&n| n != own && bricks[own].window.touches(&bricks[n].window)))
        };
        start_shared_threads();
        let neighbours: Vec<_> = (0..bricks.len()).into_par_iter().map(around).collect();
        bricks.iter_mut().zip(neighbours).for_each(|(brick, neighbours)| brick.neighbours = neighbours);
        Ok(Self { pieces: image.pieces.clone(), bricks, rank })
    }

    /// The number of this rank's first brick.
    pub fn first_own(&self) -> usize {
        self.bricks.partition_point(|brick| brick.rank < self.rank)
    }

    pub fn own(&self) -> &[Brick] {
        &self.bricks[self.first_own()..self.bricks.partition_point(|brick| brick.rank <= self.rank)]
    }

    /// The bricks whose reports this rank joins: all on rank 0, and none elsewhere.
    pub fn joined(&self) -> &[Brick] {
        if self.rank == 0 { &self.bricks } else { &[] }
    }

    /// Reads what each of those has put into its rank's message.
    pub fn read<'a, T>(&self, gathered: &'a [Message], mut read: impl FnMut(&mut Reader<'a>) -> T) -> Vec<T> {
        let mut readers = Vec::from_iter(gathered.iter().map(Message::reader));
        self.joined().iter().map(|brick| read(&mut readers[brick.rank])).collect()
    }

    /// Has rank 0 `write` to each brick, by its number. Returns what this rank's bricks get, one after another.
    pub fn scatter(&self, team: &mut Team, mut write: impl FnMut(usize, &mut Message)) -> Result<Message> {
        let mut outgoing = vec![Message::default(); team.count()];
        self.joined().iter().enumerate().for_each(|(number, brick)| write(number, &mut outgoing[brick.rank]));
        Ok(team.exchange(outgoing)?.swap_remove(0))
    }
}
