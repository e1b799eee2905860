//! The program's contract: its commands, options, output and exit statuses.

use serde_json::{Value, json};

use crate::shell::Shell;

const PETS: &str = "\
id,weight,coat,pet
1,4.0,short,cat
2,3.5,long,cat
3,,short,cat
4,4.4,short,cat
5,21,wiry,dog
6,30,long,dog
7,25,wiry,dog
8,28,wiry,dog
";

fn with_pets() -> Shell {
    let shell = Shell::new();
    shell.write("pets.csv", PETS);
    shell.ok("limiar train pets.csv -o m");
    shell
}

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn train_reports_what_it_did() {
    let report = Shell::new().json("limiar train iris.csv -p c=10 -o m");
    assert_eq!(report["model"], "svm");
    assert_eq!((&report["rows"], &report["features"]), (&json!(150), &json!(4)));
    assert_eq!(report["classes"], json!(["setosa", "versicolor", "virginica"]));
    assert_eq!((&report["converged"], &report["params"]["c"]), (&json!(true), &json!(10.0)));
    assert_eq!(keys(&report["seconds"]), ["read", "fit", "write"]);
}

#[test]
fn held_out_rows_are_not_trained_on() {
    let shell = Shell::new();
    let report = shell.json("limiar train digits.csv --holdout 0.2");
    assert_eq!((&report["rows"], &report["holdout"]["rows"]), (&json!(1438), &json!(359)));
    assert!(report["holdout"]["accuracy"].as_f64().unwrap() > 0.96);

    // This model knows its training rows by heart, and their labels are noise.
    let rows = (0..200).map(|row| format!("{},{}\n", row as f64 + 0.5, row * row % 211 % 2));
    shell.write("noise.csv", rows.collect::<String>());
    let report = shell.json("limiar train noise.csv -p gamma=1e5 -p c=100 --holdout 0.5");
    assert!(report["holdout"]["accuracy"].as_f64().unwrap() < 0.7);
}

#[test]
fn evaluate_reports_scores_by_class() {
    let shell = with_pets();
    shell.write(
        "new.csv",
        "weight,coat,pet\n4,short,cat\n27,wiry,cat\n26,wiry,dog\n4,long,ferret\n",
    );
    let report = shell.json("limiar evaluate m new.csv");
    assert_eq!((&report["rows"], &report["accuracy"]), (&json!(4), &json!(0.5)));
    assert_eq!(report["per_class"]["dog"]["precision"], 0.5);
    assert_eq!(report["per_class"]["dog"]["recall"], 1.0);
    assert_eq!((&report["confusion"][0][0], &report["confusion"][0][1]), (&json!(1), &json!(1)));
    assert_eq!(keys(&report["seconds"]), ["load", "read", "predict"]);
    assert!(shell.ok("limiar evaluate m new.csv").err.contains("ferret"));
}

#[test]
fn predictions_line_up_with_the_rows() {
    let shell = with_pets();
    shell.write(
        "new.csv",
        "Coat ,name,WEIGHT\nwiry,Rex,26\n,,\nshort,\"=1+1, Tom\",4\ncurly,-1,29\n",
    );
    let run = shell.ok("limiar predict m - --keep name < new.csv");
    assert_eq!(run.out, "name,prediction\nRex,dog\n,\n\"'=1+1, Tom\",cat\n-1,dog\n");
    assert!(run.err.contains("coat"), "{}", run.err);
    shell.fails("cut -d, -f1,2 pets.csv | limiar predict m -", 1, &["standard input", "coat"]);
}

#[test]
fn a_row_alone_gets_the_answer_that_it_gets_among_many() {
    let shell = Shell::new();
    shell.ok("limiar train wine.csv --calibrate -o m");
    let all = shell.ok("limiar predict m wine.csv --proba").out;
    let alone = shell.ok("sed -n '1p; 100p' wine.csv | limiar predict m - --proba").out;
    assert_eq!(alone, format!("prediction,p_1,p_2,p_3\n{}\n", all.lines().nth(99).unwrap()));
}

#[test]
fn weights_and_class_weights_reach_the_fit() {
    let shell = Shell::new();
    shell.write("rare.csv", "x,w,y\n0,1,a\n0,1,a\n0,1,a\n0,9,b\n5,1,a\n5,1,a\n5,1,a\n5,1,a\n");
    let first = |options| {
        shell.ok(&format!("limiar train rare.csv -p c=100 {options} -o m"));
        shell.ok("limiar predict m rare.csv | sed -n 2p").out
    };
    assert_eq!(first("--ignore w"), "a\n");
    assert_eq!(first("--weight w"), "b\n");
    assert_eq!(first("--ignore w --class-weight balanced"), "b\n");
}

#[test]
fn the_seed_matters_and_the_threads_do_not() {
    let shell = Shell::new();
    let model = |options| {
        shell.ok(&format!("limiar train wine.csv -m kernel-perceptron {options} -o -")).out
    };
    assert_eq!(model("--threads 1"), model("--threads 3"));
    assert_ne!(model("--seed 1"), model("--seed 2"));
}

