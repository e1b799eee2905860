//! The perceptron rule and the pocket.

use limiar_laws::proptest::prelude::*;
use limiar_laws::strategies::{blobs, inseparable, separable, weighted};
use limiar_laws::{Suite, config};
use limiar_neuron::{
    Classifier, Coding, Dataset, Error, Learner, Model, Neuron, NeuronModel, Perceptron,
    PerceptronRule, Pocket, Start, Stop,
};

use crate::{AND, CORNERS, OR, XOR, example, gate, parameters};

#[test]
fn the_perceptron_obeys_the_shared_laws() {
    Suite::new(Perceptron::new().epochs(3)).large_rows(8_000).check();
}

#[test]
fn the_pocket_obeys_the_shared_laws() {
    limiar_laws::check(Pocket::new().epochs(3));
}

#[test]
fn and_is_learned_as_by_hand() {
    let model = Perceptron::new().shuffle(false).fit(&gate(AND)).unwrap();
    assert_eq!(parameters(&model), [3.0, 2.0, -4.0]);
    assert_eq!((model.corrections(), model.report().steps), (18, 9));
}

#[test]
fn convergence_means_an_epoch_without_a_mistake() {
    let rows = [[10.0], [11.0], [12.0], [13.0]];
    let data = Dataset::new(&rows, ["A", "A", "B", "B"]).unwrap();
    for shuffle in [false, true] {
        let model = Perceptron::new().shuffle(shuffle).fit(&data).unwrap();
        assert_eq!((model.report().stop, model.history().last()), (Stop::Converged, Some(&0.0)));
        assert_eq!(model.predict(&rows).unwrap(), ["A", "A", "B", "B"]);
    }
    // In this order each epoch ends with the weights that it began with.
    let xor = Perceptron::new().shuffle(false).fit(&gate(XOR)).unwrap();
    assert_eq!(xor.report().stop, Stop::Limit);
}

#[test]
fn bipolar_coding_is_training_on_bipolar_inputs_and_is_faster() {
    let rows = CORNERS.map(|x| x.map(|bit| 2.0 * bit - 1.0));
    let bipolar = Dataset::new(&rows, AND).unwrap();
    let (mut binary_mistakes, mut bipolar_mistakes) = (0, 0);
    for seed in 0..20 {
        let plain = Perceptron::new().seed(seed);
        let coded = plain.clone().coding(Coding::Bipolar).fit(&gate(AND)).unwrap();
        let given = plain.fit(&bipolar).unwrap();
        assert_eq!(coded.scores(&CORNERS).unwrap(), given.scores(bipolar.features()).unwrap());
        binary_mistakes += plain.fit(&gate(AND)).unwrap().corrections();
        bipolar_mistakes += coded.corrections();
    }
    assert!(2 * bipolar_mistakes < binary_mistakes);
    let refused = Perceptron::new().coding(Coding::Bipolar).fit(&bipolar).unwrap_err();
    assert!(matches!(refused, Error::Value { row: 0, column: 0, .. }));
}

/// The weighted share of rows whose own class does not score strictly highest.
fn error(model: NeuronModel, data: &Dataset<usize>) -> f64 {
    let scores = Classifier::new(model, data.classes().to_vec()).unwrap().scores(data.features());
    let (scores, batch) = (scores.unwrap(), data.batch());
    let wrong = |&row: &usize| {
        let own = scores[(row, batch.labels()[row])];
        scores.row(row).iter().filter(|&&score| score >= own).count() > 1
    };
    let wrong: f64 = (0..batch.len()).filter(wrong).map(|row| batch.weight(row)).sum();
    wrong / batch.class_totals().iter().sum::<f64>()
}

