//! Centres, and the distances to them.

use limiar_core::nalgebra::DMatrix;
use limiar_core::predict;
use limiar_laws::config;
use limiar_linalg::{levels, with_level};
use limiar_neighbors::{Centroid, CentroidModel, Dataset, Error, Learner, Metric};
use proptest::prelude::*;

use crate::rows::{Kind, Layout, Recipe, features, layouts, recipes, written_out};

#[test]
fn obeys_the_laws_of_every_learner() {
    Metric::ALL.into_iter().for_each(|metric| limiar_laws::check(Centroid::new().metric(metric)));
}

proptest! {
    #![proptest_config(config(96))]

    #[test]
    fn scores_are_the_negated_distances(recipe in recipes(), layout in layouts(), classes in 2..40usize) {
        let (centres, width) = (recipe.rows(classes, classes, 0), recipe.width);
        let mut queries = Recipe { width: width + 2, ..recipe }.rows(7, 7, 1);
        queries.push(centres[0].clone());
        let queries = features(&queries, width, layout);
        let rows = written_out(&queries, width + 2);
        let matrix = DMatrix::from_row_slice(classes, width, &centres.concat());
        let scores = |metric| predict::scores(&CentroidModel::new(matrix.clone(), metric)?, &queries);
        for (_, level) in levels() {
            let by_metric = with_level(level, || Metric::ALL.map(scores));
            for (metric, scores) in Metric::ALL.into_iter().zip(by_metric) {
                let floor = if metric == Metric::Cosine { 1e-14 } else { 0.0 };
                for (at, score) in scores?.into_iter().enumerate() {
                    let distance = metric.between(&rows[at / classes], &centres[at % classes]);
                    prop_assert!((score + distance).abs() <= 1e-8 * distance + floor, "{metric:?}");
                }
            }
        }
    }

    #[test]
    fn no_value_is_nearer_to_a_class_than_its_centre(
        seed in any::<u64>(), layout in layouts(), weights in prop::collection::vec(1..4u8, 2..30),
    ) {
        let len = weights.len();
        let rows = Recipe { seed, ..Recipe::plain(Kind::Grid, 2) }.rows(len, len, 0);
        let data = Dataset::new(features(&rows, 2, layout), (0..len).map(|row| row > 0))?;
        let data = data.weighted(weights.iter().map(|&weight| f64::from(weight)))?;
        for (metric, power) in [(Metric::Euclidean, 2), (Metric::Manhattan, 1), (Metric::Cosine, 1), (Metric::Hamming, 1)] {
            let model = Centroid::new().metric(metric).fit(&data)?;
            let cost = |centre: &[f64]| -> f64 {
                (1..len).map(|at| f64::from(weights[at]) * metric.between(&rows[at], centre).powi(power)).sum()
            };
            let least = cost(model.centroids().row(1).transpose().as_slice());
            for at in 0..81 {
                let other = [at / 9, at % 9].map(|step| f64::from(step - 4) / 2.0);
                prop_assert!(least <= cost(&other) + 1e-9, "{metric:?}");
            }
        }
    }
}

#[test]
fn a_median_between_two_values_is_their_midpoint() {
    let rows = [0.0, 4.0, 1.0, 90.0, 7.0].map(|x| vec![x]);
    for layout in [Layout::Double, Layout::Sparse] {
        let data = Dataset::new(features(&rows, 1, layout), ["A", "A", "A", "A", "B"]).unwrap();
        let model =
            Centroid::new().metric(Metric::Manhattan).fit(&data.weighted([0.1; 5]).unwrap());
        assert_eq!(model.unwrap().centroids().as_slice(), [2.5, 7.0]);
    }
}

#[test]
fn large_offsets_hide_nothing() {
    for layout in [Layout::Double, Layout::Sparse] {
        let data = Dataset::new(features(&[vec![1e9], vec![1e9 + 3.0]], 1, layout), ["A", "B"]);
        let model = Centroid::new().fit(&data.unwrap()).unwrap();
        let scores = model.scores(features(&[vec![1e9 + 2.0]], 1, layout)).unwrap();
        assert_eq!(scores.as_slice(), [-2.0, -1.0]);
    }
}

#[test]
fn a_closure_measures_from_the_means() {
    let data = Dataset::new(&[[0.0, 0.0], [2.0, 0.0], [5.0, 50.0]], ["A", "A", "B"]).unwrap();
    let model = Centroid::new().metric(|x: &[f64], z: &[f64]| (x[0] - z[0]).abs()).fit(&data);
    assert_eq!(model.unwrap().scores(&[[4.0, 0.0]]).unwrap().as_slice(), [-3.0, -1.0]);
}

#[test]
fn a_distance_beyond_f64_is_an_error_with_its_row() {
    let model = Centroid::new().fit(&Dataset::new(&[[-1e308], [0.0]], ["A", "B"]).unwrap());
    assert_eq!(model.unwrap().predict(&[[0.0], [1e308]]), Err(Error::Overflow { row: 1 }));
}
