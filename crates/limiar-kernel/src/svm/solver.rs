//! The dual problem of one pair of classes. With `βᵢ = αᵢyᵢ`:
//!
//! maximise `Σ yᵢβᵢ − ½ Σᵢ Σⱼ βᵢβⱼKᵢⱼ`, subject to `Σβᵢ = 0` and `0 ≤ αᵢ ≤ Cᵢ`.
//!
//! A round picks a working set of the variables that break the optimality conditions most, improves
//! it by [SMO](super::smo), and updates the gradient. Once most variables have settled on a bound,
//! the rest become a smaller problem of the same kind, and the settled ones are checked afterwards.
//!
//! A large problem would spend most of its rounds finding out which rows lie far from the margin.
//! So it first solves a sample of its rows roughly, and then the rows near that sample's margin.

use fearless_simd::dispatch;
use limiar_core::{Result, Stop};
use limiar_linalg::{Aligned, PANEL, Real, level};

use super::problem::{Problem, SMALL};
use super::select::Violations;
use super::smo::{Variable, WorkingSet, room_for};
use crate::gram::Gram;
use crate::sums::{Sums, check_finite};

/// Steps on a small problem between two looks at whether it can shrink further.
const SMALL_STEPS: u64 = 4_000;
/// A working set is improved until its gap is this share of the problem's.
const PARTIAL_GAP: f64 = 0.1;

/// When a solver stops, and what it may use.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub(super) tolerance: f64,
    pub(super) steps: u64,
    pub(super) cache_bytes: usize,
}

pub(super) struct Solver<T: Real> {
    /// The whole problem, then each smaller one that is being solved within the one before.
    problems: Vec<Problem<T>>,
    budget: Budget,
    steps: u64,
    is_stalled: bool,
    violations: Violations,
    /// Room for a working set.
    block: Aligned<T>,
}

impl<T: Real> Solver<T> {
    /// Starts from `betas`, which are within the `limits` and sum to 0.
    pub(super) fn new(
        gram: Gram<T>,
        samples: Vec<usize>,
        limits: Vec<f64>,
        betas: &[f64],
        budget: Budget,
    ) -> Result<Self> {
        let mut sums = Sums::new(gram, samples, budget.cache_bytes);
        sums.set(gram, betas.iter().copied().enumerate())?;
        let mut problems = vec![Problem::new(sums, limits, Vec::new(), budget.tolerance)];
        while let Some(sample) =
            problems.last_mut().and_then(|last| last.sample(gram, budget.cache_bytes))
        {
            problems.push(sample);
        }
        let (violations, block) = (Violations::default(), Aligned::zeros(0));
        Ok(Self { problems, budget, steps: 0, is_stalled: false, violations, block })
    }

    /// Turns a problem that has stopped into one with wider limits, which starts from its solution.
    pub(super) fn widen(&mut self, limits: Vec<f64>) {
        (self.problems[0].limits, self.steps, self.is_stalled) = (limits, 0, false);
    }

    /// Advances by one working set. Returns the reason, once there is nothing more to do.
    pub(super) fn round(&mut self, gram: Gram<T>) -> Result<Option<Stop>> {
        loop {
            let depth = self.problems.len() - 1;
            let problem = &mut self.problems[depth];
            self.violations.measure(problem.sums.betas(), &problem.limits, problem.sums.values());
            let stop = if self.violations.gap() < problem.tolerance {
                Stop::Converged
            } else if self.is_stalled {
                Stop::Stalled
            } else if self.steps >= self.budget.steps {
                Stop::Limit
            } else if let Some(places) = self.violations.active(problem.shrinks_at(gram)) {
                let part = problem.part(gram, places, self.budget.cache_bytes);
                self.problems.push(part);
                continue;
            } else {
                self.improve(gram)?;
                return Ok(None);
            };
            if depth == 0 {
                return Ok(Some(stop));
            }
            self.leave(gram)?;
        }
    }

