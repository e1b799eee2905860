//! Delimited text: CSV and its relatives.

mod cursor;
mod header;
mod sample;

use limiar_core::check;

use crate::block::{Block, Plan};
use crate::error::quoted;
use crate::source::{Heading, Kind};
use crate::text::{Chunk, Text};
use crate::{Decimal, Error, Label, Notice, ReadOptions, Result, limits, names, number};
use cursor::Cursor;
use sample::Sample;

/// The cells that show a decimal mark after which the rest of the head is not looked at.
const ENOUGH_MARKS: usize = 200;

/// What the options or the model lead one to expect, for where the file itself is not clear.
pub(crate) struct Expected<'a> {
    /// Whether a record is the header, if that is known from its cells.
    pub(crate) is_header: &'a dyn Fn(&[String]) -> Option<bool>,
    pub(crate) may_be_one_column: bool,
    /// The categories, in order, of a model that has just one column.
    pub(crate) categories: &'a [Label],
    /// Whether lines of one cell are LIBSVM rows of zeros.
    pub(crate) may_be_bare_labels: bool,
    /// The decimal mark of the file that the model was trained on.
    pub(crate) decimal: Option<Decimal>,
    /// The numbers of columns that would suit, if the file has no header.
    pub(crate) widths: &'a [usize],
}

pub(crate) struct Delimited {
    separator: u8,
    /// The header's line, if no row could be the same: files that were joined repeat it.
    repeatable: Option<String>,
}

impl Delimited {
    pub(crate) fn open(
        text: &mut Text,
        options: &ReadOptions,
        expected: &Expected,
    ) -> Result<(Self, Heading)> {
        let head = text.head()?;
        let sample = match options.separator {
            Some(c) if c.is_ascii() && !"\"\r\n".contains(c) => Sample::new(head, c as u8),
            Some(c) => {
                return Err(Error::usage(format!(
                    "{} cannot be a separator",
                    quoted(&c.to_string())
                )));
            }
            None => Sample::with_best_separator(head, expected),
        };
        check::size("the number of columns", &[sample.cell_count], limits::COLUMNS)?;
        let layout = header::find(&sample, options.header, expected)?;
        let named = layout.names.is_some();
        let mut names = layout.names.unwrap_or_default();
        names.resize(layout.width, String::new());
        for (position, name) in names.iter_mut().enumerate().filter(|(_, name)| name.is_empty()) {
            *name = names::by_position(position);
        }
        let skipped = (layout.titles > 0).then_some(Notice::Titles { lines: layout.titles });
        let kinds = vec![Kind::Unknown; names.len()];
        let heading = Heading { names, named, kinds, notices: skipped.into_iter().collect() };
        let repeatable = layout.repeatable.map(|span| head[span].into());
        text.skip(layout.rows_start);
        Ok((Self { separator: sample.separator, repeatable }, heading))
    }

    /// The mark that most of the first numbers have, if they show one.
    pub(crate) fn decimal(
        &self,
        head: &str,
        line: u64,
        plan: &Plan,
        names: &[String],
        expected: &Expected,
    ) -> Result<Option<Decimal>> {
        if self.separator == b',' && !head.contains('"') {
            return Ok(head.contains('.').then_some(Decimal::Point));
        }
        let mut cursor = Cursor::new(head, line, self.separator);
        let (mut points, mut commas, mut position, mut doubt) = (0, 0, 0, None);
        while points + commas < ENOUGH_MARKS && !cursor.is_done() {
            let Ok(cell) = cursor.cell() else { break };
            let is_read = plan.roles.get(position).is_some_and(|role| role.is_read());
            if is_read && cell.text.contains(['.', ',']) {
                let read = |mark| number::parse(&cell.text, Some(mark));
                match (read(Decimal::Point), read(Decimal::Comma)) {
                    (Some(_), None) => points += 1,
                    (None, Some(_)) => commas += 1,
                    // Only files with semicolons are likely to group thousands with points.
                    (Some(_), Some(_)) if cell.text.contains(',') || self.separator == b';' => {
                        let line = cursor.line - u64::from(cell.is_last);
                        doubt.get_or_insert((line, position, cell.text.to_string()));
                    }
                    _ => {}
                }
            }
            position = if cell.is_last { 0 } else { position + 1 };
        }
        if points + commas > 0 {
            return Ok(Some(if commas > points { Decimal::Comma } else { Decimal::Point }));
        }
        let Some((line, position, cell)) = doubt else { return Ok(None) };
        let mark = if cell.contains(',') { Decimal::Comma } else { Decimal::Point };
        if expected.decimal == Some(mark) {
            return Ok(Some(mark));
        }
        let problem = "could be a fraction or in the thousands; \
                       name the decimal mark with `--decimal ,` or `--decimal .`";
        Err(Error::cell(line, position, &names[position], &cell, problem))
    }

