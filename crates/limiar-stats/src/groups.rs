//! The rows of each class or component.

use std::ops::Range;

use limiar_core::{Batch, Features};
use limiar_linalg::{Deviations, Real, prefetch};

use crate::parallel::in_halves;

/// The rows of one class or component, all of which have weight.
pub(crate) struct Group<'a> {
    pub(crate) rows: Vec<usize>,
    /// A weight for every row, in the group or not.
    pub(crate) weights: Option<&'a [f64]>,
}

impl<'a> Group<'a> {
    /// A group for each class, among some of the batch's rows.
    pub(crate) fn classes(batch: &'a Batch, range: Range<usize>) -> Vec<Self> {
        let (labels, weights) = (&batch.labels()[range.clone()], batch.weights());
        let group = |count| Self { rows: Vec::with_capacity(count), weights };
        let mut groups: Vec<Self> =
            batch.class_sizes(range.clone()).into_iter().map(group).collect();
        for (row, &class) in range.zip(labels).filter(|&(row, _)| batch.weight(row) > 0.0) {
            groups[class].rows.push(row);
        }
        groups
    }

    #[inline]
    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// The rows, measured from `centre`, if they are stored densely as `T`.
    pub(crate) fn deviations<'b, T: Real>(
        &'b self,
        features: &'b Features,
        centre: &'b [f64],
    ) -> Option<Deviations<'b, T>> {
        Some(Deviations {
            values: features.as_dense()?,
            rows: &self.rows,
            weights: self.weights,
            centre,
        })
    }

    /// `Σ w·term(x)` for each column of sparse rows, over the values that they store.
    pub(crate) fn sparse_sums(
        &self,
        features: &Features,
        mut term: impl FnMut(f64) -> f64,
    ) -> Vec<f64> {
        let stored: Vec<_> =
            self.rows.iter().filter_map(|&row| features.row(row).as_sparse()).collect();
        let mut sums = vec![0.0; features.width()];
        for (at, (&row, &(columns, values))) in self.rows.iter().zip(&stored).enumerate() {
            // A group's rows lie far apart, so the next is asked for ahead of time.
            if let Some((columns, values)) = stored.get(at + 2) {
                prefetch(columns);
                prefetch(values);
            }
            let weight = self.weight(row);
            for (&column, &x) in columns.iter().zip(values) {
                sums[column as usize] += weight * term(x);
            }
        }
        sums
    }

    pub(crate) fn total_weight(&self) -> f64 {
        let sum = |weights: &[f64]| self.rows.iter().fold(0.0, |sum, &row| sum + weights[row]);
        self.weights.map_or(self.rows.len() as f64, sum)
    }
}

/// Merges what `summarise` makes of the classes in each share of the rows. A share is a run of at
/// most `rows_per_class` for each class, so it stays in cache while its classes are picked out.
pub(crate) fn by_shares<T: Send>(
    batch: &Batch,
    rows_per_class: usize,
    summarise: &(dyn Fn(&[Group]) -> T + Sync),
    merge: &(dyn Fn(T, T) -> T + Sync),
) -> T {
    let share = |range| summarise(&Group::classes(batch, range));
    in_halves(0..batch.len(), rows_per_class.saturating_mul(batch.class_count()), &share, merge)
}
