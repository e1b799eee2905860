//! The settings of a multilayer perceptron.

use limiar_core::{Auto, Classifier, Dataset, Examples, Learner, Result};
use limiar_neuron::Activation;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::choices::Sizes;
use crate::{Loss, MlpModel, MlpTraining, Optimizer, PerLayer, Precision, Targets};

/// A multilayer perceptron, trained by back-propagation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Mlp {
    /// The units in each hidden layer, as in 128x64, or `none`.
    pub(crate) hidden: Sizes,
    /// The activation of the hidden layers, or a list with one for each, as in tanh:relu.
    pub(crate) activation: PerLayer<Activation>,
    /// The factor on every net input but those of a softmax, or a list with one for each layer.
    pub(crate) gain: PerLayer<f64>,
    /// The activation of the output layer; with none, softmax for cross-entropy and sigmoid for
    /// squared error.
    pub(crate) output: Option<Activation>,
    /// What training makes small.
    pub(crate) loss: Loss,
    /// How a gradient becomes a change of weights.
    pub(crate) optimizer: Optimizer,
    /// The learning rate; `auto` suits the optimizer and the layers, and falls if training would
    /// diverge.
    pub(crate) rate: Auto<f64>,
    /// The share of each step that carries into the next; `auto` is 0 for `sgd` and otherwise 0.9.
    pub(crate) momentum: Auto<f64>,
    /// The penalty on half the sum of squared weights, beside the mean loss; `auto` is 0.1 over the
    /// number of rows, and at most 0.001.
    pub(crate) l2: Auto<f64>,
    /// The rows in each step; `auto` is 32, or up to 128 on large data.
    pub(crate) batch: Auto<usize>,
    /// The most passes over the data.
    pub(crate) epochs: usize,
    /// The epochs without progress after which the best weights are restored; 0 runs every epoch on
    /// every row.
    pub(crate) patience: usize,
    /// The share by which the loss must fall to count as progress.
    pub(crate) tolerance: f64,
    /// The share of rows held out to judge progress; `auto` is a tenth, but none of under 200
    /// rows.
    pub(crate) validation: Auto<f64>,
    /// Whether the network brings its inputs to a size of about 1 itself.
    pub(crate) rescale: bool,
    /// Whether each epoch visits the rows in a new random order, and not as given.
    pub(crate) shuffle: bool,
    /// Whether the arithmetic is in 32-bit or 64-bit floats.
    pub(crate) precision: Precision,
    /// The seed of the initial weights, the held-out rows and the order of the rows.
    pub(crate) seed: u64,
}

impl Default for Mlp {
    fn default() -> Self {
        Self {
            hidden: Sizes(vec![128, 64]),
            activation: Activation::Relu.into(),
            gain: 1.0.into(),
            output: None,
            loss: Loss::CrossEntropy,
            optimizer: Optimizer::Adam,
            rate: Auto::Auto,
            momentum: Auto::Auto,
            l2: Auto::Auto,
            batch: Auto::Auto,
            epochs: 1000,
            patience: 10,
            tolerance: 1e-3,
            validation: Auto::Auto,
            rescale: true,
            shuffle: true,
            precision: Precision::Single,
            seed: 0,
        }
    }
}

impl Mlp {
    /// ReLU layers of 128 and 64 units, softmax cross-entropy, mini-batches, Adam and early stopping.
    pub fn new() -> Self {
        Self::default()
    }

    /// Back-propagation as first taught: one layer of 4 sigmoid units, squared error, and a plain
    /// step of rate 0.5 after each row, for 5,000 epochs, in `f64` and on the inputs as they are.
    pub fn textbook() -> Self {
        let network = Self::new().hidden([4]).activation(Activation::Sigmoid).rescale(false);
        let steps = network.loss(Loss::SquaredError).optimizer(Optimizer::Sgd).rate(0.5).l2(0.0);
        steps.batch(1).epochs(5_000).patience(0).precision(Precision::Double)
    }

    /// Sets the units in each hidden layer.
    #[must_use]
    pub fn hidden(self, sizes: impl Into<Vec<usize>>) -> Self {
        Self { hidden: Sizes(sizes.into()), ..self }
    }

    /// Sets the activation of the hidden layers, or with an array, of each.
    #[must_use]
    pub fn activation(self, activation: impl Into<PerLayer<Activation>>) -> Self {
        Self { activation: activation.into(), ..self }
    }

