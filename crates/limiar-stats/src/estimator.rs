//! Models that need only sums over the rows, and so can learn in batches and be merged.

use std::fmt::Debug;
use std::ops::Deref;

use limiar_core::{Batch, Classifier, Dataset, Error, Features, Result, check};
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize};

use crate::{BayesModel, ClassDensity, Priors};

/// All that a model keeps of some rows.
pub trait Statistics: Clone + Debug + Send + Sync + Serialize + DeserializeOwned {
    /// The summed weight of each class.
    fn class_weights(&self) -> Vec<f64>;

    /// The statistics of both sets of rows, which were summarised with the same settings.
    fn merged(self, other: &Self) -> Result<Self>;
}

/// Settings whose class densities follow from [`Statistics`].
///
/// Unlike a model, statistics need not cover every class:
///
/// ```
/// use limiar_stats::{Classifier, Dataset, Estimator, GaussianNb, Statistics};
///
/// let (settings, classes) = (GaussianNb::new(), ["cat", "dog"]);
/// let cats = Dataset::with_classes(&[[1.0], [2.0]], ["cat"; 2], &classes)?;
/// let dogs = Dataset::with_classes(&[[8.0], [9.0]], ["dog"; 2], &classes)?;
/// let all = settings.summarise(cats.batch())?.merged(&settings.summarise(dogs.batch())?)?;
/// let model = Classifier::new(settings.estimate(all)?, classes.to_vec())?;
/// assert_eq!(model.predict(&[[7.0]])?, ["dog"]);
/// # Ok::<(), limiar_stats::Error>(())
/// ```
pub trait Estimator: Clone + Debug + PartialEq + Send + Sync {
    /// What it keeps of the rows.
    type Statistics: Statistics;
    /// What it makes of that.
    type Density: ClassDensity + Clone + Debug;

    /// The statistics of a batch, in which any class may be absent.
    fn summarise(&self, batch: &Batch) -> Result<Self::Statistics>;

    /// The class densities, from statistics in which every class has weight.
    fn density(&self, statistics: &Self::Statistics) -> Result<Self::Density>;

    /// Where its priors come from.
    fn prior_source(&self) -> &Priors;

    /// The model of the rows that `statistics` stands for.
    fn estimate(&self, statistics: Self::Statistics) -> Result<Fitted<Self>> {
        let priors = self.prior_source().proportions(&statistics.class_weights())?;
        BayesModel::new(Estimated::new(self.clone(), statistics)?, &priors)
    }

    /// The model of the rows that `model` has seen and those of `batch`, as if fitted at once.
    fn learn_more(&self, model: &Fitted<Self>, batch: &Batch) -> Result<Fitted<Self>> {
        check_settings(self, model)?;
        self.estimate(model.statistics().clone().merged(&self.summarise(batch)?)?)
    }

    /// [`learn_more`](Self::learn_more) with labels, all of which the classifier must know.
    ///
    /// ```
    /// use limiar_stats::{Dataset, Estimator, GaussianNb, Learner};
    ///
    /// let settings = GaussianNb::new();
    /// let monday = settings.fit(&Dataset::new(&[[1.0], [8.0]], ["cat", "dog"])?)?;
    /// let tuesday = settings.fit_more(&monday, &Dataset::new(&[[3.0]], ["cat"])?)?;
    /// assert_eq!(tuesday.mean(0), [2.0]);
    /// # Ok::<(), limiar_stats::Error>(())
    /// ```
    fn fit_more<L: Ord + Clone>(
        &self,
        classifier: &Classifier<Fitted<Self>, L>,
        data: &Dataset<L>,
    ) -> Result<Classifier<Fitted<Self>, L>> {
        let batch = data.batch_among(classifier.classes())?;
        Classifier::new(self.learn_more(classifier, &batch)?, classifier.classes().to_vec())
    }

    /// The classifier of the rows that either has seen. Both have these settings and the same classes.
    fn merge<L: Ord + Clone>(
        &self,
        first: &Classifier<Fitted<Self>, L>,
        second: &Classifier<Fitted<Self>, L>,
    ) -> Result<Classifier<Fitted<Self>, L>> {
        check_settings(self, first)?;
        check_settings(self, second)?;
        if first.classes() != second.classes() {
            let reason = "only models with the same classes can be merged".into();
            return Err(Error::Unsuitable { reason });
        }
        let all = first.statistics().clone().merged(second.statistics())?;
        Classifier::new(self.estimate(all)?, first.classes().to_vec())
    }
}

type Fitted<E> = BayesModel<Estimated<E>>;

/// Class densities, with the settings and statistics that they came from. Only those two are
/// saved. It dereferences to the densities, for their getters.
#[derive(Clone, Debug, Serialize)]
pub struct Estimated<E: Estimator> {
    settings: E,
    statistics: E::Statistics,
    #[serde(skip)]
    density: E::Density,
}

impl<E: Estimator> Estimated<E> {
    fn new(settings: E, statistics: E::Statistics) -> Result<Self> {
        if let Some(class) = statistics.class_weights().iter().position(|&weight| weight == 0.0) {
            return Err(Error::EmptyClass { class });
        }
        Ok(Self { density: settings.density(&statistics)?, settings, statistics })
    }

    /// The settings that it was fitted with.
    pub fn settings(&self) -> &E {
        &self.settings
    }

    /// The statistics of all the rows that it has seen.
    pub fn statistics(&self) -> &E::Statistics {
        &self.statistics
    }
}

impl<E: Estimator> Deref for Estimated<E> {
    type Target = E::Density;

    fn deref(&self) -> &E::Density {
        &self.density
    }
}

impl<E: Estimator> ClassDensity for Estimated<E> {
    fn width(&self) -> usize {
        self.density.width()
    }

    fn class_count(&self) -> usize {
        self.density.class_count()
    }

    fn write_log_densities(&self, rows: &Features, out: &mut [f64]) -> Result<()> {
        self.density.write_log_densities(rows, out)
    }

    fn work_per_row(&self) -> usize {
        self.density.work_per_row()
    }
}

impl<'de, E: Estimator + Deserialize<'de>> Deserialize<'de> for Estimated<E> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Saved<E, S> {
            settings: E,
            statistics: S,
        }
        let Saved { settings, statistics } = Saved::deserialize(deserializer)?;
        Self::new(settings, statistics).map_err(de::Error::custom)
    }
}

fn check_settings<E: Estimator>(settings: &E, model: &Estimated<E>) -> Result<()> {
    let reason = || format!("the model was fitted with other settings: {:?}", model.settings);
    if *settings == model.settings { Ok(()) } else { Err(Error::Unsuitable { reason: reason() }) }
}

/// Statistics to be merged must have the same `(classes, width)`.
pub(crate) fn check_alike(first: (usize, usize), second: (usize, usize)) -> Result<()> {
    check::count("classes", first.0, second.0)?;
    check::width(first.1, second.1)
}

/// Refuses a table of classes by features that is empty or would not fit in memory.
pub(crate) fn check_table(classes: usize, width: usize) -> Result<()> {
    if classes == 0 {
        return Err(Error::NoRows);
    } else if width == 0 {
        return Err(Error::NoFeatures);
    }
    check::size("classes × features", &[classes, width], MAX_VALUES).map(drop)
}

/// The most numbers in a model's table of means, counts or covariances: a gigabyte of them.
pub(crate) const MAX_VALUES: usize = 1 << 27;
