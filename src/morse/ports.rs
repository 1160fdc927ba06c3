//! A complex as users get it: points, lines and named arrays in host memory.

use std::ops::Range;

use super::extrema::Extremum;
use super::graph::{Arcs, Graph, Twins};
use super::kernels::PointArrays;
use super::refine::SettledPoints;
use super::saddle_arcs::{BYTES_PER_ARC, Excess, Request, SaddleArcs};
use super::segmentation::{Segmentation, SentAhead};
use super::separatrices::kernels::{LineArrays, Lines, MarkWantedLines};
use super::separatrices::{self, Detours, Traced};
use super::{Arrows, Complex};
use crate::Result;
use crate::device::{Buffer, Device, In, IndexSet};
use crate::domain::{Field, ScalarType, Space};
use crate::error::refuse;
use crate::output::{Array, Cells, PolyData, names};
use crate::progress::Run;

/// Their bit among the types of separatrices, in a volume.
const CONNECTORS: u32 = 2;

/// Which optional outputs to make. None of them changes another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Outputs {
    /// Lines from saddles up to maxima.
    pub ascending_separatrices: bool,
    /// Lines from 1-saddles down to minima.
    pub descending_separatrices: bool,
    /// Lines from 1-saddles up to 2-saddles.
    pub saddle_connectors: bool,
    pub ascending_segmentation: bool,
    pub descending_segmentation: bool,
    pub morse_smale_segmentation: bool,
    /// Separatrices with more steps than this in all are left out, with a warning; and so are more arcs than this.
    pub maximum_geometry_size: u64,
}

impl Default for Outputs {
    fn default() -> Self {
        Self {
            ascending_separatrices: true,
            descending_separatrices: true,
            saddle_connectors: true,
            ascending_segmentation: true,
            descending_segmentation: true,
            morse_smale_segmentation: true,
            maximum_geometry_size: 250_000_000,
        }
    }
}

impl Outputs {
    /// Critical points, arcs and both label volumes.
    pub fn without_geometry() -> Self {
        Self {
            ascending_separatrices: false,
            descending_separatrices: false,
            saddle_connectors: false,
            morse_smale_segmentation: false,
            ..Self::default()
        }
    }

    /// The kinds of extrema whose labels are wanted.
    pub(crate) fn labelled_kinds(&self) -> impl Iterator<Item = Extremum> + use<> {
        let wanted = Extremum::BOTH.into_iter().zip([self.descending_segmentation, self.ascending_segmentation]);
        wanted.filter_map(|(kind, is_wanted)| is_wanted.then_some(kind))
    }

    pub(crate) fn has_lines(&self) -> bool {
        self.ascending_separatrices || self.descending_separatrices || self.saddle_connectors
    }

    /// A bit for each wanted `SeparatrixType`.
    fn line_types(&self, dimension: usize) -> u32 {
        let middle = if dimension == 3 { self.saddle_connectors } else { self.ascending_separatrices };
        u32::from(self.descending_separatrices) | u32::from(middle) << 1 | u32::from(self.ascending_separatrices) << 2
    }
}

/// The outputs of a topology filter. `docs/morse-smale.md` lists their arrays.
#[derive(Debug, Clone, PartialEq)]
pub struct Ports {
    pub critical_points: PolyData,
    pub separatrices: PolyData,
    /// Arrays for the points of the input. If that is in pieces, those of one piece come after those of another.
    pub segmentation: Vec<Array>,
    pub arcs: PolyData,
    /// The number of arcs, by the index of their lower end. Where a warning says that those between saddles were too
    /// many to count, they are given as 0.
    pub arc_counts: [usize; 3],
    /// What was left out, and why.
    pub warnings: Vec<String>,
}

/// [`Ports`], and whether their count of the arcs between saddles is known.
pub(crate) struct Built {
    pub ports: Ports,
    pub counts_saddle_arcs: bool,
}

