//! `limiar export`

use std::path::PathBuf;

use anyhow::{Result, bail};
use limiar::Pipeline;
use limiar::libsvm::ClassNames;
use serde_json::{Map, json};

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
        let piped = output.is_standard_output();
        let pipeline = Pipeline::load(&self.model)?;
        let names = if self.number_classes { ClassNames::Number } else { ClassNames::Keep };
        let export = pipeline.to_libsvm(names)?;

        let ranges = export.needs_ranges().then(|| self.output.with_added_extension("range"));
        if piped && ranges.is_some() {
            bail!(Usage(
                "the model scales its features, so it takes two files; give -o FILE".into()
            ));
        }
        // The ranges are put in place only once the model that needs them is written out.
        output.save(|model| -> Result<()> {
            export.write_model(model)?;
            model.flush()?;
            let Some(ranges) = &ranges else { return Ok(()) };
            Destination::open(Some(ranges), &[&self.model])?.save(|out| export.write_ranges(out))
        })?;

        if let Some(ranges) = &ranges {
            let ranges = ranges.display();
            console.notice(format!(
                "The model takes scaled rows: pass data through `svm-scale -r {ranges}` first."
            ));
        }
        if pipeline.encoder().first_index().is_none() {
            let names = listed(pipeline.encoder().feature_names().collect::<Vec<_>>().iter(), 8);
            console.notice(format!("The features, numbered from 1, are {names}."));
        }
        let classes = export.labels().iter().zip(pipeline.classes());
        if self.number_classes {
            let pairs = classes.clone().map(|(number, label)| format!("{number} = {label}"));
            console.notice(format!("The classes are {}.", listed(pairs, usize::MAX)));
        }
        let classes: Map<_, _> = classes.map(|(n, label)| (n.to_string(), json!(label))).collect();
        let summary = json!({"output": self.output.to_str(), "ranges": ranges.as_ref().and_then(|path| path.to_str()), "classes": classes});
        if piped { Ok(()) } else { console.result(|| summary, String::new) }
    }
}
