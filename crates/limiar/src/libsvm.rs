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