    pub(crate) fn whole_records(&self, bytes: &[u8]) -> usize {
        cursor::whole_records(bytes, self.separator)
    }

    pub(crate) fn parse(&self, chunk: &Chunk, plan: &Plan) -> Result<Block> {
        let plain_numbers = (plan.decimal, self.separator) != (Some(Decimal::Comma), b',')
            && plan.missing.is_empty()
            && !self.separator.is_ascii_alphanumeric()
            && !b".+-".contains(&self.separator);
        // The features whose cells can be parsed where they lie, without first finding their ends.
        let direct: Vec<Option<usize>> = (plan.roles.iter())
            .map(|role| {
                role.feature.filter(|_| plain_numbers && !role.is_text && role.aside.is_none())
            })
            .collect();
        let mut block = Block::new(plan);
        // Growing by steps would fragment the heap over a long file. A cell takes at least a byte.
        block
            .cells
            .reserve_exact(chunk.line_count.saturating_mul(plan.width).min(chunk.text.len()));
        let mut cursor = Cursor::new(&chunk.text, chunk.line, self.separator);
        while !cursor.is_done() {
            let is_header =
                self.repeatable.as_ref().is_some_and(|it| cursor.rest().starts_with(it));
            if is_header {
                while !cursor.cell()?.is_last {}
            } else if direct.len() == 1 || !cursor.skip_blank_line() {
                read_record(&mut cursor, &mut block, plan, &direct)?;
            }
        }
        Ok(block)
    }
}

#[inline]
fn read_record(
    cursor: &mut Cursor,
    block: &mut Block,
    plan: &Plan,
    direct: &[Option<usize>],
) -> Result<()> {
    let (line, may_be_comment) = (cursor.line, cursor.is_at_comment());
    let start = block.start_row(plan);
    let (mut count, mut filled, mut is_last) = (0, 0, false);
    while !is_last {
        if let Some(Some(_)) = direct.get(count) {
            let decimal = plan.decimal.unwrap_or(Decimal::Point);
            let (taken, ends_record) =
                cursor.numbers(&direct[count..], &mut block.cells[start..], decimal);
            count += taken;
            filled = if taken > 0 { count } else { filled };
            if ends_record {
                break;
            }
        }
        let cell = cursor.cell()?;
        if !cell.text.is_empty() {
            block.put(plan, plan.roles.get(count).copied().unwrap_or_default(), start, &cell.text);
            filled = count + 1;
        }
        (count, is_last) = (count + 1, cell.is_last);
    }
    let width = direct.len();
    if filled > 0 && (filled..=count).contains(&width) {
        block.lines.push(line);
        return Ok(());
    }
    block.cancel_row(start);
    if filled == 0 {
        block.add_gap(block.len(), 1);
    } else if !may_be_comment {
        let cells = crate::notice::counted(count, "cell");
        return Err(Error::line(
            line,
            format!("this row has {cells}, but the table has {width} columns"),
        ));
    }
    Ok(())
}
