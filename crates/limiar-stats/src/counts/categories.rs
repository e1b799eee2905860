//! The values that each feature takes, and how often each class takes them.

use std::ops::Range;

use limiar_core::{Batch, Error, Result, check, store};
use serde::{Deserialize, Serialize};

use super::{Counts, for_each_stored};
use crate::Statistics;
use crate::estimator::{check_alike, check_table};
use crate::parallel::in_halves;

/// Rows in one thread's share: few enough for keeping their values sorted to cost little.
const SHARE_ROWS: usize = 4096;

/// Every feature's distinct values, in ascending order. Each value's place among all is its slot.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Categories {
    /// The first slot of each feature, and then the number of slots.
    #[serde(with = "store::indices")]
    starts: Vec<usize>,
    #[serde(with = "store::numbers")]
    values: Vec<f64>,
}

impl Categories {
    /// The categories in the rows that have weight.
    fn of(batch: &Batch) -> Self {
        let piece = |range: Range<usize>| {
            let mut columns = vec![Vec::new(); batch.width()];
            let mut stored = vec![0; batch.width()];
            let rows: Vec<usize> = range.filter(|&row| batch.weight(row) > 0.0).collect();
            for row in rows.iter().map(|&row| batch.features().row(row)) {
                for_each_stored(row, |column, x| insert(&mut columns[column], x));
                let sparse = row.as_sparse().map_or(&[][..], |(columns, _)| columns);
                sparse.iter().for_each(|&column| stored[column as usize] += 1);
            }
            if batch.features().is_sparse() {
                let gappy =
                    columns.iter_mut().zip(stored).filter(|&(_, stored)| stored < rows.len());
                gappy.for_each(|(values, _)| insert(values, 0.0));
            }
            Self::from_columns(columns.into_iter())
        };
        let share = SHARE_ROWS.max(batch.width());
        in_halves(0..batch.len(), share, &piece, &|first, second| first.union(&second))
    }

    fn from_columns(columns: impl Iterator<Item = Vec<f64>>) -> Self {
        let mut all = Self { starts: vec![0], values: Vec::new() };
        for values in columns {
            all.values.extend(values);
            all.starts.push(all.values.len());
        }
        all
    }

    fn union(&self, other: &Self) -> Self {
        Self::from_columns((0..self.width()).map(|column| {
            let mut values = [self.of_column(column), other.of_column(column)].concat();
            values.sort_by(f64::total_cmp);
            values.dedup();
            values
        }))
    }

    pub(super) fn width(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of slots.
    pub(super) fn len(&self) -> usize {
        self.values.len()
    }

    #[inline]
    pub(super) fn span(&self, column: usize) -> Range<usize> {
        self.starts[column]..self.starts[column + 1]
    }

    #[inline]
    pub(super) fn of_column(&self, column: usize) -> &[f64] {
        &self.values[self.span(column)]
    }

    /// The slot of a value, or one past the last if it is no category.
    #[inline]
    pub(super) fn slot(&self, column: usize, x: f64) -> usize {
        find(self.of_column(column), x).map_or(self.len(), |at| self.starts[column] + at)
    }

    fn is_intact(&self) -> bool {
        let ascending = |column| self.of_column(column).is_sorted_by(|a, b| a < b);
        matches!(self.starts[..], [0, .., end] if end == self.len())
            && self.starts.is_sorted_by(|a, b| a < b)
            && (0..self.width()).all(ascending)
    }
}

/// Where `x` is among sorted `values`, or where it belongs.
#[inline]
fn find(values: &[f64], x: f64) -> Result<usize, usize> {
    // Codes are mostly consecutive whole numbers, which need no search.
    let guess = values.first().map_or(0, |first| (x - first) as i32 as usize);
    if values.get(guess) == Some(&x) {
        return Ok(guess);
    }
    let place = values.partition_point(|&value| value < x);
    if values.get(place) == Some(&x) { Ok(place) } else { Err(place) }
}

#[inline]
fn insert(values: &mut Vec<f64>, x: f64) {
    if let Err(place) = find(values, x) {
        values.insert(place, x);
    }
}

/// The categories of each feature, and the weight of each in each class.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Saved")]
pub struct CategoryCounts {
    pub(super) categories: Categories,
    pub(super) counts: Counts,
}

impl CategoryCounts {
    pub(super) fn of(batch: &Batch) -> Result<Self> {
        check_table(batch.class_count(), batch.width())?;
        let categories = Categories::of(batch);
        // Rows without weight have no categories, but counts cannot be empty.
        let len = categories.len().max(1);
        let mut counts = Counts::of(batch, len, &|group| {
            let mut sums = vec![0.0; len];
            for &row in &group.rows {
                let (weight, row) = (group.weight(row), batch.features().row(row));
                for_each_stored(row, |column, x| sums[categories.slot(column, x)] += weight);
            }
            Ok(sums)
        })?;
        if batch.features().is_sparse() {
            for (sums, weight) in counts.sums.iter_mut().zip(&counts.weights) {
                for column in 0..batch.width() {
                    let zero = categories.slot(column, 0.0);
                    if zero < categories.len() {
                        sums[zero] =
                            (weight - sums[categories.span(column)].iter().sum::<f64>()).max(0.0);
                    }
                }
            }
        }
        Ok(Self { categories, counts })
    }

    /// The same counts, in the slots of `all`, which holds these categories and others.
    fn spread_over(&self, all: &Categories) -> Counts {
        let of_column =
            |column| self.categories.of_column(column).iter().map(move |&x| all.slot(column, x));
        let slots: Vec<usize> = (0..all.width()).flat_map(of_column).collect();
        let spread = |sums: &[f64]| {
            let mut spread = vec![0.0; all.len().max(1)];
            slots.iter().zip(sums).for_each(|(&slot, &sum)| spread[slot] = sum);
            spread
        };
        Counts {
            weights: self.counts.weights.clone(),
            sums: self.counts.classes().map(spread).collect(),
        }
    }

    fn shape(&self) -> (usize, usize) {
        (self.counts.weights.len(), self.categories.width())
    }
}

impl Statistics for CategoryCounts {
    fn class_weights(&self) -> Vec<f64> {
        self.counts.class_weights()
    }

    fn merged(self, other: &Self) -> Result<Self> {
        check_alike(self.shape(), other.shape())?;
        let categories = self.categories.union(&other.categories);
        check_table(self.shape().0, categories.len().max(1))?;
        let counts = self.spread_over(&categories).merged(&other.spread_over(&categories))?;
        Ok(Self { categories, counts })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    categories: Categories,
    counts: Counts,
}

impl TryFrom<Saved> for CategoryCounts {
    type Error = Error;

    fn try_from(Saved { categories, counts }: Saved) -> Result<Self> {
        let whole = categories.is_intact() && counts.shape().1 == categories.len();
        check::intact(whole, "its categories are out of order, or do not match its counts")?;
        Ok(Self { categories, counts })
    }
}
