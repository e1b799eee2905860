use limiar_core::multiclass::{OneVsOne, pair_count, pairs};
use limiar_core::predict;
use limiar_eval::{
    Calibrated, CalibratedModel, Classifier, Dataset, Error, Features, Learner, evaluate,
};
use serde_json::{Value, json};

use crate::assert_close;
use crate::learners::{Given, Nearest, NearestModel, line, on_threads, stairs};

const NEAREST: Nearest = Nearest { columns: 1 };

fn probabilities<L: Learner>(learner: L, data: &Dataset<usize>, rows: &Features) -> Vec<f64> {
    predict::probabilities(Calibrated::new(learner).fit(data).unwrap().model(), rows).unwrap()
}

#[test]
fn an_overfitted_model_is_not_made_confident() {
    let noise = stairs((600, 1), 3, 0.0, 0);
    for found in [
        probabilities(NEAREST, &noise, noise.features()),
        probabilities(OneVsOne(NEAREST), &noise, noise.features()),
    ] {
        let mean_best = found.chunks(3).map(|p| p[predict::arg_max(p)]).sum::<f64>() / 600.0;
        assert!(mean_best < 0.38, "{mean_best}");
    }
}

#[test]
fn confidence_matches_accuracy_on_new_rows() {
    let (train, test) = (stairs((600, 1), 3, 0.8, 1), stairs((3000, 1), 3, 0.8, 2));
    for found in [
        probabilities(NEAREST, &train, test.features()),
        probabilities(OneVsOne(NEAREST), &train, test.features()),
    ] {
        let (mut confidence, mut accuracy) = (0.0, 0.0);
        for (p, &truth) in found.chunks(3).zip(test.labels()) {
            confidence += p[predict::arg_max(p)] / 3000.0;
            accuracy += f64::from(predict::arg_max(p) == truth) / 3000.0;
        }
        assert!(accuracy > 0.84);
        let standard_error = (accuracy * (1.0 - accuracy) / train.features().len() as f64).sqrt();
        assert_close(&[confidence], &[accuracy], 3.0 * standard_error);
    }
}

#[test]
fn the_label_is_the_likeliest_class_all_along_a_line() {
    let model = Calibrated::new(OneVsOne(NEAREST)).fit(&stairs((60, 1), 3, 0.7, 3)).unwrap();
    let queries = Vec::from_iter((-100..400).map(|step| [f64::from(step) / 100.0]));
    let all = model.probabilities(&queries).unwrap();
    for ((query, label), p) in
        queries.iter().zip(model.predict(&queries).unwrap()).zip(all.row_iter())
    {
        assert_eq!(p[label], p.max());
        assert!((p.sum() - 1.0).abs() < 1e-12 && p.min() > 0.0);
        assert_eq!(model.probabilities(&[*query]).unwrap(), p);
    }
}

/// At the minimum of `Σ (rⱼᵢ·pᵢ − rᵢⱼ·pⱼ)²` with `Σ p = 1`, every class has the same derivative.
#[test]
fn coupling_finds_the_minimum_on_every_instruction_set() {
    for k in [3, 4, 11] {
        // Each decision leans towards the right class of its pair, and some by a long way.
        let noise = stairs((7 * k, pair_count(k)), k, 0.0, 4);
        let decisions = noise.features().rows().zip(noise.labels()).flat_map(|(row, &class)| {
            let lean = move |(i, j)| f64::from(class == j) - f64::from(class == i);
            pairs(k).zip(row.to_vec()).map(move |(pair, u)| lean(pair) + (3.0 * u - 1.5).powi(3))
        });
        let rows = Features::dense(Vec::from_iter(decisions), pair_count(k)).unwrap();
        let data = Dataset::new(rows.clone(), noise.labels().copied()).unwrap();
        let model = Calibrated::new(Given).fit(&data).unwrap();
        let (slopes, offsets) = (model.calibration().slopes(), model.calibration().offsets());
        assert!(slopes.iter().filter(|&&slope| slope > 0.1).count() > slopes.len() / 2);

        for (_, level) in limiar_linalg::levels() {
            let all =
                limiar_linalg::with_level(level, || model.probabilities(rows.clone())).unwrap();
            for (row, p) in rows.rows().zip(all.row_iter()) {
                let mut derivatives = vec![0.0; k];
                for (pair, (i, j)) in pairs(k).enumerate() {
                    let r_ji = 1.0 / (1.0 + (-slopes[pair] * row.get(pair) - offsets[pair]).exp());
                    let gap = r_ji * p[i] - (1.0 - r_ji) * p[j];
                    derivatives[i] += gap * r_ji;
                    derivatives[j] -= gap * (1.0 - r_ji);
                }
                assert_close(&derivatives, &vec![derivatives[0]; k], 1e-10);
            }
        }
    }
}

