//! `limiar compare`

use anyhow::Result;
use limiar::{AnyLearner, Search};

use crate::console::Console;
use crate::searching::{Rivals, Searching};

const EXAMPLES: &str = "\
Examples:
  limiar compare wine.csv
  limiar compare visits.csv --group patient --score balanced-accuracy -o visits.model
  limiar compare digits.csv --model svm,knn,mlp";

/// Cross-validate every model that suits the data, and keep the best
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Compare {
    /// Try just these models, however slow they may be
    #[arg(short, long = "model", value_name = "NAME,…", value_delimiter = ',')]
    models: Vec<String>,

    #[command(flatten)]
    searching: Searching,
}

impl Compare {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let trainer = |learner| self.searching.trainer(learner, console);
        let named = self.models.iter().map(|name| AnyLearner::named(name.trim()).map(trainer));
        let search = match self.models.len() {
            0 => Search::every_model(trainer),
            _ => named.collect::<limiar::Result<_>>()?,
        };
        self.searching.run(search, &Rivals::Models, console)
    }
}
