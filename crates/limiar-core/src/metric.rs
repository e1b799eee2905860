//! How far apart two rows are.
//!
//! Every sum is taken in `f64`, a feature at a time and in order, as a plain loop would take it. So
//! a distance has the same bits for dense and sparse rows, and on every processor. Only where the
//! squares would overflow or vanish are the values rescaled first.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use limiar_linalg::{AbsoluteDifference, Dot, LargestDifference, Real, SquaredDifference};
use limiar_linalg::{Mismatches, SecondSquared, all_finite, combine_in_order};
use serde::{Deserialize, Serialize};

use crate::{Features, Row};

/// Sums of squares that lost nothing to underflow, and whose products do not overflow.
const SAFE_SQUARES: RangeInclusive<f64> = 1e-150..=1e150;

/// A measure of how far apart two rows are: a [`Metric`], a closure over two `&[f64]`, or your own.
pub trait Distance: Send + Sync {
    /// The distance from `x` to `z`: finite, and smaller for rows that are more alike.
    fn distance(&self, x: Row, z: Row) -> f64;

    /// The distance when `x` also has [`surplus`](Features::surplus) features, which are 0 in `z`.
    /// They are ignored unless this is overridden.
    fn distance_with_surplus(&self, x: Row, surplus: &[f64], z: Row) -> f64 {
        let _ = surplus;
        self.distance(x, z)
    }

    /// The built-in metric that this is, if any, which lets a search skip most rows.
    fn as_metric(&self) -> Option<Metric> {
        None
    }
}

impl<F: Fn(&[f64], &[f64]) -> f64 + Send + Sync> Distance for F {
    fn distance(&self, x: Row, z: Row) -> f64 {
        self(&values(x), &values(z))
    }
}

/// The built-in distances.
///
/// ```
/// use limiar_core::Metric;
///
/// assert_eq!(Metric::Euclidean.between(&[0.0, 0.0], &[3.0, 4.0]), 5.0);
/// assert_eq!(Metric::Hamming.between(&[1.0, 2.0], &[3.0, 2.0]), 1.0);
/// ```
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Metric {
    /// `√Σ (xᵢ − zᵢ)²`
    #[default]
    Euclidean,
    /// `Σ |xᵢ − zᵢ|`
    Manhattan,
    /// `max |xᵢ − zᵢ|`
    Chebyshev,
    /// `1 − x·z / (‖x‖‖z‖)`, or 1 if either row is all zeros. It breaks the triangle inequality.
    Cosine,
    /// The number of features that differ. On rows of 0 and 1 it equals the Manhattan distance.
    Hamming,
}

impl Distance for Metric {
    fn distance(&self, x: Row, z: Row) -> f64 {
        self.distance_with_surplus(x, &[], z)
    }

    fn distance_with_surplus(&self, x: Row, surplus: &[f64], z: Row) -> f64 {
        let pairs = Pairs { x, surplus, z };
        match self {
            Self::Euclidean => pairs.euclidean(),
            Self::Manhattan => pairs.fold(0.0, |sum, x, z| sum + (x - z).abs()),
            Self::Chebyshev => pairs.chebyshev(),
            Self::Cosine => pairs.cosine(),
            Self::Hamming => pairs.fold(0usize, |count, x, z| count + usize::from(x != z)) as f64,
        }
    }

    fn as_metric(&self) -> Option<Metric> {
        Some(*self)
    }
}

impl Metric {
    /// Every built-in metric.
    pub const ALL: [Self; 5] =
        [Self::Euclidean, Self::Manhattan, Self::Chebyshev, Self::Cosine, Self::Hamming];

    /// The distance between two slices. The shorter one is taken to go on with zeros. It is NaN
    /// if any value is not finite.
    pub fn between(self, x: &[f64], z: &[f64]) -> f64 {
        if all_finite(x) && all_finite(z) { self.distance(x.into(), z.into()) } else { f64::NAN }
    }

    /// Writes the distance from `x` to each `chosen` one of `rows`, which are as wide as `x`.
    /// It gives the same bits as [`distance`](Distance::distance), sooner.
    pub fn write_distances(self, x: Row, rows: &Features, chosen: &[u32], out: &mut [f64]) {
        match (rows.as_dense::<f32>(), rows.as_dense::<f64>()) {
            (Some(rows), _) => self.side_by_side(x, rows, chosen, out),
            (_, Some(rows)) => self.side_by_side(x, rows, chosen, out),
            _ => out.fill(f64::NAN),
        }
        for (out, &row) in out.iter_mut().zip(chosen).filter(|(out, _)| out.is_nan()) {
            *out = self.distance(x, rows.row(row as usize));
        }
    }

    /// Leaves NaN for each row that has to be measured alone.
    fn side_by_side<T: Real>(self, x: Row, rows: &[T], chosen: &[u32], out: &mut [f64]) {
        let x: &[f64] = &values(x);
        match self {
            Self::Euclidean => {
                combine_in_order::<T, SquaredDifference>(x, rows, chosen, out);
                out.iter_mut().for_each(|sum| *sum = root(*sum).unwrap_or(f64::NAN));
            }
            Self::Manhattan => combine_in_order::<T, AbsoluteDifference>(x, rows, chosen, out),
            Self::Chebyshev => combine_in_order::<T, LargestDifference>(x, rows, chosen, out),
            Self::Cosine => {
                let xx = x.iter().map(|x| x * x).sum();
                let mut squares = vec![0.0; chosen.len()];
                combine_in_order::<T, SecondSquared>(x, rows, chosen, &mut squares);
                combine_in_order::<T, Dot>(x, rows, chosen, out);
                for (out, zz) in out.iter_mut().zip(squares) {
                    *out = one_minus_cosine([*out, xx, zz]).unwrap_or(f64::NAN);
                }
            }
            Self::Hamming => combine_in_order::<T, Mismatches>(x, rows, chosen, out),
        }
    }
}

