//! Floods along the paths between saddles, from brick to brick.
//!
//! A brick marks only edges of its own, and tells its neighbours of those that they can see. They flood on from there,
//! in rounds, until no brick has anything new to tell.

use rayon::prelude::*;

use super::kernels::{AdmitEdges, FreshEdge, GatherArrows, ListFreshEdges, MarkFreshEdges};
use super::layout::Layout;
use super::stored::{Marks, StoredGradient};
use super::window::Window;
use crate::Result;
use crate::device::lists::*;
use crate::device::{Buffer, IndexSet, Pooled};
use crate::domain::Domain;
use crate::morse::minor::{Spread, flood};
use crate::progress::Run;
use crate::team::{Message, Team};

/// The fewest edges that are worth a thread.
const GRAIN: usize = 8192;

/// Puts `mark`, afresh, on every edge that a path leads through from the `saddles` of each own brick. Those are the
/// window's slots, and so are the marked edges at each brick's entries, which are returned.
pub(super) fn spread(
    run: &mut Run,
    team: &mut Team,
    (layout, stored_gradients): (&Layout, &mut [StoredGradient]),
    saddles: &[&[u64]],
    (way, mark): (Spread, u8),
) -> Result<Vec<Vec<u64>>> {
    let (device, first, mut is_first_round) = (run.device, layout.first_own(), true);
    let (mut inboxes, mut told) = (vec![Vec::new(); stored_gradients.len()], vec![Vec::new(); stored_gradients.len()]);
    let entries = layout.own().iter().map(|brick| device.ready_to_upload(&brick.window.entries())).try_listed()?;
    loop {
        let mut outgoing = vec![Message::default(); team.count()];
        for (own, (brick, stored)) in layout.own().iter().zip(&mut *stored_gradients).enumerate() {
            if !is_first_round && inboxes[own].is_empty() {
                continue;
            }
            let (window, marks) = (&brick.window, Marks::Change { stale: if is_first_round { mark } else { 0 } });
            let (inbox, saddles) = (std::mem::take(&mut inboxes[own]), if is_first_round { saddles[own] } else { &[] });
            let seeds = joined_up(&[&inbox[..], saddles]);
            let fresh = stored.visit(device, window, marks, |gradient| {
                flood_brick(run, (window, &entries[own]), gradient, (&seeds, inbox.len()), (way, mark))
            })?;

            let seen = device.on_host_for(fresh.len(), || {
                let seen_by = |&number: &usize| {
                    let other = &layout.bricks[number].window;
                    let slot_of = |edge: &FreshEdge| other.reached_cell(edge.at.map(|at| at as usize), edge.slot % 8);
                    fresh.iter().filter_map(slot_of).listed()
                };
                brick.neighbours.par_iter().with_min_len(GRAIN.div_ceil(fresh.len().max(1))).map(seen_by).listed()
            });
            told[own].add_all(fresh.iter().map(|edge| edge.slot));
            for (&number, seen) in brick.neighbours.iter().zip(seen) {
                let neighbour = &layout.bricks[number];
                if neighbour.rank == layout.rank {
                    inboxes[number - first].add_all(seen);
                } else if !seen.is_empty() {
                    outgoing[neighbour.rank].put(&[number]).put(&seen);
                }
            }
            run.poll()?;
        }
        for mut reader in team.exchange(outgoing)?.iter().map(Message::reader) {
            while let &[number] = reader.take::<usize>() {
                inboxes[number - first].add_copy(reader.take::<u64>());
            }
        }
        if team.all(inboxes.iter().all(Vec::is_empty))? {
            return Ok(told);
        }
        is_first_round = false;
    }
}

/// Floods from `seeds`, of which the first so many are edges that other bricks have marked. Returns the edges at
/// entries that this has marked.
fn flood_brick(
    run: &mut Run,
    (window, entries): (&Window, &Pooled<u64>),
    gradient: &mut Buffer<u8>,
    (seeds, admitted): (&[u64], usize),
    (way, mark): (Spread, u8),
) -> Result<Pooled<FreshEdge>> {
    let (device, upward) = (run.device, matches!(way, Spread::Up { .. }));
    let (domain, entries) = (Domain::whole(device, window.grid)?, device.upload(entries)?);
    let (mut before, mut seeds) = (device.resized(&entries, entries.len())?, device.upload(seeds)?);
    device.launch(entries.len(), GatherArrows { gradient: gradient.read(), vertices: before.write() })?;
    let admit = AdmitEdges { domain: domain.view(), gradient: gradient.write(), upward, mark, edges: seeds.write() };
    device.launch(admitted, admit)?;
    flood(run, &domain, gradient, seeds.read(), way, mark)?;

    let (gradient, entries, before) = (gradient.read(), entries.read(), before.read());
    let fresh = IndexSet::select(device, 3 * entries.len(), |n, words| {
        device.launch(n, MarkFreshEdges { gradient, entries, before, mark, words })
    })?;
    let (numbers, mut edges) = (fresh.members(device)?, device.alloc(fresh.len())?);
    let list = ListFreshEdges { window: window.in_image(), entries, numbers: numbers.read(), edges: edges.write() };
    device.launch(numbers.len(), list)?;
    device.fetch(edges)
}
