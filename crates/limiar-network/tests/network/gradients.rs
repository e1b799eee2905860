//! Single steps, against finite differences and against the formulas.

use limiar_core::random::generator;
use limiar_laws::config;
use limiar_laws::proptest::prelude::*;
use limiar_laws::proptest::sample::select;
use limiar_network::Activation::{Linear, Relu, SemiLinear, Sigmoid, Tanh};
use limiar_network::{Features, Loss, Mlp, Network, Optimizer, Targets};
use rand::RngExt;

use crate::{Wiring, largest_gap, parameters};

fn numbers(count: usize, seed: u64) -> Vec<f64> {
    let mut generator = generator(seed);
    (0..count).map(|_| generator.random_range(-1.0..1.0)).collect()
}

/// Mostly small, but sometimes more than one block.
fn size() -> impl Strategy<Value = usize> {
    prop_oneof![4 => 2..6_usize, 1 => 31..36_usize]
}

fn wiring() -> impl Strategy<Value = Wiring> {
    let activation = select(vec![Linear, Sigmoid, Tanh, Relu, SemiLinear]);
    let layers = prop::collection::vec((size(), activation, 0.3..2.5), 1..4);
    (size(), layers).prop_map(|(inputs, layers)| Wiring(inputs, layers))
}

/// The network after `settings` has run from it.
fn trained(settings: Mlp, network: Network, targets: &Targets) -> Network {
    settings.start_from(&network.into(), targets).unwrap().finish().unwrap().network().clone()
}

