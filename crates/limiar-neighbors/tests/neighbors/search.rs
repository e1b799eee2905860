//! Every method finds what a plain scan finds.

use std::sync::Mutex;

use limiar_laws::config;
use limiar_linalg::{levels, with_level};
use limiar_neighbors::{Error, Features, Index, Method, Metric, Neighbor};
use proptest::prelude::*;

use crate::rows::{Kind, Layout, Recipe, features, layouts, recipes, written_out};

/// Features that queries may have beyond the width.
const SURPLUS: usize = 2;

fn plain_scan(rows: &Features, queries: &Features, metric: Metric, k: usize) -> Vec<Vec<Neighbor>> {
    let width = rows.width() + SURPLUS;
    let rows = written_out(rows, width);
    let nearest = |query: &Vec<f64>| {
        let measure =
            |(row, z): (usize, &Vec<f64>)| Neighbor { row, distance: metric.between(query, z) };
        let mut all: Vec<_> = rows.iter().enumerate().map(measure).collect();
        all.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        all[..k].to_vec()
    };
    written_out(queries, width).iter().map(nearest).collect()
}

/// Checks every method that can serve, on every instruction set. Gives those that could.
fn check_methods(rows: &Features, queries: &Features, metric: Metric, k: usize) -> Vec<Method> {
    let expected = plain_scan(rows, queries, metric, k);
    let check = |level: &str| {
        let forced = Method::ALL.iter().filter_map(|&by| Index::with_method(rows, metric, by).ok());
        let indexes: Vec<_> = forced.chain([Index::new(rows, metric).unwrap()]).collect();
        for index in &indexes {
            let found = index.nearest(queries, k).unwrap();
            for (query, expected) in expected.iter().enumerate() {
                assert_eq!(found.of(query), expected, "query {query}, {}, {level}", index.method());
            }
        }
        indexes.iter().map(Index::method).collect::<Vec<_>>()
    };
    levels().into_iter().flat_map(|(name, level)| with_level(level, || check(name))).collect()
}

#[test]
fn every_method_matches_a_plain_scan() {
    let reached = Mutex::new(Vec::new());
    let lens = prop_oneof![4 => 1..70usize, 3 => 70..400usize, 1 => 1_020..1_200usize];
    let ks = prop_oneof![4 => 1..8usize, 2 => 8..70usize, 1 => Just(usize::MAX)];
    let distinct = prop_oneof![3 => Just(usize::MAX), 1 => 1..40usize];
    let metrics = proptest::sample::select(&Metric::ALL);
    proptest!(config(160), |(
        recipe in recipes(), len in lens, distinct in distinct, k in ks, metric in metrics,
        layout in layouts(), query_layout in layouts(), query_count in 1..9usize,
    )| {
        let rows = recipe.rows(len, distinct, 0);
        let wider = Recipe { width: recipe.width + SURPLUS, ..recipe.clone() };
        let strange = Recipe { kind: Kind::Outliers, ..wider.clone() };
        let mut queries = wider.rows(query_count, usize::MAX, 1);
        queries.extend(strange.rows(2, 2, 2));
        queries.push(rows[len / 2].clone());
        let rows = features(&rows, recipe.width, layout);
        let queries = features(&queries, recipe.width, query_layout);
        let methods = check_methods(&rows, &queries, metric, k.min(len));
        reached.lock().unwrap().extend(methods);
    });
    let reached = reached.into_inner().unwrap();
    assert!(Method::ALL.iter().all(|method| reached.contains(method)));
}

/// Enough rows for a third tier of the tree, and for more ties than a shortlist lets wait.
#[test]
fn many_rows_match_a_plain_scan() {
    let cases = [
        (Kind::Noise, 2, 34_000, Metric::Euclidean),
        (Kind::Grid, 12, 3_000, Metric::Chebyshev),
        (Kind::FarClouds, 5, 3_000, Metric::Euclidean),
        (Kind::Bits, 300, 1_100, Metric::Hamming),
        (Kind::Sorted, 300, 1_100, Metric::Cosine),
    ];
    for (kind, width, len, metric) in cases {
        let recipe = Recipe::plain(kind, width);
        let [rows, queries] = [(len, 0), (7, 1)]
            .map(|(len, part)| features(&recipe.rows(len, len, part), width, Layout::Double));
        check_methods(&rows, &queries, metric, 5);
    }
}

