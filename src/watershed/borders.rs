//! `RefineGeometry`: each vertex beside another region takes the label of the place where its flow line ends, as for the
//! [basins of a complex](crate::morse::refine). Only the borders that have survived are traced.
//!
//! No vertex changes sides below the pass between them, so the merge tree stays exact.

use super::basins::Labels;
use super::contacts::Contacts;
use super::kernels::{ClimbDistances, MarkRegionBorders, RegionTraces, SetLabels, TraceRegions};
use super::{Objects, Relief};
use crate::Result;
use crate::device::lists::*;
use crate::device::{Buffer, In, IndexSet};
use crate::morse::refine::kernels::{BasinsView, FindCores, SlopesView};
use crate::morse::refine::slopes_of;
use crate::progress::Run;

/// So many vertices are traced in one launch.
const MOST_AT_ONCE: usize = 1 << 22;

fn weights_of(steps: [f64; 3]) -> [f32; 3] {
    let shortest = steps.into_iter().filter(|&step| step > 0.0).fold(f64::INFINITY, f64::min);
    steps.map(|step| if step > 0.0 { (shortest / step / step) as f32 } else { 0.0 })
}

impl Relief<'_> {
    /// `bottoms` has the vertex of each region's extremum. If the values are distances, there are the `steps` of their image.
    pub(super) fn trace_borders(
        &self,
        run: &mut Run,
        labels: &mut Labels,
        bottoms: &Buffer<u64>,
        steps: Option<[f64; 3]>,
    ) -> Result<()> {
        let (device, count) = (run.device, labels.ids.len());
        let contacts = Contacts::without_spots(device, self, labels, bottoms.len())?;
        let mut basins = BasinsView {
            slopes: SlopesView { space: self.space.view(), slopes: In::EMPTY },
            labels: labels.ids.read(),
            field: self.values.view(),
            climbs: self.objects == Objects::Peaks,
            stays_inside: true,
        };
        let (mut is_taken, mut rims) = (device.zeros(count.div_ceil(64))?, device.all_ones(bottoms.len())?);
        let mark = MarkRegionBorders { basins, rims: rims.write(), is_taken: is_taken.write() };
        device.launch(count.div_ceil(device.batch()), mark)?;
        let borders = IndexSet::from_words(device, device.resized(&is_taken, is_taken.len())?)?.members(device)?;
        let mut cores = device.alloc(bottoms.len())?;
        let find = FindCores { basins, vertices: bottoms.read(), rims: rims.read(), cores: cores.write() };
        device.launch(bottoms.len(), find)?;

        let slopes = if steps.is_none() { slopes_of(device, &self.space, self.values)? } else { device.alloc(0)? };
        basins.slopes.slopes = slopes.read();

        // All traces read the labels from before, so their order does not matter.
        let (mut waiting, mut done) = (vec![borders], Vec::new());
        while let Some(vertices) = waiting.pop() {
            let mut parts = Vec::new();
            for first in (0..vertices.len()).step_by(MOST_AT_ONCE) {
                let part = first..vertices.len().min(first + MOST_AT_ONCE);
                let (mut traced, mut next) = (device.alloc(part.len())?, device.alloc(count.min(6 * part.len()))?);
                let mut exposed = device.zeros(1)?;
                let traces = RegionTraces {
                    relief: self.view(),
                    basins,
                    bottoms: bottoms.read(),
                    cores: cores.read(),
                    pairs: contacts.pairs.read(),
                    levels: contacts.levels.read(),
                    vertices: vertices.read().slice(part.clone()),
                    traced: traced.write(),
                    is_taken: is_taken.write(),
                    next: next.write(),
                    count: exposed.write(),
                };
                match steps {
                    None => device.launch(part.len(), TraceRegions { traces })?,
                    Some(steps) => device.launch(part.len(), ClimbDistances { weights: weights_of(steps), traces })?,
                }
                waiting.add(device.resized(&next, exposed.get(0)? as usize)?);
                parts.add((part, traced));
            }
            done.add((vertices, parts));
        }
        for (vertices, parts) in done {
            for (part, traced) in parts {
                let (vertices, new_labels, labels) = (vertices.read().slice(part), traced.read(), labels.ids.write());
                device.launch(traced.len(), SetLabels { vertices, new_labels, labels })?;
            }
        }
        Ok(())
    }
}
