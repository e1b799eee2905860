//! Gaussian densities: `ln p(x) = −½((x − μ)ᵀΣ⁻¹(x − μ) + ln |Σ| + d ln 2π)`.

mod diagonal;
mod estimate;
mod floor;
mod low_rank;
mod saved;
mod scatter;
mod shape;
mod shrinkage;
mod statistics;

use std::f64::consts::TAU;

use limiar_core::nalgebra::DMatrix;
use limiar_core::{Features, Result};
use limiar_linalg::{Cholesky, PANEL, Panels, SquaredDifference, Strides};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ClassDensity;
use crate::groups::Group;
use crate::parallel::map_parts;
use diagonal::Diagonal;
pub(crate) use estimate::{Estimate, SMOOTHING};
pub(crate) use floor::Floor;
pub(crate) use saved::rows_of;
pub(crate) use scatter::{Scatter, share_rows};
use shape::Factor;
pub(crate) use shape::Shape;
pub(crate) use shrinkage::NO_SHRINKAGE;
pub use statistics::GaussianStatistics;
pub(crate) use statistics::retain;

/// What a set of Gaussians' covariances may be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Covariance {
    /// Any, for each Gaussian.
    #[default]
    Full,
    /// Any, but the same for all.
    Tied,
    /// A variance for each feature, and no correlations.
    Diagonal,
    /// One variance for all features.
    Spherical,
}

/// A set of Gaussians over the same features: one per class, or the components of a mixture.
///
/// With known parameters it gives the Bayes classifier, which no other can beat:
///
/// ```
/// use limiar_stats::nalgebra::DMatrix;
/// use limiar_stats::{BayesModel, Classifier, Gaussians};
///
/// let means = DMatrix::from_row_slice(2, 2, &[0.0, 0.0, 2.0, 0.0]);
/// let known = Gaussians::new(&means, &[DMatrix::identity(2, 2)])?;
/// let model = Classifier::new(BayesModel::new(known, &[0.9, 0.1])?, vec!["common", "rare"])?;
/// assert_eq!(model.predict(&[[1.5, 0.0], [2.5, 0.0]])?, ["common", "rare"]);
/// # Ok::<(), limiar_stats::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "saved::Saved", into = "saved::Saved")]
pub struct Gaussians {
    means: Vec<Vec<f64>>,
    /// One for each mean, or one for all.
    shapes: Vec<Shape>,
    /// The least variance of each feature, given those before it; 0 where a feature is ignored.
    floor: Vec<f64>,
    /// `ln p(μ)` for each shape.
    peaks: Vec<f64>,
    /// For each shape, how many features are at the floor.
    floored: Vec<usize>,
    form: Form,
}

/// The shapes, ready for measuring distances.
#[derive(Clone, Debug)]
enum Form {
    Diagonal(Diagonal),
    /// Whitening the rows once serves every mean: these are `L⁻¹(μ − μ₀)`.
    Shared(Cholesky, Vec<Vec<f64>>),
    Factored(Vec<Factor>),
}

impl Gaussians {
    pub(crate) fn assemble(means: Vec<Vec<f64>>, shapes: Vec<Shape>, floor: Vec<f64>) -> Self {
        let (form, sizes) = if shapes.iter().all(Shape::is_diagonal) {
            let (diagonal, sizes) = Diagonal::new(&shapes, &floor);
            (Form::Diagonal(diagonal), sizes)
        } else {
            let work = shapes.iter().map(Shape::size).sum::<usize>().saturating_mul(floor.len());
            let factors = map_parts(shapes.len(), work / 8, |at| shapes[at].factor(&floor));
            let sizes = factors.iter().map(Factor::size).collect();
            (Form::new(factors, &means), sizes)
        };
        let constant = used_count(&floor) as f64 * TAU.ln();
        let peaks = sizes.iter().map(|size| -0.5 * (size.log_determinant + constant)).collect();
        let floored = sizes.iter().map(|size| size.floored).collect();
        Self { means, shapes, floor, peaks, floored, form }
    }

    /// The number of Gaussians.
    pub fn count(&self) -> usize {
        self.means.len()
    }

    /// The means: a row per Gaussian.
    pub fn means(&self) -> DMatrix<f64> {
        DMatrix::from_fn(self.count(), self.floor.len(), |at, column| self.means[at][column])
    }

    /// The mean of one Gaussian.
    ///
    /// # Panics
    /// If there is no such Gaussian.
    pub fn mean(&self, index: usize) -> &[f64] {
        &self.means[index]
    }

    /// The covariance of one Gaussian, with any shrinkage and smoothing.
    ///
    /// # Panics
    /// If there is no such Gaussian.
    pub fn covariance(&self, index: usize) -> DMatrix<f64> {
        self.shape(index).matrix()
    }

    /// The diagonal of [`covariance`](Self::covariance).
    ///
    /// # Panics
    /// If there is no such Gaussian.
    pub fn variances(&self, index: usize) -> Vec<f64> {
        self.shape(index).variances()
    }

    /// The features that the densities leave out, since in training each was constant, or a linear
    /// function of those before it.
    pub fn ignored_features(&self) -> Vec<usize> {
        (0..self.floor.len()).filter(|&column| self.floor[column] == 0.0).collect()
    }

    pub(crate) fn shape(&self, index: usize) -> &Shape {
        assert!(index < self.count(), "there is no Gaussian {index} among {}", self.count());
        &self.shapes[index % self.shapes.len()]
    }

