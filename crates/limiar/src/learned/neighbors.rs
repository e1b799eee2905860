//! Nearest neighbours and the nearest centroid.

use limiar_neighbors::{CentroidModel, KnnModel};

use super::Learned;
use crate::Pipeline;

pub(crate) fn stored_rows(pipeline: &Pipeline) -> Option<Vec<Learned>> {
    let model: &KnnModel = pipeline.model().downcast()?;
    let count = |class| [model.labels().iter().filter(|&&own| own == class).count() as f64];
    Some(vec![Learned::facts("Stored rows", pipeline.class_names(), ["count"], count)])
}

pub(crate) fn centroids(pipeline: &Pipeline) -> Option<Vec<Learned>> {
    let model: &CentroidModel = pipeline.model().downcast()?;
    Some(vec![Learned::by_feature("Centroids", pipeline.class_names(), model.centroids())])
}
