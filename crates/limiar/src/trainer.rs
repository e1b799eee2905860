//! From a table to a [`Pipeline`].

use std::fmt;
use std::hash::Hash;
use std::mem::discriminant;
use std::ops::ControlFlow;
use std::sync::Arc;

use limiar_core::{Classifier, Dataset, Learner, Progress, check};
use limiar_data::{Categories, Encoder, Encoding, Label, Scale, Table};
use serde::Serialize;

use crate::locate::locate;
use crate::registry::Input;
use crate::{AnyLearner, Error, Pipeline, Result};

pub(crate) type Watcher = Arc<dyn Fn(Progress) -> ControlFlow<()> + Send + Sync>;

/// A learner, and how to make a table's cells into its features.
#[derive(Clone)]
#[must_use]
pub struct Trainer {
    learner: AnyLearner,
    scale: Option<Scale>,
    balanced: bool,
    watcher: Option<Watcher>,
}

impl Trainer {
    /// Trains `learner`, with the encoding and scaling that suit it.
    pub fn new(learner: AnyLearner) -> Self {
        Self { learner, scale: None, balanced: false, watcher: None }
    }

    /// Like [`new`](Self::new), from the settings of a registered model: `Svm::new()`, say.
    pub fn of<S>(settings: S) -> Result<Self>
    where
        S: Learner<Model: Serialize> + Clone + Send + Serialize + 'static,
    {
        Ok(Self::new(AnyLearner::of(settings)?))
    }

    /// Scales numbers in this way, whatever the model.
    pub fn scale(self, scale: Scale) -> Self {
        Self { scale: Some(scale), ..self }
    }

    /// Whether to give every class the same total weight.
    pub fn balanced(self, balanced: bool) -> Self {
        Self { balanced, ..self }
    }

    /// Calls `watcher` now and then during a fit; see [`Dataset::watch`].
    pub fn watch(
        self,
        watcher: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self { watcher: Some(Arc::new(watcher)), ..self }
    }

    /// The learner.
    pub fn learner(&self) -> &AnyLearner {
        &self.learner
    }

    /// The same preparation, for another learner.
    pub(crate) fn with_learner(&self, learner: AnyLearner) -> Self {
        Self { learner, ..self.clone() }
    }

    /// All that decides what [`prepare`](Self::prepare) makes of some rows.
    pub(crate) fn preparation(&self) -> impl Eq + Hash + use<> {
        (discriminant(&self.learner.input()), self.scale.as_ref().map(discriminant), self.balanced)
    }

    /// Fits on the whole table, whose numbers are encoded where they lie.
    pub fn fit(&self, table: Table) -> Result<Pipeline> {
        let encoder = self.encoder(&table, &(0..table.len()).collect::<Vec<_>>())?;
        let lines = table.lines().clone();
        let data = self.weighed(table.into_dataset(&encoder)?)?;
        let classifier = self.learner.fit(&data).map_err(|error| match error {
            limiar_core::Error::EmptyClass { class } => {
                Error::Weightless { class: data.classes()[class].to_string() }
            }
            error => locate(error, &lines, &encoder),
        })?;
        Ok(Pipeline::new(encoder, classifier, self.learner.settings())?)
    }

    /// Fits on some of the rows. The others have no effect, even on the list of classes.
    pub fn fit_rows(&self, table: &Table, rows: &[usize]) -> Result<Pipeline> {
        let rows = weighty(table, rows);
        let (encoder, data) = self.prepare(table, &rows)?;
        let (examples, present) = data.batch().view().present_classes()?;
        let model = self.learner.learn(&examples);
        let model =
            model.map_err(|e| locate(e.map_row(|row| rows[row]), table.lines(), &encoder))?;
        let classes = present.iter().map(|&class| table.classes()[class].clone()).collect();
        Ok(Pipeline::new(encoder, Classifier::new(model, classes)?, self.learner.settings())?)
    }

    /// Fits the encoder on some of the rows, and gives it with those rows as the learner would get
    /// them. The classes are all of the table's.
    pub fn prepare(
        &self,
        table: &Table,
        rows: &[usize],
    ) -> Result<(Encoder, Dataset<'static, Label>)> {
        let encoder = self.encoder(table, rows)?;
        let data = self.weighed(encode_labelled(&encoder, table, rows)?)?;
        Ok((encoder, data))
    }

    /// Fits the encoder alone on some of the rows. The table needs no labels.
    pub fn encoder(&self, table: &Table, rows: &[usize]) -> Result<Encoder> {
        let input = self.learner.input();
        let categories = if input == Input::Codes { Categories::Codes } else { Categories::OneHot };
        let fit = |scale| Encoding::new().categories(categories).scale(scale).fit_rows(table, rows);
        Ok(match self.scale {
            Some(scale) => fit(scale)?,
            None if input != Input::Scaled => fit(Scale::None)?,
            None if !table.is_sparse() => fit(Scale::Standard)?,
            // Dividing by the deviation would make rare features huge. Rows that already lie within
            // ±1 were scaled on purpose.
            None => {
                let unscaled = fit(Scale::None)?;
                let features = unscaled.encode_rows(table, &weighty(table, rows))?;
                let large = features.rows().any(|row| row.largest_magnitude() > 1.0);
                if large { fit(Scale::Minmax)? } else { unscaled }
            }
        })
    }

    fn weighed(&self, data: Dataset<'static, Label>) -> Result<Dataset<'static, Label>> {
        let data = if self.balanced { data.balanced()? } else { data };
        Ok(match self.watcher.clone() {
            Some(watcher) => data.watch(move |progress| watcher(progress)),
            None => data,
        })
    }
}

impl fmt::Debug for Trainer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trainer")
            .field("learner", &self.learner)
            .field("scale", &self.scale)
            .field("balanced", &self.balanced)
            .finish_non_exhaustive()
    }
}

/// The rows whose weight is not 0.
fn weighty(table: &Table, rows: &[usize]) -> Vec<usize> {
    let weighs = |row: &usize| table.weights().and_then(|all| all.get(*row)) != Some(&0.0);
    rows.iter().copied().filter(weighs).collect()
}

/// Some of a table's rows, encoded, with their labels and weights.
pub(crate) fn encode_labelled(
    encoder: &Encoder,
    table: &Table,
    rows: &[usize],
) -> Result<Dataset<'static, Label>> {
    let (features, labels) = (encoder.encode_rows(table, rows)?, table.labels());
    check::count("labels, one per row", table.len(), labels.len())?;
    let labels = rows.iter().map(|&row| labels[row]).collect();
    let data = Dataset::numbered(features, labels, table.classes().to_vec())?;
    Ok(match table.weights() {
        Some(weights) => data.weighted(rows.iter().map(|&row| weights[row]))?,
        None => data,
    })
}
