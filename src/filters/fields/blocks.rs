//! The domains of an input that have the chosen array. Blocks are domains of their own, but partitions are the pieces of
//! one. All ranks have the same tree, though not the same leaves, and so find the same domains.

use bytemuck::{Pod, Zeroable};

use super::choice::Choice;
use crate::Result;
use crate::error::refuse;
use crate::filters::Takes;
use crate::filters::column::Place;
use crate::filters::source::{Attribute, DataSet, Shape};
use crate::team::{Message, Team};

/// The last of VTK's cell types that is just points.
const POLY_VERTEX: u8 = 2;

pub(super) struct Domain<'a> {
    /// Of its first piece, if it has one here.
    pub flat_index: usize,
    /// This rank's, each with its array.
    pub pieces: Vec<(&'a DataSet<'a>, &'a Attribute<'a>)>,
}

/// How many of a domain's pieces, on all ranks, are so.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct Census {
    with_points: usize,
    with_the_array: usize,
    loose_points: usize,
    /// Along each axis.
    thick: [usize; 3],
    /// Each end of the whole extent.
    reaching: [usize; 6],
}

/// Each domain's own node, and its pieces that have points.
fn leaves_by_domain<'a>(data: &'a [DataSet<'a>]) -> Vec<(&'a DataSet<'a>, Vec<&'a DataSet<'a>>)> {
    let (mut domains, mut still_inside) = (Vec::new(), 0usize);
    for node in data {
        if still_inside == 0 && node.shape == Shape::Blocks {
            continue;
        } else if still_inside == 0 {
            domains.push((node, Vec::new()));
        }
        still_inside = still_inside.saturating_sub(1).saturating_add(node.children);
        let is_piece = (node.shape.is_grid() || node.shape == Shape::Points) && node.size > 0;
        domains.last_mut().into_iter().filter(|_| is_piece).for_each(|(_, pieces)| pieces.push(node));
    }
    domains
}

fn is_thick(piece: &DataSet, axis: usize) -> bool {
    !piece.shape.is_grid() || piece.extent[2 * axis] < piece.extent[2 * axis + 1]
}

impl Census {
    fn of(pieces: &[&DataSet], choice: &Choice, whole: Option<[i32; 6]>) -> Self {
        let count = |test: &dyn Fn(&DataSet) -> bool| pieces.iter().filter(|piece| test(piece)).count();
        let reaches = |piece: &DataSet, end: usize| match whole.filter(|it| it[0] <= it[1] && piece.shape.is_grid()) {
            Some(whole) if end.is_multiple_of(2) => piece.extent[end] <= whole[end],
            Some(whole) => piece.extent[end] >= whole[end],
            None => true,
        };
        Self {
            with_points: pieces.len(),
            with_the_array: count(&|piece| choice.find(piece).is_some()),
            loose_points: count(&|it| !it.shape.is_grid() && it.cells.types.iter().all(|&kind| kind <= POLY_VERTEX)),
            thick: std::array::from_fn(|axis| count(&|piece| is_thick(piece, axis))),
            reaching: std::array::from_fn(|end| count(&|piece| reaches(piece, end))),
        }
    }

    fn of_all_ranks(team: &mut Team, own: &[Self]) -> Result<Vec<Self>> {
        let mut sums = Vec::new();
        for message in team.all_gather(Message::of(own))? {
            let counts = message.reader().take::<usize>();
            sums.resize(sums.len().max(counts.len()), 0);
            sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
        }
        Ok(bytemuck::cast_slice(&sums).to_vec())
    }
}

/// Also returns whether more than one domain has points, with or without the array.
pub(super) fn select<'a>(
    team: &mut Team,
    data: &'a [DataSet<'a>],
    choice: &Choice,
    whole_extent: Option<[i32; 6]>,
    takes: Takes,
) -> Result<(Vec<Domain<'a>>, bool)> {
    let advice = match takes {
        Takes::Field => "make cells with Delaunay 2D or Delaunay 3D, or apply Resample To Image",
        _ => {
            "connect an image or a mesh with an array, or any output of GPU Morse-Smale Complex with no filter in between"
        }
    };
    if let Some(root) = data.first().filter(|root| matches!(root.shape, Shape::Table | Shape::Other)) {
        refuse!("the input is a {}, not a grid or a mesh; {advice}", root.class);
    }
    let leaves = leaves_by_domain(data);
    let own = Vec::from_iter(leaves.iter().map(|(_, pieces)| Census::of(pieces, choice, whole_extent)));
    let all = Census::of_all_ranks(team, &own)?;
    let has_others = match all.iter().filter(|census| census.with_points > 0).count() {
        0 => refuse!("the input has no points"),
        filled => filled > 1,
    };
    // A rank may have failed to read its piece, or have been asked for the whole by a filter that cannot give it.
    if data.first().is_some_and(|root| root.shape.is_grid()) && all[0].reaching.contains(&0) {
        if team.count() > 1 {
            refuse!("the pieces of all ranks together do not reach the ends of the input's whole extent");
        }
        refuse!(
            "a filter further down has asked each rank for the whole result, but this one has only a piece of the \
             input; save the result and open it, or run on one rank"
        );
    }

    let mut domains = Vec::new();
    for (number, census) in all.iter().enumerate() {
        let (node, own) = leaves.get(number).map_or((None, &[][..]), |(node, pieces)| (Some(*node), pieces));
        let flat_index = own.first().copied().or(node).map_or(0, |first| first.number);
        let block = if has_others { format!("block {flat_index}: ") } else { String::new() };
        if node.is_some_and(|node| node.shape == Shape::Levels) && census.with_points > 1 {
            refuse!("the input is AMR in {} partitions; join them with Resample To Image", census.with_points);
        } else if census.with_the_array == 0 {
            continue;
        } else if census.loose_points == census.with_points {
            refuse!("{block}the input is loose points, not a grid or a mesh; {advice}");
        }
        let mut pieces = Vec::new();
        for &piece in own {
            // Such a piece is a face of another, and has none of the whole's cells.
            let is_flatter = (0..3).any(|axis| census.thick[axis] > 0 && !is_thick(piece, axis));
            match choice.find(piece) {
                Some(array) if array.place == Place::PointData || !is_flatter => pieces.push((piece, array)),
                None if !is_flatter => refuse!("{block}in one of its pieces, {}", choice.missing_in(piece)),
                _ => {}
            }
        }
        domains.push(Domain { flat_index, pieces });
    }
    if let (true, Some(piece)) = (domains.is_empty(), leaves.iter().find_map(|(_, pieces)| pieces.first())) {
        refuse!("{}", choice.missing_in(piece));
    }
    // A rank without points hears of that here.
    team.all(true)?;
    Ok((domains, has_others))
}
