//! Bayes' rule: `P(Gᵢ|x) = p(x|Gᵢ) P(Gᵢ) / Σⱼ p(x|Gⱼ) P(Gⱼ)`.
//!
//! A class's score is the logarithm of the numerator, so no density ever underflows.

use std::ops::Deref;

use limiar_core::{Features, Model, Probabilistic, Report, Result, check, store};
use limiar_linalg::softmax_rows;
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::priors::{are_shares, shares};

/// `p(x|G)` for each class `G`.
///
/// ```
/// use limiar_stats::{BayesModel, ClassDensity, Classifier, Features, Result};
///
/// /// Waiting times, with a rate for each class.
/// struct Exponential([f64; 2]);
///
/// impl ClassDensity for Exponential {
///     fn width(&self) -> usize { 1 }
///     fn class_count(&self) -> usize { 2 }
///
///     fn write_log_densities(&self, rows: &Features, out: &mut [f64]) -> Result<()> {
///         for (row, out) in rows.rows().zip(out.chunks_mut(2)) {
///             out.copy_from_slice(&self.0.map(|rate| rate.ln() - rate * row.get(0)));
///         }
///         Ok(())
///     }
/// }
///
/// let model = BayesModel::new(Exponential([2.0, 0.1]), &[0.5, 0.5])?;
/// let model = Classifier::new(model, vec!["busy", "quiet"])?;
/// assert_eq!(model.predict(&[[0.3], [8.0]])?, ["busy", "quiet"]);
/// # Ok::<(), limiar_stats::Error>(())
/// ```
pub trait ClassDensity: Send + Sync {
    /// The number of features.
    fn width(&self) -> usize;

    /// The number of classes.
    fn class_count(&self) -> usize;

    /// Writes `ln p(x|G)` for each row and class, row by row, into a zeroed buffer. A term that is
    /// the same for all of a row's classes may be left out, since Bayes' rule cancels it.
    fn write_log_densities(&self, rows: &Features, out: &mut [f64]) -> Result<()>;

    /// How fitting ended.
    fn report(&self) -> Report {
        Report::default()
    }

    /// Roughly the multiplications that one row takes, which decides when threads pay.
    fn work_per_row(&self) -> usize {
        self.width().saturating_mul(self.class_count())
    }
}

/// Class densities and priors. It dereferences to the densities, for their getters.
#[derive(Clone, Debug, Serialize)]
pub struct BayesModel<D> {
    #[serde(with = "store::numbers")]
    priors: Vec<f64>,
    #[serde(skip)]
    log_priors: Vec<f64>,
    density: D,
}

impl<D: ClassDensity> BayesModel<D> {
    /// The classifier whose priors are in proportion to `priors`. A prior of 0 rules a class out.
    pub fn new(density: D, priors: &[f64]) -> Result<Self> {
        Self::with_shares(density, shares("priors", priors)?)
    }

    /// The same densities with other priors.
    pub fn with_priors(self, priors: &[f64]) -> Result<Self> {
        Self::new(self.density, priors)
    }

    /// `P(G)` for each class.
    pub fn priors(&self) -> &[f64] {
        &self.priors
    }

    /// `p(x|G)` for each class.
    pub fn density(&self) -> &D {
        &self.density
    }

    fn with_shares(density: D, priors: Vec<f64>) -> Result<Self> {
        check::count("priors, one per class", density.class_count(), priors.len())?;
        Ok(Self { log_priors: priors.iter().map(|prior| prior.ln()).collect(), priors, density })
    }
}

impl<D> Deref for BayesModel<D> {
    type Target = D;

    fn deref(&self) -> &D {
        &self.density
    }
}

impl<D: ClassDensity> Model for BayesModel<D> {
    fn width(&self) -> usize {
        self.density.width()
    }

    fn class_count(&self) -> usize {
        self.priors.len()
    }

    fn write_scores(&self, rows: &Features, scores: &mut [f64]) -> Result<()> {
        self.density.write_log_densities(rows, scores)?;
        for scores in scores.chunks_exact_mut(self.priors.len()) {
            scores.iter_mut().zip(&self.log_priors).for_each(|(score, prior)| *score += prior);
        }
        Ok(())
    }

    fn report(&self) -> Report {
        self.density.report()
    }

    fn work_per_row(&self) -> usize {
        self.density.work_per_row()
    }

    fn as_probabilistic(&self) -> Option<&dyn Probabilistic> {
        Some(self)
    }
}

impl<D: ClassDensity> Probabilistic for BayesModel<D> {
    fn write_probabilities(&self, rows: &Features, probabilities: &mut [f64]) -> Result<()> {
        self.write_scores(rows, probabilities)?;
        softmax_rows(probabilities, self.priors.len());
        Ok(())
    }
}

impl<'de, D: ClassDensity + Deserialize<'de>> Deserialize<'de> for BayesModel<D> {
    fn deserialize<De: Deserializer<'de>>(deserializer: De) -> Result<Self, De::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Saved<D> {
            #[serde(with = "store::numbers")]
            priors: Vec<f64>,
            density: D,
        }
        let Saved { priors, density } = Saved::deserialize(deserializer)?;
        check::intact(are_shares(&priors), "its priors are not probabilities that sum to 1")
            .and_then(|()| Self::with_shares(density, priors))
            .map_err(de::Error::custom)
    }
}
