//! `eˣ` on whole vectors: `eˣ = 2ⁿ·eʳ`, with `n = round(x / ln 2)` and `eʳ` from its Taylor series.

use std::f64::consts::{LN_2, LOG2_E};

use fearless_simd::prelude::*;

use crate::{Real, Vector, splat};

/// ln 2 in two parts; the first has so few bits that `n` times it is exact.
const LN_2_HIGH: f64 = 355.0 / 512.0;
const LN_2_LOW: f64 = -2.121_944_400_546_905_8e-4;

/// The series of `e^(base·r)` in powers of `r`: `baseᵏ/k!`.
const fn taylor(base: f64) -> [f64; 14] {
    let mut terms = [1.0; 14];
    let mut k = 1;
    while k < terms.len() {
        terms[k] = terms[k - 1] * base / k as f64;
        k += 1;
    }
    terms
}

/// `eˣ` in each lane, to a few roundings.
///
/// Beyond ±80 (`f32`) or ±700 (`f64`) the result is 0 on the left and stops growing on the right,
/// so that it is never subnormal, which is slow, nor infinite.
#[inline(always)]
pub fn exp<T: Real, S: Simd>(simd: S, x: Vector<T, S>) -> Vector<T, S> {
    let underflows = x.simd_lt(splat::<T, S>(simd, -limit::<T>()));
    // In this order a NaN passes through.
    let x = splat::<T, S>(simd, limit::<T>()).min(x);
    let shifted = x.mul_add(splat::<T, S>(simd, LOG2_E), shifter::<T, S>(simd));
    let n = shifted - shifter::<T, S>(simd);
    let r = n.mul_add(splat::<T, S>(simd, -LN_2_HIGH), x);
    let r = n.mul_add(splat::<T, S>(simd, -LN_2_LOW), r);
    let terms = &const { taylor(1.0) }[..if size_of::<T>() == 4 { 8 } else { 14 }];
    underflows.select(splat::<T, S>(simd, 0.0), scaled_series::<T, S>(simd, terms, r, shifted))
}

/// `e^(−rate·x)` in each lane, for `x` from about 0 up, and 0 where [`exp`] would be.
///
/// It works in base 2, which takes fewer steps. The error is a few roundings of 1.
#[inline(always)]
pub fn decay<T: Real, S: Simd>(simd: S, rate: f64, x: Vector<T, S>) -> Vector<T, S> {
    let factor = splat::<T, S>(simd, -rate * LOG2_E);
    let shifted = x.mul_add(factor, shifter::<T, S>(simd));
    let minus_n = shifter::<T, S>(simd) - shifted;
    let underflows = minus_n.simd_gt(splat::<T, S>(simd, limit::<T>() * LOG2_E));
    let terms = &const { taylor(LN_2) }[..if size_of::<T>() == 4 { 7 } else { 14 }];
    let value = scaled_series::<T, S>(simd, terms, x.mul_add(factor, minus_n), shifted);
    underflows.select(splat::<T, S>(simd, 0.0), value)
}

const fn limit<T>() -> f64 {
    if size_of::<T>() == 4 { 80.0 } else { 700.0 }
}

/// Adding this rounds to an integer, and leaves that integer in the lowest bits.
#[inline(always)]
fn shifter<T: Real, S: Simd>(simd: S) -> Vector<T, S> {
    splat::<T, S>(simd, 1.5 * (1u64 << T::FRACTION_BITS) as f64)
}

/// `2ⁿ·Σ termₖrᵏ`, where `shifted` is `n` plus the [`shifter`].
#[inline(always)]
fn scaled_series<T: Real, S: Simd>(
    simd: S,
    terms: &[f64],
    r: Vector<T, S>,
    shifted: Vector<T, S>,
) -> Vector<T, S> {
    let mut series = splat::<T, S>(simd, terms[terms.len() - 1]);
    for &term in terms[..terms.len() - 1].iter().rev() {
        series = series.mul_add(r, splat::<T, S>(simd, term));
    }
    let power = (shifted.to_bits() << T::FRACTION_BITS) + splat::<T, S>(simd, 1.0).to_bits();
    series * Vector::<T, S>::from_bits(power)
}

/// `tanh x = 1 − 2 / (e²ˣ + 1)` in each lane, with an absolute error of a few roundings.
#[inline(always)]
pub fn tanh<T: Real, S: Simd>(simd: S, x: Vector<T, S>) -> Vector<T, S> {
    let one = splat::<T, S>(simd, 1.0);
    one - (one + one) / (exp::<T, S>(simd, x + x) + one)
}
