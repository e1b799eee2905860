//! The laws of distances, of the search, and of the two classifiers.

mod centroid;
mod knn;
mod metrics;
mod rows;
mod search;
