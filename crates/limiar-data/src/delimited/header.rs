//! Telling titles, the header and the first row apart.
//!
//! Where there is doubt, a record is taken for a row or refused, never dropped: a header that is
//! read as a row soon fails as a stray word, while a row that is read as a title would be lost.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Expected;
use super::sample::{Record, Sample};
use crate::number::{is_missing, is_number, plain};
use crate::{Error, Result};

/// With fewer rows than this, a class that occurs once is no surprise.
const MANY_ROWS: usize = 10;

pub(super) struct Layout {
    pub(super) names: Option<Vec<String>>,
    pub(super) width: usize,
    /// The title and comment lines that are passed over.
    pub(super) titles: usize,
    pub(super) rows_start: usize,
    /// The header's bytes, if it has a word above a column of numbers.
    pub(super) repeatable: Option<Range<usize>>,
}

pub(super) fn find(sample: &Sample, header: Option<bool>, expected: &Expected) -> Result<Layout> {
    let records = &sample.records;
    let Some(width) = sample.regular().map(Record::filled).max() else {
        return Err(match &sample.unclosed {
            Some(Error::Line { line, problem }) => Error::line(*line, problem),
            _ => Error::data("the file is empty"),
        });
    };
    let fits =
        |record: &Record| record.cells.len() >= width && record.filled() <= sample.cell_count;
    let is_full = |record: &Record| !record.is_marked && fits(record) && !is_padded(record, width);
    let first_fit = || records.iter().position(|record| !record.is_marked && fits(record));
    let first = records.iter().position(is_full).or_else(first_fit).unwrap_or(0);
    let rows_from =
        |at: usize| Rows(records[at..].iter().filter(|r| !r.is_marked && fits(r)).collect());
    let with_header = |at: usize, names: Vec<String>| {
        let (Record { span, .. }, rows) = (&records[at], rows_from(at + 1));
        let is_telling =
            |(column, name): (usize, &String)| is_word(name) && rows.are_numbers(column);
        let filled = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        Layout {
            repeatable: names.iter().enumerate().any(is_telling).then(|| span.clone()),
            width: if names.len() < width { names.len() } else { width.max(filled) },
            names: Some(names),
            titles: at,
            rows_start: span.end,
        }
    };

    if header != Some(false) {
        // A title can have as many cells as the header below it.
        let has_names = |at: usize| (expected.is_header)(&records[at].cells) == Some(true);
        if let Some(next) = records.get(first + 1).filter(|next| fits(next))
            && !has_names(first)
            && has_names(first + 1)
            && let layout @ Layout { repeatable: Some(_), .. } =
                with_header(first + 1, next.cells.clone())
        {
            return Ok(layout);
        }
        let (record, below) = (&records[first], rows_from(first + 1));
        let verdict =
            (expected.is_header)(&record.cells).or_else(|| below.is_header(&record.cells));
        let odd_header = (first.checked_sub(1))
            .filter(|_| verdict != Some(true))
            .and_then(|at| Some((at, odd_header(&records[at], &rows_from(first), width)?)));
        if let Some((at, names)) = odd_header {
            return Ok(with_header(at, names));
        } else if header.or(verdict).ok_or_else(|| unclear(record))? {
            return Ok(with_header(first, record.cells.clone()));
        }
    }
    let rows = rows_from(first);
    let is_title = |record: &Record| match record.is_marked {
        _ if fits(record) && (expected.is_header)(&record.cells) == Some(false) => false,
        true => !(fits(record) && rows.has_numbers_where(&record.cells)),
        false => {
            is_lone_word(record) || (!fits(record) && 2 * record.numbers() < record.cells.len())
        }
    };
    let titles = records[..first].iter().take_while(|record| is_title(record)).count();
    // Last columns that are empty so far look just like a trailing separator.
    let suitable = expected.widths.iter().filter(|it| (width..=sample.cell_count).contains(it));
    Ok(Layout {
        names: None,
        width: suitable.max().copied().unwrap_or(width),
        titles,
        rows_start: if titles > 0 { records[titles].span.start } else { 0 },
        repeatable: None,
    })
}

/// The names in a header that is written as a comment, or that does not have a cell per column.
fn odd_header(record: &Record, rows: &Rows, width: usize) -> Option<Vec<String>> {
    let mut names = record.cells[..record.filled()].to_vec();
    if record.is_marked {
        if names.len() == width + 1 && names[0] == "#" {
            names.remove(0);
        }
        if let Some(name) = names[0].strip_prefix('#').filter(|name| !name.is_empty()) {
            names[0] = name.trim_start().into();
        }
        return (names.len() == width && rows.is_header(&names) == Some(true)).then_some(names);
    }
    // R leaves out the name of the column of row names.
    if names.len() + 1 == width && names.len() > 1 && rows.start_with_names() {
        names.insert(0, String::new());
    }
    let is_near_width = names.len() > 1 && names.len().abs_diff(width) <= 1 + width / 8;
    (is_near_width && !is_padded(record, width) && record.numbers() == 0).then_some(names)
}

