//! Every model by name. A row of [`METHODS`] is all that a model needs to reach the pipeline, the
//! model file and the program.

mod learner;
mod method;
mod model;
mod names;
mod profile;
mod setting;

pub use learner::AnyLearner;
pub use method::{Input, Method, UsualGrid};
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
    )
    .costs(kernel_matrix_cost)
    .tunes(&[("c", &["1", "10", "100", "0.1"]), ("gamma", &["scale", "0.001", "0.01", "0.1", "1"])])
    .follows("c")
    .shows(crate::learned::kernel::machines),
    #[cfg(feature = "kernel")]
    Method::new::<limiar_kernel::LinearSvm>(
        "linear-svm",
        "Linear support vector machine: the widest margin, for many rows or sparse ones",
    )
    .costs(|data| 50.0 * data.rows * data.classes * (data.stored + 30.0))
    .tunes(&[("c", &["1", "0.1", "0.01", "10"])])
    .shows(crate::learned::kernel::planes),
    #[cfg(feature = "kernel")]
    Method::new::<limiar_kernel::DualPerceptron>(
        "kernel-perceptron",
        "Dual perceptron: counts mistakes, with a kernel",
    )
    .costs(|data| 10.0 * kernel_matrix_cost(data))
    .tunes(&[("gamma", &["scale", "0.001", "0.01", "0.1", "1"])])
    .shows(crate::learned::kernel::machines),
    // Neurons and networks
    #[cfg(feature = "neuron")]
    Method::new::<limiar_neuron::Perceptron>("perceptron", "Perceptron: corrects each mistake")
        .shows(crate::learned::neuron::weights)
        .costs(row_by_row_cost)
        .tunes(&[("epochs", &["auto", "5", "20", "100"])]),
    #[cfg(feature = "neuron")]
    Method::new::<limiar_neuron::Pocket>("pocket", "Pocket: the perceptron's best weights")
        .shows(crate::learned::neuron::weights)
        .costs(row_by_row_cost)
        .tunes(&[("epochs", &["auto", "5", "20", "100"])]),
    #[cfg(feature = "neuron")]
    Method::new::<limiar_neuron::Adaline>("adaline", "ADALINE: least squares by the delta rule")
        .shows(crate::learned::neuron::weights)
        .costs(row_by_row_cost)
        .tunes(&[("epochs", &["auto", "5", "20", "100"])]),
    #[cfg(feature = "network")]
    Method::new::<limiar_network::Mlp>("mlp", "Multilayer network, trained by back-propagation")
        .shows(crate::learned::network::layers)
        .costs(|d| 100.0 * d.rows * (128.0 * (d.stored + 64.0) + 64.0 * d.classes))
        .tunes(&[("hidden", &["128x64", "32"]), ("l2", &["auto", "0.0001", "0.003", "0.1"])]),
    // Neighbours
    #[cfg(feature = "neighbors")]
    Method::new::<limiar_neighbors::Knn>("knn", "k nearest neighbours: the closest rows vote")
        .shows(crate::learned::neighbors::stored_rows)
        .wants(input_for_metric)
        // In few dimensions a tree leaves few rows to compare with.
        .costs(|data| data.rows * data.rows.min(50.0 * data.width.exp2()) * data.pair_cost() / 10.0)
        .tunes(&[
            ("k", &["5", "9", "15", "25", "3", "1"]),
            ("metric", &["euclidean", "manhattan"]),
            ("vote", &["uniform", "distance"]),
        ]),
    #[cfg(feature = "neighbors")]
    Method::new::<limiar_neighbors::Centroid>(
        "centroid",
        "Nearest centroid: the closest class centre wins",
    )
    .shows(crate::learned::neighbors::centroids)
    .wants(input_for_metric)
    .tunes(&[("metric", &["euclidean", "manhattan", "cosine"])]),
    // Bayes' rule
    #[cfg(feature = "stats")]
    Method::new::<limiar_stats::GaussianNb>("gaussian-nb", "Naive Bayes for measurements")
        .shows(crate::learned::stats::gaussian)
        .wants(|_| Input::Unscaled)
        .tunes(&[("smoothing", &["0.1", "0.01", "0.3", "1"])]),
    #[cfg(feature = "stats")]
    Method::new::<limiar_stats::BernoulliNb>(
        "bernoulli-nb",
        "Naive Bayes for features that are on or off",
    )
    .shows(crate::learned::stats::bernoulli)
    .wants(|_| Input::Unscaled)
    .unless(|data| (!data.is_bits()).then_some("needs features that are 0 or 1"))
    .tunes(&[("smoothing", &["1", "0.5", "0.1", "0.01", "3"])]),
    #[cfg(feature = "stats")]
    Method::new::<limiar_stats::MultinomialNb>("multinomial-nb", "Naive Bayes for counts")
        .shows(crate::learned::stats::multinomial)
        .wants(|_| Input::Unscaled)
        .unless(|data| (!data.is_counts()).then_some("needs counts"))
        .tunes(&[("smoothing", &["1", "0.5", "0.1", "0.01", "3"])]),
    #[cfg(feature = "stats")]
    Method::new::<limiar_stats::CategoricalNb>("categorical-nb", "Naive Bayes for categories")
        .shows(crate::learned::stats::categorical)
        .wants(|_| Input::Codes)
        .unless(|data| (!data.whole).then_some("needs categories or whole numbers"))
        .tunes(&[("smoothing", &["1", "0.5", "0.1", "0.01", "3"])]),
    #[cfg(feature = "stats")]
    Method::new::<limiar_stats::Lda>(
        "lda",
        "Linear discriminant analysis: Gaussians with one covariance",
    )
    .shows(crate::learned::stats::lda)
    .wants(input_for_shrinkage)
    .costs(|data| data.rows * data.width * data.width.min(data.rows))
    .tunes(&[("shrinkage", &["0", "auto", "0.01", "0.1", "0.3", "0.6"])]),
    #[cfg(feature = "stats")]
    Method::new::<limiar_stats::Qda>(
        "qda",
        "Quadratic discriminant analysis: a Gaussian for each class",
    )
    .shows(crate::learned::stats::qda)
    .wants(input_for_shrinkage)
    .costs(|data| data.rows * data.width * data.width.min(data.rows) * data.classes)
    .tunes(&[("shrinkage", &["0", "auto", "0.01", "0.1", "0.3", "0.6"])]),
    #[cfg(feature = "stats")]
    Method::new::<limiar_stats::Mixture>(
        "mixture",
        "A mixture of Gaussians for each class, fitted by EM",
    )
    .shows(crate::learned::stats::mixture)
    .costs(|data| 1000.0 * data.rows * data.width * data.width.min(data.rows))
    .tunes(&[("components", &["1", "2", "4", "8"]), ("covariance", &["full", "tied", "diagonal"])]),
];

/// When classes overlap, most rows are support vectors. An exponential costs as much as 30 products.
#[cfg(feature = "kernel")]
fn kernel_matrix_cost(data: &Profile) -> f64 {
    data.rows * data.rows * (data.pair_cost() + 30.0)
}

/// Some twenty epochs for each class, in which every visit to a row has a price of its own.
#[cfg(feature = "neuron")]
fn row_by_row_cost(data: &Profile) -> f64 {
    20.0 * data.classes * data.rows * (4.0 * data.stored + 500.0)
}

/// The Hamming distance asks only whether two values are equal, so a category stays one feature.
#[cfg(feature = "neighbors")]
fn input_for_metric(settings: &serde_json::Value) -> Input {
    if settings["metric"] == "hamming" { Input::Codes } else { Input::Scaled }
}

/// The features' units matter only to shrinkage by a given amount.
#[cfg(feature = "stats")]
fn input_for_shrinkage(settings: &serde_json::Value) -> Input {
    let amount = settings["shrinkage"].as_f64().unwrap_or(0.0);
    if amount > 0.0 { Input::Scaled } else { Input::Unscaled }
}
