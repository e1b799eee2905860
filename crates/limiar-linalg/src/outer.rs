//! `Σ w(x − c)(x − c)ᵀ`: the symmetric product behind a covariance, lower triangle only.
//!
//! A run of rows `√w·(x − c)` is laid out as panels whose lanes are features, so the tile sums
//! over rows.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::{Aligned, Dot, PANEL, Real, lanes, level, tile};

/// Rows summed in registers before the triangle is touched; few enough to stay in cache.
const DEPTH: usize = 96;

/// The number of values in the lower triangle of a square matrix, diagonal included. Triangles are
/// stored row by row, so entry `(i, j)` lies at `triangle(i) + j`.
pub const fn triangle(order: usize) -> usize {
    order * (order + 1) / 2
}

/// A row `x`, its centre `c` and its weight `w`.
pub type Deviation<'a, T> = (&'a [T], &'a [f64], f64);

/// `lower += Σ w(x − c)(x − c)ᵀ`, in `f64`, where `lower` is a [`triangle`].
pub fn add_outer_products<T: Real>(lower: &mut [f64], rows: &[Deviation<T>]) {
    let Some(order) = rows.first().map(|row| row.0.len()) else { return };
    let mut scratch = Aligned::zeros(order.next_multiple_of(PANEL) * DEPTH.min(rows.len()));
    for rows in rows.chunks(DEPTH) {
        let panels = &mut scratch.as_chunks_mut().0[..order.div_ceil(PANEL) * rows.len()];
        dispatch!(level(), simd => lay_out(simd, rows, panels));
        add_squares(lower, order, panels);
    }
}

fn add_squares(lower: &mut [f64], order: usize, panels: &[[f64; PANEL]]) {
    dispatch!(level(), simd => add_largest_tiles(simd, lower, order, panels));
}

#[simd]
fn lay_out<S: Simd, T: Real>(simd: S, rows: &[Deviation<T>], panels: &mut [[f64; PANEL]]) {
    let width = lanes::<f64, S>();
    for (k, &(x, centre, weight)) in rows.iter().enumerate() {
        let root = weight.sqrt();
        for (index, (x, centre)) in x.chunks(PANEL).zip(centre.chunks(PANEL)).enumerate() {
            let out = &mut panels[index * rows.len() + k];
            if x.len() < width {
                for (out, (x, centre)) in out.iter_mut().zip(x.iter().zip(centre)) {
                    *out = root * (x.to_f64() - centre);
                }
                continue;
            }
            for start in (0..x.len()).step_by(width) {
                // The last vector overlaps the one before it.
                let start = start.min(x.len() - width);
                let x = &x[start..start + width];
                let x = S::f64s::from_fn(simd, |lane| x[lane].to_f64());
                let gap = x - S::f64s::from_slice(simd, &centre[start..start + width]);
                (gap * root).store_slice(&mut out[start..start + width]);
            }
        }
    }
}

/// Only AVX-512 has the registers for eight rows.
#[simd]
fn add_largest_tiles<S: Simd>(simd: S, lower: &mut [f64], order: usize, panels: &[[f64; PANEL]]) {
    if const { lanes::<f64, S>() == 8 } {
        add_tiles::<S, 8>(simd, lower, order, panels);
    } else {
        add_tiles::<S, 4>(simd, lower, order, panels);
    }
}

#[inline(always)]
fn add_tiles<S: Simd, const ROWS: usize>(
    simd: S,
    lower: &mut [f64],
    order: usize,
    panels: &[[f64; PANEL]],
) {
    let (width, depth) = (lanes::<f64, S>(), panels.len() / order.div_ceil(PANEL));
    let panel = |feature: usize| &panels[feature / PANEL * depth..][..depth];
    for column in (0..order).step_by(2 * width) {
        for first in (column..order).step_by(ROWS) {
            let (left, part) = (panel(first), first % PANEL / ROWS);
            let feature = |k: usize| left[k].as_chunks::<ROWS>().0[part];
            let sums = tile::<f64, S, Dot, ROWS>(simd, feature, panel(column), column % PANEL);
            for (i, sums) in (first..order).zip(sums) {
                let row = &mut lower[triangle(i) + column..triangle(i + 1)];
                for (values, sum) in row.chunks_mut(width).zip(sums) {
                    if values.len() == width {
                        (S::f64s::from_slice(simd, values) + sum).store_slice(values);
                    } else {
                        values
                            .iter_mut()
                            .zip(sum.as_slice())
                            .for_each(|(value, sum)| *value += sum);
                    }
                }
            }
        }
    }
}
