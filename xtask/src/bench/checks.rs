//! The workloads that pass or fail: agreement with the reference solvers, and bounded memory.

use std::fs;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use limiar::AnyModel;
use limiar::core::LinearModel;
use limiar::kernel::SvmModel;
use limiar::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use super::sets::Set;
use super::workload::Workload;
use super::{ours, peers, setup};

/// What a solver may use beyond its cache, for each row and for each value of the data.
const BYTES_PER_ROW: usize = 200;
const BYTES_PER_VALUE: usize = 16;

#[derive(Deserialize)]
pub(super) struct Verdict {
    pub passed: bool,
    pub finding: String,
}

/// Fits, and has `peers/agree.py` judge the solution against LIBSVM's or LIBLINEAR's.
pub(super) fn agreement(workload: &Workload, set: &Set) -> Result<Verdict> {
    let (train, test) = (set.part("train")?, set.part("test")?);
    let classifier = workload.first_learner()?.fit(&Dataset::new(train.rows, train.labels)?)?;
    let case = json!({
        "job": peers::describe(workload, set)?,
        "solution": solution(classifier.model()).context("it is not a support vector machine")?,
        "predictions": classifier.predict(test.rows)?,
    });
    let path = set.folder.join("case.json");
    fs::write(&path, case.to_string())?;
    let mut judge = peers::script(&setup::python()?, "agree.py");
    let output = judge.arg(path).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "agree.py failed ({})", output.status);
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// Each class's weights and then its bias, or each pair's training rows and their `αy`.
fn solution(model: &AnyModel) -> Option<Value> {
    if let Some(linear) = model.downcast::<LinearModel>() {
        let with_bias =
            |(class, &bias)| linear.weights().row(class).iter().copied().chain([bias]).collect();
        return Some(
            linear.biases().iter().enumerate().map(with_bias).collect::<Vec<Value>>().into(),
        );
    }
    let svm = model.downcast::<SvmModel>()?;
    let pairs = svm.machines().iter().map(|machine| {
        let rows: Vec<usize> = machine.support().iter().map(|&i| svm.support_rows()[i]).collect();
        json!([rows, machine.coefficients()])
    });
    Some(pairs.collect())
}

pub(super) fn memory(workload: &Workload, set: &Set) -> Result<Verdict> {
    let rows = set.part("train")?.rows;
    let cache = workload.first_learner()?.settings().get("cache").and_then(Value::as_f64);
    let cache = cache.context("it has no cache")?;
    let beyond = (BYTES_PER_ROW * rows.len() + BYTES_PER_VALUE * rows.stored_count()) as f64 / 1e6;
    let peak = ours::run_apart(workload, &[])?.memory.context("it was not measured")? / 1e6;
    let finding = format!(
        "{} rows peak at {peak:.0} MB; {cache} MB of cache and {beyond:.0} MB more are allowed",
        rows.len()
    );
    Ok(Verdict { passed: peak <= cache + beyond, finding })
}
