//! CSV with a row for each record of a data file: its kept columns, and then the answers.

use std::io::{self, Write};

use limiar::data::{CsvWriter, Rows};

type Csv<'a> = CsvWriter<&'a mut dyn Write>;

pub(crate) struct Sheet<'a> {
    csv: Csv<'a>,
    width: usize,
}

impl<'a> Sheet<'a> {
    /// Writes the header.
    pub(crate) fn start(
        out: &'a mut dyn Write,
        kept: &[String],
        answers: &[String],
    ) -> io::Result<Self> {
        let mut csv = CsvWriter::new(out);
        kept.iter().chain(answers).try_for_each(|name| csv.text(name))?;
        csv.end_row()?;
        Ok(Self { csv, width: kept.len() + answers.len() })
    }

    /// Has `answer` write the answers for each row. An all-empty record gets empty cells.
    pub(crate) fn add(
        &mut self,
        rows: &Rows,
        answer: impl Fn(&mut Csv<'a>, usize) -> io::Result<()>,
    ) -> io::Result<()> {
        for record in rows.records() {
            if let Some(row) = record {
                rows.kept(row).try_for_each(|cell| self.csv.text(cell))?;
                answer(&mut self.csv, row)?;
            } else {
                (0..self.width).try_for_each(|_| self.csv.text(""))?;
            }
            self.csv.end_row()?;
        }
        Ok(())
    }

    pub(crate) fn finish(self) -> io::Result<()> {
        self.csv.finish().map(drop)
    }
}
