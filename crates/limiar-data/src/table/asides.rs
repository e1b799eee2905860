//! The columns that are not features: labels, weights and groups.

use crate::block::Aside;
use crate::error::quoted;
use crate::schema::Schema;
use crate::source::Kind;
use crate::{Column, Decimal, Error, Label, Lines, Result, limits, number};

pub(super) const NO_LABEL: u32 = u32::MAX;
/// A label with more values than this may be a measurement.
const MANY_CLASSES: usize = 20;

/// Stops a large file early if its label has far too many values.
pub(super) fn check_spellings(labels: &Aside, column: &Column) -> Result<()> {
    if labels.words.iter().len() <= 4 * limits::CLASSES { Ok(()) } else { Err(too_many(column)) }
}

/// The spellings of a missing value that are classes: `NA` beside `EU` is, beside `1` it is not.
pub(super) fn class_words(labels: &Aside, kind: &Kind, schema: &Schema) -> Vec<String> {
    let words = || labels.words.iter();
    let is_text = |word: &str| !schema.is_missing(word) && !number::is_number(word);
    let has_text = words().any(is_text);
    let is_class = |word: &&str| match kind {
        _ if !number::is_missing(word) || schema.is_declared_missing(word) => false,
        _ if ["", "?"].contains(word) => false,
        Kind::Categories(declared) => declared.contains(&Label::from(*word)),
        _ => has_text && !["NaN", "nan", "#N/A", "<NA>"].contains(word),
    };
    words().filter(is_class).map(String::from).collect()
}

/// The classes, and each row's place among them or [`NO_LABEL`].
pub(super) fn classes(labels: Aside, schema: &Schema) -> (Vec<Label>, Vec<u32>) {
    let Aside { words, mut cells } = labels;
    let mut labels = vec![None; words.iter().len()];
    let mut occurs = vec![false; labels.len()];
    cells.iter().for_each(|&word| occurs[word as usize] = true);
    for (at, word) in words.iter().enumerate().filter(|(at, _)| occurs[*at]) {
        labels[at] = schema.label_in(word, schema.decimal);
    }
    let (classes, places) = Label::tabulate(&labels);
    for cell in &mut cells {
        *cell = places[*cell as usize].map_or(NO_LABEL, |place| place as u32);
    }
    (classes, cells)
}

/// Refuses labels that are absent, too many, or a measurement or a name rather than a class.
pub(super) fn check_classes(
    classes: &[Label],
    labels: &[u32],
    column: &Column,
    is_categorical: bool,
) -> Result<()> {
    let name = quoted(&column.name);
    if classes.is_empty() {
        return Err(Error::data(format!(
            "no row has a label in {name}; name another with `--label`"
        )));
    } else if classes.len() > limits::CLASSES {
        return Err(too_many(column));
    }
    let mut sizes = vec![0usize; classes.len()];
    labels.iter().filter(|&&class| class != NO_LABEL).for_each(|&class| sizes[class as usize] += 1);
    let (count, rows) = (classes.len(), sizes.iter().sum::<usize>());
    let lone = sizes.iter().filter(|&&size| size == 1).count();
    let numbers: Vec<f64> = classes.iter().filter_map(Label::as_number).collect();
    let is_numeric = 2 * numbers.len() > count;
    let looks = if is_numeric && numbers.iter().any(|value| value.fract() != 0.0) {
        (count > MANY_CLASSES || (count > 5 && 2 * lone > count)).then_some("continuous")
    } else if is_numeric {
        (count > MANY_CLASSES && 3 * lone > count).then_some("continuous")
    } else {
        (count > 100 && 10 * lone > 9 * rows).then_some("like a name for each row")
    };
    match looks.filter(|_| !is_categorical) {
        Some(looks) => Err(Error::data(format!(
            "the label {name} looks {looks}, with {count} values in {rows} rows; name another \
             with `--label`, or pass `--categorical {}` if each value is a class",
            column.position + 1
        ))),
        None => Ok(()),
    }
}

pub(crate) fn weights(
    cells: &Aside,
    column: &Column,
    lines: &Lines,
    decimal: Option<Decimal>,
) -> Result<Vec<f64>> {
    let read = |word| number::parse(word, decimal).filter(|&weight| weight >= 0.0);
    let weights: Vec<Option<f64>> = cells.words.iter().map(read).collect();
    look_up(cells, &weights, column, lines, "is not a weight, which is a number from 0 up")
}

pub(super) fn groups(
    cells: &Aside,
    column: &Column,
    lines: &Lines,
    schema: &Schema,
) -> Result<Vec<usize>> {
    let read = |word: &str| (!word.is_empty()).then(|| Label::read(word, schema.decimal));
    let (_, groups) = Label::tabulate(&cells.words.iter().map(read).collect::<Vec<_>>());
    look_up(cells, &groups, column, lines, "is empty, but every row needs a group")
}

/// Like [`groups`], but only for values whose order as labels is their order in time.
pub(super) fn times(
    cells: &Aside,
    column: &Column,
    lines: &Lines,
    schema: &Schema,
) -> Result<Vec<usize>> {
    // Dates sort as text if the year comes first and all have their digits in the same places.
    let shape = |word: &str| word.replace(|c: char| c.is_ascii_digit(), "0");
    let first = shape(cells.get(0));
    let dates = first.starts_with("0000-00") || first.starts_with("0000/00");
    let read = |word: &str| {
        let (label, shape) = (Label::read(word, schema.decimal), shape(word));
        let alike = shape.len() >= "0000-00".len()
            && (shape.starts_with(&first) || first.starts_with(&shape));
        (if dates { alike && !word.ends_with(['M', 'm']) } else { label.as_number().is_some() })
            .then_some(label)
    };
    let (_, times) = Label::tabulate(&cells.words.iter().map(read).collect::<Vec<_>>());
    let problem =
        "has no clear place in time; write every time as a number, or like 2024-03-09 08:15";
    look_up(cells, &times, column, lines, problem)
}

/// The meaning of each row's word, which it must have.
fn look_up<T: Copy>(
    cells: &Aside,
    meanings: &[Option<T>],
    column: &Column,
    lines: &Lines,
    problem: &str,
) -> Result<Vec<T>> {
    let meaning = |(row, &word): (usize, &u32)| {
        meanings[word as usize].ok_or_else(|| column.fault(lines.get(row), cells.get(row), problem))
    };
    cells.cells.iter().enumerate().map(meaning).collect()
}

fn too_many(column: &Column) -> Error {
    Error::data(format!(
        "the label {} has more than the limit of {} classes; if it is continuous, \
         name another with `--label`",
        quoted(&column.name),
        limits::CLASSES
    ))
}
