//! The geometry of a spot: its centre, its widths and its principal axes.

use std::array::from_fn;

use super::kernels::Spot;
use super::raster::Widths;

/// A particle's size is this many standard deviations of its Gaussian: the diameter at which it has faded to e^-2.
pub(super) const WIDTHS_ACROSS: f64 = 4.0;
/// What a pixel, by summing the light over its area, adds to the variance of a spot.
pub(super) const PIXEL_VARIANCE: f64 = 1.0 / 12.0;
/// No spot is narrower, in pixels. That is a particle 1.1 pixels across.
pub(super) const NARROWEST: f32 = 0.4;
/// Jacobi's method needs about four sweeps to reach the precision of a double in three dimensions.
const JACOBI_SWEEPS: usize = 5;

pub(super) type Matrix = [[f64; 3]; 3];

/// Nested calls of `map` are not inlined, and then take most of the time of what follows.
#[inline(always)]
fn matrix_of(entry: impl Fn(usize, usize) -> f64) -> Matrix {
    let mut matrix = [[0.0; 3]; 3];
    for (i, row) in matrix.iter_mut().enumerate() {
        for (j, value) in row.iter_mut().enumerate() {
            *value = entry(i, j);
        }
    }
    matrix
}

/// The shape of a spot with these widths along the axes.
pub(super) fn upright(widths: Widths) -> [[f32; 3]; 3] {
    [0, 1, 2].map(|row| [0, 1, 2].map(|column| if row == column { widths[row] } else { 0.0 }))
}

/// The shape of a spot with this covariance, by Cholesky's method.
pub(super) fn shape_of(covariance: Matrix) -> [[f32; 3]; 3] {
    let mut shape = [[0f64; 3]; 3];
    for j in (0..3).rev() {
        for i in (0..=j).rev() {
            let left = covariance[i][j] - (j + 1..3).map(|k| shape[i][k] * shape[j][k]).sum::<f64>();
            shape[i][j] = if i == j { left.sqrt() } else { left / shape[j][j] };
        }
    }
    shape.map(|row| row.map(|entry| entry as f32))
}

impl Spot {
    /// Its centre, in pixels.
    pub(super) fn place(&self) -> [f64; 3] {
        from_fn(|axis| f64::from(self.seed[axis]) + f64::from(self.offset[axis]))
    }

    /// Its standard deviation along each axis.
    pub(super) fn widths(&self) -> Widths {
        self.shape.map(|row| row.iter().map(|x| x * x).sum::<f32>().sqrt())
    }

    /// In pixels squared.
    pub(super) fn covariance(&self) -> Matrix {
        matrix_of(|i, j| (0..3).map(|k| f64::from(self.shape[i][k]) * f64::from(self.shape[j][k])).sum())
    }

    /// Its principal axes, with lengths in `usual` widths.
    pub(super) fn ellipsoid(&self, usual: Widths, dimension: usize) -> Ellipsoid {
        Ellipsoid::new(self.covariance(), usual.map(|width| 1.0 / f64::from(width)), dimension)
    }

    /// Its height over the standard deviation that noise gives that.
    pub(super) fn significance(&self) -> f32 {
        self.height * self.energy.sqrt() / self.noise
    }
}

/// The principal axes of a covariance.
#[derive(Clone, Copy)]
pub(super) struct Ellipsoid {
    /// A unit vector along the longest.
    pub direction: [f64; 3],
    /// The variances along the longest and the shortest.
    pub longest: f64,
    pub shortest: f64,
    /// Along each of them.
    variances: [f64; 3],
}

impl Ellipsoid {
    /// Of the first `dimension` axes, after each has been stretched by its `scale`.
    pub fn new(covariance: Matrix, scales: [f64; 3], dimension: usize) -> Self {
        let mut matrix = matrix_of(|i, j| covariance[i][j] * scales[i] * scales[j]);
        let mut vectors = matrix_of(|i, j| f64::from(u8::from(i == j)));
        if dimension == 2 {
            turn::<0, 1>(&mut matrix, &mut vectors);
        }
        for _ in 0..if dimension == 3 { JACOBI_SWEEPS } else { 0 } {
            turn::<0, 1>(&mut matrix, &mut vectors);
            turn::<0, 2>(&mut matrix, &mut vectors);
            turn::<1, 2>(&mut matrix, &mut vectors);
        }
        let variances = [matrix[0][0].max(0.0), matrix[1][1].max(0.0), matrix[2][2].max(0.0)];
        let own = variances.into_iter().take(dimension);
        let (axis, longest) = own.clone().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        Self { direction: vectors.map(|row| row[axis]), longest, shortest: own.fold(longest, f64::min), variances }
    }

    /// The geometric mean of the variances along all.
    pub fn mean(&self, dimension: usize) -> f64 {
        self.variances[..dimension].iter().map(|variance| variance.powf(1.0 / dimension as f64)).product()
    }

    /// By what share the longest variance passes the shortest.
    pub fn stretch(&self) -> f32 {
        (self.longest / self.shortest - 1.0) as f32
    }
}

/// Jacobi's rotation in the plane of two axes, which clears their entry of the matrix.
#[inline(always)]
fn turn<const I: usize, const J: usize>(matrix: &mut Matrix, vectors: &mut Matrix) {
    if matrix[I][J] == 0.0 {
        return;
    }
    let cotangent = (matrix[I][I] - matrix[J][J]) / (2.0 * matrix[I][J]);
    let tangent = cotangent.signum() / (cotangent.abs() + (cotangent * cotangent + 1.0).sqrt());
    let cosine = 1.0 / (tangent * tangent + 1.0).sqrt();
    let turn_rows = |rows: &mut Matrix| {
        for row in rows {
            (row[I], row[J]) = (cosine * (row[I] + tangent * row[J]), cosine * (row[J] - tangent * row[I]));
        }
    };
    turn_rows(matrix);
    *matrix = matrix_of(|i, j| matrix[j][i]);
    turn_rows(matrix);
    turn_rows(vectors);
}
