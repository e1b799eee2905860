//! How a fit is going, and how it ended.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How far a fit has come; see [`Dataset::watch`](crate::Dataset::watch).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// What is being counted, in the plural: `"epochs"`, say.
    pub unit: &'static str,
    /// How many are done.
    pub done: u64,
    /// The most that there can be.
    pub total: u64,
}

/// Why training stopped. Later variants are worse, so the worst of several is their `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    /// The model is computed directly, with nothing to iterate.
    #[default]
    Direct,
    /// The method's own test of convergence was met.
    Converged,
    /// The loss had stopped improving, and the best weights were kept.
    Plateau,
    /// Rounding hides any further progress, short of the tolerance.
    Stalled,
    /// The limit on epochs or iterations came first.
    Limit,
}

impl Stop {
    /// Whether training reached its goal, and was not cut short.
    pub fn converged(self) -> bool {
        self <= Self::Plateau
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Direct => "computed directly",
            Self::Converged => "converged",
            Self::Plateau => "stopped improving",
            Self::Stalled => "stalled at the limit of precision",
            Self::Limit => "reached the limit on steps",
        })
    }
}

/// How a fit ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// The epochs, rounds or solver steps that it took.
    pub steps: u64,
    /// Why it stopped.
    pub stop: Stop,
}

impl Report {
    /// One report for the parts of a model: the most steps, and the worst reason.
    pub fn worst(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self::default(), |all, part| Self {
            steps: all.steps.max(part.steps),
            stop: all.stop.max(part.stop),
        })
    }
}
