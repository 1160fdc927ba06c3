//! The two topology filters' input and properties, and their jobs.

use std::pin::Pin;
use std::sync::Arc;

use super::bridge::{ComplexSettings, Observer, Role, Scalars, SimplifySettings};
use super::observer::observed;
use super::results::Results;
use super::session::{Session, device_numbered, numbered};
use crate::Result;
use crate::domain::{Field, Grid, Mesh, MeshCells, Placement, ScalarType};
use crate::error::refuse;
use crate::jobs::{Analysis, ComplexOptions, Engine, Report, SimplifyOptions, Summary};
use crate::morse::{GradientMethod, Outputs, Ports, WallOutputs};
use crate::persistence::{Cancellation, Method, PairKinds, Simplification, Slicing, Threshold};
use crate::progress::Monitor;

/// What a session keeps of one block.
#[derive(Clone, Default)]
pub(super) struct Block {
    mesh: Option<Arc<Mesh>>,
    analysis: Option<Analysis>,
}

/// What both jobs give.
struct Outcome {
    sentence: String,
    ports: Ports,
    report: Report,
    analysis: Analysis,
}

impl Session {
    pub fn complex(
        &mut self,
        block: usize,
        scalars: &Scalars,
        settings: &ComplexSettings,
        observer: Pin<&mut Observer>,
    ) -> Result<Box<Results>> {
        observed(observer, |monitor| {
            self.run(block, scalars, settings, monitor, |engine, field, _, monitor| {
                let result = engine.complex(field, &settings.options()?, monitor)?;
                let sentence = format!("Found {:?} critical points by index", result.summary.critical);
                Ok(Outcome { sentence, ports: result.ports, report: result.report, analysis: result.analysis })
            })
        })
    }

    pub fn simplify(
        &mut self,
        block: usize,
        scalars: &Scalars,
        complex: &ComplexSettings,
        settings: &SimplifySettings,
        observer: Pin<&mut Observer>,
    ) -> Result<Box<Results>> {
        observed(observer, |monitor| {
            let options = SimplifyOptions { complex: complex.options()?, simplification: settings.simplification()? };
            let mut diagram = None;
            let mut results = self.run(block, scalars, complex, monitor, |engine, field, earlier, monitor| {
                let result = engine.simplify(field, earlier, &options, monitor)?;
                let (Summary { critical, arcs, .. }, name) = (result.summary, &scalars.name);
                let mut sentence = format!("Simplified {name} to {critical:?} critical points by index");
                if options.simplification.method != Method::Exact {
                    sentence +=
                        &format!(", {} arcs and {} strangulations", arcs.iter().sum::<usize>(), result.strangulations);
                }
                diagram = Some(result.diagram);
                Ok(Outcome { sentence, ports: result.ports, report: result.report, analysis: result.analysis })
            })?;
            if let Some(diagram) = diagram {
                results.add_poly_data(5, diagram.lines);
                results.add(6, Role::RowData, diagram.curve);
            }
            Ok(results)
        })
    }

