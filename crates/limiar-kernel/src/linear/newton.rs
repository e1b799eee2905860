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
use limiar_linalg::{add_scaled, dot, level};

use super::MarginLoss;
use super::curvature::Curvature;
use super::problem::{Plane, Problem};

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
    shortfalls: Vec<f64>,
    /// Each row's `a`.
    multipliers: Vec<f64>,
    sigma: f64,
    curvature: Curvature,
    /// What the last step expected to gain.
    gain: f64,
    steps: u64,
    idle_steps: u32,
}

impl Newton {
    /// Starts from a plane and its pulls. Small pulls mean a sharp corner, so `σ` starts small too.
    pub(super) fn new(problem: &Problem, plane: Plane, pulls: Vec<f64>) -> Self {
        let cold: f64 = if problem.loss == MarginLoss::Hinge { 0.5 } else { 2.0 };
        let sigma = problem.typical_pull(&pulls).map_or(cold, |pull| cold.min(10.0 * pull));
        Self {
            shortfalls: problem.shortfalls(&plane),
            plane,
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
        let mut pulls = self.pulls(problem);
        let (mismatch, movement) = self.rounding(problem, &pulls);
        if mismatch > allowed / 2.0 && self.gain < NEARLY_SOLVED * movement {
            self.sigma = (SHARPENING * self.sigma).min(SHARPEST).min(problem.loss.give().recip());
            self.multipliers = pulls;
            pulls = self.pulls(problem);
        }
        let mut downhill = problem.resultant(&pulls);
        add_scaled(&mut downhill.w, -1.0, &self.plane.w);
        let gap = mismatch + dot(&downhill.w, &downhill.w) / 2.0;
        if gap <= allowed && problem.proves(&pulls, objective) {
            return Some(Stop::Converged);
        } else if self.idle_steps == MAX_IDLE_STEPS {
            return Some(Stop::Stalled);
        } else if self.steps == MAX_STEPS {
            return Some(Stop::Limit);
        }

        let cap = problem.loss.cap();
        let curved = pulls.iter().map(|&pull| (0.0 < pull) & (pull < cap)).collect();
        let step = self.curvature.step(&problem.rows, curved, self.sigma, &downhill);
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

    fn pulls(&self, problem: &Problem) -> Vec<f64> {
        let (sigma, give, cap) = (self.sigma, problem.loss.give(), problem.loss.cap());
        let rows = self.multipliers.iter().zip(&self.shortfalls);
        rows.map(|(a, r)| within(a + sigma * (r - give * a), cap)).collect()
    }

    /// The part of the duality gap that is due to rounding off the loss, and what the dual would
    /// gain if the multipliers took these pulls.
    fn rounding(&self, problem: &Problem, pulls: &[f64]) -> (f64, f64) {
        let (loss, costs) = (problem.loss, &problem.rows.costs);
        if self.sigma * loss.give() == 1.0 {
            return (0.0, 0.0);
        }
        let mismatches: Vec<_> =
            self.shortfalls.iter().zip(pulls).map(|(&r, &pull)| loss.mismatch(r, pull)).collect();
        let moves: Vec<_> =
            self.multipliers.iter().zip(pulls).map(|(a, pull)| (pull - a) * (pull - a)).collect();
        (dot(costs, &mismatches), dot(costs, &moves) / self.sigma)
    }

    /// Moves to the lowest point along `step`, down which the objective at first falls at the rate
    /// `descent`.
    fn advance(&mut self, problem: &Problem, step: &Plane, descent: f64) {
        let rises = problem.margins(step);
        let (along, squared) = (dot(&self.plane.w, &step.w), dot(&step.w, &step.w));
        // The slope is piecewise linear and rising: Newton's method again, kept inside a bracket.
        let (mut low, mut length, mut high) = (0.0, 1.0, f64::INFINITY);
        for probes in 1.. {
            let (pull, bend) = dispatch!(level(), _simd => self.probe(problem, &rises, length));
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
        add_scaled(&mut self.shortfalls, -length, &rises);
    }

    /// After each margin has risen by `length·Δ`: `Σ αΔ`, and `Σ CΔ²` over the curved rows.
    #[inline(always)]
    fn probe(&self, problem: &Problem, rises: &[f64], length: f64) -> (f64, f64) {
        const LANES: usize = 16;
        let (sigma, give, cap) = (self.sigma, problem.loss.give(), problem.loss.cap());
        let (mut pulls, mut bends) = ([0.0; LANES], [0.0; LANES]);
        let mut add = |lane: usize, [a, r, cost, rise]: [f64; 4]| {
            let free = a + sigma * (r - length * rise - give * a);
            let pull = within(free, cap);
            pulls[lane] += cost * rise * pull;
            bends[lane] += if pull == free { cost * rise * rise } else { 0.0 };
        };
        let columns = [&self.multipliers[..], &self.shortfalls, &problem.rows.costs, rises];
        let [a, r, costs, deltas] = columns.map(|column| column.as_chunks::<LANES>().0);
        for (((a, r), costs), deltas) in a.iter().zip(r).zip(costs).zip(deltas) {
            for lane in 0..LANES {
                add(lane, [a[lane], r[lane], costs[lane], deltas[lane]]);
            }
        }
        (LANES * a.len()..rises.len()).for_each(|row| add(0, columns.map(|column| column[row])));
        (pulls.iter().sum(), bends.iter().sum())
    }
}

/// `clamp(value, 0, cap)`, in a form that vectorises.
#[inline(always)]
fn within(value: f64, cap: f64) -> f64 {
    let value = if value > 0.0 { value } else { 0.0 };
    if value < cap { value } else { cap }
}
