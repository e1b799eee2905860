//! The rows a run at a time, which is how Newton's method reads them.

use std::array;

use limiar_linalg::{PANEL, Panels, Real};

use super::products::Rows;

/// The most rows in a run: few enough that their numbers stay in the nearest cache.
pub(super) const RUN: usize = 16 * PANEL;

/// A run begins at row `first`, a multiple of [`PANEL`], and has at most [`RUN`] rows.
pub(super) trait Runs: Send + Sync {
    /// `out[k] = vector·x` for the k-th row of the run.
    fn run_products(&self, first: usize, vector: &[f64], out: &mut [f64]);

    /// `sums += Σ scales[k]·x` over the run.
    fn add_run(&self, first: usize, scales: &[f64], sums: &mut [f64]);

    /// `lower += Σ weights[i]·xᵢxᵢᵀ` over the chosen rows `i`, where `lower` is a triangle.
    fn add_squares(&self, chosen: &[u32], weights: &[f64], lower: &mut [f64]);

    /// The rows one by one, if they are stored so.
    fn as_rows(&self) -> Option<&dyn Rows>;
}

impl<R: Rows> Runs for R {
    fn run_products(&self, first: usize, vector: &[f64], out: &mut [f64]) {
        let run: [u32; RUN] = array::from_fn(|k| (first + k) as u32);
        self.products(&run[..out.len()], vector, out);
    }

    fn add_run(&self, first: usize, scales: &[f64], sums: &mut [f64]) {
        // Which rows have no part cannot be foreseen, so they are left out without a branch.
        let (mut chosen, mut kept, mut count) = ([0; RUN], [0.0; RUN], 0);
        for (row, &scale) in (first..).zip(scales) {
            (chosen[count], kept[count]) = (row as u32, scale);
            count += usize::from(scale != 0.0);
        }
        self.add(&chosen[..count], &kept[..count], sums);
    }

    fn add_squares(&self, chosen: &[u32], weights: &[f64], lower: &mut [f64]) {
        self.add_outer_products(chosen, weights, lower);
    }

    fn as_rows(&self) -> Option<&dyn Rows> {
        Some(self)
    }
}

/// Rows of so few features that each gets a lane.
pub(super) struct Packed<T: Real> {
    pub panels: Panels<T>,
    /// As many zeros as there are features.
    pub origin: Vec<f64>,
}

impl<T: Real> Runs for Packed<T> {
    fn run_products(&self, first: usize, vector: &[f64], out: &mut [f64]) {
        self.panels.lanewise(first).products(vector, out);
    }

    fn add_run(&self, first: usize, scales: &[f64], sums: &mut [f64]) {
        self.panels.lanewise(first).add_deviations(scales, &self.origin, sums);
    }

    fn add_squares(&self, chosen: &[u32], weights: &[f64], lower: &mut [f64]) {
        for chosen in chosen.chunks(RUN) {
            let (first, weights) = (chosen[0] as usize, |row: &u32| weights[*row as usize]);
            let weights: Vec<f64> = chosen.iter().map(weights).collect();
            let in_place = first.is_multiple_of(PANEL)
                && chosen[chosen.len() - 1] as usize == first + chosen.len() - 1;
            if in_place {
                self.panels.lanewise(first).add_outer_products(&weights, &self.origin, lower);
            } else {
                let picked = self.panels.select(chosen);
                picked.lanewise(0).add_outer_products(&weights, &self.origin, lower);
            }
        }
    }

    fn as_rows(&self) -> Option<&dyn Rows> {
        None
    }
}
