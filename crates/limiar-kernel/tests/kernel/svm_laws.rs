//! The laws of the support vector machine.

use std::ops::ControlFlow;

use limiar_kernel::*;
use limiar_laws::proptest::prelude::*;
use limiar_laws::{Suite, config, strategies};
use limiar_synth::{Shape, Synth};

use crate::{any_kernels, definite_kernels};

/// `αᵢyᵢ` for every training row of a two-class model.
fn betas(model: &SvmModel, len: usize) -> Vec<f64> {
    let mut betas = vec![0.0; len];
    model.machines()[0].terms().for_each(|(i, beta)| betas[model.support_rows()[i]] = beta);
    betas
}

/// How far the KKT conditions are broken, by plain sums in `f64`.
fn kkt_gap(model: &SvmModel, data: &Dataset<usize>, c: f64) -> f64 {
    let (machine, betas) = (&model.machines()[0], betas(model, data.features().len()));
    let (mut too_low, mut too_high) = (0.0f64, 0.0f64);
    for (row, (x, &class)) in data.features().rows().zip(data.labels()).enumerate() {
        let term = |(i, beta): (usize, f64)| {
            beta * model.kernel().value(model.support_vectors().row(i), x)
        };
        let margin = [-1.0, 1.0][class] * (machine.terms().map(term).sum::<f64>() + machine.bias());
        if betas[row].abs() < c * data.batch().weight(row) {
            too_low = too_low.max(1.0 - margin);
        }
        if betas[row] != 0.0 {
            too_high = too_high.max(margin - 1.0);
        }
    }
    too_low.max(too_high)
}

#[test]
fn obeys_the_shared_laws() {
    Suite::new(Svm::new()).tolerance(1e-2).sparse_tolerance(1e-2).check();
}

#[test]
fn obeys_the_shared_laws_with_other_kernels() {
    for kernel in [Kernel::linear(), Kernel::polynomial(2).coef0(1.0)] {
        Suite::new(Svm::new().c(0.1).kernel(kernel).tolerance(1e-7)).large_rows(700).check();
    }
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn each_step_stays_feasible_and_never_worsens_the_dual(
        kernel in any_kernels(), data in strategies::inseparable(200..900, 1..5), c in 0.1..10.0,
    ) {
        let mut training = Svm::new().c(c).kernel(kernel).start(&data.examples().unwrap()).unwrap();
        let mut objective = 0.0;
        for _ in 0..25 {
            training.step().unwrap();
            let model = training.model().unwrap();
            let betas = betas(&model, data.features().len());
            for (beta, &class) in betas.iter().zip(data.labels()) {
                prop_assert!((0.0..=c).contains(&(beta * [-1.0, 1.0][class])));
            }
            prop_assert!(betas.iter().sum::<f64>().abs() < 1e-9);
            let next = model.dual_objectives().unwrap()[0];
            prop_assert!(next >= objective * (1.0 - 1e-9), "{} after {}", next, objective);
            objective = next;
        }
        prop_assert!(objective > 0.0);
    }

    #[test]
    fn a_converged_fit_meets_the_kkt_conditions(
        kernel in any_kernels(),
        data in strategies::weighted(strategies::inseparable(4..700, 1..40)),
        c in prop::sample::select(&[0.01, 1.0, 30.0]),
    ) {
        let model = Svm::new().c(c).kernel(kernel).fit(&data).unwrap();
        prop_assert_eq!(model.report().stop, Stop::Converged);
        prop_assert!(kkt_gap(&model, &data, c) <= 2e-3);
    }

    #[test]
    fn a_weight_of_two_is_a_repeated_row(kernel in definite_kernels(), data in strategies::inseparable(4..60, 1..5)) {
        let len = data.features().len();
        let repeated = data.select(&(0..len).chain(0..len / 2).collect::<Vec<_>>());
        let weighted = data.weighted((0..len).map(|row| if row < len / 2 { 2.0 } else { 1.0 })).unwrap();
        let svm = Svm::new().kernel(kernel).tolerance(1e-8);
        let decisions = |data| svm.fit(data).unwrap().decisions(weighted.features()).unwrap();
        prop_assert!((decisions(&repeated) - decisions(&weighted)).amax() < 1e-3);
    }

    #[test]
    fn the_margin_is_at_least_that_of_any_separator(case in strategies::separable(2..300, 1..6)) {
        let model = Svm::new().kernel(Kernel::linear()).c(1e6).fit(&case.data).unwrap();
        let distance = |x: Row| (x.dot(&case.separator.normal) + case.separator.bias).abs();
        let known = case.data.features().rows().map(distance).fold(f64::INFINITY, f64::min);
        prop_assert!(model.margins().unwrap()[0] >= 0.998 * known);
    }
}

