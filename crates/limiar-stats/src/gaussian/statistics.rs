//! What Gaussians are estimated from: each group's weight, mean and scatter.
//!
//! Two parts merge as `S = S₁ + S₂ + (w₁w₂/w)(μ₁ − μ₂)(μ₁ − μ₂)ᵀ`, so nothing cancels.

use std::ops::Range;
use std::sync::Arc;

use limiar_core::nalgebra::DMatrix;
use limiar_core::{Batch, Error, Features, Moments, Result, check, store};
use limiar_linalg::{Panels, add_scaled, triangle};
use serde::{Deserialize, Serialize};

use super::saved::rows_of;
use super::scatter::{SHARE_ROWS, Scatter, share_rows};
use super::{Covariance, Shape};
use crate::Statistics;
use crate::estimator::{MAX_VALUES, check_alike, check_table};
use crate::groups::{Group, by_shares};
use crate::parallel::{THREADED_WORK, in_halves, map_parts};

/// The weight, mean and scatter of each class.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct GaussianStatistics {
    pub(crate) groups: Vec<Moments>,
    /// One for each group, one for all, or none if correlations are not wanted.
    pub(super) scatters: Vec<Arc<Scatter>>,
    /// For each scatter, what automatic shrinkage needs; otherwise empty.
    pub(super) fourth_moments: Vec<f64>,
}

impl GaussianStatistics {
    /// The statistics that covariances of this kind need, for each class of `batch`.
    pub(crate) fn of_classes(batch: &Batch, kind: Covariance) -> Result<Self> {
        let (features, width) = (batch.features(), batch.width());
        Self::check_size(batch.class_sizes(0..batch.len()).into_iter(), width, kind)?;
        let is_diagonal = matches!(kind, Covariance::Diagonal | Covariance::Spherical);
        let rows =
            if is_diagonal && !features.is_sparse() { SHARE_ROWS } else { share_rows(width) };
        let summarise = |groups: &[Group]| Self::of(features, groups, kind);
        Ok(by_shares(batch, rows, &summarise, &|first, second| first.joined(&second)))
    }

    /// Refuses groups of so many rows if their statistics would not fit in memory.
    pub(crate) fn check_size(
        counts: impl ExactSizeIterator<Item = usize>,
        width: usize,
        kind: Covariance,
    ) -> Result<()> {
        check_table(counts.len(), width)?;
        let size = match kind {
            Covariance::Full => {
                counts.map(|n| Scatter::size(n, width)).fold(0, usize::saturating_add)
            }
            Covariance::Tied => Scatter::size(counts.sum(), width),
            Covariance::Diagonal | Covariance::Spherical => 0,
        };
        check::size("the numbers in the covariances", &[size], MAX_VALUES).map(drop)
    }

    pub(crate) fn of(features: &Features, groups: &[Group], kind: Covariance) -> Self {
        let (count, width) = (groups.len(), features.width());
        let stored = features.stored_count() / features.len().max(1);
        let pass = groups.iter().map(|group| group.rows.len() * (stored + 8)).sum::<usize>();
        let moments = map_parts(count, pass, |at| {
            Moments::of_rows(features, groups[at].weights, &groups[at].rows)
        });
        let scatter = |at: usize| Scatter::of(features, &groups[at], &moments[at].mean);
        let work = pass.saturating_mul(1 + width / 16);
        let scatters = match kind {
            Covariance::Full => map_parts(count, work, scatter),
            Covariance::Tied => {
                let merge = |first: Scatter, second: Scatter| first.merged(&second, width);
                let piece = |range: Range<usize>| {
                    range.map(scatter).reduce(merge).unwrap_or(Scatter::EMPTY)
                };
                let longest = if work < THREADED_WORK { count } else { count.div_ceil(32) };
                vec![in_halves(0..count, longest, &piece, &merge)]
            }
            Covariance::Diagonal | Covariance::Spherical => Vec::new(),
        };
        let scatters = scatters.into_iter().map(Arc::new).collect();
        Self { groups: moments, scatters, fourth_moments: Vec::new() }
    }

