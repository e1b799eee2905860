//! Gaussian mixtures, `p(x) = Σₖ πₖ N(x; μₖ, Σₖ)`: the settings, restarts, and the choice of size.

mod model;
mod per_class;
mod start;
mod training;

use std::iter;
use std::ops::Range;

use limiar_core::nalgebra::DMatrix;
use limiar_core::random::derive_seed;
use limiar_core::{Auto, Batch, Error, Features, IntoFeatures, Result, check};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gaussian::{Estimate, NO_SHRINKAGE, SMOOTHING, rows_of};
use crate::parallel::in_halves;
use crate::{ClassDensity, Covariance, GaussianStatistics};
pub use model::GaussianMixtureModel;
pub use per_class::{Mixture, MixtureDensity, MixtureModel};
pub use training::GaussianMixtureTraining;
use training::Problem;

/// The search for a size ends once this many in a row have not improved on the best.
const PATIENCE: usize = 3;

/// A mixture of Gaussians for rows without labels: to cluster them, or to estimate their density.
///
/// ```
/// use limiar_stats::GaussianMixture;
///
/// let rows = [[0.9], [1.0], [1.2], [7.8], [8.0], [8.1]];
/// let model = GaussianMixture::new().components(2).fit(&rows)?;
/// let clusters = model.clusters(&[[1.1], [0.8], [7.9]])?;
/// assert!(clusters[0] == clusters[1] && clusters[1] != clusters[2]);
/// # Ok::<(), limiar_stats::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct GaussianMixture {
    /// The number of Gaussians, or fewer if there are too few rows; auto chooses it by BIC.
    components: Auto<usize>,
    /// The most Gaussians that auto tries.
    max_components: usize,
    /// What the Gaussians' covariances may be.
    covariance: Covariance,
    /// The most rounds of EM.
    iterations: usize,
    /// EM stops when a round changes the log-likelihood per row by less than this; 0 runs every
    /// round.
    tolerance: f64,
    /// How many starts EM runs from; the likeliest result is kept.
    restarts: usize,
    /// The share of each feature's variance that is added to a covariance once it is singular.
    smoothing: f64,
    /// The seed for choosing starts.
    seed: u64,
}

impl Default for GaussianMixture {
    fn default() -> Self {
        Self {
            components: Auto::Auto,
            max_components: 12,
            covariance: Covariance::Full,
            iterations: 100,
            tolerance: 1e-3,
            restarts: 1,
            smoothing: SMOOTHING,
            seed: 0,
        }
    }
}

impl GaussianMixture {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the number of Gaussians, or [`Auto::Auto`].
    #[must_use]
    pub fn components(self, components: impl Into<Auto<usize>>) -> Self {
        Self { components: components.into(), ..self }
    }

    /// Sets the most Gaussians that [`Auto::Auto`] tries.
    #[must_use]
    pub fn max_components(self, max_components: usize) -> Self {
        Self { max_components, ..self }
    }

    /// Sets what the covariances may be.
    #[must_use]
    pub fn covariance(self, covariance: Covariance) -> Self {
        Self { covariance, ..self }
    }

    /// Sets the most rounds of EM.
    #[must_use]
    pub fn iterations(self, iterations: usize) -> Self {
        Self { iterations, ..self }
    }

    /// Sets the change in log-likelihood per row below which EM stops; 0 runs every round.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Sets how many starts EM runs from.
    #[must_use]
    pub fn restarts(self, restarts: usize) -> Self {
        Self { restarts, ..self }
    }

    /// Sets the share of each feature's variance that is added to a singular covariance.
    #[must_use]
    pub fn smoothing(self, smoothing: f64) -> Self {
        Self { smoothing, ..self }
    }