#[test]
fn sparse_rows_that_share_nothing_or_cancel_tie_in_order() {
    let mut rows: Vec<_> = (0..300).map(|row| vec![(row + 2, 1.0)]).collect();
    rows[1] = vec![(0, 1.0), (1, -1.0)];
    rows[2].clear();
    rows[3] = vec![(0, -1.0)];
    rows[200] = vec![(1, 1.0)];
    let rows = Features::sparse(rows, 302).unwrap();
    let queries = Features::sparse([vec![(0, 2.0), (1, 2.0)], vec![]], 302).unwrap();
    for k in [5, 300] {
        assert!(check_methods(&rows, &queries, Metric::Cosine, k).contains(&Method::Inverted));
    }
}

#[test]
fn the_method_follows_the_data() {
    let cases = [
        (Kind::Noise, 2, Layout::Single, Metric::Euclidean, Method::Tree),
        (Kind::Sorted, 30, Layout::Double, Metric::Manhattan, Method::Tree),
        (Kind::Noise, 100, Layout::Single, Metric::Euclidean, Method::Quantised),
        (Kind::Noise, 100, Layout::Single, Metric::Cosine, Method::Quantised),
        (Kind::Noise, 100, Layout::Single, Metric::Chebyshev, Method::Packed),
        (Kind::Grid, 100, Layout::Single, Metric::Hamming, Method::Packed),
        (Kind::Bits, 100, Layout::Single, Metric::Hamming, Method::Bits),
        (Kind::MostlyZero, 100, Layout::Sparse, Metric::Cosine, Method::Inverted),
    ];
    for (kind, width, layout, metric, method) in cases {
        let rows = features(&Recipe::plain(kind, width).rows(3_000, 3_000, 0), width, layout);
        assert_eq!(Index::new(rows, metric).unwrap().method(), method, "{kind:?}, {metric:?}");
    }
}

#[test]
fn a_method_that_cannot_serve_is_an_error() {
    let rows = [[0.0], [1.0], [2.0]];
    let error = Index::with_method(&rows, Metric::Hamming, Method::Bits).unwrap_err();
    assert_eq!(error.to_string(), "the packed bits cannot search these rows by this metric");
    assert!(Index::with_method(&rows, |x: &[f64], z: &[f64]| x[0] * z[0], Method::Tree).is_err());
}

#[test]
fn a_distance_beyond_f64_is_an_error_with_its_row() {
    let index = Index::new(&[[-1e308], [-1.5e308]], Metric::Euclidean).unwrap();
    assert_eq!(index.nearest(&[[0.0]], 2).unwrap().of(0)[1].distance, 1.5e308);
    assert_eq!(index.nearest(&[[0.0], [1e308]], 1), Err(Error::Overflow { row: 1 }));
}

#[test]
fn a_metric_that_gives_nan_for_any_row_is_an_error() {
    let rows: Vec<[f64; 1]> = (0..40).map(|row| [f64::from(row)]).collect();
    let index = Index::new(&rows, |x: &[f64], z: &[f64]| (x[0] - z[0]).sqrt()).unwrap();
    assert_eq!(index.nearest(&[[43.0]], 1).unwrap().of(0), [Neighbor { row: 39, distance: 2.0 }]);
    assert!(index.nearest(&[[38.0]], 1).unwrap_err().to_string().contains("the metric gave NaN"));
}

#[test]
fn bad_shapes_are_errors() {
    let index = Index::new(&[[0.0], [1.0]], Metric::Euclidean).unwrap();
    assert!(matches!(index.nearest(&[[0.0]], 0), Err(Error::Parameter { name: "k", .. })));
    assert!(matches!(index.nearest(&[[0.0]], 3), Err(Error::Parameter { name: "k", .. })));
    assert_eq!(index.nearest(&[[0.0, 0.0]], 1), Err(Error::Width { expected: 1, found: 2 }));
    assert_eq!(Index::new(&[[0.0]; 0], Metric::Euclidean).unwrap_err(), Error::NoRows);
}
