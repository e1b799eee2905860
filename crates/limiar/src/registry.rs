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
pub use setting::{Setting, as_text};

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
    #[cfg(feature = "neuron")]
    Method::new::<limiar_neuron::Perceptron>("perceptron", "Perceptron: corrects each mistake")
        .tunes(&[("epochs", &["5", "20", "100"])]),
    #[cfg(feature = "neuron")]
    Method::new::<limiar_neuron::Pocket>("pocket", "Pocket: the perceptron's best weights")
        .tunes(&[("epochs", &["5", "20", "100"])]),
    #[cfg(feature = "neuron")]
    Method::new::<limiar_neuron::Adaline>("adaline", "ADALINE: least squares by the delta rule"),
    // Neighbours
    #[cfg(feature = "neighbors")]
    Method::new::<limiar_neighbors::Knn>("knn", "k nearest neighbours: the closest rows vote")
        .wants(input_for_metric)
        .costs(|data| data.rows * data.rows * data.stored / 64.0)
        .tunes(&[
            ("k", &["1", "3", "5", "9", "15", "25"]),
            ("metric", &["euclidean", "manhattan"]),
            ("vote", &["uniform", "distance"]),
        ]),
    #[cfg(feature = "neighbors")]
    Method::new::<limiar_neighbors::Centroid>(
        "centroid",
        "Nearest centroid: the closest class centre wins",
    )
    .wants(input_for_metric)
    .tunes(&[("metric", &["euclidean", "manhattan", "cosine"])]),
    // Bayes' rule
];

/// The Hamming distance asks only whether two values are equal, so a category stays one feature.
#[cfg(feature = "neighbors")]
fn input_for_metric(settings: &serde_json::Value) -> Input {
    if settings["metric"] == "hamming" { Input::Codes } else { Input::Scaled }
}