    /// Sets the seed for choosing starts.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Fits a mixture to `rows`.
    pub fn fit<'a>(&self, rows: impl IntoFeatures<'a>) -> Result<GaussianMixtureModel> {
        self.learn(&unlabelled(rows.into_features()?)?)
    }

    /// Fits a mixture to rows that count as often as their `weights` say.
    pub fn fit_weighted<'a>(
        &self,
        rows: impl IntoFeatures<'a>,
        weights: impl IntoIterator<Item = f64>,
    ) -> Result<GaussianMixtureModel> {
        self.learn(&unlabelled(rows.into_features()?)?.weighted(weights)?)
    }

    /// Fits a mixture to a batch's rows, with its weights and its watcher, whatever its labels.
    pub fn learn(&self, batch: &Batch) -> Result<GaussianMixtureModel> {
        let problem = self.problem(batch.view())?;
        self.search(&problem, problem.batch.len(), self.seed)
    }

    /// Starts one run from k-means++, to be stepped. The number of components must be given.
    pub fn start<'a>(&self, rows: impl IntoFeatures<'a>) -> Result<GaussianMixtureTraining<'a>> {
        let Auto::Value(count) = self.components else {
            let (value, expected) = ("auto".into(), "a number, to step through one run".into());
            return Err(Error::Parameter { name: "components", value, expected });
        };
        let problem = self.problem(unlabelled(rows.into_features()?)?)?;
        self.start_randomly(problem, count, derive_seed(self.seed, 0))
    }

    /// Starts one run with a component for each row of `centres`, made of the rows nearest to it.
    pub fn start_at<'a>(
        &self,
        rows: impl IntoFeatures<'a>,
        centres: &DMatrix<f64>,
    ) -> Result<GaussianMixtureTraining<'a>> {
        let problem = self.problem(unlabelled(rows.into_features()?)?)?;
        check::width(centres.into_features()?.width(), problem.batch.width())?;
        check::at_least_one("centres", centres.nrows())?;
        self.check_size(&problem, centres.nrows())?;
        GaussianMixtureTraining::at(self, problem, rows_of(centres))
    }

    /// Starts one run from a mixture: one with given parameters, or the result of another fit.
    pub fn start_from<'a>(
        &self,
        rows: impl IntoFeatures<'a>,
        start: &GaussianMixtureModel,
    ) -> Result<GaussianMixtureTraining<'a>> {
        let problem = self.problem(unlabelled(rows.into_features()?)?)?;
        check::width(start.components().width(), problem.batch.width())?;
        self.check_size(&problem, start.weights().len())?;
        GaussianMixtureTraining::from_model(self, problem, start.clone())
    }

    fn problem<'a>(&self, batch: Batch<'a>) -> Result<Problem<'a>> {
        let batch = batch.relabelled(1, |_| 0)?;
        let rows = batch.present_rows();
        if rows.is_empty() {
            return Err(Error::NoRows);
        }
        let Estimate { mut floor, mut smoothed, .. } = self.one_per_class(&batch)?;
        if floor.used_count() + 1 >= rows.len() {
            // So few rows make features depend on each other by accident, which is no reason to
            // ignore them.
            let apart = self.clone().covariance(Covariance::Diagonal).one_per_class(&batch)?.floor;
            if apart.used_count() > floor.used_count() {
                (floor, smoothed) = (apart, true);
            }
        }
        let batch = if rows.len() < batch.len() { batch.select(&rows) } else { batch };
        Problem::new(batch, floor, smoothed, self.covariance)
    }

    /// Checks the settings, and fits one Gaussian to each class, which shows what the data lacks.
    fn one_per_class(&self, batch: &Batch) -> Result<Estimate> {
        if let Auto::Value(count) = self.components {
            check::at_least_one("components", count)?;
        }
        check::at_least_one("max-components", self.max_components)?;
        check::at_least_one("iterations", self.iterations)?;
        check::at_least_one("restarts", self.restarts)?;
        check::non_negative("tolerance", self.tolerance)?;
        let kind =
            if self.covariance == Covariance::Tied { Covariance::Full } else { self.covariance };
        Estimate::of(
            &GaussianStatistics::of_classes(batch, kind)?,
            kind,
            NO_SHRINKAGE,
            self.smoothing,
        )
    }

    /// The best mixture of at most `most` components.
    fn search(&self, problem: &Problem, most: usize, seed: u64) -> Result<GaussianMixtureModel> {
        if let Auto::Value(count) = self.components {
            return self.best_of_restarts(problem, count.min(most), seed);
        }
        let (mut best, mut best_count) = (self.best_of_restarts(problem, 1, seed)?, 1);
        for count in 2..=self.max_components.min(most) {
            if count > best_count + PATIENCE || self.check_size(problem, count).is_err() {
                break;
            }
            let model = self.best_of_restarts(problem, count, seed)?;
            if model.bic() < best.bic() && model.weights().len() > best.weights().len() {
                (best, best_count) = (model, count);
            }
        }
        Ok(best)
    }

    fn best_of_restarts(
        &self,
        problem: &Problem,
        count: usize,
        seed: u64,
    ) -> Result<GaussianMixtureModel> {
        let run = |restart| {
            self.start_randomly(problem.clone(), count, derive_seed(seed, restart))?.finish()
        };
        let restarts = if count == 1 { 1 } else { self.restarts };
        let piece = |restarts: Range<usize>| run(restarts.start);
        in_halves(0..restarts, 1, &piece, &|first, second| {
            let (first, second) = (first?, second?);
            Ok(if second.log_likelihood() > first.log_likelihood() { second } else { first })
        })
    }

    fn start_randomly<'a>(
        &self,
        problem: Problem<'a>,
        count: usize,
        seed: u64,
    ) -> Result<GaussianMixtureTraining<'a>> {
        let count = count.min(problem.batch.len());
        self.check_size(&problem, count)?;
        let centres = start::k_means(&problem.batch, count, seed)?;
        GaussianMixtureTraining::at(self, problem, centres)
    }

    fn check_size(&self, problem: &Problem, count: usize) -> Result<()> {
        let counts = iter::repeat_n(problem.batch.len(), count);
        GaussianStatistics::check_size(counts, problem.batch.width(), self.covariance)
    }
}

fn unlabelled(rows: Features) -> Result<Batch> {
    let labels = vec![0; rows.len()];
    Batch::new(rows, labels, 1)
}
