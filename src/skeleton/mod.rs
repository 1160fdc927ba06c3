//! The ridge skeleton: the valley lines of a simplified complex as a graph, with smooth branches between its nodes.
//! `docs/skeleton.md` has the definitions.
//!
//! Ridges are the valley lines of the reversed field, so they reach peaks on the border. What follows here is host work
//! on the lines alone.

mod network;
mod smoothing;
mod spurs;

use rayon::prelude::*;

use crate::Result;
use crate::device::lists::*;
use crate::device::{DisjointSets, HostBytes, Leash};
use crate::domain::kernels::Periods;
use crate::domain::{Field, Gap};
use crate::error::fits_index;
use crate::morse::Ports;
use crate::output::{Array, CellKind, Cells, PolyData, find, names};
use crate::persistence::Threshold;
use network::{Branch, Filament, Network};
use smoothing::{Point, plus, smoothed, steps};

#[derive(Clone, Copy)]
pub(crate) struct Options {
    pub follows_ridges: bool,
    /// Either count is one of extrema.
    pub threshold: Threshold,
    /// NaN is none.
    pub background: f64,
    pub minimum_spur_length: f64,
}

pub(crate) struct Skeleton {
    pub branches: PolyData,
    pub nodes: PolyData,
}

/// The values in the opposite order, with the same gaps between them.
pub(crate) fn reversed(field: &Field, leash: &Leash) -> Result<HostBytes> {
    const PIECE: usize = 1 << 20;
    let (scalar, mut bytes) = (field.scalar(), HostBytes::new(field.bytes().len())?);
    let mask = if scalar.is_float() { 1 << (8 * scalar.width() - 1) } else { u64::MAX };
    let masks = scalar.bytes_of(&mask).repeat(PIECE.min(bytes.len()) / scalar.width());
    bytes.par_chunks_mut(PIECE).zip(field.bytes().par_chunks(PIECE)).try_for_each(|(to, from)| {
        to.iter_mut().zip(from).zip(&masks).for_each(|((to, from), mask)| *to = from ^ mask);
        leash.check()
    })?;
    Ok(bytes)
}

/// The vertices that the lines pass, which are called points here.
struct Course<'a> {
    field: &'a Field<'a>,
    periods: Periods,
    /// Ascending.
    vertices: Vec<u64>,
    places: Vec<Point>,
    /// Each from a fork to the extremum that has taken its place, by fork.
    stubs: Vec<Vec<u32>>,
}

fn numbers<T: bytemuck::Pod>(array: Option<&Array>) -> &[T] {
    bytemuck::cast_slice(array.map_or(&[], Array::bytes))
}

/// From the `ports` of the simplified complex, whose lines name their cells. No saddle counts that lasts at most the `gap`.
pub(crate) fn build(field: &Field, ports: &Ports, options: &Options, gap: Gap, leash: &Leash) -> Result<Skeleton> {
    let (mut course, mut network) = Course::of(field, ports, options, gap);
    leash.check()?;
    course.stubs = spurs::absorb_stubs(&mut network);
    if options.minimum_spur_length > 0.0 {
        let (branches, mut lengths) = (network.branches().1, filled(0.0, network.edges.len()));
        for (branch, line) in branches.iter().zip(course.lines(&branches, leash)?) {
            branch.edges.iter().zip(steps(&line)).for_each(|(&edge, step)| lengths[edge as usize] = step);
        }
        spurs::prune_spurs(&mut network, &lengths, options.minimum_spur_length);
        course.stubs.retain(|stub| network.is_extremum[stub[0] as usize]);
    }
    let (nodes, branches) = network.branches();
    let lines = course.lines(&branches, leash)?;
    Ok(Skeleton {
        branches: course.branches(&network, &nodes, &branches, &lines)?,
        nodes: course.nodes(&network, &nodes)?,
    })
}

