//! The training rows, measured from their mean, so that moving all of them changes nothing.
//!
//! Dense rows are copied with the mean taken off. Sparse rows stay as they are, and the mean is
//! taken off every product and sum instead.

use std::borrow::Cow;

use limiar_core::{Examples, Features, Moments, Result, check};
use limiar_linalg::{Aligned, Real, add_scaled, dot};
use rayon::prelude::*;

use super::products::{GROUP, LOOKAHEAD, PADDING, Padded, Rows, Sparse};
use crate::far;

/// Rows of at most this many features go straight to Newton's method.
pub(super) const NARROW: usize = 128;
/// Sparse rows are filled in if one value in this many is stored, since dense loops are faster.
const DENSE_ENOUGH: usize = 4;
/// The least multiplications that are worth a thread.
const SHARE_WORK: usize = 1 << 18;
/// The most parts of a sum, each of which needs a vector. It is fixed, so threads change no bits.
const MAX_SHARES: usize = 4;
/// Gradients get squared, so they must stay well below the root of the largest `f64`.
const MAX_GRADIENT: f64 = 1e140;

/// The rows that have weight.
pub(super) struct Centred<'a> {
    pub stored: Box<dyn Rows + 'a>,
    /// What is still to be taken off a stored row: the mean if it is sparse, and else 0.
    pub offset: Vec<f64>,
    pub mean: Vec<f64>,
    pub variances: Vec<f64>,
    pub labels: Vec<usize>,
    /// `C` times each row's weight.
    pub costs: Vec<f64>,
    /// The numbers of all the rows.
    pub all: Vec<u32>,
    /// The values that an average row stores.
    pub row_size: usize,
    sparse: bool,
    /// For rows that are not [`NARROW`]: each stored row times the offset, and `‖x‖²` once centred.
    pub geometry: Vec<(f64, f64)>,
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
        let width = features.width().next_multiple_of(if sparse { 1 } else { PADDING });
        // Centred in `f32`, a value is rounded no more than the user's own was, unless it overflows.
        let single =
            features.as_dense::<f32>().is_some() && moments.scatter.iter().all(|&s| s < 1e60);
        let mut offset = vec![0.0; width];
        let stored: Box<dyn Rows> = match (sparse, single) {
            (true, _) => Box::new(borrow(entries, &moments.mean, &variances, &mut offset)),
            (false, true) => Box::new(copy::<f32>(features, &present, &moments.mean, width)),
            (false, false) => Box::new(copy::<f64>(features, &present, &moments.mean, width)),
        };
        variances.resize(width, 0.0);
        Ok(Self {
            geometry: if width > NARROW { geometry(&*stored, len, &offset) } else { Vec::new() },
            stored,
            offset,
            mean: moments.mean,
            variances,
            labels: present.iter().map(|&row| examples.labels()[row]).collect(),
            costs: present.iter().map(|&row| c * examples.weight(row)).collect(),
            all: (0..len as u32).collect(),
            row_size: if sparse { stored_count.div_ceil(len).max(1) } else { width },
            sparse,
        })
    }

    pub(super) fn len(&self) -> usize {
        self.all.len()
    }

    /// The length of a weight vector, padding included.
    pub(super) fn width(&self) -> usize {
        self.offset.len()
    }

    /// `w·x + b` for each chosen row.
    pub(super) fn values(&self, chosen: &[u32], w: &[f64], b: f64) -> Vec<f64> {
        let b = b - dot(w, &self.offset);
        let write = |(chosen, values): (&[u32], &mut [f64])| {
            self.stored.products(chosen, w, values);
            values.iter_mut().for_each(|value| *value += b);
        };
        let mut values = vec![0.0; chosen.len()];
        match share(chosen.len(), self.row_size) {
            Some(size) => chosen.par_chunks(size).zip(values.par_chunks_mut(size)).for_each(write),
            None => write((chosen, &mut values)),
        }
        values
    }

    /// `Σ scales[k]·x` over the chosen rows.
    pub(super) fn sum(&self, chosen: &[u32], scales: &[f64]) -> Vec<f64> {
        let mut sums = in_shares(chosen.len(), self.row_size, self.width(), |part, sums| {
            self.stored.add(&chosen[part.clone()], &scales[part], sums);
        });
        if self.sparse {
            add_scaled(&mut sums, -scales.iter().sum::<f64>(), &self.offset);
        }
        sums
    }

    /// `Σ cost·(w·x + b)·x` over the chosen rows, each of which is read from memory only once. The
    /// values `w·x + b` must average 0, so that the offset adds nothing.
    pub(super) fn round_trip(&self, chosen: &[u32], w: &[f64], b: f64) -> Vec<f64> {
        let b = b - dot(w, &self.offset);
        in_shares(chosen.len(), 2 * self.row_size, self.width(), |part, sums| {
            let chosen = &chosen[part];
            for (index, few) in chosen.chunks(GROUP).enumerate() {
                let later = chosen.iter().skip(index * GROUP + LOOKAHEAD).take(GROUP);
                later.filter(|_| self.sparse).for_each(|&row| self.stored.expect(row));
                let forces = &mut [0.0; GROUP][..few.len()];
                self.stored.products(few, w, forces);
                for (force, &row) in forces.iter_mut().zip(few) {
                    *force = self.costs[row as usize] * (*force + b);
                }
                self.stored.add(few, forces, sums);
            }
        })
    }

    /// The lower triangle of `Σ cost·xxᵀ` over the chosen rows, as they are stored.
    pub(super) fn squares(&self, chosen: &[u32]) -> Vec<f64> {
        let (work, len) =
            (self.row_size.pow(2).div_ceil(16), limiar_linalg::triangle(self.width()));
        in_shares(chosen.len(), work, len, |part, lower| {
            self.stored.add_squares(&chosen[part], &self.costs, lower);
        })
    }
}

/// The rows in each thread's share of a pass, if there is enough work to share.
fn share(rows: usize, work_per_row: usize) -> Option<usize> {
    let shares = (rows * work_per_row / SHARE_WORK).min(MAX_SHARES);
    (shares > 1).then(|| rows.div_ceil(1 << shares.ilog2()))
}

/// The total of what `add` adds to `len` zeros for each share of the rows.
fn in_shares(
    rows: usize,
    work_per_row: usize,
    len: usize,
    add: impl Fn(std::ops::Range<usize>, &mut [f64]) + Sync,
) -> Vec<f64> {
    let part = |range| {
        let mut sums = vec![0.0; len];
        add(range, &mut sums);
        sums
    };
    let Some(size) = share(rows, work_per_row) else { return part(0..rows) };
    let starts = (0..rows).into_par_iter().step_by(size);
    let mut parts: Vec<_> = starts.map(|start| part(start..rows.min(start + size))).collect();
    let mut total = parts.swap_remove(0);
    parts.iter().for_each(|part| add_scaled(&mut total, 1.0, part));
    total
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