#[test]
fn tiny_classes_keep_their_columns_and_their_rows() {
    let one_each = line(&[(0.0, 0), (5.0, 1)]);
    let mut rows = vec![(5.0, 1)];
    rows.extend([0.0, 0.1, 0.2, 0.3].into_iter().flat_map(|x| [(x, 0), (x + 10.0, 2)]));
    for data in [one_each, line(&rows)] {
        let labels = Vec::from_iter(data.labels().copied());
        let by_class = Calibrated::new(NEAREST).folds(3).fit(&data).unwrap();
        let by_pair = Calibrated::new(OneVsOne(NEAREST)).folds(3).fit(&data).unwrap();
        assert_eq!(by_class.predict(data.features()).unwrap(), labels);
        assert_eq!(by_pair.predict(data.features()).unwrap(), labels);
    }
}

#[test]
fn misleading_folds_do_not_turn_the_model_upside_down() {
    // Each row's nearest neighbour is of the other class.
    let data = line(&Vec::from_iter((0..20).map(|row| (f64::from(row), row % 2))));
    let model = Calibrated::new(NEAREST).fit(&data).unwrap();
    assert_eq!(evaluate(&model, &data).unwrap().accuracy(), 1.0);
    assert!(model.probabilities(data.features()).unwrap().max() < 0.501);
}

#[test]
fn weightless_rows_and_threads_change_nothing() {
    let all = stairs((90, 1), 3, 0.6, 5);
    let kept = all.select(&Vec::from_iter((0..90).filter(|row| row % 7 != 0)));
    let masked = all.clone().weighted((0..90).map(|row| f64::from(row % 7 != 0))).unwrap();
    assert_eq!(
        on_threads(1, || probabilities(OneVsOne(NEAREST), &kept, all.features())),
        on_threads(4, || probabilities(OneVsOne(NEAREST), &masked, all.features()))
    );
}

#[test]
fn saving_keeps_every_bit_and_loading_checks() {
    type Saved = Classifier<CalibratedModel<NearestModel>, usize>;
    let model = Calibrated::new(NEAREST).fit(&stairs((30, 1), 3, 0.6, 6)).unwrap();
    let text = serde_json::to_string(&model).unwrap();
    assert_eq!(serde_json::from_str::<Saved>(&text).unwrap(), model);
    for (key, damage) in [
        ("per", json!("pair")),
        ("slopes", json!([1.0, 1.0])),
        ("slopes", json!([1.0, 0.0, 1.0])),
        ("offsets", json!([])),
    ] {
        let mut saved: Value = serde_json::from_str(&text).unwrap();
        saved["model"]["calibration"][key] = damage;
        assert!(
            serde_json::from_value::<Saved>(saved).unwrap_err().to_string().contains("damaged")
        );
    }
}

#[test]
fn bad_settings_are_errors() {
    let data = stairs((30, 1), 2, 0.6, 7);
    let name = |learner: Calibrated<Nearest>| match learner.fit(&data) {
        Err(Error::Parameter { name, .. }) => name,
        other => panic!("{other:?}"),
    };
    assert_eq!(name(Calibrated::new(NEAREST).folds(1)), "folds");
    assert_eq!(name(Calibrated::new(Nearest { columns: 0 })), "columns");
}
