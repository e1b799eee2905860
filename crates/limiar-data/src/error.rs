//! What can go wrong in a file, and where.

use crate::names;

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file could not be read or encoded. Lines and columns are counted from 1.
///
/// Messages name the option that would help as the program spells it: `--no-label` is
/// [`ReadOptions::no_label`](crate::ReadOptions::no_label).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant and fields")]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("{problem}")]
    Data { problem: String },
    #[error("line {line}: {problem}")]
    Line { line: u64, problem: String },
    #[error("line {line}, {}: {} {problem}", place(*column, name), quoted(value))]
    Cell { line: u64, column: usize, name: String, value: String, problem: String },
    #[error("there is no column {}{}", quoted(name), suggestion(nearest))]
    UnknownColumn { name: String, nearest: Option<String> },
    #[error("the model needs a column {}, which is missing{}", quoted(name), suggestion(nearest))]
    MissingColumn { name: String, nearest: Option<String> },
    #[error("{problem}")]
    Usage { problem: String },
    #[error(transparent)]
    Core(#[from] limiar_core::Error),
}

impl Error {
    /// Whether the options are at fault, rather than the data.
    pub fn is_usage(&self) -> bool {
        matches!(self, Self::Usage { .. } | Self::UnknownColumn { .. })
    }

    pub(crate) fn data(problem: impl Into<String>) -> Self {
        Self::Data { problem: problem.into() }
    }

    pub(crate) fn line(line: u64, problem: impl Into<String>) -> Self {
        Self::Line { line, problem: problem.into() }
    }

    /// `position` is counted from 0.
    pub(crate) fn cell(line: u64, position: usize, name: &str, value: &str, problem: &str) -> Self {
        let (name, value, problem) = (name.into(), value.into(), problem.into());
        Self::Cell { line, column: position + 1, name, value, problem }
    }

    pub(crate) fn usage(problem: impl Into<String>) -> Self {
        Self::Usage { problem: problem.into() }
    }
}

/// A file's text inside a message: short, and with nothing that a terminal would act on.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let visible =
        |c: char| if c.is_control() { c.escape_default().collect() } else { c.to_string() };
    let shown: String = text.chars().take(LONGEST).map(visible).collect();
    format!("`{shown}{}`", if text.chars().nth(LONGEST).is_some() { "…" } else { "" })
}

fn place(column: usize, name: &str) -> String {
    if name == names::by_position(column.saturating_sub(1)) {
        name.into()
    } else {
        format!("column {column} ({})", quoted(name))
    }
}

fn suggestion(nearest: &Option<String>) -> String {
    nearest.as_ref().map_or(String::new(), |name| format!("; the nearest is {}", quoted(name)))
}