    /// Sets the gain of every layer, or with an array, of each.
    #[must_use]
    pub fn gain(self, gain: impl Into<PerLayer<f64>>) -> Self {
        Self { gain: gain.into(), ..self }
    }

    /// Sets the activation of the output layer.
    #[must_use]
    pub fn output(self, output: Activation) -> Self {
        Self { output: Some(output), ..self }
    }

    /// Sets the loss; cross-entropy by default.
    #[must_use]
    pub fn loss(self, loss: Loss) -> Self {
        Self { loss, ..self }
    }

    /// Sets the optimizer; Adam by default.
    #[must_use]
    pub fn optimizer(self, optimizer: Optimizer) -> Self {
        Self { optimizer, ..self }
    }

    /// Sets the rate η.
    #[must_use]
    pub fn rate(self, rate: impl Into<Auto<f64>>) -> Self {
        Self { rate: rate.into(), ..self }
    }

    /// Sets the momentum, which is also Adam's β₁.
    #[must_use]
    pub fn momentum(self, momentum: impl Into<Auto<f64>>) -> Self {
        Self { momentum: momentum.into(), ..self }
    }

    /// Sets the penalty λ on `½ Σ w²`. Biases are not penalised.
    #[must_use]
    pub fn l2(self, l2: impl Into<Auto<f64>>) -> Self {
        Self { l2: l2.into(), ..self }
    }

    /// Sets the rows in each step.
    #[must_use]
    pub fn batch(self, batch: impl Into<Auto<usize>>) -> Self {
        Self { batch: batch.into(), ..self }
    }

    /// Sets the most passes over the data; 1,000 by default.
    #[must_use]
    pub fn epochs(self, epochs: usize) -> Self {
        Self { epochs, ..self }
    }

    /// Sets the patience of early stopping; 10 by default, and 0 for none.
    #[must_use]
    pub fn patience(self, patience: usize) -> Self {
        Self { patience, ..self }
    }

    /// Sets the least share of the loss that counts as progress; 0.001 by default.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Sets the share of rows that early stopping holds out.
    #[must_use]
    pub fn validation(self, validation: impl Into<Auto<f64>>) -> Self {
        Self { validation: validation.into(), ..self }
    }

    /// With `false`, feeds the inputs to the first layer as they are.
    #[must_use]
    pub fn rescale(self, rescale: bool) -> Self {
        Self { rescale, ..self }
    }

    /// With `false`, visits the rows in the order given.
    #[must_use]
    pub fn shuffle(self, shuffle: bool) -> Self {
        Self { shuffle, ..self }
    }

    /// Sets the precision; single by default.
    #[must_use]
    pub fn precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// Sets the seed; 0 by default.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Begins a training run that you step yourself, on examples, a batch or [`Targets`].
    pub fn start<'a>(&self, data: impl Into<Targets<'a>>) -> Result<MlpTraining<'a>> {
        MlpTraining::new(self, None, data.into())
    }

    /// Begins a training run from `model`, whose layers replace those of the settings.
    pub fn start_from<'a>(
        &self,
        model: &MlpModel,
        data: impl Into<Targets<'a>>,
    ) -> Result<MlpTraining<'a>> {
        MlpTraining::new(self, Some(model), data.into())
    }

    /// Learns to give the target vectors; see [`Network::outputs`](crate::Network::outputs).
    pub fn fit_targets(&self, targets: &Targets) -> Result<MlpModel> {
        self.start(targets)?.finish()
    }

    /// The model after one more epoch, on a further batch. The model that it gives also holds the
    /// optimizer's state, for the batch after.
    pub fn learn_more<'a>(
        &self,
        model: &MlpModel,
        data: impl Into<Targets<'a>>,
    ) -> Result<MlpModel> {
        let mut training = self.clone().epochs(1).patience(0).start_from(model, data)?;
        training.step()?;
        Ok(training.resumable())
    }

    /// [`learn_more`](Self::learn_more) with labels, all of which the classifier must know.
    pub fn fit_more<L: Ord + Clone>(
        &self,
        classifier: &Classifier<MlpModel, L>,
        data: &Dataset<L>,
    ) -> Result<Classifier<MlpModel, L>> {
        let batch = data.batch_among(classifier.classes())?;
        Classifier::new(self.learn_more(classifier, &batch)?, classifier.classes().to_vec())
    }
}

impl Learner for Mlp {
    type Model = MlpModel;

    fn learn(&self, examples: &Examples) -> Result<MlpModel> {
        self.start(examples)?.finish()
    }
}
