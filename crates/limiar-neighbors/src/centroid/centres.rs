//! The centre of one class: the point that its metric finds nearest to all the rows together.

use limiar_core::{Examples, Metric, Moments, Result, check};
use limiar_linalg::all_finite;
use rayon::prelude::*;

use crate::length::inverse_length;

/// Columns of dense rows that are gathered at a time: a cache line of them.
const BAND: usize = 16;

/// A value and its weight.
type Weighted = (f64, f64);

pub(super) fn of(examples: &Examples, rows: &[usize], metric: Option<Metric>) -> Result<Vec<f64>> {
    let centre = match metric {
        Some(Metric::Manhattan) => by_column(examples, rows, median),
        Some(Metric::Hamming) => by_column(examples, rows, mode),
        Some(Metric::Cosine) => mean_direction(examples, rows),
        _ => Moments::of_rows(examples.features(), examples.weights(), rows).mean,
    };
    if all_finite(&centre) {
        return Ok(centre);
    }
    Err(check::overflow_among(examples.features(), rows.iter().copied()))
}

fn mean_direction(examples: &Examples, rows: &[usize]) -> Vec<f64> {
    let total: f64 = rows.iter().map(|&row| examples.weight(row)).sum();
    let mut mean = vec![0.0; examples.width()];
    for &at in rows {
        let row = examples.features().row(at);
        let share = examples.weight(at) / total;
        if let Some(inverse_length) = inverse_length(row, &[]) {
            row.add_to(share * inverse_length, &mut mean);
        } else {
            let largest = row.largest_magnitude();
            let scaled = row.non_zeros().map(|(column, x)| (column, x / largest));
            let length = scaled.clone().map(|(_, x)| x * x).sum::<f64>().sqrt();
            scaled.for_each(|(column, x)| mean[column] += share * x / length);
        }
    }
    mean
}

/// Reduces each column of the rows to one value.
fn by_column(examples: &Examples, rows: &[usize], reduce: fn(&mut [Weighted]) -> f64) -> Vec<f64> {
    let features = examples.features();
    let weighted = rows.iter().map(|&row| (features.row(row), examples.weight(row)));
    let mut centre = vec![0.0; examples.width()];
    if features.is_sparse() {
        let total: f64 = weighted.clone().map(|(_, weight)| weight).sum();
        let mut entries: Vec<(usize, Weighted)> = weighted
            .flat_map(|(row, weight)| row.non_zeros().map(move |(column, x)| (column, (x, weight))))
            .collect();
        entries.sort_by_key(|&(column, _)| column);
        for stored in entries.chunk_by(|a, b| a.0 == b.0) {
            let mut values: Vec<Weighted> = stored.iter().map(|&(_, value)| value).collect();
            if values.len() < rows.len() {
                values.push((0.0, total - values.iter().map(|(_, weight)| weight).sum::<f64>()));
            }
            centre[stored[0].0] = reduce(&mut values);
        }
        return centre;
    }
    centre.par_chunks_mut(BAND).enumerate().for_each(|(band, centre)| {
        let mut columns = vec![Vec::with_capacity(rows.len()); centre.len()];
        for (row, weight) in weighted.clone() {
            for (at, column) in columns.iter_mut().enumerate() {
                // Adding 0 turns −0 into 0.
                column.push((row.get(band * BAND + at) + 0.0, weight));
            }
        }
        centre.iter_mut().zip(&mut columns).for_each(|(value, column)| *value = reduce(column));
    });
    centre
}

/// The value with half the weight on either side, or the midpoint if two share that place.
fn median(values: &mut [Weighted]) -> f64 {
    let weight = |values: &[Weighted]| values.iter().map(|(_, weight)| weight).sum::<f64>();
    let total = weight(values);
    // Rounding must not decide whether the weight divides exactly in half.
    let margin = total * f64::EPSILON * values.len() as f64;
    let (mut rest, mut wanted, mut next) = (values, total / 2.0, f64::INFINITY);
    loop {
        let (below, &mut (value, own), above) =
            rest.select_nth_unstable_by(rest.len() / 2, |a, b| a.0.total_cmp(&b.0));
        let under = weight(below);
        if !below.is_empty() && under >= wanted - margin {
            (rest, next) = (below, value);
        } else if !above.is_empty() && under + own < wanted - margin {
            (rest, wanted) = (above, wanted - under - own);
        } else if under + own > wanted + margin {
            return value;
        } else {
            return value.midpoint(above.iter().map(|&(value, _)| value).fold(next, f64::min));
        }
    }
}

/// The value with the most weight; the least of them, in a tie.
fn mode(values: &mut [Weighted]) -> f64 {
    values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let total: f64 = values.iter().map(|(_, weight)| weight).sum();
    let margin = total * f64::EPSILON * values.len() as f64;
    let runs = values.chunk_by(|a, b| a.0 == b.0);
    let totals = runs.map(|run| (run[0].0, run.iter().map(|(_, weight)| weight).sum::<f64>()));
    totals.fold((0.0, 0.0), |best, run| if run.1 > best.1 + margin { run } else { best }).0
}
