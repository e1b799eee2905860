//! The four standard kernels, for one pair of samples and for whole vectors of pairs.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use limiar_core::Row;
use limiar_linalg::{Real, Vector, decay, lanes, map_in_place, tanh};

/// A standard kernel with all its numbers settled.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the formulas name the fields")]
pub enum Formula {
    /// `x·z`
    Linear,
    /// `(gamma x·z + coef0)^degree`
    Polynomial { gamma: f64, coef0: f64, degree: u32 },
    /// `exp(−gamma ‖x − z‖²)`
    Rbf { gamma: f64 },
    /// `tanh(gamma x·z + coef0)`
    Sigmoid { gamma: f64, coef0: f64 },
}

impl Formula {
    /// `K(x, z)`, in `f64`.
    pub fn value(self, x: Row, z: Row) -> f64 {
        match self {
            Self::Linear => x.dot_row(z),
            Self::Polynomial { gamma, coef0, degree } => {
                (gamma * x.dot_row(z) + coef0).powi(degree as i32)
            }
            Self::Rbf { gamma } => (-gamma * x.squared_distance(z)).exp(),
            Self::Sigmoid { gamma, coef0 } => (gamma * x.dot_row(z) + coef0).tanh(),
        }
    }

    /// The factor on the dot product or squared distance.
    pub(crate) fn gamma(self) -> f64 {
        match self {
            Self::Linear => 1.0,
            Self::Polynomial { gamma, .. } | Self::Rbf { gamma } | Self::Sigmoid { gamma, .. } => {
                gamma
            }
        }
    }

    /// A size `m(x)` such that rounding moves `K(x, z)` by about `m(x)·m(z)` roundoffs.
    pub(crate) fn magnitude(self, squared_norm: f64) -> f64 {
        let product = self.gamma() * squared_norm;
        let squared = match self {
            Self::Linear => product,
            Self::Polynomial { coef0, degree, .. } => {
                f64::from(degree) * (product + coef0.abs()).powi(degree as i32)
            }
            Self::Rbf { .. } => 1.0 + product.sqrt(),
            Self::Sigmoid { coef0, .. } => 1.0 + product + coef0.abs(),
        };
        squared.sqrt()
    }
}

/// Turns squared distances (for the RBF kernel) or dot products (for the others) into kernel values.
#[simd]
pub(crate) fn apply<S: Simd, T: Real>(simd: S, formula: Formula, values: &mut [T]) {
    let gamma = T::from_f64(formula.gamma());
    match formula {
        Formula::Linear => {}
        Formula::Polynomial { coef0, degree, .. } => map_in_place(
            simd,
            values,
            #[inline(always)]
            |product: Vector<T, S>| {
                let base = product.mul_add(gamma, T::from_f64(coef0));
                (1..degree).fold(base, |power, _| power * base)
            },
        ),
        Formula::Rbf { .. } => map_in_place(
            simd,
            values,
            #[inline(always)]
            |distance: Vector<T, S>| decay::<T, S>(simd, formula.gamma(), distance),
        ),
        Formula::Sigmoid { coef0, .. } => map_in_place(
            simd,
            values,
            #[inline(always)]
            |product: Vector<T, S>| tanh::<T, S>(simd, product.mul_add(gamma, T::from_f64(coef0))),
        ),
    }
}

/// Turns rows of dot products into RBF values, by `‖x − z‖² = ‖x‖² + ‖z‖² − 2x·z`.
#[simd]
pub(crate) fn rbf_from_products<S: Simd, T: Real>(
    simd: S,
    gamma: f64,
    row_norms: impl Iterator<Item = T>,
    column_norms: &[T],
    values: &mut [T],
) {
    let width = lanes::<T, S>();
    for (row_norm, values) in row_norms.zip(values.chunks_exact_mut(column_norms.len())) {
        for (values, norms) in values.chunks_exact_mut(width).zip(column_norms.chunks_exact(width))
        {
            let norms = Vector::<T, S>::from_slice(simd, norms) + row_norm;
            let distance =
                Vector::<T, S>::from_slice(simd, values).mul_add(T::from_f64(-2.0), norms);
            decay::<T, S>(simd, gamma, distance).store_slice(values);
        }
    }
}
