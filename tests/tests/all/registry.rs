//! What every registered model must do.

use limiar::data::Table;
use limiar::prelude::*;
use limiar::registry::METHODS;

use crate::shell::{Shell, checkout};

fn plants() -> Table {
    ReadOptions::new().open(checkout("tests/format-1/plants.csv")).unwrap()
}

#[test]
fn every_parameter_has_a_meaning_and_takes_its_own_default() {
    for method in METHODS {
        let learner = method.learner();
        let keys: Vec<_> = method.settings().into_iter().map(|setting| setting.key).collect();
        assert!(learner.settings().keys().all(|key| keys.contains(key)), "{method:?}");
        for setting in method.settings() {
            assert!(!setting.meaning.is_empty(), "{method:?} {setting:?}");
            assert_eq!(learner.set(&setting.key, &setting.default).unwrap(), learner);
            setting.words.iter().for_each(|word| drop(learner.set(&setting.key, word).unwrap()));
        }
        for (key, values) in method.grid() {
            values.iter().for_each(|value| drop(learner.set(key, value).unwrap()));
        }
    }
}

#[test]
fn every_model_gives_the_same_bits_in_a_new_process() {
    let shell = Shell::new();
    shell.copy_in("tests/format-1", "");
    let learners = METHODS.iter().map(|method| method.learner());
    for learner in learners.flat_map(|plain| [plain.calibrated(0), plain]) {
        let pipeline = Trainer::new(learner.clone()).fit(plants()).unwrap();
        pipeline.save(shell.path("m")).unwrap();
        assert!(!pipeline.learned().is_empty(), "{learner} shows nothing that it learned");
        let rows = pipeline.encoder().encode(&plants()).unwrap();
        let answers = limiar::eval::Answers::of(pipeline.model(), &rows).unwrap();
        let right =
            answers.classes().iter().zip(plants().labels()).filter(|(a, b)| *a == b).count();
        assert!(right >= 18, "{learner} gets {right} of 30 right");

        let proba = answers.probabilities().map_or("", |_| "--proba");
        let printed =
            shell.ok(&format!("limiar inspect m >&2; limiar predict m plants.csv {proba}")).out;
        let lines = || printed.lines().skip(1).map(|line| line.split(','));
        let labels = answers.classes().iter().map(|&class| pipeline.classes()[class].as_str());
        assert!(lines().flat_map(|cells| cells.take(1)).eq(labels), "{learner}");
        let numbers = lines().flat_map(|cells| cells.skip(1)).map(|cell| cell.parse().unwrap());
        assert_eq!(numbers.collect::<Vec<f64>>(), answers.probabilities().unwrap_or_default());
    }
}

#[test]
fn many_settings_learn_in_order_and_fail_apart() {
    let svm = AnyLearner::of(Svm::new().c(10.0)).unwrap();
    let perceptron = AnyLearner::named("kernel-perceptron").unwrap();
    let all = [svm.clone(), svm.set("c", "-1").unwrap(), svm.calibrated(0), perceptron, svm];
    let iris = limiar::samples::IRIS.dataset();
    let models = AnyLearner::learn_many(&all, &iris.examples().unwrap());
    let kinds = models.iter().map(|model| {
        model.as_ref().ok().map(|model| (model.method().name(), model.as_calibrated().is_some()))
    });
    let plain = Some(("svm", false));
    assert!(kinds.eq([
        plain,
        None,
        Some(("svm", true)),
        Some(("kernel-perceptron", false)),
        plain
    ]));
}

#[test]
fn text_sets_the_same_as_the_builder() {
    let text = [("c", "1e1"), ("kernel", "polynomial"), ("degree", "2"), (" gamma", "+.5 ")];
    let set = |learner: AnyLearner, &(key, value): &(&str, &str)| learner.set(key, value).unwrap();
    let learner = text.iter().fold(AnyLearner::named("svm").unwrap(), set);
    let built = Svm::new().c(10.0).kernel(Kernel::polynomial(2).gamma(0.5));
    assert_eq!(learner.downcast(), Some(&built));
    assert_eq!(learner.to_string(), "svm c=10 kernel=polynomial gamma=0.5 degree=2");
}
