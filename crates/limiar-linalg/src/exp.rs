//! `eˣ` on whole vectors: `eˣ = 2ⁿ·eʳ`, with `n = round(x / ln 2)` and `eʳ` from its Taylor series.

use std::f64::consts::LOG2_E;

use fearless_simd::prelude::*;

use crate::{Real, Vector, splat};

/// ln 2 in two parts; the first has so few bits that `n` times it is exact.
const LN_2_HIGH: f64 = 355.0 / 512.0;
const LN_2_LOW: f64 = -2.121_944_400_546_905_8e-4;

/// `1/k!`
const TAYLOR: [f64; 14] = {
    let mut terms = [1.0; 14];
    let mut k = 1;
    while k < terms.len() {
        terms[k] = terms[k - 1] / k as f64;
        k += 1;
    }
    terms
};

/// `eˣ` in each lane, to a few roundings.
///
/// Beyond ±80 (`f32`) or ±700 (`f64`) the result is 0 on the left and stops growing on the right,
/// so that it is never subnormal, which is slow, nor infinite.
#[inline(always)]
pub fn exp<T: Real, S: Simd>(simd: S, x: Vector<T, S>) -> Vector<T, S> {
    let (limit, degree) = if size_of::<T>() == 4 { (80.0, 7) } else { (700.0, 13) };
    let underflows = x.simd_lt(splat::<T, S>(simd, -limit));
    // In this order a NaN passes through.
    let x = splat::<T, S>(simd, limit).min(x);

    // Adding this rounds to an integer, and leaves that integer in the lowest bits.
    let shifter = splat::<T, S>(simd, 1.5 * (1u64 << T::FRACTION_BITS) as f64);
    let shifted = x.mul_add(splat::<T, S>(simd, LOG2_E), shifter);
    let n = shifted - shifter;
    let r = n.mul_add(splat::<T, S>(simd, -LN_2_HIGH), x);
    let r = n.mul_add(splat::<T, S>(simd, -LN_2_LOW), r);

    // The even and odd terms are two short chains, which the processor overlaps.
    let square = r * r;
    let [mut even, mut odd] =
        [splat::<T, S>(simd, TAYLOR[degree - 1]), splat::<T, S>(simd, TAYLOR[degree])];
    for terms in TAYLOR[..degree - 1].rchunks_exact(2) {
        even = even.mul_add(square, splat::<T, S>(simd, terms[0]));
        odd = odd.mul_add(square, splat::<T, S>(simd, terms[1]));
    }
    let series = odd.mul_add(r, even);
    let power = (shifted.to_bits() << T::FRACTION_BITS) + splat::<T, S>(simd, 1.0).to_bits();
    underflows.select(splat::<T, S>(simd, 0.0), series * Vector::<T, S>::from_bits(power))
}

/// `tanh x = 1 − 2 / (e²ˣ + 1)` in each lane, with an absolute error of a few roundings.
#[inline(always)]
pub fn tanh<T: Real, S: Simd>(simd: S, x: Vector<T, S>) -> Vector<T, S> {
    let one = splat::<T, S>(simd, 1.0);
    one - (one + one) / (exp::<T, S>(simd, x + x) + one)
}
