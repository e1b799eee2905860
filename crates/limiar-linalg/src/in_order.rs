//! Sums with the bits of a plain `f64` loop, several rows at a time.
//!
//! One such sum cannot be spread over lanes, since each addition waits for the one before. But each
//! lane can hold the sum of a different row.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::real::MAX_F64_LANES;
use crate::{Combine, Real, lanes, level};

/// `Σ zᵢ²`
#[derive(Clone, Copy, Debug)]
pub struct SecondSquared;

impl Combine for SecondSquared {
    #[inline(always)]
    fn step<S: Simd, V: SimdFloat<S>>(total: V, _: V, z: V) -> V {
        z.mul_add(z, total)
    }
}

/// Combines `x` with each `chosen` row, rounding each feature's term and joining the terms in order.
///
/// The rows lie one after another in `rows`, each as long as `x`.
pub fn combine_in_order<T: Real, C: Combine>(
    x: &[f64],
    rows: &[T],
    chosen: &[u32],
    out: &mut [f64],
) {
    dispatch!(level(), simd => combine_with::<_, T, C>(simd, x, rows, chosen, out));
}

#[simd]
fn combine_with<S: Simd, T: Real, C: Combine>(
    simd: S,
    x: &[f64],
    rows: &[T],
    chosen: &[u32],
    out: &mut [f64],
) {
    let width = lanes::<f64, S>();
    let zero = S::f64s::splat(simd, 0.0);
    let whole = x.len() / width * width;
    for (chosen, out) in chosen.chunks(width).zip(out.chunks_mut(width)) {
        let mut group = [&rows[..0]; MAX_F64_LANES];
        for (lane, row) in group[..width].iter_mut().enumerate() {
            *row = &rows[chosen[lane.min(chosen.len() - 1)] as usize * x.len()..][..x.len()];
        }
        let mut totals = zero;
        for start in (0..whole).step_by(width) {
            let x = S::f64s::from_slice(simd, &x[start..start + width]);
            let mut terms = [zero; MAX_F64_LANES];
            for lane in 0..width {
                let z = &group[lane][start..start + width];
                terms[lane] = C::step(zero, x, S::f64s::from_fn(simd, |k| z[k].to_f64()));
            }
            for _ in 0..width.ilog2() {
                let before = terms;
                for i in 0..width / 2 {
                    (terms[2 * i], terms[2 * i + 1]) = before[i].interleave(before[i + width / 2]);
                }
            }
            for &terms in &terms[..width] {
                totals = C::join_lanes(totals, terms);
            }
        }
        for (k, &x) in x.iter().enumerate().skip(whole) {
            let z = S::f64s::from_fn(simd, |lane| group[lane][k].to_f64());
            totals = C::join_lanes(totals, C::step(zero, S::f64s::splat(simd, x), z));
        }
        out.copy_from_slice(&totals.as_slice()[..out.len()]);
    }
}
