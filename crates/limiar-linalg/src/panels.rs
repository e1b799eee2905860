//! Samples packed for the tile: 32 at a time, feature by feature.

use std::array;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::slices::load;
use crate::{Aligned, Combine, Real, TILE_ROWS, Vector, lanes, level, tile};

/// Samples in one panel.
pub const PANEL: usize = 32;

/// The most lanes that a vector has.
const MAX_LANES: usize = 16;

/// A set of samples, each with `depth` features, padded with zero samples to whole panels.
#[derive(Clone, Debug)]
pub struct Panels<T: Real> {
    values: Aligned<T>,
    len: usize,
    depth: usize,
}

impl<T: Real> Panels<T> {
    /// `len` samples that are all zero.
    pub fn zeros(len: usize, depth: usize) -> Self {
        Self { values: Aligned::zeros(len.next_multiple_of(PANEL) * depth), len, depth }
    }

    /// Packs the first `depth` features of each row.
    pub fn from_rows(rows: &[&[T]], depth: usize) -> Self {
        let mut panels = Self::zeros(rows.len(), depth);
        panels.repack(rows);
        panels
    }

    /// Packs the rows of `depth` features that lie one after another in `values`.
    pub fn from_values(values: &[T], depth: usize) -> Self {
        Self::converted(values, depth)
    }

    /// [`from_values`](Self::from_values), for values of either precision.
    pub fn converted<U: Real>(values: &[U], depth: usize) -> Self {
        let mut panels = Self::zeros(values.len() / depth, depth);
        let outs = panels.all_panels_mut().chunks_exact_mut(depth);
        for (values, panel) in values.chunks(PANEL * depth).zip(outs) {
            match depth {
                1 => transpose_narrow::<T, U, 1>(values, panel),
                2 => transpose_narrow::<T, U, 2>(values, panel),
                3 => transpose_narrow::<T, U, 3>(values, panel),
                4 => transpose_narrow::<T, U, 4>(values, panel),
                _ => {
                    let rows: [&[U]; PANEL] =
                        array::from_fn(|r| values.get(r * depth..).unwrap_or_default());
                    dispatch!(level(), simd => transpose(simd, &rows[..values.len() / depth], panel));
                }
            }
        }
        panels
    }

    /// Replaces the samples with `rows`, in the same memory if they fit.
    pub fn repack(&mut self, rows: &[&[T]]) {
        if rows.len().next_multiple_of(PANEL) * self.depth > self.values.len() {
            *self = Self::zeros(rows.len(), self.depth);
        }
        self.len = rows.len();
        for (index, rows) in rows.chunks(PANEL).enumerate() {
            let panel = self.panel_mut(index);
            dispatch!(level(), simd => transpose(simd, rows, panel));
        }
    }

    /// The number of samples.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no samples.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The number of samples, padding included.
    pub fn padded_len(&self) -> usize {
        self.len.next_multiple_of(PANEL)
    }

    /// The number of features.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The number of panels.
    pub fn panel_count(&self) -> usize {
        self.len.div_ceil(PANEL)
    }

    /// One panel: `panel(p)[k][i]` is feature `k` of sample `32p + i`.
    #[inline]
    pub fn panel(&self, index: usize) -> &[[T; PANEL]] {
        &self.values.as_chunks().0[index * self.depth..][..self.depth]
    }

    /// The panels, one after another.
    #[inline]
    pub(crate) fn all_panels(&self) -> &[[T; PANEL]] {
        &self.values.as_chunks().0[..self.panel_count() * self.depth]
    }

    /// The features of one sample.
    pub fn sample(&self, index: usize) -> Vec<T> {
        self.panel(index / PANEL).iter().map(|feature| feature[index % PANEL]).collect()
    }

    /// A copy of the chosen samples, in that order.
    pub fn select(&self, chosen: &[u32]) -> Self {
        let mut picked = Self::zeros(chosen.len(), self.depth);
        let (all, outs) = (self.all_panels(), picked.all_panels_mut());
        for (chosen, out) in chosen.chunks(PANEL).zip(outs.chunks_exact_mut(self.depth)) {
            for (lane, &sample) in (0..PANEL).zip(chosen) {
                let (panel, place) = (sample as usize / PANEL, sample as usize % PANEL);
                for (out, feature) in out.iter_mut().zip(&all[panel * self.depth..]) {
                    out[lane] = feature[place];
                }
            }
        }
        picked
    }

    /// All the panels, one after another, to write to.
    pub fn all_panels_mut(&mut self) -> &mut [[T; PANEL]] {
        let len = self.panel_count() * self.depth;
        &mut self.values.as_chunks_mut().0[..len]
    }

