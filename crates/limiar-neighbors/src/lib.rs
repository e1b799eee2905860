//! Classifying by distance: [`Knn`], [`Centroid`], and the exact neighbour search of an [`Index`].
//!
//! ```
//! use limiar_neighbors::{Classifier, Dataset, Knn, KnnModel, Learner, Metric};
//!
//! let rows = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [5.0, 5.0], [6.0, 5.0]];
//! let data = Dataset::new(&rows, ["low", "low", "low", "high", "high"])?;
//! let model = Knn::new().k(3).metric(Metric::Manhattan).fit(&data)?;
//! assert_eq!(model.predict(&[[0.5, 0.5], [5.0, 4.0]])?, ["low", "high"]);
//!
//! let saved = serde_json::to_string(&model)?;
//! let loaded: Classifier<KnnModel, String> = serde_json::from_str(&saved)?;
//! assert_eq!(loaded.probabilities(&[[5.0, 4.0]])?[(0, 0)], 2.0 / 3.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod centroid;
mod index;
mod knn;
mod length;
mod search;

pub use centroid::{Centroid, CentroidModel};
pub use index::{Index, Neighbor, Neighbors};
pub use knn::{Knn, KnnModel, Vote};
pub use limiar_core::prelude::*;
pub use limiar_core::{Distance, Error, Metric, Result, Row};
pub use search::Method;

/// A distance from the query `row` must be finite, and at least 0.
fn check_distance(distance: f64, row: usize, metric: &dyn Distance) -> Result<()> {
    if (0.0..f64::INFINITY).contains(&distance) {
        Ok(())
    } else if metric.as_metric().is_some() {
        Err(Error::Overflow { row })
    } else {
        let reason = format!("the metric gave {distance}; distances must be finite and at least 0");
        Err(Error::Unsuitable { reason })
    }
}
