//! A whole file in memory, typed but not yet encoded.

mod asides;
mod columns;
mod read;
mod roles;
mod totals;

use std::mem;

use limiar_core::{Dataset, Features};

use crate::schema::Schema;
use crate::{Column, Encoder, Error, Label, Lines, Notice, Result, Summary};
pub(crate) use asides::weights;

/// The rows of a file that have a label, with their columns typed. An [`Encoder`] makes features of
/// them. See [`ReadOptions`](crate::ReadOptions) for how to read one.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) schema: Schema,
    pub(crate) columns: Vec<Column>,
    pub(crate) cells: Cells,
    lines: Lines,
    classes: Vec<Label>,
    labels: Vec<u32>,
    weights: Option<Vec<f64>>,
    groups: Option<Vec<usize>>,
    missing: usize,
    notices: Vec<Notice>,
}

#[derive(Clone, Debug)]
pub(crate) enum Cells {
    /// Row after row: a number, the place of a category, or NaN for a missing value.
    Dense(Vec<f64>),
    Sparse(Features<'static>),
}

impl Table {
    /// The number of rows, which is at least 1.
    #[expect(clippy::len_without_is_empty, reason = "a file with no rows is an error")]
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// The number of columns that features are made from.
    pub fn width(&self) -> usize {
        match &self.cells {
            Cells::Dense(_) => self.columns.len(),
            Cells::Sparse(features) => features.width(),
        }
    }

    /// Whether only the values that are not 0 are stored.
    pub fn is_sparse(&self) -> bool {
        matches!(self.cells, Cells::Sparse(_))
    }

    /// The columns that features are made from. A LIBSVM file has indices instead.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The name of the label's column, if there are labels.
    pub fn label_name(&self) -> Option<&str> {
        self.schema.label.as_ref().map(Column::name)
    }

    /// The distinct labels, in order.
    pub fn classes(&self) -> &[Label] {
        &self.classes
    }

    /// The place of each row's label among the [`classes`](Self::classes).
    pub fn labels(&self) -> Vec<usize> {
        self.labels.iter().map(|&class| class as usize).collect()
    }

    /// The weight of each row, if a column of weights was named.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// The number of each row's group, if a column of groups was named.
    pub fn groups(&self) -> Option<&[usize]> {
        self.groups.as_deref()
    }

    /// The line of each row.
    pub fn lines(&self) -> &Lines {
        &self.lines
    }

    /// What was read.
    pub fn summary(&self) -> Summary {
        let categorical = self.columns.iter().filter(|column| column.categories.is_some());
        let categorical: Vec<String> = categorical.map(|column| column.name.clone()).collect();
        Summary {
            rows: self.len(),
            label: self.label_name().map(|name| (name.into(), self.classes.len())),
            numeric: self.width() - categorical.len(),
            categorical,
            missing: self.missing,
            sparse: self.is_sparse(),
        }
    }

    /// What was skipped, left out or assumed.
    pub fn notices(&self) -> &[Notice] {
        &self.notices
    }

    /// The encoded rows with their labels and weights.
    pub fn dataset(&self, encoder: &Encoder) -> Result<Dataset<'static, Label>> {
        self.labelled(encoder.encode(self)?)
    }

    /// Like [`dataset`](Self::dataset), but a table of numbers is encoded where it lies.
    pub fn into_dataset(mut self, encoder: &Encoder) -> Result<Dataset<'static, Label>> {
        let features = self.take_features(encoder)?;
        self.labelled(features)
    }

    /// The encoded rows. A table of numbers is encoded where it lies.
    pub fn into_features(mut self, encoder: &Encoder) -> Result<Features<'static>> {
        self.take_features(encoder)
    }

    fn take_features(&mut self, encoder: &Encoder) -> Result<Features<'static>> {
        let cells = mem::replace(&mut self.cells, Cells::Dense(Vec::new()));
        encoder.encode_cells(cells, self).map_err(|error| match error {
            Error::Core(error) => self.lines.locate(error),
            other => other,
        })
    }

    fn labelled(&self, features: Features<'static>) -> Result<Dataset<'static, Label>> {
        if self.classes.is_empty() {
            return Err(Error::usage("the table was read without labels"));
        }
        let data = Dataset::numbered(features, self.labels(), self.classes.clone())?;
        match self.weights() {
            Some(weights) => {
                data.weighted(weights.iter().copied()).map_err(|e| self.lines.locate(e))
            }
            None => Ok(data),
        }
    }
}
