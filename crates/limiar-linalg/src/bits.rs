//! Samples of bits, and the number of places in which they differ.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::words::{CombineWords, WordPanels};
use crate::{Real, level};

/// Samples of bits, packed for the tile.
#[derive(Clone, Debug)]
pub struct BitPanels(WordPanels);

impl BitPanels {
    /// `len` samples of `depth` bits, all clear.
    pub fn zeros(len: usize, depth: usize) -> Self {
        Self(WordPanels::zeros(len, depth.div_ceil(32)))
    }

    /// Replaces one sample.
    pub fn set(&mut self, sample: usize, words: &[u32]) {
        self.0.set(sample, words.iter().copied());
    }

    /// Counts the bits in which each of up to [`TILE_ROWS`](crate::TILE_ROWS) rows differs from each
    /// sample. `out` has room for a full tile of rows, each padded to whole panels.
    pub fn count_differences(&self, rows: &[Vec<u32>], out: &mut [f32]) {
        dispatch!(level(), simd => count_with(simd, &self.0, rows, out));
    }
}

#[simd]
fn count_with<S: Simd>(simd: S, panels: &WordPanels, rows: &[Vec<u32>], out: &mut [f32]) {
    panels.combine::<S, DifferingBits, _>(
        simd,
        rows.len(),
        |r| &rows[r],
        |_| (),
        #[inline(always)]
        |_, _, counts| counts.cast_signed().to_float(),
        out,
    );
}

struct DifferingBits;

impl CombineWords for DifferingBits {
    #[inline(always)]
    fn step<S: Simd>(_: S, total: S::u32s, row: S::u32s, samples: S::u32s) -> S::u32s {
        total + (row ^ samples).count_ones()
    }
}

/// Sets a bit for each value that is not its entry in `clear`. Gives the number of values that are
/// not their entry in `set` either.
pub fn pack_bits<T: Real>(values: &[T], clear: &[f64], set: &[f64], words: &mut [u32]) -> usize {
    dispatch!(level(), simd => pack_with(simd, values, clear, set, words))
}

#[simd]
fn pack_with<S: Simd, T: Real>(
    simd: S,
    values: &[T],
    clear: &[f64],
    set: &[f64],
    words: &mut [u32],
) -> usize {
    let width = S::f64s::LEN;
    let whole = values.len() / width * width;
    let mut neither = 0;
    words.fill(0);
    for at in (0..whole).step_by(width) {
        let values = &values[at..at + width];
        let x = S::f64s::from_fn(simd, |lane| values[lane].to_f64());
        let bits = x.simd_ne(S::f64s::from_slice(simd, &clear[at..at + width]));
        let strange = bits & x.simd_ne(S::f64s::from_slice(simd, &set[at..at + width]));
        words[at / 32] |= (bits.to_bitmask() as u32) << (at % 32);
        neither += strange.to_bitmask().count_ones() as usize;
    }
    for at in whole..values.len() {
        let x = values[at].to_f64();
        words[at / 32] |= u32::from(x != clear[at]) << (at % 32);
        neither += usize::from(x != clear[at] && x != set[at]);
    }
    neither
}
