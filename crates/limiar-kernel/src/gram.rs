//! Blocks of kernel values, by the fastest route that is accurate enough.
//!
//! A value depends on its two samples alone, never on the block that it is computed in.

use fearless_simd::dispatch;
use limiar_core::{Features, Moments, Row};
use limiar_linalg::{
    Aligned, Dot, InvertedIndex, PANEL, Panels, Real, SquaredDifference, dot, level,
};
use rayon::prelude::*;

use crate::formula::{apply, rbf_from_products};
use crate::{Formula, KernelFunction};

/// Up to this many features, differences cost little more than dot products, and never cancel.
const NARROW: usize = 20;
/// Sparse rows with at least one value in this many are faster filled in.
const FILL_RATIO: usize = 16;
/// Samples that the origin is averaged over; it need only lie among them.
const ORIGIN_SAMPLES: usize = 256;
/// Values that are worth preparing on another thread.
const SHARE_VALUES: usize = 1 << 15;

/// How samples are laid out, which training and prediction each settle once.
#[derive(Clone, Debug)]
pub(crate) enum Route {
    /// Dense vectors, measured from `origin`.
    Dense { formula: Formula, origin: Vec<f64> },
    /// Sparse vectors, as they are.
    Sparse { formula: Formula },
    /// One call of the user's kernel for each value.
    Calls,
}

impl Route {
    /// The route for the `used` rows. With `centre_linear`, a linear kernel is centred as an RBF
    /// kernel always is; the caller then answers for the shift.
    pub(crate) fn choose(
        formula: Option<Formula>,
        features: &Features,
        used: &[usize],
        centre_linear: bool,
    ) -> Self {
        let Some(formula) = formula else { return Self::Calls };
        if features.is_empty() || features.is_thinner_than(FILL_RATIO) {
            return Self::Sparse { formula };
        }
        let centred = match formula {
            Formula::Rbf { .. } => true,
            Formula::Linear => centre_linear,
            _ => false,
        };
        let stride = used.len().div_ceil(ORIGIN_SAMPLES).max(1);
        let sample: Vec<_> = used.iter().copied().step_by(stride).filter(|_| centred).collect();
        Self::Dense { formula, origin: Moments::of_rows(features, None, &sample).mean }
    }

    /// Whether `f32` is faster than `f64` here, and can hold the kernel's numbers.
    pub(crate) fn suits_single(&self) -> bool {
        matches!(self, Self::Dense { formula, .. } if (1e-15..1e15).contains(&formula.gamma()))
    }
}

/// Samples made ready for a [`Route`], in the precision `T`.
#[derive(Clone, Debug)]
pub(crate) struct Points<'a, T: Real> {
    features: Features<'a>,
    /// On the dense route, each row less the origin.
    values: Aligned<T>,
    squared_norms: Vec<T>,
}

impl<'a, T: Real> Points<'a, T> {
    pub(crate) fn new(route: &Route, features: Features<'a>) -> Self {
        let mut squared_norms = vec![T::ZERO; features.len()];
        let Route::Dense { origin, .. } = route else {
            let norms = features.rows().map(|row| T::from_f64(row.squared_norm()));
            return Self { squared_norms: norms.collect(), values: Aligned::zeros(0), features };
        };
        let width = features.width();
        let mut values = Aligned::zeros(features.len() * width);
        let share = SHARE_VALUES.div_ceil(width);
        let prepare = |(index, (values, norms)): (usize, (&mut [T], &mut [T]))| {
            for (offset, (values, norm)) in values.chunks_exact_mut(width).zip(norms).enumerate() {
                features.row(index * share + offset).write_centred(origin, values);
                *norm = dot(values, values);
            }
        };
        let shares = values.par_chunks_mut(share * width).zip(squared_norms.par_chunks_mut(share));
        shares.enumerate().for_each(prepare);
        Self { features, values, squared_norms }
    }

    pub(crate) fn features(&self) -> &Features<'a> {
        &self.features
    }

    /// Packs the given samples, to be the columns of blocks.
    pub(crate) fn columns(&self, route: &Route, samples: &[usize]) -> Columns<T> {
        let width = self.features.width();
        let packed = match route {
            Route::Dense { .. } => Packed::Panels(Panels::from_rows(&self.dense(samples), width)),
            Route::Sparse { .. } => {
                let rows = samples.iter().map(|&sample| self.features.row(sample).non_zeros());
                Packed::Index(InvertedIndex::new(rows, width))
            }
            Route::Calls => Packed::Nothing,
        };
        let mut squared_norms: Vec<T> = samples.iter().map(|&i| self.squared_norms[i]).collect();
        squared_norms.resize(samples.len().next_multiple_of(PANEL), T::ZERO);
        Columns { samples: samples.to_vec(), packed, squared_norms }
    }

    /// The values from each sample's first on.
    fn dense(&self, samples: &[usize]) -> Vec<&[T]> {
        let (values, width) = (&*self.values, self.features.width());
        samples.iter().map(|&sample| &values[sample * width..]).collect()
    }
}

/// Some samples of one set of [`Points`], packed.
pub(crate) struct Columns<T: Real> {
    samples: Vec<usize>,
    packed: Packed<T>,
    squared_norms: Vec<T>,
}

enum Packed<T: Real> {
    Panels(Panels<T>),
    Index(InvertedIndex<T>),
    Nothing,
}

impl<T: Real> Columns<T> {
    /// The length of a block's rows: the samples, padded to whole panels.
    pub(crate) fn stride(&self) -> usize {
        self.squared_norms.len()
    }
}

