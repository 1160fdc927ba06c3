//! Arrays on the pieces of an image: from pieces into windows, and from windows back into pieces.

use bytemuck::Pod;
use rayon::prelude::*;

use super::extent::Extent;
use super::layout::Layout;
use super::window::Window;
use crate::Result;
use crate::device::{Buffer, Device, HostBytes, look_up};
use crate::domain::Grid;
use crate::team::{Message, Team};

/// So many bytes are worth a thread.
const CLEARED_AT_ONCE: usize = 1 << 20;

fn put_tile(message: &mut Message, tile: Extent, width: usize, source: (&[u8], &Extent)) {
    tile.copy(width, source, (message.put(&[tile]).room(width * tile.vertices()), &tile));
}

fn tiles_in(messages: &[Message]) -> impl Iterator<Item = (Extent, &[u8])> {
    messages.iter().map(Message::reader).flat_map(|mut reader| {
        std::iter::from_fn(move || (!reader.is_done()).then(|| (reader.take::<Extent>()[0], reader.take())))
    })
}

/// An array on this rank's pieces, and on the ghosts that its bricks need from other ranks.
pub(super) struct Mosaic<'a> {
    layout: &'a Layout,
    width: usize,
    /// An empty one stands for zeros.
    own: Vec<&'a [u8]>,
    ghosts: Vec<Message>,
}

impl<'a> Mosaic<'a> {
    pub fn share(team: &mut Team, layout: &'a Layout, width: usize, own: Vec<&'a [u8]>) -> Result<Self> {
        let mut mosaic = Self { layout, width, own, ghosts: Vec::new() };
        let mut outgoing = vec![Message::default(); team.count()];
        for brick in layout.bricks.iter().filter(|brick| brick.rank != layout.rank) {
            for (part, _) in brick.window.parts() {
                for (owned, source) in mosaic.own_tiles() {
                    let tile = part.shared_with(&owned);
                    tile.inspect(|&tile| put_tile(&mut outgoing[brick.rank], tile, width, source));
                }
            }
        }
        mosaic.ghosts = team.exchange(outgoing)?;
        Ok(mosaic)
    }

    /// What each own brick owns, and the array that has it.
    fn own_tiles(&self) -> impl Iterator<Item = (Extent, (&[u8], &Extent))> {
        let first = self.layout.pieces.partition_point(|piece| piece.rank < self.layout.rank);
        let tiles = self.layout.own().iter().map(move |brick| {
            (brick.window.owned, (self.own[brick.piece - first], &self.layout.pieces[brick.piece].extent))
        });
        tiles.filter(|(_, (bytes, _))| !bytes.is_empty())
    }

    /// The array on the window of one of this rank's bricks.
    pub fn on<T: Pod + Send>(&self, device: &Device, window: &Window) -> Result<Buffer<T>> {
        device.produce(self.width * window.grid.vertices() / size_of::<T>(), |target: &mut [T]| {
            let target: &mut [u8] = bytemuck::cast_slice_mut(target);
            // Only a mask has gaps.
            if self.width == 1 {
                target.par_chunks_mut(CLEARED_AT_ONCE).for_each(|part| part.fill(0));
            }
            for (part, frame) in window.parts() {
                let mut paste = |tile: Extent, source: (&[u8], &Extent)| {
                    part.shared_with(&tile).inspect(|shared| shared.copy(self.width, source, (target, &frame)));
                };
                self.own_tiles().for_each(|(tile, source)| paste(tile, source));
                tiles_in(&self.ghosts).for_each(|(tile, bytes)| paste(tile, (bytes, &tile)));
            }
        })
    }
}

/// A new array on every piece, which bricks fill with what they own.
pub(super) struct Canvas<'a> {
    layout: &'a Layout,
    width: usize,
    own: Vec<(Extent, HostBytes)>,
    outgoing: Vec<Message>,
}

impl<'a> Canvas<'a> {
    pub fn new(team: &Team, layout: &'a Layout, width: usize) -> Result<Self> {
        let pieces = layout.pieces.iter().filter(|piece| piece.rank == layout.rank);
        let own = pieces.map(|piece| Ok((piece.extent, HostBytes::new(width * piece.extent.vertices())?)));
        Ok(Self { layout, width, own: own.collect::<Result<_>>()?, outgoing: vec![Message::default(); team.count()] })
    }

    pub fn paint<T: Pod>(&mut self, device: &Device, window: &Window, values: Buffer<T>) -> Result<()> {
        let bytes = device.hand_over(values)?;
        device.on_host(|| self.paint_bytes(window, &bytes));
        Ok(())
    }

    /// The same for values that are on the host, from one of its threads.
    pub fn paint_bytes(&mut self, window: &Window, bytes: &[u8]) {
        self.spread(window.owned, (bytes, &window.frame_at(window.owned.low)));
    }

    /// Onto the pieces of all ranks.
    fn spread(&mut self, tile: Extent, source: (&[u8], &Extent)) {
        self.paste(tile, source);
        for piece in self.layout.pieces.iter().filter(|piece| piece.rank != self.layout.rank) {
            let shared = piece.extent.shared_with(&tile);
            shared.inspect(|&shared| put_tile(&mut self.outgoing[piece.rank], shared, self.width, source));
        }
    }

    fn paste(&mut self, tile: Extent, source: (&[u8], &Extent)) {
        for (extent, target) in &mut self.own {
            extent.shared_with(&tile).inspect(|shared| shared.copy(self.width, source, (target, extent)));
        }
    }

    /// The array on each of this rank's pieces.
    pub fn finish(mut self, team: &mut Team) -> Result<Vec<HostBytes>> {
        let incoming = team.exchange(std::mem::take(&mut self.outgoing))?;
        tiles_in(&incoming).for_each(|(tile, bytes)| self.paste(tile, (bytes, &tile)));
        Ok(self.own.into_iter().map(|(_, bytes)| bytes).collect())
    }
}

/// From an array on each of this rank's pieces, one on the whole `grid` for rank 0. Other ranks get an empty one.
pub(super) fn gather(team: &mut Team, layout: &Layout, grid: Grid, width: usize, own: Vec<&[u8]>) -> Result<HostBytes> {
    let (mosaic, whole) = (Mosaic { layout, width, own, ghosts: Vec::new() }, Extent::new([0; 3], grid.dims()));
    let (mut message, mut all) =
        (Message::default(), HostBytes::new(if layout.rank == 0 { width * grid.vertices() } else { 0 })?);
    // Only a mask has gaps.
    if width == 1 {
        all.fill(0);
    }
    for (tile, source) in mosaic.own_tiles() {
        match layout.rank {
            0 => tile.copy(width, source, (&mut all, &whole)),
            _ => put_tile(&mut message, tile, width, source),
        }
        look_up()?;
    }
    tiles_in(&team.gather(message)?).for_each(|(tile, bytes)| tile.copy(width, (bytes, &tile), (&mut all, &whole)));
    Ok(all)
}

/// The reverse.
pub(super) fn scatter(
    team: &mut Team,
    layout: &Layout,
    grid: Grid,
    width: usize,
    all: &[u8],
) -> Result<Vec<HostBytes>> {
    let (mut canvas, whole) = (Canvas::new(team, layout, width)?, Extent::new([0; 3], grid.dims()));
    for brick in layout.joined() {
        canvas.spread(brick.window.owned, (all, &whole));
        look_up()?;
    }
    canvas.finish(team)
}
