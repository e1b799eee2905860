//! The rows that could still be among one query's nearest.
//!
//! An estimate `a` with error `e` places a row's distance between `a − e` and `a + e`. Once `k` rows
//! are known to be within some limit, a row whose lower end is beyond that limit is out.

use limiar_core::{Distance, Features, Metric};

use crate::Neighbor;

/// Beyond any estimate, yet with a square that an `f32` holds.
const NO_LIMIT: f32 = (1u64 << 62) as f32;
/// Up to this `k`, the upper ends are kept in order as they come.
const SORTED_K: usize = 16;
/// Rows that are measured together.
pub(super) const BATCH: usize = 8;
/// Candidates beyond twice `k` that may wait to be measured.
const WAITING: usize = 512;

/// A search for the `k` nearest of `rows` to each of the `queries`.
pub(super) struct Task<'a> {
    pub(super) rows: &'a Features<'a>,
    pub(super) metric: &'a dyn Distance,
    pub(super) queries: &'a Features<'a>,
    pub(super) k: usize,
}

/// How one query's estimates relate to its distances, apart from each row's own error.
///
/// An estimate is within `relative·t + absolute` of `t`, which is `scale` times the distance. For
/// the cosine, `t` is the chord between the two unit rows, `√(2·distance)`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tolerance {
    pub(super) scale: f64,
    pub(super) relative: f32,
    pub(super) absolute: f32,
}

impl Tolerance {
    /// The estimates are the distances themselves.
    pub(super) const EXACT: Self = Self { scale: 1.0, relative: 0.0, absolute: 0.0 };
}

pub(super) struct Shortlist<'a> {
    task: &'a Task<'a>,
    metric: Option<Metric>,
    query: usize,
    tolerance: Option<Tolerance>,
    limit: f32,
    /// The smallest upper ends.
    uppers: Vec<f32>,
    /// The lower end and the number of each row that waits to be measured.
    candidates: Vec<(f32, u32)>,
    found: Vec<Neighbor>,
    /// How many rows have been measured for this query.
    pub(super) measured: usize,
}

impl<'a> Shortlist<'a> {
    pub(super) fn new(task: &'a Task<'a>) -> Self {
        Self {
            task,
            metric: task.metric.as_metric(),
            query: 0,
            tolerance: None,
            limit: NO_LIMIT,
            uppers: Vec::with_capacity(task.k),
            candidates: Vec::with_capacity(task.k + 4 * BATCH),
            found: Vec::new(),
            measured: 0,
        }
    }

    /// Turns to a query. With no tolerance it has no estimates, and every row will be measured.
    pub(super) fn start(&mut self, query: usize, tolerance: Option<Tolerance>) {
        (self.query, self.tolerance, self.limit) = (query, tolerance, NO_LIMIT);
        self.measured = 0;
        self.candidates.clear();
        self.found.clear();
        self.uppers.clear();
        if self.task.k <= SORTED_K {
            self.uppers.resize(self.task.k, f32::INFINITY);
        }
        let surplus = self.task.queries.surplus(query);
        if let (Some(tolerance), Some(metric), [_, ..]) =
            (&mut self.tolerance, self.metric, surplus)
        {
            tolerance.absolute += (tolerance.scale * hidden_by(surplus, metric)) as f32;
        }
    }

    /// Whether the query takes estimates.
    pub(super) fn is_open(&self) -> bool {
        self.tolerance.is_some()
    }

    pub(super) fn k(&self) -> usize {
        self.task.k
    }

    /// No row whose lower end is above this is wanted.
    #[inline]
    pub(super) fn limit(&self) -> f32 {
        self.limit
    }

    /// Takes note that `k` rows have upper ends of at most `upper`.
    #[inline]
    pub(super) fn tighten(&mut self, upper: f32) {
        let Tolerance { relative, absolute, .. } = self.tolerance.unwrap_or_default();
        self.limit = lesser((upper + 2.0 * absolute) * (1.0 + 3.0 * relative), self.limit);
    }

