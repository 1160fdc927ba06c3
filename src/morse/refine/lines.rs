//! Separatrices along the flow.
//!
//! Every line is smoothed between its settled ends. One to an extremum is then traced from its saddle. If the trace
//! ends at the line's own end, or anywhere on the line, it takes the place of the line up to there. No trace can follow
//! a connector, because the flow leads away from it in both directions.

use super::SettledPoints;
use super::kernels::{FlowLines, ListFlowLines, MeasureFlowLines, MoveEnds, SlopesView};
use crate::Result;
use crate::device::{Buffer, Device};
use crate::domain::pick_points;
use crate::error::fits_index;
use crate::morse::separatrices::kernels::Lines;
use crate::morse::separatrices::{Polylines, Strands, Walks};
use crate::progress::Run;

/// Rounds of smoothing that take the stairs out of a line. They blur it by about a cell.
const ROUNDS_FOR_STAIRS: u32 = 10;

impl SettledPoints<'_> {
    /// The `walks` are those of `lines`, whose ends are these points.
    pub fn lines(&self, run: &mut Run, lines: Lines, walks: Walks, smoothing: u32) -> Result<Polylines> {
        let (device, space, Strands { offsets, connectivity }) = (run.device, self.space, &walks.strands);
        let mut points = space.centres_in_steps(device, walks.cells.read())?;
        let (places, offsets, connectivity) = (self.places.read(), offsets.read(), connectivity.read());
        device.launch(lines.ids.len(), MoveEnds { lines, places, offsets, connectivity, points: points.write() })?;
        let points =
            walks.smooth(run, (space.domain, space.periods_in_steps()), points, ROUNDS_FOR_STAIRS + smoothing)?;

        let slopes = SlopesView { space: space.view(), slopes: self.slopes };
        let is_settled = self.is_settled.read();
        let (mut strands, points) = follow(
            device,
            FlowLines { slopes, lines, is_settled, offsets, connectivity, points: points.read() },
            &points,
        )?;
        let used = strands.renumber(device, points.len() / 3)?.members(device)?;
        let places = space.wrapped(device, pick_points(device, &points, used.read())?)?;
        Ok(Polylines { cells: device.alloc(0)?, points: space.placed(device, &places)?, places, strands })
    }
}

/// The points of the traces come after the others.
fn follow(device: &Device, lines: FlowLines, points: &Buffer<f64>) -> Result<(Strands, Buffer<f64>)> {
    let count = lines.lines.ids.len();
    let (mut first_points, mut first_steps) = (device.alloc(count + 1)?, device.alloc(count + 1)?);
    device.launch(
        count,
        MeasureFlowLines { lines, first_points: first_points.write(), first_steps: first_steps.write() },
    )?;
    let all = fits_index(points.len() as u64 / 3 + device.scan(&mut first_points)?, "points of separatrices")?;
    let (mut points, mut strands) = (device.resized(points, 3 * all)?, Strands::with_room(device, &mut first_steps)?);
    let list = ListFlowLines {
        lines,
        first_points: first_points.read(),
        first_steps: first_steps.read(),
        offsets: strands.offsets.write(),
        connectivity: strands.connectivity.write(),
        points: points.write(),
    };
    device.launch(count, list)?;
    Ok((strands, points))
}
