//! Rows of finite numbers, in whichever layout they came.

mod convert;
mod row;
mod saved;
mod sparse;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use fearless_simd::dispatch;
use limiar_linalg::{Buffer, Panels, Real, all_finite, level};
use rayon::prelude::*;

pub use convert::{IntoFeatures, Scalar};
pub use row::Row;
pub use sparse::SparseRows;

use crate::{Error, Result, check};
use row::Layout;

/// Values in one thread's share of a pass over memory.
const SHARE_VALUES: usize = 1 << 18;

/// A matrix whose rows are samples: dense `f32`, dense `f64` or sparse, borrowed or owned.
///
/// Every value is finite. Cloning shares the storage. See [`IntoFeatures`] for what converts.
#[derive(Clone, Debug)]
pub struct Features<'a> {
    storage: Storage<'a>,
    len: usize,
    width: usize,
}

#[derive(Clone, Debug)]
enum Storage<'a> {
    Single(Values<'a, f32>),
    Double(Values<'a, f64>),
    Sparse { rows: Shared<'a, SparseRows, SparseRows>, first: usize },
}

type Values<'a, T> = Shared<'a, Buffer<T>, [T]>;

/// Like `Cow`, but cheap to clone either way.
#[derive(Debug)]
pub enum Shared<'a, Owned, Borrowed: ?Sized> {
    Owned(Arc<Owned>),
    Borrowed(&'a Borrowed),
}

impl<O, B: ?Sized> Clone for Shared<'_, O, B> {
    fn clone(&self) -> Self {
        match self {
            Self::Owned(owned) => Self::Owned(owned.clone()),
            Self::Borrowed(borrowed) => Self::Borrowed(borrowed),
        }
    }
}

impl<O: std::borrow::Borrow<B>, B: ?Sized> Shared<'_, O, B> {
    #[inline]
    fn get(&self) -> &B {
        match self {
            Self::Owned(owned) => O::borrow(owned),
            Self::Borrowed(borrowed) => borrowed,
        }
    }
}

impl<'a, T: Clone> From<Cow<'a, [T]>> for Values<'a, T> {
    fn from(values: Cow<'a, [T]>) -> Self {
        match values {
            Cow::Owned(owned) => Self::Owned(Arc::new(owned.into())),
            Cow::Borrowed(borrowed) => Self::Borrowed(borrowed),
        }
    }
}

impl<'a> Features<'a> {
    /// Rows of `width` values each, one after another. A slice is borrowed, and a `Vec` is kept.
    pub fn dense<T: Scalar>(values: impl Into<Cow<'a, [T]>>, width: usize) -> Result<Self> {
        Self::checked(values.into().into(), width)
    }

    /// [`dense`](Self::dense), for values that were written straight into their final place.
    fn from_buffer<T: Scalar>(values: Buffer<T>, width: usize) -> Result<Self> {
        Self::checked(Shared::Owned(Arc::new(values)), width)
    }

    fn checked<T: Scalar>(given: Values<'a, T>, width: usize) -> Result<Self> {
        let values = given.get();
        if width == 0 {
            return Err(Error::NoFeatures);
        }
        check::count(
            "values, to fill whole rows",
            values.len().next_multiple_of(width),
            values.len(),
        )?;
        let finite = if values.len() > SHARE_VALUES {
            values.par_chunks(SHARE_VALUES).all(all_finite)
        } else {
            all_finite(values)
        };
        if !finite && let Some(at) = values.iter().position(|value| !value.to_f64().is_finite()) {
            let value = values[at].to_f64();
            return Err(Error::NotFinite { row: at / width, column: at % width, value });
        }
        Ok(T::wrap(given, width))
    }

    /// Sparse rows, each given as `(column, value)` pairs in ascending order of column, from 0.
    pub fn sparse<R>(rows: impl IntoIterator<Item = R>, width: usize) -> Result<Self>
    where
        R: IntoIterator<Item = (usize, f64)>,
    {
        let mut sparse = SparseRows::new(width);
        rows.into_iter().try_for_each(|row| sparse.push(row))?;
        Ok(sparse.into())
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The number of features.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// Whether only the values that are not 0 are stored.
    pub fn is_sparse(&self) -> bool {
        matches!(self.storage, Storage::Sparse { .. })
    }

    /// How many values are stored, which is what one pass over the rows costs.
    pub fn stored_count(&self) -> usize {
        match &self.storage {
            Storage::Sparse { rows, first } => rows.get().stored_in(*first..first + self.len),
            _ => self.len * self.width,
        }
    }

    /// Whether fewer than one value in `ratio` is stored, as only sparse rows can be.
    pub fn is_thinner_than(&self, ratio: usize) -> bool {
        self.stored_count().saturating_mul(ratio) < self.len.saturating_mul(self.width)
    }

    /// One row.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn row(&self, index: usize) -> Row<'_> {
        assert!(index < self.len, "there is no row {index} among {}", self.len);
        let span = index * self.width..(index + 1) * self.width;
        match &self.storage {
            Storage::Single(values) => Row(Layout::Single(&values.get()[span])),
            Storage::Double(values) => Row(Layout::Double(&values.get()[span])),
            Storage::Sparse { rows, first } => rows.get().row(first + index),
        }
    }

