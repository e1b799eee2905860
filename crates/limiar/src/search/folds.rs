//! A table as folds, each with an encoder of its own.

use limiar_core::Dataset;
use limiar_data::{Encoder, Encoding, Label, Table};
use limiar_eval::{Fold, Foldable, Split};

use crate::trainer::encode_labelled;
use crate::{Error, Result, Trainer};

type Prepare<'a> = dyn Fn(&[usize]) -> Result<(Encoder, Dataset<'static, Label>)> + Sync + 'a;

/// A table on which to cross-validate any learner, your own included.
pub struct TableFolds<'a> {
    table: &'a Table,
    classes: Vec<usize>,
    /// Fits an encoder on some rows, and encodes them.
    prepare: Box<Prepare<'a>>,
}

impl<'a> TableFolds<'a> {
    /// Folds of `table`, in each of which `encoding` is fitted to the training rows.
    pub fn new(table: &'a Table, encoding: Encoding) -> Self {
        let prepare = move |rows: &[usize]| {
            let encoder = encoding.fit_rows(table, rows)?;
            encode_labelled(&encoder, table, rows).map(|data| (encoder, data))
        };
        Self { table, classes: table.labels(), prepare: Box::new(prepare) }
    }

    pub(super) fn prepared_by(table: &'a Table, trainer: &'a Trainer) -> Self {
        let prepare = Box::new(|rows: &[usize]| trainer.prepare(table, rows));
        Self { table, classes: table.labels(), prepare }
    }
}

impl Foldable for TableFolds<'_> {
    fn class_numbers(&self) -> &[usize] {
        &self.classes
    }

    fn fold(&self, Split { train, test }: &Split) -> limiar_core::Result<Fold<'_>> {
        let among = |rows: &[usize], error| as_core(error).map_row(|place| rows[place]);
        let (encoder, learned) = (self.prepare)(train).map_err(|error| among(train, error))?;
        let tested =
            encode_labelled(&encoder, self.table, test).map_err(|error| among(test, error))?;
        Ok(Fold { train: learned.batch().clone(), test: tested.batch().clone() })
    }
}

pub(super) fn as_core(error: Error) -> limiar_core::Error {
    match error {
        Error::Core(error) => error,
        other => limiar_core::Error::Unsuitable { reason: other.to_string() },
    }
}
