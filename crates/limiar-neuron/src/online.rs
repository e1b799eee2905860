//! The settings that every rule is trained with.

use limiar_core::{Auto, Batch, Classifier, Dataset, Examples, Learner, Result, check};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{DeltaRule, NeuronModel, NeuronTraining, PerceptronRule, Pocketed, Rule};

/// Corrects each mistake, until an epoch has none. It converges if a plane separates the classes.
pub type Perceptron = Online<PerceptronRule>;

/// The perceptron, returning the best weights that it saw. It suits classes that overlap.
pub type Pocket = Online<Pocketed<PerceptronRule>>;

/// The delta rule, which approaches the least-squares fit to targets of ±1.
pub type Adaline = Online<DeltaRule>;

/// The weights that training begins with. For your own, see [`Online::start_from`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Start {
    /// All 0.
    #[default]
    Zero,
    /// Drawn evenly from −0.05 to 0.05.
    Random,
}

/// How a neuron reads its inputs while it learns. The model always takes them as they were given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Coding {
    /// As they are: binary, bipolar or any other numbers.
    #[default]
    AsGiven,
    /// Binary inputs with 0 read as −1, which unlike 0 moves its weight.
    Bipolar,
}

/// Trains a neuron, or one for each class against the rest, with a [`Rule`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case", bound(serialize = "", deserialize = "R: Default"))]
#[schemars(bound = "R: Default", rename = "Online")]
pub struct Online<R> {
    #[serde(skip)]
    pub(crate) rule: R,
    /// The learning rate; `auto` is 1, or for ADALINE a falling rate that cannot diverge.
    pub(crate) rate: Auto<f64>,
    /// The most passes over the data; `auto` is a million rows' worth, or fewer if mistakes level off.
    pub(crate) epochs: Auto<usize>,
    /// Whether each epoch visits the rows in a new random order, and not as given.
    pub(crate) shuffle: bool,
    /// The weights that training begins with.
    pub(crate) initial: Start,
    /// Whether inputs are read as given, or 0 and 1 as the bipolar -1 and 1.
    pub(crate) coding: Coding,
    /// The seed of the order of the rows, and of random initial weights.
    pub(crate) seed: u64,
}

impl<R: Default> Default for Online<R> {
    fn default() -> Self {
        Self::of(R::default())
    }
}

impl<R: Default> Online<R> {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }
}

impl<R> Online<R> {
    /// The default settings, with a rule of your own.
    pub fn of(rule: R) -> Self {
        Self {
            rule,
            rate: Auto::Auto,
            epochs: Auto::Auto,
            shuffle: true,
            initial: Start::Zero,
            coding: Coding::AsGiven,
            seed: 0,
        }
    }

    /// Sets the rate η. A number is applied as it is, to the inputs as they are.
    #[must_use]
    pub fn rate(self, rate: impl Into<Auto<f64>>) -> Self {
        Self { rate: rate.into(), ..self }
    }

    /// Sets the most passes over the data.
    #[must_use]
    pub fn epochs(self, epochs: impl Into<Auto<usize>>) -> Self {
        Self { epochs: epochs.into(), ..self }
    }

    /// With `false`, visits the rows in the order given.
    #[must_use]
    pub fn shuffle(self, shuffle: bool) -> Self {
        Self { shuffle, ..self }
    }

    /// Sets the initial weights; zero by default.
    #[must_use]
    pub fn initial(self, initial: Start) -> Self {
        Self { initial, ..self }
    }

    /// Sets how the inputs are read.
    #[must_use]
    pub fn coding(self, coding: Coding) -> Self {
        Self { coding, ..self }
    }

    /// Sets the seed; 0 by default.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.rate.given().map_or(Ok(()), |rate| check::positive("rate", rate))?;
        self.epochs.given().map_or(Ok(()), |epochs| check::at_least_one("epochs", epochs))
    }

    pub(crate) fn epoch_limit(&self, rows: usize) -> usize {
        self.epochs.given().unwrap_or((1_000_000 / rows).clamp(20, 10_000))
    }
}

impl<R: Rule> Online<R> {
    /// Begins a training run that you step yourself.
    pub fn start<'a>(&self, examples: &Examples<'a>) -> Result<NeuronTraining<'a, R>> {
        NeuronTraining::new(self.clone(), None, examples)
    }

    /// Begins a training run from the weights of `model`. The batch need not hold every class.
    pub fn start_from<'a>(
        &self,
        model: &NeuronModel,
        batch: &Batch<'a>,
    ) -> Result<NeuronTraining<'a, R>> {
        NeuronTraining::new(self.clone(), Some(model), batch)
    }

    /// The model after one more epoch, on a further batch.
    pub fn learn_more(&self, model: &NeuronModel, batch: &Batch) -> Result<NeuronModel> {
        self.clone().epochs(1).start_from(model, batch)?.finish()
    }

    /// [`learn_more`](Self::learn_more) with labels, all of which the classifier must know.
    pub fn fit_more<L: Ord + Clone>(
        &self,
        classifier: &Classifier<NeuronModel, L>,
        data: &Dataset<L>,
    ) -> Result<Classifier<NeuronModel, L>> {
        let batch = data.batch_among(classifier.classes())?;
        Classifier::new(self.learn_more(classifier, &batch)?, classifier.classes().to_vec())
    }
}

impl<R: Rule> Learner for Online<R> {
    type Model = NeuronModel;

    fn learn(&self, examples: &Examples) -> Result<NeuronModel> {
        self.start(examples)?.finish()
    }
}
