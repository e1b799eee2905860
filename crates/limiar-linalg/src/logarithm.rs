//! `ln x` and `ln Σ eˣ` on whole vectors.
//!
//! `x = 2ⁿm` with `√½ ≤ m < √2`, and `ln m = 2(s + s³/3 + s⁵/5 + …)` with `s = (m − 1)/(m + 1)`.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::{PANEL, Real, exp, lanes, level, map_in_place};

/// Replaces each value, which is finite and above 0, with its logarithm.
pub fn take_logarithms(values: &mut [f64]) {
    dispatch!(level(), simd => map_in_place(simd, values, #[inline(always)] |x| ln(simd, x)));
}

/// For each column of `terms`, writes `ln Σ eˣ` to `totals` and turns each `x` into its share,
/// `eˣ / Σ eˣ`. The rows of `terms` are as long as `totals`, a whole number of panels.
///
/// A column with a NaN, or with nothing but −∞, gets a total that is not finite.
pub fn log_sum_exp_columns(terms: &mut [f64], totals: &mut [f64]) {
    dispatch!(level(), simd => log_sum_exp_with(simd, terms, totals));
}

/// Turns each `x` into `eˣ / Σ eˣ`, summed over its row of `len` values.
pub fn softmax_rows(values: &mut [f64], len: usize) {
    dispatch!(level(), simd => {
        for row in values.chunks_exact_mut(len) {
            let largest = row.iter().fold(f64::NEG_INFINITY, |most, &x| if x > most { x } else { most });
            row.iter_mut().for_each(|x| *x -= largest);
        }
        map_in_place(simd, values, #[inline(always)] |x| exp::<f64, _>(simd, x));
        for row in values.chunks_exact_mut(len) {
            let reciprocal = row.iter().sum::<f64>().recip();
            row.iter_mut().for_each(|x| *x *= reciprocal);
        }
    });
}

/// Each step is a pass of its own, since as one chain they would leave the processor waiting.
#[simd]
fn log_sum_exp_with<S: Simd>(simd: S, terms: &mut [f64], totals: &mut [f64]) {
    const RUN: usize = 8 * PANEL;
    let (width, stride) = (lanes::<f64, S>(), totals.len());
    let load = |values: &[f64]| S::f64s::from_slice(simd, values);
    for (index, totals) in totals.chunks_mut(RUN).enumerate() {
        let run = index * RUN..index * RUN + totals.len();
        let (largest, sums) = (totals, &mut [0.0; RUN][..run.len()]);
        largest.fill(f64::NEG_INFINITY);
        for row in terms.chunks_exact(stride) {
            for (most, &x) in largest.iter_mut().zip(&row[run.clone()]) {
                *most = if x > *most { x } else { *most };
            }
        }
        for row in terms.chunks_exact_mut(stride) {
            let columns = largest.chunks_exact(width).zip(sums.chunks_exact_mut(width));
            for (x, (largest, sum)) in row[run.clone()].chunks_exact_mut(width).zip(columns) {
                let power = exp::<f64, S>(simd, load(x) - load(largest));
                power.store_slice(x);
                (load(sum) + power).store_slice(sum);
            }
        }
        for (total, sums) in largest.chunks_exact_mut(width).zip(sums.chunks_exact_mut(width)) {
            let sum = load(sums);
            sum.is_nan().select(sum, load(total) + ln(simd, sum)).store_slice(total);
            sum.recip().store_slice(sums);
        }
        for row in terms.chunks_exact_mut(stride) {
            row[run.clone()].iter_mut().zip(&*sums).for_each(|(x, reciprocal)| *x *= reciprocal);
        }
    }
}

#[inline(always)]
fn ln<S: Simd>(simd: S, x: S::f64s) -> S::f64s {
    const SHIFT: u32 = f64::FRACTION_BITS;
    const ONE: u64 = 1.0f64.to_bits();
    // An integer in the lowest bits of this float adds to its value.
    const SHIFTER: f64 = (1u64 << SHIFT) as f64;

    let biased = (x.to_bits() + (ONE - FRAC_1_SQRT_2.to_bits())) >> SHIFT;
    let n = S::f64s::from_bits(biased + SHIFTER.to_bits()) - (SHIFTER + (ONE >> SHIFT) as f64);
    let m = S::f64s::from_bits(x.to_bits() + ONE - (biased << SHIFT));
    let s = (m - 1.0) / (m + 1.0);
    let mut series = S::f64s::splat(simd, 0.0);
    for k in (0..10).rev() {
        series = series.mul_add(s * s, 2.0 / f64::from(2 * k + 1));
    }
    n.mul_add(LN_2, s * series)
}
