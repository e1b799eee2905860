//! Whole fits.

use limiar_laws::proptest::prelude::*;
use limiar_laws::strategies::blobs;
use limiar_laws::{Suite, config};
use limiar_network::{
    Activation, Classifier, Dataset, Error, Features, Learner, Loss, Mlp, MlpModel, Model,
    Optimizer, Stop, Targets,
};
use limiar_synth::{Shape, Synth};

use crate::{CORNERS, XOR, largest_gap, parameters, xor};

const OPTIMIZERS: [Optimizer; 3] = [Optimizer::Sgd, Optimizer::Momentum, Optimizer::Adam];

#[test]
fn the_default_network_obeys_the_shared_laws() {
    // Adam enlarges the rounding of gradients that nearly cancel.
    Suite::new(Mlp::new().batch(128).epochs(2)).tolerance(1e-2).large_rows(1_200).check();
}

#[test]
fn the_textbook_network_obeys_the_shared_laws() {
    Suite::new(Mlp::textbook().epochs(2)).large_rows(100).check();
}

#[test]
fn wide_rows_in_bands_train_as_sparse_ones_do_on_any_threads() {
    let data = Synth::new(Shape::Blobs).rows(150).features(530).classes(3);
    let settings = Mlp::textbook().hidden([33]).batch(70).epochs(2);
    let fit = |data: Dataset<usize>, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        parameters(pool.install(|| settings.fit(&data)).unwrap().network())
    };
    let banded = fit(data.dataset().unwrap(), 1);
    assert_eq!(banded, fit(data.dataset().unwrap(), 3));
    assert!(largest_gap(&banded, &fit(data.sparse_dataset().unwrap(), 1)) < 1e-9);
}

#[test]
fn the_defaults_learn_in_any_units() {
    for (offset, unit) in [(100.0, 100.0), (1e9, 3.0), (0.0, 1e-7), (0.0, 1e60)] {
        let rows = CORNERS.map(|[a, b]| [offset + unit * a, b, 7.0]);
        let sparse = Features::sparse(rows.map(|row| row.into_iter().enumerate()), 3).unwrap();
        for (data, optimizer) in
            [Dataset::new(&rows, XOR), Dataset::new(sparse, XOR)].iter().zip(&OPTIMIZERS[1..])
        {
            let model =
                Mlp::new().hidden([16]).optimizer(*optimizer).fit(data.as_ref().unwrap()).unwrap();
            assert_eq!(model.predict(&rows).unwrap(), XOR, "{offset} + {unit}x");
        }
    }
}

#[test]
fn a_huge_rate_is_an_error_that_says_what_to_change() {
    for optimizer in OPTIMIZERS {
        for settings in [Mlp::new(), Mlp::new().epochs(1), Mlp::textbook().epochs(50)] {
            let error = settings.optimizer(optimizer).rate(1e6).fit(&xor()).unwrap_err();
            assert!(matches!(error, Error::Diverged { .. }), "{error}");
            assert!(error.to_string().contains("diverged") && error.to_string().contains("`rate`"));
        }
        let pair = Dataset::new(&[[100.0], [200.0]], ["A", "B"]).unwrap();
        let outcome = Mlp::new().optimizer(optimizer).rate(1e6).fit(&pair);
        assert!(matches!(outcome, Err(Error::Diverged { .. })));
    }
}

#[test]
fn the_default_rate_backs_off_on_large_targets_and_unscaled_rows() {
    let inputs: Vec<[f64; 1]> = (0..20).map(|i| [f64::from(i) * 100.0]).collect();
    let outputs: Vec<[f64; 1]> = inputs.iter().map(|[x]| [3.0 * x]).collect();
    let linear = Mlp::new().hidden([]).output(Activation::Linear).loss(Loss::SquaredError);
    let settings = linear.optimizer(Optimizer::Sgd).rescale(false).l2(0.0);
    let model = settings.fit_targets(&Targets::new(&inputs[..], &outputs[..]).unwrap()).unwrap();
    assert!((model.network().output(&[1_000.0]).unwrap()[0] - 3_000.0).abs() < 5.0);
}

#[test]
fn target_vectors_are_learned_with_either_loss() {
    let sum_and_carry = [[0.0, 0.0], [1.0, 0.0], [1.0, 0.0], [0.0, 1.0]];
    let targets = Targets::new(&CORNERS, &sum_and_carry).unwrap();
    for loss in [Loss::SquaredError, Loss::CrossEntropy] {
        let settings = Mlp::new().hidden([8, 8]).activation([Activation::Tanh, Activation::Relu]);
        let settings = settings.gain([2.0, 1.0]).output(Activation::Sigmoid).loss(loss);
        let network = settings.fit_targets(&targets).unwrap().network().clone();
        let outputs = network.outputs(&CORNERS).unwrap().transpose();
        assert!(largest_gap(outputs.as_slice(), sum_and_carry.as_flattened()) < 0.2, "{outputs}");
        let kinds = network.layers().into_iter().map(|layer| (layer.activation(), layer.gain()));
        assert!(kinds.eq([
            (Activation::Tanh, 2.0),
            (Activation::Relu, 1.0),
            (Activation::Sigmoid, 1.0)
        ]));
    }
    assert!(Mlp::new().fit_targets(&targets).unwrap_err().to_string().contains("row 0"));
}

