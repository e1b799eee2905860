//! Kernels, the dual perceptron and support vector machines.
//!
//! ```
//! use limiar_kernel::{Classifier, Dataset, Learner, Svm, SvmModel};
//!
//! let rows = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
//! let data = Dataset::new(&rows, ["same", "differ", "differ", "same"])?;
//! let model = Svm::new().c(10.0).fit(&data)?;
//! assert_eq!(model.predict(&[[0.1, 0.9]])?, ["differ"]);
//!
//! let saved = serde_json::to_string(&model)?;
//! let loaded: Classifier<SvmModel, String> = serde_json::from_str(&saved)?;
//! assert_eq!(loaded.predict(&[[0.9, 0.9]])?, ["same"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cache;
mod expansion;
mod far;
mod formula;
mod gram;
mod kept;
mod kernel;
mod linear;
mod model;
mod pair;
mod perceptron;
mod precomputed;
mod sums;
mod svm;

pub use formula::Formula;
pub use kernel::{Gamma, Kernel, KernelFunction};
pub use limiar_core::prelude::*;
pub use limiar_core::{Error, Result, Row};
pub use linear::{LinearSvm, LinearSvmModel, LinearSvmTraining, MarginLoss};
pub use model::{KernelModel, Machine};
pub use perceptron::{DualPerceptron, DualPerceptronTraining};
pub use precomputed::Precomputed;
pub use svm::{Svm, SvmModel, SvmTraining};
