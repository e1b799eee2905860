//! How a search's findings are shown.

use limiar::eval::{Score, Validation};
use limiar::registry::as_text;
use limiar::{AnyLearner, Findings};
use serde_json::{Value, json};

use super::Rivals;
use crate::stopwatch::Stopwatch;
use crate::text::{counted, table};

const BASELINE: &str = "majority-baseline";

pub(super) struct Report<'a> {
    pub(super) findings: &'a Findings,
    pub(super) rivals: &'a Rivals<'a>,
    pub(super) score: Score,
    pub(super) folds: String,
    pub(super) rows: usize,
}

/// A candidate or, with no learner, the baseline.
type Entry<'a> = (Option<&'a AnyLearner>, &'a Validation);

impl<'a> Report<'a> {
    /// The candidates that were not scored, each with the reason.
    fn failures(&self) -> impl Iterator<Item = (&'a AnyLearner, String)> {
        self.findings.failed().iter().map(|(one, error)| (one.learner(), error.to_string()))
    }

    /// The best first. Among models, the baseline takes its place above those that do no better.
    fn entries(&self) -> Vec<Entry<'a>> {
        let ranked = self.findings.ranked().iter();
        let mut entries: Vec<Entry> =
            ranked.map(|(one, found)| (Some(one.learner()), found)).collect();
        if let Rivals::Models = self.rivals {
            let baseline = self.findings.baseline();
            let better = |entry: &Entry| self.score.order(entry.1.mean(), baseline.mean()).is_lt();
            entries.insert(entries.partition_point(better), (None, baseline));
        }
        entries
    }

    pub(super) fn to_json(&self, saved: Option<&str>, watch: &Stopwatch) -> Value {
        let result = |(learner, found): Entry| {
            json!({
                "model": learner.map_or(BASELINE, AnyLearner::name),
                "params": learner.map(AnyLearner::settings).unwrap_or_default(),
                "mean": found.mean(),
                "std": found.std(),
                "seconds": found.seconds(),
                "fold_scores": found.fold_scores(),
                "converged": found.stop().converged(),
            })
        };
        let skipped = |(learner, reason): (&AnyLearner, String)| json!({"model": learner.name(), "params": learner.settings(), "reason": reason});
        json!({
            "rows": self.rows,
            "folds": self.findings.folds(),
            "score": self.score.name(),
            "results": self.entries().into_iter().map(result).collect::<Value>(),
            "skipped": self.failures().map(skipped).collect::<Value>(),
            "baseline": result((None, self.findings.baseline())),
            "optimistic": self.findings.ranked().len() > 1,
            "saved": saved,
            "seconds": watch.to_json(),
        })
    }

    pub(super) fn describe(&self, saved: Option<&str>) -> String {
        let entries = self.entries();
        let is_cut_short = |(_, found): &Entry| !found.stop().converged();
        let row = |entry: &Entry| {
            let (learner, found) = *entry;
            let mark = if is_cut_short(entry) { " *" } else { "" };
            vec![
                learner.map_or(BASELINE.into(), |learner| self.name(learner)) + mark,
                format!("{:.4}", found.mean()),
                format!("{:.4}", found.std()),
                format!("{:.3}", found.seconds()),
            ]
        };
        let header = ["model", self.score.name(), "std", "seconds"].map(String::from).to_vec();
        let mut text =
            format!("Cross-validated on {} in {}.\n\n", counted(self.rows, "row"), self.folds);
        text += &table(1, [header].into_iter().chain(entries.iter().map(row)));
        if entries.iter().any(is_cut_short) {
            text += "* did not converge in every fold\n";
        }
        if !self.findings.failed().is_empty() {
            let rows = self.failures().map(|(one, why)| vec![self.name(one), why]);
            text += &format!("\nNot scored:\n{}", table(2, rows));
        }
        text + "\n" + &self.verdict(saved).join("\n")
    }

    /// What the table means, a sentence to a line.
    fn verdict(&self, saved: Option<&str>) -> Vec<String> {
        let [(best, found), others @ ..] = self.findings.ranked() else { return Vec::new() };
        let (name, baseline) = (self.name(best.learner()), self.findings.baseline());
        let mut lines = Vec::new();
        if !others.is_empty() {
            lines.push(format!(
                "Best: {name}. As the best of {}, its score is optimistic; check it on fresh rows.",
                others.len() + 1
            ));
        }
        if let close @ 1.. = others.iter().filter(|(_, other)| !found.clearly_beats(other)).count()
        {
            lines.push(format!("Its lead over {close} of the others could be chance."));
        }
        if !found.clearly_beats(baseline) {
            lines.push(format!(
                "It does not clearly beat always answering with the commonest class ({:.4}).",
                baseline.mean()
            ));
        }
        lines.extend(saved.map(|file| format!("Saved {name}, fitted on all the rows, as {file}.")));
        lines
    }

    fn name(&self, learner: &AnyLearner) -> String {
        let Rivals::Settings(keys) = self.rivals else { return learner.name().into() };
        let values = learner.settings();
        let setting = |&key: &&str| Some(format!(" {key}={}", as_text(values.get(key)?)));
        learner.name().to_owned() + &keys.iter().filter_map(setting).collect::<String>()
    }
}
