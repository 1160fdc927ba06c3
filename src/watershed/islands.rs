//! Keeping regions in one piece. Tracing can cut a few vertices off from their extremum, and those join a neighbour.

use super::basins::Labels;
use super::contacts::Contacts;
use super::kernels::{AnchorRuns, JoinRuns, LabelIslands, MarkIslands, MarkRuns};
use super::{Relief, hierarchy, relabel};
use crate::Result;
use crate::device::{Buffer, Device, IndexSet};
use crate::error::fits_index;

impl Relief<'_> {
    /// An island goes across its lowest pass, which keeps the merge tree as it is. `bottoms` has each region's extremum.
    pub(super) fn join_islands(&self, device: &Device, labels: &mut Labels, bottoms: &Buffer<u64>) -> Result<()> {
        let (regions, islands) = (bottoms.len(), self.label_islands(device, &mut labels.ids, bottoms)?);
        if islands == 0 {
            return Ok(());
        }
        let (passes, _) = Contacts::find(device, self, labels, regions + islands)?.rising(device)?;
        relabel(device, &mut labels.ids, &hierarchy::by_anchors(regions + islands, regions, &passes)?.roots())
    }

    /// Gives a label after those of the regions to each connected part that has no extremum and no marker. Returns their
    /// number.
    fn label_islands(&self, device: &Device, labels: &mut Buffer<i32>, bottoms: &Buffer<u64>) -> Result<usize> {
        let (relief, grid) = (self.view(), self.domain().grid.view());
        let starts = IndexSet::select(device, labels.len(), |n, words| {
            device.launch(n, MarkRuns { grid, labels: labels.read(), words })
        })?;
        let runs = fits_index(starts.len() as u64, "runs of one label along x")?;
        let (firsts, mut parents, mut is_anchored) =
            (starts.members(device)?, device.iota(runs, 1)?.retyped(), device.zeros(runs)?);
        let (starts, firsts) = (starts.view(), firsts.read());
        device.launch(runs, JoinRuns { relief, labels: labels.read(), starts, firsts, parents: parents.write() })?;
        let anchor = AnchorRuns {
            relief,
            labels: labels.read(),
            bottoms: bottoms.read(),
            firsts,
            parents: parents.write(),
            is_anchored: is_anchored.write(),
        };
        device.launch(runs, anchor)?;
        let set = IndexSet::select(device, runs, |n, words| {
            device.launch(n, MarkIslands { parents: parents.read(), is_anchored: is_anchored.read(), words })
        })?;
        let (islands, first, parents, labels) = (set.view(), bottoms.len() as u64, parents.write(), labels.write());
        device.launch(runs, LabelIslands { islands, first, firsts, parents, labels }).map(|()| set.len())
    }
}
