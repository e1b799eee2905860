//! `fⱼ = Σᵢ βᵢ K(xᵢ, xⱼ)` over a set of samples, kept up to date as the coefficients β change.
//!
//! Only the rows of the kernel matrix whose β changed are visited. The matrix is cut into slabs of
//! columns, each small enough for a core's cache, and the slabs are shared among the threads.

use limiar_core::{Error, Result};
use limiar_linalg::{Aligned, PANEL, Real, add_weighted_rows, all_finite};
use rayon::prelude::*;

use crate::cache::Cache;
use crate::gram::{Columns, Gram, Route};

/// Kernel rows that are computed together: whole tiles, and whole groups of summed terms.
pub(crate) const GROUP: usize = 24;
/// Kernel rows that the cache must hold at once.
const BATCH: usize = 16 * GROUP;
/// Multiplications that are worth handing to another thread.
const THREADED_WORK: usize = 1_500_000;

pub(crate) struct Sums<T: Real> {
    /// The samples, as rows of the [`Gram`] matrix.
    samples: Vec<usize>,
    /// The β that the sums reflect, by place in `samples`.
    applied: Vec<f64>,
    values: Vec<f64>,
    slabs: Vec<Slab<T>>,
    cache: Cache,
}

struct Slab<T: Real> {
    columns: Columns<T>,
    /// This slab's part of each cached row, slot by slot.
    kept: Vec<T>,
}

impl<T: Real> Sums<T> {
    /// The sums for β = 0. The cache holds at most `cache_bytes`.
    pub(crate) fn new(gram: Gram<T>, samples: Vec<usize>, cache_bytes: usize) -> Self {
        let width = match gram.route {
            Route::Dense { origin, .. } => {
                (100_000 / origin.len()).next_multiple_of(PANEL).clamp(PANEL, 256)
            }
            Route::Sparse { .. } => 1024,
            Route::Calls => 256,
        };
        let pack =
            |samples| Slab { columns: gram.columns.columns(gram.route, samples), kept: Vec::new() };
        let least_slabs = THREADED_WORK.div_ceil(8 * width * gram.work_per_value());
        let slabs = samples.par_chunks(width).with_min_len(least_slabs).map(pack).collect();
        let padded = samples.len().next_multiple_of(PANEL);
        let cache = Cache::new(samples.len(), padded * size_of::<T>(), cache_bytes);
        Self { applied: vec![0.0; samples.len()], values: vec![0.0; padded], samples, slabs, cache }
    }

    /// The sums over some of these samples, given by place. They go on from the present values.
    pub(crate) fn subset(&mut self, gram: Gram<T>, places: &[usize], cache_bytes: usize) -> Self {
        if self.cache.is_tight() {
            self.cache.clear();
            self.slabs.iter_mut().for_each(|slab| slab.kept = Vec::new());
        }
        let samples = places.iter().map(|&place| self.samples[place]).collect();
        let mut subset = Self::new(gram, samples, cache_bytes);
        for (index, &place) in places.iter().enumerate() {
            (subset.applied[index], subset.values[index]) =
                (self.applied[place], self.values[place]);
        }
        subset
    }

    pub(crate) fn samples(&self) -> &[usize] {
        &self.samples
    }

    /// The coefficient of each sample.
    pub(crate) fn betas(&self) -> &[f64] {
        &self.applied
    }

    /// The sum at each sample.
    pub(crate) fn values(&self) -> &[f64] {
        &self.values[..self.samples.len()]
    }

    /// Sets the β at some places, and brings the sums up to date. Returns how many changed.
    pub(crate) fn set(
        &mut self,
        gram: Gram<T>,
        betas: impl Iterator<Item = (usize, f64)>,
    ) -> Result<usize> {
        let mut changes = Vec::new();
        for (place, beta) in betas {
            if beta != self.applied[place] {
                changes.push((place, T::from_f64(beta - self.applied[place])));
                self.applied[place] = beta;
            }
        }
        changes.sort_by_key(|&(place, _)| gram.needs_differences(self.samples[place]));
        changes.chunks(BATCH).for_each(|changes| self.add(gram, changes));
        check_finite(self.values())?;
        Ok(changes.len())
    }

