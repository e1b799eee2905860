//! Platt's sigmoid, `p = 1 / (1 + e^−(slope·margin + offset))`, by Newton's method.
//!
//! It minimises `−Σ w·(t·ln p + (1 − t)·ln(1 − p))`. The target `t` is `(n + 1) / (n + 2)` for each
//! of n positive rows and `1 / (n + 2)` for each of n negative ones, so that a few rows, however
//! well separated, never give certainty.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use limiar_linalg::{Vector, exp, level, map_in_place};

/// How far from 0 and 1 a sigmoid's value stays. No held-out set can vouch for more.
const MIN_PROBABILITY: f64 = 1e-12;
/// The slope, per typical margin, that is left when the margins tell nothing. It breaks ties the
/// model's way, where a fitted slope could turn its answers upside down.
const MIN_SLOPE: f64 = 1e-6;
/// A faint pull towards slope 1 and offset 0, which settles whatever the rows leave open.
const PULL: f64 = 1e-6;
const MAX_STEPS: usize = 200;
const SMALLEST_STEP: f64 = 1e-7;

/// One row's margin and weight.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) margin: f64,
    pub(super) weight: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sigmoid {
    pub(super) slope: f64,
    pub(super) offset: f64,
}

impl Sigmoid {
    /// Fits to the samples whose margins are finite.
    pub(super) fn fit(
        negatives: impl Iterator<Item = Sample>,
        positives: impl Iterator<Item = Sample>,
    ) -> Self {
        let finite = |sample: &Sample| sample.margin.is_finite();
        let mut samples: Vec<Sample> = negatives.filter(finite).collect();
        let negative_count = samples.len();
        samples.extend(positives.filter(finite));
        Loss::new(samples, negative_count).minimise()
    }
}

/// The loss to minimise, on margins and weights whose mean size is 1.
struct Loss {
    margins: Vec<f64>,
    weights: Vec<f64>,
    targets: Vec<f64>,
    /// What the margins were divided by.
    unit: f64,
    /// With rows on one side only, nothing says where the boundary is, so it stays at margin 0.
    two_sided: bool,
}

/// The first and second derivatives of the loss by slope and offset.
struct Derivatives {
    gradient: [f64; 2],
    hessian: [[f64; 2]; 2],
}

impl Loss {
    fn new(samples: Vec<Sample>, negatives: usize) -> Self {
        let (len, positives) = (samples.len(), samples.len() - negatives);
        let mean = |of: fn(&Sample) -> f64| {
            let mean: f64 = samples.iter().map(|sample| of(sample).abs() / len as f64).sum();
            if mean > 1e-290 { mean } else { 1.0 }
        };
        let (unit, unit_weight) = (mean(|sample| sample.margin), mean(|sample| sample.weight));
        let mut targets = vec![1.0 / (negatives as f64 + 2.0); negatives];
        targets.resize(len, (positives as f64 + 1.0) / (positives as f64 + 2.0));
        Self {
            margins: samples.iter().map(|sample| sample.margin / unit).collect(),
            weights: samples.iter().map(|sample| sample.weight / unit_weight).collect(),
            targets,
            unit,
            two_sided: negatives > 0 && positives > 0,
        }
    }

    fn minimise(&self) -> Sigmoid {
        let mut best = self.descend([0.0, 0.0], [true, self.two_sided]);
        if best[0] < MIN_SLOPE {
            best = self.descend([MIN_SLOPE, 0.0], [false, self.two_sided]);
        }
        Sigmoid { slope: best[0] / self.unit, offset: best[1] }
    }

    /// Newton's method on those of `[slope, offset]` that are `free`.
    fn descend(&self, mut at: [f64; 2], free: [bool; 2]) -> [f64; 2] {
        let widest = self.margins.iter().fold(0.0, |widest, margin| margin.abs().max(widest));
        let reach = |step: [f64; 2]| step[0].abs() * widest.max(1.0) + step[1].abs();
        let mut here = self.derivatives(at);
        for _ in 0..MAX_STEPS {
            let mut step = here.newton_step(free);
            // The loss is convex, so a step lowers it if it still points downhill at its end. So does
            // one that moves no exponent by more than 1, since the curvature then changes little.
            loop {
                let next = [at[0] + step[0], at[1] + step[1]];
                here = self.derivatives(next);
                let uphill = here.gradient[0] * step[0] + here.gradient[1] * step[1] > 0.0;
                if !(uphill && reach(step) > 1.0) {
                    at = next;
                    break;
                }
                step = step.map(|part| part / 2.0);
            }
            if reach(step) < SMALLEST_STEP {
                break;
            }
        }
        at
    }

    fn derivatives(&self, [slope, offset]: [f64; 2]) -> Derivatives {
        let mut probabilities: Vec<f64> = self.margins.iter().map(|m| slope * m + offset).collect();
        dispatch!(level(), simd => logistic(simd, &mut probabilities));
        let mut gradient = [PULL * (slope - 1.0), PULL * offset];
        let [mut by_slope, mut mixed, mut by_offset] = [PULL, 0.0, PULL];
        let rows = self.margins.iter().zip(&self.weights).zip(&self.targets).zip(probabilities);
        for (((margin, weight), target), p) in rows {
            let (error, curvature) = (weight * (p - target), weight * p * (1.0 - p));
            gradient[0] += error * margin;
            gradient[1] += error;
            by_slope += curvature * margin * margin;
            mixed += curvature * margin;
            by_offset += curvature;
        }
        Derivatives { gradient, hessian: [[by_slope, mixed], [mixed, by_offset]] }
    }
}

impl Derivatives {
    fn newton_step(&self, free: [bool; 2]) -> [f64; 2] {
        let [g, h] = [0, 1].map(|i| if free[i] { self.gradient[i] } else { 0.0 });
        let [[a, mixed], [_, d]] = self.hessian;
        let b = if free == [true, true] { mixed } else { 0.0 };
        let determinant = (a * d - b * b).max(PULL * PULL);
        [(b * h - d * g) / determinant, (b * g - a * h) / determinant]
    }
}

/// Replaces each row's margins with the values of their sigmoids.
pub(super) fn apply(slopes: &[f64], offsets: &[f64], margins: &mut [f64]) {
    dispatch!(level(), simd => {
        for row in margins.chunks_exact_mut(slopes.len()) {
            for (margin, (slope, offset)) in row.iter_mut().zip(slopes.iter().zip(offsets)) {
                *margin = slope * *margin + offset;
            }
        }
        logistic(simd, margins);
        margins.iter_mut().for_each(|p| *p = p.clamp(MIN_PROBABILITY, 1.0 - MIN_PROBABILITY));
    });
}

#[simd]
fn logistic<S: Simd>(simd: S, values: &mut [f64]) {
    let one = Vector::<f64, S>::splat(simd, 1.0);
    map_in_place::<f64, S>(
        simd,
        values,
        #[inline(always)]
        |z| one / (one + exp::<f64, S>(simd, -z)),
    );
}
