//! Networks with known weights.

use limiar_laws::config;
use limiar_laws::proptest::prelude::*;
use limiar_network::{Activation, Classifier, Error, Layer, Mlp, MlpModel, Network, Neuron};

use crate::{CORNERS, Wiring, XOR, largest_gap, xor};

#[test]
fn threshold_units_compute_xor_but_cannot_be_trained() {
    let wiring = Wiring(2, vec![(2, Activation::Step, 1.0), (1, Activation::Step, 1.0)]);
    let network = wiring.network(&[1.0, 1.0, -0.5, 1.0, 1.0, -1.5, 1.0, -1.0, -0.5]);
    assert_eq!(network.outputs(&CORNERS).unwrap().as_slice(), [0.0, 1.0, 1.0, 0.0]);
    let saved = serde_json::to_string(&network).unwrap();
    assert_eq!(serde_json::from_str::<Network>(&saved).unwrap(), network);

    let model = Classifier::new(MlpModel::from(network), vec![0, 1]).unwrap();
    assert_eq!(model.predict(&CORNERS).unwrap(), XOR);
    assert!(model.probabilities(&CORNERS).is_err());
    assert!(Mlp::textbook().fit_more(&model, &xor()).unwrap_err().to_string().contains("no slope"));
}

#[test]
fn parts_that_do_not_fit_are_errors() {
    let neuron = |width| Neuron::new(vec![1.0; width], 0.0).unwrap();
    let smooth = neuron(2).with_activation(Activation::Tanh, 1.0).unwrap();
    assert!(Layer::new(&[]).is_err());
    assert!(Layer::new(&[neuron(2), neuron(3)]).is_err());
    assert!(Layer::new(&[neuron(2), smooth]).is_err());
    let layer = Layer::new(&[neuron(2)]).unwrap();
    assert!(Network::new([]).is_err());
    assert!(Network::new([layer.clone(), layer.clone()]).is_err());
    let network = Network::new([layer]).unwrap();
    assert_eq!(network.output(&[1.0]), Err(Error::Width { expected: 2, found: 1 }));
    assert_eq!(network.output(&[f64::MAX; 2]), Err(Error::Overflow { row: 0 }));
    assert!(network.with_softmax().is_err());
}

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn a_network_is_its_neurons(
        [hidden, last] in prop::array::uniform2(prop::sample::select(Activation::ALL.to_vec())),
        gain in 0.2..4.0,
        w in prop::array::uniform9(-2.0..2.0),
        x in prop::array::uniform2(-2.0..2.0),
    ) {
        let output = |w: &[f64], activation, x: &[f64]| {
            Neuron::new(&w[..2], w[2])?.with_activation(activation, gain)?.output(x)
        };
        let middle = [output(&w, hidden, &x)?, output(&w[3..], hidden, &x)?];
        let network = Wiring(2, vec![(2, hidden, gain), (1, last, gain)]).network(&w);
        prop_assert!(largest_gap(&network.output(&x)?, &[output(&w[6..], last, &middle)?]) < 1e-12);
    }
}

#[test]
fn an_output_that_the_gain_overflows_is_an_error() {
    let unit = Neuron::new([1.0], 0.0).unwrap().with_activation(Activation::Linear, 1e200).unwrap();
    assert_eq!(unit.output(&[1e200]), Err(Error::Overflow { row: 0 }));
    let network = Network::new([Layer::new(&[unit]).unwrap()]).unwrap();
    assert_eq!(network.outputs(&[[1.0], [1e200]]), Err(Error::Overflow { row: 1 }));
}
