//! What a model must remember of its training file in order to read others like it.

use serde::{Deserialize, Serialize};

use crate::{Decimal, Error, Label, number};

/// A column that features are made from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Column {
    pub(crate) name: String,
    /// Its place in the training file, from 0.
    pub(crate) position: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) categories: Option<Vec<Label>>,
}

impl Column {
    /// Its name in the header, or else one such as `column 3`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its categories in order, unless it holds numbers.
    pub fn categories(&self) -> Option<&[Label]> {
        self.categories.as_deref()
    }

    /// An error in one of its cells.
    pub(crate) fn fault(&self, line: u64, value: &str, problem: &str) -> Error {
        Error::cell(line, self.position, &self.name, value, problem)
    }

    /// The place of a category: as given or, failing that, in any case.
    pub(crate) fn code(&self, category: &Label) -> Option<usize> {
        /// Longer lists would make each unseen category slow.
        const MAX_SEARCHED: usize = 1000;
        let all = self.categories()?;
        all.binary_search(category).ok().or_else(|| {
            let wanted = category.as_str().to_lowercase();
            let is_alike = |&at: &usize| {
                all[at].as_str().chars().flat_map(char::to_lowercase).eq(wanted.chars())
            };
            let mut alike = (0..all.len()).filter(is_alike);
            (all.len() <= MAX_SEARCHED).then(|| alike.next().filter(|_| alike.next().is_none()))?
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Schema {
    /// The index of the first feature, if features are known by index and not as columns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) first_index: Option<usize>,
    /// Whether the file named its columns.
    pub(crate) named: bool,
    /// How many columns it had, used or not.
    pub(crate) column_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) label: Option<Column>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) decimal: Option<Decimal>,
    /// The user's own spellings of a missing value.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) missing: Vec<String>,
    /// The usual spellings of a missing value that are classes here.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) class_words: Vec<String>,
}

impl Schema {
    pub(crate) fn is_missing(&self, cell: &str) -> bool {
        number::is_missing(cell) || self.is_declared_missing(cell)
    }

    pub(crate) fn is_declared_missing(&self, cell: &str) -> bool {
        let same = |word: &String| {
            word == cell || number::plain(word).is_some_and(|it| number::plain(cell) == Some(it))
        };
        self.missing.iter().any(same)
    }

    /// The label in a cell, unless it has none.
    pub(crate) fn label_in(&self, cell: &str, decimal: Option<Decimal>) -> Option<Label> {
        let is_label = !self.is_missing(cell) || self.class_words.iter().any(|word| word == cell);
        is_label.then(|| Label::read(cell, decimal))
    }
}
