//! Sequential minimal optimisation on a working set whose kernel values are all at hand.
//!
//! With `βᵢ = αᵢyᵢ` and the gradient `gᵢ = yᵢ − Σⱼ βⱼKᵢⱼ`, a step raises one `βᵢ` and lowers one
//! `βⱼ` by the same amount, which keeps `Σβ = 0`:
//!
//! - `i` has the largest gradient among those that can rise;
//! - `j` gains the most, `(gᵢ − gⱼ)² / curvature`, among those that can fall, where the curvature is
//!   `Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ`;
//! - the amount is `(gᵢ − gⱼ) / curvature`, or as much of it as the bounds allow.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use limiar_linalg::{PANEL, Real, Vector, lanes};

/// Stands in for a curvature that is not positive, so that the step goes as far as it can.
const FLAT: f64 = 1e-20;

/// One coefficient, between 0 and its `limit`: `Cᵢyᵢ`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Variable {
    pub(super) beta: f64,
    pub(super) limit: f64,
}

impl Variable {
    #[inline]
    pub(super) fn can_rise(self) -> bool {
        self.beta < self.highest()
    }

    #[inline]
    pub(super) fn can_fall(self) -> bool {
        self.beta > self.lowest()
    }

    #[inline]
    fn highest(self) -> f64 {
        if self.limit > 0.0 { self.limit } else { 0.0 }
    }

    #[inline]
    fn lowest(self) -> f64 {
        if self.limit < 0.0 { self.limit } else { 0.0 }
    }
}

pub(super) struct WorkingSet<'a, T: Real> {
    pub(super) variables: Vec<Variable>,
    /// The kernel matrix, each row padded to whole panels like the arrays below.
    kernel: &'a [T],
    diagonal: &'a mut [T],
    gradient: &'a mut [T],
    /// 0 where a variable can rise and ∞ where not, so that searches need no branch.
    rise_barrier: &'a mut [T],
    fall_barrier: &'a mut [T],
}

/// The numbers that a working set of `len` variables needs room for.
pub(super) fn room_for(len: usize) -> usize {
    (len + 4) * len.next_multiple_of(PANEL)
}

impl<'a, T: Real> WorkingSet<'a, T> {
    /// `room` begins with the kernel matrix.
    pub(super) fn new(
        variables: Vec<Variable>,
        gradient: impl Iterator<Item = f64>,
        room: &'a mut [T],
    ) -> Self {
        let stride = variables.len().next_multiple_of(PANEL);
        let (kernel, rest) = room.split_at_mut(variables.len() * stride);
        let (kernel, mut rest) = (&*kernel, rest.chunks_exact_mut(stride));
        let [diagonal, values, rise_barrier, fall_barrier] =
            [T::ZERO, T::ZERO, T::INFINITY, T::INFINITY].map(|value| {
                let values = rest.next().unwrap_or_default();
                values.fill(value);
                values
            });
        values.iter_mut().zip(gradient).for_each(|(value, g)| *value = T::from_f64(g));
        let mut set =
            Self { variables, kernel, diagonal, gradient: values, rise_barrier, fall_barrier };
        for i in 0..set.variables.len() {
            set.diagonal[i] = kernel[i * stride + i];
            set.place(i, set.variables[i].beta);
        }
        set
    }

    /// Steps until no two gradients differ by `tolerance` in the wrong order. Returns the steps taken.
    #[simd]
    pub(super) fn optimise<S: Simd>(&mut self, simd: S, tolerance: f64, most_steps: u64) -> u64 {
        let mut i = self.shift_and_find_riser(simd, 0, 0, T::ZERO);
        for steps in 0..most_steps {
            let (j, widest_gap) = self.find_faller(simd, i);
            let is_violated = widest_gap.to_f64() >= tolerance;
            if !is_violated || self.rise_barrier[i] != T::ZERO || self.fall_barrier[j] != T::ZERO {
                return steps;
            }
            let (riser, faller) = (self.variables[i], self.variables[j]);
            let shared = self.row(i)[j];
            let curvature = (self.diagonal[i] + self.diagonal[j] - (shared + shared)).to_f64();
            let wanted = (self.gradient[i] - self.gradient[j]).to_f64() / curvature.max(FLAT);
            let (headroom, depth) = (riser.highest() - riser.beta, faller.beta - faller.lowest());
            let amount = wanted.min(headroom).min(depth);
            // A variable that reaches its bound is put exactly on it.
            self.place(i, if amount < headroom { riser.beta + amount } else { riser.highest() });
            self.place(j, if amount < depth { faller.beta - amount } else { faller.lowest() });
            i = self.shift_and_find_riser(simd, i, j, T::from_f64(amount));
        }
        most_steps
    }

