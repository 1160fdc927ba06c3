//! The complex of an image in bricks: each is surveyed, and their reports are joined.

use rayon::prelude::*;

use super::drainage::{Basins, Crossings, Drainage, relabelled};
use super::image::Image;
use super::kernels::{ImagePoint, NodeKind};
use super::layout::Layout;
use super::minor::Nodes;
use super::site::{Report, Source};
use super::stored::StoredGradient;
use super::{Bricks, Plan, minor};
use crate::Result;
use crate::device::lists::*;
use crate::device::{Buffer, Device};
use crate::domain::kernels::LONE;
use crate::domain::{Domain, Extremes, Survey};
use crate::error::fits_index;
use crate::morse::critical::CriticalPoints;
use crate::morse::extrema::Extremum;
use crate::morse::graph::Graph;
use crate::morse::peaks::Passes;
use crate::morse::segmentation::Segmentation;
use crate::morse::{Complex, Gradient, gradient};
use crate::progress::{CancellationToken, Run};
use crate::team::{Message, Team};

/// The whole image's graph, on the host.
struct Joined {
    extremes: Extremes,
    down: Drainage,
    up: Drainage,
    /// If the maxima are peaks: those, with the ranks of maxima for labels, and the label at each maximum's vertex.
    peaks: Option<(Drainage, Vec<i32>)>,
}

impl Bricks {
    /// Rank 0 gets the complex, and every other rank an empty one. It has no gradient. Its segmentation has one vertex
    /// for each extremum, so that simplifying it tells which basins merge.
    pub fn compute(
        run: &mut Run,
        team: &mut Team,
        image: &Image,
        method: Gradient,
        plan: &mut Plan,
    ) -> Result<(Self, Complex)> {
        let (device, layout) = (run.device, Layout::new(image, team.rank(), plan.most_vertices)?);
        let (source, mut message) = (Source::of(team, &layout, image)?, Message::default());
        device.on_host(|| layout.own().par_iter().for_each(|brick| brick.window.keep_faces()));
        let (mut stored_gradients, mut saddles) = (Vec::new(), Vec::new());
        for (done, brick) in layout.own().iter().enumerate() {
            let site = run.stage("upload", 0.0, |_| source.site(device, &brick.window))?;
            let steering = site.steering(device, method, &image.outline())?;
            let gradient = run.stage("gradient", 0.0, |_| {
                gradient::assign(device, &site.domain, &site.values, method, steering.as_ref())
            })?;
            let points = run.stage("critical cells", 0.0, |_| site.critical_points(device, &gradient))?;
            message.put(&[site.survey]);
            run.stage("terminals", 0.2 * (done + 1) as f64 / layout.own().len() as f64, |run| {
                for kind in Extremum::BOTH {
                    site.flow(run, (&gradient, &points), kind, Some(&mut message))?;
                }
                image.has_peaks().then(|| site.climb(run, steering.as_ref(), Some(&mut message))).transpose()
            })?;
            let [lower, upper] = Extremum::BOTH.map(|kind| points.cells.get_range(points.saddles_of(kind)));
            saddles.push([lower?, upper?]);
            stored_gradients.push(StoredGradient::new(device, &brick.window, gradient, plan.storage)?);
        }
        drop(source);
        let flows = team.gather(message)?;
        let join = |token: &CancellationToken| {
            let crossings = Crossings::new(&layout)?;
            Joined::new(image, &layout, &crossings, flows, token).map(|joined| (crossings, joined))
        };
        let (nodes, (crossings, joined)) = device.with_chore(join, || match image.grid.dimension() {
            3 => minor::survey(run, team, (&layout, &mut stored_gradients), &saddles),
            _ => Ok(vec![Message::default(); team.count()]),
        })?;
        let nodes = Nodes::read(&layout, &nodes);
        let count = joined.by_index(image).iter().map(|points| points.len()).sum::<usize>();
        let complex = run.stage("join", 0.36, |run| joined.upload(run, image, &nodes));
        let complex = plan.for_graph(count + nodes.count(NodeKind::Junction), complex)?;
        let Joined { down, up, peaks, .. } = joined;
        let basins = [down.basins, peaks.map_or(up.basins, |(peaks, _)| peaks.basins)];
        let used_entries = [down.used_entries, up.used_entries];
        let fingerprint = device.on_host(|| image.fingerprint());
        Ok((
            Self {
                layout,
                method,
                fingerprint,
                stored_gradients,
                saddles,
                crossings,
                basins,
                used_entries,
                lines: None,
                traced: None,
            },
            complex,
        ))
    }
}

