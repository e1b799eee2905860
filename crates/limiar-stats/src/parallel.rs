//! Threads where they pay, in an order that does not depend on how many there are.

use std::ops::Range;

use rayon::prelude::*;

/// Below this many multiplications, handing work to other threads costs more than it saves.
pub(crate) const THREADED_WORK: usize = 200_000;

/// `part(0)`, `part(1)`, …, which take about `work` multiplications in all.
pub(crate) fn map_parts<T: Send>(
    count: usize,
    work: usize,
    part: impl Fn(usize) -> T + Send + Sync,
) -> Vec<T> {
    if count > 1 && work >= THREADED_WORK {
        (0..count).into_par_iter().with_max_len(1).map(part).collect()
    } else {
        (0..count).map(part).collect()
    }
}

/// Halves `range` until the pieces are at most `longest`, and merges what `piece` makes of them.
pub(crate) fn in_halves<T: Send>(
    range: Range<usize>,
    longest: usize,
    piece: &(dyn Fn(Range<usize>) -> T + Sync),
    merge: &(dyn Fn(T, T) -> T + Sync),
) -> T {
    if range.len() <= longest.max(1) {
        return piece(range);
    }
    let middle = range.start + range.len() / 2;
    let half = |half| in_halves(half, longest, piece, merge);
    let (first, second) = rayon::join(|| half(range.start..middle), || half(middle..range.end));
    merge(first, second)
}
