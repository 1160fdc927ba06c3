//! The part of the gradient that lines or walls are drawn from, brought together on rank 0 as a sparse grid.

use rayon::prelude::*;

use super::Bricks;
use super::kernels::{Drawing, KeepCells, KeepPaths};
use super::spread::spread;
use super::stored::{Marks, arrows_at};
use crate::Result;
use crate::device::lists::*;
use crate::device::{Buffer, Device, In, IndexSet, Out};
use crate::domain::{Domain, Field};
use crate::morse::kernels::{LIVE, REACHED};
use crate::morse::minor::Spread;
use crate::morse::saddle_arcs::Request;
use crate::morse::walls::{self, Family};
use crate::morse::{Arrows, Complex, WallOutputs, Walls};
use crate::progress::Run;
use crate::team::{Message, Team};

/// Vertices of the image, ascending, each with the bytes of its eight cells.
#[derive(Default)]
pub(super) struct Excerpt(Vec<[u64; 2]>);

impl Excerpt {
    fn merge(&mut self, more: impl Iterator<Item = [u64; 2]>) {
        self.0.add_all(more);
        self.0.par_sort_unstable();
        self.0.dedup_by_key(|vertex| vertex[0]);
    }

    /// Runs work that makes results from the excerpt, and from `slopes`.
    fn draw<T>(
        &self,
        run: &mut Run,
        (complex, slopes): (&Complex, &[u8]),
        work: impl FnOnce(&mut Run, Arrows) -> Result<T>,
    ) -> Result<T> {
        let device = run.device;
        device.overflowing(|| {
            let vertices = self.0.iter().map(|vertex| vertex[0]).listed();
            let bytes = self.0.iter().map(|vertex| vertex[1]).chain([0]).listed();
            let (domain, bytes) =
                (Domain::sparse(device, complex.domain.grid, &vertices)?, device.upload(bytemuck::cast_slice(&bytes))?);
            work(run, Arrows { domain: &domain, bytes: &bytes, slopes: device.lend(slopes)?.read() })
        })
    }
}

fn keep_cells(
    device: &Device,
    arrows: Arrows,
    (drawing, mark): (Drawing, u8),
    saddles: In<u64>,
    kept: Out<u64>,
) -> Result<()> {
    let (domain, gradient) = (arrows.domain.view(), arrows.bytes.read());
    device.launch(
        saddles.len() + gradient.len().div_ceil(64),
        KeepCells { domain, gradient, drawing, mark, saddles, kept },
    )
}

impl Bricks {
    /// Runs work that makes results, with the arrows of all 1-separatrices if `request` has any.
    pub fn with_lines<T>(
        &mut self,
        run: &mut Run,
        team: &mut Team,
        (complex, request): (&Complex, &Request),
        work: impl FnOnce(&mut Run, Arrows) -> Result<T>,
    ) -> Result<T> {
        let draws = request.outputs.has_lines();
        if draws && !team.all(self.lines.is_some())? {
            self.lines = Some(run.stage("skeleton", 0.5, |run| self.trace_lines(run, team))?);
        }
        let slopes = self.traced.as_ref().filter(|_| request.refines).map_or(&[][..], |traced| &traced.slopes);
        self.lines.as_ref().filter(|_| draws).unwrap_or(&Excerpt::default()).draw(run, (complex, slopes), work)
    }

    fn trace_lines(&mut self, run: &mut Run, team: &mut Team) -> Result<Excerpt> {
        let used = self.layout.scatter(team, |brick, message| {
            message.put(&self.used_entries[0][brick]).put(&self.used_entries[1][brick]);
        })?;
        let (device, mut used, mut starts) = (run.device, used.reader(), Vec::new());
        for (brick, saddles) in self.layout.own().iter().zip(&self.saddles) {
            let entries = brick.window.entries();
            let mut used = || used.take::<u32>().iter().map(|&entry| entries[entry as usize]).listed();
            starts.push([(saddles[0].copy(), used()), (saddles[1].copy(), used())]);
        }
        let mut excerpt = Excerpt::default();
        self.collect(run, team, &mut excerpt, |own, arrows, kept| {
            for (top, (saddles, entries)) in [false, true].into_iter().zip(&starts[own]) {
                let (saddles, entries, mut walked) =
                    (device.upload(saddles)?, device.upload(entries)?, device.zeros(kept.len())?);
                let (domain, gradient, saddles, entries) =
                    (arrows.domain.view(), arrows.bytes.read(), saddles.read(), entries.read());
                let keep =
                    KeepPaths { domain, gradient, top, saddles, entries, walked: walked.write(), kept: kept.write() };
                device.launch(2 * saddles.len() + entries.len(), keep)?;
            }
            keep_cells(device, arrows, (Drawing::Connectors, LIVE), In::EMPTY, kept.write())
        })?;
        Ok(excerpt)
    }

