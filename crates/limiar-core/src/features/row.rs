//! One sample, and the operations that algorithms need of it in any layout.

use std::any::TypeId;
use std::iter;

use limiar_linalg::{
    Combine, Dot, Real, SquaredDifference, add_scaled, dot, sparse_dot, subtract, widened_reduce,
};

/// One row of [`Features`](super::Features), borrowed.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a>(pub(super) Layout<'a>);

#[derive(Clone, Copy, Debug)]
pub(super) enum Layout<'a> {
    Single(&'a [f32]),
    Double(&'a [f64]),
    Sparse { columns: &'a [u32], values: &'a [f64], width: usize },
}

impl<'a> From<&'a [f64]> for Row<'a> {
    #[inline]
    fn from(values: &'a [f64]) -> Self {
        Self(Layout::Double(values))
    }
}

impl<'a> From<&'a [f32]> for Row<'a> {
    #[inline]
    fn from(values: &'a [f32]) -> Self {
        Self(Layout::Single(values))
    }
}

impl<'a> Row<'a> {
    /// A sparse row, whose `columns` ascend and are below `width`.
    #[doc(hidden)]
    #[inline]
    pub fn sparse(columns: &'a [u32], values: &'a [f64], width: usize) -> Self {
        Self(Layout::Sparse { columns, values, width })
    }

    /// The number of features.
    #[inline]
    pub fn width(self) -> usize {
        match self.0 {
            Layout::Single(values) => values.len(),
            Layout::Double(values) => values.len(),
            Layout::Sparse { width, .. } => width,
        }
    }

    /// One feature; 0 beyond the width.
    #[inline]
    pub fn get(self, column: usize) -> f64 {
        let value = match self.0 {
            Layout::Single(values) => values.get(column).map(|&value| value.into()),
            Layout::Double(values) => values.get(column).copied(),
            Layout::Sparse { columns, values, .. } => {
                columns.binary_search_by_key(&column, |&c| c as usize).ok().map(|at| values[at])
            }
        };
        value.unwrap_or(0.0)
    }

