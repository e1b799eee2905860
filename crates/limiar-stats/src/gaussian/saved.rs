//! Gaussians from parameters that come from outside: a user's, or a file's.

use std::sync::Arc;

use limiar_core::nalgebra::DMatrix;
use limiar_core::{Error, Result, check, store};
use limiar_linalg::all_finite;
use serde::{Deserialize, Serialize};

use super::scatter::Scatter;
use super::shape::ROUNDING;
use super::{Gaussians, Shape};

/// How far a given covariance's mirrored entries may differ, as a correlation.
const ASYMMETRY: f64 = 1e-6;

impl Gaussians {
    /// Gaussians with known parameters: a row of `means` for each, and either a covariance for
    /// each or one for all. A covariance must be symmetric and positive definite.
    pub fn new(means: &DMatrix<f64>, covariances: &[DMatrix<f64>]) -> Result<Self> {
        let (count, width) = means.shape();
        let valid = !means.is_empty() && all_finite(means.as_slice());
        check::parameter("means", means.as_slice(), valid, "at least one row of finite numbers")?;
        if covariances.len() != 1 {
            check::count("covariances, one per mean", count, covariances.len())?;
        }
        let unfit = |index: usize| Error::Unsuitable {
            reason: format!(
                "covariance {index} is not a symmetric, positive definite {width}×{width} matrix"
            ),
        };
        let mut floor = vec![f64::INFINITY; width];
        let mut shapes = Vec::new();
        for (index, matrix) in covariances.iter().enumerate() {
            shapes.push(given_shape(matrix, width).ok_or_else(|| unfit(index))?);
            (0..width).for_each(|i| floor[i] = floor[i].min(ROUNDING * matrix[(i, i)]));
        }
        let gaussians = Self::assemble(rows_of(means), shapes, floor);
        let singular = gaussians.floored.iter().position(|&floored| floored > 0);
        singular.map_or(Ok(gaussians), |index| Err(unfit(index)))
    }
}

fn given_shape(matrix: &DMatrix<f64>, width: usize) -> Option<Shape> {
    let entries = || (0..width).flat_map(|i| (0..=i).map(move |j| (i, j)));
    let mirrored = |(i, j): (usize, usize)| {
        let spread = matrix[(i, i)].sqrt() * matrix[(j, j)].sqrt();
        spread > 0.0 && (matrix[(i, j)] - matrix[(j, i)]).abs() <= ASYMMETRY * spread
    };
    (matrix.shape() == (width, width) && entries().all(mirrored)).then(|| Shape {
        diagonal: vec![0.0; width],
        scale: 1.0,
        scatter: Arc::new(Scatter::Triangle(entries().map(|entry| matrix[entry]).collect())),
    })
}

pub(crate) fn rows_of(matrix: &DMatrix<f64>) -> Vec<Vec<f64>> {
    matrix.row_iter().map(|row| row.iter().copied().collect()).collect()
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Saved {
    #[serde(with = "store::matrix")]
    means: DMatrix<f64>,
    covariances: Vec<Shape>,
    #[serde(with = "store::numbers")]
    floor: Vec<f64>,
}

impl From<Gaussians> for Saved {
    fn from(gaussians: Gaussians) -> Self {
        Self { means: gaussians.means(), covariances: gaussians.shapes, floor: gaussians.floor }
    }
}

impl TryFrom<Saved> for Gaussians {
    type Error = Error;

    fn try_from(Saved { means, covariances, floor }: Saved) -> Result<Self> {
        let (count, width) = means.shape();
        let are_variances =
            |values: &[f64]| values.len() == width && values.iter().all(|&v| v >= 0.0);
        let fits = |shape: &Shape| {
            let scaled = (0.0..f64::INFINITY).contains(&shape.scale);
            are_variances(&shape.diagonal) && scaled && shape.scatter.fits(width)
        };
        let counted = covariances.len() == count || covariances.len() == 1;
        let whole = counted && covariances.iter().all(fits) && are_variances(&floor);
        check::intact(
            whole,
            "its covariances do not match its means, or hold a negative variance",
        )?;
        Ok(Self::assemble(rows_of(&means), covariances, floor))
    }
}
