//! The skeleton as a job: the valley lines of a simplified complex, and the graph that they make.

use super::fitting::{Split, Task};
use super::{DeviceChoice, Engine, Report};
use crate::Result;
use crate::bricks::Pieces;
use crate::device::on_shared_threads;
use crate::domain::Field;
use crate::error::refuse;
use crate::morse::saddle_arcs::Request;
use crate::morse::{Arrows, Gradient, Outputs};
use crate::persistence::{Simplification, Threshold, simplify_and_tell_fates};
use crate::progress::{Monitor, Run};
use crate::skeleton::{self, Options, Skeleton};
use crate::team::Team;

impl Engine {
    pub(crate) fn skeleton(
        &mut self,
        field: &Field,
        device: DeviceChoice,
        options: &Options,
        monitor: &mut dyn Monitor,
    ) -> Result<(Skeleton, Report)> {
        if field.is_resident() {
            refuse!("array {:?} is on a card, but the field of a skeleton must be in host memory", field.name());
        }
        let start = std::time::Instant::now();
        let reversed = options.follows_ridges.then(|| on_shared_threads(|token| skeleton::reversed(field, token)));
        let reversed = reversed.transpose()?;
        let valleys = reversed.as_ref().map_or(*field, |bytes| field.with_bytes(bytes)).border_maxima(false);
        let threshold = match options.threshold {
            Threshold::KeepMaxima(count) => Threshold::KeepMinima(count),
            other => other,
        };
        let settings = Simplification { threshold, field: false, ..Simplification::default() };
        let outputs = Outputs {
            descending_separatrices: true,
            ascending_segmentation: false,
            descending_segmentation: false,
            maximum_geometry_size: u64::MAX,
            ..Outputs::without_geometry()
        };
        let request = Request { arcs: false, names_cells: true, needs_lines: true, ..outputs.into() };

        let task = Task {
            pieces: &Pieces::of(&valleys),
            device,
            gradient: Gradient::Steered,
            purpose: Default::default(),
            earlier: None,
        };
        let (skeleton, _, report) = self.analyse(task, &mut Team::default(), monitor, |run, mut subject| {
            let (complex, outline, pairs) = (subject.analysis.complex(), subject.field, subject.pairs(run)?);
            let simplify = |run: &mut Run, arrows: Arrows| {
                simplify_and_tell_fates(run, outline, (complex, arrows), pairs, &settings, &request)
            };
            let outcome = match subject.split {
                Some(Split { bricks, team, .. }) => bricks.with_lines(run, team, (complex, &request), simplify)?,
                None => simplify(run, complex.arrows())?,
            };
            let ports = &outcome.simplified.ports;
            if ports.separatrices.cells.count() < 2 * outcome.simplified.critical[1] {
                refuse!("the lines of the skeleton have more than 2^31 - 1 steps; raise the threshold");
            }
            run.stage("branches", 1.0, |run| {
                run.on_host(0, |token| skeleton::build(field, ports, options, outcome.threshold, token))
            })
        })?;
        Ok((skeleton, Report { seconds: start.elapsed().as_secs_f64(), ..report }))
    }
}