    /// Writes the kernel matrix of the samples at `places`, each row padded to whole panels.
    pub(crate) fn write_block(&self, gram: Gram<T>, places: &[usize], block: &mut [T]) {
        let stride = places.len().next_multiple_of(PANEL);
        let samples: Vec<usize> = places.iter().map(|&place| self.samples[place]).collect();
        // Picking values out of a cached row is worthwhile only when they are slow to compute.
        let slot = |row: usize| self.cache.slot(places[row]).filter(|_| gram.is_costly());
        let missing: Vec<usize> = (0..places.len()).filter(|&row| slot(row).is_none()).collect();
        if !missing.is_empty() {
            let rows: Vec<usize> = missing.iter().map(|&row| samples[row]).collect();
            gram.write(&rows, &gram.columns.columns(gram.route, &samples), block);
        }
        if missing.len() == places.len() {
            return;
        }
        for (from, &to) in missing.iter().enumerate().rev() {
            block.copy_within(from * stride..(from + 1) * stride, to * stride);
        }
        let width = self.slabs[0].columns.stride();
        let locate = |&place: &usize| {
            let slab = &self.slabs[place / width];
            (&slab.kept[place % width..], slab.columns.stride())
        };
        let sources: Vec<(&[T], usize)> = places.iter().map(locate).collect();
        for (row, values) in block.chunks_exact_mut(stride).take(places.len()).enumerate() {
            if let Some(slot) = slot(row) {
                values
                    .iter_mut()
                    .zip(&sources)
                    .for_each(|(value, (kept, step))| *value = kept[slot * step]);
            }
        }
    }

    /// Cached or not, the same values are added in the same order.
    fn add(&mut self, gram: Gram<T>, changes: &[(usize, T)]) {
        let places: Vec<usize> = changes.iter().map(|&(place, _)| place).collect();
        let admitted = self.cache.admit(&places, gram.work_per_value());
        let (cache, is_cached) = (&self.cache, admitted.is_some());
        let to_compute = admitted.unwrap_or(places);
        let rows: Vec<usize> = to_compute.iter().map(|&place| self.samples[place]).collect();
        let term = |(index, &(place, change)): (usize, &(usize, T))| {
            (cache.slot(place).filter(|_| is_cached).unwrap_or(index % GROUP) as u32, change)
        };
        let terms: Vec<(u32, T)> = changes.iter().enumerate().map(term).collect();

        let update = |scratch: &mut Aligned<T>, (slab, sums): (&mut Slab<T>, &mut [f64])| {
            let stride = slab.columns.stride();
            for (group, rows) in rows.chunks(GROUP).enumerate() {
                gram.write(rows, &slab.columns, scratch);
                let span = group * GROUP..group * GROUP + rows.len();
                if is_cached {
                    for (&place, row) in to_compute[span].iter().zip(scratch.chunks(stride)) {
                        slab.keep(row, place, cache);
                    }
                } else {
                    add_weighted_rows(sums, &terms[span], scratch);
                }
            }
            if is_cached {
                add_weighted_rows(sums, &terms, &slab.kept);
            }
        };
        let width = self.slabs[0].columns.stride();
        let slab_work = width * (rows.len() * gram.work_per_value() + 8 * terms.len());
        let slabs = self.slabs.par_iter_mut().zip(self.values.par_chunks_mut(width));
        slabs
            .with_min_len(THREADED_WORK.div_ceil(slab_work))
            .for_each_init(|| Aligned::zeros(GROUP.min(rows.len()) * width), update);
    }
}

pub(crate) fn check_finite<T: Real>(kernel_values: &[T]) -> Result<()> {
    let reason =
        "the kernel's values overflow or are NaN; scale the features, or lower gamma or degree";
    if all_finite(kernel_values) {
        Ok(())
    } else {
        Err(Error::Unsuitable { reason: reason.into() })
    }
}

impl<T: Real> Slab<T> {
    fn keep(&mut self, row: &[T], place: usize, cache: &Cache) {
        let slot = cache.slot(place).expect("the row was admitted");
        if let Some(kept) = self.kept.chunks_exact_mut(row.len()).nth(slot) {
            kept.copy_from_slice(row);
        } else {
            // All the room at once: untouched, it costs nothing, whereas regrowing leaves holes.
            self.kept
                .reserve_exact((cache.most_slots() * row.len()).saturating_sub(self.kept.len()));
            self.kept.extend_from_slice(row);
        }
    }
}
