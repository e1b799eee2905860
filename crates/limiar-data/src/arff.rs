//! Weka's ARFF: `@attribute` lines, `@data`, and then rows, either whole or as `{index value, …}`.

use std::borrow::Cow;

use limiar_core::check;

use crate::block::{Block, Entries, Plan};
use crate::error::quoted;
use crate::source::{Heading, Kind};
use crate::text::{self, Chunk, Text};
use crate::{Error, Label, Result, limits, number};

/// Whether the first line that is not a comment opens an ARFF file.
pub(crate) fn starts(head: &str) -> bool {
    let first = head.lines().find_map(content).map(|line| first_word(line).0);
    first.is_some_and(|word| ["@relation", "@attribute"].contains(&&*word.to_ascii_lowercase()))
}

pub(crate) struct Arff {
    attributes: Vec<Attribute>,
    has_sparse_rows: bool,
}

struct Attribute {
    name: String,
    kind: Kind,
    /// The value of a cell that a sparse row leaves out: 0, or the first that is declared.
    omitted: String,
}

impl Arff {
    pub(crate) fn open(text: &mut Text) -> Result<(Self, Heading)> {
        let (mut attributes, mut at_data) = (Vec::new(), false);
        while !at_data {
            let (first_line, mut read) = (text.line(), 0);
            for (line, whole) in (first_line..).zip(text.head()?.split_inclusive('\n')) {
                read += whole.len();
                let Some((keyword, rest)) = content(whole).map(first_word) else { continue };
                let fault = |problem| Error::line(line, problem);
                match &*keyword.to_ascii_lowercase() {
                    "@relation" => {}
                    "@attribute" => attributes.push(Attribute::parse(rest).map_err(fault)?),
                    "@data" => {
                        at_data = true;
                        break;
                    }
                    _ => {
                        return Err(fault(format!(
                            "{} is not `@attribute` or `@data`",
                            quoted(keyword)
                        )));
                    }
                }
            }
            if read == 0 {
                return Err(Error::data("the ARFF file has no `@data` line"));
            }
            check::size("the number of columns", &[attributes.len()], limits::COLUMNS)?;
            text.skip(read);
        }
        let first_row = text.head()?.lines().find_map(content);
        let has_sparse_rows = first_row.is_some_and(|row| row.starts_with('{'));
        let (names, kinds) = attributes.iter().map(|a| (a.name.clone(), a.kind.clone())).unzip();
        let heading = Heading { names, named: true, kinds, notices: Vec::new() };
        Ok((Self { attributes, has_sparse_rows }, heading))
    }

    /// Whether a column of sparse rows is best read as numbers: it is declared so, or as `{0,1}`.
    pub(crate) fn is_sparse_number(&self, position: usize) -> bool {
        let Attribute { kind, omitted, .. } = &self.attributes[position];
        let is_bit = omitted == "0" && matches!(kind, Kind::Categories(all) if all == &["0", "1"]);
        self.has_sparse_rows && (*kind == Kind::Numbers || is_bit)
    }

    pub(crate) fn stays_sparse(&self, plan: &Plan) -> bool {
        let mut features = plan.roles.iter().enumerate().filter(|(_, role)| role.feature.is_some());
        features.all(|(position, role)| !role.is_text && self.is_sparse_number(position))
    }

    /// A small file of sparse rows can stand for a huge table.
    pub(crate) fn check_filled(&self, rows: usize, plan: &Plan) -> Result<()> {
        if self.has_sparse_rows && !plan.sparse {
            let what = "the cells of sparse rows that have categories";
            check::size(what, &[rows, plan.width], limits::FILLED_CELLS)?;
        }
        Ok(())
    }

    pub(crate) fn parse(&self, chunk: &Chunk, plan: &Plan) -> Result<Block> {
        let (mut block, mut entries, mut row) = (Block::new(plan), Entries::default(), Vec::new());
        self.check_filled(chunk.line_count, plan)?;
        let filled_in = |at: &usize| {
            plan.roles[*at].aside.is_some() || (plan.roles[*at].feature.is_some() && !plan.sparse)
        };
        let filled_in: Vec<usize> = (0..plan.roles.len()).filter(filled_in).collect();
        for (line, text) in (chunk.line..).zip(chunk.text.lines()) {
            let Some(text) = content(text) else { continue };
            let cells = self.cells(text).map_err(|problem| Error::line(line, problem))?;

            let start = block.start_row(plan);
            if cells.len() < self.attributes.len() {
                for &position in &filled_in {
                    let mut role = plan.roles[position];
                    role.feature = role.feature.filter(|_| !plan.sparse);
                    block.put(plan, role, start, &self.attributes[position].omitted);
                }
            }
            row.clear();
            for (position, cell) in &cells {
                let (role, attribute) = (plan.roles[*position], &self.attributes[*position]);
                let fault = |problem| Error::cell(line, *position, &attribute.name, cell, problem);
                if role.is_read() && !attribute.allows(cell) {
                    return Err(fault("is not one of the attribute's declared values"));
                } else if !plan.sparse {
                    block.put(plan, role, start, cell);
                    continue;
                }
                block.put_aside(role, cell);
                if let Some(feature) = role.feature {
                    let problem = "is not a number; sparse rows can have no gaps";
                    row.push((
                        feature as u32,
                        number::plain(&**cell).ok_or_else(|| fault(problem))?,
                    ));
                }
            }
            entries.push(&mut row).map_err(|_| Error::line(line, "an index is used twice"))?;
            block.lines.push(line);
        }
        block.entries.extend(plan.sparse.then_some(entries));
        Ok(block)
    }

