//! The laws of one neuron and its rules, and the inputs that are known to break them elsewhere.

mod adaline;
mod driver;
mod perceptron;
mod unit;

use limiar_laws::proptest::prelude::*;
use limiar_neuron::{Dataset, Neuron, NeuronModel};

const CORNERS: [[f64; 2]; 4] = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
const AND: [usize; 4] = [0, 0, 0, 1];
const OR: [usize; 4] = [0, 1, 1, 1];
const XOR: [usize; 4] = [0, 1, 1, 0];

fn gate(outputs: [usize; 4]) -> Dataset<'static, usize> {
    Dataset::new(&CORNERS, outputs).unwrap()
}

/// The first neuron's weights, and then its bias.
fn parameters(model: &NeuronModel) -> Vec<f64> {
    let neuron = &model.neurons()[0];
    [neuron.weights(), &[neuron.bias()]].concat()
}

/// An example with up to 12 features, the weights and bias of a neuron for it, and its target.
fn example() -> impl Strategy<Value = (Vec<f64>, Neuron, f64)> {
    let columns = prop::collection::vec((-3.0..3.0, -3.0..3.0), 1..12);
    (columns, -3.0..3.0, prop::sample::select(vec![-1.0, 1.0])).prop_map(
        |(columns, bias, target)| {
            let (x, weights): (Vec<f64>, Vec<f64>) = columns.into_iter().unzip();
            (x, Neuron::new(weights, bias).unwrap(), target)
        },
    )
}
