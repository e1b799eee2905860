//! One artificial [`Neuron`], and the rules that train it: [`Perceptron`], [`Pocket`], [`Adaline`],
//! or a [`Rule`] of your own. With more than two classes there is a neuron for each.
//!
//! ```
//! use limiar_neuron::{Classifier, Dataset, Learner, Model, NeuronModel, Perceptron, Stop};
//!
//! let inputs = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
//! let and = Perceptron::new().fit(&Dataset::new(&inputs, [false, false, false, true])?)?;
//! assert_eq!(and.report().stop, Stop::Converged);
//!
//! let saved = serde_json::to_string(&and)?;
//! let loaded: Classifier<NeuronModel, bool> = serde_json::from_str(&saved)?;
//! assert_eq!(loaded.predict(&inputs)?, [false, false, false, true]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod activation;
mod group;
mod lesson;
mod model;
mod neuron;
mod online;
mod pass;
mod patience;
mod pocket;
mod rate;
mod rule;
mod scaling;
mod training;
mod weights;

pub use activation::Activation;
pub use limiar_core::prelude::*;
pub use limiar_core::{Auto, Error, Result};
pub use model::NeuronModel;
pub use neuron::Neuron;
pub use online::{Adaline, Coding, Online, Perceptron, Pocket, Start};
pub use rule::{DeltaRule, PerceptronRule, Pocketed, Response, Rule};
pub use scaling::Scaling;
pub use training::{NeuronTraining, Visit};
