//! A covariance, kept as `Σ = diag(diagonal) + scale·S`, where `S` is a scatter.
//!
//! Shrinkage and smoothing then change a few numbers, and the scatter is shared and never copied.

use std::sync::Arc;

use limiar_core::nalgebra::DMatrix;
use limiar_core::random::Generator;
use limiar_core::store;
use limiar_linalg::{Cholesky, add_scaled, triangle};
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::low_rank::LowRank;
use super::scatter::Scatter;

/// Less than this share of a variance is rounding.
pub(super) const ROUNDING: f64 = 1e-14;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Shape {
    #[serde(with = "store::numbers")]
    pub(super) diagonal: Vec<f64>,
    pub(super) scale: f64,
    pub(super) scatter: Arc<Scatter>,
}

#[derive(Clone, Debug)]
pub(super) enum Factor {
    Triangular(Cholesky),
    LowRank(LowRank),
}

type Sampler<'a> = Box<dyn Fn(&mut Generator) -> Vec<f64> + 'a>;

/// What factoring tells of a shape.
#[derive(Clone, Copy, Debug)]
pub(super) struct Size {
    pub(super) log_determinant: f64,
    /// How many features are at the floor.
    pub(super) floored: usize,
}

impl Shape {
    pub(crate) fn of_variances(diagonal: Vec<f64>) -> Self {
        Self { diagonal, scale: 0.0, scatter: Arc::new(Scatter::EMPTY) }
    }

    pub(super) fn is_diagonal(&self) -> bool {
        self.size() == 0
    }

    /// How many numbers the scatter holds.
    pub(super) fn size(&self) -> usize {
        self.scatter.values().len()
    }

    /// Whether some variance is below its floor, counting nothing for a scatter of few rows.
    pub(super) fn is_plainly_singular(&self, floor: &[f64]) -> bool {
        let below = |variances: &[f64]| variances.iter().zip(floor).any(|(v, least)| v < least);
        if self.scatter.is_triangle() { below(&self.variances()) } else { below(&self.diagonal) }
    }

    /// Adds `ridge` to the variances.
    pub(crate) fn widen(&mut self, ridge: &[f64]) {
        add_scaled(&mut self.diagonal, 1.0, ridge);
    }

    pub(super) fn variances(&self) -> Vec<f64> {
        let mut variances = self.diagonal.clone();
        add_scaled(&mut variances, self.scale, &self.scatter.diagonal(self.diagonal.len()));
        variances
    }

    pub(super) fn matrix(&self) -> DMatrix<f64> {
        let width = self.diagonal.len();
        let whole = Scatter::zeros(width).merged(&self.scatter, width);
        DMatrix::from_fn(width, width, |i, j| {
            let extra = if i == j { self.diagonal[i] } else { 0.0 };
            self.scale * whole.values()[triangle(i.max(j)) + i.min(j)] + extra
        })
    }

    pub(super) fn factor(&self, floor: &[f64]) -> Factor {
        let Self { diagonal, scale, scatter } = self;
        match &**scatter {
            Scatter::Triangle(lower) => {
                Factor::Triangular(Cholesky::new(lower, *scale, diagonal, floor))
            }
            Scatter::Rows(rows) if rows.is_empty() => {
                Factor::LowRank(LowRank::new(&vec![0.0; floor.len()], 0.0, diagonal, floor))
            }
            Scatter::Rows(rows) => Factor::LowRank(LowRank::new(rows, *scale, diagonal, floor)),
        }
    }

    /// Gives a function that draws from the Gaussian with this covariance about 0.
    pub(crate) fn sampler(&self) -> Sampler<'_> {
        let width = self.diagonal.len();
        let normal = |generator: &mut Generator| generator.sample::<f64, _>(StandardNormal);
        match &*self.scatter {
            Scatter::Triangle(lower) => {
                // No feature is ignored here: one that depends on the others must follow them.
                let floor: Vec<f64> = self.variances().iter().map(|v| ROUNDING * v).collect();
                let factor = Cholesky::new(lower, self.scale, &self.diagonal, &floor);
                Box::new(move |generator| {
                    factor.multiply(&(0..width).map(|_| normal(generator)).collect::<Vec<_>>())
                })
            }
            Scatter::Rows(rows) => Box::new(move |generator| {
                let mut x: Vec<f64> =
                    self.diagonal.iter().map(|v| v.sqrt() * normal(generator)).collect();
                for row in rows.chunks_exact(width) {
                    add_scaled(&mut x, self.scale.sqrt() * normal(generator), row);
                }
                x
            }),
        }
    }
}

impl Factor {
    pub(super) fn size(&self) -> Size {
        match self {
            Self::Triangular(factor) => {
                Size { log_determinant: factor.log_determinant(), floored: factor.raised().len() }
            }
            Self::LowRank(factor) => factor.size,
        }
    }
}
