//! Newton's method on the objective itself, with an exact search along each step.
//!
//! Minus the gradient is `Σ αyx − w` for the weights and `Σ αy` for the bias, where each row's
//! pull `α/C` is the slope of its loss. For the squared hinge that is `max(0, 2r)`.
//!
//! The hinge has a corner, and with a large `C` the squared hinge all but has one. So the loss is
//! rounded off about each row's last pull `a`, to the slope `clamp(a + σ(r − give·a), 0, cap)`.
//! Whenever that smooth problem is nearly solved, `a` takes the new pulls and `σ` grows. This is
//! the augmented Lagrangian method, which reaches the true minimum at a finite `σ`.

use fearless_simd::dispatch;
use limiar_core::Stop;
use limiar_linalg::{Buffer, add_scaled, dot, level};

use super::MarginLoss;
use super::curvature::Curvature;
use super::problem::{Plane, Problem};
use super::shares::{self, VISIT, totals};

const MAX_STEPS: u64 = 1000;
/// The steps in a row that may gain nothing but rounding.
const MAX_IDLE_STEPS: u32 = 5;
/// A search ends where the slope is this share of its first.
const FLAT: f64 = 0.01;
const MAX_PROBES: usize = 50;
/// The multipliers move once a step gains less than this share of what their moving would.
const NEARLY_SOLVED: f64 = 0.1;
const SHARPENING: f64 = 2.5;
const SHARPEST: f64 = 1e9;

pub(super) struct Newton {
    pub plane: Plane,
    shortfalls: Buffer<f64>,
    /// Each row's `a`.
    multipliers: Buffer<f64>,
    /// Each row's pull, and once a step is known, how far it raises the row's margin.
    scratch: Buffer<f64>,
    sigma: f64,
    curvature: Curvature,
    /// What the last step expected to gain.
    gain: f64,
    steps: u64,
    idle_steps: u32,
}

impl Newton {
    /// Starts from a plane and its pulls. Small pulls mean a sharp corner, so `σ` starts small too.
    pub(super) fn new(problem: &Problem, plane: Plane, pulls: Buffer<f64>) -> Self {
        let cold: f64 = if problem.loss == MarginLoss::Hinge { 0.5 } else { 2.0 };
        let sigma = problem.typical_pull(&pulls).map_or(cold, |pull| cold.min(10.0 * pull));
        Self {
            shortfalls: problem.shortfalls(&plane),
            plane,
            scratch: Buffer::zeros(pulls.len()),
            multipliers: pulls,
            sigma,
            curvature: Curvature::default(),
            gain: f64::INFINITY,
            steps: 0,
            idle_steps: 0,
        }
    }

    /// Takes one step, unless there is a reason to stop.
    pub(super) fn step(&mut self, problem: &Problem) -> Option<Stop> {
        let objective = problem.objective(&self.plane, &self.shortfalls);
        let allowed = problem.tolerance * objective;
        self.find_pulls(problem);
        let (mismatch, movement) = self.rounding(problem);
        if mismatch > allowed / 2.0 && self.gain < NEARLY_SOLVED * movement {
            self.sigma = (SHARPENING * self.sigma).min(SHARPEST).min(problem.loss.give().recip());
            std::mem::swap(&mut self.multipliers, &mut self.scratch);
            self.find_pulls(problem);
        }
        let mut downhill = problem.resultant(&self.scratch);
        add_scaled(&mut downhill.w, -1.0, &self.plane.w);
        if mismatch + dot(&downhill.w, &downhill.w) / 2.0 <= allowed {
            if problem.proves(&mut self.scratch, downhill.b, objective) {
                return Some(Stop::Converged);
            }
            self.find_pulls(problem);
        }
        if self.idle_steps == MAX_IDLE_STEPS {
            return Some(Stop::Stalled);
        } else if self.steps == MAX_STEPS {
            return Some(Stop::Limit);
        }

        let step = self.curvature.step(problem, &self.scratch, self.sigma, &downhill);
        let descent = dot(&step.w, &downhill.w) + step.b * downhill.b;
        if descent > 0.0 {
            self.advance(problem, &step, descent);
        }
        self.gain = descent;
        self.idle_steps =
            if self.gain > f64::EPSILON * objective { 0 } else { self.idle_steps + 1 };
        self.steps += 1;
        None
    }

