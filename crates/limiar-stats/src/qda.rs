//! Quadratic discriminant analysis: `p(x|G) = N(x; μ, Σ)`, with a `Σ` for each class.

use limiar_core::{Auto, Batch, Examples, Learner, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gaussian::{Estimate, NO_SHRINKAGE, SMOOTHING};
use crate::{BayesModel, Covariance, Estimated, Estimator, GaussianStatistics, Gaussians, Priors};

/// Quadratic discriminant analysis: each class is a Gaussian with a covariance of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Qda {
    /// How far each covariance is pulled towards a sphere, from 0 to 1; auto pulls it towards its
    /// diagonal by the Ledoit-Wolf amount.
    shrinkage: Auto<f64>,
    /// If a covariance is singular, the share of each feature's variance within the classes that is
    /// added to every class's.
    smoothing: f64,
    /// The classes' prior probabilities: from the counts, uniform, or one number per class in
    /// sorted order.
    priors: Priors,
}

/// What [`Qda`] learns.
pub type QdaModel = BayesModel<Estimated<Qda>>;

impl Default for Qda {
    fn default() -> Self {
        Self { shrinkage: NO_SHRINKAGE, smoothing: SMOOTHING, priors: Priors::Counts }
    }
}

impl Qda {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the shrinkage: a number from 0 (the default) to 1, or [`Auto::Auto`].
    #[must_use]
    pub fn shrinkage(self, shrinkage: impl Into<Auto<f64>>) -> Self {
        Self { shrinkage: shrinkage.into(), ..self }
    }

    /// Sets the share of each feature's variance that is added if a covariance is singular.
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

impl Learner for Qda {
    type Model = QdaModel;

    fn learn(&self, examples: &Examples) -> Result<QdaModel> {
        self.estimate(self.summarise(examples)?)
    }
}

impl Estimator for Qda {
    type Statistics = GaussianStatistics;
    type Density = Gaussians;

    fn summarise(&self, batch: &Batch) -> Result<GaussianStatistics> {
        GaussianStatistics::to_shrink(batch, Covariance::Full, self.shrinkage)
    }

    fn density(&self, statistics: &GaussianStatistics) -> Result<Gaussians> {
        Ok(Estimate::of(statistics, Covariance::Full, self.shrinkage, self.smoothing)?.gaussians)
    }

    fn prior_source(&self) -> &Priors {
        &self.priors
    }
}