    /// Draws the walls of the `families` that rank 0 has.
    pub fn walls(
        &mut self,
        run: &mut Run,
        team: &mut Team,
        (complex, field): (&Complex, &Field),
        families: Option<Vec<Family>>,
        (outputs, smoothing): (&WallOutputs, u32),
    ) -> Result<Walls> {
        let (device, points, mut excerpt) = (run.device, &complex.graph.points, Excerpt::default());
        for index in outputs.indices(complex) {
            let (mut cells, mut is_member) =
                (points.cells.get_range(points.range(index))?, filled(false, points.range(index).len()));
            let members =
                families.iter().flatten().filter(|family| family.index == index).flat_map(|family| &family.members);
            members.flatten().for_each(|&rank| is_member[rank as usize] = true);
            let mut is_member = is_member.into_iter();
            cells.retain(|_| is_member.next() == Some(true));
            let saddles = self.layout.scatter(team, |brick, message| {
                let window = &self.layout.bricks[brick].window;
                let seen = cells.par_iter().filter_map(|&cell| window.reached_slot(cell));
                message.put(&seen.listed());
            })?;
            let mut reader = saddles.reader();
            let saddles = Vec::from_iter(self.stored_gradients.iter().map(|_| reader.take::<u64>()));

            // Liveness is settled, so the mark that led to it is free.
            let (way, drawing) = match index {
                1 => (Spread::Up { within: 0 }, Drawing::AscendingWalls),
                _ => (Spread::Down, Drawing::DescendingWalls),
            };
            run.stage("skeleton", 0.0, |run| {
                spread(run, team, (&self.layout, &mut self.stored_gradients), &saddles, (way, REACHED))?;
                self.collect(run, team, &mut excerpt, |own, arrows, kept| {
                    keep_cells(device, arrows, (drawing, REACHED), device.upload(saddles[own])?.read(), kept.write())
                })
            })?;
        }
        excerpt.draw(run, (complex, &[]), |run, arrows| {
            walls::draw(run, complex, arrows, field, families, (outputs, smoothing))
        })
    }

    /// Adds to rank 0's excerpt the vertices that `keep` puts into a set, for each own brick by its number.
    fn collect(
        &mut self,
        run: &mut Run,
        team: &mut Team,
        excerpt: &mut Excerpt,
        keep: impl Fn(usize, Arrows, &mut Buffer<u64>) -> Result<()>,
    ) -> Result<()> {
        let (device, mut message) = (run.device, Message::default());
        for (own, (brick, stored)) in self.layout.own().iter().zip(&mut self.stored_gradients).enumerate() {
            let (window, domain) = (&brick.window, Domain::whole(device, brick.window.grid)?);
            let (vertices, arrows) = stored.visit(device, window, Marks::Read, |gradient| {
                let mut kept = device.zeros(window.grid.vertices().div_ceil(64))?;
                keep(own, Arrows { domain: &domain, bytes: gradient, slopes: In::EMPTY }, &mut kept)?;
                let kept = IndexSet::from_words(device, kept)?.members(device)?;
                Ok((kept.to_vec()?, arrows_at(device, gradient, kept)?))
            })?;
            let all = vertices.par_iter().zip(&*arrows).map(|(&vertex, &bytes)| [window.outward(vertex), bytes]);
            message.put(&device.on_host(|| all.filter(|vertex| window.owns(vertex[0])).listed()));
            run.poll()?;
        }
        let gathered = team.gather(message)?;
        let reports = self.layout.read(&gathered, |reader| reader.take::<[u64; 2]>());
        device.on_host(|| excerpt.merge(reports.into_iter().flatten().copied()));
        Ok(())
    }
}
