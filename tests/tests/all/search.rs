//! Tuning and comparing, in the library and in the program.

use limiar::TableFolds;
use limiar::data::{Encoding, Table};
use limiar::eval::{Foldable, Split};
use limiar::prelude::*;
use limiar::registry::METHODS;
use serde_json::{Value, json};

use crate::shell::{Shell, checkout};

/// A number below `bound` that has nothing to do with any other.
fn noise(row: usize, column: u64, bound: u64) -> u64 {
    limiar::core::random::derive_seed(column, row) % bound
}

fn csv(header: &str, rows: usize, line: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |text, row| text + &line(row) + "\n")
}

fn table(text: &str) -> Table {
    ReadOptions::new().read(text.as_bytes()).unwrap()
}

fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|entry| &entry[key]).collect()
}

fn best_mean(report: &Value) -> f64 {
    report["results"][0]["mean"].as_f64().unwrap()
}

#[test]
fn test_rows_leave_no_trace_in_a_folds_training_rows() {
    let train = "x,coat,y\n1,short,a\n?,long,b\n4,?,a\n9,short,b\n";
    let split = Split { train: vec![0, 1, 2, 3], test: vec![4, 5, 6] };
    // These would move the median, the scale, the commonest category and the list of categories.
    let [tame, wild] =
        ["1,short,a\n4,short,b\n9,short,a\n", "1e6,long,a\n1e7,long,b\n1e8,wiry,a\n"]
            .map(|test| table(&format!("{train}{test}")));
    let folds = [&tame, &wild].map(|table| TableFolds::new(table, Encoding::new()));
    let [tame, wild] = folds.each_ref().map(|folds| folds.fold(&split).unwrap());
    assert_eq!(tame.train.features(), wild.train.features());
    assert!(wild.test.features().row(0).get(0) > 1e5);
}

#[test]
fn each_fold_scores_as_a_pipeline_that_never_saw_its_test_rows() {
    let plants = ReadOptions::new().open(checkout("tests/format-1/plants.csv")).unwrap();
    let splitter = Splitter::folds(3).seed(1);
    let trainers = METHODS.iter().map(|method| Trainer::new(method.learner().calibrated(0)));
    let validation = CrossValidation::new().splitter(splitter.clone()).score(Score::LogLoss);
    let findings = Search::from_iter(trainers).validation(validation).run(&plants).unwrap();
    assert_eq!(findings.ranked().len(), METHODS.len(), "{:?}", findings.failed());
    for (trainer, found) in findings.ranked() {
        let by_hand = splitter.split(plants.labels()).unwrap().into_iter().map(|split| {
            let pipeline = trainer.fit_rows(&plants, &split.train).unwrap();
            pipeline.evaluate_rows(&plants, &split.test).unwrap().log_loss().unwrap()
        });
        assert_eq!(found.fold_scores(), Vec::from_iter(by_hand), "{trainer:?}");
    }
}

#[test]
fn on_noise_no_model_beats_chance() {
    let rows = 300;
    let line = |row| {
        let [a, b, c, d] = [(0, 1000), (1, 1000), (2, 5), (3, 4)].map(|(at, n)| noise(row, at, n));
        format!("{a},{b},{c},kind{d},{}", row % 2)
    };
    let trainers = METHODS.iter().map(|method| Trainer::new(method.learner()));
    let findings = Search::from_iter(trainers).run(&table(&csv("a,b,c,d,y", rows, line))).unwrap();
    assert_eq!(findings.ranked().len(), METHODS.len(), "{:?}", findings.failed());
    for (trainer, found) in findings.ranked() {
        assert!(found.mean() < 0.5 + 3.0 * 0.5 / (rows as f64).sqrt(), "{trainer:?} {found:?}");
    }
}

#[test]
fn the_calibrated_svm_labels_by_probability_and_doubts_what_it_overfits() {
    let point = |row| [0, 1, 2, 3, 4, 5].map(|column| noise(row, column, 1000) as f64 / 10.0);
    let rows = Vec::from_iter((0..300).map(point));
    let unrelated = Dataset::new(&rows, (0..300).map(|row| row % 2)).unwrap();
    let overfitted = Svm::new().c(1000.0).gamma(5e-4);
    assert!(evaluate(&overfitted.fit(&unrelated).unwrap(), &unrelated).unwrap().accuracy() > 0.97);
    let probabilities = Calibrated::new(overfitted).fit(&unrelated).unwrap().probabilities(&rows);
    assert!(probabilities.unwrap().max() < 0.75);

    let rows = Vec::from_iter(rows.iter().map(|row| [row[0]]));
    let thirds = rows.iter().enumerate().map(|(row, [x])| (*x as u64 + noise(row, 1, 20)) / 40);
    let model = Calibrated::new(Svm::new()).fit(&Dataset::new(&rows, thirds).unwrap()).unwrap();
    let line = Vec::from_iter((-500..1500).map(|step| [f64::from(step) / 10.0]));
    let probabilities = model.probabilities(&line).unwrap();
    for (label, p) in model.predict(&line).unwrap().into_iter().zip(probabilities.row_iter()) {
        assert_eq!(p[label as usize], p.max());
    }
}

