//! Writing CSV whose text stays text when a spreadsheet opens it.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use crate::number;

/// The text, behind a `'` if a spreadsheet would take it for a formula. Numbers stay as they are,
/// and so does a sign on its own.
///
/// ```
/// # use limiar_data::spreadsheet_safe;
/// assert_eq!(spreadsheet_safe("=1+1"), "'=1+1");
/// assert_eq!(spreadsheet_safe("-1"), "-1");
/// ```
pub fn spreadsheet_safe(text: &str) -> Cow<'_, str> {
    let start = crate::text::trim(text);
    let is_formula = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        && !["+", "-"].contains(&start)
        && !number::is_number(start);
    if is_formula || text.starts_with(['\t', '\r']) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// Writes comma-separated rows, buffered. End with [`finish`](Self::finish) to see any last error.
#[derive(Debug)]
pub struct CsvWriter<W: Write> {
    out: BufWriter<W>,
    cells_in_row: usize,
    row_is_blank: bool,
}

impl<W: Write> CsvWriter<W> {
    /// A writer at the start of a row.
    pub fn new(out: W) -> Self {
        Self { out: BufWriter::with_capacity(1 << 16, out), cells_in_row: 0, row_is_blank: true }
    }

    /// Writes a cell of [spreadsheet-safe](spreadsheet_safe) text.
    pub fn text(&mut self, text: &str) -> io::Result<()> {
        let text = spreadsheet_safe(text);
        // Spreadsheets in some places split at semicolons or tabs, which could bare a formula.
        if text.bytes().any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r' | b';' | b'\t')) {
            self.cell(&format!("\"{}\"", text.replace('"', "\"\"")))
        } else {
            self.cell(&text)
        }
    }

    /// Writes a number in the fewest digits that read back the same.
    pub fn number(&mut self, value: f64) -> io::Result<()> {
        let mut buffer = zmij::Buffer::new();
        let digits = buffer.format(value);
        self.cell(digits.strip_suffix(".0").unwrap_or(digits))
    }

    /// Ends the row. One that would be a blank line, which readers skip, is written as `""`.
    pub fn end_row(&mut self) -> io::Result<()> {
        let end: &[u8] = if self.row_is_blank { b"\"\"\n" } else { b"\n" };
        (self.cells_in_row, self.row_is_blank) = (0, true);
        self.out.write_all(end)
    }

    /// Flushes what was written, and gives back the output.
    pub fn finish(mut self) -> io::Result<W> {
        self.out.flush()?;
        self.out.into_inner().map_err(io::IntoInnerError::into_error)
    }

    fn cell(&mut self, text: &str) -> io::Result<()> {
        if self.cells_in_row > 0 {
            self.out.write_all(b",")?;
        }
        self.row_is_blank &= text.is_empty() && self.cells_in_row == 0;
        self.cells_in_row += 1;
        self.out.write_all(text.as_bytes())
    }
}
