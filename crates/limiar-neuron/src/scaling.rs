//! Inputs brought to a size of about 1, `zᵢ = (xᵢ − centreᵢ)·factorᵢ`, so that one rate suits all.

use std::f64::consts::FRAC_PI_2;

use fearless_simd::dispatch;
use limiar_core::{Features, Moments, Result, Row, check, store};
use limiar_linalg::{Real, add_scaled, level};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The values from which a second thread pays.
const THREADED_VALUES: usize = 1 << 18;
/// Dense rows in one thread's share of a pass.
const SHARE_ROWS: usize = 8192;

/// The change of units that gradient descent makes inside a model, which still takes raw rows.
///
/// A column is centred only if its mean is large beside its spread. Such a column is mostly not
/// 0, so sparse rows stay sparse, and are treated exactly as dense ones are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scaling {
    #[serde(with = "store::numbers")]
    centre: Vec<f64>,
    #[serde(with = "store::numbers")]
    factors: Vec<f64>,
}

// The hidden methods are for `limiar-network`, and not for users.
impl Scaling {
    /// Divides a centred column by its deviation, and any other by the root mean square of its
    /// values that are not 0, which leaves a rare indicator at 1.
    #[doc(hidden)]
    pub fn fit(features: &Features, weights: Option<&[f64]>) -> Result<Self> {
        let (moments, non_zeros) =
            (|| Moments::of(features, weights), || weight_of_non_zeros(features, weights));
        let (Moments { weight, mean: mut centre, scatter }, non_zeros) =
            if features.stored_count() < THREADED_VALUES {
                (moments(), non_zeros())
            } else {
                rayon::join(moments, non_zeros)
            };
        let mut factors = vec![1.0; centre.len()];
        for (column, (mean, factor)) in centre.iter_mut().zip(&mut factors).enumerate() {
            let variance = scatter[column] / weight;
            // The irrational bound cannot tie with counted data, where rounding would decide.
            let size = if *mean * *mean > FRAC_PI_2 * variance {
                if variance > 0.0 { variance.sqrt() } else { mean.abs() }
            } else {
                let squares = scatter[column] + weight * std::mem::take(mean).powi(2);
                if squares == 0.0 { 0.0 } else { (squares / non_zeros[column]).sqrt() }
            };
            if !size.is_finite() {
                let present = |&row: &usize| weights.is_none_or(|weights| weights[row] > 0.0);
                return Err(check::overflow_among(features, (0..features.len()).filter(present)));
            }
            if size.is_normal() {
                *factor = size.recip();
            }
        }
        Ok(Self { centre, factors })
    }

    /// Reads 0 as −1, and 1 as 1.
    pub(crate) fn bipolar(width: usize) -> Self {
        Self { centre: vec![0.5; width], factors: vec![2.0; width] }
    }

    /// What is subtracted from each column.
    pub fn centre(&self) -> &[f64] {
        &self.centre
    }

    /// What each column is then multiplied by.
    pub fn factors(&self) -> &[f64] {
        &self.factors
    }

    /// Checks a loaded scaling against its model's width.
    #[doc(hidden)]
    pub fn check(&self, width: usize) -> Result<()> {
        let fits = self.centre.len() == width && self.factors.len() == width;
        let invertible = self.factors.iter().all(|factor| factor.is_normal());
        check::intact(fits && invertible, "its scaling does not fit its inputs")
    }

    /// Scales `row`, which holds the columns from `first` on. The arithmetic is in `f64`, so an
    /// offset costs `T` no digits.
    #[inline(always)]
    #[doc(hidden)]
    pub fn write<T: Real>(&self, row: Row, first: usize, out: &mut [T]) {
        if let Some(values) = row.as_dense::<f32>() {
            self.write_dense(values, first, out);
        } else if let Some(values) = row.as_dense::<f64>() {
            self.write_dense(values, first, out);
        } else {
            self.write_dense(&row.to_vec(), first, out);
        }
    }

    #[inline(always)]
    pub(crate) fn write_dense<T: Real, U: Real>(&self, values: &[U], first: usize, out: &mut [T]) {
        let columns = self.centre[first..].iter().zip(&self.factors[first..]);
        for ((out, x), (centre, factor)) in out.iter_mut().zip(values).zip(columns) {
            *out = T::from_f64((x.to_f64() - centre) * factor);
        }
    }

    /// The columns whose centre is not 0.
    #[doc(hidden)]
    pub fn centred_columns(&self) -> Vec<usize> {
        (0..self.centre.len()).filter(|&column| self.centre[column] != 0.0).collect()
    }

    /// Appends the columns of a scaled row, in order, and their values, given the
    /// [`centred_columns`](Self::centred_columns). Those that it leaves out are 0.
    #[doc(hidden)]
    pub fn append(
        &self,
        row: Row,
        centred: &[usize],
        columns: &mut Vec<u32>,
        values: &mut Vec<f64>,
    ) {
        let Some((mut stored_columns, mut stored)) = row.as_sparse() else {
            let (stored_columns, stored): (Vec<_>, Vec<_>) =
                row.non_zeros().map(|(column, x)| (column as u32, x)).unzip();
            return self.append(
                Row::sparse(&stored_columns, &stored, row.width()),
                centred,
                columns,
                values,
            );
        };
        let first = columns.len();
        for &column in centred {
            let mut x = 0.0;
            while stored_columns.first().is_some_and(|&next| next as usize <= column) {
                if stored_columns[0] as usize == column {
                    x = stored[0];
                } else {
                    columns.push(stored_columns[0]);
                    values.push(stored[0]);
                }
                (stored_columns, stored) = (&stored_columns[1..], &stored[1..]);
            }
            columns.push(column as u32);
            values.push(x - self.centre[column]);
        }
        columns.extend_from_slice(stored_columns);
        values.extend_from_slice(stored);
        for (z, &column) in values[first..].iter_mut().zip(&columns[first..]) {
            *z *= self.factors[column as usize];
        }
    }
}

/// For each column, the summed weight of the rows where it is not 0.
fn weight_of_non_zeros(features: &Features, weights: Option<&[f64]>) -> Vec<f64> {
    fn add<T: Real>(totals: &mut [f64], values: &[T], weight: f64) {
        dispatch!(level(), _simd => {
            for (total, &x) in totals.iter_mut().zip(values) {
                *total += if x == T::ZERO { 0.0 } else { weight };
            }
        });
    }
    let share = if features.is_sparse() { features.len().max(1) } else { SHARE_ROWS };
    let count = |first: usize| {
        let mut totals = vec![0.0; features.width()];
        for index in first..features.len().min(first + share) {
            let (row, weight) = (features.row(index), weights.map_or(1.0, |all| all[index]));
            if let Some(values) = row.as_dense::<f32>() {
                add(&mut totals, values, weight);
            } else if let Some(values) = row.as_dense::<f64>() {
                add(&mut totals, values, weight);
            } else if let Some((columns, _)) = row.as_sparse() {
                columns.iter().for_each(|&column| totals[column as usize] += weight);
            }
        }
        totals
    };
    let others = (1..features.len().div_ceil(share).max(1)).into_par_iter();
    let mut totals = count(0);
    for part in others.map(|index| count(index * share)).collect::<Vec<_>>() {
        add_scaled(&mut totals, 1.0, &part);
    }
    totals
}
