//! The one number by which models are ranked.

use std::cmp::Ordering;
use std::fmt;

use crate::Scores;

/// One of the [`Scores`], chosen to rank models by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Score {
    /// The share of right answers.
    #[default]
    Accuracy,
    /// The mean recall of the classes.
    BalancedAccuracy,
    /// The mean precision of the classes.
    Precision,
    /// The mean F1 of the classes.
    F1,
    /// Matthews' correlation.
    Matthews,
    /// The log loss, which needs probabilities. It alone is better when lower.
    LogLoss,
    /// The area under the ROC curve.
    RocAuc,
    /// The area under the precision-recall curve.
    AveragePrecision,
}

impl Score {
    /// Every score.
    pub const ALL: [Self; 8] = [
        Self::Accuracy,
        Self::BalancedAccuracy,
        Self::Precision,
        Self::F1,
        Self::Matthews,
        Self::LogLoss,
        Self::RocAuc,
        Self::AveragePrecision,
    ];

    /// Its name, in lower case with hyphens.
    pub fn name(self) -> &'static str {
        match self {
            Self::Accuracy => "accuracy",
            Self::BalancedAccuracy => "balanced-accuracy",
            Self::Precision => "precision",
            Self::F1 => "f1",
            Self::Matthews => "matthews",
            Self::LogLoss => "log-loss",
            Self::RocAuc => "roc-auc",
            Self::AveragePrecision => "average-precision",
        }
    }

    /// Its value, unless those rows leave it undefined.
    pub fn of(self, scores: &Scores) -> Option<f64> {
        match self {
            _ if scores.rows() == 0 => None,
            Self::Accuracy => Some(scores.accuracy()),
            Self::BalancedAccuracy => Some(scores.balanced_accuracy()),
            Self::Precision => Some(scores.macro_average().precision),
            Self::F1 => Some(scores.macro_average().f1),
            Self::Matthews => Some(scores.matthews()),
            Self::LogLoss => scores.log_loss(),
            Self::RocAuc => scores.roc_auc(),
            Self::AveragePrecision => scores.average_precision(),
        }
    }

    /// Orders two values of this score, the better first.
    pub fn order(self, a: f64, b: f64) -> Ordering {
        if self == Self::LogLoss { a.total_cmp(&b) } else { b.total_cmp(&a) }
    }

    /// Whether the predicted classes are enough to compute it.
    pub(crate) fn needs_classes_only(self) -> bool {
        !matches!(self, Self::LogLoss | Self::RocAuc | Self::AveragePrecision)
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
