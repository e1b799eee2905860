//! Every model by name. A row of [`METHODS`] is all that a model needs to reach the pipeline, the
//! model file and the program.

mod learner;
mod method;
mod model;
mod names;
mod profile;
mod setting;

pub use learner::AnyLearner;
pub use method::{Grid, Input, Method};
pub use model::AnyModel;
pub use profile::Profile;
pub use setting::Setting;

/// The models of the features that are on. Model files hold these names, so they never change.
pub static METHODS: &[Method] = &[
    // Kernels
    #[cfg(feature = "kernel")]
    Method::new::<limiar_kernel::Svm>(
        "svm",
        "Support vector machine: the widest margin, with a kernel",
    ),
    #[cfg(feature = "kernel")]
    Method::new::<limiar_kernel::DualPerceptron>(
        "kernel-perceptron",
        "Dual perceptron: counts mistakes, with a kernel",
    ),
    // Neurons and networks

    // Neighbours

    // Bayes' rule
];