    /// The rows, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        (0..self.len).map(|index| self.row(index))
    }

    /// The values of a row that lie beyond the width; see [`SparseRows::push_unbounded`].
    ///
    /// Training never saw those features, so they were 0 there. A model that measures distances or
    /// lengths counts them; any other has no use for them.
    pub fn surplus(&self, index: usize) -> &[f64] {
        match &self.storage {
            Storage::Sparse { rows, first } => rows.get().surplus(first + index),
            _ => &[],
        }
    }

    /// The same rows, borrowed.
    pub fn view(&self) -> Features<'_> {
        self.slice(0..self.len)
    }

    /// A run of rows, borrowed.
    ///
    /// # Panics
    /// If it reaches beyond the last row.
    pub fn slice(&self, range: Range<usize>) -> Features<'_> {
        assert!(range.end <= self.len, "there is no row {} among {}", range.end - 1, self.len);
        let span = range.start * self.width..range.end * self.width;
        let storage = match &self.storage {
            Storage::Single(values) => Storage::Single(Shared::Borrowed(&values.get()[span])),
            Storage::Double(values) => Storage::Double(Shared::Borrowed(&values.get()[span])),
            Storage::Sparse { rows, first } => {
                Storage::Sparse { rows: Shared::Borrowed(rows.get()), first: first + range.start }
            }
        };
        Features { storage, len: range.len(), width: self.width }
    }

    /// A copy of the given rows, in that order and in the same layout.
    ///
    /// # Panics
    /// If one of them does not exist.
    pub fn select(&self, indices: &[usize]) -> Features<'static> {
        match &self.storage {
            Storage::Single(values) => gather(values.get(), self.width, indices),
            Storage::Double(values) => gather(values.get(), self.width, indices),
            Storage::Sparse { rows, first } => {
                rows.get().select(indices.iter().map(|index| first + index)).into()
            }
        }
    }

    /// The same rows for a model to keep: shared if they are owned already, and otherwise copied.
    pub fn to_owned(&self) -> Features<'static> {
        let storage = match &self.storage {
            Storage::Single(Shared::Owned(values)) => {
                Storage::Single(Shared::Owned(values.clone()))
            }
            Storage::Double(Shared::Owned(values)) => {
                Storage::Double(Shared::Owned(values.clone()))
            }
            Storage::Sparse { rows: Shared::Owned(rows), first } => {
                Storage::Sparse { rows: Shared::Owned(rows.clone()), first: *first }
            }
            _ => return self.select(&(0..self.len).collect::<Vec<_>>()),
        };
        Features { storage, len: self.len, width: self.width }
    }

    /// All the values, row after row, if that is how they are stored, as `T`.
    #[inline]
    pub fn as_dense<T: Real>(&self) -> Option<&[T]> {
        match &self.storage {
            Storage::Single(values) => row::same_type(values.get()),
            Storage::Double(values) => row::same_type(values.get()),
            Storage::Sparse { .. } => None,
        }
    }

    /// The rows, packed for the vector routines. Sparse rows are filled in.
    pub fn to_panels<T: Real>(&self) -> Panels<T> {
        match self.as_dense::<f32>() {
            Some(values) => Panels::converted(values, self.width),
            None => Panels::converted(&self.to_dense::<f64>(), self.width),
        }
    }

    /// All the values, row after row, as `T`: borrowed if they are stored so. Sparse rows are
    /// filled in, so call it on a [`slice`](Self::slice) of them.
    pub fn to_dense<T: Real>(&self) -> Cow<'_, [T]> {
        fn convert<T: Real, U: Real>(values: &[U]) -> Vec<T> {
            let mut converted = Vec::with_capacity(values.len());
            dispatch!(level(), _simd => converted.extend(values.iter().map(|x| T::from_f64(x.to_f64()))));
            converted
        }
        let converted = || match &self.storage {
            Storage::Single(values) => convert(values.get()),
            Storage::Double(values) => convert(values.get()),
            Storage::Sparse { .. } => {
                let mut values = vec![T::ZERO; self.len * self.width];
                let outs = values.chunks_exact_mut(self.width.max(1));
                self.rows().zip(outs).for_each(|(row, out)| row.write(out));
                values
            }
        };
        self.as_dense().map_or_else(|| Cow::Owned(converted()), Cow::Borrowed)
    }
}

impl PartialEq for Features<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.len, self.width) == (other.len, other.width)
            && self.rows().zip(other.rows()).all(|(x, z)| x.non_zeros().eq(z.non_zeros()))
    }
}

impl From<SparseRows> for Features<'_> {
    fn from(rows: SparseRows) -> Self {
        let (len, width) = (rows.len(), rows.width());
        Self {
            storage: Storage::Sparse { rows: Shared::Owned(Arc::new(rows)), first: 0 },
            len,
            width,
        }
    }
}

fn gather<T: Scalar>(values: &[T], width: usize, indices: &[usize]) -> Features<'static> {
    let mut gathered = Buffer::zeros(indices.len() * width);
    let copy = |(out, &index): (&mut [T], &usize)| {
        out.copy_from_slice(&values[index * width..][..width]);
    };
    if gathered.len() > SHARE_VALUES {
        gathered.par_chunks_exact_mut(width).zip(indices).for_each(copy);
    } else {
        gathered.chunks_exact_mut(width).zip(indices).for_each(copy);
    }
    T::wrap(Shared::Owned(Arc::new(gathered)), width)
}
