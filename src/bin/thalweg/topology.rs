//! `thalweg complex` and `thalweg simplify`.

use serde_json::json;
use thalweg::Result;
use thalweg::domain::Field;
use thalweg::io::{OutputFolder, Volume};
use thalweg::jobs::{Analysis, Engine, Summary};
use thalweg::morse::Ports;
use thalweg::persistence::Threshold;
use thalweg::progress::Unwatched;

use crate::arguments::{ComplexArguments, SimplifyArguments};
use crate::timing::{Timing, measure};

pub fn complex(arguments: &ComplexArguments) -> Result<String> {
    let mut engine = arguments.engine()?;
    let volume = Volume::read(&arguments.field, &arguments.read_options())?;
    let (field, options) = (arguments.field_in(&volume)?, arguments.options());
    let job = || engine.complex(&field, &options, &mut Unwatched);
    let (result, timing) = measure(arguments.job.repeat, job, |result| &result.report)?;

    if let Some(folder) = &arguments.output {
        let mut folder = OutputFolder::create(folder, result.report.device)?;
        add_ports(&mut folder, &field, &result.ports)?;
        add_walls(&mut folder, &mut engine, &field, &result.analysis, arguments)?;
        folder.finish()?;
    }
    Ok(if arguments.job.json {
        to_json(&result.summary, &result.analysis, &timing).to_string()
    } else {
        to_text(&result.summary, &timing)
    })
}

pub fn simplify(arguments: &SimplifyArguments) -> Result<String> {
    let (mut options, ComplexArguments { field, output, job, .. }) = (arguments.options(), &arguments.complex);
    options.simplification.validate()?;
    let mut engine = arguments.complex.engine()?;
    let volume = Volume::read(field, &arguments.complex.read_options())?;
    let field = arguments.complex.field_in(&volume)?;
    let (result, timing) =
        measure(job.repeat, || engine.simplify(&field, None, &options, &mut Unwatched), |result| &result.report)?;

    if let Some(folder) = output {
        let mut folder = OutputFolder::create(folder, result.report.device)?;
        add_ports(&mut folder, &field, &result.ports)?;
        add_walls(&mut folder, &mut engine, &field, &result.analysis, &arguments.complex)?;
        folder.add_poly_data("diagram.vtp", &result.diagram.lines)?;
        folder.add_table("curve.vtt", &result.diagram.curve)?;
        folder.finish()?;
    }
    let (pairs, strangulations) = (result.diagram.pairs, result.strangulations);
    if !job.json {
        let left = to_text(&result.summary, &timing);
        return Ok(format!("pairs of the input by dimension: {pairs:?}\nstrangulations: {strangulations}\n{left}"));
    }

    let mut object = to_json(&result.summary, &result.analysis, &timing);
    object["pairs"] = json!(pairs);
    object["total_persistence"] = json!(result.diagram.total_persistence);
    object["strangulations"] = json!(strangulations);
    let analysis = result.analysis.clone();
    drop(result);
    options.simplification.threshold = nearby(options.simplification.threshold);
    // The user did not ask for this threshold, so its warnings are no concern of theirs.
    log::set_max_level(log::LevelFilter::Off);
    let again = measure(
        job.repeat,
        || engine.simplify(&field, Some(&analysis), &options, &mut Unwatched),
        |result| &result.report,
    );
    // The job that was asked for is done, even if the other threshold passes a limit.
    object["rethreshold_seconds"] = json!(again.ok().map(|(_, timing)| timing.median.seconds));
    Ok(object.to_string())
}

/// A step of the slider away.
fn nearby(threshold: Threshold) -> Threshold {
    match threshold {
        Threshold::FractionOfRange(0.0) | Threshold::Absolute(0.0) => Threshold::FractionOfRange(0.01),
        Threshold::FractionOfRange(fraction) => Threshold::FractionOfRange(0.9 * fraction),
        Threshold::Absolute(size) => Threshold::Absolute(0.9 * size),
        Threshold::KeepMaxima(count) => Threshold::KeepMaxima(count.saturating_add(1)),
        Threshold::KeepMinima(count) => Threshold::KeepMinima(count.saturating_add(1)),
    }
}

fn add_ports(folder: &mut OutputFolder, field: &Field, ports: &Ports) -> Result<()> {
    folder.add_poly_data("critical_points.vtp", &ports.critical_points)?;
    folder.add_poly_data("separatrices.vtp", &ports.separatrices)?;
    folder.add_image("segmentation.vti", field, &ports.segmentation)?;
    folder.add_poly_data("arcs.vtp", &ports.arcs)
}

fn add_walls(
    folder: &mut OutputFolder,
    engine: &mut Engine,
    field: &Field,
    analysis: &Analysis,
    arguments: &ComplexArguments,
) -> Result<()> {
    let Some(outputs) = arguments.walls() else { return Ok(()) };
    let (walls, _) = engine.walls(field, analysis, arguments.job.device(), &outputs, &mut Unwatched)?;
    folder.add_surface("walls.vtp", &walls.surface)
}

fn to_json(summary: &Summary, analysis: &Analysis, timing: &Timing) -> serde_json::Value {
    let mut object = timing.to_json();
    object["critical"] = json!(summary.critical);
    object["arcs"] = json!(summary.arcs);
    object["bricks"] = json!(analysis.brick_count());
    object["junctions"] = json!(summary.dag.junctions);
    object["waves"] = json!(summary.dag.waves);
    object["matrix_entries"] = json!(summary.dag.matrix_entries);
    object
}

fn to_text(Summary { critical, arcs, .. }: &Summary, timing: &Timing) -> String {
    format!("critical points by index: {critical:?}\narcs by lower index: {arcs:?}\n{}", timing.to_text())
}