#[test]
fn early_stopping_restores_the_weights_that_were_best_on_held_out_rows() {
    let data = Synth::new(Shape::Gaussians).rows(200).features(20).dataset().unwrap();
    let settings = Mlp::new().hidden([32]).validation(0.25).patience(2).l2(0.0);
    let mut training = settings.start(data.batch()).unwrap();
    let held_out = data.select(training.held_out());
    let mut networks = Vec::new();
    while training.step().unwrap().is_none() {
        networks.push(training.latest());
    }
    let model = Classifier::new(training.model(), vec![0, 1]).unwrap();
    assert_eq!((model.report().stop, held_out.features().len()), (Stop::Plateau, 50));
    let losses = model.validation_history();
    let best = (0..losses.len()).min_by(|&a, &b| losses[a].total_cmp(&losses[b])).unwrap();
    assert_eq!(model.network(), &networks[best]);
    let probabilities = model.probabilities(held_out.features()).unwrap();
    let terms =
        held_out.labels().enumerate().map(|(row, &class)| -probabilities[(row, class)].ln());
    assert!((terms.sum::<f64>() / 50.0 - losses[best]).abs() < 1e-5);

    let every_epoch = settings.patience(0).epochs(40).start(data.batch()).unwrap();
    assert!(every_epoch.held_out().is_empty());
    assert_eq!(every_epoch.finish().unwrap().history().len(), 40);
}

#[test]
fn bad_settings_are_named_before_anything_is_allocated() {
    let refused = |settings: Mlp| settings.fit(&xor()).unwrap_err().to_string();
    assert!(refused(Mlp::new().hidden([4, 0])).contains("`hidden`"));
    assert!(refused(Mlp::new().hidden([usize::MAX])).contains("limit"));
    assert!(refused(Mlp::new().hidden([100_000, 100_000])).contains("limit"));
    assert!(refused(Mlp::new().activation([Activation::Tanh; 3])).contains("`activation`"));
    assert!(refused(Mlp::new().activation(Activation::Sign)).contains("no slope"));
    assert!(refused(Mlp::new().output(Activation::Tanh)).contains("`output`"));
    assert!(refused(Mlp::new().gain(0.0)).contains("`gain`"));
    assert!(refused(Mlp::new().momentum(1.0)).contains("`momentum`"));
    assert!(refused(Mlp::new().batch(0)).contains("`batch`"));
    assert!(refused(Mlp::new().l2(-1.0)).contains("`l2`"));
}

#[test]
fn hidden_layers_are_written_with_an_x() {
    let read = |json: &str| serde_json::from_str::<Mlp>(&format!(r#"{{"hidden": {json}}}"#)).ok();
    assert_eq!(read(r#""30x20""#), Some(Mlp::new().hidden([30, 20])));
    assert_eq!(read("30"), Some(Mlp::new().hidden([30])));
    assert_eq!(read(r#""none""#), Some(Mlp::new().hidden([])));
    assert_eq!(read(r#""30x""#), None);
    assert_eq!(serde_json::to_value(Mlp::new()).unwrap()["hidden"], "128x64");
}

proptest! {
    #![proptest_config(config(8))]

    #[test]
    fn small_networks_learn_xor(seed: u64) {
        for settings in [Mlp::new(), Mlp::textbook().epochs(3_000)] {
            prop_assert_eq!(settings.seed(seed).fit(&xor())?.predict(&CORNERS)?, XOR);
        }
    }

    #[test]
    fn saved_batches_in_order_are_one_epoch(
        data in blobs(40..41, 1..40, 2..5),
        optimizer in prop::sample::select(OPTIMIZERS.to_vec()),
    ) {
        let settings = Mlp::new().hidden([5]).optimizer(optimizer).l2(0.01).batch(8);
        let settings = settings.shuffle(false).patience(0).epochs(1);
        let mut model = settings.start(data.batch())?.model();
        for rows in (0..40).collect::<Vec<_>>().chunks(8) {
            let saved = serde_json::to_string(&settings.learn_more(&model, &data.batch().select(rows))?)?;
            model = serde_json::from_str::<MlpModel>(&saved)?;
        }
        prop_assert_eq!(model.network(), &settings.fit(&data)?.network().clone());
    }

    #[test]
    fn wide_sparse_rows_train_as_dense_ones_do(seed: u64, optimizer in prop::sample::select(OPTIMIZERS.to_vec())) {
        let text = Synth::new(Shape::Text).rows(70).features(600).seed(seed);
        let settings = Mlp::new().hidden([40]).optimizer(optimizer).batch(40).epochs(2);
        let sparse = text.sparse_dataset()?;
        let dense = Features::dense(sparse.features().to_dense::<f64>(), 600)?;
        let dense = settings.fit(&Dataset::new(dense, sparse.labels().copied())?)?;
        let sparse = settings.fit(&sparse)?;
        prop_assert!(largest_gap(&parameters(dense.network()), &parameters(sparse.network())) < 1e-5);
    }
}
