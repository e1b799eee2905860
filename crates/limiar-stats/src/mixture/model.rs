//! A fitted mixture: its density, its clusters, its worth by BIC and AIC, and samples from it.

use limiar_core::nalgebra::DMatrix;
use limiar_core::random::generator;
use limiar_core::{Error, Features, IntoFeatures, Report, Result, check, predict, store};
use limiar_linalg::{PANEL, Strides, log_sum_exp_columns, replace_each, triangle};
use serde::{Deserialize, Serialize};

use super::start::draw;
use crate::estimator::MAX_VALUES;
use crate::gaussian::Block;
use crate::priors::{are_shares, shares};
use crate::{ClassDensity, Covariance, Gaussians};

/// Rows of at most this many features are packed a whole share at a time, for both E and M.
pub(super) const NARROW: usize = 64;
/// Wider rows that are packed together: a whole number of panels.
const BLOCK_ROWS: usize = 6 * PANEL;

/// `p(x) = Σₖ πₖ N(x; μₖ, Σₖ)`
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Saved")]
pub struct GaussianMixtureModel {
    #[serde(with = "store::numbers")]
    weights: Vec<f64>,
    components: Gaussians,
    covariance: Covariance,
    pub(super) fit: Fit,
    /// `ln πₖN(μₖ; μₖ, Σₖ)`
    #[serde(skip)]
    peaks: Vec<f64>,
}

/// How well a mixture fits the rows that it was trained on.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Fit {
    pub(super) log_likelihood: f64,
    /// The summed weight of the rows.
    pub(super) weight: f64,
    pub(super) report: Report,
}

impl GaussianMixtureModel {
    /// The mixture with known components, whose weights are in proportion to `weights`. It has been
    /// fitted to no rows, so its log-likelihood is 0.
    pub fn new(components: Gaussians, weights: &[f64]) -> Result<Self> {
        check::count("weights, one per component", components.count(), weights.len())?;
        Ok(Self::assemble(shares("weights", weights)?, components, Covariance::Full))
    }

    pub(super) fn assemble(
        weights: Vec<f64>,
        components: Gaussians,
        covariance: Covariance,
    ) -> Self {
        let peaks =
            components.peaks().zip(&weights).map(|(peak, weight)| peak + weight.ln()).collect();
        Self { weights, components, covariance, fit: Fit::default(), peaks }
    }

    /// `π`: each component's share of the rows.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The components' means and covariances.
    pub fn components(&self) -> &Gaussians {
        &self.components
    }

    /// `Σ w ln p(x)` over the training rows, under these very parameters.
    pub fn log_likelihood(&self) -> f64 {
        self.fit.log_likelihood
    }

    /// How many rounds EM ran, and why it stopped.
    pub fn report(&self) -> Report {
        self.fit.report
    }

    /// The number of free parameters. Ignored features have none.
    pub fn parameter_count(&self) -> usize {
        let count = self.weights.len();
        let width = self.components.width() - self.components.ignored_features().len();
        let covariances = match self.covariance {
            Covariance::Full => count * triangle(width),
            Covariance::Tied => triangle(width),
            Covariance::Diagonal => count * width,
            Covariance::Spherical => count,
        };
        count - 1 + count * width + covariances
    }

    /// The Bayesian information criterion on the training rows, `p ln n − 2 ln L`. Lower is better.
    pub fn bic(&self) -> f64 {
        self.parameter_count() as f64 * self.fit.weight.max(1.0).ln() - 2.0 * self.log_likelihood()
    }

    /// Akaike's information criterion on the training rows, `2p − 2 ln L`. Lower is better.
    pub fn aic(&self) -> f64 {
        2.0 * (self.parameter_count() as f64 - self.log_likelihood())
    }

