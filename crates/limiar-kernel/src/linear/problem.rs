//! One class against the rest: the objective, and the proof that a solution is good enough.
//!
//! The dual gives each row a force `αᵢ ≥ 0`, with `Σ αᵢyᵢ = 0`. Every such choice bounds the
//! objective from below, and at the minimum `w = Σ αᵢyᵢxᵢ` and the bound is met:
//!
//! - hinge: `Σ αᵢ − ½‖Σ αᵢyᵢxᵢ‖²`, with `αᵢ ≤ Cᵢ`;
//! - squared hinge: the same, less `Σ αᵢ²/4Cᵢ`, with no upper limit.
//!
//! The solvers work with each row's *pull*, `αᵢ/Cᵢ`.

use std::sync::Arc;

use limiar_linalg::{Buffer, dot, replace_each};

use super::MarginLoss;
use super::centred::Centred;
use super::shares::totals;

impl MarginLoss {
    #[inline(always)]
    pub(super) fn of(self, shortfall: f64) -> f64 {
        let shortfall = if shortfall > 0.0 { shortfall } else { 0.0 };
        if self == Self::Hinge { shortfall } else { shortfall * shortfall }
    }

    /// The largest pull.
    #[inline(always)]
    pub(super) fn cap(self) -> f64 {
        if self == Self::Hinge { 1.0 } else { f64::INFINITY }
    }

    /// At the minimum, a row whose pull is inside its limits falls this many pulls short.
    #[inline(always)]
    pub(super) fn give(self) -> f64 {
        if self == Self::Hinge { 0.0 } else { 0.5 }
    }

    /// One row's part in the duality gap, for a cost of 1: 0 if its pull suits its shortfall.
    #[inline(always)]
    pub(super) fn mismatch(self, shortfall: f64, pull: f64) -> f64 {
        self.of(shortfall) - pull * (shortfall - self.give() * pull / 2.0)
    }
}

/// The function `w·x + b` of a centred row.
#[derive(Clone, Debug)]
pub(super) struct Plane {
    pub w: Vec<f64>,
    pub b: f64,
}

pub(super) struct Problem<'a> {
    pub rows: Arc<Centred<'a>>,
    /// Each row's `y`: +1 for the class, and −1 for the rest.
    pub signs: Vec<i8>,
    pub loss: MarginLoss,
    pub tolerance: f64,
}

impl<'a> Problem<'a> {
    pub(super) fn new(
        rows: Arc<Centred<'a>>,
        class: usize,
        loss: MarginLoss,
        tolerance: f64,
    ) -> Self {
        let signs = rows.labels.iter().map(|&label| if label == class { 1 } else { -1 }).collect();
        // With the squared hinge the last digit costs a step or so, and is thrown in.
        let tolerance = if loss == MarginLoss::Hinge { tolerance } else { tolerance / 10.0 };
        Self { rows, signs, loss, tolerance }
    }

    /// `1 − y(w·x + b)` for every row.
    pub(super) fn shortfalls(&self, plane: &Plane) -> Buffer<f64> {
        let mut shortfalls = Buffer::zeros(self.rows.len());
        if plane.b != 0.0 || plane.w.iter().any(|&w| w != 0.0) {
            self.rows.write_margins(plane, &self.signs, &mut shortfalls);
        }
        replace_each(&mut shortfalls, |margin| 1.0 - margin);
        shortfalls
    }

    /// `½‖w‖² + Σ Cᵢ loss(rᵢ)`
    pub(super) fn objective(&self, plane: &Plane, shortfalls: &[f64]) -> f64 {
        let loss = self.loss;
        let [losses] = totals([&self.rows.costs, shortfalls], move |[cost, r]| [cost * loss.of(r)]);
        dot(&plane.w, &plane.w) / 2.0 + losses
    }

    /// `Σ αᵢyᵢxᵢ` and `Σ αᵢyᵢ`
    pub(super) fn resultant(&self, pulls: &[f64]) -> Plane {
        self.rows.sum(|run| {
            pulls[run.clone()].iter().zip(&self.signs[run]).map(|(pull, &y)| pull * f64::from(y))
        })
    }

    /// Whether these pulls, whose `Σ αy` is `excess`, prove that an objective is within the
    /// tolerance of the minimum. They are changed on the way.
    pub(super) fn proves(&self, pulls: &mut [f64], excess: f64, objective: f64) -> bool {
        let (costs, give) = (&self.rows.costs[..], self.loss.give());
        // The stronger side is weakened until Σαy = 0.
        let (total, stronger) = (dot(pulls, costs), if excess > 0.0 { 1 } else { -1 });
        let factor = f64::max(0.0, (total - excess.abs()) / (total + excess.abs()));
        for (pull, &y) in pulls.iter_mut().zip(&self.signs) {
            *pull *= if y == stronger { factor } else { 1.0 };
        }
        let w = self.resultant(pulls).w;
        let [gains] =
            totals([costs, pulls], move |[cost, pull]| [cost * pull * (1.0 - give * pull / 2.0)]);
        objective <= (gains - dot(&w, &w) / 2.0) * (1.0 + self.tolerance)
    }

    /// The mean of the pulls that are not 0. It is small if the margin is all but hard.
    pub(super) fn typical_pull(&self, pulls: &[f64]) -> Option<f64> {
        let terms = |[cost, pull]: [f64; 2]| [cost * pull, if pull > 0.0 { cost } else { 0.0 }];
        let [total, support] = totals([&self.rows.costs, pulls], terms);
        (support > 0.0).then(|| total / support)
    }
}
