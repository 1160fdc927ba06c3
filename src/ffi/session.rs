//! The Rust side of one VTK filter.

use std::pin::Pin;

use super::bridge::{ComplexSettings, Image, Observer, Role};
use super::observer::observed;
use super::results::Results;
use crate::Result;
use crate::domain::{Field, Placement, ScalarType};
use crate::error::refuse;
use crate::jobs::{ComplexOptions, DeviceChoice, Engine};
use crate::morse::{GradientMethod, Outputs, Ports};

pub struct Session {
    engine: Engine,
}

pub fn new_session() -> Box<Session> {
    Box::new(Session { engine: Engine::default() })
}

impl Session {
    pub fn complex(
        &mut self,
        image: &Image,
        settings: &ComplexSettings,
        observer: Pin<&mut Observer>,
    ) -> Result<Box<Results>> {
        observed(observer, |monitor| {
            let result = self.engine.complex(&image.field()?, &settings.options()?, monitor)?;
            let mut results = Results::new(&result.report);
            add_ports(&mut results, result.ports);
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
        Ok(Field::from_bytes(&self.name, grid, scalar, self.bytes)?.placed(placement))
    }
}

/// The value that a property's number stands for.
fn numbered<T: Copy>(property: &str, number: i32, values: &[T]) -> Result<T> {
    let Some(&value) = usize::try_from(number).ok().and_then(|number| values.get(number)) else {
        refuse!("{property} is {number}, but must be from 0 to {}", values.len() - 1);
    };
    Ok(value)
}

impl ComplexSettings {
    fn options(&self) -> Result<ComplexOptions> {
        Ok(ComplexOptions {
            device: numbered("Device", self.device, &[DeviceChoice::Auto, DeviceChoice::Gpu, DeviceChoice::Cpu])?,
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
