//! Fisher's directions: those `v` with the most variance between the classes for each unit of
//! variance within them, which solve `Bv = λΣv`.
//!
//! With a row `√P(G)·(μ − c)` for each class in `M`, `B = MᵀM`. So the problem is only as large as
//! the classes are many: if `MΣ⁻¹Mᵀu = λu`, then `v = Σ⁻¹Mᵀu/√λ`.

use limiar_core::nalgebra::{DMatrix, DMatrixView};
use limiar_core::{Error, IntoFeatures, LinearModel, Model, Result, check, predict};

/// A share of the largest value below which another is rounding.
const NEGLIGIBLE: f64 = 1e-10;

/// Coordinates in which the classes lie as far apart as they can, the best first. The training rows
/// have a mean of 0 in each, and a variance of 1 within the classes.
#[derive(Clone, Debug)]
pub struct Projection {
    linear: LinearModel,
    shares: Vec<f64>,
}

impl Projection {
    /// `solved` has a row `Σ⁻¹(μ − centre)` for each class.
    pub(crate) fn new(
        means: &DMatrix<f64>,
        class_weights: &[f64],
        centre: &[f64],
        solved: DMatrixView<f64>,
        dimensions: usize,
    ) -> Result<Self> {
        let (count, width) = means.shape();
        let total: f64 = class_weights.iter().sum();
        let root = |class: usize| (class_weights[class] / total).sqrt();
        let gaps = DMatrix::from_fn(count, width, |i, j| root(i) * (means[(i, j)] - centre[j]));
        let solved = DMatrix::from_fn(count, width, |i, j| root(i) * solved[(i, j)]);
        let eigen = (&solved * gaps.transpose()).try_symmetric_eigen(f64::EPSILON, 100 * count);
        let none = || Error::Unsuitable { reason: "no direction separates the class means".into() };
        let eigen = eigen.filter(|eigen| eigen.eigenvalues.max() > 0.0).ok_or_else(none)?;

        let values = &eigen.eigenvalues;
        let mut order: Vec<usize> =
            (0..count).filter(|&at| values[at] > NEGLIGIBLE * values.max()).collect();
        order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
        let between: f64 = order.iter().map(|&at| values[at]).sum();
        order.truncate(dimensions.min(count - 1).min(width));
        let direction = |&at: &usize| {
            let u = eigen.eigenvectors.column(at);
            // The last class that is off the centre lies on the positive side.
            let sign = u.iter().rfind(|x| x.powi(2) > NEGLIGIBLE).map_or(1.0, |x| x.signum());
            u.transpose() * &solved * (sign / values[at].sqrt())
        };
        let directions: Vec<_> = order.iter().map(direction).collect();
        if directions.is_empty() {
            return Err(none());
        }
        let linear = LinearModel::centred(
            &DMatrix::from_rows(&directions),
            vec![0.0; order.len()],
            centre.to_vec(),
        )?;
        Ok(Self { linear, shares: order.iter().map(|&at| values[at] / between).collect() })
    }

    /// The coordinates of each row: a row per sample, a column per direction.
    pub fn transform<'a>(&self, rows: impl IntoFeatures<'a>) -> Result<DMatrix<f64>> {
        let (rows, count) = (rows.into_features()?, self.shares.len());
        check::queries(self.linear.width(), &rows)?;
        let values =
            predict::map_blocks(&rows, count, self.linear.work_per_row(), |block, out| {
                self.linear.write_values(block, out);
                check::no_overflow(out, count)
            })?;
        Ok(DMatrix::from_row_slice(rows.len(), count, &values))
    }

    /// The directions: a row for each, a column per feature.
    pub fn directions(&self) -> DMatrixView<'_, f64> {
        self.linear.weights()
    }

    /// Each direction's share of the variance between the classes.
    pub fn explained(&self) -> &[f64] {
        &self.shares
    }
}