    /// The values, if they are stored densely as `T`.
    #[inline]
    pub fn as_dense<T: Real>(self) -> Option<&'a [T]> {
        match self.0 {
            Layout::Single(values) => same_type(values),
            Layout::Double(values) => same_type(values),
            Layout::Sparse { .. } => None,
        }
    }

    /// The columns, ascending, and their values, if the row is stored sparsely.
    #[inline]
    pub fn as_sparse(self) -> Option<(&'a [u32], &'a [f64])> {
        match self.0 {
            Layout::Sparse { columns, values, .. } => Some((columns, values)),
            _ => None,
        }
    }

    /// The `(column, value)` of each feature that is not 0, in order.
    #[inline]
    pub fn non_zeros(self) -> impl Iterator<Item = (usize, f64)> + Clone + 'a {
        let stored = self.as_sparse().map_or(self.width(), |(columns, _)| columns.len());
        let entry = move |at: usize| match self.0 {
            Layout::Single(values) => (at, values[at].into()),
            Layout::Double(values) => (at, values[at]),
            Layout::Sparse { columns, values, .. } => (columns[at] as usize, values[at]),
        };
        (0..stored).map(entry).filter(|&(_, value)| value != 0.0)
    }

    /// The pair of values in each column where either row is not 0, in order.
    pub fn paired(self, other: Row<'a>) -> impl Iterator<Item = (f64, f64)> + 'a {
        let (mut left, mut right) = (self.non_zeros().peekable(), other.non_zeros().peekable());
        iter::from_fn(move || {
            let column = left.peek().into_iter().chain(right.peek()).map(|entry| entry.0).min()?;
            let here = |entry: &(usize, f64)| entry.0 == column;
            let value = |entry: Option<(usize, f64)>| entry.map_or(0.0, |entry| entry.1);
            Some((value(left.next_if(here)), value(right.next_if(here))))
        })
    }

    /// Starts loading the row into the cache, so that it is there when its turn comes.
    #[inline]
    pub fn prefetch(self) {
        match self.0 {
            Layout::Single(values) => limiar_linalg::prefetch(values),
            Layout::Double(values) => limiar_linalg::prefetch(values),
            Layout::Sparse { columns, values, .. } => {
                limiar_linalg::prefetch(columns);
                limiar_linalg::prefetch(values);
            }
        }
    }

    /// The values as a new dense vector.
    pub fn to_vec(self) -> Vec<f64> {
        let mut values = vec![0.0; self.width()];
        self.write(&mut values);
        values
    }

    /// `out = x`, where `out` is as wide as the row.
    #[inline(always)]
    pub fn write<T: Real>(self, out: &mut [T]) {
        #[inline(always)]
        fn convert<T: Real, U: Real>(values: &[U], out: &mut [T]) {
            out.iter_mut().zip(values).for_each(|(out, x)| *out = T::from_f64(x.to_f64()));
        }
        match self.0 {
            Layout::Single(values) => convert(values, out),
            Layout::Double(values) => convert(values, out),
            Layout::Sparse { columns, values, .. } => {
                out.fill(T::ZERO);
                columns.iter().zip(values).for_each(|(&at, &x)| out[at as usize] = T::from_f64(x));
            }
        }
    }

    /// `out = x − centre`, subtracted in `f64` and only then rounded.
    #[inline]
    pub fn write_centred<T: Real>(self, centre: &[f64], out: &mut [T]) {
        match self.0 {
            Layout::Single(values) => subtract(values, centre, out),
            Layout::Double(values) => subtract(values, centre, out),
            Layout::Sparse { .. } => {
                out.iter_mut().zip(centre).for_each(|(out, c)| *out = T::from_f64(0.0 - c));
                self.non_zeros().for_each(|(at, x)| out[at] = T::from_f64(x - centre[at]));
            }
        }
    }

    /// `sums += scale·x`
    #[inline]
    pub fn add_to<T: Real>(self, scale: T, sums: &mut [T]) {
        match self.0 {
            Layout::Single(values) => add_scaled(sums, scale, values),
            Layout::Double(values) => add_scaled(sums, scale, values),
            Layout::Sparse { columns, values, .. } => {
                for (&column, &x) in columns.iter().zip(values) {
                    sums[column as usize] += scale * T::from_f64(x);
                }
            }
        }
    }

    /// `weights·x`, in `f64`.
    #[inline]
    pub fn dot(self, weights: &[f64]) -> f64 {
        match self.0 {
            Layout::Single(values) => limiar_linalg::widened_dot(values, weights),
            Layout::Double(values) => dot(values, weights),
            Layout::Sparse { columns, values, .. } => sparse_dot(columns, values, weights),
        }
    }

    /// `x·z`, in `f64`.
    pub fn dot_row(self, other: Row<'a>) -> f64 {
        self.combine::<Dot>(other, |x, z| x * z)
    }

    /// `‖x − z‖²`, in `f64`.
    pub fn squared_distance(self, other: Row<'a>) -> f64 {
        self.combine::<SquaredDifference>(other, |x, z| (x - z) * (x - z))
    }

    /// Sums `term` over the columns, which `C` does on vectors.
    fn combine<C: Combine>(self, other: Row<'a>, term: impl Fn(f64, f64) -> f64) -> f64 {
        match (self.0, other.0) {
            _ if self.width() != other.width() => self.paired(other).map(|(x, z)| term(x, z)).sum(),
            (Layout::Single(x), Layout::Single(z)) => widened_reduce::<C, _, _>(x, z),
            (Layout::Double(x), Layout::Double(z)) => widened_reduce::<C, _, _>(x, z),
            (Layout::Single(x), Layout::Double(z)) | (Layout::Double(z), Layout::Single(x)) => {
                widened_reduce::<C, _, _>(x, z)
            }
            _ => self.paired(other).map(|(x, z)| term(x, z)).sum(),
        }
    }

    /// `max |xᵢ|`
    pub fn largest_magnitude(self) -> f64 {
        self.non_zeros().fold(0.0, |most, (_, x)| x.abs().max(most))
    }

    /// `‖x‖²`, in `f64`.
    #[inline]
    pub fn squared_norm(self) -> f64 {
        match self.0 {
            Layout::Single(values) => limiar_linalg::widened_dot(values, values),
            Layout::Double(values) | Layout::Sparse { values, .. } => dot(values, values),
        }
    }
}

#[inline]
pub(super) fn same_type<T: Real, U: Real>(values: &[U]) -> Option<&[T]> {
    (TypeId::of::<T>() == TypeId::of::<U>()).then(|| bytemuck::cast_slice(values))
}
