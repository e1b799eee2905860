//! Sparse samples filed by feature, so that a product visits only the features that both sides have.

use crate::Real;

/// What [`Panels`](crate::Panels) are to dense samples. Its size follows the non-zeros, not the width.
#[derive(Clone, Debug)]
pub struct InvertedIndex<T> {
    /// The entries of feature `f` lie among `starts[b]..starts[b + 1]`, for the bucket `b = f & mask`.
    starts: Vec<usize>,
    mask: usize,
    entries: Vec<Entry<T>>,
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
        let mut listed = Vec::new();
        for (sample, pairs) in (0..).zip(samples) {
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
        Self { starts, mask, entries }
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
        for (feature, x) in row {
            let (bucket, x) = (feature & self.mask, T::from_f64(x));
            for entry in &self.entries[self.starts[bucket]..self.starts[bucket + 1]] {
                if entry.feature as usize == feature {
                    totals[entry.sample as usize] += term(x, entry.value);
                }
            }
        }
    }
}
