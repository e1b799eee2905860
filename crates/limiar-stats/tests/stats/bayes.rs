//! The laws of Bayes' rule. Few rows and many features are drawn too, so smoothing is covered.

use limiar_core::predict;
use limiar_laws::config;
use limiar_laws::strategies::{blobs, weighted};
use limiar_stats::*;
use proptest::prelude::*;

use crate::*;

fn any_data() -> impl Strategy<Value = Data> {
    weighted(prop_oneof![3 => blobs(8..80, 1..9, 2..5), 1 => blobs(8..40, 70..90, 2..4)])
}

fn every_model(data: &Data, priors: &[f64]) -> Vec<Fitted> {
    let (priors, counts) = (|| priors.to_vec(), counts(data));
    vec![
        fit(GaussianNb::new().priors(priors()), data),
        fit(Lda::new().priors(priors()), data),
        fit(Qda::new().priors(priors()), data),
        fit(Mixture::new().components(2).priors(priors()), data),
        fit(BernoulliNb::new().priors(priors()), &counts),
        fit(MultinomialNb::new().priors(priors()), &counts),
        fit(CategoricalNb::new().priors(priors()), &counts),
    ]
}

proptest! {
    #![proptest_config(config(32))]

    #[test]
    fn posteriors_are_probabilities_that_agree_with_the_label(data in any_data(), power in 0..140) {
        let far = changed(&data, |row| row.iter().map(|x| x.abs() * 10f64.powi(power)).collect());
        let count = data.classes().len();
        for model in every_model(&data, &vec![1.0; count]) {
            let labels = predict::classes(&*model, far.features())?;
            for (chances, label) in posteriors(&model, far.features()).chunks(count).zip(labels) {
                assert_close(&[chances.iter().sum()], &[1.0], 1e-12);
                prop_assert!(chances.iter().all(|p| (0.0..=chances[label]).contains(p)));
            }
        }
    }

    #[test]
    fn raising_a_prior_never_lowers_its_posterior(data in any_data(), before in 0.0..2.0, rise in 0.1..9.0) {
        let (count, queries) = (data.classes().len(), counts(&data));
        let with_first = |first: f64| every_model(&data, &[vec![first], vec![1.0; count - 1]].concat());
        for (low, high) in with_first(before).iter().zip(&with_first(before + rise)) {
            let [low, high] = [low, high].map(|model| posteriors(model, queries.features()));
            for (low, high) in low.into_iter().zip(high).step_by(count) {
                let is_undecided = (1e-6..0.999).contains(&low);
                let rises = if is_undecided { high > low } else { high >= low - 1e-12 };
                prop_assert!(rises, "{low} became {high}");
            }
        }
    }

    #[test]
    fn one_component_is_qda_or_naive_bayes(data in any_data()) {
        let one = |kind| fit(Mixture::new().components(1).covariance(kind), &data);
        let scores = |model: Fitted| predict::scores(&*model, data.features()).unwrap();
        assert_close(&scores(one(Covariance::Full)), &scores(fit(Qda::new(), &data)), 1e-9);
        assert_close(&scores(one(Covariance::Diagonal)), &scores(fit(GaussianNb::new(), &data)), 1e-9);
    }

    #[test]
    fn units_and_origins_change_no_answer(data in any_data(), powers in prop::collection::vec(-30..30, 90)) {
        let convert = |(x, &power): (&f64, &i32)| (x + 40.0) * (-7f64).powi(power);
        let converted = changed(&data, |row| row.iter().zip(&powers).map(convert).collect());
        let models = |data| moment_models(data).into_iter().chain([fit(Qda::new().shrinkage(Auto::Auto), data)]);
        for (plain, other) in models(&data).zip(models(&converted)) {
            assert_close(&posteriors(&other, converted.features()), &posteriors(&plain, data.features()), 1e-6);
        }
    }

    #[test]
    fn a_constant_column_is_ignored(data in any_data(), constant in -9.0..9.0) {
        let [padded, queries] = [constant, 1e6].map(|x| changed(&data, |row| [vec![x], row].concat()));
        let models = |data| moment_models(data).into_iter().chain([
            fit(Lda::new().shrinkage(0.2), data),
            fit(Mixture::new().components(2).covariance(Covariance::Spherical).iterations(3), data),
        ]);
        for (plain, other) in models(&data).zip(models(&padded)) {
            assert_close(&posteriors(&other, queries.features()), &posteriors(&plain, data.features()), 1e-6);
        }
    }

    #[test]
    fn a_sum_of_other_columns_is_ignored(data in weighted(blobs(60..90, 1..6, 2..4))) {
        let padded = changed(&data, |row| [vec![row[0]], row.clone(), vec![row.iter().sum()]].concat());
        let models = |data| [fit(Lda::new(), data), fit(Qda::new(), data)];
        for (plain, other) in models(&data).iter().zip(&models(&padded)) {
            assert_close(&posteriors(other, padded.features()), &posteriors(plain, data.features()), 1e-6);
        }
    }

    #[test]
    fn a_weight_of_two_is_a_repeated_row(data in blobs(8..60, 1..9, 2..5)) {
        let (data, len) = (counts(&data), data.features().len());
        let repeated = data.select(&Vec::from_iter((0..len).chain(0..len / 2)));
        let weighted = data.clone().weighted((0..len).map(|row| if row < len / 2 { 2.0 } else { 1.0 }))?;
        let models = |data| moment_models(data).into_iter().chain([
            fit(BernoulliNb::new(), data), fit(MultinomialNb::new(), data), fit(CategoricalNb::new(), data),
        ]);
        for (first, second) in models(&repeated).zip(models(&weighted)) {
            assert_close(&posteriors(&first, data.features()), &posteriors(&second, data.features()), 1e-6);
        }
    }
}
