//! The label volumes. Each brick finds its terminals again, and rank 0 tells it their labels.

use rayon::prelude::*;

use super::Bricks;
use super::drainage::Basins;
use super::image::Image;
use super::mosaic::{Canvas, Mosaic};
use super::site::Source;
use super::stored::{Marks, StoredGradient};
use super::traced::Traced;
use super::window::Window;
use crate::Result;
use crate::device::lists::*;
use crate::device::{Buffer, Device, HostBytes};
use crate::domain::ScalarType;
use crate::error::fits_index;
use crate::morse::Outputs;
use crate::morse::extrema::Extremum;
use crate::morse::segmentation::Segmentation;
use crate::output::{Array, names};
use crate::persistence::kernels::Relabel;
use crate::progress::Run;
use crate::team::{Message, Team};

fn relabelled(device: &Device, terminals: Buffer<i32>, label_of: &[i32]) -> Result<Buffer<i32>> {
    let (label_of, mut labels) = (device.upload(label_of)?, device.alloc(terminals.len())?);
    let relabel = Relabel { labels: terminals.read(), new_label_of: label_of.read(), new_labels: labels.write() };
    device.launch(terminals.len(), relabel)?;
    Ok(labels)
}

fn slices(pieces: &[HostBytes]) -> Vec<&[u8]> {
    pieces.iter().map(|bytes| &bytes[..]).collect()
}

impl Bricks {
    /// Each wanted array, on each of this rank's pieces. Rank 0 has the `basins` of the minima and the maxima:
    /// those of each brick, or if they are traced, one for all.
    pub(super) fn labels(
        &mut self,
        run: &mut Run,
        team: &mut Team,
        image: &Image,
        (basins, is_traced): (&[Basins; 2], bool),
        outputs: &Outputs,
    ) -> Result<Vec<Vec<Array>>> {
        let wanted =
            [outputs.descending_segmentation, outputs.ascending_segmentation, outputs.morse_smale_segmentation];
        if wanted == [false; 3] {
            return Ok(Vec::new());
        }
        let (device, layout, source) = (run.device, &self.layout, Source::of(team, &self.layout, image)?);
        let extrema = team.broadcast(Message::of(&[basins.each_ref().map(|basins| basins.sizes.len() as u64)]))?;
        let extrema: [u64; 2] = extrema.reader().take()[0];
        let tell = |brick: usize, message: &mut Message| {
            basins.iter().for_each(|basins| _ = message.put(&basins.labels[brick]));
        };
        let (tables, traced) = match self.traced.as_ref().filter(|_| is_traced) {
            None => (layout.scatter(team, tell)?, None),
            Some(Traced { labels: [down, up], .. }) => {
                let mut message = Message::default();
                tell(0, &mut message);
                let mut share = |own| Mosaic::share(team, layout, 4, own);
                let traced = [share(slices(down))?, share(slices(up))?];
                (team.broadcast(message)?, Some(traced))
            }
        };
        let is_needed = [0, 1].map(|kind| wanted[kind] || wanted[2]);
        let [down, up] = is_needed.map(|is_needed| is_needed.then(|| Canvas::new(team, layout, 4)).transpose());
        let (mut canvases, mut tables, mut pairs) = ([down?, up?], tables.reader(), Vec::new());

        let mut label = |window: &Window, stored: &mut StoredGradient| {
            let [descending, ascending] = if let Some(traced) = &traced {
                let mut tables = tables;
                traced.each_ref().map(|labels| relabelled(device, labels.on(device, window)?, tables.take()))
            } else {
                let site = source.site(device, window)?;
                let steering = site.steering(device, self.method, &image.outline())?;
                stored.visit(device, window, Marks::Read, |gradient| {
                    let points = site.critical_points(device, gradient)?;
                    Ok(Extremum::BOTH.map(|kind| {
                        let (table, is_peak) = (tables.take(), kind == Extremum::Maximum && image.has_peaks());
                        match is_needed[kind as usize] {
                            false => device.alloc(0),
                            _ if is_peak => relabelled(device, site.climb(run, steering.as_ref(), None)?, table),
                            _ => relabelled(device, site.flow(run, (gradient, &points), kind, None)?, table),
                        }
                    }))
                })?
            };
            let labels = Segmentation { descending: descending?, ascending: ascending? };
            if wanted[2] {
                pairs.add_all(labels.distinct_pairs(device, window.grid, extrema)?.to_vec()?);
            }
            run.poll()?;
            Ok([device.hand_over(labels.descending)?, device.hand_over(labels.ascending)?])
        };
        let mut paint = |unpainted: Option<(&Window, [HostBytes; 2])>| {
            let Some((window, labels)) = unpainted else { return };
            for (canvas, labels) in canvases.iter_mut().zip(labels) {
                canvas.iter_mut().for_each(|canvas| canvas.paint_bytes(window, &labels));
            }
        };
        let mut unpainted = None;
        for (brick, stored) in layout.own().iter().zip(&mut self.stored_gradients) {
            let paint_the_last = |_: &_| {
                paint(unpainted);
                Ok(())
            };
            unpainted = Some((&brick.window, device.with_chore(paint_the_last, || label(&brick.window, stored))?.0));
        }
        device.on_host(|| paint(unpainted));

        let [down, up] = canvases.map(|canvas| canvas.map_or(Ok(Vec::new()), |canvas| canvas.finish(team)));
        let (down, up) = (down?, up?);
        let ids = if wanted[2] { self.morse_smale_ids(run, team, [&down, &up], extrema, pairs)? } else { Vec::new() };
        let named = [names::DESCENDING_MANIFOLD, names::ASCENDING_MANIFOLD, names::MORSE_SMALE_MANIFOLD]
            .into_iter()
            .zip([down, up, ids]);
        let arrays = |(name, pieces): (&str, Vec<HostBytes>)| {
            pieces.into_iter().map(|bytes| Array::new(name, ScalarType::Int32, bytes)).collect()
        };
        Ok(named.zip(wanted).filter(|(_, is_wanted)| *is_wanted).map(|(named, _)| arrays(named)).collect())
    }

    /// `pairs` are those that this rank's bricks have.
    fn morse_smale_ids(
        &self,
        run: &mut Run,
        team: &mut Team,
        [down, up]: [&[HostBytes]; 2],
        extrema: [u64; 2],
        pairs: Vec<u64>,
    ) -> Result<Vec<HostBytes>> {
        let (device, gathered) = (run.device, team.gather(Message::of(&pairs))?);
        let mut pairs = gathered.iter().flat_map(|message| message.reader().take::<u64>()).copied().listed();
        device.on_host(|| pairs.par_sort_unstable());
        pairs.dedup();
        fits_index(pairs.len() as u64, "Morse-Smale cells")?;
        let pairs = team.broadcast(Message::of(&pairs))?;
        let distinct = device.overflowing(|| device.upload::<u64>(pairs.reader().take()))?;

        let share = 4 * (device.room()? / 16).clamp(1 << 8, 1 << 24);
        let on_piece = |(down, up): (&HostBytes, &HostBytes)| {
            let mut ids = HostBytes::new(down.len())?;
            for ((ids, down), up) in ids.chunks_mut(share).zip(down.chunks(share)).zip(up.chunks(share)) {
                let [descending, ascending] = [down, up].map(|labels| device.upload(bytemuck::cast_slice(labels)));
                let labels = Segmentation { descending: descending?, ascending: ascending? };
                device.download_into(&labels.rank_pairs(device, extrema, &distinct)?, ids)?;
                run.poll()?;
            }
            Ok(ids)
        };
        down.iter().zip(up).map(on_piece).collect()
    }
}