    /// Considers a row, which must not have been offered before.
    #[inline]
    pub(super) fn offer(&mut self, row: u32, estimate: f32, error: f32) {
        self.candidates.push((estimate - error, row));
        let (k, mut upper) = (self.task.k, estimate + error);
        if k <= SORTED_K {
            let mut kth = upper;
            for slot in &mut self.uppers {
                (kth, upper) = (lesser(*slot, upper), if *slot > upper { *slot } else { upper });
                *slot = kth;
            }
            self.tighten(kth);
        } else {
            self.uppers.push(upper);
            if self.uppers.len() == k || self.uppers.len() == k + k / 2 {
                self.select_uppers();
            }
        }
        if self.candidates.len() >= 2 * k + WAITING {
            self.make_room();
        }
    }

    /// The rows that are still in the running, unless some had to be measured on the way.
    pub(super) fn candidates(&mut self) -> Option<impl ExactSizeIterator<Item = usize> + Clone> {
        self.select_uppers();
        self.drop_distant();
        let complete = self.is_open() && self.found.is_empty();
        complete.then(|| self.candidates.iter().map(|&(_, row)| row as usize))
    }

    /// The nearest rows, in order of distance and then of row.
    pub(super) fn finish(&mut self) -> &[Neighbor] {
        if self.is_open() {
            self.select_uppers();
            self.measure_candidates();
        } else {
            self.measure_all();
        }
        &self.found
    }

    fn select_uppers(&mut self) {
        let k = self.task.k;
        if k > SORTED_K && self.uppers.len() >= k {
            let kth = *self.uppers.select_nth_unstable_by_key(k - 1, |&upper| rank(upper)).1;
            self.uppers.truncate(k);
            self.tighten(kth);
        }
    }

    fn drop_distant(&mut self) {
        let mut kept = 0;
        for at in 0..self.candidates.len() {
            let candidate = self.candidates[at];
            self.candidates[kept] = candidate;
            kept += usize::from(candidate.0 <= self.limit);
        }
        self.candidates.truncate(kept);
    }

    #[cold]
    fn make_room(&mut self) {
        self.select_uppers();
        self.drop_distant();
        if self.candidates.len() > self.task.k + WAITING / 2 {
            self.measure_candidates();
        }
    }

    /// Measures the likeliest first, since their distances may rule out the rest.
    fn measure_candidates(&mut self) {
        self.drop_distant();
        let mut candidates = std::mem::take(&mut self.candidates);
        let k = self.task.k;
        let sure = candidates.len().min(k.next_multiple_of(BATCH));
        if sure < candidates.len() {
            candidates.select_nth_unstable_by_key(sure, |&(lower, _)| rank(lower));
            candidates[sure..].sort_unstable_by_key(|&(lower, _)| rank(lower));
        }
        let (sure, doubtful) = candidates.split_at(sure);
        self.settle(sure);
        for batch in doubtful.chunks((k / 4).max(1).next_multiple_of(BATCH)) {
            self.keep_nearest();
            self.limit_to(self.found[k - 1].distance);
            if batch[0].0 > self.limit {
                break;
            }
            self.settle(batch);
        }
        self.keep_nearest();
        candidates.clear();
        self.candidates = candidates;
    }

    fn settle(&mut self, candidates: &[(f32, u32)]) {
        if self.estimates_are_exact() {
            let neighbor =
                |&(lower, row): &(f32, u32)| Neighbor { row: row as usize, distance: lower.into() };
            self.found.extend(candidates.iter().map(neighbor));
        } else {
            candidates
                .chunks(BATCH)
                .for_each(|batch| self.measure(batch.iter().map(|&(_, row)| row)));
        }
    }

