//! The weighted mean and variance of each column.
//!
//! `mean = Σ wx / Σ w` and `variance = Σ w(x − mean)² / Σ w`. Each block of rows is centred before
//! it is squared, and blocks are merged in a fixed order, so neither a large offset nor the number
//! of threads changes the result.

use limiar_linalg::{Real, add_deviations, add_squared_deviations};
use rayon::prelude::*;

use crate::{Features, Row};

/// Values in a block, which is read twice and so should stay in cache.
const BLOCK_VALUES: usize = 1 << 16;
/// Blocks in one thread's share.
const SHARE_BLOCKS: usize = 4;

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
        let weighted = |rows: &[usize]| -> Vec<(Row, f64)> {
            let rows = rows.iter().map(|&i| (features.row(i), weights.map_or(1.0, |all| all[i])));
            rows.filter(|&(_, weight)| weight > 0.0).collect()
        };
        if features.is_sparse() {
            return Self::of_sparse(&weighted(rows), width);
        }
        let of_block = |rows: &[usize]| match features.as_dense::<f32>() {
            Some(_) => Self::of_dense::<f32>(&weighted(rows), width),
            None => Self::of_dense::<f64>(&weighted(rows), width),
        };
        let merge = |all: Self, part: Self| all.merged(&part);
        let block_rows = (BLOCK_VALUES / width).max(32);
        let of_share =
            |rows: &[usize]| rows.chunks(block_rows).map(of_block).fold(Self::empty(width), merge);
        if rows.len() <= SHARE_BLOCKS * block_rows {
            return of_share(rows);
        }
        let shares: Vec<Self> = rows.par_chunks(SHARE_BLOCKS * block_rows).map(of_share).collect();
        shares.into_iter().fold(Self::empty(width), merge)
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
        for (column, (mean, scatter)) in self.mean.iter_mut().zip(&mut self.scatter).enumerate() {
            let gap = other.mean[column] - *mean;
            *mean += share * gap;
            *scatter += other.scatter[column] + self.weight * share * gap * gap;
        }
        self.weight += other.weight;
        self
    }

    fn of_dense<T: Real>(rows: &[(Row, f64)], width: usize) -> Self {
        let mut moments = Self::empty(width);
        let Some((first, _)) = rows.first() else { return moments };
        let origin = first.to_vec();
        let rows: Vec<(&[T], f64)> =
            rows.iter().filter_map(|&(row, weight)| Some((row.as_dense()?, weight))).collect();
        moments.weight = rows.iter().map(|(_, weight)| weight).sum();
        add_deviations(&mut moments.mean, &rows, &origin);
        for (mean, origin) in moments.mean.iter_mut().zip(origin) {
            *mean = origin + *mean / moments.weight;
        }
        add_squared_deviations(&mut moments.scatter, &rows, &moments.mean);
        moments
    }

    /// Updates each column with its stored values one at a time, and then with all its zeros.
    fn of_sparse(rows: &[(Row, f64)], width: usize) -> Self {
        let Self { mut weight, mut mean, mut scatter } = Self::empty(width);
        let mut seen = vec![0.0; width];
        let mut add = |column: usize, x: f64, before: f64, weight: f64| {
            let (gap, share) = (x - mean[column], weight / (before + weight));
            mean[column] += share * gap;
            scatter[column] += before * share * gap * gap;
        };
        for &(row, row_weight) in rows {
            weight += row_weight;
            for (column, x) in row.non_zeros() {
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