impl Complex {
    /// The outputs of this complex, which was computed from `field` on `run`'s device.
    pub fn ports(&self, run: &mut Run, field: &Field, outputs: &Outputs) -> Result<Ports> {
        Ok(self.ports_from(run, self.arrows(), field, &Request::from(*outputs))?.ports)
    }

    pub(crate) fn ports_from(&self, run: &mut Run, arrows: Arrows, field: &Field, request: &Request) -> Result<Built> {
        self.check(run.device, Some(field))?;
        let (device, graph, segmentation, complex) = (run.device, &self.graph, self.labels(request), self);
        let (saddle_arcs, detours, more_point_data) = (&self.saddle_arcs(run, arrows, request)?, None, &[]);
        let sent = &self.sent;
        Builder {
            device,
            complex,
            arrows,
            graph,
            saddle_arcs,
            segmentation,
            sent,
            detours,
            more_point_data,
            field,
            request,
        }
        .build(run)
    }
}

/// Makes the ports of `graph` and `segmentation`, which are those of `complex` or of a simplification of it.
pub(crate) struct Builder<'a> {
    pub device: &'a Device,
    pub complex: &'a Complex,
    pub arrows: Arrows<'a>,
    pub graph: &'a Graph,
    pub saddle_arcs: &'a SaddleArcs,
    pub segmentation: &'a Segmentation,
    pub sent: &'a SentAhead,
    pub detours: Option<&'a Detours>,
    pub more_point_data: &'a [Array],
    pub field: &'a Field<'a>,
    pub request: &'a Request,
}

