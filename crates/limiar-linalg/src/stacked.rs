//! One row against several weight vectors that lie one after another, as in online learning,
//! where the next row must wait for this one's changes.

use std::array;

use fearless_simd::prelude::*;

use crate::lanes;

/// Stacked vectors, the row, and the list of their products are padded to a multiple of this.
pub const STACK: usize = 8;

/// `out[i]` gets the dot product of `row` with the i-th vector of `stack`, to the same bits
/// wherever that vector lies. The padding of `out` is overwritten.
#[inline(always)]
pub fn stacked_products<S: Simd>(
    simd: S,
    stack: &[[f64; STACK]],
    row: &[[f64; STACK]],
    out: &mut [[f64; STACK]],
) {
    // Not `chunks`, whose division would take as long as a short row's products.
    let mut rest = stack;
    for out in out {
        let group;
        (group, rest) = rest.split_at(rest.len().min(STACK * row.len()));
        if group.is_empty() {
            break;
        } else if group.len() == row.len() {
            group_products::<S, 1>(simd, group, row, out);
        } else {
            group_products::<S, STACK>(simd, group, row, out);
        }
    }
}

#[inline(always)]
fn group_products<S: Simd, const COUNT: usize>(
    simd: S,
    group: &[[f64; STACK]],
    row: &[[f64; STACK]],
    out: &mut [f64; STACK],
) {
    let (width, len) = (lanes::<f64, S>(), row.len());
    // The last vector stands in for any that are missing.
    let vectors: [_; COUNT] = array::from_fn(|i| &group[(i * len).min(group.len() - len)..][..len]);
    let mut totals = [S::f64s::splat(simd, 0.0); COUNT];
    for k in 0..len {
        for lane in (0..STACK).step_by(width) {
            let x = S::f64s::from_slice(simd, &row[k][lane..lane + width]);
            for i in 0..COUNT {
                let weights = S::f64s::from_slice(simd, &vectors[i][k][lane..lane + width]);
                totals[i] = weights.mul_add(x, totals[i]);
            }
        }
    }
    // Adding neighbouring lanes of pairs of totals leaves each total's sum in a lane of its own.
    for round in 1..=width.ilog2() {
        for i in 0..(COUNT >> round).max(1) {
            let (even, odd) = totals[2 * i].deinterleave(totals[(2 * i + 1).min(COUNT - 1)]);
            totals[i] = even + odd;
        }
    }
    for (total, out) in totals.iter().zip(out.chunks_exact_mut(width)) {
        total.store_slice(out);
    }
}

/// The dot product of one vector with `row`.
#[inline(always)]
pub fn padded_dot<S: Simd>(simd: S, vector: &[[f64; STACK]], row: &[[f64; STACK]]) -> f64 {
    let width = lanes::<f64, S>();
    let mut totals = [S::f64s::splat(simd, 0.0); 2];
    for (weights, x) in vector.iter().zip(row) {
        for (weights, x) in weights.chunks_exact(width).zip(x.chunks_exact(width)) {
            let (weights, x) = (S::f64s::from_slice(simd, weights), S::f64s::from_slice(simd, x));
            totals = [totals[1], weights.mul_add(x, totals[0])];
        }
    }
    (totals[0] + totals[1]).reduce_sum()
}

/// `vector += scale·row`
#[inline(always)]
pub fn add_to_stacked<S: Simd>(
    simd: S,
    vector: &mut [[f64; STACK]],
    scale: f64,
    row: &[[f64; STACK]],
) {
    let width = lanes::<f64, S>();
    for (sums, x) in vector.iter_mut().zip(row) {
        for (sums, x) in sums.chunks_exact_mut(width).zip(x.chunks_exact(width)) {
            (S::f64s::from_slice(simd, sums) + S::f64s::from_slice(simd, x) * scale)
                .store_slice(sums);
        }
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;

    #[test]
    fn products_match_plain_sums_on_every_level() {
        let value = |i: usize| (i * i % 11) as f64 - 5.0;
        let row: Vec<f64> = (3..27).map(value).collect();
        for (name, level) in crate::levels() {
            for count in [1, 2, 8, 9, 19] {
                let stack: Vec<f64> = (0..count * row.len()).map(value).collect();
                let mut out = [[0.0; STACK]; 3];
                let (vectors, x) = (stack.as_chunks().0, row.as_chunks().0);
                dispatch!(level, simd => stacked_products(simd, vectors, x, &mut out));
                for (vector, found) in stack.chunks(row.len()).zip(out.as_flattened()) {
                    let expected: f64 = vector.iter().zip(&row).map(|(w, x)| w * x).sum();
                    assert_eq!(*found, expected, "{count} vectors on {name}");
                    assert_eq!(
                        dispatch!(level, simd => padded_dot(simd, vector.as_chunks().0, x)),
                        expected
                    );
                }
            }
        }
    }
}
