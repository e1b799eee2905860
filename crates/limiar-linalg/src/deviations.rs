//! Column sums about a centre, in `f64`: the two passes of a mean and a variance.

use fearless_simd::dispatch;

use crate::{Real, level};

/// `sums += Σ w·(x − centre)`, over the rows `(x, w)`.
pub fn add_deviations<T: Real>(sums: &mut [f64], rows: &[(&[T], f64)], centre: &[f64]) {
    dispatch!(level(), _simd => add_terms(sums, rows, centre, |gap| gap));
}

/// `sums += Σ w·(x − centre)²`, over the rows `(x, w)`.
pub fn add_squared_deviations<T: Real>(sums: &mut [f64], rows: &[(&[T], f64)], centre: &[f64]) {
    dispatch!(level(), _simd => add_terms(sums, rows, centre, |gap| gap * gap));
}

#[inline(always)]
fn add_terms<T: Real>(
    sums: &mut [f64],
    rows: &[(&[T], f64)],
    centre: &[f64],
    term: impl Fn(f64) -> f64,
) {
    for &(row, weight) in rows {
        for (sum, (x, centre)) in sums.iter_mut().zip(row.iter().zip(centre)) {
            *sum += weight * term(x.to_f64() - centre);
        }
    }
}
