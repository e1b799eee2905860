//! `limiar plot`

mod boundary;
mod sample;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use limiar::Pipeline;
use limiar::data::Label;
use limiar::eval::{Scores, Splitter};
use limiar::plot::{self, Figure, LearningCurve};
use serde_json::json;

use super::evaluate;
use crate::console::Console;
use crate::destination::Destination;
use crate::exit::Usage;
use crate::reading::Data;
use crate::stopwatch::Stopwatch;
use sample::Sample;

const FOLDS: usize = 5;
const NOT_REFITTABLE: &str =
    "a learning curve refits the model, but its file does not record all of its parameters";

const EXAMPLES: &str = "\
Examples:
  limiar plot iris.model iris.csv -o regions.svg
  limiar plot iris.model iris.csv -x petal_length -y petal_width -o petals.svg
  limiar plot iris.model test.csv --kind confusion -o confusion.svg";

/// Draw a model and labelled rows as an SVG picture
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Plot {
    /// The model file
    model: PathBuf,

    /// What to draw
    #[arg(long, value_enum, default_value_t = Kind::Boundary)]
    kind: Kind,

    /// The feature to draw across [default: the first principal component, if there are more than two]
    #[arg(short, long, value_name = "FEATURE", requires = "y")]
    x: Option<String>,

    /// The feature to draw upwards
    #[arg(short, long, value_name = "FEATURE", requires = "x")]
    y: Option<String>,

    /// The words above the picture
    #[arg(long)]
    title: Option<String>,

    /// Where to save the picture; - for standard output
    #[arg(short, long, value_name = "FILE.svg")]
    output: PathBuf,

    #[command(flatten)]
    data: Data,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    /// The rows over the model's decision regions, with any margins, support vectors and ellipses
    Boundary,
    /// How often each class is taken for each other
    Confusion,
    /// True against false positives, at every threshold
    Roc,
    /// Cross-validated accuracy, when the model is refitted on more and more rows
    Learning,
}

impl Plot {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        self.check()?;
        let output = Destination::open(Some(&self.output), &[&self.model, self.data.path()])?;
        let figure = self.draw(&Pipeline::load(&self.model)?, console)?;
        let (name, piped) = (output.name().to_owned(), output.is_standard_output());
        output.save(|out| writeln!(out, "{figure}"))?;
        if piped {
            Ok(())
        } else {
            console.result(|| json!({ "output": name }), || format!("Saved {name}."))
        }
    }

    fn check(&self) -> Result<()> {
        if self.x.is_some() && self.kind != Kind::Boundary {
            bail!(Usage("-x and -y are only for --kind boundary".into()));
        }
        if self.output.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("svg")) {
            bail!(Usage(format!(
                "pictures are SVG, so {} should end in .svg",
                self.output.display()
            )));
        }
        Ok(())
    }

    fn draw(&self, pipeline: &Pipeline, console: &Console) -> Result<Figure> {
        let model = pipeline.model().method().name();
        let title = |what: &str| self.title.clone().unwrap_or_else(|| format!("{what} of {model}"));
        let sample =
            || Sample::read(pipeline, &self.data, console).map_err(|error| self.data.blame(error));
        let scored = |title: String, draw: fn(&str, &Scores, &[Label]) -> plot::Result<Figure>| {
            let scores = evaluate::score(pipeline, &self.data, &mut Stopwatch::start(), console)?;
            draw(&title, &scores, scores.labels()).map_err(|error| self.data.blame(error))
        };
        match self.kind {
            Kind::Boundary => {
                let pair = self.x.as_deref().zip(self.y.as_deref());
                let columns = pair
                    .map(|pair| boundary::columns(pipeline.encoder(), pair.into()))
                    .transpose()?;
                let sample = sample()?;
                let _bar = console.progress("drawing");
                Ok(boundary::draw(&title("Decision regions"), pipeline, &sample, columns)?)
            }
            Kind::Confusion => scored(title("Confusion matrix"), |title, scores, names| {
                plot::confusion(title, scores, names)
            }),
            Kind::Roc => scored(title("ROC"), plot::roc),
            Kind::Learning => {
                let learner = pipeline.learner().context(NOT_REFITTABLE)?;
                let sample = sample()?;
                let folds = Splitter::folds(sample.rows.len().clamp(2, FOLDS)).seed(console.seed);
                let _bar = console.progress(format!("refitting {model}"));
                let curve = LearningCurve::measure(&learner, &sample.rows, &folds, console.seed);
                let curve = curve
                    .map_err(|error| self.data.blame(pipeline.locate(error, &sample.lines)))?;
                Ok(curve.draw(&title("Learning curve")))
            }
        }
    }
}
