//! LIBSVM's C-SVC model files.
//!
//! Such a file lists its classes in any order, and then their support vectors, class by class. A
//! vector's line starts with one coefficient for each *other* class. The pair of classes `i < j`
//! votes for `i` where `Σ coefficient·K(vector, x) − ρ > 0`.

mod export;
mod import;

pub use export::{ClassNames, LibsvmExport};
pub(crate) use import::parse;

/// Where a support vector of class `own` keeps its coefficient against class `other`.
fn coefficient_place(own: usize, other: usize) -> usize {
    other - usize::from(other > own)
}

/// The place of `first < second` among the [`pairs`](limiar_core::multiclass::pairs).
fn pair_place(first: usize, second: usize, class_count: usize) -> usize {
    first * (2 * class_count - first - 1) / 2 + second - first - 1
}
