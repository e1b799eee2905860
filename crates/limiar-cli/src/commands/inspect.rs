//! `limiar inspect`

use std::path::PathBuf;

use anyhow::Result;
use limiar::data::{Categories, Column, Encoder};
use limiar::prelude::{Model, Stop, Svm};
use limiar::registry::as_text;
use limiar::{Learned, Pipeline};
use serde_json::{Value, json};

use crate::console::Console;
use crate::text::{counted, listed, rounded, table};

const EXAMPLES: &str = "\
Examples:
  limiar inspect iris.model
  limiar inspect iris.model --json";

/// The most rows of any one table that are shown unasked.
const SHOWN: usize = 24;

/// Show what a model takes, how it was trained and what it learned
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Inspect {
    /// The model file
    model: PathBuf,

    /// Show long tables in full
    #[arg(long)]
    all: bool,
}

impl Inspect {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let pipeline = Pipeline::load(&self.model)?;
        let most = if self.all { usize::MAX } else { SHOWN };
        console.result(|| to_json(&pipeline), || describe(&pipeline, most))
    }
}

/// Each column with the number of its first feature.
fn columns(encoder: &Encoder) -> impl Iterator<Item = (&Column, usize)> {
    encoder.columns().iter().scan(0, |next, column| {
        let one_hot = column.categories().filter(|_| encoder.categories() == Categories::OneHot);
        Some((column, std::mem::replace(next, *next + one_hot.map_or(1, <[_]>::len))))
    })
}

fn to_json(pipeline: &Pipeline) -> Value {
    let (model, encoder) = (pipeline.model(), pipeline.encoder());
    let column = |(column, at): (&Column, usize)| match column.categories() {
        Some(categories) => json!({"name": column.name(), "categories": categories}),
        None => {
            let scaler = encoder.scaler();
            json!({"name": column.name(), "shift": scaler.shift(at), "scale": scaler.scale(at)})
        }
    };
    let learned = |table: &Learned| {
        let values = table.values.row_iter().map(|row| row.iter().copied().collect::<Value>());
        json!({
            "title": table.title,
            "rows": row_names(pipeline, table).collect::<Value>(),
            "columns": table.columns,
            "values": values.collect::<Value>(),
        })
    };
    json!({
        "model": model.method().name(),
        "params": pipeline.settings(),
        "label": encoder.label_name(),
        "classes": pipeline.classes(),
        "features": model.width(),
        "columns": columns(encoder).map(column).collect::<Value>(),
        "probabilities": model.as_probabilistic().is_some(),
        "converged": model.report().stop.converged(),
        "stop": model.report().stop,
        "steps": model.report().steps,
        "learned": pipeline.learned().iter().map(learned).collect::<Value>(),
    })
}

fn describe(pipeline: &Pipeline, most: usize) -> String {
    let (model, report) = (pipeline.model(), pipeline.model().report());
    let settings =
        pipeline.settings().iter().map(|(key, value)| format!("{key}={}", as_text(value)));
    let steps =
        (report.steps > 0).then(|| format!(" after {}", counted(report.steps as usize, "step")));
    let training = format!("{}{}", report.stop, steps.unwrap_or_default());
    let imported = model.method().is::<Svm>() && report.stop == Stop::Direct;
    let probabilities = match (model.as_calibrated(), model.as_probabilistic()) {
        (Some(_), _) => "calibrated on held-out folds",
        (None, Some(_)) => "the model's own",
        (None, None) => "none",
    };
    let facts = [
        ("Model", format!("{} ({})", model.method().name(), model.method().about())),
        ("Settings", settings.collect::<Vec<_>>().join(" ")),
        ("Training", if imported { "not recorded by LIBSVM".into() } else { training }),
        ("Probabilities", probabilities.into()),
        ("Label", pipeline.encoder().label_name().unwrap_or_default().into()),
        ("Classes", listed(pipeline.classes().iter(), most)),
        ("Features", model.width().to_string()),
    ];
    let facts = facts.into_iter().filter(|fact| !fact.1.is_empty());
    let facts = table(2, facts.map(|(name, fact)| vec![name.into(), fact]));
    let learned = pipeline.learned();
    let tables = learned.iter().take(most).map(|table| describe_learned(pipeline, table, most));
    let parts = [facts, describe_columns(pipeline.encoder(), most)].into_iter().chain(tables);
    parts.collect::<Vec<_>>().join("\n") + &more(learned.len(), most, "table")
}

fn more(count: usize, most: usize, noun: &str) -> String {
    let note = || format!("… and {} more; --all shows them\n", counted(count - most, noun));
    if count > most { note() } else { String::new() }
}

fn row_names<'a>(pipeline: &'a Pipeline, learned: &'a Learned) -> impl Iterator<Item = String> {
    let features = learned.rows.is_none().then(|| pipeline.encoder().feature_names());
    learned.rows.iter().flatten().cloned().chain(features.into_iter().flatten())
}

fn describe_learned(pipeline: &Pipeline, learned: &Learned, most: usize) -> String {
    let most_columns = most / 2;
    let columns = learned.columns.iter().take(most_columns).cloned();
    let header = [learned.title.clone()].into_iter().chain(columns).collect();
    let rows = row_names(pipeline, learned).zip(learned.values.row_iter()).map(|(name, row)| {
        let values = row.iter().take(most_columns).map(|&value| rounded(value));
        [format!("  {name}")].into_iter().chain(values).collect()
    });
    table(1, [header].into_iter().chain(rows.take(most)))
        + &more(learned.values.nrows(), most, "row")
        + &more(learned.values.ncols(), most_columns, "column")
}

fn describe_columns(encoder: &Encoder, most: usize) -> String {
    let scaler = encoder.scaler();
    let number = |at| match (scaler.shift(at), scaler.scale(at)) {
        (0.0, 1.0) => "x".into(),
        (0.0, scale) => format!("x / {}", rounded(scale)),
        (shift, scale) => {
            let sign = if shift < 0.0 { '+' } else { '-' };
            format!("(x {sign} {}) / {}", rounded(shift.abs()), rounded(scale))
        }
    };
    let form = if encoder.categories() == Categories::OneHot { "one-hot" } else { "codes" };
    let named = columns(encoder).map(|(column, at)| match column.categories() {
        Some(all) => vec![column.name().into(), format!("{form}: {}", listed(all.iter(), most))],
        None => vec![column.name().into(), number(at)],
    });
    let indexed = encoder.feature_names().enumerate().map(|(at, index)| vec![index, number(at)]);
    let (rows, count): (Vec<_>, _) = match encoder.columns().len() {
        0 => (indexed.take(most).collect(), encoder.width()),
        count => (named.take(most).collect(), count),
    };
    let header = vec!["Column".into(), "Given to the model as".into()];
    table(2, [header].into_iter().chain(rows)) + &more(count, most, "column")
}
