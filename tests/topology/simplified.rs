//! Simplifying a case, and what must hold after either method.

use std::collections::{BTreeMap, BTreeSet};

use thalweg::device::Device;
use thalweg::domain::Field;
use thalweg::morse::{Complex, Outputs, Ports};
use thalweg::output::find;
use thalweg::persistence::{Diagram, Pairs, Simplification, Simplified, Threshold, simplify};
use thalweg::progress::{Run, Unwatched};

use crate::case::*;
use crate::oracle::{Cells, reduction};
use crate::separatrices::checked_lines;

/// A field whose complex and pairs are ready.
pub struct Prepared<'a> {
    pub device: &'a Device,
    pub field: Field<'a>,
    pub complex: Complex,
    pub pairs: Pairs,
    pub ports: Ports,
}

impl<'a> Prepared<'a> {
    pub fn new(device: &'a Device, field: Field<'a>, method: impl Into<Pairing>) -> Self {
        let (complex, ports) = compute(device, &field, method, &Outputs::default());
        let pairs = Pairs::compute(&mut Run::new(device, &mut Unwatched), &complex).unwrap();
        Self { device, field, complex, pairs, ports }
    }

    pub fn try_simplify(&self, settings: &Simplification, outputs: &Outputs) -> thalweg::Result<Simplified> {
        simplify(&mut Run::new(self.device, &mut Unwatched), &self.field, &self.complex, &self.pairs, settings, outputs)
    }

    pub fn simplify(&self, settings: &Simplification) -> Simplified {
        self.try_simplify(settings, &Outputs::default()).unwrap()
    }

    pub fn diagram(&self) -> Diagram {
        Diagram::new(self.device, &self.complex, &self.pairs).unwrap()
    }

    /// By cell ids, lower first.
    pub fn pairs(&self) -> BTreeSet<(usize, usize)> {
        let (ids, partners) = (critical_cells(&self.ports), self.pairs.partners().unwrap());
        let pair = |(point, partner): (usize, Option<usize>)| {
            partner.filter(|&other| point < other).map(|other| (ids[point], ids[other]))
        };
        partners.into_iter().enumerate().filter_map(pair).collect()
    }
}

pub fn check_prepared(seeds: u64, mut test: impl FnMut(&Prepared, &Cells)) {
    let device = device();
    for (sample, method) in samples(seeds) {
        test(&Prepared::new(&device, sample.field(), method), &Cells::new(&sample));
    }
}

pub fn at(threshold: Threshold) -> Simplification {
    Simplification { threshold, ..Simplification::default() }
}

pub fn gap(cells: &Cells, (lower, upper): (usize, usize)) -> i32 {
    (cells.height(upper).0 - cells.height(lower).0).abs()
}

/// 0, the whole range, and three values between.
pub fn some_thresholds(cells: &Cells) -> BTreeSet<i32> {
    let range = cells.range()[1] - cells.range()[0];
    BTreeSet::from([0, range / 10, range / 4, range / 2, range])
}

/// The pairs of the complex that `ports` describe.
pub fn pairs_of(ports: &Ports, cells: &Cells) -> BTreeSet<(usize, usize)> {
    let mut boundaries = BTreeMap::<usize, Vec<usize>>::new();
    arc_map(ports)
        .into_iter()
        .filter(|(_, arc)| arc.1)
        .for_each(|((lower, upper), _)| boundaries.entry(upper).or_default().push(lower));
    reduction::pairs(cells, &critical_cells(ports), |cell| boundaries.get(&cell).cloned().unwrap_or_default())
}

pub fn simplified_values(ports: &Ports) -> &[i32] {
    find(&ports.segmentation, "f_Simplified").unwrap().values().unwrap()
}

pub fn assert_invariants(original: &Ports, simplified: &Simplified, cells: &Cells) {
    let (ports, top) = (&simplified.ports, cells.top_dimension());
    assert_eq!((counts(ports), alternating_sum(counts(ports))), (simplified.critical, cells.euler_characteristic()));
    assert_boundary_of_boundary_is_zero(&arc_map(ports));

    let of_index = |ports: &Ports, index| {
        Vec::from_iter(critical_cells(ports).into_iter().filter(|&cell| cells.dimension(cell) == index))
    };
    let vertices = |index| Vec::from_iter(of_index(ports, index).into_iter().map(|cell| cells.height(cell).1));
    assert_basins_are_connected(cells, &column(&ports.segmentation, "DescendingManifold"), &vertices(0), false);
    assert_eq!(simplified_values(ports), reduction::simplified_field(cells, &vertices(0), &vertices(top), false));
    for (name, index) in [("DescendingManifold", 0), ("AscendingManifold", top)] {
        // Whole manifolds merge, and a survivor keeps its own.
        let (old, new) = (of_index(original, index), of_index(ports, index));
        let mut merged = BTreeMap::from([(-1, -1)]);
        merged.extend(new.iter().zip(0..).map(|(cell, label)| (old.binary_search(cell).unwrap() as i64, label)));
        for (before, after) in column(&original.segmentation, name).into_iter().zip(column(&ports.segmentation, name)) {
            assert!(*merged.entry(before).or_insert(after) == after && after < new.len() as i64);
        }
    }

    // Lines end on the arcs' ends, and step only where original lines do.
    let steps =
        |line: &[usize]| Vec::from_iter(line.windows(2).map(|step| (step[0].min(step[1]), step[0].max(step[1]))));
    let original_steps: BTreeSet<(usize, usize)> =
        checked_lines(original, cells).iter().flat_map(|line| steps(line)).collect();
    for line in checked_lines(ports, cells) {
        assert!(steps(&line).iter().all(|step| original_steps.contains(step)));
        if top < 3 || cells.dimension(line[0]) != 2 {
            assert_eq!(BTreeSet::from_iter(&line).len(), line.len(), "a line to an extremum doubles back");
        }
    }
}

pub fn assert_basins_are_connected(cells: &Cells, labels: &[i64], extrema: &[usize], diagonals: bool) {
    assert!(extrema.iter().zip(0..).all(|(&vertex, label)| labels[vertex] == label));
    let (mut reached, mut waiting) = (BTreeSet::from_iter(extrema.to_vec()), extrema.to_vec());
    while let Some(vertex) = waiting.pop() {
        let around = cells.neighbours(vertex, diagonals).into_iter();
        waiting.extend(around.filter(|&next| labels[next] == labels[vertex] && reached.insert(next)));
    }
    assert_eq!(reached.len(), cells.of_dimension(0).count());
    assert!(cells.points().zip(labels).all(|(vertex, &label)| vertex.is_some() || label == -1));
}
