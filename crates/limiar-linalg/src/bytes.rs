//! Samples rounded to one byte a feature, which processors multiply up to four times as fast.
//!
//! A row `x` becomes `x̂ = step·code`, and keeps the length of `x − x̂`. By the triangle inequality
//! `‖x − z‖` is within the two rows' errors of `‖x̂ − ẑ‖ = √(‖x̂‖² + ‖ẑ‖² − 2x̂·ẑ)`.

use std::array;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::words::{CombineWords, WordPanels};
use crate::{Aligned, PANEL, TILE_ROWS, level};

/// Samples are stored with this added, since the instructions multiply unsigned by signed bytes.
const BIAS: i32 = 128;
/// The `f32` sum `‖x̂‖² + ‖ẑ‖² − 2x̂·ẑ` is off by at most ten roundings of `‖x̂‖² + ‖ẑ‖²`, which moves
/// its root by less than this share of `‖x̂‖ + ‖ẑ‖`.
const CANCELLATION: f32 = 8e-4;

/// One row in bytes.
#[derive(Clone, Debug, Default)]
pub struct ByteRow {
    codes: Vec<u32>,
    step: f32,
    code_sum: i32,
    squared_norm: f32,
    error: f32,
}

impl ByteRow {
    /// The most features whose products add up within 32 bits.
    pub const MAX_DEPTH: usize = 1 << 16;

    /// Rounds a row that will be streamed past [`BytePanels`], on the present instruction set.
    pub fn new(values: &[f32]) -> Self {
        let mut row = Self::default();
        dispatch!(level(), simd => round(simd, values, largest_code(simd), &mut row));
        row
    }

    /// The most by which this row's rounding changes a distance, underflow aside.
    pub fn error(&self) -> f32 {
        self.error
    }
}

/// Samples in bytes, packed for the tile.
#[derive(Clone, Debug)]
pub struct BytePanels {
    codes: WordPanels,
    steps: Aligned<f32>,
    squared_norms: Aligned<f32>,
    latest: ByteRow,
}

impl BytePanels {
    /// `len` samples of `depth` features, all zero.
    pub fn zeros(len: usize, depth: usize) -> Self {
        let zeros = || Aligned::zeros(len.next_multiple_of(PANEL));
        let codes = WordPanels::zeros(len, depth.div_ceil(4));
        Self { codes, steps: zeros(), squared_norms: zeros(), latest: ByteRow::default() }
    }

    /// Replaces one sample, and gives its [`error`](ByteRow::error).
    pub fn set(&mut self, sample: usize, values: &[f32]) -> f32 {
        let row = &mut self.latest;
        dispatch!(level(), simd => round(simd, values, 127.0, row));
        let bias = u32::from_ne_bytes([BIAS as u8; 4]);
        self.codes.set(sample, row.codes.iter().map(|word| word ^ bias));
        (self.steps[sample], self.squared_norms[sample]) = (row.step, row.squared_norm);
        row.error
    }

    /// Writes `‖x̂ − ẑ‖²`, which may round to just below 0, for up to [`TILE_ROWS`] rows against each
    /// sample. `out` has room for a full tile of rows, each padded to whole panels.
    pub fn squared_distances(&self, rows: &[ByteRow], out: &mut [f32]) {
        dispatch!(level(), simd => squared_distances_with(simd, self, rows, out));
    }
}

#[simd]
fn squared_distances_with<S: Simd>(
    simd: S,
    panels: &BytePanels,
    rows: &[ByteRow],
    out: &mut [f32],
) {
    let width = S::f32s::LEN;
    let (steps, squared_norms) = (&*panels.steps, &*panels.squared_norms);
    let terms: [_; TILE_ROWS] = array::from_fn(|r| {
        let row = &rows[r.min(rows.len() - 1)];
        (BIAS * row.code_sum, -2.0 * row.step, row.squared_norm)
    });
    panels.codes.combine::<S, ByteProducts, _>(
        simd,
        rows.len(),
        |r| &rows[r].codes,
        #[inline(always)]
        |at| {
            let steps = S::f32s::from_slice(simd, &steps[at..at + width]);
            (steps, S::f32s::from_slice(simd, &squared_norms[at..at + width]))
        },
        #[inline(always)]
        |r, (steps, norms), totals| {
            let (bias, factor, squared_norm) = terms[r];
            let products: S::f32s = (totals.cast_signed() - bias).to_float();
            products.mul_add(steps * factor, norms + squared_norm)
        },
        out,
    );
}

