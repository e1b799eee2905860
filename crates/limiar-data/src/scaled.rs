//! A learner that scales the features before another learns from them.

use limiar_core::{
    Error, Examples, Features, Learner, Model, Pairwise, Probabilistic, Report, Result, check,
};
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{Scale, Scaler};

/// Fits a [`Scaler`] and then a learner, so that the scaling is part of the model and is refitted
/// inside each fold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scaled<L> {
    learner: L,
    #[serde(default)]
    scale: Scale,
}

impl<L> Scaled<L> {
    /// Standardises the features for `learner`.
    pub fn new(learner: L) -> Self {
        Self { learner, scale: Scale::Standard }
    }

    /// How to scale.
    #[must_use]
    pub fn scale(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }
}

impl<L: Learner> Learner for Scaled<L> {
    type Model = ScaledModel<L::Model>;

    fn learn(&self, examples: &Examples) -> Result<Self::Model> {
        let scaler = Scaler::fit(self.scale, examples.features(), examples.weights())?;
        let scaled = examples.with_features(scaler.transform(examples.features())?)?;
        Ok(ScaledModel(Parts { model: self.learner.learn(&Examples::new(scaled)?)?, scaler }))
    }
}

/// A model that takes unscaled features.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ScaledModel<M>(Parts<M>);

/// It has probabilities and decisions for any model, which `as_probabilistic` and `as_pairwise`
/// need; the public type has them only where the model is known to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Parts<M> {
    scaler: Scaler,
    model: M,
}

impl<M> ScaledModel<M> {
    /// The fitted scaling.
    pub fn scaler(&self) -> &Scaler {
        &self.0.scaler
    }

    /// The model, which takes scaled features.
    pub fn inner(&self) -> &M {
        &self.0.model
    }
}

impl<'de, M: Model + Deserialize<'de>> Deserialize<'de> for ScaledModel<M> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let parts = Parts::<M>::deserialize(deserializer)?;
        check::intact(parts.scaler.width() == parts.model.width(), "its scaling has another width")
            .map_err(de::Error::custom)?;
        Ok(Self(parts))
    }
}

impl<M: Model> Model for ScaledModel<M> {
    fn width(&self) -> usize {
        self.0.width()
    }

    fn class_count(&self) -> usize {
        self.0.class_count()
    }

    fn write_scores(&self, rows: &Features, scores: &mut [f64]) -> Result<()> {
        self.0.write_scores(rows, scores)
    }

    fn report(&self) -> Report {
        self.inner().report()
    }

    fn work_per_row(&self) -> usize {
        self.0.work_per_row()
    }

    fn as_probabilistic(&self) -> Option<&dyn Probabilistic> {
        self.inner().as_probabilistic().map(|_| &self.0 as _)
    }

    fn as_pairwise(&self) -> Option<&dyn Pairwise> {
        self.inner().as_pairwise().map(|_| &self.0 as _)
    }
}

impl<M: Probabilistic> Probabilistic for ScaledModel<M> {
    fn write_probabilities(&self, rows: &Features, probabilities: &mut [f64]) -> Result<()> {
        self.inner().write_probabilities(&self.scaler().transform(rows)?, probabilities)
    }
}

impl<M: Pairwise> Pairwise for ScaledModel<M> {
    fn write_decisions(&self, rows: &Features, decisions: &mut [f64]) -> Result<()> {
        self.inner().write_decisions(&self.scaler().transform(rows)?, decisions)
    }
}

impl<M: Model> Model for Parts<M> {
    fn width(&self) -> usize {
        self.model.width()
    }

    fn class_count(&self) -> usize {
        self.model.class_count()
    }

    fn write_scores(&self, rows: &Features, scores: &mut [f64]) -> Result<()> {
        self.model.write_scores(&self.scaler.transform(rows)?, scores)
    }

    fn work_per_row(&self) -> usize {
        self.model.work_per_row()
    }
}

impl<M: Model> Probabilistic for Parts<M> {
    fn write_probabilities(&self, rows: &Features, probabilities: &mut [f64]) -> Result<()> {
        let model = self.model.as_probabilistic().ok_or_else(|| lacks("probabilities"))?;
        model.write_probabilities(&self.scaler.transform(rows)?, probabilities)
    }
}

impl<M: Model> Pairwise for Parts<M> {
    fn write_decisions(&self, rows: &Features, decisions: &mut [f64]) -> Result<()> {
        let model = self.model.as_pairwise().ok_or_else(|| lacks("pairwise decisions"))?;
        model.write_decisions(&self.scaler.transform(rows)?, decisions)
    }
}

fn lacks(what: &str) -> Error {
    Error::Unsuitable { reason: format!("the model has no {what}") }
}