proptest! {
    #![proptest_config(config(48))]

    #[test]
    fn mistakes_stay_within_novikoffs_bound(case in separable(2..60, 1..8), rate in 0.01..10.0, seed: u64) {
        let bound = case.mistake_bound();
        let model = Perceptron::new().rate(rate).epochs(bound as usize + 1).seed(seed).fit(&case.data)?;
        prop_assert!(model.corrections() as f64 <= bound);
        prop_assert_eq!(model.report().stop, Stop::Converged);
        prop_assert_eq!(error(model.into_parts().0, &case.data), 0.0);
    }

    #[test]
    fn a_correction_raises_that_margin((x, mut neuron, target) in example(), rate in 0.01..2.0) {
        let before = neuron.margin(&x, target)?;
        neuron.learn(&PerceptronRule, rate, &x, target)?;
        let squared_norm = 1.0 + x.iter().map(|x| x * x).sum::<f64>();
        let rise = if before > 0.0 { 0.0 } else { rate * squared_norm };
        prop_assert!((neuron.margin(&x, target)? - before - rise).abs() < 1e-9);
    }

    #[test]
    fn a_margin_of_zero_is_a_mistake_for_either_class((x, _, target) in example()) {
        let mut neuron = Neuron::new(vec![0.0; x.len()], 0.0)?;
        prop_assert_eq!(neuron.learn(&PerceptronRule, 1.0, &x, target)?, target);
    }

    #[test]
    fn and_and_or_are_learned_but_not_xor(
        seed: u64,
        rate in 0.05..2.0,
        initial in prop::sample::select(vec![Start::Zero, Start::Random]),
        coding in prop::sample::select(vec![Coding::AsGiven, Coding::Bipolar]),
    ) {
        let settings = Perceptron::new().seed(seed).rate(rate).initial(initial).coding(coding).epochs(200);
        for outputs in [AND, OR] {
            let model = settings.fit(&gate(outputs))?;
            prop_assert_eq!(model.report().stop, Stop::Converged);
            prop_assert_eq!(model.predict(&CORNERS)?, outputs);
        }
        prop_assert_eq!(settings.fit(&gate(XOR))?.report().stop, Stop::Limit);
    }

    #[test]
    fn the_pockets_error_never_rises(
        data in weighted(prop_oneof![inseparable(4..50, 1..5), blobs(12..50, 1..5, 3..6)]),
        seed: u64,
    ) {
        let mut training = Pocket::new().epochs(6).seed(seed).start(&data.examples()?)?;
        let mut least = 1.0 + 1e-12;
        while training.step_row()?.is_some() {
            let now = error(training.model()?, &data);
            prop_assert!(now <= least);
            least = now + 1e-12;
        }
        prop_assert!((training.model()?.history().last().unwrap() - least).abs() < 1e-9);
        prop_assert!(least <= error(training.latest()?, &data) + 1e-9);
    }

    #[test]
    fn the_pocket_holds_the_best_of_the_record_runs_and_epoch_ends(data in inseparable(4..50, 1..12), seed: u64) {
        let mut perceptron = Perceptron::new().epochs(4).seed(seed).start(&data.examples()?)?;
        let (mut best, mut run, mut record) = (1.0_f64, 0, 0);
        for visit in 1..=4 * data.features().len() {
            let before = perceptron.model()?;
            if !perceptron.step_row()?.unwrap().corrected {
                run += 1;
            } else {
                if run > record && visit > data.features().width().min(data.features().len()) {
                    best = best.min(error(before, &data));
                }
                (record, run) = (record.max(run), 0);
            }
            if visit % data.features().len() == 0 {
                best = best.min(error(perceptron.model()?, &data));
            }
        }
        let pocket = Pocket::new().epochs(4).seed(seed).fit(&data)?;
        prop_assert_eq!(error(pocket.into_parts().0, &data), best);
    }
}

#[test]
fn only_automatic_epochs_give_up_on_overlapping_classes() {
    let data =
        limiar_synth::Synth::new(limiar_synth::Shape::Gaussians).rows(4000).dataset().unwrap();
    let automatic = Perceptron::new().fit(&data).unwrap().report();
    assert!(automatic.stop == Stop::Limit && (10..40).contains(&automatic.steps), "{automatic:?}");
    assert_eq!(Perceptron::new().epochs(60).fit(&data).unwrap().report().steps, 60);
}
