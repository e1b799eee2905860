//! Picking the few keys that are within a shortlist's limit out of many, a vector at a time.
//!
//! A key is an estimate of a distance, or its square.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use limiar_linalg::{PANEL, level};

use super::shortlist::Shortlist;

/// Panels that are compared with the limit before any of their rows is offered.
const RUN: usize = 32;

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
    let k = shortlist.k();
    let mut hits = [0; RUN];
    for (run, (keys, errors)) in keys.chunks(RUN).zip(errors.chunks(RUN)).enumerate() {
        let first = first + run * RUN * PANEL;
        // Offers are slow. Where many are due, a look ahead finds a limit that few rows meet.
        let mut marked = mark(simd, keys, errors, squared, shortlist.limit(), &mut hits);
        let due: u32 = set_bits(marked).map(|panel| hits[panel].count_ones()).sum();
        if due as usize > 2 * k + 4
            && let Some(upper) = bound_on_kth(simd, keys, errors, squared, k)
        {
            shortlist.tighten(upper);
            marked = mark(simd, keys, errors, squared, shortlist.limit(), &mut hits);
        }
        for panel in set_bits(marked) {
            for lane in set_bits(hits[panel]) {
                let row = (first + panel * PANEL + lane) as u32;
                shortlist.offer(row, estimate(keys[panel][lane], squared), errors[panel][lane]);
            }
        }
    }
}

/// Sets a bit in `hits` for each row whose estimate, less its error, is at most `limit`.
/// Gives a bit for each panel that has any.
#[inline(always)]
fn mark<S: Simd>(
    simd: S,
    keys: &[Lanes],
    errors: &[Lanes],
    squared: bool,
    limit: f32,
    hits: &mut [u32; RUN],
) -> u32 {
    for (hits, (keys, errors)) in hits.iter_mut().zip(keys.iter().zip(errors)) {
        *hits = 0;
        for at in (0..PANEL).step_by(S::f32s::LEN) {
            let reach = load(simd, errors, at) + limit;
            let reach = if squared { reach * reach } else { reach };
            *hits |= (load(simd, keys, at).simd_le(reach).to_bitmask() as u32) << at;
        }
    }
    let mut marked = 0;
    for at in (0..RUN).step_by(S::u32s::LEN) {
        let hits = S::u32s::from_slice(simd, &hits[at..at + S::u32s::LEN]);
        marked |= (hits.simd_ne(0).to_bitmask() as u32) << at;
    }
    marked & (u32::MAX >> (RUN - keys.len()))
}

/// A value that at least `k` upper ends do not pass, if there are rows enough to find one quickly.
#[inline(always)]
fn bound_on_kth<S: Simd>(
    simd: S,
    keys: &[Lanes],
    errors: &[Lanes],
    squared: bool,
    k: usize,
) -> Option<f32> {
    // Each group of panels vouches for a share of the rows, at most one in a lane.
    let groups = k.div_ceil(PANEL / 2);
    if groups > keys.len() {
        return None;
    }
    let mut bound = 0.0;
    for group in 0..groups {
        let panels = group * keys.len() / groups..(group + 1) * keys.len() / groups;
        let uppers = least_uppers(simd, &keys[panels.clone()], &errors[panels], squared);
        bound = kth_smallest(simd, &uppers, k.div_ceil(groups)).max(bound);
    }
    Some(bound)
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
