//! Coordinates in which `f32` can estimate distances: `(x − centre)·scale`.
//!
//! For the cosine, rows are first given length 1, since then `‖x − z‖² = 2·(1 − cos)`. The centre and
//! the scale come from typical rows, so that an outlier costs the others no precision.

use fearless_simd::dispatch;
use limiar_core::random::spread;
use limiar_core::{Features, Metric, Row};
use limiar_linalg::{LargestDifference, Real, level, reduce};

use super::shortlist::Tolerance;
use crate::length::inverse_length;

/// Rows from which the centre and the scale are taken.
const SAMPLE: usize = 32;
/// The largest coordinate, so that no sum of squares overflows. A row beyond it is a stray.
pub(super) const REACH: f32 = (1u64 << 40) as f32;
/// More than any error that underflow makes, in the estimates or in the distances.
pub(super) const UNDERFLOW: f32 = 1e-15;

#[derive(Clone, Debug)]
pub(super) struct Frame {
    metric: Metric,
    centre: Vec<f64>,
    scale: f64,
}

impl Frame {
    /// The most features for which rounding stays well below the estimates.
    pub(super) const MAX_WIDTH: usize = 1 << 20;

    pub(super) fn new(rows: &Features, metric: Metric) -> Self {
        let sample =
            spread(rows.len(), SAMPLE.min(rows.len().div_ceil(16))).map(|row| rows.row(row));
        let mut sample: Vec<(Row, f64)> =
            sample.filter_map(|row| Some((row, factor(row, &[], metric)?))).collect();
        let mut values = vec![0.0; rows.width()];
        let mut deviation = |&(row, factor): &(Row, f64), centre: &[f64]| {
            values.fill(0.0);
            row.add_to(factor, &mut values);
            reduce::<f64, LargestDifference>(&values, centre)
        };
        let rough = mean(&sample, rows.width());
        sample.sort_by_cached_key(|row| deviation(row, &rough).to_bits());
        sample.truncate(sample.len() - sample.len() / 4);
        let centre = mean(&sample, rows.width());
        let others = [0, rows.len() - 1].map(|row| (rows.row(row), 1.0));
        let sizes = sample.iter().rev().chain(&others).map(|row| deviation(row, &centre));
        let scale = scale_for(sizes, metric);
        Self { metric, centre, scale }
    }

    pub(super) fn metric(&self) -> Metric {
        self.metric
    }

    pub(super) fn width(&self) -> usize {
        self.centre.len()
    }

    /// Whether sums of these coordinates are squared distances.
    pub(super) fn is_squared(&self) -> bool {
        is_squared(self.metric)
    }

    /// Writes a row's coordinates and gives the largest in size, or nothing if the row is a stray.
    pub(super) fn place(&self, row: Row, surplus: &[f64], out: &mut [f32]) -> Option<f32> {
        let factor = factor(row, surplus, self.metric)?;
        let largest = match (row.as_dense::<f32>(), row.as_dense::<f64>()) {
            (Some(values), _) => self.write(values, factor, out),
            (_, Some(values)) => self.write(values, factor, out),
            _ => self.write(&row.to_vec(), factor, out),
        };
        (largest <= REACH).then_some(largest)
    }

    /// Writes a query's coordinates, and gives the tolerance of the estimates made from them.
    pub(super) fn place_query(
        &self,
        queries: &Features,
        query: usize,
        out: &mut [f32],
    ) -> Option<Tolerance> {
        let largest = self.place(queries.row(query), queries.surplus(query), out)?;
        let width = self.width() as f32;
        // The query's length, at most, and the roundings that a sum over its features can gather.
        let (length, roundings) = match self.metric {
            Metric::Chebyshev => (largest, 0.0),
            Metric::Manhattan => (largest * width, width),
            _ => (largest * width.sqrt(), width / 2.0),
        };
        // A row's coordinates are rounded in proportion to its length, which is at most the query's
        // length plus the distance between them.
        let absolute =
            2.0 * f32::EPSILON * length + UNDERFLOW + cosine_rounding(self.metric, width);
        Some(Tolerance {
            scale: self.scale,
            relative: (0.6 * roundings + 8.0) * f32::EPSILON,
            absolute,
        })
    }

    fn write<T: Real>(&self, values: &[T], factor: f64, out: &mut [f32]) -> f32 {
        let (centre, scale) = (&self.centre[..], self.scale);
        dispatch!(level(), _simd => {
            let mut largest = 0;
            for (out, (x, centre)) in out.iter_mut().zip(values.iter().zip(centre)) {
                *out = ((x.to_f64() * factor - centre) * scale) as f32;
                largest = out.abs().to_bits().max(largest);
            }
            f32::from_bits(largest)
        })
    }
}

pub(super) fn is_squared(metric: Metric) -> bool {
    matches!(metric, Metric::Euclidean | Metric::Cosine)
}

/// What a row is multiplied by: for the cosine, the inverse of its length, if it has one.
#[inline]
pub(super) fn factor(row: Row, surplus: &[f64], metric: Metric) -> Option<f64> {
    if metric == Metric::Cosine { inverse_length(row, surplus) } else { Some(1.0) }
}

/// The scale that brings the first usable one of `sizes` to 1.
pub(super) fn scale_for(mut sizes: impl Iterator<Item = f64>, metric: Metric) -> f64 {
    match metric {
        Metric::Cosine | Metric::Hamming => 1.0,
        _ => sizes.find(|&size| size > 0.0).map_or(1.0, |size| size.recip().clamp(1e-300, 1e300)),
    }
}

/// The most that the rounding of a cosine in `f64`, over so many terms, changes a chord.
pub(super) fn cosine_rounding(metric: Metric, terms: f32) -> f32 {
    if metric == Metric::Cosine { (8.0 * f64::EPSILON as f32 * (terms + 8.0)).sqrt() } else { 0.0 }
}

fn mean(rows: &[(Row, f64)], width: usize) -> Vec<f64> {
    let mut mean = vec![0.0; width];
    rows.iter().for_each(|(row, factor)| row.add_to(factor / rows.len() as f64, &mut mean));
    mean
}
