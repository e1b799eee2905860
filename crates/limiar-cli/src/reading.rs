//! The options that name a data file and say how to read it.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use limiar::data::{Decimal, Format, ReadOptions, Table, input, parse_separator};

use crate::console::Console;
use crate::destination::is_dash;

/// A data file, and how to read it.
#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub(crate) struct Data {
    /// Delimited text, ARFF or LIBSVM rows, gzipped or not; - for standard input
    #[arg(value_name = "DATA", help_heading = None)]
    path: PathBuf,

    /// The column of labels: a name, or a position from 1 [default: the last]
    #[arg(long, value_name = "COL")]
    label: Option<String>,

    /// Leave this column out
    #[arg(long, value_name = "COL")]
    ignore: Vec<String>,

    /// Use this column, although it looks like an identifier
    #[arg(long, value_name = "COL")]
    include: Vec<String>,

    /// Treat this column's numbers as categories
    #[arg(long, value_name = "COL")]
    categorical: Vec<String>,

    /// The column that holds each row's weight
    #[arg(long, value_name = "COL")]
    weight: Option<String>,

    /// One more word that marks a missing value
    #[arg(long, value_name = "WORD", allow_negative_numbers = true)]
    missing: Vec<String>,

    /// The first row names the columns
    #[arg(long, conflicts_with = "no_header")]
    header: bool,

    /// The first row is data
    #[arg(long)]
    no_header: bool,

    /// What separates the cells: a character, tab or space
    #[arg(long, value_name = "C", value_parser = parse_separator)]
    separator: Option<char>,

    /// The decimal mark: point or comma
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,

    /// The text encoding, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,

    /// The kind of file: delimited, libsvm or arff
    #[arg(long, value_name = "KIND")]
    format: Option<Format>,
}

impl Data {
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The error with the file's name before it, unless a parameter is at fault.
    pub(crate) fn blame(&self, error: impl Into<limiar::Error>) -> anyhow::Error {
        let name = if is_dash(&self.path) { Path::new("standard input") } else { &self.path };
        match error.into() {
            error @ limiar::Error::Core(_) if error.is_usage() => error.into(),
            error => anyhow::Error::from(error).context(name.display().to_string()),
        }
    }

    pub(crate) fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::new();
        options = self.label.iter().fold(options, |all, column| all.label(column));
        options = self.ignore.iter().fold(options, |all, column| all.ignore(column));
        options = self.include.iter().fold(options, |all, column| all.include(column));
        options = self.categorical.iter().fold(options, |all, column| all.categorical(column));
        options = self.weight.iter().fold(options, |all, column| all.weight(column));
        options = self.missing.iter().fold(options, |all, word| all.missing(word));
        options = self.encoding.iter().fold(options, |all, name| all.encoding(name));
        options = self.separator.into_iter().fold(options, ReadOptions::separator);
        options = self.decimal.into_iter().fold(options, ReadOptions::decimal);
        options = self.format.into_iter().fold(options, ReadOptions::format);
        if self.header || self.no_header { options.header(self.header) } else { options }
    }

    /// The options for a fit without labels: a label column, if one is named, is only passed on.
    pub(crate) fn unlabelled_options(&self) -> ReadOptions {
        self.label
            .iter()
            .fold(self.options().no_label(), |all, label| all.ignore(label).keep(label))
    }

    /// Reads the whole file, and says what it found.
    pub(crate) fn read(&self, options: &ReadOptions, console: &Console) -> Result<Table> {
        self.read_from(input(&self.path).map_err(|error| self.blame(error))?, options, console)
    }

    /// Like [`read`](Self::read), once the file is open.
    pub(crate) fn read_from(
        &self,
        file: impl Read,
        options: &ReadOptions,
        console: &Console,
    ) -> Result<Table> {
        let table = {
            let _bar = console.progress("reading");
            options.read(file).map_err(|error| self.blame(error))?
        };
        console.notice(table.summary());
        table.notices().iter().for_each(|notice| console.notice(notice));
        Ok(table)
    }
}
