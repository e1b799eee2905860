//! What `tune` and `compare` share: search, refit the best, and report.

mod report;

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use limiar::data::{Label, Table};
use limiar::eval::{CrossValidation, Score, Splitter};
use limiar::{AnyLearner, Findings, Search, Trainer};

use crate::commands::warn_unless_converged;
use crate::console::Console;
use crate::destination::Destination;
use crate::fitting::Fitting;
use crate::reading::Data;
use crate::splitting::Splitting;
use crate::stopwatch::Stopwatch;
use crate::text::listed;
use report::Report;

#[derive(clap::Args)]
pub(crate) struct Searching {
    /// Refit the best on every row, and save it here
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,

    /// The number of folds
    #[arg(long, value_name = "K", default_value_t = 5, value_parser = clap::value_parser!(u32).range(2..))]
    folds: u32,

    /// What to rank by
    #[arg(long, value_name = "NAME", default_value_t = Score::Accuracy, value_parser = score())]
    score: Score,

    #[command(flatten)]
    splitting: Splitting,

    #[command(flatten)]
    fitting: Fitting,

    #[command(flatten)]
    data: Data,
}

fn score() -> impl TypedValueParser<Value = Score> {
    let named = |name: String| Score::ALL.into_iter().find(|score| score.name() == name);
    PossibleValuesParser::new(Score::ALL.map(Score::name))
        .map(move |name| named(name).unwrap_or_default())
}

/// How the candidates differ.
pub(crate) enum Rivals<'a> {
    Models,
    /// In the parameters that have these keys.
    Settings(Vec<&'a str>),
}

impl Searching {
    pub(crate) fn trainer(&self, learner: AnyLearner, console: &Console) -> Trainer {
        self.fitting.trainer(learner.seeded(console.seed), console)
    }

    pub(crate) fn run(&self, search: Search, rivals: &Rivals, console: &Console) -> Result<()> {
        let mut watch = Stopwatch::start();
        let open = |path| Destination::open(Some(path), &[self.data.path()]);
        let output = self.output.as_deref().map(open).transpose()?;
        let table = self.data.read(&self.splitting.reading(self.data.options()), console)?;
        watch.lap("read");

        let findings =
            self.search(search, &table, console).map_err(|error| self.data.blame(error))?;
        let best = findings.best().map_err(|error| self.data.blame(error))?;
        mention_classes(&findings, console);
        let folds = self.splitting.describe(findings.folds());
        let report =
            Report { findings: &findings, rivals, score: self.score, folds, rows: table.len() };
        watch.lap("search");

        let piped = output.as_ref().is_some_and(Destination::is_standard_output);
        let saved =
            output.map(|output| self.save(best, table, output, &mut watch, console)).transpose();
        // A failure to save is no reason to lose what a long search found.
        if !piped {
            let name = saved.as_ref().ok().and_then(Option::as_deref);
            console.result(|| report.to_json(name, &watch), || report.describe(name))?;
        }
        saved.map(drop)
    }

    fn search(&self, search: Search, table: &Table, console: &Console) -> limiar::Result<Findings> {
        let splitter = Splitter::folds(self.folds as usize).seed(console.seed);
        let splitter = self.splitting.apply(splitter, table);
        let search = search.validation(CrossValidation::new().splitter(splitter).score(self.score));
        search.watch(console.progress("cross-validating").watcher()).run(table)
    }

    /// Gives the name of the file.
    fn save(
        &self,
        best: &Trainer,
        table: Table,
        output: Destination,
        watch: &mut Stopwatch,
        console: &Console,
    ) -> Result<String> {
        let watcher = console.progress(format!("fitting {}", best.learner().name())).watcher();
        let pipeline =
            best.clone().watch(watcher).fit(table).map_err(|error| self.data.blame(error))?;
        watch.lap("fit");
        warn_unless_converged(&pipeline, console);
        let name = output.name().to_owned();
        output.save(|out| pipeline.write(out))?;
        watch.lap("write");
        Ok(name)
    }
}

fn mention_classes(findings: &Findings, console: &Console) {
    let mention = |what: &str, classes: &[Label]| {
        if !classes.is_empty() {
            console.notice(format!("{what}: {}.", listed(classes.iter(), 8)));
        }
    };
    mention(
        "Classes with fewer rows than folds, which some folds cannot test",
        findings.scarce_classes(),
    );
    mention(
        "Classes that a fold tests but never learned, where they count as wrong",
        findings.unlearned_classes(),
    );
}
