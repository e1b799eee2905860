//! A few weight vectors stored feature by feature, so that one pass over a row serves them all.

use std::array;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::{Aligned, TILE_ROWS, dot, lanes, level};

/// Zeros after the last feature, so that loads of two whole vectors stay inside the buffer.
const OVERHANG: usize = 16;

/// `len` vectors of `depth` features. Unlike [`Panels`](crate::Panels) they are not padded, so
/// they suit few vectors and very many features.
#[derive(Clone, Debug)]
pub struct Interleaved {
    values: Aligned<f64>,
    len: usize,
    depth: usize,
}

impl Interleaved {
    /// `values[k * len + i]` is feature `k` of vector `i`, and `len` is at least 1.
    pub fn new(values: &[f64], len: usize) -> Self {
        let mut padded = Aligned::zeros(values.len() + OVERHANG);
        padded[..values.len()].copy_from_slice(values);
        Self { values: padded, len, depth: values.len() / len }
    }

    /// The values, as given to [`new`](Self::new).
    pub fn values(&self) -> &[f64] {
        &self.values[..self.len * self.depth]
    }

    /// `out[r * len + i]` gets the dot product of row `r` with vector `i`. The rows lie one after
    /// another, and each gets the same bits alone as among others.
    pub fn products(&self, rows: &[f64], out: &mut [f64]) {
        if self.len == 1 {
            for (row, out) in rows.chunks_exact(self.depth).zip(out) {
                *out = dot(row, self.values());
            }
        } else {
            dispatch!(level(), simd => products(simd, self, rows, out));
        }
    }

    /// `out[i]` gets the dot product of a sparse row with vector `i`.
    pub fn sparse_products(&self, columns: &[u32], values: &[f64], out: &mut [f64]) {
        dispatch!(level(), simd => sparse_products(simd, self, columns, values, out));
    }
}

#[simd]
fn products<S: Simd>(simd: S, vectors: &Interleaved, rows: &[f64], out: &mut [f64]) {
    let Interleaved { len, depth, .. } = *vectors;
    let narrow = len <= lanes::<f64, S>();
    for (rows, out) in rows.chunks(TILE_ROWS * depth).zip(out.chunks_mut(TILE_ROWS * len)) {
        match (rows.len() == depth, narrow) {
            (true, _) => tiles::<S, 1, 2>(simd, vectors, rows, out),
            (false, true) => tiles::<S, TILE_ROWS, 1>(simd, vectors, rows, out),
            (false, false) => tiles::<S, TILE_ROWS, 2>(simd, vectors, rows, out),
        }
    }
}

/// Up to `ROWS` rows against all the vectors, `SPAN` registers of them at a time. Lanes beyond the
/// last vector read the next feature, and are dropped.
#[inline(always)]
fn tiles<S: Simd, const ROWS: usize, const SPAN: usize>(
    simd: S,
    vectors: &Interleaved,
    given: &[f64],
    out: &mut [f64],
) {
    let (width, len, depth) = (lanes::<f64, S>(), vectors.len, vectors.depth);
    let last = given.len() - depth;
    let rows: [&[f64]; ROWS] = array::from_fn(|r| &given[last.min(r * depth)..][..depth]);
    for first in (0..len).step_by(SPAN * width) {
        let values = &vectors.values[first..];
        let mut totals = [[S::f64s::splat(simd, 0.0); SPAN]; ROWS];
        for k in 0..depth {
            let feature = &values[k * len..][..SPAN * width];
            for part in 0..SPAN {
                let weights = S::f64s::from_slice(simd, &feature[part * width..][..width]);
                for (totals, row) in totals.iter_mut().zip(rows) {
                    totals[part] = weights.mul_add(row[k], totals[part]);
                }
            }
        }
        for (totals, out) in totals.iter().zip(out.chunks_exact_mut(len)) {
            for (total, out) in totals.iter().zip(out[first..].chunks_mut(width)) {
                store::<S>(*total, out);
            }
        }
    }
}

#[simd]
fn sparse_products<S: Simd>(
    simd: S,
    vectors: &Interleaved,
    columns: &[u32],
    values: &[f64],
    out: &mut [f64],
) {
    let width = lanes::<f64, S>();
    for (part, out) in out.chunks_mut(width).enumerate() {
        let weights = &vectors.values[part * width..];
        let mut total = S::f64s::splat(simd, 0.0);
        for (&column, &x) in columns.iter().zip(values) {
            let weights = &weights[column as usize * vectors.len..][..width];
            total = S::f64s::from_slice(simd, weights).mul_add(x, total);
        }
        store::<S>(total, out);
    }
}

/// Writes as many of the lanes as `out` has room for.
#[inline(always)]
fn store<S: Simd>(vector: S::f64s, out: &mut [f64]) {
    for lane in 0..lanes::<f64, S>() {
        if lane < out.len() {
            out[lane] = vector[lane];
        }
    }
}
