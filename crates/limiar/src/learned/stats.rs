//! Priors and class densities.

use limiar_core::Model;
use limiar_core::nalgebra::DMatrix;
use limiar_stats::{
    BernoulliNbModel, CategoricalNbModel, GaussianNbModel, Gaussians, LdaModel, MixtureModel,
    MultinomialNbModel, QdaModel,
};

use super::Learned;
use crate::Pipeline;

/// The most features whose covariances are laid out in full.
const MAX_COVARIED: usize = 32;
/// The most features whose categories get a table each.
const MAX_TABLES: usize = 1 << 12;

pub(crate) fn gaussian(pipeline: &Pipeline) -> Option<Vec<Learned>> {
    let model: &GaussianNbModel = pipeline.model().downcast()?;
    Some(with_priors(pipeline, model.priors(), moments(model, pipeline.class_names(), "")))
}

pub(crate) fn bernoulli(pipeline: &Pipeline) -> Option<Vec<Learned>> {
    let model: &BernoulliNbModel = pipeline.model().downcast()?;
    let rates = Learned::by_feature("Chance of being on", pipeline.class_names(), &model.rates());
    Some(with_priors(pipeline, model.priors(), [rates]))
}

pub(crate) fn multinomial(pipeline: &Pipeline) -> Option<Vec<Learned>> {
    let model: &MultinomialNbModel = pipeline.model().downcast()?;
    let rates = Learned::by_feature("Share of the counts", pipeline.class_names(), &model.rates());
    Some(with_priors(pipeline, model.priors(), [rates]))
}

pub(crate) fn categorical(pipeline: &Pipeline) -> Option<Vec<Learned>> {
    let model: &CategoricalNbModel = pipeline.model().downcast()?;
    let table = |(feature, name): (usize, String)| {
        let column =
            pipeline.encoder().columns().get(feature).filter(|column| column.name() == name);
        let words = column.and_then(|column| column.categories()).unwrap_or_default();
        let word =
            |&code: &f64| words.get(code as usize).map_or(code.to_string(), |w| w.to_string());
        let rows = Some(model.categories(feature).iter().map(word).collect());
        let (title, rates) = (format!("Chance of each value of {name}"), model.rates(feature));
        Learned { rows, ..Learned::by_feature(title, pipeline.class_names(), &rates) }
    };
    let tables = pipeline.encoder().feature_names().take(MAX_TABLES).enumerate().map(table);
    Some(with_priors(pipeline, model.priors(), tables))
}

pub(crate) fn lda(pipeline: &Pipeline) -> Option<Vec<Learned>> {
    let model: &LdaModel = pipeline.model().downcast()?;
    let means = Learned::by_feature("Means", pipeline.class_names(), &model.means());
    let covariance = covariance(pipeline, model, 0, "Shared covariance".into());
    let weights = Learned::linear(pipeline, model.discriminants()).into_iter().take(1);
    Some(with_priors(
        pipeline,
        model.priors(),
        [means].into_iter().chain(covariance).chain(weights),
    ))
}

pub(crate) fn qda(pipeline: &Pipeline) -> Option<Vec<Learned>> {
    let model: &QdaModel = pipeline.model().downcast()?;
    let mut tables = moments(model, pipeline.class_names(), "");
    for (class, name) in pipeline.classes().iter().enumerate() {
        tables.extend(covariance(pipeline, model, class, format!("Covariance of {name}")));
    }
    Some(with_priors(pipeline, model.priors(), tables))
}

pub(crate) fn mixture(pipeline: &Pipeline) -> Option<Vec<Learned>> {
    let model: &MixtureModel = pipeline.model().downcast()?;
    let mut tables = Vec::new();
    for (mixture, class) in model.mixtures().iter().zip(pipeline.classes()) {
        let names: Vec<_> =
            (1..=mixture.weights().len()).map(|n| format!("component {n}")).collect();
        let (title, weight) =
            (format!("Components of {class}"), |at: usize| [mixture.weights()[at]]);
        tables.push(Learned::facts(title, names.clone(), ["weight"], weight));
        tables.extend(moments(mixture.components(), names, &format!(" in {class}")));
    }
    Some(with_priors(pipeline, model.priors(), tables))
}

fn with_priors(
    pipeline: &Pipeline,
    priors: &[f64],
    tables: impl IntoIterator<Item = Learned>,
) -> Vec<Learned> {
    let priors = Learned::facts("Priors", pipeline.class_names(), ["prior"], |at| [priors[at]]);
    [priors].into_iter().chain(tables).collect()
}

fn moments(gaussians: &Gaussians, names: Vec<String>, of: &str) -> Vec<Learned> {
    let means = gaussians.means();
    let variances = (0..gaussians.count()).flat_map(|at| gaussians.variances(at));
    let variances = DMatrix::from_row_iterator(means.nrows(), means.ncols(), variances);
    vec![
        Learned::by_feature(format!("Means{of}"), names.clone(), &means),
        Learned::by_feature(format!("Variances{of}"), names, &variances),
    ]
}

fn covariance(
    pipeline: &Pipeline,
    gaussians: &Gaussians,
    at: usize,
    title: String,
) -> Option<Learned> {
    let features = || pipeline.encoder().feature_names().collect();
    let small = pipeline.model().width() <= MAX_COVARIED;
    small.then(|| Learned::by_feature(title, features(), &gaussians.covariance(at)))
}
