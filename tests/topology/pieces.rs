//! Cutting a sample into pieces, and all that the jobs make of those.

use fastrand::Rng;
use thalweg::Result;
use thalweg::domain::{Field, Placement};
use thalweg::jobs::Pieces;
use thalweg::jobs::Team;
use thalweg::jobs::{Engine, SimplifyOptions, Summary};
use thalweg::morse::{Ports, WallOutputs, Walls};
use thalweg::persistence::Diagram;
use thalweg::progress::Monitor;

use crate::case::*;

pub struct Piece {
    pub rank: usize,
    pub low: [usize; 3],
    pub dims: [usize; 3],
    /// The sample's index of each vertex.
    pub vertices: Vec<usize>,
    pub values: Vec<i32>,
    hidden: Vec<u8>,
}

impl Piece {
    pub fn new(sample: &Sample, low: [usize; 3], high: [usize; 3]) -> Self {
        let ([nx, ny, _], along) = (sample.dims, |axis: usize| low[axis]..high[axis]);
        let rows = along(2).flat_map(|z| along(1).map(move |y| nx * (y + ny * z)));
        let vertices = Vec::from_iter(rows.flat_map(|row| along(0).map(move |x| row + x)));
        let values = vertices.iter().map(|&vertex| sample.values[vertex]).collect();
        let mut hidden = Vec::from_iter(vertices.iter().filter_map(|&vertex| sample.shape.hidden.get(vertex).copied()));
        if !hidden.contains(&1) {
            hidden.clear();
        }
        Self { rank: 0, low, dims: [0, 1, 2].map(|axis| along(axis).len()), vertices, values, hidden }
    }

    pub fn whole(sample: &Sample) -> Vec<Self> {
        vec![Self::new(sample, [0; 3], sample.dims)]
    }

    /// About `count` uneven boxes in any order, on any of so many ranks. Some overlap, as VTK's pieces do.
    pub fn cut(sample: &Sample, count: usize, ranks: usize, rng: &mut Rng) -> Vec<Self> {
        let mut boxes = vec![([0; 3], sample.dims)];
        for _ in 0..100 {
            let (chosen, axis) = (rng.usize(..boxes.len()), rng.usize(..3));
            let (mut low, high) = boxes[chosen];
            if boxes.len() < count && high[axis] - low[axis] > 1 {
                low[axis] = rng.usize(low[axis] + 1..high[axis]);
                boxes[chosen].1[axis] = low[axis];
                boxes.push((low, high));
            }
        }
        rng.shuffle(&mut boxes);
        let overlap = rng.usize(..3);
        let piece = |(low, high): ([usize; 3], [usize; 3])| {
            let high = [0, 1, 2].map(|axis| sample.dims[axis].min(high[axis] + overlap));
            Self { rank: rng.usize(..ranks), ..Self::new(sample, low, high) }
        };
        boxes.into_iter().map(piece).collect()
    }

    pub fn field(&self) -> Field<'_> {
        let start = self.low.map(|start| start as i32 - 2);
        let placement = Placement { start, origin: [1.0, 2.0, 3.0], spacing: [0.5, 1.0, 3.0], ..Placement::default() };
        let field = field_of(self.dims, &self.values).placed(placement);
        if self.hidden.is_empty() { field } else { field.masked(&self.hidden).unwrap() }
    }
}

#[derive(Clone, Copy)]
pub struct Work<'a> {
    pub pieces: &'a [Piece],
    pub periodic: [bool; 3],
    pub border_maxima: bool,
    pub is_steered: bool,
    pub is_refined: bool,
    pub options: SimplifyOptions,
}

/// Lists of two are for the complex and its simplification.
pub struct Everything {
    pub ports: [Ports; 2],
    pub walls: [Walls; 2],
    pub summaries: [Summary; 2],
    pub diagram: Diagram,
    pub bricks: usize,
    pub peak_device_bytes: usize,
}

impl<'a> Work<'a> {
    pub fn on(pieces: &'a [Piece]) -> Self {
        let mut options = SimplifyOptions::default();
        options.complex.device = choice();
        Self { pieces, periodic: [false; 3], border_maxima: false, is_steered: false, is_refined: false, options }
    }

    fn own(&self, rank: usize) -> impl Iterator<Item = &'a Piece> {
        self.pieces.iter().filter(move |piece| piece.rank == rank)
    }

    pub fn run(&self, engine: &mut Engine, team: &mut Team, monitor: &mut dyn Monitor) -> Result<Everything> {
        engine.set_steered(self.is_steered);
        engine.set_refined(self.is_refined);
        let fields = &Vec::from_iter(self.own(team.rank()).map(Piece::field));
        let pieces = &Pieces { fields, periodic: self.periodic, border_maxima: self.border_maxima };
        let full = engine.complex_of_pieces(pieces, team, &self.options.complex, monitor)?;
        let simple = engine.simplify_pieces(pieces, team, Some(&full.analysis), &self.options, monitor)?;
        let [first, second] = [&full.analysis, &simple.analysis]
            .map(|analysis| engine.walls_of_pieces(pieces, team, analysis, choice(), &WallOutputs::default(), monitor));
        let (first, second) = (first?, second?);
        let reports = [full.report, simple.report, first.1, second.1];
        Ok(Everything {
            ports: [full.ports, simple.ports],
            walls: [first.0, second.0],
            summaries: [full.summary, simple.summary],
            diagram: simple.diagram,
            bricks: simple.analysis.brick_count(),
            peak_device_bytes: reports.iter().map(|report| report.peak_device_bytes).max().unwrap(),
        })
    }

    /// Checks what a rank got against the results for one piece.
    pub fn compare(&self, rank: usize, found: &Everything, whole: &Everything) {
        assert_eq!(found.summaries, whole.summaries);
        for (found, whole) in found.ports.iter().zip(&whole.ports) {
            let mut arrays = found.segmentation.iter();
            for (piece, expected) in self.own(rank).flat_map(|it| whole.segmentation.iter().map(move |all| (it, all))) {
                let (array, values) = (arrays.next().unwrap(), integers(expected));
                assert_eq!((array.name(), array.scalar()), (expected.name(), expected.scalar()));
                let values = Vec::from_iter(piece.vertices.iter().map(|&vertex| values[vertex]));
                assert!(integers(array) == values, "{array:?}");
            }
            assert_eq!(arrays.next(), None);
            let sets = |ports: &Ports| [&ports.critical_points, &ports.arcs, &ports.separatrices].map(Clone::clone);
            for (found, whole) in sets(found).iter().zip(&sets(whole)) {
                assert_eq!(
                    found.point_data.len() + found.cell_data.len(),
                    whole.point_data.len() + whole.cell_data.len()
                );
                match rank {
                    0 => {
                        found.point_data.iter().zip(&whole.point_data).for_each(|(own, all)| assert_eq!(own, all));
                        assert_eq!(found, whole);
                    }
                    _ => assert_eq!(found.points.tuples(), 0),
                }
            }
        }
        match rank {
            0 => assert_eq!((&found.walls, &found.diagram), (&whole.walls, &whole.diagram)),
            _ => assert_eq!(found.walls[0].surface.points.tuples() + found.diagram.curve[0].tuples(), 0),
        }
    }
}
