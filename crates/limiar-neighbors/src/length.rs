//! The length of a row, at any scale.

use std::ops::Range;

use limiar_core::{Distance, Metric, Row};

/// Sums of squares that neither overflow nor underflow has touched.
pub(crate) const SAFE_SQUARES: Range<f64> = 1e-280..1e280;

/// `1/‖x‖`, unless the row is all zeros or its length is near the limits of `f64`.
pub(crate) fn inverse_length(row: Row, surplus: &[f64]) -> Option<f64> {
    let squares = row.squared_norm() + surplus.iter().map(|x| x * x).sum::<f64>();
    let length = if SAFE_SQUARES.contains(&squares) {
        squares.sqrt()
    } else {
        Metric::Euclidean.distance_with_surplus(row, surplus, Row::from(&[0.0; 0][..]))
    };
    (1e-305..1e305).contains(&length).then(|| length.recip())
}
