//! The training rows, measured from their mean, so that moving all of them changes nothing.
//!
//! Dense rows are copied with the mean taken off. Sparse rows stay as they are, and the mean is
//! taken off every product and sum instead.

use std::borrow::Cow;
use std::ops::Range;

use fearless_simd::dispatch;
use limiar_core::{Examples, Features, Moments, Result, check};
use limiar_linalg::{Aligned, PANEL, Panels, Real, add_scaled, dot, level, triangle};
use rayon::prelude::*;

use super::problem::Plane;
use super::products::{GROUP, LOOKAHEAD, PADDING, Padded, Rows, Sparse};
use super::runs::{Packed, RUN, Runs};
use super::shares::{self, SHARE_WORK, VISIT};
use crate::far;

/// Rows of at most this many features go straight to Newton's method.
pub(super) const NARROW: usize = 128;
/// Sparse rows are filled in if one value in this many is stored, since dense loops are faster.
const DENSE_ENOUGH: usize = 4;
/// Dense rows of at most this many features are packed, with a row in each lane.
const PACKED: usize = 20;
/// Gradients get squared, so they must stay well below the root of the largest `f64`.
const MAX_GRADIENT: f64 = 1e140;

/// The rows that have weight.
pub(super) struct Centred<'a> {
    stored: Box<dyn Runs + 'a>,
    /// What is still to be taken off a stored row: the mean if it is sparse, and else 0.
    pub offset: Vec<f64>,
    pub mean: Vec<f64>,
    pub variances: Vec<f64>,
    pub labels: Cow<'a, [usize]>,
    /// `C` times each row's weight.
    pub costs: Vec<f64>,
    /// The values that an average row stores.
    pub row_size: usize,
    sparse: bool,
    /// For rows that are not [`NARROW`]: each stored row times the offset, and `‖x‖²` once centred.
    pub geometry: Vec<(f64, f64)>,
    /// For [`NARROW`] rows: the [`squares`](Self::squares) of all, which each class's first step needs.
    pub all_squares: Option<Vec<f64>>,
}

impl<'a> Centred<'a> {
    pub(super) fn new(examples: &'a Examples, c: f64) -> Result<Self> {
        let features = examples.features();
        let present = examples.present_rows();
        let len = check::size("the number of rows", &[present.len()], u32::MAX as usize)?;
        let moments = Moments::of_rows(features, examples.weights(), &present);
        let mut variances = moments.variance();
        check_range(features, &present, c, &moments)?;

        let entries: Vec<_> =
            present.iter().map_while(|&row| features.row(row).as_sparse()).collect();
        let stored_count: usize = entries.iter().map(|(columns, _)| columns.len()).sum();
        let sparse = features.is_sparse() && stored_count * DENSE_ENOUGH < len * features.width();
        let packed = !sparse && features.width() <= PACKED;
        let width = features.width().next_multiple_of(if sparse || packed { 1 } else { PADDING });
        // Centred in `f32`, a value is rounded no more than the user's own was, unless it overflows.
        let single =
            features.as_dense::<f32>().is_some() && moments.scatter.iter().all(|&s| s < 1e60);
        let mut offset = vec![0.0; width];
        let mean = &moments.mean;
        let stored: Box<dyn Runs> = match (sparse, packed, single) {
            (true, ..) => Box::new(borrow(entries, mean, &variances, &mut offset)),
            (_, true, true) => Box::new(pack::<f32>(features, &present, mean)),
            (_, true, false) => Box::new(pack::<f64>(features, &present, mean)),
            (_, false, true) => Box::new(copy::<f32>(features, &present, mean, width)),
            (_, false, false) => Box::new(copy::<f64>(features, &present, mean, width)),
        };
        let mut labels = Cow::from(examples.labels());
        if len < labels.len() {
            labels = present.iter().map(|&row| labels[row]).collect();
        }
        variances.resize(width, 0.0);
        let mut rows = Self {
            geometry: Vec::new(),
            all_squares: None,
            stored,
            offset,
            mean: moments.mean,
            variances,
            labels,
            costs: present.iter().map(|&row| c * examples.weight(row)).collect(),
            row_size: if sparse { stored_count.div_ceil(len).max(1) } else { width },
            sparse,
        };
        if width <= NARROW {
            rows.all_squares = Some(rows.squares(&Vec::from_iter(0..len as u32)));
        } else {
            rows.geometry = geometry(rows.wide(), len, &rows.offset);
        }
        Ok(rows)
    }

