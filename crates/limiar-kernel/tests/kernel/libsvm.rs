//! Against the answers that `record_libsvm.py` took from LIBSVM.

use limiar_core::nalgebra::DMatrix;
use limiar_kernel::{Dataset, Learner, Svm};
use serde::Deserialize;

#[derive(Deserialize)]
struct Record {
    rows: Vec<Vec<f64>>,
    labels: Vec<u8>,
    queries: Vec<Vec<f64>>,
    answers: Vec<Answer>,
}

#[derive(Deserialize)]
struct Answer {
    settings: Svm,
    objectives: Vec<f64>,
    /// Positive for the first class of a pair.
    decisions: Vec<Vec<f64>>,
}

#[test]
fn every_kernel_gives_libsvms_objective_and_decisions() {
    let record: Record = serde_json::from_str(include_str!("libsvm.json")).unwrap();
    let data = Dataset::new(&record.rows, record.labels).unwrap();
    let data = data.class_weighted(|&label| if label == 1 { 3.0 } else { 1.0 }).unwrap();
    assert_eq!(record.answers.len(), 4);
    for Answer { settings, objectives, decisions } in record.answers {
        let recorded = DMatrix::from_fn(decisions.len(), 3, |row, pair| -decisions[row][pair]);
        // LIBSVM keeps kernel values in f32, which limits its own precision.
        for (tolerance, allowed) in [(1e-3, 2e-2), (1e-8, 5e-4)] {
            let model = settings.clone().tolerance(tolerance).fit(&data).unwrap();
            for (ours, theirs) in model.dual_objectives().unwrap().iter().zip(&objectives) {
                assert!(
                    (ours / theirs - 1.0).abs() < 1e-5,
                    "{settings:?}: {ours} against {theirs}"
                );
            }
            let gap = (model.decisions(&record.queries).unwrap() - &recorded).amax();
            assert!(gap < allowed, "{settings:?}: decisions differ by {gap}");
        }
    }
}