    /// Hands the innermost problem's solution to the one around it.
    fn leave(&mut self, gram: Gram<T>) -> Result<()> {
        let depth = self.problems.len() - 1;
        let sample_bias = self.problems[depth].is_sample.then(|| self.bias());
        let Problem { sums, places, .. } = self.problems.remove(depth);
        let betas = sums.betas().to_vec();
        drop(sums);
        let outer = &mut self.problems[depth - 1];
        let changed = outer.sums.set(gram, places.into_iter().zip(betas))?;
        if let Some(bias) = sample_bias
            && changed > 0
        {
            let places = outer.near_margin(bias);
            if places.len() <= outer.shrinks_at(gram) {
                let part = outer.part(gram, places, self.budget.cache_bytes).roughly();
                self.problems.push(part);
            }
        }
        Ok(())
    }

    /// Optimises one working set of the innermost problem.
    fn improve(&mut self, gram: Gram<T>) -> Result<()> {
        let problem = self.problems.last_mut().expect("the whole problem is never removed");
        let Violations { top, bottom, .. } = self.violations;
        let (mut places, goal, most_steps) = if problem.limits.len() <= SMALL {
            if gram.is_costly() {
                problem.sums.preload(gram);
            }
            ((0..problem.limits.len()).collect(), 0.0, SMALL_STEPS)
        } else {
            let size = problem.working_size(gram);
            problem.kept.truncate(size / 2);
            let mut places = self.violations.worst((size - problem.kept.len()) / 2, &problem.kept);
            places.extend(&problem.kept);
            (places, PARTIAL_GAP * (top - bottom), 4 * size as u64)
        };
        let sums = &problem.sums;
        places.sort_by_key(|&place| gram.needs_differences(sums.samples()[place]));

        let entries = places.len() * places.len().next_multiple_of(PANEL);
        if self.block.len() < room_for(places.len()) {
            self.block = Aligned::zeros(room_for(places.len()));
        }
        sums.write_block(gram, &places, &mut self.block);
        check_finite(&self.block[..entries])?;

        let variable = |&i: &usize| Variable { beta: sums.betas()[i], limit: problem.limits[i] };
        // Only differences of gradients matter, and near 0 they keep more digits.
        let gradient =
            |&i: &usize| problem.limits[i].signum() - sums.values()[i] - top.midpoint(bottom);
        let variables = places.iter().map(variable).collect();
        let mut set = WorkingSet::new(variables, places.iter().map(gradient), &mut self.block);
        // A little past the goal, so that rounding does not call for another round.
        let tolerance = goal.max(0.8 * problem.tolerance);
        self.steps += dispatch!(level(), simd => set.optimise(simd, tolerance, most_steps));

        let solved = || places.iter().copied().zip(&set.variables);
        let free = solved().filter(|(_, v)| v.can_rise() && v.can_fall());
        problem.kept = free.map(|(place, _)| place).collect();
        problem.changed =
            problem.sums.set(gram, solved().map(|(place, variable)| (place, variable.beta)))?;
        self.is_stalled = problem.changed == 0;
        Ok(())
    }

    /// The coefficients so far.
    pub(super) fn betas(&self) -> Vec<f64> {
        let mut inner: Option<(&[usize], Vec<f64>)> = None;
        for problem in self.problems.iter().rev() {
            let mut betas = problem.sums.betas().to_vec();
            if let Some((places, newer)) = inner {
                places.iter().zip(newer).for_each(|(&place, beta)| betas[place] = beta);
            }
            inner = Some((&problem.places, betas));
        }
        inner.map(|(_, betas)| betas).unwrap_or_default()
    }

    /// The kernel sums of the whole problem, which are up to date once it has stopped.
    pub(super) fn sums(&self) -> &Sums<T> {
        &self.problems[0].sums
    }

    /// On the margin `y = f + b`, so `b` is the gradient of the free variables; with none, it lies
    /// midway between the others'.
    pub(super) fn bias(&self) -> f64 {
        let Problem { sums, limits, .. } = &self.problems[self.problems.len() - 1];
        let (mut total, mut count) = (0.0, 0.0);
        for ((&beta, &limit), sum) in sums.betas().iter().zip(limits).zip(sums.values()) {
            if beta != 0.0 && beta != limit {
                (total, count) = (total + limit.signum() - sum, count + 1.0);
            }
        }
        if count > 0.0 {
            total / count
        } else {
            self.violations.top.midpoint(self.violations.bottom)
        }
    }

    /// The gap before the last round.
    pub(super) fn gap(&self) -> f64 {
        self.violations.gap()
    }

    /// The SMO steps so far.
    pub(super) fn steps(&self) -> u64 {
        self.steps
    }
}
