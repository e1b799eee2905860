//! Activations, and the geometry of one neuron.

use limiar_laws::config;
use limiar_laws::proptest::prelude::*;
use limiar_neuron::{Activation, Classifier, Error, Neuron, NeuronModel, PerceptronRule};

use crate::{AND, CORNERS, OR, example};

#[test]
fn activations_have_their_textbook_values() {
    let at = |net| Activation::ALL.map(|activation| activation.apply(net, 2.0));
    assert_eq!(at(0.0), [0.0, -1.0, 0.0, 0.0, 0.5, 0.0, 0.0]);
    assert_eq!(at(1e300), [1.0, 1.0, 2e300, 1.0, 1.0, 1.0, 2e300]);
    assert_eq!(at(-1e300), [0.0, -1.0, -2e300, 0.0, 0.0, -1.0, 0.0]);
    let expected = [1.0, 1.0, 0.5, 0.5, 0.622_459_331, 0.462_117_157, 0.5];
    assert!(at(0.25).iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-9));
}

#[test]
fn known_weights_compute_gates_without_training() {
    for (threshold, outputs) in [(1.5, AND), (0.5, OR)] {
        let neuron = Neuron::with_threshold([1.0, 1.0], threshold).unwrap();
        assert_eq!(CORNERS.map(|x| neuron.output(&x).unwrap() as usize), outputs);
        let classifier = Classifier::new(NeuronModel::new(&[neuron]).unwrap(), vec![0, 1]).unwrap();
        assert_eq!(classifier.predict(&CORNERS).unwrap(), outputs);
    }
}

#[test]
fn bad_input_is_an_error_that_changes_nothing() {
    let mut neuron = Neuron::new([3.0, 4.0], -10.0).unwrap();
    assert_eq!(neuron.offset(), Ok(2.0));
    assert_eq!(neuron.net(&[1.0]), Err(Error::Width { expected: 2, found: 1 }));
    assert!(matches!(neuron.net(&[1.0, f64::NAN]), Err(Error::NotFinite { column: 1, .. })));
    assert!(matches!(
        neuron.margin(&[1.0, 1.0], 0.0),
        Err(Error::Parameter { name: "target", .. })
    ));
    let overflow = neuron.learn(&PerceptronRule, 1e300, &[1e100, 0.0], -1.0);
    assert!(matches!(overflow, Err(Error::Diverged { .. })));
    assert_eq!((neuron.weights(), neuron.threshold()), (&[3.0, 4.0][..], 10.0));
    assert!(Neuron::new([f64::INFINITY], 0.0).is_err());
    assert!(Neuron::new([0.0], 1.0).unwrap().signed_distance(&[1.0]).is_err());
    assert!(NeuronModel::new(&[]).is_err());
}

proptest! {
    #![proptest_config(config(128))]

    #[test]
    fn slopes_match_finite_differences(net in -2.0..2.0_f64, gain in 0.2..3.0_f64) {
        const H: f64 = 1e-6;
        prop_assume!(net.abs() > H && (gain * net - 1.0).abs() > gain * H);
        for activation in Activation::ALL {
            let rise = activation.apply(net + H, gain) - activation.apply(net - H, gain);
            let slope = activation.slope(activation.apply(net, gain), gain);
            prop_assert!((slope - rise / (2.0 * H)).abs() < 1e-6, "{activation:?}");
        }
    }

    #[test]
    fn walking_back_by_the_signed_distance_reaches_the_boundary((x, neuron, _) in example()) {
        let norm = neuron.weights().iter().map(|w| w * w).sum::<f64>().sqrt();
        let distance = neuron.signed_distance(&x)?;
        let foot: Vec<f64> = x.iter().zip(neuron.weights()).map(|(x, w)| x - distance * w / norm).collect();
        prop_assert!(neuron.net(&foot)?.abs() < 1e-9);
        prop_assert_eq!(neuron.output(&x)? == 1.0, distance > 0.0);
    }
}
