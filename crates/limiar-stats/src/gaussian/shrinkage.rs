//! Shrinkage: `(1 − s)Σ + sT`, a covariance pulled towards a simpler target.
//!
//! For a given `s`, `T = (tr Σ/d)·I`. Ledoit and Wolf's `s` is worked out on standardised features
//! `z`, where `T = I` and the covariance is `R`: it is the noise in `R` over its distance from `T`,
//! `s = (E‖z‖⁴ − ‖R‖²) / (n‖R − I‖²)`, at most 1.

use limiar_core::{Auto, Batch, Result, check};
use limiar_linalg::dot;

use super::floor::levelled;
use super::scatter::Scatter;
use super::{Covariance, GaussianStatistics, Group, Shape, used_count};
use crate::parallel::map_parts;

pub(crate) const NO_SHRINKAGE: Auto<f64> = Auto::Value(0.0);

impl GaussianStatistics {
    /// The statistics of each class, with all that `shrinkage` needs.
    pub(crate) fn to_shrink(batch: &Batch, kind: Covariance, shrinkage: Auto<f64>) -> Result<Self> {
        let mut statistics = Self::of_classes(batch, kind)?;
        if shrinkage == Auto::Auto {
            statistics.fourth_moments = fourth_moments(&statistics, batch);
        }
        Ok(statistics)
    }

    /// Shrinks the `shapes` of these statistics. `used` marks the features that are not ignored.
    pub(super) fn shrink(
        &self,
        shapes: &mut [Shape],
        shrinkage: Auto<f64>,
        used: &[f64],
    ) -> Result<()> {
        match shrinkage {
            NO_SHRINKAGE => {}
            Auto::Value(amount) => {
                let valid = (0.0..=1.0).contains(&amount);
                check::parameter("shrinkage", amount, valid, "from 0 to 1, or `auto`")?;
                for shape in shapes {
                    shrink(shape, amount, &levelled(&shape.variances(), used));
                }
            }
            Auto::Auto => {
                check::count("fourth moments", shapes.len(), self.fourth_moments.len())?;
                for (shape, &fourth) in shapes.iter_mut().zip(&self.fourth_moments) {
                    let amount =
                        ledoit_wolf(&shape.scatter, shape.scale.recip(), fourth, used.len());
                    shrink(shape, amount, &shape.variances());
                }
            }
        }
        Ok(())
    }
}

fn shrink(shape: &mut Shape, amount: f64, target: &[f64]) {
    shape.scale *= 1.0 - amount;
    shape.diagonal = target.iter().map(|variance| amount * variance).collect();
}

fn ledoit_wolf(scatter: &Scatter, weight: f64, fourth_moment: f64, width: usize) -> f64 {
    let scales = standardising(scatter, 1.0, width);
    let norm = scatter.squared_norm(&scales);
    let (noise, distance) =
        ((fourth_moment / weight - norm) / weight, norm - used_count(&scales) as f64);
    if noise < distance { (noise / distance).max(0.0) } else { 1.0 }
}

/// `1/σ` for each feature that varies, and 0 for the rest.
fn standardising(scatter: &Scatter, weight: f64, width: usize) -> Vec<f64> {
    let scale = |sum: f64| if sum > 0.0 { weight.sqrt() / sum.sqrt() } else { 0.0 };
    scatter.diagonal(width).into_iter().map(scale).collect()
}

/// `Σ w‖z‖⁴` over the rows of each scatter.
fn fourth_moments(statistics: &GaussianStatistics, batch: &Batch) -> Vec<f64> {
    let (groups, width) = (Group::classes(batch, 0..batch.len()), batch.width());
    let scatters = statistics.scatters.iter().zip(statistics.scatter_weights());
    let scales: Vec<_> =
        scatters.map(|(scatter, weight)| standardising(scatter, weight, width)).collect();
    let by_class = map_parts(groups.len(), batch.len().saturating_mul(width), |class| {
        let (group, mut z) = (&groups[class], vec![0.0; width]);
        let term = |&row: &usize| {
            batch.features().row(row).write_centred(&statistics.groups[class].mean, &mut z);
            z.iter_mut().zip(&scales[class % scales.len()]).for_each(|(z, scale)| *z *= scale);
            group.weight(row) * dot::<f64>(&z, &z).powi(2)
        };
        group.rows.iter().map(term).sum()
    });
    if scales.len() == 1 { vec![by_class.iter().sum()] } else { by_class }
}
