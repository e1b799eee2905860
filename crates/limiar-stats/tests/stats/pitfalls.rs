//! Inputs that break other libraries.

use limiar_core::predict;
use limiar_stats::*;
use limiar_synth::{Shape, Synth};

use crate::*;

#[track_caller]
fn assert_learned(data: &Data) {
    for (at, model) in gaussian_models(data).iter().enumerate() {
        assert_eq!(
            predict::classes(&**model, data.features()).unwrap(),
            data.batch().labels(),
            "model {at}"
        );
        assert!(posteriors(model, data.features()).iter().all(|p| p.is_finite()));
    }
}

#[track_caller]
fn assert_all_answer(models: &[Fitted], query: &[f64], class: usize) {
    let dense = Features::dense(query, query.len()).unwrap();
    let sparse = Features::sparse([query.iter().copied().enumerate()], query.len()).unwrap();
    for (at, model) in models.iter().enumerate() {
        assert_eq!(predict::classes(&**model, &dense).unwrap(), [class], "model {at}");
        assert_eq!(predict::classes(&**model, &sparse).unwrap(), [class], "model {at}, sparse");
    }
}

#[test]
fn large_offsets() {
    assert_all_answer(&gaussian_models(&dataset(&[[1e9], [1e9 + 3.0]], &[0, 1])), &[1e9 + 2.0], 1);
    let data = dataset(
        &[[1e9 + 1.0], [1e9 + 2.0], [1e9 + 3.0], [1e9 + 7.0], [1e9 + 9.0]],
        &[0, 0, 0, 1, 1],
    );
    assert_close(&GaussianNb::new().fit(&data).unwrap().variances(0), &[2.0 / 3.0], 1e-15);
    assert_close(&Qda::new().fit(&data).unwrap().variances(0), &[2.0 / 3.0], 1e-15);
}

#[test]
fn units() {
    let (values, labels) = ([0.0, 1.0, 2.0, 10.0, 11.0], [0, 0, 0, 1, 1]);
    for unit in [1.0, 1e-7] {
        assert_all_answer(
            &moment_models(&dataset(&values.map(|x| [x * unit]), &labels)),
            &[10.5 * unit],
            1,
        );
        let rows = [1e8, -1e8].map(|noise| values.map(|x| [x * unit, noise])).concat();
        let models = moment_models(&dataset(&rows, &labels.repeat(2)));
        for noise in [0.0, 1e8, -1e8] {
            assert_all_answer(&models, &[10.5 * unit, noise], 1);
        }
    }
}

#[test]
fn no_spread() {
    let lone = dataset(&[[0.0], [1.0], [2.0], [9.0]], &[0, 0, 0, 1]);
    assert_learned(&lone);
    assert_learned(&changed(&lone, |row| row.repeat(2)));
    assert_learned(&dataset(&[[0.0], [0.0], [0.0], [1.0], [10.0]], &[0, 0, 0, 1, 2]));
    let two_points = [[0.0, 0.0], [1.0, 1.0], [5.0, 5.0], [6.0, 7.0]].repeat(5);
    assert_learned(&dataset(&two_points, &[0, 0, 1, 1].repeat(5)));
    for features in [20, 300] {
        assert_learned(
            &Synth::new(Shape::Blobs).rows(12).features(features).classes(3).dataset().unwrap(),
        );
    }
    for kind in KINDS {
        let rows = [[0.0, 0.0], [1.0, 1.0]].repeat(3);
        let model = GaussianMixture::new().components(3).covariance(kind).fit(&rows).unwrap();
        let clusters = model.clusters(&rows).unwrap();
        assert!(clusters[0] != clusters[1] && clusters == clusters[..2].repeat(3));
        assert!(model.log_likelihood().is_finite());
    }
}

#[test]
fn with_nothing_to_go_on_the_priors_decide() {
    for width in [1, 100] {
        let data = changed(&dataset(&[[4.0]; 4], &[0, 1, 1, 1]), |row| row.repeat(width));
        for model in gaussian_models(&data) {
            assert_close(&posteriors(&model, &data.features().slice(0..1)), &[0.25, 0.75], 1e-12);
        }
        assert!(Lda::new().fit(&data).unwrap().projection(1).is_err());
    }
}

/// One class never shows a rare feature in training. That must not outweigh a clear measurement.
#[test]
fn a_rare_feature_does_not_overrule_the_rest() {
    let row = |at: usize| [(at % 2 * 20 + at % 7) as f64, f64::from(at % 20 == 1)];
    let data =
        dataset(&Vec::from_iter((0..100).map(row)), &Vec::from_iter((0..100).map(|at| at % 2)));
    let data = changed(&data, |row| [vec![row[0]; 12], vec![row[1]]].concat());
    assert_all_answer(&[fit(GaussianNb::new(), &data)], &[vec![3.0; 12], vec![1.0]].concat(), 0);
}

