//! How a model's scores are shown.

use limiar::data::Label;
use limiar::eval::{ClassScores, Evaluation};
use serde_json::{Map, Value, json};

use crate::text::{counted, rounded, table};

/// The most classes whose confusion matrix is printed, and what is printed in its place.
const MAX_COLUMNS: usize = 30;
const MAX_MISTAKES: usize = 20;

pub(crate) fn to_json(scores: &Evaluation<Label>) -> Value {
    let of_class = |ClassScores { precision, recall, f1, support }| json!({"precision": precision, "recall": recall, "f1": f1, "support": count(support)});
    let per_class = scores.per_class().map(|(label, class)| (label.to_string(), of_class(class)));
    let counts = |row: Vec<f64>| row.into_iter().map(count).collect::<Value>();
    let [roc_auc, average_precision] = scores.areas();
    json!({
        "rows": scores.rows(),
        "accuracy": scores.accuracy(),
        "accuracy_interval": scores.accuracy_interval(),
        "balanced_accuracy": scores.balanced_accuracy(),
        "matthews": scores.matthews(),
        "log_loss": scores.log_loss(),
        "roc_auc": roc_auc,
        "average_precision": average_precision,
        "classes": scores.labels(),
        "per_class": per_class.collect::<Map<_, _>>(),
        "macro_average": of_class(scores.macro_average()),
        "confusion": scores.matrix().into_iter().map(counts).collect::<Value>(),
    })
}

/// A whole number, unless rows have weights.
fn count(weight: f64) -> Value {
    if weight as u64 as f64 == weight { (weight as u64).into() } else { weight.into() }
}

pub(crate) fn describe(scores: &Evaluation<Label>) -> String {
    let (low, high) = scores.accuracy_interval();
    let mut text = format!(
        "Accuracy {:.4} on {} (95% interval {low:.4} to {high:.4}, if they are new to the model).\n\n",
        scores.accuracy(),
        counted(scores.rows(), "row"),
    );
    let [roc_auc, average_precision] = scores.areas();
    let overall = [
        ("balanced accuracy", Some(scores.balanced_accuracy())),
        ("Matthews correlation", Some(scores.matthews())),
        ("log loss", scores.log_loss()),
        ("ROC AUC", roc_auc),
        ("average precision", average_precision),
    ];
    let row =
        |(name, value): (&str, Option<f64>)| Some(vec![name.into(), format!("{:.4}", value?)]);
    text += &table(1, overall.into_iter().filter_map(row));
    let confusion =
        if scores.labels().len() <= MAX_COLUMNS { matrix(scores) } else { mistakes(scores) };
    format!("{text}\n{}\n{confusion}", classes(scores))
}

fn classes(scores: &Evaluation<Label>) -> String {
    let header = ["class", "precision", "recall", "F1", "support"].map(String::from).to_vec();
    let row = |name: &str, class: ClassScores| {
        let shares = [class.precision, class.recall, class.f1].map(|share| format!("{share:.3}"));
        [&[name.into()][..], &shares, &[rounded(class.support)]].concat()
    };
    let rows = scores.per_class().map(|(label, class)| row(label.as_str(), class));
    table(1, [header].into_iter().chain(rows).chain([row("(mean)", scores.macro_average())]))
}

fn matrix(scores: &Evaluation<Label>) -> String {
    let labels = || scores.labels().iter().map(Label::to_string);
    let header = ["true \\ predicted".into()].into_iter().chain(labels()).collect();
    let row = |(label, counts): (String, Vec<f64>)| {
        [label].into_iter().chain(counts.into_iter().map(rounded)).collect()
    };
    table(1, [header].into_iter().chain(labels().zip(scores.matrix()).map(row)))
}

fn mistakes(scores: &Evaluation<Label>) -> String {
    let header = ["true", "predicted", "count"].map(String::from).to_vec();
    let label = |class: usize| scores.labels()[class].to_string();
    let row = |(truth, predicted, count)| vec![label(truth), label(predicted), rounded(count)];
    let rows = scores.mistakes().into_iter().take(MAX_MISTAKES).map(row);
    let rows = table(2, [header].into_iter().chain(rows));
    format!("The commonest mistakes (--json has the whole confusion matrix):\n{rows}")
}
