//! `A = LLᵀ` for a symmetric matrix, and substitution through `L` for a panel of samples at a time.
//!
//! Forward substitution is `zᵢ = (xᵢ − Σⱼ Lᵢⱼzⱼ) / Lᵢᵢ` over `j < i`. For six rows of `L` at once
//! those sums are the tile. Each row of `L` is itself such a solution, so factoring is too.

use std::array;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::{Aligned, Dot, PANEL, Panels, TILE_ROWS, lanes, level, tile, triangle};

/// Rows that are factored together: as many whole tiles as fit across a panel.
const BAND: usize = PANEL / TILE_ROWS * TILE_ROWS;

/// The lower-triangular factor of a symmetric matrix.
#[derive(Clone, Debug)]
pub struct Cholesky {
    /// Six rows at a time, column by column. The diagonal holds `1/Lᵢᵢ`.
    columns: Vec<[f64; TILE_ROWS]>,
    order: usize,
    log_determinant: f64,
    raised: Vec<usize>,
}

impl Cholesky {
    /// Factors `scale·M + diag(diagonal)`, where `lower` is the [`triangle`] of `M`.
    ///
    /// A pivot below its `floor` is raised to it, so it never fails. A floor of 0 leaves that row
    /// and column out altogether: solutions are 0 there.
    pub fn new(lower: &[f64], scale: f64, diagonal: &[f64], floor: &[f64]) -> Self {
        let order = diagonal.len();
        let columns = vec![[0.0; TILE_ROWS]; block_start(order.next_multiple_of(TILE_ROWS))];
        let mut factor = Self { columns, order, log_determinant: 0.0, raised: Vec::new() };
        let depth = order.saturating_sub(1) / BAND * BAND;
        let mut scratch = Aligned::zeros(2 * depth * PANEL);
        let (given, solved) = scratch.as_chunks_mut::<PANEL>().0.split_at_mut(depth);
        let origin = vec![0.0; depth];
        for first in (0..order).step_by(BAND) {
            let count = BAND.min(order - first);
            let (given, solved) = (&mut given[..first], &mut solved[..first]);
            // The band's square on the diagonal, column by column.
            let mut corner = [[0.0; PANEL]; BAND];
            for lane in 0..count {
                let row = &lower[triangle(first + lane)..][..=first + lane];
                for (column, value) in given.iter_mut().chain(&mut corner).zip(row) {
                    column[lane] = scale * value;
                }
                corner[lane][lane] += diagonal[first + lane];
            }
            dispatch!(level(), simd => {
                substitute(simd, &factor.columns, given, &origin, count, solved);
                subtract_squares(simd, solved, &mut corner[..count]);
            });
            factor.factor_corner(&mut corner[..count], first, floor);
            for lane in (0..count).step_by(TILE_ROWS) {
                let block = &mut factor.columns[block_start(first + lane)..];
                let columns = solved.iter().chain(&corner[..lane + TILE_ROWS]);
                for (packed, column) in block.iter_mut().zip(columns) {
                    packed.copy_from_slice(&column[lane..lane + TILE_ROWS]);
                }
            }
        }
        factor
    }

    /// `ln |A|`
    pub fn log_determinant(&self) -> f64 {
        self.log_determinant
    }

    /// The rows whose pivots were raised to their floor: those that depend on the rows before them.
    pub fn raised(&self) -> &[usize] {
        &self.raised
    }

    /// Writes `z = L⁻¹(x − centre)` for each sample to `solved`, and `‖z‖² = (x − centre)ᵀA⁻¹(x −
    /// centre)` to `lengths`, which has room for the padding too. If only the lengths are wanted,
    /// one panel is enough for `solved`.
    pub fn whiten(
        &self,
        samples: &Panels<f64>,
        centre: &[f64],
        solved: &mut Panels<f64>,
        lengths: &mut [f64],
    ) {
        dispatch!(level(), simd => {
            for (index, lengths) in lengths[..samples.padded_len()].as_chunks_mut().0.iter_mut().enumerate() {
                let (x, z) = (samples.panel(index), solved.panel_mut(index % solved.panel_count()));
                let count = PANEL.min(samples.len() - index * PANEL);
                *lengths = substitute(simd, &self.columns, x, centre, count, z);
            }
        });
    }

    /// `A⁻¹x` for each row `x`.
    pub fn solve(&self, rows: &[&[f64]]) -> Vec<Vec<f64>> {
        let samples = Panels::from_rows(rows, self.order);
        let mut solved = samples.clone();
        let mut lengths = vec![0.0; samples.padded_len()];
        self.whiten(&samples, &vec![0.0; self.order], &mut solved, &mut lengths);
        for index in 0..solved.panel_count() {
            dispatch!(level(), _simd => self.substitute_back(solved.panel_mut(index)));
        }
        (0..rows.len()).map(|at| solved.sample(at)).collect()
    }

    /// `Lz`, which undoes [`whiten`](Self::whiten).
    pub fn multiply(&self, z: &[f64]) -> Vec<f64> {
        let entry = |i: usize| match self.row(i).next_back() {
            Some(0.0) | None => 0.0,
            Some(reciprocal) => {
                self.row(i).zip(&z[..i]).map(|(l, z)| l * z).sum::<f64>() + z[i] / reciprocal
            }
        };
        (0..self.order).map(entry).collect()
    }

