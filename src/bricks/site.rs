//! One brick on the device, and where its paths lead.
//!
//! They end at a *terminal*: one of the window's extrema, or one of its exits, numbered in that order.

use super::image::Image;
use super::kernels::{ClearForeign, DescribePoints, ImagePoint, MarkOwned, WindowPoints};
use super::layout::Layout;
use super::mosaic::Mosaic;
use super::window::Window;
use crate::Result;
use crate::device::{Buffer, Device, In, IndexSet, Lent};
use crate::domain::{Domain, Field, ScalarType, Survey, Values};
use crate::morse::Gradient;
use crate::morse::critical::{self, CriticalPoints};
use crate::morse::extrema::{Extremum, Flow};
use crate::morse::peaks::Peaks;
use crate::morse::segmentation::count_labels;
use crate::morse::steering::Steering;
use crate::progress::Run;
use crate::team::{Message, Reader, Team};

/// A field on this rank's bricks.
pub(super) struct Source<'a> {
    scalar: ScalarType,
    values: Mosaic<'a>,
    mask: Option<Mosaic<'a>>,
}

impl<'a> Source<'a> {
    /// The image's own values.
    pub fn of(team: &mut Team, layout: &'a Layout, image: &Image<'a>) -> Result<Self> {
        Self::with_values(team, layout, image, image.own.iter().map(|field| field.bytes()).collect())
    }

    pub fn with_values(team: &mut Team, layout: &'a Layout, image: &Image<'a>, own: Vec<&'a [u8]>) -> Result<Self> {
        let values = Mosaic::share(team, layout, image.scalar.width(), own)?;
        let masks = image.own.iter().map(|field| field.hidden).collect();
        let mask = image.has_mask.then(|| Mosaic::share(team, layout, 1, masks)).transpose()?;
        Ok(Self { scalar: image.scalar, values, mask })
    }

    pub fn values(&self, device: &Device, window: &Window) -> Result<Values<'static>> {
        Ok(Values { scalar: self.scalar, bytes: Lent::Copied(self.values.on(device, window)?) })
    }

    pub fn site<'w>(&self, device: &Device, window: &'w Window) -> Result<Site<'w>> {
        let (values, mut domain) = (self.values(device, window)?, Domain::whole(device, window.grid)?);
        let mask = self.mask.as_ref().map(|mask| mask.on::<u8>(device, window)).transpose()?;
        let survey = values.survey(device, &mut domain, mask.as_ref().map_or(In::EMPTY, Buffer::read))?;
        Ok(Site { window, domain, values, survey, exits: device.upload(&window.exits())? })
    }
}

/// The numbers of the `points` that a brick owns.
pub(super) fn owned_among(device: &Device, window: &Window, points: WindowPoints) -> Result<IndexSet> {
    let (count, owned) = (points.cells.len().max(points.vertices.len()), window.view());
    IndexSet::select(device, count, |n, words| device.launch(n, MarkOwned { owned, points, words }))
}

/// What a brick tells of its paths of one kind. Labels are terminals, or -1.
pub(super) struct Report<'a> {
    /// With those of its ghosts, which no owned path reaches.
    pub extrema: &'a [ImagePoint],
    /// Those that it owns, and two labels for each.
    pub saddles: &'a [ImagePoint],
    pub sides: &'a [i32],
    pub entries: &'a [i32],
    /// For each terminal, how many owned vertices have its label.
    pub sizes: &'a [i32],
}

impl<'a> Report<'a> {
    pub fn read(reader: &mut Reader<'a>) -> Self {
        let (extrema, saddles) = (reader.take(), reader.take());
        Self { extrema, saddles, sides: reader.take(), entries: reader.take(), sizes: reader.take() }
    }
}

pub(super) struct Site<'a> {
    pub window: &'a Window,
    pub domain: Domain,
    pub values: Values<'static>,
    pub survey: Survey,
    exits: Buffer<u64>,
}

