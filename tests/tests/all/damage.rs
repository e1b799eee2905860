//! No model file causes a panic, and no change to one goes unseen.

use std::fs;
use std::sync::LazyLock;

use limiar::{Error, Pipeline};
use limiar_laws::config;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::shell::{Shell, checkout};

fn files(folder: &str) -> Vec<Vec<u8>> {
    let mut paths: Vec<_> =
        fs::read_dir(checkout(folder)).unwrap().map(|f| f.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "model"));
    paths.sort();
    paths.iter().map(|path| fs::read(path).unwrap()).collect()
}

static OURS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| files("tests/format-1"));
static LIBSVM: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| files("tests/libsvm"));

fn read(bytes: &[u8]) -> limiar::Result<Pipeline> {
    Pipeline::read(&mut &*bytes)
}

/// If the file opens, everything that can be done with it must end without a panic.
fn exercise(bytes: &[u8]) {
    let Ok(pipeline) = read(bytes) else { return };
    let record = [("leaves", "3"), ("thorns", ""), ("colour", "red")];
    drop(pipeline.predict_record(record));
    drop(pipeline.record_probabilities(record));
    drop(pipeline.classifier().predict(&[[5.0, 3.0, 1.5, 0.2]]));
    if let Ok(export) = pipeline.to_libsvm(limiar::libsvm::ClassNames::Number) {
        export.write_model(&mut Vec::new()).unwrap();
    }
    drop(pipeline.learned());
    drop(pipeline.write(&mut Vec::new()));
}

/// The value that a walk from the top reaches, taking these turns.
fn descend<'a>(value: &'a mut Value, turns: &[Index]) -> &'a mut Value {
    let len = value.as_array().map(Vec::len).or(value.as_object().map(|o| o.len())).unwrap_or(0);
    let Some((turn, rest)) = turns.split_first().filter(|_| len > 0) else { return value };
    match value {
        Value::Array(items) => descend(&mut items[turn.index(len)], rest),
        Value::Object(fields) => descend(fields.values_mut().nth(turn.index(len)).unwrap(), rest),
        _ => unreachable!("only lists and objects have parts"),
    }
}

#[derive(Clone, Debug)]
enum Edit {
    Replace(Value),
    Shorten,
    Lengthen,
}

fn edits() -> impl Strategy<Value = Edit> {
    let values = json!([
        0, 1, 2, 7, -1, 0.5, 1e-320, 1e308, -1e308, 100_000_000, 4_294_967_295u32, u64::MAX,
        null, true, "", "x", [], [0], {}, {"f32": "AAAA"}, {"f64": ""}
    ]);
    let replace = select(values.as_array().unwrap().clone()).prop_map(Edit::Replace);
    prop_oneof![4 => replace, 1 => Just(Edit::Shorten), 1 => Just(Edit::Lengthen)]
}

proptest! {
    #![proptest_config(config(4000))]

    #[test]
    fn an_edit_is_caught_by_the_checksum_and_is_harmless_without_it(
        file: Index,
        part in select(&["model", "model", "model", "encoder", "classes", "settings"][..]),
        turns in prop::collection::vec(any::<Index>(), 0..16),
        edit in edits(),
    ) {
        let original: Value = serde_json::from_slice(&OURS[file.index(OURS.len())]).unwrap();
        let mut edited = original.clone();
        match (edit, descend(&mut edited[part], &turns)) {
            (Edit::Replace(new), old) if old.as_f64().is_none() || old.as_f64() != new.as_f64() => *old = new,
            (Edit::Shorten, Value::Array(items)) => drop(items.pop()),
            (Edit::Shorten, Value::Object(fields)) => fields.clear(),
            (Edit::Lengthen, Value::Array(items)) => items.extend(items.last().cloned()),
            _ => {}
        }
        let outcome = read(edited.to_string().as_bytes());
        prop_assert_eq!(matches!(outcome, Err(Error::Edited)), edited != original);

        edited.as_object_mut().unwrap().remove("checksum");
        exercise(edited.to_string().as_bytes());
    }

    #[test]
    fn a_cut_file_never_opens(file: Index, ours: bool, cut: Index) {
        let file = file.get(if ours { &OURS } else { &LIBSVM });
        prop_assert!(read(&file[..cut.index(file.len() - 1)]).is_err());
    }

    #[test]
    fn changed_bytes_cause_no_panic(
        file: Index,
        ours: bool,
        changes in prop::collection::vec((any::<Index>(), select(&b"0199-e.: \n\"{[]\xff"[..])), 1..4),
    ) {
        let mut file = file.get(if ours { &OURS } else { &LIBSVM }).clone();
        changes.iter().for_each(|(at, byte)| *at.get_mut(&mut file) = *byte);
        exercise(&file);
    }
}

#[test]
fn each_kind_of_bad_file_has_its_own_message() {
    let shell = Shell::new();
    shell.ok("limiar train iris.csv -o good");
    for (make, message) in [
        ("head -c 500 good", "cut short"),
        ("sed 's/\"version\": 1/\"version\": 2/' good", "newer"),
        ("sed 's/setosa/setose/' good", "changed"),
        ("sed 's/\"svm\"/\"svn\"/; s/\"checksum\".*//; s/^  },$/  }/' good", "damaged"),
        ("cat iris.csv", "not a model file"),
        ("echo {}", "not a model file"),
        ("true", "not a model file"),
    ] {
        shell.fails(&format!("{make} > bad; limiar predict bad iris.csv"), 1, &["bad: ", message]);
    }
    shell.fails("limiar inspect /dev/zero", 1, &["not a model file"]);
}

#[test]
fn an_editors_own_changes_do_no_harm() {
    let text = String::from_utf8(OURS[0].clone()).unwrap();
    let respelled = text.replace('\n', "\r\n").replace(".0,", ",").replace("  ", "\t");
    let mut sorted: Value = serde_json::from_str(&text).unwrap();
    sorted.sort_all_objects();
    for text in [format!("\u{feff}{respelled}"), sorted.to_string()] {
        read(text.as_bytes()).unwrap();
    }
}
