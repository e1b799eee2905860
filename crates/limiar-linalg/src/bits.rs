//! Samples of bits, and the number of places in which they differ.

use fearless_simd::{dispatch, prelude::*, u8x16};
use fearless_simd_macros::simd;

use crate::words::{CombineWords, WordPanels};
use crate::{Real, level};

/// The most words, of up to four bits a byte, whose counts add up within a byte.
const MAX_SPREAD_WORDS: usize = 63;
const LOW_HALVES: u32 = 0x0f0f_0f0f;

/// Samples of bits, packed for the tile.
#[derive(Clone, Debug)]
pub struct BitPanels {
    words: WordPanels,
    /// Whether a byte holds only four bits. Where vectors cannot count bits, they can still look
    /// up the count of four.
    is_spread: bool,
}

impl BitPanels {
    /// `len` samples of `depth` bits, all clear.
    pub fn zeros(len: usize, depth: usize) -> Self {
        let words = depth.div_ceil(32);
        let is_spread = prefers_look_up() && 2 * words <= MAX_SPREAD_WORDS;
        Self { words: WordPanels::zeros(len, if is_spread { 2 * words } else { words }), is_spread }
    }

    /// Replaces one sample.
    pub fn set(&mut self, sample: usize, words: &[u32]) {
        if self.is_spread {
            self.words.set(sample, words.iter().flat_map(spread));
        } else {
            self.words.set(sample, words.iter().copied());
        }
    }

    /// Counts the bits in which each of up to [`TILE_ROWS`](crate::TILE_ROWS) rows differs from each
    /// sample. `out` has room for a full tile of rows, each padded to whole panels.
    pub fn count_differences(&self, rows: &[Vec<u32>], out: &mut [f32]) {
        if self.is_spread {
            let rows: Vec<_> =
                rows.iter().map(|row| row.iter().flat_map(spread).collect()).collect();
            dispatch!(level(), simd => look_up_with(simd, &self.words, &rows, out));
        } else {
            dispatch!(level(), simd => count_with(simd, &self.words, rows, out));
        }
    }
}

fn prefers_look_up() -> bool {
    match level() {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        fearless_simd::Level::Avx2(_) | fearless_simd::Level::Sse4_2(_) => true,
        _ => false,
    }
}

fn spread(word: &u32) -> [u32; 2] {
    [word & LOW_HALVES, word >> 4 & LOW_HALVES]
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

#[simd]
fn look_up_with<S: Simd>(simd: S, panels: &WordPanels, rows: &[Vec<u32>], out: &mut [f32]) {
    panels.combine::<S, DifferingHalves, _>(
        simd,
        rows.len(),
        |r| &rows[r],
        |_| (),
        #[inline(always)]
        |_, _, counts| {
            let counts = counts.to_bytes().pairwise_widening_add().pairwise_widening_add();
            counts.cast_signed().to_float()
        },
        out,
    );
}

/// Keeps a count in each byte.
struct DifferingHalves;

impl CombineWords for DifferingHalves {
    #[inline(always)]
    fn step<S: Simd>(simd: S, total: S::u32s, row: S::u32s, samples: S::u32s) -> S::u32s {
        let counts = u8x16::from_fn(simd, |half| half.count_ones() as u8);
        let counts =
            S::u8s::block_splat(counts).swizzle_dyn_within_blocks((row ^ samples).to_bytes());
        total + S::u32s::from_bytes(counts)
    }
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
