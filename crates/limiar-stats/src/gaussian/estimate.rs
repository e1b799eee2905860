//! A Gaussian for each class, by maximum likelihood wherever that is defined.
//!
//! It is not defined if a covariance is singular. If that is only because some features are linear
//! functions of others over all the rows, they tell nothing, and are ignored. Otherwise the data
//! is too thin for the model, and every class's variances are smoothed. Smoothing just the singular
//! classes would hand the others an advantage in every direction in which they are thin.

use limiar_core::{Auto, Result, check};
use limiar_linalg::{Cholesky, Deviation};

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
        let plain = Gaussians::assemble(statistics.means(), shapes, least);
        if plain.floored.iter().all(|&floored| floored == 0) {
            return Ok(Self { gaussians: plain, floor, smoothed: false });
        }

        let Gaussians { means, mut shapes, floor: least, floored, .. } = plain;
        let redundant =
            if shrinkage == NO_SHRINKAGE { redundant(statistics, &least) } else { Vec::new() };
        let smoothed = floored.iter().any(|&floored| floored != redundant.len());
        if smoothed {
            let ridge = floor.ridge(smoothing, 1);
            shapes.iter_mut().for_each(|shape| shape.widen(&ridge));
        } else {
            floor.ignore(&redundant);
        }
        Ok(Self { gaussians: Gaussians::assemble(means, shapes, floor.least()), floor, smoothed })
    }
}

/// The features that are linear functions of those before them, over all the rows. With few rows
/// most features are, by accident, so none is named.
fn redundant(statistics: &GaussianStatistics, least: &[f64]) -> Vec<usize> {
    let GaussianStatistics { groups, scatters, .. } = statistics;
    if scatters.is_empty() || scatters.iter().any(|scatter| matches!(**scatter, Scatter::Rows(_))) {
        return Vec::new();
    }
    let (total, width) = (statistics.total(), least.len());
    let mut scatter = scatters.iter().fold(Scatter::EMPTY, |all, one| all.merged(one, width));
    let between = groups.iter().map(|group| (&group.mean[..], &total.mean[..], group.weight));
    scatter.add(&between.collect::<Vec<Deviation<f64>>>());
    let factor = Cholesky::new(scatter.values(), total.weight.recip(), &vec![0.0; width], least);
    factor.raised().to_vec()
}
