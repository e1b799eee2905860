//! The perceptron, the pocket and ADALINE.

use limiar_neuron::NeuronModel;

use super::Learned;
use crate::Pipeline;

pub(crate) fn weights(pipeline: &Pipeline) -> Option<Vec<Learned>> {
    Some(Learned::linear(pipeline, pipeline.model().downcast::<NeuronModel>()?.linear()))
}
