//! Import and export, against what LIBSVM's own programs wrote; see `libsvm/record.sh`.

use limiar::Pipeline;
use limiar::kernel::SvmModel;

use crate::shell::Shell;

fn recorded() -> Shell {
    let shell = Shell::new();
    shell.copy_in("tests/libsvm", "");
    shell
}

fn each_model() -> impl Iterator<Item = String> {
    ["two", "three"].into_iter().flat_map(|classes| (0..4).map(move |k| format!("{classes}-{k}")))
}

#[test]
fn imported_models_answer_as_svm_predict_did() {
    let shell = recorded();
    for name in each_model() {
        let answers = shell.ok(&format!("limiar predict {name}.model queries.txt | tail -n +2"));
        assert_eq!(answers.out, shell.read(&format!("{name}.answers")), "{name}");
    }
    assert_eq!(shell.json("limiar evaluate three-0.model three.train")["rows"], 30);
    assert_eq!(shell.json("limiar inspect three-2.model")["params"]["gamma"], 0.01f32 as f64);
}

#[test]
fn an_export_imports_as_the_same_machines() {
    let shell = recorded();
    for name in each_model() {
        shell.ok(&format!("limiar export {name}.model --format libsvm -o again.model"));
        let [first, again] = [format!("{name}.model").as_str(), "again.model"].map(|file| {
            let pipeline = Pipeline::load(shell.path(file)).unwrap();
            let svm: &SvmModel = pipeline.model().downcast().unwrap();
            let decisions = limiar::core::predict::decisions(
                svm,
                &limiar::samples::IRIS.dataset().features().view(),
            );
            (pipeline.classes().to_vec(), decisions.unwrap())
        });
        assert_eq!(first.0, again.0);
        assert!(first.1.iter().zip(&again.1).all(|(a, b)| (a - b).abs() < 1e-4), "{name}");
    }
}

#[test]
fn scaling_goes_to_the_range_file() {
    let shell = recorded();
    shell.ok("limiar train three.train --scale standard -o m; limiar export m -o plain");
    assert!(shell.read("plain.range").starts_with("x\n0 1\n1 "));
    // What `svm-scale -r` does.
    shell.ok(r#"awk 'NR == FNR { if (FNR > 2) { low[$1] = $2; high[$1] = $3 }; next }
        { for (i = 1; i < NF; i++) { split($(i + 1), x, ":"); $(i + 1) = i ":" (x[2] - low[i]) / (high[i] - low[i]) } } 1
        ' plain.range queries.txt > scaled.txt"#);
    let answers = |arguments| shell.ok(&format!("limiar predict {arguments}")).out;
    assert_eq!(answers("plain scaled.txt"), answers("m queries.txt"));
    assert_ne!(answers("plain queries.txt"), answers("m queries.txt"));
}

#[test]
fn what_libsvm_cannot_express_is_refused() {
    let shell = recorded();
    shell.write("coloured.csv", "colour,y\nred,1\nblue,2\nred,1\nblue,2\n");
    for (training, reason) in [
        ("iris.csv", "--number-classes"),
        ("coloured.csv", "`colour`"),
        ("wine.csv --calibrate", "calibrated"),
        ("wine.csv --model kernel-perceptron", "kernel-perceptron"),
    ] {
        shell.fails(&format!("limiar train {training} -o m; limiar export m -o out"), 1, &[reason]);
        assert!(!shell.path("out").exists() && !shell.path("out.range").exists());
    }
    let numbered = shell.ok("limiar train iris.csv -o m; limiar export m --number-classes -o out");
    assert!(numbered.err.contains("1 = setosa, 2 = versicolor, 3 = virginica"));
}

#[test]
fn other_kinds_of_libsvm_model_are_refused() {
    let shell = recorded();
    for (edit, reason) in [
        ("s/c_svc/epsilon_svr/", "epsilon_svr"),
        ("s/rbf/precomputed/", "precomputed"),
        ("$d", "cut short"),
        ("s/^label 7/label 3/", "twice"),
        ("s/^nr_class 3/nr_class 99999999999/", "limit"),
        ("s/ 4:/ 99999999999:/", "limit"),
    ] {
        shell.fails(&format!("sed '{edit}' three-2.model > m; limiar inspect m"), 1, &[reason]);
    }
}
