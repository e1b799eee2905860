//! Classical pattern classifiers, from a data file to a saved model.
//!
//! Each of Limiar's crates is a module here, behind a feature of the same name. The `pipeline`
//! feature adds models by name, pipelines and the model file. All features are on by default.

mod error;
#[cfg(feature = "pipeline")]
pub mod registry;

pub use error::{Error, Result};
pub use limiar_core as core;
pub use limiar_core::nalgebra;
#[cfg(feature = "eval")]
pub use limiar_eval as eval;
#[cfg(feature = "kernel")]
pub use limiar_kernel as kernel;
#[cfg(feature = "neighbors")]
pub use limiar_neighbors as neighbors;
#[cfg(feature = "neuron")]
pub use limiar_neuron as neuron;
#[cfg(feature = "pipeline")]
pub use registry::{AnyLearner, AnyModel};

/// The traits whose methods you call, and the settings of every model.
pub mod prelude {
    pub use limiar_core::prelude::*;
    #[cfg(feature = "eval")]
    pub use limiar_eval::{Splitter, evaluate};
    #[cfg(feature = "kernel")]
    pub use limiar_kernel::{DualPerceptron, Kernel, Svm};
    #[cfg(feature = "neighbors")]
    pub use limiar_neighbors::{Centroid, Knn, Metric, Vote};
    #[cfg(feature = "neuron")]
    pub use limiar_neuron::{Activation, Adaline, Neuron, Perceptron, Pocket};

    #[cfg(feature = "pipeline")]
    pub use crate::AnyLearner;
}
