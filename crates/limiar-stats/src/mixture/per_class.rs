//! The classifier whose class densities are mixtures: `p(x|G) = Σₖ πₖ N(x; μₖ, Σₖ)`.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use limiar_core::random::derive_seed;
use limiar_core::{Auto, Error, Examples, Features, Learner, Report, Result, check};
use limiar_linalg::{PANEL, Strides, triangle};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::training::Problem;
use super::{GaussianMixture, GaussianMixtureModel};
use crate::gaussian::{Block, Estimate};
use crate::parallel::map_parts;
use crate::{BayesModel, ClassDensity, Covariance, Priors};

/// A class has at most one component for this many of its rows.
const ROWS_PER_COMPONENT: usize = 2;

/// A Gaussian mixture for each class, fitted by EM.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Mixture {
    #[serde(flatten)]
    each: GaussianMixture,
    /// The classes' prior probabilities: from the counts, uniform, or one number per class in
    /// sorted order.
    priors: Priors,
}

/// What [`Mixture`] learns.
pub type MixtureModel = BayesModel<MixtureDensity>;

impl Mixture {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the number of Gaussians, or [`Auto::Auto`].
    #[must_use]
    pub fn components(self, components: impl Into<Auto<usize>>) -> Self {
        Self { each: self.each.components(components), ..self }
    }

    /// Sets the most Gaussians that [`Auto::Auto`] tries.
    #[must_use]
    pub fn max_components(self, max_components: usize) -> Self {
        Self { each: self.each.max_components(max_components), ..self }
    }

    /// Sets what the covariances may be.
    #[must_use]
    pub fn covariance(self, covariance: Covariance) -> Self {
        Self { each: self.each.covariance(covariance), ..self }
    }

    /// Sets the most rounds of EM.
    #[must_use]
    pub fn iterations(self, iterations: usize) -> Self {
        Self { each: self.each.iterations(iterations), ..self }
    }

    /// Sets the change in log-likelihood per row below which EM stops; 0 runs every round.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { each: self.each.tolerance(tolerance), ..self }
    }

    /// Sets how many starts EM runs from.
    #[must_use]
    pub fn restarts(self, restarts: usize) -> Self {
        Self { each: self.each.restarts(restarts), ..self }
    }

    /// Sets the share of each feature's variance that is added to a singular covariance.
    #[must_use]
    pub fn smoothing(self, smoothing: f64) -> Self {
        Self { each: self.each.smoothing(smoothing), ..self }
    }

    /// Sets the seed for choosing starts.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { each: self.each.seed(seed), ..self }
    }

    /// Sets the prior probabilities.
    #[must_use]
    pub fn priors(self, priors: impl Into<Priors>) -> Self {
        Self { priors: priors.into(), ..self }
    }

    /// The settings that each class is fitted with.
    pub fn each_class(&self) -> &GaussianMixture {
        &self.each
    }

    /// Whether several components would have, on average, fewer rows than their covariances have
    /// numbers. Unsmoothed, they would fit the training rows' noise.
    fn is_thin(&self, classes: &[Vec<usize>], width: usize) -> bool {
        let count = self.each.components.given().unwrap_or(1);
        let rows = classes.iter().map(Vec::len).sum::<usize>() / classes.len();
        self.each.covariance == Covariance::Full && count > 1 && rows / count < triangle(width)
    }
}

impl Learner for Mixture {
    type Model = MixtureModel;

    fn learn(&self, examples: &Examples) -> Result<MixtureModel> {
        let priors = self.priors.proportions(&examples.class_totals())?;
        let Estimate { floor, smoothed, .. } = self.each.one_per_class(examples)?;
        let (classes, done) = (examples.rows_by_class(), AtomicUsize::new(0));
        let smoothed = smoothed || self.is_thin(&classes, floor.used_count());
        let progress = |done| examples.notify("classes", done, classes.len());
        let of_class = |class: usize| {
            let rows = &classes[class];
            // The watcher hears of classes, but can cancel at any round.
            let batch =
                examples.select(rows).watch(|_| match progress(done.load(Ordering::Relaxed)) {
                    Ok(()) => ControlFlow::Continue(()),
                    Err(_) => ControlFlow::Break(()),
                });
            let batch = batch.relabelled(1, |_| 0)?;
            let problem = Problem::new(batch, floor.clone(), smoothed, self.each.covariance)?;
            let most = (rows.len() / ROWS_PER_COMPONENT).max(1);
            let mixture = self.each.search(&problem, most, derive_seed(self.each.seed, class));
            let mixture = mixture.map_err(|error| error.map_row(|row| rows[row]))?;
            progress(done.fetch_add(1, Ordering::Relaxed) + 1).map(|()| mixture)
        };
        let work = examples.features().stored_count().saturating_mul(1000);
        let mixtures =
            map_parts(classes.len(), work, of_class).into_iter().collect::<Result<_>>()?;
        BayesModel::new(MixtureDensity::new(mixtures)?, &priors)
    }
}

/// A mixture for each class.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Saved")]
pub struct MixtureDensity {
    mixtures: Vec<GaussianMixtureModel>,
}

impl MixtureDensity {
    /// Takes the mixture of each class. All must have the same features.
    pub fn new(mixtures: Vec<GaussianMixtureModel>) -> Result<Self> {
        let width = mixtures.first().ok_or(Error::NoRows)?.components().width();
        mixtures.iter().try_for_each(|each| check::width(width, each.components().width()))?;
        Ok(Self { mixtures })
    }

    /// The mixture of each class.
    pub fn mixtures(&self) -> &[GaussianMixtureModel] {
        &self.mixtures
    }
}

impl ClassDensity for MixtureDensity {
    fn width(&self) -> usize {
        self.mixtures[0].components().width()
    }

    fn class_count(&self) -> usize {
        self.mixtures.len()
    }

    fn write_log_densities(&self, rows: &Features, out: &mut [f64]) -> Result<()> {
        let (mut block, stride) = (Block::new(rows), rows.len().next_multiple_of(PANEL));
        let (mut terms, mut totals) = (Vec::new(), vec![0.0; stride]);
        for (class, mixture) in self.mixtures.iter().enumerate() {
            terms.clear();
            terms.resize(mixture.weights().len() * stride, 0.0);
            mixture.components().write_distances(
                &mut block,
                &mut terms,
                Strides { row: 1, centre: stride },
            );
            mixture.sum_components(&mut terms, &mut totals);
            let rows = out.chunks_exact_mut(self.mixtures.len());
            rows.zip(&totals).for_each(|(out, &total)| out[class] = total);
        }
        Ok(())
    }

    fn report(&self) -> Report {
        Report::worst(self.mixtures.iter().map(GaussianMixtureModel::report))
    }

    fn work_per_row(&self) -> usize {
        self.mixtures.iter().map(|mixture| mixture.components().work_per_row()).sum()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    mixtures: Vec<GaussianMixtureModel>,
}

impl TryFrom<Saved> for MixtureDensity {
    type Error = Error;

    fn try_from(saved: Saved) -> Result<Self> {
        Self::new(saved.mixtures)
    }
}
