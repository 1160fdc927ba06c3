//! The simplified field of an image in bricks. `src/persistence/flatten.rs` has the method; each of its two steps here
//! joins a graph of basins.

use super::Bricks;
use super::complex::column;
use super::drainage::{Drainage, relabelled};
use super::image::Image;
use super::kernels::ImagePoint;
use super::mosaic::Canvas;
use super::site::{Report, Source};
use crate::Result;
use crate::device::HostBytes;
use crate::device::lists::*;
use crate::domain::Domain;
use crate::morse::critical::CriticalPoints;
use crate::morse::extrema::Extremum;
use crate::morse::{Gradient, gradient};
use crate::persistence::flatten::{Basins, flattened};
use crate::persistence::kernels::{ExtremumGraph, ListSeeds};
use crate::progress::Run;
use crate::team::{Message, Team};

impl Bricks {
    /// The values on each of this rank's pieces. Rank 0 has the vertices of the surviving minima and maxima.
    pub(super) fn simplified_field(
        &self,
        run: &mut Run,
        team: &mut Team,
        image: &Image,
        [minima, maxima]: [&[u64]; 2],
    ) -> Result<Vec<HostBytes>> {
        let source = Source::of(team, &self.layout, image)?;
        let raised = self.fill(run, team, (image, &source), Extremum::Minimum, minima)?;
        let source = Source::with_values(team, &self.layout, image, raised.iter().map(|bytes| &bytes[..]).collect())?;
        self.fill(run, team, (image, &source), Extremum::Maximum, maxima)
    }

    fn fill(
        &self,
        run: &mut Run,
        team: &mut Team,
        (image, source): (&Image, &Source),
        kind: Extremum,
        seeds: &[u64],
    ) -> Result<Vec<HostBytes>> {
        let (device, layout) = (run.device, &self.layout);
        let seeds_in = |brick: usize| seeds.iter().copied().filter(move |&seed| layout.bricks[brick].window.owns(seed));
        let own_seeds = layout.scatter(team, |brick, message| {
            message.put(&seeds_in(brick).map(|seed| layout.bricks[brick].window.inward(seed)).listed());
        })?;
        let (mut own_seeds, mut message, mut terminals) = (own_seeds.reader(), Message::default(), Vec::new());
        for brick in layout.own() {
            let site = source.site(device, &brick.window)?;
            let labels = if kind == Extremum::Maximum && image.has_peaks() {
                site.climb(run, None, Some(&mut message))?
            } else {
                let gradient = gradient::assign(device, &site.domain, &site.values, Gradient::LowerStar, None)?;
                site.flow(run, (&gradient, &site.critical_points(device, &gradient)?), kind, Some(&mut message))?
            };
            let seeds = device.upload::<u64>(own_seeds.take())?;
            let (field, seeds, mut values, mut vertices) =
                (site.values.view(), seeds.read(), device.alloc(seeds.len())?, device.alloc(seeds.len())?);
            device.launch(
                seeds.len(),
                ListSeeds { field, seeds, first: 0, values: values.write(), vertices: vertices.write() },
            )?;
            message.put(&values.to_vec()?).put(&device.gather(&labels, seeds)?.to_vec()?);
            terminals.push(device.fetch(labels)?);
            run.poll()?;
        }

        let gathered = team.gather(message)?;
        let read =
            layout.read(&gathered, |reader| (Report::read(reader), (reader.take::<u64>(), reader.take::<i32>())));
        let (reports, probes): (Vec<_>, Vec<_>) = read.into_iter().unzip();
        let drainage = run.on_host(0, |token| Drainage::join(image.grid, layout, &self.crossings, &reports, token))?;
        let (mut seeds, mut seed_labels) = (Vec::new(), Vec::new());
        for (brick, (values, terminals)) in probes.into_iter().enumerate() {
            seeds.add_all(seeds_in(brick).zip(values).map(|(vertex, &value)| ImagePoint {
                cell: 8 * vertex,
                vertex,
                value,
            }));
            seed_labels.add_all(terminals.iter().map(|&terminal| relabelled(&drainage.basins.labels[brick], terminal)));
        }
        let levels = device.overflowing(|| levels(run, image, kind, &drainage, (&seeds, &seed_labels)))?;

        // A path that leaves the image has no basin to fill.
        let neutral = image.scalar.bits_of_key(u64::MAX >> (64 - 8 * image.scalar.width()));
        let levels = layout.scatter(team, |brick, message| {
            let level = |&label: &i32| if label >= 0 { levels[label as usize] } else { neutral };
            message.put(&drainage.basins.labels[brick].iter().map(level).listed());
        })?;
        let (mut levels, mut canvas) = (levels.reader(), Canvas::new(team, layout, image.scalar.width())?);
        for (brick, terminals) in layout.own().iter().zip(terminals) {
            let (values, labels) = (source.values(device, &brick.window)?, device.upload(&terminals)?);
            let bytes = flattened(device, &values, kind, &labels, &device.upload(levels.take())?)?;
            canvas.paint(device, &brick.window, bytes)?;
            run.poll()?;
        }
        canvas.finish(team)
    }
}

/// The level of each basin. Saddles come first, so that a sweep downward meets a maximum before one at its vertex.
fn levels(
    run: &mut Run,
    image: &Image,
    kind: Extremum,
    drainage: &Drainage,
    seeds: (&[ImagePoint], &[i32]),
) -> Result<Vec<u64>> {
    let (device, nodes) = (run.device, [&drainage.saddles[..], &drainage.extrema, seeds.0]);
    let heights = (&column(device, &nodes, |node| node.value)?, &column(device, &nodes, |node| node.vertex)?);
    let sides = device.upload(drainage.sides.as_flattened())?;
    let graph =
        ExtremumGraph { first_extremum: drainage.saddles.len() as u32, first_saddle: 0, extrema_of: sides.read() };
    let points = &CriticalPoints::none(device, &Domain::whole(device, image.grid)?, image.scalar)?;
    Basins { kind, points, extrema: drainage.extrema.len(), graph, heights }
        .levels(run, &device.upload(seeds.1)?)?
        .to_vec()
}
