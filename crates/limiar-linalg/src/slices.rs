//! Operations on one or two plain slices.

use std::array;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::{Combine, Dot, PANEL, Real, Vector, lanes, level};

/// Terms that [`add_weighted_slices`] adds before it widens their sum.
const GROUP: usize = 8;

/// `Σ xᵢzᵢ`
pub fn dot<T: Real>(x: &[T], z: &[T]) -> T {
    reduce::<T, Dot>(x, z)
}

/// `Σ xᵢ`
pub fn sum(x: &[f64]) -> f64 {
    totals(
        [x],
        #[inline(always)]
        |x| x,
    )[0]
}

/// The sums of `terms` over the rows of some equally long columns. Each sum runs in many lanes,
/// so `terms` should have no branch that cannot become a selection.
#[inline]
pub fn totals<const COLUMNS: usize, const SUMS: usize>(
    columns: [&[f64]; COLUMNS],
    terms: impl Fn([f64; COLUMNS]) -> [f64; SUMS],
) -> [f64; SUMS] {
    const LANES: usize = 16;
    dispatch!(level(), _simd => {
        let (len, mut sums) = (columns[0].len(), [[0.0; LANES]; SUMS]);
        let mut runs = [&[][..]; COLUMNS];
        for column in 0..COLUMNS {
            runs[column] = &columns[column].as_chunks::<LANES>().0[..len / LANES];
        }
        #[expect(clippy::needless_range_loop, reason = "`run` is the inner index")]
        for run in 0..len / LANES {
            for lane in 0..LANES {
                let terms = terms(array::from_fn(#[inline(always)] |column| runs[column][run][lane]));
                sums.iter_mut().zip(terms).for_each(|(sums, term)| sums[lane] += term);
            }
        }
        let mut sums = sums.map(|lanes| lanes.iter().sum::<f64>());
        #[expect(clippy::needless_range_loop, reason = "`row` is the inner index")]
        for row in len - len % LANES..len {
            let terms = terms(array::from_fn(#[inline(always)] |column| columns[column][row]));
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
        }
        sums
    })
}

/// `Σ valuesₖ·vector[columnsₖ]`, in several running sums, so that no addition waits for the last.
#[inline]
pub fn sparse_dot(columns: &[u32], values: &[f64], vector: &[f64]) -> f64 {
    let ((columns, last_columns), (values, last)) =
        (columns.as_chunks::<4>(), values.as_chunks::<4>());
    let mut totals = [0.0; 4];
    let mut add = |columns: &[u32], values: &[f64]| {
        for (total, (&column, x)) in totals.iter_mut().zip(columns.iter().zip(values)) {
            *total += vector[column as usize] * x;
        }
    };
    columns.iter().zip(values).for_each(|(columns, values)| add(columns, values));
    add(last_columns, last);
    totals.iter().sum()
}

/// `Σ xᵢzᵢ` in `f64`: the same bits as [`dot`] gives once the values are converted.
pub fn widened_dot<X: Real, Z: Real>(x: &[X], z: &[Z]) -> f64 {
    widened_reduce::<Dot, X, Z>(x, z)
}

/// [`reduce`] in `f64`, whatever the rows are stored as.
pub fn widened_reduce<C: Combine, X: Real, Z: Real>(x: &[X], z: &[Z]) -> f64 {
    dispatch!(level(), simd => reduce_with::<_, f64, C, X, Z>(simd, x, z))
}

/// Combines two rows of equal length into one number.
///
/// The features are spread over the lanes, so the rounding differs from the tile's.
pub fn reduce<T: Real, C: Combine>(x: &[T], z: &[T]) -> T {
    dispatch!(level(), simd => reduce_with::<_, T, C, T, T>(simd, x, z))
}

#[simd]
fn reduce_with<S: Simd, T: Real, C: Combine, X: Real, Z: Real>(simd: S, x: &[X], z: &[Z]) -> T {
    const CHAINS: usize = 4;
    let width = lanes::<T, S>();
    let z = &z[..x.len()];
    let mut totals = [Vector::<T, S>::splat(simd, T::ZERO); CHAINS];
    let (xs, zs) = (x.chunks_exact(CHAINS * width), z.chunks_exact(CHAINS * width));
    let (whole, last) = (x.len() - x.len() % (CHAINS * width), x.len() - x.len() % width);
    for (x, z) in xs.zip(zs) {
        for (chain, total) in totals.iter_mut().enumerate() {
            let part = chain * width..(chain + 1) * width;
            *total = C::step(
                *total,
                load::<S, T, X>(simd, &x[part.clone()]),
                load::<S, T, Z>(simd, &z[part]),
            );
        }
    }
    for (x, z) in x[whole..].chunks_exact(width).zip(z[whole..].chunks_exact(width)) {
        totals[0] = C::step(totals[0], load::<S, T, X>(simd, x), load::<S, T, Z>(simd, z));
    }
    if last < x.len() {
        let (x, z) = (load::<S, T, X>(simd, &x[last..]), load::<S, T, Z>(simd, &z[last..]));
        totals[0] = C::step(totals[0], x, z);
    }
    let [a, b, c, d] = totals;
    let mut joined = C::join_lanes(C::join_lanes(a, b), C::join_lanes(c, d));
    for round in (0..width.ilog2()).rev() {
        for lane in 0..1 << round {
            joined[lane] = C::join(joined[lane], joined[lane + (1 << round)]);
        }
    }
    joined[0]
}

/// One vector from at most that many values, padded with zeros.
#[inline(always)]
pub(crate) fn load<S: Simd, T: Real, U: Real>(simd: S, values: &[U]) -> Vector<T, S> {
    let mut vector = Vector::<T, S>::splat(simd, T::ZERO);
    for lane in 0..lanes::<T, S>() {
        if lane < values.len() {
            vector[lane] = T::from_f64(values[lane].to_f64());
        }
    }
    vector
}

/// `out = x − centre`, subtracted in `f64` and only then rounded.
pub fn subtract<T: Real, U: Real>(x: &[U], centre: &[f64], out: &mut [T]) {
    dispatch!(level(), _simd => {
        for (out, (x, centre)) in out.iter_mut().zip(x.iter().zip(centre)) {
            *out = T::from_f64(x.to_f64() - centre);
        }
    });
}

/// `sums += scale·x`, in the precision of `sums`.
pub fn add_scaled<T: Real, U: Real>(sums: &mut [T], scale: T, x: &[U]) {
    dispatch!(level(), _simd => {
        for (sum, &x) in sums.iter_mut().zip(x) {
            *sum += scale * T::from_f64(x.to_f64());
        }
    });
}

/// Replaces each value with `function` of it, which the compiler should be able to vectorise.
pub fn replace_each(values: &mut [f64], function: impl Fn(f64) -> f64) {
    dispatch!(level(), _simd => values.iter_mut().for_each(|x| *x = function(*x)));
}

/// Replaces each value with `1/√x`.
pub fn take_inverse_roots(values: &mut [f64]) {
    replace_each(values, |x| x.sqrt().recip());
}

/// Whether no value is NaN or infinite.
pub fn all_finite<T: Real>(values: &[T]) -> bool {
    dispatch!(level(), _simd => {
        // No early exit, so that the loop vectorises.
        values.iter().fold(true, |finite, &x| finite & (x < T::INFINITY) & (x > -T::INFINITY))
    })
}

/// Replaces the values with `function` of them, a vector at a time.
#[inline(always)]
pub fn map_in_place<T: Real, S: Simd>(
    simd: S,
    values: &mut [T],
    function: impl Fn(Vector<T, S>) -> Vector<T, S>,
) {
    let mut chunks = values.chunks_exact_mut(lanes::<T, S>());
    for chunk in &mut chunks {
        function(Vector::<T, S>::from_slice(simd, chunk)).store_slice(chunk);
    }
    let rest = chunks.into_remainder();
    if !rest.is_empty() {
        rest.copy_from_slice(&function(load::<S, T, T>(simd, rest)).as_slice()[..rest.len()]);
    }
}

/// [`add_weighted_slices`], over the `(row number, weight)` pairs in `terms`. The rows lie one after
/// another in `rows`, each as long as `sums`.
pub fn add_weighted_rows<T: Real>(sums: &mut [f64], terms: &[(u32, T)], rows: &[T]) {
    let len = sums.len();
    add_weighted_slices(
        sums,
        terms.iter().map(|&(row, weight)| (&rows[row as usize * len..], weight)),
    );
}

/// `sums += Σ weight·row`, over the `(row, weight)` pairs in `terms`.
///
/// `sums` is a whole number of panels, and no row is shorter. Only eight terms at a time are added
/// in `T`, so long sums lose no more than their terms did.
pub fn add_weighted_slices<'a, T: Real>(
    sums: &mut [f64],
    terms: impl Iterator<Item = (&'a [T], T)>,
) {
    dispatch!(level(), simd => {
        let (mut group, mut count) = ([(&[][..], T::ZERO); GROUP], 0);
        for term in terms {
            group[count] = term;
            count = (count + 1) % GROUP;
            if count == 0 {
                add_group(simd, sums, &group);
            }
        }
        if count > 0 {
            add_group(simd, sums, &group[..count]);
        }
    });
}

#[inline(always)]
fn add_group<S: Simd, T: Real>(simd: S, sums: &mut [f64], terms: &[(&[T], T)]) {
    let width = lanes::<T, S>();
    for (index, sums) in sums.as_chunks_mut::<PANEL>().0.iter_mut().enumerate() {
        let mut partial = [Vector::<T, S>::splat(simd, T::ZERO); PANEL / 2];
        for &(row, weight) in terms {
            let values = row.as_chunks::<PANEL>().0[index].chunks_exact(width);
            for (partial, values) in partial.iter_mut().zip(values) {
                *partial = Vector::<T, S>::from_slice(simd, values).mul_add(weight, *partial);
            }
        }
        for (&partial, sums) in partial.iter().zip(sums.chunks_exact_mut(width)) {
            T::add_lanes(simd, partial, sums);
        }
    }
}
