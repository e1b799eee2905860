//! Saved models, whole and damaged.

use std::panic::{AssertUnwindSafe, catch_unwind};

use limiar_core::Features;
use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;
use serde_json::{Value, json};

use crate::Suite;
use crate::case::{self, Case};
use crate::compare::Answers;

/// A damaged width may be anything, and wider queries than this are not built.
const MAX_QUERY_WIDTH: usize = 1 << 16;

pub(super) fn round_trip(suite: &Suite, case: &Case) -> TestCaseResult {
    let Some(load) = suite.subject.load else { return Ok(()) };
    for rows in [case.rows.clone(), case::single(&case.rows)?, case::sparse(&case.rows)?] {
        let fitted = suite.fit(&case.data_with(rows)?)?;
        let text = fitted.save()?.unwrap_or_default();
        let loaded = load(&text)?;
        let expected = Answers::of(fitted.model(), &case.queries)?;
        expected.equal(&Answers::of(loaded.model(), &case.queries)?, "once saved and loaded")?;
        prop_assert_eq!(fitted.model().report(), loaded.model().report());
        prop_assert!(loaded.save()? == Some(text), "a loaded model saves differently");
    }
    Ok(())
}

pub(super) fn damage(suite: &Suite, case: &Case) -> TestCaseResult {
    let Some(load) = suite.subject.load else { return Ok(()) };
    let text = suite.fit(&case.data()?)?.save()?.unwrap_or_default();
    prop_assert!(load(&text[..text.floor_char_boundary(text.len() / 2)]).is_err());

    let try_out = |text: &str| {
        let Ok(loaded) = load(text) else { return };
        let width = loaded.model().width().min(MAX_QUERY_WIDTH);
        let resized = Features::dense(vec![1.0; width], width);
        let queries = [Ok(case.queries.slice(0..3)), resized];
        for rows in queries.into_iter().flatten() {
            drop(Answers::of(loaded.model(), &rows));
            drop(case::sparse(&rows).and_then(|rows| Answers::of(loaded.model(), &rows)));
        }
    };
    let saved: Value = serde_json::from_str(&text)?;
    let mut places = Vec::new();
    collect_places(&saved, String::new(), &mut places);
    for (place, value) in places {
        for (edit, replacement) in edits(value) {
            let mut damaged = saved.clone();
            *damaged.pointer_mut(&place).expect("the place was found in this value") = replacement;
            let survived = catch_unwind(AssertUnwindSafe(|| try_out(&damaged.to_string()))).is_ok();
            prop_assert!(survived, "a saved model panics when {place} is {edit}");
        }
    }
    Ok(())
}

/// The JSON pointer of every part, but of a list's items only the first and the last.
fn collect_places<'a>(value: &'a Value, place: String, places: &mut Vec<(String, &'a Value)>) {
    match value {
        Value::Object(fields) => fields.iter().for_each(|(key, field)| {
            let key = key.replace('~', "~0").replace('/', "~1");
            collect_places(field, format!("{place}/{key}"), places);
        }),
        Value::Array(items) => {
            let ends = items.iter().enumerate().filter(|(at, _)| *at == 0 || at + 1 == items.len());
            ends.for_each(|(at, item)| collect_places(item, format!("{place}/{at}"), places));
        }
        _ => {}
    }
    places.push((place, value));
}

fn edits(value: &Value) -> Vec<(String, Value)> {
    let set = |values: &[Value]| values.iter().map(|new| (new.to_string(), new.clone())).collect();
    match value {
        Value::Number(number) => match number.as_u64() {
            Some(whole) => {
                set(&[0, whole.wrapping_add(1), whole.wrapping_sub(1), 1 << 31, u64::MAX]
                    .map(Value::from))
            }
            None => set(&[0.0, -1.0, 1e-320, 1e308].map(Value::from)),
        },
        Value::Array(items) if !items.is_empty() => vec![
            ("emptied".into(), json!([])),
            ("shortened".into(), items[1..].into()),
            ("lengthened".into(), [items, &items[..1]].concat().into()),
            ("reversed".into(), items.iter().rev().cloned().collect()),
        ],
        // 32 characters of base64 are a whole number of values of any packed type.
        Value::String(text) => vec![
            ("emptied".into(), json!("")),
            ("shortened".into(), text.chars().skip(32).collect::<String>().into()),
        ],
        Value::Bool(flag) => set(&[json!(!flag)]),
        _ => set(&[Value::Null]),
    }
}
