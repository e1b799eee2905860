//! The laws of expectation-maximisation, and what it should find.

use limiar_laws::config;
use limiar_laws::strategies::{blobs, weighted};
use limiar_stats::nalgebra::DMatrix;
use limiar_stats::*;
use proptest::prelude::*;
use proptest::sample::select;

use crate::{KINDS, assert_close, changed};

/// Round clusters of variance 1 on a grid, 12 apart.
fn grid(count: usize, weights: &[f64]) -> GaussianMixtureModel {
    let means = DMatrix::from_fn(count, 2, |k, j| 12.0 * [k % 3, k / 3][j] as f64);
    let components = Gaussians::new(&means, &[DMatrix::identity(2, 2)]).unwrap();
    GaussianMixtureModel::new(components, weights).unwrap()
}

proptest! {
    #![proptest_config(config(32))]

    #[test]
    fn responsibilities_sum_to_one(data in blobs(4..90, 1..7, 2..5), kind in select(&KINDS), count in 1..6_usize, power in 0..100) {
        let model = GaussianMixture::new().components(count).covariance(kind).fit(data.features())?;
        let far = changed(&data, |row| row.iter().map(|x| x * 10f64.powi(power)).collect());
        let shares = model.responsibilities(far.features())?;
        for (shares, cluster) in shares.row_iter().zip(model.clusters(far.features())?) {
            assert_close(&[shares.sum()], &[1.0], 1e-12);
            prop_assert!(shares.min() >= 0.0 && shares[cluster] == shares.max());
        }
    }

    /// With this many rows no covariance becomes singular.
    #[test]
    fn the_likelihood_never_falls(data in blobs(200..300, 1..5, 2..5), kind in select(&KINDS), count in 2..5_usize) {
        let settings = GaussianMixture::new().components(count).covariance(kind);
        let mut training = settings.iterations(15).tolerance(0.0).start(data.features())?;
        let mut history = vec![training.model().log_likelihood()];
        for round in 1..=15 {
            prop_assert_eq!(training.step()?, (round == 15).then_some(Stop::Limit));
            history.push(training.model().log_likelihood());
        }
        prop_assert!(history.is_sorted_by(|before, after| *after >= before - 1e-7), "{history:?}");
    }

    #[test]
    fn the_reported_likelihood_is_the_models_own(data in weighted(blobs(4..200, 1..7, 2..5)), kind in select(&KINDS), rounds in 1..9_usize) {
        let weights = data.batch().weights().unwrap_or_default();
        let settings = GaussianMixture::new().components(3).covariance(kind).iterations(rounds).restarts(2);
        let model = settings.fit_weighted(data.features(), weights.to_vec())?;
        let total = model.log_densities(data.features())?.iter().zip(weights).map(|(x, w)| x * w).sum();
        assert_close(&[model.log_likelihood()], &[total], 1e-10);
    }

    /// Too many components for the data leave many local optima.
    #[test]
    fn restarts_really_restart(data in blobs(150..200, 3..6, 2..3), seed in 0..1000_u64) {
        let settings = GaussianMixture::new().components(7).covariance(Covariance::Diagonal).seed(seed);
        let best_of = |count| settings.clone().restarts(count).fit(data.features()).unwrap().log_likelihood();
        let (one, four, sixteen) = (best_of(1), best_of(4), best_of(16));
        prop_assert!(one <= four && four <= sixteen);
        prop_assert_ne!(one, settings.seed(seed + 1).fit(data.features())?.log_likelihood());
    }
}

#[test]
fn restarts_find_likelier_mixtures() {
    let (rows, _) = grid(2, &[1.0; 2]).sample(150, 0).unwrap();
    let improves = |&seed: &u64| {
        let settings = GaussianMixture::new().components(7).seed(seed);
        let best_of = |count| settings.clone().restarts(count).fit(&rows).unwrap().log_likelihood();
        best_of(8) > best_of(1)
    };
    assert!((0..10).filter(improves).count() >= 6);
}

#[test]
fn stepping_ends_where_fitting_does() {
    let (rows, _) = grid(2, &[1.0; 2]).sample(200, 0).unwrap();
    let settings = GaussianMixture::new().components(4).seed(3);
    let mut training = settings.start(&rows).unwrap();
    while training.step().unwrap().is_none() {}
    assert_eq!(training.step(), Ok(Some(Stop::Converged)));
    let saved = |model: &GaussianMixtureModel| serde_json::to_string(model).unwrap();
    assert_eq!(saved(training.model()), saved(&settings.fit(&rows).unwrap()));
}

#[test]
fn bic_finds_the_number_of_clusters() {
    for (count, kind) in [1, 2, 5, 9].into_iter().flat_map(|count| KINDS.map(|kind| (count, kind)))
    {
        let (rows, _) = grid(count, &vec![1.0; count]).sample(80 * count, 1).unwrap();
        let model = GaussianMixture::new().covariance(kind).fit(&rows).unwrap();
        assert_eq!(model.weights().len(), count, "{kind:?}");
    }
}