#[test]
fn overflow() {
    let data =
        Synth::new(Shape::Blobs).rows(600).features(100).classes(2).noise(1.0).dataset().unwrap();
    let data = changed(&data, |row| row.iter().map(|x| x * 1e-4).collect());
    let far = Features::dense(vec![0.1; 100], 100).unwrap();
    for model in moment_models(&data).iter().chain(&[fit(Mixture::new().components(2), &data)]) {
        assert_close(&[posteriors(model, &far).iter().sum()], &[1.0], 1e-12);
    }
    let model = Qda::new().fit(&data).unwrap();
    assert_eq!(model.predict(&[[0.0; 100], [1e200; 100]]), Err(Error::Overflow { row: 1 }));

    for (size, problem) in [(1e200, "so large"), (1e-200, "so small")] {
        let data = dataset(&[[0.0, size], [1.0, 3.0 * size]], &[0, 1]);
        let message = Lda::new().fit(&data).unwrap_err().to_string();
        assert!(message.contains("column 1") && message.contains(problem), "{message}");
    }
}

#[test]
fn bad_settings_and_values_are_errors() {
    let data = dataset(&[[0.0, 1.0], [2.0, -1.0]], &[0, 1]);
    let refuses = |outcome: Option<Error>, key| matches!(outcome, Some(Error::Parameter { name, .. }) if name == key);
    assert!(refuses(Lda::new().shrinkage(1.5).fit(&data).err(), "shrinkage"));
    assert!(refuses(GaussianNb::new().smoothing(f64::NAN).fit(&data).err(), "smoothing"));
    assert!(refuses(BernoulliNb::new().smoothing(0.0).fit(&data).err(), "smoothing"));
    assert!(refuses(BernoulliNb::new().threshold(-1.0).fit(&data).err(), "threshold"));
    for priors in [vec![0.0, 0.0], vec![-1.0, 2.0], vec![1.0; 3]] {
        assert!(refuses(Qda::new().priors(priors).fit(&data).err(), "priors"));
    }
    let negative =
        |outcome: Option<Error>| matches!(outcome, Some(Error::Value { row: 1, column: 1, .. }));
    assert!(negative(MultinomialNb::new().fit(&data).err()));
    assert!(negative(
        MultinomialNb::new().fit(&counts(&data)).unwrap().predict(data.features()).err()
    ));
}

#[test]
fn a_prior_of_zero_rules_a_class_out_even_once_saved() {
    let data = dataset(&[[0.0], [1.0], [8.0], [9.0]], &[0, 0, 1, 1]);
    let saved = serde_json::to_string(&Lda::new().priors([1.0, 0.0]).fit(&data).unwrap()).unwrap();
    let model: Classifier<LdaModel, usize> = serde_json::from_str(&saved).unwrap();
    assert_eq!(model.probabilities(&[[9.0]]).unwrap().as_slice(), [1.0, 0.0]);
}

#[test]
fn covariances_too_large_for_memory_are_refused() {
    let rows = Features::sparse((0..30_000).map(|row| [(row, 1.0)]), 50_000).unwrap();
    let data = Dataset::new(rows, (0..30_000).map(|row| row % 2)).unwrap();
    assert!(matches!(Lda::new().fit(&data), Err(Error::TooLarge { .. })));
    assert!(matches!(Qda::new().fit(&data), Err(Error::TooLarge { .. })));
    assert!(matches!(Mixture::new().fit(&data), Err(Error::TooLarge { .. })));
    assert_eq!(
        GaussianNb::new().fit(&data).unwrap().predict(data.features().slice(0..2)).unwrap(),
        [0, 1]
    );
}

#[test]
fn components_with_few_rows_for_their_features_do_not_fit_the_noise() {
    let synth = Synth::new(Shape::Blobs).rows(200).features(15).classes(2).noise(2.0);
    let (data, test) = synth.split(1000).unwrap();
    let accuracy = |smoothing| {
        let model = Mixture::new().components(4).smoothing(smoothing).fit(&data).unwrap();
        let answers = model.predict(test.features()).unwrap();
        answers.iter().zip(test.labels()).filter(|(found, wanted)| found == wanted).count()
    };
    assert!(accuracy(0.1) > accuracy(0.0) + 20, "{} against {}", accuracy(0.1), accuracy(0.0));
}

#[test]
fn a_projection_takes_no_rows_and_names_one_that_overflows() {
    let rows = [[0.0, 0.0], [0.1, 0.2], [0.2, 0.1], [1.0, 1.0], [1.1, 1.2], [1.2, 1.1]];
    let model = Lda::new().fit(&Dataset::new(&rows, [0, 0, 0, 1, 1, 1]).unwrap()).unwrap();
    let projection = model.projection(1).unwrap();
    assert_eq!(projection.transform(&Vec::<Vec<f64>>::new()).unwrap().shape(), (0, 1));
    let far = projection.transform(&[[0.0, 0.0], [f64::MAX, f64::MAX]]);
    assert_eq!(far, Err(Error::Overflow { row: 1 }));
}
