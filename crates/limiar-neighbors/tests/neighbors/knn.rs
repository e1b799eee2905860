//! Votes, ties, weights and saved models.

use limiar_core::predict::arg_max;
use limiar_laws::config;
use limiar_neighbors::{Classifier, Dataset, Error, Knn, KnnModel, Learner, Metric, Vote};
use proptest::prelude::*;
use serde_json::json;

use crate::rows::{Kind, Layout, Recipe, features};

fn on_a_line<'a>(points: &[(f64, &'a str)]) -> Dataset<'static, &'a str> {
    let rows: Vec<Vec<f64>> = points.iter().map(|&(x, _)| vec![x]).collect();
    Dataset::new(&rows, points.iter().map(|&(_, label)| label)).unwrap()
}

#[test]
fn obeys_the_laws_of_every_learner() {
    limiar_laws::check(Knn::new().k(3));
    for metric in [Metric::Manhattan, Metric::Chebyshev, Metric::Cosine, Metric::Hamming] {
        limiar_laws::check(Knn::new().k(2).metric(metric).vote(Vote::Distance));
    }
}

proptest! {
    #![proptest_config(config(256))]

    #[test]
    fn probabilities_are_shares_of_the_vote_and_agree_with_the_label(
        seed in any::<u64>(), k in 1..12usize, by_distance in any::<bool>(),
        weights in prop::option::weighted(0.4, prop::collection::vec(1..3u8, 30)),
        kind in prop::sample::select(&[Kind::Grid, Kind::Noise]),
    ) {
        let recipe = Recipe { seed, ..Recipe::plain(kind, 3) };
        let (rows, queries) = (recipe.rows(30, 30, 0), recipe.rows(10, 10, 1));
        let data = Dataset::new(&rows, (0..30usize).map(|row| row % 3))?;
        let weight = |row: usize| weights.as_ref().map_or(1.0, |all| f64::from(all[row]));
        let data = if weights.is_some() { data.weighted((0..30).map(weight))? } else { data };
        let vote = if by_distance { Vote::Distance } else { Vote::Uniform };
        let model = Knn::new().k(k).vote(vote).fit(&data)?;
        let (labels, probabilities) = (model.predict(&queries)?, model.probabilities(&queries)?);
        for (query, found) in model.index().nearest(&queries, k)?.iter().enumerate() {
            let mut votes = [0.0; 3];
            for one in found {
                votes[one.row % 3] += weight(one.row) * match vote {
                    Vote::Uniform => 1.0,
                    Vote::Distance if found[0].distance == 0.0 => f64::from(one.distance == 0.0),
                    Vote::Distance => 1.0 / one.distance,
                };
            }
            let shares: Vec<f64> = probabilities.row(query).iter().copied().collect();
            for (share, vote) in shares.iter().zip(votes) {
                prop_assert!((share - vote / votes.iter().sum::<f64>()).abs() < 1e-14);
            }
            prop_assert_eq!(arg_max(&shares), labels[query]);
            let summed = |class| found.iter().filter(|one| one.row % 3 == class).map(|one| one.distance).sum::<f64>();
            for class in (0..3).filter(|&class| !by_distance && votes[class] == votes[labels[query]]) {
                prop_assert!((summed(labels[query]), labels[query]) <= (summed(class), class));
            }
        }
    }
}

#[test]
fn large_offsets_hide_nothing() {
    let points = [(1e9, "A"), (1e9 + 3.0, "B"), (-1e9, "A"), (-1e9 + 3.0, "B")];
    for len in [2, 4] {
        let model = Knn::new().k(1).fit(&on_a_line(&points[..len])).unwrap();
        assert_eq!(model.predict(&[[1e9 + 2.0], [1e9 + 1.0]]).unwrap(), ["B", "A"]);
    }
}

#[test]
fn a_row_at_distance_zero_takes_the_whole_vote() {
    let data = on_a_line(&[(0.0, "A"), (0.1, "B"), (0.2, "B")]);
    let model = Knn::new().k(3).vote(Vote::Distance).fit(&data).unwrap();
    assert_eq!(model.probabilities(&[[0.0]]).unwrap().as_slice(), [1.0, 0.0]);
    assert_eq!(model.predict(&[[5e-324]]).unwrap(), ["A"]);
}

