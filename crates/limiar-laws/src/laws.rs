//! The list of laws.

mod agreement;
mod hardship;
mod saving;

use proptest::test_runner::TestCaseResult;

use crate::Suite;
use crate::case::Case;

/// Something that holds for every learner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Law {
    /// The same settings give the same model, bit for bit, at any thread count.
    Threads,
    /// Every instruction set gives the same scores, to the tolerance.
    InstructionSets,
    /// A row's answer is the same alone or in a batch, bit for bit.
    Batches,
    /// Saving and loading changes no bit of any answer.
    Saving,
    /// A saved model that was cut is an error. One that was edited is an error or works.
    Damage,
    /// Dense and sparse rows agree to the tolerance, in training and in queries.
    Sparse,
    /// `f32` and `f64` rows agree to the tolerance, in training and in queries.
    Precision,
    /// Renaming the labels in the same order only renames the answers.
    Renaming,
    /// A row of weight 0 might as well be absent.
    ZeroWeight,
    /// Probabilities, if there are any, sum to 1, and the label is a likeliest class.
    Probabilities,
    /// NaN, no rows, one class and a wrong width are errors.
    BadInput,
    /// Huge, tiny and constant values give an answer or an error.
    Extremes,
    /// A fit on contradictory rows ends within the steps that it announces, says why, and can be
    /// cancelled.
    Stopping,
}

impl Law {
    /// Every law.
    pub const ALL: [Self; 13] = [
        Self::Threads,
        Self::InstructionSets,
        Self::Batches,
        Self::Saving,
        Self::Damage,
        Self::Sparse,
        Self::Precision,
        Self::Renaming,
        Self::ZeroWeight,
        Self::Probabilities,
        Self::BadInput,
        Self::Extremes,
        Self::Stopping,
    ];

    pub(crate) fn test(self, suite: &Suite, case: &Case) -> TestCaseResult {
        let test = match self {
            Self::Threads => agreement::threads,
            Self::InstructionSets => agreement::instruction_sets,
            Self::Batches => agreement::batches,
            Self::Saving => saving::round_trip,
            Self::Damage => saving::damage,
            Self::Sparse => agreement::sparse,
            Self::Precision => agreement::precision,
            Self::Renaming => agreement::renaming,
            Self::ZeroWeight => agreement::zero_weight,
            Self::Probabilities => hardship::probabilities,
            Self::BadInput => hardship::bad_input,
            Self::Extremes => hardship::extremes,
            Self::Stopping => hardship::stopping,
        };
        test(suite, case)
    }
}
