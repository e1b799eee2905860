//! How `g = Σ δⱼoᵢ − λw`, the way downhill, moves a weight.
//!
//! - Plain: `w += ηg`.
//! - Momentum: `v = αv + g`, then `w += ηv`.
//! - Adam (Kingma and Ba): `v = αv + (1 − α)g` and `s = βs + (1 − β)g²`, then `w += ηv̂/(√ŝ + ε)`,
//!   where the hats divide by `1 − αᵗ` and `1 − βᵗ`, since both means began at 0.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use limiar_core::store;
use limiar_linalg::{PANEL, Real, Vector, lanes, level, splat};
use serde::{Deserialize, Serialize};

use super::Descent;
use super::units::flush;
use crate::layer::Shape;

const BETA: f64 = 0.999;
const EPSILON: f64 = 1e-8;

impl Descent {
    pub(super) fn has_velocity(self) -> bool {
        self.adam || self.momentum > 0.0
    }
}

/// An optimizer's `v` and `s`, as far as it has them: each layer's weights, then its biases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Memory {
    pub(super) steps: u64,
    #[serde(with = "store::numbers")]
    pub(super) velocities: Vec<f64>,
    #[serde(with = "store::numbers")]
    pub(super) squares: Vec<f64>,
}

impl Memory {
    pub(crate) fn fits(&self, shapes: &[Shape]) -> bool {
        let len = shapes.iter().map(|shape| (shape.inputs + 1) * shape.units).sum();
        let sized = self.velocities.len() == len && [0, len].contains(&self.squares.len());
        sized && self.squares.iter().all(|&square| square >= 0.0)
    }

    /// Whether it came from the same kind of optimizer.
    pub(super) fn suits(&self, descent: Descent) -> bool {
        descent.has_velocity() && descent.adam != self.squares.is_empty()
    }
}

/// The constants of one step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    descent: Descent,
    /// η and ε, with Adam's hats folded in.
    rate: f64,
    epsilon: f64,
    /// Whether a line of 32 weights whose gradient is exactly 0 stays as it is.
    lazy: bool,
}

/// Lines of weights, with their `v` and `s`, which are empty for an optimizer without them.
pub(super) struct Lines<'a, T> {
    pub(super) weights: &'a mut [[T; PANEL]],
    pub(super) velocities: &'a mut [[T; PANEL]],
    pub(super) squares: &'a mut [[T; PANEL]],
}

impl Step {
    /// Step number `count`, from 1.
    pub(super) fn new(descent: Descent, count: u64) -> Self {
        let (mut rate, mut epsilon) = (descent.rate, EPSILON);
        if descent.adam {
            let root = (1.0 - BETA.powf(count as f64)).sqrt();
            rate *= root / (1.0 - descent.momentum.powf(count as f64));
            epsilon *= root;
        }
        Self { descent, rate, epsilon, lazy: false }
    }

    pub(super) fn for_biases(self) -> Self {
        Self { descent: Descent { l2: 0.0, ..self.descent }, ..self }
    }

    /// Adam leaves the weights of an input that is 0 throughout a batch alone, so that a step on
    /// sparse rows costs in proportion to their non-zeros. A plain step does so by nature.
    pub(super) fn for_first_layer(self) -> Self {
        let Descent { adam, momentum, l2, .. } = self.descent;
        Self { lazy: adam || momentum == 0.0 && l2 == 0.0, ..self }
    }

    pub(super) fn is_lazy(self) -> bool {
        self.lazy
    }

    /// Moves line `first + i` by `downhill[i]`, and leaves `downhill` at 0.
    pub(super) fn apply<T: Real>(
        self,
        lines: &mut Lines<T>,
        first: usize,
        downhill: &mut [[T; PANEL]],
    ) {
        dispatch!(level(), simd => apply(simd, self, lines, first, downhill));
    }
}

#[simd]
fn apply<S: Simd, T: Real>(
    simd: S,
    step: Step,
    lines: &mut Lines<T>,
    first: usize,
    downhill: &mut [[T; PANEL]],
) {
    let Descent { adam, momentum, l2, .. } = step.descent;
    let [rate, epsilon, alpha, l2, beta, new_v, new_s] =
        [step.rate, step.epsilon, momentum, l2, BETA, 1.0 - momentum, 1.0 - BETA].map(T::from_f64);
    let width = lanes::<T, S>();
    let load =
        |line: &[T; PANEL], lane: usize| Vector::<T, S>::from_slice(simd, &line[lane..][..width]);
    let Lines { weights, velocities, squares } = lines;
    let (weights, velocities, squares) = (&mut **weights, &mut **velocities, &mut **squares);
    for (line, downhill) in (first..).zip(downhill) {
        let mut idle = load(downhill, 0).simd_eq(T::ZERO);
        for part in 1..PANEL / width {
            idle &= load(downhill, part * width).simd_eq(T::ZERO);
        }
        if step.lazy && idle.all_true() {
            continue;
        }
        for lane in (0..PANEL / width).map(|part| part * width) {
            let w = load(&weights[line], lane);
            let g = flush::<T, S>(simd, load(downhill, lane) - w * l2);
            let change = if adam {
                let v =
                    flush::<T, S>(simd, load(&velocities[line], lane).mul_add(alpha, g * new_v));
                // The floor keeps `s` from fading into subnormals; it is far below ε².
                let s = load(&squares[line], lane)
                    .mul_add(beta, (g * new_s).mul_add(g, splat::<T, S>(simd, 1e-30)));
                v.store_slice(&mut velocities[line][lane..][..width]);
                s.store_slice(&mut squares[line][lane..][..width]);
                v / (s.sqrt() + epsilon)
            } else if momentum > 0.0 {
                let v = flush::<T, S>(simd, load(&velocities[line], lane).mul_add(alpha, g));
                v.store_slice(&mut velocities[line][lane..][..width]);
                v
            } else {
                g
            };
            change.mul_add(rate, w).store_slice(&mut weights[line][lane..][..width]);
        }
        *downhill = [T::ZERO; PANEL];
    }
}