#[test]
fn automatic_scaling_leaves_sparse_bits_alone_and_tames_large_values() {
    let shell = Shell::new();
    shell.write("bits", "1 1:1 3:0.5\n-1 2:1\n");
    shell.write("large", "1 1:1000 3:0.5\n-1 2:1\n");
    shell.ok(
        "for data in bits large; do limiar train $data -o m; limiar export m -o $data.svm; done",
    );
    assert!(!shell.path("bits.svm.range").exists());
    assert!(shell.read("large.svm.range").contains("\n1 0.0 1000.0\n"));
}

#[test]
fn notices_go_to_standard_error_unless_quiet() {
    let shell = Shell::new();
    let train = "limiar train iris.csv -m kernel-perceptron -p kernel=linear -p epochs=1 -o m";
    let run = shell.ok(train);
    assert!(run.err.contains("150 rows") && run.err.contains("did not converge"), "{}", run.err);
    assert_eq!(shell.ok(&format!("{train} --quiet")).err, "");
    assert_eq!(shell.json(train)["converged"], false);
}

#[test]
fn bad_usage_ends_with_2_and_the_nearest_name() {
    let shell = with_pets();
    for (arguments, words) in [
        ("train iris.csv", &["--output"][..]),
        ("train iris.csv -o out --model smv", &["`smv`", "`svm`"]),
        ("train iris.csv -o out -p gama=1", &["`gama`", "`gamma`"]),
        ("train iris.csv -o out -p kernel=poly", &["`polynomial`"]),
        ("train iris.csv -o out -p c=big", &["`big`", "a number"]),
        ("train iris.csv -o out -p c=inf", &["`inf`", "a number"]),
        ("train iris.csv -o out -p c=0", &["`c`", "above 0"]),
        ("train iris.csv -o out -p c", &["KEY=VALUE"]),
        ("train iris.csv -o out --label specie", &["species"]),
        ("train iris.csv --holdout 20", &["between 0 and 1"]),
        ("train iris.csv -o out --threads 0", &["--threads"]),
        ("train iris.csv -o out --threads 60000", &["--threads"]),
        ("predict m pets.csv --proba", &["--calibrate"]),
        ("predict m pets.csv --keep cot", &["coat"]),
        ("models svn", &["`svm`"]),
    ] {
        shell.fails(&format!("limiar {arguments}"), 2, words);
    }
}

#[test]
fn bad_data_ends_with_1_and_its_place() {
    let shell = Shell::new();
    shell.ok("sed '40s/^[^,]*/five/' iris.csv > word.csv; sed '7s/,[^,]*//' iris.csv > ragged.csv");
    shell.write("one.csv", "x,y\n1,a\n2,a\n");
    shell.write("weightless.csv", "x,w,y\n1,1,a\n2,0,b\n3,1,c\n");
    shell.write("negative.csv", "n,m,y\n\n1,2,a\n3,-4,b\n");
    for (arguments, words) in [
        ("absent.csv", &["absent.csv"][..]),
        ("word.csv", &["word.csv", "line 40", "sepal_length", "five"]),
        ("ragged.csv", &["line 7"]),
        ("one.csv", &["one.csv", "two classes"]),
        ("weightless.csv --weight w", &["`b`", "weight"]),
        ("negative.csv --model multinomial-nb", &["negative.csv", "line 4", "`m`", "-4"]),
    ] {
        shell.fails(&format!("limiar train {arguments} -o out"), 1, words);
    }
    shell.ok("limiar train iris.csv -p kernel=polynomial -o m; sed '90s/^[^,]*/1e300/' iris.csv > far.csv");
    shell.fails("limiar predict m far.csv", 1, &["far.csv", "line 90"]);
}

#[test]
fn inspect_shows_the_columns_settings_and_parameters() {
    let shell = with_pets();
    let text = shell.ok("limiar inspect m").out;
    for part in ["svm", "converged", "cat, dog", "weight", "long, short, wiry", "gamma", "bias"] {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
    assert_eq!(shell.json("limiar inspect m")["columns"][1]["categories"][2], "wiry");
}

#[test]
fn text_from_a_file_cannot_drive_the_terminal() {
    let shell = Shell::new();
    shell.write("loud.csv", "x\x1b[2J,y\n1,a\x1b[31m\n2,b\n");
    let run = shell.ok("limiar train loud.csv -o m; limiar inspect m; limiar evaluate m loud.csv");
    assert!(run.out.contains("[31m") && !run.out.contains('\x1b') && !run.err.contains('\x1b'));
}

#[test]
fn every_command_has_examples_and_completions() {
    let shell = Shell::new();
    let help = shell.ok("limiar --help").out;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> = listed.map_while(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"train"));
    let completions = shell.ok("limiar completions bash | tee script; bash -n script").out;
    for command in commands.into_iter().filter(|&command| command != "help") {
        let help = shell.ok(&format!("limiar {command} --help")).out;
        assert!(help.contains(&format!("Examples:\n  limiar {command}")), "{help}");
        assert!(completions.contains(command));
    }
}

#[test]
fn a_column_beyond_a_models_range_is_named() {
    let shell = Shell::new();
    shell.write("far.csv", "near,far,y\n1,1e200,a\n2,2e200,a\n4,5e200,b\n6,7e200,b\n");
    shell.fails("limiar train far.csv --model qda -o m", 1, &["`far`", "--scale standard"]);
    shell.ok("limiar train far.csv --model qda --scale standard -o m");
}
