//! Passes over the rows, shared among threads in a way that does not depend on their number.

use std::ops::Range;

use limiar_linalg::{PANEL, add_scaled};
use rayon::prelude::*;

/// The least multiplications that are worth a thread.
pub(super) const SHARE_WORK: usize = 1 << 18;
/// The most parts of a sum, each of which needs a vector.
const MAX_SHARES: usize = 4;
/// About what it costs to visit a row's own numbers, in multiplications.
pub(super) const VISIT: usize = 4;

/// The rows in each thread's share of a pass, if there is enough work to share.
fn share(rows: usize, work_per_row: usize) -> Option<usize> {
    let shares = (rows * work_per_row / SHARE_WORK).min(MAX_SHARES);
    (shares > 1).then(|| rows.div_ceil(1 << shares.ilog2()).next_multiple_of(PANEL))
}

/// The total of what `add` adds to `len` zeros for each share of the rows.
pub(super) fn sum(
    rows: usize,
    work_per_row: usize,
    len: usize,
    add: &(dyn Fn(Range<usize>, &mut [f64]) + Sync),
) -> Vec<f64> {
    let part = |range| {
        let mut sums = vec![0.0; len];
        add(range, &mut sums);
        sums
    };
    let Some(size) = share(rows, work_per_row) else { return part(0..rows) };
    let starts = (0..rows).into_par_iter().step_by(size);
    let mut parts: Vec<_> = starts.map(|start| part(start..rows.min(start + size))).collect();
    let mut total = parts.swap_remove(0);
    parts.iter().for_each(|part| add_scaled(&mut total, 1.0, part));
    total
}

/// Lets `write` change each share of `values`, given the number of its first row.
pub(super) fn write(
    values: &mut [f64],
    work_per_row: usize,
    write: &(dyn Fn(usize, &mut [f64]) + Sync),
) {
    let Some(size) = share(values.len(), work_per_row) else { return write(0, values) };
    values.par_chunks_mut(size).enumerate().for_each(|(index, part)| write(index * size, part));
}

/// The sums of `terms` over the rows of some columns; see [`limiar_linalg::totals`].
pub(super) fn totals<const COLUMNS: usize, const SUMS: usize>(
    columns: [&[f64]; COLUMNS],
    terms: impl Fn([f64; COLUMNS]) -> [f64; SUMS] + Sync,
) -> [f64; SUMS] {
    let sums = sum(columns[0].len(), VISIT, SUMS, &|rows, sums| {
        sums.copy_from_slice(&limiar_linalg::totals(columns.map(|all| &all[rows.clone()]), &terms));
    });
    std::array::from_fn(|at| sums[at])
}
