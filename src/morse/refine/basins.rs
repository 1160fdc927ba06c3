//! The borders of basins, traced.
//!
//! A vertex on a border takes the discrete label of the place where its flow line ends. If that is a new one, its
//! neighbours with any other are traced too. Traces read only the discrete labels, so their order does not matter.

use super::Terrain;
use super::kernels::{BasinsView, MarkBorders, PinExtrema, SlopesView, TraceBorders};
use crate::Result;
use crate::device::{Buffer, IndexSet, Worklist};
use crate::morse::Complex;
use crate::morse::extrema::Extremum;
use crate::progress::Run;

/// So many borders are traced before the monitor is asked again.
const MOST_AT_ONCE: usize = 1 << 22;

impl Terrain<'_> {
    /// The refined labels for the discrete ones, which are the ranks of such extrema of `complex`.
    pub fn trace_basins(
        &self,
        run: &mut Run,
        complex: &Complex,
        kind: Extremum,
        labels: &Buffer<i32>,
    ) -> Result<Buffer<i32>> {
        run.stage("borders", 0.0, |run| {
            let (device, points, count) = (run.device, &complex.graph.points, labels.len());
            let slopes = SlopesView { space: self.space.view(), slopes: self.slopes.read() };
            let (basins, mut is_taken) =
                (BasinsView { slopes, labels: labels.read() }, device.zeros(count.div_ceil(64))?);
            let vertices = points.vertices.read().slice(points.extrema(kind));
            device.launch(vertices.len(), PinExtrema { vertices, is_taken: is_taken.write() })?;
            let borders = IndexSet::select(device, count, |n, words| {
                device.launch(n, MarkBorders { basins, is_taken: is_taken.write(), words })
            })?
            .members(device)?;

            let (field, climbs, mut traced) =
                (self.values.view(), kind == Extremum::Maximum, device.resized(labels, count)?);
            let stays_inside = !climbs || complex.passes.is_some();
            for first in (0..borders.len()).step_by(MOST_AT_ONCE) {
                let mut front = Worklist::new(borders.read().slice(first..borders.len().min(first + MOST_AT_ONCE)));
                while front.len() > 0 {
                    front.advance(
                        device,
                        |items| count.min(6 * items),
                        |batches, round| {
                            let (is_taken, traced) = (is_taken.write(), traced.write());
                            device.launch(
                                batches,
                                TraceBorders { round, basins, field, climbs, stays_inside, is_taken, traced },
                            )
                        },
                    )?;
                    run.poll()?;
                }
            }
            Ok(traced)
        })
    }
}