#[test]
fn samples_give_back_their_mixture() {
    let means = DMatrix::from_row_slice(2, 2, &[0.0, 0.0, 6.0, 3.0]);
    let shapes =
        [[2.0, 1.2, 1.2, 1.0], [0.5, -0.3, -0.3, 1.5]].map(|s| DMatrix::from_row_slice(2, 2, &s));
    let truth =
        GaussianMixtureModel::new(Gaussians::new(&means, &shapes).unwrap(), &[3.0, 1.0]).unwrap();
    let (rows, sources) = truth.sample(20_000, 0).unwrap();
    assert_close(&[sources.iter().sum::<usize>() as f64 / 20_000.0], &[0.25], 0.01);
    let model = GaussianMixture::new().start_at(&rows, &means).unwrap().finish().unwrap();
    assert_close(model.weights(), &[0.75, 0.25], 0.01);
    assert_close(model.components().means().as_slice(), means.as_slice(), 0.04);
    for (component, shape) in shapes.iter().enumerate() {
        assert_close(model.components().covariance(component).as_slice(), shape.as_slice(), 0.05);
    }
}

#[test]
fn samples_keep_to_constant_and_repeated_columns() {
    let rows = [1.0, 2.0, 4.0, 8.0].map(|x| [x, 7.0, 2.0 * x]);
    let model = GaussianMixture::new().components(1).fit(&rows).unwrap();
    assert_eq!(model.components().ignored_features(), [1, 2]);
    for row in model.sample(9, 0).unwrap().0.row_iter() {
        assert_close(&[row[1], row[2]], &[7.0, 2.0 * row[0]], 1e-5);
    }
}

#[test]
fn a_small_far_cluster_is_found_among_many_rows() {
    let (mut rows, _) = grid(2, &[1.0; 2]).sample(30_000, 0).unwrap();
    rows.rows_mut(100, 5).add_scalar_mut(1000.0);
    let model = GaussianMixture::new().components(3).fit(&rows).unwrap();
    assert_close(&[30_000.0 * model.weights().iter().copied().fold(1.0, f64::min)], &[5.0], 1e-6);
}

#[test]
fn a_collapsed_component_leaves_the_others_exact() {
    let rows = [[0.0], [1.0], [2.0], [100.0], [101.0], [102.0], [900.0]];
    let centres = DMatrix::from_column_slice(4, 1, &[1.0, 101.0, 900.0, 5e3]);
    let model = GaussianMixture::new().start_at(&rows, &centres).unwrap().finish().unwrap();
    assert_eq!(model.clusters(&rows).unwrap(), [0, 0, 0, 1, 1, 1, 2]);
    assert_eq!(model.weights().len(), 3, "a component with no rows is dropped");
    assert_close(&model.components().variances(0), &[2.0 / 3.0], 1e-9);
}

#[test]
fn no_feature_is_ignored_for_want_of_rows() {
    let value = |i: usize, j: usize| {
        if j == 9 { (i % 2 * 50 + i) as f64 } else { ((i * i * 7 + j * i * 5 + j * j) % 11) as f64 }
    };
    let rows = DMatrix::from_fn(6, 10, value);
    for kind in KINDS {
        let model = GaussianMixture::new().components(2).covariance(kind).fit(&rows).unwrap();
        assert!(model.components().ignored_features().is_empty(), "{kind:?}");
        let clusters = model.clusters(&rows).unwrap();
        assert!(clusters[0] != clusters[1] && clusters == clusters[..2].repeat(3));
    }
}

#[test]
fn bad_input_is_an_error() {
    let (rows, settings) = ([[0.0], [1.0]], GaussianMixture::new);
    let wrong = [
        settings().components(0),
        settings().iterations(0),
        settings().restarts(0),
        settings().tolerance(f64::NAN),
        settings().max_components(0),
        settings().smoothing(-1.0),
    ];
    assert!(wrong.iter().all(|each| matches!(each.fit(&rows), Err(Error::Parameter { .. }))));
    assert!(matches!(settings().start(&rows), Err(Error::Parameter { name: "components", .. })));
    assert!(matches!(settings().fit(&rows[..0]), Err(Error::NoRows)));
    assert!(matches!(settings().fit_weighted(&rows, [0.0; 2]), Err(Error::NoRows)));
    assert!(matches!(settings().start_from(&rows, &grid(1, &[1.0])), Err(Error::Width { .. })));
    let model = settings().components(usize::MAX).fit(&rows).unwrap();
    assert!(matches!(model.clusters(&[[0.0; 2]]), Err(Error::Width { .. })));
    assert_eq!(model.log_densities(&[[0.0], [1e200]]), Err(Error::Overflow { row: 1 }));
    assert!(matches!(model.sample(usize::MAX, 0), Err(Error::TooLarge { .. })));
}

/// Narrow and wide rows are summed in different ways.
#[test]
fn a_round_gives_the_moments_weighted_by_the_responsibilities() {
    for width in [2, 7, 30, 70] {
        let synth = limiar_synth::Synth::new(limiar_synth::Shape::Gaussians);
        let data = synth.rows(4200).features(width).dataset().unwrap();
        let rows = DMatrix::from_row_slice(4200, width, &data.features().to_dense::<f64>());
        let mut training = GaussianMixture::new().components(2).start(&rows).unwrap();
        let shares = training.model().responsibilities(&rows).unwrap();
        training.step().unwrap();
        for (at, shares) in shares.column_iter().enumerate() {
            let mean = rows.tr_mul(&shares) / shares.sum();
            let gap = |i: usize, j: usize| shares[i].sqrt() * (rows[(i, j)] - mean[j]);
            let gaps = DMatrix::from_fn(4200, width, gap);
            let (covariance, found) =
                (gaps.tr_mul(&gaps) / shares.sum(), training.model().components());
            assert_close(found.mean(at), mean.as_slice(), 1e-8);
            assert_close(found.covariance(at).as_slice(), covariance.as_slice(), 1e-8);
        }
    }
}
