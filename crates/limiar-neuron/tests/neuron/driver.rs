//! What training does with any rule.

use limiar_core::{Examples, Features};
use limiar_laws::config;
use limiar_laws::proptest::prelude::*;
use limiar_laws::strategies::{blobs, weighted};
use limiar_neuron::{
    Adaline, Classifier, Dataset, DeltaRule, Error, Learner, Neuron, NeuronModel, Perceptron,
    Pocket,
};

use crate::{AND, CORNERS, gate};

#[test]
fn bad_settings_and_batches_are_named() {
    let refused = |settings: Perceptron| match settings.fit(&gate(AND)) {
        Err(Error::Parameter { name, .. }) => name,
        other => panic!("{other:?}"),
    };
    assert_eq!(refused(Perceptron::new().rate(0.0)), "rate");
    assert_eq!(refused(Perceptron::new().rate(f64::NAN)), "rate");
    assert_eq!(refused(Perceptron::new().epochs(0)), "epochs");

    let model = Perceptron::new().fit(&gate(AND)).unwrap();
    let more = |data: Dataset<usize>| Perceptron::new().fit_more(&model, &data).unwrap_err();
    assert_eq!(more(gate([0, 1, 2, 0])), Error::UnknownLabel { row: 2 });
    assert_eq!(more(Dataset::new(&[[1.0]], [0]).unwrap()), Error::Width { expected: 2, found: 1 });
    assert_eq!(more(gate(AND).weighted([0.0; 4]).unwrap()), Error::NoRows);
    assert!(matches!(NeuronModel::zeros(1 << 27, 1000), Err(Error::TooLarge { .. })));
}

#[test]
fn settings_are_flat_json() {
    let settings: Adaline = serde_json::from_str(r#"{"rate": 0.5, "epochs": "auto"}"#).unwrap();
    assert_eq!(settings, Adaline::new().rate(0.5));
}

#[test]
fn adaline_learns_distant_rows_one_batch_at_a_time() {
    let rows = CORNERS.map(|[a, b]| [1e9 + a, 1e-6 * b]);
    let data = Dataset::new(&rows, AND).unwrap();
    let mut model = Adaline::new().epochs(1).fit(&data).unwrap();
    for row in (0..4).cycle().take(400) {
        let saved =
            serde_json::to_string(&Adaline::new().fit_more(&model, &data.select(&[row])).unwrap());
        model = serde_json::from_str(&saved.unwrap()).unwrap();
    }
    assert_eq!(model.predict(&rows).unwrap(), AND);
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn each_neuron_learns_its_class_by_the_rule(
        data in weighted(prop_oneof![blobs(24..40, 1..100, 2..5), blobs(24..40, 1..100, 5..20)]),
        sparse: bool,
    ) {
        let (rate, rows) = (1e-6, data.features());
        let stored = Features::sparse(rows.rows().map(|row| row.non_zeros()), rows.width())?;
        let given = data.batch().with_features(if sparse { stored } else { rows.clone() })?;
        let model = Adaline::new().rate(rate).shuffle(false).epochs(1).learn(&Examples::new(given)?)?;
        let (batch, found) = (data.batch(), model.neurons());
        for (found, own) in found.iter().zip(usize::from(found.len() == 1)..) {
            let mut neuron = Neuron::new(vec![0.0; batch.width()], 0.0)?;
            for (row, x) in data.features().rows().enumerate() {
                let target = if batch.labels()[row] == own { 1.0 } else { -1.0 };
                neuron.learn(&DeltaRule, rate * batch.weight(row), &x.to_vec(), target)?;
            }
            let gaps = neuron.weights().iter().zip(found.weights()).map(|(a, b)| (a - b).abs());
            prop_assert!(gaps.sum::<f64>() + (neuron.bias() - found.bias()).abs() < 1e-12);
        }
    }

    #[test]
    fn stepping_row_by_row_is_fitting(data in blobs(12..40, 1..6, 2..5), seed: u64) {
        let settings = Pocket::new().epochs(4).seed(seed);
        let mut training = settings.start(&data.examples()?)?;
        while training.step_row()?.is_some() {}
        prop_assert_eq!(training.model()?, settings.learn(&data.examples()?)?);
    }

    #[test]
    fn batches_in_order_are_one_epoch(data in blobs(12..40, 1..6, 2..5), size in 1..9_usize) {
        let settings = Perceptron::new().shuffle(false).epochs(1);
        let zeros = NeuronModel::zeros(data.features().width(), data.classes().len())?;
        let mut model = Classifier::new(zeros, data.classes().to_vec())?;
        for rows in (0..data.features().len()).collect::<Vec<_>>().chunks(size) {
            let part = data.select(rows);
            model = settings.fit_more(&model, &Dataset::new(part.features(), part.labels().copied())?)?;
        }
        prop_assert_eq!(model.neurons(), settings.fit(&data)?.neurons());
    }
}
