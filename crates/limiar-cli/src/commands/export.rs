//! `limiar export`

use std::path::PathBuf;

use anyhow::{Result, bail};
use limiar::Pipeline;
use limiar::libsvm::{ClassNames, LibsvmExport};
use serde_json::json;

use crate::console::Console;
use crate::destination::Destination;
use crate::exit::Usage;
use crate::text::listed;

const EXAMPLES: &str = "\
Examples:
  limiar export wine.model --format libsvm -o wine.svm
  svm-scale -r wine.svm.range new.txt > scaled.txt
  svm-predict scaled.txt wine.svm predictions.txt";

/// Write an SVM in the form that LIBSVM's svm-predict reads
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Export {
    /// The model file
    model: PathBuf,

    /// The form to write
    #[arg(long, value_enum, default_value_t = Format::Libsvm)]
    format: Format,

    /// Where to write it. If the model scales its features, FILE.range is written for svm-scale
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// Replace the class names with 1, 2, 3…, since LIBSVM's classes are whole numbers
    #[arg(long)]
    number_classes: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Libsvm,
}

impl Export {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let Format::Libsvm = self.format;
        let output = Destination::open(Some(&self.output), &[&self.model])?;
        let pipeline = Pipeline::load(&self.model)?;
        let names = if self.number_classes { ClassNames::Number } else { ClassNames::Keep };
        let export = pipeline.to_libsvm(names)?;
        let piped = output.is_standard_output();
        if piped && export.needs_ranges() {
            bail!(Usage(
                "the model scales its features, so it takes two files: give -o FILE".into()
            ));
        }

        // The ranges are put in place only once the model that needs them is written out.
        output.save(|model| -> Result<()> {
            export.write_model(model)?;
            model.flush()?;
            if export.needs_ranges() {
                let ranges = Destination::open(Some(&self.ranges()), &[&self.model])?;
                ranges.save(|ranges| export.write_ranges(ranges))?;
            }
            Ok(())
        })?;
        self.explain(&pipeline, &export, console);
        let json = || {
            let ranges = export.needs_ranges().then(|| self.ranges().display().to_string());
            json!({"ranges": ranges, "classes": pipeline.classes(), "labels": export.labels()})
        };
        if piped { Ok(()) } else { console.result(json, String::new) }
    }

    fn ranges(&self) -> PathBuf {
        self.output.with_added_extension("range")
    }

    /// Says what rows the exported model takes, and what its answers mean.
    fn explain(&self, pipeline: &Pipeline, export: &LibsvmExport, console: &Console) {
        let ranges = self.ranges().display().to_string();
        if export.needs_ranges() {
            console.notice(format!("pass rows through `svm-scale -r {ranges}` before svm-predict"));
        } else if self.ranges().exists() {
            console.notice(format!("this model takes unscaled rows; {ranges} is not for it"));
        }
        let columns = pipeline.encoder().columns();
        if !columns.is_empty() {
            let names = listed(columns.iter().map(|column| column.name()), 8);
            console.notice(format!("the features, numbered from 1, are {names}"));
        }
        if self.number_classes {
            let classes = export.labels().iter().zip(pipeline.classes());
            let classes = classes.map(|(number, label)| format!("{number} = {label}"));
            console.notice(format!("the classes are {}", listed(classes, usize::MAX)));
        }
    }
}
