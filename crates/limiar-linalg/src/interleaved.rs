//! A few weight vectors stored feature by feature, so that one pass over a row serves them all.

use std::array;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::deviations::load_over;
use crate::slices::load;
use crate::{Aligned, Real, TILE_ROWS, lanes, level};

/// Zeros after the last feature, so that loads of two whole vectors stay inside the buffer.
const OVERHANG: usize = 16;
/// About this many values are converted to `f64` at a time.
const CONVERTED_VALUES: usize = 1024;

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
        self.centred_products(rows, None, out);
    }

    /// [`products`](Self::products), with any `centre` taken off each row first, in `f64`.
    pub fn centred_products<T: Real>(&self, rows: &[T], centre: Option<&[f64]>, out: &mut [f64]) {
        if self.len == 1 {
            dispatch!(level(), simd => match centre {
                Some(centre) => single_products::<_, T, true>(simd, self, rows, centre, out),
                None => single_products::<_, T, false>(simd, self, rows, &[], out),
            });
        } else if centre.is_none() && size_of::<T>() == size_of::<f64>() {
            dispatch!(level(), simd => products(simd, self, bytemuck::cast_slice(rows), out));
        } else {
            let run = TILE_ROWS * (CONVERTED_VALUES / (TILE_ROWS * self.depth)).max(1);
            let mut converted = vec![0.0; rows.len().min(run * self.depth) + OVERHANG];
            for (first, out) in (0..).step_by(run).zip(out.chunks_mut(run * self.len)) {
                let rows = &rows[first * self.depth..];
                let len = rows.len().min(run * self.depth);
                dispatch!(level(), simd => convert(simd, rows, len, centre, &mut converted));
                dispatch!(level(), simd => products(simd, self, &converted[..len], out));
            }
        }
    }

    /// `out[i]` gets the dot product of a sparse row with vector `i`.
    pub fn sparse_products(&self, columns: &[u32], values: &[f64], out: &mut [f64]) {
        dispatch!(level(), simd => sparse_products(simd, self, columns, values, out));
    }
}

/// Writes the first `len` values of `rows` in `f64`, with the centre taken off each row.
#[simd]
fn convert<S: Simd, T: Real>(
    simd: S,
    rows: &[T],
    len: usize,
    centre: Option<&[f64]>,
    out: &mut [f64],
) {
    let Some(centre) = centre else {
        return out.iter_mut().zip(&rows[..len]).for_each(|(out, x)| *out = x.to_f64());
    };
    // A row's last vector runs over into the next row, which then overwrites it.
    let width = lanes::<f64, S>();
    let (whole, last) = split_vectors(simd, centre);
    for start in (0..len).step_by(centre.len()) {
        let (x, outs) = (&rows[start..][..whole.len()], &mut out[start..][..whole.len() + width]);
        let (outs, last_out) = outs.split_at_mut(whole.len());
        let parts = x.chunks_exact(width).zip(whole.chunks_exact(width));
        for ((x, centre), out) in parts.zip(outs.chunks_exact_mut(width)) {
            (load::<S, f64, T>(simd, x) - S::f64s::from_slice(simd, centre)).store_slice(out);
        }
        (load_over(simd, rows, start + whole.len()) - last).store_slice(last_out);
    }
}

/// The values that fill whole vectors, and the rest with zeros after them.
#[inline(always)]
fn split_vectors<S: Simd>(simd: S, values: &[f64]) -> (&[f64], S::f64s) {
    let (whole, rest) = values.split_at(values.len() - values.len() % lanes::<f64, S>());
    (whole, load::<S, f64, f64>(simd, rest))
}

/// The products with a single vector, for which the features go in the lanes.
#[simd]
fn single_products<S: Simd, T: Real, const CENTRED: bool>(
    simd: S,
    vector: &Interleaved,
    rows: &[T],
    centre: &[f64],
    out: &mut [f64],
) {
    let (width, depth) = (lanes::<f64, S>(), vector.depth);
    let (weights, last_weights) = split_vectors(simd, vector.values());
    let (centre, last_centre) = split_vectors(simd, centre);
    let centre = if CENTRED { &centre[..weights.len()] } else { weights };
    for (start, out) in (0..rows.len()).step_by(depth).zip(out) {
        // The lanes that run over into the next row have weights of 0.
        let last = load_over(simd, rows, start + weights.len()) - last_centre;
        let mut totals = [last.mul_add(last_weights, 0.0), S::f64s::splat(simd, 0.0)];
        let columns = weights.chunks_exact(width).zip(centre.chunks_exact(width));
        for (x, (weights, centre)) in
            rows[start..][..weights.len()].chunks_exact(width).zip(columns)
        {
            let x = load::<S, f64, T>(simd, x);
            let x = if CENTRED { x - S::f64s::from_slice(simd, centre) } else { x };
            totals = [totals[1], x.mul_add(S::f64s::from_slice(simd, weights), totals[0])];
        }
        *out = (totals[0] + totals[1]).reduce_sum();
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
        let term = |column: u32| {
            S::f64s::from_slice(simd, &weights[column as usize * vectors.len..][..width])
        };
        // Several running sums, so that no addition waits for the last.
        let mut totals = [S::f64s::splat(simd, 0.0); 4];
        let ((columns, last_columns), (values, last)) =
            (columns.as_chunks::<4>(), values.as_chunks::<4>());
        for (columns, values) in columns.iter().zip(values) {
            for k in 0..4 {
                totals[k] = term(columns[k]).mul_add(values[k], totals[k]);
            }
        }
        for (&column, &x) in last_columns.iter().zip(last) {
            totals[0] = term(column).mul_add(x, totals[0]);
        }
        store::<S>((totals[0] + totals[1]) + (totals[2] + totals[3]), out);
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
