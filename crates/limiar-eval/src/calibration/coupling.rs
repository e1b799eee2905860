//! Pairwise coupling, by the second method of Wu, Lin and Weng.
//!
//! Given `rᵢⱼ = P(i | i or j)`, find the `p` that sums to 1 and minimises
//! `Σ (rⱼᵢ·pᵢ − rᵢⱼ·pⱼ)² = pᵀQp`, where `Qᵢᵢ = Σⱼ rⱼᵢ²` and `Qᵢⱼ = −rⱼᵢ·rᵢⱼ`.
//!
//! At the minimum `Qp` is a multiple of `1`, so `p` is a multiple of the solution of
//! `(Q + 11ᵀ)x = 1`. That matrix is positive definite, and is solved exactly, as `LDLᵀ`. Each lane
//! of a vector holds the system of another row.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use limiar_core::multiclass::{pair_count, pairs};
use limiar_linalg::{Vector, lanes, level};

/// Writes a multiple of each row's `p`. `seconds` has, for each row and each pair of classes, the
/// probability of the pair's second class.
pub(super) fn couple(class_count: usize, seconds: &[f64], out: &mut [f64]) {
    if class_count == 2 {
        out.as_chunks_mut().0.iter_mut().zip(seconds).for_each(|(out, &p)| *out = [1.0 - p, p]);
    } else {
        dispatch!(level(), simd => couple_with(simd, class_count, seconds, out));
    }
}

#[simd]
fn couple_with<S: Simd>(simd: S, k: usize, seconds: &[f64], out: &mut [f64]) {
    let (width, per_row) = (lanes::<f64, S>(), pair_count(k));
    let one = Vector::<f64, S>::splat(simd, 1.0);
    let mut lower = vec![one; row_start(k)];
    let mut x = vec![one; k];
    for (seconds, out) in seconds.chunks(width * per_row).zip(out.chunks_mut(width * k)) {
        (0..k).for_each(|i| lower[row_start(i) + i] = one);
        for (pair, (i, j)) in pairs(k).enumerate() {
            let mut r_ji = one;
            for lane in 0..width {
                r_ji[lane] = seconds.get(lane * per_row + pair).copied().unwrap_or(0.5);
            }
            let r_ij = one - r_ji;
            lower[row_start(i) + i] += r_ji * r_ji;
            lower[row_start(j) + j] += r_ij * r_ij;
            lower[row_start(j) + i] = one - r_ji * r_ij;
        }
        solve_for_ones(simd, &mut lower, &mut x);
        for (lane, out) in out.chunks_exact_mut(k).enumerate() {
            // The exact solution is positive; rounding may lose the very smallest parts.
            out.iter_mut().zip(&x).for_each(|(p, x)| *p = x[lane].max(f64::EPSILON));
        }
    }
}

/// Solves `Ax = 1`, given the lower triangle of `A`, which becomes `L` with `1/D` on its diagonal.
#[inline(always)]
fn solve_for_ones<S: Simd>(simd: S, lower: &mut [Vector<f64, S>], x: &mut [Vector<f64, S>]) {
    let one = Vector::<f64, S>::splat(simd, 1.0);
    for i in 0..x.len() {
        let (above, row) = lower[..row_start(i + 1)].split_at_mut(row_start(i));
        for j in 0..i {
            row[j] = minus_dot::<S>(row[j], &row[..j], &above[row_start(j)..]);
        }
        let mut pivot = row[i];
        for j in 0..i {
            let scaled = row[j] * above[row_start(j) + j];
            pivot -= scaled * row[j];
            row[j] = scaled;
        }
        row[i] = one / pivot;
        x[i] = minus_dot::<S>(one, &row[..i], x);
    }
    for (i, x) in x.iter_mut().enumerate() {
        *x *= lower[row_start(i) + i];
    }
    for i in (0..x.len()).rev() {
        let known = x[i];
        for (x, &l) in x[..i].iter_mut().zip(&lower[row_start(i)..]) {
            *x -= l * known;
        }
    }
}

/// `from − Σ aᵢbᵢ`, over the length of `a`.
#[inline(always)]
fn minus_dot<S: Simd>(
    mut from: Vector<f64, S>,
    a: &[Vector<f64, S>],
    b: &[Vector<f64, S>],
) -> Vector<f64, S> {
    for (&a, &b) in a.iter().zip(b) {
        from -= a * b;
    }
    from
}

fn row_start(row: usize) -> usize {
    row * (row + 1) / 2
}