    /// `ln p(x)` for each row.
    pub fn log_densities<'a>(&self, rows: impl IntoFeatures<'a>) -> Result<Vec<f64>> {
        self.map_rows(&rows.into_features()?, 1, |_, log_density, out| out[0] = log_density)
    }

    /// The probability that each component produced each row: a row per sample, a column per
    /// component.
    pub fn responsibilities<'a>(&self, rows: impl IntoFeatures<'a>) -> Result<DMatrix<f64>> {
        let (rows, count) = (rows.into_features()?, self.weights.len());
        let values = self.map_rows(&rows, count, |shares, _, out| out.copy_from_slice(shares))?;
        Ok(DMatrix::from_row_slice(rows.len(), count, &values))
    }

    /// The likeliest component of each row, counted from 0.
    pub fn clusters<'a>(&self, rows: impl IntoFeatures<'a>) -> Result<Vec<usize>> {
        self.map_rows(&rows.into_features()?, 1, |shares, _, out| out[0] = predict::arg_max(shares))
    }

    /// Draws `count` rows. Gives them, and the component that each came from.
    pub fn sample(&self, count: usize, seed: u64) -> Result<(DMatrix<f64>, Vec<usize>)> {
        let width = self.components.width();
        check::size("the values in the sample", &[count, width], 8 * MAX_VALUES)?;
        let mut generator = generator(seed);
        let sources: Vec<usize> = (0..count).map(|_| draw(&self.weights, &mut generator)).collect();
        let mut rows = DMatrix::zeros(count, width);
        for component in 0..self.weights.len() {
            let (mean, sampler) =
                (self.components.mean(component), self.components.shape(component).sampler());
            for row in (0..count).filter(|&row| sources[row] == component) {
                let values = sampler(&mut generator).into_iter().zip(mean);
                values.enumerate().for_each(|(j, (offset, mean))| rows[(row, j)] = mean + offset);
            }
        }
        Ok((rows, sources))
    }

    /// The responsibilities, component by component and each padded to whole panels, and `ln p(x)`.
    pub(super) fn weigh_rows(&self, all: &mut Block) -> Result<(Vec<f64>, Vec<f64>)> {
        let rows = all.rows();
        let stride = rows.len().next_multiple_of(PANEL);
        let (mut terms, mut totals) = (vec![0.0; self.weights.len() * stride], vec![0.0; stride]);
        let strides = Strides { row: 1, centre: stride };
        if rows.width() <= NARROW {
            self.components.write_distances(all, &mut terms, strides);
        } else {
            for first in (0..rows.len()).step_by(BLOCK_ROWS) {
                let block = rows.slice(first..rows.len().min(first + BLOCK_ROWS));
                self.components.write_distances(
                    &mut Block::new(&block),
                    &mut terms[first..],
                    strides,
                );
            }
        }
        self.sum_components(&mut terms, &mut totals);
        totals.truncate(rows.len());
        check::no_overflow(&totals, 1)?;
        Ok((terms, totals))
    }

    /// Turns each component's distances into its responsibilities, and writes `ln p(x)`.
    pub(super) fn sum_components(&self, distances: &mut [f64], totals: &mut [f64]) {
        for (terms, &peak) in distances.chunks_exact_mut(totals.len().max(1)).zip(&self.peaks) {
            replace_each(terms, move |distance| peak - 0.5 * distance);
        }
        log_sum_exp_columns(distances, totals);
    }

    /// Lets `write` turn each row's responsibilities and `ln p(x)` into `per_row` outputs.
    fn map_rows<T: Clone + Default + Send>(
        &self,
        rows: &Features,
        per_row: usize,
        write: fn(&[f64], f64, &mut [T]),
    ) -> Result<Vec<T>> {
        check::queries(self.components.width(), rows)?;
        predict::map_blocks(rows, per_row, self.components.work_per_row(), |block, out| {
            let (terms, totals) = self.weigh_rows(&mut Block::new(block))?;
            let mut shares = vec![0.0; self.weights.len()];
            let stride = terms.len() / shares.len();
            for (row, out) in out.chunks_exact_mut(per_row).enumerate() {
                shares
                    .iter_mut()
                    .enumerate()
                    .for_each(|(at, share)| *share = terms[at * stride + row]);
                write(&shares, totals[row], out);
            }
            Ok(())
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    #[serde(with = "store::numbers")]
    weights: Vec<f64>,
    components: Gaussians,
    covariance: Covariance,
    fit: Fit,
}

impl TryFrom<Saved> for GaussianMixtureModel {
    type Error = Error;

    fn try_from(Saved { weights, components, covariance, fit }: Saved) -> Result<Self> {
        let whole =
            weights.len() == components.count() && are_shares(&weights) && fit.weight >= 0.0;
        check::intact(whole, "its weights are not one probability for each component")?;
        Ok(Self { fit, ..Self::assemble(weights, components, covariance) })
    }
}
