//! From examples to an SVM: a solver for each pair, in `f32` for as long as that is accurate enough.

use std::sync::atomic::{AtomicUsize, Ordering};

use limiar_core::{Examples, Report, Result, Stop, check};
use limiar_linalg::Real;
use rayon::prelude::*;

use super::rounding::{is_quiet, probes_agree};
use super::solver::{Budget, Solver};
use crate::gram::{Gram, Points, Route};
use crate::pair::{Pair, Solution, assemble};
use crate::{Formula, KernelFunction, SvmModel, far};

/// What the pairs of one fit share.
pub(super) struct Job<'a, K: ?Sized> {
    examples: Examples<'a>,
    route: Route,
    /// With the linear kernel, what the rows are measured from.
    origin: Option<Vec<f64>>,
    /// The examples in one precision or the other.
    single: Option<Points<'a, f32>>,
    double: Option<Points<'a, f64>>,
    tolerance: f64,
    cache_bytes: usize,
    kernel: K,
}

/// One pair on its way to a solution.
struct Run {
    rows: Vec<usize>,
    /// Each row's weight times its target.
    signed_weights: Vec<f64>,
    c: f64,
    solver: AnySolver,
    earlier_steps: u64,
    stop: Option<Stop>,
}

enum AnySolver {
    Single(Solver<f32>),
    /// With the pair's own rows in `f64`, if the job has them only in `f32`.
    Double(Solver<f64>, Option<Points<'static, f64>>),
}

impl<'a, K: KernelFunction + Clone> Job<'a, K> {
    /// Prepares for values of `C` up to `largest_c`.
    pub(super) fn new(
        examples: Examples<'a>,
        kernel: K,
        largest_c: f64,
        tolerance: f64,
        cache_bytes: usize,
    ) -> Result<Self> {
        let used = examples.present_rows();
        let bounds = used.iter().map(|&row| largest_c * examples.weight(row));
        let in_range = bounds.clone().all(f64::is_normal);
        check::parameter(
            "c",
            largest_c,
            in_range,
            "within the range of f64 when multiplied by each weight",
        )?;
        let largest_bound = bounds.fold(0.0, f64::max);

        // Since Σαy = 0, moving all the data changes only the bias of a linear kernel.
        let route = Route::choose(kernel.formula(), examples.features(), &used, true);
        let (rows, origin) = match &route {
            Route::Dense { formula: Formula::Linear, origin } => (None, Some(origin.clone())),
            Route::Sparse { formula: Formula::Linear } => {
                far::centred(examples.features(), &used)?.unzip()
            }
            _ => (None, None),
        };
        let features = || rows.as_ref().unwrap_or(examples.features()).clone();
        let single =
            route.suits_single().then(|| Points::new(&route, features())).filter(|points| {
                let gram = Gram { kernel: &kernel, route: &route, rows: points, columns: points };
                let squares = used.iter().map(|&row| gram.magnitude(points, row).powi(2));
                let typical = squares.sum::<f64>() / used.len() as f64;
                // Otherwise the rounding of a single term would already be too much.
                largest_bound.max(1e-6) * typical.max(1e-6) * 4.0 * f32::ROUNDOFF < tolerance
            });
        let double = single.is_none().then(|| Points::new(&route, features()));
        Ok(Self { examples, route, origin, single, double, tolerance, cache_bytes, kernel })
    }

    /// A model for each of `cs`, in ascending order; each starts from the solution before it.
    pub(super) fn solve(&self, cs: &[f64]) -> Result<Vec<SvmModel<K>>> {
        let by_c = self.erased().solutions(cs)?;
        by_c.into_par_iter().map(|solutions| self.model(solutions)).collect()
    }

    fn erased(&self) -> &Job<'a, dyn KernelFunction + '_> {
        self
    }

    fn model(&self, solutions: Vec<Solution>) -> Result<SvmModel<K>> {
        assemble(self.kernel.clone(), &self.examples, solutions, self.origin.as_deref())
    }
}

impl Job<'_, dyn KernelFunction + '_> {
    /// For each of `cs`, every pair's solution.
    fn solutions(&self, cs: &[f64]) -> Result<Vec<Vec<Solution>>> {
        let rows_by_class = self.examples.rows_by_class();
        let pairs = Pair::all(&rows_by_class)?;
        let percent_sum = AtomicUsize::new(0);
        let solve = |pair: &Pair| {
            let mut run = self.begin(*pair, cs[0])?;
            let solve_for = |&c: &f64| {
                run.raise_c(c);
                let mut reported = 0;
                while run.stop.is_none() {
                    self.advance(&mut run)?;
                    let gained = run.percent_done(self.tolerance).saturating_sub(reported);
                    reported += gained;
                    let sum = percent_sum.fetch_add(gained, Ordering::Relaxed) + gained;
                    self.examples.notify("percent", sum / (pairs.len() * cs.len()), 100)?;
                }
                Ok(run.solution())
            };
            cs.iter().map(solve_for).collect::<Result<Vec<_>>>()
        };
        let by_pair = pairs.par_iter().with_max_len(1).map(solve).collect::<Result<Vec<_>>>()?;
        let mut by_pair: Vec<_> = by_pair.into_iter().map(Vec::into_iter).collect();
        Ok(cs.iter().map(|_| by_pair.iter_mut().filter_map(Iterator::next).collect()).collect())
    }