    /// One panel, to write to.
    #[inline]
    pub fn panel_mut(&mut self, index: usize) -> &mut [[T; PANEL]] {
        &mut self.values.as_chunks_mut().0[index * self.depth..][..self.depth]
    }

    /// Combines every row with every sample: `out[r * padded_len + i]` gets row `r` with sample `i`.
    ///
    /// It runs on the calling thread, fastest when the panels fit in the second-level cache.
    pub fn combine<C: Combine>(&self, rows: &[&[T]], out: &mut [T]) {
        if self.is_empty() {
            return;
        }
        let blocks = out.chunks_mut(TILE_ROWS * self.padded_len());
        for (rows, out) in rows.chunks(TILE_ROWS).zip(blocks) {
            if rows.len() == 1 {
                dispatch!(level(), simd => combine_rows::<_, T, C, 1>(simd, self, rows, out));
            } else {
                dispatch!(level(), simd => combine_rows::<_, T, C, TILE_ROWS>(simd, self, rows, out));
            }
        }
    }
}

/// Combines up to `ROWS` rows with all the panels; the last row stands in for any that are missing.
#[simd]
fn combine_rows<S: Simd, T: Real, C: Combine, const ROWS: usize>(
    simd: S,
    panels: &Panels<T>,
    given: &[&[T]],
    out: &mut [T],
) {
    let (width, stride) = (lanes::<T, S>(), panels.padded_len());
    let rows: [&[T]; ROWS] = array::from_fn(|r| &given[r.min(given.len() - 1)][..panels.depth]);
    let all = panels.all_panels();
    for index in 0..panels.panel_count() {
        let panel = &all[index * panels.depth..][..panels.depth];
        for lane in (0..PANEL).step_by(2 * width) {
            let feature = |k: usize| array::from_fn(|r| rows[r][k]);
            let totals = tile::<T, S, C, ROWS>(simd, feature, panel, lane);
            for (row, [low, high]) in totals.into_iter().enumerate() {
                if row < given.len() {
                    let out = &mut out[row * stride + index * PANEL + lane..][..2 * width];
                    low.store_slice(&mut out[..width]);
                    high.store_slice(&mut out[width..]);
                }
            }
        }
    }
}

/// Turns up to 32 rows, which lie one after another, into a panel. A fixed depth unrolls the loop.
fn transpose_narrow<T: Real, U: Real, const DEPTH: usize>(values: &[U], panel: &mut [[T; PANEL]]) {
    let panel = &mut panel[..DEPTH];
    for (lane, row) in (0..PANEL).zip(values.as_chunks::<DEPTH>().0) {
        (0..DEPTH).for_each(|k| panel[k][lane] = T::from_f64(row[k].to_f64()));
    }
}

/// Turns up to 32 rows into a panel, a square of registers at a time.
#[simd]
pub(crate) fn transpose<S: Simd, T: Real, U: Real>(
    simd: S,
    rows: &[&[U]],
    panel: &mut [[T; PANEL]],
) {
    let (width, depth) = (lanes::<T, S>(), panel.len());
    // A narrow row's vector takes in what follows the row, if anything does, and that is dropped.
    let long_enough = rows.iter().take_while(|row| row.len() >= width).count();
    let squared_rows = if depth <= width / 4 { 0 } else { long_enough / width * width };
    for lane in (0..squared_rows).step_by(width) {
        for start in (0..depth).step_by(width) {
            // The last square overlaps the one before it.
            let start = start.min(depth.saturating_sub(width));
            let mut square = [Vector::<T, S>::splat(simd, T::ZERO); MAX_LANES];
            for (vector, row) in square.iter_mut().zip(&rows[lane..lane + width]) {
                *vector = load::<S, T, U>(simd, &row[start..start + width]);
            }
            for _ in 0..width.ilog2() {
                let before = square;
                for i in 0..width / 2 {
                    (square[2 * i], square[2 * i + 1]) =
                        before[i].interleave(before[i + width / 2]);
                }
            }
            for (k, vector) in square[..width].iter().enumerate() {
                if let Some(feature) = panel.get_mut(start + k) {
                    vector.store_slice(&mut feature[lane..lane + width]);
                }
            }
        }
    }
    for (lane, row) in rows.iter().enumerate().skip(squared_rows) {
        for (feature, &value) in panel.iter_mut().zip(&row[..depth]) {
            feature[lane] = T::from_f64(value.to_f64());
        }
    }
    if rows.len() < PANEL {
        panel.iter_mut().for_each(|feature| feature[rows.len()..].fill(T::ZERO));
    }
}
