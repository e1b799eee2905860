//! What can go wrong.

/// A result whose error is Limiar's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why fitting or predicting failed. Rows, columns and classes are counted from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant and fields")]
pub enum Error {
    #[error("there are no rows to learn from")]
    NoRows,
    #[error("the rows have no features")]
    NoFeatures,
    #[error("every row has the same label; a classifier needs at least two classes")]
    OneClass,
    #[error("class {class} (counted from 0) has no rows with a weight above 0")]
    EmptyClass { class: usize },
    #[error("the label of row {row} is not one of the classes")]
    UnknownLabel { row: usize },
    #[error("row {row}, column {column} is {value}; features must be finite")]
    NotFinite { row: usize, column: usize, value: f64 },
    #[error("row {row} has {found} features, but the rows before it have {expected}")]
    RaggedRow { row: usize, expected: usize, found: usize },
    #[error("row {row} has column {column} out of order, twice, or beyond the width of {width}")]
    SparseColumn { row: usize, column: usize, width: usize },
    #[error("the model takes {expected} features, but the rows have {found}")]
    Width { expected: usize, found: usize },
    #[error("expected {expected} {what}, but found {found}")]
    Count { what: &'static str, expected: usize, found: usize },
    #[error("the weight of row {row} is {value}; weights must be finite and at least 0")]
    Weight { row: usize, value: f64 },
    #[error("row {row}, column {column} is {value}; this model needs {expected}")]
    Value { row: usize, column: usize, value: f64, expected: String },
    #[error("`{name}` is {value}; it must be {expected}")]
    Parameter { name: &'static str, value: String, expected: String },
    #[error("{what} would be {found}, above the limit of {limit}")]
    TooLarge { what: &'static str, found: u128, limit: u128 },
    #[error("row {row} has values so large that the arithmetic overflows; scale the features")]
    Overflow { row: usize },
    #[error("column {column} (counted from 0) has {problem}; scale the features")]
    Unscaled { column: usize, problem: &'static str },
    #[error("training diverged at step {step}; {advice}")]
    Diverged { step: u64, advice: &'static str },
    #[error("{reason}")]
    Unsuitable { reason: String },
    #[error("the model is damaged: {reason}")]
    Damaged { reason: String },
    #[error("training was cancelled")]
    Cancelled,
}

impl Error {
    /// The same error with its row renumbered, for one that arose in a part of the rows.
    #[must_use]
    pub fn map_row(mut self, renumber: impl FnOnce(usize) -> usize) -> Self {
        if let Some(row) = self.row_mut() {
            *row = renumber(*row);
        }
        self
    }

    /// The row at fault, if there is one.
    pub fn row(&self) -> Option<usize> {
        self.clone().row_mut().copied()
    }

    fn row_mut(&mut self) -> Option<&mut usize> {
        match self {
            Self::UnknownLabel { row }
            | Self::NotFinite { row, .. }
            | Self::RaggedRow { row, .. }
            | Self::SparseColumn { row, .. }
            | Self::Weight { row, .. }
            | Self::Value { row, .. }
            | Self::Overflow { row } => Some(row),
            _ => None,
        }
    }
}
