//! What Limiar's classifiers share: [`Features`], labelled [`Dataset`]s, and the traits that turn
//! settings (a [`Learner`]) into a [`Model`].
//!
//! A classifier is a set of discriminant functions, one per class, and the largest wins. So a
//! model only writes scores; labels, shape checks and threads are handled here, for your own
//! models too:
//!
//! ```
//! use limiar_core::{Dataset, Examples, Features, Learner, Model, Result};
//!
//! /// Picks the class whose first example is nearest in the first feature.
//! struct FirstSeen;
//! struct Landmarks(Vec<f64>);
//!
//! impl Learner for FirstSeen {
//!     type Model = Landmarks;
//!
//!     fn learn(&self, examples: &Examples) -> Result<Landmarks> {
//!         let first = |rows: &Vec<usize>| examples.features().row(rows[0]).get(0);
//!         Ok(Landmarks(examples.rows_by_class().iter().map(first).collect()))
//!     }
//! }
//!
//! impl Model for Landmarks {
//!     fn width(&self) -> usize { 1 }
//!     fn class_count(&self) -> usize { self.0.len() }
//!
//!     fn write_scores(&self, rows: &Features, scores: &mut [f64]) -> Result<()> {
//!         for (row, scores) in rows.rows().zip(scores.chunks_mut(self.0.len())) {
//!             for (score, landmark) in scores.iter_mut().zip(&self.0) {
//!                 *score = -(row.get(0) - landmark).abs();
//!             }
//!         }
//!         Ok(())
//!     }
//! }
//!
//! let data = Dataset::new(&[[1.0], [9.0]], ["cat", "dog"])?;
//! assert_eq!(FirstSeen.fit(&data)?.predict(&[[8.0]])?, ["dog"]);
//! # Ok::<(), limiar_core::Error>(())
//! ```

mod auto;
pub mod check;
mod classifier;
mod dataset;
mod error;
mod examples;
mod features;
mod learner;
mod linear;
mod metric;
mod moments;
pub mod multiclass;
pub mod predict;
mod progress;
pub mod random;
pub mod store;

pub use auto::Auto;
pub use classifier::Classifier;
pub use dataset::Dataset;
pub use error::{Error, Result};
pub use examples::{Batch, Examples};
pub use features::{Features, IntoFeatures, Row, Scalar, SparseRows};
pub use learner::{Learner, Model, Pairwise, Probabilistic};
pub use linear::LinearModel;
pub use metric::{Distance, Metric};
pub use moments::Moments;
pub use nalgebra;
pub use progress::{Progress, Report, Stop};

/// The traits whose methods you call, and the types that nearly every program names.
pub mod prelude {
    pub use crate::{Classifier, Dataset, Features, Learner, Model, Probabilistic, Stop};
}
