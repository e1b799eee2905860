//! `fⱼ = Σᵢ βᵢ K(xᵢ, xⱼ)` over a set of samples, kept up to date as the coefficients β change.
//!
//! Only the rows of the kernel matrix whose β changed are visited. The matrix is cut into slabs of
//! columns, each small enough for a core's cache, and the slabs are shared among the threads.

use limiar_core::{Error, Result};
use limiar_linalg::{Aligned, PANEL, Real, add_weighted_slices, all_finite};
use rayon::prelude::*;

use crate::cache::Cache;
use crate::gram::{Columns, Gram, Route};
use crate::kept::Kept;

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
    slabs: Vec<Columns<T>>,
    cache: Cache,
    kept: Kept<T>,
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
        let pack = |samples| gram.columns.columns(gram.route, samples);
        let least_slabs = THREADED_WORK.div_ceil(8 * width * gram.work_per_value());
        let slabs = samples.par_chunks(width).with_min_len(least_slabs).map(pack).collect();
        let padded = samples.len().next_multiple_of(PANEL);
        let cache = Cache::new(samples.len(), padded * size_of::<T>(), cache_bytes);
        Self {
            applied: vec![0.0; samples.len()],
            values: vec![0.0; padded],
            samples,
            slabs,
            kept: Kept::new(padded, width, cache.most_slots()),
            cache,
        }
    }

    /// The sums over some of these samples, given by place. They go on from the present values.
    pub(crate) fn subset(&mut self, gram: Gram<T>, places: &[usize], cache_bytes: usize) -> Self {
        if self.cache.is_tight() {
            self.cache.clear();
            self.kept.clear();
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

    /// Computes and caches every row at once, if they fit, so that none is packed or computed again.
    pub(crate) fn preload(&mut self, gram: Gram<T>) {
        if self.kept.is_empty() && self.cache.most_slots() == self.samples.len() {
            self.add(gram, &Vec::from_iter((0..self.samples.len()).map(|place| (place, T::ZERO))));
        }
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
        let columns: Vec<_> = places.iter().map(|&place| self.kept.column(place)).collect();
        for (row, values) in block.chunks_exact_mut(stride).take(places.len()).enumerate() {
            if let Some(slot) = slot(row) {
                self.kept.pick(slot, &columns, values);
                values[places.len()..].fill(T::ZERO);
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
        self.kept.reserve(cache.slot_count());
        let locate =
            |place: usize| Some(self.kept.locate(cache.slot(place)?)).filter(|_| is_cached);
        let targets: Vec<_> = to_compute.iter().filter_map(|&place| locate(place)).collect();
        let sources: Vec<_> = changes.iter().filter_map(|&(place, _)| locate(place)).collect();
        let weights: Vec<T> = changes.iter().map(|&(_, change)| change).collect();

        type Slab<'a, T> = ((&'a Columns<T>, &'a mut [f64]), Vec<&'a mut [T]>);
        let update = |scratch: &mut Aligned<T>, ((slab, sums), mut kept): Slab<T>| {
            let stride = slab.stride();
            for (first, rows) in (0..).step_by(GROUP).zip(rows.chunks(GROUP)) {
                gram.write(rows, slab, scratch);
                let fresh = scratch.chunks(stride).take(rows.len());
                if is_cached {
                    for (&(page, place), row) in targets[first..].iter().zip(fresh) {
                        kept[page][place * stride..][..stride].copy_from_slice(row);
                    }
                } else {
                    add_weighted_slices(sums, fresh.zip(weights[first..].iter().copied()));
                }
            }
            let cached = sources.iter().map(|&(page, place)| &kept[page][place * stride..]);
            add_weighted_slices(sums, cached.zip(weights.iter().copied()));
        };
        let width = self.slabs[0].stride();
        let slabs = self.slabs.iter().zip(self.values.chunks_mut(width));
        let slabs = Vec::from_iter(slabs.zip(self.kept.slabs()));
        let slab_work = width * (rows.len() * gram.work_per_value() + 8 * changes.len());
        slabs
            .into_par_iter()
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

#[cfg(test)]
mod tests {
    use limiar_core::Features;

    use super::*;
    use crate::gram::Points;
    use crate::{Kernel, KernelFunction};

    #[test]
    fn a_block_is_the_same_from_the_cache_whatever_its_room_held_before() {
        let values = Vec::from_iter((0..40 * 300).map(|at| f64::from(at % 7 + at % 11)));
        let (rows, all) = (Features::dense(values, 300).unwrap(), Vec::from_iter(0..40));
        let kernel = Kernel::linear();
        let route = Route::choose(kernel.formula(), &rows, &all, false);
        let points = Points::<f32>::new(&route, rows);
        let gram = Gram { kernel: &kernel, route: &route, rows: &points, columns: &points };
        let block = |sums: &Sums<f32>| {
            let mut block = [f32::INFINITY; 3 * PANEL];
            sums.write_block(gram, &[5, 39, 0], &mut block);
            block
        };
        let mut sums = Sums::new(gram, all, 1 << 20);
        let computed = block(&sums);
        sums.preload(gram);
        assert!(!sums.kept.is_empty());
        assert_eq!(block(&sums), computed);
    }
}
