//! The weighted mean and variance of each column.
//!
//! `mean = Σ wx / Σ w` and `variance = Σ w(x − mean)² / Σ w`. Each block of rows is measured from
//! its heaviest row before it is squared, and blocks are merged in a fixed order, so neither a large
//! offset nor the number of threads changes the result.

use limiar_linalg::{Deviations, Real};
use rayon::prelude::*;

use crate::{Features, Row};

/// Rows in a block. Its heaviest row is within √rows deviations of its mean, which bounds the
/// digits lost in moving the centre from the one to the other.
const BLOCK_ROWS: usize = 2048;
/// Values in one thread's share, unless that is less than a block.
const SHARE_VALUES: usize = 1 << 18;

/// The total weight of some rows, and the mean and spread of each of their columns.
#[derive(Clone, Debug, PartialEq)]
pub struct Moments {
    /// `Σ w`
    pub weight: f64,
    /// `Σ wx / Σ w`; exactly the value, in a constant column.
    pub mean: Vec<f64>,
    /// `Σ w(x − mean)²`; exactly 0, in a constant column.
    pub scatter: Vec<f64>,
}

impl Moments {
    /// The moments of no rows.
    pub fn empty(width: usize) -> Self {
        Self { weight: 0.0, mean: vec![0.0; width], scatter: vec![0.0; width] }
    }

    /// The moments of all the rows.
    pub fn of(features: &Features, weights: Option<&[f64]>) -> Self {
        Self::of_rows(features, weights, &(0..features.len()).collect::<Vec<_>>())
    }

    /// The moments of the given rows. `weights` has an entry for every row of `features`.
    pub fn of_rows(features: &Features, weights: Option<&[f64]>, rows: &[usize]) -> Self {
        let width = features.width();
        let weighted = |row: &usize| weights.is_none_or(|weights| weights[*row] > 0.0);
        if !rows.iter().all(weighted) {
            return Self::of_rows(
                features,
                weights,
                &Vec::from_iter(rows.iter().copied().filter(weighted)),
            );
        } else if features.is_sparse() {
            let row = |&row: &usize| (features.row(row), weights.map_or(1.0, |all| all[row]));
            return Self::of_sparse(rows.iter().map(row), width);
        }
        let of_block = |rows: &[usize]| match features.as_dense::<f32>() {
            Some(values) => Self::of_dense(values, width, weights, rows),
            None => Self::of_dense(&features.to_dense::<f64>(), width, weights, rows),
        };
        let merge = |all: Self, part: Self| all.merged(&part);
        let of_share = |rows: &[usize]| rows.chunks(BLOCK_ROWS).map(of_block).reduce(merge);
        let share_rows = (SHARE_VALUES / width.max(8)).max(BLOCK_ROWS);
        let all = if rows.len() <= share_rows {
            of_share(rows)
        } else {
            let shares: Vec<Self> = rows.par_chunks(share_rows).filter_map(of_share).collect();
            shares.into_iter().reduce(merge)
        };
        all.unwrap_or_else(|| Self::empty(width))
    }

    /// The variance of each column, dividing by the total weight.
    pub fn variance(&self) -> Vec<f64> {
        self.scatter.iter().map(|&s| if s == 0.0 { 0.0 } else { s / self.weight }).collect()
    }

    /// The moments of both sets of rows together.
    #[must_use]
    pub fn merged(mut self, other: &Self) -> Self {
        if self.weight == 0.0 {
            return other.clone();
        } else if other.weight == 0.0 {
            return self;
        }
        let share = other.weight / (self.weight + other.weight);
        let (ours, theirs) =
            (self.mean.iter_mut().zip(&mut self.scatter), other.mean.iter().zip(&other.scatter));
        let factor = self.weight * share;
        for ((mean, scatter), (other_mean, other_scatter)) in ours.zip(theirs) {
            let gap = other_mean - *mean;
            *mean += share * gap;
            *scatter += other_scatter + factor * gap * gap;
        }
        self.weight += other.weight;
        self
    }

    fn of_dense<T: Real>(
        values: &[T],
        width: usize,
        weights: Option<&[f64]>,
        rows: &[usize],
    ) -> Self {
        let (mut weight, mut heaviest) = (rows.len() as f64, (rows[0], 0.0));
        if let Some(weights) = weights {
            weight = 0.0;
            for &row in rows {
                weight += weights[row];
                heaviest = if weights[row] > heaviest.1 { (row, weights[row]) } else { heaviest };
            }
        }
        let mut mean: Vec<f64> =
            values[heaviest.0 * width..][..width].iter().map(|x| x.to_f64()).collect();
        let [sums, mut scatter] = Deviations { values, rows, weights, centre: &mean }.sums();
        for ((mean, scatter), sum) in mean.iter_mut().zip(&mut scatter).zip(sums) {
            let shift = sum / weight;
            *mean += shift;
            // Squares that overflowed stay infinite.
            if *scatter < f64::INFINITY {
                *scatter = (*scatter - shift * sum).max(0.0);
            }
        }
        Self { weight, mean, scatter }
    }

    /// Updates each column with its stored values one at a time, and then with all its zeros.
    fn of_sparse<'a>(rows: impl Iterator<Item = (Row<'a>, f64)>, width: usize) -> Self {
        let Self { mut weight, mut mean, mut scatter } = Self::empty(width);
        let mut seen = vec![0.0; width];
        let mut add = |column: usize, x: f64, before: f64, weight: f64| {
            let (gap, share) = (x - mean[column], weight / (before + weight));
            mean[column] += share * gap;
            scatter[column] += before * share * gap * gap;
        };
        for (row, row_weight) in rows {
            weight += row_weight;
            let (columns, values) = row.as_sparse().unwrap_or_default();
            for (column, &x) in columns.iter().map(|&column| column as usize).zip(values) {
                add(column, x, seen[column], row_weight);
                seen[column] += row_weight;
            }
        }
        for (column, &seen) in seen.iter().enumerate() {
            if 0.0 < seen && seen < weight {
                add(column, 0.0, seen, weight - seen);
            }
        }
        Self { weight, mean, scatter }
    }
}
