//! A covariance from fewer rows than features, `Σ = D + ZᵀZ`, which is never formed.
//!
//! With `y = D^-½(x − μ)`, `U = ZD^-½` and `G = I + UUᵀ`, Woodbury's identity gives the distance
//! `‖y‖² − (Uy)ᵀG⁻¹(Uy)`, and `|Σ| = |D||G|`.

use limiar_core::Features;
use limiar_linalg::{Cholesky, Dot, PANEL, Panels, TILE_ROWS, dot};

use super::scatter::pack_scaled;
use super::shape::Size;
use super::slices;

#[derive(Clone, Debug)]
pub(super) struct LowRank {
    /// `D^-½`; 0 where a feature is ignored.
    scales: Vec<f64>,
    /// `U`
    packed: Panels<f64>,
    /// Of `G`.
    factor: Cholesky,
    pub(super) size: Size,
}

impl LowRank {
    /// Factors `diag(diagonal) + scale·ZᵀZ`, where `rows` holds the rows of `Z`.
    pub(super) fn new(rows: &[f64], scale: f64, diagonal: &[f64], floor: &[f64]) -> Self {
        let mut size = Size { log_determinant: 0.0, floored: 0 };
        let mut scales = vec![0.0; floor.len()];
        for column in (0..floor.len()).filter(|&column| floor[column] > 0.0) {
            let variance = diagonal[column].max(floor[column]);
            size.log_determinant += variance.ln();
            size.floored += usize::from(variance != diagonal[column]);
            scales[column] = variance.sqrt().recip();
        }
        let root = scale.sqrt();
        let packed = pack_scaled(rows, &Vec::from_iter(scales.iter().map(|scale| root * scale)));
        let ones = vec![1.0; packed.len()];
        let factor = Cholesky::new(&packed.gram(), 1.0, &ones, &ones);
        size.log_determinant += factor.log_determinant();
        Self { scales, packed, factor, size }
    }

    /// Writes each row's distance from `mean` to `out`, which has room for whole panels.
    pub(super) fn write_distances(&self, rows: &Features, mean: &[f64], out: &mut [f64]) {
        let (rank, stride) = (self.packed.len(), self.packed.padded_len());
        let mut lengths = Vec::with_capacity(rows.len());
        let mut products = vec![0.0; rows.len() * stride];
        let mut ys = vec![vec![0.0; mean.len()]; TILE_ROWS.min(rows.len())];
        for first in (0..rows.len()).step_by(TILE_ROWS) {
            ys.truncate(rows.len() - first);
            for (offset, y) in ys.iter_mut().enumerate() {
                rows.row(first + offset).write_centred(mean, y);
                self.rescale(y);
                lengths.push(dot(y, y));
            }
            self.packed.combine::<Dot>(&slices(&ys), &mut products[first * stride..]);
        }
        let products: Vec<&[f64]> = products.chunks_exact(stride).collect();
        let samples = Panels::from_rows(&products, rank);
        self.factor.whiten(&samples, &vec![0.0; rank], &mut samples.clone(), out);
        out.iter_mut().zip(lengths).for_each(|(out, length)| *out = length - *out);
    }

    /// `Σ⁻¹x = D^-½(y − UᵀG⁻¹Uy)` for each row `x`.
    pub(super) fn solve(&self, rows: &[&[f64]]) -> Vec<Vec<f64>> {
        let mut ys: Vec<Vec<f64>> = rows.iter().map(|row| row.to_vec()).collect();
        ys.iter_mut().for_each(|y| self.rescale(y));
        let mut products = vec![0.0; ys.len() * self.packed.padded_len()];
        self.packed.combine::<Dot>(&slices(&ys), &mut products);
        let products: Vec<&[f64]> = products.chunks_exact(self.packed.padded_len()).collect();
        for (y, amounts) in ys.iter_mut().zip(self.factor.solve(&products)) {
            for (index, amounts) in amounts.chunks(PANEL).enumerate() {
                let features = y.iter_mut().zip(self.packed.panel(index));
                features.for_each(|(y, feature)| *y -= dot(amounts, &feature[..amounts.len()]));
            }
            self.rescale(y);
        }
        ys
    }

    fn rescale(&self, values: &mut [f64]) {
        values.iter_mut().zip(&self.scales).for_each(|(value, scale)| *value *= scale);
    }
}
