//! The yardstick for each feature's variance: its own spread within the classes.

use limiar_core::{Error, Result};
use limiar_linalg::add_scaled;

use super::{Covariance, GaussianStatistics, used_count};

/// A variance below this share of the feature's spread counts as none.
const MIN_VARIANCE: f64 = 1e-9;
/// A feature that is constant within each class takes this share of its variance over all rows.
const MIN_SPREAD: f64 = 1e-6;
/// Variances outside this range leave no room for the arithmetic.
const WORKABLE: std::ops::Range<f64> = 1e-280..1e300;

/// Each feature's spread; 0 where it is ignored.
#[derive(Clone, Debug)]
pub(crate) struct Floor {
    spread: Vec<f64>,
}

impl Floor {
    pub(super) fn of(statistics: &GaussianStatistics, kind: Covariance) -> Result<Self> {
        let total = statistics.total();
        let mut spread = vec![0.0; statistics.width()];
        for group in &statistics.groups {
            add_scaled(&mut spread, total.weight.recip(), &group.scatter);
        }
        for (column, (spread, overall)) in spread.iter_mut().zip(total.variance()).enumerate() {
            let same_means =
                || statistics.groups.iter().all(|g| g.mean[column] == total.mean[column]);
            if !(WORKABLE.contains(&overall) || overall == 0.0 && same_means()) {
                let problem = if overall < 1.0 {
                    "values so small that their squares vanish"
                } else {
                    "values so large that their squares overflow"
                };
                return Err(Error::Unscaled { column, problem });
            }
            *spread = spread.max(MIN_SPREAD * overall);
        }
        if kind == Covariance::Spherical {
            spread = levelled(&spread, &spread);
        }
        Ok(Self { spread })
    }

    /// The least variance of each feature.
    pub(crate) fn least(&self) -> Vec<f64> {
        self.times(MIN_VARIANCE)
    }

    /// What smoothing adds to each variance. When `count` Gaussians share a class's volume, each
    /// spans `count^(−1/d)` of it along each of the `d` features.
    pub(crate) fn ridge(&self, smoothing: f64, count: usize) -> Vec<f64> {
        let dimensions = self.used_count().max(1) as f64;
        self.times(smoothing * (count as f64).powf(-2.0 / dimensions))
    }

    /// How many features are not ignored.
    pub(crate) fn used_count(&self) -> usize {
        used_count(&self.spread)
    }

    pub(super) fn ignore(&mut self, columns: &[usize]) {
        columns.iter().for_each(|&column| self.spread[column] = 0.0);
    }

    fn times(&self, share: f64) -> Vec<f64> {
        self.spread.iter().map(|spread| share * spread).collect()
    }
}

/// The mean of `variances` over the features where `used` is above 0, in each of those.
pub(super) fn levelled(variances: &[f64], used: &[f64]) -> Vec<f64> {
    let kept = variances.iter().zip(used).filter(|&(_, &used)| used > 0.0);
    let mean = kept.map(|(variance, _)| variance).sum::<f64>() / used_count(used) as f64;
    used.iter().map(|&used| if used > 0.0 { mean } else { 0.0 }).collect()
}
