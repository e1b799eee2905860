//! The inner loops: chosen rows times a vector, and a weighted sum of chosen rows. All in `f64`.

use std::borrow::Cow;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use limiar_linalg::{
    Aligned, Deviations, Real, add_scaled, lanes, level, prefetch, sparse_dot, widened_dot,
};

/// Dense rows are padded with zeros to a multiple of this many features.
pub(super) const PADDING: usize = 8;
/// Rows that share one pass over the vector.
pub(super) const GROUP: usize = 4;
/// How many rows ahead scattered rows are fetched.
pub(super) const LOOKAHEAD: usize = 6;

/// Rows, of which any can be chosen by number.
pub(super) trait Rows: Send + Sync {
    /// `out[k] = vector·x` for the k-th chosen row.
    fn products(&self, chosen: &[u32], vector: &[f64], out: &mut [f64]);

    /// `sums += Σ scales[k]·x` over the chosen rows.
    fn add(&self, chosen: &[u32], scales: &[f64], sums: &mut [f64]);

    /// `‖x‖²`
    fn squared_norm(&self, row: u32) -> f64;

    /// Hints that a row will soon be needed.
    fn expect(&self, row: u32);

    /// Hints that [`expect`](Self::expect) will soon have to find a row.
    fn expect_later(&self, _row: u32) {}

    /// `lower += Σ weights[i]·xᵢxᵢᵀ` over the chosen rows `i`, where `lower` is a triangle.
    fn add_outer_products(&self, chosen: &[u32], weights: &[f64], lower: &mut [f64]);
}

/// Dense rows whose width is a multiple of [`PADDING`].
pub(super) struct Padded<T> {
    pub values: Aligned<T>,
    pub width: usize,
}

impl<T: Real> Padded<T> {
    #[inline(always)]
    fn row(&self, row: u32) -> &[T] {
        &self.values[row as usize * self.width..][..self.width]
    }

    /// The rows in pieces, of which each has `count`. Saying so lets the bounds checks go.
    #[inline(always)]
    fn group(&self, rows: &[u32; GROUP], count: usize) -> [&[[T; PADDING]]; GROUP] {
        let mut group = [&[][..]; GROUP];
        for r in 0..GROUP {
            group[r] = &self.values.as_chunks().0[rows[r] as usize * count..][..count];
        }
        group
    }
}

impl<T: Real> Rows for Padded<T> {
    fn products(&self, chosen: &[u32], vector: &[f64], out: &mut [f64]) {
        let (groups, rest) = chosen.as_chunks();
        dispatch!(level(), simd => group_products(simd, self, groups, vector, out.as_chunks_mut().0));
        for (&row, out) in rest.iter().zip(&mut out[GROUP * groups.len()..]) {
            *out = widened_dot(self.row(row), vector);
        }
    }

    fn add(&self, chosen: &[u32], scales: &[f64], sums: &mut [f64]) {
        let (groups, rest) = chosen.as_chunks();
        dispatch!(level(), simd => add_groups(simd, self, groups, scales.as_chunks().0, sums));
        for (&row, &scale) in rest.iter().zip(&scales[GROUP * groups.len()..]) {
            add_scaled(sums, scale, self.row(row));
        }
    }

    fn squared_norm(&self, row: u32) -> f64 {
        widened_dot(self.row(row), self.row(row))
    }

    fn expect(&self, row: u32) {
        prefetch(self.row(row));
    }

    fn add_outer_products(&self, chosen: &[u32], weights: &[f64], lower: &mut [f64]) {
        let origin = vec![0.0; self.width];
        let rows: Vec<usize> = chosen.iter().map(|&row| row as usize).collect();
        Deviations { values: &self.values, rows: &rows, weights: Some(weights), centre: &origin }
            .add_outer_products(lower);
    }
}

#[inline(always)]
fn widen<S: Simd, T: Real>(simd: S, values: &[T; PADDING], first: usize) -> S::f64s {
    let mut vector = S::f64s::splat(simd, 0.0);
    for lane in 0..lanes::<f64, S>() {
        vector[lane] = values[first + lane].to_f64();
    }
    vector
}

