//! One image as several bricks: because it does not fit the device, because it came in partitions, or because it lies
//! on several ranks. `docs/large-data.md` has the method and its costs.
//!
//! Each brick runs the usual kernels on a window with ghosts, and tells rank 0 where its paths lead. Joined, those
//! reports are the very graph that one piece has, so persistence and drawing run on it unchanged. Every function that
//! takes a team is called by all of its ranks.

mod complex;
mod drainage;
mod excerpt;
mod extent;
mod flatten;
mod image;
mod kernels;
mod labels;
mod layout;
mod minor;
mod mosaic;
mod plan;
mod site;
mod spread;
mod stored;
mod traced;
mod window;

use crate::Result;
use crate::device::lists::*;
use crate::domain::ScalarType;
use crate::morse::saddle_arcs::Request;
use crate::morse::{Gradient, Outputs, Ports};
use crate::output::{Array, find, names};
use crate::progress::Run;
use crate::team::Team;
use drainage::{Basins, Crossings};
use excerpt::Excerpt;
pub(crate) use image::Image;
pub use image::Pieces;
use layout::Layout;
pub(crate) use plan::Plan;
use stored::StoredGradient;
use traced::Traced;

/// What is kept of an image's bricks between jobs. Lists of two are for minima and for maxima.
pub(crate) struct Bricks {
    layout: Layout,
    method: Gradient,
    /// Bricks read the values again in every job, and other values would lead their kernels astray.
    fingerprint: u64,
    /// For each of this rank's bricks: its gradient, and the slots of the saddles in its window.
    stored_gradients: Vec<StoredGradient>,
    saddles: Vec<[Vec<u64>; 2]>,
    /// Once a job has refined the basins.
    traced: Option<Traced>,
    /// The rest is empty on all ranks but 0.
    crossings: Crossings,
    basins: [Basins; 2],
    used_entries: [Vec<Vec<u32>>; 2],
    lines: Option<Excerpt>,
}

impl Bricks {
    /// Of all ranks.
    pub fn count(&self) -> usize {
        self.layout.bricks.len()
    }

    pub fn are_of(&self, image: &Image) -> bool {
        self.layout.pieces == image.pieces && self.fingerprint == image.fingerprint()
    }

    /// What to ask of the joined complex, if `request` is wanted in the end.
    pub fn joined_request(request: Request) -> Request {
        let outputs = Outputs {
            descending_segmentation: true,
            ascending_segmentation: true,
            morse_smale_segmentation: false,
            ..request.outputs
        };
        Request { outputs, ..request }
    }

    /// Turns the ports of the joined complex, which has `critical` points of each index, into those of the image.
    pub fn complete(
        &mut self,
        run: &mut Run,
        team: &mut Team,
        image: &Image,
        (ports, critical): (&mut Ports, [usize; 4]),
        (request, has_simplified_field): (&Request, bool),
    ) -> Result<()> {
        let (top, merges) = (image.grid.dimension(), std::mem::take(&mut ports.segmentation));
        let places = [0, top].map(|index| critical[..index].iter().sum::<usize>()..critical[..=index].iter().sum());
        let traced = self.traced.as_ref().filter(|_| request.refines);
        let basins = run.device.on_host(|| {
            [0, 1].map(|kind| {
                // The terminals of traced bricks are the extrema themselves.
                let of_extrema =
                    |sizes: &[u64]| Basins { labels: vec![(0..sizes.len() as i32).listed()], sizes: sizes.copy() };
                let traced = traced.map(|traced| of_extrema(&traced.sizes[kind]));
                let basins = traced.as_ref().unwrap_or(&self.basins[kind]);
                basins.relabelled(merges[kind].values().unwrap_or_default(), places[kind].len())
            })
        });
        let (basins, is_traced) = (&basins, traced.is_some());
        let mut sizes = filled(0, critical.iter().sum());
        // A lone vertex is its own minimum and maximum.
        for kind in (0..2).take(1 + top) {
            sizes[places[kind].clone()].copy_from_slice(&basins[kind].sizes);
        }
        let sizes = match i32::try_from(image.grid.vertices()) {
            Ok(_) => Array::of(names::MANIFOLD_SIZE, &sizes.iter().map(|&size| size as i32).listed())?,
            Err(_) => Array::of(names::MANIFOLD_SIZE, &sizes)?.retyped(ScalarType::Int64),
        };
        let arrays = ports.critical_points.point_data.iter_mut().chain(&mut ports.arcs.point_data);
        for array in arrays.filter(|array| array.name() == names::MANIFOLD_SIZE) {
            *array = if array.tuples() == 0 { sizes.emptied()? } else { sizes.clone() };
        }

        let mut arrays = run.stage("labels of bricks", 1.0, |run| {
            self.labels(run, team, image, (basins, is_traced), &request.outputs)
        })?;
        if has_simplified_field {
            let vertices = find(&ports.critical_points.point_data, names::VERTEX_ID).map_or(&[][..], Array::bytes);
            let survivors = places.map(|places| &bytemuck::cast_slice(vertices)[places]);
            let pieces =
                run.stage("simplified field", 1.0, |run| self.simplified_field(run, team, image, survivors))?;
            let name = names::simplified(image.outline().name());
            arrays.push(pieces.into_iter().map(|bytes| Array::new(&name, image.scalar, bytes)).collect());
        }
        ports.segmentation =
            (0..image.own.len()).flat_map(|piece| arrays.iter().map(move |on| on[piece].clone())).collect();
        self.stored_gradients.iter_mut().try_for_each(|stored| stored.put_away(run.device))
    }
}
