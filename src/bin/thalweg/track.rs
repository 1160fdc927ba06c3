//! `thalweg track`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::json;
use thalweg::Result;
use thalweg::io::{DecimalMark, Table, TableOptions, TrackFile};
use thalweg::jobs::{Engine, TrackOptions};
use thalweg::progress::Unwatched;
use thalweg::tracking::{Method, Pairing, Schedule, Skirt, Tracking};

use crate::arguments::JobArguments;
use crate::timing::measure;

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct TrackArguments {
    /// Tables with the columns x, y and perhaps z, or files of TrackMate, ImageJ, OpenPTV, MyPTV or DaVis. Without
    /// frames or times, each file is a frame
    #[arg(required = true, value_name = "TABLE")]
    tables: Vec<PathBuf>,
    /// Write the input's rows, with the results, to this .csv or .vtp file
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// How two frames are linked
    #[arg(long, value_enum, default_value = "adaptive", ignore_case = true)]
    method: MethodName,
    /// For how many frames in a row a particle may be missing
    #[arg(long, alias = "maximum-gap", value_name = "N", default_value_t = 0)]
    max_gap: usize,
    /// The longest step from one frame to the next; 0 for no limit
    #[arg(long, alias = "maximum-displacement", value_name = "LENGTH", default_value_t = 0.0)]
    max_displacement: f64,
    /// Drop tracks with fewer detections
    #[arg(long, alias = "minimum-length", value_name = "N", default_value_t = Tracking::default().minimum_length)]
    min_length: usize,
    /// Which frames are linked
    #[arg(long, value_enum, default_value = "sequence")]
    pairing: PairingName,
    /// Multiplies frame numbers, or times
    #[arg(long, value_name = "TIME", default_value_t = 1.0)]
    time_step: f64,
    /// Multiplies velocities and accelerations
    #[arg(long, value_name = "LENGTH", default_value_t = 1.0)]
    length_scale: f64,
    #[command(flatten)]
    job: JobArguments,
    #[command(flatten)]
    columns: ColumnArguments,
    #[command(flatten)]
    paper: PaperArguments,
}

#[derive(Args)]
#[command(next_help_heading = "Columns (a name, or a number from 1; found from the header if left out)")]
struct ColumnArguments {
    /// The column of x
    #[arg(long, value_name = "NAME")]
    x_column: Option<String>,
    /// The column of y
    #[arg(long, value_name = "NAME")]
    y_column: Option<String>,
    /// The column of z, or none
    #[arg(long, value_name = "NAME")]
    z_column: Option<String>,
    /// The column of frame numbers, or none
    #[arg(long, value_name = "NAME")]
    frame_column: Option<String>,
    /// The column of times, or none
    #[arg(long, value_name = "NAME")]
    time_column: Option<String>,
    /// Whether 1,234 has a fraction (comma) or 1.234 has (point)
    #[arg(long, value_enum, default_value = "auto", ignore_case = true, value_name = "MARK")]
    decimal_mark: MarkName,
}

#[derive(Clone, Copy, ValueEnum)]
enum MarkName {
    Auto,
    Point,
    Comma,
}

impl ColumnArguments {
    fn options(&self) -> TableOptions {
        TableOptions {
            x: self.x_column.clone(),
            y: self.y_column.clone(),
            z: self.z_column.clone(),
            frame: self.frame_column.clone(),
            time: self.time_column.clone(),
            decimal_mark: match self.decimal_mark {
                MarkName::Auto => None,
                MarkName::Point => Some(DecimalMark::Point),
                MarkName::Comma => Some(DecimalMark::Comma),
            },
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "The paper's methods (0 takes a value from the data)")]
struct PaperArguments {
    /// The neighbourhood's first radius
    #[arg(long, value_name = "LENGTH", default_value_t = 0.0)]
    initial_radius: f64,
    /// The radius at which the map stops
    #[arg(long, value_name = "LENGTH", default_value_t = 0.0)]
    final_radius: f64,
    /// The first amplitude
    #[arg(long, default_value_t = 0.0)]
    alpha: f64,
    /// The factor by which the radius shrinks
    #[arg(long, default_value_t = Schedule::default().beta)]
    beta: f64,
    /// The sigmoid's steepness, per length
    #[arg(long, default_value_t = 0.0)]
    lambda: f64,
    /// The radius of the last match
    #[arg(long, value_name = "LENGTH", default_value_t = 0.0)]
    epsilon: f64,
}

#[derive(Clone, Copy, ValueEnum)]
enum MethodName {
    Adaptive,
    Labonte,
    Ohmi,
    Sigmoid,
}

#[derive(Clone, Copy, ValueEnum)]
enum PairingName {
    Sequence,
    FramePairs,
}

impl TrackArguments {
    fn options(&self) -> TrackOptions {
        let PaperArguments { initial_radius, final_radius, alpha, beta, lambda, epsilon } = self.paper;
        let tracking = Tracking {
            method: match self.method {
                MethodName::Adaptive => Method::Adaptive,
                MethodName::Labonte => Method::Paper(Skirt::Labonte),
                MethodName::Ohmi => Method::Paper(Skirt::Ohmi),
                MethodName::Sigmoid => Method::Paper(Skirt::Sigmoid),
            },
            schedule: Schedule { initial_radius, final_radius, alpha, beta, lambda, epsilon },
            maximum_displacement: self.max_displacement,
            maximum_gap: self.max_gap,
            minimum_length: self.min_length,
            pairing: match self.pairing {
                PairingName::Sequence => Pairing::Sequence,
                PairingName::FramePairs => Pairing::FramePairs,
            },
            time_step: self.time_step,
            length_scale: self.length_scale,
        };
        TrackOptions { device: self.job.device(), tracking }
    }
}

pub fn track(arguments: &TrackArguments) -> Result<String> {
    let options = arguments.options();
    options.tracking.validate()?;
    let file = arguments.output.as_deref().map(TrackFile::new).transpose()?;
    let table = Table::read_with(&arguments.tables, &arguments.columns.options())?;
    let mut engine = Engine::with_threads(arguments.job.threads);
    let job = || engine.track(&table.detections(), &options, &mut Unwatched);
    let (result, timing) = measure(arguments.job.repeat, job, |result| &result.report)?;
    file.map_or(Ok(()), |file| file.write(&table, &result.tracks, result.report.device))?;
    // These come last, so that a failure is one line.
    table.warnings().iter().for_each(|warning| log::warn!("{warning}"));

    let (links, tracks) = (result.tracks.links(), result.tracks.count());
    if !arguments.job.json {
        return Ok(format!("{links} links in {tracks} tracks\n{}", timing.to_text()));
    }
    let mut object = timing.to_json();
    object["links"] = json!(links);
    object["tracks"] = json!(tracks);
    object["iterations"] = json!(result.tracks.iterations);
    Ok(object.to_string())
}