    /// The full statistics of groups that all the `samples` belong to, each given as its weights and
    /// a point near its mean.
    pub(crate) fn of_weighted<'a>(
        samples: &Panels<f64>,
        groups: impl Iterator<Item = (&'a [f64], &'a [f64])>,
    ) -> Self {
        let (width, samples, mut scatters) = (samples.depth(), samples.lanewise(0), Vec::new());
        let moments = |(weights, near): (&[f64], &[f64])| {
            let (mut mean, mut sums) = (near.to_vec(), vec![0.0; width]);
            let weight = samples.add_deviations(weights, near, &mut sums);
            if weight > 0.0 {
                mean.iter_mut().zip(sums).for_each(|(mean, sum)| *mean += sum / weight);
            }
            let mut lower = vec![0.0; triangle(width)];
            samples.add_outer_products(weights, &mean, &mut lower);
            let scatter = (0..width).map(|j| lower[triangle(j) + j]).collect();
            scatters.push(Arc::new(Scatter::Triangle(lower)));
            Moments { weight, mean, scatter }
        };
        let groups = groups.map(moments).collect();
        Self { groups, scatters, fourth_moments: Vec::new() }
    }

    pub(crate) fn width(&self) -> usize {
        self.groups[0].mean.len()
    }

    pub(crate) fn means(&self) -> Vec<Vec<f64>> {
        self.groups.iter().map(|group| group.mean.clone()).collect()
    }

    /// The moments of all the groups as one.
    pub(crate) fn total(&self) -> Moments {
        self.groups.iter().fold(Moments::empty(self.width()), |all, group| all.merged(group))
    }

    /// The weight of the rows in each scatter.
    pub(super) fn scatter_weights(&self) -> Vec<f64> {
        let weights = self.class_weights();
        if self.scatters.len() == 1 { vec![weights.iter().sum()] } else { weights }
    }

    /// The maximum-likelihood covariances. `used` marks the features that are not ignored.
    pub(crate) fn shapes(&self, kind: Covariance, used: &[f64]) -> Result<Vec<Shape>> {
        let wanted = match kind {
            Covariance::Full => self.groups.len(),
            Covariance::Tied => 1,
            Covariance::Diagonal | Covariance::Spherical => 0,
        };
        check::count("scatter matrices", wanted, self.scatters.len())?;
        let variances = self.groups.iter().map(Moments::variance);
        let shape = |(scatter, weight): (&Arc<Scatter>, f64)| Shape {
            diagonal: vec![0.0; self.width()],
            scale: weight.recip(),
            scatter: scatter.clone(),
        };
        Ok(match kind {
            Covariance::Full | Covariance::Tied => {
                self.scatters.iter().zip(self.scatter_weights()).map(shape).collect()
            }
            Covariance::Diagonal => variances.map(Shape::of_variances).collect(),
            Covariance::Spherical => variances
                .map(|each| Shape::of_variances(super::floor::levelled(&each, used)))
                .collect(),
        })
    }

    /// The one scatter within all the groups, if it is kept as a triangle.
    pub(crate) fn pooled_triangle(&self) -> Option<Arc<Scatter>> {
        self.scatters.first().filter(|scatter| scatter.is_triangle()).cloned()
    }

    /// Adds to `scatter` that of the groups' means about the mean of all.
    pub(super) fn add_between(&self, scatter: &mut Scatter) {
        scatter.add_all(&self.means().concat(), Some(&self.class_weights()), &self.total().mean);
    }

    /// Gives moments their pooled scatter without a pass over the rows: it is the `total` scatter
    /// of those rows less the scatter between the groups.
    pub(crate) fn pool_from(&mut self, total: &Scatter) {
        let (mut between, mut within) = (Scatter::zeros(self.width()), vec![0.0; self.width()]);
        self.add_between(&mut between);
        self.groups.iter().for_each(|group| add_scaled(&mut within, 1.0, &group.scatter));
        self.scatters = vec![Arc::new(total.less(&between, &within))];
    }

    /// Keeps only the groups that `kept` marks.
    pub(crate) fn retain(&mut self, kept: &[bool]) {
        retain(&mut self.scatters, kept);
        retain(&mut self.groups, kept);
    }

    /// [`merged`](Statistics::merged), for statistics that are known to be alike.
    pub(crate) fn joined(mut self, other: &Self) -> Self {
        let (width, count) = (self.width(), self.scatters.len());
        let join = |(at, (scatter, more)): (usize, (Arc<Scatter>, &Arc<Scatter>))| {
            let mut scatter = Arc::unwrap_or_clone(scatter).merged(more, width);
            let pairs = self.groups.iter().zip(&other.groups).skip(at).step_by(count);
            for (first, second) in pairs.filter(|pair| pair.0.weight > 0.0 && pair.1.weight > 0.0) {
                let weight = first.weight / (first.weight + second.weight) * second.weight;
                scatter.add_all(&first.mean, Some(&[weight]), &second.mean);
            }
            Arc::new(scatter)
        };
        let scatters =
            self.scatters.into_iter().zip(&other.scatters).enumerate().map(join).collect();
        let groups = self.groups.into_iter().zip(&other.groups);
        self.fourth_moments
            .iter_mut()
            .zip(&other.fourth_moments)
            .for_each(|(sum, more)| *sum += more);
        Self {
            groups: groups.map(|(first, second)| first.merged(second)).collect(),
            scatters,
            fourth_moments: self.fourth_moments,
        }
    }
}

