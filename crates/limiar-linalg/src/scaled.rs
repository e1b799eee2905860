//! `Σⱼ (sⱼ(xⱼ − cⱼ))²` from rows to a few centres `c`, each with scales `s` of its own.
//!
//! The lanes hold centres, so rows need no packing, and one row costs no more than its share.
//! Everything is first measured from the first centre, so a large offset costs no digits.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::deviations::load_over;
use crate::{Aligned, Real, lanes, level, prefetch};

/// Centres packed side by side: one vector of the widest instruction set.
const GROUP: usize = 8;
/// Rows whose sums are in registers at once.
const ROWS: usize = 8;
/// Features of those rows that are widened at a time, which stay in the first-level cache.
const SPAN: usize = 128;

/// Where the result for a row and a centre goes: at `row·self.row + centre·self.centre`.
#[derive(Clone, Copy, Debug)]
pub struct Strides {
    /// The step from one row to the next.
    pub row: usize,
    /// The step from one centre to the next.
    pub centre: usize,
}

/// Centres, each with a scale for every feature.
#[derive(Clone, Debug)]
pub struct ScaledCentres {
    /// For each group and feature, each centre's `s` and then its `−s(c − origin)`.
    values: Aligned<f64>,
    /// Padded to whole vectors.
    origin: Vec<f64>,
    len: usize,
    depth: usize,
}

impl ScaledCentres {
    /// Packs `(centre, scales)` pairs, of `depth` features each.
    pub fn new(centres: &[(&[f64], &[f64])], depth: usize) -> Self {
        let mut origin = centres.first().map_or(Vec::new(), |first| first.0.to_vec());
        origin.resize(depth.next_multiple_of(GROUP), 0.0);
        let mut values = Aligned::zeros(centres.len().next_multiple_of(GROUP) * 2 * depth);
        let groups = values.as_chunks_mut::<{ 2 * GROUP }>().0.chunks_exact_mut(depth);
        for (features, centres) in groups.zip(centres.chunks(GROUP)) {
            for (k, feature) in features.iter_mut().enumerate() {
                for (lane, (centre, scales)) in (0..GROUP).zip(centres) {
                    feature[lane] = scales[k];
                    feature[GROUP + lane] = scales[k] * (origin[k] - centre[k]);
                }
            }
        }
        Self { values, origin, len: centres.len(), depth }
    }

    /// Writes the squared distance from each row, of those that lie one after another in `rows`,
    /// to each centre.
    pub fn write_distances<T: Real>(&self, rows: &[T], out: &mut [f64], strides: Strides) {
        let count = rows.len() / self.depth;
        let (runs, rest) = rows.split_at(count / ROWS * ROWS * self.depth);
        if !runs.is_empty() {
            dispatch!(level(), simd => write_runs::<_, T, ROWS>(simd, self, rows, out, strides));
        }
        if !rest.is_empty() {
            let out = &mut out[count / ROWS * ROWS * strides.row..];
            dispatch!(level(), simd => write_runs::<_, T, 1>(simd, self, rest, out, strides));
        }
    }
}

/// Takes `COUNT` rows at a time, and leaves any that are over.
#[simd]
fn write_runs<S: Simd, T: Real, const COUNT: usize>(
    simd: S,
    centres: &ScaledCentres,
    rows: &[T],
    out: &mut [f64],
    strides: Strides,
) {
    let (width, depth) = (lanes::<f64, S>(), centres.depth);
    let mut widened = [[0.0; SPAN]; COUNT];
    for run in 0..rows.len() / (COUNT * depth) {
        let (rows, out) = (&rows[run * COUNT * depth..], &mut out[run * COUNT * strides.row..]);
        // The next rows are asked for a little at a time, so that waiting overlaps working.
        let next = &rows[COUNT * depth..rows.len().min(2 * COUNT * depth)];
        let mut next = bytemuck::cast_slice::<T, u8>(next).chunks(COUNT * size_of::<T>() * GROUP);
        for first in (0..centres.len).step_by(width) {
            let features = centres.values.as_chunks::<{ 2 * GROUP }>().0;
            let features = &features[first / GROUP * depth..][..depth];
            let lane = first % GROUP / width * width;
            let mut sums = [S::f64s::splat(simd, 0.0); COUNT];
            for (span, features) in features.chunks(SPAN).enumerate() {
                if first == 0 || depth > SPAN {
                    widen(simd, centres, rows, span * SPAN, &mut widened);
                }
                for (k, feature) in (0..SPAN).zip(features) {
                    if depth > SPAN && k % GROUP == 0 {
                        prefetch(next.next().unwrap_or_default());
                    }
                    let scale = S::f64s::from_slice(simd, &feature[lane..lane + width]);
                    let shift = S::f64s::from_slice(simd, &feature[GROUP + lane..][..width]);
                    for row in 0..COUNT {
                        let gap = scale.mul_add(widened[row][k], shift);
                        sums[row] = gap.mul_add(gap, sums[row]);
                    }
                }
            }
            let mut lanes = [[0.0; GROUP]; COUNT];
            for row in 0..COUNT {
                sums[row].store_slice(&mut lanes[row][..width]);
            }
            for lane in 0..width.min(centres.len - first) {
                let out = &mut out[(first + lane) * strides.centre..];
                for row in 0..COUNT {
                    out[row * strides.row] = lanes[row][lane];
                }
            }
        }
    }
}

/// `x − origin` for the span of features from `start`, in the first `COUNT` rows.
#[inline(always)]
fn widen<S: Simd, T: Real, const COUNT: usize>(
    simd: S,
    centres: &ScaledCentres,
    rows: &[T],
    start: usize,
    widened: &mut [[f64; SPAN]; COUNT],
) {
    let (width, depth) = (lanes::<f64, S>(), centres.depth);
    for part in 0..(depth - start).min(SPAN).div_ceil(width) {
        let k = part * width % SPAN;
        let origin = S::f64s::from_slice(simd, &centres.origin[start + k..][..width]);
        for (row, widened) in widened.iter_mut().enumerate() {
            let x = load_over(simd, rows, row * depth + start + k);
            (x - origin).store_slice(&mut widened[k..k + width]);
        }
    }
}