#[simd]
fn group_products<S: Simd, T: Real>(
    simd: S,
    rows: &Padded<T>,
    groups: &[[u32; GROUP]],
    vector: &[f64],
    out: &mut [[f64; GROUP]],
) {
    let vector = vector.as_chunks::<PADDING>().0;
    for (group, out) in groups.iter().zip(out) {
        let x = rows.group(group, vector.len());
        let mut totals = [S::f64s::splat(simd, 0.0); GROUP];
        for k in 0..vector.len() {
            for lane in (0..PADDING).step_by(lanes::<f64, S>()) {
                let weights = widen(simd, &vector[k], lane);
                for r in 0..GROUP {
                    totals[r] = widen(simd, &x[r][k], lane).mul_add(weights, totals[r]);
                }
            }
        }
        for r in 0..GROUP {
            out[r] = totals[r].reduce_sum();
        }
    }
}

#[simd]
fn add_groups<S: Simd, T: Real>(
    simd: S,
    rows: &Padded<T>,
    groups: &[[u32; GROUP]],
    scales: &[[f64; GROUP]],
    sums: &mut [f64],
) {
    let (width, sums) = (lanes::<f64, S>(), sums.as_chunks_mut::<PADDING>().0);
    for (group, &scales) in groups.iter().zip(scales) {
        let x = rows.group(group, sums.len());
        for k in 0..sums.len() {
            for lane in (0..PADDING).step_by(width) {
                let mut total = widen(simd, &x[0][k], lane) * scales[0];
                for r in 1..GROUP {
                    total = widen(simd, &x[r][k], lane).mul_add(scales[r], total);
                }
                (widen(simd, &sums[k], lane) + total).store_slice(&mut sums[k][lane..lane + width]);
            }
        }
    }
}

/// Sparse rows: each one's columns and values.
pub(super) struct Sparse<'a>(pub Vec<(&'a [u32], Cow<'a, [f64]>)>);

impl Sparse<'_> {
    #[inline]
    fn row(&self, row: u32) -> (&[u32], &[f64]) {
        let (columns, values) = &self.0[row as usize];
        (columns, values)
    }

    #[inline]
    fn each(&self, chosen: &[u32], mut visit: impl FnMut(usize, &[u32], &[f64])) {
        for (k, &row) in chosen.iter().enumerate() {
            chosen.get(k + LOOKAHEAD).inspect(|&&later| self.expect(later));
            let (columns, values) = self.row(row);
            visit(k, columns, values);
        }
    }
}

impl Rows for Sparse<'_> {
    fn products(&self, chosen: &[u32], vector: &[f64], out: &mut [f64]) {
        self.each(chosen, |k, columns, values| out[k] = sparse_dot(columns, values, vector));
    }

    fn add(&self, chosen: &[u32], scales: &[f64], sums: &mut [f64]) {
        self.each(chosen, |k, columns, values| {
            let scale = scales[k];
            columns.iter().zip(values).for_each(|(&column, x)| sums[column as usize] += scale * x);
        });
    }

    fn squared_norm(&self, row: u32) -> f64 {
        limiar_linalg::dot(self.row(row).1, self.row(row).1)
    }

    fn expect(&self, row: u32) {
        let (columns, values) = self.row(row);
        prefetch(columns);
        prefetch(values);
    }

    fn expect_later(&self, row: u32) {
        prefetch(&self.0[row as usize..][..1]);
    }

    fn add_outer_products(&self, chosen: &[u32], weights: &[f64], lower: &mut [f64]) {
        self.each(chosen, |k, columns, values| {
            for (count, (&i, x)) in columns.iter().zip(values).enumerate() {
                let (sums, scale) = (
                    &mut lower[limiar_linalg::triangle(i as usize)..],
                    weights[chosen[k] as usize] * x,
                );
                columns[..=count]
                    .iter()
                    .zip(values)
                    .for_each(|(&j, z)| sums[j as usize] += scale * z);
            }
        });
    }
}
