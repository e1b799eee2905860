//! What cross-validation finds.

use limiar_core::{Error, Result, Stop};

use crate::Score;

/// How one learner did on the rows that each fold held out.
#[derive(Clone, Debug, PartialEq)]
pub struct Validation {
    pub(crate) score: Score,
    pub(crate) fold_scores: Vec<f64>,
    pub(crate) seconds: f64,
    pub(crate) stop: Stop,
}

impl Validation {
    /// The score of each fold in which it is defined. There is at least one.
    pub fn fold_scores(&self) -> &[f64] {
        &self.fold_scores
    }

    /// The mean of the folds' scores.
    pub fn mean(&self) -> f64 {
        self.fold_scores.iter().sum::<f64>() / self.fold_scores.len() as f64
    }

    /// The standard deviation of the folds' scores, dividing by their number.
    pub fn std(&self) -> f64 {
        let mean = self.mean();
        let squares: f64 = self.fold_scores.iter().map(|score| (score - mean).powi(2)).sum();
        (squares / self.fold_scores.len() as f64).sqrt()
    }

    /// Whether its mean is better than `other`'s by more than three standard errors of the
    /// difference. It is a rough guide, since folds share their training rows.
    pub fn clearly_beats(&self, other: &Self) -> bool {
        let squared_error = |of: &Self| of.std().powi(2) / (of.fold_scores.len() - 1).max(1) as f64;
        let error = (squared_error(self) + squared_error(other)).sqrt();
        let (mean, rival) = (self.mean(), other.mean());
        self.score.order(mean, rival).is_lt() && (mean - rival).abs() > 3.0 * error
    }

    /// The time taken to fit and predict, summed over the folds. Candidates that were learned
    /// together share that time equally.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// The worst reason for which a fold's training stopped.
    pub fn stop(&self) -> Stop {
        self.stop
    }
}

/// Candidates in order of their mean score, and those that failed.
#[derive(Clone, Debug, PartialEq)]
pub struct Standings<C> {
    ranked: Vec<(C, Validation)>,
    failed: Vec<(C, Error)>,
}

impl<C> Standings<C> {
    pub(crate) fn new(
        score: Score,
        outcomes: impl IntoIterator<Item = (C, Result<Validation>)>,
    ) -> Self {
        let (mut ranked, mut failed) = (Vec::new(), Vec::new());
        for (candidate, outcome) in outcomes {
            match outcome {
                Ok(validation) => ranked.push((candidate, validation)),
                Err(error) => failed.push((candidate, error)),
            }
        }
        ranked.sort_by(|a, b| score.order(a.1.mean(), b.1.mean()));
        Self { ranked, failed }
    }

    /// The candidates that were scored, the best first.
    ///
    /// The best of several owes some of its score to luck, so that score is optimistic.
    pub fn ranked(&self) -> &[(C, Validation)] {
        &self.ranked
    }

    /// The candidates that were not scored, each with the reason.
    pub fn failed(&self) -> &[(C, Error)] {
        &self.failed
    }

    /// The best candidate or, if all failed, the first one's error.
    pub fn best(&self) -> Result<&C> {
        match (self.ranked.first(), self.failed.first()) {
            (Some((best, _)), _) => Ok(best),
            (None, Some((_, error))) => Err(error.clone()),
            (None, None) => Err(Error::Unsuitable { reason: "there are no candidates".into() }),
        }
    }
}
