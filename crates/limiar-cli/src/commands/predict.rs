//! `limiar predict`

use std::io;
use std::path::PathBuf;

use anyhow::{Result, bail};
use limiar::Pipeline;
use limiar::core::predict;
use limiar::data::{Label, ReadOptions, Rows, Stream, input};
use limiar::eval::Answers;
use serde_json::json;

use crate::console::Console;
use crate::destination::Destination;
use crate::exit::Usage;
use crate::reading::Data;
use crate::sheet::Sheet;
use crate::stopwatch::Stopwatch;

const EXAMPLES: &str = "\
Examples:
  limiar predict iris.model new.csv
  limiar predict iris.model new.csv --keep id --proba -o predictions.csv
  gunzip -c huge.csv.gz | limiar predict iris.model - | head";

/// Label the rows of a data file, as CSV
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Predict {
    /// The model file
    model: PathBuf,

    /// Where to write the predictions [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Add a column p_CLASS for each class's probability
    #[arg(long)]
    proba: bool,

    /// Copy this column to the output
    #[arg(long, value_name = "COL")]
    keep: Vec<String>,

    #[command(flatten)]
    data: Data,
}

impl Predict {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let mut watch = Stopwatch::start();
        let output = Destination::open(self.output.as_deref(), &[&self.model, self.data.path()])?;
        if console.json && output.is_standard_output() {
            bail!(Usage("the predictions are CSV; with --json, give -o FILE for them".into()));
        }
        let pipeline = Pipeline::load(&self.model)?;
        if self.proba {
            pipeline.probabilistic()?;
        }
        watch.lap("load");

        let options = self.keep.iter().fold(self.data.options(), ReadOptions::keep);
        let stream = input(self.data.path())
            .and_then(|file| Stream::new(file, pipeline.encoder(), &options));
        let mut stream = stream.map_err(|error| self.data.blame(error))?;
        let mut count = 0;
        // A bar would be drawn among the rows on a terminal.
        let bar = (!output.is_standard_output()).then(|| console.progress("predicting"));
        output.save(|out| -> Result<()> {
            let mut sheet =
                Sheet::start(out, stream.kept_names(), &self.header(pipeline.classes()))?;
            for rows in &mut stream {
                let rows = rows.map_err(|error| self.data.blame(error))?;
                watch.lap("read");
                let answers = self.answer(&pipeline, &rows)?;
                watch.lap("predict");
                write(&mut sheet, &rows, &answers, pipeline.classes())?;
                count += rows.features().len();
                bar.iter().for_each(|bar| bar.count(count, "rows"));
                watch.lap("write");
            }
            Ok(sheet.finish()?)
        })?;
        drop(bar);
        watch.lap("write");
        stream.notices().iter().for_each(|notice| console.notice(notice));
        console.result(|| json!({"rows": count, "seconds": watch.to_json()}), String::new)
    }

    fn header(&self, classes: &[Label]) -> Vec<String> {
        let probabilities = classes.iter().filter(|_| self.proba).map(|class| format!("p_{class}"));
        ["prediction".into()].into_iter().chain(probabilities).collect()
    }

    fn answer(&self, pipeline: &Pipeline, rows: &Rows) -> Result<Answers> {
        let answers = match self.proba {
            true => Answers::of(pipeline.model(), rows.features()),
            false => predict::classes(pipeline.model(), rows.features()).map(Answers::from_classes),
        };
        answers.map_err(|error| self.data.blame(pipeline.locate(error, rows.lines())))
    }
}

fn write(sheet: &mut Sheet, rows: &Rows, answers: &Answers, classes: &[Label]) -> io::Result<()> {
    let count = classes.len();
    sheet.add(rows, |csv, row| {
        csv.text(classes[answers.classes()[row]].as_str())?;
        let probabilities = answers.probabilities().map(|all| &all[row * count..][..count]);
        probabilities.into_iter().flatten().try_for_each(|&p| csv.number(p))
    })
}