    fn begin(&self, pair: Pair, c: f64) -> Result<Run> {
        let (rows, signed_weights) = pair.rows_and_signed_weights(&self.examples);
        let (limits, zeros) = (limits(&signed_weights, c), vec![0.0; rows.len()]);
        let (samples, budget) = (rows.clone(), self.budget(rows.len()));
        let solver = match &self.single {
            Some(points) => {
                AnySolver::Single(Solver::new(self.gram(points), samples, limits, &zeros, budget)?)
            }
            None => AnySolver::Double(
                Solver::new(self.double(&None), samples, limits, &zeros, budget)?,
                None,
            ),
        };
        Ok(Run { rows, signed_weights, c, solver, earlier_steps: 0, stop: None })
    }

    /// One round. If it ends a run in `f32` whose answer might not stand, the run goes on in `f64`.
    fn advance(&self, run: &mut Run) -> Result<()> {
        match &mut run.solver {
            AnySolver::Single(solver) => {
                let gram =
                    self.gram(self.single.as_ref().expect("a run is in f32 only if its job is"));
                run.stop = solver.round(gram)?;
                let stands = |stop| match stop {
                    Stop::Converged => {
                        is_quiet(gram, solver.sums(), self.tolerance)
                            || probes_agree(gram, solver.sums(), self.tolerance)
                    }
                    stop => stop == Stop::Limit,
                };
                if run.stop.is_some_and(|stop| !stands(stop)) {
                    self.promote(run)?;
                }
            }
            AnySolver::Double(solver, own) => {
                let gram = self.double(own);
                run.stop = solver.round(gram)?;
                if run.stop == Some(Stop::Converged)
                    && !is_quiet(gram, solver.sums(), self.tolerance)
                {
                    run.stop = Some(Stop::Stalled);
                }
            }
        }
        Ok(())
    }

    fn promote(&self, run: &mut Run) -> Result<()> {
        let (betas, len) = (run.betas(), run.rows.len());
        let points = Points::new(&self.route, self.examples.features().select(&run.rows));
        let limits = limits(&run.signed_weights, run.c);
        let solver =
            Solver::new(self.gram(&points), (0..len).collect(), limits, &betas, self.budget(len))?;
        run.earlier_steps = run.steps();
        (run.solver, run.stop) = (AnySolver::Double(solver, Some(points)), None);
        Ok(())
    }

    fn budget(&self, rows: usize) -> Budget {
        let steps = (2_000 * rows as u64).max(20_000_000);
        Budget { tolerance: self.tolerance, steps, cache_bytes: self.cache_bytes }
    }

    fn gram<'b, T: Real>(&'b self, points: &'b Points<T>) -> Gram<'b, T> {
        Gram { kernel: &self.kernel, route: &self.route, rows: points, columns: points }
    }

    fn double<'b>(&'b self, own: &'b Option<Points<f64>>) -> Gram<'b, f64> {
        self.gram(own.as_ref().or(self.double.as_ref()).expect("a run in f64 has points in f64"))
    }
}

fn limits(signed_weights: &[f64], c: f64) -> Vec<f64> {
    signed_weights.iter().map(|weight| c * weight).collect()
}

macro_rules! with_solver {
    ($any:expr, $solver:ident => $body:expr) => {
        match $any {
            AnySolver::Single($solver) => $body,
            AnySolver::Double($solver, _) => $body,
        }
    };
}

impl Run {
    fn raise_c(&mut self, c: f64) {
        let limits = limits(&self.signed_weights, c);
        with_solver!(&mut self.solver, solver => solver.widen(limits));
        (self.c, self.earlier_steps, self.stop) = (c, 0, None);
    }

    fn betas(&self) -> Vec<f64> {
        with_solver!(&self.solver, solver => solver.betas())
    }

    fn steps(&self) -> u64 {
        self.earlier_steps + with_solver!(&self.solver, solver => solver.steps())
    }

    /// The gap starts at 2, and falls about geometrically.
    fn percent_done(&self, tolerance: f64) -> usize {
        let gap = with_solver!(&self.solver, solver => solver.gap());
        let share = (2.0 / gap).ln() / (2.0 / tolerance).ln();
        if self.stop.is_some() { 100 } else { ((100.0 * share) as usize).min(99) }
    }

    fn solution(&self) -> Solution {
        let report = Report { steps: self.steps(), stop: self.stop.unwrap_or(Stop::Limit) };
        let bias = with_solver!(&self.solver, solver => solver.bias());
        Solution::new(&self.rows, &self.betas(), bias, report)
    }
}

/// A two-class SVM in the middle of its training; see [`Svm::start`](crate::Svm::start).
pub struct SvmTraining<'a, K> {
    job: Job<'a, K>,
    run: Run,
}

impl<'a, K: KernelFunction + Clone> SvmTraining<'a, K> {
    pub(super) fn new(job: Job<'a, K>, c: f64) -> Result<Self> {
        let rows_by_class = job.examples.rows_by_class();
        let run = job.erased().begin(Pair::all(&rows_by_class)?[0], c)?;
        Ok(Self { job, run })
    }

    /// Optimises one working set. Gives the reason once training has stopped.
    pub fn step(&mut self) -> Result<Option<Stop>> {
        if self.run.stop.is_none() {
            self.job.erased().advance(&mut self.run)?;
        }
        Ok(self.run.stop)
    }

    /// The model as it stands.
    pub fn model(&self) -> Result<SvmModel<K>> {
        self.job.model(vec![self.run.solution()])
    }
}
