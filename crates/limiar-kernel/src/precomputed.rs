//! A kernel that is looked up, not computed.

use std::ops::Range;
use std::sync::Arc;

use limiar_core::nalgebra::DMatrix;
use limiar_core::{Error, Examples, Features, Result, Row, store};
use serde::{Deserialize, Serialize};

use crate::KernelFunction;

/// A kernel over sample numbers: `K(i, j)` is the entry in row `j` and column `i` of a matrix.
///
/// Each sample's one feature is its own number, so it keeps its place in any split of the data.
/// The matrix needs a row for every sample, and a column for every sample that is trained on.
///
/// ```
/// use limiar_kernel::{Dataset, Learner, Precomputed, Svm};
/// use limiar_core::nalgebra::DMatrix;
///
/// // Two training samples, and a third to classify.
/// let kernel = Precomputed::new(DMatrix::from_row_slice(3, 2, &[1.0, 0.0, 0.0, 1.0, 0.2, 0.9]));
/// let data = Dataset::new(Precomputed::samples(0..2)?, ['a', 'b'])?;
/// let model = Svm::new().kernel(kernel).fit(&data)?;
/// assert_eq!(model.predict(Precomputed::samples(2..3)?)?, ['b']);
/// # Ok::<(), limiar_kernel::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Precomputed(Arc<Matrix>);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Matrix(#[serde(with = "store::matrix")] DMatrix<f64>);

impl Precomputed {
    /// The kernel whose values are `matrix`.
    pub fn new(matrix: DMatrix<f64>) -> Self {
        Self(Arc::new(Matrix(matrix)))
    }

    /// The rows that stand for these sample numbers.
    pub fn samples(numbers: Range<usize>) -> Result<Features<'static>> {
        Features::dense(numbers.map(|number| number as f64).collect::<Vec<_>>(), 1)
    }

    fn matrix(&self) -> &DMatrix<f64> {
        &self.0.0
    }
}

impl KernelFunction for Precomputed {
    fn value(&self, x: Row, z: Row) -> f64 {
        self.matrix().get((z.get(0) as usize, x.get(0) as usize)).copied().unwrap_or(f64::NAN)
    }

    fn fitted(&self, examples: &Examples) -> Result<Self> {
        let (rows, columns) = self.matrix().shape();
        check_numbers(examples.features(), rows.min(columns))?;
        if let Some(at) = self.matrix().iter().position(|value| !value.is_finite()) {
            let value = self.matrix()[at];
            return Err(Error::NotFinite { row: at % rows, column: at / rows, value });
        }
        Ok(self.clone())
    }

    fn check(&self, rows: &Features) -> Result<()> {
        check_numbers(rows, self.matrix().nrows())
    }
}

fn check_numbers(rows: &Features, count: usize) -> Result<()> {
    limiar_core::check::width(1, rows.width())?;
    let unknown =
        |&(_, value): &(usize, f64)| value.fract() != 0.0 || !(0.0..count as f64).contains(&value);
    match rows.rows().map(|row| row.get(0)).enumerate().find(unknown) {
        Some((row, value)) => {
            let expected = format!("a sample number below {count}, for the precomputed kernel");
            Err(Error::Value { row, column: 0, value, expected })
        }
        None => Ok(()),
    }
}