impl<'a> Course<'a> {
    fn of(field: &'a Field, ports: &Ports, options: &Options, gap: Gap) -> (Self, Network) {
        let (critical, lines) = (&ports.critical_points, &ports.separatrices);
        let of_critical = |name| find(&critical.point_data, name);
        let (indices, persistence) =
            (numbers::<i8>(of_critical(names::CELL_DIMENSION)), numbers::<Gap>(of_critical(names::PERSISTENCE)));
        let [minima, saddles] = [1, 2].map(|index| indices.partition_point(|&it| it < index));
        let tops = numbers::<u64>(of_critical(names::VERTEX_ID));
        let background = field.scalar().rounded(options.background);
        let is_background = |vertex: u64| {
            let value = field.scalar().double_at(field.bytes(), vertex as usize);
            if options.follows_ridges { value <= background } else { value >= background }
        };

        // A line starts at its saddle, and then takes a vertex and an edge in turn.
        let (slots, places) = (numbers::<u64>(lines.point_data.first()), numbers::<Point>(Some(&lines.points)));
        let vertex_in = |slot: u64| match field.mesh {
            Some(mesh) => (slot < mesh.points() as u64).then_some(slot),
            None => slot.is_multiple_of(8).then_some(slot / 8),
        };
        let on_lines = slots.iter().zip(places).filter_map(|(&slot, &place)| Some((vertex_in(slot)?, place)));
        let extrema = tops[..minima].iter().copied().zip(numbers::<Point>(Some(&critical.points)).iter().copied());
        let mut points = extrema.chain(on_lines).listed();
        points.par_sort_unstable_by_key(|point| point.0);
        points.dedup_by_key(|point| point.0);
        let (vertices, places) = points.into_iter().unzipped();
        let point_of = |vertex: u64| vertices.partition_point(|&other| other < vertex) as u32;

        let mut is_extremum = filled(false, vertices.len());
        tops[..minima].iter().for_each(|&vertex| is_extremum[point_of(vertex) as usize] = !is_background(vertex));
        let [offsets, steps] = [&lines.cells.offsets, &lines.cells.connectivity].map(|it| numbers::<i32>(Some(it)));
        let line = |n: usize| {
            let cells = steps[offsets[n] as usize..offsets[n + 1] as usize].iter();
            cells.filter_map(|&step| vertex_in(slots[step as usize])).map(point_of)
        };
        let counts = |&saddle: &usize| persistence[saddle] > gap && !is_background(tops[saddle]);
        let filaments = (minima..saddles).filter(counts).map(|saddle| Filament {
            persistence: persistence[saddle],
            lines: [0, 1].map(|side| line(2 * (saddle - minima) + side)),
        });
        let network = Network::new(filaments.listed(), is_extremum);
        (Self { field, periods: field.periods(), vertices, places, stubs: Vec::new() }, network)
    }

    fn stub_at(&self, point: u32) -> &[u32] {
        self.stubs.binary_search_by_key(&point, |stub| stub[0]).map_or(&[], |found| &self.stubs[found])
    }

    /// The point that a node shows.
    fn shown(&self, point: u32) -> u32 {
        self.stub_at(point).last().copied().unwrap_or(point)
    }

    /// The points of a branch, with the nodes as they are shown.
    fn shown_points(&self, branch: &Branch) -> impl Iterator<Item = u32> {
        let is_end = |n: usize| n == 0 || n == branch.edges.len();
        branch.points.iter().enumerate().map(move |(n, &point)| if is_end(n) { self.shown(point) } else { point })
    }

    /// Where the points of a path lie, if it goes on past each seam.
    fn unwrapped(&self, path: impl Iterator<Item = u32>) -> Vec<Point> {
        let ([nx, ny, _], mut shift, mut last) = (self.field.grid().dims().map(|size| size as i64), [0.0; 3], None);
        let place = |point: u32| {
            let vertex = self.vertices[point as usize] as i64;
            let at = [vertex % nx, vertex / nx % ny, vertex / nx / ny];
            let before = last.replace(at).unwrap_or(at);
            for (axis, &period) in self.periods.vectors.as_chunks().0.iter().enumerate() {
                let jump = before[axis] - at[axis];
                shift = if jump.abs() > 1 { plus(shift, period, jump.signum() as f64) } else { shift };
            }
            plus(self.places[point as usize], shift, 1.0)
        };
        path.map(place).listed()
    }

    fn line(&self, branch: &Branch) -> Vec<Point> {
        let [before, after] = branch.ends().map(|end| self.stub_at(end).get(1..).unwrap_or_default());
        let mut places = self.unwrapped(before.iter().rev().chain(&branch.points).chain(after).copied());
        places.drain(places.len() - 1 - after.len()..places.len() - 1);
        places.drain(1..1 + before.len());
        smoothed(&places)
    }

    fn lines(&self, branches: &[Branch], leash: &Leash) -> Result<Vec<Vec<Point>>> {
        branches.par_iter().map(|branch| leash.check().map(|()| self.line(branch))).listed().into_iter().try_listed()
    }

    fn value(&self, point: u32) -> f64 {
        self.field.scalar().double_at(self.field.bytes(), self.vertices[point as usize] as usize)
    }