#[test]
fn cache_size_changes_nothing() {
    let wide = Synth::new(Shape::Gaussians).rows(2000).features(150).dataset().unwrap();
    let sparse =
        Synth::new(Shape::Text).rows(1500).features(3000).words(20).sparse_dataset().unwrap();
    for data in [wide, sparse] {
        let fit = |megabytes| Svm::new().c(10.0).cache(megabytes).fit(&data).unwrap();
        let uncached = fit(0.0);
        assert!(kkt_gap(&uncached, &data, 10.0) <= 2e-3);
        for megabytes in [0.5, 2.0, 100.0] {
            assert_eq!(fit(megabytes).machines(), uncached.machines());
        }
    }
}

#[test]
fn the_kkt_conditions_hold_where_f32_is_not_enough() {
    let data = Synth::new(Shape::Gaussians).rows(1500).features(2).dataset().unwrap();
    for (c, tolerance) in [(300.0, 1e-3), (1.0, 1e-6), (1.0, 1e-9)] {
        let model = Svm::new().c(c).tolerance(tolerance).fit(&data).unwrap();
        assert_eq!(model.report().stop, Stop::Converged);
        assert!(kkt_gap(&model, &data, c) <= 2.0 * tolerance, "C = {c}");
    }
}

#[test]
fn many_settings_at_once_are_each_solved() {
    let data = Synth::new(Shape::Moons).rows(800).noise(0.3).dataset().unwrap();
    let grid = [(10.0, 1.0), (0.1, 2.0), (-1.0, 1.0), (0.1, 1.0), (100.0, 2.0), (1.0, 1.0)];
    let settings = grid.map(|(c, gamma)| Svm::new().c(c).gamma(gamma));
    for (model, (c, gamma)) in
        Svm::learn_many(&settings, &data.examples().unwrap()).into_iter().zip(grid)
    {
        assert_eq!(model.is_ok(), c > 0.0);
        if let Ok(model) = model {
            assert_eq!(model.kernel().formula(), Some(Formula::Rbf { gamma }));
            assert!(kkt_gap(&model, &data, c) <= 2e-3);
        }
    }
}

#[test]
fn a_watcher_can_cancel() {
    let data =
        Synth::new(Shape::Moons).rows(500).dataset().unwrap().watch(|_| ControlFlow::Break(()));
    assert_eq!(Svm::new().fit(&data).unwrap_err(), Error::Cancelled);
}

/// The second set's one odd row is not in the sample, which then has a single class.
#[test]
fn a_large_fit_that_starts_from_a_sample_meets_the_kkt_conditions() {
    let moons = Synth::new(Shape::Moons).rows(13_000).noise(0.15).dataset().unwrap();
    let one_odd = (0..13_000).map(|row| usize::from(row == 0));
    for data in [moons.clone(), Dataset::new(moons.features(), one_odd).unwrap()] {
        let model = Svm::new().c(10.0).fit(&data).unwrap();
        assert_eq!(model.report().stop, Stop::Converged);
        assert!(betas(&model, 13_000).iter().sum::<f64>().abs() < 1e-9);
        assert!(kkt_gap(&model, &data, 10.0) < 2e-3);
    }
}
