//! Naive Bayes from counts: Bernoulli, multinomial and categorical features.

mod bernoulli;
mod categorical;
mod categories;
mod multinomial;

use limiar_core::nalgebra::DMatrix;
use limiar_core::{Batch, Error, Result, Row, check, store};
use limiar_linalg::{add_scaled, all_finite};
use serde::{Deserialize, Serialize};

use crate::Statistics;
use crate::estimator::{check_alike, check_table};
use crate::groups::{Group, by_shares};
use crate::parallel::map_parts;
pub use bernoulli::{BernoulliDensity, BernoulliNb, BernoulliNbModel};
pub use categorical::{CategoricalDensity, CategoricalNb, CategoricalNbModel};
pub use categories::CategoryCounts;
pub use multinomial::{MultinomialDensity, MultinomialNb, MultinomialNbModel};

/// A share of a class has this many rows, or more if it would not read this many values for each
/// sum that it must merge.
const SHARE_ROWS: usize = 2048;
const VALUES_PER_SUM: usize = 64;

/// The weight of each class, and its weighted sum of each feature.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct Counts {
    weights: Vec<f64>,
    sums: Vec<Vec<f64>>,
}

impl Counts {
    /// Lets `sum` give the `len` sums of a group of rows, for each class.
    fn of(
        batch: &Batch,
        len: usize,
        sum: &(dyn Fn(&Group) -> Result<Vec<f64>> + Sync),
    ) -> Result<Self> {
        check_table(batch.class_count(), len)?;
        let stored = 8 + batch.features().stored_count() / batch.len().max(1);
        let summarise = |groups: &[Group]| {
            let work = groups.iter().map(|group| group.rows.len() * stored).sum();
            let sums = map_parts(groups.len(), work, |class| sum(&groups[class]));
            let weights = groups.iter().map(Group::total_weight).collect();
            Ok(Self { weights, sums: sums.into_iter().collect::<Result<_>>()? })
        };
        let rows = SHARE_ROWS.max(VALUES_PER_SUM * len / stored);
        by_shares(batch, rows, &summarise, &|first, second| first?.merged(&second?))
    }

    /// The sums of each class.
    fn classes(&self) -> impl Iterator<Item = &[f64]> {
        self.sums.iter().map(Vec::as_slice)
    }

    fn shape(&self) -> (usize, usize) {
        (self.sums.len(), self.sums[0].len())
    }

    /// `entry(class, sum)` of every sum: a row per class.
    fn table(&self, entry: impl Fn(usize, f64) -> f64) -> DMatrix<f64> {
        let (count, len) = self.shape();
        DMatrix::from_fn(count, len, |class, at| entry(class, self.sums[class][at]))
    }
}

impl Statistics for Counts {
    fn class_weights(&self) -> Vec<f64> {
        self.weights.clone()
    }

    fn merged(mut self, other: &Self) -> Result<Self> {
        check_alike(self.shape(), other.shape())?;
        add_scaled(&mut self.weights, 1.0, &other.weights);
        self.sums.iter_mut().zip(&other.sums).for_each(|(sums, more)| add_scaled(sums, 1.0, more));
        Ok(self)
    }
}

/// Calls `visit` with the column and value of all that a row stores: its zeros too, if it is dense.
#[inline(always)]
fn for_each_stored(row: Row, mut visit: impl FnMut(usize, f64)) {
    if let Some(values) = row.as_dense::<f32>() {
        values.iter().enumerate().for_each(|(column, &x)| visit(column, x.into()));
    } else if let Some(values) = row.as_dense::<f64>() {
        values.iter().enumerate().for_each(|(column, &x)| visit(column, x));
    } else if let Some((columns, values)) = row.as_sparse() {
        columns.iter().zip(values).for_each(|(&column, &x)| visit(column as usize, x));
    }
}

fn check_sums(sums: &[f64]) -> Result<()> {
    let reason = || "the counts and their smoothing are so large that their sum overflows".into();
    if all_finite(sums) { Ok(()) } else { Err(Error::Unsuitable { reason: reason() }) }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    #[serde(with = "store::numbers")]
    weights: Vec<f64>,
    #[serde(with = "store::matrix")]
    sums: DMatrix<f64>,
}

impl From<Counts> for Saved {
    fn from(counts: Counts) -> Self {
        Self { sums: counts.table(|_, sum| sum), weights: counts.weights }
    }
}

impl TryFrom<Saved> for Counts {
    type Error = Error;

    fn try_from(Saved { weights, sums }: Saved) -> Result<Self> {
        check::intact(weights.len() == sums.nrows(), "its weights and counts do not match")?;
        check::intact(weights.iter().chain(&sums).all(|&sum| sum >= 0.0), "a count is negative")?;
        Ok(Self { weights, sums: crate::gaussian::rows_of(&sums) })
    }
}
