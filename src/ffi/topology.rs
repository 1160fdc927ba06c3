//! The two topology filters' properties, and their jobs.

use std::sync::Arc;

use super::bridge::{ComplexSettings, Role, Scalars, SimplifySettings};
use super::gathered::Gathered;
use super::observer::{Watcher, observed};
use super::results::Results;
use super::session::{Session, device_numbered, numbered};
use crate::Result;
use crate::bricks::Pieces;
use crate::domain::Mesh;
use crate::jobs::{Analysis, ComplexOptions, Engine, SimplifyOptions, Summary};
use crate::morse::{GradientMethod, Outputs, WallOutputs};
use crate::output::Array;
use crate::persistence::{Cancellation, Method, PairKinds, Simplification, Slicing, Threshold};
use crate::progress::Monitor;
use crate::team::Team;

/// What a session keeps of one block.
#[derive(Clone, Default)]
pub(super) struct Block {
    gathered: Option<Arc<Gathered>>,
    mesh: Option<Arc<Mesh>>,
    analysis: Option<Analysis>,
}

/// One filter's job.
struct Job<'a> {
    settings: &'a ComplexSettings,
    simplification: Option<Simplification>,
    monitor: &'a mut dyn Monitor,
}

impl Session {
    /// `pieces` are those that this rank has of the block. There may be none.
    pub fn complex(
        &mut self,
        block: usize,
        pieces: &[Scalars],
        settings: &ComplexSettings,
        observer: impl Watcher,
    ) -> Result<Box<Results>> {
        observed(observer, |monitor| self.run(block, pieces, Job { settings, simplification: None, monitor }))
    }

    pub fn simplify(
        &mut self,
        block: usize,
        pieces: &[Scalars],
        complex: &ComplexSettings,
        settings: &SimplifySettings,
        observer: impl Watcher,
    ) -> Result<Box<Results>> {
        observed(observer, |monitor| {
            self.run(
                block,
                pieces,
                Job { settings: complex, simplification: Some(settings.simplification()?), monitor },
            )
        })
    }

    /// Only an image can be worked on in pieces. Anything else is put together on rank 0.
    fn run(&mut self, block: usize, pieces: &[Scalars], job: Job) -> Result<Box<Results>> {
        self.engine.set_memory_limit(job.settings.memory_limit)?;
        self.blocks.resize(self.blocks.len().max(block + 1), Block::default());
        let (engine, team, kept) = (&mut self.engine, &mut self.team, &mut self.blocks[block]);
        let is_lone = (team.count(), pieces.len()) == (1, 1);
        let (mut results, labels) = if is_lone || team.all(pieces.iter().all(Scalars::is_image))? {
            job.run(engine, team, kept, pieces)?
        } else {
            let gathered = match (team.all(kept.gathered.is_some())?, kept.gathered.clone()) {
                (true, Some(gathered)) => gathered,
                _ => {
                    *kept = Block::default();
                    kept.gathered.insert(Gathered::on(0, team, pieces)?.into()).clone()
                }
            };
            let (mut results, labels) = match gathered.whole() {
                Some(whole) => job.run(engine, &mut Team::default(), kept, &[whole])?,
                None => (Results::of_helper("cpu"), Vec::new()),
            };
            if team.count() > 1 && team.rank() == 0 {
                results.announce("Only images are shared among ranks, so this input was gathered on rank 0");
            }
            (results, gathered.scatter(team, &labels)?)
        };
        let is_on_cells = pieces.iter().any(|piece| piece.is_on_cells);
        results.add_pieces(3, if is_on_cells { Role::CellData } else { Role::PointData }, labels, pieces.len());
        Ok(Box::new(results))
    }
}

impl Job<'_> {
    /// Fills every port but 3, whose arrays it returns.
    fn run(
        self,
        engine: &mut Engine,
        team: &mut Team,
        kept: &mut Block,
        own: &[Scalars],
    ) -> Result<(Results, Vec<Array>)> {
        let Self { settings, simplification, monitor } = self;
        let complex = settings.options()?;
        if let (Some(piece), None) = (own.iter().find(|piece| piece.is_mesh), &kept.mesh) {
            kept.mesh = Some(Arc::new(Mesh::new(piece.coordinates.len() / 3, piece.cells())?));
        }
        let fields = &own.iter().map(|piece| piece.field(kept.mesh.as_deref())).collect::<Result<Vec<_>>>()?;
        let pieces = &Pieces { fields, periodic: settings.periodic, border_maxima: settings.border_maxima };
        let (sentence, critical, ports, diagram, mut report, analysis) = match simplification {
            None => {
                let result = engine.complex_of_pieces(pieces, team, &complex, monitor)?;
                let sentence = format!("Found {:?} critical points by index", result.summary.critical);
                (sentence, result.summary.critical, result.ports, None, result.report, result.analysis)
            }
            Some(simplification) => {
                let options = &SimplifyOptions { complex, simplification };
                let result = engine.simplify_pieces(pieces, team, kept.analysis.as_ref(), options, monitor)?;
                let (Summary { critical, arcs, .. }, name) =
                    (result.summary, own.first().map_or("the field", |it| &it.name));
                let mut sentence = format!("Simplified {name} to {critical:?} critical points by index");
                if simplification.method != Method::Exact {
                    sentence +=
                        &format!(", {} arcs and {} strangulations", arcs.iter().sum::<usize>(), result.strangulations);
                }
                (sentence, critical, result.ports, Some(result.diagram), result.report, result.analysis)
            }
        };

        let (ascending, descending) = (settings.ascending_walls, settings.descending_walls);
        let mut surface = None;
        if ascending || descending {
            let outputs = WallOutputs { ascending, descending, maximum_geometry_size: settings.maximum_geometry_size };
            let (walls, drawing) =
                engine.walls_of_pieces(pieces, team, &analysis, complex.device, &outputs, monitor)?;
            report.seconds += drawing.seconds;
            surface = Some(walls.surface);
        }
        kept.analysis = Some(analysis);

        let mut results =
            if team.rank() == 0 { Results::new(&report, &sentence) } else { Results::of_helper(report.device) };
        results.critical = critical;
        results.add_poly_data(0, ports.critical_points);
        results.add_poly_data(1, ports.separatrices);
        if let Some(surface) = surface {
            results.add(2, Role::Points, [surface.points]);
            results.add(2, Role::Offsets, [surface.offsets]);
            results.add(2, Role::Polygons, [surface.connectivity]);
            results.add(2, Role::CellData, surface.cell_data);
        }
        results.add_poly_data(4, ports.arcs);
        if let Some(diagram) = diagram {
            results.add_poly_data(5, diagram.lines);
            results.add(6, Role::RowData, diagram.curve);
        }
        Ok((results, ports.segmentation))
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
