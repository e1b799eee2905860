//! The laws of the linear SVM, and inputs that break other solvers.

use limiar_kernel::*;
use limiar_laws::proptest::prelude::*;
use limiar_laws::{Suite, config, strategies};
use limiar_synth::{Shape, Synth};

const LOSSES: [MarginLoss; 2] = [MarginLoss::SquaredHinge, MarginLoss::Hinge];

type Data = Dataset<'static, usize>;

fn losses() -> impl Strategy<Value = MarginLoss> {
    prop::sample::select(&LOSSES)
}

fn text(rows: usize, features: usize) -> Synth {
    Synth::new(Shape::Text).rows(rows).features(features).words(12)
}

/// Two weighted classes in each shape that takes its own path: narrow, wide enough for descent
/// and a factor, too wide for a factor, and sparse.
fn two_classes() -> impl Strategy<Value = Data> {
    let blobs = |rows, features| {
        Synth::new(Shape::Blobs).classes(2).rows(rows).features(features).noise(6.0)
    };
    let shapes = [blobs(40, 3), blobs(200, 130), blobs(30, 140), text(120, 60), text(100, 400)];
    let seeded = (prop::sample::select(shapes.to_vec()), any::<u64>());
    strategies::weighted(seeded.prop_map(|(synth, seed)| synth.seed(seed).split(1).unwrap().0))
}

/// Each row's `y`, `Cᵢ` and shortfall under a two-class model, by plain sums.
fn terms(model: &LinearSvmModel, data: &Data, c: f64) -> Vec<(f64, f64, f64)> {
    let rows = data.features().rows().zip(data.labels()).enumerate();
    let term = |(row, (x, &class)): (usize, (Row, &usize))| {
        let value =
            x.non_zeros().map(|(j, x)| model.weights()[j] * x).sum::<f64>() + model.biases()[0];
        let sign = [-1.0, 1.0][class];
        (sign, c * data.batch().weight(row), 1.0 - sign * value)
    };
    rows.map(term).collect()
}

fn objective(model: &LinearSvmModel, data: &Data, c: f64, loss: MarginLoss) -> f64 {
    let power = if loss == MarginLoss::Hinge { 1 } else { 2 };
    let losses =
        terms(model, data, c).into_iter().map(|(_, cost, r)| cost * r.max(0.0).powi(power));
    model.weights().norm_squared() / 2.0 + losses.sum::<f64>()
}

/// The same labels and weights on other rows.
fn with_rows(data: &Data, rows: Features<'static>) -> Data {
    let weights = (0..rows.len()).map(|row| data.batch().weight(row));
    Dataset::new(rows, data.labels().copied()).unwrap().weighted(weights).unwrap()
}

#[test]
fn obeys_the_shared_laws() {
    for loss in LOSSES {
        Suite::new(LinearSvm::new().loss(loss).tolerance(1e-8)).check();
    }
}

proptest! {
    #![proptest_config(config(16))]

    /// Within `ε` of the minimum, `‖gradient‖² ≤ 2Lε`, where `L` bounds the second derivative.
    #[test]
    fn the_gradient_of_the_squared_hinge_vanishes(data in two_classes(), power in -3..3) {
        let (c, tolerance) = (10f64.powi(power), 1e-11);
        let model = LinearSvm::new().c(c).tolerance(tolerance).fit(&data)?;
        prop_assert_eq!(model.report().stop, Stop::Converged);
        let (mut by_weights, mut by_bias, mut bend) = (model.weights().transpose(), 0.0, 1.0);
        for (x, (sign, cost, r)) in data.features().rows().zip(terms(&model, &data, c)) {
            let slope = -2.0 * cost * r.max(0.0) * sign;
            x.add_to(slope, by_weights.as_mut_slice());
            by_bias += slope;
            bend += 2.0 * cost * (x.squared_norm() + 1.0);
        }
        let excess = tolerance * objective(&model, &data, c, MarginLoss::SquaredHinge);
        prop_assert!(by_weights.norm_squared() + by_bias * by_bias <= 2.0 * bend * excess);
    }

    #[test]
    fn the_hinge_reaches_the_minimum_of_the_kernel_svm(data in two_classes(), power in -3..1) {
        let c = 10f64.powi(power);
        let model = LinearSvm::new().c(c).loss(MarginLoss::Hinge).fit(&data)?;
        let dual = Svm::new().c(c).kernel(Kernel::linear()).tolerance(1e-7).fit(&data)?;
        let ratio = objective(&model, &data, c, MarginLoss::Hinge) / dual.dual_objectives()?[0];
        prop_assert_eq!(model.report().stop, Stop::Converged);
        prop_assert!((1.0 - 1e-9..1.001 + 1e-5).contains(&ratio), "{ratio}");
    }

    #[test]
    fn moving_all_the_data_changes_no_answer(data in two_classes(), loss in losses(), by in -1e6..1e6) {
        let (width, mut values) = (data.features().width(), data.features().to_dense::<f64>().to_vec());
        values.iter_mut().enumerate().for_each(|(at, x)| *x += by * (at % width % 3) as f64);
        let moved = with_rows(&data, Features::dense(values, width)?);
        let svm = LinearSvm::new().loss(loss).tolerance(1e-9);
        let [here, there] = [&data, &moved].map(|data| svm.fit(data).unwrap().decisions(data.features()).unwrap());
        prop_assert!((here - there).amax() < 1e-2);
    }

    #[test]
    fn a_weight_of_two_is_a_repeated_row(data in two_classes(), loss in losses()) {
        let len = data.features().len();
        let repeated = data.select(&(0..len).chain(0..len / 2).collect::<Vec<_>>());
        let doubled = data.weighted((0..len).map(|row| if row < len / 2 { 2.0 } else { 1.0 }))?;
        let svm = LinearSvm::new().loss(loss).tolerance(1e-9);
        let (first, second) = (svm.fit(&repeated)?, svm.fit(&doubled)?);
        prop_assert!((first.weights() - second.weights()).norm() < 1e-3 * (1.0 + first.weights().norm()));
    }

    #[test]
    fn a_high_price_gives_the_widest_margin(case in strategies::separable(4..60, 1..6), loss in losses()) {
        let model = LinearSvm::new().c(1e8).loss(loss).fit(&case.data)?;
        prop_assert!(terms(&model, &case.data, 1.0).iter().all(|&(_, _, r)| r < 0.01));
        prop_assert!(1.0 / model.weights().norm() >= 0.99 * case.margin);
    }

    #[test]
    fn a_step_on_narrow_rows_never_raises_the_squared_hinge(data in strategies::inseparable(4..60, 1..6)) {
        let examples = data.examples()?;
        let (mut training, mut before) = (LinearSvm::new().start(&examples)?, f64::INFINITY);
        while training.step().unwrap().is_none() {
            let now = objective(&training.model()?, &data, 1.0, MarginLoss::SquaredHinge);
            prop_assert!(now <= before * (1.0 + 1e-12));
            before = now;
        }
        prop_assert_eq!(training.model()?, LinearSvm::new().learn(&examples)?);
    }
}

