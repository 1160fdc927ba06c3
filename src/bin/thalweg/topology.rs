//! `thalweg complex`.

use serde_json::json;
use thalweg::Result;
use thalweg::domain::Field;
use thalweg::io::{OutputFolder, Volume};
use thalweg::jobs::{Engine, Summary};
use thalweg::morse::Ports;
use thalweg::progress::Unwatched;

use crate::arguments::ComplexArguments;
use crate::timing::{Timing, measure};

pub fn complex(arguments: &ComplexArguments) -> Result<String> {
    let volume = Volume::read(&arguments.field, &arguments.read_options())?;
    let (field, options) = (volume.field()?, arguments.options());
    let mut engine = Engine::with_threads(arguments.job.threads);
    let job = || engine.complex(&field, &options, &mut Unwatched);
    let (result, timing) = measure(arguments.job.repeat, job, |result| &result.report)?;

    if let Some(folder) = &arguments.output {
        let mut folder = OutputFolder::create(folder, result.report.device)?;
        add_ports(&mut folder, &field, &result.ports)?;
        folder.finish()?;
    }
    Ok(if arguments.job.json {
        to_json(&result.summary, &timing).to_string()
    } else {
        to_text(&result.summary, &timing)
    })
}

fn add_ports(folder: &mut OutputFolder, field: &Field, ports: &Ports) -> Result<()> {
    folder.add_poly_data("critical_points.vtp", &ports.critical_points)?;
    folder.add_poly_data("separatrices.vtp", &ports.separatrices)?;
    folder.add_image("segmentation.vti", field, &ports.segmentation)?;
    folder.add_poly_data("arcs.vtp", &ports.arcs)
}

fn to_json(summary: &Summary, timing: &Timing) -> serde_json::Value {
    let mut object = timing.to_json();
    object["critical"] = json!(summary.critical);
    object["arcs"] = json!(summary.arcs);
    object["junctions"] = json!(summary.dag.junctions);
    object["waves"] = json!(summary.dag.waves);
    object["matrix_entries"] = json!(summary.dag.matrix_entries);
    object
}

fn to_text(Summary { critical, arcs, .. }: &Summary, timing: &Timing) -> String {
    format!("critical points by index: {critical:?}\narcs by lower index: {arcs:?}\n{}", timing.to_text())
}
