//! Finding a model's columns in a new file.

use crate::names::{self, Names};
use crate::notice::counted;
use crate::source::Heading;
use crate::{Column, Encoder, Error, Label, ReadOptions, Result, number};

/// Positions in the new file.
pub(super) struct Matched {
    pub(super) features: Vec<usize>,
    pub(super) label: Option<usize>,
    pub(super) by_name: bool,
}

/// Whether a record is the header, if it has all the model's names or one of its categories.
pub(super) fn is_header(encoder: &Encoder, cells: &[String]) -> Option<bool> {
    let names = Names::new(cells);
    if encoder.schema.named
        && encoder.columns().iter().all(|it| !matches!(names.find(&it.name), Ok(None)))
    {
        return Some(true);
    } else if !encoder.schema.named && cells.len() == 1 && only_categories(encoder).is_some() {
        // Nothing tells a name from an unseen category, so the file is taken to be like the first.
        return Some(false);
    }
    let categorical: Vec<&[Label]> =
        encoder.columns().iter().filter_map(Column::categories).collect();
    let words = cells.iter().filter(|cell| !number::is_number(cell));
    let mut words = words.take(64).map(|cell| Label::from(cell.as_str()));
    words
        .any(|word| categorical.iter().any(|all| all.binary_search(&word).is_ok()))
        .then_some(false)
}

/// The categories of a model whose one column has them.
pub(super) fn only_categories(encoder: &Encoder) -> Option<&[Label]> {
    encoder.columns().first().filter(|_| encoder.column_count() == 1)?.categories()
}

/// The numbers of columns that can be matched by position: the training file's, that without the
/// label, and the features alone.
pub(super) fn widths(encoder: &Encoder) -> [usize; 3] {
    let (schema, features) = (&encoder.schema, encoder.column_count());
    match schema.first_index {
        Some(_) => [features + 1, features, features],
        None => [
            schema.column_count,
            schema.column_count - usize::from(schema.label.is_some()),
            features,
        ],
    }
}

pub(super) fn find(encoder: &Encoder, heading: &Heading, options: &ReadOptions) -> Result<Matched> {
    let label =
        options.label.as_ref().map(|it| Names::new(&heading.names).resolve(it)).transpose()?;
    if !(heading.named && encoder.schema.named) {
        return by_position(encoder, heading, label, options);
    }
    // Ignoring a column settles which of two with the same name is meant.
    let mut visible = heading.names.clone();
    for position in Names::new(&heading.names).resolve_all(&options.ignore)? {
        visible[position] = names::by_position(position);
    }
    let names = Names::new(&visible);
    let features = names.require(encoder.columns().iter().map(Column::name))?;
    let usual = || names.find(encoder.label_name()?).ok()?.filter(|at| !features.contains(at));
    Ok(Matched { label: label.or_else(usual), features, by_name: true })
}

fn by_position(
    encoder: &Encoder,
    heading: &Heading,
    label: Option<usize>,
    options: &ReadOptions,
) -> Result<Matched> {
    let [whole, unlabelled, bare] = widths(encoder);
    let mut present: Vec<usize> = (0..heading.names.len()).collect();
    // The options that training was given may be given again, and then change nothing.
    if present.len() != whole || encoder.first_index().is_some() {
        let ignored = Names::new(&heading.names).resolve_all(&options.ignore)?;
        present.retain(|position| !ignored.contains(position));
    }
    if ![whole, unlabelled, bare].contains(&present.len()) {
        return Err(Error::data(format!(
            "without names on both sides, columns are matched by position, but this file has {} \
             and the model takes {whole}, or {unlabelled} without the label",
            counted(present.len(), "column")
        )));
    }
    let trained_label = match encoder.first_index() {
        Some(_) => Some(bare),
        None => encoder.schema.label.as_ref().map(|label| label.position),
    };
    let has_label = present.len() == whole && trained_label.is_some();
    let label = label.or(trained_label.filter(|_| has_label).map(|at| present[at]));
    present.retain(|&position| Some(position) != label);
    let features = if present.len() == bare {
        present
    } else if present.len() == unlabelled {
        let without_label =
            |at: usize| at - usize::from(trained_label.is_some_and(|label| label < at));
        encoder.columns().iter().map(|column| present[without_label(column.position)]).collect()
    } else {
        return Err(Error::usage("the label's column is one that the model needs as a feature"));
    };
    Ok(Matched { features, label, by_name: false })
}
