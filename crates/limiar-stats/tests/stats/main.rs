//! The laws, the awkward inputs and scikit-learn's answers, for every model of this crate.

mod batches;
mod bayes;
mod em;
mod formulas;
mod pitfalls;
mod recorded;
mod suite;

use limiar_core::predict;
use limiar_stats::*;

const KINDS: [Covariance; 4] =
    [Covariance::Full, Covariance::Tied, Covariance::Diagonal, Covariance::Spherical];

type Data = Dataset<'static, usize>;
type Fitted = Box<dyn Probabilistic>;

fn fit(learner: impl Learner<Model: Probabilistic + 'static>, data: &Data) -> Fitted {
    Box::new(learner.fit(data).unwrap().into_parts().0)
}

/// Naive Bayes, LDA and QDA, at their defaults.
fn moment_models(data: &Data) -> Vec<Fitted> {
    vec![fit(GaussianNb::new(), data), fit(Lda::new(), data), fit(Qda::new(), data)]
}

/// Every model that takes any numbers.
fn gaussian_models(data: &Data) -> Vec<Fitted> {
    let mut models = moment_models(data);
    models.push(fit(Lda::new().shrinkage(Auto::Auto), data));
    models.push(fit(Qda::new().shrinkage(Auto::Auto), data));
    models.push(fit(Mixture::new(), data));
    models.extend(KINDS.map(|kind| fit(Mixture::new().components(3).covariance(kind), data)));
    models
}

fn posteriors(model: &Fitted, rows: &Features) -> Vec<f64> {
    predict::probabilities(&**model, rows).unwrap()
}

fn dataset<const WIDTH: usize>(rows: &[[f64; WIDTH]], labels: &[usize]) -> Data {
    Dataset::new(Features::dense(rows.concat(), WIDTH).unwrap(), labels.to_vec()).unwrap()
}

/// The same labels and weights on rows that have gone through `change`.
fn changed(data: &Data, change: impl Fn(Vec<f64>) -> Vec<f64>) -> Data {
    let rows: Vec<Vec<f64>> = data.features().rows().map(|row| change(row.to_vec())).collect();
    let weights = (0..rows.len()).map(|row| data.batch().weight(row));
    Dataset::new(&rows, data.labels().copied()).unwrap().weighted(weights).unwrap()
}

/// The same data as small counts.
fn counts(data: &Data) -> Data {
    changed(data, |row| row.iter().map(|x| x.round().clamp(0.0, 4.0)).collect())
}

#[track_caller]
fn assert_close(found: &[f64], wanted: &[f64], tolerance: f64) {
    assert_eq!(found.len(), wanted.len());
    for (at, (found, wanted)) in found.iter().zip(wanted).enumerate() {
        let near = (found - wanted).abs() <= tolerance * wanted.abs().max(1.0);
        assert!(near, "value {at} is {found}, not {wanted}");
    }
}
