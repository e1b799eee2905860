//! Multinomial naive Bayes: `p(x|G) ∝ Πⱼ θⱼ^xⱼ`, with `θⱼ = (Nⱼ + α) / Σₖ(Nₖ + α)`, where `Nⱼ` is
//! the class's total count of event `j`. Its logarithm is linear in `x`.

use limiar_core::nalgebra::DMatrix;
use limiar_core::{Batch, Error, Examples, Features, Learner, LinearModel, Result, check};
use limiar_linalg::{Real, take_logarithms};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Counts;
use crate::{BayesModel, ClassDensity, Estimated, Estimator, Priors};

/// Naive Bayes for counts, such as how often each word occurs in a text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct MultinomialNb {
    /// The count added to every feature in every class, above 0, so that nothing unseen is
    /// impossible.
    smoothing: f64,
    /// The classes' prior probabilities: from the counts, uniform, or one number per class in
    /// sorted order.
    priors: Priors,
}

/// What [`MultinomialNb`] learns.
pub type MultinomialNbModel = BayesModel<Estimated<MultinomialNb>>;

impl Default for MultinomialNb {
    fn default() -> Self {
        Self { smoothing: 1.0, priors: Priors::Counts }
    }
}

impl MultinomialNb {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the count that is added to every one seen: 1, by default, is Laplace's rule.
    #[must_use]
    pub fn smoothing(self, smoothing: f64) -> Self {
        Self { smoothing, ..self }
    }

    /// Sets the prior probabilities.
    #[must_use]
    pub fn priors(self, priors: impl Into<Priors>) -> Self {
        Self { priors: priors.into(), ..self }
    }
}

impl Learner for MultinomialNb {
    type Model = MultinomialNbModel;

    fn learn(&self, examples: &Examples) -> Result<MultinomialNbModel> {
        self.estimate(self.summarise(examples)?)
    }
}

impl Estimator for MultinomialNb {
    type Statistics = Counts;
    type Density = MultinomialDensity;

    fn summarise(&self, batch: &Batch) -> Result<Counts> {
        let (features, origin) = (batch.features(), &vec![0.0; batch.width()]);
        Counts::of(batch, batch.width(), &|group| {
            let [sums, negatives] = if let Some(rows) = group.deviations::<f32>(features, origin) {
                rows.sums_and_below()
            } else if let Some(rows) = group.deviations::<f64>(features, origin) {
                rows.sums_and_below()
            } else {
                let mut negative = false;
                let sums = group.sparse_sums(features, |x| {
                    negative |= x < 0.0;
                    x
                });
                [sums, vec![f64::from(negative)]]
            };
            if negatives.iter().any(|&weight| weight > 0.0) {
                refuse_negatives(features, batch.present_rows().into_iter())?;
            }
            Ok(sums)
        })
    }

    fn density(&self, statistics: &Counts) -> Result<MultinomialDensity> {
        check::positive("smoothing", self.smoothing)?;
        let total =
            |counts: &[f64]| counts.iter().sum::<f64>() + self.smoothing * counts.len() as f64;
        let totals: Vec<f64> = statistics.classes().map(total).collect();
        super::check_sums(&totals)?;
        let mut weights = statistics.table(|class, count| (count + self.smoothing) / totals[class]);
        take_logarithms(weights.as_mut_slice());
        Ok(MultinomialDensity { linear: LinearModel::new(&weights, vec![0.0; totals.len()])? })
    }

    fn prior_source(&self) -> &Priors {
        &self.priors
    }
}

/// The probability of each event in each class.
#[derive(Clone, Debug)]
pub struct MultinomialDensity {
    linear: LinearModel,
}

impl MultinomialDensity {
    /// `θ`: a row per class, which sums to 1, and a column per feature.
    pub fn rates(&self) -> DMatrix<f64> {
        self.linear.weights().map(f64::exp)
    }
}

impl ClassDensity for MultinomialDensity {
    fn width(&self) -> usize {
        self.linear.weights().ncols()
    }

    fn class_count(&self) -> usize {
        self.linear.function_count()
    }

    fn write_log_densities(&self, rows: &Features, out: &mut [f64]) -> Result<()> {
        if has_negatives(rows) {
            refuse_negatives(rows, 0..rows.len())?;
        }
        self.linear.write_values(rows, out);
        Ok(())
    }
}

fn has_negatives(rows: &Features) -> bool {
    // No early exit, so that the loop vectorises.
    fn among<T: Real>(values: &[T]) -> bool {
        values.iter().fold(false, |found, &x| found | (x < T::ZERO))
    }
    match (rows.as_dense::<f32>(), rows.as_dense::<f64>()) {
        (Some(values), _) => among(values),
        (_, Some(values)) => among(values),
        _ => rows.rows().filter_map(|row| row.as_sparse()).any(|(_, values)| among(values)),
    }
}

fn refuse_negatives(features: &Features, rows: impl Iterator<Item = usize>) -> Result<()> {
    for row in rows {
        if let Some((column, value)) = features.row(row).non_zeros().find(|&(_, x)| x < 0.0) {
            return Err(Error::Value { row, column, value, expected: "counts, at least 0".into() });
        }
    }
    Ok(())
}