    /// The position and text of each cell that a row gives.
    fn cells<'a>(&self, row: &'a str) -> Result<Vec<(usize, Cow<'a, str>)>, String> {
        let (count, mut cells) = (self.attributes.len(), Vec::new());
        let Some(mut rest) = row.strip_prefix('{').map(str::trim_start) else {
            let (mut values, rest) = values(row)?;
            values.pop_if(|last| last.is_empty() && row.ends_with(',') && count > 0);
            return match values.len() {
                _ if !rest.is_empty() => Err(unexpected(rest)),
                found if found == count => Ok(values.into_iter().enumerate().collect()),
                found => Err(format!("there are {found} values, but {count} attributes")),
            };
        };
        while !rest.starts_with('}') {
            let (index, after) = first_word(rest);
            let least = cells.last().map_or(0, |(position, _)| position + 1);
            let position = index.parse().ok().filter(|at| (least..count).contains(at));
            let position = position.ok_or_else(|| {
                format!("expected `}}` or a rising index below {count}, not {}", quoted(index))
            })?;
            rest = after;
            cells.push((position, value(&mut rest, &[',', '}'])?));
            rest = rest.strip_prefix(',').unwrap_or(rest).trim_start();
        }
        content(&rest[1..]).map_or(Ok(cells), |rest| Err(unexpected(rest)))
    }
}

impl Attribute {
    fn parse(mut rest: &str) -> Result<Self, String> {
        let name = value(&mut rest, &[' ', '\t', '{'])?.into_owned();
        if let Some(list) = rest.strip_prefix('{') {
            let (values, rest) = values(list)?;
            if !rest.starts_with('}') {
                return Err("the list of values has no `}` on its line".into());
            }
            let mut declared: Vec<Label> =
                values.iter().map(|value| Label::from(&**value)).collect();
            declared.sort();
            return Ok(Self {
                name,
                kind: Kind::Categories(declared),
                omitted: values[0].to_string(),
            });
        }
        let word = rest.split(|c: char| !c.is_alphabetic()).next().unwrap_or(rest);
        let (kind, omitted) = match &*word.to_ascii_lowercase() {
            "numeric" | "real" | "integer" => (Kind::Numbers, "0"),
            "string" | "date" => (Kind::Text, ""),
            _ => return Err(format!("attributes of type {} are not supported", quoted(rest))),
        };
        Ok(Self { name, kind, omitted: omitted.into() })
    }

    fn allows(&self, cell: &str) -> bool {
        let Kind::Categories(declared) = &self.kind else { return true };
        let is_spelled_so = || declared.iter().take(8).any(|value| value.as_str() == cell);
        is_spelled_so() || number::is_missing(cell) || declared.binary_search(&cell.into()).is_ok()
    }
}

/// A line without its padding, unless it is blank or a comment.
fn content(line: &str) -> Option<&str> {
    Some(text::trim(line)).filter(|line| !line.is_empty() && !line.starts_with('%'))
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once([' ', '\t']).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// One or more values with commas or tabs between them, and what follows that is not a comment.
fn values(mut rest: &str) -> Result<(Vec<Cow<'_, str>>, &str), String> {
    let (separator, mut values) = (if rest.contains(',') { ',' } else { '\t' }, Vec::new());
    loop {
        values.push(value(&mut rest, &[separator, '}'])?);
        match rest.strip_prefix(',') {
            Some(after) => rest = after,
            None if separator == '\t' && content(rest).is_some() && !rest.starts_with('}') => {}
            None => return Ok((values, content(rest).unwrap_or(""))),
        }
    }
}

/// Takes a value off the front of `rest`: in quotes, or up to one of the `ends` or a comment.
fn value<'a>(rest: &mut &'a str, ends: &[char]) -> Result<Cow<'a, str>, String> {
    let start = rest.trim_start();
    let mut chars = start.chars();
    let Some(quote @ ('\'' | '"')) = chars.next() else {
        let bare = &start[..start.find(ends).unwrap_or(start.len())];
        let bare = bare.split_once(" %").map_or(bare, |(bare, _)| bare);
        *rest = start[bare.len()..].trim_start();
        return Ok(text::trim(bare).into());
    };
    let mut value = String::new();
    while let Some(next) = chars.next() {
        if next == quote {
            *rest = chars.as_str().trim_start();
            return Ok(text::trim(&value).to_owned().into());
        }
        value.extend(if next == '\\' { chars.next().map(unescaped) } else { Some(next) });
    }
    Err("a quote is never closed".into())
}

fn unescaped(letter: char) -> char {
    match letter {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        other => other,
    }
}

fn unexpected(rest: &str) -> String {
    format!("{} follows the row; a row's weight must be a column of its own", quoted(rest))
}
