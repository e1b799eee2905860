//! Time and memory, measured by the same rules as in `peers/serve.py`.

use std::fs;
use std::time::Instant;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// A run of this many seconds needs no warm-up.
const LONG_RUN: f64 = 1.0;
const ENOUGH_SECONDS: f64 = 0.15;
const ENOUGH_RUNS: usize = 50;

/// What one side did with one workload.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Outcome {
    pub name: String,
    pub threads: usize,
    pub fit: Option<f64>,
    pub predict: Option<f64>,
    pub accuracy: Option<f64>,
    /// The log loss, if there are probabilities, or a grid's score on each fold.
    pub figures: Vec<f64>,
    /// The most bytes in use, beyond the input.
    pub memory: Option<f64>,
    /// The epochs or rounds of the fit.
    pub steps: u64,
    /// The seconds after which a run was stopped.
    pub stopped: Option<f64>,
    pub failure: Option<String>,
}

impl Outcome {
    /// The seconds to fit and predict, if both ended.
    pub(super) fn total(&self) -> Option<f64> {
        let ended = self.stopped.is_none() && self.failure.is_none();
        self.fit.filter(|_| ended).map(|fit| fit + self.predict.unwrap_or(0.0))
    }

    /// Of two runs that ended, the one with the lesser total.
    pub(super) fn or_faster(self, other: Self) -> Self {
        if other.total() < self.total() { other } else { self }
    }
}

/// The seconds of the fastest of some runs, and a result.
pub(super) fn best_of<T>(mut work: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
    let (mut best, mut spent, mut runs) = (f64::INFINITY, 0.0, 0);
    loop {
        let start = Instant::now();
        let result = std::hint::black_box(work()?);
        let seconds = start.elapsed().as_secs_f64();
        (best, spent, runs) = (best.min(seconds), spent + seconds, runs + 1);
        if runs >= ENOUGH_RUNS || (runs > 1 && spent >= ENOUGH_SECONDS) || spent >= LONG_RUN {
            return Ok((best, result));
        }
    }
}

/// Runs `work`, and records in its outcome how far it raised the process's resident memory.
pub(super) fn with_memory(work: impl FnOnce() -> Result<Outcome>) -> Result<Outcome> {
    fs::write("/proc/self/clear_refs", "5").context("could not reset the peak of memory")?;
    let before = resident("VmRSS")?;
    let outcome = work()?;
    Ok(Outcome { memory: Some((resident("VmHWM")? - before).max(0.0)), ..outcome })
}

/// The bytes in one field of the process's status, less its code.
fn resident(field: &str) -> Result<f64> {
    let bytes = |field| -> Result<f64> {
        Ok(1024.0
            * system_fact("/proc/self/status", field)?.trim_end_matches(" kB").parse::<f64>()?)
    };
    Ok(bytes(field)? - bytes("RssFile")?)
}

/// The value on the first `field: value` line of a file.
pub(super) fn system_fact(path: &str, field: &str) -> Result<String> {
    let text = fs::read_to_string(path)?;
    let line =
        text.lines().filter_map(|line| line.split_once(':')).find(|line| line.0.trim() == field);
    Ok(line.with_context(|| format!("{path} has no {field}"))?.1.trim().into())
}