    pub(super) fn len(&self) -> usize {
        self.costs.len()
    }

    /// The length of a weight vector, padding included.
    pub(super) fn width(&self) -> usize {
        self.offset.len()
    }

    /// The rows as they are stored, one by one.
    ///
    /// # Panics
    /// It may, if they are [`NARROW`].
    pub(super) fn wide(&self) -> &dyn Rows {
        self.stored.as_rows().expect("only narrow rows are packed")
    }

    /// Writes `y(w·x + b)` for every row.
    pub(super) fn write_margins(&self, plane: &Plane, signs: &[i8], margins: &mut [f64]) {
        let b = plane.b - dot(&plane.w, &self.offset);
        shares::write(margins, self.row_size + VISIT, &|first, margins| {
            for (first, margins) in (first..).step_by(RUN).zip(margins.chunks_mut(RUN)) {
                self.stored.run_products(first, &plane.w, margins);
                dispatch!(level(), _simd => for (margin, &y) in margins.iter_mut().zip(&signs[first..]) {
                    *margin = f64::from(y) * (*margin + b);
                });
            }
        });
    }

    /// `Σ cost·factor·x` and `Σ cost·factor`, where `factors` gives those of a run of rows.
    pub(super) fn sum<I: Iterator<Item = f64>>(
        &self,
        factors: impl Fn(Range<usize>) -> I + Sync,
    ) -> Plane {
        let width = self.width();
        let mut w = shares::sum(self.len(), self.row_size + VISIT, width + 1, &|rows, sums| {
            let mut scales = [0.0; RUN];
            for first in rows.clone().step_by(RUN) {
                let run = first..rows.end.min(first + RUN);
                let scales = &mut scales[..run.len()];
                dispatch!(level(), _simd => {
                    let terms = self.costs[run.clone()].iter().zip(factors(run));
                    scales.iter_mut().zip(terms).for_each(|(scale, (cost, factor))| *scale = cost * factor);
                });
                self.stored.add_run(first, scales, &mut sums[..width]);
                sums[width] += limiar_linalg::sum(scales);
            }
        });
        let b = w.pop().unwrap_or_default();
        add_scaled(&mut w, -b, &self.offset);
        Plane { w, b }
    }

    /// `Σ cost·(w·x + b)·x` over the chosen rows, each of which is read from memory only once. The
    /// values `w·x + b` must average 0, so that the offset adds nothing.
    pub(super) fn round_trip(&self, chosen: &[u32], w: &[f64], b: f64) -> Vec<f64> {
        let b = b - dot(w, &self.offset);
        shares::sum(chosen.len(), 2 * self.row_size, self.width(), &|part, sums| {
            let (stored, chosen) = (self.wide(), &chosen[part]);
            for (index, few) in chosen.chunks(GROUP).enumerate() {
                let later = chosen.iter().skip(index * GROUP + LOOKAHEAD).take(GROUP);
                later.filter(|_| self.sparse).for_each(|&row| stored.expect(row));
                let forces = &mut [0.0; GROUP][..few.len()];
                stored.products(few, w, forces);
                for (force, &row) in forces.iter_mut().zip(few) {
                    *force = self.costs[row as usize] * (*force + b);
                }
                stored.add(few, forces, sums);
            }
        })
    }

