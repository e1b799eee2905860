//! Linear discriminant analysis: `p(x|G) = N(x; μ, Σ)`, with one `Σ` for all classes.
//!
//! The term in `x²` is then the same for every class, and what is left is linear. Measured from the
//! mean `c` of all the rows, it is `w·(x − c) − ½w·(μ − c)`, with `w = Σ⁻¹(μ − c)`.

use std::ops::Deref;

use limiar_core::nalgebra::DMatrix;
use limiar_core::{Auto, Batch, Examples, Features, Learner, LinearModel, Result, check};
use limiar_linalg::dot;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gaussian::{Estimate, NO_SHRINKAGE, SMOOTHING, slices};
use crate::{
    BayesModel, ClassDensity, Covariance, Estimated, Estimator, GaussianStatistics, Gaussians,
    Priors, Projection, Statistics,
};

/// Linear discriminant analysis: each class is a Gaussian, and all share one covariance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Lda {
    /// How far the covariance is pulled towards a sphere, from 0 to 1; auto pulls it towards its
    /// diagonal by the Ledoit-Wolf amount.
    shrinkage: Auto<f64>,
    /// If the covariance is singular, the share of each feature's variance that is added to it.
    smoothing: f64,
    /// The classes' prior probabilities: from the counts, uniform, or one number per class in
    /// sorted order.
    priors: Priors,
}

/// What [`Lda`] learns.
pub type LdaModel = BayesModel<Estimated<Lda>>;

impl Default for Lda {
    fn default() -> Self {
        Self { shrinkage: NO_SHRINKAGE, smoothing: SMOOTHING, priors: Priors::Counts }
    }
}

impl Lda {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the shrinkage: a number from 0 (the default) to 1, or [`Auto::Auto`].
    #[must_use]
    pub fn shrinkage(self, shrinkage: impl Into<Auto<f64>>) -> Self {
        Self { shrinkage: shrinkage.into(), ..self }
    }

    /// Sets the share of each feature's variance that is added if the covariance is singular.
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

impl Learner for Lda {
    type Model = LdaModel;

    fn learn(&self, examples: &Examples) -> Result<LdaModel> {
        self.estimate(self.summarise(examples)?)
    }
}

impl Estimator for Lda {
    type Statistics = GaussianStatistics;
    type Density = LdaDensity;

    fn summarise(&self, batch: &Batch) -> Result<GaussianStatistics> {
        GaussianStatistics::to_shrink(batch, Covariance::Tied, self.shrinkage)
    }

    fn density(&self, statistics: &GaussianStatistics) -> Result<LdaDensity> {
        let Estimate { gaussians, .. } =
            Estimate::of(statistics, Covariance::Tied, self.shrinkage, self.smoothing)?;
        let centre = statistics.total().mean;
        let gap = |class| gaussians.mean(class).iter().zip(&centre).map(|(m, c)| m - c).collect();
        let gaps: Vec<Vec<f64>> = (0..gaussians.count()).map(gap).collect();
        let weights = gaussians.solve(&slices(&gaps)).unwrap_or_default();
        check::intact(weights.len() == gaps.len(), "its scatter is empty")?;
        let biases = weights.iter().zip(&gaps).map(|(w, gap)| -0.5 * dot(w, gap)).collect();
        let weights = DMatrix::from_fn(gaps.len(), centre.len(), |class, j| weights[class][j]);
        let linear = LinearModel::centred(&weights, biases, centre.clone())?;
        Ok(LdaDensity { gaussians, linear, centre, class_weights: statistics.class_weights() })
    }

    fn prior_source(&self) -> &Priors {
        &self.priors
    }
}

/// Gaussians with one covariance, as linear functions. It dereferences to the Gaussians.
#[derive(Clone, Debug)]
pub struct LdaDensity {
    gaussians: Gaussians,
    linear: LinearModel,
    centre: Vec<f64>,
    class_weights: Vec<f64>,
}

impl LdaDensity {
    /// The part of each class's `ln p(x|G)` that differs among the classes. Priors are not in it.
    pub fn discriminants(&self) -> &LinearModel {
        &self.linear
    }

    /// The directions that best separate the class means, at most `dimensions` of them. There are
    /// fewer than the classes, and no more than the features.
    pub fn projection(&self, dimensions: usize) -> Result<Projection> {
        check::at_least_one("dimensions", dimensions)?;
        Projection::new(
            &self.means(),
            &self.class_weights,
            &self.centre,
            self.linear.weights(),
            dimensions,
        )
    }
}

impl Deref for LdaDensity {
    type Target = Gaussians;

    fn deref(&self) -> &Gaussians {
        &self.gaussians
    }
}

impl ClassDensity for LdaDensity {
    fn width(&self) -> usize {
        self.centre.len()
    }

    fn class_count(&self) -> usize {
        self.class_weights.len()
    }

    fn write_log_densities(&self, rows: &Features, out: &mut [f64]) -> Result<()> {
        self.linear.write_values(rows, out);
        Ok(())
    }
}
