//! The metrics against their formulas and their axioms.

use limiar_laws::config;
use limiar_neighbors::{Distance, Metric};
use proptest::prelude::*;

use crate::rows::{Layout, Recipe, features, layouts, recipes, written_out};

fn by_formula(metric: Metric, x: &[f64], z: &[f64]) -> f64 {
    let gaps = x.iter().zip(z).map(|(x, z)| (x - z).abs());
    let dot = |x: &[f64], z: &[f64]| x.iter().zip(z).map(|(x, z)| x * z).sum::<f64>();
    match metric {
        Metric::Euclidean => gaps.map(|gap| gap * gap).sum::<f64>().sqrt(),
        Metric::Manhattan => gaps.sum(),
        Metric::Chebyshev => gaps.fold(0.0, f64::max),
        Metric::Cosine if dot(x, x) == 0.0 || dot(z, z) == 0.0 => 1.0,
        Metric::Cosine => (1.0 - dot(x, z) / (dot(x, x) * dot(z, z)).sqrt()).clamp(0.0, 2.0),
        Metric::Hamming => gaps.filter(|&gap| gap > 0.0).count() as f64,
    }
}

proptest! {
    #![proptest_config(config(256))]

    #[test]
    fn every_layout_gives_the_bits_of_the_formula(recipe in recipes(), a in layouts(), b in layouts()) {
        let recipe = Recipe { scale: 1.0, ..recipe };
        let [x, z] = [(a, 0), (b, 1)]
            .map(|(layout, part)| features(&recipe.rows(1, 1, part), recipe.width, layout));
        let [dense_x, dense_z] = [&x, &z].map(|row| written_out(row, recipe.width).concat());
        for metric in Metric::ALL {
            prop_assert_eq!(metric.distance(x.row(0), z.row(0)), by_formula(metric, &dense_x, &dense_z));
        }
    }

    #[test]
    fn the_metric_axioms_hold(recipe in recipes()) {
        let rows = recipe.rows(3, 3, 0);
        let (x, y, z) = (&rows[0], &rows[1], &rows[2]);
        for metric in Metric::ALL {
            prop_assert_eq!(metric.between(x, z), metric.between(z, x));
            prop_assert!(metric.between(x, z) >= 0.0);
            if metric != Metric::Cosine {
                prop_assert_eq!(metric.between(x, x), 0.0);
                prop_assert_eq!(metric.between(x, z) == 0.0, x == z);
                let detour = metric.between(x, y) + metric.between(y, z);
                prop_assert!(metric.between(x, z) <= (detour * (1.0 + 1e-13)).next_up());
            }
        }
    }

    #[test]
    fn a_power_of_two_changes_nothing_but_the_unit(recipe in recipes(), exponent in -850..850) {
        let unit = 2f64.powi(exponent);
        let [plain, scaled] = [1.0, unit].map(|scale| Recipe { scale, ..recipe.clone() }.rows(2, 2, 0));
        for metric in Metric::ALL {
            let unit = if matches!(metric, Metric::Cosine | Metric::Hamming) { 1.0 } else { unit };
            let expected = unit * metric.between(&plain[0], &plain[1]);
            prop_assert_eq!(metric.between(&scaled[0], &scaled[1]), expected);
        }
    }

    #[test]
    fn hamming_is_manhattan_on_bits(pairs in prop::collection::vec(any::<(bool, bool)>(), 1..50)) {
        let (x, z): (Vec<_>, Vec<_>) = pairs.iter().map(|&(x, z)| (f64::from(x), f64::from(z))).unzip();
        prop_assert_eq!(Metric::Hamming.between(&x, &z), Metric::Manhattan.between(&x, &z));
    }
}

#[test]
fn surplus_features_count() {
    let query = features(&[vec![3.0, 0.0, 4.0]], 1, Layout::Sparse);
    let to = |metric: Metric, z: f64| {
        metric.distance_with_surplus(query.row(0), query.surplus(0), [z][..].into())
    };
    assert_eq!(Metric::ALL.map(|metric| to(metric, 6.0)), [5.0, 7.0, 4.0, 0.4, 2.0]);
}

#[test]
fn a_value_that_is_not_finite_is_at_no_distance() {
    for metric in Metric::ALL {
        for value in [f64::NAN, f64::INFINITY] {
            assert!(metric.between(&[1.0, value], &[1.0, 2.0]).is_nan(), "{metric:?}");
            assert!(metric.between(&[1.0], &[1.0, value]).is_nan(), "{metric:?}");
        }
    }
}