    /// For each shape, how many features are at the floor.
    pub(crate) fn floored(&self) -> &[usize] {
        &self.floored
    }

    /// `Σ⁻¹x` for each row, if there is one covariance for all and it is not diagonal.
    pub(crate) fn solve(&self, rows: &[&[f64]]) -> Option<Vec<Vec<f64>>> {
        match &self.form {
            Form::Shared(factor, _) => Some(factor.solve(rows)),
            Form::Factored(factors) => match &factors[..] {
                [Factor::Triangular(factor)] => Some(factor.solve(rows)),
                [Factor::LowRank(factor)] => Some(factor.solve(rows)),
                _ => None,
            },
            Form::Diagonal(_) => None,
        }
    }

    /// `ln p(μ)`, from which `ln p(x)` falls by half the squared distance.
    pub(crate) fn peaks(&self) -> impl Iterator<Item = f64> {
        self.peaks.iter().copied().cycle().take(self.count())
    }

    /// Writes `(x − μ)ᵀΣ⁻¹(x − μ)` for each row and Gaussian.
    pub(crate) fn write_distances(&self, block: &mut Block, out: &mut [f64], strides: Strides) {
        let rows = block.rows;
        let padded = rows.len().next_multiple_of(PANEL);
        let mut keep = |index: usize, distances: &[f64]| {
            let out = &mut out[index * strides.centre..];
            let distances = &distances[..rows.len()];
            match strides.row {
                1 => out[..rows.len()].copy_from_slice(distances),
                step => distances.iter().enumerate().for_each(|(row, &x)| out[row * step] = x),
            }
        };
        match &self.form {
            _ if rows.is_empty() => {}
            Form::Diagonal(diagonal) => diagonal.write_distances(&self.means, rows, out, strides),
            Form::Shared(factor, means) => {
                let mut distances = vec![0.0; means.len() * padded];
                let [samples, _] = block.panels();
                let mut whitened = Panels::zeros(rows.len(), rows.width());
                factor.whiten(samples, &self.means[0], &mut whitened, &mut distances);
                whitened.combine::<SquaredDifference>(&slices(means), &mut distances);
                distances.chunks(padded).enumerate().for_each(|(index, part)| keep(index, part));
            }
            Form::Factored(factors) => {
                let mut distances = vec![0.0; padded];
                for (index, (mean, factor)) in
                    self.means.iter().zip(factors.iter().cycle()).enumerate()
                {
                    match factor {
                        Factor::Triangular(factor) => {
                            let [samples, whitened] = block.panels();
                            factor.whiten(samples, mean, whitened, &mut distances);
                        }
                        Factor::LowRank(factor) => {
                            factor.write_distances(rows, mean, &mut distances)
                        }
                    }
                    keep(index, &distances);
                }
            }
        }
    }
}

impl Form {
    fn new(mut factors: Vec<Factor>, means: &[Vec<f64>]) -> Self {
        let shared = factors.len() < means.len();
        match factors.pop() {
            Some(Factor::Triangular(factor)) if shared => {
                let samples = Panels::from_rows(&slices(means), means[0].len());
                let (mut whitened, mut lengths) =
                    (samples.clone(), vec![0.0; samples.padded_len()]);
                factor.whiten(&samples, &means[0], &mut whitened, &mut lengths);
                Self::Shared(factor, (0..means.len()).map(|at| whitened.sample(at)).collect())
            }
            last => Self::Factored(factors.into_iter().chain(last).collect()),
        }
    }
}

impl ClassDensity for Gaussians {
    fn width(&self) -> usize {
        self.floor.len()
    }

    fn class_count(&self) -> usize {
        self.count()
    }

    fn write_log_densities(&self, rows: &Features, out: &mut [f64]) -> Result<()> {
        let count = self.count();
        self.write_distances(&mut Block::new(rows), out, Strides { row: count, centre: 1 });
        for (index, peak) in self.peaks().enumerate() {
            out.chunks_exact_mut(count).for_each(|out| out[index] = peak - 0.5 * out[index]);
        }
        Ok(())
    }

    fn work_per_row(&self) -> usize {
        self.shapes.iter().map(Shape::size).sum::<usize>() + 2 * self.count() * (self.width() + 8)
    }
}

/// Rows that fit in cache, packed once for any number of Gaussians.
pub(crate) struct Block<'a> {
    rows: &'a Features<'a>,
    /// The rows, and room to whiten one panel of them.
    panels: Option<[Panels<f64>; 2]>,
}

impl<'a> Block<'a> {
    pub(crate) fn new(rows: &'a Features<'a>) -> Self {
        Self { rows, panels: None }
    }

    pub(crate) fn rows(&self) -> &'a Features<'a> {
        self.rows
    }

    pub(crate) fn packed(&mut self) -> &Panels<f64> {
        &self.panels()[0]
    }

    fn panels(&mut self) -> &mut [Panels<f64>; 2] {
        self.panels
            .get_or_insert_with(|| [self.rows.to_panels(), Panels::zeros(PANEL, self.rows.width())])
    }
}

/// How many features are not ignored.
pub(crate) fn used_count(floor: &[f64]) -> usize {
    floor.iter().filter(|&&least| least > 0.0).count()
}

pub(crate) fn slices(rows: &[Vec<f64>]) -> Vec<&[f64]> {
    rows.iter().map(Vec::as_slice).collect()
}