impl Joined {
    fn new(
        image: &Image,
        layout: &Layout,
        crossings: &Crossings,
        flows: Vec<Message>,
        token: &CancellationToken,
    ) -> Result<Self> {
        let (mut survey, mut reports) = (Survey::EMPTY, [const { Vec::new() }; 3]);
        layout.read(&flows, |reader| {
            survey = survey.and(reader.take()[0]);
            reports.iter_mut().take(2 + usize::from(image.has_peaks())).for_each(|it| it.push(Report::read(reader)));
        });
        let extremes = if layout.rank == 0 { survey.extremes(image.scalar)? } else { Extremes::default() };
        let join = |kind: usize| Drainage::join(image.grid, layout, crossings, &reports[kind], token);
        let (down, up) = rayon::join(|| join(0), || join(1));
        let (mut down, mut up) = (down?, up?);
        let peaks = image.has_peaks().then(|| join(2)).transpose()?.map(|peaks| claim(peaks, &mut up.extrema));
        if image.grid.dimension() == 1 {
            down.sides.set_length(up.extrema.len(), [-1; 2]);
        }
        Ok(Self { extremes, down, up, peaks })
    }

    fn by_index(&self, image: &Image) -> [&[ImagePoint]; 4] {
        let mut by_index: [&[ImagePoint]; 4] = [&self.down.extrema, &self.down.saddles, &[], &[]];
        if image.grid.dimension() == 3 {
            by_index[2] = &self.up.saddles;
        }
        by_index[image.grid.dimension()] = &self.up.extrema;
        by_index
    }

    fn upload(&self, run: &mut Run, image: &Image, nodes: &Nodes) -> Result<Complex> {
        let device = run.device;
        let (domain, by_index) = (Domain::whole(device, image.grid)?, self.by_index(image));
        let mut points = CriticalPoints::none(device, &domain, image.scalar)?;
        for (index, of_index) in by_index.iter().enumerate() {
            points.starts[index + 1] =
                fits_index(points.starts[index] as u64 + of_index.len() as u64, "critical points")? as u32;
        }
        points.cells = column(device, &by_index, |point| point.cell)?;
        points.vertices = column(device, &by_index, |point| point.vertex)?;
        points.values = column(device, &by_index, |point| point.value)?;

        let [sinks, _] = points.connected_saddles();
        let minor = nodes.join(run, image.grid, points.cells_in(sinks))?;
        let passes = self.peaks.as_ref().map(|(peaks, summits)| {
            Ok::<_, crate::Error>(Passes {
                sides: device.upload(peaks.sides.as_flattened())?,
                vertices: column(device, &[&peaks.saddles], |pass| pass.vertex)?,
                values: column(device, &[&peaks.saddles], |pass| pass.value)?,
                summits: device.upload(summits)?,
            })
        });
        let [descending, ascending] = Extremum::BOTH.map(|kind| device.iota(points.extrema(kind).len(), 1));
        let [minima_of, maxima_of] =
            [&self.down, &self.up].map(|drainage| device.upload(drainage.sides.as_flattened()));
        Ok(Complex::new(
            (domain, self.extremes, device.alloc(0)?),
            (Graph { points, minima_of: minima_of?, maxima_of: maxima_of? }, minor),
            Segmentation { descending: descending?, ascending: ascending? },
            passes.transpose()?,
        ))
    }
}

/// One number of each point of some lists.
pub(super) fn column(device: &Device, lists: &[&[ImagePoint]], number: fn(&ImagePoint) -> u64) -> Result<Buffer<u64>> {
    device.produce(lists.iter().map(|list| list.len()).sum(), |mut numbers: &mut [u64]| {
        for list in lists {
            let own = numbers.split_off_mut(..list.len()).unwrap_or_default();
            own.par_iter_mut().zip(*list).with_min_len(8192).for_each(|(slot, point)| *slot = number(point));
        }
    })
}

/// Each peak becomes the last of the critical `maxima` at its vertex, or else a lone one after those.
fn claim(mut peaks: Drainage, maxima: &mut Vec<ImagePoint>) -> (Drainage, Vec<i32>) {
    let peak_at = |maximum: &ImagePoint| peaks.extrema.binary_search_by_key(&maximum.vertex, |peak| peak.vertex).ok();
    let mut ranks = filled(-1, peaks.extrema.len());
    maxima
        .iter()
        .zip(0..)
        .filter_map(|(it, rank)| Some((peak_at(it)?, rank)))
        .for_each(|(peak, rank)| ranks[peak] = rank);
    for (rank, peak) in ranks.iter_mut().zip(&peaks.extrema).filter(|(rank, _)| **rank < 0) {
        *rank = maxima.len() as i32;
        maxima.add(ImagePoint { cell: peak.cell | LONE, ..*peak });
    }
    let summits = maxima.iter().map(|maximum| peak_at(maximum).map_or(-1, |peak| ranks[peak])).listed();
    peaks.sides.as_flattened_mut().iter_mut().for_each(|side| *side = relabelled(&ranks, *side));
    peaks.basins = Basins::relabelled(&peaks.basins, &ranks, maxima.len());
    (peaks, summits)
}
