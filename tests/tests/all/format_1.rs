//! Files in format 1 open, and predict the same, for good. Never record one again to mend a test.

use std::fs;
use std::path::Path;

use limiar::registry::METHODS;

use crate::shell::Shell;

/// The name, data and options for recording a file: one for each model, and for each other form.
fn recipes() -> Vec<(&'static str, &'static str, String)> {
    let plain = |name| (name, "plants.csv", format!("--model {name}"));
    let others = [
        ("calibrated", "plants.csv", "--calibrate".into()),
        ("sparse", "words.txt", "--model svm".into()),
        ("packed", "wine.csv", "--model knn".into()),
    ];
    METHODS.iter().map(|method| plain(method.name())).chain(others).collect()
}

#[test]
fn every_model_has_a_saved_file_that_predicts_as_it_did() {
    let shell = Shell::new();
    shell.copy_in("tests/format-1", "");
    let (fresh, mut missing) = (Path::new(env!("CARGO_TARGET_TMPDIR")), Vec::new());
    for (name, data, arguments) in recipes() {
        let predict = format!("limiar predict {name}.model {data}");
        let predict = format!("{predict} --proba 2> /dev/null || {predict}");
        let [model, answers] = ["model", "csv"].map(|extension| format!("{name}.{extension}"));
        if !shell.path(&model).exists() {
            shell.ok(&format!(
                "limiar train {data} {arguments} -o {model}; ({predict}) > {answers}"
            ));
            for file in [&model, &answers] {
                fs::copy(shell.path(file), fresh.join(file)).unwrap();
            }
            missing.push(name);
        }
        let (now, then) = (shell.ok(&predict).out, shell.read(&answers));
        assert_eq!(now.lines().count(), then.lines().count(), "{name}");
        for (now, then) in now.split([',', '\n']).zip(then.split([',', '\n'])) {
            let near = || Some((now.parse::<f64>().ok()? - then.parse::<f64>().ok()?).abs() < 1e-4);
            assert!(now == then || near() == Some(true), "{name} gives {now} for {then}");
        }
    }
    assert!(missing.is_empty(), "move the new files of {missing:?} from {fresh:?} to format-1");
}
