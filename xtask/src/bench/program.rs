//! Limiar's side of the workloads that start from a CSV file.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use limiar_data::ReadOptions;

use super::measure::{Outcome, best_of, with_memory};
use super::sets::Set;
use super::setup;
use super::workload::Workload;

pub(super) fn read(set: &Set) -> Result<Outcome> {
    with_memory(|| {
        let (seconds, _) = best_of(|| Ok(ReadOptions::new().open(set.folder.join("train.csv"))?))?;
        Ok(Outcome { fit: Some(seconds), ..Outcome::default() })
    })
}

/// Builds the `limiar` program beside this one.
pub(super) fn build() -> Result<()> {
    let arguments = ["build", "--release", "--quiet", "--package", "limiar-cli"];
    setup::run(Command::new(env!("CARGO")).args(arguments).current_dir(crate::root()))
}

fn path() -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name("limiar"))
}

pub(super) fn file_to_file(workload: &Workload, set: &Set) -> Result<Outcome> {
    let time = |arguments: &[&str]| {
        let mut program = Command::new(path()?);
        program.args(arguments).arg("--quiet").current_dir(&set.folder);
        best_of(|| setup::run(&mut program)).map(|(seconds, ())| Some(seconds))
    };
    let mut train = vec!["train", "train.csv", "-o", "model.json", "--model", workload.model()];
    train.extend(workload.learner.split(' ').skip(1).flat_map(|setting| ["-p", setting]));
    let fit = time(&train)?;
    let predict = time(&["predict", "model.json", "test.csv", "-o", "limiar.csv"])?;

    let truth = set.part("test")?.labels;
    let predictions = fs::read_to_string(set.folder.join("limiar.csv"))?;
    let pairs = predictions.lines().skip(1).zip(&truth);
    let right = pairs.filter(|&(line, &label)| line.parse() == Ok(label)).count();
    let accuracy = Some(right as f64 / truth.len() as f64);
    Ok(Outcome { fit, predict, accuracy, ..Outcome::default() })
}
