//! Neurons that share their inputs and their activation.

use limiar_core::nalgebra::DMatrix;
use limiar_core::{Error, Result, check, store};
use limiar_neuron::{Activation, Neuron};
use serde::{Deserialize, Serialize};

/// `oⱼ = f(gain·(Σ wᵢⱼoᵢ + bⱼ))` for each of its units `j`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layer {
    pub(crate) activation: Activation,
    pub(crate) gain: f64,
    #[serde(with = "store::matrix")]
    pub(crate) weights: DMatrix<f64>,
    #[serde(with = "store::numbers")]
    pub(crate) biases: Vec<f64>,
}

impl Layer {
    /// A layer of neurons that all have the same inputs, activation and gain.
    pub fn new(neurons: &[Neuron]) -> Result<Self> {
        let unsuitable = |reason: &str| Error::Unsuitable { reason: reason.into() };
        let first = neurons.first().ok_or_else(|| unsuitable("a layer needs a neuron"))?;
        let (activation, gain, width) = (first.activation(), first.gain(), first.weights().len());
        for neuron in neurons {
            check::count("weights in each neuron of the layer", width, neuron.weights().len())?;
            if (neuron.activation(), neuron.gain()) != (activation, gain) {
                return Err(unsuitable("the neurons of a layer must share an activation and gain"));
            }
        }
        let weights = DMatrix::from_fn(neurons.len(), width, |j, i| neurons[j].weights()[i]);
        Ok(Self { activation, gain, weights, biases: neurons.iter().map(Neuron::bias).collect() })
    }

    /// The weights: a row per unit, a column per input.
    pub fn weights(&self) -> &DMatrix<f64> {
        &self.weights
    }

    /// The bias of each unit.
    pub fn biases(&self) -> &[f64] {
        &self.biases
    }

    /// The activation of every unit.
    pub fn activation(&self) -> Activation {
        self.activation
    }

    /// The factor on each net input, before the activation.
    pub fn gain(&self) -> f64 {
        self.gain
    }

    pub(crate) fn shape(&self) -> Shape {
        let (units, inputs) = self.weights.shape();
        Shape { inputs, units, activation: self.activation, gain: self.gain }
    }
}

/// A layer without its weights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shape {
    pub(crate) inputs: usize,
    pub(crate) units: usize,
    pub(crate) activation: Activation,
    pub(crate) gain: f64,
}

impl Shape {
    /// The output that says "not this class"; 1 says "this class".
    pub(crate) fn low_target(self) -> f64 {
        match self.activation {
            Activation::Sign | Activation::Tanh | Activation::Linear => -1.0,
            _ => 0.0,
        }
    }

    /// The `gain·net` at which the output is half way between its two targets.
    pub(crate) fn midpoint(self) -> f64 {
        if matches!(self.activation, Activation::SemiLinear | Activation::Relu) { 0.5 } else { 0.0 }
    }
}