/// Whether a record is mostly the empty cells with which a spreadsheet pads a title.
fn is_padded(record: &Record, width: usize) -> bool {
    let used = record.cells.iter().filter(|cell| !cell.is_empty()).count();
    2 * used <= width && record.filled() < width
}

fn is_lone_word(record: &Record) -> bool {
    record.filled() == 1 && record.numbers() == 0
}

fn is_word(cell: &str) -> bool {
    !is_missing(cell) && !is_number(cell)
}

fn unclear(record: &Record) -> Error {
    Error::line(record.line, "this could be a header or a row; pass `--header` or `--no-header`")
}

/// The records below one that may be a header.
struct Rows<'a>(Vec<&'a Record>);

impl Rows<'_> {
    fn column(&self, column: usize) -> impl Iterator<Item = &str> {
        let cells = self.0.iter().filter_map(move |record| record.cells.get(column));
        cells.map(String::as_str).filter(|cell| !is_missing(cell))
    }

    fn are_numbers(&self, column: usize) -> bool {
        self.column(column).map(|cell| if is_number(cell) { 1 } else { -1 }).sum::<i32>() > 0
    }

    /// Whether the column keeps to a few values, so that a new one stands out.
    fn repeat(&self, column: usize) -> bool {
        let distinct = self.column(column).collect::<BTreeSet<_>>().len();
        distinct > 0 && 2 * distinct <= self.column(column).count()
    }

    fn has_numbers_where(&self, cells: &[String]) -> bool {
        let mut numeric = (0..cells.len()).filter(|&column| self.are_numbers(column)).peekable();
        numeric.peek().is_some() && numeric.all(|column| !is_word(&cells[column]))
    }

    /// Whether the first column counts from 1, or holds distinct words.
    fn start_with_names(&self) -> bool {
        let distinct: BTreeSet<&str> = self.column(0).filter(|cell| is_word(cell)).collect();
        distinct.len() == self.0.len() || (1..).zip(self.column(0)).all(|(n, c)| c.parse() == Ok(n))
    }

    /// Whether a word is what people call a column of labels, and not one more of its classes.
    fn is_label_name(&self, column: usize, word: &str) -> bool {
        ["label", "class", "target"].iter().any(|name| word.eq_ignore_ascii_case(name))
            || (word == "y" && !self.column(column).any(|cell| ["n", "x"].contains(&cell)))
    }

    /// Whether `cells` name these rows' columns; `None` if there is no telling.
    fn is_header(&self, cells: &[String]) -> Option<bool> {
        if cells.iter().all(|cell| is_missing(cell)) || cells.iter().any(|cell| cell == "?") {
            return Some(false);
        } else if self.0.is_empty() {
            return Some(!cells.iter().any(|cell| is_number(cell)));
        }
        let present = (0..cells.len()).filter(|&column| !is_missing(&cells[column]));
        let (numeric, text): (Vec<usize>, Vec<usize>) =
            present.partition(|&at| self.are_numbers(at));
        let words = numeric.iter().filter(|&&column| is_word(&cells[column])).count();
        let numbers = numeric.len() - words;
        let recurs = |&&column: &&usize| self.column(column).any(|cell| cell == cells[column]);
        let recurring = text.iter().filter(recurs).count();
        let stands_out = recurring == 0 && text.iter().any(|&column| self.repeat(column));
        let is_repeated = || self.0.iter().any(|row| row.cells == cells);

        if words > numbers {
            Some(words > 1 || recurring == 0 || is_repeated())
        } else if numbers > 0 {
            let values: Vec<f64> = numeric.iter().filter_map(|&at| plain(&cells[at])).collect();
            let counts = values.len() > 1 && values.is_sorted_by(|a, b| a + 1.0 == *b);
            let rises = values.len() > 4 && values.is_sorted_by(|a, b| a < b);
            let has_fractions =
                |&column: &usize| self.column(column).any(|c| c.contains(['.', ',']));
            let (fractions, many) = (numeric.iter().any(has_fractions), self.0.len() >= MANY_ROWS);
            // Names may be numbers: positions, years or wavelengths.
            match (words, text.is_empty()) {
                _ if recurring > 0 => Some(false),
                (1.., _) => (stands_out || counts).then_some(true),
                (0, _) if !(counts || rises) => Some(false),
                (0, false) if text.iter().any(|&at| self.is_label_name(at, &cells[at])) => {
                    Some(true)
                }
                (0, false) if stands_out && many => (fractions || values.len() > 2).then_some(true),
                // People type rows such as `1,2,A`.
                (0, false) if stands_out => {
                    (!fractions && values.len() <= 3 && values[0] < 100.0).then_some(false)
                }
                (0, true) if counts && values.len() > 2 && values[0] <= 1.0 => {
                    let is_header = fractions && (values[0] == 0.0 || many);
                    (is_header || values.len() == 3).then_some(is_header)
                }
                (0, _) => Some(false),
            }
        } else if recurring == 0 {
            Some(!text.iter().any(|&column| is_number(&cells[column])))
        } else {
            (2 * recurring >= text.len()).then_some(false)
        }
    }
}
