//! The laws of layered networks, and the inputs that are known to break them elsewhere.

mod gradients;
mod training;
mod wiring;

use limiar_network::{Activation, Dataset, Layer, Network, Neuron};

const CORNERS: [[f64; 2]; 4] = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
const XOR: [usize; 4] = [0, 1, 1, 0];

fn xor() -> Dataset<'static, usize> {
    Dataset::new(&CORNERS, XOR).unwrap()
}

/// The number of inputs, and each layer's units, activation and gain.
#[derive(Clone, Debug)]
struct Wiring(usize, Vec<(usize, Activation, f64)>);

impl Wiring {
    /// The network with these [`parameters`].
    fn network(&self, parameters: &[f64]) -> Network {
        let (mut rest, mut inputs) = (parameters, self.0);
        let layer = |&(units, activation, gain): &(usize, Activation, f64)| {
            let neuron = |own: &[f64]| {
                let neuron = Neuron::new(&own[..inputs], own[inputs]).unwrap();
                neuron.with_activation(activation, gain).unwrap()
            };
            let own = rest.split_off(..units * (inputs + 1)).unwrap();
            let neurons: Vec<Neuron> = own.chunks(inputs + 1).map(neuron).collect();
            inputs = units;
            Layer::new(&neurons).unwrap()
        };
        Network::new(self.1.iter().map(layer).collect::<Vec<_>>()).unwrap()
    }

    fn parameter_count(&self) -> usize {
        let inputs = [self.0].into_iter().chain(self.1.iter().map(|layer| layer.0));
        inputs.zip(&self.1).map(|(inputs, layer)| (inputs + 1) * layer.0).sum()
    }
}

/// Each neuron's weights and then its bias, layer by layer.
fn parameters(network: &Network) -> Vec<f64> {
    let mut all = Vec::new();
    for layer in network.layers() {
        for (weights, bias) in layer.weights().row_iter().zip(layer.biases()) {
            all.extend(weights.iter().chain([bias]));
        }
    }
    all
}

fn largest_gap(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap()
}
