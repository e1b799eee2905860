//! Trained neurons as a classifier.

use limiar_core::nalgebra::DMatrix;
use limiar_core::{Error, Features, LinearModel, Model, Pairwise, Report, Result, check, store};
use serde::{Deserialize, Serialize};

use crate::{Neuron, Scaling};

/// One neuron that fires for the second of two classes, or a neuron for each class, of which the
/// largest net input wins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved")]
pub struct NeuronModel {
    pub(crate) neurons: LinearModel,
    #[serde(with = "store::numbers")]
    pub(crate) history: Vec<f64>,
    pub(crate) corrections: u64,
    /// The rows in all the batches so far, which the automatic rate shrinks with.
    pub(crate) rows: u64,
    /// The units that training used. The neurons take raw rows; this is for further batches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) scaling: Option<Scaling>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    neurons: LinearModel,
    #[serde(with = "store::numbers")]
    history: Vec<f64>,
    corrections: u64,
    rows: u64,
    scaling: Option<Scaling>,
}

impl TryFrom<Saved> for NeuronModel {
    type Error = Error;

    fn try_from(Saved { neurons, history, corrections, rows, scaling }: Saved) -> Result<Self> {
        scaling.iter().try_for_each(|scaling| scaling.check(neurons.width()))?;
        Ok(Self { neurons, history, corrections, rows, scaling })
    }
}

impl From<LinearModel> for NeuronModel {
    fn from(neurons: LinearModel) -> Self {
        Self { neurons, history: Vec::new(), corrections: 0, rows: 0, scaling: None }
    }
}

impl NeuronModel {
    /// A model with known weights, to use as it is or to train further. Activations play no part.
    pub fn new(neurons: &[Neuron]) -> Result<Self> {
        let width = neurons.first().map_or(0, |neuron| neuron.weights().len());
        neurons.iter().try_for_each(|neuron| check::width(width, neuron.weights().len()))?;
        let weights = DMatrix::from_fn(neurons.len(), width, |i, j| neurons[i].weights()[j]);
        Ok(LinearModel::new(&weights, neurons.iter().map(Neuron::bias).collect())?.into())
    }

    /// Weights of 0, for learning batch by batch when the first batch may lack a class.
    pub fn zeros(width: usize, class_count: usize) -> Result<Self> {
        let count = neuron_count(width, class_count)?;
        Ok(LinearModel::new(&DMatrix::zeros(count, width), vec![0.0; count])?.into())
    }

    /// A copy of each neuron, with the step activation.
    pub fn neurons(&self) -> Vec<Neuron> {
        let weights = self.neurons.weights();
        let neuron = |(i, &bias)| Neuron::trained(weights.row(i).iter().copied().collect(), bias);
        self.neurons.biases().iter().enumerate().map(neuron).collect()
    }

    /// The weights and biases of all the neurons.
    pub fn linear(&self) -> &LinearModel {
        &self.neurons
    }

    /// The loss in each epoch: the mean square of the rule's corrections, over rows and neurons.
    /// That is the perceptron's share of mistakes, and ADALINE's squared error. With a pocket it
    /// is the share of rows that the pocket's weights get wrong.
    pub fn history(&self) -> &[f64] {
        &self.history
    }

    /// How many times a neuron was corrected; for the perceptron, its mistakes.
    pub fn corrections(&self) -> u64 {
        self.corrections
    }
}

/// The neurons that tell `class_count` classes apart, if their weights are few enough to allocate.
pub(crate) fn neuron_count(width: usize, class_count: usize) -> Result<usize> {
    if class_count < 2 {
        return Err(Error::OneClass);
    }
    let count = if class_count == 2 { 1 } else { class_count };
    check::size("the number of weights", &[count, width.max(1)], LinearModel::MAX_WEIGHTS)?;
    Ok(count)
}

impl Model for NeuronModel {
    fn width(&self) -> usize {
        self.neurons.width()
    }

    fn class_count(&self) -> usize {
        self.neurons.class_count()
    }

    fn write_scores(&self, rows: &Features, scores: &mut [f64]) -> Result<()> {
        self.neurons.write_scores(rows, scores)
    }

    fn report(&self) -> Report {
        self.neurons.report()
    }

    fn as_pairwise(&self) -> Option<&dyn Pairwise> {
        self.neurons.as_pairwise()
    }
}
