//! `Σ w(x − c)(x − c)ᵀ`: the symmetric product behind a covariance, lower triangle only.
//!
//! A run of rows `√w·(x − c)` is laid out as panels whose lanes are features, so the tile sums
//! over rows.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::deviations::load_over;
use crate::{
    Aligned, Deviations, Dot, PANEL, Panels, Real, add_scaled, lanes, level, prefetch, subtract,
    tile,
};

/// Rows summed in registers before the triangle is touched; few enough to stay in cache.
const DEPTH: usize = 96;
/// Rows that are read side by side.
const STREAMS: usize = 16;

/// The number of values in the lower triangle of a square matrix, diagonal included. Triangles are
/// stored row by row, so entry `(i, j)` lies at `triangle(i) + j`.
pub const fn triangle(order: usize) -> usize {
    order * (order + 1) / 2
}

impl<T: Real> Deviations<'_, T> {
    /// `lower += Σ w(x − c)(x − c)ᵀ`, where `lower` is a [`triangle`].
    pub fn add_outer_products(&self, lower: &mut [f64]) {
        let order = self.centre.len();
        if let [row] = *self.rows {
            let mut gaps = vec![0.0; order];
            subtract(&self.values[row * order..], self.centre, &mut gaps);
            for (i, gap) in gaps.iter().enumerate() {
                add_scaled(&mut lower[triangle(i)..][..=i], self.weight(row) * gap, &gaps);
            }
            return;
        }
        let centre = self.padded_centre();
        let mut scratch =
            Aligned::zeros(order.next_multiple_of(PANEL) * DEPTH.min(self.rows.len()));
        for rows in self.rows.chunks(DEPTH) {
            let panels = &mut scratch.as_chunks_mut().0[..order.div_ceil(PANEL) * rows.len()];
            dispatch!(level(), simd => lay_out(simd, &Self { rows, ..*self }, &centre, panels));
            add_squares(lower, order, panels);
        }
    }
}

impl Panels<f64> {
    /// The [`triangle`] of the dot products among the samples.
    pub fn gram(&self) -> Vec<f64> {
        let mut lower = vec![0.0; triangle(self.len())];
        add_squares(&mut lower, self.len(), self.all_panels());
        lower
    }
}

/// Adds the dot products among the first `order` lanes of the panels.
fn add_squares(lower: &mut [f64], order: usize, panels: &[[f64; PANEL]]) {
    dispatch!(level(), simd => add_largest_tiles(simd, lower, order, panels));
}

#[simd]
fn lay_out<S: Simd, T: Real>(
    simd: S,
    run: &Deviations<T>,
    centre: &[f64],
    panels: &mut [[f64; PANEL]],
) {
    let (width, order, values) = (lanes::<f64, S>(), run.centre.len(), run.values);
    let mut roots = [1.0; DEPTH];
    if let Some(weights) = run.weights {
        roots.iter_mut().zip(run.rows).for_each(|(root, &row)| *root = weights[row]);
        roots.iter_mut().for_each(|root| *root = root.sqrt());
    }
    // A few rows at a time, so that each is read in order.
    for (index, (rows, roots)) in run.rows.chunks(STREAMS).zip(roots.chunks(STREAMS)).enumerate() {
        for column in (0..order).step_by(width) {
            let centre = S::f64s::from_slice(simd, &centre[column..column + width]);
            let outs = &mut panels[column / PANEL * run.rows.len() + index * STREAMS..];
            let lane = column % PANEL / width * width;
            for ((out, row), &root) in outs.iter_mut().zip(rows).zip(roots) {
                let gap = load_over(simd, values, row * order + column) - centre;
                (gap * root).store_slice(&mut out[lane..lane + width]);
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
    let (width, depth) = (lanes::<f64, S>(), panels.len() / order.div_ceil(PANEL).max(1));
    let panel = |feature: usize| &panels[feature / PANEL * depth..][..depth];
    for first in (0..order).step_by(ROWS) {
        let (left, part) = (panel(first), first % PANEL / ROWS);
        for column in (0..=first).step_by(2 * width) {
            // A large triangle is far from the processor, and arrives while the tile is summed.
            for i in first..order.min(first + ROWS) {
                prefetch(lower[triangle(i) + column..].get(..2 * width).unwrap_or_default());
            }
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