#[test]
fn each_class_is_set_against_the_rest() {
    let data = Synth::new(Shape::Blobs).rows(90).classes(4).dataset().unwrap();
    let all = LinearSvm::new().fit(&data).unwrap();
    for class in 0..4 {
        let one =
            Dataset::new(data.features(), data.labels().map(|&label| label == class)).unwrap();
        assert_eq!(LinearSvm::new().fit(&one).unwrap().weights().row(0), all.weights().row(class));
    }
}

#[test]
fn the_boundary_lies_half_way_however_far_out() {
    for (loss, start) in LOSSES.into_iter().flat_map(|loss| [(loss, 1e3), (loss, 1e12)]) {
        let rows = [0.0, 1.0, 3.0, 4.0].map(|x| [start + x]);
        let model = LinearSvm::new()
            .loss(loss)
            .fit(&Dataset::new(&rows, ['A', 'A', 'B', 'B']).unwrap())
            .unwrap();
        assert_eq!(model.predict(&[[start + 1.999], [start + 2.001]]).unwrap(), ['A', 'B']);
    }
}

#[test]
fn a_distant_column_in_sparse_rows_changes_nothing() {
    let data = text(100, 400).sparse_dataset().unwrap();
    let decisions = |loss, start: f64| {
        let rows = data.features().rows().zip((0..7).cycle());
        let rows = rows.map(|(x, step)| x.non_zeros().chain([(400, start + f64::from(step))]));
        let data = with_rows(&data, Features::sparse(rows, 401).unwrap());
        LinearSvm::new()
            .loss(loss)
            .tolerance(1e-9)
            .fit(&data)
            .unwrap()
            .decisions(data.features())
            .unwrap()
    };
    for loss in LOSSES {
        assert!((decisions(loss, 0.0) - decisions(loss, 1e10)).amax() < 1e-3);
    }
}

#[test]
fn columns_in_wildly_different_units_converge() {
    for (loss, width) in LOSSES.into_iter().flat_map(|loss| [(loss, 6), (loss, 132)]) {
        let data = Synth::new(Shape::Gaussians).rows(500).features(width).dataset().unwrap();
        let mut values = data.features().to_dense::<f64>().to_vec();
        values.iter_mut().enumerate().for_each(|(at, x)| *x *= 10f64.powi((at % 6) as i32));
        let unscaled = with_rows(&data, Features::dense(values, width).unwrap());
        let [plain, model] =
            [&data, &unscaled].map(|data| LinearSvm::new().loss(loss).fit(data).unwrap());
        assert_eq!(model.report().stop, Stop::Converged, "{loss:?} on {width} features");
        // Larger units only make the same boundary cheaper.
        assert!(objective(&model, &unscaled, 1.0, loss) < objective(&plain, &data, 1.0, loss));
    }
}

#[test]
fn equal_rows_with_opposite_labels_end_at_once() {
    for (loss, width) in LOSSES.into_iter().flat_map(|loss| [(loss, 2), (loss, 200)]) {
        let data = Dataset::new(&vec![vec![7.0; width]; 3], ['A', 'B', 'B']).unwrap();
        let model = LinearSvm::new().c(1e6).loss(loss).fit(&data).unwrap();
        assert!(
            model.report().stop.converged() && model.report().steps < 20,
            "{:?}",
            model.report()
        );
        assert_eq!(model.predict(data.features()).unwrap(), ['B'; 3]);
    }
}

#[test]
fn wide_rows_give_the_same_bits_at_any_thread_count() {
    let data = text(3000, 5000).words(300).noise(0.97).sparse_dataset().unwrap();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| LinearSvm::new().c(0.001).fit(&data).unwrap())
    });
    assert_eq!(one, three);
}

#[test]
fn what_would_overflow_is_refused() {
    let data = Dataset::new(&[[1.0], [2.0], [-1e200]], [0, 1, 1]).unwrap();
    assert_eq!(LinearSvm::new().fit(&data).unwrap_err(), Error::Overflow { row: 2 });
    let data = data.weighted([1.0, 1.0, 0.0]).unwrap();
    assert!(LinearSvm::new().fit(&data).is_ok());
    for svm in [LinearSvm::new().c(1e300), LinearSvm::new().c(0.0), LinearSvm::new().tolerance(0.0)]
    {
        assert!(matches!(svm.fit(&data), Err(Error::Parameter { .. })));
    }
}