    fn values(&self, name: &str, points: impl Iterator<Item = u32>) -> Result<Array> {
        let (scalar, mut bytes) = (self.field.scalar(), Vec::new());
        let starts = points.map(|point| scalar.width() * self.vertices[point as usize] as usize);
        starts.for_each(|start| bytes.add_copy(&self.field.bytes()[start..][..scalar.width()]));
        Ok(Array::of(name, &bytes)?.retyped(scalar))
    }

    fn branches(
        &self,
        network: &Network,
        nodes: &[u32],
        branches: &[Branch],
        lines: &[Vec<Point>],
    ) -> Result<PolyData> {
        let ends = branches.iter().map(|it| it.ends().map(|end| nodes.partition_point(|&node| node < end))).listed();
        let node_ids = |name, end: usize| Array::of(name, &ends.iter().map(|ends| ends[end] as i32).listed());
        let lengths = lines.iter().map(|line| steps(line).sum::<f64>()).listed();
        let extreme = |name, sign: f64| {
            let by_value = |&a: &u32, &b: &u32| (sign * self.value(a)).total_cmp(&(sign * self.value(b)));
            self.values(name, branches.iter().filter_map(|branch| self.shown_points(branch).max_by(by_value)))
        };
        let means = branches.iter().zip(lines).zip(&lengths).map(|((branch, line), &length)| {
            let values = self.shown_points(branch).map(|point| self.value(point)).listed();
            let parts = steps(line).zip(values.windows(2)).map(|(step, two)| step / length * two[0].midpoint(two[1]));
            if length > 0.0 { parts.sum() } else { values[0] }
        });
        let lasts = |it: &Branch| it.edges.iter().map(|&edge| network.edges[edge as usize].persistence).max();
        let cell_data = vec![
            Array::of(names::MEAN, &means.listed())?,
            node_ids(names::START_NODE, 0)?,
            node_ids(names::END_NODE, 1)?,
            Array::of(names::LENGTH, &lengths)?,
            extreme(names::MINIMUM, -1.0)?,
            extreme(names::MAXIMUM, 1.0)?,
            Array::of(names::PERSISTENCE, &branches.iter().filter_map(lasts).listed())?
                .retyped(self.field.scalar().gap_type()),
            Array::of(names::COMPONENT_ID, &components(nodes.len(), &ends))?,
        ];

        let count = fits_index(lines.iter().map(|line| line.len() as u64).sum::<u64>(), "points of branches")?;
        let mut offsets = vec![0];
        lines.iter().for_each(|line| offsets.add(offsets[offsets.len() - 1] + line.len() as i32));
        let name = names::beside(&cell_data, self.field.name());
        Ok(PolyData {
            points: Array::of(names::POINTS, joined_up(lines).as_flattened())?.in_tuples_of(3),
            cells: Cells::of(CellKind::Lines, &offsets, &(0..count as i32).listed())?,
            point_data: vec![self.values(&name, branches.iter().flat_map(|branch| self.shown_points(branch)))?],
            cell_data,
        })
    }

    fn nodes(&self, network: &Network, nodes: &[u32]) -> Result<PolyData> {
        let (shown, indices) = (nodes.iter().map(|&node| self.shown(node)), (0..=nodes.len() as i32).listed());
        let places = shown.clone().map(|point| self.places[point as usize]).listed();
        let are_extrema = nodes.iter().map(|&node| i8::from(network.is_extremum[node as usize])).listed();
        Ok(PolyData {
            points: Array::of(names::POINTS, places.as_flattened())?.in_tuples_of(3),
            cells: Cells::of(CellKind::Vertices, &indices, &indices[..nodes.len()])?,
            point_data: vec![
                Array::of(names::DEGREE, &nodes.iter().map(|&node| network.degree(node) as i32).listed())?,
                self.values(names::VALUE, shown)?,
                Array::of(names::IS_EXTREMUM, &are_extrema)?,
            ],
            cell_data: Vec::new(),
        })
    }
}

/// For each branch with these `ends` among so many nodes: the number of its connected part, by first branch.
fn components(nodes: usize, ends: &[[usize; 2]]) -> Vec<i32> {
    let mut parts = DisjointSets::new(nodes);
    for ends in ends {
        let [first, second] = ends.map(|end| parts.root(end));
        parts.hang(first.max(second), first.min(second));
    }
    let (mut numbers, mut count) = (filled(None, nodes), 0..);
    ends.iter().map(|ends| *numbers[parts.root(ends[0])].get_or_insert_with(|| count.next().unwrap_or(0))).listed()
}
