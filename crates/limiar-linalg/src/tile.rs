//! The tile: a few rows against two vectors of packed samples, with every sum in a register.
//!
//! Each sum runs over the features in order, in a lane of its own. So a pair of samples gives the
//! same bits wherever it falls in a tile, and whichever of the two was packed.

use fearless_simd::prelude::*;

use crate::{PANEL, Real, Vector, lanes};

/// Rows in a full tile: its 12 sums and 3 operands fit the 16 registers of AVX2.
pub const TILE_ROWS: usize = 6;

/// The results for `ROWS` rows against two vectors of samples.
pub type Tile<T, S, const ROWS: usize> = [[Vector<T, S>; 2]; ROWS];

/// How the features of two samples are folded into one number, starting from 0.
pub trait Combine {
    /// Folds one more feature into `total`. Two zeros must leave it unchanged.
    fn step<S: Simd, V: SimdFloat<S>>(total: V, x: V, z: V) -> V;

    /// Joins the totals over two separate sets of features.
    #[inline(always)]
    fn join<T: Real>(first: T, second: T) -> T {
        first + second
    }

    /// [`join`](Self::join), in each lane.
    #[inline(always)]
    fn join_lanes<S: Simd, V: SimdFloat<S>>(first: V, second: V) -> V {
        first + second
    }
}

/// `Σ xᵢzᵢ`
#[derive(Clone, Copy, Debug)]
pub struct Dot;

impl Combine for Dot {
    #[inline(always)]
    fn step<S: Simd, V: SimdFloat<S>>(total: V, x: V, z: V) -> V {
        x.mul_add(z, total)
    }
}

/// `Σ (xᵢ − zᵢ)²`, which unlike `‖x‖² + ‖z‖² − 2x·z` does not cancel far from the origin.
#[derive(Clone, Copy, Debug)]
pub struct SquaredDifference;

impl Combine for SquaredDifference {
    #[inline(always)]
    fn step<S: Simd, V: SimdFloat<S>>(total: V, x: V, z: V) -> V {
        let difference = x - z;
        difference.mul_add(difference, total)
    }
}

/// `Σ |xᵢ − zᵢ|`
#[derive(Clone, Copy, Debug)]
pub struct AbsoluteDifference;

impl Combine for AbsoluteDifference {
    #[inline(always)]
    fn step<S: Simd, V: SimdFloat<S>>(total: V, x: V, z: V) -> V {
        total + (x - z).abs()
    }
}

/// `max |xᵢ − zᵢ|`
#[derive(Clone, Copy, Debug)]
pub struct LargestDifference;

impl Combine for LargestDifference {
    #[inline(always)]
    fn step<S: Simd, V: SimdFloat<S>>(total: V, x: V, z: V) -> V {
        total.max((x - z).abs())
    }

    #[inline(always)]
    fn join<T: Real>(first: T, second: T) -> T {
        if second > first { second } else { first }
    }

    #[inline(always)]
    fn join_lanes<S: Simd, V: SimdFloat<S>>(first: V, second: V) -> V {
        first.max(second)
    }
}

/// `Σ [xᵢ ≠ zᵢ]`
#[derive(Clone, Copy, Debug)]
pub struct Mismatches;

impl Combine for Mismatches {
    #[inline(always)]
    fn step<S: Simd, V: SimdFloat<S>>(total: V, x: V, z: V) -> V {
        x.simd_eq(z).select(total, total + V::Element::from(1u8))
    }
}

/// Combines `ROWS` rows with the two vectors of samples that start at `lane` of `panel`.
///
/// `feature(k)` gives the k-th feature of each row, so the rows may lie in any layout.
#[inline(always)]
pub fn tile<T: Real, S: Simd, C: Combine, const ROWS: usize>(
    simd: S,
    feature: impl Fn(usize) -> [T; ROWS],
    panel: &[[T; PANEL]],
    lane: usize,
) -> Tile<T, S, ROWS> {
    let width = lanes::<T, S>();
    assert!(lane <= PANEL - 2 * width);
    let mut totals = [[Vector::<T, S>::splat(simd, T::ZERO); 2]; ROWS];
    #[expect(clippy::needless_range_loop, reason = "one counter lets the rows' bounds checks go")]
    for k in 0..panel.len() {
        let low = Vector::<T, S>::from_slice(simd, &panel[k][lane..lane + width]);
        let high = Vector::<T, S>::from_slice(simd, &panel[k][lane + width..lane + 2 * width]);
        let values = feature(k);
        for row in 0..ROWS {
            let x = Vector::<T, S>::splat(simd, values[row]);
            totals[row] = [C::step(totals[row][0], x, low), C::step(totals[row][1], x, high)];
        }
    }
    totals
}