impl Builder<'_> {
    pub fn build(&self, run: &mut Run) -> Result<Built> {
        let mut warnings = Vec::from_iter(self.saddle_arcs.warning.clone());
        let (device, points) = (self.device, &self.graph.points);
        let space = run.stage("critical points", 0.0, |_| Space::new(device, &self.complex.domain, self.field))?;
        let (settled, critical_points) = run.stage("critical points", 0.82, |_| {
            let settle = || SettledPoints::new(device, &space, self.arrows.slopes, points);
            let settled = self.request.refines.then(settle).transpose()?;
            let places = settled
                .as_ref()
                .map_or_else(|| space.centres(device, points.cells.read()), |it| it.in_space(device))?;
            self.critical_points(places).map(|points| (settled, points))
        })?;
        let (arcs, arc_counts) = run.stage("arcs", 0.84, |_| self.arcs(&critical_points, &mut warnings))?;
        let segmentation = run.stage("segmentation", 0.88, |_| self.segmentation())?;
        let separatrices =
            run.stage("separatrices", 1.0, |run| self.separatrices(run, (&space, settled.as_ref()), &mut warnings))?;
        let ports = Ports { critical_points, separatrices, segmentation, arcs, arc_counts, warnings };
        Ok(Built { ports, counts_saddle_arcs: self.counts_saddle_arcs() })
    }

    fn counts_saddle_arcs(&self) -> bool {
        self.saddle_arcs.rows.is_some() || self.graph.points.connected_saddles().iter().any(Range::is_empty)
    }

    /// Room for `count` values of the field's type.
    fn values(&self, count: usize) -> Result<Buffer<u8>> {
        self.device.alloc(count * self.field.scalar().width())
    }

    fn critical_points(&self, places: Buffer<f64>) -> Result<PolyData> {
        let (device, points) = (self.device, &self.graph.points);
        let count = points.len();
        let (mut dimensions, mut on_boundary) = (device.alloc(count)?, device.alloc(count)?);
        let (mut cell_ids, mut vertex_ids) = (device.alloc(count)?, device.alloc(count)?);
        let (mut manifold_ids, mut values) = (device.alloc(count)?, self.values(count)?);
        let describe = PointArrays {
            domain: self.complex.domain.view(),
            points: points.view(),
            dimensions: dimensions.write(),
            cell_ids: cell_ids.write(),
            vertex_ids: vertex_ids.write(),
            on_boundary: on_boundary.write(),
            manifold_ids: manifold_ids.write(),
            values: values.write(),
        };
        device.launch(count, describe)?;

        let mut point_data = vec![
            Array::take(device, names::CELL_DIMENSION, dimensions)?,
            Array::take(device, names::CELL_ID, cell_ids)?,
            Array::take(device, names::VERTEX_ID, vertex_ids)?,
            Array::take(device, names::IS_ON_BOUNDARY, on_boundary)?,
            Array::take(device, names::MANIFOLD_ID, manifold_ids)?,
            Array::take(device, names::MANIFOLD_SIZE, self.segmentation.manifold_sizes(device, points)?)?,
        ];
        point_data.extend(self.more_point_data.iter().cloned());
        let name = names::beside(&point_data, self.field.name());
        point_data.push(Array::take(device, &name, values)?.retyped(self.field.scalar()));
        Ok(PolyData {
            points: Array::points(device, places)?,
            cells: Cells::vertices(device, count)?,
            point_data,
            cell_data: Vec::new(),
        })
    }

    /// The port has all arcs, or else is empty.
    fn arcs(&self, critical_points: &PolyData, warnings: &mut Vec<String>) -> Result<(PolyData, [usize; 3])> {
        let (device, request) = (self.device, self.request);
        let counts = self.graph.count_arcs(device, self.saddle_arcs.rows.as_deref(), Twins::Joined)?;
        let (is_wanted, total) = (request.arcs && self.counts_saddle_arcs(), counts.total());
        let excess = match is_wanted {
            true if total > request.most_arcs() => Some(Excess::Size(format!("they number {total}"))),
            true => Excess::of_results(BYTES_PER_ARC * total),
            false => None,
        };
        let is_filled = is_wanted && excess.is_none();
        warnings.extend(excess.map(|excess| request.left_out("arcs", excess)));
        let (arcs, points) = match is_filled {
            true => (counts.list(device)?, critical_points.clone()),
            false => (Arcs::with_room(device, [0; 3])?, critical_points.without_points()?),
        };
        let cells = Cells::lines(device, device.iota(arcs.types.len() + 1, 2)?, arcs.ends)?;
        let cell_data = vec![
            Array::take(device, names::SEPARATRIX_TYPE, arcs.types)?,
            Array::take(device, names::MULTIPLICITY, arcs.multiplicities)?,
            Array::take(device, names::IS_ODD, arcs.is_odd)?,
        ];
        Ok((PolyData { cells, cell_data, ..points }, counts.by_type))
    }

    fn segmentation(&self) -> Result<Vec<Array>> {
        let device = self.device;
        let labels = |kind| self.sent.take_or_copy(device, kind, self.segmentation.of_kind(kind));
        let mut arrays = self.request.outputs.labelled_kinds().map(labels).collect::<Result<Vec<_>>>()?;
        if self.request.outputs.morse_smale_segmentation {
            let ids = self.segmentation.morse_smale_ids(device, self.complex.domain.grid, &self.graph.points)?;
            arrays.push(Array::take(device, names::MORSE_SMALE_MANIFOLD, ids)?);
        }
        Ok(arrays)
    }

    /// A line's id is its place among all separatrices, wanted or not.
    fn separatrices(
        &self,
        run: &mut Run,
        (space, settled): (&Space, Option<&SettledPoints>),
        warnings: &mut Vec<String>,
    ) -> Result<PolyData> {
        let (device, graph, rows) = (self.device, &self.graph, self.saddle_arcs.rows.as_deref());
        let mut outputs = self.request.outputs;
        outputs.saddle_connectors &= self.saddle_arcs.has_connectors;
        let (mut wanted_types, limit) = (outputs.line_types(graph.points.dimension), outputs.maximum_geometry_size);
        let arcs = if wanted_types == 0 {
            Arcs::with_room(device, [0; 3])?
        } else {
            graph.arcs(device, rows, Twins::Apart)?
        };
        let detours = self.detours.map(|detours| (detours, arcs.counts[0]));
        let all =
            Lines { points: graph.points.view(), ids: In::EMPTY, ends: arcs.ends.read(), sides: arcs.sides.read() };
        loop {
            let wanted = IndexSet::select(device, arcs.types.len(), |n, words| {
                device.launch(n, MarkWantedLines { types: arcs.types.read(), wanted_types, words })
            })?;
            let ids = wanted.members(device)?;
            let lines = Lines { ids: ids.read(), ..all };
            match separatrices::trace(device, self.complex, (self.arrows, rows), lines, detours, limit)? {
                Traced::Drawn(walks) => {
                    let smoothing = self.detours.map_or(0, |detours| detours.smoothing);
                    let mut polylines = match settled {
                        Some(settled) => settled.lines(run, lines, *walks, smoothing)?,
                        None => walks.through_centres(run, space, smoothing)?,
                    };
                    let (ids, point_data) = match self.request.names_cells {
                        true => (ids, vec![Array::take(device, "Slot", polylines.cells)?]),
                        false => (polylines.cut(device, space, ids)?, Vec::new()),
                    };
                    let mut cell_data = self.line_arrays(Lines { ids: ids.read(), ..all }, &arcs)?;
                    cell_data.insert(1, Array::take(device, names::SEPARATRIX_ID, ids)?.retyped(ScalarType::Int64));
                    let points = Array::points(device, polylines.points)?;
                    let cells = Cells::lines(device, polylines.strands.offsets, polylines.strands.connectivity)?;
                    return Ok(PolyData { points, cells, point_data, cell_data });
                }
                Traced::OverMemory(_) if self.request.needs_lines => {
                    refuse!("out of host memory, because there are too many lines; raise the threshold");
                }
                Traced::OverMemory(excess) if graph.points.dimension == 3 && wanted_types & CONNECTORS != 0 => {
                    warnings.push(self.request.left_out("saddle connectors", excess));
                    wanted_types &= !CONNECTORS;
                }
                Traced::OverMemory(excess) => {
                    warnings.push(self.request.left_out("separatrices", excess));
                    wanted_types = 0;
                }
                Traced::OverLimit(steps) => {
                    warnings.push(format!(
                        "the separatrices are left out: they have {steps} steps, and the maximum geometry size is \
                         {limit}. Simplify the field first, switch some kinds off, or raise the limit"
                    ));
                    // Once more with no lines, so that the empty output still has its arrays.
                    wanted_types = 0;
                }
            }
        }
    }

    fn line_arrays(&self, lines: Lines, arcs: &Arcs) -> Result<Vec<Array>> {
        let (device, count, scalar) = (self.device, lines.ids.len(), self.field.scalar());
        let (mut types, mut on_boundary) = (device.alloc(count)?, device.alloc(count)?);
        let (mut sources, mut destinations) = (device.alloc(count)?, device.alloc(count)?);
        let (mut multiplicities, mut differences) = (device.alloc(count)?, device.alloc(count)?);
        let (mut minima, mut maxima) = (self.values(count)?, self.values(count)?);
        let describe = LineArrays {
            domain: self.complex.domain.view(),
            lines,
            arc_multiplicities: arcs.multiplicities.read(),
            types: types.write(),
            sources: sources.write(),
            destinations: destinations.write(),
            multiplicities: multiplicities.write(),
            minima: minima.write(),
            maxima: maxima.write(),
            differences: differences.write(),
            on_boundary: on_boundary.write(),
        };
        device.launch(count, describe)?;
        Ok(vec![
            Array::take(device, names::SEPARATRIX_TYPE, types)?,
            Array::take(device, names::SOURCE_ID, sources)?,
            Array::take(device, names::DESTINATION_ID, destinations)?,
            Array::take(device, names::MULTIPLICITY, multiplicities)?,
            Array::take(device, names::FUNCTION_MINIMUM, minima)?.retyped(scalar),
            Array::take(device, names::FUNCTION_MAXIMUM, maxima)?.retyped(scalar),
            Array::take(device, names::FUNCTION_DIFFERENCE, differences)?,
            Array::take(device, names::POINTS_ON_BOUNDARY, on_boundary)?,
        ])
    }
}
