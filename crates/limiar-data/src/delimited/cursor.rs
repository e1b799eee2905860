//! Splitting text into cells.
//!
//! A cell is quoted if its first character after any padding is `"`, and `""` inside it is a quote.
//! The text's lines all end in `\n`, the last one too.

use std::borrow::Cow;

use memchr::{memchr, memrchr};

use crate::{Decimal, Error, Result, number, text};

/// The separator that stands for any run of spaces and tabs.
pub(super) const SPACES: u8 = b' ';

pub(super) struct Cell<'a> {
    /// Without quotes or padding.
    pub(super) text: Cow<'a, str>,
    pub(super) is_quoted: bool,
    /// Whether it ends its record.
    pub(super) is_last: bool,
}

pub(super) struct Cursor<'a> {
    text: &'a str,
    pub(super) at: usize,
    pub(super) line: u64,
    separator: u8,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str, line: u64, separator: u8) -> Self {
        Self { text, at: 0, line, separator }
    }

    pub(super) fn is_done(&self) -> bool {
        self.at >= self.text.len()
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Whether the next line could be a comment. `#12,5` is more likely a row that lacks a cell.
    #[inline]
    pub(super) fn is_at_comment(&self) -> bool {
        self.rest().strip_prefix('#').is_some_and(|rest| {
            let line = rest.lines().next().unwrap_or_default();
            let is_split = match self.separator {
                SPACES => line.split_ascii_whitespace().skip(1).any(number::is_number),
                separator => line.contains(char::from(separator)),
            };
            line.starts_with([' ', '#']) || !is_split
        })
    }

    /// Passes over the next line if it has nothing but padding, and says whether it did.
    #[inline]
    pub(super) fn skip_blank_line(&mut self) -> bool {
        let end = self.after_padding(self.at);
        let is_blank = self.byte(end) == b'\n';
        if is_blank {
            self.pass_separator(end);
        }
        is_blank
    }

    /// Takes cells into `row` for as long as they are just numbers, and `places` has a place for
    /// them. Gives how many it took, and whether the last one ended the record.
    #[inline(never)]
    pub(super) fn numbers(
        &mut self,
        places: &[Option<usize>],
        row: &mut [f64],
        decimal: Decimal,
    ) -> (usize, bool) {
        let (bytes, separator, mut at, mut taken) =
            (self.text.as_bytes(), self.separator, self.at, 0);
        while let Some(&Some(place)) = places.get(taken) {
            let start = self.after_padding(at);
            let Some((value, length)) = number::leading(&bytes[start..], decimal) else { break };
            let end = start + length;
            let ends_record = match self.byte(end) {
                b'\n' => true,
                SPACES if separator == SPACES => self.byte(self.after_padding(end)) == b'\n',
                byte if byte == separator => false,
                _ => break,
            };
            (row[place], taken, at) = (value, taken + 1, end + 1);
            if ends_record {
                return (taken, self.pass_separator(end));
            }
        }
        self.at = at;
        (taken, false)
    }

    pub(super) fn cell(&mut self) -> Result<Cell<'a>> {
        let (bytes, start) = (self.text.as_bytes(), self.after_padding(self.at));
        let mut unquoted_from = start;
        if self.byte(start) == b'"' {
            let unclosed = || Error::line(self.line, "a quote is never closed");
            let close = closing_quote(bytes, start).ok_or_else(unclosed)?;
            let (inside, end) = (&self.text[start + 1..close], self.end_of_cell(close));
            let lines =
                if inside.contains('\n') { text::count_lines(inside.as_bytes()) } else { 0 };
            if text::trim(&self.text[close + 1..end]).is_empty() {
                let inside = text::trim(inside);
                let has_quotes = inside.contains('"');
                let text =
                    if has_quotes { inside.replace("\"\"", "\"").into() } else { inside.into() };
                self.line += lines;
                return Ok(Cell { text, is_quoted: true, is_last: self.pass_separator(end) });
            } else if lines > 0 {
                // The quote that seemed to close this cell opens a later one.
                return Err(unclosed());
            }
            unquoted_from = close;
        }
        let end = self.end_of_cell(unquoted_from);
        let text = text::trim(&self.text[start..end]).into();
        Ok(Cell { text, is_quoted: false, is_last: self.pass_separator(end) })
    }

    #[inline]
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(b'\n')
    }

    #[inline]
    fn after_padding(&self, mut at: usize) -> usize {
        while is_padding(self.byte(at), self.separator) {
            at += 1;
        }
        at
    }

    #[inline]
    fn end_of_cell(&self, from: usize) -> usize {
        let rest = &self.text.as_bytes()[from..];
        let length = match self.separator {
            SPACES => rest.iter().position(|byte| b" \t\n".contains(byte)),
            separator => rest.iter().position(|&byte| byte == separator || byte == b'\n'),
        };
        from + length.unwrap_or(rest.len())
    }

    /// Moves past the separator or line end at `end`, and says whether the record ends there.
    #[inline]
    fn pass_separator(&mut self, end: usize) -> bool {
        let end = if self.separator == SPACES { self.after_padding(end) } else { end };
        let is_last = self.byte(end) == b'\n';
        self.line += u64::from(is_last);
        self.at = self.text.len().min(end + usize::from(is_last || self.separator != SPACES));
        is_last
    }
}

/// The length of the records that are complete in `bytes`, found by hopping from quote to quote.
pub(super) fn whole_records(bytes: &[u8], separator: u8) -> usize {
    let (mut at, mut end) = (0, 0);
    loop {
        let quote = memchr(b'"', &bytes[at..]).map(|found| at + found);
        let before = &bytes[..quote.unwrap_or(bytes.len())];
        end = memrchr(b'\n', &before[at..]).map_or(end, |found| at + found + 1);
        let Some(quote) = quote else { return end };
        let opens = match separator {
            SPACES => before.last().is_none_or(|byte| b" \t\n".contains(byte)),
            _ => (before.iter().rfind(|&&byte| !is_padding(byte, separator)))
                .is_none_or(|&byte| byte == separator || byte == b'\n'),
        };
        match if opens { closing_quote(bytes, quote) } else { Some(quote) } {
            Some(last) => at = last + 1,
            None => return end,
        }
    }
}

#[inline]
fn is_padding(byte: u8, separator: u8) -> bool {
    byte == b' ' || (byte == b'\t' && separator != b'\t')
}

fn closing_quote(bytes: &[u8], opening: usize) -> Option<usize> {
    let mut at = opening + 1;
    loop {
        at += memchr(b'"', &bytes[at..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}
