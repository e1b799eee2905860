//! `limiar evaluate`

use std::path::PathBuf;

use anyhow::Result;
use limiar::Pipeline;
use limiar::data::{Label, Notice, Rows, Stream, input};
use limiar::eval::{Answers, Evaluation};

use crate::console::Console;
use crate::reading::Data;
use crate::scores;
use crate::stopwatch::Stopwatch;
use crate::text::listed;

const EXAMPLES: &str = "\
Examples:
  limiar evaluate iris.model test.csv
  limiar evaluate iris.model test.csv --json";

/// Score a model on labelled rows that it was not trained on
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Evaluate {
    /// The model file
    model: PathBuf,

    #[command(flatten)]
    data: Data,
}

impl Evaluate {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let mut watch = Stopwatch::start();
        let pipeline = Pipeline::load(&self.model)?;
        watch.lap("load");
        let evaluation = score(&pipeline, &self.data, &mut watch, console)?;
        let json = || {
            let mut json = scores::to_json(&evaluation);
            watch.lap("predict");
            json["seconds"] = watch.to_json();
            json
        };
        console.result(json, || scores::describe(&evaluation))
    }
}

/// Scores the model on a file, and gives notice of anything odd in it.
pub(super) fn score(
    pipeline: &Pipeline,
    data: &Data,
    watch: &mut Stopwatch,
    console: &Console,
) -> Result<Evaluation<Label>> {
    let evaluation = stream_scores(pipeline, data, watch, console);
    let evaluation = evaluation.map_err(|error| data.blame(error))?;
    if !evaluation.unseen().is_empty() {
        let unseen = listed(evaluation.unseen().iter(), 8);
        console.notice(format!("labels that the model never saw count as wrong: {unseen}"));
    }
    Ok(evaluation)
}

fn stream_scores(
    pipeline: &Pipeline,
    data: &Data,
    watch: &mut Stopwatch,
    console: &Console,
) -> limiar::Result<Evaluation<Label>> {
    let file = input(data.path())?;
    let mut stream = Stream::labelled(file, pipeline.encoder(), &data.options())?;
    let (mut evaluation, mut count) = (Evaluation::new(pipeline.classes()), 0);
    let bar = console.progress("evaluating");
    let mut unlabelled = 0;
    for rows in &mut stream {
        let rows = rows?;
        watch.lap("read");
        let added = add(&mut evaluation, pipeline, &rows);
        unlabelled += added.map_err(|error| pipeline.locate(error, rows.lines()))?;
        count += rows.features().len();
        bar.count(count, "rows");
        watch.lap("predict");
    }
    drop(bar);
    stream.notices().iter().for_each(|notice| console.notice(notice));
    if unlabelled > 0 {
        console.notice(Notice::Unlabelled { rows: unlabelled });
    }
    if evaluation.total() == 0.0 {
        let problem = "there is no row to score, with a label and a weight above 0".into();
        return Err(limiar::data::Error::Data { problem }.into());
    }
    Ok(evaluation)
}

/// Scores the rows that have a label, and gives the number that have none.
fn add(
    evaluation: &mut Evaluation<Label>,
    pipeline: &Pipeline,
    rows: &Rows,
) -> limiar::core::Result<usize> {
    let all = rows.features();
    let labelled: Vec<usize> = (0..all.len()).filter(|&row| rows.label(row).is_some()).collect();
    let features = if labelled.len() == all.len() { all.view() } else { all.select(&labelled) };
    let answers = Answers::of(pipeline.model(), &features);
    let answers = answers.map_err(|error| error.map_row(|row| labelled[row]))?;
    let weights: Option<Vec<f64>> =
        rows.weights().map(|all| labelled.iter().map(|&row| all[row]).collect());
    evaluation.add(
        &answers,
        labelled.iter().filter_map(|&row| rows.label(row)),
        weights.as_deref(),
    )?;
    Ok(all.len() - labelled.len())
}
