//! Sums over packed samples, with a sample in each lane, all in `f64`.
//!
//! This suits samples of few features, which would leave most of a vector's lanes idle.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::real::MAX_F64_LANES;
use crate::slices::load;
use crate::{Aligned, PANEL, Panels, Real, lanes, level, triangle};

/// The most vectors that one feature of a panel fills.
const MAX_PARTS: usize = PANEL / 2;

/// The samples of some [`Panels`], from one of the panels on.
#[derive(Clone, Copy, Debug)]
pub struct Lanewise<'a, T> {
    features: &'a [[T; PANEL]],
    depth: usize,
}

impl<T: Real> Panels<T> {
    /// The samples from `first` on.
    ///
    /// # Panics
    /// If `first` does not begin a panel.
    pub fn lanewise(&self, first: usize) -> Lanewise<'_, T> {
        assert!(first.is_multiple_of(PANEL), "sample {first} does not begin a panel");
        let depth = self.depth();
        Lanewise { features: &self.all_panels()[first / PANEL * depth..], depth }
    }
}

impl<T: Real> Lanewise<'_, T> {
    /// `out[i] = vector·xᵢ`
    pub fn products(self, vector: &[f64], out: &mut [f64]) {
        dispatch!(level(), simd => products(simd, self, vector, out));
    }

    /// `sums += Σ wᵢ(xᵢ − c)`, over as many samples as there are weights. Gives `Σ wᵢ`.
    pub fn add_deviations(self, weights: &[f64], centre: &[f64], sums: &mut [f64]) -> f64 {
        dispatch!(level(), simd => add_deviations(simd, self, weights, centre, sums))
    }

    /// `lower += Σ wᵢ(xᵢ − c)(xᵢ − c)ᵀ`, where `lower` is a [`triangle`].
    pub fn add_outer_products(self, weights: &[f64], centre: &[f64], lower: &mut [f64]) {
        dispatch!(level(), simd => add_outer_products(simd, self, weights, centre, lower));
    }
}

/// One feature of a panel, in vectors. Only the first `PANEL / lanes` are used.
type Line<S> = [<S as Simd>::f64s; MAX_PARTS];

#[inline(always)]
fn line<S: Simd, T: Real>(simd: S, values: &[T; PANEL]) -> Line<S> {
    let mut line = [S::f64s::splat(simd, 0.0); MAX_PARTS];
    for (part, values) in line.iter_mut().zip(values.chunks_exact(lanes::<f64, S>())) {
        *part = load::<S, f64, T>(simd, values);
    }
    line
}

/// The weights of a panel, with zeros for the samples that it lacks.
#[inline(always)]
fn weight_line<S: Simd>(simd: S, weights: &[f64]) -> Line<S> {
    if let Some(whole) = weights.first_chunk() {
        return line(simd, whole);
    }
    let mut padded = [0.0; PANEL];
    padded[..weights.len()].copy_from_slice(weights);
    line(simd, &padded)
}

#[inline(always)]
fn add_dot<S: Simd>(simd: S, x: &Line<S>, z: &Line<S>, total: &mut [f64; MAX_F64_LANES]) {
    let total = &mut total[..lanes::<f64, S>()];
    let mut sum = x[0] * z[0];
    for part in 1..PANEL / lanes::<f64, S>() {
        sum = x[part].mul_add(z[part], sum);
    }
    (S::f64s::from_slice(simd, total) + sum).store_slice(total);
}

/// Adds the lanes of each total to one of `sums`.
#[inline(always)]
fn gather<S: Simd>(simd: S, totals: &[[f64; MAX_F64_LANES]], sums: &mut [f64]) {
    for (sum, total) in sums.iter_mut().zip(totals) {
        *sum += S::f64s::from_slice(simd, &total[..lanes::<f64, S>()]).reduce_sum();
    }
}

#[simd]
fn products<S: Simd, T: Real>(simd: S, samples: Lanewise<T>, vector: &[f64], out: &mut [f64]) {
    let width = lanes::<f64, S>();
    for (panel, out) in samples.features.chunks_exact(samples.depth).zip(out.chunks_mut(PANEL)) {
        let mut totals = [S::f64s::splat(simd, 0.0); MAX_PARTS];
        for (feature, &factor) in panel.iter().zip(vector) {
            let x = line(simd, feature);
            for part in 0..PANEL / width {
                totals[part] = x[part].mul_add(factor, totals[part]);
            }
        }
        let mut values = [0.0; PANEL];
        for (total, values) in totals.iter().zip(values.chunks_exact_mut(width)) {
            total.store_slice(values);
        }
        match out.first_chunk_mut() {
            Some(whole) => *whole = values,
            None => out.copy_from_slice(&values[..out.len()]),
        }
    }
}

#[simd]
fn add_deviations<S: Simd, T: Real>(
    simd: S,
    samples: Lanewise<T>,
    weights: &[f64],
    centre: &[f64],
    sums: &mut [f64],
) -> f64 {
    let mut totals = Aligned::zeros(samples.depth * MAX_F64_LANES);
    let (totals, mut weight) = (totals.as_chunks_mut().0, S::f64s::splat(simd, 0.0));
    for (panel, weights) in samples.features.chunks_exact(samples.depth).zip(weights.chunks(PANEL))
    {
        let weights = weight_line(simd, weights);
        weight += weights[1..PANEL / lanes::<f64, S>()].iter().fold(weights[0], |sum, &w| sum + w);
        for ((feature, &centre), total) in panel.iter().zip(centre).zip(&mut *totals) {
            let mut gaps = line(simd, feature);
            gaps[..PANEL / lanes::<f64, S>()].iter_mut().for_each(|gap| *gap -= centre);
            add_dot(simd, &gaps, &weights, total);
        }
    }
    gather(simd, totals, sums);
    weight.reduce_sum()
}

#[simd]
fn add_outer_products<S: Simd, T: Real>(
    simd: S,
    samples: Lanewise<T>,
    weights: &[f64],
    centre: &[f64],
    lower: &mut [f64],
) {
    let (width, depth) = (lanes::<f64, S>(), samples.depth);
    let mut scratch = Aligned::zeros(depth * PANEL + triangle(depth) * MAX_F64_LANES);
    let (gaps, totals) = scratch.split_at_mut(depth * PANEL);
    let (gaps, totals) = (gaps.as_chunks_mut::<PANEL>().0, totals.as_chunks_mut().0);
    for (panel, weights) in samples.features.chunks_exact(depth).zip(weights.chunks(PANEL)) {
        let weights = weight_line(simd, weights);
        for (i, (feature, &centre)) in panel.iter().zip(centre).enumerate() {
            let mut weighted = line(simd, feature);
            for (part, gap) in gaps[i].chunks_exact_mut(width).enumerate() {
                (weighted[part] - centre).store_slice(gap);
                weighted[part] = (weighted[part] - centre) * weights[part];
            }
            for (gap, total) in gaps[..=i].iter().zip(&mut totals[triangle(i)..]) {
                add_dot(simd, &weighted, &line(simd, gap), total);
            }
        }
    }
    gather(simd, totals, lower);
}
