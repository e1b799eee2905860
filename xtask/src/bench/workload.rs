//! The table of workloads, and the choice among them.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result};
use limiar::AnyLearner;
use serde::{Deserialize, Serialize};

/// The groups that the word `headline` stands for.
const HEADLINE: [&str; 6] = ["kernel", "linear", "network", "nearest", "bayes", "tools"];

/// What is done with a learner and a set.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Task {
    /// Fit and predict, from a slice of `f32` or from sparse rows.
    Fit,
    /// The same from a slice of `f64`.
    F64,
    /// The same from a matrix of `f64` that lies column by column.
    Matrix,
    /// Predict one row at a time.
    Row,
    /// Fit with calibration, and predict probabilities.
    Calibrate,
    /// Cross-validate every combination of the settings' values.
    Grid,
    /// Read the training rows from a CSV file.
    Read,
    /// Train and predict with the program, from file to file.
    Program,
    /// Fit and predict against Limiar on one thread.
    OneThread,
    /// Fit and predict against Limiar on AVX2.
    Avx2,
    /// Fit and predict from a tenth of the training rows, against Limiar on all of them.
    Tenfold,
    /// Check the answers against LIBSVM's or LIBLINEAR's.
    Agree,
    /// Check the peak memory against the cache budget.
    Memory,
}

/// One learner on one set.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Workload {
    pub group: String,
    pub task: Task,
    /// A model's name, and its `KEY=VALUE` settings.
    pub learner: String,
    #[serde(alias = "sets")]
    pub set: String,
}

/// The workloads that suit every word of the filter.
pub(super) fn matching(filter: &[String]) -> Result<Vec<Workload>> {
    let mut format = csv::ReaderBuilder::new();
    format.delimiter(b'|').comment(Some(b'#')).trim(csv::Trim::All);
    let mut table = format.from_reader(&include_bytes!("../../workloads.txt")[..]);
    let lines: Vec<Workload> = table.deserialize().collect::<Result<_, _>>()?;
    let each = lines.iter().flat_map(|line| {
        line.set.split_whitespace().map(|set| Workload { set: set.into(), ..line.clone() })
    });
    let words = || filter.iter().flat_map(|words| words.split_whitespace());
    Ok(each.filter(|one| words().all(|any| any.split(',').any(|word| one.suits(word)))).collect())
}

impl Workload {
    pub(super) fn model(&self) -> &str {
        self.learner.split(' ').next().unwrap_or_default()
    }

    /// Each setting that is named, with its one or more values.
    pub(super) fn given(&self) -> BTreeMap<&str, Vec<&str>> {
        let settings = self.learner.split(' ').filter_map(|word| word.split_once('='));
        settings.map(|(key, values)| (key, values.split(',').collect())).collect()
    }

    /// A learner for every combination of values. As in scikit-learn, the keys are in
    /// alphabetical order, and the last changes fastest.
    pub(super) fn candidates(&self) -> Result<Vec<AnyLearner>> {
        let mut all = vec![AnyLearner::named(self.model())?];
        for (key, values) in self.given() {
            let varied = all.iter().flat_map(|one| values.iter().map(|value| one.set(key, value)));
            all = varied.collect::<Result<_, _>>()?;
        }
        Ok(all)
    }

    pub(super) fn first_learner(&self) -> Result<AnyLearner> {
        self.candidates()?.into_iter().next().context("a setting has no values")
    }

    pub(super) fn suits(&self, word: &str) -> bool {
        let headline = HEADLINE.contains(&self.group.as_str());
        match word {
            "all" => true,
            "headline" => headline,
            "wider" => !headline && self.group != "checks",
            _ => {
                [&self.group, &self.set].into_iter().any(|name| name == word)
                    || self.to_string().split([' ', ':']).any(|own| own == word)
            }
        }
    }
}

/// The learner, after the task if that is not the usual one.
impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let task = serde_json::to_value(self.task).unwrap_or_default();
        match (self.task, task.as_str().unwrap_or_default()) {
            (Task::Fit, _) => f.write_str(&self.learner),
            (Task::Read, task) => f.write_str(task),
            (_, task) => write!(f, "{task}: {}", self.learner),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_takes_all_its_words_and_any_of_their_alternatives() {
        let chosen = matching(&["headline knn,lda".into(), "fashion".into()]).unwrap();
        let models: Vec<_> = chosen.iter().map(|one| (one.model(), one.set.as_str())).collect();
        assert_eq!(models, [("knn", "fashion"), ("lda", "fashion")]);
    }

    #[test]
    fn a_grid_lies_in_the_order_of_scikit_learn() {
        let candidates = matching(&["grid".into()]).unwrap()[0].candidates().unwrap();
        assert_eq!(candidates.len(), 20);
        assert_eq!(candidates[1].to_string(), "svm c=0.1 gamma=0.01");
    }
}
