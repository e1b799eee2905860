//! What a user can say about a file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::quoted;
use crate::{Error, Result, Table};

/// How to read a file. Whatever is not set is worked out from the file itself.
///
/// A column is given by its name or, if none has that name, by its position from 1.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct ReadOptions {
    pub(crate) label: Option<String>,
    pub(crate) no_label: bool,
    pub(crate) ignore: Vec<String>,
    pub(crate) include: Vec<String>,
    pub(crate) categorical: Vec<String>,
    pub(crate) keep: Vec<String>,
    pub(crate) weight: Option<String>,
    pub(crate) group: Option<String>,
    pub(crate) groups_are_times: bool,
    pub(crate) missing: Vec<String>,
    pub(crate) header: Option<bool>,
    pub(crate) separator: Option<char>,
    pub(crate) decimal: Option<Decimal>,
    pub(crate) encoding: Option<String>,
    pub(crate) format: Option<Format>,
}

impl ReadOptions {
    /// Options that leave everything to the file.
    pub fn new() -> Self {
        Self::default()
    }

    /// The column of labels. By default it is the last that has no other use.
    pub fn label(self, column: impl Into<String>) -> Self {
        Self { label: Some(column.into()), no_label: false, ..self }
    }

    /// Reads a table that has no labels.
    pub fn no_label(self) -> Self {
        Self { label: None, no_label: true, ..self }
    }

    /// Leaves a column out.
    pub fn ignore(mut self, column: impl Into<String>) -> Self {
        self.ignore.push(column.into());
        self
    }

    /// Brings back a column that would be left out as an index, an identifier or free text.
    pub fn include(mut self, column: impl Into<String>) -> Self {
        self.include.push(column.into());
        self
    }

    /// Takes a column's values as categories, or as classes, whatever they look like.
    pub fn categorical(mut self, column: impl Into<String>) -> Self {
        self.categorical.push(column.into());
        self
    }

    /// Passes a column through a [`Stream`](crate::Stream) as text.
    pub fn keep(mut self, column: impl Into<String>) -> Self {
        self.keep.push(column.into());
        self
    }

    /// The column of row weights.
    pub fn weight(self, column: impl Into<String>) -> Self {
        Self { weight: Some(column.into()), ..self }
    }

    /// The column that says which rows belong together.
    pub fn group(self, column: impl Into<String>) -> Self {
        Self { group: Some(column.into()), groups_are_times: false, ..self }
    }

    /// The column that says when each row was recorded, in place of a [`group`](Self::group): all
    /// numbers, or all dates such as `2024-03-09 08:15`. The groups are then numbered oldest first.
    pub fn time(self, column: impl Into<String>) -> Self {
        Self { group: Some(column.into()), groups_are_times: true, ..self }
    }

    /// One more spelling of a missing value, such as `-` or `-999`. It applies to labels too.
    pub fn missing(mut self, word: impl Into<String>) -> Self {
        self.missing.push(word.into());
        self
    }

    /// Whether delimited text has a row of column names.
    pub fn header(self, header: bool) -> Self {
        Self { header: Some(header), ..self }
    }

    /// The ASCII character between cells. A space stands for any run of spaces and tabs.
    pub fn separator(self, separator: char) -> Self {
        Self { separator: Some(separator), ..self }
    }

    /// The decimal mark. The other mark may then group thousands.
    pub fn decimal(self, decimal: Decimal) -> Self {
        Self { decimal: Some(decimal), ..self }
    }

    /// The encoding of a file that is not UTF-8 and has no byte-order mark, as `windows-1252`.
    pub fn encoding(self, name: impl Into<String>) -> Self {
        Self { encoding: Some(name.into()), ..self }
    }

    /// The format.
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Reads the whole of a file, or of standard input if the path is `-`.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Table> {
        self.read(input(path)?)
    }

    /// Reads all that `reader` gives. It needs no buffering.
    pub fn read(&self, reader: impl Read) -> Result<Table> {
        Table::read(Box::new(reader), self)
    }
}

/// Opens a file, or standard input if the path is `-`.
pub fn input(path: impl AsRef<Path>) -> Result<Box<dyn Read + Send>> {
    let path = path.as_ref();
    Ok(if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

/// A separator as it is typed: one character, or `tab`, `\t`, `space`, `comma`, `semicolon` or `pipe`.
pub fn parse_separator(text: &str) -> Result<char> {
    let words = [("tab", '\t'), ("space", ' '), ("comma", ','), ("semicolon", ';'), ("pipe", '|')];
    if text == "\\t" { Ok('\t') } else { text.parse().or_else(|_| choose(text, &words)) }
}

/// What stands between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl FromStr for Decimal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (point, comma) = (Self::Point, Self::Comma);
        choose(text, &[(".", point), (",", comma), ("point", point), ("comma", comma)])
    }
}

/// A kind of data file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// CSV and its relatives.
    Delimited,
    /// `label index:value …`
    Libsvm,
    /// Weka's attribute-relation file format.
    Arff,
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (csv, libsvm, arff) = (Self::Delimited, Self::Libsvm, Self::Arff);
        choose(text, &[("delimited", csv), ("csv", csv), ("libsvm", libsvm), ("arff", arff)])
    }
}

fn choose<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T> {
    let chosen = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(text));
    chosen.map(|choice| choice.1).ok_or_else(|| {
        let words: Vec<String> = choices.iter().map(|choice| quoted(choice.0)).collect();
        Error::usage(format!("{} is not one of {}", quoted(text), words.join(", ")))
    })
}
