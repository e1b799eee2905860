//! Sparse samples filed by feature, so that a product visits only the features that both sides have.

use fearless_simd::dispatch;

use crate::{Real, level};

/// A feature that one sample in this many has, such as a common word, is quicker to visit in full.
const COMMON: usize = 8;

/// What [`Panels`](crate::Panels) are to dense samples. Its size follows the non-zeros, not the width.
#[derive(Clone, Debug)]
pub struct InvertedIndex<T> {
    /// The entries of feature `f` lie among `starts[b]..starts[b + 1]`, for the bucket `b = f & mask`.
    starts: Vec<usize>,
    mask: usize,
    entries: Vec<Entry<T>>,
    /// The common features in order, each with its value in every sample.
    columns: Vec<(u32, Vec<T>)>,
    /// The entries that make a feature common.
    common_count: usize,
}

#[derive(Clone, Copy, Debug, Default)]
struct Entry<T> {
    feature: u32,
    sample: u32,
    value: T,
}

impl<T: Real> InvertedIndex<T> {
    /// Files each sample's `(feature, value)` pairs. Features are below `width`, and below 2³².
    pub fn new<S>(samples: impl Iterator<Item = S>, width: usize) -> Self
    where
        S: Iterator<Item = (usize, f64)>,
    {
        let (mut listed, mut len) = (Vec::new(), 0);
        for (sample, pairs) in (0..).zip(samples) {
            len += 1;
            let entry =
                |(f, x): (usize, f64)| Entry { feature: f as u32, sample, value: T::from_f64(x) };
            listed.extend(pairs.map(entry));
        }
        let mask = width.min(2 * listed.len()).next_power_of_two() - 1;
        let mut starts = vec![0; mask + 2];
        listed.iter().for_each(|entry| starts[entry.feature as usize & mask] += 1);
        (1..starts.len()).for_each(|bucket| starts[bucket] += starts[bucket - 1]);
        let mut entries = vec![Entry::default(); listed.len()];
        for entry in listed.into_iter().rev() {
            let start = &mut starts[entry.feature as usize & mask];
            *start -= 1;
            entries[*start] = entry;
        }
        let common_count = usize::max(len / COMMON, COMMON);
        let buckets = starts.windows(2).map(|ends| &entries[ends[0]..ends[1]]);
        let mut columns = Vec::new();
        for bucket in buckets.filter(|bucket| bucket.len() >= common_count) {
            let feature = bucket[bucket.len() / 2].feature;
            let mut column = vec![T::ZERO; len];
            for entry in bucket.iter().filter(|entry| entry.feature == feature) {
                column[entry.sample as usize] = entry.value;
            }
            columns.push((feature, column));
        }
        columns.sort_unstable_by_key(|&(feature, _)| feature);
        Self { starts, mask, entries, columns, common_count }
    }

    /// Adds the dot product of `row` with each sample to that sample's place in `products`.
    pub fn add_products(&self, row: impl Iterator<Item = (usize, f64)>, products: &mut [T]) {
        self.add_terms(row, products, |x, z| x * z);
    }

    /// Adds `term(x, z)` to a sample's place in `totals`, for each feature that it shares with `row`.
    pub fn add_terms(
        &self,
        row: impl Iterator<Item = (usize, f64)>,
        totals: &mut [T],
        term: impl Fn(T, T) -> T,
    ) {
        dispatch!(level(), _simd => for (feature, x) in row {
            let (bucket, x) = (feature & self.mask, T::from_f64(x));
            let entries = &self.entries[self.starts[bucket]..self.starts[bucket + 1]];
            if entries.len() >= self.common_count
                && let Ok(at) = self.columns.binary_search_by_key(&feature, |column| column.0 as usize)
            {
                for (total, &z) in totals.iter_mut().zip(&self.columns[at].1) {
                    *total = if z == T::ZERO { *total } else { *total + term(x, z) };
                }
            } else {
                for entry in entries.iter().filter(|entry| entry.feature as usize == feature) {
                    totals[entry.sample as usize] += term(x, entry.value);
                }
            }
        });
    }
}
