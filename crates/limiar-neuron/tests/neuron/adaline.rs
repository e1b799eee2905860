//! The delta rule.

use limiar_core::nalgebra::{DMatrix, DVector};
use limiar_laws::proptest::prelude::*;
use limiar_laws::strategies::{inseparable, weighted};
use limiar_laws::{Suite, config};
use limiar_neuron::{
    Adaline, Dataset, DeltaRule, Error, Features, Learner, Model, Neuron, NeuronModel, Stop,
};

use crate::{AND, CORNERS, example, gate, parameters};

#[test]
fn adaline_obeys_the_shared_laws() {
    Suite::new(Adaline::new().epochs(3)).large_rows(8_000).check();
}

#[test]
fn too_large_a_rate_is_an_error_that_says_what_to_change() {
    let data = Dataset::new(&[[100.0], [200.0]], ["A", "B"]).unwrap();
    for epochs in [1, 5, 1000] {
        let error = Adaline::new().rate(0.01).epochs(epochs).fit(&data).unwrap_err();
        assert!(matches!(error, Error::Diverged { .. }));
        assert!(error.to_string().contains("diverged") && error.to_string().contains("`rate`"));
    }
}

#[test]
fn large_initial_weights_are_not_divergence() {
    let far = NeuronModel::new(&[Neuron::new([1e6, -1e6], 1e6).unwrap()]).unwrap();
    let data = gate(AND);
    let training = Adaline::new().rate(0.02).start_from(&far, data.batch()).unwrap();
    let found = parameters(&training.finish().unwrap());
    assert!(found.iter().zip([1.0, 1.0, -1.5]).all(|(w, least)| (w - least).abs() < 0.05));
}

#[test]
fn the_default_rate_learns_in_any_units() {
    for (offset, unit) in [(0.0, 1.0), (100.0, 100.0), (1e9, 3.0), (0.0, 1e-7), (-1e12, 1e8)] {
        let rows = CORNERS.map(|[a, b]| [offset + unit * a, b, 7.0]);
        let sparse = Features::sparse(rows.map(|row| row.into_iter().enumerate()), 3).unwrap();
        for data in [Dataset::new(&rows, AND), Dataset::new(sparse, AND)] {
            let model = Adaline::new().fit(&data.unwrap()).unwrap();
            assert_eq!(model.predict(&rows).unwrap(), AND, "{offset} + {unit}x");
            assert_eq!(model.report().stop, Stop::Converged);
        }
    }
}

/// How much more weighted squared error the model has than the least-squares fit.
fn excess_error(model: &NeuronModel, data: &Dataset<usize>) -> f64 {
    let (batch, width) = (data.batch(), data.features().width());
    let total: f64 = batch.class_totals().iter().sum();
    let root = |row| (batch.weight(row) / total).sqrt();
    let input = |i, j| root(i) * if j < width { data.features().row(i).get(j) } else { 1.0 };
    let inputs = DMatrix::from_fn(batch.len(), width + 1, input);
    let targets = DVector::from_fn(batch.len(), |i, _| root(i) * [-1.0, 1.0][batch.labels()[i]]);
    let least = inputs.clone().svd(true, true).solve(&targets, 1e-12).unwrap();
    let error = |weights: DVector<f64>| (&inputs * weights - &targets).norm_squared();
    error(parameters(model).into()) - error(least)
}

proptest! {
    #![proptest_config(config(32))]

    #[test]
    fn one_step_scales_the_residual((x, mut neuron, target) in example(), rate in 0.001..1.0) {
        let before = target - neuron.net(&x)?;
        neuron.learn(&DeltaRule, rate, &x, target)?;
        let factor = 1.0 - rate * (1.0 + x.iter().map(|x| x * x).sum::<f64>());
        prop_assert!((target - neuron.net(&x)? - factor * before).abs() < 1e-9);
    }

    #[test]
    fn a_small_rate_approaches_least_squares(data in weighted(inseparable(20..40, 1..4)), seed: u64) {
        let model = Adaline::new().rate(1e-4).epochs(2_000).seed(seed).fit(&data)?;
        prop_assert!(excess_error(&model, &data) < 1e-4);
    }

    #[test]
    fn so_does_the_default_rate(data in weighted(inseparable(20..200, 1..6)), seed: u64) {
        let model = Adaline::new().seed(seed).fit(&data)?;
        prop_assert!(excess_error(&model, &data) < 5e-3, "{}", excess_error(&model, &data));
    }

    #[test]
    fn the_default_rate_never_diverges(
        cells in prop::collection::vec((-1.0..1.0, -30..30), 12..90),
        weights in prop::collection::vec(-6..6, 30),
    ) {
        let values = cells.iter().take(cells.len() / 3 * 3).map(|&(x, power)| x * 10_f64.powi(power));
        let rows = Features::dense(values.collect::<Vec<f64>>(), 3)?;
        let len = rows.len();
        let weights = weights.iter().take(len).map(|&power| 10_f64.powi(power));
        let data = Dataset::new(rows, (0..len).map(|row| row % 2))?.weighted(weights)?;
        prop_assert!(Adaline::new().fit(&data)?.report().stop.converged());
    }
}
