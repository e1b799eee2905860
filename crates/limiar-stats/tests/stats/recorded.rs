//! scikit-learn's answers, as `record_posteriors.py` recorded them.

use limiar_stats::nalgebra::DMatrix;
use limiar_stats::*;
use serde_json::Value;

use crate::{Data, Fitted, KINDS, assert_close, fit, posteriors};

const TRAINING_ROWS: usize = 60;
const TOLERANCE: f64 = 1e-7;
const PRIORS: [f64; 3] = [0.2, 0.7, 0.1];

fn recorded(name: &str) -> Vec<f64> {
    let all: Value = serde_json::from_str(include_str!("recorded.json")).unwrap();
    serde_json::from_value(all[name].clone()).unwrap()
}

fn split(name: &str, width: usize) -> (Data, Features<'static>) {
    let mut rows = recorded(name);
    let queries = Features::dense(rows.split_off(TRAINING_ROWS * width), width).unwrap();
    let labels = recorded("labels").into_iter().map(|label| label as usize);
    let data = Dataset::new(Features::dense(rows, width).unwrap(), labels).unwrap();
    (data.weighted(recorded("weights")).unwrap(), queries)
}

#[track_caller]
fn check(name: &str, model: Fitted, queries: &Features) {
    assert_close(&posteriors(&model, queries), &recorded(name), TOLERANCE);
}

#[test]
fn gaussian_posteriors() {
    let (data, queries) = split("reals", 3);
    check("gaussian-nb", fit(GaussianNb::new().priors(PRIORS), &data), &queries);
    check("lda", fit(Lda::new(), &data), &queries);
    check("lda shrunk", fit(Lda::new().shrinkage(0.3), &data), &queries);
    check("qda", fit(Qda::new().priors(PRIORS), &data), &queries);
    check("qda shrunk", fit(Qda::new().shrinkage(0.3), &data), &queries);
    check("qda auto", fit(Qda::new().shrinkage(Auto::Auto), &data), &queries);
}

#[test]
fn count_posteriors() {
    let (data, queries) = split("counts", 4);
    check("bernoulli-nb", fit(BernoulliNb::new().smoothing(0.5).threshold(1.0), &data), &queries);
    check("multinomial-nb", fit(MultinomialNb::new().smoothing(0.5), &data), &queries);
    check("categorical-nb", fit(CategoricalNb::new().smoothing(0.5), &data), &queries);
}

#[test]
fn projection() {
    let (data, queries) = split("reals", 3);
    let projection = Lda::new().fit(&data).unwrap().projection(9).unwrap();
    assert_close(projection.explained(), &recorded("explained"), TOLERANCE);
    let found = projection.transform(&queries).unwrap();
    let wanted = DMatrix::from_row_slice(queries.len(), 2, &recorded("projection"));
    assert_eq!(found.shape(), wanted.shape());
    for (found, wanted) in found.column_iter().zip(wanted.column_iter()) {
        // A direction's sign is a matter of convention.
        assert_close(
            (found * found.dot(&wanted).signum()).as_slice(),
            wanted.as_slice(),
            TOLERANCE,
        );
    }
}

#[test]
fn em_from_the_same_start() {
    let (data, queries) = split("reals", 3);
    let means = DMatrix::from_row_slice(3, 3, &recorded("reals")[..9]);
    let start = Gaussians::new(&means, &[DMatrix::identity(3, 3)]).unwrap();
    let start = GaussianMixtureModel::new(start, &[1.0; 3]).unwrap();
    for (kind, name) in KINDS.into_iter().zip(["full", "tied", "diag", "spherical"]) {
        let settings = GaussianMixture::new().covariance(kind).iterations(5).tolerance(0.0);
        let model = settings.start_from(data.features(), &start).unwrap().finish().unwrap();
        let check = |what, found: &[f64]| {
            assert_close(found, &recorded(&format!("{name} {what}")), TOLERANCE)
        };
        check("responsibilities", model.responsibilities(&queries).unwrap().transpose().as_slice());
        check("log densities", &model.log_densities(&queries).unwrap());
        check("criteria", &[model.log_likelihood(), model.bic(), model.aic()]);
        assert_eq!((model.report().steps, model.report().stop), (5, Stop::Limit));
    }
}
