//! From the user's coordinates to those of the kernels: centred, of size near 1, and 2D if the particles lie in a plane.

use super::{FARTHEST, centre, dot, length, median, minus, sample, times};
use crate::device::lists::*;

/// A tilted sheet is a plane if it is thinner than this many spacings, and so no particle hides behind another.
const THIN_SHEET: f64 = 0.2;
/// A frame with fewer points may lie in a plane by chance.
const FEWEST_IN_SHEET: usize = 16;
/// A point that lies this many times as far out as the median one is an outlier, and does not tilt the sheet.
const OUTLYING: f64 = 10.0;
/// This many points of a frame give its spacing.
const SPACING_SAMPLES: usize = 32;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(in crate::tracking) struct Projection {
    origin: [f64; 3],
    /// Unit vectors. The last is zero for a plane.
    axes: [[f64; 3]; 3],
    /// Kernels' lengths over the user's. It is a power of two, so it rounds nothing.
    pub scale: f64,
    /// The median distance of a particle from the origin, in the kernels' units.
    pub radius: f64,
    pub dimension: usize,
}

const XYZ: [[f64; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

impl Projection {
    /// `frames` holds a sample of the finite points of some frames, each with the share of its frame that it is.
    pub fn fit(frames: &[(Vec<[f64; 3]>, f64)]) -> Self {
        let all = frames.iter().flat_map(|(points, _)| points.iter().copied());
        let origin = centre(all.clone());
        let distances = all.clone().map(|point| minus(point, origin).into_iter().fold(0.0, |a, b| b.abs().max(a)));
        let size = median(distances.filter(|&distance| distance > 0.0));
        let scale = if size > 0.0 { (-size.log2().round()).clamp(-1000.0, 1000.0).exp2() } else { 1.0 };
        let mut projection = Self { origin, axes: XYZ, scale, radius: 1.0, dimension: 3 };

        let constant = (0..3).rev().find(|&axis| all.clone().all(|point| point[axis] == origin[axis]));
        let plane = constant.map(|axis| [XYZ[usize::from(axis == 0)], XYZ[2 - usize::from(axis == 2)]]);
        if let Some([first, second]) = plane.or_else(|| projection.tilted_plane(frames)) {
            (projection.axes, projection.dimension) = ([first, second, [0.0; 3]], 2);
        }
        if size > 0.0 {
            projection.radius = median(all.map(|point| length(projection.place(point))).filter(|&radius| radius > 0.0));
        }
        projection
    }

    /// The last coordinate is 0 for a plane.
    #[inline]
    pub fn place(&self, point: [f64; 3]) -> [f64; 3] {
        // Written out, because this runs for every row several times, and `map` is not always inlined.
        let along = |axis: usize| ((point[axis] - self.origin[axis]) * self.scale).clamp(-FARTHEST, FARTHEST);
        let offset = [along(0), along(1), along(2)];
        [dot(self.axes[0], offset), dot(self.axes[1], offset), dot(self.axes[2], offset)]
    }

    /// Two axes along a sheet, if every frame lies in one that is thin beside the spacing of its particles.
    fn tilted_plane(&self, frames: &[(Vec<[f64; 3]>, f64)]) -> Option<[[f64; 3]; 2]> {
        let (mut offsets, mut spacings) = (Vec::new(), Vec::new());
        for (points, share) in frames.iter().filter(|(points, _)| points.len() >= FEWEST_IN_SHEET) {
            let places = points.iter().map(|&point| self.place(point)).listed();
            let middle = centre(places.iter().copied());
            let reach = OUTLYING * median(places.iter().map(|&place| length(minus(place, middle))));
            let near = places.into_iter().filter(|&place| length(minus(place, middle)) <= reach).listed();
            let mean = [0, 1, 2].map(|axis| near.iter().map(|place| place[axis]).sum::<f64>() / near.len() as f64);
            offsets.add_all(near.iter().map(|&place| minus(place, mean)));
            spacings.add_all(sample(&near, SPACING_SAMPLES).map(|&place| {
                let distances = near.iter().map(|&other| length(minus(other, place)));
                distances.filter(|&distance| distance > 0.0).fold(f64::INFINITY, f64::min) * share.sqrt()
            }));
        }
        let moments = [0, 1, 2].map(|a| [0, 1, 2].map(|b| offsets.iter().map(|v| v[a] * v[b]).sum::<f64>()));
        // The rows of a flat cloud's moments lie in its plane.
        let normal = longest([0, 1, 2].map(|n| cross(moments[n], moments[(n + 1) % 3])))?;
        let thickness = (offsets.iter().map(|&v| dot(v, normal).powi(2)).sum::<f64>() / offsets.len() as f64).sqrt();
        let first = longest(XYZ.map(|axis| cross(axis, normal)))?;
        (thickness < THIN_SHEET * median(spacings)).then(|| [first, cross(normal, first)])
    }
}

fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [(1, 2), (2, 0), (0, 1)].map(|(m, n)| a[m] * b[n] - a[n] * b[m])
}

/// The direction of the longest vector, if it has one.
fn longest(vectors: [[f64; 3]; 3]) -> Option<[f64; 3]> {
    let vector = vectors.into_iter().max_by(|&a, &b| length(a).total_cmp(&length(b)))?;
    length(vector).is_normal().then(|| times(vector, 1.0 / length(vector)))
}
