//! The geometry of 2-separatrices.
//!
//! A 2-saddle's wall descends: it is the faces on the gradient paths down from it. A 1-saddle's ascends: it is the duals
//! of the edges on the paths up from it. After simplification a wall also takes in those of some cancelled saddles.
//!
//! Walls merge, so together they can be far larger than the domain. Host threads search each in a [`Sheet`], in an
//! order that is part of the result. The device then writes the polygons of its nodes.

mod kernels;
mod sheet;
mod smoothing;
mod surface;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::{Arrows, Complex, Outputs};
use crate::Result;
use crate::device::lists::*;
use crate::domain::{Field, Space};
use crate::output::Surface;
use crate::progress::{CancellationToken, Run};
use sheet::{Search, Sheet};
pub(crate) use smoothing::REFINING_ROUNDS;

/// Which walls to draw. Only a volume has any.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WallOutputs {
    /// Those of the 1-saddles, which part the basins of minima.
    pub ascending: bool,
    /// Those of the 2-saddles, which part the basins of maxima.
    pub descending: bool,
    /// Walls with more polygons than this in all are left out, with a warning.
    pub maximum_geometry_size: u64,
}

impl Default for WallOutputs {
    fn default() -> Self {
        Self { ascending: true, descending: true, maximum_geometry_size: Outputs::default().maximum_geometry_size }
    }
}

impl WallOutputs {
    /// The indices of the saddles whose walls are wanted.
    pub(crate) fn indices(&self, complex: &Complex) -> impl Iterator<Item = usize> {
        let is_volume = complex.domain.dimension() == 3;
        [(1, self.ascending), (2, self.descending)]
            .into_iter()
            .filter(move |&(_, on)| on && is_volume)
            .map(|(index, _)| index)
    }

    /// No limit can be higher, because offsets into the corners are 32-bit.
    fn limit(&self) -> u64 {
        self.maximum_geometry_size.min(400_000_000)
    }

    /// Counting goes on past a small limit, to tell the size, for as long as that is quick.
    pub(crate) fn give_up_after(&self) -> u64 {
        self.limit().max(50_000_000)
    }
}

/// The 2-separatrices of a complex. `docs/morse-smale.md` lists their arrays.
#[derive(Debug, Clone, PartialEq)]
pub struct Walls {
    pub surface: Surface,
    /// What was left out, and why.
    pub warnings: Vec<String>,
}

/// The walls of the saddles of one index.
pub(crate) struct Family {
    pub index: usize,
    /// The `SeparatrixId` of the first.
    pub first_id: usize,
    /// For each wall, the ranks of the original saddles whose walls make it up, its own first.
    pub members: Vec<Vec<u32>>,
}

/// A family whose sheet is ready. Its members are nodes of that.
struct Drawable {
    family: Family,
    sheet: Sheet,
    source_ids: Vec<i64>,
    /// The nodes of each wall.
    walls: Vec<Vec<u32>>,
}

/// So many nodes of a wall are worth a thread.
const STRETCH: usize = 1 << 13;

impl Complex {
    /// The walls of this complex, which was computed from `field` on `run`'s device.
    pub fn walls(&self, run: &mut Run, field: &Field, outputs: &WallOutputs) -> Result<Walls> {
        self.check(run.device, Some(field))?;
        draw(run, self, self.arrows(), field, Some(self.families(outputs)), (outputs, 0))
    }

    /// A wall for each saddle.
    pub(crate) fn families(&self, outputs: &WallOutputs) -> Vec<Family> {
        let points = &self.graph.points;
        let family = |index| Family {
            index,
            first_id: points.range(index).start - points.range(1).start,
            members: (0..points.range(index).len() as u32).map(|rank| filled(rank, 1)).listed(),
        };
        outputs.indices(self).map(family).collect()
    }
}

/// There are no `families` if their members alone are too many to count.
pub(crate) fn draw(
    run: &mut Run,
    complex: &Complex,
    arrows: Arrows,
    field: &Field,
    families: Option<Vec<Family>>,
    (outputs, smoothing): (&WallOutputs, u32),
) -> Result<Walls> {
    let (most, limit) = (outputs.give_up_after(), outputs.limit());
    let (polygons, mut drawables) = (AtomicU64::new(if families.is_some() { 0 } else { most + 1 }), Vec::new());
    for family in families.into_iter().flatten().filter(|family| !family.members.is_empty()) {
        if polygons.load(Relaxed) <= most {
            drawables.push(run.stage("sheets", 0.0, |run| Drawable::new(run, complex, arrows, family))?);
        }
    }
    run.stage("sizes of walls", 0.0, |run| {
        run.on_host(0, |token| drawables.par_iter_mut().try_for_each(|it| it.measure(&polygons, most, token)))
    })?;
    let (polygons, mut warnings) = (polygons.into_inner(), Vec::new());
    if polygons > limit {
        let size = if polygons > most { format!("more than {most}") } else { polygons.to_string() };
        warnings.push(format!(
            "the 2-separatrices are left out: they have {size} polygons, and the maximum geometry size is {limit}. \
             Simplify the field first, switch one kind off, or raise the limit"
        ));
        drawables.clear();
    }
    let space = Space::new(run.device, &complex.domain, field)?;
    let polygons_of = |sheet| run.stage("polygons", 0.0, |run| Sheet::polygons(sheet, run, arrows, &space, smoothing));
    let shapes = drawables.iter().map(|drawable| &drawable.sheet).map(polygons_of).collect::<Result<Vec<_>>>()?;
    let device = run.device;
    let surface = run.stage("walls", 1.0, |_| device.overflowing(|| surface::write(device, &drawables, &shapes)))?;
    Ok(Walls { surface, warnings })
}

impl Drawable {
    fn new(run: &mut Run, complex: &Complex, arrows: Arrows, mut family: Family) -> Result<Self> {
        let points = &complex.graph.points;
        let cells = points.cells.get_range(points.range(family.index))?;
        let source_ids =
            family.members.iter().map(|ranks| complex.domain.id_of(cells[ranks[0] as usize]) as i64).listed();
        let (mut node_of, mut saddles) = (filled(None, cells.len()), Vec::new());
        for member in family.members.iter_mut().flatten() {
            *member = *node_of[*member as usize].get_or_insert_with(|| {
                saddles.add(cells[*member as usize]);
                saddles.len() as u32 - 1
            });
        }
        Ok(Self { sheet: Sheet::new(run, arrows, &saddles, family.index == 1)?, family, source_ids, walls: Vec::new() })
    }

    /// Adds to `polygons`, until that is past `most`.
    fn measure(&mut self, polygons: &AtomicU64, most: u64, token: &CancellationToken) -> Result<()> {
        let wall = |search: &mut Search, members: &Vec<u32>| {
            let mut nodes = Vec::new();
            if polygons.load(Relaxed) <= most {
                nodes = search.nodes(&self.sheet, members.iter().copied(), token).copy();
                let sizes = nodes.par_iter().with_min_len(STRETCH).map(|&node| self.sheet.size_of(node) as u64);
                polygons.fetch_add(sizes.sum(), Relaxed);
            }
            token.check().map(|()| nodes)
        };
        self.walls =
            self.family.members.par_iter().map_init(Search::default, wall).listed().into_iter().try_listed()?;
        Ok(())
    }
}
