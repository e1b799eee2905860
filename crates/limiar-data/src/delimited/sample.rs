//! The first records of a file, and the separator that makes the most sense of them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Expected;
use super::cursor::{Cursor, SPACES};
use crate::{Decimal, Error, limits, number};

/// In order of preference.
const SEPARATORS: [u8; 4] = [b'\t', b';', b',', b'|'];
/// A separator that text does not hold, for files of one column.
const NONE: u8 = 0;
const COMMENT_MARKS: [&str; 4] = ["#", "%", "//", "sep="];
const MAX_RECORDS: usize = 200;
/// Wide files stop at this many cells, once they have given the fewest records.
const MAX_CELLS: usize = 1 << 13;
const MIN_RECORDS: usize = 16;

pub(super) struct Record {
    pub(super) cells: Vec<String>,
    pub(super) span: Range<usize>,
    pub(super) line: u64,
    /// Whether it starts like a comment.
    pub(super) is_marked: bool,
    /// The cells that hold another separator, or aligning spaces, outside quotes, and are not numbers.
    unsplit: usize,
}

impl Record {
    fn read(cursor: &mut Cursor) -> Result<Self, Error> {
        let (start, line, mut cells, mut unsplit) = (cursor.at, cursor.line, Vec::new(), 0);
        loop {
            let cell = cursor.cell()?;
            let has_separator = cell.text.bytes().any(|byte| SEPARATORS.contains(&byte))
                || cell.text.contains("  ");
            unsplit +=
                usize::from(has_separator && !cell.is_quoted && !number::is_number(&cell.text));
            if cells.len() <= limits::COLUMNS {
                cells.push(cell.text.into_owned());
            }
            if cell.is_last {
                return Ok(Self { cells, span: start..cursor.at, line, is_marked: false, unsplit });
            }
        }
    }

    /// The number of cells, less any empty ones at the end.
    pub(super) fn filled(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub(super) fn numbers(&self) -> usize {
        self.cells.iter().filter(|cell| number::is_number(cell)).count()
    }
}

pub(super) struct Sample {
    pub(super) separator: u8,
    /// All but the empty ones.
    pub(super) records: Vec<Record>,
    /// The commonest number of cells.
    pub(super) cell_count: usize,
    /// The line of a quote that is not closed, at which the sample ends.
    pub(super) unclosed: Option<Error>,
}

impl Sample {
    pub(super) fn new(head: &str, separator: u8) -> Self {
        let mut cursor = Cursor::new(head, 1, separator);
        let (mut records, mut unclosed) = (Vec::new(), None);
        let (mut unmarked, mut cells) = (0, 0);
        while !cursor.is_done()
            && (unmarked < MIN_RECORDS || (unmarked < MAX_RECORDS && cells < MAX_CELLS))
        {
            let rest = cursor.rest();
            let record = if COMMENT_MARKS.iter().any(|mark| rest.starts_with(mark)) {
                // A comment is one line, whatever quotes it holds.
                let line = rest.split_inclusive('\n').next().unwrap_or(rest);
                let record = Record::read(&mut Cursor::new(line, cursor.line, separator))
                    .or_else(|_| Record::read(&mut Cursor::new(line, cursor.line, NONE)));
                let span = cursor.at..cursor.at + line.len();
                (cursor.at, cursor.line) = (span.end, cursor.line + 1);
                record.map(|record| Record { span, is_marked: true, ..record })
            } else {
                Record::read(&mut cursor)
            };
            match record {
                Ok(record) if record.filled() == 0 => {}
                Ok(record) => {
                    unmarked += usize::from(!record.is_marked);
                    cells += record.cells.len();
                    records.push(record);
                }
                Err(error) => {
                    unclosed = Some(error);
                    break;
                }
            }
        }
        if unmarked == 0 {
            records.iter_mut().for_each(|record| record.is_marked = false);
        }
        let mut sample = Self { separator, records, cell_count: 0, unclosed };
        let mut tally = BTreeMap::<usize, usize>::new();
        sample.unmarked().for_each(|record| *tally.entry(record.cells.len()).or_default() += 1);
        let commonest = tally.into_iter().max_by_key(|&(cells, records)| (cells > 1, records));
        sample.cell_count = commonest.map_or(0, |(cells, _)| cells);
        sample
    }

    pub(super) fn with_best_separator(head: &str, expected: &Expected) -> Self {
        let present = SEPARATORS.into_iter().chain([SPACES]).filter(|&byte| {
            head.contains(char::from(byte)) || (byte == SPACES && head.contains('\t'))
        });
        let mut samples: Vec<Self> = present.map(|separator| Self::new(head, separator)).collect();
        samples.retain(|sample| sample.cell_count > 1);
        // Spaces split at tabs too, so they must do so more evenly than tabs alone.
        if let [tabs, .., spaces] = &samples[..]
            && (tabs.separator, spaces.separator) == (b'\t', SPACES)
            && tabs.evenness() >= spaces.evenness()
        {
            samples.pop();
        }
        if expected.may_be_one_column {
            samples.push(Self::new(head, NONE));
        }
        if samples.len() > 1 {
            let scored = samples.into_iter().map(|sample| (sample.score(expected), sample));
            samples =
                scored.min_by(|a, b| b.0.total_cmp(&a.0)).map(|best| best.1).into_iter().collect();
        }
        samples.pop().unwrap_or_else(|| Self::new(head, NONE))
    }

    pub(super) fn unmarked(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(|record| !record.is_marked)
    }

    /// The records that have the commonest number of cells.
    pub(super) fn regular(&self) -> impl Iterator<Item = &Record> {
        self.unmarked().filter(|record| record.cells.len() == self.cell_count)
    }

    /// The records above the first regular one.
    fn titles(&self) -> usize {
        self.unmarked().take_while(|record| record.cells.len() != self.cell_count).count()
    }

    /// The share of records that are regular, with a few titles forgiven.
    fn evenness(&self) -> f64 {
        let regular = self.regular().count();
        regular as f64 / (self.unmarked().count() - self.titles().min(regular)).max(1) as f64
    }

    /// High if the header is the expected one, the records are alike from the first on, and their
    /// cells are numbers or known categories.
    fn score(&self, expected: &Expected) -> f64 {
        let is_category = |cell: &&String| {
            let all = expected.categories;
            !all.is_empty() && all.binary_search(&cell.as_str().into()).is_ok()
        };
        let (mut cells, mut merit) = (0, 0.0);
        for (at, record) in self.regular().enumerate() {
            merit -= record.unsplit as f64;
            let words = record.cells.iter().filter(|cell| !number::is_number(cell));
            let understood = record.numbers() + words.filter(is_category).count();
            // A header has neither, however it is split.
            if at > 0 || understood > 0 {
                cells += record.cells.iter().filter(|cell| !number::is_missing(cell)).count();
                merit += understood as f64;
            }
        }
        let first = self.regular().next();
        let has_names = first.is_some_and(|first| (expected.is_header)(&first.cells) == Some(true));
        let lead = if has_names { 1.0 } else { 0.0 } + if self.titles() == 0 { 0.3 } else { 0.0 };
        // Text is full of spaces, and any file is one even column, so those need better evidence.
        let is_clean = self.regular().all(|record| record.unsplit == 0);
        let doubt = match self.separator {
            NONE if expected.decimal == Some(Decimal::Comma) && is_clean => -0.1,
            NONE => 0.25,
            SPACES => 0.2,
            _ => 0.0,
        };
        self.evenness() + lead + merit / cells.max(1) as f64 - doubt
    }
}
