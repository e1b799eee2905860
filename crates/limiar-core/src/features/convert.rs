//! The forms in which users hand over rows.

use limiar_linalg::{Buffer, Real};
use nalgebra::{Dim, Matrix, RawStorage};

use super::{Features, SparseRows, Storage, Values};
use crate::{Error, Result};

/// `f32` or `f64`.
pub trait Scalar: Real {
    /// Takes whole rows that are known to be finite.
    #[doc(hidden)]
    fn wrap(values: Values<'_, Self>, width: usize) -> Features<'_>;
}

impl Scalar for f32 {
    fn wrap(values: Values<'_, Self>, width: usize) -> Features<'_> {
        Features { len: values.get().len() / width, width, storage: Storage::Single(values) }
    }
}

impl Scalar for f64 {
    fn wrap(values: Values<'_, Self>, width: usize) -> Features<'_> {
        Features { len: values.get().len() / width, width, storage: Storage::Double(values) }
    }
}

/// Anything that holds rows of numbers: an nalgebra matrix, a slice, array or `Vec` of rows,
/// [`SparseRows`], or [`Features`]. For one flat slice, see [`Features::dense`].
pub trait IntoFeatures<'a> {
    /// Checks that the rows are finite and equally wide. Arrays of arrays are borrowed, not copied.
    fn into_features(self) -> Result<Features<'a>>;
}

impl<'a> IntoFeatures<'a> for Features<'a> {
    fn into_features(self) -> Result<Features<'a>> {
        Ok(self)
    }
}

impl<'a> IntoFeatures<'a> for &Features<'a> {
    fn into_features(self) -> Result<Features<'a>> {
        Ok(self.clone())
    }
}

impl<'a> IntoFeatures<'a> for SparseRows {
    fn into_features(self) -> Result<Features<'a>> {
        Ok(self.into())
    }
}

impl<'a, T: Scalar, R: Dim, C: Dim, S: RawStorage<T, R, C>> IntoFeatures<'a>
    for &Matrix<T, R, C, S>
{
    fn into_features(self) -> Result<Features<'a>> {
        // The matrix lies column by column; a band of rows at a time keeps both sides in cache.
        const BAND: usize = 32;
        let (len, width) = self.shape();
        let mut buffer = Buffer::zeros(len * width);
        let values = &mut *buffer;
        for first in (0..len).step_by(BAND) {
            for column in 0..width {
                for row in first..len.min(first + BAND) {
                    values[row * width + column] = self[(row, column)];
                }
            }
        }
        Features::from_buffer(buffer, width)
    }
}

impl<'a, T: Scalar, const WIDTH: usize> IntoFeatures<'a> for &'a [[T; WIDTH]] {
    fn into_features(self) -> Result<Features<'a>> {
        Features::dense(self.as_flattened(), WIDTH)
    }
}

impl<'a, T: Scalar> IntoFeatures<'a> for &[Vec<T>] {
    fn into_features(self) -> Result<Features<'a>> {
        concatenate(self)
    }
}

impl<'a, T: Scalar> IntoFeatures<'a> for &[&[T]] {
    fn into_features(self) -> Result<Features<'a>> {
        concatenate(self)
    }
}

impl<'a, 'b, R, const LEN: usize> IntoFeatures<'a> for &'b [R; LEN]
where
    &'b [R]: IntoFeatures<'a>,
{
    fn into_features(self) -> Result<Features<'a>> {
        self.as_slice().into_features()
    }
}

impl<'a, 'b, R> IntoFeatures<'a> for &'b Vec<R>
where
    &'b [R]: IntoFeatures<'a>,
{
    fn into_features(self) -> Result<Features<'a>> {
        self.as_slice().into_features()
    }
}

fn concatenate<T: Scalar>(rows: &[impl AsRef<[T]>]) -> Result<Features<'static>> {
    let expected = rows.first().map_or(1, |row| row.as_ref().len());
    if let Some(row) = rows.iter().position(|row| row.as_ref().len() != expected) {
        return Err(Error::RaggedRow { row, expected, found: rows[row].as_ref().len() });
    }
    let mut values = Buffer::zeros(rows.len() * expected);
    for (out, row) in values.chunks_exact_mut(expected.max(1)).zip(rows) {
        out.copy_from_slice(row.as_ref());
    }
    Features::from_buffer(values, expected)
}
