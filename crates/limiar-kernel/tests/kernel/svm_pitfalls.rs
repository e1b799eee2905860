//! Inputs that support vector machines are known to get wrong.

use limiar_core::SparseRows;
use limiar_kernel::*;
use limiar_synth::{Shape, Synth};

#[test]
fn a_large_offset_changes_no_answer() {
    let data = Dataset::new(&[[1e9], [1e9 + 3.0]], ['A', 'B']).unwrap();
    for kernel in [Kernel::rbf(), Kernel::linear()] {
        let model = Svm::new().kernel(kernel).fit(&data).unwrap();
        assert_eq!(model.predict(&[[1e9 + 2.0], [1e9 + 1.0]]).unwrap(), ['B', 'A']);
    }
}

#[test]
fn offsets_that_centring_cannot_remove_change_no_answer() {
    let (rows, queries) =
        ([1e9, 1e9 + 3.0, -1e9, -1e9 + 3.0], [1e9 + 2.0, 1e9 + 1.0, -1e9 + 2.0, -1e9 + 1.0]);
    // Narrow, wide and sparse rows each take their own route to a distance.
    for (width, is_sparse) in [(1, false), (64, false), (64, true)] {
        let widen = |column: [f64; 4]| {
            let sparse = Features::sparse(column.map(|x| [(0, x)]), width).unwrap();
            let dense = column
                .iter()
                .flat_map(|&x| (0..width).map(move |at| if at == 0 { x } else { 1.0 }));
            if is_sparse {
                sparse
            } else {
                Features::dense(dense.collect::<Vec<_>>(), width).unwrap()
            }
        };
        let data = Dataset::new(widen(rows), ['A', 'B', 'A', 'B']).unwrap();
        let model = Svm::new().gamma(1.0).fit(&data).unwrap();
        assert_eq!(model.predict(widen(queries)).unwrap(), ['B', 'A', 'B', 'A']);
    }
}

#[test]
fn the_default_gamma_survives_offsets_and_units() {
    let data = Synth::new(Shape::Moons).rows(200).dataset().unwrap();
    let expected = Svm::new().fit(&data).unwrap().predict(data.features()).unwrap();
    for (scale, offset) in [(1.0, 1000.0), (1e-30, 0.0), (1e30, 0.0)] {
        let moved = data.features().rows().map(|x| [x.get(0) * scale, x.get(1) * scale + offset]);
        let moved: Vec<_> = moved.collect();
        let model = Svm::new().fit(&Dataset::new(&moved, data.labels().copied()).unwrap()).unwrap();
        assert_eq!(model.predict(&moved).unwrap(), expected);
    }
}

#[test]
fn a_three_way_tie_goes_to_the_largest_summed_decision() {
    // With no support vectors the biases decide: 1 beats 0, 2 beats 1, and 0 beats 2 by the most.
    let tied = |biases: [f64; 3], labels: Vec<char>| {
        let machines = biases.map(|bias| Machine::new([], bias)).into();
        let none = Features::dense(Vec::<f64>::new(), 1).unwrap();
        let model = KernelModel::from_parts(Kernel::linear(), none, vec![], machines).unwrap();
        Classifier::new(model, labels).unwrap().predict(&[[0.0]]).unwrap()
    };
    assert_eq!(tied([0.1, -0.9, 0.2], vec!['A', 'B', 'C']), ['A']);
    // The same machines once A is called Z, and so comes last.
    assert_eq!(tied([0.2, -0.1, 0.9], vec!['B', 'C', 'Z']), ['Z']);
}

#[test]
fn hard_little_problems_end_at_once() {
    let rows = [[1.0, 99999.0], [2.0, 99999.0]];
    let model = Svm::new()
        .kernel(Kernel::polynomial(2))
        .fit(&Dataset::new(&rows, ['A', 'B']).unwrap())
        .unwrap();
    assert!(model.report().steps < 10);
    assert_eq!(model.predict(&rows).unwrap(), ['A', 'B']);

    for kernel in [Kernel::rbf(), Kernel::linear(), Kernel::polynomial(2), Kernel::sigmoid()] {
        let opposite = Dataset::new(&[[1.0, 99999.0]; 2], ['A', 'B']).unwrap();
        let model = Svm::new().c(1e6).kernel(kernel).fit(&opposite).unwrap();
        assert!(model.report().steps < 10);
        assert_eq!(model.machines()[0].alphas(), [1e6, 1e6]);
    }
}

