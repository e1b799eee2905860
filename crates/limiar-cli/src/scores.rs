//! How a model's scores are shown.

use limiar::data::Label;
use limiar::eval::{ClassScores, Evaluation};
use serde_json::{Map, Value, json};

use crate::text::{counted, rounded, table};

pub(crate) fn to_json(scores: &Evaluation<Label>) -> Value {
    let of_class = |(label, class): (&Label, ClassScores)| {
        let ClassScores { precision, recall, f1, support } = class;
        let support = count(support);
        let scores =
            json!({"precision": precision, "recall": recall, "f1": f1, "support": support});
        (label.to_string(), scores)
    };
    let counts = |row: Vec<f64>| row.into_iter().map(count).collect::<Value>();
    json!({
        "rows": scores.rows(),
        "accuracy": scores.accuracy(),
        "balanced_accuracy": scores.balanced_accuracy(),
        "classes": scores.labels(),
        "per_class": scores.per_class().map(of_class).collect::<Map<_, _>>(),
        "confusion": scores.matrix().into_iter().map(counts).collect::<Value>(),
    })
}

/// A whole number, unless rows have weights.
fn count(weight: f64) -> Value {
    if weight as u64 as f64 == weight { (weight as u64).into() } else { weight.into() }
}

pub(crate) fn describe(scores: &Evaluation<Label>) -> String {
    let header = ["class", "precision", "recall", "F1", "support"].map(String::from).to_vec();
    let of_class = |(label, class): (&Label, ClassScores)| {
        let shares = [class.precision, class.recall, class.f1].map(|share| format!("{share:.3}"));
        [&[label.to_string()][..], &shares, &[rounded(class.support)]].concat()
    };
    format!(
        "Accuracy {:.4} on {}; balanced accuracy {:.4}.\n\n{}",
        scores.accuracy(),
        counted(scores.rows(), "row"),
        scores.balanced_accuracy(),
        table(1, [header].into_iter().chain(scores.per_class().map(of_class))),
    )
}
