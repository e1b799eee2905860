//! `Σⱼ (sⱼ(xⱼ − cⱼ))²` from rows to a few centres `c`, each with scales `s` of its own.
//!
//! The lanes hold centres, so rows need no packing, and one row costs no more than its share.

use std::array;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::{Aligned, Real, lanes, level};

/// Centres packed side by side: one vector of the widest instruction set.
const GROUP: usize = 8;
/// Rows whose sums are in registers at once.
const ROWS: usize = 8;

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
    /// For each group and feature, the centres' values and then their scales.
    values: Aligned<f64>,
    len: usize,
    depth: usize,
}

impl ScaledCentres {
    /// Packs `(centre, scales)` pairs, of `depth` features each.
    pub fn new(centres: &[(&[f64], &[f64])], depth: usize) -> Self {
        let mut values = Aligned::zeros(centres.len().next_multiple_of(GROUP) * 2 * depth);
        let groups = values.as_chunks_mut::<{ 2 * GROUP }>().0.chunks_exact_mut(depth);
        for (features, centres) in groups.zip(centres.chunks(GROUP)) {
            for (lane, &(centre, scales)) in centres.iter().enumerate() {
                for (feature, (&c, &s)) in features.iter_mut().zip(centre.iter().zip(scales)) {
                    (feature[lane], feature[GROUP + lane]) = (c, s);
                }
            }
        }
        Self { values, len: centres.len(), depth }
    }

    /// Writes the squared distance from each row, of those that lie one after another in `rows`,
    /// to each centre.
    pub fn write_distances<T: Real>(&self, rows: &[T], out: &mut [f64], strides: Strides) {
        let mut widened = vec![0.0; rows.len().min(ROWS * self.depth)];
        dispatch!(level(), simd => {
            for (index, rows) in rows.chunks(ROWS * self.depth).enumerate() {
                let widened = &mut widened[..rows.len()];
                widened.iter_mut().zip(rows).for_each(|(wide, x)| *wide = x.to_f64());
                write_run(simd, self, widened, &mut out[index * ROWS * strides.row..], strides);
            }
        });
    }
}

#[simd]
fn write_run<S: Simd>(
    simd: S,
    centres: &ScaledCentres,
    rows: &[f64],
    out: &mut [f64],
    strides: Strides,
) {
    if rows.len() == ROWS * centres.depth {
        return write_rows::<S, ROWS>(simd, centres, rows, out, strides);
    }
    for (index, row) in rows.chunks_exact(centres.depth).enumerate() {
        write_rows::<S, 1>(simd, centres, row, &mut out[index * strides.row..], strides);
    }
}

#[inline(always)]
fn write_rows<S: Simd, const COUNT: usize>(
    simd: S,
    centres: &ScaledCentres,
    rows: &[f64],
    out: &mut [f64],
    strides: Strides,
) {
    let (width, depth) = (lanes::<f64, S>(), centres.depth);
    let rows: [&[f64]; COUNT] = array::from_fn(|row| &rows[row * depth..][..depth]);
    for first in (0..centres.len).step_by(width) {
        let features =
            &centres.values.as_chunks::<{ 2 * GROUP }>().0[first / GROUP * depth..][..depth];
        let lane = first % GROUP / width * width;
        let mut sums = [S::f64s::splat(simd, 0.0); COUNT];
        for k in 0..depth {
            let centre = S::f64s::from_slice(simd, &features[k][lane..lane + width]);
            let scale = S::f64s::from_slice(simd, &features[k][GROUP + lane..][..width]);
            for row in 0..COUNT {
                let gap = (centre - rows[row][k]) * scale;
                sums[row] = gap.mul_add(gap, sums[row]);
            }
        }
        for lane in 0..width.min(centres.len - first) {
            let out = &mut out[(first + lane) * strides.centre..];
            for row in 0..COUNT {
                out[row * strides.row] = sums[row][lane];
            }
        }
    }
}