    fn find_pulls(&mut self, problem: &Problem) {
        let (sigma, give, cap) = (self.sigma, problem.loss.give(), problem.loss.cap());
        shares::write(&mut self.scratch, VISIT, &|first, pulls| {
            let rows = self.multipliers[first..].iter().zip(&self.shortfalls[first..]);
            dispatch!(level(), _simd => for (pull, (a, r)) in pulls.iter_mut().zip(rows) {
                *pull = within(a + sigma * (r - give * a), cap);
            });
        });
    }

    /// The part of the duality gap that is due to rounding off the loss, and what the dual would
    /// gain if the multipliers took these pulls.
    fn rounding(&self, problem: &Problem) -> (f64, f64) {
        let (loss, costs) = (problem.loss, &problem.rows.costs);
        if self.sigma * loss.give() == 1.0 {
            return (0.0, 0.0);
        }
        let columns = [costs, &self.shortfalls[..], &self.multipliers, &self.scratch];
        let [mismatch, moves] = totals(columns, move |[cost, r, a, pull]| {
            [cost * loss.mismatch(r, pull), cost * (pull - a) * (pull - a)]
        });
        (mismatch, moves / self.sigma)
    }

    /// Moves to the lowest point along `step`, down which the objective at first falls at the rate
    /// `descent`.
    fn advance(&mut self, problem: &Problem, step: &Plane, descent: f64) {
        problem.rows.write_margins(step, &problem.signs, &mut self.scratch);
        let (along, squared) = (dot(&self.plane.w, &step.w), dot(&step.w, &step.w));
        // The slope is piecewise linear and rising: Newton's method again, kept inside a bracket.
        let (mut low, mut length, mut high) = (0.0, 1.0, f64::INFINITY);
        for probes in 1.. {
            let [pull, bend] = self.probe(problem, length);
            let slope = along + length * squared - pull;
            if slope.abs() <= FLAT * descent {
                break;
            }
            *(if slope < 0.0 { &mut low } else { &mut high }) = length;
            if probes == MAX_PROBES {
                length = low;
                break;
            }
            let guess = length - slope / (squared + self.sigma * bend);
            let cautious = if high.is_finite() { low.midpoint(high) } else { 8.0 * length };
            length = if low < guess && guess < high { guess } else { cautious };
        }
        add_scaled(&mut self.plane.w, length, &step.w);
        self.plane.b += length * step.b;
        shares::write(&mut self.shortfalls, VISIT, &|first, shortfalls| {
            add_scaled(shortfalls, -length, &self.scratch[first..]);
        });
    }

    /// After each margin has risen by `length·Δ`: `Σ αΔ`, and `Σ CΔ²` over the curved rows.
    fn probe(&self, problem: &Problem, length: f64) -> [f64; 2] {
        let (sigma, give, cap) = (self.sigma, problem.loss.give(), problem.loss.cap());
        let columns = [&self.multipliers[..], &self.shortfalls, &problem.rows.costs, &self.scratch];
        totals(columns, move |[a, r, cost, rise]| {
            let free = a + sigma * (r - length * rise - give * a);
            let pull = within(free, cap);
            [cost * rise * pull, if pull == free { cost * rise * rise } else { 0.0 }]
        })
    }
}

/// `clamp(value, 0, cap)`, in a form that vectorises.
#[inline(always)]
fn within(value: f64, cap: f64) -> f64 {
    let value = if value > 0.0 { value } else { 0.0 };
    if value < cap { value } else { cap }
}
