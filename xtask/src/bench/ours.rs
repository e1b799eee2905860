//! Limiar's side of a workload, which runs in a process of its own.

use std::borrow::Cow;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use limiar::core::{IntoFeatures, predict};
use limiar::eval::{Answers, Grid, Scores};
use limiar::nalgebra::DMatrix;
use limiar::prelude::*;

use super::measure::{Outcome, best_of, with_memory};
use super::program;
use super::sets::{Part, Set};
use super::workload::{Task, Workload};

const SINGLE_ROWS: usize = 100;

/// Measures a workload in a new process, which gets these environment variables.
pub(super) fn run_apart(workload: &Workload, variables: &[(&str, &str)]) -> Result<Outcome> {
    let mut worker = Command::new(std::env::current_exe()?);
    worker.args(["bench", "--worker", &serde_json::to_string(workload)?]);
    let output = worker.envs(variables.iter().copied()).output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{} ({})", complaint.trim(), output.status);
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// Measures a workload in this process.
pub(super) fn run(workload: &Workload) -> Result<Outcome> {
    let set = Set::named(&workload.set)?;
    match workload.task {
        Task::Read => return program::read(&set),
        Task::Program => return program::file_to_file(workload, &set),
        _ => {}
    }
    let (mut train, test) = (set.part("train")?, set.part("test")?);
    if workload.task == Task::Tenfold {
        train.labels.truncate(train.labels.len() / 10);
    }
    let rows = train.rows.slice(0..train.labels.len());
    let (rows, queries) = (Input::of(&rows, workload.task), Input::of(&test.rows, workload.task));
    let dataset = || Ok(Dataset::new(rows.features()?, train.labels.iter().copied())?);
    with_memory(|| match workload.task {
        Task::Grid => search(workload.candidates()?, &dataset),
        _ => fit_and_predict(workload, &dataset, &queries, &test),
    })
}

/// The fold in which a search tests each row.
pub(super) fn folds(labels: &[usize]) -> Result<Vec<usize>> {
    let mut folds = vec![0; labels.len()];
    for (fold, split) in splitter().split(labels)?.iter().enumerate() {
        split.test.iter().for_each(|&row| folds[row] = fold);
    }
    Ok(folds)
}

fn splitter() -> Splitter {
    Splitter::folds(5)
}

/// Rows as a user holds them, before Limiar has checked them.
enum Input<'a> {
    Single(Cow<'a, [f32]>, usize),
    Double(Cow<'a, [f64]>, usize),
    Matrix(DMatrix<f64>),
    Sparse(Features<'a>),
}

impl<'a> Input<'a> {
    fn of(rows: &'a Features, task: Task) -> Self {
        let width = rows.width();
        match task {
            _ if rows.is_sparse() => Self::Sparse(rows.view()),
            Task::F64 => Self::Double(rows.to_dense(), width),
            Task::Matrix => {
                Self::Matrix(DMatrix::from_row_slice(rows.len(), width, &rows.to_dense()))
            }
            _ => Self::Single(rows.to_dense(), width),
        }
    }

    fn features(&self) -> limiar::core::Result<Features<'_>> {
        match self {
            Self::Single(values, width) => Features::dense(&values[..], *width),
            Self::Double(values, width) => Features::dense(&values[..], *width),
            Self::Matrix(matrix) => matrix.into_features(),
            Self::Sparse(rows) => Ok(rows.view()),
        }
    }
}

fn fit_and_predict<'a>(
    workload: &Workload,
    dataset: &dyn Fn() -> Result<Dataset<'a, usize>>,
    queries: &Input,
    test: &Part,
) -> Result<Outcome> {
    let learner = workload.first_learner()?;
    let learner = if workload.task == Task::Calibrate { learner.calibrated(0) } else { learner };
    let (fit, classifier) = best_of(|| Ok(learner.fit(&dataset()?)?))?;
    let class_count = classifier.class_count();
    let (predict, answers) = match workload.task {
        Task::Row => {
            let values = test.rows.to_dense::<f32>();
            let rows = values.chunks(test.rows.width()).take(SINGLE_ROWS);
            let each = || rows.clone().map(|row| Ok(*classifier.predict_row(row)?)).collect();
            let (seconds, classes) = best_of(each)?;
            (seconds / SINGLE_ROWS as f64, Answers::from_classes(classes))
        }
        Task::Calibrate => {
            let model = classifier.as_probabilistic().context("it has no probabilities")?;
            let (seconds, all) =
                best_of(|| Ok(predict::probabilities(model, &queries.features()?)?))?;
            (seconds, Answers::from_probabilities(all, class_count)?)
        }
        _ => best_of(|| Ok(Answers::from_classes(classifier.predict(queries.features()?)?)))?,
    };
    let truth = &test.labels[..answers.classes().len()];
    let mut scores = Scores::new(class_count.max(truth.iter().max().map_or(0, |last| last + 1)));
    scores.add(&answers, truth, None)?;
    Ok(Outcome {
        fit: Some(fit),
        predict: Some(predict),
        accuracy: Some(scores.accuracy()),
        figures: scores.log_loss().into_iter().collect(),
        steps: classifier.report().steps,
        ..Outcome::default()
    })
}

fn search<'a>(
    candidates: Vec<AnyLearner>,
    dataset: &dyn Fn() -> Result<Dataset<'a, usize>>,
) -> Result<Outcome> {
    let validation = limiar::eval::CrossValidation::new().splitter(splitter());
    let grid = Grid::from_iter(candidates).validation(validation);
    let (seconds, standings) = best_of(|| Ok(grid.search(&dataset()?)?))?;
    let mut figures = Vec::new();
    for candidate in grid.candidates() {
        let result = standings.ranked().iter().find(|(other, _)| *other == candidate);
        figures.extend(result.with_context(|| format!("{candidate} failed"))?.1.fold_scores());
    }
    Ok(Outcome { fit: Some(seconds), figures, ..Outcome::default() })
}