#[test]
fn tune_tries_every_combination_and_saves_the_best() {
    let shell = Shell::new();
    let report = shell.json("limiar tune wine.csv -p c=0.01,-1 -p gamma=9,scale -p c=1 -o tuned");
    let means = Vec::from_iter(column(&report["results"], "mean").iter().map(|m| m.as_f64()));
    assert!(means.len() == 4 && means.is_sorted_by(|a, b| a >= b));
    assert_eq!(column(&report["skipped"], "reason").len(), 2);
    assert_eq!(report["optimistic"], true);
    shell.ok("limiar train wine.csv -p c=1 -p gamma=scale -o trained; cmp tuned trained");

    let plain = shell.json("limiar tune wine.csv -p c=1");
    assert_eq!((best_mean(&plain), &plain["optimistic"]), (best_mean(&report), &json!(false)));
    assert!(shell.ok("limiar tune iris.csv --model centroid").out.contains("is optimistic"));
}

#[test]
fn compare_accounts_for_every_model_at_any_thread_count() {
    let shell = Shell::new();
    let report = shell.json("limiar compare iris.csv --folds 3 --threads 1 -o m");
    let (ranked, skipped) =
        (column(&report["results"], "model"), column(&report["skipped"], "model"));
    assert_eq!(ranked.len() + skipped.len(), METHODS.len() + 1);
    assert_eq!(ranked[ranked.len() - 1], "majority-baseline");
    assert!(skipped.contains(&&json!("bernoulli-nb")));
    assert_eq!(ranked[0], Pipeline::load(shell.path("m")).unwrap().model().method().name());

    let threaded = shell.json("limiar compare iris.csv --folds 3 --threads 3");
    assert_eq!(
        column(&threaded["results"], "fold_scores"),
        column(&report["results"], "fold_scores")
    );
}

#[test]
fn groups_and_times_keep_neighbours_out_of_the_test() {
    let shell = Shell::new();
    // Each day has three equal rows, whose label is noise. The file is not in time order.
    let line = |row: usize| {
        let day = row % 100;
        format!(
            "2024-{:02}-{:02},{},{}",
            1 + day / 20,
            1 + day % 20,
            noise(day, 0, 9999),
            noise(day, 1, 2)
        )
    };
    shell.write("days.csv", csv("day,x,y", 300, line));
    let mean = |how| best_mean(&shell.json(&format!("limiar tune days.csv -m knn -p k=1 {how}")));
    assert!(mean("--ignore day") > 0.9);
    assert!(mean("--group day") < 0.65 && mean("--time day") < 0.65);
    let held_out = shell.json("limiar train days.csv -m knn -p k=1 --holdout 0.5 --group day");
    assert!(held_out["holdout"]["accuracy"].as_f64().unwrap() < 0.72);

    for time in ["03/02/2024", "2024-3-2", "2024-03-02 9:30", "17", ""] {
        shell.write("odd.csv", format!("day,x,y\n2024-03-01 10:30,1,a\n{time},2,b\n"));
        shell.fails("limiar tune odd.csv --time day", 1, &["line 3", "no clear place in time"]);
    }
}

#[test]
fn a_class_of_one_row_is_handled_and_mentioned() {
    let shell = Shell::new();
    shell.write("rare.csv", shell.read("iris.csv") + "9,9,9,9,giant\n");
    let run = shell.ok("limiar tune rare.csv --folds 3 -p c=1 --calibrate -o m");
    assert_eq!(run.err.matches(": giant.").count(), 2, "{}", run.err);
    let header = shell.ok("limiar predict m iris.csv --proba").out;
    assert!(header.starts_with("prediction,p_giant,p_setosa,p_versicolor,p_virginica\n"));
}

#[test]
fn a_search_that_cannot_run_says_why() {
    let shell = Shell::new();
    shell.fails("limiar tune iris.csv -p c=-1,0", 2, &["`c` is -1"]);
    shell.fails("limiar tune iris.csv -p gama=1,2", 2, &["`gamma`"]);
    shell.fails("limiar tune iris.csv --folds 151", 2, &["at most 150"]);
    shell.fails("limiar tune iris.csv --score log-loss", 1, &["calibrated"]);
    let negative = "limiar tune iris.csv -m multinomial-nb --scale standard";
    shell.fails(negative, 1, &["iris.csv: line ", "needs counts"]);
    shell.fails("limiar compare iris.csv --model svn", 2, &["`svm`"]);
    shell.fails("limiar compare iris.csv --score acuracy", 2, &["similar value", "'accuracy'"]);
    shell.fails("limiar compare iris.csv --group nothing", 2, &["no column"]);
    shell.fails("limiar compare iris.csv -o iris.csv", 2, &["also an input"]);
}

#[test]
fn evaluate_gives_the_scores_that_apply() {
    let shell = Shell::new();
    shell.write("train.csv", "x,y\n0,0\n1,1\n");
    shell.write("test.csv", "x,y\n1,1\n0,1\n0,1\n0,0\n");
    let report = shell.json("limiar train train.csv -o m >&2; limiar evaluate m test.csv");
    let class = &report["per_class"]["1"];
    assert_eq!((&class["precision"], &class["recall"]), (&json!(1.0), &json!(1.0 / 3.0)));
    assert_eq!(
        (&report["confusion"], &report["log_loss"]),
        (&json!([[1, 0], [2, 1]]), &json!(null))
    );
    assert!((report["roc_auc"].as_f64().unwrap() - 2.0 / 3.0).abs() < 1e-12);
}
