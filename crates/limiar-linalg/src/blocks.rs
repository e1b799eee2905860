//! Matrices cut into squares of 32 by 32, for products whose operands change at every step.
//!
//! Three blocks fit the first-level cache, and each can be either operand as it lies, so nothing
//! is repacked. Every sum runs over its terms in order, whichever thread has the block.

use std::ops::{Deref, DerefMut};

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::panels::transpose;
use crate::{Aligned, PANEL, Real, Vector, lanes, level};

/// A square of a matrix, row by row.
pub type Block<T> = [[T; PANEL]; PANEL];

/// A list of blocks that starts on a cache line.
#[derive(Clone, Debug)]
pub struct Blocks<T: Real>(Aligned<T>);

impl<T: Real> Blocks<T> {
    /// `count` blocks of zeros.
    pub fn zeros(count: usize) -> Self {
        Self(Aligned::zeros(count * PANEL * PANEL))
    }
}

impl<T: Real> Deref for Blocks<T> {
    type Target = [Block<T>];

    #[inline]
    fn deref(&self) -> &[Block<T>] {
        self.0.as_chunks().0.as_chunks().0
    }
}

impl<T: Real> DerefMut for Blocks<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Block<T>] {
        self.0.as_chunks_mut().0.as_chunks_mut().0
    }
}

/// The part of a product of blocks that matters. Sums beyond it may change too.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// The rows of the result.
    pub rows: usize,
    /// The terms in each sum.
    pub depth: usize,
    /// The columns of the result.
    pub columns: usize,
}

/// `sums += a·b`
pub fn add_product<T: Real>(sums: &mut Block<T>, a: &Block<T>, b: &Block<T>, extent: Extent) {
    dispatch!(level(), simd => multiply::<_, T, false>(simd, sums, a, b, extent));
}

/// `sums += aᵀ·b`
pub fn add_transposed_product<T: Real>(
    sums: &mut Block<T>,
    a: &Block<T>,
    b: &Block<T>,
    extent: Extent,
) {
    dispatch!(level(), simd => multiply::<_, T, true>(simd, sums, a, b, extent));
}

/// `out = blockᵀ`
pub fn transpose_block<T: Real>(block: &Block<T>, out: &mut Block<T>) {
    let rows = block.each_ref().map(|row| row.as_slice());
    dispatch!(level(), simd => transpose(simd, &rows, out));
}

#[simd]
fn multiply<S: Simd, T: Real, const TRANSPOSED: bool>(
    simd: S,
    sums: &mut Block<T>,
    a: &Block<T>,
    b: &Block<T>,
    extent: Extent,
) {
    // Only AVX-512 has both the registers for 16 sums and the need of them.
    if lanes::<f32, S>() == 16 {
        tiles::<S, T, TRANSPOSED, 8>(simd, sums, a, b, extent);
    } else {
        tiles::<S, T, TRANSPOSED, 4>(simd, sums, a, b, extent);
    }
}

#[inline(always)]
fn tiles<S: Simd, T: Real, const TRANSPOSED: bool, const ROWS: usize>(
    simd: S,
    sums: &mut Block<T>,
    a: &Block<T>,
    b: &Block<T>,
    extent: Extent,
) {
    let width = lanes::<T, S>();
    let load =
        |row: &[T; PANEL], lane: usize| Vector::<T, S>::from_slice(simd, &row[lane..][..width]);
    for tile in 0..extent.rows.min(PANEL).div_ceil(ROWS) {
        let first = (tile * ROWS).min(PANEL - ROWS);
        for pair in 0..extent.columns.min(PANEL).div_ceil(2 * width) {
            let lane = (pair * 2 * width).min(PANEL - 2 * width);
            let mut totals = [[Vector::<T, S>::splat(simd, T::ZERO); 2]; ROWS];
            for row in 0..ROWS {
                totals[row] =
                    [load(&sums[first + row], lane), load(&sums[first + row], lane + width)];
            }
            for k in 0..extent.depth.min(PANEL) {
                let (low, high) = (load(&b[k], lane), load(&b[k], lane + width));
                for row in 0..ROWS {
                    let x = if TRANSPOSED { a[k][first + row] } else { a[first + row][k] };
                    totals[row] = [low.mul_add(x, totals[row][0]), high.mul_add(x, totals[row][1])];
                }
            }
            for row in 0..ROWS {
                totals[row][0].store_slice(&mut sums[first + row][lane..][..width]);
                totals[row][1].store_slice(&mut sums[first + row][lane + width..][..width]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::array;

    use super::*;
    use crate::{levels, with_level};

    fn check<T: Real>(extent: Extent) {
        let value = |seed: usize, i: usize, j: usize| ((seed * i + j * j + i) % 13) as f64 - 6.0;
        let block = |seed| array::from_fn(|i| array::from_fn(|j| T::from_f64(value(seed, i, j))));
        let (mut plain, mut flipped, mut a_flipped) = (block(1), block(1), block(0));
        add_product(&mut plain, &block(2), &block(3), extent);
        transpose_block(&block(2), &mut a_flipped);
        add_transposed_product(&mut flipped, &a_flipped, &block(3), extent);
        for (i, j) in (0..extent.rows).flat_map(|i| (0..extent.columns).map(move |j| (i, j))) {
            let terms = (0..extent.depth).map(|k| value(2, i, k) * value(3, k, j));
            let expected = T::from_f64(value(1, i, j) + terms.sum::<f64>());
            assert_eq!((plain[i][j], flipped[i][j]), (expected, expected), "{extent:?}");
        }
    }

    #[test]
    fn products_match_plain_sums_on_every_level() {
        for (_, level) in levels() {
            for [rows, depth, columns] in [[1, 1, 1], [9, 5, 17], [32, 32, 32]] {
                let extent = Extent { rows, depth, columns };
                with_level(level, || (check::<f32>(extent), check::<f64>(extent)));
            }
        }
    }
}