    /// Runs a job on a block, draws the walls that are wanted, and fills ports 0 to 4.
    fn run(
        &mut self,
        block: usize,
        scalars: &Scalars,
        settings: &ComplexSettings,
        monitor: &mut dyn Monitor,
        job: impl FnOnce(&mut Engine, &Field, Option<&Analysis>, &mut dyn Monitor) -> Result<Outcome>,
    ) -> Result<Box<Results>> {
        self.blocks.resize(self.blocks.len().max(block + 1), Block::default());
        let kept = &mut self.blocks[block];
        if scalars.is_mesh && kept.mesh.is_none() {
            let cells =
                MeshCells { types: scalars.cell_types, offsets: scalars.offsets, connectivity: scalars.connectivity };
            kept.mesh = Some(Arc::new(Mesh::new(scalars.coordinates.len() / 3, cells)?));
        }
        let field =
            scalars.field(kept.mesh.as_deref())?.periodic(settings.periodic)?.border_maxima(settings.border_maxima);
        let Outcome { sentence, ports, mut report, analysis } =
            job(&mut self.engine, &field, kept.analysis.as_ref(), monitor)?;

        let (ascending, descending) = (settings.ascending_walls, settings.descending_walls);
        let mut surface = None;
        if ascending || descending {
            let outputs = WallOutputs { ascending, descending, maximum_geometry_size: settings.maximum_geometry_size };
            let (walls, drawing) =
                self.engine.walls(&field, &analysis, device_numbered(settings.device)?, &outputs, monitor)?;
            report.seconds += drawing.seconds;
            surface = Some(walls.surface);
        }
        kept.analysis = Some(analysis);

        let mut results = Results::new(&report, &sentence);
        results.add_poly_data(0, ports.critical_points);
        results.add_poly_data(1, ports.separatrices);
        if let Some(surface) = surface {
            results.add(2, Role::Points, [surface.points]);
            results.add(2, Role::Offsets, [surface.offsets]);
            results.add(2, Role::Polygons, [surface.connectivity]);
            results.add(2, Role::CellData, surface.cell_data);
        }
        results.add(3, if scalars.is_on_cells { Role::CellData } else { Role::PointData }, ports.segmentation);
        results.add_poly_data(4, ports.arcs);
        Ok(Box::new(results))
    }
}

impl Scalars<'_> {
    fn field<'a>(&'a self, mesh: Option<&'a Mesh>) -> Result<Field<'a>> {
        let (grid, start) = match mesh {
            Some(mesh) => (Grid::new([mesh.points(), 1, 1])?, [0; 3]),
            None => Placement::split_extent(self.extent)?,
        };
        let Some(scalar) = ScalarType::from_name(&self.scalar_type) else {
            refuse!("array {:?} has the type {}, which is not a number", self.name, self.scalar_type);
        };
        let field = Field::from_bytes(&self.name, grid, scalar, self.bytes)?;
        let field = if self.hidden.is_empty() { field } else { field.masked(self.hidden)? };
        match mesh {
            Some(mesh) => field.on_mesh(mesh, self.coordinates),
            None if !self.coordinates.is_empty() => field.bent(self.coordinates),
            None => Ok(field.placed(Placement {
                start,
                origin: self.origin,
                spacing: self.spacing,
                direction: self.direction,
            })),
        }
    }
}

impl ComplexSettings {
    fn options(&self) -> Result<ComplexOptions> {
        Ok(ComplexOptions {
            device: device_numbered(self.device)?,
            gradient: numbered("Gradient", self.gradient, &[GradientMethod::LowerStar, GradientMethod::TwoPass])?,
            outputs: Outputs {
                ascending_separatrices: self.ascending_separatrices,
                descending_separatrices: self.descending_separatrices,
                saddle_connectors: self.saddle_connectors,
                ascending_segmentation: self.ascending_segmentation,
                descending_segmentation: self.descending_segmentation,
                morse_smale_segmentation: self.morse_smale_segmentation,
                maximum_geometry_size: self.maximum_geometry_size,
            },
        })
    }
}

impl SimplifySettings {
    fn simplification(&self) -> Result<Simplification> {
        let count = self.count.max(0) as usize;
        let thresholds = [
            Threshold::FractionOfRange(self.threshold),
            Threshold::Absolute(self.threshold),
            Threshold::KeepMaxima(count),
            Threshold::KeepMinima(count),
        ];
        let slicing = numbered("Slicing", self.slicing, &[Slicing::AxisByAxis, Slicing::TwoSweeps, Slicing::Serial])?;
        let cancellation = Cancellation { slicing, conservative: self.conservative, maximum_arcs: self.maximum_arcs };
        Ok(Simplification {
            threshold: numbered("ThresholdMode", self.threshold_mode, &thresholds)?,
            kinds: PairKinds { minimum: self.minimum_pairs, saddle: self.saddle_pairs, maximum: self.maximum_pairs },
            method: numbered("Method", self.method, &[Method::Exact, Method::Cancellation(cancellation)])?,
            smoothing: self.smoothing,
            field: self.field,
        })
    }
}