impl Site<'_> {
    /// That of the `outline` of the image.
    pub fn steering<'s>(
        &'s self,
        device: &Device,
        method: Gradient,
        outline: &Field<'s>,
    ) -> Result<Option<Steering<'s>>> {
        Steering::of(device, method, (&self.domain, self.window.centring()), outline)
    }

    pub fn critical_points(&self, device: &Device, gradient: &Buffer<u8>) -> Result<CriticalPoints> {
        Ok(critical::find(device, &self.domain, &self.values, gradient)?.0)
    }

    /// The terminal of each owned vertex, by the gradient, and -1 for the others. It may add a [`Report`] to a message.
    pub fn flow(
        &self,
        run: &mut Run,
        (gradient, points): (&Buffer<u8>, &CriticalPoints),
        kind: Extremum,
        report: Option<&mut Message>,
    ) -> Result<Buffer<i32>> {
        let (device, flow) = (run.device, Flow::follow(run, &self.domain, gradient, points, kind, self.exits.read())?);
        let report = report.map(|message| {
            let listed = [points.extrema(kind), points.saddles_of(kind)].map(|range| {
                let [cells, vertices, values] =
                    [&points.cells, &points.vertices, &points.values].map(|all| all.read().slice(range.clone()));
                WindowPoints { cells, vertices, values }
            });
            self.tell(device, message, listed, &flow.extrema_of_saddles, &flow.labels).map(|()| message)
        });
        let report = report.transpose()?;
        let labels = match kind {
            Extremum::Minimum => flow.labels,
            Extremum::Maximum => flow.on_vertices(device, &self.domain, &self.values, gradient)?,
        };
        self.owned_labels(device, labels, points.extrema(kind).len(), report)
    }

    /// The same by climbing, with peaks for extrema and passes for saddles.
    pub fn climb(
        &self,
        run: &mut Run,
        steering: Option<&Steering>,
        mut report: Option<&mut Message>,
    ) -> Result<Buffer<i32>> {
        let (device, mut peaks) = (run.device, CriticalPoints::none(run.device, &self.domain, self.values.scalar)?);
        let Peaks { labels, passes } =
            Peaks::find(run, &self.domain, (&self.values, steering), &mut peaks, self.exits.read())?;
        if let Some(message) = &mut report {
            let listed =
                [(&peaks.vertices, &peaks.values), (&passes.vertices, &passes.values)].map(|(vertices, values)| {
                    WindowPoints { cells: In::EMPTY, vertices: vertices.read(), values: values.read() }
                });
            self.tell(device, message, listed, &passes.sides, &labels)?;
        }
        self.owned_labels(device, labels, peaks.len(), report)
    }

    fn tell(
        &self,
        device: &Device,
        message: &mut Message,
        [extrema, saddles]: [WindowPoints; 2],
        sides: &Buffer<i32>,
        labels: &Buffer<i32>,
    ) -> Result<()> {
        let owned = owned_among(device, self.window, saddles)?.members(device)?;
        let mut owned_sides = device.alloc(2 * owned.len())?;
        for (points, chosen, count) in
            [(extrema, In::EMPTY, extrema.vertices.len()), (saddles, owned.read(), owned.len())]
        {
            let mut described = device.alloc(count)?;
            let describe = DescribePoints {
                window: self.window.in_image(),
                points,
                chosen,
                sides: sides.read(),
                described: described.write(),
                chosen_sides: owned_sides.write(),
            };
            device.launch(count, describe)?;
            message.attach(device.hand_over(described)?);
        }
        let entries = device.gather(labels, device.lend_values(&self.window.entries())?.read())?;
        message.attach(device.hand_over(owned_sides)?).attach(device.hand_over(entries)?);
        Ok(())
    }

    fn owned_labels(
        &self,
        device: &Device,
        mut labels: Buffer<i32>,
        extrema: usize,
        report: Option<&mut Message>,
    ) -> Result<Buffer<i32>> {
        let owned = self.window.view();
        device.launch(self.window.grid.batches(device), ClearForeign { owned, labels: labels.write() })?;
        if let Some(message) = report {
            let mut sizes = device.zeros(extrema + self.exits.len())?;
            count_labels(device, &labels, 0, &mut sizes)?;
            message.attach(device.hand_over(sizes)?);
        }
        Ok(labels)
    }
}
