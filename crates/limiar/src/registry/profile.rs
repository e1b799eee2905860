//! What decides whether a model suits some data.

use limiar_core::Batch;

/// The size of some training data, and the kind of values in it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// The number of rows. Sizes are floats here, so that products of them cannot overflow.
    pub rows: f64,
    /// The number of features.
    pub width: f64,
    /// The mean number of values stored for a row: the width, unless the rows are sparse.
    pub stored: f64,
    /// The number of classes.
    pub classes: f64,
    /// Whether the rows are sparse.
    pub sparse: bool,
    /// The least value.
    pub least: f64,
    /// The greatest value.
    pub greatest: f64,
    /// Whether all values are whole numbers.
    pub whole: bool,
}

impl Profile {
    /// Measures rows that are already in the form that the model would get.
    pub fn of(batch: &Batch) -> Self {
        let features = batch.features();
        let (mut least, mut greatest, mut whole) = (f64::INFINITY, f64::NEG_INFINITY, true);
        let mut non_zeros = 0;
        for (_, value) in features.rows().flat_map(|row| row.non_zeros()) {
            (least, greatest) = (least.min(value), greatest.max(value));
            whole &= value.fract() == 0.0;
            non_zeros += 1;
        }
        if non_zeros < features.len().saturating_mul(features.width()) {
            (least, greatest) = (least.min(0.0), greatest.max(0.0));
        }
        Self {
            rows: features.len() as f64,
            width: features.width() as f64,
            stored: features.stored_count() as f64 / features.len().max(1) as f64,
            classes: batch.class_count() as f64,
            sparse: features.is_sparse(),
            least,
            greatest,
            whole,
        }
    }

    /// Roughly the multiplications that it takes to compare two rows. A sparse value costs as much
    /// as many that lie side by side.
    pub fn pair_cost(&self) -> f64 {
        self.width.min(30.0 * self.stored)
    }

    /// Whether all values are whole and at least 0, as counts and category codes are.
    pub fn is_counts(&self) -> bool {
        self.whole && self.least >= 0.0
    }

    /// Whether all values are 0 or 1.
    pub fn is_bits(&self) -> bool {
        self.is_counts() && self.greatest <= 1.0
    }
}