#[test]
fn rows_with_no_spread_are_learned() {
    let rows = [[0.0, 0.0, 5.0], [1.0, 1.0, 5.0], [2.0, 2.0, 5.0], [9.0, 9.0, 5.0]];
    let model = Svm::new().fit(&Dataset::new(&rows, ['A', 'A', 'A', 'B']).unwrap()).unwrap();
    assert_eq!(model.predict(&rows).unwrap(), ['A', 'A', 'A', 'B']);
}

#[test]
fn an_unseen_sparse_feature_counts_in_the_distance() {
    for width in [3, 300] {
        let rows =
            |width| Features::sparse([vec![(0, 1.0), (2, 2.0)], vec![(1, 1.0)]], width).unwrap();
        let fit = |width| {
            Svm::new().gamma(0.5).fit(&Dataset::new(rows(width), [1, -1]).unwrap()).unwrap()
        };
        let query = |of_width| {
            let mut query = SparseRows::new(of_width);
            query.push_unbounded([(1, 1.0), (width + 5, 1.0)]).unwrap();
            query
        };
        let narrow = fit(width).decisions(query(width)).unwrap()[0];
        let wide = fit(width + 6).decisions(query(width + 6)).unwrap()[0];
        assert!((narrow - wide).abs() < 1e-5 && (narrow + 0.576).abs() < 1e-3, "{narrow} {wide}");
    }
}

#[test]
fn overflow_is_an_error_that_names_its_cause() {
    let data = Dataset::new(&[[1.0], [2.0]], ['A', 'B']).unwrap();
    let model = Svm::new().kernel(Kernel::polynomial(3)).fit(&data).unwrap();
    assert_eq!(model.predict(&[[1e30]]).unwrap(), ['B']);
    assert_eq!(model.predict(&[[1.0], [1e200]]).unwrap_err(), Error::Overflow { row: 1 });

    let huge = Dataset::new(&[[1e100], [2e100]], ['A', 'B']).unwrap();
    let error = Svm::new().kernel(Kernel::polynomial(3).gamma(1.0)).fit(&huge).unwrap_err();
    assert!(error.to_string().contains("scale the features"));
}

#[test]
fn bad_settings_are_named() {
    let data = Dataset::new(&[[1.0], [2.0]], ['A', 'B']).unwrap();
    for (svm, culprit) in [
        (Svm::new().c(0.0), "c"),
        (Svm::new().gamma(f64::NAN), "gamma"),
        (Svm::new().tolerance(0.0), "tolerance"),
        (Svm::new().cache(-1.0), "cache"),
        (Svm::new().kernel(Kernel::polynomial(0)), "degree"),
    ] {
        assert!(matches!(svm.fit(&data), Err(Error::Parameter { name, .. }) if name == culprit));
    }
}

#[test]
fn support_vectors_with_no_features_are_refused() {
    for kernel in [Kernel::rbf().gamma(1.0), Kernel::linear()] {
        let support = Features::sparse([[], []], 0).unwrap();
        let machines = vec![Machine::new([(0, -1.0), (1, 1.0)], 0.0)];
        let model = SvmModel::from_parts(kernel, support, vec![0, 1], machines);
        assert_eq!(model.unwrap_err(), Error::NoFeatures);
    }
}

#[test]
fn a_distant_column_in_sparse_rows_changes_no_linear_decision() {
    let near = Synth::new(Shape::Blobs).rows(90).features(3).noise(0.5).dataset().unwrap();
    let decisions = |offset: f64| {
        let rows = near.features().rows().map(|row| {
            row.non_zeros()
                .map(move |(column, x)| (column, if column == 1 { x + offset } else { x }))
        });
        let rows = Features::sparse(rows, 300).unwrap();
        let data = Dataset::new(&rows, near.labels()).unwrap();
        let data = data.weighted((0..90).map(|row| f64::from(row > 0))).unwrap();
        let model = Svm::new().kernel(Kernel::linear()).tolerance(1e-6).fit(&data).unwrap();
        assert_eq!(model.report().stop, Stop::Converged);
        model.decisions(&rows).unwrap()
    };
    assert!((decisions(1e9) - decisions(0.0)).amax() < 1e-3);
}
