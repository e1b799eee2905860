//! What a user should be told about a file that was read.

use std::fmt;

use crate::Label;
use crate::error::quoted;

/// Something that was decided for the user. It displays as one sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's sentence documents its fields")]
pub enum Notice {
    /// Title or comment lines above the table were passed over.
    Titles { lines: usize },
    /// A column is not a feature.
    LeftOut { column: String, reason: LeftOut },
    /// Rows without a label were left out.
    Unlabelled { rows: usize },
    /// A word that would be a missing value in a feature was taken as a class.
    MissingWordIsClass { class: String },
    /// The last row held the totals of the others, and was left out.
    Totals { line: u64 },
    /// Two of a column's classes or categories differ only in case.
    Alike { column: String, first: String, second: String },
    /// The file or the model has no column names, so columns were matched by position.
    MatchedByPosition,
    /// A column has categories that training never saw.
    Unseen { column: String, cells: usize, example: String },
    /// Missing cells were filled in from the training data.
    Imputed { cells: usize },
}

/// Why a column was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LeftOut {
    /// It is a saved row index.
    RowIndex,
    /// Its name says that it identifies the row.
    Identifier,
    /// It is text or dates, nearly all distinct.
    Distinct,
    /// It has no values.
    Empty,
}

impl Notice {
    pub(crate) fn of_alike(column: &str, values: &[Label]) -> Option<Self> {
        let mut seen = foldhash::HashMap::default();
        values.iter().find_map(|value| {
            let first = seen.insert(value.as_str().to_lowercase(), value)?.to_string();
            Some(Self::Alike { column: column.into(), first, second: value.to_string() })
        })
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Titles { lines } => {
                write!(f, "skipped {} above the table", counted(*lines, "line"))
            }
            Self::LeftOut { column, reason } => {
                let why = match reason {
                    LeftOut::RowIndex => "a row index",
                    LeftOut::Identifier => "an identifier",
                    LeftOut::Distinct => "text that is nearly all distinct",
                    LeftOut::Empty => {
                        return write!(f, "left out {}, which is empty", quoted(column));
                    }
                };
                write!(f, "left out {}, {why}; `--include` brings it back", quoted(column))
            }
            Self::Unlabelled { rows } => {
                write!(f, "left out {} with no label", counted(*rows, "row"))
            }
            Self::MissingWordIsClass { class } => {
                write!(
                    f,
                    "took the label `{class}` as a class; `--missing {class}` leaves its rows out"
                )
            }
            Self::Totals { line } => write!(f, "left out line {line}, a row of totals"),
            Self::Alike { column, first, second } => {
                let [column, first, second] = [column, first, second].map(|text| quoted(text));
                write!(f, "{column} has both {first} and {second}, which count as different")
            }
            Self::MatchedByPosition => f.write_str("matched the columns by position, not by name"),
            Self::Unseen { column, cells, example } => write!(
                f,
                "{} has {} with a category unseen in training, such as {}",
                quoted(column),
                counted(*cells, "cell"),
                quoted(example)
            ),
            Self::Imputed { cells } => write!(f, "imputed {}", counted(*cells, "missing cell")),
        }
    }
}

/// What a table holds. It displays as one line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The rows that were kept.
    pub rows: usize,
    /// The name of the label's column, and the number of classes.
    pub label: Option<(String, usize)>,
    /// The columns of numbers.
    pub numeric: usize,
    /// The names of the columns of categories.
    pub categorical: Vec<String>,
    /// The missing cells, which an encoder imputes.
    pub missing: usize,
    /// Whether only values that are not 0 are stored.
    pub sparse: bool,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numeric = if self.sparse { "sparse column" } else { "numeric column" };
        let mut names: Vec<String> = self.categorical.iter().take(4).map(|it| quoted(it)).collect();
        names.extend((self.categorical.len() > names.len()).then(|| "…".into()));
        let encoded = format!(" encoded as categories ({})", names.join(", "));
        let parts = [
            (self.numeric, numeric, ""),
            (self.categorical.len(), "column", &encoded),
            (self.missing, "missing cell", " imputed"),
        ];
        write!(f, "read {}", counted(self.rows, "row"))?;
        for (count, noun, fate) in parts.into_iter().filter(|part| part.0 > 0) {
            write!(f, ", {}{fate}", counted(count, noun))?;
        }
        match &self.label {
            Some((name, 1)) => write!(f, "; the label is {}, with 1 class", quoted(name)),
            Some((name, count)) => {
                write!(f, "; the label is {}, with {count} classes", quoted(name))
            }
            None => Ok(()),
        }
    }
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
