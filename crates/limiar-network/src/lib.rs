//! Layers of neurons: a [`Network`] wired by hand, or an [`Mlp`] trained by back-propagation.
//!
//! ```
//! use limiar_network::{Classifier, Dataset, Learner, Mlp, MlpModel};
//!
//! let inputs = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
//! let xor = Mlp::new().fit(&Dataset::new(&inputs, [false, true, true, false])?)?;
//!
//! let saved = serde_json::to_string(&xor)?;
//! let loaded: Classifier<MlpModel, bool> = serde_json::from_str(&saved)?;
//! assert_eq!(loaded.predict(&inputs)?, [false, true, true, false]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod choices;
mod engine;
mod layer;
mod mlp;
mod model;
mod network;
mod plan;
mod targets;
mod training;

pub use choices::{Loss, Optimizer, PerLayer, Precision};
pub use layer::Layer;
pub use limiar_core::prelude::*;
pub use limiar_core::{Auto, Error, Result, nalgebra};
pub use limiar_neuron::{Activation, Neuron, Scaling};
pub use mlp::Mlp;
pub use model::MlpModel;
pub use network::Network;
pub use targets::Targets;
pub use training::MlpTraining;
