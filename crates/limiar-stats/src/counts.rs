//! Naive Bayes from counts: Bernoulli, multinomial and categorical features.

mod bernoulli;
mod categorical;
mod categories;
mod multinomial;

use std::ops::Range;

use limiar_core::nalgebra::DMatrix;
use limiar_core::{Batch, Error, Result, Row, check, store};
use limiar_linalg::{Real, add_scaled, all_finite};
use serde::{Deserialize, Serialize};

use crate::Statistics;
use crate::estimator::{check_alike, check_table};
use crate::parallel::{in_halves, map_parts};
pub use bernoulli::{BernoulliDensity, BernoulliNb, BernoulliNbModel};
pub use categorical::{CategoricalDensity, CategoricalNb, CategoricalNbModel};
pub use categories::CategoryCounts;
pub use multinomial::{MultinomialDensity, MultinomialNb, MultinomialNbModel};

/// Stored values in one thread's share of a class.
const SHARE: usize = 1 << 20;

/// The weight of each class, and its weighted sum of each feature.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct Counts {
    weights: Vec<f64>,
    sums: Vec<Vec<f64>>,
}

impl Counts {
    /// Sums `count` of each value, which is 0 for 0. Also tells whether any count was negative.
    fn of(batch: &Batch, count: impl Fn(f64) -> f64 + Copy + Sync) -> Result<(Self, bool)> {
        #[inline]
        fn add<T: Real>(
            sums: &mut [f64],
            weight: f64,
            row: &[T],
            count: impl Fn(f64) -> f64,
        ) -> bool {
            let mut negative = false;
            for (sum, x) in sums.iter_mut().zip(row) {
                let x = count(x.to_f64());
                *sum += weight * x;
                negative |= x < 0.0;
            }
            negative
        }
        Self::tally(batch, batch.width(), &|sums, weight, row| {
            if let Some(row) = row.as_dense::<f32>() {
                return add(sums, weight, row, count);
            } else if let Some(row) = row.as_dense::<f64>() {
                return add(sums, weight, row, count);
            }
            let mut negative = false;
            for_each_stored(row, |column, x| {
                sums[column] += weight * count(x);
                negative |= count(x) < 0.0;
            });
            negative
        })
    }

    /// Lets `add` add each row, with its weight, to the `len` sums of its class. Also tells whether
    /// it answered `true` for any.
    fn tally(
        batch: &Batch,
        len: usize,
        add: &(impl Fn(&mut [f64], f64, Row) -> bool + Sync),
    ) -> Result<(Self, bool)> {
        check_table(batch.class_count(), len)?;
        let (features, classes) = (batch.features(), batch.rows_by_class());
        let stored = 8 + features.stored_count() / features.len().max(1);
        let of_class = |class: usize| {
            let piece = |range: Range<usize>| {
                let (mut sums, mut flagged) = (vec![0.0; len], false);
                for &row in &classes[class][range] {
                    flagged |= add(&mut sums, batch.weight(row), features.row(row));
                }
                (sums, flagged)
            };
            let merge = |mut first: (Vec<f64>, bool), second: (Vec<f64>, bool)| {
                add_scaled(&mut first.0, 1.0, &second.0);
                (first.0, first.1 | second.1)
            };
            in_halves(0..classes[class].len(), SHARE.max(16 * len) / stored, &piece, &merge)
        };
        let (sums, flags): (_, Vec<bool>) =
            map_parts(classes.len(), stored * features.len(), of_class).into_iter().unzip();
        Ok((Self { weights: batch.class_totals(), sums }, flags.contains(&true)))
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