/// Keeps the values that `kept` marks, if there is one for each mark.
pub(crate) fn retain<T>(values: &mut Vec<T>, kept: &[bool]) {
    if values.len() == kept.len() {
        let mut kept = kept.iter();
        values.retain(|_| kept.next() == Some(&true));
    }
}

impl Statistics for GaussianStatistics {
    fn class_weights(&self) -> Vec<f64> {
        self.groups.iter().map(|group| group.weight).collect()
    }

    fn merged(self, other: &Self) -> Result<Self> {
        check_alike((self.groups.len(), self.width()), (other.groups.len(), other.width()))?;
        check::count("scatter matrices", self.scatters.len(), other.scatters.len())?;
        check::count("fourth moments", self.fourth_moments.len(), other.fourth_moments.len())?;
        Ok(self.joined(other))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Saved {
    #[serde(with = "store::numbers")]
    weights: Vec<f64>,
    #[serde(with = "store::matrix")]
    means: DMatrix<f64>,
    #[serde(with = "store::matrix")]
    squared_deviations: DMatrix<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    scatters: Vec<Arc<Scatter>>,
    #[serde(default, with = "store::numbers", skip_serializing_if = "Vec::is_empty")]
    fourth_moments: Vec<f64>,
}

impl From<GaussianStatistics> for Saved {
    fn from(all: GaussianStatistics) -> Self {
        let (count, width) = (all.groups.len(), all.width());
        Self {
            weights: all.class_weights(),
            means: DMatrix::from_fn(count, width, |at, j| all.groups[at].mean[j]),
            squared_deviations: DMatrix::from_fn(count, width, |at, j| all.groups[at].scatter[j]),
            scatters: all.scatters,
            fourth_moments: all.fourth_moments,
        }
    }
}

impl TryFrom<Saved> for GaussianStatistics {
    type Error = Error;

    fn try_from(saved: Saved) -> Result<Self> {
        let Saved { weights, means, squared_deviations, scatters, fourth_moments } = saved;
        let (count, width) = means.shape();
        let matched = weights.len() == count
            && squared_deviations.shape() == means.shape()
            && [0, 1, count].contains(&scatters.len())
            && [0, scatters.len()].contains(&fourth_moments.len())
            && scatters.iter().all(|scatter| scatter.fits(width));
        check::intact(matched, "its weights, means and scatters do not match")?;
        let mut sums = weights.iter().chain(&squared_deviations).chain(&fourth_moments);
        check::intact(sums.all(|&sum| sum >= 0.0), "a weight or variance is negative")?;
        let columns = rows_of(&means).into_iter().zip(rows_of(&squared_deviations));
        let group = |(weight, (mean, scatter))| Moments { weight, mean, scatter };
        Ok(Self {
            groups: weights.into_iter().zip(columns).map(group).collect(),
            scatters,
            fourth_moments,
        })
    }
}
