//! LIBSVM's sparse format: `label index:value index:value … # comment`.

use crate::block::{Block, Entries, Plan};
use crate::error::quoted;
use crate::source::{Heading, Kind};
use crate::text::{self, Chunk};
use crate::{Decimal, Error, Result, limits, number};

/// Whether the first line that has more than a label is in this format.
pub(crate) fn starts(head: &str) -> bool {
    let is_entry = |token: &str| {
        token
            .split_once(':')
            .is_some_and(|(index, _)| index == "qid" || index.parse::<i64>().is_ok())
    };
    let lines = head.lines().map(content).filter(|line| line.contains([' ', '\t', ':']));
    lines.take(1).any(|line| {
        let mut entries = label_and_entries(line).1.split_ascii_whitespace();
        // The times in `12:30,5` and `1 12:30:00` are not entries.
        let is_whole =
            |token: &str| !token.contains([',', ';', '|']) && token.matches(':').count() < 2;
        entries.next().is_some_and(|first| is_entry(first) && is_whole(first))
            && entries.next().is_none_or(is_entry)
    })
}

pub(crate) fn heading() -> Heading {
    Heading { names: vec!["label".into()], kinds: vec![Kind::Text], ..Heading::default() }
}

pub(crate) fn parse(chunk: &Chunk, plan: &Plan) -> Result<Block> {
    let (mut block, mut entries, mut row) = (Block::new(plan), Entries::default(), Vec::new());
    for (line, text) in (chunk.line..).zip(chunk.text.lines().map(content)) {
        if text.is_empty() {
            continue;
        }
        let (label, mut rest) = label_and_entries(text);
        if label.contains(',') {
            return Err(Error::line(line, format!("{} is more than one label", quoted(label))));
        }
        row.clear();
        while !rest.is_empty() {
            let end = match entry(rest.as_bytes()) {
                Some((index, value, end)) => {
                    row.push((index, value));
                    end
                }
                None => skip_query(rest).map_err(|problem| Error::line(line, problem))?,
            };
            rest = rest[end..].trim_ascii_start();
        }
        entries
            .push(&mut row)
            .map_err(|at| Error::line(line, format!("index {at} is used twice")))?;
        block.start_row(plan);
        block.put_aside(plan.roles[0], label);
        block.lines.push(line);
    }
    block.entries.push(entries);
    Ok(block)
}

fn content(line: &str) -> &str {
    text::trim(line.split_once('#').map_or(line, |(content, _)| content))
}

/// Rows to be predicted need have no label.
fn label_and_entries(line: &str) -> (&str, &str) {
    let (first, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
    if first.contains(':') { ("", line) } else { (first, rest.trim_ascii_start()) }
}

/// The index, the value and the length of the entry that `bytes` start with.
#[inline]
fn entry(bytes: &[u8]) -> Option<(u32, f64, usize)> {
    let (mut index, mut digits) = (0, 0);
    while let digit @ b'0'..=b'9' = *bytes.get(digits)? {
        index = Some(index * 10 + u32::from(digit - b'0'))
            .filter(|&index| (index as usize) < limits::SPARSE_WIDTH)?;
        digits += 1;
    }
    let value = bytes[digits..].strip_prefix(b":").filter(|_| digits > 0)?;
    let (value, length) = number::leading(value, Decimal::Point)?;
    let end = digits + 1 + length;
    let ends = bytes.get(end).is_none_or(u8::is_ascii_whitespace);
    ends.then_some((index, value, end))
}

/// The length of a `qid:` token. Any other token that is not an entry is a fault.
fn skip_query(rest: &str) -> Result<usize, String> {
    let token = rest.split_ascii_whitespace().next().unwrap_or(rest);
    let problem = match token.split_once(':') {
        Some(("qid", _)) => return Ok(token.len()),
        Some((index, value)) if !index.is_empty() && index.bytes().all(|b| b.is_ascii_digit()) => {
            match number::plain(value) {
                Some(_) => format!("has an index above the limit of {}", limits::SPARSE_WIDTH - 1),
                None => "has a value that is not a finite number".into(),
            }
        }
        _ => "is not of the form `index:value`".into(),
    };
    Err(format!("{} {problem}", quoted(token)))
}
