//! A self-organising map in which each neuron carries a local polynomial map of the displacement.

use super::kernels::*;
use crate::Result;
use crate::device::{Buffer, Device, In};
use crate::tracking::matching::kernels::{FIXED_ONE, Guess};
use crate::tracking::space::Cloud;

/// The fit while the map grows.
pub(super) const GROWING: FitShape = FitShape { size: 20, inherited: 1.0, slope: 0.3, curvature: 0.03 };

pub(super) fn from_fixed(sum: u64) -> f64 {
    sum as i64 as f64 / f64::from(FIXED_ONE)
}

pub(in crate::tracking) struct Map<'a> {
    pub(super) cloud: &'a Cloud<'a>,
    pub(super) links: Buffer<Link>,
    pub(super) slopes: Buffer<f32>,
    /// The mean residual of a link, in spacings.
    pub(super) noise: f32,
    pub guesses: Buffer<Guess>,
    pub(super) guess_slopes: Buffer<f32>,
}

impl<'a> Map<'a> {
    pub(super) fn new(device: &Device, cloud: &'a Cloud<'a>, links: Buffer<Link>) -> Result<Self> {
        let slopes = cloud.len() * cloud.tree.dimension.pow(2);
        let (guesses, guess_slopes) = (device.alloc(2 * cloud.len())?, device.alloc(2 * slopes)?);
        Ok(Self { cloud, links, slopes: device.zeros(slopes)?, noise: 0.12, guesses, guess_slopes })
    }

    /// A map of links that are given, in the tree's order. Its guesses say how the flow carries every particle.
    pub fn of_links(device: &Device, cloud: &'a Cloud<'a>, links: &[Link]) -> Result<Self> {
        let (mut map, all) = (Self::new(device, cloud, device.upload(links)?)?, device.all_ones(cloud.len())?);
        map.noise = 0.05;
        for _ in 0..2 {
            map.cooperate(device, all.read(), GROWING)?;
            let learn = LearnFromGuesses {
                guesses: map.guesses.read(),
                guess_slopes: map.guess_slopes.read(),
                dimension: cloud.tree.dimension as u32,
                links: map.links.write(),
                slopes: map.slopes.write(),
            };
            device.launch(cloud.len(), learn)?;
        }
        map.cooperate(device, all.read(), map.best_shape(device)?)?;
        Ok(map)
    }

    pub(super) fn view(&self) -> MapView<'_> {
        view(self.cloud, &self.links, &self.slopes, self.noise)
    }

    /// Makes new guesses for the stale particles.
    pub(super) fn cooperate(&mut self, device: &Device, is_stale: In<u8>, shape: FitShape) -> Result<()> {
        let map = view(self.cloud, &self.links, &self.slopes, self.noise);
        let (guesses, slopes) = (self.guesses.write(), self.guess_slopes.write());
        let cooperate = Cooperate { is_stale, map, shape, guesses, slopes };
        match self.cloud.tree.dimension {
            2 => device.launch(self.cloud.len(), Cooperate2 { cooperate }),
            _ => device.launch(self.cloud.len(), Cooperate3 { cooperate }),
        }
    }

    /// The fit that best predicts a sample of the links from their neighbours.
    pub(super) fn best_shape(&self, device: &Device) -> Result<FitShape> {
        let quadratic = [9, 12, 17, 24, 34, MOST_FITTED].map(|size| FitShape { size, ..GROWING });
        let stiff = [0.3, 0.002].map(|slope| FitShape { size: MOST_FITTED, inherited: 0.0, slope, curvature: 2e-4 });
        let shapes = [&quadratic[..], &stiff].concat();
        let (uploaded, mut errors) = (device.upload(&shapes)?, device.zeros(shapes.len())?);
        let stride = self.cloud.len().div_ceil(768);
        let try_shapes =
            TryShapes { map: self.view(), shapes: uploaded.read(), stride: stride as u32, errors: errors.write() };
        device.launch(self.cloud.len().div_ceil(stride) * shapes.len(), try_shapes)?;
        let tried = shapes.into_iter().zip(errors.to_vec()?);
        Ok(tried.min_by_key(|&(_, error)| error as i64).map_or(GROWING, |(shape, _)| shape))
    }
}

fn view<'a>(cloud: &'a Cloud, links: &'a Buffer<Link>, slopes: &'a Buffer<f32>, noise: f32) -> MapView<'a> {
    MapView { cloud: cloud.view(), links: links.read(), slopes: slopes.read(), noise }
}
