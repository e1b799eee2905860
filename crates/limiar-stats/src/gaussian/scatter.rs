//! The scatter of rows about a centre, `S = Σ w(x − c)(x − c)ᵀ`.

use std::ops::Range;

use limiar_core::{Features, store};
use limiar_linalg::{Deviation, Dot, Panels, Real, add_outer_products, add_scaled, triangle};
use serde::{Deserialize, Serialize};

use super::{Group, slices};
use crate::parallel::in_halves;

/// Up to this many features, a triangle is always small enough.
const NARROW: usize = 64;
/// Sparse rows are filled in this many at a time.
const FILLED_ROWS: usize = 192;

/// `S`, in whichever form is smaller.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Scatter {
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
            let (mut scatter, rows) = (Self::EMPTY, &group.rows[range]);
            if let Some(values) = features.as_dense::<f32>() {
                scatter.add(&deviations(values, rows.iter().copied(), rows, group, centre));
            } else if let Some(values) = features.as_dense::<f64>() {
                scatter.add(&deviations(values, rows.iter().copied(), rows, group, centre));
            } else {
                for rows in rows.chunks(FILLED_ROWS) {
                    let selected = features.select(rows);
                    scatter.add(&deviations(&selected.to_dense::<f64>(), 0.., rows, group, centre));
                }
            }
            scatter
        };
        let merge = |first: Self, second: Self| first.merged(&second, width);
        in_halves(0..group.rows.len(), (4 * width).max(2048), &piece, &merge)
    }

    /// How many numbers the scatter of `count` rows holds.
    pub(super) fn size(count: usize, width: usize) -> usize {
        if are_few(count, width) { count * width } else { triangle(width) }
    }

    /// Adds the scatter of more rows.
    pub(super) fn add<T: Real>(&mut self, rows: &[Deviation<T>]) {
        let Some(width) = rows.first().map(|row| row.0.len()) else { return };
        match self {
            Self::Triangle(lower) => add_outer_products(lower, rows),
            Self::Rows(kept) if are_few(kept.len() / width + rows.len(), width) => {
                kept.reserve(rows.len() * width);
                for &(x, centre, weight) in rows {
                    let root = weight.sqrt();
                    kept.extend(x.iter().zip(centre).map(|(x, c)| root * (x.to_f64() - c)));
                }
            }
            Self::Rows(_) => {
                *self = Self::Triangle(vec![0.0; triangle(width)]).merged(self, width);
                self.add(rows);
            }
        }
    }

    /// The sum of both.
    pub(super) fn merged(mut self, other: &Self, width: usize) -> Self {
        match (&mut self, other) {
            (Self::Triangle(lower), Self::Triangle(more)) => add_scaled(lower, 1.0, more),
            (Self::Rows(_), Self::Triangle(_)) => return other.clone().merged(&self, width),
            (_, Self::Rows(rows)) if rows.is_empty() => {}
            (_, Self::Rows(rows)) => {
                let origin = vec![0.0; width];
                let rows = rows.chunks_exact(width).map(|row| (row, &origin[..], 1.0));
                self.add(&rows.collect::<Vec<_>>());
            }
        }
        self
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
                let scaled = |row: &[f64]| row.iter().zip(scales).map(|(z, s)| z * s).collect();
                let rows: Vec<Vec<f64>> = rows.chunks_exact(scales.len()).map(scaled).collect();
                let packed = Panels::from_rows(&slices(&rows), scales.len());
                squared_norm(&gram(&slices(&rows), &packed), &vec![1.0; rows.len()])
            }
        }
    }
}

fn are_few(count: usize, width: usize) -> bool {
    count == 0 || (width > NARROW && 2 * count < width)
}

/// The `rows` of a group, which lie at `places` among `values`.
fn deviations<'a, T>(
    values: &'a [T],
    places: impl Iterator<Item = usize>,
    rows: &[usize],
    group: &Group,
    centre: &'a [f64],
) -> Vec<Deviation<'a, T>> {
    let width = centre.len();
    let deviation = |(&row, place)| (&values[place * width..][..width], centre, group.weight(row));
    rows.iter().zip(places).map(deviation).collect()
}

fn squared_norm(lower: &[f64], scales: &[f64]) -> f64 {
    let row = |i: usize| {
        let square = |j: usize| (scales[i] * lower[triangle(i) + j] * scales[j]).powi(2);
        2.0 * (0..i).map(square).sum::<f64>() + square(i)
    };
    (0..scales.len()).map(row).sum()
}

/// The lower triangle of the dot products among `rows`, which `packed` also holds.
pub(super) fn gram(rows: &[&[f64]], packed: &Panels<f64>) -> Vec<f64> {
    let stride = packed.padded_len();
    let mut products = vec![0.0; rows.len() * stride];
    packed.combine::<Dot>(rows, &mut products);
    (0..rows.len()).flat_map(|i| &products[i * stride..][..=i]).copied().collect()
}