    #[inline(always)]
    fn row(&self, i: usize) -> &'a [T] {
        &self.kernel[i * self.gradient.len()..][..self.gradient.len()]
    }

    #[inline(always)]
    fn place(&mut self, i: usize, beta: f64) {
        let variable = &mut self.variables[i];
        variable.beta = beta;
        self.rise_barrier[i] = if variable.can_rise() { T::ZERO } else { T::INFINITY };
        self.fall_barrier[i] = if variable.can_fall() { T::ZERO } else { T::INFINITY };
    }

    /// `g −= amount·(Kᵢ − Kⱼ)`, and in the same pass the next `i`.
    #[inline(always)]
    fn shift_and_find_riser<S: Simd>(&mut self, simd: S, i: usize, j: usize, amount: T) -> usize {
        let width = lanes::<T, S>();
        let load = |values: &[T]| Vector::<T, S>::from_slice(simd, values);
        let rows = self.row(i).chunks_exact(width).zip(self.row(j).chunks_exact(width));
        let states =
            self.gradient.chunks_exact_mut(width).zip(self.rise_barrier.chunks_exact(width));
        let mut best = Largest::<T, S>::new(simd);
        for ((gradient, barrier), (k_i, k_j)) in states.zip(rows) {
            let shifted = (load(k_j) - load(k_i)).mul_add(amount, load(gradient));
            shifted.store_slice(gradient);
            best.offer(shifted - load(barrier));
        }
        best.place()
    }

    /// The `j` to pair with `i`, and the largest `gᵢ − gⱼ`.
    #[inline(always)]
    fn find_faller<S: Simd>(&self, simd: S, i: usize) -> (usize, T) {
        let width = lanes::<T, S>();
        let load = |values: &[T]| Vector::<T, S>::from_slice(simd, values);
        let splat = |value: T| Vector::<T, S>::splat(simd, value);
        let (g_i, k_ii) = (splat(self.gradient[i]), splat(self.diagonal[i]));
        let kernels = self.row(i).chunks_exact(width).zip(self.diagonal.chunks_exact(width));
        let states = self.gradient.chunks_exact(width).zip(self.fall_barrier.chunks_exact(width));
        let (mut best, mut widest) = (Largest::<T, S>::new(simd), splat(T::ZERO));
        for ((gradient, barrier), (k_ij, k_jj)) in states.zip(kernels) {
            let gap = (g_i - (load(gradient) + load(barrier))).max(T::ZERO);
            let curvature = load(k_ij).mul_add(T::from_f64(-2.0), k_ii + load(k_jj));
            best.offer(gap * gap / curvature.max(T::from_f64(FLAT)));
            widest = widest.max(gap);
        }
        (best.place(), widest.reduce_max())
    }
}

/// Finds where the largest value lies in a run of vectors.
struct Largest<T: Real, S: Simd> {
    values: Vector<T, S>,
    /// For each lane, the number of the vector that its value came from.
    sources: Vector<T, S>,
    next: Vector<T, S>,
}

impl<T: Real, S: Simd> Largest<T, S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zero = Vector::<T, S>::splat(simd, T::ZERO);
        Self { values: zero - T::INFINITY, sources: zero, next: zero }
    }

    #[inline(always)]
    fn offer(&mut self, values: Vector<T, S>) {
        self.sources = values.simd_gt(self.values).select(self.next, self.sources);
        self.values = values.max(self.values);
        self.next += T::ONE;
    }

    #[inline(always)]
    fn place(&self) -> usize {
        let winners = self.values.simd_eq(self.values.reduce_max()).to_bitmask();
        let lane = winners.trailing_zeros() as usize % lanes::<T, S>();
        self.sources[lane].to_f64() as u32 as usize * lanes::<T, S>() + lane
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use limiar_laws::config;
    use limiar_laws::proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(config(32))]

        #[test]
        fn each_step_stays_feasible_and_raises_the_dual(
            points in prop::collection::vec((-2.0..2.0f64, 0.1..3.0f64), 2..PANEL),
        ) {
            let value = |i: usize, j: usize| (-(points[i].0 - points[j].0).powi(2)).exp();
            let (len, target) = (points.len(), |i: usize| [-1.0, 1.0][i % 2]);
            let mut room: Vec<f64> = (0..room_for(len)).map(|at| value(at / PANEL % len, at % PANEL % len)).collect();
            let variables = (0..len).map(|i| Variable { beta: 0.0, limit: target(i) * points[i].1 });
            let mut set = WorkingSet::new(variables.collect(), (0..len).map(target), &mut room);
            let mut objective = 0.0;
            while dispatch!(limiar_linalg::level(), simd => set.optimise(simd, 1e-2, 1)) == 1 {
                let beta = |i: usize| set.variables[i].beta;
                prop_assert!((0..len).all(|i| (0.0..=points[i].1).contains(&(beta(i) * target(i)))));
                prop_assert!((0..len).map(beta).sum::<f64>().abs() < 1e-12);
                let sum = |i: usize| (0..len).map(|j| beta(j) * value(i, j)).sum::<f64>();
                let next = (0..len).map(|i| beta(i) * (target(i) - sum(i) / 2.0)).sum();
                prop_assert!(next > objective);
                objective = next;
            }
            prop_assert!(objective > 0.0);
        }
    }
}