proptest! {
    #![proptest_config(config(96))]

    /// Corners are too rare to be hit, so the law covers ReLU and the ramp too.
    #[test]
    fn gradients_match_finite_differences(
        mut wiring in wiring(),
        (loss, softmax) in select(vec![
            (Loss::SquaredError, false), (Loss::CrossEntropy, false), (Loss::CrossEntropy, true),
        ]),
        rows in size(),
        l2 in select(vec![0.0, 0.1]),
        seed in 0..1_000_000_u64,
    ) {
        let last = wiring.1.last_mut().unwrap();
        if loss == Loss::CrossEntropy {
            last.1 = if softmax { Linear } else { Sigmoid };
        }
        let units = last.0;
        let inputs = Features::dense(numbers(rows * wiring.0, seed), wiring.0)?;
        let row_weights: Vec<f64> = numbers(rows, seed + 1).iter().map(|w| w + 1.5).collect();
        let mut wanted = numbers(rows * units, seed + 2);
        for row in wanted.chunks_mut(units) {
            let sum: f64 = row.iter().map(|t| t.abs()).sum();
            row.iter_mut().for_each(|t| *t = t.abs() / sum);
        }
        let build = |parameters: &[f64]| {
            let network = wiring.network(parameters);
            if softmax { network.with_softmax().unwrap() } else { network }
        };
        let error = |parameters: &[f64]| {
            let network = build(parameters);
            let outputs = network.outputs(&inputs).unwrap().transpose();
            let term = |(at, (&t, &o)): (usize, (&f64, &f64))| row_weights[at / units] * match loss {
                Loss::SquaredError => 0.5 * (t - o).powi(2),
                Loss::CrossEntropy if softmax => -t * o.ln(),
                Loss::CrossEntropy => -t * o.ln() - (1.0 - t) * (1.0 - o).ln(),
            };
            let total: f64 = wanted.iter().zip(outputs.iter()).enumerate().map(term).sum();
            let squares: f64 = network.layers().iter().map(|layer| layer.weights().norm_squared()).sum();
            (total / row_weights.iter().sum::<f64>(), 0.5 * l2 * squares)
        };

        const RATE: f64 = 1e-4;
        const H: f64 = 1e-7;
        let count = wiring.parameter_count();
        let before: Vec<f64> = numbers(count, seed + 3).iter().map(|w| 0.4 * w).collect();
        let targets = Targets::new(&inputs, Features::dense(&wanted[..], units)?)?.weighted(row_weights.clone())?;
        let one_step = Mlp::textbook().loss(loss).rate(RATE).l2(l2).batch(rows).epochs(1);
        let model = one_step.start_from(&build(&before).into(), &targets)?.finish()?;
        prop_assert!((model.history()[0] - error(&before).0).abs() < 1e-9);
        let after = parameters(model.network());
        for at in (0..count).rev().step_by(count.div_ceil(24)) {
            let nudged = |by: f64| {
                let mut parameters = before.clone();
                parameters[at] += by;
                let (loss, penalty) = error(&parameters);
                loss + penalty
            };
            let slope = (nudged(H) - nudged(-H)) / (2.0 * H);
            let gradient = (before[at] - after[at]) / RATE;
            prop_assert!((gradient - slope).abs() < 1e-5 * (1.0 + slope.abs()), "{gradient} against {slope}");
        }
    }

    #[test]
    fn a_textbook_step_is_the_formulas_worked_by_hand(
        w in prop::array::uniform9(-2.0..2.0_f64),
        x in prop::array::uniform2(-2.0..2.0_f64),
        t in 0.0..1.0_f64,
        z in 0.3..3.0_f64,
        rate in 0.05..1.0_f64,
    ) {
        let sigmoid = |net: f64| 1.0 / (1.0 + (-z * net).exp());
        let a = sigmoid(w[0] * x[0] + w[1] * x[1] + w[2]);
        let b = sigmoid(w[3] * x[0] + w[4] * x[1] + w[5]);
        let o = sigmoid(w[6] * a + w[7] * b + w[8]);
        let delta_o = z * o * (1.0 - o) * (t - o);
        let delta_a = z * a * (1.0 - a) * delta_o * w[6];
        let delta_b = z * b * (1.0 - b) * delta_o * w[7];
        let deltas = [[delta_a; 3], [delta_b; 3], [delta_o; 3]].concat();
        let senders = [x[0], x[1], 1.0, x[0], x[1], 1.0, a, b, 1.0];
        let expected: Vec<f64> = (0..9).map(|i| w[i] + rate * deltas[i] * senders[i]).collect();

        let network = Wiring(2, vec![(2, Sigmoid, z), (1, Sigmoid, z)]).network(&w);
        let (inputs, outputs) = ([x], [[t]]);
        let stepped = trained(Mlp::textbook().rate(rate).epochs(1), network, &Targets::new(&inputs, &outputs)?);
        prop_assert!(largest_gap(&parameters(&stepped), &expected) < 1e-12);
    }

    #[test]
    fn momentum_and_adam_follow_their_formulas(
        start in prop::array::uniform2(-2.0..2.0_f64),
        x in 0.1..2.0_f64,
        alpha in 0.0..0.95_f64,
        optimizer in select(vec![Optimizer::Momentum, Optimizer::Adam]),
    ) {
        let (rate, t) = (0.05, 0.7);
        let (mut w, mut v, mut s) = (start, [0.0; 2], [0.0; 2]);
        for step in 1..=5 {
            let delta = t - (w[0] * x + w[1]);
            for (i, g) in [delta * x, delta].into_iter().enumerate() {
                if optimizer == Optimizer::Adam {
                    v[i] = alpha * v[i] + (1.0 - alpha) * g;
                    s[i] = 0.999 * s[i] + 0.001 * g * g;
                    let (v, s) = (v[i] / (1.0 - alpha.powi(step)), s[i] / (1.0 - 0.999_f64.powi(step)));
                    w[i] += rate * v / (s.sqrt() + 1e-8);
                } else {
                    v[i] = alpha * v[i] + g;
                    w[i] += rate * v[i];
                }
            }
        }
        let settings = Mlp::textbook().optimizer(optimizer).momentum(alpha).rate(rate).epochs(5);
        let (inputs, outputs) = ([[x]], [[t]]);
        let network = Wiring(1, vec![(1, Linear, 1.0)]).network(&start);
        let stepped = trained(settings, network, &Targets::new(&inputs, &outputs)?);
        prop_assert!(largest_gap(&parameters(&stepped), &w) < 1e-9);
    }
}
