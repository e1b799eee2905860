//! Some rows of a matrix, measured from a centre in `f64`: the sums behind means and variances.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::real::MAX_F64_LANES;
use crate::{Real, lanes, level};

/// Rows that are summed in registers before the totals are touched.
const RUN: usize = 8;

/// Some of a matrix's rows `x`, with their weights `w`, and a centre `c` as wide as they are.
#[derive(Clone, Copy, Debug)]
pub struct Deviations<'a, T> {
    /// The whole matrix, row after row.
    pub values: &'a [T],
    /// The numbers of the chosen rows.
    pub rows: &'a [usize],
    /// A weight for every row of the matrix, unless all are 1.
    pub weights: Option<&'a [f64]>,
    /// `c`
    pub centre: &'a [f64],
}

impl<T: Real> Deviations<'_, T> {
    /// `Σ w(x − c)` and `Σ w(x − c)²`, for each column.
    pub fn sums(&self) -> [Vec<f64>; 2] {
        self.fold::<Powers>()
    }

    /// `Σ w(x − c)`, and the summed weight of the rows where `x < c`, for each column.
    pub fn sums_and_below(&self) -> [Vec<f64>; 2] {
        self.fold::<SumAndBelow>()
    }

    /// The summed weight of the rows where `x > c`, for each column.
    pub fn above(&self) -> Vec<f64> {
        let [above, _] = self.fold::<Above>();
        above
    }

    fn fold<F: Fold>(&self) -> [Vec<f64>; 2] {
        let centre = self.padded_centre();
        let (mut firsts, mut seconds) = (vec![0.0; centre.len()], vec![0.0; centre.len()]);
        dispatch!(level(), simd => add_sums::<_, T, F>(simd, self, &centre, &mut firsts, &mut seconds));
        firsts.truncate(self.centre.len());
        seconds.truncate(self.centre.len());
        [firsts, seconds]
    }

    /// The weight of a row of the matrix.
    #[inline(always)]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    pub(crate) fn padded_centre(&self) -> Vec<f64> {
        let mut centre = Vec::with_capacity(self.centre.len() + MAX_F64_LANES);
        centre.extend(self.centre);
        centre.resize(centre.len().next_multiple_of(MAX_F64_LANES), 0.0);
        centre
    }
}

/// One vector of `values`, from `start`. Lanes beyond a row's end read the next row, so what is
/// computed in them must be dropped.
#[inline(always)]
pub(crate) fn load_over<S: Simd, T: Real>(simd: S, values: &[T], start: usize) -> S::f64s {
    #[cold]
    fn last<T: Real>(values: &[T]) -> [f64; MAX_F64_LANES] {
        std::array::from_fn(|lane| values.get(lane).map_or(0.0, |x| x.to_f64()))
    }
    match values.get(start..start.wrapping_add(lanes::<f64, S>())) {
        Some(x) => S::f64s::from_fn(
            simd,
            #[inline(always)]
            |lane| x[lane].to_f64(),
        ),
        None => S::f64s::from_slice(simd, &last(&values[start..])[..lanes::<f64, S>()]),
    }
}

/// How a row's `x − c` and weight are added to a pair of sums.
trait Fold {
    fn step<S: Simd>(simd: S, sums: [S::f64s; 2], gap: S::f64s, weight: S::f64s) -> [S::f64s; 2];
}

struct Powers;
struct SumAndBelow;
struct Above;

impl Fold for Powers {
    #[inline(always)]
    fn step<S: Simd>(_: S, sums: [S::f64s; 2], gap: S::f64s, weight: S::f64s) -> [S::f64s; 2] {
        let weighted = gap * weight;
        [sums[0] + weighted, weighted.mul_add(gap, sums[1])]
    }
}

impl Fold for SumAndBelow {
    #[inline(always)]
    fn step<S: Simd>(simd: S, sums: [S::f64s; 2], gap: S::f64s, weight: S::f64s) -> [S::f64s; 2] {
        let below = gap.simd_lt(S::f64s::splat(simd, 0.0));
        [gap.mul_add(weight, sums[0]), below.select(sums[1] + weight, sums[1])]
    }
}

impl Fold for Above {
    #[inline(always)]
    fn step<S: Simd>(simd: S, sums: [S::f64s; 2], gap: S::f64s, weight: S::f64s) -> [S::f64s; 2] {
        [gap.simd_gt(S::f64s::splat(simd, 0.0)).select(sums[0] + weight, sums[0]), sums[1]]
    }
}

#[simd]
fn add_sums<S: Simd, T: Real, F: Fold>(
    simd: S,
    given: &Deviations<T>,
    centre: &[f64],
    firsts: &mut [f64],
    seconds: &mut [f64],
) {
    let (width, depth, values) = (lanes::<f64, S>(), given.centre.len(), given.values);
    for rows in given.rows.chunks(RUN) {
        let (mut starts, mut weights) = ([0; RUN], [0.0; RUN]);
        for (at, &row) in (0..RUN).zip(rows) {
            (starts[at], weights[at]) = (row * depth, given.weight(row));
        }
        let totals = firsts.chunks_exact_mut(width).zip(seconds.chunks_exact_mut(width));
        let parts = totals.zip(centre.chunks_exact(width)).take(depth.div_ceil(width));
        for (part, ((firsts, seconds), centre)) in parts.enumerate() {
            let centre = S::f64s::from_slice(simd, centre);
            let mut sums = [S::f64s::splat(simd, 0.0); 2];
            for at in 0..RUN {
                if at < rows.len() {
                    let gap = load_over(simd, values, starts[at] + part * width) - centre;
                    sums = F::step(simd, sums, gap, S::f64s::splat(simd, weights[at]));
                }
            }
            f64::add_lanes(simd, sums[0], firsts);
            f64::add_lanes(simd, sums[1], seconds);
        }
    }
}