#[simd]
fn round<S: Simd>(simd: S, values: &[f32], largest_code: f32, row: &mut ByteRow) {
    /// Adding this rounds to an integer, and leaves that integer in the lowest bits.
    const SHIFTER: f32 = 1.5 * (1 << 23) as f32;
    let largest = f32::from_bits(values.iter().fold(0, |most, x| x.abs().to_bits().max(most)));
    let step = (largest / largest_code).max(f32::MIN_POSITIVE.sqrt());
    let per_step = step.recip();

    row.codes.resize(values.len().div_ceil(4), 0);
    let codes: &mut [i8] = bytemuck::cast_slice_mut(&mut row.codes);
    let (mut sum, mut squares) = (0, 0);
    for (slot, x) in codes.iter_mut().zip(values) {
        let code = (x * per_step + SHIFTER).to_bits() as i32 - SHIFTER.to_bits() as i32;
        *slot = code as i8;
        (sum, squares) = (sum + code, squares + code * code);
    }

    let vectors = values.chunks_exact(S::f32s::LEN);
    let lost = |x: &f32| (x - (x * per_step + SHIFTER - SHIFTER) * step).powi(2);
    let rest: f32 = vectors.remainder().iter().map(lost).sum();
    let mut losses = S::f32s::splat(simd, 0.0);
    for x in vectors {
        let x = S::f32s::from_slice(simd, x);
        let lost = x - (x * per_step + SHIFTER - SHIFTER) * step;
        losses = lost.mul_add(lost, losses);
    }
    (row.step, row.code_sum) = (step, sum);
    row.squared_norm = step * step * squares as f32;
    // The extra thousandth covers the rounding of the sum of the losses.
    row.error =
        1.001 * (losses.reduce_sum() + rest).sqrt() + CANCELLATION * row.squared_norm.sqrt();
}

/// AVX2 adds pairs of products in 16 bits, which leaves one of the factors only seven.
#[inline(always)]
fn largest_code<S: Simd>(simd: S) -> f32 {
    match simd.level() {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        fearless_simd::Level::Avx2(_) => 64.0,
        _ => 127.0,
    }
}

/// Adds the four products of a row's signed bytes with a sample's unsigned ones.
struct ByteProducts;

impl CombineWords for ByteProducts {
    #[inline(always)]
    fn step<S: Simd>(simd: S, total: S::u32s, row: S::u32s, samples: S::u32s) -> S::u32s {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if let Some(total) = x86::add_products(simd, [total, row, samples]) {
            return total;
        }
        let _ = simd;
        let (row, samples): (S::i16s, S::u16s) = (row.bitcast(), samples.bitcast());
        let even = ((row << 8) >> 8).pairwise_dot_product((samples & 0xff).cast_signed());
        let odd = (row >> 8).pairwise_dot_product((samples >> 8).cast_signed());
        total + (even + odd).cast_unsigned()
    }
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod x86 {
    #[cfg(target_arch = "x86")]
    use std::arch::x86::*;
    #[cfg(target_arch = "x86_64")]
    use std::arch::x86_64::*;

    use fearless_simd::{Level, kernel, prelude::*, u32x8, u32x16};

    /// The step in the instructions made for it, if there are any.
    #[inline(always)]
    pub(super) fn add_products<S: Simd>(simd: S, operands: [S::u32s; 3]) -> Option<S::u32s> {
        let [total, row, samples] = &operands;
        match simd.level() {
            Level::Avx512(token) => {
                let raw = |vector: &S::u32s| u32x16::from_slice(token, vector.as_slice()).into();
                let total = with_avx512(token, raw(total), raw(row), raw(samples));
                Some(S::u32s::from_slice(simd, u32x16::simd_from(token, total).as_slice()))
            }
            Level::Avx2(token) => {
                let raw = |vector: &S::u32s| u32x8::from_slice(token, vector.as_slice()).into();
                let total = with_avx2(token, raw(total), raw(row), raw(samples));
                Some(S::u32s::from_slice(simd, u32x8::simd_from(token, total).as_slice()))
            }
            _ => None,
        }
    }

    kernel!(
        #[inline(always)]
        fn with_avx512(token: Avx512, total: __m512i, row: __m512i, samples: __m512i) -> __m512i {
            _mm512_dpbusd_epi32(total, samples, row)
        }
    );

    kernel!(
        #[inline(always)]
        fn with_avx2(token: Avx2, total: __m256i, row: __m256i, samples: __m256i) -> __m256i {
            let pairs = _mm256_maddubs_epi16(samples, row);
            _mm256_add_epi32(total, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
        }
    );
}
