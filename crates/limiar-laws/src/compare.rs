//! Whether two sets of answers are the same.

use limiar_core::{Features, Model, Result, predict};
use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;

/// Every number that a model gives for some rows, row by row. A kind that it lacks is empty.
#[derive(Default)]
pub(crate) struct Answers {
    pub(crate) scores: Vec<f64>,
    pub(crate) probabilities: Vec<f64>,
    decisions: Vec<f64>,
}

impl Answers {
    pub(crate) fn of(model: &dyn Model, rows: &Features) -> Result<Self> {
        let probabilities =
            model.as_probabilistic().map(|model| predict::probabilities(model, rows));
        let decisions = model.as_pairwise().map(|model| predict::decisions(model, rows));
        Ok(Self {
            scores: predict::scores(model, rows)?,
            probabilities: probabilities.transpose()?.unwrap_or_default(),
            decisions: decisions.transpose()?.unwrap_or_default(),
        })
    }

    pub(crate) fn append(&mut self, more: Self) {
        self.scores.extend(more.scores);
        self.probabilities.extend(more.probabilities);
        self.decisions.extend(more.decisions);
    }

    pub(crate) fn equal(&self, other: &Self, when: &str) -> TestCaseResult {
        close("score", &self.scores, &other.scores, 0.0, when)?;
        close("probability", &self.probabilities, &other.probabilities, 0.0, when)?;
        close("decision", &self.decisions, &other.decisions, 0.0, when)
    }

    /// Votes jump where a decision crosses 0, so a model that has decisions is judged by those.
    pub(crate) fn near(&self, other: &Self, tolerance: f64, when: &str) -> TestCaseResult {
        if self.decisions.is_empty() {
            close("score", &self.scores, &other.scores, tolerance, when)
        } else {
            close("decision", &self.decisions, &other.decisions, tolerance, when)
        }
    }
}

/// The tolerance is relative to each value, or to the median size of all if that is larger.
fn close(what: &str, ours: &[f64], theirs: &[f64], tolerance: f64, when: &str) -> TestCaseResult {
    prop_assert_eq!(ours.len(), theirs.len(), "the number of answers changes {}", when);
    let mut sizes: Vec<f64> = ours.iter().map(|x| x.abs()).filter(|x| x.is_normal()).collect();
    sizes.sort_unstable_by(f64::total_cmp);
    let typical = sizes.get(sizes.len() / 2).copied().unwrap_or(0.0);
    for (at, (a, b)) in ours.iter().zip(theirs).enumerate() {
        let allowed = tolerance * a.abs().min(b.abs()).max(typical);
        let agree = a == b || (a - b).abs() <= allowed;
        prop_assert!(agree, "{what} {at} goes from {a} to {b} {when} (tolerance {tolerance})");
    }
    Ok(())
}
