//! A model together with the labels of its classes.

use std::ops::Deref;

use nalgebra::DMatrix;
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::multiclass::pair_count;
use crate::{IntoFeatures, Model, Pairwise, Probabilistic, Result, check, predict};

/// A fitted model that answers with labels. It dereferences to the model, for its getters.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Classifier<M, L> {
    classes: Vec<L>,
    model: M,
}

impl<M: Model, L: Ord + Clone> Classifier<M, L> {
    /// Names the model's classes. The labels must be distinct and in ascending order.
    pub fn new(model: M, classes: Vec<L>) -> Result<Self> {
        check::count("class labels", model.class_count(), classes.len())?;
        let ascending = !classes.is_empty() && classes.is_sorted_by(|a, b| a < b);
        check::intact(ascending, "its labels are not distinct and in ascending order")?;
        Ok(Self { classes, model })
    }

    /// The label of each row.
    pub fn predict<'a>(&self, rows: impl IntoFeatures<'a>) -> Result<Vec<L>> {
        let winners = predict::classes(&self.model, &rows.into_features()?)?;
        Ok(winners.into_iter().map(|class| self.classes[class].clone()).collect())
    }

    /// The label of one row, computed on the calling thread.
    pub fn predict_row<T: crate::Scalar>(&self, row: &[T]) -> Result<&L> {
        let row = crate::Features::dense(row, row.len())?;
        Ok(&self.classes[predict::classes(&self.model, &row)?[0]])
    }

    /// The discriminant functions: a row per sample, a column per class.
    pub fn scores<'a>(&self, rows: impl IntoFeatures<'a>) -> Result<DMatrix<f64>> {
        Ok(matrix(&predict::scores(&self.model, &rows.into_features()?)?, self.classes.len()))
    }
}

impl<M: Probabilistic, L> Classifier<M, L> {
    /// The probabilities: a row per sample, a column per class.
    pub fn probabilities<'a>(&self, rows: impl IntoFeatures<'a>) -> Result<DMatrix<f64>> {
        let probabilities = predict::probabilities(&self.model, &rows.into_features()?)?;
        Ok(matrix(&probabilities, self.classes.len()))
    }
}

impl<M: Pairwise, L> Classifier<M, L> {
    /// The decision values: a row per sample, a column for each of the
    /// [`pairs`](crate::multiclass::pairs), positive in favour of the pair's second class.
    pub fn decisions<'a>(&self, rows: impl IntoFeatures<'a>) -> Result<DMatrix<f64>> {
        let decisions = predict::decisions(&self.model, &rows.into_features()?)?;
        Ok(matrix(&decisions, pair_count(self.classes.len())))
    }
}

impl<M, L> Classifier<M, L> {
    /// The labels, in ascending order, which is also the order of the scores.
    pub fn classes(&self) -> &[L] {
        &self.classes
    }

    /// The model, which knows classes by number only.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// The model and its labels.
    pub fn into_parts(self) -> (M, Vec<L>) {
        (self.model, self.classes)
    }
}

impl<M, L> Deref for Classifier<M, L> {
    type Target = M;

    fn deref(&self) -> &M {
        &self.model
    }
}

impl<'de, M, L> Deserialize<'de> for Classifier<M, L>
where
    M: Model + Deserialize<'de>,
    L: Ord + Clone + Deserialize<'de>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Parts<M, L> {
            classes: Vec<L>,
            model: M,
        }
        let Parts { classes, model } = Parts::deserialize(deserializer)?;
        Self::new(model, classes).map_err(de::Error::custom)
    }
}

fn matrix(by_row: &[f64], columns: usize) -> DMatrix<f64> {
    DMatrix::from_row_slice(by_row.len().checked_div(columns).unwrap_or(0), columns, by_row)
}
