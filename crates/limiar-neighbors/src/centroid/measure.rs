//! The distances from rows to the centroids.
//!
//! Dense rows meet all the centroids at once in the tile. A sparse row starts from each centroid's
//! distance to the origin, and corrects it where the row is not 0. Whatever those shortcuts cannot
//! give accurately is left as NaN, and then measured by the metric itself.

use std::cmp::Reverse;

use limiar_core::nalgebra::DMatrix;
use limiar_core::{Distance, Features, IntoFeatures, Metric, Result, Row};
use limiar_linalg::{AbsoluteDifference, Dot, LargestDifference, Mismatches, SquaredDifference};
use limiar_linalg::{Panels, TILE_ROWS};

use crate::length::SAFE_SQUARES;

/// A corrected sum that is a smaller share than this of what it started from has lost too many digits.
const CANCELLED: f64 = 1e-6;
/// Panels are padded to 32 centroids, which for wider rows wastes too much memory.
const MAX_PACKED_WIDTH: usize = 1 << 14;

#[derive(Clone, Debug)]
pub(super) struct Centroids {
    rows: Features<'static>,
    panels: Option<Panels<f64>>,
    /// Each centroid's sum of terms against a row of zeros.
    from_origin: Vec<f64>,
    /// For Chebyshev, the columns where each centroid is not 0, the largest in size first.
    largest_first: Vec<Vec<usize>>,
}

impl Centroids {
    pub(super) fn new(centroids: &DMatrix<f64>, metric: Option<Metric>) -> Result<Self> {
        let rows = centroids.into_features()?;
        let width = rows.width();
        let slices: Vec<&[f64]> = rows.rows().filter_map(Row::as_dense).collect();
        let panels =
            metric.filter(|_| width <= MAX_PACKED_WIDTH).map(|_| Panels::from_rows(&slices, width));
        let from_origin = |row: &&[f64]| row.iter().map(|&c| term(metric, 0.0, c)).sum();
        let largest_first = |row: &&[f64]| {
            let mut columns: Vec<usize> = (0..width).filter(|&at| row[at] != 0.0).collect();
            columns.sort_unstable_by_key(|&at| Reverse(row[at].abs().to_bits()));
            columns
        };
        let ranked = if metric == Some(Metric::Chebyshev) { &slices[..] } else { &[] };
        let largest_first = ranked.iter().map(largest_first).collect();
        let from_origin = slices.iter().map(from_origin).collect();
        Ok(Self { rows, panels, from_origin, largest_first })
    }

    pub(super) fn write_distances(
        &self,
        distance: &dyn Distance,
        rows: &Features,
        out: &mut [f64],
    ) {
        let classes = self.rows.len();
        match (distance.as_metric(), &self.panels) {
            (Some(metric), _) if rows.is_sparse() => self.write_sparse(metric, rows, out),
            (Some(metric), Some(panels)) => self.write_dense(metric, panels, rows, out),
            _ => out.fill(f64::NAN),
        }
        for (at, out) in out.chunks_mut(classes).enumerate() {
            for (class, out) in out.iter_mut().enumerate().filter(|(_, out)| out.is_nan()) {
                *out = distance.distance_with_surplus(
                    rows.row(at),
                    rows.surplus(at),
                    self.rows.row(class),
                );
            }
        }
    }

    fn write_sparse(&self, metric: Metric, rows: &Features, out: &mut [f64]) {
        for (at, out) in out.chunks_mut(self.rows.len()).enumerate() {
            let (row, surplus) = (rows.row(at), rows.surplus(at));
            for (class, (centroid, out)) in self.rows.rows().zip(out.iter_mut()).enumerate() {
                let stored = row.non_zeros().map(|(column, x)| (x, centroid.get(column)));
                let pairs = stored.chain(surplus.iter().map(|&x| (x, 0.0)));
                *out = match metric {
                    Metric::Cosine => pairs.map(|(x, c)| x * c).sum(),
                    Metric::Chebyshev => {
                        let absent =
                            self.largest_first[class].iter().find(|&&at| row.get(at) == 0.0);
                        let elsewhere = absent.map_or(0.0, |&at| centroid.get(at).abs());
                        pairs.map(|(x, c)| (x - c).abs()).fold(elsewhere, f64::max)
                    }
                    _ => {
                        let (start, metric) = (self.from_origin[class], Some(metric));
                        let change = |(x, c)| term(metric, x, c) - term(metric, 0.0, c);
                        let sum = start + pairs.map(change).sum::<f64>();
                        if sum >= CANCELLED * start { sum } else { f64::NAN }
                    }
                };
            }
            self.finish(metric, row, surplus, out);
        }
    }

    fn write_dense(&self, metric: Metric, panels: &Panels<f64>, rows: &Features, out: &mut [f64]) {
        let mut sums = vec![0.0; TILE_ROWS.min(rows.len()) * panels.padded_len()];
        for (first, out) in (0..).step_by(TILE_ROWS).zip(out.chunks_mut(TILE_ROWS * panels.len())) {
            let rows = rows.slice(first..rows.len().min(first + TILE_ROWS));
            let values = rows.to_dense::<f64>();
            let slices: Vec<&[f64]> = values.chunks(rows.width()).collect();
            match metric {
                Metric::Euclidean => panels.combine::<SquaredDifference>(&slices, &mut sums),
                Metric::Manhattan => panels.combine::<AbsoluteDifference>(&slices, &mut sums),
                Metric::Chebyshev => panels.combine::<LargestDifference>(&slices, &mut sums),
                Metric::Cosine => panels.combine::<Dot>(&slices, &mut sums),
                Metric::Hamming => panels.combine::<Mismatches>(&slices, &mut sums),
            }
            let results = out.chunks_mut(panels.len()).zip(sums.chunks(panels.padded_len()));
            for ((out, sums), row) in results.zip(rows.rows()) {
                out.copy_from_slice(&sums[..panels.len()]);
                self.finish(metric, row, &[], out);
            }
        }
    }

    /// Turns one row's sums into distances.
    fn finish(&self, metric: Metric, row: Row, surplus: &[f64], sums: &mut [f64]) {
        let root =
            |squares: f64| if SAFE_SQUARES.contains(&squares) { squares.sqrt() } else { f64::NAN };
        if metric == Metric::Euclidean {
            sums.iter_mut().for_each(|sum| *sum = root(*sum));
        } else if metric == Metric::Cosine {
            let length = root(row.squared_norm() + Row::from(surplus).squared_norm());
            for (sum, &squares) in sums.iter_mut().zip(&self.from_origin) {
                *sum = (1.0 - *sum / (length * root(squares))).clamp(0.0, 2.0);
            }
        }
    }
}

/// What one feature adds to a sum.
fn term(metric: Option<Metric>, x: f64, centre: f64) -> f64 {
    match metric {
        Some(Metric::Manhattan) => (x - centre).abs(),
        Some(Metric::Hamming) => f64::from(x != centre),
        _ => (x - centre).powi(2),
    }
}
