//! Picking the few keys that are within a shortlist's limit out of many, a vector at a time.
//!
//! A key is an estimate of a distance, or its square.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use limiar_linalg::{PANEL, level};

use super::shortlist::Shortlist;

/// One number for each row of a panel.
pub(super) type Lanes = [f32; PANEL];

/// Offers the rows from `first` on that could be near. Keys are in whole panels, padded with NaN.
pub(super) fn sift(
    keys: &[f32],
    errors: &[f32],
    squared: bool,
    first: usize,
    shortlist: &mut Shortlist,
) {
    let (keys, errors) = (keys.as_chunks().0, errors.as_chunks().0);
    dispatch!(level(), simd => sift_with(simd, keys, errors, squared, first, shortlist));
}

#[simd]
fn sift_with<S: Simd>(
    simd: S,
    keys: &[Lanes],
    errors: &[Lanes],
    squared: bool,
    first: usize,
    shortlist: &mut Shortlist,
) {
    // Offers are slow. Where many are likely, a look ahead finds a limit that few rows meet.
    let patience = 2 * shortlist.k() as u32;
    let mut offers = if first == 0 { patience } else { 0 };
    let mut looked_ahead = shortlist.k() > PANEL;
    for (panel, (lanes, lane_errors)) in keys.iter().zip(errors).enumerate() {
        let mut hits = within(simd, lanes, lane_errors, squared, shortlist.limit());
        if hits == 0 {
            continue;
        }
        offers += hits.count_ones();
        if offers > patience && !looked_ahead {
            let uppers = least_uppers(simd, &keys[panel..], &errors[panel..], squared);
            shortlist.tighten(kth_smallest(simd, &uppers, shortlist.k()));
            hits = within(simd, lanes, lane_errors, squared, shortlist.limit());
            looked_ahead = true;
        }
        for lane in set_bits(hits) {
            let row = (first + panel * PANEL + lane) as u32;
            shortlist.offer(row, estimate(lanes[lane], squared), lane_errors[lane]);
        }
    }
}

/// A bit for each lane whose estimate, less its error, is at most `limit`.
#[inline(always)]
fn within<S: Simd>(simd: S, keys: &Lanes, errors: &Lanes, squared: bool, limit: f32) -> u32 {
    let mut hits = 0;
    for at in (0..PANEL).step_by(S::f32s::LEN) {
        let reach = load(simd, errors, at) + limit;
        let reach = if squared { reach * reach } else { reach };
        hits |= (load(simd, keys, at).simd_le(reach).to_bitmask() as u32) << at;
    }
    hits
}

/// For each lane, the upper end of the row that has the least key in that lane.
#[inline(always)]
fn least_uppers<S: Simd>(simd: S, keys: &[Lanes], errors: &[Lanes], squared: bool) -> Lanes {
    let width = S::f32s::LEN;
    let mut uppers = [0.0; PANEL];
    for start in (0..PANEL).step_by(2 * width) {
        let mut least = [[S::f32s::splat(simd, f32::INFINITY); 2]; 2];
        for (keys, errors) in keys.iter().zip(errors) {
            for (half, [key, error]) in least.iter_mut().enumerate() {
                let other = load(simd, keys, start + half * width);
                let smaller = other.simd_lt(*key);
                *key = smaller.select(other, *key);
                *error = smaller.select(load(simd, errors, start + half * width), *error);
            }
        }
        for (half, [key, error]) in least.into_iter().enumerate() {
            let estimate = if squared { key.max(0.0).sqrt() } else { key };
            (estimate + error).store_slice(&mut uppers[start + half * width..][..width]);
        }
    }
    uppers
}

/// The `k`-th smallest value, which is the largest that has fewer than `k` below it.
#[inline(always)]
pub(super) fn kth_smallest<S: Simd>(simd: S, values: &Lanes, k: usize) -> f32 {
    let (zero, one) = (S::i32s::splat(simd, 0), S::i32s::splat(simd, 1));
    let mut kth = S::f32s::splat(simd, 0.0);
    for at in (0..PANEL).step_by(S::f32s::LEN) {
        let vector = load(simd, values, at);
        let mut below = zero;
        for &value in values {
            below += vector.simd_gt(value).select(one, zero);
        }
        kth = below.simd_lt(k as i32).select(kth.max(vector), kth);
    }
    kth.reduce_max()
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, lanes: &Lanes, at: usize) -> S::f32s {
    S::f32s::from_slice(simd, &lanes[at..at + S::f32s::LEN])
}

#[inline(always)]
pub(super) fn estimate(key: f32, squared: bool) -> f32 {
    if squared { key.max(0.0).sqrt() } else { key }
}

#[inline(always)]
pub(super) fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize % PANEL);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