#[test]
fn a_tied_vote_goes_to_the_nearer_class_whatever_its_name() {
    for name in ["A", "Z"] {
        let model = Knn::new().k(2).fit(&on_a_line(&[(-1.0, name), (2.0, "B")])).unwrap();
        assert_eq!(model.predict(&[[0.0], [1.0]]).unwrap(), [name, "B"]);
    }
}

#[test]
fn k_runs_from_one_to_the_number_of_rows() {
    let data = on_a_line(&[(0.0, "A"), (5.0, "B"), (6.0, "B")]);
    let answer = |k| Knn::new().k(k).fit(&data)?.predict(&[[0.0]]);
    assert_eq!([answer(1), answer(3)], [Ok(vec!["A"]), Ok(vec!["B"])]);
    assert!(matches!(answer(0), Err(Error::Parameter { name: "k", .. })));
    let message = "`k` is 4; it must be from 1 to the number of rows, which is 3";
    assert_eq!(answer(4).unwrap_err().to_string(), message);
}

#[test]
fn hamming_counts_places_and_not_sizes() {
    let data = Dataset::new(&[[1.0, 2.0], [3.0, 4.0]], ["A", "B"]).unwrap();
    let model = Knn::new().k(1).metric(Metric::Hamming).fit(&data).unwrap();
    let found = model.index().nearest(&[[3.0, 4.0]], 2).unwrap();
    assert_eq!(
        found.of(0).iter().map(|one| (one.row, one.distance)).collect::<Vec<_>>(),
        [(1, 0.0), (0, 2.0)]
    );
}

#[test]
fn a_row_of_weight_zero_takes_no_place_among_the_neighbours() {
    let data = on_a_line(&[(0.0, "A"), (1.0, "B"), (9.0, "A")]).weighted([0.0, 1.0, 1.0]).unwrap();
    assert_eq!(Knn::new().k(1).fit(&data).unwrap().predict(&[[0.0]]).unwrap(), ["B"]);
    assert!(Knn::new().k(3).fit(&data).is_err());
}

#[test]
fn a_closure_is_a_metric() {
    let data = on_a_line(&[(23.0, "night"), (5.0, "dawn")]);
    let on_a_clock = |x: &[f64], z: &[f64]| 12.0 - ((x[0] - z[0]).abs() - 12.0).abs();
    let model = Knn::new().k(1).metric(on_a_clock).fit(&data).unwrap();
    assert_eq!(model.predict(&[[1.0]]).unwrap(), ["night"]);
}

#[test]
fn surplus_features_even_out_votes_by_distance() {
    let model = Knn::new().k(2).vote(Vote::Distance).fit(&on_a_line(&[(0.0, "A"), (3.0, "B")]));
    let query = features(&[vec![0.0, 4.0]], 1, Layout::Sparse);
    assert!((model.unwrap().probabilities(query).unwrap()[0] - 5.0 / 9.0).abs() < 1e-15);
}

#[test]
fn settings_that_are_learned_together_give_their_own_models() {
    let data = on_a_line(&[(0.0, "A"), (5.0, "B"), (6.0, "B")]);
    let examples = data.examples().unwrap();
    let one = Knn::new().k(1);
    let settings = [
        one.clone(),
        Knn::new(),
        one.clone().k(3).vote(Vote::Distance),
        one.metric(Metric::Hamming),
    ];
    for (together, settings) in Knn::learn_many(&settings, &examples).into_iter().zip(settings) {
        assert_eq!(
            together.map(|model| json!(model)),
            settings.learn(&examples).map(|model| json!(model))
        );
    }
}

#[test]
fn a_saved_model_loads_only_if_it_holds_together() {
    let saved = json!({"classes": ["A", "B"], "model": {
        "k": 1, "vote": "uniform", "class-count": 2, "labels": [0, 1], "weights": [],
        "index": {"metric": "euclidean", "rows": {"dense": {"width": 1, "values": [0.0, 5.0]}}},
    }});
    let load = serde_json::from_value::<Classifier<KnnModel, String>>;
    assert_eq!(load(saved.clone()).unwrap().predict(&[[4.0]]).unwrap(), ["B"]);
    let damage = [
        ("k", json!(0)),
        ("k", json!(3)),
        ("labels", json!([0])),
        ("labels", json!([0, 2])),
        ("weights", json!([1.0])),
        ("weights", json!([1.0, 0.0])),
        ("class-count", json!(u64::MAX)),
    ];
    for (field, value) in damage {
        let mut damaged = saved.clone();
        damaged["model"][field] = value;
        assert!(load(damaged).is_err(), "{field}");
    }
}
