//! Every form that a covariance is kept in gives the textbook density, worked out by nalgebra.

use std::f64::consts::TAU;

use limiar_stats::nalgebra::{DMatrix, DVector};
use limiar_stats::*;
use limiar_synth::{Shape, Synth};

use crate::{Data, KINDS, assert_close, dataset};

fn textbook(gaussians: &Gaussians, rows: &Features) -> DMatrix<f64> {
    let factors =
        Vec::from_iter((0..gaussians.count()).map(|k| gaussians.covariance(k).cholesky().unwrap()));
    DMatrix::from_fn(rows.len(), factors.len(), |row, k| {
        let gap =
            DVector::from(rows.row(row).to_vec()) - DVector::from_row_slice(gaussians.mean(k));
        let distance = gap.dot(&factors[k].solve(&gap));
        -0.5 * (distance + factors[k].ln_determinant() + gap.len() as f64 * TAU.ln())
    })
}

/// Many rows of few features, about as many of each, and few rows of many.
fn shapes() -> [(Data, Data); 3] {
    [(300, 7), (90, 70), (24, 100)].map(|(rows, features)| {
        Synth::new(Shape::Blobs)
            .rows(rows)
            .features(features)
            .classes(3)
            .noise(9.0)
            .split(8)
            .unwrap()
    })
}

#[test]
fn discriminant_analysis() {
    for ((data, test), shrinkage) in
        shapes().iter().flat_map(|s| [0.0.into(), 0.3.into(), Auto::Auto].map(|by| (s, by)))
    {
        let qda = Qda::new().shrinkage(shrinkage).fit(data).unwrap();
        let wanted = textbook(&qda, test.features()).add_scalar(-3f64.ln());
        assert_close(qda.scores(test.features()).unwrap().as_slice(), wanted.as_slice(), 1e-9);

        let lda = Lda::new().shrinkage(shrinkage).fit(data).unwrap();
        let left_out = textbook(&lda, test.features()) - lda.scores(test.features()).unwrap();
        for class in 1..3 {
            assert_close(left_out.column(class).as_slice(), left_out.column(0).as_slice(), 1e-9);
        }
    }
}

#[test]
fn mixtures() {
    for ((data, test), kind) in shapes().iter().flat_map(|shape| KINDS.map(|kind| (shape, kind))) {
        let model =
            GaussianMixture::new().components(3).covariance(kind).fit(data.features()).unwrap();
        let density = |terms: DVector<f64>| {
            let largest = terms.max();
            largest
                + terms
                    .iter()
                    .zip(model.weights())
                    .map(|(x, w)| w * (x - largest).exp())
                    .sum::<f64>()
                    .ln()
        };
        let terms = textbook(model.components(), test.features());
        let wanted = Vec::from_iter(terms.row_iter().map(|row| density(row.transpose())));
        assert_close(&model.log_densities(test.features()).unwrap(), &wanted, 1e-9);

        let saved = serde_json::to_string(&model).unwrap();
        let loaded: GaussianMixtureModel = serde_json::from_str(&saved).unwrap();
        assert_eq!(loaded.log_densities(test.features()), model.log_densities(test.features()));
    }
}

#[test]
fn few_rows_give_the_same_covariance_as_the_formula() {
    let [.., (data, _)] = shapes();
    let rows = data.features().select(&data.batch().rows_by_class()[1]);
    let mut rows = DMatrix::from_row_slice(rows.len(), 100, &rows.to_dense::<f64>());
    rows.column_iter_mut().for_each(|mut column| column.add_scalar_mut(-column.mean()));
    let plain = rows.tr_mul(&rows) / rows.nrows() as f64;
    let covariance = |by: Auto<f64>| Qda::new().shrinkage(by).fit(&data).unwrap().covariance(1);
    let wanted = 0.7 * &plain + DMatrix::identity(100, 100) * 0.3 * plain.trace() / 100.0;
    assert_close(covariance(0.3.into()).as_slice(), wanted.as_slice(), 1e-12);

    rows.column_iter_mut().for_each(|mut column| column /= column.variance().sqrt());
    let (count, fourth) = (rows.nrows() as f64, rows.map(|z| z * z).column_sum().norm_squared());
    let norm = (rows.tr_mul(&rows) / count).norm_squared();
    let amount = (fourth / count - norm) / count / (norm - 100.0);
    assert_close(&[covariance(Auto::Auto)[(3, 5)]], &[(1.0 - amount) * plain[(3, 5)]], 1e-9);
}

#[test]
fn known_densities_and_priors_place_the_boundary() {
    let (means, unit) = (DMatrix::from_column_slice(2, 1, &[0.0, 2.0]), DMatrix::identity(1, 1));
    let model = BayesModel::new(Gaussians::new(&means, &[unit]).unwrap(), &[1.0, 1.0]).unwrap();
    let model = Classifier::new(model.with_priors(&[9.0, 1.0]).unwrap(), vec![0, 1]).unwrap();
    let at_boundary = model.probabilities(&[[1.0 + 9f64.ln() / 2.0]]).unwrap();
    assert_close(at_boundary.as_slice(), &[0.5, 0.5], 1e-12);

    for wrong in
        [[1.0, 2.0, 2.0, 1.0], [1.0, 0.5, 0.0, 1.0], [0.0; 4], [1.0, 0.0, 0.0, f64::INFINITY]]
    {
        assert!(
            Gaussians::new(&DMatrix::zeros(1, 2), &[DMatrix::from_row_slice(2, 2, &wrong)])
                .is_err()
        );
    }
}

#[test]
fn counts_by_hand() {
    let data = dataset(&[[3.0, 0.0], [1.0, 1.0], [0.0, 7.0]], &[0, 0, 1]);
    let rates = MultinomialNb::new().fit(&data).unwrap().rates();
    assert_close(rates.as_slice(), &[5.0 / 7.0, 1.0 / 9.0, 2.0 / 7.0, 8.0 / 9.0], 1e-12);
    let rates = BernoulliNb::new().fit(&data).unwrap().rates();
    assert_close(rates.as_slice(), &[0.75, 1.0 / 3.0, 0.5, 2.0 / 3.0], 1e-12);

    let model = CategoricalNb::new().fit(&data).unwrap();
    assert_eq!(model.categories(1), [0.0, 1.0, 7.0]);
    assert_close(model.rates(1).as_slice(), &[0.4, 0.25, 0.4, 0.25, 0.2, 0.5], 1e-12);
    let unseen = model.probabilities(&[[2.0, -1e300]]).unwrap();
    assert_close(unseen.as_slice(), model.priors(), 1e-12);
}
