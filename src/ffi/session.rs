//! The Rust side of one VTK filter.

use std::pin::Pin;

use super::bridge::{
    ComplexSettings, DetectSettings, Exposure, Image, Observer, Particles, Role, SimplifySettings, TrackSettings,
};
use super::observer::observed;
use super::results::Results;
use crate::Result;
use crate::device::Pooled;
use crate::domain::{Field, Placement, ScalarType};
use crate::error::refuse;
use crate::jobs::{
    Analysis, ComplexOptions, DetectResult, DeviceChoice, Engine, SimplifyOptions, Summary, TrackResult,
};
use crate::morse::{GradientMethod, Outputs, Ports};
use crate::output::{Array, names};
use crate::persistence::{Cancellation, Method, PairKinds, Simplification, Slicing, Threshold};

#[derive(Default)]
pub struct Session {
    engine: Engine,
    /// The complex of the last field. The filter says when that field has changed.
    analysis: Option<Analysis>,
}

pub fn new_session() -> Box<Session> {
    Box::default()
}

impl Session {
    pub fn complex(
        &mut self,
        image: &Image,
        settings: &ComplexSettings,
        observer: Pin<&mut Observer>,
    ) -> Result<Box<Results>> {
        self.forget();
        observed(observer, |monitor| {
            let result = self.engine.complex(&image.field()?, &settings.options()?, monitor)?;
            let outcome = format!("Found {:?} critical points by index", result.summary.critical);
            let mut results = Results::new(&result.report, &outcome);
            add_ports(&mut results, result.ports);
            self.analysis = Some(result.analysis);
            Ok(Box::new(results))
        })
    }

    /// Makes the next simplification start from its field.
    pub fn forget(&mut self) {
        self.analysis = None;
    }

    /// Makes the next simplification start from the complex of another filter.
    pub fn share(&mut self, other: &Session) {
        self.analysis.clone_from(&other.analysis);
    }

    pub fn simplify(
        &mut self,
        image: &Image,
        complex: &ComplexSettings,
        settings: &SimplifySettings,
        observer: Pin<&mut Observer>,
    ) -> Result<Box<Results>> {
        observed(observer, |monitor| {
            let options = SimplifyOptions { complex: complex.options()?, simplification: settings.simplification()? };
            let result = self.engine.simplify(&image.field()?, self.analysis.as_ref(), &options, monitor)?;
            let (Summary { critical, arcs, .. }, name) = (result.summary, &image.name);
            let mut outcome = format!("Simplified {name} to {critical:?} critical points by index");
            if options.simplification.method != Method::Exact {
                outcome +=
                    &format!(", {} arcs and {} strangulations", arcs.iter().sum::<usize>(), result.strangulations);
            }
            let mut results = Results::new(&result.report, &outcome);
            add_ports(&mut results, result.ports);
            results.add_poly_data(5, result.diagram.lines);
            results.add(6, Role::RowData, result.diagram.curve);
            self.analysis = Some(result.analysis);
            Ok(Box::new(results))
        })
    }

    /// Port 0 has a point for each particle.
    pub fn detect(
        &mut self,
        exposure: &Exposure,
        settings: &DetectSettings,
        observer: Pin<&mut Observer>,
    ) -> Result<Box<Results>> {
        observed(observer, |monitor| {
            let DetectResult { particles, report } =
                self.engine.detect(&exposure.picture()?, &settings.options()?, monitor)?;
            let (mut results, coordinates) = (Results::unannounced(&report), particles.positions.as_flattened());
            results.add(
                0,
                Role::Points,
                [Array::pooled(names::POINTS, Pooled::from_fn(coordinates.len(), |n| coordinates[n])?, 3)],
            );
            results.add(0, Role::PointData, particles.columns);
            Ok(Box::new(results))
        })
    }

    /// Port 0 has a line of rows for each track, port 1 a cell of rows for each frame, and port 2 the new columns.
    pub fn track(
        &mut self,
        particles: &Particles,
        settings: &TrackSettings,
        observer: Pin<&mut Observer>,
    ) -> Result<Box<Results>> {
        observed(observer, |monitor| {
            let TrackResult { tracks, report } =
                self.engine.track_kinds(&particles.detections()?, &particles.kinds(), &settings.options()?, monitor)?;
            let mut results =
                Results::new(&report, &format!("Made {} links in {} tracks", tracks.links(), tracks.count()));
            results.add_cells(0, tracks.lines);
            results.add_cells(1, tracks.timeline.cells()?);
            results.add(2, Role::RowData, tracks.columns);
            Ok(Box::new(results))
        })
    }
}

fn add_ports(results: &mut Results, ports: Ports) {
    results.add_poly_data(0, ports.critical_points);
    results.add_poly_data(1, ports.separatrices);
    results.add(3, Role::PointData, ports.segmentation);
    results.add_poly_data(4, ports.arcs);
}

impl Image<'_> {
    fn field(&self) -> Result<Field<'_>> {
        let (grid, start) = Placement::split_extent(self.extent)?;
        let Some(scalar) = ScalarType::from_name(&self.scalar_type) else {
            refuse!("array {:?} has the type {}, which is not a number", self.name, self.scalar_type);
        };
        let placement = Placement { start, origin: self.origin, spacing: self.spacing, direction: self.direction };
        let field = Field::from_bytes(&self.name, grid, scalar, self.bytes)?;
        if self.coordinates.is_empty() { Ok(field.placed(placement)) } else { field.bent(self.coordinates) }
    }
}

/// The value that a property's number stands for.
pub(super) fn numbered<T: Copy>(property: &str, number: i32, values: &[T]) -> Result<T> {
    let Some(&value) = usize::try_from(number).ok().and_then(|number| values.get(number)) else {
        refuse!("{property} is {number}, but must be from 0 to {}", values.len() - 1);
    };
    Ok(value)
}

pub(super) fn device_numbered(number: i32) -> Result<DeviceChoice> {
    numbered("Device", number, &[DeviceChoice::Auto, DeviceChoice::Gpu, DeviceChoice::Cpu])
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
