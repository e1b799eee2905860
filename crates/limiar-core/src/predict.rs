//! Running any [`Model`] on any number of rows: shape checks, blocks, threads and the arg-max.
//!
//! Results are flat, row by row. [`Classifier`](crate::Classifier) adds labels and matrices.

use rayon::prelude::*;

use crate::multiclass::pair_count;
use crate::{Error, Features, Model, Pairwise, Probabilistic, Result, check};

/// Below this many multiplications, handing work to other threads costs more than it saves.
const THREADED_WORK: usize = 400_000;
/// Enough rows to stream a large model from memory once for many, few enough to stay in cache.
const BLOCK_ROWS: usize = 192;
const MIN_BLOCK_ROWS: usize = 32;

/// The winning class of each row.
pub fn classes<M: Model + ?Sized>(model: &M, rows: &Features) -> Result<Vec<usize>> {
    let class_count = model.class_count();
    in_blocks(model, rows, 1, |block, winners| {
        let mut scores = vec![0.0; block.len() * class_count];
        model.write_scores(block, &mut scores)?;
        check_defined(&scores, class_count)?;
        for (winner, scores) in winners.iter_mut().zip(scores.chunks_exact(class_count)) {
            *winner = arg_max(scores);
        }
        Ok(())
    })
}

/// One score per class for each row.
pub fn scores<M: Model + ?Sized>(model: &M, rows: &Features) -> Result<Vec<f64>> {
    numbers(model, rows, model.class_count(), M::write_scores)
}

/// One probability per class for each row.
pub fn probabilities<M: Probabilistic + ?Sized>(model: &M, rows: &Features) -> Result<Vec<f64>> {
    numbers(model, rows, model.class_count(), M::write_probabilities)
}

/// One decision value per pair of classes for each row.
pub fn decisions<M: Pairwise + ?Sized>(model: &M, rows: &Features) -> Result<Vec<f64>> {
    numbers(model, rows, pair_count(model.class_count()), M::write_decisions)
}

/// The place of the largest score; the first, in a tie.
#[inline]
pub fn arg_max(scores: &[f64]) -> usize {
    let mut best = (0, f64::NEG_INFINITY);
    for (place, &score) in scores.iter().enumerate() {
        best = if score > best.1 { (place, score) } else { best };
    }
    best.0
}

/// Lets `write` fill `per_row` outputs for each row, a block of rows at a time, on all threads if
/// `work_per_row` multiplications a row make that worthwhile. The earliest row's error is returned.
pub fn map_blocks<T: Clone + Default + Send>(
    rows: &Features,
    per_row: usize,
    work_per_row: usize,
    write: impl Fn(&Features, &mut [T]) -> Result<()> + Sync,
) -> Result<Vec<T>> {
    let mut outputs = vec![T::default(); rows.len() * per_row];
    if outputs.is_empty() {
        return Ok(outputs);
    }
    let threaded =
        rows.len() > MIN_BLOCK_ROWS && rows.len().saturating_mul(work_per_row) >= THREADED_WORK;
    let shares = if threaded { 4 * rayon::current_num_threads() } else { 1 };
    let block_rows = rows.len().div_ceil(shares).next_multiple_of(MIN_BLOCK_ROWS).min(BLOCK_ROWS);
    let run = |(index, outputs): (usize, &mut [T])| {
        let start = index * block_rows;
        let block = rows.slice(start..start + outputs.len() / per_row);
        write(&block, outputs).err().map(|error| error.map_row(|row| start + row))
    };
    let failure = if threaded {
        outputs.par_chunks_mut(block_rows * per_row).enumerate().find_map_first(run)
    } else {
        outputs.chunks_mut(block_rows * per_row).enumerate().find_map(run)
    };
    failure.map_or(Ok(outputs), Err)
}

fn in_blocks<M: Model + ?Sized, T: Clone + Default + Send>(
    model: &M,
    rows: &Features,
    per_row: usize,
    write: impl Fn(&Features, &mut [T]) -> Result<()> + Sync,
) -> Result<Vec<T>> {
    check::queries(model.width(), rows)?;
    map_blocks(rows, per_row, model.work_per_row(), write)
}

fn numbers<M: Model + ?Sized>(
    model: &M,
    rows: &Features,
    per_row: usize,
    write: fn(&M, &Features, &mut [f64]) -> Result<()>,
) -> Result<Vec<f64>> {
    in_blocks(model, rows, per_row, |block, outputs| {
        write(model, block, outputs)?;
        check_defined(outputs, per_row)
    })
}

/// −∞ may rule a class out, but NaN, +∞ and a row of nothing but −∞ mean an overflow.
fn check_defined(outputs: &[f64], per_row: usize) -> Result<()> {
    if limiar_linalg::all_finite(outputs) {
        return Ok(());
    }
    let defined = |row: &[f64]| {
        row.iter().all(|&value| value < f64::INFINITY) && row.iter().any(|value| value.is_finite())
    };
    let overflowed = outputs.chunks_exact(per_row).position(|row| !defined(row));
    overflowed.map_or(Ok(()), |row| Err(Error::Overflow { row }))
}