/// The kernel between the samples of `rows` and those of `columns`, which may be the same set.
#[derive(Clone, Copy)]
pub(crate) struct Gram<'a, T: Real> {
    pub(crate) kernel: &'a dyn KernelFunction,
    pub(crate) route: &'a Route,
    pub(crate) rows: &'a Points<'a, T>,
    pub(crate) columns: &'a Points<'a, T>,
}

impl<T: Real> Gram<'_, T> {
    /// Writes the kernel of each of `rows` with each of `columns`, a row of `stride` at a time.
    /// It is fastest when the rows that [`needs_differences`](Self::needs_differences) lie together.
    pub(crate) fn write(&self, rows: &[usize], columns: &Columns<T>, out: &mut [T]) {
        let mut out = &mut out[..rows.len() * columns.stride()];
        for run in rows.chunk_by(|&a, &b| self.needs_differences(a) == self.needs_differences(b)) {
            let (block, rest) = out.split_at_mut(run.len() * columns.stride());
            self.write_run(run, columns, block);
            out = rest;
        }
    }

    /// Whether an RBF kernel takes this row's differences directly. `‖x‖² + ‖z‖² − 2x·z` is faster
    /// on wide rows, but cancels when they lie many kernel widths from the origin.
    pub(crate) fn needs_differences(&self, row: usize) -> bool {
        let squared_norm = self.rows.squared_norms[row].to_f64();
        match self.route {
            Route::Dense { formula: Formula::Rbf { gamma }, origin } => {
                origin.len() <= NARROW || gamma * squared_norm > 8.0
            }
            Route::Sparse { formula: Formula::Rbf { gamma } } => gamma * squared_norm > 1e5,
            _ => false,
        }
    }

    /// Roughly the multiplications that one value takes.
    pub(crate) fn work_per_value(&self) -> usize {
        let features = &self.rows.features;
        let stored = features.stored_count() / features.len().max(1);
        match self.route {
            Route::Dense { .. } => features.width() + 16,
            Route::Sparse { .. } => 4 * stored + 64,
            Route::Calls => 32 * stored + 256,
        }
    }

    /// Whether a value costs several times more to compute than to fetch from memory.
    pub(crate) fn is_costly(&self) -> bool {
        self.work_per_value() >= 160
    }

    /// One value, in `f64` and from the original samples.
    pub(crate) fn exact(&self, row: usize, column: usize) -> f64 {
        self.kernel.value(self.rows.features.row(row), self.columns.features.row(column))
    }

    /// How far rounding is likely to move `Σ βᵢK(xᵢ, z)` at most, per unit of `z`'s magnitude.
    /// Separate roundings are taken to be independent, so that they add in squares.
    pub(crate) fn noise(&self, terms: impl Iterator<Item = (usize, f64)>) -> f64 {
        let squares = terms.map(|(row, beta)| (beta * self.magnitude(self.rows, row)).powi(2));
        let long_sums = 1.0 + (self.rows.features.width().min(1 << 16) as f64).sqrt() / 8.0;
        4.0 * T::ROUNDOFF * long_sums * squares.sum::<f64>().sqrt()
    }

    /// See [`Formula::magnitude`].
    pub(crate) fn magnitude(&self, points: &Points<T>, sample: usize) -> f64 {
        match self.route {
            Route::Dense { formula, .. } | Route::Sparse { formula } => {
                formula.magnitude(points.squared_norms[sample].to_f64())
            }
            Route::Calls => {
                let row: Row = points.features.row(sample);
                self.kernel.value(row, row).abs().sqrt()
            }
        }
    }

    /// The largest [`magnitude`](Self::magnitude) among some of the rows.
    pub(crate) fn largest_magnitude(&self, rows: &[usize]) -> f64 {
        let Some(formula) = self.kernel.formula() else {
            return rows.iter().map(|&row| self.magnitude(self.rows, row)).fold(0.0, f64::max);
        };
        formula.magnitude(
            rows.iter().map(|&row| self.rows.squared_norms[row].to_f64()).fold(0.0, f64::max),
        )
    }

    fn write_run(&self, rows: &[usize], columns: &Columns<T>, out: &mut [T]) {
        let by_row = rows.iter().copied().zip(out.chunks_exact_mut(columns.stride()));
        let differences = self.needs_differences(rows[0]);
        let formula = match (self.route, &columns.packed) {
            (Route::Dense { formula, .. }, Packed::Panels(panels)) => {
                if differences {
                    panels.combine::<SquaredDifference>(&self.rows.dense(rows), out);
                } else {
                    panels.combine::<Dot>(&self.rows.dense(rows), out);
                }
                *formula
            }
            (Route::Sparse { formula }, Packed::Index(index)) if !differences => {
                for (row, out) in by_row {
                    out.fill(T::ZERO);
                    index.add_products(self.rows.features.row(row).non_zeros(), out);
                }
                *formula
            }
            _ => {
                for (row, out) in by_row {
                    out.fill(T::ZERO);
                    for (out, &column) in out.iter_mut().zip(&columns.samples) {
                        *out = T::from_f64(self.exact(row, column));
                    }
                }
                return;
            }
        };
        match formula {
            Formula::Rbf { gamma } if !differences => {
                let row_norms = rows.iter().map(|&row| self.rows.squared_norms[row]);
                dispatch!(level(), simd => rbf_from_products(simd, gamma, row_norms, &columns.squared_norms, out));
            }
            _ => dispatch!(level(), simd => apply(simd, formula, out)),
        }
    }
}
