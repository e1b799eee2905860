//! scikit-learn's answers, as `record_scores.py` recorded them.

use limiar_eval::{Answers, Calibrated, ClassScores, Curve, Learner, Scores};
use serde::Deserialize;

use crate::assert_close;
use crate::learners::{Given, line};

#[derive(Deserialize)]
struct Recorded {
    scores: Vec<Case>,
    platt: Platt,
}

#[derive(Deserialize)]
struct Case {
    name: String,
    truth: Vec<usize>,
    tallies: Vec<Vec<f64>>,
    weights: Vec<f64>,
    confusion: Vec<Vec<f64>>,
    per_class: Vec<[f64; 4]>,
    macro_average: [f64; 3],
    accuracy: f64,
    interval: Option<[f64; 2]>,
    balanced_accuracy: f64,
    matthews: f64,
    log_loss: f64,
    roc_auc: f64,
    average_precision: f64,
    roc: [Vec<f64>; 2],
    precision_recall: [Vec<f64>; 2],
}

#[derive(Deserialize)]
struct Platt {
    truth: Vec<usize>,
    margins: Vec<f64>,
    sigmoid: [f64; 2],
}

fn recorded() -> Recorded {
    serde_json::from_str(include_str!("recorded.json")).unwrap()
}

fn score_in_batches(case: &Case, size: usize) -> Scores {
    let class_count = case.tallies[0].len();
    let shares = |row: &Vec<f64>| Vec::from_iter(row.iter().map(|n| n / row.iter().sum::<f64>()));
    let mut scores = Scores::new(class_count);
    let batches = case.tallies.chunks(size).zip(case.truth.chunks(size));
    for ((tallies, truth), weights) in batches.zip(case.weights.chunks(size)) {
        let probabilities = tallies.iter().flat_map(shares).collect();
        let answers = Answers::from_probabilities(probabilities, class_count).unwrap();
        scores.add(&answers, truth, Some(weights)).unwrap();
    }
    scores
}

#[test]
fn scores_match() {
    let same = |found: &[f64], expected: &[f64]| assert_close(found, expected, 1e-12);
    let list = |of: ClassScores| [of.precision, of.recall, of.f1, of.support];
    let same_curve = |curve: Option<Curve>, [x, y]: &[Vec<f64>; 2]| {
        let found: (Vec<_>, Vec<_>) = curve.unwrap().points.iter().map(|p| (p.x, p.y)).unzip();
        same(&found.0, x);
        same(&found.1, y);
    };
    for case in recorded().scores {
        println!("{}", case.name);
        let scores = score_in_batches(&case, 7);
        assert_eq!(scores, score_in_batches(&case, usize::MAX));
        assert_eq!(scores.matrix(), case.confusion);
        for (class, expected) in case.per_class.iter().enumerate() {
            same(&list(scores.class(class)), expected);
        }
        same(&list(scores.macro_average())[..3], &case.macro_average);
        same(
            &[scores.accuracy(), scores.balanced_accuracy(), scores.matthews()],
            &[case.accuracy, case.balanced_accuracy, case.matthews],
        );
        same(
            &[scores.log_loss(), scores.roc_auc(), scores.average_precision()].map(Option::unwrap),
            &[case.log_loss, case.roc_auc, case.average_precision],
        );
        if let Some(interval) = case.interval {
            same(&<[f64; 2]>::from(scores.accuracy_interval()), &interval);
        }
        let ranking = scores.ranking(1).unwrap();
        same_curve(ranking.roc(), &case.roc);
        same_curve(ranking.precision_recall(), &case.precision_recall);
    }
}

#[test]
fn the_sigmoid_matches_in_any_unit() {
    let Platt { truth, margins, sigmoid } = recorded().platt;
    for unit in [1.0, 1e-100, 1e100] {
        let rows: Vec<_> = margins.iter().map(|m| m * unit).zip(truth.iter().copied()).collect();
        let model = Calibrated::new(Given).fit(&line(&rows)).unwrap();
        let found = [model.calibration().slopes()[0] * unit, model.calibration().offsets()[0]];
        assert_close(&found, &sigmoid, 1e-5);
    }
}
