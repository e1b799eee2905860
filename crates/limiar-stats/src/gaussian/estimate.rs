//! A Gaussian for each class, by maximum likelihood wherever that is defined.
//!
//! It is not defined if a covariance is singular. If that is only because some features are linear
//! functions of others over all the rows, they tell nothing, and are ignored. Otherwise the data
//! is too thin for the model, and every class's variances are smoothed. Smoothing just the singular
//! classes would hand the others an advantage in every direction in which they are thin.

use limiar_core::{Auto, Result, check};
use limiar_linalg::Cholesky;

use super::scatter::Scatter;
use super::{Covariance, Floor, GaussianStatistics, Gaussians, NO_SHRINKAGE};

/// The share of each feature's spread that smoothing adds, by default.
pub(crate) const SMOOTHING: f64 = 0.1;

pub(crate) struct Estimate {
    pub(crate) gaussians: Gaussians,
    pub(crate) floor: Floor,
    pub(crate) smoothed: bool,
}

impl Estimate {
    pub(crate) fn of(
        statistics: &GaussianStatistics,
        kind: Covariance,
        shrinkage: Auto<f64>,
        smoothing: f64,
    ) -> Result<Self> {
        check::non_negative("smoothing", smoothing)?;
        let mut floor = Floor::of(statistics, kind)?;
        let least = floor.least();
        let mut shapes = statistics.shapes(kind, &least)?;
        statistics.shrink(&mut shapes, shrinkage, &least)?;
        // Factoring is wasted on a covariance that is plainly singular.
        let (mut smoothed, mut ignored) =
            (shapes.iter().any(|shape| shape.is_plainly_singular(&least)), Vec::new());
        if !smoothed {
            let plain = Gaussians::assemble(statistics.means(), shapes.clone(), least.clone());
            if plain.floored.iter().all(|&floored| floored == 0) {
                return Ok(Self { gaussians: plain, floor, smoothed });
            } else if shrinkage == NO_SHRINKAGE {
                ignored = redundant(statistics, &least);
            }
            smoothed = plain.floored.iter().any(|&floored| floored != ignored.len());
        }
        if smoothed {
            let ridge = floor.ridge(smoothing, 1);
            shapes.iter_mut().for_each(|shape| shape.widen(&ridge));
        } else {
            floor.ignore(&ignored);
        }
        Ok(Self {
            gaussians: Gaussians::assemble(statistics.means(), shapes, floor.least()),
            floor,
            smoothed,
        })
    }
}

/// The features that are linear functions of those before them, over all the rows.
fn redundant(statistics: &GaussianStatistics, least: &[f64]) -> Vec<usize> {
    let (width, weight) = (least.len(), statistics.total().weight);
    let within = statistics.scatters.iter();
    let mut total = within.fold(Scatter::zeros(width), |all, one| all.merged(one, width));
    statistics.add_between(&mut total);
    Cholesky::new(total.values(), weight.recip(), &vec![0.0; width], least).raised().to_vec()
}
