//! `limiar train`

use std::path::PathBuf;

use anyhow::Result;
use limiar::data::{Label, Table};
use limiar::eval::{Evaluation, Splitter};
use limiar::prelude::{Model, Stop};
use limiar::{AnyLearner, Pipeline, Trainer};
use serde_json::json;

use crate::console::Console;
use crate::destination::Destination;
use crate::fitting::{Fitting, key_and_value};
use crate::reading::Data;
use crate::scores;
use crate::splitting::Splitting;
use crate::stopwatch::Stopwatch;
use crate::text::counted;

const EXAMPLES: &str = "\
Examples:
  limiar train iris.csv -o iris.model
  limiar train digits.csv --holdout 0.2 -p c=10 -p gamma=0.01
  limiar train wine.csv --label cultivar --model knn -p k=3 -o wine.model";

/// Fit a model to a data file, and save it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Train {
    /// Where to save the model
    #[arg(short, long, value_name = "MODEL", required_unless_present = "holdout")]
    output: Option<PathBuf>,

    /// The kind of model; `limiar models` lists them
    #[arg(short, long, value_name = "NAME", default_value = "svm")]
    model: String,

    /// Set a parameter; `limiar models NAME` lists them
    #[arg(short, long = "param", value_name = "KEY=VALUE", value_parser = key_and_value)]
    params: Vec<(String, String)>,

    /// Keep this share of each class out of training, and score the model on it
    #[arg(long, value_name = "SHARE", value_parser = share)]
    holdout: Option<f64>,

    #[command(flatten)]
    splitting: Splitting,

    #[command(flatten)]
    fitting: Fitting,

    #[command(flatten)]
    data: Data,
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = text.parse().ok().filter(|share| 0.0 < *share && *share < 1.0);
    share.ok_or("expected a number between 0 and 1, such as 0.2")
}

struct Fit {
    pipeline: Pipeline,
    rows: usize,
    held_out: Option<Evaluation<Label>>,
}

impl Train {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let mut watch = Stopwatch::start();
        let mut learner = AnyLearner::named(&self.model)?.seeded(console.seed);
        for (key, value) in &self.params {
            learner = learner.set(key, value)?;
        }
        let open = |path| Destination::open(Some(path), &[self.data.path()]);
        let output = self.output.as_deref().map(open).transpose()?;
        let table = self.data.read(&self.splitting.reading(self.data.options()), console)?;
        watch.lap("read");

        let Fit { pipeline, rows, held_out } = {
            let watcher = console.progress(format!("fitting {}", learner.name())).watcher();
            let trainer = self.fitting.trainer(learner.clone(), console).watch(watcher);
            self.fit(&trainer, table, console.seed).map_err(|error| self.data.blame(error))?
        };
        watch.lap("fit");
        warn_unless_converged(&pipeline, console);

        let piped = output.as_ref().is_some_and(Destination::is_standard_output);
        let saved = output.as_ref().map(|output| format!("Saved {}.\n", output.name()));
        output.map(|output| output.save(|out| pipeline.write(out))).transpose()?;
        watch.lap("write");
        if piped {
            return Ok(());
        }

        let (report, width) = (pipeline.model().report(), pipeline.model().width());
        let json = || {
            json!({
                "model": learner.name(),
                "params": pipeline.settings(),
                "rows": rows,
                "features": width,
                "classes": pipeline.classes(),
                "converged": report.stop.converged(),
                "stop": report.stop,
                "steps": report.steps,
                "holdout": held_out.as_ref().map(scores::to_json),
                "seconds": watch.to_json(),
            })
        };
        let text = || {
            let held_out = held_out
                .as_ref()
                .map(|scores| format!("\nOn the held-out rows:\n{}", scores::describe(scores)));
            format!(
                "Trained {learner} on {}, {} and {} in {:.3} s: {}.\n{}{}",
                counted(rows, "row"),
                counted(width, "feature"),
                counted(pipeline.classes().len(), "class"),
                watch.seconds("fit"),
                report.stop,
                saved.unwrap_or_default(),
                held_out.unwrap_or_default(),
            )
        };
        console.result(json, text)
    }

    fn fit(&self, trainer: &Trainer, table: Table, seed: u64) -> limiar::Result<Fit> {
        let Some(share) = self.holdout else {
            return Ok(Fit { rows: table.len(), pipeline: trainer.fit(table)?, held_out: None });
        };
        let splitter = self.splitting.apply(Splitter::hold_out(share).seed(seed), &table);
        let split = splitter.split(table.labels())?.remove(0);
        let pipeline = trainer.fit_rows(&table, &split.train)?;
        let scores = pipeline.evaluate_rows(&table, &split.test)?;
        Ok(Fit { pipeline, rows: split.train.len(), held_out: Some(scores) })
    }
}

/// Gives notice of a fit that was cut short, with the parameters that could help.
pub(crate) fn warn_unless_converged(pipeline: &Pipeline, console: &Console) {
    let stop = pipeline.model().report().stop;
    let limit =
        ["epochs", "iterations"].into_iter().find(|&key| pipeline.settings().contains_key(key));
    let advice = match limit.filter(|_| stop == Stop::Limit) {
        Some(key) => format!("; a larger `-p {key}=N`, or another model, may fit better"),
        None => String::new(),
    };
    if !stop.converged() {
        console.notice(format!("the fit did not converge: it {stop}{advice}"));
    }
}
