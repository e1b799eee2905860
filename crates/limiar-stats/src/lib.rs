//! Classifiers that follow Bayes' rule, and Gaussian mixtures fitted by EM.
//!
//! ```
//! use limiar_stats::{Classifier, Dataset, Learner, Qda, QdaModel};
//!
//! let rows = [[1.0], [2.0], [3.0], [7.0], [9.0], [11.0]];
//! let data = Dataset::new(&rows, ["cat", "cat", "cat", "dog", "dog", "dog"])?;
//! let model = Qda::new().fit(&data)?;
//! assert_eq!(model.predict(&[[2.5], [8.0]])?, ["cat", "dog"]);
//! assert!(model.probabilities(&[[2.5]])?[(0, 0)] > 0.99);
//!
//! let saved = serde_json::to_string(&model)?;
//! let loaded: Classifier<QdaModel, String> = serde_json::from_str(&saved)?;
//! assert_eq!(loaded.predict_row(&[8.0])?, "dog");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Every model is a [`BayesModel`]. Only the [`ClassDensity`] varies:
//!
//! | Settings | Density of a class |
//! |---|---|
//! | [`GaussianNb`] | Independent Gaussian features |
//! | [`BernoulliNb`] | Independent features that are on or off |
//! | [`MultinomialNb`] | Counts of independent events |
//! | [`CategoricalNb`] | Independent features that are categories |
//! | [`Lda`] | A Gaussian, with one covariance for all classes |
//! | [`Qda`] | A Gaussian, with a covariance of its own |
//! | [`Mixture`] | A mixture of Gaussians |
//! | none | Known [`Gaussians`], or a density of your own |
//!
//! All but the mixture can learn in batches; see [`Estimator`].
//! [`GaussianMixture`] fits rows that have no labels.

mod bayes;
mod counts;
mod estimator;
mod gaussian;
mod gaussian_nb;
mod groups;
mod lda;
mod mixture;
mod parallel;
mod priors;
mod projection;
mod qda;

pub use bayes::{BayesModel, ClassDensity};
pub use counts::{
    BernoulliDensity, BernoulliNb, BernoulliNbModel, CategoricalDensity, CategoricalNb,
    CategoricalNbModel, CategoryCounts, Counts, MultinomialDensity, MultinomialNb,
    MultinomialNbModel,
};
pub use estimator::{Estimated, Estimator, Statistics};
pub use gaussian::{Covariance, GaussianStatistics, Gaussians};
pub use gaussian_nb::{GaussianNb, GaussianNbModel};
pub use lda::{Lda, LdaDensity, LdaModel};
pub use limiar_core::prelude::*;
pub use limiar_core::{Auto, Error, Result, nalgebra};
pub use mixture::{
    GaussianMixture, GaussianMixtureModel, GaussianMixtureTraining, Mixture, MixtureDensity,
    MixtureModel,
};
pub use priors::Priors;
pub use projection::Projection;
pub use qda::{Qda, QdaModel};