    /// Row `i` of `L`, which ends with `1/Lᵢᵢ`.
    #[inline(always)]
    fn row(&self, i: usize) -> impl DoubleEndedIterator<Item = f64> {
        let block = &self.columns[block_start(i - i % TILE_ROWS)..][..=i];
        block.iter().map(move |column| column[i % TILE_ROWS])
    }

    /// `z = L⁻ᵀz`
    #[inline(always)]
    fn substitute_back(&self, panel: &mut [[f64; PANEL]]) {
        for i in (0..self.order).rev() {
            let reciprocal = self.row(i).next_back().unwrap_or(0.0);
            let z = panel[i].map(|z| z * reciprocal);
            panel[i] = z;
            for (earlier, l) in panel[..i].iter_mut().zip(self.row(i)) {
                *earlier = array::from_fn(|lane| earlier[lane] - l * z[lane]);
            }
        }
    }

    /// The textbook algorithm, in place, on the lower triangle of a small square.
    fn factor_corner(&mut self, corner: &mut [[f64; PANEL]], first: usize, floor: &[f64]) {
        let floor = &floor[first..];
        dispatch!(level(), _simd => {
            for j in 0..corner.len() {
                let mut reciprocal = 0.0;
                if floor[j] > 0.0 {
                    let pivot = corner[j][j].max(floor[j]);
                    self.raised.extend((pivot != corner[j][j]).then_some(first + j));
                    self.log_determinant += pivot.ln();
                    reciprocal = pivot.sqrt().recip();
                }
                let column: [f64; PANEL] =
                    array::from_fn(|i| if i > j { corner[j][i] * reciprocal } else { 0.0 });
                for (later, l) in corner.iter_mut().zip(column).skip(j + 1) {
                    *later = array::from_fn(|i| later[i] - l * column[i]);
                }
                corner[j] = column;
                corner[j][j] = reciprocal;
            }
        });
    }
}

/// Where the block that starts at row `first` lies among the packed columns.
fn block_start(first: usize) -> usize {
    TILE_ROWS * triangle(first / TILE_ROWS)
}

/// `z = L⁻¹(x − centre)` for the first `count` samples of a panel. Gives each `‖z‖²`.
#[simd]
fn substitute<S: Simd>(
    simd: S,
    columns: &[[f64; TILE_ROWS]],
    x: &[[f64; PANEL]],
    centre: &[f64],
    count: usize,
    z: &mut [[f64; PANEL]],
) -> [f64; PANEL] {
    let width = lanes::<f64, S>();
    let (centre, z) = (&centre[..x.len()], &mut z[..x.len()]);
    let mut lengths = [0.0; PANEL];
    for first in (0..x.len()).step_by(TILE_ROWS) {
        let (left, corner) = columns[block_start(first)..][..first + TILE_ROWS].split_at(first);
        let (known, wanted) = z.split_at_mut(first);
        let (x, centre) = (&x[first..], &centre[first..]);
        for part in 0..count.min(PANEL).div_ceil(2 * width) {
            let lane = part * 2 * width % PANEL;
            let mut sums = tile::<f64, S, Dot, TILE_ROWS>(simd, |k| left[k], known, lane);
            #[expect(clippy::needless_range_loop, reason = "`half` is the inner index")]
            for half in 0..2 {
                let lane = lane + half * width;
                let mut length = S::f64s::from_slice(simd, &lengths[lane..lane + width]);
                for row in 0..TILE_ROWS {
                    if row < wanted.len() {
                        let gap =
                            S::f64s::from_slice(simd, &x[row][lane..lane + width]) - centre[row];
                        let value = (gap - sums[row][half]) * corner[row][row];
                        for below in 0..TILE_ROWS {
                            if below > row {
                                sums[below][half] =
                                    value.mul_add(corner[row][below], sums[below][half]);
                            }
                        }
                        value.store_slice(&mut wanted[row][lane..lane + width]);
                        length = value.mul_add(value, length);
                    }
                }
                length.store_slice(&mut lengths[lane..lane + width]);
            }
        }
    }
    lengths
}

/// `corner −= ZᵀZ`
#[simd]
fn subtract_squares<S: Simd>(simd: S, z: &[[f64; PANEL]], corner: &mut [[f64; PANEL]]) {
    if z.is_empty() {
        return;
    }
    let width = lanes::<f64, S>();
    for (block, columns) in corner.chunks_mut(TILE_ROWS).enumerate() {
        for lane in (0..PANEL).step_by(2 * width) {
            let feature = |k: usize| z[k].as_chunks::<TILE_ROWS>().0[block];
            let sums = tile::<f64, S, Dot, TILE_ROWS>(simd, feature, z, lane);
            for (column, sums) in columns.iter_mut().zip(sums) {
                for (values, sum) in column[lane..].chunks_exact_mut(width).zip(sums) {
                    (S::f64s::from_slice(simd, values) - sum).store_slice(values);
                }
            }
        }
    }
}
