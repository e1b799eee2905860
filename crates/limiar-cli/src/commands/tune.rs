//! `limiar tune`

use anyhow::Result;
use limiar::{AnyLearner, Search};

use crate::console::Console;
use crate::fitting::key_and_value;
use crate::searching::{Rivals, Searching};

const EXAMPLES: &str = "\
Examples:
  limiar tune wine.csv --model svm -o wine.model        The model's usual grid
  limiar tune wine.csv -p c=1,10,100 -p gamma=0.01,0.1  Six combinations
  limiar tune wine.csv --model knn -p k=3               Plain cross-validation";

/// Cross-validate a model's settings, and keep the best
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Tune {
    /// The kind of model; `limiar models` lists them
    #[arg(short, long, value_name = "NAME", default_value = "svm")]
    model: String,

    /// The values to try for a parameter [default: the model's usual grid]
    #[arg(short, long = "param", value_name = "KEY=V1,V2,…", value_parser = key_and_value)]
    params: Vec<(String, String)>,

    #[command(flatten)]
    searching: Searching,
}

impl Tune {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let trainer = self.searching.trainer(AnyLearner::named(&self.model)?, console);
        let mut grid: Vec<(&str, Vec<&str>)> = Vec::new();
        for (key, values) in &self.params {
            match grid.iter_mut().find(|(known, _)| *known == key.trim()) {
                Some((_, all)) => all.extend(values.split(',')),
                None => grid.push((key.trim(), values.split(',').collect())),
            }
        }
        if grid.is_empty() {
            let usual = trainer.learner().method().grid().iter();
            grid.extend(usual.map(|&(key, values)| (key, values.to_vec())));
        }
        let vary = |search: Search, (key, values): &(&str, Vec<&str>)| search.vary(key, values);
        let search = grid.iter().try_fold(Search::new(trainer), vary)?;
        let keys = grid.iter().map(|&(key, _)| key).collect();
        self.searching.run(search, &Rivals::Settings(keys), console)
    }
}
