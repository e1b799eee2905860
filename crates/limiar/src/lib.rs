//! Classical pattern classifiers, from a data file to a saved model.
//!
//! ```
//! use limiar::prelude::*;
//!
//! let file = "mass,coat,pet\n4.1,short,cat\n?,long,cat\n3.6,short,cat\n25,wiry,dog\n31,wiry,dog\n";
//! let table = ReadOptions::new().label("pet").read(file.as_bytes())?;
//! let pipeline = Trainer::of(Svm::new().c(10.0))?.fit(table)?;
//! let label = pipeline.predict_record([("coat", "wiry"), ("mass", "27")])?;
//! assert_eq!(label.as_str(), "dog");
//! # Ok::<(), limiar::Error>(())
//! ```
//!
//! Each of Limiar's crates is a module here, behind a feature of the same name. The `pipeline`
//! feature adds models by name, pipelines and the model file. All features are on by default.

mod error;
#[cfg(feature = "pipeline")]
mod learned;
#[cfg(all(feature = "pipeline", feature = "kernel"))]
pub mod libsvm;
#[cfg(feature = "pipeline")]
mod locate;
#[cfg(feature = "pipeline")]
mod model_file;
#[cfg(feature = "pipeline")]
mod output;
#[cfg(feature = "pipeline")]
mod pipeline;
#[cfg(feature = "pipeline")]
pub mod registry;
#[cfg(feature = "data")]
pub mod samples;
#[cfg(feature = "pipeline")]
mod search;
#[cfg(feature = "pipeline")]
mod trainer;

pub use error::{Error, Result};
pub use limiar_core as core;
pub use limiar_core::nalgebra;
#[cfg(feature = "data")]
pub use limiar_data as data;
#[cfg(feature = "eval")]
pub use limiar_eval as eval;
#[cfg(feature = "kernel")]
pub use limiar_kernel as kernel;
#[cfg(feature = "neighbors")]
pub use limiar_neighbors as neighbors;
#[cfg(feature = "network")]
pub use limiar_network as network;
#[cfg(feature = "neuron")]
pub use limiar_neuron as neuron;
#[cfg(feature = "plot")]
pub use limiar_plot as plot;
#[cfg(feature = "stats")]
pub use limiar_stats as stats;
#[cfg(feature = "synth")]
pub use limiar_synth as synth;
#[cfg(feature = "pipeline")]
pub use {
    learned::Learned,
    output::OutputFile,
    pipeline::Pipeline,
    registry::{AnyLearner, AnyModel},
    search::{Findings, Search, TableFolds},
    trainer::Trainer,
};

/// The traits whose methods you call, and the settings of every model.
pub mod prelude {
    pub use limiar_core::prelude::*;
    #[cfg(feature = "data")]
    pub use limiar_data::{Label, ReadOptions, Scale};
    #[cfg(feature = "eval")]
    pub use limiar_eval::{Calibrated, CrossValidation, Grid, Score, Splitter, evaluate};
    #[cfg(feature = "kernel")]
    pub use limiar_kernel::{DualPerceptron, Kernel, LinearSvm, Svm};
    #[cfg(feature = "neighbors")]
    pub use limiar_neighbors::{Centroid, Knn, Metric, Vote};
    #[cfg(feature = "network")]
    pub use limiar_network::Mlp;
    #[cfg(feature = "neuron")]
    pub use limiar_neuron::{Activation, Adaline, Neuron, Perceptron, Pocket};
    #[cfg(feature = "stats")]
    pub use limiar_stats::{
        BernoulliNb, CategoricalNb, Covariance, Estimator, GaussianMixture, GaussianNb, Lda,
        Mixture, MultinomialNb, Qda,
    };

    #[cfg(feature = "pipeline")]
    pub use crate::{AnyLearner, Pipeline, Search, Trainer};
}
