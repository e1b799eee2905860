//! Distances from the differences themselves: estimated in `f32`, or for Hamming counted in `f64`.

use std::array;

use limiar_core::{Features, Metric, Row};
use limiar_linalg::{AbsoluteDifference, Combine, LargestDifference, SquaredDifference};
use limiar_linalg::{Mismatches, Panels, Real, TILE_ROWS};

use super::Method;
use super::frame::Frame;
use super::scan::Code;
use super::shortlist::Tolerance;

#[derive(Debug)]
pub(super) struct Floats(pub(super) Frame);

impl Code for Floats {
    type Block = Panels<f32>;
    type Query = Vec<f32>;

    const METHOD: Method = Method::Packed;

    fn is_squared(&self) -> bool {
        self.0.is_squared()
    }

    fn bytes_per_row(&self) -> usize {
        self.0.width() * size_of::<f32>()
    }

    fn cycles_per_panel(&self) -> usize {
        3 * self.0.width() / 2 + 2
    }

    fn block(&self, rows: &Features, errors: &mut [f32]) -> Option<Panels<f32>> {
        let mut points = vec![0.0; rows.len() * rows.width()];
        for ((row, point), error) in rows.rows().zip(points.chunks_mut(rows.width())).zip(errors) {
            if self.0.place(row, &[], point).is_none() {
                point.fill(0.0);
                *error = f32::INFINITY;
            }
        }
        Some(Panels::from_values(&points, rows.width()))
    }

    fn query(&self, queries: &Features, query: usize) -> Option<(Vec<f32>, Tolerance)> {
        let mut point = vec![0.0; queries.width()];
        self.0.place_query(queries, query, &mut point).map(|tolerance| (point, tolerance))
    }

    fn keys(&self, block: &Panels<f32>, queries: &[Vec<f32>], keys: &mut [f32]) {
        match self.0.metric() {
            Metric::Manhattan => combine::<_, AbsoluteDifference>(block, queries, keys),
            Metric::Chebyshev => combine::<_, LargestDifference>(block, queries, keys),
            _ => combine::<_, SquaredDifference>(block, queries, keys),
        }
    }
}

/// Rows as they are, since rounding could make two values equal.
#[derive(Debug)]
pub(super) struct Symbols {
    pub(super) width: usize,
}

impl Code for Symbols {
    type Block = Panels<f64>;
    type Query = Vec<f64>;

    const METHOD: Method = Method::Packed;

    fn is_squared(&self) -> bool {
        false
    }

    fn bytes_per_row(&self) -> usize {
        self.width * size_of::<f64>()
    }

    fn cycles_per_panel(&self) -> usize {
        4 * self.width + 8
    }

    fn block(&self, rows: &Features, _: &mut [f32]) -> Option<Panels<f64>> {
        Some(rows.to_panels())
    }

    fn query(&self, queries: &Features, query: usize) -> Option<(Vec<f64>, Tolerance)> {
        Some((Row::to_vec(queries.row(query)), Tolerance::EXACT))
    }

    fn keys(&self, block: &Panels<f64>, queries: &[Vec<f64>], keys: &mut [f32]) {
        let mut counts = vec![0.0; queries.len() * block.padded_len()];
        combine::<_, Mismatches>(block, queries, &mut counts);
        keys.iter_mut().zip(counts).for_each(|(key, count)| *key = count as f32);
    }
}

fn combine<T: Real, C: Combine>(block: &Panels<T>, queries: &[Vec<T>], out: &mut [T]) {
    let rows: [&[T]; TILE_ROWS] = array::from_fn(|r| queries.get(r).map_or(&[][..], |row| row));
    block.combine::<C>(&rows[..queries.len()], out);
}
