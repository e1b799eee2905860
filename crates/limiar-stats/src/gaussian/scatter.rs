//! The scatter of rows about a centre, `S = Σ w(x − c)(x − c)ᵀ`.

use std::ops::Range;

use limiar_core::{Features, store};
use limiar_linalg::{Deviations, Panels, Real, add_scaled, triangle};
use serde::{Deserialize, Serialize};

use super::Group;
use crate::parallel::in_halves;

/// Up to this many features, a triangle is always small enough.
const NARROW: usize = 64;
/// Sparse rows are filled in this many at a time.
const FILLED_ROWS: usize = 192;

/// The fewest rows that are worth summarising by themselves and merging.
pub(super) const SHARE_ROWS: usize = 2048;

/// [`SHARE_ROWS`] for a scatter, which costs more to merge the wider it is.
pub(crate) fn share_rows(width: usize) -> usize {
    SHARE_ROWS.max(8 * width)
}

/// `S`, in whichever form is smaller.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Scatter {
    /// The lower triangle of `S`, row by row.
    Triangle(#[serde(with = "store::numbers")] Vec<f64>),
    /// The rows `√w·(x − c)`, one after another, while they are few.
    Rows(#[serde(with = "store::numbers")] Vec<f64>),
}

impl Scatter {
    pub(super) const EMPTY: Self = Self::Rows(Vec::new());

    pub(super) fn of(features: &Features, group: &Group, centre: &[f64]) -> Self {
        let width = features.width();
        let piece = |range: Range<usize>| {
            let (mut scatter, rows, weights) = (Self::EMPTY, &group.rows[range], group.weights);
            if let Some(values) = features.as_dense::<f32>() {
                scatter.add(Deviations { values, rows, weights, centre });
            } else if let Some(values) = features.as_dense::<f64>() {
                scatter.add(Deviations { values, rows, weights, centre });
            } else {
                for rows in rows.chunks(FILLED_ROWS) {
                    let weights: Vec<f64> = rows.iter().map(|&row| group.weight(row)).collect();
                    scatter.add_all(&features.select(rows).to_dense(), Some(&weights), centre);
                }
            }
            scatter
        };
        let merge = |first: Self, second: Self| first.merged(&second, width);
        in_halves(0..group.rows.len(), share_rows(width), &piece, &merge)
    }

    /// How many numbers the scatter of `count` rows holds.
    pub(super) fn size(count: usize, width: usize) -> usize {
        if are_few(count, width) { count * width } else { triangle(width) }
    }

    /// Adds the scatter of all the rows that lie one after another in `values`.
    pub(super) fn add_all(&mut self, values: &[f64], weights: Option<&[f64]>, centre: &[f64]) {
        let rows = &Vec::from_iter(0..values.len() / centre.len());
        self.add(Deviations { values, rows, weights, centre });
    }

    fn add<T: Real>(&mut self, more: Deviations<T>) {
        let width = more.centre.len();
        match self {
            _ if more.rows.is_empty() => {}
            Self::Triangle(lower) => more.add_outer_products(lower),
            Self::Rows(kept) if are_few(kept.len() / width + more.rows.len(), width) => {
                kept.reserve(more.rows.len() * width);
                for &row in more.rows {
                    let (x, root) = (&more.values[row * width..], more.weight(row).sqrt());
                    kept.extend(x.iter().zip(more.centre).map(|(x, c)| root * (x.to_f64() - c)));
                }
            }
            Self::Rows(_) => {
                *self = Self::zeros(width).merged(self, width);
                self.add(more);
            }
        }
    }

    /// The sum of both.
    pub(super) fn merged(mut self, other: &Self, width: usize) -> Self {
        match (&mut self, other) {
            (Self::Triangle(lower), Self::Triangle(more)) => add_scaled(lower, 1.0, more),
            (Self::Rows(_), Self::Triangle(_)) => return other.clone().merged(&self, width),
            (_, Self::Rows(rows)) if rows.is_empty() => {}
            (_, Self::Rows(rows)) => self.add_all(rows, None, &vec![0.0; width]),
        }
        self
    }

    /// The difference of two triangles, with `diagonal`, which is known more exactly, put in.
    pub(super) fn less(&self, other: &Self, diagonal: &[f64]) -> Self {
        let mut lower = self.values().to_vec();
        add_scaled(&mut lower, -1.0, other.values());
        diagonal.iter().enumerate().for_each(|(i, &sum)| lower[triangle(i) + i] = sum);
        Self::Triangle(lower)
    }

    pub(super) fn is_triangle(&self) -> bool {
        matches!(self, Self::Triangle(_))
    }

    pub(super) fn zeros(width: usize) -> Self {
        Self::Triangle(vec![0.0; triangle(width)])
    }

    pub(super) fn values(&self) -> &[f64] {
        let (Self::Triangle(values) | Self::Rows(values)) = self;
        values
    }

    /// Whether a loaded scatter has the size that `width` calls for, and no negative variance.
    pub(super) fn fits(&self, width: usize) -> bool {
        match self {
            Self::Triangle(lower) => {
                lower.len() == triangle(width) && self.diagonal(width).iter().all(|&s| s >= 0.0)
            }
            Self::Rows(rows) => rows.len() % width == 0 && are_few(rows.len() / width, width),
        }
    }

    pub(super) fn diagonal(&self, width: usize) -> Vec<f64> {
        match self {
            Self::Triangle(lower) => (0..width).map(|i| lower[triangle(i) + i]).collect(),
            Self::Rows(rows) => {
                let mut sums = vec![0.0; width];
                for row in rows.chunks_exact(width) {
                    sums.iter_mut().zip(row).for_each(|(sum, z)| *sum += z * z);
                }
                sums
            }
        }
    }

    /// `Σᵢⱼ (sᵢSᵢⱼsⱼ)²`
    pub(super) fn squared_norm(&self, scales: &[f64]) -> f64 {
        match self {
            Self::Triangle(lower) => squared_norm(lower, scales),
            // ZᵀZ and ZZᵀ have the same norm.
            Self::Rows(rows) => {
                let packed = pack_scaled(rows, scales);
                squared_norm(&packed.gram(), &vec![1.0; packed.len()])
            }
        }
    }
}

fn are_few(count: usize, width: usize) -> bool {
    count == 0 || (width > NARROW && 2 * count < width)
}

fn squared_norm(lower: &[f64], scales: &[f64]) -> f64 {
    let row = |i: usize| {
        let square = |j: usize| (scales[i] * lower[triangle(i) + j] * scales[j]).powi(2);
        2.0 * (0..i).map(square).sum::<f64>() + square(i)
    };
    (0..scales.len()).map(row).sum()
}

/// Packs the `rows` that lie one after another, with each feature multiplied by its scale.
pub(super) fn pack_scaled(rows: &[f64], scales: &[f64]) -> Panels<f64> {
    let mut packed = Panels::from_values(rows, scales.len());
    for index in 0..packed.panel_count() {
        for (feature, scale) in packed.panel_mut(index).iter_mut().zip(scales) {
            feature.iter_mut().for_each(|z| *z *= scale);
        }
    }
    packed
}
