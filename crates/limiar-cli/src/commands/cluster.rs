//! `limiar cluster`

use std::io::{Read, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use limiar::AnyLearner;
use limiar::core::Batch;
use limiar::core::predict::arg_max;
use limiar::data::{Encoder, ReadOptions, Stream, Table, input};
use limiar::stats::{GaussianMixture, GaussianMixtureModel, Mixture};
use serde_json::json;

use crate::console::Console;
use crate::destination::Destination;
use crate::exit::Usage;
use crate::fitting::{Scaling, key_and_value};
use crate::reading::Data;
use crate::sheet::Sheet;
use crate::stopwatch::Stopwatch;
use crate::text::{counted, listed};

const EXAMPLES: &str = "\
Examples:
  limiar cluster points.csv
  limiar cluster iris.csv --label species -p components=3 -o clusters.csv
  limiar cluster sales.csv --keep id -p covariance=diagonal -p restarts=5

There is no label unless --label names one; it is then left out of the fit and copied to the output.
With --json, a summary is printed, and the rows are written only if -o names a file.";

/// Group the rows of a data file by a Gaussian mixture, as CSV
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("label", |label| label.help("A column of labels, to copy to the output and not fit")))]
pub(crate) struct Cluster {
    /// Where to write each row's cluster and its probability [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Set a parameter; `limiar models mixture` lists them
    #[arg(short, long = "param", value_name = "KEY=VALUE", value_parser = key_and_value)]
    params: Vec<(String, String)>,

    /// Copy this column to the output
    #[arg(long, value_name = "COL")]
    keep: Vec<String>,

    /// How to scale numbers; auto standardises them and keeps sparse data sparse
    #[arg(long, value_enum, default_value_t = Scaling::Auto)]
    scale: Scaling,

    #[command(flatten)]
    data: Data,
}

impl Cluster {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let mut watch = Stopwatch::start();
        let settings = self.settings(console.seed)?;
        let output = Destination::open(self.output.as_deref(), &[self.data.path()])?;
        // The rows are read twice, to fit and to answer, and a pipe gives them only once.
        let mut bytes = Vec::new();
        let mut file = input(self.data.path()).map_err(|error| self.data.blame(error))?;
        file.read_to_end(&mut bytes).map_err(|error| self.data.blame(error))?;
        let options = self.keep.iter().fold(self.data.unlabelled_options(), ReadOptions::keep);
        let table = self.data.read_from(&bytes[..], &options, console)?;
        warn_of_categories(&table, console);
        let rows = table.len();
        watch.lap("read");

        let (encoder, model) =
            self.fit(&settings, table, console).map_err(|error| self.data.blame(error))?;
        watch.lap("fit");
        if !(console.json && output.is_standard_output()) {
            let stream = Stream::new(&bytes[..], &encoder, &options)
                .map_err(|error| self.data.blame(error))?;
            output.save(|out| self.write(out, stream, &model))?;
        }
        watch.lap("write");

        let report = model.report();
        let shares = model.weights().iter().map(|weight| format!("{:.1}%", 100.0 * weight));
        let (found, shares) = (counted(model.weights().len(), "cluster"), listed(shares, 12));
        console.notice(format!(
            "Found {found} ({shares}), with a BIC of {:.1}: {}.",
            model.bic(),
            report.stop
        ));
        let json = || {
            json!({
                "rows": rows,
                "features": encoder.width(),
                "params": settings,
                "components": model.weights().len(),
                "weights": model.weights(),
                "log_likelihood": model.log_likelihood(),
                "bic": model.bic(),
                "aic": model.aic(),
                "converged": report.stop.converged(),
                "stop": report.stop,
                "steps": report.steps,
                "seconds": watch.to_json(),
            })
        };
        console.result(json, String::new)
    }

    fn settings(&self, seed: u64) -> Result<GaussianMixture> {
        let mut learner = AnyLearner::of(Mixture::new().seed(seed))?;
        for (key, value) in &self.params {
            if key.trim() == "priors" {
                bail!(Usage("`priors` are for classes, and clustering has none".into()));
            }
            learner = learner.set(key, value)?;
        }
        Ok(learner.downcast::<Mixture>().expect("it was made from one").each_class().clone())
    }

    fn fit(
        &self,
        settings: &GaussianMixture,
        table: Table,
        console: &Console,
    ) -> limiar::Result<(Encoder, GaussianMixtureModel)> {
        let rows: Vec<usize> = (0..table.len()).collect();
        let encoder = self.scale.trainer(AnyLearner::of(Mixture::new())?).encoder(&table, &rows)?;
        let (lines, weights) = (table.lines().clone(), table.weights().map(<[f64]>::to_vec));
        let features = table.into_features(&encoder)?;
        let batch = Batch::new(features, vec![0; rows.len()], 1)?;
        let batch = batch.watch(console.progress("clustering").watcher());
        let batch = weights.into_iter().try_fold(batch, Batch::weighted);
        let model = batch.and_then(|batch| settings.learn(&batch));
        Ok((encoder, model.map_err(|error| lines.locate(error))?))
    }

    /// The kept columns, the cluster counted from 1, and its probability.
    fn write(
        &self,
        out: &mut dyn Write,
        stream: Stream,
        model: &GaussianMixtureModel,
    ) -> Result<()> {
        let header = ["cluster", "probability"].map(String::from);
        let mut sheet = Sheet::start(out, stream.kept_names(), &header)?;
        for rows in stream {
            let rows = rows.map_err(|error| self.data.blame(error))?;
            let shares = model.responsibilities(rows.features());
            let shares =
                shares.map_err(|error| self.data.blame(rows.lines().locate(error)))?.transpose();
            sheet.add(&rows, |csv, row| {
                let shares = shares.column(row);
                let cluster = arg_max(shares.as_slice());
                csv.number((cluster + 1) as f64)?;
                csv.number(shares[cluster])
            })?;
        }
        Ok(sheet.finish()?)
    }
}

/// A category splits the rows perfectly, so it tends to decide the clusters by itself.
fn warn_of_categories(table: &Table, console: &Console) {
    let categorical = table.columns().iter().filter(|column| column.categories().is_some());
    let names: Vec<&str> = categorical.map(|column| column.name()).collect();
    if !names.is_empty() {
        let names = listed(names.into_iter(), 5);
        console.notice(format!(
            "Clusters tend to follow columns of categories ({names}); --ignore leaves one out."
        ));
    }
}
