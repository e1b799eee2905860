//! The peers' side of a workload: the Python processes of `peers/serve.py`.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::measure::Outcome;
use super::sets::Set;
use super::workload::{Task, Workload};
use super::{ours, setup};

/// In the order in which they run, which puts the likely winner first.
const MODULES: [&str; 5] = ["with_faiss", "with_scikit", "with_libsvm", "with_numpy", "with_files"];

/// Until one peer has finished, each may take this many times Limiar's time, or the least limit.
const PATIENCE: f64 = 20.0;
const MIN_LIMIT: f64 = 30.0;

/// The running peers.
pub(super) struct Peers {
    servers: Vec<(Child, BufReader<ChildStdout>)>,
    pub versions: Vec<String>,
}

impl Peers {
    pub(super) fn start(with_torch: bool) -> Result<Self> {
        let mut peers = Self { servers: Vec::new(), versions: Vec::new() };
        if with_torch && let Some(python) = setup::torch()? {
            peers.add(&python, &["with_torch"])?;
        }
        peers.add(&setup::python()?, &MODULES)?;
        peers.versions.sort_by_key(|version| version.to_lowercase());
        Ok(peers)
    }

    fn add(&mut self, python: &Path, modules: &[&str]) -> Result<()> {
        let mut command = script(python, "serve.py");
        let mut child =
            command.args(modules).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut answers = BufReader::new(child.stdout.take().context("it has no output")?);
        self.versions.extend(receive::<Vec<String>>(&mut answers)?);
        self.servers.push((child, answers));
        Ok(())
    }

    /// What each peer makes of a workload that Limiar has done.
    pub(super) fn race(
        &mut self,
        workload: &Workload,
        set: &Set,
        ours: &Outcome,
    ) -> Result<Vec<Outcome>> {
        let mut job = describe(workload, set)?;
        job["steps"] = ours.steps.max(1).into();
        job["limit"] = MIN_LIMIT.max(PATIENCE * ours.total().unwrap_or(0.0)).into();
        let mut outcomes: Vec<Outcome> = Vec::new();
        for (child, answers) in &mut self.servers {
            job["best"] = outcomes.iter().filter_map(Outcome::total).reduce(f64::min).into();
            writeln!(child.stdin.as_ref().context("it has no input")?, "{job}")?;
            outcomes.extend(receive::<Vec<Outcome>>(answers)?);
        }
        Ok(outcomes)
    }
}

impl Drop for Peers {
    fn drop(&mut self) {
        for (child, _) in &mut self.servers {
            // Waiting closes its input, which ends it.
            child.wait().ok();
        }
    }
}

/// The command for one of the peers' scripts.
pub(super) fn script(python: &Path, name: &str) -> Command {
    let mut command = Command::new(python);
    // These would keep OpenBLAS from choosing its best routines.
    command.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE").arg(setup::script(name));
    command
}

/// A workload as the `Job` of `peers/contest.py`.
pub(super) fn describe(workload: &Workload, set: &Set) -> Result<Value> {
    let mut job = json!({
        "task": workload.task,
        "model": workload.model(),
        "folder": set.folder,
        "width": set.width,
        "given": workload.given(),
        "threads": super::threads(),
    });
    if workload.task != Task::Read {
        job["settings"] = workload.first_learner()?.settings().into();
    }
    if workload.task == Task::Grid {
        job["folds"] = ours::folds(&set.part("train")?.labels)?.into();
    }
    Ok(job)
}

fn receive<T: DeserializeOwned>(answers: &mut impl BufRead) -> Result<T> {
    let line = answers.lines().next().context("the peers' process has ended")??;
    serde_json::from_str(&line).with_context(|| format!("the peers answered {line}"))
}
