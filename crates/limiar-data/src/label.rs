//! The value of a label or of a category.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Decimal, number, text};

/// Whole numbers from here on are not all distinct as `f64`.
const INEXACT: f64 = (1u64 << 53) as f64;

/// A class or a category, spelled as it was given.
///
/// Numbers come first, and compare as numbers: `2` is below `10`, and `1`, `+1` and `1.0` are
/// equal. Text compares as it is, except that `true` and `false` may have any case.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Label {
    text: Arc<str>,
    number: Option<f64>,
}

impl Label {
    /// The label as it was given, without padding.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Its value, if it is a number.
    pub fn as_number(&self) -> Option<f64> {
        self.number
    }

    /// A cell of a file. A number in a local spelling takes the plain one.
    pub(crate) fn read(cell: &str, decimal: Option<Decimal>) -> Self {
        match number::parse(cell, decimal) {
            Some(value) if number::plain(cell).is_none() => value.into(),
            _ => cell.into(),
        }
    }

    /// The distinct labels in order, each in its shortest spelling, and the place of each given one.
    pub(crate) fn tabulate(labels: &[Option<Self>]) -> (Vec<Self>, Vec<Option<usize>>) {
        let mut distinct: Vec<Self> = labels.iter().flatten().cloned().collect();
        let spelling = |a: &Self, b: &Self| (a.text.len(), &a.text).cmp(&(b.text.len(), &b.text));
        distinct.sort_unstable_by(|a, b| a.cmp(b).then_with(|| spelling(a, b)));
        distinct.dedup();
        let place = |label: &Option<Self>| distinct.binary_search(label.as_ref()?).ok();
        let places = labels.iter().map(place).collect();
        (distinct, places)
    }

    /// What tells apart labels that have the same number, or none.
    fn word(&self) -> &str {
        match self.number {
            Some(value) if value.abs() < INEXACT => "",
            Some(_) => self.text.trim_start_matches('+'),
            None => {
                let mut booleans = ["false", "true"].into_iter();
                booleans.find(|word| word.eq_ignore_ascii_case(&self.text)).unwrap_or(&self.text)
            }
        }
    }
}

impl From<&str> for Label {
    fn from(text: &str) -> Self {
        let text = &*text::composed(text::trim(text));
        // Adding 0 turns −0 into 0.
        Self { text: text.into(), number: number::plain(text).map(|value| value + 0.0) }
    }
}

impl From<String> for Label {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<f64> for Label {
    fn from(value: f64) -> Self {
        value.to_string().into()
    }
}

impl From<Label> for String {
    fn from(label: Label) -> Self {
        label.as_str().into()
    }
}

impl Ord for Label {
    fn cmp(&self, other: &Self) -> Ordering {
        let number = |label: &Self| label.number.unwrap_or(f64::INFINITY);
        number(self).total_cmp(&number(other)).then_with(|| self.word().cmp(other.word()))
    }
}

impl PartialOrd for Label {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Label {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Label {}

impl PartialEq<&str> for Label {
    fn eq(&self, other: &&str) -> bool {
        self.cmp(&Self::from(*other)).is_eq()
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

impl fmt::Debug for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}
