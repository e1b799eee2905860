//! Categorical naive Bayes: `p(x|G) = Πⱼ θⱼ(xⱼ)`, with `θⱼ(v) = (Nⱼᵥ + α) / (N + αKⱼ)`, where
//! feature `j` has `Kⱼ` categories, and is `v` in `Nⱼᵥ` of the class's `N` rows.

use std::array;

use limiar_core::nalgebra::DMatrix;
use limiar_core::{Batch, Examples, Features, Learner, Result, check};
use limiar_linalg::take_logarithms;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::categories::Categories;
use super::{CategoryCounts, for_each_stored};
use crate::{BayesModel, ClassDensity, Estimated, Estimator, Priors};

/// Classes whose sums are added at once.
const LANES: usize = 4;

/// Naive Bayes for categories. Each value that a feature takes in training is one; in a query, any
/// other value is left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct CategoricalNb {
    /// The count added to every category in every class, above 0, so that nothing unseen is
    /// impossible.
    smoothing: f64,
    /// The classes' prior probabilities: from the counts, uniform, or one number per class in
    /// sorted order.
    priors: Priors,
}

/// What [`CategoricalNb`] learns.
pub type CategoricalNbModel = BayesModel<Estimated<CategoricalNb>>;

impl Default for CategoricalNb {
    fn default() -> Self {
        Self { smoothing: 1.0, priors: Priors::Counts }
    }
}

impl CategoricalNb {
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

impl Learner for CategoricalNb {
    type Model = CategoricalNbModel;

    fn learn(&self, examples: &Examples) -> Result<CategoricalNbModel> {
        self.estimate(self.summarise(examples)?)
    }
}

impl Estimator for CategoricalNb {
    type Statistics = CategoryCounts;
    type Density = CategoricalDensity;

    fn summarise(&self, batch: &Batch) -> Result<CategoryCounts> {
        CategoryCounts::of(batch)
    }

    fn density(&self, statistics: &CategoryCounts) -> Result<CategoricalDensity> {
        check::positive("smoothing", self.smoothing)?;
        let CategoryCounts { categories, counts } = statistics;
        let (alpha, slots) = (self.smoothing, categories.len());
        super::check_sums(&[counts.weights.iter().sum::<f64>() + alpha * slots as f64])?;
        // A rate of 1 is a logarithm of 0: for padding, and for a value that was never seen.
        let mut table = vec![[1.0; LANES]; counts.weights.len().div_ceil(LANES) * (slots + 1)];
        for (class, (sums, rows)) in counts.classes().zip(&counts.weights).enumerate() {
            let rates = &mut table[class / LANES * (slots + 1)..];
            for span in (0..categories.width()).map(|column| categories.span(column)) {
                let total = rows + alpha * span.len() as f64;
                span.for_each(|slot| rates[slot][class % LANES] = (sums[slot] + alpha) / total);
            }
        }
        take_logarithms(table.as_flattened_mut());
        let zeros: Vec<usize> = (0..categories.width()).map(|j| categories.slot(j, 0.0)).collect();
        let origin = table.chunks_exact(slots + 1).map(|rates| sum(rates, &zeros)).collect();
        let class_count = counts.weights.len();
        Ok(CategoricalDensity { categories: categories.clone(), class_count, table, zeros, origin })
    }

    fn prior_source(&self) -> &Priors {
        &self.priors
    }
}

/// The probability of each category of each feature in each class.
#[derive(Clone, Debug)]
pub struct CategoricalDensity {
    categories: Categories,
    class_count: usize,
    /// `ln θ`: for each run of classes, an entry for each slot.
    table: Vec<[f64; LANES]>,
    /// The slot of 0 in each feature.
    zeros: Vec<usize>,
    /// The log-densities of a row of zeros.
    origin: Vec<[f64; LANES]>,
}

impl CategoricalDensity {
    /// The values that a feature took in training, in ascending order.
    ///
    /// # Panics
    /// If there is no such feature.
    pub fn categories(&self, feature: usize) -> &[f64] {
        self.categories.of_column(feature)
    }

    /// A feature's `θ`: a row per class, which sums to 1, and a column per category.
    ///
    /// # Panics
    /// If there is no such feature.
    pub fn rates(&self, feature: usize) -> DMatrix<f64> {
        let (span, stride) = (self.categories.span(feature), self.categories.len() + 1);
        DMatrix::from_fn(self.class_count, span.len(), |class, at| {
            self.table[class / LANES * stride + span.start + at][class % LANES].exp()
        })
    }
}

impl ClassDensity for CategoricalDensity {
    fn width(&self) -> usize {
        self.categories.width()
    }

    fn class_count(&self) -> usize {
        self.class_count
    }

    fn write_log_densities(&self, rows: &Features, out: &mut [f64]) -> Result<()> {
        let mut slots = vec![0; self.width().min(rows.stored_count())];
        let mut replaced = Vec::new();
        for (row, out) in rows.rows().zip(out.chunks_exact_mut(self.class_count)) {
            let mut stored = 0;
            for_each_stored(row, |column, x| {
                slots[stored] = self.categories.slot(column, x);
                stored += 1;
            });
            if let Some((columns, _)) = row.as_sparse() {
                replaced.clear();
                replaced.extend(columns.iter().map(|&column| self.zeros[column as usize]));
            }
            let runs = self.table.chunks_exact(self.categories.len() + 1).zip(&self.origin);
            for (out, (rates, origin)) in out.chunks_mut(LANES).zip(runs) {
                let mut sums = sum(rates, &slots[..stored]);
                if rows.is_sparse() {
                    let replaced = sum(rates, &replaced);
                    sums = array::from_fn(|lane| sums[lane] + (origin[lane] - replaced[lane]));
                }
                out.iter_mut().zip(sums).for_each(|(out, sum)| *out = sum);
            }
        }
        Ok(())
    }

    fn work_per_row(&self) -> usize {
        self.width().saturating_mul(16 + self.class_count)
    }
}

fn sum(rates: &[[f64; LANES]], slots: &[usize]) -> [f64; LANES] {
    let add =
        |sums: [f64; LANES], &slot: &usize| array::from_fn(|lane| sums[lane] + rates[slot][lane]);
    slots.iter().fold([0.0; LANES], add)
}
