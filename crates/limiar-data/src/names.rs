//! Finding columns by name.

use foldhash::HashMap;

use crate::error::quoted;
use crate::{Error, Result, text};

/// The candidate that is spelled most like `name`, if there are any.
///
/// ```
/// assert_eq!(limiar_data::nearest("speces", ["island", "species"]), Some("species"));
/// ```
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // The comparison is quadratic, and a damaged file can have very long names.
    let start = |text: &str| folded(text).chars().take(64).collect::<String>();
    let name = start(name);
    let likeness = |other: &str| {
        let other = start(other);
        strsim::jaro_winkler(&name, &other) + strsim::normalized_damerau_levenshtein(&name, &other)
    };
    let scored = candidates.into_iter().map(|other| (likeness(other), other));
    scored.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, other)| other)
}

/// The name of a column that the file does not name; `position` is counted from 0.
pub(crate) fn by_position(position: usize) -> String {
    format!("column {}", position + 1)
}

/// A name without its case, padding and underscores, or the `#` that may come before a header.
pub(crate) fn folded(name: &str) -> String {
    let spaced = text::composed(name).trim_start_matches('#').replace('_', " ");
    spaced.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// The names of a file's columns, indexed.
pub(crate) struct Names<'a> {
    names: &'a [String],
    alike: HashMap<String, Vec<usize>>,
}

impl<'a> Names<'a> {
    pub(crate) fn new(names: &'a [String]) -> Self {
        let mut alike = HashMap::<String, Vec<usize>>::default();
        for (position, name) in names.iter().enumerate() {
            alike.entry(folded(name)).or_default().push(position);
        }
        Self { names, alike }
    }

    /// The column of that very name, or else the one that differs only in case and padding.
    pub(crate) fn find(&self, name: &str) -> Result<Option<usize>> {
        let Some(alike) = self.alike.get(&folded(name)) else { return Ok(None) };
        let same: Vec<usize> = alike.iter().copied().filter(|&at| self.names[at] == name).collect();
        match *if same.is_empty() { alike } else { &same }.as_slice() {
            [first, second, ..] => Err(repeated(name, first, second)),
            ref one => Ok(one.first().copied()),
        }
    }

    /// The column that an option gives, by name or else by position from 1.
    pub(crate) fn resolve(&self, column: &str) -> Result<usize> {
        match (self.find(column)?, column.trim().parse::<usize>()) {
            (Some(position), _) => Ok(position),
            (None, Ok(number)) if (1..=self.names.len()).contains(&number) => Ok(number - 1),
            (None, Ok(number)) => Err(Error::usage(format!(
                "there is no column {number}; the file has columns 1 to {}",
                self.names.len()
            ))),
            _ => Err(Error::UnknownColumn { name: column.into(), nearest: self.nearest(column) }),
        }
    }

    pub(crate) fn resolve_all(&self, columns: &[String]) -> Result<Vec<usize>> {
        columns.iter().map(|column| self.resolve(column)).collect()
    }

    /// Where each of the names that a model needs is. No column serves twice.
    pub(crate) fn require<'b>(&self, needed: impl Iterator<Item = &'b str>) -> Result<Vec<usize>> {
        let mut taken = vec![false; self.names.len()];
        let (needed, mut found): (Vec<&str>, Vec<usize>) = (needed.collect(), Vec::new());
        for &name in &needed {
            let Some(position) = self.find(name)?.filter(|&position| !taken[position]) else {
                let needed: foldhash::HashSet<String> = needed.iter().map(|n| folded(n)).collect();
                let spare = self.names.iter().filter(|other| !needed.contains(&folded(other)));
                let nearest = nearest(name, spare.map(String::as_str)).map(String::from);
                return Err(Error::MissingColumn { name: name.into(), nearest });
            };
            taken[position] = true;
            found.push(position);
        }
        Ok(found)
    }

    fn nearest(&self, name: &str) -> Option<String> {
        nearest(name, self.names.iter().map(String::as_str)).map(String::from)
    }
}

pub(crate) fn repeated(name: &str, first: usize, second: usize) -> Error {
    let (name, first, second) = (quoted(name), first + 1, second + 1);
    Error::data(format!(
        "columns {first} and {second} are both named {name}; rename one, or pass `--ignore {second}`"
    ))
}
