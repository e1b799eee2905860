//! A set of rows, a bit for each.

use fearless_simd::{dispatch, prelude::*};
use limiar_linalg::{lanes, level};

const WORD: usize = u64::BITS as usize;

#[derive(Default)]
pub(super) struct RowSet(Vec<u64>);

impl RowSet {
    /// The rows whose values lie strictly between 0 and `cap`.
    pub(super) fn inside(values: &[f64], cap: f64) -> Self {
        let (whole, rest) = values.as_chunks::<WORD>();
        let mut last = [0.0; WORD];
        last[..rest.len()].copy_from_slice(rest);
        let mut words = vec![0; whole.len() + 1];
        dispatch!(level(), simd => for (word, values) in words.iter_mut().zip(whole.iter().chain([&last])) {
            *word = bits(simd, values, cap);
        });
        Self(words)
    }

    pub(super) fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The rows that are not also in `other`, in order.
    pub(super) fn without(&self, other: &Self) -> Vec<u32> {
        let mut rows = Vec::new();
        for (index, word) in self.0.iter().enumerate() {
            let mut left = word & !other.0.get(index).unwrap_or(&0);
            rows.extend((0..left.count_ones()).map(|_| {
                let row = (index * WORD) as u32 + left.trailing_zeros();
                left &= left - 1;
                row
            }));
        }
        rows
    }

    /// The rows, in order.
    pub(super) fn rows(&self) -> Vec<u32> {
        self.without(&Self::default())
    }
}

#[inline(always)]
fn bits<S: Simd>(simd: S, values: &[f64; WORD], cap: f64) -> u64 {
    let mut word = 0;
    for first in (0..WORD).step_by(lanes::<f64, S>()) {
        let values = S::f64s::from_slice(simd, &values[first..first + lanes::<f64, S>()]);
        word |= (values.simd_gt(0.0) & values.simd_lt(cap)).to_bitmask() << first;
    }
    word
}
