//! The folder that a filter on fields writes its ports to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use thalweg::Result;
use thalweg::domain::Field;
use thalweg::filters::{FILTERS, Port, Results, Settings};
use thalweg::io::OutputFolder;

use crate::signals::Signals;

/// The one file that is written only on request, and the switches that ask for it.
const WALLS: (&str, [&str; 2]) = ("walls.vtp", ["Ascending2Separatrices", "Descending2Separatrices"]);

pub struct Folder {
    path: PathBuf,
    signals: Signals,
}

impl Folder {
    /// Refuses one that cannot take the files of a job with these `settings`.
    pub fn checked(path: PathBuf, settings: &Settings) -> Result<Self> {
        let has_walls = WALLS.1.iter().any(|switch| settings.get(switch).is_ok_and(|value| value != 0.0));
        let files = settings.filter().ports().flat_map(Port::files).filter(|&file| has_walls || file != WALLS.0);
        let signals = Signals::catch()?;
        signals.defer(|_| OutputFolder::check(&path, files.map(Path::new)))?;
        Ok(Self { path, signals })
    }

    /// Warns of the files that another job has left there, which would pass for this one's.
    pub fn write(&self, results: &Results, settings: &Settings, field: &Field) -> Result<()> {
        let files = BTreeSet::from_iter(FILTERS.iter().flat_map(|filter| filter.ports()).flat_map(Port::files));
        let mut older = Vec::from_iter(files.into_iter().filter(|file| self.path.join(file).is_file()));
        self.signals.defer(|stop| {
            let mut folder = OutputFolder::create(&self.path, results.report().device)?.stopped_by(stop);
            results.write(settings.filter(), field, &mut folder)?;
            older.retain(|file| !folder.has(file));
            folder.finish()
        })?;
        if !older.is_empty() {
            log::warn!(
                "{} also holds older results, which do not belong to the new ones: {}; remove them, or write to \
                 another folder",
                self.path.display(),
                older.join(", ")
            );
        }
        Ok(())
    }
}
