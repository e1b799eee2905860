//! The general reductions to two classes, against the ones that the SVMs have built in.

use limiar_core::multiclass::{OneVsOne, OneVsRest};
use limiar_kernel::*;
use limiar_laws::Suite;
use limiar_synth::{Shape, Synth};

fn weighted_blobs() -> Dataset<'static, usize> {
    let data = Synth::new(Shape::Blobs).rows(120).features(3).classes(4).noise(2.0);
    data.dataset().unwrap().weighted((0..120).map(|row| f64::from(row % 3))).unwrap()
}

#[test]
fn one_against_the_rest_gives_the_linear_svms_scores() {
    let (data, svm) = (weighted_blobs(), LinearSvm::new().tolerance(1e-9));
    let built_in = svm.fit(&data).unwrap().scores(data.features()).unwrap();
    let reduced = OneVsRest(svm).fit(&data).unwrap().scores(data.features()).unwrap();
    assert!((built_in - reduced).amax() < 1e-3);
}

#[test]
fn one_against_one_gives_the_svms_decisions_and_votes() {
    let (data, svm) = (weighted_blobs(), Svm::new().gamma(0.2).tolerance(1e-8));
    let (built_in, reduced) = (svm.fit(&data).unwrap(), OneVsOne(svm).fit(&data).unwrap());
    let rows = data.features();
    assert!((built_in.decisions(rows).unwrap() - reduced.decisions(rows).unwrap()).amax() < 1e-3);
    assert_eq!(built_in.predict(rows).unwrap(), reduced.predict(rows).unwrap());
}

#[test]
fn both_obey_the_shared_laws() {
    let svm = LinearSvm::new().tolerance(1e-9);
    Suite::new(OneVsRest(svm.clone())).tolerance(1e-2).large_rows(300).check();
    Suite::new(OneVsOne(svm)).tolerance(1e-2).large_rows(300).check();
}
