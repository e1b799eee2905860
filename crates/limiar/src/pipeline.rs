//! A model together with the encoding and scaling of the columns that it was trained on.

use limiar_core::{Classifier, Model, Probabilistic, check, predict};
use limiar_data::{Encoder, Label, Lines, Table, Value};
use limiar_eval::{Evaluation, evaluate};
use serde_json::Map;

use crate::locate::locate;
use crate::trainer::encode_labelled;
use crate::{AnyLearner, AnyModel, Error, Result};

/// A fitted encoder and classifier: what a [`Trainer`](crate::Trainer) gives, and what a model
/// file holds. It takes cells as they are in a data file, and answers with labels.
#[derive(Clone, Debug)]
pub struct Pipeline {
    encoder: Encoder,
    classifier: Classifier<AnyModel, Label>,
    settings: Map<String, serde_json::Value>,
}

impl Pipeline {
    pub(crate) fn new(
        encoder: Encoder,
        classifier: Classifier<AnyModel, Label>,
        settings: Map<String, serde_json::Value>,
    ) -> limiar_core::Result<Self> {
        check::count("features from the columns", classifier.width(), encoder.width())?;
        check::intact(classifier.classes().len() >= 2, "it has fewer than two classes")?;
        Ok(Self { encoder, classifier, settings })
    }

    /// The label of one record, given as `(column name, value)` pairs in any order.
    pub fn predict_record<N: AsRef<str>, V: Into<Value>>(
        &self,
        record: impl IntoIterator<Item = (N, V)>,
    ) -> Result<&Label> {
        let row = self.encoder.encode_record(record)?;
        Ok(&self.classes()[predict::classes(self.model(), &row)?[0]])
    }

    /// The probability of each of the [`classes`](Self::classes) for one record.
    pub fn record_probabilities<N: AsRef<str>, V: Into<Value>>(
        &self,
        record: impl IntoIterator<Item = (N, V)>,
    ) -> Result<Vec<f64>> {
        Ok(predict::probabilities(self.probabilistic()?, &self.encoder.encode_record(record)?)?)
    }

    /// Scores it on some rows of the table that it was trained on: those that were held out.
    pub fn evaluate_rows(&self, table: &Table, rows: &[usize]) -> Result<Evaluation<Label>> {
        let scores = evaluate(&self.classifier, &encode_labelled(&self.encoder, table, rows)?);
        scores.map_err(|error| self.locate(error.map_row(|row| rows[row]), table.lines()))
    }

    /// An error of the model's about rows that stood on `lines`, with the line and the column.
    pub fn locate(&self, error: limiar_core::Error, lines: &Lines) -> Error {
        locate(error, lines, &self.encoder)
    }

    /// The model, if it has probabilities.
    pub fn probabilistic(&self) -> Result<&dyn Probabilistic> {
        let model = self.model();
        model.as_probabilistic().ok_or(Error::NoProbabilities { model: model.method().name() })
    }

    /// What turns cells into the model's features.
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// The classifier, which takes encoded features.
    pub fn classifier(&self) -> &Classifier<AnyModel, Label> {
        &self.classifier
    }

    /// The model, which knows classes by number only.
    pub fn model(&self) -> &AnyModel {
        self.classifier.model()
    }

    /// The labels, in ascending order.
    pub fn classes(&self) -> &[Label] {
        self.classifier.classes()
    }

    /// The learner that it was trained with, without any calibration. An imported model has none.
    pub fn learner(&self) -> Option<AnyLearner> {
        AnyLearner::restored(self.model().method(), &self.settings)
    }

    /// The parameters that it was trained with.
    pub fn settings(&self) -> &Map<String, serde_json::Value> {
        &self.settings
    }
}
