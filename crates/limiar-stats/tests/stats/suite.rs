//! The laws that every learner obeys.

use limiar_laws::{Inputs, Suite, check};
use limiar_stats::*;

#[test]
fn naive_bayes() {
    check(GaussianNb::new());
    Suite::new(BernoulliNb::new()).inputs(Inputs::Bits).check();
    Suite::new(MultinomialNb::new()).inputs(Inputs::Counts).check();
    Suite::new(CategoricalNb::new()).inputs(Inputs::Codes).check();
}

#[test]
fn discriminant_analysis() {
    check(Lda::new());
    check(Qda::new().shrinkage(Auto::Auto));
}

#[test]
fn mixtures() {
    for kind in crate::KINDS {
        check(Mixture::new().components(2).covariance(kind).iterations(2));
    }
}
