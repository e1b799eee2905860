//! The dual problem of one pair of classes. With `βᵢ = αᵢyᵢ`:
//!
//! maximise `Σ yᵢβᵢ − ½ Σᵢ Σⱼ βᵢβⱼKᵢⱼ`, subject to `Σβᵢ = 0` and `0 ≤ αᵢ ≤ Cᵢ`.
//!
//! A round picks a working set of the variables that break the optimality conditions most, improves
//! it by [SMO](super::smo), and updates the gradient. Once most variables have settled on a bound,
//! the rest become a smaller problem of the same kind, and the settled ones are checked afterwards.

use fearless_simd::dispatch;
use limiar_core::{Result, Stop};
use limiar_linalg::{Aligned, PANEL, Real, level};

use super::select::Violations;
use super::smo::{Variable, WorkingSet};
use crate::gram::Gram;
use crate::sums::Sums;

pub(crate) fn knob(name: &str, default: f64) -> f64 {
    static ALL: std::sync::LazyLock<Vec<(String, f64)>> = std::sync::LazyLock::new(|| {
        std::env::vars()
            .filter_map(|(k, v)| Some((k.strip_prefix("K_")?.to_string(), v.parse().ok()?)))
            .collect()
    });
    ALL.iter().find(|(k, _)| k == name).map_or(default, |x| x.1)
}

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
    /// Room for a working set's kernel matrix.
    block: Aligned<T>,
}

struct Problem<T: Real> {
    sums: Sums<T>,
    /// `Cᵢyᵢ`
    limits: Vec<f64>,
    /// Where its variables lie in the problem before it.
    places: Vec<usize>,
    /// The gap at which it is solved.
    goal: f64,
    /// The variables that stay in the working set, so that it does not swing between two sets.
    kept: Vec<usize>,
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
        let cache_bytes = if gram.work_per_value() >= knob("cache", 100.0) as usize {
            budget.cache_bytes
        } else {
            0
        };
        let budget = Budget { cache_bytes, ..budget };
        let mut sums = Sums::new(gram, samples, cache_bytes);
        sums.set(gram, betas.iter().copied().enumerate())?;
        let whole = Problem { sums, limits, places: vec![], goal: budget.tolerance, kept: vec![] };
        let (violations, block) = (Violations::default(), Aligned::zeros(0));
        Ok(Self { problems: vec![whole], budget, steps: 0, is_stalled: false, violations, block })
    }

    /// Turns a problem that has stopped into one with wider limits, which starts from its solution.
    pub(super) fn widen(&mut self, limits: Vec<f64>) {
        (self.problems[0].limits, self.steps, self.is_stalled) = (limits, 0, false);
    }

    /// Advances by one working set. Returns the reason, once there is nothing more to do.
    pub(super) fn round(&mut self, gram: Gram<T>) -> Result<Option<Stop>> {
        let is_wide = gram.work_per_value() >= 100;
        let whole_set = if is_wide { knob("wwhole", 256.0) } else { knob("whole", 256.0) } as usize;
        loop {
            let depth = self.problems.len() - 1;
            let problem = &mut self.problems[depth];
            self.violations.measure(problem.sums.betas(), &problem.limits, problem.sums.values());
            let (gap, len) = (self.violations.gap(), problem.limits.len());
            let stop = if gap < problem.goal {
                Stop::Converged
            } else if self.is_stalled {
                Stop::Stalled
            } else if self.steps >= self.budget.steps {
                Stop::Limit
            } else if len > whole_set
                && let Some(places) = self.violations.active(
                    (len as f64
                        * if is_wide { knob("wshrink", 0.125) } else { knob("shrink", 0.4) })
                        as usize,
                )
            {
                let sums = problem.sums.subset(gram, &places, self.budget.cache_bytes);
                let limits = places.iter().map(|&place| problem.limits[place]).collect();
                let goal = problem.goal.max(gap * knob("sub", 0.05));
                self.problems.push(Problem { sums, limits, places, goal, kept: vec![] });
                continue;
            } else if self.improve(gram, len <= whole_set, is_wide)? {
                return Ok(None);
            } else {
                self.is_stalled = true;
                Stop::Stalled
            };
            if depth == 0 {
                return Ok(Some(stop));
            }
            let Problem { sums, places, .. } = self.problems.remove(depth);
            let betas = sums.betas().to_vec();
            drop(sums);
            self.problems[depth - 1].sums.set(gram, places.into_iter().zip(betas))?;
        }
    }

    /// Optimises one working set of the innermost problem, and says whether anything changed.
    fn improve(&mut self, gram: Gram<T>, take_all: bool, is_wide: bool) -> Result<bool> {
        let problem = self.problems.last_mut().expect("the whole problem is never removed");
        let Violations { top, bottom, .. } = self.violations;
        let size = if is_wide { knob("wq", 96.0) } else { knob("q", 128.0) } as usize;
        let (mut places, goal, most_steps) = if take_all {
            ((0..problem.limits.len()).collect(), 0.0, 100_000)
        } else {
            let mut places = self.violations.worst((size - problem.kept.len()) / 2, &problem.kept);
            places.extend(&problem.kept);
            (places, knob("inner", 0.1) * (top - bottom), (knob("steps", 4.0) * size as f64) as u64)
        };
        let sums = &problem.sums;
        places.sort_by_key(|&place| gram.needs_differences(sums.samples()[place]));
        let samples: Vec<usize> = places.iter().map(|&place| sums.samples()[place]).collect();
        let entries = samples.len() * samples.len().next_multiple_of(PANEL);
        if self.block.len() < entries {
            self.block = Aligned::zeros(entries);
        }
        gram.write(&samples, &gram.columns.columns(gram.route, &samples), &mut self.block);

        let variable = |&i: &usize| Variable { beta: sums.betas()[i], limit: problem.limits[i] };
        // Only differences of gradients matter, and near 0 they keep more digits.
        let gradient =
            |&i: &usize| problem.limits[i].signum() - sums.values()[i] - top.midpoint(bottom);
        let variables = places.iter().map(variable).collect();
        let mut set = WorkingSet::new(variables, places.iter().map(gradient), &self.block);
        let tolerance = goal.max(0.8 * problem.goal);
        self.steps += dispatch!(level(), simd => set.optimise(simd, tolerance, most_steps));

        let solved = || places.iter().copied().zip(&set.variables);
        let free = solved().filter(|(_, v)| v.can_rise() && v.can_fall());
        problem.kept =
            free.map(|(place, _)| place).take((size as f64 * knob("keep", 0.5)) as usize).collect();
        Ok(problem.sums.set(gram, solved().map(|(place, variable)| (place, variable.beta)))? > 0)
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
