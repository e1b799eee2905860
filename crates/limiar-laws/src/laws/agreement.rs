//! Changes that must not change the answers.

use limiar_core::{Dataset, Features, Result, predict};
use limiar_linalg::{levels, with_level};
use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;

use crate::Suite;
use crate::case::{self, Case};
use crate::compare::Answers;

fn fit_and_answer(suite: &Suite, data: &Dataset<String>, queries: &Features) -> Result<Answers> {
    Answers::of(suite.fit(data)?.model(), queries)
}

pub(super) fn threads(suite: &Suite, case: &Case) -> TestCaseResult {
    let run = |threads| -> Result<_, TestCaseError> {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(|| {
            let fitted = suite.fit(&case.data()?)?;
            Ok((Answers::of(fitted.model(), &case.rows)?, fitted.save()?))
        })
    };
    let ((alone, saved_alone), (shared, saved_shared)) = (run(1)?, run(3)?);
    alone.equal(&shared, "between one thread and three")?;
    prop_assert!(saved_alone == saved_shared, "the saved model depends on the thread count");
    Ok(())
}

pub(super) fn instruction_sets(suite: &Suite, case: &Case) -> TestCaseResult {
    let data = case.data()?;
    let answer = || fit_and_answer(suite, &data, &case.queries);
    let usual = answer()?;
    levels().into_iter().skip(1).try_for_each(|(name, level)| {
        usual.near(&with_level(level, answer)?, suite.tolerance, &format!("on {name}"))
    })
}

pub(super) fn batches(suite: &Suite, case: &Case) -> TestCaseResult {
    let fitted = suite.fit(&case.data()?)?;
    for queries in [case.queries.clone(), case::sparse(&case.queries)?] {
        let together = Answers::of(fitted.model(), &queries)?;
        for size in [1, 7] {
            let mut apart = Answers::default();
            for start in (0..queries.len()).step_by(size) {
                let batch = queries.slice(start..queries.len().min(start + size));
                apart.append(Answers::of(fitted.model(), &batch)?);
            }
            together.equal(&apart, &format!("in batches of {size}"))?;
        }
    }
    Ok(())
}

pub(super) fn sparse(suite: &Suite, case: &Case) -> TestCaseResult {
    let tolerance = suite.sparse_tolerance.unwrap_or(suite.tolerance);
    layout(suite, case, "sparse", case::sparse, tolerance)
}

pub(super) fn precision(suite: &Suite, case: &Case) -> TestCaseResult {
    layout(suite, case, "f32", case::single, suite.tolerance)
}

fn layout(
    suite: &Suite,
    case: &Case,
    name: &str,
    convert: fn(&Features) -> Result<Features<'static>>,
    tolerance: f64,
) -> TestCaseResult {
    let plain = suite.fit(&case.data()?)?;
    let converted = suite.fit(&case.data_with(convert(&case.rows)?)?)?;
    let expected = Answers::of(plain.model(), &case.queries)?;
    let converted_queries = convert(&case.queries)?;
    let trials = [
        (&plain, &converted_queries, "queries"),
        (&converted, &case.queries, "training rows"),
        (&converted, &converted_queries, "training rows and queries"),
    ];
    trials.into_iter().try_for_each(|(fitted, queries, part)| {
        let found = Answers::of(fitted.model(), queries)?;
        expected.near(&found, tolerance, &format!("with {name} {part}"))
    })
}

pub(super) fn renaming(suite: &Suite, case: &Case) -> TestCaseResult {
    let rename = |label: &String| format!("renamed {label}");
    let labels = |data: &Dataset<String>| -> Result<Vec<String>> {
        let fitted = suite.fit(data)?;
        let classes = predict::classes(fitted.model(), &case.queries)?;
        Ok(classes.into_iter().map(|class| fitted.classes()[class].clone()).collect())
    };
    let data = case.data()?;
    let renamed = Dataset::new(&case.rows, data.labels().map(rename))?;
    let expected: Vec<String> = labels(&data)?.iter().map(rename).collect();
    prop_assert!(labels(&renamed)? == expected, "renaming the labels changes the answers");
    Ok(())
}

pub(super) fn zero_weight(suite: &Suite, case: &Case) -> TestCaseResult {
    // Before every third row goes a query, under a label that is mostly wrong for it.
    let (mut rows, mut labels, mut weights) = (Vec::new(), Vec::new(), Vec::new());
    for (at, (row, label)) in case.rows.rows().zip(&case.labels).enumerate() {
        if at % 3 == 0 {
            rows.push(case.queries.row((at + 1) % case.queries.len()).to_vec());
            labels.push(label.to_string());
            weights.push(0.0);
        }
        rows.push(row.to_vec());
        labels.push(label.to_string());
        weights.push(1.0);
    }
    let padded = Dataset::new(&rows, labels)?.weighted(weights)?;
    let expected = fit_and_answer(suite, &case.data()?, &case.queries)?;
    let found = fit_and_answer(suite, &padded, &case.queries)?;
    expected.near(&found, suite.tolerance, "when rows of weight 0 are added")
}
