//! Answers that make sense, or errors, whatever the input.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

use limiar_core::{Error, Features, Model, Progress, Stop, predict};
use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;

use crate::Suite;
use crate::case::{self, Case};
use crate::compare::Answers;

/// Probabilities may come from `f32` arithmetic.
const ROUNDING: f64 = 1e-6;

pub(super) fn probabilities(suite: &Suite, case: &Case) -> TestCaseResult {
    let fitted = suite.fit(&case.data()?)?;
    coherent(fitted.model(), &Answers::of(fitted.model(), &case.queries)?)
}

fn coherent(model: &dyn Model, answers: &Answers) -> TestCaseResult {
    let classes = model.class_count();
    for (chances, scores) in
        answers.probabilities.chunks(classes).zip(answers.scores.chunks(classes))
    {
        let total: f64 = chances.iter().sum();
        let proper = chances.iter().all(|&p| p >= 0.0) && (total - 1.0).abs() <= ROUNDING;
        prop_assert!(proper, "{chances:?} are not probabilities that sum to 1");
        let winner = predict::arg_max(scores);
        let likeliest = chances.iter().all(|&p| p <= chances[winner]);
        prop_assert!(likeliest, "class {winner} wins, but the probabilities are {chances:?}");
    }
    Ok(())
}

pub(super) fn bad_input(suite: &Suite, case: &Case) -> TestCaseResult {
    let data = case.data()?;
    for value in [f64::NAN, f64::INFINITY] {
        let spoilt = case::mapped(&case.rows, |_| value).and_then(|rows| case.data_with(rows));
        prop_assert!(spoilt.and_then(|data| suite.fit(&data)).is_err(), "{value} is accepted");
    }
    prop_assert!(suite.fit(&data.select(&[])).is_err(), "a fit on no rows is accepted");
    let one_class = data.select(&data.batch().rows_by_class()[0]);
    prop_assert!(suite.fit(&one_class).is_err(), "a fit on one class is accepted");
    let fitted = suite.fit(&data)?;
    let width = case.rows.width();
    for wrong in [width - 1, width + 1].into_iter().filter(|&wrong| wrong > 0) {
        let outcome = Answers::of(fitted.model(), &Features::dense(vec![0.0; wrong], wrong)?);
        let refused = matches!(outcome, Err(Error::Width { .. }));
        prop_assert!(refused, "a model of {width} features accepts {wrong}");
    }
    Ok(())
}

pub(super) fn extremes(suite: &Suite, case: &Case) -> TestCaseResult {
    let fitted = suite.fit(&case.data()?)?;
    let answer = |model: &dyn Model, rows: &Features| {
        Answers::of(model, rows).map_or(Ok(()), |answers| coherent(model, &answers))
    };
    let width = case.rows.width();
    for size in [0.0, 5e-324, 1e-160, 1e4, 1e19, 3e38, 1e154, f64::MAX] {
        let alternating = (0..width).map(|at| if at % 2 == 0 { -size } else { size }).collect();
        let lone = (0..width).map(|at| if at == 0 { size } else { 0.0 }).collect();
        for values in [vec![size; width], alternating, lone] {
            let row = Features::dense(values, width)?;
            answer(fitted.model(), &row)?;
            answer(fitted.model(), &case::sparse(&row)?)?;
        }
    }
    for factor in [0.0, 1e-200, 1e200] {
        let rows = case::mapped(&case.rows, |x| x * factor)?;
        if let Ok(fitted) = suite.fit(&case.data_with(rows.clone())?) {
            answer(fitted.model(), &rows)?;
        }
    }
    Ok(())
}

pub(super) fn stopping(suite: &Suite, case: &Case) -> TestCaseResult {
    // Classes take turns, so each pair of equal rows has two labels.
    let twins: Vec<usize> = (0..case.rows.len()).map(|row| row - row % 2).collect();
    let data = case.data_with(case.rows.select(&twins))?;
    let within_limit = |progress: Progress| match progress.done <= progress.total {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    };
    let outcome = suite.fit(&data.clone().watch(within_limit));
    prop_assert!(!matches!(outcome, Err(Error::Cancelled)), "the fit runs past its own limit");
    let report = outcome?.model().report();
    let explained =
        if report.steps == 0 { report.stop != Stop::Limit } else { report.stop != Stop::Direct };
    prop_assert!(explained, "{report:?} does not say why the fit ended");

    let asked = AtomicBool::new(false);
    let outcome = suite.fit(&data.watch(|_| {
        asked.store(true, Ordering::Relaxed);
        ControlFlow::Break(())
    }));
    let cancelled = matches!(outcome, Err(Error::Cancelled));
    prop_assert!(cancelled == asked.into_inner(), "the fit goes on after it is cancelled");
    Ok(())
}