    fn measure_all(&mut self) {
        let Task { rows, queries, k, .. } = *self.task;
        // By the cosine, every row is equally far from a row of zeros.
        let all_tie = self.metric == Some(Metric::Cosine)
            && queries.row(self.query).non_zeros().next().is_none();
        let len = if all_tie { k } else { rows.len() } as u32;
        let mut farthest = f64::INFINITY;
        for first in (0..len).step_by(BATCH) {
            let before = self.found.len();
            self.measure(first..len.min(first.saturating_add(BATCH as u32)));
            if before >= k && self.found[before..].iter().all(|one| one.distance >= farthest) {
                self.found.truncate(before);
            } else if self.found.len() >= 2 * k {
                self.keep_nearest();
                farthest = self.found[k - 1].distance;
            }
        }
        self.keep_nearest();
    }

    /// Adds up to [`BATCH`] rows to those found.
    fn measure(&mut self, batch: impl ExactSizeIterator<Item = u32>) {
        let Task { rows, metric, queries, .. } = *self.task;
        let (query, surplus) = (queries.row(self.query), queries.surplus(self.query));
        let (mut chosen, mut distances) = ([0; BATCH], [0.0; BATCH]);
        let chosen = &mut chosen[..batch.len()];
        chosen.iter_mut().zip(batch).for_each(|(slot, row)| *slot = row);
        if let (Some(metric), []) = (self.metric, surplus) {
            metric.write_distances(query, rows, chosen, &mut distances[..chosen.len()]);
        } else {
            for (slot, &row) in distances.iter_mut().zip(&*chosen) {
                let distance = metric.distance_with_surplus(query, surplus, rows.row(row as usize));
                // A NaN is put first, where it will be noticed, and −0 is made 0.
                *slot = if distance.is_nan() { -distance.abs() } else { distance + 0.0 };
            }
        }
        let neighbor = |(&row, distance): (&u32, f64)| Neighbor { row: row as usize, distance };
        self.found.extend(chosen.iter().zip(distances).map(neighbor));
        self.measured += chosen.len();
    }

    fn keep_nearest(&mut self) {
        keep_nearest(&mut self.found, self.task.k);
    }

    fn estimates_are_exact(&self) -> bool {
        self.tolerance.is_some_and(|it| it.relative == 0.0 && it.absolute == 0.0)
    }

    /// Takes note that `k` rows have been measured at no more than `distance`.
    fn limit_to(&mut self, distance: f64) {
        let Tolerance { scale, relative, absolute } = self.tolerance.unwrap_or_default();
        let cosine = self.metric == Some(Metric::Cosine);
        let reach = if cosine { (2.0 * distance).sqrt() } else { scale * distance };
        self.limit = lesser((reach as f32 + absolute) * (1.0 + 3.0 * relative), self.limit);
    }
}

/// Sorts by distance and then by row, and keeps the first `k`.
pub(super) fn keep_nearest(found: &mut Vec<Neighbor>, k: usize) {
    found.sort_by(|a, b| a.distance.total_cmp(&b.distance).then(a.row.cmp(&b.row)));
    found.truncate(k);
}

/// A query's surplus is the same against every row, so estimates leave it out. This is the largest
/// difference between two distances that adding it could turn into a tie.
fn hidden_by(surplus: &[f64], metric: Metric) -> f64 {
    let size = metric.between(surplus, &[]);
    let rounding = 4.0 * f64::EPSILON * (surplus.len() + 1) as f64;
    match metric {
        Metric::Euclidean => rounding.sqrt() * size,
        Metric::Chebyshev => size,
        Metric::Cosine => rounding.sqrt(),
        // Any amount above 0 makes sure that the rows are measured.
        Metric::Manhattan | Metric::Hamming => rounding * size,
    }
}

/// Sorts as `end` does among values of at least 0, and puts the rest before them in any order.
#[inline]
fn rank(end: f32) -> i32 {
    end.to_bits().cast_signed()
}

/// `f32::min` without its care for NaN, which is slow.
#[inline]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}
