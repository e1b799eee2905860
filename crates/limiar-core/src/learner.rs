//! Settings that learn, and the models that they give.

use rayon::prelude::*;

use crate::{Classifier, Dataset, Examples, Features, Report, Result};

/// The settings of a method. Implement [`learn`](Self::learn); call [`fit`](Self::fit).
pub trait Learner: Sync {
    /// What fitting gives.
    type Model: Model;

    /// Checks the settings, and learns from examples whose classes are numbers.
    fn learn(&self, examples: &Examples) -> Result<Self::Model>;

    /// Learns with each of several settings. A method that can share work among them overrides it.
    fn learn_many(settings: &[Self], examples: &Examples) -> Vec<Result<Self::Model>>
    where
        Self: Sized,
    {
        settings.par_iter().map(|one| one.learn(examples)).collect()
    }

    /// Learns from labelled data, and gives a classifier that answers with those labels.
    fn fit<L: Ord + Clone>(&self, data: &Dataset<L>) -> Result<Classifier<Self::Model, L>>
    where
        Self: Sized,
    {
        Classifier::new(self.learn(&data.examples()?)?, data.classes().to_vec())
    }
}

/// One discriminant function per class; the largest wins.
///
/// The `write_` methods here and in the related traits get a block of rows of the right width, and
/// a zeroed buffer to fill row by row. A row's numbers must not depend on the others in its block.
/// Call them through [`Classifier`] or [`predict`](crate::predict), which check and use threads.
pub trait Model: Send + Sync {
    /// The number of features that it takes.
    fn width(&self) -> usize;

    /// The number of classes that it tells apart.
    fn class_count(&self) -> usize;

    /// Writes one score per class for each row.
    fn write_scores(&self, rows: &Features, scores: &mut [f64]) -> Result<()>;

    /// How training ended.
    fn report(&self) -> Report {
        Report::default()
    }

    /// Roughly the multiplications that one row takes, which decides when threads pay.
    fn work_per_row(&self) -> usize {
        self.width().saturating_mul(self.class_count())
    }

    /// The model itself, if it is [`Probabilistic`].
    fn as_probabilistic(&self) -> Option<&dyn Probabilistic> {
        None
    }

    /// The model itself, if it is [`Pairwise`].
    fn as_pairwise(&self) -> Option<&dyn Pairwise> {
        None
    }
}

/// A model that knows how likely each class is. It also overrides [`Model::as_probabilistic`].
pub trait Probabilistic: Model {
    /// Writes one probability per class for each row. The class that scores highest is a likeliest.
    fn write_probabilities(&self, rows: &Features, probabilities: &mut [f64]) -> Result<()>;
}

/// A model that sets one class against another. It also overrides [`Model::as_pairwise`].
pub trait Pairwise: Model {
    /// Writes one decision value for each of the [`pairs`](crate::multiclass::pairs) for each row.
    /// It is positive in favour of the pair's second class.
    fn write_decisions(&self, rows: &Features, decisions: &mut [f64]) -> Result<()>;
}