    /// The lower triangle of `Σ cost·xxᵀ` over the chosen rows, as they are stored.
    pub(super) fn squares(&self, chosen: &[u32]) -> Vec<f64> {
        let (work, len) = (self.row_size.pow(2).div_ceil(16), triangle(self.width()));
        shares::sum(chosen.len(), work, len, &|part, lower| {
            self.stored.add_squares(&chosen[part], &self.costs, lower);
        })
    }
}

fn geometry(stored: &dyn Rows, len: usize, offset: &[f64]) -> Vec<(f64, f64)> {
    let offset_squared = dot(offset, offset);
    let of = |row: u32| {
        let mut lean = [0.0];
        stored.products(&[row], offset, &mut lean);
        (lean[0], f64::max(0.0, stored.squared_norm(row) - 2.0 * lean[0] + offset_squared))
    };
    (0..len as u32).into_par_iter().with_min_len(256).map(of).collect()
}

/// Leaves the mean to `offset`, except in a column so far from 0 that its digits would be lost
/// that way. Such a column is in every row, so centring it fills nothing in.
fn borrow<'a>(
    rows: Vec<(&'a [u32], &'a [f64])>,
    mean: &[f64],
    variances: &[f64],
    offset: &mut [f64],
) -> Sparse<'a> {
    offset.copy_from_slice(mean);
    let mut rows: Vec<_> =
        rows.into_iter().map(|(columns, values)| (columns, Cow::from(values))).collect();
    for column in far::columns(mean, variances) {
        let places: Result<Vec<usize>, _> =
            rows.iter().map(|row| row.0.binary_search(&(column as u32))).collect();
        if let Ok(places) = places {
            rows.iter_mut().zip(places).for_each(|(row, at)| row.1.to_mut()[at] -= mean[column]);
            offset[column] = 0.0;
        }
    }
    Sparse(rows)
}

fn copy<T: Real>(features: &Features, present: &[usize], mean: &[f64], width: usize) -> Padded<T> {
    let mut values = Aligned::zeros(present.len() * width);
    let write = |(out, &row): (&mut [T], &usize)| {
        features.row(row).write_centred(mean, &mut out[..mean.len()])
    };
    if values.len() > SHARE_WORK {
        values.par_chunks_mut(width).zip(present).for_each(write);
    } else {
        values.chunks_mut(width).zip(present).for_each(write);
    }
    Padded { values, width }
}

fn pack<T: Real>(features: &Features, present: &[usize], mean: &[f64]) -> Packed<T> {
    let mut panels = Panels::zeros(present.len(), mean.len());
    let write = |(out, rows): (&mut [[T; PANEL]], &[usize])| {
        let span = rows[0]..rows[rows.len() - 1] + 1;
        let run =
            if span.len() == rows.len() { features.slice(span) } else { features.select(rows) };
        let mut run = run.to_panels::<f64>();
        dispatch!(level(), _simd => {
            for ((out, x), mean) in out.iter_mut().zip(run.all_panels_mut()).zip(mean.iter().cycle()) {
                out.iter_mut().zip(x).for_each(|(out, x)| *out = T::from_f64(*x - mean));
            }
        });
    };
    let (outs, lines) = (panels.all_panels_mut(), RUN / PANEL * mean.len());
    if present.len() * mean.len() > SHARE_WORK {
        outs.par_chunks_mut(lines).zip(present.par_chunks(RUN)).for_each(write);
    } else {
        outs.chunks_mut(lines).zip(present.chunks(RUN)).for_each(write);
    }
    Packed { panels, origin: vec![0.0; mean.len()] }
}

/// Refuses a total cost or a spread that would overflow.
fn check_range(features: &Features, present: &[usize], c: f64, moments: &Moments) -> Result<()> {
    let modest = (1e-100..1e60).contains(&(c * moments.weight));
    check::parameter(
        "c",
        c,
        modest,
        "such that c times the rows' total weight is from 1e-100 to 1e60",
    )?;
    if moments.variance().iter().sum::<f64>() * f64::max(1.0, c * moments.weight) < MAX_GRADIENT {
        return Ok(());
    }
    Err(check::overflow_among(features, present.iter().copied()))
}
