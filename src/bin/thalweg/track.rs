//! `thalweg track`.

use std::path::Path;

use serde_json::json;
use thalweg::Result;
use thalweg::filters::{Session, Settings};
use thalweg::io::{Table, TrackFile};
use thalweg::progress::Unwatched;

use crate::arguments::TrackArguments;
use crate::signals::Signals;
use crate::timing::measure;

fn checked(path: &Path) -> Result<(TrackFile<'_>, Signals)> {
    let (file, signals) = (TrackFile::new(path)?, Signals::catch()?);
    signals.defer(|_| file.check())?;
    Ok((file, signals))
}

pub fn run(arguments: &TrackArguments, settings: &Settings, reading: &Settings) -> Result<String> {
    settings.check_for_tracking()?;
    let output = arguments.output.as_deref().map(checked).transpose()?;
    let table = Table::read_with(&arguments.tables, &reading.table_options().unwrap_or_default())?;
    let mut session = Session::with_threads(arguments.job.threads);
    let job = || session.track_table(settings, &table, &mut Unwatched);
    let (result, timing) = measure(arguments.job.repeat, job, |result| &result.report)?;
    if let Some((file, signals)) = output {
        signals.defer(|stop| file.stopped_by(stop).write(&table, &result.tracks, result.report.device))?;
    }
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
