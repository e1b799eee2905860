//! Nearest centroid: `gᵢ(x) = −distance(x, cᵢ)`, with one centre `cᵢ` for each class.
//!
//! With the Euclidean distance this is the simplest linear discriminant: the boundary between two
//! classes is the plane halfway between their means.

mod centres;
mod measure;

use limiar_core::nalgebra::DMatrix;
use limiar_core::{Distance, Examples, Features, Learner, Metric, Model, Result, check, store};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::check_distance;
use measure::Centroids;

/// The most values that the centroids may have between them.
const MAX_VALUES: usize = 1 << 27;
/// Fewer values than this are not worth a second thread.
const THREADED_VALUES: usize = 1 << 16;

/// The settings of nearest centroid.
///
/// A class's centroid is its weighted mean, except that it is each feature's median for
/// [`Metric::Manhattan`], each feature's commonest value for [`Metric::Hamming`], and the mean of
/// the rows at length 1 for [`Metric::Cosine`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "kebab-case", bound(deserialize = "M: Default + Deserialize<'de>"))]
#[schemars(bound = "M: Default + Serialize + schemars::JsonSchema")]
pub struct Centroid<M = Metric> {
    /// How the distance from a row to the centre of a class is measured.
    metric: M,
}

impl Centroid {
    /// The nearest mean, by Euclidean distance.
    pub fn new() -> Self {
        Self::default()
    }
}

impl<M> Centroid<M> {
    /// Sets the measure of distance: a [`Metric`], a closure, or any other [`Distance`].
    #[must_use]
    pub fn metric<N: Distance>(self, metric: N) -> Centroid<N> {
        Centroid { metric }
    }
}

impl<M: Distance + Clone> Learner for Centroid<M> {
    type Model = CentroidModel<M>;

    fn learn(&self, examples: &Examples) -> Result<CentroidModel<M>> {
        let (classes, width) = (examples.class_count(), examples.width());
        check::size("the number of values in the centroids", &[classes, width], MAX_VALUES)?;
        let metric = self.metric.as_metric();
        let at_once =
            if examples.features().stored_count() < THREADED_VALUES { classes } else { 1 };
        let by_class = examples.rows_by_class().into_par_iter().with_min_len(at_once);
        let centres: Result<Vec<_>> =
            by_class.map(|rows| centres::of(examples, &rows, metric)).collect();
        let centroids = DMatrix::from_row_slice(classes, width, &centres?.concat());
        CentroidModel::new(centroids, self.metric.clone())
    }
}

/// One centre for each class. A row's scores are its distances from them, negated.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Saved<M>", bound(deserialize = "M: Distance + Deserialize<'de>"))]
pub struct CentroidModel<M = Metric> {
    metric: M,
    #[serde(with = "store::matrix")]
    centroids: DMatrix<f64>,
    #[serde(skip)]
    prepared: Centroids,
}

impl<M: Distance> CentroidModel<M> {
    /// A model with known centres: a row for each class.
    pub fn new(centroids: DMatrix<f64>, metric: M) -> Result<Self> {
        if centroids.nrows() < 2 {
            return Err(limiar_core::Error::OneClass);
        }
        Ok(Self { prepared: Centroids::new(&centroids, metric.as_metric())?, centroids, metric })
    }

    /// The centres: a row for each class.
    pub fn centroids(&self) -> &DMatrix<f64> {
        &self.centroids
    }

    /// The measure of distance.
    pub fn metric(&self) -> &M {
        &self.metric
    }
}

impl<M: Distance> Model for CentroidModel<M> {
    fn width(&self) -> usize {
        self.centroids.ncols()
    }

    fn class_count(&self) -> usize {
        self.centroids.nrows()
    }

    fn write_scores(&self, rows: &Features, scores: &mut [f64]) -> Result<()> {
        self.prepared.write_distances(&self.metric, rows, scores);
        for (row, scores) in scores.chunks_mut(self.class_count()).enumerate() {
            for score in scores {
                check_distance(*score, row, &self.metric)?;
                *score = 0.0 - *score;
            }
        }
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved<M> {
    metric: M,
    #[serde(with = "store::matrix")]
    centroids: DMatrix<f64>,
}

impl<M: Distance> TryFrom<Saved<M>> for CentroidModel<M> {
    type Error = limiar_core::Error;

    fn try_from(saved: Saved<M>) -> Result<Self> {
        Self::new(saved.centroids, saved.metric)
    }
}
