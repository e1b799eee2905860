//! Bernoulli naive Bayes: `p(x|G) = Πⱼ θⱼ^xⱼ (1 − θⱼ)^(1 − xⱼ)`, with `θⱼ = (Nⱼ + α) / (N + 2α)`,
//! where feature `j` is on in `Nⱼ` of the class's `N` rows. Its logarithm is linear in `x`.

use limiar_core::nalgebra::DMatrix;
use limiar_core::{Batch, Examples, Features, Learner, LinearModel, Result, check};
use limiar_linalg::{Real, take_logarithms};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Counts;
use crate::{BayesModel, ClassDensity, Estimated, Estimator, Priors};

/// Dense values that are turned into bits at a time, so that they stay in cache.
const RUN_VALUES: usize = 1 << 14;

/// Naive Bayes for features that are on or off: 0 and 1, or −1 and 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct BernoulliNb {
    /// The count added to both states of every feature in every class, above 0, so that nothing
    /// unseen is impossible.
    smoothing: f64,
    /// A feature is on when it is above this value, which is at least 0.
    threshold: f64,
    /// The classes' prior probabilities: from the counts, uniform, or one number per class in
    /// sorted order.
    priors: Priors,
}

/// What [`BernoulliNb`] learns.
pub type BernoulliNbModel = BayesModel<Estimated<BernoulliNb>>;

impl Default for BernoulliNb {
    fn default() -> Self {
        Self { smoothing: 1.0, threshold: 0.0, priors: Priors::Counts }
    }
}

impl BernoulliNb {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the count that is added to every one seen: 1, by default, is Laplace's rule.
    #[must_use]
    pub fn smoothing(self, smoothing: f64) -> Self {
        Self { smoothing, ..self }
    }

    /// Sets the value above which a feature is on.
    #[must_use]
    pub fn threshold(self, threshold: f64) -> Self {
        Self { threshold, ..self }
    }

    /// Sets the prior probabilities.
    #[must_use]
    pub fn priors(self, priors: impl Into<Priors>) -> Self {
        Self { priors: priors.into(), ..self }
    }
}

impl Learner for BernoulliNb {
    type Model = BernoulliNbModel;

    fn learn(&self, examples: &Examples) -> Result<BernoulliNbModel> {
        self.estimate(self.summarise(examples)?)
    }
}

impl Estimator for BernoulliNb {
    type Statistics = Counts;
    type Density = BernoulliDensity;

    fn summarise(&self, batch: &Batch) -> Result<Counts> {
        let (features, thresholds) = (batch.features(), &vec![self.threshold; batch.width()]);
        Counts::of(batch, batch.width(), &|group| {
            if let Some(rows) = group.deviations::<f32>(features, thresholds) {
                return Ok(rows.above());
            } else if let Some(rows) = group.deviations::<f64>(features, thresholds) {
                return Ok(rows.above());
            }
            Ok(group.sparse_sums(features, |x| f64::from(x > self.threshold)))
        })
    }

    fn density(&self, statistics: &Counts) -> Result<BernoulliDensity> {
        check::positive("smoothing", self.smoothing)?;
        check::non_negative("threshold", self.threshold)?;
        let (rows, alpha) = (&statistics.weights, self.smoothing);
        let totals: Vec<f64> = rows.iter().map(|rows| rows + 2.0 * alpha).collect();
        super::check_sums(&totals)?;
        let mut on = statistics.table(|class, count| (count + alpha) / totals[class]);
        let mut off = statistics
            .table(|class, count| ((rows[class] - count).max(0.0) + alpha) / totals[class]);
        take_logarithms(on.as_mut_slice());
        take_logarithms(off.as_mut_slice());
        let all_off = off.column_sum().data.into();
        let linear = LinearModel::new(&(on - off), all_off)?;
        Ok(BernoulliDensity { linear, threshold: self.threshold })
    }

    fn prior_source(&self) -> &Priors {
        &self.priors
    }
}

/// The probability that each feature is on in each class.
#[derive(Clone, Debug)]
pub struct BernoulliDensity {
    /// The weights are the log-odds.
    linear: LinearModel,
    threshold: f64,
}

impl BernoulliDensity {
    /// `θ`: a row per class and a column per feature.
    pub fn rates(&self) -> DMatrix<f64> {
        self.linear.weights().map(|odds| 1.0 / (1.0 + (-odds).exp()))
    }
}

impl ClassDensity for BernoulliDensity {
    fn width(&self) -> usize {
        self.linear.weights().ncols()
    }

    fn class_count(&self) -> usize {
        self.linear.function_count()
    }

    fn write_log_densities(&self, rows: &Features, out: &mut [f64]) -> Result<()> {
        let (count, width) = (self.class_count(), self.width());
        let run = if rows.is_sparse() { rows.len() } else { RUN_VALUES / width }.max(1);
        for (first, out) in (0..rows.len()).step_by(run).zip(out.chunks_mut(run * count)) {
            let run = rows.slice(first..rows.len().min(first + run));
            self.linear.write_values(&bits(&run, self.threshold)?, out);
        }
        Ok(())
    }
}

/// The rows with 1 for each value above `threshold`, and 0 for the rest.
fn bits(rows: &Features, threshold: f64) -> Result<Features<'static>> {
    fn dense<T: Real>(values: &[T], threshold: f64) -> Vec<f64> {
        values.iter().map(|x| if x.to_f64() > threshold { 1.0 } else { 0.0 }).collect()
    }
    match (rows.as_dense::<f32>(), rows.as_dense::<f64>()) {
        (Some(values), _) => Features::dense(dense(values, threshold), rows.width()),
        (_, Some(values)) => Features::dense(dense(values, threshold), rows.width()),
        _ => {
            let bit = |(column, x)| (column, f64::from(x > threshold));
            Features::sparse(rows.rows().map(|row| row.non_zeros().map(bit)), rows.width())
        }
    }
}
