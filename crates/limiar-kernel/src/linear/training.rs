//! One class's training, step by step.
//!
//! Coordinate descent is quick on wide rows that are nearly independent, and crawls on others.
//! Newton's method always gets there, but its first steps are dear on wide rows. So wide rows get
//! a budget of descent, and Newton's method finishes whatever is left.

use limiar_core::nalgebra::DMatrix;
use limiar_core::{LinearModel, Report, Result, Stop};
use limiar_linalg::Buffer;

use super::MarginLoss;
use super::centred::{Centred, NARROW};
use super::curvature::is_factored;
use super::descent::Descent;
use super::newton::Newton;
use super::problem::{Plane, Problem};

/// The budget of descent, in passes over all the rows.
const MAX_PASSES: f64 = 50.0;
const PASSES_BEFORE_FACTORS: f64 = 10.0;
/// Below this typical pull, even the squared hinge is too near a corner to suit Newton's method.
const SOFT_MARGIN: f64 = 0.1;

/// A linear SVM in training on two classes; see [`LinearSvm::start`](super::LinearSvm::start).
pub struct LinearSvmTraining<'a> {
    problem: Problem<'a>,
    solver: Solver,
    steps: u64,
    stop: Option<Stop>,
}

enum Solver {
    Descent(Descent),
    Newton(Newton),
}

impl<'a> LinearSvmTraining<'a> {
    pub(super) fn new(problem: Problem<'a>, seed: u64) -> Self {
        let rows = &problem.rows;
        let solver =
            if rows.width() <= NARROW || rows.variances.iter().all(|&variance| variance == 0.0) {
                let origin = Plane { w: vec![0.0; rows.width()], b: 0.0 };
                Solver::Newton(Newton::new(&problem, origin, Buffer::zeros(rows.len())))
            } else {
                Solver::Descent(Descent::new(&problem, seed))
            };
        Self { problem, solver, steps: 0, stop: None }
    }

    /// Runs one epoch or one Newton step. Gives the reason once training has stopped.
    pub fn step(&mut self) -> Result<Option<Stop>> {
        if self.stop.is_some() {
            return Ok(self.stop);
        }
        let problem = &self.problem;
        self.steps += 1;
        match &mut self.solver {
            Solver::Newton(newton) => self.stop = newton.step(problem),
            Solver::Descent(descent) => {
                let gap = descent.step(problem);
                if is_newtons_turn(problem, descent, gap) {
                    self.solver = Solver::Newton(Newton::new(
                        problem,
                        descent.plane(problem),
                        descent.pulls(),
                    ));
                } else if gap <= problem.tolerance / 2.0 && descent.is_solved(problem) {
                    self.stop = Some(Stop::Converged);
                }
            }
        }
        Ok(self.stop)
    }

    /// The model as it stands.
    pub fn model(&self) -> Result<LinearModel> {
        model(&self.problem.rows, &[self.solution()])
    }

    pub(super) fn solution(&self) -> (Plane, Report) {
        let plane = match &self.solver {
            Solver::Descent(descent) => descent.plane(&self.problem),
            Solver::Newton(newton) => newton.plane.clone(),
        };
        (plane, Report { steps: self.steps, stop: self.stop.unwrap_or(Stop::Limit) })
    }
}

/// Whether descent has used up its budget, or Newton's method would now be quicker.
fn is_newtons_turn(problem: &Problem, descent: &Descent, gap: f64) -> bool {
    let budget = if is_factored(&problem.rows) { PASSES_BEFORE_FACTORS } else { MAX_PASSES };
    // Either the support vectors are known by now, or nearly all the rows are among them.
    let settled = gap <= 0.01 || (descent.passes > 2.5 && descent.active_share() > 0.9);
    let smooth = || {
        problem.loss == MarginLoss::SquaredHinge
            && problem.typical_pull(&descent.pulls()) > Some(SOFT_MARGIN)
    };
    descent.passes >= budget || (settled && smooth())
}

pub(super) fn model(rows: &Centred, solutions: &[(Plane, Report)]) -> Result<LinearModel> {
    let weights =
        DMatrix::from_fn(solutions.len(), rows.mean.len(), |class, j| solutions[class].0.w[j]);
    let biases = solutions.iter().map(|(plane, _)| plane.b).collect();
    let report = Report::worst(solutions.iter().map(|&(_, report)| report));
    Ok(LinearModel::centred(&weights, biases, rows.mean.clone())?.with_report(report))
}