/// The values of two rows, feature by feature. Those that are 0 in both may be left out.
#[derive(Clone, Copy)]
struct Pairs<'a> {
    x: Row<'a>,
    surplus: &'a [f64],
    z: Row<'a>,
}

impl Pairs<'_> {
    fn euclidean(self) -> f64 {
        root(self.fold(0.0, |sum, x, z| sum + (x - z) * (x - z))).unwrap_or_else(|| {
            let largest = self.chebyshev();
            if largest == 0.0 {
                return 0.0;
            }
            let unit = unit_near(largest);
            self.fold(0.0, |sum, x, z| sum + ((x - z) / unit).powi(2)).sqrt() * unit
        })
    }

    fn chebyshev(self) -> f64 {
        self.fold(0.0, |most, x, z| if (x - z).abs() > most { (x - z).abs() } else { most })
    }

    fn cosine(self) -> f64 {
        let add = |[xz, xx, zz]: [f64; 3], x: f64, z: f64| [xz + x * z, xx + x * x, zz + z * z];
        let rescaled = || {
            let largest = self.fold([0.0; 2], |[a, b], x, z| [x.abs().max(a), z.abs().max(b)]);
            let [x_unit, z_unit] = largest.map(unit_near);
            one_minus_cosine(self.fold([0.0; 3], |sums, x, z| add(sums, x / x_unit, z / z_unit)))
        };
        one_minus_cosine(self.fold([0.0; 3], add)).or_else(rescaled).unwrap_or(1.0)
    }

    #[inline]
    fn fold<A>(self, start: A, step: impl Fn(A, f64, f64) -> A) -> A {
        let Self { x, surplus, z } = self;
        let alike = x.width() == z.width();
        let total = match (x.as_dense::<f32>(), x.as_dense::<f64>(), z.as_dense(), z.as_dense()) {
            (Some(x), _, Some(z), _) if alike => fold_dense::<_, _, f32>(x, z, start, &step),
            (Some(x), _, _, Some(z)) if alike => fold_dense::<_, _, f64>(x, z, start, &step),
            (_, Some(x), Some(z), _) if alike => fold_dense(x, z, start, &step),
            (_, Some(x), _, Some(z)) if alike => fold_dense(x, z, start, &step),
            _ => match (x.as_sparse(), z.as_sparse()) {
                (Some(x), Some(z)) => fold_sparse(x, z, start, &step),
                _ => x.paired(z).fold(start, |total, (x, z)| step(total, x, z)),
            },
        };
        surplus.iter().fold(total, |total, &x| step(total, x, 0.0))
    }
}

#[inline]
fn fold_dense<A, X: Real, Z: Real>(
    x: &[X],
    z: &[Z],
    start: A,
    step: impl Fn(A, f64, f64) -> A,
) -> A {
    x.iter().zip(z).fold(start, |total, (x, z)| step(total, x.to_f64(), z.to_f64()))
}

/// A merge with no branch on which row comes next, since no processor could predict it.
#[inline]
fn fold_sparse<A>(
    (x_columns, x): (&[u32], &[f64]),
    (z_columns, z): (&[u32], &[f64]),
    mut total: A,
    step: impl Fn(A, f64, f64) -> A,
) -> A {
    let (mut i, mut j) = (0, 0);
    while i < x.len() && j < z.len() {
        let (in_x, in_z) = (x_columns[i] <= z_columns[j], z_columns[j] <= x_columns[i]);
        total = step(total, x[i] * f64::from(in_x), z[j] * f64::from(in_z));
        (i, j) = (i + usize::from(in_x), j + usize::from(in_z));
    }
    let total = x[i..].iter().fold(total, |total, &x| step(total, x, 0.0));
    z[j..].iter().fold(total, |total, &z| step(total, 0.0, z))
}

fn root(squares: f64) -> Option<f64> {
    SAFE_SQUARES.contains(&squares).then(|| squares.sqrt())
}

fn one_minus_cosine([xz, xx, zz]: [f64; 3]) -> Option<f64> {
    let safe = SAFE_SQUARES.contains(&xx) && SAFE_SQUARES.contains(&zz);
    safe.then(|| (1.0 - xz / (xx * zz).sqrt()).clamp(0.0, 2.0))
}

/// A power of two near `size`, so that dividing by it rounds nothing.
fn unit_near(size: f64) -> f64 {
    let exponent = size.clamp(f64::MIN_POSITIVE, f64::MAX).to_bits() >> f64::FRACTION_BITS;
    f64::from_bits(exponent << f64::FRACTION_BITS)
}

fn values(row: Row<'_>) -> Cow<'_, [f64]> {
    row.as_dense().map_or_else(|| row.to_vec().into(), Cow::Borrowed)
}
