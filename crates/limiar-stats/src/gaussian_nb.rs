//! Gaussian naive Bayes: `p(x|G) = Πⱼ N(xⱼ; μⱼ, σⱼ²)`, a Gaussian with a diagonal covariance.

use limiar_core::{Batch, Examples, Learner, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gaussian::{Estimate, NO_SHRINKAGE, SMOOTHING};
use crate::{BayesModel, Covariance, Estimated, Estimator, GaussianStatistics, Gaussians, Priors};

/// Naive Bayes for measurements: within a class, each feature is Gaussian and independent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct GaussianNb {
    /// If a class has no spread in some feature, the share of each feature's variance within the
    /// classes that is added to every class's.
    smoothing: f64,
    /// The classes' prior probabilities: from the counts, uniform, or one number per class in
    /// sorted order.
    priors: Priors,
}

/// What [`GaussianNb`] learns.
pub type GaussianNbModel = BayesModel<Estimated<GaussianNb>>;

impl Default for GaussianNb {
    fn default() -> Self {
        Self { smoothing: SMOOTHING, priors: Priors::Counts }
    }
}

impl GaussianNb {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the share of each feature's variance that is added if a class has no spread in one.
    #[must_use]
    pub fn smoothing(self, smoothing: f64) -> Self {
        Self { smoothing, ..self }
    }

    /// Sets the prior probabilities.
    #[must_use]
    pub fn priors(self, priors: impl Into<Priors>) -> Self {
        Self { priors: priors.into(), ..self }
    }
}

impl Learner for GaussianNb {
    type Model = GaussianNbModel;

    fn learn(&self, examples: &Examples) -> Result<GaussianNbModel> {
        self.estimate(self.summarise(examples)?)
    }
}

impl Estimator for GaussianNb {
    type Statistics = GaussianStatistics;
    type Density = Gaussians;

    fn summarise(&self, batch: &Batch) -> Result<GaussianStatistics> {
        GaussianStatistics::of_classes(batch, Covariance::Diagonal)
    }

    fn density(&self, statistics: &GaussianStatistics) -> Result<Gaussians> {
        Ok(Estimate::of(statistics, Covariance::Diagonal, NO_SHRINKAGE, self.smoothing)?.gaussians)
    }

    fn prior_source(&self) -> &Priors {
        &self.priors
    }
}
